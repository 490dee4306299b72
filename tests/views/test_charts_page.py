"""docs/charts.md says what the code does."""

import json
import re
from pathlib import Path

import pytest

from ofplang.schedule.cli import main
from ofplang.schedule.views import render_report, summarize
from ofplang.schedule.views.chart.style import LOOKS
from tests.views.plans import assay

PAGE = (Path(__file__).parents[2] / "docs" / "charts.md").read_text(encoding="utf-8")


def example(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


@pytest.fixture(autouse=True)
def plan_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("plan.yaml").write_text(json.dumps(assay(8)))


def test_the_commands_run():
    assert [main(line.split()[1:]) for line in example("sh").splitlines()] == [0] * 5
    assert "Schedule by plate" in Path("chart.svg").read_text()


def test_the_python_example_runs():
    names = {}
    exec(example("python"), names)
    assert names["bottleneck"] == "incubator"


def test_every_look_column_and_list_is_described():
    columns = render_report("plan.yaml", format="csv").splitlines()[0].replace('"', "").split(",")
    lists = [key for key, value in summarize("plan.yaml").items() if isinstance(value, list)]
    assert [name for name in columns + lists if f"`{name}`" not in PAGE] == []
    assert [look.meaning for look in LOOKS.values() if f"\n| {look.meaning} |" not in PAGE] == []
