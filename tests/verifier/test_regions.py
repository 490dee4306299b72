"""Decisions and gates. The plans are the scheduler's own, each broken in one way."""

from copy import deepcopy

import pytest

from tests.lowering.gated import branch, find, followed, loop, moved_early, planned, with_document

INTO, GATE, OUT = "Loop/0/Read>Loop/0/@out/p", "gate Loop/0/@out/p", "Loop/0/@out/p>Dry"
DECISION, DATA_GATE = "decision Loop", "gate Loop/@out/exhausted"


@pytest.fixture(scope="module")
def sound():
    """The plate is read by 7, the decision falls at 16, and the plate then goes to the dryer."""
    return planned(loop())


@pytest.fixture
def plan(sound):
    return deepcopy(sound)


def broken(plan, scenario=None):
    return {error.code for error in (scenario or loop()).verify(plan).errors}


def at(time):
    return {"start": time, "end": time}


@pytest.mark.parametrize(
    ("wanted", "change", "rules"),
    [
        (DECISION, {}, set()),
        (DECISION, {"assumed": "yes"}, set()),
        (DECISION, at(15), {"decision"}),
        (DECISION, at(17), {"decision"}),
        (DECISION, {"arm": "continue"}, {"decision"}),
        (DECISION, {"assumed": False}, {"decision"}),
        (DECISION, {"iteration": 1}, {"decision"}),
        (DECISION, {"condition": {"node": ["Loop", 0, "Read"], "port": "go"}}, {"decision"}),
        (GATE, at(15), {"gate"}),
        (GATE, at(17), {"gate"}),
        (GATE, {"end": 17}, {"gate"}),
        (GATE, {"spot": "dryer.s1"}, {"gate"}),
        (GATE, {"node": ["Loop", 1, "@out", "p"]}, {"gate"}),
        (DATA_GATE, at(15), {"gate"}),
        (DATA_GATE, at(25), set()),
        (DATA_GATE, {"spot": "reader.s1"}, {"gate"}),
        (INTO, at(7), {"decision"}),
        (INTO, {"end": 17}, {"duration", "gate", "precedence"}),
        (INTO, {"from_spot": "washer.s1", "to_spot": "washer.s1"}, {"continuity", "gate"}),
        (OUT, {"start": 15, "end": 17}, {"decision", "gate", "precedence"}),
    ],
)
def test_one_entry_is_changed(plan, wanted, change, rules):
    find(plan, wanted).update(change)
    assert broken(plan) == rules


@pytest.mark.parametrize(("wanted", "rule"), [(DECISION, "decision"), (GATE, "gate"), (DATA_GATE, "gate")])
def test_each_is_there_once(plan, wanted, rule):
    entry, entries = find(plan, wanted), plan["activities"]
    assert broken(plan | {"activities": [*entries, entry]}) == {rule}
    assert broken(plan | {"activities": [other for other in entries if other is not entry]}) == {rule}


def test_a_move_may_not_pass_its_gate_by(plan):
    into = find(plan, INTO)
    plan["activities"].remove(into)
    assert "coverage" in broken(plan)
    find(plan, OUT)["arc"]["from"] = into["arc"]["from"]
    assert broken(plan) == {"gate"}


def test_a_step_waits_for_its_decision(plan):
    find(plan, "Loop/0/Judge").update(start=10, end=19)
    for wanted in (DECISION, DATA_GATE):
        find(plan, wanted).update(at(19))
    messages = [error.message for error in loop().verify(plan).errors if error.code == "decision"]
    assert "step Dry (18 to 23) starts before step Loop/0/Judge (10 to 19) has decided it" in messages


def test_no_plate_is_moved_on_a_decision_that_never_comes():
    status = followed(planned(loop()), 10) | {"x-keep-going": True}
    find(status, "Loop/0/Judge").update(status="failed", end=10)
    messages = [error.message for error in with_document(loop(), status).verify(status).errors]
    assert any(message.endswith("Judge (7 to 10), which decides it, is not done") for message in messages)


def test_another_tool_may_move_a_plate_into_a_rounds_gate_before_the_decision_and_may_reserve():
    plan = moved_early()
    plan["activities"].append({"kind": "reservation", "node": ["Loop"], "spots": ["reader.s1"], "start": 0, "end": 16})
    assert broken(plan) == set()
    find(plan, GATE).update(at(9))
    assert broken(plan) == {"gate"}


def test_it_takes_one_leg_to_get_there():
    plan = moved_early()
    first = find(plan, INTO)
    second = deepcopy(first) | {"from_spot": "hotel.s2", "start": 9, "end": 11, "seq": 2}
    first["to_spot"] = "hotel.s2"
    plan["activities"] += [second, {"kind": "relay", "arc": first["arc"], "seq": 1, "spot": "hotel.s2", **at(9)}]
    assert broken(plan) == {"gate"}


def test_history_stays_on_its_side_of_the_gate():
    scenario = with_document(loop(), followed(moved_early(), 19))
    plan = planned(scenario)
    find(plan, OUT)["start"] = 17
    assert broken(plan, scenario) == {"history"}
    scenario = with_document(loop(), followed(planned(loop()), 19))
    plan = planned(scenario)
    find(plan, INTO).update(at(7))
    assert broken(plan, scenario) == {"history"}


def test_the_expansion_is_the_documents_or_what_its_values_decide():
    status = followed(planned(branch()), 7)
    find(status, "Read")["x-outputs"] = {"go": False}
    scenario = with_document(branch(), status)
    plan = planned(scenario)
    assert plan["expansion"] == {"arms": [{"node": ["Wash"], "arm": "else"}]}
    assert broken(plan | {"expansion": {}}, scenario) == set()
    assert broken(plan | {"expansion": {"arms": [{"node": ["Wash"], "arm": "then"}]}}, scenario) == {"echo"}
