"""The sweep itself: the combinations are planned side by side, and compared."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from ofplang.schedule.api.calls import as_jobs, as_settings
from ofplang.schedule.api.case import Case, JobInput, read_case
from ofplang.schedule.contract import Cancel
from ofplang.schedule.cores import count_cores, default_workers
from ofplang.schedule.documents import Loadable
from ofplang.schedule.parallel import run_all
from ofplang.schedule.sweeping.parameters import Combination, Value, read_combinations
from ofplang.schedule.sweeping.planning import PlainCase, Search, lost_row, plan_combination
from ofplang.schedule.sweeping.report import SweepReport
from ofplang.schedule.sweeping.rows import Row, gain_over
from ofplang.schedule.sweeping.table import Layout
from ofplang.schedule.workflow import Workflow


def sweep(
    workflows: Loadable | Workflow | Sequence[JobInput],
    environment_path: Loadable,
    *,
    vary: Mapping[str, Iterable[Value]],
    document_path: Loadable | None = None,
    planner: str = "cpsat",
    planner_options: Mapping[str, object] | None = None,
    max_time_seconds: float | None = None,
    random_seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    withdraw: Iterable[str] = (),
    running_task_margin: int = 0,
    ignore_resources: bool = False,
    max_transport_legs: int = 1,
    carry_levels_to_now: bool = False,
    cancel: Cancel | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> SweepReport:
    """Plan one workflow, or a list of jobs, for each combination of the values in `vary`, such as `{"reader": [1, 2]}`.

    `max_time_seconds` is for each combination. `workers` is the number of cores to use in all or, with the address of
    a Dask `cluster`, for each search. Setting `cancel`, or Ctrl-C on the main thread, returns the rows that are done.
    `on_progress` is called with how many are done, and how many there are.

    Raises `UsageError` for a bad argument, and `Refused` for a fault in the files as they stand.
    """
    search = Search(planner, dict(planner_options or {}), max_time_seconds, random_seed, workers)
    settings = as_settings(running_task_margin, ignore_resources, max_transport_legs, carry_levels_to_now, withdraw)
    case = read_case(as_jobs(workflows), environment_path, document_path, settings)
    return sweep_case(case, vary, search, cluster=cluster, cancel=cancel, on_progress=on_progress)


def sweep_case(
    case: Case,
    vary: Mapping[str, Iterable[Value]],
    search: Search,
    *,
    cluster: str | None = None,
    cancel: Cancel | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> SweepReport:
    search.request()  # a bad option is the caller's fault, and no row's
    combinations = read_combinations(vary, case)
    cores = search.workers or count_cores()
    # Separate searches use cores better than one search does, so a search gets only those that are left over.
    share = min(cores // len(combinations), search.workers or default_workers())
    cores_each = max(1, share) if cluster is None else search.workers or 1
    cancel = cancel or Cancel()
    plan = partial(plan_combination, PlainCase.of(case), search._replace(workers=cores_each), cancel)
    rows = run_all(
        plan, combinations, workers=cores, cluster=cluster, cancel=cancel, on_progress=on_progress, if_lost=lost_row
    )
    return SweepReport(_with_gains(rows, combinations), Layout.of(combinations, case.environment))


def _with_gains(rows: Mapping[int, Row], combinations: list[Combination]) -> list[Row]:
    """A row's baseline is the first that is not refused among those with the same plates, which do the same work."""
    baselines: dict[tuple[Value, ...], Row | None] = {}
    compared = []
    for index, combination in enumerate(combinations):
        plates = tuple(change.value for change in combination if change.is_plate_count)
        row = rows.get(index)
        if row is None or row.outcome != "refused":
            baselines.setdefault(plates, row)
        if row:
            compared.append(replace(row, gain=gain_over(baselines.get(plates), row)))
    return compared
