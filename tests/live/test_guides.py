import re
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

from ofplang.schedule.cli import command_parser, main
from ofplang.schedule.live.hooks.settings import read_hooks
from ofplang.schedule.live.store.folder import Folder
from tests.docs.test_pages import ROOT, read
from tests.live.served import PATIENCE, eventually

REFERENCE = (ROOT / "docs" / "live-api.md").read_text()
PROGRAM = [sys.executable, "-m", "ofplang.schedule"]
FAST = ["--speed", "200000"]


def commands(page, folder):
    """The page's commands that name a run's folder, as words, with no browser."""
    lines = re.findall(rf"^ofp-schedule (.* {folder}\b.*|.*={folder}/.*)", read(page), re.MULTILINE)
    return [shlex.split(line.replace(" --open", "")) for line in lines]


@contextmanager
def serving(serve):
    """Serves on any port, until the block has ended and the service has stopped."""
    contact = Folder(Path(serve[2])).contact
    with subprocess.Popen([*PROGRAM, *serve, "--port", "0"]) as service:
        try:
            eventually(contact.exists)
            yield
            assert service.wait(5 * PATIENCE) == 0
        finally:
            service.kill()


@pytest.fixture
def beside_the_examples(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("beside_the_examples")
def test_the_guides_demo(capsys):
    def has_finished():
        return main(status) == 0 and "demo: finished" in capsys.readouterr().out

    create, serve, status, *orders, stop, serve_again, submit, export, verify = commands("docs/live.md", "demo")
    Path("again.yaml").write_text(re.search(r"<<END\n(.*?)^END", read("docs/live.md"), re.DOTALL | re.MULTILINE)[1])
    assert main(create) == 0
    with serving(serve):
        assert [main(words) for words in (*orders, stop)] == [0] * 5
    with serving([*serve_again, *FAST]):
        eventually(has_finished)
        assert main(submit) == 0
        assert "job again will end 20s after its due time" in capsys.readouterr().out
        eventually(has_finished)
        assert main(stop) == 0
    assert main(export) == main(verify) == 0
    assert {entry["status"] for entry in yaml.safe_load(Path("record.yaml").read_text())["activities"]} == {"completed"}


@pytest.mark.usefixtures("beside_the_examples")
def test_the_guides_run_by_hand():
    create, serve, done = commands("docs/live.md", "bench")
    assert main(create) == 0
    with serving(serve):
        eventually(lambda: main(done) == 0)
        assert main(["run", "stop", "bench"]) == 0


@pytest.mark.usefixtures("beside_the_examples")
def test_the_tour_of_the_dashboard(capsys):
    create, serve = commands("docs/dashboard.md", "tour")
    assert main([*create, "--planner", "greedy"]) == 0
    with serving([*serve, *FAST]):
        eventually(lambda: main(["run", "status", "tour"]) == 0 and "Each.2.Wash1 failed" in capsys.readouterr().out)
        assert main(["run", "stop", "tour"]) == 0


@pytest.mark.usefixtures("beside_the_examples")
def test_the_guides_workcell():
    create, serve = commands("docs/live.md", "cell")
    assert main(create) == 0
    subprocess.run([*PROGRAM, *serve, *FAST, "--port", "0", "--exit-when-done"], check=True, timeout=5 * PATIENCE)
    jobs = [f"{job}=cell/inputs/workflows/{job}.yaml" for job in ("assay", "culture", "elisa")]
    assert main(["run", "export", "cell", "-o", "cell.json"]) == 0
    assert main(["verify", "cell.json", *jobs, "--env", "cell/inputs/env.yaml"]) == 0


def test_the_live_run_of_the_guide_to_decisions(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples" / "culture", tmp_path / "culture"))
    create, serve = commands("docs/decisions.md", "cells")
    assert main(create) == 0
    subprocess.run([*PROGRAM, *serve, *FAST, "--port", "0", "--exit-when-done"], check=True, timeout=5 * PATIENCE)
    assert main(["run", "events", "cells"]) == 0
    assert re.search(r'such as "(job1/.*)"', read("docs/decisions.md"))[1] in capsys.readouterr().out


@pytest.mark.usefixtures("beside_the_examples")
def test_the_recovery_guides_day_finishes_without_its_cracked_plate(capsys):
    create, serve, status, remove = commands("docs/recovery.md", "day")
    assert main(create) == 0
    with serving([*serve, "--speed", "20000", "--exit-when-done"]):
        eventually(lambda: main(status) == 0 and "Each.2.Read failed" in capsys.readouterr().out)
        assert main(remove) == 0


def test_the_reference_names_every_action_and_the_options_of_create_and_serve():
    page = read("docs/live-reference.md")
    actions = command_parser("run")._subparsers._group_actions[0].choices
    assert [name for name in actions if f"`{name} " not in page] == []
    options = [
        option for name in ("create", "serve") for one in actions[name]._actions[1:] for option in one.option_strings
    ]
    assert [option for option in options if option not in page] == []


def test_the_references_hooks_are_sound(tmp_path):
    hooks = re.search(r"^hooks:.*?(?=```)", REFERENCE, re.DOTALL | re.MULTILINE)[0]
    (tmp_path / "hooks.yaml").write_text(hooks)
    assert len(read_hooks(tmp_path / "hooks.yaml")) == 4
