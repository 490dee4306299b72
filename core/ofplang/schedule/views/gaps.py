"""Measures each gap and spread of `x-gaps` from the times of a plan."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ofplang.schedule.documents import Data, Gap, NodePath
from ofplang.schedule.documents.document import Edge, read_gaps
from ofplang.schedule.documents.step_patterns import StepFinder
from ofplang.schedule.phrases import printable
from ofplang.schedule.views.activities import PlanActivity, PlanStep
from ofplang.schedule.views.clock import Clock
from ofplang.schedule.views.plates import Plate
from ofplang.schedule.views.recovery import Recovery
from ofplang.schedule.views.words import path_text


class GapSpan(NamedTuple):
    """The time that a gap measures between one pair of steps. With no `before`, it counts from time 0."""

    job: str | None
    before: PlanStep | None
    after: NodePath
    start: int
    end: int
    plate: Plate | None
    is_open: bool = False
    """The document does not list the later step, so the span has lasted until `now` and will last longer."""

    @property
    def length(self) -> int:
        return self.end - self.start


class JobSpread(NamedTuple):
    """The extremes of a gap's spans within one job."""

    shortest: GapSpan
    longest: GapSpan

    @property
    def width(self) -> int:
        return self.longest.length - self.shortest.length


class MeasuredGap(NamedTuple):
    gap: Gap
    spans: list[GapSpan]
    spreads: list[JobSpread]
    """Empty unless the gap has a `spread`."""

    def margin_of(self, span: GapSpan) -> int | None:
        """How far it is from the gap's `max` or, failing that, its `min`. Negative if it misses either."""
        over_least = span.length - self.gap.least
        if over_least < 0 and not span.is_open:
            return over_least
        if self.gap.most is not None:
            return self.gap.most - span.length
        return over_least if self.limits_length and not span.is_open else None

    @property
    def limits_length(self) -> bool:
        """Whether it is stated for more than its spread."""
        return bool(self.gap.least) or self.gap.most is not None or self.gap.spread is None

    @property
    def margin(self) -> int | None:
        return min((margin for span in self.spans if (margin := self.margin_of(span)) is not None), default=None)

    @property
    def widest_spread(self) -> int | None:
        return max((spread.width for spread in self.spreads), default=None)

    @property
    def spread_margin(self) -> int | None:
        return None if self.gap.spread is None or self.widest_spread is None else self.gap.spread - self.widest_spread


def measure_gaps(
    document: Data, activities: list[PlanActivity], plates_of: dict[PlanActivity, list[Plate]], recovery: Recovery
) -> list[MeasuredGap]:
    """Past jobs are left out, as they may have run under other gaps."""
    gaps = [gap._replace(job=gap.job and printable(gap.job)) for gap in read_gaps(document)]
    if not gaps:
        return []
    steps: dict[str | None, list[PlanStep]] = defaultdict(list)
    for step in activities:
        if isinstance(step, PlanStep) and step.job not in recovery.past_jobs:
            steps[step.job].append(step)
    jobs = {job: _JobSteps(own, plates_of, document.get("now") or 0, recovery) for job, own in steps.items()}
    measured = []
    for gap in gaps:
        concerned = jobs.values() if gap.job is None else [jobs[gap.job]] if gap.job in jobs else []
        by_job = [list(job.spans(gap, must_apply=len(concerned) == 1)) for job in concerned]
        spreads = [spread for spans in by_job if gap.spread is not None and (spread := _spread(spans))]
        measured.append(MeasuredGap(gap, [span for spans in by_job for span in spans], spreads))
    return measured


def _spread(spans: list[GapSpan]) -> JobSpread | None:
    """An open span can only grow, so it is never taken for the shortest."""
    shortest = min((span for span in spans if not span.is_open), key=lambda span: span.length, default=None)
    return shortest and JobSpread(shortest, max(spans, key=lambda span: span.length))


