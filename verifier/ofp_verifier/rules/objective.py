"""The plan states the objective that was asked for, and its true value."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ofp_verifier.case import Case
from ofp_verifier.lab import Mode
from ofp_verifier.violation import Violation, broken

REFILLS = "replenishment_count"


def check_objective(case: Case) -> Iterator[Violation]:
    objective = case.plan.get("objective")
    if objective is None:
        return
    stages = _as_list(objective["kind"])
    if stages not in (allowed := _stages_allowed(case)):
        yield broken("objective", f"the plan minimises {', '.join(stages)}, not {', '.join(allowed[0])}")
    values = {
        "makespan": max((activity.end for activity in case.planned.activities), default=0),
        "completion_time_sum": sum(case.completions.values()),
        REFILLS: sum(refill.status == "pending" for refill in case.planned.refills),
    }
    for stage, stated in zip(stages, _as_list(objective.get("value", [])), strict=False):
        if stated != values[stage]:
            yield broken("objective", f"the plan gives its {stage} as {stated}, but it is {values[stage]}")


def _stages_allowed(case: Case) -> list[list[str]]:
    """Refills are counted only while planned work draws on a stock that can be refilled.

    Where only modes that the plan did not choose would, a tool may have ruled those out: either answer is right.
    """
    default = ["completion_time_sum"] * (len(case.jobs) > 1) + ["makespan", REFILLS]
    asked = _as_list(case.document.get("objective", {}).get("kind", default))
    without = [stage for stage in asked if stage != REFILLS] or ["makespan"]
    refillable = {device for device, _ in case.lab.refills}.difference(case.document.get("x-no-refills", ()))
    if case.settings.ignore_resources or not refillable:
        return [without]

    def draws(mode: Mode) -> bool:
        return any(stock.partition(".")[0] in refillable for stock in mode.consumption)

    pending = [step for step in case.planned.steps if step.status == "pending"]
    if any(step.mode and draws(step.mode) for step in pending):
        return [asked]
    processes = {step.entry["process"] for step in pending}
    offered = (mode for process in processes for mode in case.lab.modes.get(process, {}).values())
    return [asked, without] if any(map(draws, offered)) else [without]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
