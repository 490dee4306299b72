"""Each proof that there is no schedule: what it says, and that it is silent just short of the truth."""

import pytest

from ofplang.schedule.analysis import walk
from ofplang.schedule.analysis.blockages import entry_clash
from ofplang.schedule.analysis.pools import pool
from ofplang.schedule.analysis.shortages import crowded_outputs, exhausted_stocks, hopeless_deadlines, shortages
from ofplang.schedule.analysis.untimed import UntimedState
from ofplang.schedule.analysis.walk import Walk, deadlock
from ofplang.schedule.testing import Scenario
from tests.analysis.labs import (
    ASSAY,
    changed,
    environment,
    jobs,
    later,
    on,
    plates,
    problem_of,
    resting,
    round_trips,
    said,
    washes,
    workflow,
)
from tests.workflow.building import PLATE, PLATES, atomic, composite, node


def ending_on(*spots):
    return {"interface": round_trips(range(len(spots))) | {"outputs": {"ps": list(spots)}}}


def swap():
    """Two plates each want the spot of the other."""
    interface = {"inputs": {"ps": ["washer.s0"]}, "outputs": {"ps": ["hotel.s0"]}}
    terms = {"a": {"interface": interface}, "b": {"interface": round_trips([1]) | {"inputs": {"ps": ["reader.s0"]}}}}
    return jobs({"a": "read", "b": "wash"}, ASSAY, terms=terms)


def in_two_rounds(count):
    """The workflow lists every wash before any read, so the walk must take most of its turns out of order."""
    nodes = [
        node("Wash", "wash", kind="map", each={"p": "inputs.ps"}),
        node("Read", "read", kind="map", each={"p": "Wash.p"}),
    ]
    flow = workflow(
        dict.fromkeys(ASSAY, atomic(PLATE, PLATE)) | {"main": composite(PLATES, PLATES, nodes, ps="Read.p")}
    )
    document = {"interface": round_trips(range(count)), "activities": []}
    return Scenario({None: flow}, environment(ASSAY, {"hotel": count}), document)


def test_a_stock_that_nothing_refills_must_cover_the_work():
    assert exhausted_stocks(problem_of(washes(3, capacity=5, level=3, refill=None))) == []
    assert exhausted_stocks(problem_of(washes(3, capacity=5, level=2))) == []
    assert said(exhausted_stocks(problem_of(washes(3, capacity=5, level=2, refill=None)))) == [
        "stock_cannot_last: washer.buffer holds 2, the work left draws at least 3, and no replenisher refills washer: "
        "raise its level, or add a row to `replenishments`"
    ]


def test_nobody_is_told_to_raise_a_level_above_its_capacity():
    (finding,) = exhausted_stocks(problem_of(washes(3, capacity=2, level=2, refill=None)))
    assert finding.message.endswith("refills washer: add a row to `replenishments`")


def test_outputs_need_a_spot_each_and_are_named_with_their_jobs():
    def unbound(count):
        scenario = jobs(dict.fromkeys("abc"[:count], "wash"), {"wash": on("washer", 10)}, bays={"rack": 1})
        for entry in scenario.document["jobs"]:
            del entry["interface"]["outputs"]
        ways = [("hotel", "washer"), ("washer", "rack")]
        scenario.environment["x-routes"] = [{"transporter": "arm0", "from": p, "to": q, "duration": 2} for p, q in ways]
        return problem_of(scenario)

    assert crowded_outputs(unbound(2)) == []
    (finding,) = crowded_outputs(unbound(3))
    assert finding.message.startswith(
        "3 final outputs (ps[0] of job a, ps[0] of job b and ps[0] of job c) can only come to rest on 2 spots "
        "(washer.s0 and rack.s0)"
    )


def test_a_hopeless_deadline_is_said_once_of_the_job_that_misses_it_most():
    scenario = jobs({"a": "read", "b": "wash read", "c": "wash"}, ASSAY)
    assert hopeless_deadlines(problem_of(changed(scenario, {"x-deadline": 36}))) == []
    assert said(hopeless_deadlines(problem_of(changed(scenario, {"x-deadline": 20})))) == [
        "limits_conflict: no plan keeps the deadline of 20: even with the laboratory to itself, job b cannot end "
        "before 36"
    ]


