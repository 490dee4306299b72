"""`x-keep-going` and its companions in `schedule` and `verify`, on documents written as a user would."""

import copy

import pytest

from ofplang.schedule import derived_holds, schedule, verify
from ofplang.schedule.views import summarize
from tests.live import lab

PLANNERS = ["greedy", "local", "cpsat", "mip"]
ONE_READER = lab.environment(readers=["reader1"])
SHORT = lab.workflow({"Add": "dispense", "Read": "read"})


def plan_of(document, workflow=SHORT, environment=ONE_READER, planner="cpsat"):
    report = schedule(workflow, environment, document_path=document, planner=planner, max_time_seconds=1)
    assert report.ok and "planner_failed" not in codes(report), report.diagnostics
    return report.plan


def codes(report):
    return [found.code for found in report.diagnostics]


def failed_at(node, document, **files):
    """The first plan has been followed until that step fails."""
    status = plan_of(document, **files, planner="greedy")
    failing = next(entry for entry in status["activities"] if entry.get("node") == node)
    status["now"] = now = failing["start"] + 1
    for entry in status["activities"]:
        if entry["start"] < now:
            entry["status"] = "completed" if entry["end"] <= now else "running"
    failing.update(status="failed", end=now)
    return status | {"x-keep-going": True}


def steps(plan, status):
    listed = (entry for entry in plan["activities"] if "node" in entry and entry.get("status", "pending") == status)
    return {"/".join(map(str, entry["node"])) for entry in listed}


def stamping():
    """One source plate is stamped onto each plate in turn, and all the readings are then summed."""
    workflow, environment = lab.workflow({"Read": "read"}), lab.environment()
    processes, plate = workflow["processes"], {"type": "Plate", "phase": "data"}
    two, number = {"plate": plate, "source": plate}, {"type": "Float", "phase": "data"}
    processes["stamp"] = {"kind": "atomic", "inputs": two, "outputs": two, "behavior": ["object_identity_map"]}
    processes["read"]["outputs"] = {"plate": plate, "signal": number}
    processes["fit"] = {"kind": "atomic", "inputs": {"a": number}, "outputs": {}}
    processes["total"] = {"kind": "atomic", "inputs": {"a": number, "b": number}, "outputs": {}}
    nodes = []
    for name, source in (("A", "inputs.source"), ("B", "StampA.source")):
        state = {"plate": {"from": f"inputs.{name.lower()}"}, "source": {"from": source}}
        nodes.append({"id": f"Stamp{name}", "process": "stamp", "state": state})
        nodes.append({"id": f"Read{name}", "process": "read", "state": {"plate": {"from": f"Stamp{name}.plate"}}})
        nodes.append({"id": f"Fit{name}", "process": "fit", "bind": {"a": {"from": f"Read{name}.signal"}}})
    nodes.append(
        {"id": "Total", "process": "total", "bind": {"a": {"from": "ReadA.signal"}, "b": {"from": "ReadB.signal"}}}
    )
    ports, returns = (
        dict.fromkeys(("a", "b", "source"), plate),
        {"a": "ReadA.plate", "b": "ReadB.plate", "source": "StampB.source"},
    )
    body = {"nodes": nodes, "returns": {port: {"from": origin} for port, origin in returns.items()}}
    processes["main"] = {"kind": "composite", "inputs": ports, "outputs": ports, "body": body}
    del processes["assay"]
    spots = {"plate": "incubator.s0", "source": "incubator.s1"}
    stamp = {"devices": ["incubator"], "duration": 30, "input_spots": spots, "output_spots": spots}
    environment["processes"] |= {"stamp": {"modes": [stamp]}} | {
        name: {"modes": [{"duration": 5}]} for name in ("fit", "total")
    }
    bays = {"a": "hotel.s0", "b": "hotel.s1", "source": "hotel.s2"}
    document = {"interface": {"inputs": bays, "outputs": bays}, "activities": []}
    return document, {"workflow": workflow, "environment": environment}


