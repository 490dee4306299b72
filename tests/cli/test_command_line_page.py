import re
from pathlib import Path

import pytest

from ofplang.schedule.cli import command_parser
from tests.api import lab

PAGE = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text()


def table(command):
    """The page's table for a command, as its parser has it."""
    rows = ["| Argument | Meaning |", "|---|---|"]
    for action in command_parser(command)._actions[1:]:
        value = action.metavar or "\\|".join(action.choices or ())
        rows.append(f"| `{' '.join(filter(None, [', '.join(action.option_strings), value]))}` | {action.help} |")
    return "\n".join(rows)


@pytest.mark.parametrize("command", ["schedule", "validate", "expand", "schema", "planners"])
def test_each_table_is_the_commands_own_help(command):
    section = PAGE.split(f"\n## {command}\n")[1]
    assert re.search(r"^\|.*?(?=\n\n)", section, re.DOTALL | re.MULTILINE)[0] == table(command)


def test_the_examples_run(ofp, tmp_path):
    lab.save(tmp_path, jobs=lab.roster("morning", "evening"))
    runs = [ofp(line) for line in re.findall(r"^ofp-schedule (.*)", PAGE, re.MULTILINE)]
    assert [ran.status for ran in runs] == [0] * len(runs) and len(runs) > 5
    assert re.sub(r"[\d.]+ s:", "0.02 s:", runs[0].err) in PAGE
