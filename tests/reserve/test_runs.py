"""A live run under a reserve."""

from collections import defaultdict

import pytest

from ofplang.schedule.live.replanning.proposals import Reload
from tests.live import lab
from tests.live.rehearsal import Rehearsal

WORKFLOW = lab.workflow({"Add": "dispense", "Incubate": "incubate", "Read": "read"})
GAP = {"from": "Each/*/Add", "to": "Each/*/Read", "max": 230}
"""The incubation and its two moves take 220."""


class AllLate(defaultdict):
    def get(self, work, _):
        return self[work]


def rehearse(plates=6, overrun=None, drift=30, **sections):
    environment = lab.environment(readers=["reader1"]) | ({} if overrun is None else {"x-overrun": overrun})
    return Rehearsal(lab.plates(plates, **{"x-gaps": [GAP]} | sections), environment, WORKFLOW, drift_seconds=drift)


def late_reads(rehearsal, stretch):
    rehearsal.stretch = {f"job1/Each.{plate}.Read": stretch for plate in range(8)}
    return rehearsal


def test_by_default_late_reads_miss_nothing_and_without_a_reserve_they_do():
    assert late_reads(rehearse(drift=1000), 1.1).go().kinds("limit_missed") == []
    assert late_reads(rehearse(overrun=0, drift=1000), 1.1).go(replanning=False).kinds("limit_missed")


def test_a_run_that_is_on_time_keeps_the_times_of_its_plan():
    rehearsal = rehearse()
    planned = {key: task.entry["start"] for key, task in rehearsal.run.plan.tasks.items()}
    attempts = rehearsal.go().state.attempts
    assert all(0 <= attempts[key].start - start < 1 for key, start in planned.items())


def test_lateness_within_the_overruns_keeps_the_order_and_lateness_beyond_them_searches():
    def searches(stretch):
        rehearsal, found = rehearse(drift=5), []
        rehearsal.stretch = AllLate(lambda: stretch)
        while rehearsal.state.running or not rehearsal.state.finished:
            is_replan = rehearsal.run.wish and "late" in rehearsal.run.wish
            rehearsal.step()
            found += [not rehearsal.run.keeps_order] if is_replan else []
        return found

    assert set(searches(1.1)) == {False}
    assert True in searches(1.5)


def test_a_late_plate_does_not_start_on_a_gap_that_would_run_into_downtime():
    """On time it is read from 250 to 310. The arm brings it to the dispenser 55 late, and no plan comes meanwhile."""
    rehearsal = rehearse(1, drift=1000, **{"x-downtime": [{"machine": "reader1", "start": 360, "end": 2000}]})
    rehearsal.stretch["job1/move-Each.0.Add-plate"] = 6.5
    rehearsal.go(replanning=False)
    assert "job1/Each.0.Add" not in rehearsal.state.attempts
    assert rehearsal.run.wish == "job1/Each.0.Add is too late to keep its limits before downtime"
    assert rehearsal.go().state.finished and rehearsal.kinds("limit_missed") == []
    assert rehearsal.state.attempts["job1/Each.0.Read"].start >= 2000


def test_a_plate_that_is_late_but_has_room_before_downtime_goes_on():
    rehearsal = rehearse(1, drift=1000, **{"x-downtime": [{"machine": "reader1", "start": 360, "end": 2000}]})
    rehearsal.stretch["job1/move-Each.0.Add-plate"] = 3
    assert rehearsal.go(replanning=False).state.attempts["job1/Each.0.Read"].start == pytest.approx(270)


def test_a_limit_that_a_later_plan_cannot_protect_is_told_of_once():
    rehearsal = rehearse(2)
    assert rehearsal.status()["limits_unprotected"] == []
    assert rehearsal.propose(Reload(rehearsal.state.environment | {"x-overrun": "100%"}))
    told = "the gap of 3m 50s at Each/0/Read for plates[0] of job job1, and 1 more like it, is not protected"
    assert [line.partition(":")[0] for line in rehearsal.status()["limits_unprotected"]] == [told]
    assert len(rehearsal.go().kinds("limit_unprotected")) == 1


def test_work_is_not_overdue_within_its_overrun():
    rehearsal = late_reads(rehearse(1, overrun="300%"), 4)
    assert rehearsal.go().state.finished and rehearsal.kinds("overdue") == []
