"""Gaps from or to either edge of a step, and spreads, are kept and timed on the facts."""

from itertools import pairwise

import pytest

from tests.live import lab, workcell
from tests.live.rehearsal import Rehearsal

ADD, READ = "job1/Each.0.Add", "job1/Each.0.Read"
WORKFLOW = lab.workflow({"Add": "dispense", "Read": "read"})


def rehearse(plates=1, **gap):
    """Adding takes 20, a move 10, and reading 60."""
    gaps = [{name: value for name, value in ({"from": "Each/*/Add", "to": "Each/*/Read"} | gap).items() if value}]
    return Rehearsal(lab.plates(plates, **{"x-gaps": gaps}), workflow=WORKFLOW, drift_seconds=1000)


def misses(rehearsal):
    return [(event.data["kind"], event.data["limit"], event.time) for event in rehearsal.kinds("limit_missed")]


@pytest.mark.parametrize("stretch", [0.1, 1, 3])
@pytest.mark.parametrize(
    ("since", "until", "wait"), [("start", "start", 200), ("start", "end", 140), ("end", "end", 140)]
)
def test_a_minimum_counts_from_its_edge_however_long_the_first_step_takes(since, until, wait, stretch):
    rehearsal = rehearse(since=since, until=until, min=200)
    rehearsal.stretch |= {"job1/move-Each.0.Add-plate": 5, ADD: stretch}
    attempts = rehearsal.go().state.attempts
    planned = rehearsal.events[1].data["makespan"] - 70
    assert attempts[READ].start == max(planned, getattr(attempts[ADD], since) + wait)
    assert misses(rehearsal) == []


def test_a_maximum_to_an_end_runs_out_while_the_step_runs():
    rehearsal = rehearse(since="start", until="end", max=100)
    rehearsal.stretch[READ] = 1.5
    assert misses(rehearsal.go()) == [("gap", 100, pytest.approx(10 + 101))]
    assert rehearsal.verified_export()["meta"]["limits_missed"][0]["actual"] == 120


def test_a_maximum_from_time_zero_runs_out_while_the_run_is_paused():
    rehearsal = rehearse(max=90, **{"from": None})
    rehearsal.command("pause")
    assert misses(rehearsal.go()) == [("gap", 90, pytest.approx(91))]


def test_a_spread_holds_back_a_plate_whose_gap_would_fall_short():
    rehearsal = rehearse(2, min=50, spread=5)
    rehearsal.stretch["job1/Each.1.Add"] = 2
    attempts = rehearsal.go().state.attempts
    first, second = (attempts[f"job1/Each.{n}.Read"].start - attempts[f"job1/Each.{n}.Add"].end for n in (0, 1))
    assert abs(first - second) <= 5
    assert misses(rehearsal) == []


def test_a_spread_runs_out_once_and_is_in_the_record():
    rehearsal = rehearse(2, spread=30).go_until_running("job1/Each.1.Add")
    rehearsal.command("pause")
    attempts = rehearsal.go().state.attempts
    shortest = attempts[READ].start - attempts[ADD].end
    assert misses(rehearsal) == [("spread", 30, pytest.approx(attempts["job1/Each.1.Add"].end + shortest + 31))]
    rehearsal.run.now += 100
    rehearsal.command("resume")
    assert rehearsal.go().state.finished
    assert len(misses(rehearsal)) == 1
    assert [miss["kind"] for miss in rehearsal.verified_export()["meta"]["limits_missed"]] == ["spread"]


def test_a_step_that_must_start_between_two_steps_of_a_batch_starts_with_them():
    steps = "Each/0/Spin", "Each/2/Add", "Each/1/Spin"
    gaps = [{"from": first, "since": "start", "to": second, "max": 0} for first, second in pairwise(steps)]
    workflow = lab.workflow({"Add": "dispense", "Spin": "spin"})
    rehearsal = Rehearsal(workcell.plates(3, **{"x-gaps": gaps}), workcell.environment(), workflow, planner="cpsat")
    attempts = rehearsal.go().state.attempts
    assert len({attempts[f"job1/{step.replace('/', '.')}"].start for step in steps}) == 1
