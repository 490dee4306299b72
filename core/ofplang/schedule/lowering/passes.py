"""The steps of lowering, in order: check the files against each other, settle the past, lay out the future."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ofplang.schedule.analysis.shortages import exhausted_stocks
from ofplang.schedule.documents import Document, Environment
from ofplang.schedule.lowering.bindings import check_bindings
from ofplang.schedule.lowering.findings import Findings
from ofplang.schedule.lowering.future.activities import Future, Remainder
from ofplang.schedule.lowering.future.batches import batch_kinds
from ofplang.schedule.lowering.future.capabilities import Capabilities, check_capabilities
from ofplang.schedule.lowering.future.setups import setups_for
from ofplang.schedule.lowering.inputs import GivenJob, Settings
from ofplang.schedule.lowering.lab import Lab
from ofplang.schedule.lowering.limits.downtime import check_downtime
from ofplang.schedule.lowering.limits.gap_limits import limit_gaps
from ofplang.schedule.lowering.limits.gaps import GapPair, match_gaps, step_order
from ofplang.schedule.lowering.limits.hours import check_hours
from ofplang.schedule.lowering.limits.stated import Limits, check_deadlines, limit_deadline
from ofplang.schedule.lowering.limits.waits import Waits
from ofplang.schedule.lowering.lowered import Lowered
from ofplang.schedule.lowering.past.busy import busy_machines, busy_spots, check_attendants, recovering, spot_uses
from ofplang.schedule.lowering.past.history import check_history, match_history
from ofplang.schedule.lowering.past.holds import holds_of, one_per_spot
from ofplang.schedule.lowering.past.leftovers import leftovers_of
from ofplang.schedule.lowering.past.levels import replay_levels
from ofplang.schedule.lowering.past.log import (
    Log,
    WorkRecord,
    check_clock,
    describe,
    read_log,
    warn_of_overlaps,
    with_echoes,
)
from ofplang.schedule.lowering.past.states import check_states, states_after, states_to_write
from ofplang.schedule.lowering.past.withdrawal import check_finished, left_behind, report_withdrawal
from ofplang.schedule.lowering.plan.echoes import echoed_sections
from ofplang.schedule.lowering.plan.settled import settled_entries
from ofplang.schedule.lowering.recovery.leaving_out import LeftOut, leave_out
from ofplang.schedule.lowering.recovery.obstacles import Obstacles
from ofplang.schedule.lowering.recovery.removal import drop_removed
from ofplang.schedule.lowering.roster import JobRun, check_roster, enrol, no_document
from ofplang.schedule.model import Machine, Problem, Spot, Stage, priority_stages

if TYPE_CHECKING:
    from ofplang.schedule.lowering.contingency.prospects import Prospects


def lower(
    jobs: Sequence[GivenJob],
    environment: Environment,
    document: Document | None,
    settings: Settings,
    held_back: Mapping[str | None, str] | None = None,
) -> Lowered:
    """Make the Problem, or raise `Refused`. Under `x-keep-going`, `held_back` says why jobs begin nothing new."""
    document = document or no_document()
    check_roster([job.id for job in jobs], document, settings)
    findings = Findings(document.source)
    lab = Lab(environment)
    leaving = settings.withdraw
    runs, whole_log = _read_runs(jobs, lab, document, settings, findings)
    log = whole_log.without(leaving)
    levels = replay_levels(runs, lab, document, whole_log, settings, findings)
    residue = one_per_spot(holds_of({run.id for run in runs if run.stopped}, document, log))
    left = left_behind(leaving, residue, document, whole_log, lab)
    uses = spot_uses(runs, residue, left, lab, document, log, findings)
    gap_pairs = match_gaps(runs, document, leaving, findings)
    orders = {run: step_order(run, gap_pairs[run], findings) for run in runs if not run.stopped}
    findings.refuse_on_error()
    left_out = LeftOut([], [])
    if document.keep_going:
        obstacles = Obstacles(lab, document, log, settings.max_transport_legs)
        obstacles.hold({hold.spot: f"{hold.spot} holds {hold.what} of withdrawn job {hold.job}" for hold in left})
        left_out = leave_out(orders, gap_pairs, obstacles, levels.ahead, document, held_back or {})
        uses += left_out.uses

    capabilities = Capabilities(lab, levels.ahead, document.no_refills)
    prospects = _prospects(list(orders), lab, document, settings, levels.ahead, findings)
    future = Future(lab, capabilities, settings.max_transport_legs, log.now, findings, prospects)
    kinds = batch_kinds(orders, environment)
    remainders = [future.add_job(run, order, gap_pairs[run], kinds[run]) for run, order in orders.items()]
    limits = _limits(gap_pairs, remainders, future, document, log)
    settled = settled_entries(runs, lab, document, log, not settings.ignore_resources)
    reached = max((entry["end"] for entry in settled), default=0)
    leftovers = [leftover for run in runs for leftover in leftovers_of(run)]
    spots = busy_spots([*uses, *(leftover.for_good for leftover in leftovers)], lab, log.now)
    setups = setups_for(future.activities, capabilities.state_ids, states_after(whole_log, environment, document), lab)
    machines = busy_machines(lab, log, document, recovering(whole_log.steps, lab, document), setups.by_machine)
    objective = _objective(future, limits, document, len(runs))
    problem = _problem(future, machines, spots, setups.states, limits, objective, reached)
    if findings.has_errors:
        for shortage in exhausted_stocks(problem):
            findings.error(shortage.code, shortage.message, ("inventories",))
    findings.refuse_on_error()
    problem = limits.without_unavoidable_misses(problem)

    if leaving:
        report_withdrawal(leaving, left, levels.restated is not None, findings)
    sections = echoed_sections(document, levels, leaving, left, gap_pairs.values())
    sections |= _outliving_history(whole_log, lab, document, leaving)
    return Lowered(
        problem=problem,
        warnings=findings.all(),
        lab=lab,
        document=document,
        runs=runs,
        remainders=remainders,
        gap_pairs=gap_pairs,
        limits=limits,
        levels=levels.ahead,
        sections=sections,
        settled=settled,
        begun_setups=log.setups,
        uses=uses,
        leftovers=leftovers,
        blocked=left_out.blocked,
        prospects=prospects,
    )


def _read_runs(
    jobs: Sequence[GivenJob], lab: Lab, document: Document, settings: Settings, findings: Findings
) -> tuple[list[JobRun], Log]:
    """The jobs with their history, and the log with that of the leaving jobs too."""
    environment = lab.environment
    _check_unit(environment, document, findings)
    log = read_log(document, settings.running_margin)
    runs = enrol(jobs, document, log, findings)
    _check_something_goes_on(runs, document, findings)
    check_clock(log, document, findings)
    check_finished(settings.withdraw, document, log, findings)
    findings.refuse_on_error()
    log = with_echoes(log, environment, not settings.ignore_resources, findings)
    match_history(runs, log.without(settings.withdraw), document, findings)
    if not findings.has_errors:
        for run in runs:
            drop_removed(run, document, findings)
            check_history(run, findings)
    check_capabilities(runs, environment, findings)
    for place, device in enumerate(document.no_refills):
        if device not in lab.devices:
            lab.report_device(device, ("x-no-refills", place), findings)
    for device in sorted(document.recovering.keys() - lab.devices):
        lab.report_device(device, ("x-recovering", device), findings)
    check_attendants(log, lab, findings)
    check_states(log, lab, document, findings)
    check_bindings(runs, lab, findings)
    check_downtime(document, lab, findings)
    check_hours(environment, document, findings)
    check_deadlines(runs, document, settings.withdraw, findings)
    findings.refuse_on_error()
    warn_of_overlaps(log, findings)
    return runs, log


def _prospects(
    runs: list[JobRun], lab: Lab, document: Document, settings: Settings, levels: Mapping[str, int], findings: Findings
) -> Prospects | None:
    if not any(run.work.outcomes for run in runs):
        return None
    from ofplang.schedule.lowering.contingency.prospects import Prospects  # Start-up time counts.

    return Prospects(runs, lab, document, settings.max_transport_legs, levels, findings)


def _check_unit(environment: Environment, document: Document, findings: Findings) -> None:
    if document.unit not in (None, environment.unit):
        message = (
            f"the document counts time in {document.unit!r} and the environment in {environment.unit!r}: "
            f"state the document's times in {environment.unit!r}"
        )
        findings.error("time_unit_mismatch", message, ("time", "unit"))


def _check_something_goes_on(runs: Sequence[JobRun], document: Document, findings: Findings) -> None:
    if all(run.stopped for run in runs):
        records: list[WorkRecord] = [*document.steps, *document.legs]
        jobs = {run.id for run in runs}
        records = [record for record in records if record.job in jobs]
        cause = min(records, key=lambda record: (record.status != "failed", record.status != "cancelled"))
        message = (
            f"{describe(cause)} is {cause.status}, which stops its job, and no job is left to plan: "
            "remove the entry to try that work again, or plan other jobs beside it"
        )
        findings.error("terminal_status_not_replannable", message, (*cause.path, "status"))


def _limits(
    gap_pairs: dict[JobRun, list[GapPair]], remainders: list[Remainder], future: Future, document: Document, log: Log
) -> Limits:
    """On a replan, limits are soft: events may have made one impossible, and the laboratory must go on."""
    limits = Limits(log.now, soft=bool(log.now or log.records))
    waits = Waits(future.lab.environment, document, future.moves, limits)
    rests = {rest.run: rest for rest in remainders}
    for run in gap_pairs:
        waits.add_job(run, rests.get(run))
        limit_gaps(run, rests.get(run), gap_pairs[run], document.source, limits)
    for rest in remainders:
        limit_deadline(rest, document, limits)
    return limits


def _outliving_history(log: Log, lab: Lab, document: Document, leaving: Sequence[str]) -> dict[str, Any]:
    """The sections that say what entries leave behind if they go: a job leaves, or a failed step is tried again."""
    sections: dict[str, Any] = {}
    passing = (step for step in log.steps if step.job in leaving or step.status == "failed")
    if still_recovering := recovering(passing, lab, document):
        sections["x-recovering"] = still_recovering
    if states := states_to_write(log, lab.environment, document, leaving):
        long_forms = {machine: known._asdict() for machine, known in states.items()}
        sections["x-states"] = document.plain.get("x-states", {}) | long_forms
    return sections


def _objective(future: Future, limits: Limits, document: Document, job_count: int) -> tuple[Stage, ...]:
    default = [Stage.MAKESPAN, Stage.REPLENISHMENT_COUNT]
    if job_count > 1:
        default.insert(0, Stage.COMPLETION_TIME_SUM)
    may_refill = bool(future.capabilities.refill_options())
    stated = [stage for stage in document.objective or default if may_refill or stage is not Stage.REPLENISHMENT_COUNT]
    by_priority = [one.stage for one in priority_stages(future.jobs)]
    parkings = [Stage.PARKINGS] if any(activity.modes[-1].parks for activity in future.activities) else []
    return (*limits.stages(), *by_priority, *(stated or [Stage.MAKESPAN]), *parkings)


def _problem(
    future: Future,
    machines: tuple[Machine, ...],
    spots: tuple[Spot, ...],
    states: tuple[str, ...],
    limits: Limits,
    objective: tuple[Stage, ...],
    reached: int,
) -> Problem:
    return Problem(
        machines=machines,
        spots=spots,
        routes=future.lab.routes,
        activities=tuple(future.activities),
        moves=tuple(future.moves),
        objects=tuple(future.objects),
        jobs=tuple(future.jobs),
        objective=objective,
        precedences=tuple(future.precedences),
        limits=tuple(limits.limits),
        min_gaps=tuple(limits.min_gaps),
        spreads=tuple(limits.spreads),
        states=states,
        stocks=future.capabilities.stocks(),
        refill_options=future.capabilities.refill_options(),
        now=future.now,
        reached=reached,
    )
