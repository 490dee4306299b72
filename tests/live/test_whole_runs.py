"""Runs from `create` to their end, through the real service."""

import json
import os
import signal
import sys
from collections import Counter
from pathlib import Path

import pytest

from ofplang.schedule.cli import main
from tests.live import lab
from tests.live.served import PATIENCE, Instrument, eventually

FAILING = "job1/Each.1.Wash"
DRIVER = f"""echo "$OFP_WORK $OFP_ATTEMPT" >> "$0"; test "$OFP_WORK $OFP_ATTEMPT" != "{FAILING} 1" """


def attempts(served, kind):
    return [(event.data["work"], event.data["attempt"]) for event in served.events(kind)]


@pytest.mark.parametrize("executor", ["simulate", "command", "http"])
def test_an_elisa_with_delays_a_failure_an_outage_and_a_late_job(create, tmp_path, executor):
    served = create(environment=lab.environment(["sh", "-c", DRIVER, str(tmp_path / "done")]))
    options = ["--executor-option", "delay=0.5", "--executor-option", f"fail={FAILING}"] * (executor == "simulate")
    served.serve("--executor", executor, "--speed", 2000, "--exit-when-done", *options)
    people = Instrument(served, ["operator"] if executor == "command" else [], FAILING)
    assert served.cli("down", "reader1") == 0
    served.wait_for("stalled")
    assert served.status()["to_do"][0]["work"] == FAILING
    assert served.cli("pause") == served.cli("retry", FAILING) == 0
    workflow, document = served.save(workflow=lab.workflow(), late=lab.interface(5) | {"activities": []})
    assert served.cli("submit", f"late={workflow}", "--document", document) == 0
    assert served.cli("up", "reader1") == served.cli("resume") == 0
    assert served.process.wait(PATIENCE) == 0
    people.close()

    record = served.verified_export()
    assert {entry["status"] for entry in record["activities"]} == {"completed"}
    assert Counter(entry["job"] for entry in record["activities"] if "node" in entry) == {"job1": 15, "late": 5}
    assert attempts(served, "failed") == [(FAILING, 1)]
    assert (served.path / "log/job" / FAILING / "1/err").read_text()
    jobs = [f"{job}={served.folder.workflow(job)}" for job in ("job1", "late")]
    file = str(served.place / "record.json")
    assert main(["schedule", *jobs, "--env", str(served.folder.environment), "--document", file]) == 0
    assert main(["visualize", file]) == 0


def test_kill_9_loses_no_acknowledged_event_and_starts_nothing_twice(create, tmp_path):
    """The arm's commands are run by the service, and the rest is claimed over HTTP."""
    environment = lab.environment()
    environment["transporters"][0]["x-command"] = ["sh", "-c", DRIVER + "; sleep 0.03", str(tmp_path / "done")]
    served = create(environment=environment).serve("--executor", "command", "--speed", 2000)
    instrument, outages = Instrument(served), []
    for round in range(3):
        eventually(lambda: len(instrument.acknowledged) > 3 * round)  # noqa: B023
        outages.append(served.command("down", machine="reader1", duration=5)["event"])
        served.kill()
        assert served.verified_export()["now"] > 0
        served.serve(port=served.port)
    served.wait_for("finished")
    instrument.close()

    assert [event.seq for event in served.events("down")] == outages
    assert set(instrument.acknowledged) <= set(attempts(served, "completed"))
    moves = [tuple(line.split()) for line in (tmp_path / "done").read_text().splitlines()]
    begun = Counter(work for work, _ in (*moves, *instrument.done, ("job1/load-inputs", 1)))
    started = Counter(work for work, _ in attempts(served, "started"))
    assert set(begun.values()) == set(started.values()) == {1}
    # A rest that nobody has claimed by its end is ended by the clock.
    assert {work for work in started if not work.endswith(".Incubate")} <= begun.keys() <= started.keys()
    assert {entry["status"] for entry in served.verified_export()["activities"]} == {"completed"}


