"""Steps, moves and their order."""

import pytest

from tests.verifier.plans import Run, interface, move, one_plate, relay, step, transfers, two_jobs, work


@pytest.mark.parametrize("sound", [one_plate, two_jobs])
def test_a_sound_plan_breaks_nothing(sound):
    assert sound().violations() == []


@pytest.mark.parametrize("name", ["fetch", "heat", "carry", "read", "store"])
def test_nothing_may_be_left_out(name):
    run = one_plate()
    run.drop(name)
    assert run.broken() == {"coverage"}


@pytest.mark.parametrize(
    "extra",
    [
        step("Heat", 30, 40, "right"),
        step("Think", 30, 31),
        step("Heat", 30, 40, "right", job="stranger"),
        move("Read", "Heat", "hub.deck", "rack.d", 30, 32),
        {"kind": "gate", "node": ["Choose", "@out", "plate"], "start": 0, "end": 0},
    ],
)
def test_nothing_may_be_added(extra):
    run = one_plate()
    run.activities["extra"] = extra
    assert [(violation.rule, violation.activities[0]) for violation in run.violations()] == [("coverage", 5)]


@pytest.mark.parametrize(
    ("name", "change", "rule"),
    [
        ("heat", {"mode": "top"}, "mode"),
        ("heat", {"end": 11}, "duration"),
        ("store", {"end": 22}, "duration"),
        ("heat", {"devices": ["reader"], "device_access": False}, "echo"),
        ("heat", {"input_spots": {"plate": "oven.right"}, "device_access": False}, "echo"),
        ("heat", {"output_spots": {"plate": "oven.right"}, "device_access": False}, "echo"),
        ("heat", {"devices": ["oven"]}, "echo"),
        ("read", {"devices": ["reader"]}, "echo"),
        ("read", {"consumption": {"reader.tips": 1}}, "echo"),
        ("read", {"x-max-wait": 5, "consumption": {"reader.tips": 3}}, "echo"),
        ("carry", {"x-object": "plates[1]"}, "echo"),
        ("carry", {"transporter": "trolley"}, "route"),
        ("carry", {"from_spot": "oven.right"}, "continuity"),
        ("carry", {"to_spot": "hub.deck"}, "continuity"),
        ("fetch", {"from_spot": "rack.c"}, "interface"),
        ("store", {"to_spot": "rack.c"}, "interface"),
        ("heat", {"start": 1, "end": 11}, "precedence"),
        ("carry", {"start": 11, "end": 13}, "precedence"),
    ],
)
def test_one_wrong_field_breaks_one_rule(name, change, rule):
    run = one_plate()
    run[name].update(change)
    (violation,) = run.violations()
    assert violation.rule == rule
    assert list(run.activities).index(name) in violation.activities


def test_a_true_echo_is_accepted():
    run = one_plate()
    spots = {"plate": "reader.stage"}
    run["read"].update(devices=["reader"], input_spots=spots, output_spots=spots, consumption={"reader.tips": 3})
    run["carry"]["x-object"] = "plates[0]"
    assert run.violations() == []


@pytest.mark.parametrize("side", ["input_spots", "output_spots"])
def test_a_mode_has_a_spot_for_each_object(side):
    run = one_plate()
    del run.environment["processes"]["heat"]["modes"][0][side]
    assert [v.activities for v in run.violations() if v.rule == "mode"] == [(1,)]


def test_a_step_runs_the_workflows_process():
    run = one_plate()
    run.environment["processes"]["bake"] = run.environment["processes"]["heat"]
    run["heat"]["process"] = "bake"
    assert run.broken() == {"coverage"}


@pytest.mark.parametrize(("start", "broken"), [(11, {"precedence"}), (12, set())])
def test_a_step_waits_for_its_data(start, broken):
    run = one_plate()
    run.works[None] = work("Heat Read", data=[("Heat", "Think")])
    run.activities["think"] = step("Think", start, start + 1)
    assert run.broken() == broken


@pytest.mark.parametrize(
    ("change", "broken"), [({}, set()), ({"transporter": "arm"}, {"route"}), ({"end": 1}, {"duration"})]
)
def test_a_hand_off_takes_no_transporter_and_no_time(change, broken):
    run = transfers(["rack.a", "rack.a"])
    run["leg0_0"].update(change)
    assert run.broken() == broken


def test_an_unbound_output_rests_anywhere():
    run = one_plate()
    run.state("interface", interface(["rack.a"]))
    assert run.violations() == []


@pytest.mark.parametrize(("spot", "broken"), [("rack.a", set()), ("rack.b", {"interface"})])
def test_an_unbound_object_that_is_returned_untouched_stays(spot, broken):
    run = Run({None: work("")}, {"interface": interface(["rack.a"])}, back=move(0, 0, "rack.a", spot, 0, 0))
    assert run.broken() == broken


def by_way_of_the_hub():
    run = one_plate()
    run.drop_route("reader.stage", "rack.b")
    run["store"].update(to_spot="hub.deck", seq=0)
    run.activities["relay"] = relay("Read", 0, "hub.deck", 21)
    run.activities["onward"] = move("Read", 0, "hub.deck", "rack.b", 25, 27, seq=2)
    run.settings["max_transport_legs"] = 2
    return run


def test_a_chain_is_read_in_the_order_of_its_seq():
    run = by_way_of_the_hub()
    run.activities = dict(reversed(run.activities.items()))
    assert run.violations() == []


@pytest.mark.parametrize(
    ("name", "change", "rule"),
    [
        ("relay", {"spot": "rack.c"}, "relay"),
        ("relay", {"start": 20, "end": 20}, "relay"),
        ("relay", {"start": 26, "end": 26}, "relay"),
        ("relay", {"seq": 2}, "seq"),
        ("onward", {"seq": 0}, "seq"),
        ("onward", {"from_spot": "rack.c"}, "continuity"),
    ],
)
def test_a_chain_holds_together(name, change, rule):
    run = by_way_of_the_hub()
    run[name].update(change)
    assert run.broken() == {rule}


def test_a_junction_needs_its_relay():
    run = by_way_of_the_hub()
    run.drop("relay")
    assert run.broken() == {"relay"}


def test_a_single_leg_has_no_relay():
    run = one_plate()
    run.activities["relay"] = relay("Read", 0, "rack.b", 21)
    assert run.broken() == {"relay"}


def test_a_chain_keeps_to_the_leg_limit():
    run = by_way_of_the_hub()
    run.settings["max_transport_legs"] = 1
    assert run.broken() == {"leg_limit"}


def test_a_chain_may_not_replace_a_direct_move():
    run = by_way_of_the_hub()
    run.environment = one_plate().environment
    assert run.broken() == {"fewest_moves"}


def test_a_leg_that_stays_put_is_folded_out():
    run = one_plate()
    run.activities.update(relay=relay("Read", 0, "rack.b", 21), stay=move("Read", 0, "rack.b", "rack.b", 21, 21, seq=2))
    run.settings["max_transport_legs"] = 2
    assert run.broken() == {"fewest_moves"}


def test_legs_that_have_started_do_not_count_towards_the_limit():
    run = by_way_of_the_hub()
    run.environment = one_plate().environment
    run.settings["max_transport_legs"] = 1
    run.report(22, completed="fetch heat carry read store")
    assert run.violations() == []
