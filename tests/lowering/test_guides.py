"""The examples of docs/replanning.md and docs/limits.md, run as they are written."""

import re
from pathlib import Path

import pytest
import yaml

from ofplang.schedule import schedule
from ofplang.schedule.cli import main
from tests.analysis.labs import changed, on, plates
from tests.live import lab
from tests.lowering.building import at

REPLANNING, LIMITS = (
    (Path(__file__).parents[2] / "docs" / page).read_text() for page in ("replanning.md", "limits.md")
)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


*WORKED_EXAMPLE, KEEP_GOING, INTERVENTIONS = blocks(REPLANNING, "yaml")
FILES = dict(zip(["workflow.yaml", "env.yaml", "start.yaml", "status.yaml"], WORKED_EXAMPLE, strict=True))
WORKFLOW, ENVIRONMENT, START, _ = map(yaml.safe_load, FILES.values())
WAIT, GAP, SPREAD, DEADLINE, DOWNTIME, MISSED = map(yaml.safe_load, blocks(LIMITS, "yaml"))


def table_row(entry):
    what = {
        "processing": "{node[0]}, {mode}",
        "transport": "{from_spot} to {to_spot}",
        "relay": "relay on {spot}",
    }[entry["kind"]].format_map(entry)
    return f"| {entry['start']} | {entry['end']} | {what} | {entry.get('status', '')} |\n".replace("  |", " |")


def test_the_worked_example_gives_the_timetables_shown(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in (FILES | {"no-oven.yaml": re.sub(r".*id: hot,.*\n", "", FILES["env.yaml"])}).items():
        Path(name).write_text(text)
    tables = re.findall(r"Status \|\n\|[-|]+\n((?:\|.*\n)+)", REPLANNING)
    for command, table in zip(blocks(REPLANNING, "sh"), tables, strict=True):
        assert main(command.split()[1:]) == 0
        plan = yaml.safe_load(Path(command.split()[-1]).read_text())
        assert "".join(map(table_row, plan["activities"])) == table


def planned(document, environment=ENVIRONMENT):
    return schedule(WORKFLOW, environment, document_path=document)


@pytest.mark.parametrize(("limit", "makespan"), [(GAP, 210), (DEADLINE, 190), (DOWNTIME, 220)])
def test_each_limit_gives_the_makespan_stated(limit, makespan):
    assert planned(START | limit).makespan == makespan
    assert re.search(rf"makespan (is|of) {makespan}\.", LIMITS)


def test_the_longest_wait_sends_the_plate_to_the_oven_late_rather_than_let_it_wait_there():
    processes = ENVIRONMENT["processes"] | {"dry": ENVIRONMENT["processes"]["dry"] | WAIT["processes"]["dry"]}
    gap = {"x-gaps": [{"from": "Wash", "to": "Dry", "min": 100}]}
    *_, move, dry, _ = planned(START | gap, ENVIRONMENT | {"processes": processes}).plan["activities"]
    assert (dry["start"], dry["x-max-wait"]) == (170, 20)
    assert dry["start"] - move["end"] <= 20


def test_a_limit_is_hard_on_a_first_plan_and_soft_on_a_replan():
    assert [found.code for found in planned(START | {"x-deadline": 189}).diagnostics] == ["limits_conflict"]
    report = planned(at(70, planned(START | GAP).plan) | {"now": 200})
    assert report.plan["meta"]["limits_missed"] == MISSED["meta"]["limits_missed"]
    assert "limit_missed" in [found.code for found in report.diagnostics]


def test_the_keys_of_a_recovery_leave_out_what_they_name():
    document = lab.plates(3, now=900) | yaml.safe_load(KEEP_GOING + INTERVENTIONS)
    plan = schedule(lab.workflow(), lab.environment(), document_path=document, planner="greedy").plan
    steps = [entry["node"][1:] for entry in plan["activities"] if "node" in entry and "status" not in entry]
    assert sorted(steps) == sorted(
        [plate, step] for plate in (0, 1) for step in lab.STEPS if (plate, step) != (1, "Wash")
    )


def test_the_spreads_hold_for_a_workflow_that_maps_over_plates():
    scenario = changed(plates(4, {"wash": on("washer", 10), "dry": on("oven", 100)}), SPREAD)
    steps = {tuple(entry["node"][1:]): entry for entry in scenario.plan("greedy").plan["activities"] if "node" in entry}
    waits = [steps[plate, "Dry"]["start"] - steps[plate, "Wash"]["end"] for plate in range(4)]
    assert max(waits) - min(waits) <= 5