def test_a_deadline_proves_nothing_on_a_replan():
    assert hopeless_deadlines(problem_of(changed(later(plates(1, ASSAY), 5), {"x-deadline": 20}))) == []


def test_a_gap_must_leave_time_for_the_work_between_its_steps():
    """Two moves and the read lie between the two washes."""

    def findings(most, **sections):
        gaps = {"x-gaps": [{"from": "Each/*/Wash", "to": "Each/*/Wash2", "max": most}]}
        return said(shortages(problem_of(plates(3, ASSAY, "wash read wash", document=gaps | sections))))

    assert findings(24) == findings(23, now=1) == []
    (message,) = findings(23)
    assert message.startswith("limits_conflict: no plan keeps the gap of at most 23 ")
    assert message.endswith("what must happen in between takes at least 24")


def test_a_step_needs_one_of_its_machines_in_service():
    def findings(*downtime):
        document = {"x-downtime": [{"machine": machine, "start": start} for machine, start in downtime]}
        return said(shortages(problem_of(plates(3, {"read": on("left right", 20)}, document=document))))

    assert findings(("left", 0)) == findings(("left", 0), ("right", 100)) == []
    assert findings(("left", 0), ("right", 0)) == [
        "infeasible: left and right are out of service, and nothing else can run Each/0/Read and 2 others: "
        "give the downtime an `end`"
    ]


def test_plates_cannot_trade_places():
    assert said(deadlock(problem_of(swap()))) == [
        "objects_deadlocked: every order gets stuck; at best, ps[0] of job a waits for reader.s0, which holds ps[0] of "
        "job b; ps[0] of job b waits for washer.s0, which holds ps[0] of job a: give hotel `x-parking: true`, so "
        "that an Object can wait there, or plan fewer Objects at once"
    ]


def test_an_output_may_rest_on_an_instrument_only_once_the_others_are_through():
    assert deadlock(problem_of(plates(2, ASSAY, document=ending_on("reader.s0", "hotel.s1")))) == []
    (finding,) = deadlock(problem_of(plates(2, ASSAY, "wash read wash", document=ending_on("reader.s0", "washer.s0"))))
    assert "which holds the finished ps[" in finding.message
    assert finding.message.endswith("bind the outputs to spots that no step needs")


def test_a_failed_plate_on_the_only_reader_is_named_once_however_many_wait():
    """Far too many plates for the walk to try every order."""
    scenario = later(jobs({"a": "read", "b": "wash read"}, ASSAY, each=60, terms={"b": {"release": 5}}), 5)
    (running,) = [entry for entry in scenario.document["activities"] if entry.get("status") == "running"]
    running |= {"status": "failed", "end": 5}
    (finding,) = deadlock(problem_of(scenario))
    assert finding.message == (
        "reader.s0 holds the p from failed step Each/0/Read of stopped job a, and is the only place for Each/0/Read of "
        "job b and 59 others: clear it, or take that work out"
    )
    assert finding.culprit == ("spot", "reader.s0")


def test_a_hold_blocks_only_work_that_has_no_other_spot_or_time():
    def held(*holds):
        occupied = [{"spot": spot, "since": since} for spot, since in holds]
        scenario = plates(1, {"bake": resting("oven.*", 50)}, bays={"oven": 2}, document={"occupied": occupied})
        return [finding.culprit.name for finding in deadlock(problem_of(scenario))]

    assert held(("oven.s0", 0)) == []
    assert held(("oven.s0", 0), ("oven.s1", 100)) == []
    assert held(("oven.s0", 0), ("oven.s1", 0)) == ["oven.s0"]
    assert held(("hotel.s0", 1000)) == ["hotel.s0"]


def test_a_plate_cannot_start_where_something_else_is():
    scenario = plates(1, ASSAY, document={"occupied": [{"spot": "hotel.s0", "since": 0}]})
    assert said(deadlock(problem_of(scenario))) == [
        "objects_deadlocked: ps[0] starts on hotel.s0, which already holds what `occupied` puts there from 0: "
        "move one of them"
    ]


