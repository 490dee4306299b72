"""What the planner claims, and when it gives up."""

import math
import random
import time
from pathlib import Path

import pytest

from ofp_mip import budget, running
from ofp_mip.matrix import Matrix, total
from ofp_mip.solvers import child_process, solve_in_this_process
from ofp_mip.solvers.interface import SolverInput
from ofplang.schedule.testing import Trial
from tests.analysis.labs import changed, on, plates
from tests.processes import children


def twice_washed(count, scale=1, jitter=0, **more):
    """Only one plate at a time can be on its way, which takes 48. No count of loads shows that."""
    steps = {"wash": on("washer", 10 * scale), "read": on("reader", 20 * scale + jitter)}
    return plates(count, steps, "wash read wash", move=2 * scale, **more)


def codes(result):
    return [note.code for note in result.notes]


def test_large_times_with_a_common_divisor_are_proved(solver):
    result = Trial(twice_washed(2, scale=10**7)).solve("mip", {"solver": solver})
    assert (result.outcome, result.bound) == ("optimal", (96 * 10**7,))


def test_a_late_start_is_proved(solver):
    result = Trial(changed(twice_washed(2), {"now": 10**10})).solve("mip", {"solver": solver})
    assert (result.outcome, result.bound) == ("optimal", (10**10 + 96,))


def test_large_fine_times_give_a_plan_and_no_proof(solver):
    trial = Trial(twice_washed(2, scale=10**6, jitter=1))
    result = trial.solve("mip", {"solver": solver})
    assert (result.outcome, codes(result)) == ("feasible", ["model_imprecise"])
    assert result.bound < trial.values(result.schedule) == (96 * 10**6 + 2,)


def test_a_start_that_meets_the_given_bound_needs_no_model():
    trial = Trial(twice_washed(2))
    result = trial.solve("mip", start=trial.solve("greedy").schedule, bound=(96,))
    assert result.outcome == "optimal" and "variables" not in result.statistics


@pytest.mark.parametrize(("count", "seconds", "reason"), [(50, 10, "s were left"), (300, 1000, "limit is 100,000")])
def test_a_model_too_large_is_not_built(count, seconds, reason):
    trial = Trial(twice_washed(count))
    start = trial.solve("greedy").schedule
    result = trial.solve("mip", start=start, deadline=time.monotonic() + seconds)
    assert (result.outcome, result.schedule, codes(result)) == ("feasible", start, ["model_too_large"])
    assert reason in result.notes[0].message


def test_a_process_of_its_own_gives_the_same_proof(solver, monkeypatch):
    monkeypatch.setattr(running, "MOST_ROWS_IN_THIS_PROCESS", 0)
    result = Trial(twice_washed(2)).solve("mip", {"solver": solver})
    assert (result.outcome, result.bound) == ("optimal", (96,))


def test_a_process_that_will_not_stop_is_ended(monkeypatch):
    monkeypatch.setattr(child_process, "_solve", children.ignore_requests_to_stop)
    assert child_process.solve_in_child_process("an input", pytest.fail, lambda: True) == (-math.inf, 0)


def test_a_process_that_dies_is_reported(monkeypatch):
    monkeypatch.setattr(running, "MOST_ROWS_IN_THIS_PROCESS", 0)
    monkeypatch.setattr(child_process, "_solve", children.exit_with_status_3)
    report = twice_washed(2).plan("mip")
    assert report.makespan == 96
    assert any("ended with status 3" in found.message for found in report.diagnostics)


@pytest.mark.parametrize("solve", [solve_in_this_process, child_process.solve_in_child_process])
def test_a_solver_stops_when_asked(solver, solve):
    """Splitting 60 items in half by seven random measures at once is far too hard to finish."""
    matrix, rng = Matrix(), random.Random(0)
    items = [matrix.binary(f"item{index}", False) for index in range(60)]
    for _ in range(7):
        measure = total(item * rng.randrange(100) for item in items)
        matrix.equal(measure, matrix.most(measure) // 2)
    given = SolverInput(solver, matrix, deadline=math.inf, seed=0, has_hints=False, target=-1, tolerance=1e-6)
    assert solve(given, pytest.fail, lambda: True).bound <= 0


def test_the_page_states_the_limits():
    page = (Path(__file__).parents[2] / "docs" / "mip.md").read_text(encoding="utf-8")
    limits = budget.LARGEST, budget.SIZE_A_SECOND, budget.ALWAYS_BUILT, running.LARGEST_SAFE_FACTOR
    assert [limit for limit in (*limits, running.MOST_ROWS_IN_THIS_PROCESS) if f" {limit:,} " not in page] == []


def test_batches_are_declined_by_name():
    report = plates(2, {"spin": on("rotor.*", 50, **{"x-batch": 2})}, bays={"rotor": 2}).plan("mip")
    (refusal,) = report.diagnostics
    assert refusal.code == "planner_unsupported" and "batches" in refusal.message