@pytest.mark.parametrize("planner", PLANNERS)
def test_every_planner_plans_up_to_where_plates_may_wait(planner):
    """The reader is taken for good. One more plate fits on the dispenser, and the last stays in the hotel."""
    plan = plan_of(failed_at(["Each", 0, "Read"], lab.plates(3)), planner=planner)
    assert steps(plan, "cancelled") == {"Each/1/Read", "Each/2/Add", "Each/2/Read"}
    waiting = [(entry["object"], entry["spot"]) for entry in plan["meta"]["blocked"]]
    assert waiting == [("plates[1]", "dispenser.stage"), ("plates[2]", "hotel.s2")]
    assert {"spot": "reader1.stage", "since": plan["now"]} in derived_holds(plan)


def test_blocked_work_is_planned_again_once_the_failure_is_taken_out():
    plan = plan_of(failed_at(["Each", 0, "Read"], lab.plates(3)))
    plan["activities"] = [entry for entry in plan["activities"] if entry.get("status") != "failed"]
    assert not steps(plan_of(plan), "cancelled")


def test_no_plate_waits_where_the_failed_one_must_go_next():
    """On the dispenser it would want the washer, whose failed plate wants the dispenser."""
    workflow = lab.workflow({"Add": "dispense", "Wash": "wash", "Stop": "dispense"})
    status = failed_at(["Each", 0, "Wash"], lab.plates(2), workflow=workflow)
    assert "Each/1/Add" in steps(plan_of(status, workflow), "cancelled")


def test_no_plate_waits_on_an_instrument_before_other_work_has_had_it():
    workflow = lab.workflow({"Add": "dispense", "Read": "read"})
    down = {"x-keep-going": True, "x-downtime": [{"machine": "reader1"}], "x-skipped": [{"node": ["Each", 2, "Read"]}]}
    plan = plan_of(lab.plates(3, **down), workflow)
    adds = sorted(
        (entry["start"], entry["node"][1]) for entry in plan["activities"] if "node" in entry and "status" not in entry
    )
    assert [plate for _, plate in adds] == [2, 0]


def test_a_failure_stops_what_reads_its_result_and_a_removal_drops_only_what_has_nothing_else():
    document, files = stamping()
    status = failed_at(["ReadA"], document, **files)
    assert steps(plan_of(status, **files), "cancelled") == {"FitA", "Total"}
    assert steps(plan_of(status | {"x-removed": [{"object": "a"}]}, **files), "cancelled") == {"FitA"}


def test_a_step_that_needs_a_removed_plate_waits_until_a_person_skips_it():
    document, files = stamping()
    document |= {"x-keep-going": True, "x-removed": [{"object": "a"}]}
    plan = plan_of(document, **files)
    assert {entry["cause"] for entry in plan["meta"]["blocked"]} == {"StampA needs a, which is gone"}
    assert steps(plan_of(plan | {"x-skipped": [{"node": ["StampA"]}]}, **files), "pending") == {
        "StampB",
        "ReadB",
        "FitB",
        "Total",
    }


@pytest.mark.parametrize(
    ("sections", "code"),
    [
        ({"x-removed": [{"object": "plates[0]"}]}, "missing_required_field"),
        ({"x-keep-going": True, "x-removed": [{"object": "plates[7]"}]}, "unknown_object"),
        ({"x-keep-going": "perhaps"}, "wrong_type"),
        ({"x-skipped": [{"node": ["Each", 0, "Raed"]}]}, "status_node_unknown"),
        ({"x-skipped": [{"node": ["Each", 0, "Read"], "job": "a"}]}, "unknown_job"),
        ({"x-no-refills": ["wahser"]}, "unknown_device"),
    ],
)
def test_a_bad_entry_is_refused_with_its_place(sections, code):
    (fault,) = schedule(SHORT, ONE_READER, document_path=lab.plates(2, **sections)).diagnostics
    assert (fault.code, fault.path.startswith("x-")) == (code, True)


def test_a_step_that_uses_a_plate_up_cannot_be_skipped():
    workflow = copy.deepcopy(SHORT)
    del workflow["processes"]["read"]["objects"]
    document = lab.plates(1, **{"x-skipped": [{"node": ["Each", 0, "Read"]}]})
    assert codes(schedule(workflow, ONE_READER, document_path=document)) == ["step_not_skippable"]


