"""Gates and decisions in the plans that we write, and in the documents that we read."""

from copy import deepcopy
from dataclasses import replace

import pytest

from ofplang.schedule import derived_holds
from tests.lowering.gated import (
    branch,
    find,
    followed,
    lines,
    loop,
    moved_early,
    name,
    planned,
    scenario_of,
    with_document,
)
from tests.workflow.building import PLATE, composite, node

ELSE = {"arms": [{"node": ["Wash"], "arm": "else"}]}
AGAIN = {"loops": [{"node": ["Loop"], "count": 2, "ended": False}]}


def errors(scenario):
    return [(found.code, found.path) for found in scenario.plan("greedy").diagnostics if found.is_error]


def path_to(status, wanted):
    return f"activities[{status['activities'].index(find(status, wanted))}]"


def two_jobs():
    """Each takes a plate of its own through `branch`."""
    lone = branch()
    bays = {"a": {"p": "hotel.s1"}, "b": {"p": "hotel.s2"}}
    jobs = [{"id": job, "interface": {"inputs": bay, "outputs": bay}} for job, bay in bays.items()]
    workflows = dict.fromkeys(bays, lone.workflows[None])
    return replace(lone, workflows=workflows, document={"jobs": jobs, "activities": []})


def test_a_gate_lies_where_and_when_the_plate_leaves():
    plan = planned(branch())
    assert lines(plan, since=7) == [
        "7-7 decision Wash",
        "7-9 Read>Wash reader washer ?",
        "9-14 Wash ?",
        "14-14 Wash>Wash/@out/p washer washer ?",
        "14-14 gate Wash/@out/p washer",
        "14-16 Wash/@out/p>Dry washer dryer ?",
        "16-21 Dry",
        "21-23 Dry> dryer hotel",
    ]
    outcome = {"arm": "then", "assumed": True, "condition": {"node": ["Read"], "port": "go"}}
    assert find(plan, "decision Wash") == {"kind": "decision", "start": 7, "end": 7, "node": ["Wash"], **outcome}


def test_a_loop_has_a_decision_after_each_round_that_is_assumed_and_after_its_last():
    def decisions(scenario, **sections):
        entries = planned(with_document(scenario, scenario.document, **sections))["activities"]
        return [(one["start"], one["iteration"], one["arm"], one["assumed"]) for one in entries if "arm" in one]

    assumed = {"x-assume": [{"node": "Loop", "count": 2}]}
    assert decisions(loop(), **assumed) == [(16, 0, "continue", True), (30, 1, "exit", True)]
    assert decisions(loop(), expansion=AGAIN) == [(30, 1, "exit", True)]
    assert decisions(loop(most=1)) == [(16, 0, "exit", False)]


def test_the_pending_moves_of_an_outcome_that_was_not_taken_are_passed_over():
    status = followed(planned(branch()), 7)
    assert lines(planned(with_document(branch(), status, expansion=ELSE)), since=7)[:3] == [
        "7-7 Read>Wash/@out/p reader reader",
        "7-7 gate Wash/@out/p reader",
        "7-9 Wash/@out/p>Dry reader dryer",
    ]


def test_gates_decisions_and_reservations_are_never_read_back():
    status = followed(planned(branch()), 15)
    expected = planned(with_document(branch(), status))
    find(status, "gate Wash/@out/p").update(status="failed", spot="nowhere.s1", start=99, end=99)
    find(status, "decision Wash").update(arm="else", assumed=False, status="completed")
    status["activities"].append({"kind": "reservation", "node": ["Wash"], "spots": ["dryer.s1"], "start": 0, "end": 99})
    assert planned(with_document(branch(), status)) == expected


@pytest.mark.parametrize("keeps_pending_work", [True, False])
def test_a_plate_that_was_moved_into_a_gate_goes_on_from_there_whatever_is_decided(keeps_pending_work):
    status = followed(moved_early(), 16)
    status["activities"] = [entry for entry in status["activities"] if keeps_pending_work or "status" in entry]
    assert lines(planned(with_document(loop(), status, expansion=AGAIN)), since=7)[:4] == [
        "7-9 Loop/0/Read>Loop/0/@out/p reader washer completed",
        "7-16 Loop/0/Judge completed",
        "16-16 gate Loop/0/@out/p washer",
        "16-18 Loop/0/@out/p>Loop/1/Read washer reader",
    ]