def test_a_command_outlives_its_service_and_its_result_is_collected(create, tmp_path):
    wait = 'echo $PPID >> "$0/begun"; while [ ! -e "$0/go" ]; do sleep 0.02; done; exit 3'
    served = create(environment=lab.environment(["sh", "-c", wait, str(tmp_path)])).serve("--executor", "command")
    eventually((tmp_path / "begun").exists)
    served.kill()
    assert served.cli("serve", "--executor", "http") == 2
    served.serve()
    (tmp_path / "go").touch()
    assert served.wait_for("failed").data["message"] == "sh exited with status 3"

    (tmp_path / "go").unlink()
    assert served.command("retry", work="job1/move-Each.0.Add-plate")["ok"]
    keepers = eventually(lambda: (tmp_path / "begun").read_text().split()[1:])
    os.kill(int(keepers[0]), signal.SIGKILL)
    (tmp_path / "go").touch()
    assert "how it ended is lost" in eventually(lambda: served.events("failed")[1:])[0].data["message"]
    assert len((tmp_path / "begun").read_text().split()) == 2


def test_a_command_gets_its_words_as_they_are_and_its_activity(create):
    show = "import json, os, sys; print(json.dumps([sys.argv[1:], dict(os.environ)]))"
    environment = lab.environment(["no-such-program"])
    environment["transporters"][0]["x-command"] = [sys.executable, "-c", show, "$(id); `id` *", 7]
    served = create(environment=environment).serve("--executor", "command", "--speed", 1000)
    assert served.wait_for("failed").data["message"].startswith("cannot start no-such-program")
    words, variables = json.loads((served.path / "log/job/job1/move-Each.0.Add-plate/1/out").read_text())
    assert words == ["$(id); `id` *", "7"]
    assert json.loads(variables["OFP_ACTIVITY"])["to_spot"] == variables["OFP_TO_SPOT"] == "dispenser.stage"
    logs = served.request("GET", "/api/attempts/job1/Each.0.Add/1/logs", "read").json()
    assert "No such file" in logs["err"]
    assert served.request("GET", "/api/status", variables["OFP_TOKEN"]).status_code == 401


def test_the_pool_bounds_how_many_commands_run_at_once(create, tmp_path):
    alone = ["sh", "-c", 'mkdir "$0" && sleep 0.03 && rmdir "$0"', str(tmp_path / "busy")]
    workflow, document = lab.workflow({"Read": "read"}), lab.interface(0, 1) | {"activities": []}
    served = create(environment=lab.environment(alone), workflow=workflow, document=document)
    served.serve("--executor", "command", "--executor-option", "pool=1", "--speed", 100_000)
    assert eventually(lambda: served.events("failed", "finished"))[0].kind == "finished"


def test_a_planning_process_that_dies_loses_nothing(create, tmp_path):
    """The planner below ends its process the first time that a replan loads it."""
    plugin = tmp_path / "plugins"
    (plugin / "dies-1.dist-info").mkdir(parents=True)
    (plugin / "dies-1.dist-info/METADATA").write_text("Name: dies\nVersion: 1\n")
    (plugin / "dies-1.dist-info/entry_points.txt").write_text("[ofplang.schedule]\ndies = dies\n")
    mark = repr(str(tmp_path / "died"))
    (plugin / "dies.py").write_text(f"import os\nif not os.path.exists({mark}):\n os.mkdir({mark})\n os.abort()\n")
    served = create().serve("--executor", "http", variables={"PYTHONPATH": str(plugin)})
    assert served.command("down", machine="reader1")["ok"]
    assert eventually(lambda: served.events("planned")[1:])[0].data["reason"] == "reader1 is down"
    assert len(served.events("worker_crashed")) == 1


def test_an_executor_from_another_package(create, tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "live-api.md").read_text()
    plugin = tmp_path / "plugins"
    (plugin / "mine-1.dist-info").mkdir(parents=True)
    (plugin / "mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    points = "[ofplang.schedule.executors]\nmine = my_executor\nbroken = missing_module\n"
    (plugin / "mine-1.dist-info/entry_points.txt").write_text(points)
    (plugin / "my_executor.py").write_text(
        page.split("## Your own executor")[1].split("```python\n")[1].split("```")[0]
    )
    served = create().serve("--executor", "instant", "--speed", 5000, variables={"PYTHONPATH": str(plugin)})
    assert served.wait_for("finished")
    assert served.events("completed")[-1].sender == "instant executor"
