"""Part of a Problem as a Problem of its own."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from ofplang.schedule.model import ActivityId, Edge, Limit, MinGap, Moment, Precedence, Problem, Stretch

_Timed = TypeVar("_Timed", Limit, MinGap, Stretch)


def excerpt(problem: Problem, kept: Sequence[ActivityId]) -> Problem:
    """The activities of whole strands, given in ascending order, in the same laboratory."""
    activities = {old: new for new, old in enumerate(kept)}
    moves = {old: new for new, old in enumerate(i for i, move in enumerate(problem.moves) if move.target in activities)}
    jobs = {job: job for job in {problem.activities[activity].job for activity in kept}}
    ids = dict.fromkeys(Edge, activities) | {Edge.MOVE_START: moves, Edge.MOVE_END: moves, Edge.JOB_COMPLETION: jobs}

    def renumbered(moment: Moment) -> Moment:
        return Moment(moment.edge, ids[moment.edge][moment.of])

    def is_kept(part: Limit | MinGap | Stretch) -> bool:
        return part.until.of in ids[part.until.edge]

    def with_new_ids(part: _Timed) -> _Timed:
        return part._replace(since=part.since and renumbered(part.since), until=renumbered(part.until))

    return replace(
        problem,
        activities=tuple(problem.activities[activity] for activity in kept),
        moves=tuple(
            move._replace(source=activities[move.source], target=activities[move.target])
            for move in map(problem.moves.__getitem__, moves)
        ),
        precedences=tuple(
            Precedence(activities[before], activities[after], lag)
            for before, after, lag in problem.precedences
            if after in activities
        ),
        limits=tuple(
            with_new_ids(limit)._replace(when=limit.when and (activities[limit.when[0]], limit.when[1]))
            for limit in filter(is_kept, problem.limits)
        ),
        min_gaps=tuple(with_new_ids(gap) for gap in problem.min_gaps if is_kept(gap)),
        spreads=tuple(
            spread._replace(stretches=stretches)
            for spread in problem.spreads
            if (stretches := tuple(with_new_ids(stretch) for stretch in spread.stretches if is_kept(stretch)))
        ),
    )
