"""Where several Objects pass over one spot within one instant, the times do not say who goes first."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ofplang.schedule.analysis.stays import Stay
from ofplang.schedule.network import EventId

_MOST_STATES = 2000


def turns_within_instants(stays: Sequence[Stay], durations: Sequence[int]) -> dict[EventId, int]:
    """For each move of no length in such an instant, its place in an order in which each finds its spot free."""
    passing = Counter((stay.spot, stay.start) for stay in stays if stay.start == stay.end)
    crowded = {time for (_, time), count in passing.items() if count > 1}
    if not crowded:
        return {}
    left = {stay.closer: stay for stay in stays if stay.end in crowded}
    moves: dict[int, dict[EventId, tuple[Stay, Stay]]] = defaultdict(dict)
    for stay in stays:
        if stay.start in crowded and stay.opener in left and not durations[stay.opener]:
            moves[stay.start][stay.opener] = left[stay.opener], stay
    return {move: turn for instant in moves.values() for turn, move in enumerate(_order(instant))}


def _order(moves: dict[EventId, tuple[Stay, Stay]]) -> tuple[EventId, ...]:
    """Each move is given with the stay that it ends and the stay that it begins. Empty if no order is found."""
    seen: set[frozenset[EventId]] = set()
    trail: list[Iterator[tuple[EventId, ...]]] = [iter([()])]
    while trail and len(seen) < _MOST_STATES:
        if (made := next(trail[-1], None)) is None:
            trail.pop()
        elif len(made) == len(moves):
            return made
        elif (done := frozenset(made)) not in seen:
            seen.add(done)
            trail.append(iter([(*made, move) for move in _possible(moves, done)]))
    return ()


def _possible(moves: dict[EventId, tuple[Stay, Stay]], done: frozenset[EventId]) -> list[EventId]:
    """An Object that is passing through goes on first, and one that has come to stay lets the others by."""

    def is_current(stay: Stay) -> bool:
        return (stay.opener in done or stay.opener not in moves) and stay.closer not in done

    taken = {stay.spot for pair in moves.values() for stay in pair if is_current(stay)}
    awaited = {entered.spot for move, (_, entered) in moves.items() if move not in done and entered.closer in moves}
    found = [
        move
        for move, (left, entered) in moves.items()
        if is_current(left) and entered.spot not in taken and (entered.closer in moves or entered.spot not in awaited)
    ]
    return sorted(found, key=lambda move: moves[move][0].opener not in done)
