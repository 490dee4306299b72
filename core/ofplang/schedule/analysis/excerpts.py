"""Part of a Problem as a Problem of its own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from ofplang.schedule.model import (
    Activity,
    ActivityId,
    Edge,
    Limit,
    MinGap,
    Moment,
    Move,
    MoveId,
    Precedence,
    Problem,
    Stretch,
)

_Timed = TypeVar("_Timed", Limit, MinGap, Stretch)


def excerpt(problem: Problem, kept: Sequence[ActivityId]) -> Problem:
    """The activities of whole strands, given in ascending order, in the same laboratory."""
    activity_ids = {old: new for new, old in enumerate(kept)}
    moves = {old: move for old, move in enumerate(problem.moves) if move.target in activity_ids}
    move_ids = {old: new for new, old in enumerate(moves)}
    return with_work(problem, [problem.activities[old] for old in kept], list(moves.values()), activity_ids, move_ids)


def with_work(
    problem: Problem,
    activities: Sequence[Activity],
    moves: Sequence[Move],
    activity_ids: Mapping[ActivityId, ActivityId],
    move_ids: Mapping[MoveId, MoveId],
) -> Problem:
    """The Problem with other activities, and moves that still name the old ones. What has no new id is left out."""
    jobs = {activity.job: activity.job for activity in map(problem.activities.__getitem__, activity_ids)}
    ids = dict.fromkeys(Edge, activity_ids)
    ids |= {Edge.MOVE_START: move_ids, Edge.MOVE_END: move_ids, Edge.JOB_COMPLETION: jobs}

    def renumbered(moment: Moment) -> Moment:
        return Moment(moment.edge, ids[moment.edge][moment.of])

    def is_kept(part: Limit | MinGap | Stretch) -> bool:
        return part.until.of in ids[part.until.edge]

    def with_new_ids(part: _Timed) -> _Timed:
        return part._replace(since=part.since and renumbered(part.since), until=renumbered(part.until))

    return replace(
        problem,
        activities=tuple(activities),
        moves=tuple(
            move._replace(source=activity_ids[move.source], target=activity_ids[move.target]) for move in moves
        ),
        precedences=tuple(
            Precedence(activity_ids[before], activity_ids[after], lag)
            for before, after, lag in problem.precedences
            if after in activity_ids
        ),
        limits=tuple(
            with_new_ids(limit)._replace(when=limit.when and (activity_ids[limit.when[0]], limit.when[1]))
            for limit in problem.limits
            if is_kept(limit) and (limit.when is None or limit.when[0] in activity_ids)
        ),
        min_gaps=tuple(with_new_ids(gap) for gap in problem.min_gaps if is_kept(gap)),
        spreads=tuple(
            spread._replace(stretches=stretches)
            for spread in problem.spreads
            if (stretches := tuple(with_new_ids(stretch) for stretch in spread.stretches if is_kept(stretch)))
        ),
    )
