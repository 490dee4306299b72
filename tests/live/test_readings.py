"""Values reach the steps that read them, and a report is held against the ports' types."""

import math
import re
from functools import reduce
from pathlib import Path

import pytest
import yaml

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.live.executors import Report, StepReport
from ofplang.schedule.live.replanning.proposals import Submit
from ofplang.schedule.live.replanning.revising import Redo, Skip
from ofplang.schedule.live.service.reports import Claim, claim
from ofplang.schedule.live.state.apply import apply
from ofplang.schedule.live.state.readings import BadReport
from ofplang.schedule.live.state.run import State
from ofplang.schedule.live.state.step_data import batch_data_of, objects_of
from ofplang.schedule.live.store.snapshots import freeze, thaw
from tests.live import dilution
from tests.live.dilution import ADD, FIRST_MOVE, READ, WORK_OUT, Driven

CULTURE = Path(__file__).parents[2] / "examples" / "culture"
IMAGE, INSPECT, SPLIT = "job1/Each.0.Days.0.Image", "job1/Each.0.Inspect", "job1/Each.0.Passage.Split"


def culture():
    environment, workflow = (yaml.safe_load((CULTURE / f"{name}.yaml").read_text()) for name in ("env", "workflow"))
    document = {"interface": {side: {"plates": ["hotel.s1"]} for side in ("inputs", "outputs")}, "activities": []}
    return Driven(document=document, environment=environment, workflow=workflow)


def outputs_in(record):
    return {"/".join(map(str, one["node"])): one["x-outputs"] for one in record["activities"] if "x-outputs" in one}


def test_literals_given_values_and_readings_reach_their_steps_and_the_record():
    run = Driven(on_read={"x-protocol": "od600.prt", "x-command": ["read", "--password", "secret"]})
    read = run.go_until_running(READ).state.attempts[READ]
    assert (read.inputs, read.needed, read.extensions) == ({"nm": 600}, ("od",), {"x-protocol": "od600.prt"})
    spot = read.entry["input_spots"]["plate"]
    assert objects_of(read.entry, run.state) == {"plate": {"name": "plates[0]", "barcode": "BC0", "spot": spot}}
    moved = objects_of(run.state.attempts[FIRST_MOVE].entry, run.state)
    assert moved == {"plate": {"name": "plates[0]", "barcode": "BC0", "spot": "hotel.s0"}}
    run.say(READ, outputs={"od": 4, "count": 3.0, "image": {"file": "a.png"}})
    record = run.finish()
    assert repr(run.inputs(WORK_OUT)) == "{'od': 4.0, 'target': 10.0}"
    assert (run.inputs(ADD), run.inputs("job1/Mean")) == ({"volume": 2.0}, {"ods": [4.0, 2.0]})
    assert repr(outputs_in(record)["Each/0/Read"]) == "{'od': 4.0, 'count': 3, 'image': {'file': 'a.png'}}"
    assert (record["x-values"], record["x-barcodes"]) == ({"target": 10}, {"plates": ["BC0", "BC1"]})
    assert outputs_in(run.run.plan.document)["Each/0/Read"] == {"od": 4, "count": 3}
    assert thaw(freeze(run.state)).attempts[READ] == run.state.attempts[READ]


BAD_READINGS = [
    ({}, "later work needs a value for od (Float) from job1/Each.0.Read"),
    ({"od": "0.5"}, "od: expected a finite number, not '0.5'"),
    ({"od": True}, "od: expected a finite number, not true"),
    ({"od": None}, "od: expected a finite number, not an empty value"),
    ({"od": math.nan}, "od: expected a finite number, not nan"),
    ({"od": 10**400}, "od: a number has more than 100 digits"),
    ({"OD": 1}, "OD: there is no such output of job1/Each.0.Read; did you mean 'od'?"),
    ({"od": 1, "plate": "BC0"}, "plate: this output of job1/Each.0.Read is an Object"),
    ({"od": 1, "ok": "yes"}, "ok: expected true or false, not 'yes'"),
    ({"od": 1, "ok": 1}, "ok: expected true or false, not 1"),
    ({"od": 1, "count": 1.5}, "count: expected a whole number, not 1.5"),
    ({"od": 1, "count": 2**63}, "count: 9223372036854775808 does not fit 64 bits"),
    ({"od": 1, "note": 7}, "note: expected text, not 7"),
    ({"od": 1, "wells": 1}, "wells: expected a list for this Array<Float>, not 1"),
    ({"od": 1, "wells": [1, [2]]}, "wells[1]: expected a finite number, not a list"),
    ({"od": 1, "wells": [0.12345] * 20_000}, "are over 100,000 bytes of JSON; keep wells in a file"),
    ({"od": 1, "image": {"a": [math.inf]}}, "image.a[0]: expected a finite number"),
    ({"od": 1, "image": reduce(lambda inner, _: [inner], range(60), 0)}, "image: it nests more than 50 levels"),
    ({"od": 1, "image": b"png"}, "image: it holds a bytes"),
    ([1], "must be a mapping by port, not list"),
]


