"""Laboratories with setups, spreads, parking and priorities, and their optima. Both exact planners must prove them."""

from copy import deepcopy

from ofplang.schedule.testing import Scenario
from tests.analysis.labs import changed, jobs, on, plates, resting

BLOCK = {state: on("block", 10, **{"x-state": state}) for state in ("hot", "warm", "cold")}
BLOCK |= {"rest": on("block", 10), "read": on("reader", 20)}


def fitted(scenario, machine, keys):
    environment = deepcopy(scenario.environment)
    for entry in environment["devices"] + environment["transporters"]:
        entry.update(keys if entry["id"] == machine else {})
    return Scenario(scenario.workflows, environment, scenario.document)


def hot_block(scenario, changeover, *rows):
    scenario = fitted(scenario, "block", {"x-changeovers": [{"duration": changeover}, *rows]})
    return changed(scenario, {"x-states": {"block": "hot"}})


def on_a_rail(scenario, **positions):
    environment = {key: value for key, value in scenario.environment.items() if key != "x-routes"}
    rail = {"x-rail": {"handling": 2, "positions": positions}}
    return fitted(Scenario(scenario.workflows, environment, scenario.document), "arm0", rail)


def down(scenario, machine, start, end, **more):
    return changed(scenario, {"x-downtime": [{"machine": machine, "start": start, "end": end, **more}]})


def only_neighbours_need_a_changeover():
    """Each plate holds the block for 14. By way of warm, the changeovers take 1 each, and not 30."""
    quick = {"from": "hot", "to": "warm", "duration": 1}, {"from": "warm", "to": "cold", "duration": 1}
    return hot_block(jobs({"c": "cold", "w": "warm", "h": "hot"}, BLOCK), 30, *quick), (14 + 29 + 44, 44)


def a_changeover_may_come_before_the_move_in():
    """The plate is away from 14 to 34, which is room for 15."""
    return hot_block(plates(1, BLOCK, "hot read cold"), 15), (48,)


def no_move_interrupts_a_changeover():
    """It takes from 14 to 39, and only then can the plate come back."""
    return hot_block(plates(1, BLOCK, "hot read cold"), 25), (53,)


def a_changeover_follows_a_step_that_has_no_state():
    """The block is idle from 14 to 34, but rests the plate from 36 to 46 before it may cool."""
    return hot_block(plates(1, BLOCK, "hot read rest cold"), 7), (46 + 7 + 10 + 2,)


def a_changeover_avoids_downtime():
    """The plate is in by 2. The block cools from 10 to 15."""
    return down(hot_block(plates(1, BLOCK, "cold"), 5), "block", 4, 10), (15 + 10 + 2,)


def two_baked():
    """A move takes 7, and the way back empty 5."""
    return on_a_rail(plates(2, {"bake": resting("oven.*", 30)}, bays={"oven": 2}), hotel=0, oven=5)


def an_arm_travels_empty():
    """The plates are in at 7 and 19. The first is back at 44, and the arm is at the oven again at 49."""
    return two_baked(), (56,)


def travel_directly_precedes_its_move_and_avoids_downtime():
    """The arm could be at the hotel by 12, but sets off only at 14. The second plate is then in at 26."""
    return down(two_baked(), "arm0", 12, 14), (26 + 30 + 7,)


def travel_avoids_downtime_that_repeats():
    return down(two_baked(), "arm0", 12, 14, every=100), (26 + 30 + 7,)


STOP_AND_READ = {"stop": on("dispenser", 10), "read": on("reader", 20)}


def a_minimum_counts_from_a_start_to_an_end():
    """The stop starts at 2, so the read ends at 52."""
    gap = {"from": "Each/*/Stop", "since": "start", "to": "Each/*/Read", "until": "end", "min": 50}
    return plates(1, STOP_AND_READ, document={"x-gaps": [gap]}), (54,)


def a_minimum_counts_from_time_zero():
    return plates(1, STOP_AND_READ, document={"x-gaps": [{"to": "Each/*/Read", "min": 41}]}), (41 + 20 + 2,)


def a_spread_may_keep_a_plate_waiting():
    """The first read can start at 2. The second starts at 26, as the first plate keeps the reader for 24.

    So they cannot be within 5 unless one plate goes to the slow reader: it is there at 2, and back at 2 + 60 + 2.
    """
    read = {"modes": on("reader", 20)["modes"] + on("slow", 60)["modes"]}
    return plates(2, {"read": read}, document={"x-gaps": [{"to": "Each/*/Read", "spread": 5}]}), (64,)


def each_priority_has_its_own_stages():
    """The plates are back at 24, 48 and 72, in the order of their priorities."""
    terms = {"a": {"x-due": 60}, "b": {"x-priority": 1, "x-due": 40}, "c": {"x-priority": 2, "x-due": 20}}
    return jobs(dict.fromkeys("abc", "read"), BLOCK, terms=terms), (4, 24, 8, 48, 12, 24 + 48 + 72, 72)


def a_plate_parks_only_where_that_helps():
    """The plates change devices after 50, one by way of the shelf. Without it, the second would start at 106."""
    steps = {"wash": on("washer", 50), "read": on("reader", 50)}
    scenario = jobs({"a": "wash read", "b": "read wash"}, steps, bays={"shelf": 1})
    return fitted(scenario, "shelf", {"x-parking": True}), (108 + 110, 110, 1)


CASES = [
    only_neighbours_need_a_changeover,
    a_changeover_may_come_before_the_move_in,
    no_move_interrupts_a_changeover,
    a_changeover_follows_a_step_that_has_no_state,
    a_changeover_avoids_downtime,
    an_arm_travels_empty,
    travel_directly_precedes_its_move_and_avoids_downtime,
    travel_avoids_downtime_that_repeats,
    a_minimum_counts_from_a_start_to_an_end,
    a_minimum_counts_from_time_zero,
    a_spread_may_keep_a_plate_waiting,
    each_priority_has_its_own_stages,
    a_plate_parks_only_where_that_helps,
]
