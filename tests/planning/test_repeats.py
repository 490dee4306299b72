"""Downtime that repeats without end: every planner keeps to it, and no cap on it becomes a proof."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ofp_cpsat import stages
from ofplang.schedule import installed_planners, read_problem
from ofplang.schedule.contract import Outcome
from ofplang.schedule.model import FOREVER
from ofplang.schedule.planning import repeats
from ofplang.schedule.testing import Trial
from tests.analysis.labs import ASSAY, on, plates, problem_of, resting
from tests.profiles import examples


def down(machine, start, end, every):
    return {"machine": machine, "start": start, "end": end, "every": every}


def eight_days():
    """The arm is down for the last 10 of every 60. The plate comes out at 700,002, which is 42 into a minute."""
    processes = {"grow": resting("oven", 700_000) | {"x-max-wait": 60}, "read": on("reader", 5)}
    return plates(1, processes, document={"x-downtime": [down("arm0", 50, 60, 60)]})


def shown_only_spans():
    """As a planner is that reads `Machine.busy` and nothing else."""
    cpsat = installed_planners().find("cpsat")

    def solve(problem, options):
        assert not any(machine.repeats for machine in problem.machines)
        return cpsat.load()(problem, options)

    return replace(cpsat, reads_repeats=False, load=lambda: solve)


@pytest.mark.parametrize("planner", ["greedy", "cpsat", "mip"])
def test_a_plan_may_outlast_any_number_of_outages(planner):
    """The read ends 49 into the minute, too late for the move home, which waits for 700,020."""
    assert eight_days().plan(planner).makespan == 700_022


def test_cpsat_needs_no_start_for_that():
    trial = Trial(eight_days())
    assert trial.solve("cpsat").bound == (700_022,)


def test_a_planner_that_was_shown_too_few_spans_proves_nothing():
    assert Trial(eight_days()).solve(shown_only_spans()).outcome is Outcome.UNKNOWN


def test_a_planner_that_was_shown_enough_spans_is_believed():
    trial = Trial(plates(2, ASSAY, document={"x-downtime": [down("reader", 30, 100, 100)]}))
    assert trial.solve(shown_only_spans()).bound == (222,)


def test_spans_are_written_out_from_now_and_end_in_an_outage():
    problem = problem_of(plates(1, ASSAY, document={"now": 1040, "x-downtime": [down("reader", 30, 100, 100)]}))
    written, shown_until = repeats.repeats_as_spans(problem, 1230)
    (reader,) = [machine for machine in written.machines if machine.busy]
    assert (reader.busy, shown_until) == (((1030, 1100), (1130, 1200), (1230, 1300), (1330, FOREVER)), 1330)


def test_machines_that_are_never_up_together_leave_no_plan():
    scenario = plates(1, ASSAY, document={"x-downtime": [down("arm0", 0, 5, 10), down("washer", 5, 10, 10)]})
    assert [scenario.plan(planner).outcome for planner in ("greedy", "cpsat")] == ["unknown", "infeasible"]


def test_periods_that_take_too_long_to_come_round_together_end_the_search_without_a_proof_that_there_is_no_plan():
    downtime = [down("reader", 0, 99_990, 100_003), down("washer", 0, 1, 100_019)]
    report = plates(1, ASSAY, document={"x-downtime": downtime}).plan("cpsat")
    assert (report.outcome, [phase.name for phase in report.stats.phases]) == ("unknown", ["greedy", "cpsat"])
    assert "horizon_cut_short" in [found.code for found in report.diagnostics]


def test_such_periods_do_not_stand_in_the_way_of_proving_a_short_plan_optimal():
    downtime = [down("reader", 30, 40, 100_003), down("washer", 0, 1, 100_019)]
    assert plates(2, ASSAY, document={"x-downtime": downtime}).plan("cpsat").outcome == "optimal"


def test_a_problem_that_is_read_has_its_repeats_as_spans():
    scenario = plates(1, ASSAY, document={"x-downtime": [down("reader", 30, 100, 100)]})
    problem = read_problem(scenario.jobs, scenario.environment, document_path=scenario.document)
    (reader,) = [machine for machine in problem.machines if machine.has_downtime]
    assert (reader.busy[:2], reader.repeats) == (((30, 100), (130, 200)), ())


@st.composite
def repeating(draw):
    start, length = draw(st.integers(0, 30)), draw(st.integers(1, 15))
    return down(
        draw(st.sampled_from(["arm0", "washer", "reader"])), start, start + length, length + draw(st.integers(15, 25))
    )


@examples(15)
@given(st.lists(repeating(), min_size=1, max_size=2), st.sampled_from([0, 2]))
def test_the_arithmetic_of_repeats_agrees_with_their_spans(downtime, move):
    trial = Trial(plates(2, ASSAY, move=move, document={"x-downtime": downtime}))
    as_spans = trial.solve(shown_only_spans())
    trial.check_claims(as_spans, trial.solve("greedy").schedule)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stages, "_MOST_SPANS", -1)
        assert trial.solve("cpsat").bound == as_spans.bound


def test_the_caps_are_stated():
    page = (Path(__file__).parents[2] / "docs" / "writing-a-planner.md").read_text(encoding="utf-8")
    assert f" {repeats.MOST_SPANS:,} " in page and f" {repeats.MOST_SPANS_IN_ALL:,} " in page
