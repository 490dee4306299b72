"""`ofp-schedule compare`: run several planners on one case, and check that they agree."""

from __future__ import annotations

import json
import sys
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from typing import Any, NamedTuple

from ofplang.schedule.api import Cancel, Outcome, ScheduleReport, installed_planners
from ofplang.schedule.api.case import Case
from ofplang.schedule.api.solving import make_request, solve
from ofplang.schedule.cli.inputs import add_case_arguments, case_of
from ofplang.schedule.cli.progress import as_list
from ofplang.schedule.cli.terminal import say, show
from ofplang.schedule.diagnostics import Diagnostic
from ofplang.schedule.phrases import printable
from ofplang.schedule.views.tables import aligned

SECONDS_EACH = 10


class PlannerSpec(NamedTuple):
    """A planner with its options, as in `mip:solver=scip`."""

    label: str
    planner: str
    options: dict[str, str]


class TimedReport(NamedTuple):
    label: str
    report: ScheduleReport
    seconds: float
    values: tuple[int, ...]

    @property
    def objective(self) -> list[int]:
        return as_list(self.report.plan["objective"]["value"]) if self.report.plan else []

    @property
    def bound(self) -> list[int]:
        return as_list(self.report.plan["meta"].get("bound", [])) if self.report.plan else []

    @property
    def misses(self) -> tuple[int, ...]:
        """The stages of missed limits, which the plan does not state."""
        return self.values[: len(self.values) - len(self.objective)]

    @property
    def broken_promises(self) -> set[str | None]:
        return {found.path for found in self.report.diagnostics if found.code == "job_bound_relaxed"}

    @property
    def faults(self) -> list[str]:
        return [found.message for found in self.report.diagnostics if found.code == "planner_failed"]


def add_arguments(parser: ArgumentParser) -> None:
    add_case_arguments(parser)
    add = parser.add_argument
    add(
        "--planners",
        type=_parse_specs,
        metavar="A,B,...",
        help="each a name with any options, as in greedy,mip:solver=scip (default: all that are installed)",
    )
    add(
        "--max-time",
        type=float,
        default=SECONDS_EACH,
        metavar="SECONDS",
        help=f"for each planner (default: {SECONDS_EACH})",
    )
    add("--seed", type=int, metavar="N", help="the seed that each planner is given")
    add("--workers", type=int, metavar="N", help="use at most N cores (default: all, up to 8)")
    add("--format", choices=("text", "json"), default="text", help="default: text")


def run(arguments: Namespace) -> int:
    specs = arguments.planners or [PlannerSpec(name, name, {}) for name in sorted(installed_planners().planners)]
    for spec in specs:
        make_request(spec.planner, spec.options, arguments.max_time, arguments.seed, arguments.workers)
    results = list(_solve_with_each(case_of(arguments), specs, arguments))
    show(_diagnostics_to_show(results), sys.stderr)
    plans = [result.report.plan for result in results if result.report.plan]
    stages = as_list(plans[0]["objective"]["kind"]) if plans else []
    contradictions = list(dict.fromkeys(_contradictions(results)))
    if arguments.format == "json":
        planners = [_as_data(result) for result in results]
        print(json.dumps({"stages": stages, "planners": planners, "contradictions": contradictions}, indent=2))
    else:
        print(_table(results, stages))
    for contradiction in contradictions:
        say(contradiction)
    return 1 if contradictions or not plans else 0


def _parse_specs(text: str) -> list[PlannerSpec]:
    specs = []
    for label in dict.fromkeys(label.strip() for label in text.split(",")):
        name, *options = label.split(":")
        if not name or not all("=" in option for option in options):
            raise ArgumentTypeError(f"expected NAME or NAME:KEY=VALUE, not {label!r}")
        specs.append(PlannerSpec(label, name, dict(option.split("=", 1) for option in options)))
    return specs


def _solve_with_each(case: Case, specs: Sequence[PlannerSpec], arguments: Namespace) -> Iterator[TimedReport]:
    """Ctrl-C ends the search in hand, and no other is begun."""
    cancel = Cancel()
    for label, planner, options in specs:
        began = time.monotonic()
        request = make_request(planner, options, arguments.max_time, arguments.seed, arguments.workers, cancel=cancel)
        report, found = solve(case, request)
        yield TimedReport(label, report, time.monotonic() - began, found.rendered.values if found else ())
        if cancel.is_set:
            return


def _diagnostics_to_show(results: Sequence[TimedReport]) -> Iterable[Diagnostic]:
    """Each is shown once, however many planners gave it. A planner's failure is shown as a contradiction instead."""
    diagnostics = dict.fromkeys(found for result in results for found in result.report.diagnostics)
    return [found for found in diagnostics if found.code not in ("plan_constructed", "planner_failed")]


def _contradictions(results: Sequence[TimedReport]) -> Iterator[str]:
    """Every plan has been verified, so whoever says that it cannot exist is wrong."""
    for result in results:
        yield from result.faults
    for claim, witness in permutations(results, 2):
        if witness.report.ok and claim.report.outcome is Outcome.INFEASIBLE:
            yield f"{claim.label} says that there is no plan, but {witness.label} has one"
        elif witness.report.ok and witness.objective < claim.bound and _bound_applies(claim, witness):
            yield (
                f"{claim.label} says that no plan is better than {_shown(claim.bound)}, "
                f"but {witness.label} has {_shown(witness.objective)}"
            )


def _bound_applies(claim: TimedReport, witness: TimedReport) -> bool:
    """A bound says nothing of a plan that misses limits by more, or that breaks a promise which its own plan keeps."""
    return witness.misses <= claim.misses and witness.broken_promises <= claim.broken_promises


def _as_data(result: TimedReport) -> dict[str, Any]:
    return {
        "planner": result.label,
        "outcome": str(result.report.outcome),
        "objective": result.objective or None,
        "bound": result.bound or None,
        "seconds": round(result.seconds, 3),
    }


def _table(results: Sequence[TimedReport], stages: Sequence[str]) -> str:
    headings = ["planner", "outcome", _shown(stages or ["objective"]), "bound", "seconds"]
    return "\n".join(aligned([headings, *map(_cells, results)], indent=""))


def _cells(result: TimedReport) -> list[str]:
    return [
        printable(result.label),
        str(result.report.outcome),
        _shown(result.objective),
        _shown(result.bound),
        f"{result.seconds:.2f}",
    ]


def _shown(values: Sequence[object]) -> str:
    return " / ".join(map(str, values)) or "-"
