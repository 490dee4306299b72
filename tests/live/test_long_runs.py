"""What a run needs in order to last for months."""

import json
import os
import resource
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from ofplang.schedule.live.replanning.proposals import Submit
from ofplang.schedule.live.service.clock import RunClock
from ofplang.schedule.live.store import clock_mark
from ofplang.schedule.live.store.log import reading, writing
from ofplang.schedule.live.store.snapshots import freeze
from ofplang.schedule.views import render_report, summarize
from tests.live import lab
from tests.live.rehearsal import Rehearsal
from tests.live.served import PATIENCE, eventually

FAST = ("--speed", 20_000)
WASH = lab.workflow({"Wash": "wash"})


def between(origin, destination):
    return {"interface": {"inputs": {"plates": [origin]}, "outputs": {"plates": [destination]}}}


def finished(served, count):
    eventually(lambda: len(served.events("finished")) == count)


def test_a_later_job_takes_over_a_plate_where_it_was_delivered(create):
    served = create(document=lab.plates(2)).serve(*FAST)
    finished(served, 1)
    assert "hotel.s1 is occupied" in served.submit("clash", between("hotel.s4", "hotel.s1"))["message"]
    assert served.submit("again", between("hotel.s0", "hotel.s0"))["ok"]
    finished(served, 2)
    record = served.verified_export()
    assert [job["id"] for job in record["jobs"]] == ["job1", "again"]
    assert [(one["object"], one["reason"]) for one in record["x-removed"]] == [("plates[0]", "taken over by job again")]
    assert served.cli("clear", "hotel.s1") == 0
    assert served.submit("clash", between("hotel.s4", "hotel.s1"))["ok"]


def test_a_plate_that_is_taken_over_for_later_keeps_its_spot_meanwhile():
    rehearsal = Rehearsal(lab.plates(1), workflow=WASH).go()
    assert rehearsal.propose(Submit("later", WASH, between("hotel.s0", "hotel.s1"), 5000))
    assert rehearsal.propose(Submit("other", WASH, between("hotel.s2", "hotel.s0"), None))
    assert rehearsal.verified_export()["occupied"][0]["x-until"] == 5000
    assert rehearsal.run.plan.tasks["other/deliver-plates.0"].entry["start"] > 5000
    assert rehearsal.command("withdraw", job="later").ok
    assert [item["spot"] for item in rehearsal.go().status()["to_do"] if item["kind"] == "clear"] == ["hotel.s0"]


def test_a_withdrawn_jobs_history_stays_visible(create):
    served = create(document=lab.two_jobs()).serve("--executor", "http", "--speed", 500)
    claimed = served.drive("b/Each.0.Add")
    assert served.cli("withdraw", "b") == served.cli("withdraw", "b") == 0
    served.report(claimed, message="dispensed")
    served.wait_for("retired")

    assert served.cli("export", "--job", "b", "-o", served.place / "b.json") == 0
    alone = json.loads((served.place / "b.json").read_text())
    assert [
        entry["node"][2] for entry in alone["activities"] if entry["status"] == "completed" and "node" in entry
    ] == ["Add"]
    assert served.request("GET", "/api/export?job=b", "read").json() == alone
    assert served.request("GET", "/api/export?job=c", "read").status_code == 404
    assert served.cli("export", "--job", "c") == 2
    jobs = {job["id"]: job["state"] for job in summarize(served.verified_export())["jobs"]}
    assert jobs["b"] == "withdrawn"
    assert "b: plates[0]" in served.request("GET", "/api/chart", "read").text
    assert served.request("GET", claimed["path"] + "/logs", "read").json()["out"] == "dispensed\n"
    assert served.report(claimed).json()["repeated"]


def test_what_is_kept_and_planned_does_not_grow_with_the_jobs_that_have_ended():
    rehearsal, sizes = Rehearsal(lab.plates(1), workflow=WASH).go(), {}
    for number in range(2, 62):
        rehearsal.command("down", machine="reader1", duration=5)
        assert rehearsal.propose(Submit(None, WASH, lab.interface(0), None))
        assert rehearsal.go().state.finished
        state = rehearsal.state
        sizes[number] = len(state.attempts), len(rehearsal.run.plan.document["activities"]), len(freeze(state))
    assert sizes[61][:2] == sizes[31][:2]
    assert sizes[61][2] < 1.1 * sizes[31][2]
    record = rehearsal.verified_export()
    assert [job["id"] for job in record["jobs"]] == [f"job{number}" for number in range(1, 62)]
    assert sum(entry["kind"] == "replenishment" for entry in record["activities"]) == 30
    assert "job7" in render_report(rehearsal.export("job7").document)
    assert not rehearsal.propose(Submit("job7", WASH, lab.interface(0), None))


