"""The decisions of a plan, held against the readings that the run has now."""

from __future__ import annotations

from ofplang.schedule.documents import Entry
from ofplang.schedule.execution import work
from ofplang.schedule.execution.work import Key
from ofplang.schedule.live.state.plan import Plan, PlanDecision
from ofplang.schedule.live.state.run import State
from ofplang.schedule.live.state.step_data import readings_of
from ofplang.schedule.workflow.regions import element_at


def value_read(step: Key, port: str, element: tuple[int, ...], state: State) -> int | None:
    """All that a decision takes from a reading: true or false, or the length of a list. None if it is not known."""
    value = element_at(readings_of(step, state).get(port), element)
    return len(value) if isinstance(value, list) else value


def is_read(decision: PlanDecision, state: State) -> bool:
    return value_read(*decision.reading, state) is not None


def is_overturned(decision: PlanDecision, state: State) -> bool:
    """Its reading is not what the plan counts on, or is gone again as its step is to be redone."""
    value = value_read(*decision.reading, state)
    return value != decision.value and not (value is None and decision.is_assumed)


def overturned_jobs(plan: Plan, state: State) -> set[str]:
    return {one.job for one in plan.decisions if one.job in state.workflows and is_overturned(one, state)}


def decisions_before(entry: Entry, plan: Plan) -> list[PlanDecision]:
    """Those that a step or a move waits for, unless it had begun when the plan was made."""
    places = plan.waits_for_decisions.get(_name(entry), ()) if plan.decisions else ()
    return [plan.decisions[place] for place in places]


def without_void_work(plan: Plan, state: State) -> list[Entry]:
    """The plan's activities, but for those that rest on an overturned decision. The job may no longer have them."""
    activities: list[Entry] = plan.document["activities"]
    void: set[int] = set()
    for place, decision in enumerate(plan.decisions):
        if is_overturned(decision, state) or not void.isdisjoint(plan.waits_for_decisions.get(decision.work, ())):
            void.add(place)
    if not void:
        return activities
    return [entry for entry in activities if void.isdisjoint(plan.waits_for_decisions.get(_name(entry), ()))]


def _name(entry: Entry) -> Key:
    return work.journey_key(entry) if "arc" in entry else work.key_of(entry)
