"""The routes by which each move can be made, for each pair of modes at its ends."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property
from itertools import product
from typing import Any, NamedTuple, TypeVar

from ofplang.schedule.model.caching import once_per_problem
from ofplang.schedule.model.lab import Route, SpotId
from ofplang.schedule.model.problem import Problem
from ofplang.schedule.model.work import Move

Value = TypeVar("Value")


class Crossing(NamedTuple):
    """A move under one pair of modes."""

    origin: SpotId
    destination: SpotId
    routes: tuple[Route, ...]


class ModeKeys:
    """A key for each mode at one end of a move. The move cannot tell modes with the same key apart."""

    def __init__(self, keys: Iterable[int]) -> None:
        self.keys = tuple(keys)
        self.key_of = dict(enumerate(self.keys))
        self.modes: dict[int, list[int]] = {}
        for mode, key in enumerate(self.keys):
            self.modes.setdefault(key, []).append(mode)


class ByModes(Mapping[tuple[int, int], Value]):
    """A table by source mode and target mode. It is stored by their keys, as thousands of modes may share a spot."""

    def __init__(self, source: ModeKeys, target: ModeKeys, by_keys: dict[tuple[int, int], Value]) -> None:
        self.source, self.target, self.by_keys = source, target, by_keys

    def __getitem__(self, pair: tuple[int, int]) -> Value:
        return self.by_keys[self.source.key_of[pair[0]], self.target.key_of[pair[1]]]

    def get(self, pair: tuple[int, int], default: Any = None) -> Any:
        """The constructors call it often, and the inherited one takes twice as long."""
        try:
            return self.by_keys[self.source.key_of[pair[0]], self.target.key_of[pair[1]]]
        except KeyError:
            return default

    def __iter__(self) -> Iterator[tuple[int, int]]:
        for left, entered in self.by_keys:
            yield from product(self.source.modes[left], self.target.modes[entered])

    def __len__(self) -> int:
        return self._size

    def total(self, measure: Callable[[Value], int]) -> int:
        """The sum of a measure over all pairs of modes."""
        return sum(
            measure(value) * len(self.source.modes[left]) * len(self.target.modes[entered])
            for (left, entered), value in self.by_keys.items()
        )

    @cached_property
    def has_every_mode(self) -> bool:
        """Whether each mode at either end is in some pair."""
        lefts, entereds = {left for left, _ in self.by_keys}, {entered for _, entered in self.by_keys}
        return len(lefts) == len(self.source.modes) and len(entereds) == len(self.target.modes)

    @cached_property
    def _size(self) -> int:
        return self.total(lambda _: 1)


Crossings = ByModes[Crossing]
"""A pair without a route is left out."""


def shape_of(problem: Problem, move: Move) -> tuple[object, ...]:
    """Equal for moves that have the same crossings."""
    source, target = problem.activities[move.source], problem.activities[move.target]
    return id(source.modes), move.source_port, id(target.modes), move.target_port, move.pairs, move.unparks


@once_per_problem
def crossings(problem: Problem) -> list[Crossings]:
    """Each move's crossings. Moves between the same spots share one table."""
    by_shape: dict[tuple[object, ...], Crossings] = {}
    known: dict[tuple[int, int, bool], ModeKeys] = {}
    by_keys: dict[tuple[ModeKeys, ModeKeys, bool], Crossings] = {}
    shared_keys = cache(ModeKeys)

    def keys_at(move: Move, is_source: bool) -> ModeKeys:
        """A mode's key is its spot and whether it parks or, where only some pairs are allowed, the very mode."""
        activity, port = (move.source, move.source_port) if is_source else (move.target, move.target_port)
        modes = problem.activities[activity].modes
        if move.pairs is not None:
            return ModeKeys(range(len(modes)))
        if (end := (id(modes), port, is_source)) not in known:
            known[end] = shared_keys(tuple([2 * (m.outputs if is_source else m.inputs)[port] + m.parks for m in modes]))
        return known[end]

    found = []
    for move in problem.moves:
        if (table := by_shape.get(shape := shape_of(problem, move))) is None:
            source, target = keys_at(move, True), keys_at(move, False)
            if (source, target, move.unparks) not in by_keys:
                by_keys[source, target, move.unparks] = _table(problem, move, source, target)
            table = by_shape[shape] = by_keys[source, target, move.unparks]
        found.append(table)
    return found


def _table(problem: Problem, move: Move, source: ModeKeys, target: ModeKeys) -> Crossings:
    def within_reach(left: int) -> Iterable[tuple[int, list[int]]]:
        """From a mode that does not park, a move that unparks stays put. Pairing all bays would take their square."""
        if (
            move.unparks
            and move.pairs is None
            and not problem.activities[move.source].modes[source.modes[left][0]].parks
        ):
            return [(left, target.modes[left])] if left in target.modes else []
        return target.modes.items()

    by_keys = {
        (left, entered): Crossing(*problem.spots_of(move, sources[0], targets[0]), routes)
        for left, sources in source.modes.items()
        for entered, targets in within_reach(left)
        if (routes := problem.routes_for(move, sources[0], targets[0]))
    }
    return ByModes(source, target, by_keys)
