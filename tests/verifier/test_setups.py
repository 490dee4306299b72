"""Changeovers and empty travel, in plans that list them and in plans from other tools."""

from copy import deepcopy

import pytest

from tests.verifier.plans import machine, move, one_plate, refill, setup, step, two_jobs, work


def two_states(*rows):
    """The oven is hot for job a, from 2 to 12, and cold for job b, from 22 to 32. It is free from 14 to 20."""
    run = two_jobs()
    modes = run.environment["processes"]["heat"]["modes"]
    modes[:] = [modes[0] | {"id": state, "x-state": state, "device_access": True} for state in ("hot", "cold", None)]
    modes[-1]["id"] = "any"
    del modes[-1]["x-state"]
    machine(run, "oven")["x-changeovers"] = list(rows) or [{"from": "hot", "to": "cold", "duration": 6}]
    run["heat_a"]["mode"], run["heat_b"]["mode"] = "hot", "cold"
    run.delay(6, "fetch_b", "heat_b", "store_b")
    run.promise(a=14, b=34)
    return run


def cooling(start=14, end=20, **more):
    return setup("changeover", "oven", "hot", "cold", start, end, **more)


def listing(run, *setups):
    run.sign()
    run.plan["x-setups"] = list(setups)
    return run


def reporting(run, *setups):
    run.document["x-setups"] = deepcopy([entry for entry in setups if "status" in entry])
    return listing(run, *setups)


@pytest.mark.parametrize(
    ("setups", "broken"),
    [
        ([cooling()], set()),
        ([], {"changeover"}),
        ([cooling(14, 19)], {"changeover"}),
        ([cooling(to="warm")], {"changeover"}),
        ([cooling(), cooling(40, 46)], {"changeover"}),
        ([cooling(13, 19)], {"machine_exclusion"}),
    ],
    ids=["right", "missing", "short", "to another state", "spare", "during a move"],
)
def test_a_changeover_is_listed_just_where_it_is_needed(setups, broken):
    assert listing(two_states(), *setups).broken() == broken


@pytest.mark.parametrize(
    ("rows", "duration"),
    [
        ([{"duration": 9}, {"to": "cold", "duration": 5}, {"from": "hot", "to": "cold", "duration": 4}], 4),
        ([{"duration": 9}, {"to": "cold", "duration": 5}, {"from": "hot", "duration": 3}], 5),
        ([{"duration": 2}, {"from": "cold", "duration": 5}], 2),
    ],
)
def test_the_row_that_names_the_most_wins_and_then_the_longer(rows, duration):
    run = two_states(*rows)
    run.state("x-states", {"oven": "hot"})
    assert listing(run, cooling(14, 14 + duration)).broken() == set()
    assert listing(run, cooling(14, 15 + duration)).broken() == {"changeover"}


def test_with_no_initial_state_only_rows_without_from_apply():
    run = two_states({"from": "cold", "duration": 1}, {"to": "hot", "duration": 3})
    (violation,) = run.violations()
    assert "needs 3 for the changeover of oven from an unknown state to hot" in violation.message


def test_a_step_with_no_state_leaves_the_state_and_the_changeover_comes_after_it():
    run = two_states()
    run.state("x-states", {"oven": "hot"})
    run["heat_a"]["mode"] = "any"
    assert listing(run, cooling()).broken() == set()
    run.delay(6, *run.activities)
    run.promise(a=20, b=40)
    assert listing(run, cooling(0, 6)).broken() == {"changeover"}


def test_a_changeover_may_overlap_a_recovery_but_not_downtime():
    run = listing(two_states(), cooling())
    machine(run, "oven")["x-recovery"] = 10
    assert run.broken() == set()
    run.state("x-downtime", [{"machine": "oven", "start": 15, "end": 16}])
    assert run.broken() == {"downtime"}


@pytest.mark.parametrize(("time", "broken"), [(12, set()), (15, {"machine_exclusion"}), (18, set())])
def test_a_move_that_stays_put_may_not_fall_inside_a_changeover(time, broken):
    run = one_plate()
    run.works = {None: work("Heat Again/Heat")}
    run.environment = two_states().environment
    run["heat"]["mode"] = "hot"
    run.activities |= {
        "carry": move("Heat", "Again/Heat", "oven.left", "oven.left", time, time),
        "read": step("Again/Heat", 18, 28, "cold"),
        "store": move("Again/Heat", 0, "oven.left", "rack.b", 28, 30),
    }
    assert run.broken() == ({"changeover"} if broken else set())
    assert listing(run, cooling(12, 18)).broken() == broken


