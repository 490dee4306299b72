"""One failure costs one plate, and an operator can mend it. These drive the real service."""

import json

import pytest

from ofplang.schedule import schedule
from ofplang.schedule.views import summarize
from tests.live import lab
from tests.live.served import PATIENCE, Instrument, eventually

READ = "job1/Each.0.Read"
FAST = ("--speed", 20_000)
ONE_READER = lab.environment(readers=["reader1"])


def stalled(create, failing=READ, **files):
    served = create(**files).serve(*FAST, "--executor-option", f"fail={failing}")
    served.wait_for("stalled")
    return served


def plates(served):
    return {plate["plate"][5:]: (plate["state"], *plate["spots"]) for plate in served.status()["plates"]}


def test_the_other_plates_of_the_job_are_read_on_the_other_reader(create):
    served = stalled(create, document=lab.plates(4))
    assert {work for work in served.steps_done() if "Read" in work} == {f"job1/Each.{n}.Read" for n in (1, 2, 3)}
    assert [item["kind"] for item in served.status()["to_do"]] == ["failed"]
    assert not served.events("blocked")


def test_plates_stay_out_of_a_gap_that_the_only_reader_cannot_end(create):
    """One plate can be washed, but not stopped. The next must not begin an incubation that it could not leave."""
    jobs = [{"id": "job1", **lab.interface(0)}, {"id": "later", "release": 1000, **lab.interface(1, 2)}]
    served = stalled(create, environment=ONE_READER, document=lab.document(jobs=jobs))
    done = sorted(work[11:] for work in served.steps_done() if work.startswith("later/"))
    assert done == ["0.Add", "0.Incubate", "0.Wash", "1.Add"]
    (blocked,) = served.to_do("blocked")
    assert "reader1.stage holds plates[0] of job job1" in blocked["text"]
    assert served.command("retry", work=READ, attempt=1)["ok"]
    served.wait_for("finished")
    assert {event.data["job"] for event in served.events("limit_missed")} == {"job1"}


def test_a_person_is_told_which_limits_are_at_risk_and_when_one_runs_out(create):
    environment = lab.environment(readers=["reader1"])
    environment["processes"]["read"]["modes"][0]["duration"] = 150
    served = stalled(create, environment=environment, document=lab.document(**lab.interface(0, 1)))
    own, risk = served.events("blocked")[0].data["limits_at_risk"]
    assert (own["object"], risk["kind"], risk["object"], risk["limit"]) == ("plates[0]", "gap", "plates[1]", 200)
    missed = eventually(lambda: served.events("limit_missed")[1:])[0]
    assert 0 < missed.time - risk["runs_out"] <= 2

    record = served.verified_export()
    assert [entry | {"job": "job1"} for entry in record["meta"]["limits_at_risk"]] == [own, risk]
    again = schedule(served.folder.workflow("job1"), served.folder.environment, document_path=record, planner="greedy")
    assert [(one["object"], one["spot"]) for one in again.plan["meta"]["blocked"]] == [("plates[1]", "dispenser.stage")]
    del record["x-keep-going"]
    plain = schedule(served.folder.workflow("job1"), served.folder.environment, document_path=record, planner="greedy")
    assert [found.code for found in plain.diagnostics] == ["terminal_status_not_replannable"]


def test_a_removed_plate_frees_its_spot_and_the_record_says_what_became_of_it(create):
    served = stalled(create, environment=ONE_READER)
    assert served.cli("remove", "job1/plates[0]", "--from", "washer.stage") == 1
    assert served.cli("remove", "job1/plates[0]", "--message", "cracked") == served.cli("remove", "job1/plates[0]") == 0
    served.wait_for("finished")
    record = served.verified_export()
    (removed,) = record["x-removed"]
    assert (removed["object"], removed["spots"], removed["reason"]) == ("plates[0]", ["reader1.stage"], "cracked")
    assert {"job1/Each.1.Read", "job1/Each.2.Read"} <= set(served.steps_done())
    assert summarize(record)["jobs"][0]["state"] == "done"


