"""Longest waits, gaps, spreads and deadlines. A first plan keeps them; a replan keeps them or says that it does not."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from ofp_verifier.case import Case
from ofp_verifier.gaps import Pair, pairs_under
from ofp_verifier.jobs import Job, Journey
from ofp_verifier.question import Data
from ofp_verifier.timetable import Step, leads_nowhere, of_job
from ofp_verifier.units import milliseconds_in
from ofp_verifier.violation import Violation, broken


class Miss(NamedTuple):
    """A limit that is not kept, in the terms of `meta.limits_missed`."""

    kind: str
    job: str | None
    object: str | None
    limit: int
    actual: int


def check_limits(case: Case) -> Iterator[Violation]:
    is_replan = case.now > 0 or any(case.reported.started())
    owned = _owned_up_to(case)
    stated: dict[str | None, list[Data]] = defaultdict(list)
    for gap in case.document.get("x-gaps", ()):
        stated[gap.get("job")].append(gap)
    for job in case.live:
        pairs = list(pairs_under(job, stated[None] + (stated[job.id] if job.id else [])))
        if case.keep_going:
            dropped = {step.position for number in job.dropped if (step := job.steps[number])}
            yield from _gaps_left_open(pairs, dropped)
            yield from _risks_untold(case, job, pairs, dropped)
        gaps = [pair for pair in pairs if not pair.is_cancelled]
        yield from _short_gaps(gaps)
        for miss, violation in (
            *_long_waits(job),
            *_long_gaps(job, gaps),
            *_wide_spreads(job, gaps),
            *_late(case, job),
        ):
            if not is_replan:
                yield violation
            elif owned[miss] > 0:
                owned[miss] -= 1
            else:
                yield violation._replace(message=f"{violation.message}, and meta.limits_missed does not say so")


def _owned_up_to(case: Case) -> Counter[Miss]:
    """Rounding explains two units at most, beyond the one unit or one second that a live run allows itself."""
    rounding = 2 + (1000 if milliseconds_in(case.lab.unit) == 1 else 1)
    owned: Counter[Miss] = Counter()
    for key, most in (("limits_missed", math.inf), ("within_rounding", rounding)):
        for miss in (Miss._make(map(entry.get, Miss._fields)) for entry in case.meta_entries(key)):
            names, times = miss[:3], miss[3:]
            is_sound = all(isinstance(name, str | None) for name in names) and all(type(t) is int for t in times)
            if is_sound and miss.actual - miss.limit < most:
                owned[miss if miss.kind == "max_wait" else miss._replace(object=None)] += 1
    return owned


def _long_waits(job: Job) -> Iterator[tuple[Miss, Violation]]:
    """An Object waits from the end of its move in to the step's start, and from the step's end to its move out."""
    limits = {
        step.position: step.mode.max_wait for step in job.steps if step and step.mode and step.status != "cancelled"
    }
    if all(limit is None for limit in limits.values()):
        return
    waits: dict[tuple[int, bool, str], tuple[Step, Journey, int]] = {}
    for journey in job.journeys:
        if (step := journey.target) and journey.legs and limits.get(step.position) is not None:
            waits[step.position, True, journey.arc[1][2]] = step, journey, step.start - journey.legs[-1].end
    for journey in job.journeys:
        is_fetched = journey.legs and journey.legs[0].status != "cancelled"
        if (step := journey.source) and is_fetched and limits.get(step.position) is not None:
            number, _, port, _ = journey.arc[0]
            came_by = job.work.signatures[job.work.steps[number][1]].kept.get(port)
            key = (step.position, came_by is not None, came_by or port)
            before = waits[key][2] if key in waits else 0
            waits[key] = step, journey, before + journey.legs[0].start - step.end
    for step, journey, wait in waits.values():
        if (limit := limits[step.position]) is not None and wait > limit:
            message = f"{journey.arc[2]} waits {wait} at {step}, where the limit is {limit}"
            yield Miss("max_wait", job.id, journey.arc[2], limit, wait), broken("max_wait", message, step)


def _short_gaps(pairs: list[Pair]) -> Iterator[Violation]:
    """A least gap can always be kept by waiting, so it is never soft."""
    for pair in pairs:
        gap, before, after = pair
        if after.status == "pending" and pair.length < (least := gap.get("min", 0)):
            message = f"{after} must {pair.until} at least {least} after {pair.origin}"
            yield broken("gap", message, after, before)


def _gaps_left_open(pairs: list[Pair], dropped: set[int]) -> Iterator[Violation]:
    """No step is planned at the end of a gap that has no start, nor at the start of one that then has no end."""
    ends: dict[tuple[int, int], list[tuple[Step, Step]]] = defaultdict(list)
    for gap, before, after in pairs:
        if before is None:
            continue
        if after.status == "pending" and leads_nowhere(before) and before.position not in dropped:
            yield broken("blocked", f"{after} is planned, but a gap puts it after {before}, which is not done", after)
        if "max" in gap and before.status == "pending" and after.position not in dropped:
            ends[id(gap), before.position].append((before, after))
    for group in ends.values():
        if all(after.status == "cancelled" for _, after in group):
            before, after = group[0]
            yield broken("waiting", f"{before} starts a gap with a `max`, but {after} is not planned", before, after)


def _risks_untold(case: Case, job: Job, pairs: list[Pair], dropped: set[int]) -> Iterator[Violation]:
    """A limit that history has started, and that only cancelled work could keep, is listed as at risk or missed."""
    running = [
        ("gap", after)
        for gap, before, after in pairs
        if "max" in gap and before and before.status in ("running", "completed")
        if after.status == "cancelled" and after.position not in dropped
    ]
    for journey in job.halted - job.gone:
        step = journey.source
        is_there = step and step.status in ("running", "completed") and not journey.behind
        if step and is_there and step.mode and step.mode.max_wait is not None:
            running.append(("max_wait", step))
    keys = ("limits_at_risk", "limits_missed", "within_rounding") if running else ()
    entries = (entry for key in keys for entry in case.meta_entries(key) if entry.get("job") == job.id)
    told = {repr((entry.get("kind"), entry.get("node"))) for entry in entries}
    for kind, step in sorted(running, key=lambda limit: limit[1].position):
        if repr((kind, list(step.node))) not in told:
            yield broken("waiting", f"the {kind} at {step} is running, and meta.limits_at_risk does not say so", step)


def _long_gaps(job: Job, pairs: list[Pair]) -> Iterator[tuple[Miss, Violation]]:
    for pair in pairs:
        gap, before, after = pair
        if (most := gap.get("max")) is not None and pair.length > most:
            message = f"{after} {pair.until}s {pair.length} after {pair.origin}, where the limit is {most}"
            yield Miss("gap", job.id, None, most, pair.length), broken("gap", message, after, before)


def _wide_spreads(job: Job, pairs: list[Pair]) -> Iterator[tuple[Miss, Violation]]:
    """The pairs of one gap, within one job, differ in length by at most its `spread`."""
    by_gap: dict[int, list[Pair]] = defaultdict(list)
    for pair in pairs:
        if "spread" in pair.gap:
            by_gap[id(pair.gap)].append(pair)
    for alike in by_gap.values():
        shortest, longest = min(alike, key=attrgetter("length")), max(alike, key=attrgetter("length"))
        most, actual = longest.gap["spread"], longest.length - shortest.length
        if actual > most:
            message = (
                f"the gap to {longest.after} is {longest.length} and that to {shortest.after} is {shortest.length}, "
                f"where the spread is {most}"
            )
            yield Miss("spread", job.id, None, most, actual), broken("spread", message, longest.after, shortest.after)


def _late(case: Case, job: Job) -> Iterator[tuple[Miss, Violation]]:
    deadline = case.document.get("x-deadline")
    if isinstance(deadline, dict):
        deadline = deadline.get(job.id)
    if deadline is not None and (completion := case.completions.get(job.id, 0)) > deadline:
        message = f"the work{of_job(job.id)} ends at {completion}, after its deadline of {deadline}"
        yield Miss("deadline", job.id, None, deadline, completion), broken("deadline", message, time=deadline)
