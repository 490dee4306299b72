"""One thing at a time on a machine, and one Object at a time on a spot."""

from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ofp_verifier import shuffle
from ofp_verifier.overlaps import overlaps
from tests.verifier.plans import interface, move, one_plate, refill, transfers, two_jobs, use_right_bay

B = ("fetch_b", "heat_b", "store_b")


def test_a_violation_says_who_where_and_when():
    run = two_jobs()
    run.delay(-8, *B)
    run.promise(a=14, b=20)
    (violation,) = run.violations()
    assert str(violation) == (
        "spot_exclusion: oven.left is needed for plates[0] of job b at 6, but is taken by plates[0] of job a"
    )
    assert (violation.activities, violation.resource, violation.time) == ((3, 0), "oven.left", 6)


def test_a_step_without_device_access_leaves_its_device_free():
    run = two_jobs()
    use_right_bay(run)
    run.delay(-8, *B)
    run.promise(a=14, b=20)
    assert run.violations() == []
    for mode in run.environment["processes"]["heat"]["modes"]:
        del mode["device_access"]
    assert {(v.rule, v.resource) for v in run.violations()} == {("machine_exclusion", "oven")}


@pytest.mark.parametrize(
    ("second", "carrier", "clashes"),
    [
        (["oven.left", "hub.deck"], "arm", {"arm"}),
        (["oven.left", "hub.deck"], "crane", set()),
        (["rack.b", "hub.deck"], "crane", {"rack"}),
        (["hub.deck", "rack.b"], "crane", {"rack"}),
    ],
)
def test_a_move_takes_its_transporter_and_both_devices(second, carrier, clashes):
    run = transfers(["rack.a", "reader.stage"], second)
    run["leg0_0"].update(transporter="arm", end=2)
    run["leg1_0"].update(transporter=carrier, start=1, end=3)
    assert {(v.rule, v.resource) for v in run.violations()} == {("machine_exclusion", clash) for clash in clashes}


@pytest.mark.parametrize("destination", ["rack.b", "hub.deck"])
@pytest.mark.parametrize(("time", "broken"), [(0, set()), (1, {"machine_exclusion"}), (2, set())])
def test_a_move_of_no_length_may_touch_other_work_but_not_fall_inside_it(destination, time, broken):
    run = transfers(["rack.a", "reader.stage"], ["rack.b", destination])
    run["leg0_0"].update(transporter="arm", end=2)
    run.delay(time, "leg1_0")
    assert run.broken() == broken


def test_a_refill_takes_its_device_and_its_replenisher():
    run = one_plate()
    run.environment["devices"][3]["resources"] = {"tips": {"capacity": 5}}
    run.environment["replenishments"].append({"replenisher": "operator", "device": "hub", "duration": 4})
    run.activities.update(first=refill(20, 24, 3), second=refill(23, 27, 5, id="r1", device="hub"))
    clashes = {(v.rule, v.resource) for v in run.violations()}
    assert clashes == {("machine_exclusion", "reader"), ("machine_exclusion", "operator")}


def test_an_object_keeps_its_spot_while_it_waits_to_be_fetched():
    run = two_jobs()
    run.delay(20, "store_a")
    run.promise(a=34, b=28)
    assert run.broken() == {"spot_exclusion"}


def test_a_step_takes_its_output_spot_from_its_start():
    run = two_jobs()
    use_right_bay(run)
    run.environment["processes"]["heat"]["modes"][1]["output_spots"] = {"plate": "oven.left"}
    run["store_b"]["from_spot"] = "oven.left"
    assert run.violations() == []
    run.delay(-8, *B)
    run.promise(a=14, b=20)
    assert [(v.rule, v.resource, v.time) for v in run.violations()] == [("spot_exclusion", "oven.left", 8)]


def test_a_delivered_object_never_leaves():
    run = one_plate()
    run.state("occupied", [{"spot": "rack.b", "since": 1000}])
    assert run.broken() == {"spot_exclusion"}


@pytest.mark.parametrize(("since", "broken"), [(13, {"spot_exclusion"}), (14, set())])
def test_an_occupied_spot_must_be_left_in_time(since, broken):
    run = one_plate()
    run.state("occupied", [{"spot": "oven.left", "since": since}])
    assert run.broken() == broken


