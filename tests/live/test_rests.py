"""The service keeps the time of a rest, whatever any driver says."""

import json

import pytest

from ofplang.schedule import verify
from ofplang.schedule.live.service.reports import Claim, claim
from tests.live import lab
from tests.live.rehearsal import Rehearsal
from tests.live.served import Instrument, eventually

REST = "job1/Each.0.Incubate"
ONLY_RESTS = lab.workflow({"Incubate": "incubate"})


def rests(record):
    return [entry["end"] - entry["start"] for entry in record["activities"] if entry.get("process") == "incubate"]


@pytest.mark.parametrize("machines", [[], ["arm"]], ids=["claimed and reported at once", "left alone"])
def test_a_rest_lasts_its_time_with_or_without_a_driver(create, machines):
    served = create(workflow=ONLY_RESTS, document=lab.plates(2)).serve("--executor", "http", "--speed", 200)
    instrument = Instrument(served, machines)
    served.wait_for("finished")
    instrument.close()
    assert rests(served.verified_export()) == [200, 200]
    assert len(served.events("reported")) == (0 if machines else 2)


def test_a_rest_that_is_claimed_waits_for_its_report():
    rehearsal = Rehearsal(lab.plates(1), workflow=ONLY_RESTS).go_until_running(REST)
    claim(rehearsal.run, Claim([], None), "a driver")
    rehearsal.stretch[REST] = 1.2
    assert rests(rehearsal.go().verified_export()) == [240]


def test_a_rest_ends_on_time_while_no_service_runs_and_the_wait_after_it_counts(create):
    """The plate may wait 100. The run's clock is moved on by 1,000 between the two services."""
    served = create(workflow=ONLY_RESTS, document=lab.plates(1)).serve("--executor", "http")
    served.report(served.claim())
    served.command("resume")
    eventually(lambda: REST in served.started())
    served.kill()
    mark = json.loads(served.folder.clock.read_text())
    served.folder.clock.write_text(json.dumps(mark | {"uptime": mark["uptime"] - 1000}))
    served.serve()
    miss = served.wait_for("limit_missed").data
    assert (miss["kind"], miss["actual"] > 750) == ("max_wait", True)
    assert rests(served.verified_export()) == [200]


def test_a_rests_command_takes_no_place_in_the_pool_and_one_without_needs_nobody(create, tmp_path):
    """The first rest's command waits for the second plate's move, which a pool of one could never run beside it."""
    environment = lab.environment(["sh", "-c", 'touch "$0/$OFP_KIND-$OFP_FROM_SPOT"', str(tmp_path)])
    wait = ["sh", "-c", 'until [ -e "$0/transport-hotel.s1" ]; do sleep 0.02; done', str(tmp_path)]
    environment["processes"]["incubate"]["modes"][0]["x-command"] = wait
    environment["processes"]["settle"] = {"modes": [environment["processes"]["incubate"]["modes"][0].copy()]}
    del environment["processes"]["settle"]["modes"][0]["x-command"]
    workflow = lab.workflow({"Incubate": "incubate", "Settle": "settle"})
    served = create(environment=environment | {"x-timeout": 10**6}, workflow=workflow, document=lab.plates(2))
    served.serve("--executor", "command", "--executor-option", "pool=1", "--speed", 500)
    served.wait_for("finished")
    assert min(rests(served.verified_export())) >= 200


def test_the_simulator_delays_everything_but_a_rest(create):
    served = create().serve("--speed", 20_000, "--executor-option", "delay=0.4")
    served.wait_for("finished")
    record = served.verified_export()
    assert rests(record) == [200, 200, 200]
    assert any(entry["end"] - entry["start"] > 60 for entry in record["activities"] if entry.get("process") == "read")


def test_only_an_explicit_command_cuts_a_rest_short_and_verify_says_so(create, capsys):
    served = create(workflow=ONLY_RESTS, document=lab.plates(1)).serve("--executor", "http")
    served.report(served.claim())
    served.command("resume")
    eventually(lambda: REST in served.started())
    assert served.status()["to_do"] == []
    assert served.cli("done", REST) == 1
    assert "ends by itself" in capsys.readouterr().err
    assert served.cli("done", REST, "--early") == 0
    assert "cut short by" in capsys.readouterr().out
    found = verify(served.verified_export(), served.folder.workflow("job1"), served.folder.environment)
    assert [warning.code for warning in found.warnings] == ["rest_cut_short"]