def test_another_tool_need_only_leave_room_for_a_changeover():
    run = two_states()
    assert run.broken() == set()
    run.state("x-downtime", [{"machine": "oven", "start": 14, "end": 15}])
    assert run.broken() == {"changeover"}
    run.delay(1, "fetch_b", "heat_b", "store_b")
    run.promise(a=14, b=35)
    assert run.broken() == set()


def test_a_refill_takes_the_room_of_a_changeover():
    run = one_plate()
    machine(run, "reader")["x-changeovers"] = [{"duration": 9}]
    run.environment["processes"]["read"]["x-state"] = "uv"
    run.activities["refill"] = refill(0, 4, 0)
    assert run.broken() == {"changeover"}
    run.drop("refill")
    assert run.broken() == set()


def test_a_planned_changeover_starts_no_sooner_than_now():
    run = two_states()
    run.report(15, completed="fetch_a heat_a store_a")
    assert run.broken() == {"changeover"}
    assert listing(run, cooling()).broken() == {"changeover", "now"}


def test_a_changeover_under_way_is_history_and_holds_its_device():
    run = two_states()
    run.report(15, completed="fetch_a heat_a store_a")
    assert reporting(run, cooling(status="running")).broken() == set()
    assert listing(run, cooling(14, 19, status="running")).broken() == {"history"}
    assert reporting(run, cooling(14, 21, status="running")).broken() == {"machine_exclusion"}


def test_after_a_failed_changeover_the_state_is_unknown():
    run = two_states({"from": "hot", "duration": 6}, {"to": "cold", "duration": 3})
    run.report(15, completed="fetch_a heat_a store_a")
    failed = cooling(14, 15, status="failed")
    assert reporting(run, failed).broken() == {"changeover"}
    assert reporting(run, failed, setup("changeover", "oven", None, "cold", 15, 18)).broken() == set()


def test_the_plan_carries_on_the_state_that_a_withdrawn_job_left():
    run = two_states()
    run.report(14, completed="fetch_a heat_a store_a")
    run.drop("fetch_a", "heat_a", "store_a")
    del run.works["a"], run.plan["jobs"][0]
    run.settings["withdraw"] = ["a"]
    assert listing(run, cooling()).broken() == {"echo"}
    run.plan["x-states"] = {"oven": {"state": "hot", "at": 12}}
    assert run.broken() == set()


def test_a_step_repeats_its_state_truly():
    run = listing(two_states(), cooling())
    run["heat_b"]["x-state"] = "hot"
    assert run.broken() == {"echo"}


def on_a_rail():
    """Job a's plate is back in the rack at 14. Job b's starts on the hub, which the arm takes 3 to reach from there."""
    run = two_jobs()
    machine(run, "arm")["x-travel"] = [{"from": "rack", "to": "hub", "duration": 3}]
    run.set_terms("b", interface={"inputs": {"plates": ["hub.deck"]}, "outputs": {"plates": ["rack.d"]}})
    run["fetch_b"]["from_spot"] = "hub.deck"
    run.delay(4, "fetch_b", "heat_b", "store_b")
    run.promise(a=14, b=32)
    return run


def travel(start=15, end=18, **more):
    return setup("travel", "arm", "rack", "hub", start, end, **more)


@pytest.mark.parametrize(
    ("setups", "broken"),
    [
        ([travel()], set()),
        ([], {"empty_travel"}),
        ([travel(14, 17)], {"empty_travel"}),
        ([travel(16)], {"empty_travel"}),
    ],
    ids=["right", "missing", "early", "short"],
)
def test_empty_travel_directly_precedes_its_move(setups, broken):
    assert listing(on_a_rail(), *setups).broken() == broken


@pytest.mark.parametrize(("down", "is_in_the_way"), [("arm", True), ("hub", False)])
def test_empty_travel_holds_only_the_arm(down, is_in_the_way):
    run = on_a_rail()
    run.state("x-downtime", [{"machine": down, "start": 17, "end": 18}])
    assert run.broken() == ({"empty_travel"} if is_in_the_way else set())
    assert listing(run, travel()).broken() == ({"downtime"} if is_in_the_way else set())


def test_another_tool_need_only_leave_room_for_empty_travel():
    run = on_a_rail()
    assert run.broken() == set()
    run.delay(-2, "fetch_b")
    assert run.broken() == {"empty_travel"}


def test_on_a_replan_the_arm_is_where_history_left_it():
    run = on_a_rail()
    run.report(16, completed="fetch_a heat_a store_a")
    assert run.broken() == {"empty_travel"}
    assert reporting(run, travel(status="running")).broken() == set()
    assert reporting(run, travel(15, 16, status="failed")).broken() == set()


def test_a_move_by_hand_does_not_move_the_arm():
    run = on_a_rail()
    run["store_a"]["x-by-hand"] = True
    run.report(16, completed="fetch_a heat_a store_a")
    assert run.broken() == set()
