"""Measures each gap and spread of `x-gaps` from the times of a plan."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ofplang.schedule.documents import Data, Gap, NodePath
from ofplang.schedule.documents.document import Edge, read_gaps
from ofplang.schedule.documents.meta import Miss
from ofplang.schedule.documents.node_paths import pattern_of
from ofplang.schedule.documents.step_patterns import StepFinder
from ofplang.schedule.phrases import printable
from ofplang.schedule.views.activities import PlanActivity, PlanStep
from ofplang.schedule.views.clock import Clock
from ofplang.schedule.views.plates import Plate
from ofplang.schedule.views.recorded_misses import Rounding, size_of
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
    """The later step has no time yet, so the span has lasted until `now` and will last longer."""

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
    rounding: Rounding

    @property
    def misses(self) -> list[Miss]:
        return [*filter(None, map(self.miss_of, self.spans)), *filter(None, map(self.miss_of_spread, self.spreads))]

    def miss_of(self, span: GapSpan) -> Miss | None:
        gap = self.gap
        if span.length < gap.least and not span.is_open:
            limit = gap.least
        elif gap.most is not None and span.length > gap.most:
            limit = gap.most
        else:
            return None
        miss = Miss("gap", span.job, span.plate.name if span.plate else None, span.after, limit, span.length)
        return None if self.rounding.excuses(miss) else miss

    def miss_of_spread(self, spread: JobSpread) -> Miss | None:
        miss = Miss("spread", spread.longest.job, None, self.gap.after, self.gap.spread or 0, spread.width)
        return None if miss.actual <= miss.limit or self.rounding.excuses(miss) else miss

    def margin_of(self, span: GapSpan) -> int | None:
        """How far it is from the gap's `max` or, failing that, its `min`. Negative if it misses either."""
        if miss := self.miss_of(span):
            return -size_of(miss)
        if self.gap.most is not None:
            return max(0, self.gap.most - span.length)
        return max(0, span.length - self.gap.least) if self.limits_length and not span.is_open else None

    def margin_of_spread(self, spread: JobSpread) -> int:
        margin = (self.gap.spread or 0) - spread.width
        return margin if self.miss_of_spread(spread) else max(0, margin)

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
        return min(map(self.margin_of_spread, self.spreads), default=None)


def measure_gaps(
    document: Data,
    activities: list[PlanActivity],
    plates_of: dict[PlanActivity, list[Plate]],
    recovery: Recovery,
    rounding: Rounding,
) -> list[MeasuredGap]:
    """Past jobs are left out, as they may have run under other gaps."""
    gaps = [gap._replace(job=gap.job and printable(gap.job)) for gap in read_gaps(document)]
    if not gaps:
        return []
    steps: dict[str | None, list[PlanStep]] = defaultdict(list)
    for step in activities:
        if isinstance(step, PlanStep) and step.job not in recovery.past_jobs:
            steps[step.job].append(step)
    jobs = {job: _JobSteps(own, plates_of, document, recovery) for job, own in steps.items()}
    measured = []
    for gap in gaps:
        concerned = jobs.values() if gap.job is None else [jobs[gap.job]] if gap.job in jobs else []
        by_job = [list(job.spans(gap, must_apply=len(concerned) == 1)) for job in concerned]
        spreads = [spread for spans in by_job if gap.spread is not None and (spread := _spread(spans))]
        measured.append(MeasuredGap(gap, [span for spans in by_job for span in spans], spreads, rounding))
    return measured


def _spread(spans: list[GapSpan]) -> JobSpread | None:
    """An open span can only grow, so it is never taken for the shortest."""
    shortest = min((span for span in spans if not span.is_open), key=lambda span: span.length, default=None)
    return shortest and JobSpread(shortest, max(spans, key=lambda span: span.length))


