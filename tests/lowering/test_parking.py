import pytest

from ofplang.schedule.model import Kind, Stage
from tests.lowering.building import MANY, Case, at, lab, legs, one_plate, refusal, row, step, timetable, two_plates

SHELF = "shelf.top"


def with_shelf(*ways, without=()):
    """By default a plate can park on the shelf between the washer and either bay of the dryer."""
    environment = lab()
    environment["devices"].append({"id": "shelf", "spots": ["top", "bottom"], "x-parking": True})
    ways = ways or [("washer.stage", SHELF), (SHELF, "dryer.s1"), (SHELF, "dryer.s2"), ("washer.stage", "shelf.bottom")]
    kept = [one for one in environment["transports"] if (one["from"], one["to"]) not in without]
    return environment | {"transports": kept + [row(*way) for way in ways]}


def only_by_way_of_the_shelf():
    return with_shelf(without=[("washer.stage", "dryer.s1"), ("washer.stage", "dryer.s2")])


def relays(case):
    return [index for index, activity in enumerate(case.problem.activities) if activity.kind is Kind.RELAY]


def parked(case, **options):
    first = relays(case)[0]
    modes = {first: len(case.problem.activities[first].modes) - 1}
    return case.serial(modes | options.pop("modes", {}), **options)


def test_only_an_arc_with_a_way_to_and_from_a_parking_spot_gets_a_relay():
    case = Case(one_plate(), with_shelf())
    (relay,) = relays(case)
    modes = case.problem.activities[relay].modes
    assert case.spots(modes) == ["dryer.s1", "dryer.s2", SHELF]
    assert [mode.parks for mode in modes] == [False, False, True]
    assert [(move.folds, move.unparks, move.pairs) for move in case.problem.moves[1:3]] == [
        (False, False, None),
        (True, True, None),
    ]
    assert case.problem.objective == (Stage.MAKESPAN, Stage.PARKINGS)


def test_a_parking_spot_that_no_arc_can_use_changes_nothing():
    case = Case(one_plate(), with_shelf(("washer.stage", SHELF)))
    assert (relays(case), case.problem.objective) == ([], (Stage.MAKESPAN,))


def test_like_plates_share_the_modes_of_their_relays():
    case = Case(two_plates(), with_shelf(), MANY)
    first, second = (case.problem.activities[relay].modes for relay in relays(case))
    assert first is second


def test_parking_is_two_legs_and_a_relay_and_is_no_stated_stage():
    case = Case(one_plate(), with_shelf())
    assert timetable(case.plan())[2:4] == ["12-14 washer.stage>dryer.s1", "14-34 Dry"]
    plan = case.render(parked(case), bound=(36, 0)).plan
    assert timetable(plan)[2:5] == [
        "12-14 washer.stage>shelf.top #0",
        "14-14 shelf.top #1",
        "14-16 shelf.top>dryer.s1 #2",
    ]
    assert plan["activities"][3]["x-parked"] is True
    assert (plan["objective"], plan["meta"]["bound"]) == ({"kind": "makespan", "value": 38}, 36)


def test_an_arc_with_no_route_of_its_own_goes_by_way_of_parking():
    case = Case(one_plate(), only_by_way_of_the_shelf())
    assert [leg["to_spot"] for leg in legs(case.plan())] == ["washer.stage", SHELF, "dryer.s1", "hotel.a"]


@pytest.mark.parametrize("most_legs", [1, 2])
def test_a_plan_that_parks_is_read_back_at_every_moment(most_legs):
    """With two legs allowed, bay 2 is reached through bay 1, so parking is a further state of that relay."""
    environment = with_shelf(("washer.stage", SHELF), (SHELF, "dryer.s1"), without=[("washer.stage", "dryer.s2")])
    first = Case(one_plate(), environment, max_transport_legs=most_legs)
    assert (first.problem.moves[2].pairs is None) == (most_legs == 1)
    plan = first.plan(parked(first, apart=1))
    for now in range(plan["objective"]["value"] - 1):
        status = at(now, plan)
        case = Case(status, environment, max_transport_legs=most_legs)
        again = case.plan(case.lowered.previous)
        assert [line.split()[:2] for line in timetable(again)] == [line.split()[:2] for line in timetable(plan)]
        assert again["activities"][3]["x-parked"] is True


def test_a_shortest_way_over_a_parking_spot_is_not_offered_twice():
    case = Case(one_plate(), only_by_way_of_the_shelf(), max_transport_legs=2)
    assert Stage.PARKINGS not in case.problem.objective


def test_a_parked_plate_does_not_park_again():
    environment = with_shelf(("washer.stage", SHELF), (SHELF, "dryer.s1"), (SHELF, "shelf.bottom"))
    environment["transports"].append(row("shelf.bottom", "dryer.s1"))
    first = Case(one_plate(), environment)
    status = at(13, first.plan(first.serial({relays(first)[0]: 2})))
    assert legs(status)[1]["to_spot"] == SHELF
    assert relays(Case(status, environment)) == []


def test_a_longest_wait_counts_only_the_time_on_the_steps_own_spot():
    environment = with_shelf()
    environment["processes"]["dry"]["x-max-wait"] = 5
    case = Case(one_plate(now=1), environment)
    (relay,) = relays(case)
    assert "limits_missed" not in case.plan(parked(case, pauses={relay: 50}))["meta"]
    (miss,) = case.plan(parked(case, pauses={relay: 50, "Dry": 7}))["meta"]["limits_missed"]
    assert miss["actual"] == 7


@pytest.mark.parametrize(("limit", "count"), [({}, 1), ({"x-max-wait": 5}, 0)])
def test_a_plate_that_has_arrived_may_still_park_unless_its_longest_wait_is_running(limit, count):
    environment = with_shelf(("dryer.s1", SHELF), (SHELF, "dryer.s2"))
    environment["processes"]["dry"] |= limit
    assert len(relays(Case(at(14, Case(one_plate(), environment).plan()), environment))) == count


@pytest.mark.parametrize(("occupied", "status"), [([], None), ([{"spot": SHELF, "since": 0}], "cancelled")])
def test_keeping_going_counts_on_parking_while_it_is_free(occupied, status):
    case = Case(one_plate(occupied=occupied) | {"x-keep-going": True}, only_by_way_of_the_shelf())
    assert step(case.plan(), "Dry").get("status") == status


def test_a_parked_plate_with_no_route_onward_is_refused_or_blocked():
    status = at(14, Case(one_plate(), only_by_way_of_the_shelf()).plan())
    ways = (SHELF, "shelf.bottom"), ("shelf.bottom", "dryer.s1")
    assert refusal(status, with_shelf(*ways)).code == "arc_unreachable"
    (blocked,) = Case(status | {"x-keep-going": True}, with_shelf(*ways)).plan()["meta"]["blocked"]
    assert blocked["spot"] == SHELF