@pytest.mark.parametrize(("release", "clashes"), [(1, True), (2, False)])
def test_entry_material_needs_its_spot_cleared_first(release, clashes):
    loaded = {"release": release, "interface": round_trips([1]) | {"inputs": {"ps": ["hotel.s0"]}}}
    clash = entry_clash(problem_of(jobs({"a": "wash", "b": "wash"}, ASSAY, terms={"b": loaded})))
    assert bool(clash) == clashes
    assert not clash or clash.message.startswith(
        "ps[0] of job b appears on hotel.s0 at 1, and ps[0] of job a cannot be off it before 2"
    )


def reads_between_services(free, first=50, wait=0):
    """With no waiting, three reads need the reader from 12 to 104, but for two washes of 10."""
    processes = {name: process | {"x-max-wait": wait} for name, process in ASSAY.items()}
    service = {"machine": "reader", "start": first, "end": first + 30, "every": 30 + free}
    return plates(1, processes, "wash read " * 3, document={"x-downtime": [service]})


def test_work_that_limits_tie_together_must_fit_between_two_spans_of_downtime():
    assert said(shortages(problem_of(reads_between_services(free=91)))) == [
        "limits_conflict: no plan keeps these limits together: the longest wait of 0 at wash and the longest wait of 0 "
        "at read while reader has its downtime"
    ]


@pytest.mark.parametrize(
    "terms",
    [
        pytest.param({"free": 92}, id="it just fits"),
        pytest.param({"free": 91, "first": 104}, id="it is over before the first span"),
        pytest.param({"free": 91, "wait": 20}, id="the plate waits on the washer"),
    ],
)
def test_tied_work_that_fits_somewhere_is_planned(terms):
    assert reads_between_services(**terms).plan("cpsat").outcome == "optimal"


def test_on_a_replan_no_limit_ties_work_together():
    assert shortages(problem_of(changed(reads_between_services(free=91), {"now": 1}))) == []


def test_a_walk_that_is_stopped_refuses_nothing():
    assert deadlock(problem_of(swap()), should_stop=lambda: True) == []


def test_a_walk_that_runs_out_of_work_refuses_nothing(monkeypatch):
    """Eight more plates make too many orders of the same dead end for a small allowance."""
    scenario = plates(
        10,
        ASSAY,
        "wash read wash",
        document=ending_on("reader.s0", "washer.s0", *round_trips(range(2, 10))["inputs"]["ps"]),
    )
    monkeypatch.setattr(walk, "_SPARE_WORK", 100)
    assert deadlock(problem_of(scenario)) == []


def test_a_walk_that_never_turns_back_still_heeds_a_stop_and_its_allowance(monkeypatch):
    problem, taken = problem_of(in_two_rounds(200)), []
    take = UntimedState.take
    monkeypatch.setattr(UntimedState, "take", lambda state, action: (taken.append(action), take(state, action)))
    assert deadlock(problem, should_stop=lambda: len(taken) >= 210) == []
    assert len(taken) == 210
    taken.clear()
    monkeypatch.setattr(walk, "_SPARE_WORK", 50 - 4 * (len(problem.activities) + len(problem.moves)))
    assert deadlock(problem) == []
    assert len(taken) < 400


def test_one_dead_end_does_not_make_every_later_turn_take_a_fingerprint(monkeypatch):
    """A fingerprint takes linear time. Two plates that enter from opposite ends make the walk turn back at once."""
    counts = []
    fingerprint = UntimedState.fingerprint
    monkeypatch.setattr(UntimedState, "fingerprint", lambda state: (counts.append(1), fingerprint(state))[1])

    def fingerprints(others):
        processes = ASSAY | {"scan": on("scanner", 5)}
        steps = {"a": "wash read", "b": "read wash"} | {f"c{index}": "scan" for index in range(others)}
        pooled = pool(problem_of(jobs(steps, processes)))
        crossing = [0, 4, 1, 5, 2, 6, 3, 7]
        counts.clear()
        order = Walk(pooled, [*crossing, *range(8, len(pooled.problem.activities))], is_strict=False)
        assert order.search(thorough=False, should_stop=lambda: False)
        return len(counts)

    assert 0 < fingerprints(2) == fingerprints(30)