def test_a_snapshot_is_only_a_shortcut_through_the_log(create):
    served = create(workflow=WASH, document=lab.plates(1)).serve(*FAST)
    for count in (1, 2):
        finished(served, count)
        assert served.submit(None, lab.interface(0), WASH)["ok"]
    served.kill()
    with reading(served.folder) as log:
        assert log.snapshot_seq() > 0
        quickly = log.replay()
    with closing(sqlite3.connect(served.folder.database)) as connection, connection:
        connection.execute("UPDATE snapshots SET format = 0")
    with reading(served.folder) as log:
        assert (log.snapshot_seq(), log.replay()) == (0, quickly)


def test_a_simulation_never_goes_back_when_it_is_killed(create):
    """Nothing happens during the long rest, so no event tells the time."""
    environment = lab.environment()
    environment["processes"]["incubate"]["modes"][0]["duration"] = 10**9
    served = create(environment=environment, document=lab.plates(1)).serve("--speed", 5000)
    seen = eventually(lambda: (now := served.status()["now"]) > 3000 and now)
    served.kill()
    assert served.serve("--speed", 1).status()["now"] >= seen


def test_the_clock_counts_a_suspend_and_ignores_a_step_of_the_wall_clock(create, monkeypatch):
    served = create().serve("--executor", "http")
    served.kill()
    with reading(served.folder) as log:
        state, _ = log.replay()
    times = {"wall": 5000.0, "since boot": 100.0}
    monkeypatch.setattr(time, "time", lambda: times["wall"])
    monkeypatch.setattr(time, "clock_gettime", lambda _: times["since boot"])
    monkeypatch.setattr(clock_mark, "_boot", lambda: "first")
    clock = RunClock(served.folder, 1000, 1)
    clock.sleep_for(state, 1000, 9000, is_computing=False)
    times |= {"wall": 5000 + 600 - 3600, "since boot": 100 + 600}
    assert clock.now() == clock_mark.time_now(served.folder, state, is_served=False) == 1600

    assert clock.sleep_for(state, 1600, 9000, is_computing=False) <= 1
    monkeypatch.setattr(clock_mark, "_boot", lambda: "second")
    times |= {"wall": times["wall"] + 50, "since boot": 10}
    assert clock_mark.time_now(served.folder, state, is_served=False) == 1650


def files_of_at_most(size):
    """A full disk, as far as a process can be given one of its own."""
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


@pytest.mark.parametrize("room", [100, 6000, 40_000])
def test_a_full_disk_leaves_no_half_made_run(create, tmp_path, room):
    workflow, env, doc = create().save(workflow=lab.workflow(), env=lab.environment(), doc=lab.document())
    words = ["run", "create", tmp_path / "new/run", workflow, "--env", env, "--document", doc, "--planner", "greedy"]
    command = [sys.executable, "-B", "-m", "ofplang.schedule", *map(str, words)]
    ended = subprocess.run(command, capture_output=True, text=True, **files_of_at_most(room))
    assert (ended.returncode, "cannot write" in ended.stderr, "Traceback" in ended.stderr) == (2, True, False)
    assert not (tmp_path / "new").exists()


def test_a_full_disk_stops_the_service_and_loses_nothing_acknowledged(create):
    served = create()
    served.serve("--executor", "http", variables={"PYTHONDONTWRITEBYTECODE": "1"}, **files_of_at_most(200_000))
    acknowledged = []
    while (answer := served.request("POST", "/api/commands/pause", "control")).status_code == 200:
        acknowledged.append(answer.json()["event"])
    assert (answer.status_code, "this was not recorded" in answer.text) == (507, True)
    assert served.process.wait(PATIENCE) == 2
    assert "whether its disk is full" in served.said
    assert [event.seq for event in served.serve().events("paused")] == acknowledged


def test_the_log_is_synced_all_the_way_to_the_disk(create):
    with writing(create().folder) as log:
        assert [log._db.execute(f"PRAGMA {name}").fetchone() for name in ("synchronous", "fullfsync")] == [(2,), (1,)]


def test_names_that_differ_only_in_case_share_no_folder(create):
    workflow = lab.workflow({"Wash": "wash", "wash": "wash", "Read": "read"})
    jobs = [{"id": "day", **lab.interface(0)}, {"id": "Day", **lab.interface(1)}]
    served = create(workflow=workflow, document=lab.document(jobs=jobs, **{"x-gaps": []})).serve(*FAST)
    finished(served, 1)
    assert served.submit("DAY", lab.interface(2), workflow)["ok"]
    finished(served, 2)
    paths = [os.path.join(folder, name) for folder, folders, files in os.walk(served.path) for name in folders + files]
    assert len({path.lower() for path in paths}) == len(paths)
    assert (served.path / "log/job/day/Each.0.Read/1/out").exists()
    for work in ("day/Each.0.Wash", "Day/Each.0.wash", "DAY/Each.0.Wash"):
        logs = served.request("GET", f"/api/attempts/{work}/1/logs", "read").json()
        assert logs["out"].count("simulating") == logs["out"].count(f"Each/0/{work[-4:]} ") == 1
