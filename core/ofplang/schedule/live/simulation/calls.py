"""From the inputs to the report: one first plan, and then each run as a task of its own."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from ofplang.schedule.api.calls import as_jobs
from ofplang.schedule.api.case import Case, JobInput, check_whole, read_case
from ofplang.schedule.api.solving import MAX_SEED, make_request
from ofplang.schedule.collector import collector_relaxed
from ofplang.schedule.contract import Cancel
from ofplang.schedule.diagnostics import Refused, UsageError
from ofplang.schedule.documents import Loadable
from ofplang.schedule.live.executors.simulate import MAX_DELAY
from ofplang.schedule.live.executors.simulated_readings import ChosenReadings
from ofplang.schedule.live.replanning.creating import NewRun, new_run
from ofplang.schedule.live.simulation.measuring import RunResult, result_of
from ofplang.schedule.live.simulation.playing import MAX_RUNS, Conditions, play
from ofplang.schedule.live.simulation.report import SimulationReport
from ofplang.schedule.live.simulation.summary import Summary, with_figures
from ofplang.schedule.live.state.run import RunSettings
from ofplang.schedule.live.store.log import unpack
from ofplang.schedule.lowering import Settings
from ofplang.schedule.parallel import run_all
from ofplang.schedule.views.timeline import timeline_of
from ofplang.schedule.workflow import Workflow

DEFAULT_RUNS = 100
DEFAULT_REPAIR_SECONDS = 300
MAX_FAILURE = 0.5
"""Work is retried until it completes, so a run would take without bound as the chance nears 1."""
MAX_REPAIR_SECONDS = 7 * 24 * 3600
REPLANNER = "greedy"
"""Its effort is bounded without a time limit, so it gives the same plan on any computer."""
_PLANNER_SEED = 0
"""The seed of a simulation chooses what goes wrong, and leaves the plan as it is."""


class Options(NamedTuple):
    """The arguments of `simulate` that are not about the inputs."""

    runs: int
    seed: int
    delay: float | None
    failure: float
    repair_seconds: float
    planner: str
    planner_options: Mapping[str, object] | None
    max_time_seconds: float | None
    workers: int | None
    cluster: str | None
    chances: Mapping[str, float] = {}
    values: Mapping[str, list[Any]] = {}


def simulate(
    workflows: Loadable | Workflow | Sequence[JobInput],
    environment_path: Loadable,
    *,
    document_path: Loadable | None = None,
    runs: int = DEFAULT_RUNS,
    seed: int = 0,
    delay: float | None = None,
    failure: float = 0,
    repair_seconds: float = DEFAULT_REPAIR_SECONDS,
    chances: Mapping[str, float] | None = None,
    values: Mapping[str, list[Any]] | None = None,
    planner: str = REPLANNER,
    planner_options: Mapping[str, object] | None = None,
    max_time_seconds: float | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    ignore_resources: bool = False,
    max_transport_legs: int = 1,
    cancel: Cancel | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> SimulationReport:
    """Play a live run of one workflow, or of a list of jobs, many times with lateness, failures and drawn readings.

    `chances` has the chance that a Bool reading is true, and `values` a reading's value in each round, both by port.
    `planner`, `planner_options` and `max_time_seconds` are for the first plan. Setting `cancel`, or Ctrl-C on the main
    thread, returns a report of the runs that are done. `on_progress` is given their number, and `runs`.
    Raises `UsageError` for a bad argument, or for a file that cannot be read or parsed.
    """
    options = Options(
        runs, seed, delay, failure, repair_seconds, planner, planner_options, max_time_seconds, workers, cluster
    )._replace(chances={} if chances is None else chances, values={} if values is None else values)
    settings = Settings(0, ignore_resources, max_transport_legs)
    try:
        case = read_case(as_jobs(workflows), environment_path, document_path, settings)
        return simulate_case(case, options, cancel or Cancel(), on_progress)
    except Refused as refusal:
        return SimulationReport(list(refusal.diagnostics))


@collector_relaxed()
def simulate_case(
    case: Case, options: Options, cancel: Cancel, on_progress: Callable[[int, int], None] | None
) -> SimulationReport:
    """Raises `Refused` or `UsageError`."""
    _check(options)
    ChosenReadings(options.chances, options.values).check(job.workflow.plain for job in case.jobs if job.workflow)
    is_untimed = options.max_time_seconds is None and options.planner == REPLANNER
    seconds = math.inf if is_untimed else options.max_time_seconds
    request = make_request(
        options.planner, options.planner_options, seconds, _PLANNER_SEED, options.workers, cancel=cancel
    )
    settings = RunSettings(
        planner=REPLANNER,
        seed=_PLANNER_SEED,
        workers=1,
        max_transport_legs=case.settings.max_transport_legs,
        ignore_resources=case.settings.ignore_resources,
    )
    first, new = new_run(case, request, settings)
    if new is None:
        return SimulationReport(first.diagnostics)
    repair_time = options.repair_seconds / new.state.tick_seconds
    conditions = Conditions(
        options.seed, options.delay, options.failure, repair_time, dict(options.chances), dict(options.values)
    )
    by_index = run_all(
        partial(_play_and_measure, new),
        [conditions.of_run(number) for number in range(1, options.runs + 1)],
        workers=options.workers,
        cluster=options.cluster,
        cancel=cancel,
        on_progress=on_progress,
    )
    results = {index + 1: result for index, result in by_index.items()}
    plan = unpack(new.packed_plan)
    timeline = timeline_of(plan.document)
    summary = Summary(timeline.clock, conditions, options.runs, results, cancel.is_set and len(results) < options.runs)
    warnings = [found for found in first.diagnostics if found.code != "plan_constructed"]  # it is the default here
    return SimulationReport(warnings, first.plan, with_figures(summary, timeline, plan.unprotected))


def _check(options: Options) -> None:
    check_whole("the number of runs", options.runs, 1, MAX_RUNS)
    check_whole("the seed", options.seed, 0, MAX_SEED)
    if not (isinstance(options.chances, Mapping) and isinstance(options.values, Mapping)):
        raise UsageError("the chances and the values must each be a mapping by port")
    if options.delay is not None:
        _check_number("the delay", options.delay, MAX_DELAY)
    _check_number("the chance of a failure", options.failure, MAX_FAILURE)
    _check_number("the repair time, in seconds,", options.repair_seconds, MAX_REPAIR_SECONDS)


def _check_number(what: str, value: object, most: float) -> None:
    if not isinstance(value, int | float) or not 0 <= value <= most:
        raise UsageError(f"{what} must be a number from 0 to {most:,}, not {value!r}")


@collector_relaxed()
def _play_and_measure(new: NewRun, conditions: Conditions) -> RunResult:
    return result_of(play(new, conditions), unpack(new.packed_plan).document)
