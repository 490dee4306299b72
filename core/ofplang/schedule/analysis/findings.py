"""What the messages about an impossible Problem share."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from ofplang.schedule.diagnostics import Diagnostic
from ofplang.schedule.model import ActivityId, JobId, Machine, MoveId, Problem, Spot
from ofplang.schedule.phrases import listed


class Culprit(NamedTuple):
    """What the user would change, by its name or a limit's label."""

    kind: Literal["spot", "machine", "hours", "recovery", "setups", "attendant", "stock", "limit", "minimums", "job"]
    name: str


@dataclass(frozen=True)
class Finding(Diagnostic):
    """A Problem knows of no files, so whoever read them looks up the culprit's place."""

    culprit: Culprit | None = None


def limits_conflict(labels: list[str], obstacles: list[str]) -> Finding:
    kept = labels[0] if len(labels) == 1 else f"these limits together: {listed(labels, most=8)}"
    given = f" while {listed(obstacles)}" if obstacles else ""
    return Finding("limits_conflict", f"no plan keeps {kept}{given}", culprit=Culprit("limit", labels[0]))


def object_name(problem: Problem, move: MoveId) -> str:
    """The Object of a move. Its name is unique only within its job."""
    moved = problem.moves[move]
    return problem.objects[moved.object] + of_job(problem, problem.activities[moved.target].job)


def activity_name(problem: Problem, activity: ActivityId) -> str:
    return problem.activities[activity].name + of_job(problem, problem.activities[activity].job)


def of_job(problem: Problem, job: JobId) -> str:
    name = problem.jobs[job].name
    return f" of job {name}" if name else ""


def downtime_of(machine: Machine) -> str:
    if machine.longest_shift is None:
        return f"{machine.name} has its downtime"
    return f"{machine.name} has its working hours{' and its downtime' * machine.has_downtime}"


def holding(spot: Spot) -> str:
    """Of a spot that is held for good."""
    return f"{spot.name} holds {spot.held_by}"
