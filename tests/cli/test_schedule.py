import json
import os
import re
from pathlib import Path

import pytest
import yaml

from tests.api import lab

FILES = "workflow.yaml --env env.yaml --document document.yaml"


def test_the_plan_goes_to_standard_output_and_the_closing_line_does_not(ofp):
    ran = ofp(f"schedule {FILES}")
    plan = yaml.safe_load(ran.out)
    assert (ran.status, plan["objective"]["value"]) == (0, lab.ONE_PLATE)
    assert plan["meta"] == {
        "workflow": "workflow.yaml",
        "environment": "env.yaml",
        "status": "document.yaml",
        "planner": "cpsat",
        "bound": lab.ONE_PLATE,
    }
    assert re.fullmatch(r"ofp-schedule: optimal plan in [\d.]+ s: makespan 36, bound 36, gap 0%\n", ran.err)


@pytest.mark.parametrize(
    ("flags", "file", "is_json"),
    [
        ("", "plan.yaml", False),
        ("", "plan.JSON", True),
        ("--format json", "p", True),
        ("--format yaml", "p.json", False),
    ],
)
def test_the_format_follows_the_flag_and_then_the_file_name(ofp, flags, file, is_json):
    ran = ofp(f"schedule {FILES} -o {file} {flags}")
    text = Path(file).read_text()
    assert (ran.status, ran.out, text.startswith("{")) == (0, "", is_json)
    assert (json.loads if is_json else yaml.safe_load)(text)["outcome"] == "optimal"


@pytest.mark.parametrize("out", ["workflow.yaml", "./env.yaml", "types.yaml", "link.yaml", "absent/plan.yaml", "."])
def test_a_bad_output_is_refused_before_planning(ofp, tmp_path, monkeypatch, out):
    written = lab.workflow()
    lab.save(tmp_path, types=written["types"], workflow=written | {"types": {"$import": "types.yaml"}})
    os.symlink("env.yaml", "link.yaml")
    before = {path: path.read_text() for path in tmp_path.iterdir()}
    monkeypatch.setattr("ofplang.schedule.cli.schedule.solve", None)
    ran = ofp(f"schedule {FILES} -o {out}")
    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert out in ran.err
    assert {path: path.read_text() for path in tmp_path.iterdir()} == before


def test_a_replan_may_replace_its_document_and_says_what_changed(ofp, tmp_path):
    plan = yaml.safe_load(ofp(f"schedule {FILES}").out)
    lab.save(tmp_path, document=lab.at(5, plan))
    assert "; of 1 step to do, none changed" in ofp(f"schedule {FILES}").err
    ran = ofp(f"schedule {FILES} --running-margin 10 -o document.yaml")
    assert "; of 1 step to do, 1 at another time; wrote document.yaml" in ran.err
    assert yaml.safe_load(Path("document.yaml").read_text())["objective"]["value"] == lab.ONE_PLATE + 3


@pytest.mark.parametrize(
    ("operands", "document", "ids"),
    [
        ("workflow.yaml workflow.yaml", lab.roster("job1", "job2"), ["job1", "job2"]),
        ("a=workflow.yaml workflow.yaml", lab.roster("a", "job2"), ["a", "job2"]),
        ("a=workflow.yaml", lab.roster("a"), ["a"]),
        ("a=workflow.yaml", lab.document(), []),
        ("ph=7.yaml", lab.document(), []),
        ("a=ph=7.yaml", lab.roster("a"), ["a"]),
    ],
)
def test_how_jobs_are_named(ofp, tmp_path, operands, document, ids):
    lab.save(tmp_path, document=document, **{"ph=7": lab.workflow()})
    plan = yaml.safe_load(ofp(f"schedule {operands} --env env.yaml --document document.yaml").out)
    assert [job["id"] for job in plan.get("jobs", [])] == ids


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"{FILES} --max-time=-1", "time limit"),
        (f"{FILES} --max-time nan", "time limit"),
        (f"{FILES} --running-margin=-5", "margin"),
        (f"{FILES} --max-transport-legs 0", "legs"),
        (f"{FILES} --workers 0", "workers"),
        (f"{FILES} --seed 99999999999999999999", "seed"),
        (f"{FILES} --planner gredy", "greedy"),
        (f"{FILES} --planner-option nothing=1", "nothing"),
        (f"a=workflow.yaml a={FILES}", "'a' is given 2 times"),
        (f"a-1=workflow.yaml b={FILES}", "'a-1' cannot be a job id"),
        ("absent.yaml --env env.yaml", "absent.yaml"),
        ("a=absent.yaml --env env.yaml", "read absent.yaml"),
        ("workflow.yaml --env .", "."),
    ],
)
def test_misuse_gets_one_line_and_status_2(ofp, line, words):
    ran = ofp(f"schedule {line}")
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert words in ran.err


def test_the_faults_of_every_file_are_told_in_one_run(ofp, tmp_path):
    lab.save(tmp_path, workflow=lab.workflow() | {"entry": "mian"}, env=lab.environment() | {"tme": 1}, document={})
    ran = ofp(f"schedule {FILES} -o plan.yaml")
    found = re.findall(r"^(\w+)\.yaml:\d+:\d+: error (\w+) \S", ran.err, re.MULTILINE)
    assert found == [("workflow", "no_entry_process"), ("env", "unknown_key"), ("document", "missing_activities")]
    assert (ran.status, os.path.exists("plan.yaml")) == (1, False)


def test_the_validator_runs_unless_it_is_switched_off(ofp, tmp_path):
    lab.save(tmp_path, workflow=lab.workflow() | {"spec_version": "0.5.0"})
    assert "workflow.yaml:1:15: error malformed_spec_version" in ofp(f"schedule {FILES}").err
    assert ofp(f"schedule {FILES} --no-validate").status == 0


def test_an_impossible_plan_has_status_1_and_leaves_the_old_file(ofp, tmp_path):
    lab.save(tmp_path, document=lab.document() | {"occupied": [{"spot": "reader.s0", "since": 0}]})
    Path("plan.yaml").write_text("old")
    ran = ofp(f"schedule {FILES} -o plan.yaml")
    assert (ran.status, Path("plan.yaml").read_text()) == (1, "old")
    assert re.search(r"^\w+\.yaml.*: error .*\nofp-schedule: no plan after [\d.]+ s \(infeasible\)\n$", ran.err)


def test_every_command_refuses_a_later_version_of_the_language(ofp, tmp_path):
    ofp(f"schedule {FILES} --planner greedy -o plan.yaml")
    lab.save(tmp_path, head={"spec_version": "0.9"})
    rest = {key: value for key, value in lab.workflow().items() if key != "spec_version"}
    lab.save(tmp_path, workflow={"$import": "head.yaml"} | rest)
    unvalidated = ("schedule", "verify plan.yaml", "compare", "simulate", "sweep --vary plates=1,2")
    lines = [f"{command} {FILES} --no-validate" for command in unvalidated]
    for line in [*lines, f"run create day {FILES}", "run submit day workflow.yaml"]:
        ran = ofp(line)
        assert ran.status == 1 and "head.yaml:1:15: error unsupported_spec_version" in ran.out + ran.err, line
