"""docs/workcell.md, followed from top to bottom."""

import re
from pathlib import Path

import pytest
import yaml

from ofplang.schedule.cli import main
from ofplang.schedule.documents import dump, load
from ofplang.schedule.documents.parsing import parse

PAGE = (Path(__file__).parents[2] / "docs" / "workcell.md").read_text(encoding="utf-8")
SECTIONS = dict(section.split("\n", 1) for section in PAGE.split("\n## ")[1:])


def added(old, new):
    """Machines are matched by their ids."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: added(old.get(key), value) for key, value in new.items()}
    if isinstance(old, list) and old and new and "id" in new[0]:
        return list(added({one["id"]: one for one in old}, {one["id"]: one for one in new}).values())
    return new


def follow(until):
    """Write the files as they are after a section, and plan them."""
    files, command = {}, None
    for title, text in SECTIONS.items():
        for name, block in re.findall(r"```yaml\n# (\S+)\n(.*?)```", text, re.DOTALL):
            files[name] = added(files.get(name), parse(block.encode()).data)
        command = next(iter(re.findall(r"^ofp-schedule (.*)", text, re.MULTILINE)), command)
        if title == until:
            break
    if "jobs" in files["document.yaml"]:
        del files["document.yaml"]["interface"]
    for name, data in files.items():
        Path(name).write_text(dump(data), encoding="utf-8")
    assert main([*command.split(), "--seed", "0"]) == 0
    return load("plan.yaml").data


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("title", SECTIONS)
def test_each_section_gives_the_plan_that_it_describes(title):
    plan = follow(title)
    makespan = max(activity["end"] for activity in plan["activities"])
    assert (plan["outcome"], makespan) == ("optimal", int(re.search(r"The makespan is (\d+)", SECTIONS[title])[1]))
    for shown in re.findall(r"```yaml\n# plan.yaml\n(.*?)```", SECTIONS[title], re.DOTALL):
        assert added(plan, yaml.safe_load(shown)) == plan


def test_the_expanded_files_plan_alike():
    plan = follow("Set working hours")
    assert main(["expand", "env.yaml", "-o", "plain-env.yaml"]) == 0
    assert main(["expand", "document.yaml", "--env", "env.yaml", "-o", "plain.yaml"]) == 0
    assert load("plain.yaml").data["interface"]["inputs"] == {"plates": ["hotel.s1", "hotel.s2"]}
    assert (
        main(["schedule", "workflow.yaml", "--env", "plain-env.yaml", "--document", "plain.yaml", "-o", "2.yaml"]) == 0
    )
    assert load("2.yaml").data["objective"] == plan["objective"]
    assert [entry["to"] for entry in plan["x-setups"] if entry["kind"] == "changeover"] == ["acid"]
    assert main(["expand", "env.yaml", "--env", "env.yaml"]) == 2
