"""`run results` has every reading, and every plate's way through the laboratory."""

import csv
import io
import json

from ofplang.schedule.live.replanning.proposals import Submit
from ofplang.schedule.live.replanning.revising import Redo, Skip
from ofplang.schedule.live.results.writing import results_of, results_text
from tests.live import dilution, lab
from tests.live.dilution import ADD, FIRST_MOVE, READ, Driven


def rows_of(run, only=None):
    return list(csv.DictReader(io.StringIO(results_text(results_of(run.events), "csv", only))))


def way_of(plate):
    return [(one["kind"], one["step"] or one["to_spot"] or one["spot"], one["status"]) for one in plate["history"]]


def test_a_retired_job_keeps_its_readings_and_its_plates_history():
    run = Driven(document=dilution.document(1, **{"x-start": "2027-01-04 08:00", "x-zone": "Europe/Berlin"}))
    run.go_until_running(READ).run.now = 70
    bay = run.state.attempts[READ].entry["input_spots"]["plate"]
    run.say(READ, outputs={"od": 0.5})
    run.go().command("clear", spot="hotel.s0")
    assert run.propose(Submit("b", dilution.workflow(), dilution.job(3), None)) and run.go().state.retired_count
    results = json.loads(results_text(results_of(run.events, "job1"), "json"))
    assert results["readings"][0] == {
        "job": "job1",
        "plate": "plates[0]",
        "barcode": "BC0",
        "port": "od",
        "value": 0.5,
        "unit": None,
        "step": "Each/0/Read",
        "process": "read",
        "instrument": "reader1",
        "start": 10,
        "end": 70,
        "started": "2027-01-04T08:00:10+01:00",
        "ended": "2027-01-04T08:01:10+01:00",
        "status": "completed",
        "work": READ,
        "attempt": 1,
        "by": "test",
        "message": "",
    }
    (plate,) = results["plates"]
    assert way_of(plate) == [
        ("entry", "hotel.s0", "completed"),
        ("move", bay, "completed"),
        ("step", "Each/0/Read", "completed"),
        ("move", "dispenser.stage", "completed"),
        ("step", "Each/0/Add", "completed"),
        ("move", "hotel.s0", "completed"),
        ("exit", "hotel.s0", None),
        ("removed", "hotel.s0", None),
    ]
    assert {row["barcode"] for row in rows_of(run, "readings") if row["port"] == "od"} == {"BC0", "BC3"}
    assert results_of(run.events, "c") is None


def test_readings_that_do_not_count_say_so():
    run = Driven(1).go_until_running(READ)
    run.say(READ, outputs={"od": 1}, barcodes={"plate": "BC7"})
    run.command("retry", work=READ)
    run.go_until_running(READ).command("pause")
    run.say(READ, outputs={"od": 2})
    assert run.propose(Redo(READ)) and run.propose(Skip(READ, outputs={"od": 3})), run.reasons
    found = [(row["barcode"], row["value"], row["status"]) for row in rows_of(run, "readings")]
    assert found == [("BC0", "1.0", "failed"), ("BC0", "2.0", "replaced"), ("BC0", "3.0", "skipped")]


def test_text_stays_text_in_a_spreadsheet_and_an_array_has_a_row_for_each_element():
    run = Driven(document=lab.plates(1, **{"x-values": {"target": 1}})).go_until_running(FIRST_MOVE)
    run.say(FIRST_MOVE, barcodes={"plate": "00123"})
    outputs = {"od": -1, "wells": [1, 2], "note": "=1+1\nx", "ok": True, "image": {"file": "é"}}
    run.go_until_running(READ).say(READ, outputs=outputs)
    rows = rows_of(run, "readings")
    assert [(row["port"], row["value"]) for row in rows] == [
        *[("od", "-1.0"), ("wells[0]", "1.0"), ("wells[1]", "2.0")],
        *[("note", "'=1+1 x"), ("ok", "true"), ("image", '{"file": "é"}')],
    ]
    assert {row["barcode"] for row in rows} == {"'00123"}
    assert results_of(run.events)["plates"][0]["barcode"] == "00123"


def test_a_computation_belongs_to_the_one_plate_that_it_is_about():
    run = Driven().go_until_running("job1/Mean")
    run.say("job1/Mean", outputs={"mean": 2})
    found = {(row["step"], row["barcode"]) for row in rows_of(run.go(), "readings") if row["port"] != "od"}
    assert found == {("Each/0/WorkOut", "BC0"), ("Each/1/WorkOut", "BC1"), ("Mean", "")}


def test_a_plate_has_its_exit_if_the_step_that_it_was_to_go_back_for_is_skipped():
    run = Driven(1).go()
    assert run.command("pause").ok and run.propose(Redo(ADD)) and run.propose(Skip(ADD)), run.reasons
    assert way_of(results_of(run.events)["plates"][0])[-1] == ("exit", "hotel.s0", None)
