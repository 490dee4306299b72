"""A plate with another barcode than expected stops, and the others go on."""

import json

import pytest

from ofplang.schedule.live.executors import StepReport
from ofplang.schedule.live.replanning.proposals import Submit
from ofplang.schedule.live.state.readings import BadReport
from ofplang.schedule.views import chart_data, render_report, render_svg
from tests.live import dilution, lab
from tests.live.dilution import ADD, FIRST_MOVE, READ, WORK_OUT, Driven

WRONG = {"plate": "BC7"}


def stopped_at(work, run=None, **found):
    run = (run or Driven(on_read={"x-retries": 2})).go_until_running(work)
    run.say(work, barcodes=WRONG, **found)
    return run


@pytest.mark.parametrize("work", [FIRST_MOVE, READ])
def test_the_plate_waits_for_a_person_who_may_accept_the_work(work):
    run = stopped_at(work, outputs={"od": 5} if work == READ else {})
    assert not run.say(work, barcodes=WRONG)
    run.go()
    assert "job1/Each.1.Add" in run.completed() and ADD not in run.state.attempts
    asked = run.status()["to_do"][0]
    assert asked["text"] == f"{work} failed: plates[0] should have the barcode 'BC0', but 'BC7' was read"
    assert asked["can_be_accepted"]
    run.verified_export()
    for _ in range(2):
        assert run.command("accept", work=work).ok
    run.finish()
    assert run.inputs(WORK_OUT)["od"] == (5 if work == READ else 2)


def test_a_wrong_plate_stops_even_if_its_readings_are_bad():
    run = stopped_at(READ, outputs={"od": "none"})
    assert "needs a value for od" in run.command("accept", work=READ).message
    assert run.command("accept", work=READ, outputs={"od": "3"}).ok
    run.finish()


def test_a_retry_drops_the_wrong_plates_readings():
    run = stopped_at(READ, outputs={"od": 5})
    assert run.command("retry", work=READ).ok and not run.command("accept", work=READ).ok
    run.finish()
    assert run.inputs(WORK_OUT)["od"] == 2


def test_work_that_failed_or_whose_plate_is_gone_cannot_be_accepted():
    run = stopped_at(READ, ok=False)
    assert READ in run.state.failures and not run.command("accept", work=READ, outputs={"od": 1}).ok
    run = stopped_at(READ, outputs={"od": 5})
    assert run.command("remove", plate="job1/plates[0]").ok and not run.command("accept", work=READ).ok
    run.finish()


def test_the_other_plates_of_a_batch_go_on():
    run = Driven.in_batches()
    other = {"job1/Each.1.Read": StepReport({"od": 1}, {"plate": "BC1\r\n"})}
    stopped_at(READ, run, outputs={"od": 5}, batch=other).go()
    assert list(run.state.failures) == [READ] and "job1/Each.1.Add" in run.completed()
    run.verified_export()
    assert run.command("accept", work=READ).ok
    run.finish()


@pytest.mark.parametrize(("read", "reason"), [({"plates": "BC0"}, "did you mean 'plate'"), ({"plate": 123}, "text")])
def test_a_barcode_is_text_for_an_object_of_the_work(read, reason):
    with pytest.raises(BadReport, match=reason):
        Driven(1).go_until_running(FIRST_MOVE).say(FIRST_MOVE, barcodes=read)


def test_a_submitted_job_cannot_claim_another_plates_barcode_and_one_that_takes_a_plate_over_keeps_it():
    def submit(document):
        return run.propose(Submit(None, dilution.workflow(), document, None))

    run = Driven(1)
    assert not submit(dilution.job(3) | {"x-barcodes": {"plates": ["BC0"]}})
    assert run.reasons == ("'BC0' is the barcode of job1/plates[0], which is still under way",)
    run.go()
    assert not submit(dilution.job(0) | {"x-barcodes": {"plates": ["BC3"]}})
    assert run.reasons == ("the plate on hotel.s0 has the barcode 'BC0', not 'BC3'",)
    assert submit(lab.interface(0))
    assert [job["x-barcodes"] for job in run.finish()["jobs"]] == [{"plates": ["BC0"]}] * 2


def test_a_barcode_finds_its_plate_in_charts_and_reports_even_once_its_job_has_gone():
    run = Driven(1).go_until_running(READ)
    assert "plates[0] (BC0)" in render_svg(run.verified_export(), view="lane")
    assert run.propose(Submit("b", dilution.workflow(), dilution.job(3) | {"x-barcodes": {"plates": ["007"]}}, None))
    run.command("withdraw", job="job1")
    record = run.go().verified_export()
    assert chart_data(record)["plates"] == ["job1: plates[0] (BC0)", "b: plates[0] (007)"]
    assert {"job": "b", "plate": "plates[0]", "barcode": "007"} in json.loads(render_report(record, format="json"))[
        "barcodes"
    ]
    assert "'007" in render_report(record, format="csv")
