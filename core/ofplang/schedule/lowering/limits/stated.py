"""Gaps and deadlines as the model's limits, and the account of which limits are missed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ofplang.schedule.diagnostics import Diagnostic
from ofplang.schedule.documents import Document, Path, Source
from ofplang.schedule.documents.meta import Miss, Risk
from ofplang.schedule.lowering.findings import Findings, of_job
from ofplang.schedule.lowering.future.activities import Remainder
from ofplang.schedule.lowering.limits.gaps import GapPair, gap_text, report_unknown_job
from ofplang.schedule.lowering.limits.unavoidable import unavoidable_misses
from ofplang.schedule.lowering.roster import JobRun
from ofplang.schedule.model import (
    DEADLINE_STAGES,
    WAIT_STAGES,
    ActivityId,
    Edge,
    Limit,
    LimitKind,
    Moment,
    Problem,
    Schedule,
    Stage,
)
from ofplang.schedule.network import solution_of
from ofplang.schedule.workflow import NodePath, path_text


class StatedLimit(NamedTuple):
    """A limit as the user stated it, and where."""

    kind: LimitKind
    limit: int
    label: str
    source: Source
    path: Path
    is_least: bool = False


class Subject(NamedTuple):
    """What one copy of a rule is about."""

    job: str | None
    object: str | None = None
    node: NodePath = ()


class Limits:
    """The Problem's limits, what each is about, and the misses that history has already settled."""

    def __init__(self, soft: bool) -> None:
        self.soft = soft
        self.limits: list[Limit] = []
        self.rules: dict[str, StatedLimit] = {}
        """By label."""
        self.risks: list[tuple[StatedLimit, Risk]] = []
        self._about: dict[int, tuple[StatedLimit, Subject]] = {}
        """By place in `limits`."""
        self._settled: list[tuple[StatedLimit, Miss]] = []

    def add(
        self,
        rule: StatedLimit,
        subject: Subject,
        since: Moment | None,
        until: Moment,
        most: int,
        when: tuple[ActivityId, frozenset[int]] | None = None,
    ) -> None:
        self._about[len(self.limits)] = rule, subject
        self.limits.append(Limit(rule.kind, since, until, most, rule.label, when, self.soft))
        self.rules.setdefault(rule.label, rule)

    def settle(self, rule: StatedLimit, subject: Subject, actual: int) -> None:
        if actual < rule.limit if rule.is_least else actual > rule.limit:
            self._settled.append((rule, Miss(rule.kind.value, *subject, rule.limit, actual)))

    def add_risk(self, rule: StatedLimit, subject: Subject, runs_out: int) -> None:
        self.risks.append((rule, Risk(rule.kind.value, *subject, rule.limit, runs_out)))

    def stages(self) -> tuple[Stage, ...]:
        """Those that lead the objective. A late job is still good and a spoiled plate is not, so deadlines go last."""
        kinds = {limit.kind for limit in self.limits if limit.soft}
        waits = WAIT_STAGES if kinds - {LimitKind.DEADLINE} else ()
        deadlines = DEADLINE_STAGES if LimitKind.DEADLINE in kinds else ()
        return (*waits, *deadlines)

    def without_unavoidable_misses(self, problem: Problem) -> Problem:
        """Each limit is lengthened by what it is bound to miss, as that would make every lesser miss cost nothing."""
        if not self.stages() or not any(misses := unavoidable_misses(problem)):
            return problem
        lengthened = (limit._replace(most=limit.most + miss) for limit, miss in zip(self.limits, misses, strict=True))
        return replace(problem, limits=tuple(lengthened))

    def misses(self, problem: Problem, schedule: Schedule) -> list[tuple[StatedLimit, Miss]]:
        """Of the limits as they were stated."""
        found = list(self._settled)
        if not self._about:
            return found
        solution = solution_of(problem, schedule)
        for place, (rule, subject) in self._about.items():
            lag = solution.network.max_lags[place]
            if excess := solution.excess(lag._replace(length=self.limits[place].most)):
                actual = rule.limit - excess if rule.is_least else rule.limit + excess
                found.append((rule, Miss(rule.kind.value, *subject, rule.limit, actual)))
        return found


