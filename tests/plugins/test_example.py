"""The example plugin, installed as a user would install it, and the tutorial that builds it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from ofplang.schedule.contract import Feature
from tests.api import lab

ROOT = Path(__file__).parents[2]
EXAMPLE, PAGE = ROOT / "examples" / "plugin", (ROOT / "docs" / "writing-a-planner.md").read_text()
NETWORK_EXAMPLE = ROOT / "examples" / "network_plugin"
SEEDED = "from hypothesis import settings as s; s.register_profile('p', derandomize=True); s.load_profile('p')"


def installed(example, tmp_path_factory):
    """Runs Python with the plugin installed, in a folder that has its tests and a small laboratory."""
    folder, site = tmp_path_factory.mktemp("work") / "plugin", tmp_path_factory.mktemp("site")
    shutil.copytree(example, folder)
    lab.save(folder, workflow=lab.workflow(), env=lab.environment(), document=lab.document(3))

    def run(*words):
        environment = os.environ | {"PYTHONPATH": str(site)}
        ran = subprocess.run([sys.executable, *words], cwd=folder, env=environment, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout

    run("-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation", "--target", site, ".")
    shutil.rmtree(next(folder.glob("ofp_*")))
    return run


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    return installed(EXAMPLE, tmp_path_factory)


@pytest.fixture(scope="module")
def python_with_pairs(tmp_path_factory):
    return installed(NETWORK_EXAMPLE, tmp_path_factory)


def test_the_tutorials_commands_list_it_plan_with_it_and_compare_it(python):
    listed, plan, compared = (
        python("-m", "ofplang.schedule", *line.split())
        for line in re.findall(r"^ofp-schedule (.*)", PAGE, re.MULTILINE)
    )
    assert "shuffle (constructor, ofp-shuffle 0.1.0)" in listed
    plan = yaml.safe_load(plan)
    assert (plan["meta"]["planner"], plan["objective"]["value"]) == ("shuffle", lab.THREE_PLATES)
    assert re.search(rf"^shuffle +optimal +{lab.THREE_PLATES} ", compared, re.MULTILINE)


def test_it_passes_the_suite_but_for_the_features_that_it_lacks(python):
    fewer = "import pytest, test_shuffle as t; t.TestShuffle.examples = 6; raise SystemExit(pytest.main(['-q']))"
    assert f"7 passed, {len(Feature) - 3} skipped" in python("-c", f"{SEEDED}; {fewer}")


def test_the_planner_that_translates_the_network_passes_the_suite_for_its_features(python_with_pairs):
    fewer = "import pytest, test_pairs as t; t.TestPairs.examples = 4; t.TestPairs.time_limit_seconds = 1"
    summary = python_with_pairs("-c", f"{SEEDED}; {fewer}; raise SystemExit(pytest.main(['-q']))").splitlines()[-1]
    assert summary.startswith(f"17 passed, {len(Feature) - 13} skipped")


@pytest.mark.parametrize(("planner", "fixture"), [("shuffle", "python"), ("pairs", "python_with_pairs")])
def test_each_is_refused_for_the_rules_that_it_does_not_declare(planner, fixture, request):
    codes = f"{{found.code for case in CASES for found in case()[0].plan({planner!r}).diagnostics}}"
    script = f"import sys; sys.path.append({str(ROOT)!r}); from tests.cpsat.workcells import CASES; print(*{codes})"
    assert request.getfixturevalue(fixture)("-c", script).split() == ["planner_unsupported"]


def test_the_networks_page_shows_that_planner_as_it_is():
    page = (ROOT / "docs" / "network.md").read_text()
    assert all(
        f"\n{(NETWORK_EXAMPLE / 'ofp_pairs' / name).read_text()}```" in page for name in ("model.py", "search.py")
    )


def test_the_tutorial_shows_every_file_as_it_is():
    files = [*EXAMPLE.rglob("*.py"), EXAMPLE / "pyproject.toml"]
    assert [file.name for file in files if f"\n{file.read_text()}```" not in PAGE] == []


def test_the_reference_names_only_what_exists():
    rows = re.findall(r"^\| `(\w+)` \| (.*?) \|", PAGE.split("\n## Analysis\n")[1], re.MULTILINE)
    assert rows
    for module, calls in rows:
        found = __import__(f"ofplang.schedule.analysis.{module}", fromlist=["*"])
        assert [name for name in re.findall(r"`(\w+)\(", calls) if not hasattr(found, name)] == []
