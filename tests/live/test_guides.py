import re
import shlex
import subprocess
import sys
from pathlib import Path

import yaml

from ofplang.schedule.cli import command_parser, main
from ofplang.schedule.live.hooks.settings import read_hooks
from tests.live import lab
from tests.live.served import PATIENCE, eventually

ROOT = Path(__file__).parents[2]
GUIDE, REFERENCE = ((ROOT / "docs" / name).read_text() for name in ("live.md", "live-api.md"))


def test_the_guides_commands_run(tmp_path):
    """Faster, on any port, and with no browser."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    lines = re.findall(r"^ofp-schedule (.*)", GUIDE, re.MULTILINE)
    assert len(lines) == 8
    for line in lines:
        words = shlex.split(re.sub("--speed [0-9]+ --open", "--speed 200000 --port 0 --exit-when-done", line))
        subprocess.run([sys.executable, "-m", "ofplang.schedule", *words], cwd=tmp_path, check=True, timeout=300)
    assert {entry["status"] for entry in yaml.safe_load((tmp_path / "record.yaml").read_text())["activities"]} == {
        "completed"
    }
    jobs = [f"{job}={tmp_path}/cell/inputs/workflows/{job}.yaml" for job in ("assay", "culture", "elisa")]
    assert main(["run", "export", f"{tmp_path}/cell", "-o", f"{tmp_path}/cell.json"]) == 0
    assert main(["verify", f"{tmp_path}/cell.json", *jobs, "--env", f"{tmp_path}/cell/inputs/env.yaml"]) == 0


def test_the_recovery_guides_day_finishes_without_its_cracked_plate(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    lines = re.findall(r"^ofp-schedule (.*)", (ROOT / "docs/recovery.md").read_text(), re.MULTILINE)
    faster = (line.replace("--speed 60", "--speed 20000 --port 0 --exit-when-done") for line in lines)
    create, serve, status, remove = ([sys.executable, "-m", "ofplang.schedule", *shlex.split(line)] for line in faster)
    subprocess.run(create, cwd=tmp_path, check=True)
    with subprocess.Popen(serve, cwd=tmp_path) as service:
        try:
            eventually(lambda: "Each.2.Read failed" in subprocess.check_output(status, cwd=tmp_path, text=True))
            subprocess.run(remove, cwd=tmp_path, check=True)
            assert service.wait(PATIENCE) == 0
        finally:
            service.kill()


def test_the_guide_names_every_action_and_the_options_of_create_and_serve():
    actions = command_parser("run")._subparsers._group_actions[0].choices
    assert [name for name in actions if f"`{name} " not in GUIDE] == []
    options = [
        option for name in ("create", "serve") for one in actions[name]._actions[1:] for option in one.option_strings
    ]
    assert [option for option in options if option not in GUIDE] == []


def test_the_references_hooks_are_sound(tmp_path):
    hooks = re.search(r"^hooks:.*?(?=```)", REFERENCE, re.DOTALL | re.MULTILINE)[0]
    (tmp_path / "hooks.yaml").write_text(hooks)
    assert len(read_hooks(tmp_path / "hooks.yaml")) == 4


def test_the_references_driver_does_a_runs_work(create):
    served = create(document=lab.document(**lab.interface(0))).serve("--executor", "http", "--speed", 5000)
    words = [
        sys.executable,
        "-c",
        REFERENCE.split("```python\n")[1].split("```")[0],
        served.url,
        served.folder.tokens / "work",
    ]
    with subprocess.Popen(words, env={"no_proxy": "*"}) as driver:
        try:
            assert served.wait_for("finished")
        finally:
            driver.kill()
