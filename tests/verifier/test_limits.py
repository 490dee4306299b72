"""Longest waits, gaps, downtime and deadlines."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.verifier.plans import Run, one_plate, step, transfers, two_jobs, work


def waiting(limit):
    """The plate is in the oven 2 before it is heated, and 3 after."""
    run = one_plate()
    run.environment["processes"]["heat"]["x-max-wait"] = limit
    run.delay(2, "heat")
    run.delay(5, "carry", "read", "store")
    return run


@pytest.mark.parametrize(("limit", "broken"), [(4, {"max_wait"}), (5, set())])
def test_waits_before_and_after_a_step_add_up(limit, broken):
    assert waiting(limit).broken() == broken


@pytest.mark.parametrize(("limit", "misses"), [(1, 2), (2, 1), (3, 0)])
def test_an_input_and_an_output_that_are_different_objects_wait_apart(limit, misses):
    run = waiting(limit)
    run.works[None].signatures["heat"].kept = {}
    assert [v.rule for v in run.violations()] == ["max_wait"] * misses


def test_a_modes_own_limit_wins():
    run = waiting(0)
    run.environment["processes"]["heat"]["modes"][0]["x-max-wait"] = 5
    assert run.violations() == []


WAIT = {"kind": "max_wait", "object": "plates[0]", "node": ["Heat"], "limit": 4, "actual": 5}


def test_a_first_plan_may_not_miss_a_limit_even_if_it_says_so():
    run = waiting(4)
    run.plan["meta"] = {"limits_missed": [WAIT]}
    assert run.broken() == {"max_wait"}


@pytest.mark.parametrize(
    ("missed", "broken"),
    [
        ([WAIT], set()),
        ([], {"max_wait"}),
        ([WAIT | {"actual": 4}], {"max_wait"}),
        ([WAIT | {"object": "plates[1]"}], {"max_wait"}),
        ([WAIT | {"limit": [4]}, 7], {"max_wait"}),
        ("all of them", {"max_wait"}),
    ],
)
@pytest.mark.parametrize(("now", "completed"), [(2, "fetch"), (19, "fetch heat carry")])
def test_a_replan_owns_up_to_a_miss_be_it_past_or_to_come(now, completed, missed, broken):
    run = waiting(4)
    run.report(now, completed=completed)
    run.plan["meta"] = {"limits_missed": missed}
    assert run.broken() == broken


def thinking(*gaps):
    """Iteration 0 has a gap of 1 between its steps, and iteration 1 one of 4. The last step starts at 20."""
    starts = {"A/0/Think": 0, "B/0/Think": 2, "A/1/Think": 5, "B/1/Think": 10, "Think": 20}
    steps = {name: step(name, start, start + 1) for name, start in starts.items()}
    run = Run({None: work(data=[(name, "Think") for name in list(starts)[:-1]])}, {}, **steps)
    run.state("x-gaps", [{"from": "A/*/Think", "to": "B/*/Think"} | gap for gap in gaps])
    return run


@pytest.mark.parametrize(
    ("gap", "misses"),
    [
        ({"min": 1, "max": 4}, 0),
        ({"max": 3}, 1),
        ({"max": 0}, 2),
        ({"min": 2}, 1),
        ({"from": "B/*/Think", "to": "A/*/Think"}, 2),
        ({"to": "Think", "max": 14}, 1),
        ({"to": "Think", "max": 13}, 2),
        ({"from": "A/0/Think", "max": 8}, 1),
    ],
)
def test_gaps_pair_equal_iterations(gap, misses):
    assert [v.rule for v in thinking(gap).violations()] == ["gap"] * misses


def test_on_a_replan_only_the_longest_gap_is_soft():
    run = thinking({"min": 2, "max": 3})
    run.report(1, completed="A/0/Think")
    assert len(run.violations()) == 2
    run.plan["meta"] = {"limits_missed": [{"kind": "gap", "object": "plates[1]", "limit": 3, "actual": 4}]}
    assert [(v.rule, v.time) for v in run.violations()] == [("gap", 2)]
    run.report(3, completed="B/0/Think")
    assert run.violations() == []


@pytest.mark.parametrize(("job", "misses"), [({}, 2), ({"job": "b"}, 1)])
def test_a_gap_holds_within_each_job_or_the_one_it_names(job, misses):
    run = two_jobs()
    for name, start in (("a", 13), ("b", 27)):
        run.works[name] = work("Heat", data=[("Heat", "Think")])
        run.activities[f"think_{name}"] = step("Think", start, start + 1, job=name)
    run.state("x-gaps", [{"from": "Heat", "to": "Think", "max": 0, **job}])
    assert [v.rule for v in run.violations()] == ["gap"] * misses


@pytest.mark.parametrize(("deadline", "misses"), [(28, 0), (27, 1), (13, 2), ({"a": 14}, 0), ({"a": 13, "b": 28}, 1)])
def test_a_deadline_bounds_a_completion(deadline, misses):
    run = two_jobs()
    run.state("x-deadline", deadline)
    assert [v.rule for v in run.violations()] == ["deadline"] * misses


def test_a_replan_owns_up_to_being_late():
    run = two_jobs()
    run.state("x-deadline", 27)
    run.report(1, running="fetch_a")
    assert run.broken() == {"deadline"}
    run.plan["meta"] = {"limits_missed": [{"kind": "deadline", "job": "b", "limit": 27, "actual": 28}]}
    assert run.violations() == []


@pytest.mark.parametrize(
    ("downtime", "broken"),
    [
        ({"machine": "reader", "start": 15, "end": 16}, {"downtime"}),
        ({"machine": "reader", "end": 12}, set()),
        ({"machine": "reader", "start": 21}, set()),
        ({"machine": "reader", "start": 20}, {"downtime"}),
        ({"machine": "oven", "start": 2, "end": 12}, set()),
        ({"machine": "arm", "start": 2, "end": 4, "every": 12}, set()),
        ({"machine": "arm", "start": 2, "end": 4, "every": 10}, {"downtime"}),
    ],
)
def test_downtime_takes_a_machine_as_work_does(downtime, broken):
    run = one_plate()
    run.state("x-downtime", [downtime])
    assert run.broken() == broken


def test_work_that_has_started_is_not_held_to_downtime():
    run = one_plate()
    run.state("x-downtime", [{"machine": "rack", "end": 10}])
    run.report(1, running="fetch")
    assert run.violations() == []


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    periods=st.lists(st.tuples(st.integers(0, 20), st.integers(1, 8), st.sampled_from([0, 8, 11])), max_size=3),
    start=st.integers(0, 30),
    length=st.sampled_from([0, 2]),
)
def test_downtime_agrees_with_writing_out_every_period(periods, start, length):
    run = transfers(["rack.a", "rack.b"])
    run["leg0_0"].update(start=start, end=start + length, transporter="arm" if length else None)
    entries = [{"start": at, "end": at + span, **({"every": every} if every else {})} for at, span, every in periods]
    run.state("x-downtime", [{"machine": "rack", **entry} for entry in entries])
    written_out = [(at + n * every, at + n * every + span) for at, span, every in periods for n in range(5)]
    assert bool(run.violations()) == any(down < start + length and start < up for down, up in written_out)


@pytest.mark.parametrize(
    ("section", "value"),
    [
        ("x-gaps", [{"from": "Heat", "to": "Read", "max": 1000}]),
        ("x-downtime", [{"machine": "arm", "start": 1000}]),
        ("x-deadline", 1000),
    ],
)
def test_a_plan_that_keeps_a_limit_must_also_repeat_it(section, value):
    run = one_plate()
    run.state(section, value)
    assert run.violations() == []
    del run.plan[section]
    assert run.violations() == [], "another tool cannot know of it"
    run.sign()
    (violation,) = run.violations()
    assert (violation.rule, section in violation.message) == ("echo", True)
