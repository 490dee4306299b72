"""One order for all of a plan's work. Its times give that, except among things that take no time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from itertools import groupby

from ofplang.schedule.documents import Entry
from ofplang.schedule.live.state import work
from ofplang.schedule.live.state.work import Key

_UNDER_WAY, _APPEARS, _TAKES_NO_TIME, _TAKES_TIME = range(4)


def in_sequence(entries: Mapping[Key, Entry], needs: Mapping[Key, Mapping[Key, int]], full: set[str]) -> list[Key]:
    """`needs` gives the work that must come first for the workflow's sake, and `full` the spots taken at the outset."""
    sequence: list[Key] = []
    moments = {key: _moment(entry) for key, entry in entries.items()}
    for (_, phase), group in groupby(sorted(moments, key=moments.__getitem__), key=moments.__getitem__):
        keys: list[Key] | None = list(group)
        if keys and phase == _TAKES_NO_TIME and len(keys) > 1:
            keys = _Instant(entries, needs).order(keys, set(full))
        if keys is None:
            raise AssertionError("the verifier has passed moves that are in each other's way")
        for key in keys:
            _carry_out(entries[key], full)
        sequence += keys
    return sequence


def _moment(entry: Entry) -> tuple[int, int]:
    if entry.get("status") == "running":
        return -1, _UNDER_WAY
    if entry["kind"] == work.LOAD:
        return entry["start"], _APPEARS
    return entry["start"], _TAKES_TIME if work.duration_of(entry) else _TAKES_NO_TIME


def _carry_out(entry: Entry, full: set[str]) -> None:
    full.difference_update(work.spots_vacated(entry))
    if entry.get("status") != "running":  # or they are counted already
        full.update(work.spots_after(entry))


class _Instant:
    """Orders the work of one instant so that each piece finds its Objects there and its spots free."""

    def __init__(self, entries: Mapping[Key, Entry], needs: Mapping[Key, Mapping[Key, int]]) -> None:
        self._entries, self._needs = entries, needs
        self._dead_ends: set[frozenset[Key]] = set()

    def order(self, keys: list[Key], full: set[str]) -> list[Key] | None:
        left = dict.fromkeys(keys)
        done = self._take_the_harmless(left, full)
        if not left:
            return done
        if (position := frozenset(left)) in self._dead_ends:
            return None
        for choice in (key for key in left if self._can_go(key, left, full)):
            after = set(full)
            _carry_out(self._entries[choice], after)
            if (rest := self.order([key for key in left if key != choice], after)) is not None:
                return [*done, choice, *rest]
        self._dead_ends.add(position)
        return None

    def _take_the_harmless(self, left: dict[Key, None], full: set[str]) -> list[Key]:
        """Work is in nobody's way if nothing else wants the spots that it enters."""
        wanted = Counter(spot for key in left for spot in work.spots_entered(self._entries[key]))
        done: list[Key] = []
        while True:
            count = len(done)
            for key in list(left):
                entered = work.spots_entered(self._entries[key])
                if all(wanted[spot] == 1 for spot in entered) and self._can_go(key, left, full):
                    _carry_out(self._entries[key], full)
                    wanted.subtract(entered)
                    del left[key]
                    done.append(key)
            if len(done) == count:
                return done

    def _can_go(self, key: Key, left: dict[Key, None], full: set[str]) -> bool:
        return left.keys().isdisjoint(self._needs[key]) and full.isdisjoint(work.spots_entered(self._entries[key]))
