"""Stocks never run dry, and a planned refill fills them to capacity."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from operator import itemgetter

from ofp_verifier.case import Case
from ofp_verifier.question import Data
from ofp_verifier.timetable import STARTED, Refill, Step
from ofp_verifier.violation import Violation, broken

LANDS, DRAWS = range(2)
"""Within an instant, a refill that ends comes before a step that starts."""


def check_refills(case: Case) -> Iterator[Violation]:
    """A planned refill follows a row of `replenishments` and takes its time."""
    for refill in case.planned.refills:
        if refill.status != "pending":
            continue
        device, replenisher = refill.entry["device"], refill.entry["replenisher"]
        duration = case.lab.refills.get((device, replenisher))
        if case.settings.ignore_resources:
            yield broken("refill", f"{refill} is planned although resources are ignored", refill)
        elif device in case.document.get("x-no-refills", ()):
            yield broken("refill", f"{refill} is planned although {device} is not to be refilled", refill)
        elif duration is None:
            yield broken("refill", f"{refill} has {replenisher} refill {device}, which it cannot", refill)
        elif refill.end - refill.start != duration:
            yield broken("duration", f"{refill} lasts {refill.end - refill.start}, but takes {duration}", refill)


def check_stocks(case: Case) -> Iterator[Violation]:
    """Replays what is still to happen, from the levels that the history leaves."""
    if case.settings.ignore_resources:
        return
    events: list[tuple[int, int, Step | Refill]] = [
        (step.start, DRAWS, step)
        for step in case.planned.steps
        if step.mode and step.mode.consumption and step.status == "pending"
    ]
    events += [
        (refill.end, LANDS, refill) for refill in case.planned.refills if refill.status in ("pending", "running")
    ]
    levels = _levels_after_history(case, draws_before=case.now + 1)
    for _, _, activity in sorted(events, key=itemgetter(0, 1)):
        if isinstance(activity, Refill):
            yield from _land(activity, levels, case.lab.capacities.get(activity.entry["device"], {}))
        elif activity.mode:
            for stock, amount in activity.mode.consumption.items():
                if amount > levels[stock]:
                    message = f"{activity} draws {amount} of {stock}, but there is {levels[stock]}"
                    yield broken("stock", message, activity, resource=stock)
                levels[stock] = max(0, levels[stock] - amount)


def _land(refill: Refill, levels: Counter[str], capacities: dict[str, int]) -> Iterator[Violation]:
    device, amounts = refill.entry["device"], refill.entry["amounts"]
    for resource in {**capacities, **amounts}:
        stock, amount = f"{device}.{resource}", amounts.get(resource, 0)
        room = capacities.get(resource, 0) - levels[stock]
        if refill.status == "pending" and amount != room:
            message = f"{refill} adds {amount} to {stock}, but filling it takes {room}"
            yield broken("refill_amount", message, refill, resource=stock, time=refill.end)
            amount = room  # so that one wrong amount does not make every later one wrong too
        levels[stock] += amount


def check_inventories(case: Case) -> Iterator[Violation]:
    """The plan echoes `inventories` or, if asked to, restates them as of `now`."""
    given, stated = case.document.get("inventories"), case.plan.get("inventories")
    if given is None and stated is None:
        return
    if stated is None:
        yield broken("inventories", "the plan leaves out the document's inventories")
        return
    at, levels = (given or {}).get("at", 0), _levels(given or {})
    if case.settings.carry_levels_to_now and not case.settings.ignore_resources:
        replayed = _levels_after_history(case, draws_before=case.now)
        stocks = (f"{device}.{resource}" for device, held in case.lab.capacities.items() for resource in held)
        at, levels = case.now, Counter({stock: replayed[stock] for stock in stocks})
    if stated.get("at", 0) != at:
        yield broken("inventories", f"the plan states its levels as of {stated.get('at', 0)}, not {at}", time=at)
    claimed = _levels(stated)
    for stock in {**levels, **claimed}:
        if claimed[stock] != levels[stock]:
            message = f"the plan gives the level of {stock} at {at} as {claimed[stock]}, but it is {levels[stock]}"
            yield broken("inventories", message, resource=stock, time=at)


def _levels(inventories: Data) -> Counter[str]:
    by_device = inventories.get("levels", {}).items()
    return Counter({f"{device}.{resource}": level for device, held in by_device for resource, level in held.items()})


def _levels_after_history(case: Case, draws_before: int) -> Counter[str]:
    """Stated levels stand after their instant's refills and before its draws. A failed step has drawn its share."""
    inventories = case.document.get("inventories", {})
    at, levels = inventories.get("at", 0), _levels(inventories)
    for step in case.reported.steps:
        if step.mode and step.mode.consumption and step.status in STARTED and at <= step.start < draws_before:
            levels.subtract(step.mode.consumption)
    for refill in case.reported.refills:
        if refill.status == "completed" and refill.end > at:
            levels.update({f"{refill.entry['device']}.{name}": n for name, n in refill.entry["amounts"].items()})
    return levels
