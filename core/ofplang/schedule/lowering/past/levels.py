"""Stock levels, replayed from the moment that `inventories` states them for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ofplang.schedule.documents import Document, Environment, Inventories, RefillRecord, StepRecord, did_you_mean
from ofplang.schedule.lowering.findings import Findings
from ofplang.schedule.lowering.inputs import Settings
from ofplang.schedule.lowering.lab import Lab
from ofplang.schedule.lowering.past.log import Log, describe, draws_of
from ofplang.schedule.lowering.roster import JobRun


class Levels(NamedTuple):
    ahead: dict[str, int]
    """What the work left can count on, by stock. Empty when no stock is in play."""
    restated: dict[str, Any] | None = None
    """The plan's `inventories`, if they were carried to now."""


class _Change(NamedTuple):
    time: int
    is_draw: bool
    stock: str
    amount: int
    record: StepRecord | RefillRecord


def replay_levels(
    runs: Sequence[JobRun], lab: Lab, document: Document, log: Log, settings: Settings, findings: Findings
) -> Levels:
    """`log` still has the history of the jobs that are leaving."""
    in_play = _check_in_play(runs, lab.environment, document, settings, findings)
    stated = document.inventories
    if settings.ignore_resources or stated is None:
        return Levels({})
    changes = sorted(_changes(log, stated.at, lab.environment), key=lambda change: change[:2])
    if not settings.carry_levels_to_now:
        _check_draws_stay(changes, settings.withdraw, findings)
        if not in_play:
            return Levels({})
    levels = _stated_levels(stated, lab, log.now, findings)
    findings.refuse_on_error()
    for change in changes:
        levels[change.stock] += change.amount
        _check_level(change, levels[change.stock], lab.environment.capacities[change.stock], findings)
    return Levels(levels, _restated(levels, changes, log.now, settings) if settings.carry_levels_to_now else None)


def _check_in_play(
    runs: Sequence[JobRun], environment: Environment, document: Document, settings: Settings, findings: Findings
) -> bool:
    """Whether some mode of an invoked process draws on a stock."""
    processes = dict.fromkeys(process for run in runs for process in run.work.signatures)
    drawing = ((name, mode) for name in processes for mode in environment.processes.get(name, ()) if mode.consumption)
    process, mode = next(drawing, ("", None))
    if mode is None:
        return False
    stock, path = next(iter(mode.consumption)), (*mode.path, "consumption")
    if settings.ignore_resources:
        message = f"{process} draws on {stock}, but stocks are ignored: the plan has no refills and may run dry"
        findings.warn("resources_ignored", message, path, source=environment.source)
    elif document.inventories is None:
        device, _, resource = stock.partition(".")
        message = (
            f"{process} draws on {stock}, so the document must say what is on hand, as in `inventories: {{levels: "
            f"{{{device}: {{{resource}: {environment.capacities[stock]}}}}}}}`; or plan with --ignore-resources"
        )
        findings.error("missing_inventories", message, path, source=environment.source)
    return True


def _stated_levels(stated: Inventories, lab: Lab, now: int, findings: Findings) -> dict[str, int]:
    capacities = lab.environment.capacities
    if stated.at > now:
        message = f"the levels are stated for {stated.at}, which is after `now`, {now}: correct `at` or `now`"
        findings.error("inventory_moment_in_future", message, ("inventories", "at"))
    levels = dict.fromkeys(capacities, 0)
    for device, resources in stated.levels.items():
        if device not in lab.devices:
            lab.report_device(device, ("inventories", "levels", device), findings)
            continue
        for resource, level in resources.items():
            stock, path = f"{device}.{resource}", ("inventories", "levels", device, resource)
            if stock not in capacities:
                if not findings.repeats("unknown_resource", stock):
                    message = f"the environment has no stock {stock}{did_you_mean(stock, capacities)}"
                    findings.error("unknown_resource", message, path, like=stock)
            elif level > capacities[stock]:
                message = f"{stock} holds at most {capacities[stock]}, not {level}: correct the level or the `capacity`"
                findings.error("inventory_exceeds_capacity", message, path)
            levels[stock] = level
    return levels


def _changes(log: Log, at: int, environment: Environment) -> Iterator[_Change]:
    """The stated levels count the refills that land at `at`, but not the draws that begin then."""
    for step in log.steps:
        for stock, amount in draws_of(step).items():
            if step.start >= at and stock in environment.capacities:
                yield _Change(step.start, True, stock, -amount, step)
    for refill in log.refills:
        if refill.status == "running" or (refill.status == "completed" and refill.end > at):
            for resource, amount in refill.amounts.items():
                if (stock := f"{refill.device}.{resource}") in environment.capacities:
                    yield _Change(refill.end, False, stock, amount, refill)


def _check_draws_stay(changes: list[_Change], leaving: Sequence[str], findings: Findings) -> None:
    drawn = {change.record.entry.get("job"): change for change in reversed(changes)}
    for job in leaving:
        if change := drawn.get(job):
            message = (
                f"job {job} drew on {change.stock} at {change.time}, and its leaving would give that back: "
                "add --carry-levels-to-now"
            )
            findings.error("withdrawal_undoes_draws", message, change.record.path)


def _check_level(change: _Change, level: int, capacity: int, findings: Findings) -> None:
    if not 0 <= level <= capacity:
        message = (
            f"{describe(change.record)} takes {change.stock} to {level} at {change.time}, outside 0 to {capacity}: "
            "correct the amounts, report a missing refill, or state the true levels with `inventories.at`"
        )
        findings.error("status_inventory_inconsistent", message, change.record.path, like=change.stock)


def _restated(ahead: dict[str, int], changes: list[_Change], now: int, settings: Settings) -> dict[str, Any]:
    """The levels at `now`, less the changes that the next replay will make again."""
    levels = dict(ahead)
    for time, is_draw, stock, amount, record in changes:
        if time == now and record.entry.get("job") not in settings.withdraw if is_draw else record.status == "running":
            levels[stock] -= amount
    by_device: dict[str, dict[str, int]] = {}
    for stock, level in levels.items():
        device, _, resource = stock.partition(".")
        by_device.setdefault(device, {})[resource] = level
    return {"levels": by_device, "at": now}
