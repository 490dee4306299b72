"""Keeping `inventories` true. A planner replays the history from the moment that they are stated for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ofplang.schedule.execution.work import REFILL
from ofplang.schedule.live.state.run import Attempt, State, Status


class StockChange(NamedTuple):
    device: str
    resource: str
    added: int


def forgetting(state: State, leaving: Iterable[Attempt]) -> State:
    """State the levels for now, so that what these attempts drew or added stays so once the history lacks them."""
    drawing = {one.key for one in leaving if one.counts and (one.entry.get("consumption") or "amounts" in one.entry)}
    if not drawing:
        return state
    at, now = state.terms["inventories"].get("at", 0), int(state.time)
    changes: list[StockChange] = []
    for attempt in state.attempts.values():
        if attempt.entry["kind"] == REFILL:
            if attempt.status is Status.COMPLETED and int(attempt.end) > at:
                changes += _gains(attempt)
        elif _is_history(attempt, state) and at <= attempt.start and (attempt.start < now or attempt.key in drawing):
            changes += _draws(attempt)
    return _restated(state, changes, now)


def after_refill(state: State, refill: Attempt) -> State:
    """Stated levels are taken to include the refills that end in their tick."""
    at = state.terms["inventories"].get("at", 0)
    return _restated(state, _gains(refill), at) if int(refill.end) == at else state


def _is_history(attempt: Attempt, state: State) -> bool:
    return attempt.counts and attempt.entry.get("job") not in state.withdrawn


def _gains(refill: Attempt) -> Iterator[StockChange]:
    for resource, amount in refill.entry["amounts"].items():
        yield StockChange(refill.entry["device"], resource, amount)


def _draws(step: Attempt) -> Iterator[StockChange]:
    for stock, amount in step.entry.get("consumption", {}).items():
        device, _, resource = stock.partition(".")
        yield StockChange(device, resource, -amount)


def _restated(state: State, changes: Iterable[StockChange], at: int) -> State:
    levels = {device: dict(held) for device, held in state.terms["inventories"]["levels"].items()}
    for device, resource, amount in changes:
        held = levels.setdefault(device, {})
        held[resource] = held.get(resource, 0) + amount
    return state._replace(terms=state.terms | {"inventories": {"levels": levels, "at": at}})
