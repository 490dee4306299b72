import pytest

from ofplang.schedule.live.service.run import Run
from ofplang.schedule.live.simulation.measuring import result_of
from ofplang.schedule.live.simulation.playing import Conditions, play
from ofplang.schedule.live.state.events import Event, EventKind
from ofplang.schedule.live.store.log import unpack
from tests.live import lab
from tests.live.rehearsal import Bench
from tests.simulation.bench import MAKESPAN, begun, environment, times, window


def lengths(new, work, **conditions):
    runs = [play(new, Conditions(seed, **conditions)) for seed in range(20)]
    return [times(run, "completed", work)[0] - times(run, "started", work)[0] for run in runs]


def test_work_is_late_within_its_overrun_or_else_a_tenth():
    stated = environment()
    stated["processes"]["wash"]["x-overrun"] = "30s"
    stated["processes"]["dispense"]["x-overrun"] = "0%"
    new = begun(lab_environment=stated)
    washes, reads = lengths(new, "Wash"), lengths(new, "Read")
    assert 40 <= min(washes) < 50 and 60 < max(washes) <= 70
    assert 60 <= min(reads) < 62 and 64 < max(reads) <= 66
    assert lengths(new, "Add") == pytest.approx([20] * 20)


def test_a_delay_takes_the_place_of_the_overruns():
    new = begun(lab_environment=environment(**{"x-overrun": "0%"}))
    assert 80 < max(lengths(new, "Read", delay=0.5)) <= 90
    on_time = play(begun(), Conditions(delay=0))
    assert (on_time.end, on_time.stall, on_time.events[-1].kind) == (MAKESPAN, None, "finished")


def test_a_person_retries_after_the_repair_time_once_the_retries_are_used_up():
    with_a_retry = environment()
    with_a_retry["processes"]["read"]["x-retries"] = 1
    new = begun(lab_environment=with_a_retry)
    runs = (play(new, Conditions(seed, failure=0.5, repair_time=500)) for seed in range(40))
    run = next(run for run in runs if len(times(run, "failed", "Read")) == 2)
    first, second = times(run, "failed", "Read")
    assert times(run, "retried", "Read") == [first, second + 500]
    assert run.stall is None


@pytest.mark.parametrize("seed", range(3))
def test_a_run_with_failures_has_no_collision_and_does_all_its_work(seed):
    run, bench = play(begun(lab.plates(3)), Conditions(seed, failure=0.2, repair_time=30)), Bench()
    for event in run.events:
        bench.hear(event)
    assert run.stall is None and any(event.kind == "failed" for event in run.events)
    assert sorted(bench.plates) == ["hotel.s0", "hotel.s1", "hotel.s2"]


def test_a_run_that_only_replans_is_taken_to_stall(monkeypatch):
    monkeypatch.setattr("ofplang.schedule.live.simulation.playing.MOST_IDLE_REPLANS", 3)
    monkeypatch.setattr(Run, "advance", lambda run: run.want_plan("it always does"))
    assert play(begun(), Conditions()).stall == ["it was replanned 3 times in a row, and no work started"]


def misses_with_the_read_at(gap, events=(), unprotected=()):
    """Of a run on time, but for the read, which is said to start so long after the filling has ended."""
    new = begun(lab.plates(1, **window(min=55, max=100)))
    run = play(new, Conditions(delay=0))
    start = times(run, "completed", "Add")[0] + gap
    moved = [
        event._replace(time=start) if event.kind == "started" and event.data["work"] == "job1/Each.0.Read" else event
        for event in run.events
    ]
    run = run._replace(events=[*moved, *events], unprotected=list(unprotected))
    result = result_of(run, unpack(new.packed_plan).document)
    return [(miss.limit.value, miss.spare, miss.is_among(result.unprotected)) for miss in result.measures.misses]


@pytest.mark.parametrize(
    ("gap", "misses"),
    [(52.5, [(55, -2.5, False)]), (54.5, []), (100.75, []), (101, [(100, -1, False)])],
)
def test_a_min_or_a_max_is_missed_by_a_whole_unit_of_the_exact_times(gap, misses):
    assert misses_with_the_read_at(gap) == misses


LIMIT = {"kind": "gap", "job": "job1", "object": "plates[0]", "node": ["Each", 0, "Read"], "limit": 100}


def test_a_miss_that_a_plan_only_foresaw_is_none():
    foreseen = Event(99, 50, 0, EventKind.LIMIT_MISSED, LIMIT | {"actual": 120})
    assert misses_with_the_read_at(60, events=[foreseen]) == []


def test_a_miss_is_matched_with_the_very_limit_that_a_plan_named():
    assert misses_with_the_read_at(110, unprotected=[LIMIT]) == [(100, -10, True)]
    of_another_plate = LIMIT | {"node": ["Each", 1, "Read"]}
    assert misses_with_the_read_at(110, unprotected=[of_another_plate]) == [(100, -10, False)]
