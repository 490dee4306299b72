"""Run by ../check_integrations.py."""

import re
import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import yaml
from launcher import main, our_planner

from examples.integration import SCHEDULER_PYTHON, ofp_schedule
from ofplang.run.runner import JobRequest, RollingRunner

HERE = Path(__file__).parent
TWO_STEPS, CULTURE, FOUR_PLATES = (HERE.parent / name for name in ("two_steps", "culture", "four_plates"))


@pytest.fixture(autouse=True)
def without_the_other_scheduler(monkeypatch, tmp_path):
    """These are the two calls through which ofplang-run would make a plan by itself."""
    for name in ("schedule", "schedule_jobs"):
        monkeypatch.delattr(f"ofplang.schedule.scheduler.api.{name}")
    monkeypatch.chdir(tmp_path)


def expanded(example):
    """ofplang-run's simulator reads no short forms."""
    return yaml.safe_load(ofp_schedule("expand", example / "env.yaml"))


def saved(name, content):
    Path(name).write_text(yaml.safe_dump(content))
    return name


def in_hotel(*numbers):
    plates = {"plates": {"spot": [f"hotel.s{number}" for number in numbers]}}
    return {"boundary": {"inputs": plates, "outputs": plates}}


def steps(status):
    return [activity for activity in status["activities"] if activity["kind"] == "processing"]


def launch(*options, python=SCHEDULER_PYTHON, env=TWO_STEPS / "env.yaml"):
    inputs = TWO_STEPS / "workflow.yaml", "--env", env, "--boundary", HERE / "boundary.yaml"
    return main([str(word) for word in ("--python", python, *options, "run", *inputs, "-o", "status.yaml")])


def test_the_readmes_command(tmp_path):
    (tmp_path / "examples").symlink_to(HERE.parent)
    readme = (HERE / "README.md").read_text()
    words = shlex.split(re.search(r"^\S+python (examples/.*)", readme, re.MULTILINE)[1])
    words[words.index("--python") + 1] = SCHEDULER_PYTHON
    said = subprocess.run([sys.executable, *words], check=True, capture_output=True, text=True).stderr
    assert f"`{said.splitlines()[-1]}`" in readme
    assert yaml.safe_load(Path("status.yaml").read_text())["now"] == 125


@pytest.mark.parametrize("planner", ["greedy", "cpsat", "mip"])
def test_each_planner_makes_a_run_that_our_verifier_accepts(planner, capfd):
    assert launch("--planner", planner) == 0
    assert f"plans made by {planner}" in capfd.readouterr().err
    ofp_schedule("verify", "status.yaml", TWO_STEPS / "workflow.yaml", "--env", TWO_STEPS / "env.yaml")


def test_two_jobs_keep_a_rule_that_only_our_planners_know():
    environment = expanded(CULTURE)
    environment["processes"] = dict.fromkeys(["seal", "read"], environment["processes"]["image"])
    next(device for device in environment["devices"] if device["id"] == "imager")["x-recovery"] = 500
    jobs = []
    for name, spot in (("a", "hotel.s1"), ("b", "hotel.s2")):
        plate = {"plate": {"spot": spot}}
        boundary = saved(f"{name}.yaml", {"boundary": {"inputs": plate, "outputs": plate}})
        jobs.append({"id": name, "workflow": str(TWO_STEPS / "workflow.yaml"), "boundary": boundary})
    inputs = "--jobs", saved("jobs.yaml", {"jobs": jobs}), "--env", saved("env.yaml", environment)
    assert main(["--python", SCHEDULER_PYTHON, "run", *inputs, "-o", "status.yaml"]) == 0
    starts = sorted(step["start"] for step in steps(yaml.safe_load(Path("status.yaml").read_text())))
    assert starts == [20, 640, 1260, 1880]  # each step takes 120, and the imager then rests for 500


def test_readings_decide_loops_and_branches():
    """One image shows a thin plate, and one plate is not healthy."""
    answers = {"image": ("thin", iter([True, False, False])), "inspect": ("healthy", iter([False, True]))}

    def instruments(process, mode, inputs, output_schema, definition):
        port, values = answers.get(process, (None, None))
        return {"plate": inputs["plate"]} | ({port: next(values)} if port else {})

    with our_planner(SCHEDULER_PYTHON, "greedy"):
        runner = RollingRunner(
            str(CULTURE / "workflow.yaml"), expanded(CULTURE), in_hotel(1, 2), device_model=instruments
        )
        status = runner.run()
    assert not runner.failed
    assert Counter(step["process"] for step in steps(status)) == {"grow": 3, "image": 3, "inspect": 2, "split": 1}
    ofp_schedule("verify", saved("status.yaml", status), CULTURE / "workflow.yaml", "--env", CULTURE / "env.yaml")


def test_work_goes_around_a_machine_that_is_down():
    workflow = yaml.safe_load((FOUR_PLATES / "workflow.yaml").read_text())
    jobs = [JobRequest("a", workflow, in_hotel(1, 2)), JobRequest("b", workflow, in_hotel(3))]
    with our_planner(SCHEDULER_PYTHON, "greedy"):
        runner = RollingRunner(jobs, expanded(FOUR_PLATES))
        runner.sim.schedule_device_down(5, "new_reader")
        status = runner.run()
    assert not runner.failed
    assert [step["devices"] for step in steps(status) if step["process"] == "read"] == [["old_reader"]] * 3


def test_the_reason_for_no_plan_is_given_in_words(capfd):
    environment = expanded(TWO_STEPS)
    del environment["transports"][1]
    assert launch(env=saved("env.yaml", environment)) == 1
    said = capfd.readouterr().err
    assert "sealer.stage" in said and "scheduler produced no plan" in said


def test_mistakes_are_named(capfd):
    assert launch("--planner", "gredy") == 1
    assert "unknown planner 'gredy'" in capfd.readouterr().err
    assert launch(python=sys.executable) == 1
    assert "does not have ofplang-schedule 1.0 or later" in capfd.readouterr().err
    with pytest.raises(SystemExit, match="2"):
        launch(python="missing/python")
    assert "cannot start missing/python" in capfd.readouterr().err