def test_a_bad_report_is_refused_by_its_port_and_the_attempt_stays_open():
    run = Driven(1).go_until_running(READ)
    for outputs, reason in BAD_READINGS:
        for _ in range(2):
            with pytest.raises(BadReport, match=re.escape(reason)):
                run.say(READ, outputs=outputs)
        assert READ in run.state.running
    assert len(run.kinds("report_refused")) == len(BAD_READINGS)
    assert run.say(READ, outputs={"od": 1})
    assert not run.say(READ, outputs={"od": 1.0})
    with pytest.raises(UsageError, match="already completed with other readings"):
        run.say(READ, outputs={"od": 2})
    run.finish()


def test_a_refused_report_is_on_the_to_do_list_at_once():
    run = Driven(1).go_until_running(READ)
    claim(run.run, Claim(["reader1"], None), "test")
    with pytest.raises(BadReport):
        run.say(READ)
    (asked,) = run.status()["to_do"]
    assert asked["text"].startswith(f"The report on {READ} was refused: later work needs a value for od")
    for is_news in (True, False):
        assert run.say(READ, outputs={"od": 10**22 + 1}, barcodes={"plate": None}) == is_news
    assert run.status()["to_do"] == []


@pytest.mark.parametrize("flags", [(), ("--allow-missing-readings",)])
def test_a_new_run_names_the_readings_that_drivers_must_report(create, capsys, flags):
    create(*flags, document=dilution.document(1), environment=dilution.environment(), workflow=dilution.workflow())
    assert ("reports must give od of read and volume of work_out," in capsys.readouterr().err) == (not flags)


def test_a_report_unpacks_as_a_pair():
    assert tuple(Report(True, "fine", {"od": 1})) == (True, "fine")


def test_a_failure_is_heard_whatever_comes_with_it():
    run = Driven(1).go_until_running(READ)
    run.say(READ, ok=False, outputs={"od": "?"}, barcodes={"lid": 5})
    assert READ in run.state.failures


def test_a_run_may_allow_missing_readings_as_those_of_earlier_releases_do():
    run = Driven(1, allow_missing_readings=True)
    run.finish()
    assert (run.inputs(ADD), run.inputs("job1/Mean")) == ({}, {"ods": [None]})
    created = Driven(1).events[0]
    assert not apply(State(), created).settings.allow_missing_readings
    del created.data["settings"]["allow_missing_readings"]
    assert apply(State(), created).settings.allow_missing_readings


def test_a_value_that_is_not_given_is_not_made_up():
    run = Driven(1)
    unstated = {key: value for key, value in dilution.job(3).items() if key != "x-values"}
    assert run.propose(Submit("b", dilution.workflow(), unstated, None))
    assert run.kinds("submitted")[0].data["reasons"] == [
        "job b has no x-values for target, so its drivers are given none"
    ]
    run.finish()
    assert run.inputs("b/Each.0.WorkOut") == {"od": 2.0}


def test_a_person_types_readings():
    run = Driven(1).go_until_running(READ)
    (running,) = run.status()["running"]
    od = {"work": READ, "title": READ, "port": "od", "type": "Float", "needed": True, "known": False}
    assert od in running["wanted"]
    assert "od: expected a finite number, not '1,5'" in run.command("done", work=READ, outputs={"od": "1,5"}).message
    typed = {"od": "1e-1", "note": "007", "ok": "no", "wells": "[1, 2.5]", "image": "12", "count": "007"}
    for _ in range(2):
        assert run.command("done", work=READ, outputs=typed).ok
    expected = {"od": 0.1, "note": "007", "ok": False, "wells": [1.0, 2.5], "image": "12", "count": 7}
    assert run.state.attempts[READ].outputs == expected
    assert "other readings" in run.command("done", work=READ, outputs={"od": "3"}).message


def test_a_rest_whose_reading_is_needed_waits_for_it_and_for_its_time():
    run = Driven(1, on_read={"device_access": False}).go_until_running(READ)
    assert run.state.attempts[READ].needs_a_report
    assert run.command("done", work=READ, outputs={"od": "5"}).ok
    assert READ in run.state.running
    run.finish()
    read = run.state.attempts[READ]
    assert (read.end - read.start, run.inputs(WORK_OUT)["od"]) == (60, 5)


