"""The order of release, which a live run takes from the Network."""

from hypothesis import assume, given

from ofplang.schedule.api.case import read_case
from ofplang.schedule.contract import Feature
from ofplang.schedule.testing import Trial, scenarios
from tests.analysis.labs import ASSAY, plates
from tests.profiles import examples


def released(scenario, planner="greedy"):
    """The pending entries in order, each with the entries that it waits for and how long after their ends."""
    schedule = Trial(scenario).solve(planner).schedule
    assume(schedule)
    rendered = (
        read_case(scenario.jobs, scenario.environment, scenario.document, scenario.settings).lower().render(schedule)
    )
    entries = rendered.plan["activities"]
    order = rendered.release_order()
    return [(entries[place], [(entries[other], lag) for other, lag in over.items()]) for place, over in order.items()]


def waits_of(order, *node):
    (waits,) = [waits for entry, waits in order if entry.get("node") == list(node)]
    return [(entry.get("node") or entry["to_spot"], lag) for entry, lag in waits]


def test_a_step_waits_for_its_move_and_for_a_least_gap():
    gaps = {"x-gaps": [{"from": "Each/*/Wash", "to": "Each/*/Read", "min": 5}]}
    order = released(plates(1, ASSAY, document=gaps))
    assert waits_of(order, "Each", 0, "Read") == [(["Each", 0, "Wash"], 5), ("reader.s0", 0)]


@examples(40)
@given(scenarios(focus=Feature.INSTANT_MOVES))
def test_moves_are_released_so_that_each_finds_its_spot_left_and_waits_only_for_what_is_planned_before_it(scenario):
    order, taken = released(scenario, "cpsat"), {}
    seen = set()
    for entry, waits in order:
        assert all(id(other) in seen and other["end"] + lag <= entry["start"] for other, lag in waits)
        seen.add(id(entry))
        left = [entry["from_spot"]] if "arc" in entry else entry.get("input_spots", {}).values()
        entered = [entry["to_spot"]] if "arc" in entry else entry.get("output_spots", {}).values()
        taken |= dict.fromkeys(left, False)
        assert not any(taken.get(spot) for spot in entered)
        taken |= dict.fromkeys(entered, True)
