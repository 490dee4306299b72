"""`ofp-schedule planners`: list the installed planners."""

from __future__ import annotations

import json
import textwrap
from argparse import ArgumentParser, Namespace
from typing import Any

from ofplang.schedule.phrases import printable
from ofplang.schedule.planning import installed_planners
from ofplang.schedule.planning.registry import Installed


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def run(arguments: Namespace) -> int:
    registry = installed_planners()
    planners = [_as_data(registry.planners[name]) for name in sorted(registry.planners)]
    failures = [failure._asdict() for failure in registry.failures]
    if arguments.format == "json":
        print(json.dumps({"planners": planners, "failures": failures}, indent=2, default=str))
    else:
        print("\n\n".join([*map(_describe_planner, planners), *map(_describe_failure, failures)]))
    return 0


def _as_data(installed: Installed) -> dict[str, Any]:
    planner = installed.planner
    return {
        "name": planner.name,
        "package": installed.package,
        "version": installed.version,
        "summary": planner.summary,
        "role": str(planner.role),
        "features": sorted(map(str, planner.features)),
        "objectives": sorted(map(str, planner.stages)),
        "options": [{"name": s.name, "default": s.default, "summary": s.summary} for s in planner.settings],
    }


def _describe_planner(planner: dict[str, Any]) -> str:
    origin = " ".join(filter(None, (planner["package"], planner["version"])))
    lines = [planner["summary"]]
    for key in ("features", "objectives"):
        lines.append(f"{key}: {', '.join(planner[key]) or 'none'}")
    for option in planner["options"]:
        default = "" if option["default"] is None else f" (default: {option['default']})"
        lines.append(f"option {option['name']}: {option['summary']}{default}")
    filled = (textwrap.fill(printable(line), 100, initial_indent="  ", subsequent_indent="    ") for line in lines)
    return "\n".join([printable(f"{planner['name']} ({planner['role']}, {origin})"), *filled])


def _describe_failure(failure: dict[str, Any]) -> str:
    return printable(f"{failure['entry_point']} ({failure['package']}) failed to load: {failure['reason']}")
