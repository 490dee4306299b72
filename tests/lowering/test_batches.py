from dataclasses import replace

import pytest

from ofplang.schedule.model import Kind
from tests.lowering.building import MANY, Case, at, lab, mode, one_plate, row, step, two_jobs, two_plates
from tests.workflow.building import PLATE, composite, node, workflow


def with_two_at_a_time(**more):
    environment = lab()
    environment["transports"] += [row(spot, bay) for spot in ("hotel.a", "hotel.b") for bay in ("dryer.s1", "dryer.s2")]
    spin = {"x-batch": 2, "modes": [mode("spin", "dryer.*", 20)], **more}
    environment["processes"] |= {"dry": spin, "dose": spin}
    return environment


def batches(case):
    steps = (activity for activity in case.problem.activities if activity.kind is Kind.STEP)
    return [[one.batch for one in activity.modes] for activity in steps if not activity.name.endswith("Wash")]


def test_the_bays_of_one_mode_are_one_group_in_every_job():
    assert batches(Case(two_jobs(), with_two_at_a_time())) == [[(0, 2), (0, 2)]] * 2


def test_each_attendant_has_a_group():
    environment = with_two_at_a_time(**{"x-attended": {"by": ["operator", "student"]}})
    environment["replenishers"].append({"id": "student"})
    first, _ = batches(Case(two_plates(), environment, MANY))
    assert [batch.group for batch in first] == [0, 1, 0, 1]


def test_a_step_that_nothing_could_share_a_run_with_has_no_batch():
    assert batches(Case(one_plate(), with_two_at_a_time())) == [[None, None]]
    one_bay_each = with_two_at_a_time(modes=lab()["processes"]["dry"]["modes"])
    assert batches(Case(two_jobs(), one_bay_each)) == [[None, None]] * 2


@pytest.mark.parametrize(("volume", "groups"), [(1.0, [0, 0, 0, 0]), (2.0, [0, 1, 0, 1])])
def test_only_steps_with_equal_data_inputs_are_in_one_group(volume, groups):
    steps = [
        node("First", "dose", state={"p": "inputs.p"}, bind={"x": 1.0}),
        node("Second", "dose", state={"p": "First.p"}, bind={"x": volume}),
    ]
    case = Case(two_jobs(), with_two_at_a_time(), workflow(composite(PLATE, PLATE, steps, p="Second.p")))
    assert [modes[0].group for modes in batches(case)] == groups


def dried_together():
    case = Case(two_jobs(), with_two_at_a_time())
    starts = 0, 2, 28, 50, 0, 16, 28, 52
    schedule = replace(case.serial({2: 0, 6: 1}), starts=starts, departures=(0, 12, 48, 14, 26, 50))
    return case.plan(schedule)


def test_steps_that_start_together_get_one_number_and_others_none():
    plan = dried_together()
    assert [step(plan, "Dry", job)["x-batched"] for job in "ab"] == [1, 1]
    assert not any("x-batched" in entry for entry in Case(two_jobs(), with_two_at_a_time()).plan()["activities"])


@pytest.mark.parametrize("now", [20, 30, 49])
def test_a_batch_is_kept_on_a_replan_and_is_no_overlap_in_history(now):
    status = at(now, dried_together())
    case = Case(status, with_two_at_a_time())
    assert case.warnings == {}
    assert case.plan(case.lowered.previous)["activities"] == status["activities"]