def unblock(plan, *nodes, start):
    """Plan some blocked steps and the moves to them after all, from that time."""
    for node in nodes:
        move = next(entry for entry in plan["activities"] if entry.get("arc", {}).get("to", {}).get("node") == node)
        step = next(entry for entry in plan["activities"] if entry.get("node") == node)
        for entry, length in ((move, 10), (step, 60 if node[2] == "Read" else 20)):
            del entry["status"], entry["x-blocked"]
            entry.update(start=start, end=(start := start + length))


def broken(plan, document, environment=ONE_READER, workflow=SHORT):
    plan.pop("objective", None)
    return {fault.code for fault in verify(plan, workflow, environment, document_path=document).errors}


def test_the_verifier_holds_the_spots_of_failed_and_of_waiting_plates():
    status = failed_at(["Each", 0, "Read"], lab.plates(3))
    plan = plan_of(status)
    assert broken(copy.deepcopy(plan), status) == set()
    for node, spot in ((["Each", 1, "Read"], "reader1.stage"), (["Each", 2, "Add"], "dispenser.stage")):
        unblock(wrong := copy.deepcopy(plan), node, start=5000)
        wrong["meta"]["blocked"].append({"object": f"plates[{node[1]}]", "spot": spot})
        assert broken(wrong, status) == {"spot_exclusion"}


def test_the_verifier_wants_to_hear_of_every_plate_that_waits_and_of_the_key_itself():
    status = failed_at(["Each", 0, "Read"], lab.plates(3))
    plan = plan_of(status)
    assert broken(plan | {"meta": {"blocked": plan["meta"]["blocked"][1:]}}, status) == {"waiting"}
    assert broken({key: value for key, value in plan.items() if key != "x-keep-going"}, status) == {"echo"}


def test_the_verifier_rejects_work_after_a_failure_and_work_cancelled_for_nothing():
    status = failed_at(["Each", 0, "Add"], lab.plates(1))
    unblock(plan := plan_of(status), ["Each", 0, "Read"], start=5000)
    assert "blocked" in broken(plan, status)
    down = lab.plates(1, **{"x-keep-going": True, "x-downtime": [{"machine": "reader1"}]})
    plan = plan_of(down)
    del down["x-downtime"]
    assert broken(plan, down) == {"blocked"}


def test_the_verifier_rejects_a_plate_left_where_its_time_runs():
    down = lab.plates(1, **{"x-keep-going": True, "x-downtime": [{"machine": "reader1"}]})
    plan, limited = plan_of(down), copy.deepcopy(ONE_READER)
    limited["processes"]["dispense"]["x-max-wait"] = 50
    assert broken(plan, down, limited) == {"waiting"}
    gap = {"x-gaps": [{"from": "Each/*/Add", "to": "Each/*/Read", "max": 50}]}
    assert broken(plan | gap, down | gap) == {"waiting"}


def test_overdue_work_keeps_its_machines_and_a_barred_refill_is_not_planned():
    status = failed_at(["Each", 0, "Add"], lab.plates(1))
    next(entry for entry in status["activities"] if entry.get("status") == "failed").update(
        {"status": "running", "x-overdue": True}
    )
    assert steps(plan_of(status), "cancelled") == {"Each/0/Read"}
    workflow, barred = lab.workflow({"Wash": "wash"}), {"x-keep-going": True, "x-no-refills": ["washer"]}
    assert steps(plan_of(lab.plates(3, **barred), workflow), "cancelled") == {"Each/2/Wash"}
    assert broken(plan_of(lab.plates(3), workflow) | barred, lab.plates(3, **barred), workflow=workflow) == {"refill"}


def test_the_verifier_wants_to_hear_of_a_limit_that_is_left_running_and_takes_no_miss_for_rounding():
    gap = {"x-gaps": [{"from": "Each/*/Add", "to": "Each/*/Read", "max": 500}]}
    status = failed_at(["Each", 0, "Add"], lab.plates(1, **gap))
    next(entry for entry in status["activities"] if entry.get("status") == "failed")["status"] = "completed"
    down = status | {"x-downtime": [{"machine": "reader1"}]}
    plan = plan_of(down)
    assert broken(plan | {"meta": {"blocked": plan["meta"]["blocked"]}}, down) == {"waiting"}
    late = status | {"now": 5000}
    plan = plan_of(late)
    plan["meta"] = {"within_rounding": plan["meta"]["limits_missed"]}
    assert (broken(plan, late), len(summarize(plan)["limits_missed"])) == ({"gap"}, 1)
