"""Faults that the properties once found, each as small as it can be."""

from itertools import pairwise

from ofplang.schedule import schedule
from ofplang.schedule.analysis.timeline import SingleTimeline
from ofplang.schedule.analysis.timing import retime
from ofplang.schedule.model import Activity, Job, Kind, Machine, Mode, Move, Problem, Route, Schedule, Spot, Stage
from ofplang.schedule.testing import Scenario, Trial
from tests.analysis.labs import either, on, plates, washes
from tests.api import lab
from tests.plugins.fakes import delayed


def test_releasing_a_use_of_no_length_leaves_the_use_that_it_touches():
    line = SingleTimeline()
    for span in (11, 28), (28, 28), (28, 30):
        line.book(*span)
    line.release(28, 28)
    assert line.fit(16, 4) == 30


def test_greedy_leaves_delivered_plates_where_they_are():
    """Another plate that rests in the same pool of bays was taken for a later user of them."""
    workflow, environment = lab.workflow(), lab.environment()
    environment["x-routes"].append({"transporter": "arm", "from": "rack", "to": "rack", "duration": 2})
    first = schedule(workflow, environment, document_path=lab.document(2), planner="greedy")
    unbound = {"interface": {"inputs": lab.interface(0, 1)["inputs"]}}
    again = schedule(
        workflow, environment, document_path=lab.at(first.makespan, first.plan) | unbound, planner="greedy"
    )
    assert again.makespan == first.makespan


def test_local_copes_with_a_job_that_is_loaded_into_a_bay_after_another():
    """The second arrival opens a stay that no event of the search stands for."""
    jobs = [{"id": f"job{n}", "interface": lab.interface(n)} for n in range(3)]
    jobs[2] |= {"release": 3, "interface": lab.interface(2) | {"inputs": lab.interface(0)["inputs"]}}
    document = {"jobs": jobs, "activities": []}
    trial = Trial(Scenario({job["id"]: lab.workflow() for job in jobs}, lab.environment(), document))
    start = delayed(trial.problem, 1)
    assert trial.values(trial.solve("local", start=start).schedule) < trial.values(start)


def test_retiming_finds_who_goes_first_over_a_bridge_within_one_instant():
    """Plate 0 crosses to the spot that plate 1 leaves over the same bridge, so the later listed must go first."""
    ways = [(0, 3, 1), (1, 3, 2)]
    activities, moves = [], []
    for plate, (start, bridge, end) in enumerate(ways):
        modes = Mode(0, outputs=(start,)), Mode(0, inputs=(bridge,), outputs=(bridge,)), Mode(0, inputs=(end,))
        moves += [Move(len(activities) + leg, 0, len(activities) + leg + 1, 0, plate) for leg in (0, 1)]
        kinds = Kind.ARRIVAL, Kind.RELAY, Kind.DELIVERY
        activities += [Activity(str(plate), kind, 0, (mode,)) for kind, mode in zip(kinds, modes, strict=True)]
    problem = Problem(
        machines=(Machine("deck"),),
        spots=tuple(Spot(f"deck.s{number}", 0) for number in range(4)),
        routes={trip: (Route(None, 0),) for way in ways for trip in pairwise(way)},
        activities=tuple(activities),
        moves=tuple(moves),
        objects=("0", "1"),
        jobs=(Job(""),),
        objective=(Stage.MAKESPAN,),
    )
    at_once = Schedule(modes=(0,) * 6, starts=(0,) * 6, routes=(Route(None, 0),) * 4, departures=(0,) * 4)
    assert retime(problem, at_once) == at_once


def test_greedy_forms_no_batch_that_draws_more_than_a_full_stock_holds():
    """It booked refills for such a batch without end."""
    spin = on("spinner.*", 50, consumption={"spinner.buffer": 3}) | {"x-batch": 3}
    levels = {"inventories": {"levels": {"spinner": {"buffer": 7}}}}
    scenario = plates(3, {"spin": spin}, bays={"spinner": 3}, stocks={"spinner": 7}, refill=5, document=levels)
    assert sum("x-batched" in entry for entry in scenario.plan("greedy").plan["activities"]) == 2


def test_like_devices_with_no_changeovers_are_pooled_whatever_the_states_of_their_modes():
    heat = either(on("left", 10), on("right", 10, **{"x-state": "hot"}))
    trial = Trial(plates(2, {"heat": heat}))
    assert trial.values(trial.solve("cpsat").schedule) == (16,)


def test_greedy_books_no_refill_in_the_room_that_a_changeover_needs():
    scenario = washes(1, capacity=1, level=0, refill=3)
    scenario.environment["processes"]["wash"]["x-state"] = "warm"
    scenario.environment["devices"][0]["x-changeovers"] = [{"duration": 9}]
    trial = Trial(scenario)
    assert trial.violations(trial.solve("greedy").schedule) == []
