"""What a plan must say of decisions, so that the service can hold its work against the readings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ofplang.schedule.documents.names import LONE_JOB
from ofplang.schedule.execution.work import Key, journey_key, step_key
from ofplang.schedule.live.state.decisions import value_read
from ofplang.schedule.live.state.plan import Plan, PlanDecision, is_to_do
from ofplang.schedule.live.state.run import State
from ofplang.schedule.lowering.plan.entries import arc_entry
from ofplang.schedule.lowering.roster import JobRun
from ofplang.schedule.workflow import NodePath, Work
from ofplang.schedule.workflow.regions import Decision, Regions


def with_decisions(plan: Plan, runs: Iterable[JobRun], state: State) -> Plan:
    decisions: list[PlanDecision] = []
    waits: dict[Key, list[int]] = {}
    deciding: set[Key] = set()
    for run in runs:
        job, regions = run.id or LONE_JOB, run.work.regions
        deciding.update(step_key(job, node) for node in _deciding_steps(run.work))
        if regions is None:
            continue
        places = {}
        for decision in regions.decisions:
            if planned := _as_planned(decision, regions, job, state):
                places[decision] = len(decisions)
                decisions.append(planned)
        for key, awaited in _waiting_work(run.work, regions, job):
            if is_to_do(key, state):
                waits[key] = [places[decision] for decision in awaited if decision in places]
    return plan._replace(decisions=decisions, waits_for_decisions=waits, deciding=sorted(deciding))


def _as_planned(decision: Decision, regions: Regions, job: str, state: State) -> PlanDecision | None:
    """None if it needs no reading, as the job's `expansion` or a loop's most rounds settle it."""
    region, kind, (node, port, element), outcome, is_assumed, iteration = decision
    step = step_key(job, node)
    value = outcome if is_assumed else value_read(step, port, element, state)
    if value is None:
        return None
    is_made = decision in regions.made
    return PlanDecision(step, port, element, value, region, kind, iteration, outcome, is_assumed, is_made)


def _waiting_work(whole: Work, regions: Regions, job: str) -> Iterator[tuple[Key, tuple[Decision, ...]]]:
    yield from ((step_key(job, node), awaited) for node, awaited in regions.of_steps.items())
    for arc in whole.arcs:
        if awaited := whole.decisions_on(arc):
            yield journey_key({"job": job, "arc": arc_entry(arc)}), awaited


def _deciding_steps(whole: Work) -> Iterator[NodePath]:
    yield from (reading.node for reading in whole.required_lengths)
    yield from (decision.reading.node for decision in whole.regions.decisions) if whole.regions else ()
    yield from (node for node, _ in whole.outcomes.deciding) if whole.outcomes else ()
