"""What a job's gaps ask of the steps still to do, and what history has already made of them."""

from __future__ import annotations

from collections.abc import Sequence

from ofplang.schedule.documents import Gap, Source
from ofplang.schedule.lowering.future.activities import Remainder
from ofplang.schedule.lowering.limits.gaps import GapPair, gap_text, is_precedence
from ofplang.schedule.lowering.limits.spreads import Interval
from ofplang.schedule.lowering.limits.stated import Limits, StatedLimit, Subject
from ofplang.schedule.lowering.roster import JobRun
from ofplang.schedule.model import Edge, LimitKind, MinGap, Moment
from ofplang.schedule.workflow import StepId

_EDGES = {"start": Edge.ACTIVITY_START, "end": Edge.ACTIVITY_END}


def limit_gaps(
    run: JobRun, rest: Remainder | None, gap_pairs: Sequence[GapPair], source: Source, limits: Limits
) -> None:
    """`rest` is None for a job that has stopped."""
    by_gap: dict[Gap, list[GapPair]] = {}
    for pair in gap_pairs:
        by_gap.setdefault(pair.gap, []).append(pair)
    for gap, pairs in by_gap.items():
        _GapOfJob(run, rest, gap, source, limits).add(pairs)


class _GapOfJob:
    def __init__(self, run: JobRun, rest: Remainder | None, gap: Gap, source: Source, limits: Limits) -> None:
        def rule(limit: int, words: str) -> StatedLimit:
            return StatedLimit(LimitKind.GAP, limit, f"{words} {gap_text(gap)}", source, gap.path)

        self.run, self.rest, self.gap, self.limits = run, rest, gap, limits
        self.least = rule(gap.least, f"the gap of at least {gap.least}")._replace(is_least=True)
        self.most = None if gap.most is None else rule(gap.most, f"the gap of at most {gap.most}")
        self.spread = None if gap.spread is None else rule(gap.spread, f"the spread of at most {gap.spread} in the gap")

    def add(self, pairs: Sequence[GapPair]) -> None:
        intervals = []
        for pair in pairs:
            subject = Subject(self.run.id, _object_between(self.run, pair), self.run.work.steps[pair.after].path)
            since = 0 if pair.before is None else self._time_of(pair.before, self.gap.since)
            until = self._time_of(pair.after, self.gap.until)
            if since is not None and until is not None:
                intervals.append(Interval(since, until))
                self._add_minimum(subject, since, until)
                if self.most:
                    self._add_maximum(self.most, subject, since, until)
            if self.most and isinstance(since, int) and self._is_at_risk(pair):
                self.limits.add_risk(self.most, subject, since + self.most.limit)
        if self.spread and intervals:
            self.limits.add_spread(self.spread, Subject(self.run.id), intervals)

    def _time_of(self, step: StepId, edge: str) -> int | Moment | None:
        """None if the step has not started and is not planned."""
        if record := self.run.started.get(step):
            return record.start if edge == "start" else record.end
        task = self.rest.steps.get(step) if self.rest else None
        return Moment(_EDGES[edge], task.activity) if task else None

    def _add_minimum(self, subject: Subject, since: int | Moment, until: int | Moment) -> None:
        """It can be missed only once the second step has begun. A precedence is stated with the activities."""
        rule, limits = self.least, self.limits
        if isinstance(until, int):
            if isinstance(since, int):
                limits.settle(rule, subject, until - since)
            else:
                limits.add(rule, subject, None, since, until - rule.limit)
        elif is_precedence(self.gap):
            return
        elif isinstance(since, int):
            limits.add_earliest(until, since + rule.limit)
        else:
            limits.min_gaps.append(MinGap(since, until, rule.limit))

    def _add_maximum(self, rule: StatedLimit, subject: Subject, since: int | Moment, until: int | Moment) -> None:
        if isinstance(until, int):
            if isinstance(since, int):
                self.limits.settle(rule, subject, until - since)
            else:
                self.limits.add_earliest(since, until - rule.limit)
        elif isinstance(since, int):
            self.limits.add(rule, subject, None, until, since + rule.limit)
        else:
            self.limits.add(rule, subject, since, until, rule.limit)

    def _is_at_risk(self, pair: GapPair) -> bool:
        """Of a gap whose time is running: whether only another attempt, or blocked work, can end it."""
        run = self.run
        if second := run.started.get(pair.after):
            return second.status == "failed" and not run.stopped and pair.after not in run.dropped
        return pair.after in run.blocked and (pair.before is None or run.started[pair.before].status != "failed")


def _object_between(run: JobRun, pair: GapPair) -> str | None:
    """The Object that goes into both steps or, failing that, into either."""
    first = [] if pair.before is None else _objects_into(run, pair.before)
    second = _objects_into(run, pair.after)
    return next(iter([name for name in second if name in first] or second or first), None)


def _objects_into(run: JobRun, step: StepId) -> list[str]:
    return [run.work.arcs[arc].object for arc in run.arcs_into.get(step, ())]