def limit_warnings(code: str, state: str, found: Sequence[tuple[StatedLimit, Miss | Risk]]) -> list[Diagnostic]:
    """One for each rule, naming everything that it concerns."""
    by_label: dict[str, tuple[StatedLimit, list[str]]] = {}
    for rule, one in found:
        _, concerned = by_label.setdefault(rule.label, (rule, []))
        concerned.append(_in_words(one))
    return [
        rule.source.warning(code, f"{rule.label} is {state}: {', '.join(concerned)}", rule.path)
        for rule, concerned in by_label.values()
    ]


def limit_gaps(
    run: JobRun, rest: Remainder | None, gap_pairs: Sequence[GapPair], source: Source, limits: Limits
) -> None:
    """A gap's `min` is a precedence, and is here only once history has broken it."""
    rules: dict[Path, tuple[StatedLimit, StatedLimit | None]] = {}
    for pair in gap_pairs:
        before, after, gap = pair
        if gap.path not in rules:
            rules[gap.path] = _gap_rules(pair, source)
        least, most = rules[gap.path]
        subject = Subject(run.id, _object_between(run, pair), run.work.steps[after].path)
        first, second = run.started.get(before), run.started.get(after)
        if first and second:
            for rule in filter(None, (least, most)):
                limits.settle(rule, subject, second.start - first.end)
            if most and second.status == "failed" and not run.stopped and after not in run.dropped:
                limits.add_risk(most, subject, first.end + most.limit)  # for another attempt
        elif run.is_left_out(before) or run.is_left_out(after):
            if first and most and after in run.blocked and first.status != "failed":
                limits.add_risk(most, subject, first.end + most.limit)
        elif rest and second:
            ends = Moment(Edge.ACTIVITY_END, rest.steps[before].activity)
            limits.add(least, subject, None, ends, second.start - least.limit)
        elif rest and most:
            since = None if first else Moment(Edge.ACTIVITY_END, rest.steps[before].activity)
            starts = Moment(Edge.ACTIVITY_START, rest.steps[after].activity)
            limits.add(most, subject, since, starts, most.limit + (first.end if first else 0))


def check_deadlines(runs: Sequence[JobRun], document: Document, leaving: Sequence[str], findings: Findings) -> None:
    if not isinstance(document.deadline, Mapping):
        return
    known = {*leaving, *(run.id for run in runs)}
    for job in document.deadline:
        if job not in known:
            report_unknown_job(job, runs, ("x-deadline", job), findings)


def limit_deadline(rest: Remainder, document: Document, limits: Limits) -> None:
    job, stated = rest.run.id, document.deadline
    if isinstance(stated, int):
        rule = StatedLimit(LimitKind.DEADLINE, stated, f"the deadline of {stated}", document.source, ("x-deadline",))
    elif stated and job and job in stated:
        label = f"the deadline of {stated[job]} for job {job}"
        rule = StatedLimit(LimitKind.DEADLINE, stated[job], label, document.source, ("x-deadline", job))
    else:
        return
    limits.add(rule, Subject(job), None, Moment(Edge.JOB_COMPLETION, rest.job), rule.limit)
    if rest.run.blocked:
        limits.add_risk(rule, Subject(job), rule.limit)


def _in_words(one: Miss | Risk) -> str:
    whole_job = f"job {one.job}" if one.job else "the run"
    who = f"{one.object or path_text(one.node)}{of_job(one.job)}"
    if isinstance(one, Risk):
        return f"{who if one.node else whole_job} (it runs out at {one.runs_out})"
    if not one.node:
        return f"{whole_job} ends at {one.actual}"
    place = "" if one.object is None else f" at {path_text(one.node)}"
    return f"{who}{place} ({one.actual})"


def _gap_rules(pair: GapPair, source: Source) -> tuple[StatedLimit, StatedLimit | None]:
    gap = pair.gap
    least = StatedLimit(
        LimitKind.GAP, gap.least, f"the gap of at least {gap.least} {gap_text(gap)}", source, gap.path, True
    )
    if gap.most is None:
        return least, None
    return least, StatedLimit(
        LimitKind.GAP, gap.most, f"the gap of at most {gap.most} {gap_text(gap)}", source, gap.path
    )


def _object_between(run: JobRun, pair: GapPair) -> str | None:
    """The Object that goes into both steps or, failing that, into either."""
    first = [run.work.arcs[arc].object for arc in run.arcs_into.get(pair.before, ())]
    second = [run.work.arcs[arc].object for arc in run.arcs_into.get(pair.after, ())]
    return next(iter([name for name in second if name in first] or second or first), None)
