"""Plan the examples anew and redraw their charts: `python examples/rebuild.py [NAME ...]`."""

import argparse
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
EXAMPLES = sorted(chart.parent.name for chart in HERE.glob("*/chart.svg"))
"""Those with a stored plan and chart, which are small enough to prove it optimal."""


def inputs(folder: Path) -> list[str]:
    """The arguments that name an example's files, from within its folder. `ID.workflow.yaml` is the job ID."""
    jobs = [f"{path.name.partition('.')[0]}={path.name}" for path in sorted(folder.glob("*.workflow.yaml"))]
    return [*(jobs or ["workflow.yaml"]), "--env", "env.yaml", "--document", "document.yaml"]


def rebuild(folder: Path) -> None:
    for command in (
        ["schedule", *inputs(folder), "--seed", "0", "--max-time", "inf", "-o", "plan.yaml"],
        ["visualize", "plan.yaml", "--theme", "auto", "-o", "chart.svg"],
    ):
        subprocess.run([sys.executable, "-m", "ofplang.schedule", *command], cwd=folder, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(EXAMPLES)} (default: all)")
    names = parser.parse_args().names
    if unknown := set(names).difference(EXAMPLES):
        parser.error(f"there is no example {min(unknown)}; choose from {', '.join(EXAMPLES)}")
    for name in names or EXAMPLES:
        print(name, flush=True)
        rebuild(HERE / name)


if __name__ == "__main__":
    main()