@pytest.mark.parametrize("planner", ["greedy", "cpsat"])
def test_it_waits_there_for_the_decision(planner):
    plan = planned(with_document(loop(), followed(moved_early(), 10)), planner)
    assert "16-18 Loop/0/@out/p>Dry washer dryer ?" in lines(plan)


def test_a_move_from_step_to_step_that_was_made_before_the_decision_leads_into_the_gate():
    status = followed(planned(loop()), 10)
    move = find(status, "Loop/0/@out/p>Dry")
    move.update(status="completed", start=7, end=9)
    move["arc"]["from"] = {"node": ["Loop", 0, "Read"], "port": "p"}
    status["activities"] = [entry for entry in status["activities"] if "status" in entry]
    moves = [line for line in lines(planned(with_document(loop(), status)), since=7) if "@out/p" in line]
    assert moves == [
        "7-9 Loop/0/Read>Loop/0/@out/p reader dryer completed",
        "16-16 gate Loop/0/@out/p dryer",
        "16-16 Loop/0/@out/p>Dry dryer dryer ?",
    ]
    assert "16-18 Loop/0/@out/p>Loop/1/Read dryer reader" in lines(
        planned(with_document(loop(), status, expansion=AGAIN))
    )


def test_a_hand_off_into_a_gate_keeps_its_time_and_does_not_end_the_plates_wait():
    scenario = loop()
    scenario.environment["processes"]["read"]["x-max-wait"] = 9
    status = followed(planned(scenario), 19)
    find(status, "Loop/0/Read>Loop/0/@out/p").update(start=7, end=7)
    find(status, "Loop/0/@out/p>Dry").update(start=17, end=19)
    del find(status, "Dry")["status"]
    plan = planned(with_document(scenario, status))
    assert "7-7 Loop/0/Read>Loop/0/@out/p reader reader completed" in lines(plan)
    assert [miss["actual"] for miss in plan["meta"]["limits_missed"]] == [10]


def test_a_stop_that_is_quicker_than_the_direct_route_is_the_gates_spot():
    scenario = branch()
    scenario.environment["transports"] = [{"transporter": "arm", "from": "washer.s1", "to": "dryer.s1", "duration": 9}]
    assert lines(planned(scenario, "cpsat"), since=14)[:3] == [
        "14-16 Wash>Wash/@out/p washer reader ?",
        "16-16 gate Wash/@out/p reader",
        "16-18 Wash/@out/p>Dry reader dryer ?",
    ]


def test_relays_come_after_the_gate():
    scenario = branch()
    rows = [
        {"transporter": "arm", "between": ["hotel", other], "duration": 2} for other in ("reader", "washer", "dryer")
    ]
    scenario.environment["x-routes"] = rows
    scenario = replace(scenario, settings=scenario.settings._replace(max_transport_legs=2))
    plan = planned(with_document(scenario, followed(planned(scenario), 18)))
    assert lines(plan, since=16)[:5] == [
        "16-16 Wash>Wash/@out/p washer washer completed",
        "16-16 gate Wash/@out/p washer",
        "16-18 Wash/@out/p>Dry washer hotel completed",
        "18-18 relay Wash/@out/p>Dry hotel completed",
        "18-20 Wash/@out/p>Dry hotel dryer ?",
    ]
    assert [entry["seq"] for entry in plan["activities"] if name(entry).endswith("@out/p>Dry")] == [0, 1, 2]


def test_a_plate_that_skips_the_arms_step_still_passes_the_gate():
    scenario = branch()
    scenario.document["x-skipped"] = [{"node": ["Wash"]}]
    assert lines(planned(scenario), since=7)[1:4] == [
        "7-7 Read>Wash/@out/p reader reader ?",
        "7-7 gate Wash/@out/p reader",
        "7-9 Wash/@out/p>Dry reader dryer ?",
    ]


def test_blocked_moves_are_split_too_and_their_decision_never_comes():
    status = followed(planned(loop()), 10) | {"x-keep-going": True}
    find(status, "Loop/0/Judge").update(status="failed", end=10)
    plan = planned(with_document(loop(), status))
    assert [line for line in lines(plan) if "@out/p" in line or "decision" in line] == [
        "10-10 Loop/0/Read>Loop/0/@out/p reader reader cancelled blocked",
        "10-10 gate Loop/0/@out/p reader",
        "10-10 Loop/0/@out/p>Dry reader dryer cancelled blocked",
    ]
    assert lines(planned(with_document(loop(), plan))) == lines(plan)


