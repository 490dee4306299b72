"""Planning one combination. This runs in a worker, which may be on another computer."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import chain, repeat
from typing import NamedTuple

from ofplang.schedule.api.case import Case, JobInput, read_case
from ofplang.schedule.api.solving import Solved, make_request, solve
from ofplang.schedule.collector import collector_relaxed
from ofplang.schedule.contract import Cancel
from ofplang.schedule.diagnostics import Diagnostic, Refused, UsageError
from ofplang.schedule.documents import Data
from ofplang.schedule.documents.names import device_of
from ofplang.schedule.lowering import Settings
from ofplang.schedule.planning.request import Request
from ofplang.schedule.sweeping.changes.variant import CannotChange, Variant, spots_of_mode, texts_in
from ofplang.schedule.sweeping.parameters import Combination, Value, make_changes
from ofplang.schedule.sweeping.rows import Bottleneck, Row
from ofplang.schedule.views.timeline import PlanTimeline, StageValue, timeline_of

_WORTH_A_NOTE = ("limit_missed", "limit_unprotected", "job_late", "work_blocked")


class Search(NamedTuple):
    """How each combination is planned."""

    planner: str
    planner_options: Mapping[str, object]
    seconds: float | None
    seed: int | None
    workers: int | None

    def request(self, cancel: Cancel | None = None) -> Request:
        """The time limit runs from now. Raises `UsageError` for a bad value."""
        return make_request(self.planner, self.planner_options, self.seconds, self.seed, self.workers, cancel=cancel)


class PlainCase(NamedTuple):
    """A case that needs no file."""

    jobs: list[JobInput]
    environment: Data
    document: Data
    settings: Settings

    @classmethod
    def of(cls, case: Case) -> PlainCase:
        jobs = [JobInput(job.id, job.workflow.plain, job.file) for job in case.jobs if job.workflow]
        document = case.document.plain if case.document else {"activities": []}
        return cls(jobs, case.environment.plain, document, case.settings)


@collector_relaxed()
def plan_combination(case: PlainCase, search: Search, cancel: Cancel, combination: Combination) -> Row:
    """`cancel` stops a search in the caller's own process. Any other process is killed."""
    request, values = search.request(cancel), _values(combination)
    try:
        variant = Variant(case.environment, case.document)
        make_changes(variant, combination)
        solved = solve(read_case(case.jobs, variant.lab, variant.document, case.settings), request)
    except (CannotChange, UsageError) as error:
        return Row(values=values, outcome="refused", reason=str(error))
    except Refused as refusal:
        return Row(values=values, outcome="refused", reason=_reason(refusal.diagnostics))
    return _row(values, solved, variant)


def lost_row(combination: Combination) -> Row:
    reason = "its worker died, perhaps for lack of memory, or the connection to the cluster was lost"
    return Row(values=_values(combination), outcome="failed", reason=reason)


def _values(combination: Combination) -> dict[str, Value]:
    return {change.name: change.value for change in combination}


def _row(values: dict[str, Value], solved: Solved, variant: Variant) -> Row:
    report, found = solved
    if found is None:
        return Row(values=values, outcome=str(report.outcome), reason=_reason(report.diagnostics))
    rendered, problem = found.rendered, found.lowered.problem
    timeline = timeline_of(rendered.plan)
    stages = map(str, problem.objective[: problem.stated_stages.start + 1])
    bounds = chain(report.stats.bound if report.stats else (), repeat(0))
    return Row(
        values=values,
        outcome=str(report.outcome),
        plan=report.plan,
        is_assumed=timeline.is_assumed,
        objective=timeline.objective[0],
        ranking=tuple(map(StageValue, stages, rendered.values, bounds)),
        makespan=report.makespan,
        time_per_plate=round(rendered.makespan / len(timeline.plates)) if timeline.plates else None,
        blocked=len(timeline.recovery.blocked),
        bottleneck=_bottleneck(timeline, variant),
        warnings=tuple(one.message for one in report.diagnostics if one.code in _WORTH_A_NOTE),
    )


def _reason(diagnostics: Iterable[Diagnostic]) -> str:
    """The first error. A search that merely found nothing says so in its last warning."""
    found = list(diagnostics)
    return next((one for one in found if one.is_error), found[-1]).message


def _bottleneck(timeline: PlanTimeline, variant: Variant) -> Bottleneck | None:
    """A machine and its copies count as one. Its bays hold nothing up while one of them is never needed."""
    original_of = {copy: original for original, copies in variant.copies.items() for copy in copies}
    needed = {spot for activity in timeline.activities for spot in activity.spots}.union(texts_in(variant.document))
    spare = {device_of(spot) for mode in variant.modes() for spot in spots_of_mode(mode) - needed}
    shares: dict[str, float] = {}
    for use in timeline.use.values():
        machine = original_of.get(use.machine, use.machine)
        copies = variant.copies.get(machine) or [machine]
        share = use.share if spare.isdisjoint(copies) else use.busy_share
        shares[machine] = shares.get(machine, 0) + share / len(copies)
    busiest = max(shares, key=shares.__getitem__, default=None)
    return Bottleneck(busiest, round(shares[busiest], 4)) if busiest and shares[busiest] else None
