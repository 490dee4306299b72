"""Matching `x-gaps` to steps, and putting the steps in an order that the gaps allow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ofplang.schedule.documents import Document, Gap, Path, did_you_mean
from ofplang.schedule.documents.node_paths import pattern_of
from ofplang.schedule.documents.step_patterns import StepFinder
from ofplang.schedule.graphs import topological_order
from ofplang.schedule.lowering.findings import Findings, of_job
from ofplang.schedule.lowering.roster import JobRun
from ofplang.schedule.workflow import BOUNDARY, StepId, Work, path_text


class GapPair(NamedTuple):
    """Two steps of one job that a gap applies to."""

    before: StepId | None
    """None if the gap counts from time 0."""
    after: StepId
    gap: Gap


def is_precedence(gap: Gap) -> bool:
    """Whether one step must be over before the other starts."""
    return gap.before is not None and gap.since == "end" and gap.until == "start"


def match_gaps(
    runs: Sequence[JobRun], document: Document, leaving: Sequence[str], findings: Findings
) -> dict[JobRun, list[GapPair]]:
    gap_pairs: dict[JobRun, list[GapPair]] = {run: [] for run in runs}
    finders = {run: _finder(run.work) for run in runs if document.gaps}
    named = {run.id: [run] for run in runs}
    for gap in document.gaps:
        concerned = runs if gap.job is None else named.get(gap.job, [])
        matched = [(run, GapPair(*steps, gap)) for run in concerned for steps in finders[run].gap_pairs(gap)]
        for run, pair in matched:
            gap_pairs[run].append(pair)
        if matched or gap.job in leaving or any(_pairs_other_steps(run, gap) for run in concerned):
            continue
        if gap.job and not concerned:
            report_unknown_job(gap.job, runs, (*gap.path, "job"), findings)
        elif leaving and gap.job is None:
            message = f"the gap {gap_text(gap)} matches no step of the jobs that stay, and is left out of the plan"
            findings.warn("gap_dropped", message, gap.path)
        elif not findings.repeats("gap_matches_no_step", gap.path):
            _report_unmatched(gap, [finders[run] for run in concerned], findings)
    return gap_pairs


def step_order(run: JobRun, gap_pairs: Sequence[GapPair], findings: Findings) -> Sequence[StepId]:
    """The workflow's order, but with each step after those that its gaps count from, whichever their edges."""
    count = len(run.work.steps)
    if all(before is None or before < after for before, after, _ in gap_pairs):
        return range(count)
    waits_for: list[dict[StepId, Gap | None]] = [{} for _ in range(count)]
    for pair in gap_pairs:
        if pair.before is not None:
            waits_for[pair.after][pair.before] = pair.gap
    for before, after in (*run.work.precedences, *((arc.source.step, arc.target.step) for arc in run.work.arcs)):
        if BOUNDARY not in (before, after):
            waits_for[after][before] = None
    followers: list[list[StepId]] = [[] for _ in range(count)]
    for after, earlier in enumerate(waits_for):
        for before in earlier:
            followers[before].append(after)
    order = topological_order(followers)
    if len(order) == count:
        return order
    _report_circle(run, _circle(waits_for, set(order)), waits_for, findings)
    return range(count)


def _circle(waits_for: list[dict[StepId, Gap | None]], placed: set[StepId]) -> list[StepId]:
    """Each step that could not be placed waits for another, so following them comes round."""
    trail: dict[StepId, int] = {}
    step = next(step for step in range(len(waits_for)) if step not in placed)
    while step not in trail:
        trail[step] = len(trail)
        step = next(other for other in waits_for[step] if other not in placed)
    return list(trail)[trail[step] :]


def gap_text(gap: Gap) -> str:
    since = "time 0" if gap.before is None else "the start of " * (gap.since == "start") + path_text(gap.before)
    until = "the end of " * (gap.until == "end") + path_text(gap.after)
    return f"from {since} to {until}{of_job(gap.job)}"


def report_unknown_job(job: str, runs: Sequence[JobRun], path: Path, findings: Findings) -> None:
    if not findings.repeats("unknown_job", job):
        hint = did_you_mean(job, (run.id for run in runs if run.id))
        findings.error("unknown_job", f"no job is named {job}{hint}", path, like=job)


def _finder(work: Work) -> StepFinder:
    return StepFinder([step.path for step in work.steps])


def _pairs_other_steps(run: JobRun, gap: Gap) -> bool:
    """Steps that are skipped, or that other outcomes would have."""
    if run.work.regions and run.workflow:
        patterns = (pattern for pattern in (gap.before, gap.after) if pattern is not None)
        return all(map(run.workflow.processes.steps_at, patterns))
    return run.work.whole is not None and any(_finder(run.work.whole).gap_pairs(gap))


def _report_unmatched(gap: Gap, finders: list[StepFinder], findings: Findings) -> None:
    for key, pattern in (("from", gap.before), ("to", gap.after)):
        if pattern is not None and not any(finder.matches(pattern) for finder in finders):
            shapes = {pattern_of(path): None for finder in finders for path in finder.paths}
            hint = did_you_mean(path_text(pattern), map(path_text, shapes))
            message = f"{path_text(pattern)} matches no step{of_job(gap.job)}"
            findings.error("gap_matches_no_step", message + hint, (*gap.path, key))
            return
    message = f"the gap {gap_text(gap)} pairs no steps: its two ends must be in one job, with equal indices for `*`"
    findings.error("gap_matches_no_step", message, gap.path)


def _report_circle(
    run: JobRun, circle: list[StepId], waits_for: list[dict[StepId, Gap | None]], findings: Findings
) -> None:
    """Each step of the circle waits for the next, and the last for the first."""
    edges = zip(circle, [*circle[1:], circle[0]], strict=True)
    on_circle = [(before, after, gap) for after, before in edges if (gap := waits_for[after][before])]
    before, after, gap = on_circle[0]
    first, second = (path_text(run.work.steps[step].path) for step in (before, after))
    reason = " and ".join(dict.fromkeys(f"the gap {gap_text(other)}" for *_, other in on_circle[1:])) or "the workflow"
    message = (
        f"the gap {gap_text(gap)} puts {first} before {second}{of_job(run.id)}, but under {reason} it cannot "
        "come first: remove a gap, or swap its `from` and `to`"
    )
    if before == after:
        message = f"the gap {gap_text(gap)} pairs {first}{of_job(run.id)} with itself: a gap lies between two steps"
    findings.error("limits_conflict", message, gap.path, like=gap.path)