def test_a_stopped_job_holds_the_spot_of_the_gate_that_it_has_reached_and_no_other():
    status = followed(moved_early(), 10)
    find(status, "Loop/0/Judge").update(status="failed", end=10)
    assert derived_holds(status) == [{"spot": "washer.s1", "since": 9}]
    status = followed(planned(loop()), 20)
    find(status, "Dry").update(status="failed", end=20)
    assert derived_holds(status) == [{"spot": "dryer.s1", "since": 20}]


def test_a_cancelled_hand_off_stops_its_job():
    status = planned(two_jobs())
    next(one for one in status["activities"] if name(one) == "Wash>Wash/@out/p" and one["job"] == "b")["status"] = (
        "cancelled"
    )
    plan = planned(with_document(two_jobs(), status, now=0))
    assert {one.get("status") for one in plan["activities"] if one["job"] == "b" and one["kind"] != "gate"} == {
        "cancelled"
    }


@pytest.mark.parametrize(
    ("change", "code", "at"),
    [
        ({"from_spot": "dryer.s1", "to_spot": "dryer.s1"}, "broken_transport_chain", ""),
        ({"start": 12, "end": 12}, "status_time_inconsistent", ".start"),
        ({"end": 99}, "status_time_inconsistent", ".end"),
    ],
)
def test_a_hand_off_that_cannot_have_happened_is_refused_at_its_place(change, code, at):
    status = followed(planned(branch()), 15)
    find(status, "Wash>Wash/@out/p").update(change)
    assert (code, path_to(status, "Wash>Wash/@out/p") + at) in errors(with_document(branch(), status))


def test_a_move_through_a_gate_that_is_not_on_its_arc_is_refused():
    status = followed(planned(branch()), 15)
    into = path_to(status, "Wash>Wash/@out/p")
    find(status, "Wash>Wash/@out/p")["arc"]["to"]["node"][0] = "Dry"
    find(status, "Wash/@out/p>Dry")["arc"]["from"]["node"][0] = "Dry"
    assert errors(with_document(branch(), status)) == [("status_arc_unknown", f"{into}.arc")]


def test_moves_out_of_a_gate_that_nothing_leads_to_are_refused_even_in_a_circle():
    status = followed(planned(branch()), 15)
    status["activities"].remove(find(status, "Wash>Wash/@out/p"))
    move, at = find(status, "Wash/@out/p>Dry"), path_to(status, "Wash/@out/p>Dry")
    assert errors(with_document(branch(), status)) == [("status_arc_unknown", f"{at}.arc")]
    move["arc"]["to"] = deepcopy(move["arc"]["from"])
    assert errors(with_document(branch(), status)) == [("status_arc_unknown", f"{at}.arc")]


def test_another_tools_fingerprint_is_echoed_until_a_reading_changes_the_graph():
    status = followed(planned(two_jobs()), 7)
    assert not any("fingerprint" in job for job in status["jobs"])
    for job in status["jobs"]:
        job["fingerprint"] = "0123456789abcdef"
    read = find(status, "Read")
    read["x-outputs"] = {"go": False}
    jobs = {job["id"]: job for job in planned(with_document(two_jobs(), status))["jobs"]}
    decided = jobs.pop(read["job"])
    assert (decided["expansion"], decided.get("fingerprint")) == (ELSE, None)
    assert [job["fingerprint"] for job in jobs.values()] == ["0123456789abcdef"]


def test_a_fold_has_a_gate_for_the_plate_that_it_carries_and_none_for_data():
    carried = PLATE | {"x": "Float"}
    wash = node("Wash", "wash", state={"p": "inputs.p"})
    body = composite(carried | {"dose": "Float"}, carried, [wash], p="Wash.p", x="inputs.dose")
    fold = node("Fold", "body", kind="fold", carry={"p": "Read.p", "x": "Read.x"}, each={"dose": "Read.xs"})
    plan = planned(scenario_of([node("Read", "read", state={"p": "inputs.p"}), fold], "Fold", body=body))
    assert [name(entry) for entry in plan["activities"] if entry["kind"] == "gate"] == ["gate Fold/@out/p"]
    assert find(plan, "decision Fold")["length"] == 1
