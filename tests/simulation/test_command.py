import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ofplang.schedule.cli import main
from ofplang.schedule.cli.progress import ProgressDisplay
from ofplang.schedule.live.simulation.summary import Chance
from ofplang.schedule.live.simulation.words import chance_text
from tests.api.lab import save
from tests.cli.test_command_line_page import table
from tests.docs.test_pages import ROOT, blocks, read
from tests.live import lab

PAGE = "docs/simulate.md"
COMMAND = ["simulate", "workflow.yaml", "--env", "env.yaml", "--document", "document.yaml"]


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path, workflow=lab.workflow(), env=lab.environment(), document=lab.document())


def test_the_answer_depends_neither_on_the_workers_nor_on_the_order_of_sets():
    """Nor does it need a web server, or what Windows lacks."""
    program = (
        "import sys; sys.modules.update(fastapi=None, uvicorn=None, fcntl=None)\n"
        "from ofplang.schedule.cli import main; sys.exit(main())"
    )
    answers = []
    for start, count in ((["-c", program], "1"), (["-m", "ofplang.schedule"], "2")):
        options = ["--runs", "3", "--failure", "0.05", "--format", "json", "--no-validate", "--workers", count]
        variables = os.environ | {"PYTHONHASHSEED": count}
        answers.append(subprocess.check_output([sys.executable, *start, *COMMAND, *options], env=variables))
    assert answers[0] == answers[1] and json.loads(answers[0])["finished"] == 3
    assert sorted(os.listdir()) == ["document.yaml", "env.yaml", "workflow.yaml"]


def test_ctrl_c_reports_the_runs_that_are_done(ctrl_c, monkeypatch, capsys):
    monkeypatch.setattr(
        ProgressDisplay, "count", lambda _, noun, done, runs: done and signal.raise_signal(signal.SIGINT)
    )
    assert main([*COMMAND, "--runs", "50", "--workers", "1"]) == 130
    out, err = capsys.readouterr()
    assert "1 finished; 49 of 50 not played, as it was interrupted" in out and "interrupted; played 1 of 50" in err


def test_a_document_with_a_history_is_refused(tmp_path, capsys):
    assert main(["schedule", *COMMAND[1:], "--planner", "greedy", "-o", "plan.json"]) == 0
    plan = json.loads(Path("plan.json").read_text())
    first = min(plan["activities"], key=lambda entry: entry["start"])
    save(tmp_path, document=plan | {"now": first["end"], "activities": [first | {"status": "completed"}]})
    assert main(COMMAND) == 1
    assert re.search(r"document.yaml:\d+.*run_has_history", capsys.readouterr().err)


@pytest.mark.parametrize(
    ("written", "status", "said"),
    [
        ("--delay 20%", 0, "late by up to 20%"),
        ("--delay 0.2 --failure 1%", 0, " 1% of attempts fail"),
        ("--delay 150%", 0, "late by up to 150%"),
        ("--delay 10", 2, "expected a percentage such as 20%"),
        ("--failure soon", 2, "expected a percentage such as 20%"),
    ],
)
def test_a_share_may_be_a_percentage_and_must_be_one_above_1(written, status, said, tmp_path, capsys):
    save(tmp_path, document=lab.plates(1))
    assert main([*COMMAND, "--runs", "1", *written.split()]) == status
    assert said in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    "files",
    ["-o document.yaml", "-o x.svg --plot ./x.svg", "--plot no/folder.svg", "--plot day.png", "--plot -", "-o day.csv"],
)
def test_a_file_that_cannot_be_written_is_refused_before_any_run(files, capsys):
    assert main([*COMMAND, *files.split()]) == 2
    assert capsys.readouterr().out == ""


def test_the_examples_of_the_page(tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    for script in blocks(PAGE, "sh"):
        monkeypatch.chdir(tmp_path / ("culture" if "culture" in script else "lysis"))
        words = shlex.split(script.partition("ofp-schedule")[2].replace("\\\n", ""))
        assert main([*words, "--workers", "1"]) == 0
    monkeypatch.chdir(tmp_path / "lysis")
    exec(*blocks(PAGE, "python"), {})
    assert capsys.readouterr().out == "".join(blocks(PAGE, "text")) + "2 runs; 0 missed a limit\n"
    assert Path("day.svg").read_text().startswith("<svg")
    figures = json.loads(Path("bad-day.json").read_text())
    keys = [*figures, *figures["limits"][0], *figures["runs"][0], *figures["jobs"][0], *figures["queues"][0]]
    assert [key for key in keys if f"`{key}`" not in read(PAGE)] == []


def test_the_tables_of_the_page():
    assert "| `--runs" + table("simulate").replace("%%", "%").partition("| `--runs")[2] in read(PAGE)
    chances = [chance_text(Chance(0, runs)).split()[-1].rstrip(")") for runs in (20, 100, 200, 1000)]
    assert f"| The chance may still be | {' | '.join(chances)} |" in read(PAGE)
