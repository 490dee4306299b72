"""The pages point at what exists, and their commands do what they say."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CORE = ROOT / "core" / "ofplang" / "schedule"
PAGES = sorted(
    str(path.relative_to(ROOT)) for pattern in ("*.md", "docs/*.md", "examples/*.md") for path in ROOT.glob(pattern)
)


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", read(page), re.DOTALL | re.MULTILINE)


def prose(page):
    return re.sub(r"^```.*?^```", "", read(page), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    file, _, anchor = link.partition("#")
    target = (ROOT / page).parent / file if file else ROOT / page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page))
    assert [link for link in links if not leads_somewhere(link, page)] == []


def test_the_readme_links_every_page():
    assert [page for page in PAGES if page.startswith("docs") and f"]({page})" not in read("README.md")] == []


@pytest.mark.parametrize("page", ["docs/architecture.md", "docs/developing.md"])
def test_the_files_that_are_named_exist(page):
    paths = re.findall(r"`([\w./]+/(?:\w+\.\w+)?|\w+/)`", prose(page))
    homes = ROOT, CORE, ROOT / "verifier" / "ofp_verifier"
    assert paths and [path for path in paths if not any((home / path).exists() for home in homes)] == []


def test_the_architecture_has_every_folder_and_the_layers_that_are_enforced():
    folders = [f"`{package.parent.name}/`" for package in CORE.glob("*/__init__.py")]
    assert [folder for folder in folders if folder not in read("docs/architecture.md")] == []
    enforced = re.findall(r'"(.*)"', re.search(r"layers = \[\n(.*?)\]", read("pyproject.toml"), re.DOTALL)[1])
    assert blocks("docs/architecture.md", "text")[1].splitlines() == [re.sub(r"[()]", "", line) for line in enforced]


def test_ci_runs_the_checks_that_are_listed_and_the_readmes_tests():
    checks = re.findall(r"^\| `(.*?)` \|", read("docs/developing.md").split("\n## ")[1], re.MULTILINE)
    assert read(".ci/run").splitlines()[-len(checks) :] == checks
    assert blocks("README.md", "sh")[1].endswith(f" && {checks[-1]}\n")


@pytest.fixture
def shell(tmp_path):
    """Runs a script beside a copy of the examples, and returns what it prints."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def run(script, status=0):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=environment, text=True, **pipes)
        assert done.returncode == status, done.stdout
        return re.sub(r"plan in [\d.]+ s", "plan in 0.02 s", done.stdout)

    return run


def test_the_readmes_example(shell):
    plan = blocks("README.md", "sh")[0].splitlines()[-1]
    draw = re.search(r"`(ofp-schedule visualize.*?)`", read("README.md"))[1]
    makespan = re.search(r"The ELISA takes (.*) with one refill", read("README.md"))[1]
    printed = shell(f"{plan}\n{draw}\nofp-schedule report plan.yaml")
    assert f"{makespan} (optimal" in printed and " 1 refill" in printed


def test_the_quick_start_prints_what_it_shows(shell):
    printed = shell("".join(blocks("docs/quick-start.md", "sh")), status=1)  # it ends with a faulty file
    for shown in blocks("docs/quick-start.md", "text"):
        assert shown in printed


def test_the_commands_of_the_examples_page(shell):
    plans, scaled = map(shell, blocks("examples/README.md", "sh"))
    assert plans.count("ofp-schedule: optimal plan") == 2 and "wrote plan.yaml" in scaled


def test_the_guide_to_decisions(shell):
    """Its live run is tested with the other live runs."""
    scripts = [script for script in blocks("docs/decisions.md", "sh") if "run serve" not in script]
    assert shell("".join(scripts)) == "".join(blocks("docs/decisions.md", "text"))


def test_the_guide_to_late_work(shell):
    scripts, printed = blocks("docs/lateness.md", "sh"), blocks("docs/lateness.md", "text")
    said = shell("".join(scripts))
    assert said.startswith("".join(printed[:2])) and printed[2] in said


def test_the_example_of_choosing_a_planner(shell):
    assert "wrote plan.yaml" in shell(blocks("docs/planners.md", "sh")[0])


def test_the_example_of_the_mip_keeps_its_model(shell, tmp_path):
    assert "optimal plan" in shell(blocks("docs/mip.md", "sh")[0])
    assert "makespan" in (tmp_path / "examples" / "two_steps" / "model.lp").read_text()
