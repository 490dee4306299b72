"""The examples of docs/sweep.md print what it shows."""

import re
import shlex
import shutil

import pytest

from ofplang.schedule.cli import main
from ofplang.schedule.sweeping.report import SweepReport
from ofplang.schedule.sweeping.table import Layout
from tests.cli.test_command_line_page import table
from tests.docs.test_pages import ROOT, blocks, read

PAGE = "docs/sweep.md"


@pytest.fixture(autouse=True)
def in_the_example(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples" / "lysis", tmp_path / "lysis"))


def command(number):
    return shlex.split(blocks(PAGE, "sh")[number].replace("\\\n", "").partition("ofp-schedule")[2])


def cells(text):
    return [re.split(" {2,}", line) for line in text.splitlines()]


def test_a_second_reader(capsys):
    """The constructor's plans stand in for those of a timed search, and prove the same."""
    assert main([*command(0), "--planner", "greedy"]) == 0
    printed, shown = cells(capsys.readouterr().out), cells(blocks(PAGE, "text")[0])
    assert printed[:3] == shown[:3]
    for row, shown_row in zip(printed[3:5], shown[3:], strict=True):
        assert row[3] == shown_row[3] and re.fullmatch(r"\d+m.* to 19m 36s", row[4])


def test_more_plates(capsys):
    assert main(command(1)) == 0
    assert capsys.readouterr().out.startswith(blocks(PAGE, "text")[1])


def test_from_python(capsys):
    exec(blocks(PAGE, "python")[0], {})
    assert capsys.readouterr().out == blocks(PAGE, "text")[2]


def test_the_options_are_the_commands_own_help():
    own = [row for row in table("sweep").splitlines() if row not in table("schedule").splitlines()]
    assert own and [row for row in own if row.replace("%%", "%") not in read(PAGE)] == []


def test_every_column_is_described():
    header = SweepReport([], Layout("second", (), (), (), 1)).as_csv()
    assert [name for name in re.findall(r"\w+", header) if f"`{name}`" not in read(PAGE)] == []