class _JobSteps:
    def __init__(
        self, steps: list[PlanStep], plates_of: dict[PlanActivity, list[Plate]], document: Data, recovery: Recovery
    ) -> None:
        self._steps, self._plates_of, self._recovery = steps, plates_of, recovery
        self._job, self._now = steps[0].job, document.get("now")
        self._is_planned = "outcome" in document
        self._finder = StepFinder([step.path for step in steps])

    def spans(self, gap: Gap, must_apply: bool) -> Iterator[GapSpan]:
        """A gap that names no job need not apply to one that has no step `to`."""
        unlisted = self._unlisted(gap) if must_apply or self._finder.matches(gap.after) else {}
        finder = StepFinder([*self._finder.paths, *unlisted]) if unlisted else self._finder
        for first, second in finder.gap_pairs(gap):
            if first is not None and first >= len(self._steps):
                continue
            before, path = None if first is None else self._steps[first], finder.paths[second]
            if path in unlisted:
                yield from self._open_span(gap, before, path, unlisted[path])
            elif (after := self._steps[second]).cancelled:
                yield from self._span_to_blocked(gap, before, after)
            elif not (before and before.cancelled):
                yield self._span(gap, before, after)

    def _unlisted(self, gap: Gap) -> dict[NodePath, Plate]:
        """A status may list only what has begun. A later step is then still to come while its plate is on its way."""
        if self._now is None:
            return {}
        earlier = self._finder.matches(gap.before) if gap.before else []
        paths = [(_filled_in(gap.after, indices), self._steps[place]) for indices, place in earlier]
        paths += ((path, step) for step in self._steps if (path := _in_iteration_of(step, gap.after)))
        listed = set(self._finder.paths)
        found: dict[NodePath, Plate] = {}
        for path, step in paths:
            if path not in listed and "*" not in path and (self._job, path_text(path)) not in self._recovery.skipped:
                for plate in filter(self._is_on_its_way, self._plates_of.get(step, ())):
                    found.setdefault(path, plate)
        return found

    def _is_on_its_way(self, plate: Plate) -> bool:
        is_removed = (plate.job, plate.name) in self._recovery.removed
        return not (plate.path[-1].is_last or plate.is_halted or is_removed)

    def _span(self, gap: Gap, before: PlanStep | None, after: PlanStep) -> GapSpan:
        start, end = _edge(before, gap.since), _edge(after, gap.until)
        if before is None or before.status != "pending":
            start, end = _earliest_edge(before, gap.since), _earliest_edge(after, gap.until)
            # A run waits for a `min`, whatever an older plan says. Only a planner's own times can break it in advance.
            if after.status == "pending" and self._now is not None and (after.delay or not self._is_planned):
                end = max(end, start + gap.least)
        return GapSpan(self._job, before, after.path, start, end, self._plate(before, after))

    def _span_to_blocked(self, gap: Gap, before: PlanStep | None, after: PlanStep) -> Iterator[GapSpan]:
        plate = self._plate(before, after)
        is_removed = plate is not None and (plate.job, plate.name) in self._recovery.removed
        if self._recovery.keeps_going and after.blocked and not is_removed:
            yield from self._open_span(gap, before, after.path, plate)

    def _open_span(self, gap: Gap, before: PlanStep | None, after: NodePath, plate: Plate | None) -> Iterator[GapSpan]:
        start, has_begun = _earliest_edge(before, gap.since), not before or before.status in ("running", "completed")
        if has_begun and self._now is not None and start <= self._now:
            yield GapSpan(self._job, before, after, start, self._now, plate, is_open=True)

    def _plate(self, before: PlanStep | None, after: PlanStep) -> Plate | None:
        plates = self._plates_of.get(after, [])
        shared = [plate for plate in plates if before and plate in self._plates_of.get(before, ())]
        return next(iter(shared or plates), None)


def _edge(step: PlanStep | None, edge: Edge) -> int:
    return 0 if step is None else step.start if edge == "start" else step.end


def _earliest_edge(step: PlanStep | None, edge: Edge) -> int:
    return 0 if step is None else step.earliest_start if edge == "start" else step.earliest_end


def _filled_in(pattern: NodePath, indices: NodePath) -> NodePath:
    """With the indices in place of its first stars."""
    remaining = iter(indices)
    return tuple(next(remaining, part) if part == "*" else part for part in pattern)


def _in_iteration_of(step: PlanStep, pattern: NodePath) -> NodePath | None:
    """The node that the pattern names beside the step, if the two lie within the same nodes."""
    around = step.path[: len(pattern) - 1]
    is_beside = len(step.path) >= len(pattern) and pattern_of(around) == pattern[:-1]
    return (*around, pattern[-1]) if is_beside else None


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