@pytest.mark.parametrize(("release", "broken"), [(1, {"spot_exclusion"}), (2, set())])
def test_entry_material_is_there_from_its_release(release, broken):
    run = two_jobs()
    run.set_terms("b", release=release, interface=interface(["rack.a"], ["rack.d"]))
    run["fetch_b"]["from_spot"] = "rack.a"
    assert run.broken() == broken


def test_a_hold_begins_before_the_moves_of_its_instant():
    run = transfers(["rack.a", "rack.b"])
    run.state("occupied", [{"spot": "rack.a", "since": 0}])
    assert run.broken() == {"spot_exclusion"}


@pytest.mark.parametrize(
    ("paths", "broken"),
    [
        (["ab", "bc", "cd"], set()),
        (["ab", "ba"], {"no_swap"}),
        (["ab", "bc", "ca"], {"no_swap"}),
        (["acb", "ba"], set()),
        (["acb", "bca"], {"no_swap"}),
        (["abc", "bd"], set()),
        (["abc", "db"], set()),
        (["abc", "ba"], {"no_swap"}),
        (["abc", "bb"], {"spot_exclusion"}),
        (["ac", "bc"], {"spot_exclusion"}),
    ],
)
def test_moves_of_one_instant_need_an_order(paths, broken):
    """Each path lists the bays of the rack that a plate goes through at time 0."""
    assert transfers(*([f"rack.{bay}" for bay in path] for path in paths)).broken() == broken


def test_plates_may_not_trade_places_by_moves_that_take_time_either():
    run = transfers(["rack.a", "hub.deck"], ["hub.deck", "rack.a"])
    run.activities.update(leg0_0=move(0, 0, "rack.a", "hub.deck", 0, 2))
    assert run.broken() == {"spot_exclusion"}


def has_an_order(paths, at):
    taken = {path[i] for path, i in zip(paths, at, strict=True)}
    going = [n for n, path in enumerate(paths) if at[n] + 1 < len(path)]
    free = (n for n in going if paths[n][at[n] + 1] not in taken)
    return not going or any(has_an_order(paths, (*at[:n], at[n] + 1, *at[n + 1 :])) for n in free)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(
    st.lists(
        st.lists(st.sampled_from("abcdef"), min_size=2, max_size=4, unique=True),
        min_size=2,
        max_size=4,
        unique_by=(lambda path: path[0], lambda path: path[-1]),
    )
)
def test_the_order_is_found_exactly_when_trying_every_order_finds_one(paths):
    found = all(shuffle.can_be_ordered([paths[n] for n in knot]) for knot in shuffle.knots(paths))
    assert found == has_an_order(paths, (0,) * len(paths))


def test_two_swaps_may_take_turns_on_one_spare_spot():
    assert shuffle.can_be_ordered(["ahb", "ba", "chd", "dc"])


def test_a_long_queue_needs_no_search(monkeypatch):
    monkeypatch.setattr(shuffle, "SEARCH_LIMIT", 0)
    queue = [[f"s{i + 1}", "hub", f"s{i}"] for i in range(5000)]
    assert shuffle.can_be_ordered(queue)


def test_a_search_that_gives_up_does_not_pass_the_plan(monkeypatch):
    run = transfers(
        ["rack.a", "hub.deck", "rack.b"], ["rack.b", "rack.a"], ["rack.c", "hub.deck", "rack.d"], ["rack.d", "rack.c"]
    )
    assert run.violations() == []
    monkeypatch.setattr(shuffle, "SEARCH_LIMIT", -1)
    assert [(v.rule, "too entangled" in v.message) for v in run.violations()] == [("no_swap", True)]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 8), st.integers(0, 4), st.booleans()), max_size=6))
def test_every_use_that_begins_inside_another_is_reported(drawn):
    uses = sorted((start, start + length, fact, who) for who, (start, length, fact) in enumerate(drawn))
    clashes = {(a, b) for a, b in combinations(uses, 2) if a[0] < b[1] and b[0] < a[1] and not (a[2] and b[2])}
    found = set(overlaps(uses))
    assert found <= clashes
    assert {later for _, later in found} == {later for _, later in clashes}
