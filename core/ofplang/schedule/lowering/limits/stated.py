"""The model's limits with what each is about, deadlines, and the account of which limits are missed."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ofplang.schedule.diagnostics import Diagnostic
from ofplang.schedule.documents import Document, Path, Source
from ofplang.schedule.documents.meta import Miss, Risk, limit_of
from ofplang.schedule.lowering.findings import Findings, of_job
from ofplang.schedule.lowering.future.activities import Remainder
from ofplang.schedule.lowering.limits.gaps import report_unknown_job
from ofplang.schedule.lowering.limits.spreads import Interval, spread_of, width_in
from ofplang.schedule.lowering.limits.unavoidable import unavoidable_misses, unavoidable_widths
from ofplang.schedule.lowering.roster import JobRun
from ofplang.schedule.model import (
    DEADLINE_STAGES,
    WAIT_STAGES,
    ActivityId,
    Edge,
    Limit,
    LimitKind,
    MinGap,
    Moment,
    Problem,
    Schedule,
    Spread,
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

    def __init__(self, now: int, soft: bool) -> None:
        self.now, self.soft = now, soft
        self.limits: list[Limit] = []
        self.min_gaps: list[MinGap] = []
        self.spreads: list[Spread] = []
        self.rules: dict[str, StatedLimit] = {}
        """By label."""
        self.risks: list[tuple[StatedLimit, Risk]] = []
        self._about: dict[int, tuple[StatedLimit, Subject]] = {}
        """By place in `limits`."""
        self._settled: list[tuple[StatedLimit, Miss]] = []
        self._intervals: list[tuple[StatedLimit, Subject, Sequence[Interval]]] = []
        """Of each spread, even one that history has settled."""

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

    def add_earliest(self, moment: Moment, time: int) -> None:
        if time > self.now:
            self.min_gaps.append(MinGap(None, moment, time))

    def add_spread(self, rule: StatedLimit, subject: Subject, intervals: Sequence[Interval]) -> None:
        self._intervals.append((rule, subject, intervals))
        if spread := spread_of(intervals, rule.limit, rule.label, self.soft):
            self.spreads.append(spread)
            self.rules.setdefault(rule.label, rule)

    def settle(self, rule: StatedLimit, subject: Subject, actual: int) -> None:
        if actual < rule.limit if rule.is_least else actual > rule.limit:
            self._settled.append((rule, Miss(rule.kind.value, *subject, rule.limit, actual)))

    def add_risk(self, rule: StatedLimit, subject: Subject, runs_out: int) -> None:
        self.risks.append((rule, Risk(rule.kind.value, *subject, rule.limit, runs_out)))

    def rules_by_subject(self) -> dict[Hashable, StatedLimit]:
        """By `limit_of` a miss of each."""
        copies = [(rule.kind.value, rule, subject) for rule, subject in self._about.values()]
        copies += [("spread", rule, subject) for rule, subject, _ in self._intervals]
        return {
            limit_of(subject._asdict() | {"kind": kind, "limit": rule.limit}): rule for kind, rule, subject in copies
        }

    def stages(self) -> tuple[Stage, ...]:
        """Those that lead the objective. A late job is still good and a spoiled plate is not, so deadlines go last."""
        kinds = {limit.kind for limit in self.limits if limit.soft}
        kinds.update(LimitKind.GAP for spread in self.spreads if spread.soft)
        waits = WAIT_STAGES if kinds - {LimitKind.DEADLINE} else ()
        deadlines = DEADLINE_STAGES if LimitKind.DEADLINE in kinds else ()
        return (*waits, *deadlines)

    def without_unavoidable_misses(self, problem: Problem) -> Problem:
        """Each limit is lengthened by what it is bound to miss, as that would make every lesser miss cost nothing."""
        if not self.stages():
            return problem
        misses = zip(problem.limits, unavoidable_misses(problem), strict=True)
        limits = tuple(limit._replace(most=limit.most + miss) if miss else limit for limit, miss in misses)
        widths = zip(problem.spreads, unavoidable_widths(problem), strict=True)
        spreads = tuple(spread._replace(most=max(spread.most, width)) for spread, width in widths)
        is_unchanged = limits == problem.limits and spreads == problem.spreads
        return problem if is_unchanged else replace(problem, limits=limits, spreads=spreads)

    def misses(self, problem: Problem, schedule: Schedule) -> list[tuple[StatedLimit, Miss]]:
        """Of the limits as they were stated."""
        found = list(self._settled)
        for rule, subject, intervals in self._intervals:
            if (width := width_in(intervals, problem, schedule)) > rule.limit:
                found.append((rule, Miss("spread", *subject, rule.limit, width)))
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
    if one.kind == "spread":
        return f"the gaps of {whole_job} differ by {one.actual}"
    if not one.node:
        return f"{whole_job} ends at {one.actual}"
    place = "" if one.object is None else f" at {path_text(one.node)}"
    return f"{who}{place} ({one.actual})"
