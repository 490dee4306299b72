"""The spots that stopped and withdrawn jobs still hold, read from the document's history alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ofp_verifier.case import Case
from ofp_verifier.jobs import bindings
from ofp_verifier.question import Data
from ofp_verifier.timetable import STARTED, ArcKey, Leg, Step


class Claim(NamedTuple):
    """An Object of `job` was left on `spot`, or may have been. Running work will leave it when it ends."""

    job: str | None
    spot: str
    since: int
    running: bool


def claims(case: Case, jobs: Collection[str | None]) -> list[Claim]:
    """Where the history of those jobs leaves their Objects."""
    steps: dict[str | None, list[Step]] = {job: [] for job in jobs}
    legs: dict[str | None, list[Leg]] = {job: [] for job in jobs}
    for step in case.reported.steps:
        if step.job in steps and step.status in STARTED:
            steps[step.job].append(step)
    for leg in case.reported.legs:
        if leg.job in legs and leg.status in STARTED:
            legs[leg.job].append(leg)
    found = []
    for job in steps:
        terms = case.document if job is None else case.roster.get(job, {})
        collected = job in case.settings.withdraw
        left = [*_never_moved(terms, steps[job], legs[job], case.now), *_moved(terms, steps[job], legs[job], collected)]
        removed = [entry for entry in case.document.get("x-removed", ()) if entry.get("job") == job]
        freed = {spot: entry.get("at", case.now) for entry in removed for spot in entry.get("spots", ())}
        found += [Claim(job, spot, since, running) for spot, since, running in left if since > freed.get(spot, -1)]
    return found


def _never_moved(terms: Data, steps: list[Step], legs: list[Leg], now: int) -> Iterator[tuple[str, int, bool]]:
    """Entry material and outputs that no move has fetched, and every spot of a failed step."""
    fetched = {leg.arc[:3] for leg in legs}
    release = terms.get("release", 0)
    if release <= now:
        inputs = bindings(terms, "inputs").items()
        yield from ((spot, release, False) for port, spot in inputs if ((), *port) not in fetched)
    for step in steps:
        if not step.mode:
            continue
        if step.status == "failed":
            yield from ((spot, step.end, False) for spot in sorted(step.mode.spots))
        else:
            outputs, running = step.mode.output_spots.items(), step.status == "running"
            yield from ((spot, step.end, running) for port, spot in outputs if (step.node, port, ()) not in fetched)


def _moved(terms: Data, steps: list[Step], legs: list[Leg], collected: bool) -> Iterator[tuple[str, int, bool]]:
    """Objects that no step has taken in, and both ends of a failed move. `collected` frees the bound outputs."""
    begun = {step.node for step in steps}
    outputs = bindings(terms, "outputs") if collected else {}
    last: dict[ArcKey, Leg] = {leg.arc: leg for leg in sorted(legs, key=lambda leg: leg.seq)}
    for (_, _, _, node, port, index), leg in last.items():
        if leg.status == "failed":
            yield from ((leg.origin, leg.end, False), (leg.destination, leg.end, False))
        elif node not in begun and (node or outputs.get((port, index)) != leg.destination):
            yield leg.destination, leg.end, leg.status == "running"


def to_be_cleared(case: Case) -> dict[str, int]:
    """The spots that the plan's `meta.must_clear` asks a person to clear, with by when."""
    return {
        entry["spot"]: entry["needed_at"]
        for entry in case.meta_entries("must_clear")
        if isinstance(entry.get("spot"), str) and isinstance(entry.get("needed_at"), int)
    }


def in_force(case: Case, made: list[Claim], forgetting: Collection[str | None] = ()) -> dict[str, Claim]:
    """The claims that hold, by spot. One lapses if another job has used the spot since: someone cleared it."""
    if not made:
        return {}
    latest: dict[str, dict[str | None, tuple[int, bool]]] = defaultdict(dict)
    for job, spot, use in _uses(case):
        if job not in forgetting:
            latest[spot][job] = max(use, latest[spot].get(job, use))
    # Of a spot's two latest users, one is not the claim's own job.
    users = {spot: sorted(by_job.items(), key=lambda user: user[1])[-2:] for spot, by_job in latest.items()}
    return {
        claim.spot: claim
        for claim in made
        if not any(job != claim.job and use > (claim.since, False) for job, use in users.get(claim.spot, ()))
    }


def _uses(case: Case) -> Iterator[tuple[str | None, str, tuple[int, bool]]]:
    """(job, spot, (start, whether it is still there after that instant)) throughout the history."""
    for step in case.reported.steps:
        if step.mode and step.status in STARTED:
            yield from ((step.job, spot, (step.start, True)) for spot in step.mode.spots)
    for leg in case.reported.legs:
        if leg.status in STARTED:
            yield leg.job, leg.origin, (leg.start, leg.end > leg.start)
            yield leg.job, leg.destination, (leg.start, True)
