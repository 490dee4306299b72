"""The entries of a plan that a schedule decides."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from ofplang.schedule.analysis.setups import batches_in
from ofplang.schedule.analysis.stocks import refill_amounts
from ofplang.schedule.documents import Entry, ProcessMode, RouteKey
from ofplang.schedule.lowering.future.activities import Remainder
from ofplang.schedule.lowering.lab import Lab
from ofplang.schedule.lowering.plan.entries import echo_of, leg_entry, relay_entry, step_entry
from ofplang.schedule.lowering.plan.settled import relay_after
from ofplang.schedule.lowering.roster import ArcId
from ofplang.schedule.model import Problem, Schedule
from ofplang.schedule.network import EventId, solution_of
from ofplang.schedule.network.solutions import refill_events
from ofplang.schedule.workflow.regions import any_assumed


class Listed(NamedTuple):
    entry: Entry
    event: EventId | None = None
    """The Network's event, if the entry is work still to do."""


def work_entries(
    rest: Remainder, problem: Problem, schedule: Schedule, lab: Lab, with_stocks: bool
) -> Iterator[Listed]:
    """A job's steps, each after the moves that feed it."""
    regions = rest.run.work.regions
    for activity, step, capability, arcs in rest.tasks:
        for arc in arcs:
            yield from _journey_entries(rest, arc, problem, schedule, lab)
        if capability:
            offer, start = capability.offers[schedule.modes[activity]], schedule.starts[activity]
            entry = step_entry(rest.run.id, rest.run.work.steps[step], offer.id, start, start + offer.duration)
            entry.update(echo_of(offer, with_stocks))
            entry.update(_workcell_keys(offer, lab.environment.recoveries))
            if regions and rest.run.work.steps[step].path in regions.assumed_steps:
                entry["x-assumed"] = True
            yield Listed(entry, activity)


def _workcell_keys(offer: ProcessMode, recoveries: Mapping[str, int]) -> Entry:
    keys: Entry = {}
    if offer.device_access and not recoveries.keys().isdisjoint(offer.devices):
        keys["x-recovers"] = {device: recoveries[device] for device in offer.devices if device in recoveries}
    if offer.attended:
        (person,), duration = offer.attended
        keys["x-attendant"] = {"id": person} if duration is None else {"id": person, "for": duration}
    return keys


def mark_batches(listed: Iterable[Listed], problem: Problem, schedule: Schedule, taken: Iterable[int]) -> None:
    """Give the steps of each run that is shared one number, counting on from those that are `taken`."""
    solution = solution_of(problem, schedule)
    batches = sorted(batches_in(solution), key=lambda steps: solution.starts[steps[0]])
    numbers = {step: number for number, steps in enumerate(batches, max(taken, default=0) + 1) for step in steps}
    for entry, event in listed if numbers else ():
        if event in numbers:
            entry["x-batched"] = numbers[event]


def without_idle_refills(problem: Problem, schedule: Schedule) -> Schedule:
    """Drop each refill that adds nothing to a stock that the work draws on."""
    amounts = refill_amounts(problem, schedule)
    useful = [refill for refill, added in zip(schedule.refills, amounts, strict=True) if added]
    return replace(schedule, refills=tuple(sorted(useful, key=lambda refill: refill.start)))


def refill_entries(
    problem: Problem, schedule: Schedule, lab: Lab, levels: Mapping[str, int], taken_ids: Iterable[str]
) -> Iterator[Listed]:
    """The refills must be in order of time: a device's first also tops up the stocks that nothing draws on."""
    drawn = {stock.name for stock in problem.stocks}
    idle = {name: lab.environment.capacities[name] - level for name, level in levels.items() if name not in drawn}
    # Counting on from the highest keeps ids apart in a long run, whose document leaves its old refills out.
    numbers = (int(found[1]) for name in taken_ids if (found := re.fullmatch(r"replenishment_([0-9]{1,100})", name)))
    ids = (f"replenishment_{number}" for number in count(max(numbers, default=-1) + 1))
    events = refill_events(problem, schedule)
    for refill, added in zip(schedule.refills, refill_amounts(problem, schedule), strict=True):
        device = lab.machine_names[refill.device]
        gains = {problem.stocks[stock].name: amount for stock, amount in added.items()}
        amounts = {}
        for stock in levels:
            owner, _, resource = stock.partition(".")
            if owner == device and (amount := gains.get(stock) or idle.pop(stock, 0)):
                amounts[resource] = amount
        entry: Entry = {
            "kind": "replenishment",
            "id": next(ids),
            "start": refill.start,
            "end": refill.end,
            "device": device,
            "replenisher": lab.machine_names[refill.replenisher],
            "amounts": amounts,
        }
        yield Listed(entry, events[refill])


def _journey_entries(rest: Remainder, index: ArcId, problem: Problem, schedule: Schedule, lab: Lab) -> list[Listed]:
    """An arc's new legs with the relays before them. A leg that stays put after another leg is folded away."""
    job, arc = rest.run.id, rest.run.work.arcs[index]
    past = rest.run.legs.get(index)
    seq = past[-1].seq + 2 if past else 0
    entries: list[Listed] = []
    for move_id in rest.journeys[index].moves:
        move = problem.moves[move_id]
        origin, destination = problem.spots_of(move, schedule.modes[move.source], schedule.modes[move.target])
        if move.folds and origin == destination:
            break
        if entries:
            spot, arrival = lab.spot_names[origin], entries[-1].entry["end"]
            parks = problem.activities[move.source].modes[schedule.modes[move.source]].parks
            entries.append(Listed(relay_entry(job, arc, seq - 1, spot, arrival, is_parked=parks)))
        elif past:
            entries.append(Listed(relay_after(past[-1], arc, lab)))
        route, start = schedule.routes[move_id], schedule.departures[move_id]
        way = RouteKey(lab.transporter_of(route), lab.spot_names[origin], lab.spot_names[destination])
        leg = leg_entry(job, arc, seq, way, start, start + route.duration)
        if any_assumed(rest.run.work.decisions_on(arc)):
            leg["x-assumed"] = True
        entries.append(Listed(leg, len(problem.activities) + move_id))
        seq += 2
    if len(entries) == 1:
        del entries[0].entry["seq"]
    return entries