def test_a_day_of_lysis_runs_to_its_end_with_a_failed_plate_removed(create):
    """Each plate is read 570 to 630 after its reagent. None gets its reagent while the one reader is taken."""
    environment = lab.environment(readers=["reader1"])
    environment["devices"][0]["spots"] = environment["devices"][2]["spots"] = [f"s{bay}" for bay in range(12)]
    rest = environment["processes"]["incubate"]["modes"][0]
    environment["processes"] |= {"cool": {"modes": [rest]}, "lyse": {"modes": [rest | {"duration": 540}]}}
    workflow = lab.workflow({"Cool": "cool", "Reagent": "dispense", "Lyse": "lyse", "Read": "read"})
    gaps = [{"from": "Each/*/Reagent", "to": "Each/*/Read", "min": 570, "max": 630}]
    served = stalled(create, environment=environment, workflow=workflow, document=lab.plates(12, **{"x-gaps": gaps}))
    failed = served.events("failed")[0]
    assert not [
        event
        for event in served.events("started")
        if event.seq > failed.seq and event.data["work"].endswith(".Reagent")
    ]
    assert sum(work.endswith("Cool") for work in served.steps_done()) == 12
    at_risk = {risk["object"] for risk in served.events("blocked")[0].data["limits_at_risk"]}
    assert served.cli("remove", "job1/plates[0]") == 0
    served.wait_for("finished")
    assert sum(work.endswith("Read") for work in served.steps_done()) == 11
    assert {event.data["object"] for event in served.events("limit_missed")} <= at_risk
    served.verified_export()


def test_a_skipped_step_is_left_out_whether_it_has_failed_or_is_far_ahead(create, capsys):
    served = stalled(create, "job1/Each.0.Add", document=lab.plates(2))
    assert served.cli("skip", "job1/move-Each.0.Incubate-plate") == 1
    assert "only a step can be skipped" in capsys.readouterr().err
    assert served.cli("skip", "job1/Each.1.Wash") == served.cli("skip", "job1/Each.0.Add", "--message", "by hand") == 0
    served.wait_for("finished")
    assert served.cli("skip", "job1/Each.0.Add") == 0
    assert served.cli("skip", "job1/Each.0.Read") == 1
    assert len(served.steps_done()) == 8
    assert "job1/move-Each.1.Wash-plate" not in served.started()
    assert [entry["node"] for entry in served.verified_export()["x-skipped"]] == [
        ["Each", 1, "Wash"],
        ["Each", 0, "Add"],
    ]


def test_a_delivered_plate_is_fetched_back_to_be_read_again_even_after_its_job_has_retired(create, capsys):
    served = create(document=lab.plates(1)).serve(*FAST)
    served.wait_for("finished")
    assert served.submit("next", lab.interface(1))["ok"]
    assert served.events("retired")
    assert served.cli("redo", "job1/Each.0.Stop") == 1
    assert "job1/Each.0.Read has built on" in capsys.readouterr().err
    assert served.cli("redo", READ, "--attempt", 1) == served.cli("redo", READ, "--attempt", 1) == 0
    eventually(lambda: served.status()["phase"] == "finished" and served.steps_done().count(READ) == 2)
    assert served.started().count(READ) == 2
    assert {plate["plate"]: plate["spots"] for plate in served.status()["plates"]}["job1/plates[0]"] == ["hotel.s0"]
    served.verified_export()


def test_moving_the_failed_plate_by_hand_frees_the_reader_for_the_others(create):
    served = stalled(create, environment=ONE_READER, document=lab.plates(3))
    assert (
        served.cli("move", "job1/plates[0]", "hotel.s9") == served.cli("move", "job1/plates[0]", "dispenser.stage") == 1
    )
    assert served.cli("move", "job1/plates[0]", "hotel.s7") == served.cli("move", "job1/plates[0]", "hotel.s7") == 0
    eventually(lambda: plates(served)["plates[2]"][0] == plates(served)["plates[1]"][0] == "delivered")
    assert [item["work"] for item in served.to_do("failed")] == [READ]
    served.verified_export()
    assert served.cli("retry", READ) == 0
    served.wait_for("finished")
    legs = [entry for entry in served.verified_export()["activities"] if entry.get("from_spot") == "reader1.stage"]
    assert [(leg["to_spot"], leg.get("x-by-hand")) for leg in legs if leg["x-object"] == "plates[0]"] == [
        ("hotel.s7", True),
        ("hotel.s0", None),
    ]


@pytest.mark.parametrize("spot", ["hotel.s0", "dispenser.stage", "hotel.s7"])
def test_saying_where_the_plate_is_settles_a_failed_move(create, spot):
    served = stalled(create, "job1/move-Each.0.Add-plate", document=lab.plates(1))
    assert plates(served) == {"plates[0]": ("failed", "hotel.s0", "dispenser.stage")}
    assert served.command("move", plate="job1/plates[0]", spot=spot)["ok"]
    served.wait_for("finished")
    served.verified_export()