def test_each_step_of_a_batch_has_its_own_data():
    run = Driven.in_batches().go_until_running(READ)
    first, second = run.state.attempts[READ].batch
    steps = batch_data_of(run.state.attempts[first], run.state)
    assert steps[READ]["objects"]["plate"]["barcode"] == "BC0" and steps[second]["inputs"] == {"nm": 600}
    with pytest.raises(BadReport, match=f"od .Float. from {second}"):
        run.say(first, outputs={"od": 1})
    with pytest.raises(BadReport, match="is not a step of this work"):
        run.say(first, batch={ADD: StepReport()})
    assert run.command("done", work=first, outputs={"od": "1"}, batch={second: {"outputs": {"od": "3"}}}).ok
    run.finish()
    assert sorted(run.inputs("job1/Mean")["ods"]) == [1, 3]


def test_a_skipped_step_needs_values_for_those_that_take_its_reading_as_a_whole():
    run = Driven()
    status = run.status()
    assert [one["port"] for one in status["plates"][0]["wanted"]] == ["od"]
    assert {one["work"]: one["wanted"] for one in status["next"]}[READ] == status["plates"][0]["wanted"]
    for step in ("Add", "WorkOut", "Read"):
        assert run.propose(Skip(f"job1/Each.1.{step}")), run.reasons
    run.go_until_running(READ).say(READ, ok=False)
    assert not run.propose(Skip(READ))
    assert run.reasons == (f"later work needs od from {READ}; skip it with --output od=VALUE",)
    assert run.propose(Skip(READ, outputs={"od": "8"}))
    record = run.finish()
    assert (run.inputs(WORK_OUT)["od"], run.inputs("job1/Mean")) == (8, {"ods": [8, None]})
    assert record["x-skipped"][-1]["outputs"] == {"od": 8}


def test_a_step_that_is_redone_gives_new_readings():
    run = Driven(1).go_until_running(READ)
    run.command("pause")
    run.say(READ, outputs={"od": 9, "note": "bubbles"})
    assert run.propose(Redo(READ)) and run.command("resume").ok
    assert outputs_in(run.finish())["Each/0/Read"] == {"od": 2}
    assert run.inputs(WORK_OUT)["od"] == 2


@pytest.mark.parametrize(("thin", "rounds"), [("true", 2), ("false", 1)])
def test_the_value_given_for_a_skipped_step_decides(thin, rounds):
    run = culture().go_until_running(IMAGE)
    with pytest.raises(BadReport, match="thin"):
        run.say(IMAGE)
    run.say(IMAGE, ok=False)
    assert not run.propose(Skip(IMAGE))
    assert run.propose(Skip(IMAGE, outputs={"thin": thin})), run.reasons
    run.finish()
    assert sum(work.endswith("Grow") for work in run.completed()) == rounds


def test_whoever_skips_a_blocked_step_is_asked_for_its_reading():
    run = culture()
    assert run.command("down", machine="imager").ok
    (plate,) = run.go().status()["plates"]
    assert IMAGE not in run.run.plan.tasks
    assert [(one["work"], one["port"]) for one in plate["wanted"]] == [(IMAGE, "thin")]


@pytest.mark.parametrize("healthy", [True, False])
def test_a_redone_step_decides_anew(healthy):
    run = culture()
    run.answers[INSPECT] = not healthy
    run.go(lambda: INSPECT in run.completed() and any("move" in key or "deliver" in key for key in run.state.running))
    run.command("pause")
    run.go()
    run.answers[INSPECT] = healthy
    assert run.propose(Redo(INSPECT)), run.reasons
    run.command("resume")
    run.finish()
    assert (SPLIT in run.completed()) == healthy


def test_a_step_is_not_redone_once_its_reading_has_sent_a_plate_on():
    workflow, environment = dilution.workflow(), dilution.environment()
    processes = workflow["processes"]
    processes["work_out"]["outputs"]["low"] = {"type": "Bool", "phase": "data"}
    processes["work_out"]["script"]["code"] = "return {'volume': target / od, 'low': od < 1}"
    arguments = {"plate": {"from": "Read.plate"}, "volume": {"from": "WorkOut.volume"}}
    branch = {
        "kind": "branch",
        "condition": {"from": "WorkOut.low"},
        "args": arguments,
        "then": {"process": "dispense"},
    }
    processes["assay"]["body"]["nodes"][2] = {"id": "Add", **branch}
    run = Driven(1, workflow=workflow, environment=environment).go_until_running(WORK_OUT)
    run.say(WORK_OUT, outputs={"volume": 1, "low": True})
    run.go_until_running("job1/move-Each.0.Add-plate")
    assert not run.propose(Redo(WORK_OUT))
    assert run.reasons == (f"plates[0] has been sent on by the reading of {WORK_OUT}, so it is too late to redo it",)
