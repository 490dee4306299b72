"""Gap insertion, forward dispatch, refills and limits, on cases whose best plan is known."""

import pytest

from ofp_greedy.booking.placing import Placer
from ofp_greedy.dispatch.dispatcher import ForwardDispatcher, can_dispatch
from ofp_greedy.dispatch.itineraries import itineraries
from ofp_greedy.ordering.outline import Outliner
from ofplang.schedule.analysis.pools import pool
from ofplang.schedule.analysis.strands import strands
from ofplang.schedule.contract import Cancel
from ofplang.schedule.testing import Scenario, Trial
from tests.analysis.labs import (
    ASSAY,
    either,
    environment,
    jobs,
    on,
    plates,
    problem_of,
    resting,
    round_trips,
    stays_on,
    step_starts,
    washes,
    workflow,
)
from tests.workflow.building import atomic, composite, node


def built(scenario):
    trial = Trial(scenario)
    return trial, trial.solve("greedy").schedule


def values(scenario):
    trial, schedule = built(scenario)
    return trial.values(schedule)


def dispatched(scenario, crowding):
    trial = Trial(scenario)
    pooled = pool(trial.problem)
    order = strands(pooled.problem)
    outline = next(Outliner(pooled, lambda: False).outlines(order))
    schedule = pooled.spread(
        ForwardDispatcher(pooled, itineraries(pooled, order, outline.visits), crowding, longest_first=False).run(
            lambda: False
        )
    )
    assert trial.violations(schedule) == []
    return trial.values(schedule)


def test_plates_follow_each_other_through_a_line():
    assert values(plates(10, ASSAY)) == (36 + 9 * 24,)


def test_a_later_plate_goes_into_an_earlier_gap():
    """While the first plate bakes, the second is washed and baked, so it ends only one stay on the washer later."""
    processes = {"wash": on("washer", 10), "bake": resting("oven.*", 100)}
    assert values(plates(2, processes, "wash bake wash", bays={"oven": 2})) == (128 + 14,)


def test_a_slower_mode_is_taken_when_it_ends_sooner():
    """The second plate ends at 2 + 34 on the slow reader, and would at 48 on the quick one."""
    assert values(plates(2, {"read": either(on("quick", 20), on("slow", 30))})) == (36,)


def test_short_jobs_go_first_for_a_sum_of_completions():
    processes = {"long": on("reader", 30), "short": on("reader", 10)}
    assert values(jobs({name: name for name in processes}, processes)) == (14 + 48, 48)


def test_plates_that_come_back_do_not_deadlock():
    """With one plate on the reader and one on the washer neither could move, so they go one at a time."""
    assert values(plates(3, ASSAY, "wash read wash")) == (3 * 48,)


@pytest.mark.parametrize("crowding", [1, 10])
def test_dispatch_keeps_a_line_full_and_avoids_deadlock_however_many_it_admits(crowding):
    assert dispatched(plates(5, ASSAY), crowding) == (36 + 4 * 24,)
    assert dispatched(plates(3, ASSAY, "wash read wash"), crowding) == (3 * 48,)


def test_dispatch_is_not_used_under_limits_between_steps():
    assert can_dispatch(problem_of(plates(2, ASSAY, document={"x-deadline": 100})))
    assert not can_dispatch(problem_of(plates(2, ASSAY | {"wash": on("washer", 10) | {"x-max-wait": 5}})))


def test_a_refill_fills_only_to_capacity():
    """Three washes of 190 with their moves, and one refill of 240 between them."""
    report = washes(3, capacity=3, level=2, refill=240, duration=150, move=20).plan("greedy")
    (refill,) = [entry for entry in report.plan["activities"] if entry["kind"] == "replenishment"]
    assert (report.outcome, report.plan["objective"]["value"]) == ("optimal", [810, 1])
    assert refill["end"] - refill["start"] == 240


def test_an_empty_stock_is_refilled_before_the_first_step():
    assert values(washes(1, capacity=1, level=0, refill=240, duration=150, move=20)) == (430, 1)


def test_each_refill_is_put_off_until_the_stock_is_empty():
    assert values(washes(7, capacity=3, level=1)) == (7 * 14 + 2 * 30, 2)


def test_a_step_goes_where_there_is_stock_left():
    """The quick washer has one dose and no refill, so the slow one takes two plates, from 2 and for 34 each."""
    draw = {"consumption": {"quick.buffer": 1}}
    levels = {"inventories": {"levels": {"quick": {"buffer": 1}}}}
    wash = either(on("quick", 10, **draw), on("slow", 30))
    assert values(plates(3, {"wash": wash}, stocks={"quick": 1}, document=levels)) == (2 + 2 * 34,)


def test_a_longest_wait_holds_the_plate_back():
    """The second plate may not wait in the washer for the reader, which is free at 36."""
    trial, schedule = built(plates(2, ASSAY | {"wash": on("washer", 10) | {"x-max-wait": 0}}))
    assert stays_on(trial.problem, schedule, "washer") == [(0, 14, "s0"), (24, 38, "s0")]


