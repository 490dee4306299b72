"""The legs of a plan, grouped by arc."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ofplang.schedule.documents import Entry
from ofplang.schedule.execution import work
from ofplang.schedule.execution.work import Key


class Journey(NamedTuple):
    """A plate's way from one step to the next. At the workflow's boundary there is no step."""

    move: Entry
    """One of its legs, for what they all have in common."""
    source: Key | None
    target: Key | None
    legs: list[Key]
    """In order."""

    @classmethod
    def of(cls, move: Entry, legs: list[Key]) -> Journey:
        job, source, target = move["job"], move["arc"]["from"]["node"], move["arc"]["to"]["node"]
        return cls(
            move, work.step_key(job, source) if source else None, work.step_key(job, target) if target else None, legs
        )

    @property
    def plate(self) -> str:
        return self.move["x-object"]

    @property
    def giver(self) -> Key:
        """The work that the plate comes from: a step, or the loading of its job's inputs."""
        return self.source or work.load_key(self.move["job"])


def journeys_of(entries: Mapping[Key, Entry]) -> dict[Key, Journey]:
    """The transports among those entries, by `work.journey_key`."""
    by_arc: dict[Key, list[Key]] = {}
    for key, entry in entries.items():
        if entry["kind"] == work.MOVE:
            by_arc.setdefault(work.journey_key(entry), []).append(key)
    for legs in by_arc.values():
        legs.sort(key=lambda key: entries[key].get("seq", 0))
    return {arc: Journey.of(entries[legs[0]], legs) for arc, legs in by_arc.items()}
