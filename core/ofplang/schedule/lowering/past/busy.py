"""When machines and spots are taken by something that the planner does not decide."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ofplang.schedule.documents import Document, StepRecord, did_you_mean
from ofplang.schedule.lowering.findings import Findings, of_job
from ofplang.schedule.lowering.lab import Lab
from ofplang.schedule.lowering.limits.downtime import downtime_of
from ofplang.schedule.lowering.limits.hours import off_hours_of
from ofplang.schedule.lowering.past.holds import Hold
from ofplang.schedule.lowering.past.log import Log, WorkRecord, describe, inputs_of, is_overdue, machines_of, outputs_of
from ofplang.schedule.lowering.roster import JobRun
from ofplang.schedule.model import FOREVER, Machine, Setups, Span, Spot
from ofplang.schedule.model.lab import merged
from ofplang.schedule.workflow import BOUNDARY


class SpotUse(NamedTuple):
    """A spot taken by something that the plan does not move."""

    spot: str
    start: int
    end: int
    by: str


def recovering(steps: Iterable[StepRecord], lab: Lab, document: Document) -> dict[str, int]:
    """The document's `x-recovering`, with the devices that have yet to recover from those steps."""
    until = dict(document.recovering)
    for step in steps if lab.environment.recoveries else ():
        for device in filter(lab.environment.recoveries.__contains__, machines_of(step)):
            if (time := step.end + lab.environment.recoveries[device]) > max(until.get(device, 0), document.now or 0):
                until[device] = time
    return until


def check_attendants(log: Log, lab: Lab, findings: Findings) -> None:
    """A misspelt name would leave the real person free for other work."""
    people = lab.environment.replenishers
    for step in log.steps:
        person = step.entry.get("x-attendant", {}).get("id")
        if step.status == "running" and person and person not in people:
            message = f"the environment has no replenisher {person}{did_you_mean(person, people)}"
            findings.error("unknown_replenisher", message, (*step.path, "x-attendant", "id"), like=person)


def busy_machines(
    lab: Lab, log: Log, document: Document, recovers_until: Mapping[str, int], setups: Mapping[str, Setups]
) -> tuple[Machine, ...]:
    downtime, repeats = downtime_of(document, log.now)
    spans = {machine: list(found) for machine, found in downtime.items()}
    with_downtime = downtime.keys() | repeats.keys()
    off_hours = off_hours_of(lab.environment, document, log.now)
    for machine, off in off_hours.items():
        spans.setdefault(machine, []).extend(off.spans)
        repeats.setdefault(machine, []).extend(off.repeats)
    for record in log.records:
        if record.status == "running":
            end = FOREVER if document.keep_going and is_overdue(record) else record.end
            for machine in machines_of(record):
                spans.setdefault(machine, []).append((record.start, end))
            if "for" in (attendant := record.entry.get("x-attendant", {})):
                spans.setdefault(attendant["id"], []).append((record.start, min(end, record.start + attendant["for"])))
    return tuple(
        Machine(
            name,
            busy=merged(spans.get(name, ()), log.now),
            has_downtime=name in with_downtime,
            repeats=tuple(dict.fromkeys(repeats.get(name, ()))),
            recovery=lab.environment.recoveries.get(name, 0),
            recovers_until=recovers_until.get(name, 0),
            setups=setups.get(name),
            longest_shift=off_hours[name].longest_shift if name in off_hours else None,
        )
        for name in lab.machine_names
    )


def spot_uses(
    runs: Sequence[JobRun],
    residue: list[Hold],
    left: list[Hold],
    lab: Lab,
    document: Document,
    log: Log,
    findings: Findings,
) -> list[SpotUse]:
    """`residue` is what stopped jobs hold, and `left` what the jobs that are leaving do."""
    running = [use for run in runs for use in _running(run)]
    uses = [SpotUse(hold.spot, log.now, FOREVER, f"{hold.what} of stopped job {hold.job}") for hold in residue]
    uses += [use for run in runs if not run.stopped for use in _delivered(run)]
    _check_occupied(document, running, uses, lab, findings)
    uses += [SpotUse(hold.spot, log.now, FOREVER, f"{hold.what} of withdrawn job {hold.job}") for hold in left]
    for spot, since, until, _ in document.occupied:
        end = FOREVER if until is None else until
        uses.append(SpotUse(spot, max(since, log.now), end, f"what `occupied` puts there from {since}"))
    return uses + [use for run in runs for use in _not_moved_by_the_plan(run)]


def busy_spots(uses: Sequence[SpotUse], lab: Lab, now: int) -> tuple[Spot, ...]:
    spans: dict[str, list[Span]] = {}
    for use in uses:
        spans.setdefault(use.spot, []).append((use.start, use.end))
    held_by = {use.spot: use.by for use in uses if use.end == FOREVER}
    return tuple(
        Spot(name, lab.machine_ids[device], merged(spans.get(name, ()), now), held_by.get(name, ""))
        for name, device in lab.environment.spots.items()
    )


def _running(run: JobRun) -> Iterator[SpotUse]:
    """Every spot that running work is using."""
    for taken, left, record in _under_way(run):
        for spot in (*taken, *left):
            yield SpotUse(spot, record.start, record.end, describe(record))


def _not_moved_by_the_plan(run: JobRun) -> Iterator[SpotUse]:
    """Running work holds its spots until it ends. Where it leaves an Object to go on, an arrival says so."""
    for taken, left, record in _under_way(run):
        spots = taken | left if run.stopped else taken - left
        for spot in spots:
            yield SpotUse(spot, record.start, record.end, describe(record))


class _UnderWay(NamedTuple):
    """A running step or move, with the spots that it takes its Objects from and those that it leaves them on."""

    taken: set[str]
    left: set[str]
    record: WorkRecord


def _under_way(run: JobRun) -> Iterator[_UnderWay]:
    for index, step in run.started.items():
        if step.status == "running":
            brought = (run.legs[arc][-1].destination for arc in run.arcs_into.get(index, ()))
            yield _UnderWay({*inputs_of(step).values(), *brought}, set(outputs_of(step).values()), step)
    for legs in run.legs.values():
        leg = legs[-1]
        if leg.status == "running":
            yield _UnderWay({leg.origin}, {leg.destination}, leg)


def _delivered(run: JobRun) -> Iterator[SpotUse]:
    for index in run.arcs_into.get(BOUNDARY, ()):
        arc = run.work.arcs[index]
        if index not in run.gone and (legs := run.legs.get(index)) and legs[-1].destination == run.destination(arc):
            yield SpotUse(
                legs[-1].destination, legs[-1].start, FOREVER, f"the delivered output {arc.target}{of_job(run.id)}"
            )


def _check_occupied(
    document: Document, running: list[SpotUse], held: list[SpotUse], lab: Lab, findings: Findings
) -> None:
    """`occupied` is for what no history accounts for."""
    in_use, derived = ({use.spot: use for use in uses} for uses in (running, held))
    for spot, since, _, path in document.occupied:
        lab.check_spot(spot, (*path, "spot"), findings)
        if spot in in_use and since < in_use[spot].end:
            message = f"{in_use[spot].by} is running on {spot}, and the plan accounts for that: remove this entry"
            findings.error("occupied_spot_in_use", message, path)
        elif spot in derived:
            message = f"the history already shows that {spot} holds {derived[spot].by}: remove this entry"
            findings.error("occupied_already_derived", message, path)
