"""What drivers are handed in a workcell, and the clock of a run that has an `x-start`."""

import json
import sys
from datetime import datetime, timedelta, timezone

from tests.live import lab, workcell
from tests.live.served import eventually

SPINS = ["job1/Each.0.Spin", "job1/Each.1.Spin"]


def create_workcell(create, command=None, **files):
    return create(
        document=workcell.plates(2), environment=workcell.environment(command), workflow=workcell.workflow(), **files
    )


def starting_in(create, **offset):
    start = (datetime.now(timezone.utc) + timedelta(**offset)).strftime("%Y-%m-%d %H:%M:%S")
    return create(document=lab.plates(1, **{"x-start": start, "x-zone": "UTC"})), start


def test_drivers_claim_setups_and_a_whole_batch_and_a_failure_calls_one_hook(create):
    served = create_workcell(create, hooks=[{"on": "failure", "command": ["true"]}])
    served.serve("--executor", "http", "--speed", 2000)
    claimed = []
    while not (work := served.claim(wait=60))["batch"]:
        claimed.append(work["text"])
        served.report(work)
    assert {"change dispenser over to sample", "send arm empty from centrifuge to hotel"} <= set(claimed)
    assert sorted(work["batch"]) == SPINS
    served.kill()
    served.serve().report(work, "failed")
    assert sorted(item["work"] for item in served.to_do("failed")) == SPINS
    assert served.command("stop")["ok"]
    served.process.wait()
    assert len(served.events("hook")) == 1


def test_commands_get_setups_and_a_batch_once(create):
    show = "import json, os; print(json.dumps({k: v for k, v in os.environ.items() if k.startswith('OFP_')}))"
    served = create_workcell(create, [sys.executable, "-S", "-c", show]).serve("--executor", "command", "--speed", 2000)
    eventually(lambda: set(SPINS) <= set(served.steps_done()))

    def given(work):
        return (served.path / "log/job" / work / "1/out").read_text()

    changeover, travel = json.loads(given("lab/changeover-dispenser-1")), json.loads(given("lab/travel-arm-1"))
    names = ("OFP_KIND", "OFP_MACHINE", "OFP_FROM", "OFP_TO")
    assert [changeover[name] for name in names] == ["changeover", "dispenser", "", "sample"]
    assert [travel[name] for name in names] == ["travel", "arm", "centrifuge", "hotel"]
    first, second = served.events("started")[[*served.started()].index(SPINS[0])].data["batch"]
    assert list(json.loads(json.loads(given(first))["OFP_BATCH"])) == [first, second]
    assert given(second).startswith(f"this is in one batch with {first}")


def test_a_simulation_starts_at_zero_and_its_commands_show_clock_times(create, capsys):
    served = create_workcell(create).serve("--speed", 5000, "--executor-option", f"fail={SPINS[1]}")
    served.wait_for("stalled")
    assert sorted(item["work"] for item in served.to_do("failed")) == SPINS
    files = served.save(job=lab.workflow({"Read": "read"}), its=lab.interface(5) | {"x-deadline": "2027-02-04 08:00"})
    options = ("--document", files[1], "--priority", 2, "--due", "2027-01-04 08:01", "--release", "+1m")
    assert served.cli("submit", f"stat={files[0]}", *options) == 0
    assert served.cli("retry", SPINS[0]) == 0
    served.wait_for("finished")
    served.verified_export()
    capsys.readouterr()
    assert served.cli("status") == served.cli("events") == 0
    shown = capsys.readouterr().out
    assert "stat: finished, 1 of 1 steps, priority 2, due at 2027-01-04 08:01\n\nLate\n  job stat ended" in shown
    assert "3 at 2027-01-04 08:00: the service started" in shown


def test_real_instruments_wait_for_a_start_in_the_future(create, capsys):
    served, start = starting_in(create, hours=1)
    status = served.serve("--executor", "http").status()
    assert (status["phase"], status["now"], served.claim(wait=0)) == ("waiting", 0, None)
    capsys.readouterr()
    served.cli("status")
    assert f"waiting until {start[:16]}" in capsys.readouterr().out


def test_real_instruments_begin_when_the_start_comes(create):
    served, start = starting_in(create, seconds=3)
    assert served.serve("--executor", "http").claim(wait=60)
    first = served.events("started")[0]
    assert first.wall >= datetime.fromisoformat(f"{start}+00:00").timestamp() - 0.1


def test_after_a_start_in_the_past_the_clock_is_the_wall_clock_and_the_work_is_planned_anew(create):
    served, start = starting_in(create, hours=-2)
    assert served.serve("--executor", "http").claim(wait=60)["activity"]["start"] >= 7200
    served.kill()
    assert served.serve().command("pause")["ok"]
    zero = datetime.fromisoformat(f"{start}+00:00").timestamp()
    assert all(abs(event.wall - zero - event.time) < 5 for event in served.events()[2:])