def test_a_gap_is_kept_at_both_ends():
    gaps = {"x-gaps": [{"from": "Each/*/Wash", "to": "Each/*/Read", "min": 5, "max": 6}]}
    trial, schedule = built(plates(2, ASSAY, document=gaps))
    assert list(step_starts(trial.problem, schedule).values()) == [2, 17, 25, 41]


def test_a_limit_that_cannot_be_kept_gives_no_schedule_and_no_claim():
    gaps = {"x-gaps": [{"from": "Each/*/Wash", "to": "Each/*/Read", "max": 1}]}
    assert Trial(plates(2, ASSAY, document=gaps)).solve("greedy").outcome == "unknown"


def test_the_job_that_is_due_goes_first():
    processes = {"long": on("reader", 30), "short": on("reader", 10)}
    assert values(jobs({name: name for name in processes}, processes, document={"x-deadline": {"long": 34}})) == (
        82,
        48,
    )


def test_work_is_not_split_around_downtime():
    assert values(plates(1, ASSAY, document={"x-downtime": [{"machine": "reader", "start": 30, "end": 40}]})) == (62,)


def test_a_new_job_goes_into_the_gaps_of_the_old_plan():
    """The washer is idle while the old job bakes from 14 to 114, and nothing of that job moves."""
    processes = {"wash": on("washer", 10), "bake": resting("oven", 100)}
    both = jobs({"old": "wash bake wash", "new": "wash"}, processes, terms={"new": {"release": 5}})
    old = jobs({"old": "wash bake wash"}, processes).plan("greedy").plan
    document = old | {"now": 0, "jobs": [*old["jobs"], both.document["jobs"][1]]}
    activities = Scenario(both.workflows, both.environment, document).plan("greedy").plan["activities"]
    assert [entry for entry in activities if entry["job"] == "old"] == old["activities"]
    assert [(entry["start"], entry["end"]) for entry in activities if entry["job"] == "new"] == [
        (14, 16),
        (16, 26),
        (26, 28),
    ]


def test_a_large_construction_heeds_a_cancel_but_not_the_clock():
    trial, cancel = Trial(plates(100, ASSAY)), Cancel()
    assert trial.values(trial.solve("greedy", deadline=0).schedule) == (36 + 99 * 24,)
    cancel.set()
    assert trial.solve("greedy", cancel=cancel).schedule is None


@pytest.mark.parametrize("bays", [range(129, -1, -1), [*range(1, 130), 0], [129, *range(129)]])
def test_plates_trade_bays_in_a_full_hotel(bays):
    interface = {"inputs": round_trips(range(130))["inputs"], "outputs": round_trips(bays)["outputs"]}
    assert values(plates(130, ASSAY, document={"interface": interface})) == (36 + 129 * 24,)


def test_steps_that_hold_no_spot_are_also_tried_side_by_side():
    """One chain after the other, B1 would find no gap before A2, and B2 would end at 21."""
    steps = {"A1": ("left", 1), "A2": ("right", 10), "B1": ("right", 2), "B2": ("left", 8)}
    processes = {name: {"modes": [{"devices": [device], "duration": time}]} for name, (device, time) in steps.items()}
    nodes = [node(name, name) for name in steps]
    flow = workflow(dict.fromkeys(steps, atomic({}, {})) | {"main": composite({}, {}, nodes)})
    gaps = [{"from": f"{chain}1", "to": f"{chain}2", "max": 5} for chain in "AB"]
    assert values(Scenario({None: flow}, environment(processes, {}), {"activities": [], "x-gaps": gaps})) == (12,)


def test_few_of_the_ways_to_put_three_plates_on_a_deck_are_looked_at(monkeypatch):
    """There are 720. The plates are moved in and out one by one."""
    ports, looks = dict.fromkeys("abc", "Plate"), []
    spots = dict.fromkeys(ports, "deck.*")
    mode = {"devices": ["deck"], "duration": 10, "input_spots": spots, "output_spots": spots}
    stamp = node("Stamp", "stamp", state={port: f"inputs.{port}" for port in ports})
    main = composite(ports, ports, [stamp], **{port: f"Stamp.{port}" for port in ports})
    homes = {port: f"hotel.s{bay}" for bay, port in enumerate(ports)}
    scenario = Scenario(
        {None: workflow({"stamp": atomic(ports, ports), "main": main})},
        environment({"stamp": {"modes": [mode]}}, {"hotel": 3, "deck": 10}),
        {"interface": {"inputs": homes, "outputs": homes}, "activities": []},
    )
    outlook = Placer.outlook
    monkeypatch.setattr(Placer, "outlook", lambda *arguments: looks.append(1) or outlook(*arguments))
    assert values(scenario) == (6 + 10 + 6,)
    assert len(looks) == 3
