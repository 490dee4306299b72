"""What works with no service."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from ofplang.schedule.cli import main
from ofplang.schedule.live.store.log import SCHEMA_VERSION
from tests.live import lab
from tests.live.served import Instrument, eventually

STORED = Path(__file__).with_name("stored-by-1.0.sqlite")


def test_a_new_run_can_be_read(create, capsys):
    served = create()
    assert served.cli("status") == served.cli("events") == main(["run", "list", str(served.place)]) == 0
    out = capsys.readouterr().out
    assert "job1: waiting, 0 of 15 steps" in out
    assert "1 at 0: the run was created" in out
    assert out.endswith("run: created at 0, 0 of 15 steps\n")
    assert served.verified_export()["interface"] == lab.document()["interface"]
    assert served.cli("pause") == 2
    assert "is not being served" in capsys.readouterr().err


def test_a_run_stored_by_release_1_0_carries_on(create, capsys):
    """It was killed in a simulation, after an outage, a reload, a withdrawal, a late job, a failure and a retry."""
    served = create()
    shutil.rmtree(served.path)
    served.path.mkdir()
    shutil.copy(STORED, served.folder.database)
    assert served.cli("status", "--format", "json") == 0
    status = json.loads(capsys.readouterr().out)
    assert (status["phase"], [job["id"] for job in status["jobs"]]) == ("interrupted", ["a", "late"])
    assert served.cli("serve", "--port", 0, "--executor", "http") == 2
    assert "would falsify its record" in capsys.readouterr().err
    assert served.serve("--speed", 5000).wait_for("finished")
    assert {entry["status"] for entry in served.verified_export()["activities"]} == {"completed"}


def test_a_run_that_release_1_0_had_given_up_on_is_upgraded_and_finishes(create, capsys):
    """Real instruments served it. Job c was withdrawn, a failure stopped all of job a, and b's rest was claimed."""
    served = create()
    shutil.rmtree(served.path)
    served.path.mkdir()
    shutil.copy(STORED.with_name("stalled-by-1.0.sqlite"), served.folder.database)
    before = served.events()
    assert served.cli("status") == served.cli("export", "--job", "c", "-o", served.place / "c.json") == 0
    statuses = [entry["status"] for entry in json.loads((served.place / "c.json").read_text())["activities"]]
    assert (statuses.count("completed"), set(statuses)) == (2, {"completed", "cancelled"})
    assert version_of(served) == 1

    served.serve("--speed", 2000)
    instrument = Instrument(served)
    assert version_of(served) == SCHEMA_VERSION
    assert served.command("done", work="b/Each.0.Incubate")["ok"]
    eventually(lambda: {"a/Each.1.Read", "b/Each.0.Read"} <= set(served.steps_done()))
    assert served.command("retry", work="a/Each.0.Incubate")["ok"]
    served.wait_for("finished")
    instrument.close()
    assert served.events()[: len(before)] == before
    record = served.verified_export()
    assert {entry["status"] for entry in record["activities"]} == {"completed"}
    assert [(job["id"], job["state"]) for job in record["x-past-jobs"]] == [("c", "withdrawn")]


def version_of(served):
    with closing(sqlite3.connect(served.folder.database)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def test_a_log_of_version_2_is_upgraded_and_gets_a_plan_that_hands_out_data(create):
    served = create()
    with closing(sqlite3.connect(served.folder.database)) as connection:
        connection.execute("PRAGMA user_version = 2")
    served.serve("--executor", "http")
    eventually(lambda: "brought up to version" in served.events("planned")[-1].data["reason"])
    assert version_of(served) == SCHEMA_VERSION


def test_a_log_of_another_version_or_no_log_is_refused(create, capsys):
    served = create()
    with closing(sqlite3.connect(served.folder.database)) as connection:
        connection.execute("PRAGMA user_version = 99")
    assert served.cli("status") == 2
    served.folder.database.write_text("not a database" * 100)
    assert served.cli("status") == main(["run", "status", str(served.place)]) == 2
    err = capsys.readouterr().err
    assert all(words in err for words in ("has version 99", "not a database", "is not a run"))


def test_clean_removes_only_a_stopped_runs_own_files(create, tmp_path):
    served = create()
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/data").touch()
    served.folder.scratch.symlink_to(tmp_path / "elsewhere")
    (served.folder.log / "job").mkdir(parents=True)
    (served.path / "notes.txt").touch()
    assert served.cli("clean") == main(["run", "clean", str(served.place)]) == 2
    assert served.cli("stop") == served.cli("clean", "--logs") == served.cli("status") == 0
    assert not served.folder.log.exists()
    assert served.cli("clean") == 0
    assert [file.name for file in served.path.iterdir()] == ["notes.txt"]
    assert (tmp_path / "elsewhere/data").exists()
    other = create()
    assert other.cli("stop") == other.cli("clean") == 0
    assert not other.path.exists()


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"env": lab.environment("wash --gently")}, "a list of a program"),
        ({"doc": lab.document(**{"x-deadline": 5})}, "deadline"),
        ({"doc": "its own plan, begun"}, "run_has_history"),
    ],
)
def test_create_makes_no_folder_for_inputs_that_it_refuses(create, capsys, files, words):
    served = create()
    if isinstance(files.get("doc"), str):
        files = {"doc": served.verified_export()}
        files["doc"]["activities"][0]["status"] = "running"
    workflow, env, doc = served.save(
        **{"workflow": lab.workflow(), "env": lab.environment(), "doc": lab.document()} | files
    )
    assert served.cli("create", workflow, "--env", env, "--document", doc) == 2
    assert main(["run", "create", str(served.place / "new"), workflow, "--env", env, "--document", doc]) == 1
    assert words in capsys.readouterr().err
    assert not (served.place / "new").exists()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--executor", "robot"], "the executors are command, http, simulate"),
        (["--executor-option", "dealy=1"], "it has seed, delay, failure, fail"),
        (["--executor-option", "failure=2"], "from 0 to 1"),
        (["--speed", "nan"], "the speed must be over 0"),
        (["--executor", "http"], "a time unit such as second"),
        (["--port", "70000"], "cannot listen"),
    ],
)
def test_serve_refuses_bad_options_before_it_logs_anything(create, capsys, flags, words):
    served = create(environment=lab.environment(unit="tick"))
    assert served.cli("serve", "--port", 0, "--speed", 1000, "--exit-when-done", *flags) == 2
    assert words in capsys.readouterr().err
    assert not served.events("served")


def test_a_run_needs_no_document(create, tmp_path):
    workflow = {"spec_version": "0.5", "entry": "main", "processes": {"think": {"kind": "atomic"}}}
    workflow["processes"]["main"] = {"kind": "composite", "body": {"nodes": [{"id": "Think", "process": "think"}]}}
    environment = lab.environment() | {"processes": {"think": {"modes": [{"duration": 5}]}}}
    files = create().save(workflow=workflow, env=environment)
    assert main(["run", "create", str(tmp_path / "bare"), files[0], "--env", files[1], "--planner", "greedy"]) == 0
