"""The calls that a program makes. Every input is a path or a mapping, and a mapping is never changed.

Each raises `UsageError` for a bad argument, or for a file that cannot be read or parsed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ofplang.schedule import lowering
from ofplang.schedule.api.case import JobInput, read_case
from ofplang.schedule.api.report import ScheduleReport
from ofplang.schedule.api.solving import make_request, solve
from ofplang.schedule.api.verifying import verify_plan
from ofplang.schedule.collector import collector_relaxed
from ofplang.schedule.contract import Cancel
from ofplang.schedule.diagnostics import Refused
from ofplang.schedule.documents import Loadable, ValidationResult, load, read_document
from ofplang.schedule.model import Problem
from ofplang.schedule.planning.calling import as_given_to
from ofplang.schedule.planning.counted_misses import with_counted_misses
from ofplang.schedule.planning.registry import installed_planners
from ofplang.schedule.planning.repeats import without_repeats
from ofplang.schedule.planning.request import Progress
from ofplang.schedule.workflow import Workflow


def schedule(
    workflow_path: Loadable | Workflow,
    environment_path: Loadable,
    *,
    document_path: Loadable | None = None,
    planner: str = "cpsat",
    planner_options: Mapping[str, object] | None = None,
    max_time_seconds: float | None = None,
    random_seed: int | None = None,
    workers: int | None = None,
    running_task_margin: int = 0,
    ignore_resources: bool = False,
    max_transport_legs: int = 1,
    carry_levels_to_now: bool = False,
    collect_solutions: bool = False,
    cancel: Cancel | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    workflow_source: str | None = None,
    environment_source: str | None = None,
    document_source: str | None = None,
) -> ScheduleReport:
    """Plan one workflow, or replan it if the document has a history. The options are those of `schedule_jobs`."""
    return schedule_jobs(
        [JobInput(None, workflow_path, workflow_source)],
        environment_path,
        document_path=document_path,
        planner=planner,
        planner_options=planner_options,
        max_time_seconds=max_time_seconds,
        random_seed=random_seed,
        workers=workers,
        running_task_margin=running_task_margin,
        ignore_resources=ignore_resources,
        max_transport_legs=max_transport_legs,
        carry_levels_to_now=carry_levels_to_now,
        collect_solutions=collect_solutions,
        cancel=cancel,
        on_progress=on_progress,
        environment_source=environment_source,
        document_source=document_source,
    )


@collector_relaxed()
def schedule_jobs(
    jobs: Iterable[JobInput],
    environment_path: Loadable,
    *,
    document_path: Loadable | None = None,
    withdraw: Iterable[str] = (),
    planner: str = "cpsat",
    planner_options: Mapping[str, object] | None = None,
    max_time_seconds: float | None = None,
    random_seed: int | None = None,
    workers: int | None = None,
    running_task_margin: int = 0,
    ignore_resources: bool = False,
    max_transport_legs: int = 1,
    carry_levels_to_now: bool = False,
    collect_solutions: bool = False,
    cancel: Cancel | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    environment_source: str | None = None,
    document_source: str | None = None,
) -> ScheduleReport:
    """Plan several workflows together. Inputs that cannot be planned give a report that says why.

    `max_time_seconds` bounds the whole call: 60 if None, and `math.inf` waits for the proof. Setting `cancel`, or
    Ctrl-C on the main thread, returns the best plan so far. `on_progress` may be called from another thread.
    The `_source` arguments name the files that mappings came from.
    """
    watching: dict[str, Any] = {"collect_solutions": collect_solutions, "cancel": cancel, "on_progress": on_progress}
    request = make_request(planner, planner_options, max_time_seconds, random_seed, workers, **watching)
    settings = as_settings(running_task_margin, ignore_resources, max_transport_legs, carry_levels_to_now, withdraw)
    environment = load(environment_path, environment_source)
    document = None if document_path is None else load(document_path, document_source)
    try:
        return solve(read_case(list(jobs), environment, document, settings), request).report
    except Refused as refusal:
        return ScheduleReport(None, diagnostics=list(refusal.diagnostics))


@collector_relaxed()
def verify(
    plan_path: Loadable,
    workflows: Loadable | Workflow | Sequence[JobInput],
    environment_path: Loadable,
    *,
    document_path: Loadable | None = None,
    withdraw: Iterable[str] = (),
    running_task_margin: int = 0,
    ignore_resources: bool = False,
    max_transport_legs: int = 1,
    carry_levels_to_now: bool = False,
) -> ValidationResult:
    """Judge any tool's plan for one workflow, or for a list of jobs. Each error's code is the rule that it breaks.

    Without `document_path`, the plan is held to what it echoes of the document that it answers.
    """
    settings = as_settings(running_task_margin, ignore_resources, max_transport_legs, carry_levels_to_now, withdraw)
    try:
        return verify_plan(load(plan_path), as_jobs(workflows), environment_path, document_path, settings)
    except Refused as refusal:
        return ValidationResult(refusal.diagnostics)


@collector_relaxed()
def read_problem(
    workflows: Loadable | Workflow | Sequence[JobInput],
    environment_path: Loadable,
    *,
    document_path: Loadable | None = None,
    withdraw: Iterable[str] = (),
    running_task_margin: int = 0,
    ignore_resources: bool = False,
    max_transport_legs: int = 1,
    carry_levels_to_now: bool = False,
    planner: str | None = None,
) -> Problem:
    """The Problem that the planner would be given, or else one that any can read. Raises `Refused` if there is none."""
    settings = as_settings(running_task_margin, ignore_resources, max_transport_legs, carry_levels_to_now, withdraw)
    problem = read_case(as_jobs(workflows), environment_path, document_path, settings).lower().problem
    if planner is None:
        return with_counted_misses(without_repeats(problem))
    return as_given_to(installed_planners().find(planner), problem)


def derived_holds(document: Loadable) -> list[dict[str, Any]]:
    """The spots that a document's stopped jobs still hold, each as `{"spot", "since"}`. Raises `Refused`."""
    return lowering.derived_holds(read_document(document))


def as_jobs(workflows: Loadable | Workflow | Sequence[JobInput]) -> Sequence[JobInput]:
    if isinstance(workflows, Sequence) and not isinstance(workflows, str):
        return workflows
    return [JobInput(None, workflows)]


def as_settings(margin: int, ignore: bool, legs: int, carry: bool, withdraw: Iterable[str]) -> lowering.Settings:
    leaving = (withdraw,) if isinstance(withdraw, str) else tuple(dict.fromkeys(withdraw))
    return lowering.Settings(margin, ignore, legs, carry, leaving)
