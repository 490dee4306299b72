"""The spots on which a job that goes no further has left something."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from operator import attrgetter
from typing import Any, NamedTuple

from ofplang.schedule.documents import Document
from ofplang.schedule.lowering.past.log import (
    Log,
    WorkRecord,
    inputs_of,
    outputs_of,
    pending_entries,
    read_log,
    spots_of,
)
from ofplang.schedule.lowering.roster import bound_spots
from ofplang.schedule.workflow import BOUNDARY, End, path_text


class Hold(NamedTuple):
    spot: str
    since: int
    job: str | None
    what: str
    """What is there, in words for a message."""
    delivered: bool = False
    """It is a final output, on the spot that the interface binds it to."""


def derived_holds(document: Document) -> list[dict[str, Any]]:
    """The spots that stopped jobs still hold, each as `{"spot", "since"}`."""
    log = read_log(document)
    holds = one_per_spot(holds_of(log.stopped, document, log))
    if document.keep_going:  # an Object stays only where no planned work fetches it or works on it
        pending = [entry for _, entry in pending_entries(document)]
        used = {spot for entry in pending for spot in (entry.get("from_spot"), *entry.get("input_spots", {}).values())}
        holds = [hold for hold in holds if hold.spot not in used]
    return list(map(occupied_entry, holds))


def occupied_entry(hold: Hold) -> dict[str, Any]:
    return {"spot": hold.spot, "since": hold.since}


def one_per_spot(holds: list[Hold]) -> list[Hold]:
    """The latest claim on each spot, in the order of the spots' names."""
    return list({hold.spot: hold for hold in sorted(holds, key=attrgetter("spot", "since"))}.values())


def holds_of(jobs: Collection[str | None], document: Document, log: Log) -> list[Hold]:
    """What those jobs have left, but not where work is running or another job has been since."""
    if not jobs:
        return []
    freed = {
        (gone.job, spot): log.now if gone.at is None else gone.at for gone in document.removed for spot in gone.spots
    }
    claims = [hold for hold in _claims(jobs, document, log) if hold.since > freed.get((hold.job, hold.spot), -1)]
    users: dict[str, list[WorkRecord]] = {hold.spot: [] for hold in claims}
    if claims:
        for record in log.work:
            for spot in users.keys() & spots_of(record):
                users[spot].append(record)
    return [hold for hold in claims if not any(_ends(hold, record) for record in users[hold.spot])]


def _ends(hold: Hold, use: WorkRecord) -> bool:
    """Somebody must have cleared a spot that another job has used since."""
    return use.status == "running" or (use.job != hold.job and (use.start, use.end) > (hold.since, hold.since))


def _claims(jobs: Collection[str | None], document: Document, log: Log) -> Iterator[Hold]:
    """A failure claims every spot that it touched, as nothing says on which of them the material is."""
    steps = {(step.job, step.node): step for step in log.steps if step.job in jobs}
    last_legs = {(leg.job, *leg.arc[0]): leg for leg in sorted(log.legs, key=attrgetter("seq")) if leg.job in jobs}
    terms = {entry.id: (entry.interface, entry.release or 0) for entry in document.jobs or ()}
    outputs = {}
    for job in jobs:
        interface, release = (document.interface, 0) if job is None else terms[job]
        outputs[job] = bound_spots(interface, "outputs")
        for (port, index), spot in bound_spots(interface, "inputs").items():
            if release <= log.now and (job, (), port, index) not in last_legs:
                yield Hold(spot, release, job, f"the input {End(BOUNDARY, (), port, index)}")
    for (job, node), step in steps.items():
        if step.status == "failed":
            for port, spot in (*inputs_of(step).items(), *outputs_of(step).items()):
                yield Hold(spot, step.end, job, f"the {port} from failed step {path_text(node)}")
        elif step.status == "completed":
            for port, spot in outputs_of(step).items():
                if (job, node, port, ()) not in last_legs:
                    yield Hold(spot, step.end, job, f"the {port} from step {path_text(node)}")
    for leg in last_legs.values():
        node, port, index = leg.arc[1]
        if leg.status == "failed":
            for spot in spots_of(leg):
                yield Hold(spot, leg.end, leg.job, f"the {port} from a failed move")
        elif not node:
            delivered = outputs[leg.job].get((port, index)) == leg.destination
            yield Hold(
                leg.destination, leg.end, leg.job, f"the output {End(BOUNDARY, (), port, index)}", delivered=delivered
            )
        elif (target := steps.get((leg.job, node))) is None or target.status == "failed":
            yield Hold(leg.destination, leg.end, leg.job, f"the {port} for step {path_text(node)}")