def test_a_fault_that_passes_is_retried_before_anyone_is_called(create, tmp_path):
    environment = lab.environment()
    environment["processes"]["wash"]["x-retries"] = 2
    hooks = [{"on": "failure", "command": ["sh", "-c", 'echo "$OFP_EVENT" >> "$0"', str(tmp_path / "told")]}]
    served = create(environment=environment, document=lab.plates(1), hooks=hooks)
    served.serve("--executor", "http", "--speed", 500)
    for attempt in (1, 2, 3):
        claimed = served.drive("job1/Each.0.Wash")
        assert claimed["attempt"] == attempt
        served.report(claimed, "failed")
    assert served.to_do("failed")[0]["attempt"] == 3
    served.wait_for("hook")
    assert [json.loads(line)["data"]["attempt"] for line in (tmp_path / "told").read_text().splitlines()] == [3]


def test_a_failed_refill_is_in_the_to_do_list_and_is_not_tried_without_end(create):
    served = create(workflow=lab.workflow({"Wash": "wash"}), document=lab.plates(3))
    served.serve("--executor", "http", "--speed", 500)
    instrument = Instrument(served, ["arm", "washer"])
    for count in (1, 2, 3):
        served.report(refill := served.claim(machines=["operator"], wait=PATIENCE), "failed", message="no buffer left")
        (item,) = served.to_do("refill_failed")
        assert "no buffer left" in item["text"]
        assert (item["detail"] == "Another is planned.") == (count < 3)
    assert "washer.buffer runs out" in served.to_do("blocked")[0]["text"]
    assert served.verified_export()["x-no-refills"] == ["washer"]
    assert served.cli("retry", refill["work"]) == 0
    served.report(served.claim(machines=["operator"], wait=PATIENCE))
    served.wait_for("finished")
    instrument.close()
    assert served.status()["to_do"] == []


def test_silence_is_an_event_and_the_run_goes_on_around_it(create, tmp_path):
    environment = lab.environment()
    environment["processes"]["read"]["x-timeout"] = 100
    hooks = [{"on": "overdue", "command": ["sh", "-c", 'echo "$OFP_EVENT" >> "$0"', str(tmp_path / "told")]}]
    served = create(environment=environment, document=lab.plates(3, **{"x-deadline": 100_000}), hooks=hooks)
    served.serve("--executor", "http", "--speed", 200)
    silent, instrument = served.drive(READ), Instrument(served)
    eventually(lambda: plates(served)["plates[2]"][0] == plates(served)["plates[1]"][0] == "delivered")
    assert plates(served)["plates[0]"][0] == "running"
    assert [item["work"] for item in served.to_do("overdue")] == [READ]
    told = json.loads((tmp_path / "told").read_text().splitlines()[0])
    assert f"{READ} is overdue: job job1 may miss its deadline of 27h 46m 40s" in told["text"]
    assert [entry["node"] for entry in served.verified_export()["activities"] if entry.get("x-overdue")] == [
        ["Each", 0, "Read"]
    ]
    assert served.report(silent).status_code == 200
    served.wait_for("finished")
    instrument.close()


def test_a_silent_move_is_overdue_by_default_and_names_the_gap_that_it_endangers(create):
    served = create(document=lab.document(**lab.interface(0))).serve("--executor", "http", "--speed", 200)
    served.drive("job1/move-Each.0.Read-plate")
    overdue = eventually(lambda: [event for event in served.events("overdue") if "Read-plate" in event.data["work"]])[0]
    assert "plates[0] of job job1 may miss its gap of 3m 20s at Each/0/Read" in overdue.data["reasons"]
    eventually(lambda: any(event.data["kind"] == "gap" for event in served.events("limit_missed")))
    assert READ not in served.started()


def test_a_person_can_end_a_command_that_hangs(create, tmp_path):
    hang = ["sh", "-c", 'until [ -e "$0" ]; do sleep 0.05; done', str(tmp_path / "go")]
    served = create(environment=lab.environment(hang) | {"x-timeout": 1}).serve("--executor", "command")
    try:
        (item,) = served.to_do("overdue")
        assert served.command("fail", work=item["work"], attempt=1)["ok"]
        assert served.to_do("failed")
    finally:
        (tmp_path / "go").touch()