class _JobSteps:
    def __init__(
        self, steps: list[PlanStep], plates_of: dict[PlanActivity, list[Plate]], now: int, recovery: Recovery
    ) -> None:
        self._steps, self._plates_of, self._now, self._recovery = steps, plates_of, now, recovery
        self._finder = StepFinder([step.path for step in steps])

    def spans(self, gap: Gap, must_apply: bool) -> Iterator[GapSpan]:
        """A gap that names no job need not apply to one that has no step `to`."""
        unpaired = {place: indices for indices, place in self._finder.matches(gap.before)} if gap.before else {}
        for first, second in self._finder.gap_pairs(gap):
            before, after = None if first is None else self._steps[first], self._steps[second]
            if first is not None:
                unpaired.pop(first, None)
            if not after.cancelled and not (before and before.cancelled):
                yield self._span(gap, before, after)
        if must_apply or self._finder.matches(gap.after):
            for first, indices in unpaired.items():
                yield from self._open_span(gap, self._steps[first], _filled_in(gap.after, indices))

    def _span(self, gap: Gap, before: PlanStep | None, after: PlanStep) -> GapSpan:
        start, end = _edge(before, gap.since) if before else 0, _edge(after, gap.until)
        has_begun = before is None or before.status == "completed"
        if has_begun and after.status == "pending":
            end += max(0, self._now - after.start)
        plates = self._plates_of.get(after, [])
        shared = [plate for plate in plates if before and plate in self._plates_of.get(before, ())]
        return GapSpan(after.job, before, after.path, start, end, next(iter(shared or plates), None))

    def _open_span(self, gap: Gap, before: PlanStep, after: NodePath) -> Iterator[GapSpan]:
        """For a status, which lists only what has begun: the later step is to come while the plate is on its way."""
        recovery = self._recovery
        if before.status != "completed" or (before.job, path_text(after)) in recovery.skipped:
            return
        for plate in self._plates_of.get(before, ())[:1]:
            is_on_its_way = not (plate.path[-1].is_last or plate.is_halted)
            if is_on_its_way and (plate.job, plate.name) not in recovery.removed and before.end <= self._now:
                yield GapSpan(before.job, before, after, _edge(before, gap.since), self._now, plate, is_open=True)


def _edge(step: PlanStep, edge: Edge) -> int:
    return step.start if edge == "start" else step.end


def _filled_in(pattern: NodePath, indices: NodePath) -> NodePath:
    """With the indices in place of its first stars."""
    remaining = iter(indices)
    return tuple(next(remaining, part) if part == "*" else part for part in pattern)


def gap_text(gap: Gap, clock: Clock) -> str:
    """What the later step must do, as in `starts at most 5m after Seed starts`."""
    verb = f"{gap.until}s"
    if gap.before is None:
        bounds = [f"no earlier than {clock.at(gap.least)}"] if gap.least else []
        bounds += [] if gap.most is None else [f"by {clock.at(gap.most)}"]
        return f"{verb} {' and '.join(bounds) or 'at any time'}"
    bounds = [f"at least {clock.text(gap.least)}"] if gap.least else []
    bounds += [] if gap.most is None else [f"at most {clock.text(gap.most)}"]
    return " ".join(filter(None, (verb, " and ".join(bounds), _after(gap))))


def spread_text(gap: Gap, clock: Clock) -> str:
    most = clock.text(gap.spread or 0)
    if gap.before is None:
        return f"all {gap.until} within {most} of each other"
    return f"all {gap.until} equally long {_after(gap)}, within {most}"


def _after(gap: Gap) -> str:
    return f"after {path_text(gap.before or ())}{' starts' if gap.since == 'start' else ''}"


def margin_text(margin: int | None, clock: Clock) -> str:
    if margin is None:
        return ""
    if margin < 0:
        return f"missed by {clock.text(-margin)}"
    return f"{clock.text(margin)} to spare" if margin else "just met"
