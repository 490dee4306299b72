"""Tests the examples that need other projects' libraries, each in a new environment of its own.

    python examples/check_integrations.py [EXAMPLE...]

Run it with the Python in which this project is installed, with its `live` extra.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import ofp_driver

HERE = Path(__file__).resolve().parent
EXAMPLES = sorted(file.parent.name for file in HERE.glob("*/requirements.txt"))


def passes(example: str, scratch: Path) -> bool:
    """As on an instrument's computer, the environment has a copy of the driver client and nothing else of ours."""
    venv.create(scratch / "venv", with_pip=True)
    python = scratch / "venv" / "bin" / "python"
    shutil.copy(ofp_driver.__file__, scratch)
    install = [python, "-m", "pip", "install", "--quiet", "pytest", "-r", HERE / example / "requirements.txt"]
    test = [python, "-m", "pytest", "--quiet", "-p", "no:cacheprovider", HERE / example]
    variables = os.environ | {
        "PYTHONPATH": f"{scratch}{os.pathsep}{HERE / example}",
        "OFP_SCHEDULE_PYTHON": sys.executable,
    }
    return all(subprocess.run(words, env=variables).returncode == 0 for words in (install, test))


def main(names: list[str]) -> int:
    if unknown := [name for name in names if name not in EXAMPLES]:
        print(f"there is no example {unknown[0]}; choose from {', '.join(EXAMPLES)}", file=sys.stderr)
        return 2
    results = {}
    for name in names or EXAMPLES:
        print(f"Checking {name}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            results[name] = passes(name, Path(scratch))
    for name, has_passed in results.items():
        print(f"{name}: {'passed' if has_passed else 'FAILED'}")
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
