"""Runs `ofp-run` with our planners. Start it with the Python of ofplang-run's own environment.

python launcher.py --python OUR_PYTHON [--planner NAME] run WORKFLOW --env ENV ...
"""

import argparse
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ofplang.run import cli
from ofplang.run.runner import RunnerError, rolling

WORKER = Path(__file__).with_name("worker.py")


class Planner:
    """Our library has the same name as the scheduler that ofplang-run imports, so it lives in another process."""

    def __init__(self, python: str, name: str) -> None:
        self.plans = 0
        self._python, self._name = python, name
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        try:
            # With -I no PYTHONPATH of this environment reaches the other. Its own session keeps Ctrl-C from it.
            self._worker = subprocess.Popen([python, "-I", WORKER], **pipes, start_new_session=True)
        except OSError as fault:
            raise RunnerError(f"cannot start {python}: {fault.strerror}") from None

    def replan(self, workflow: Any, environment: Any, status_document: Any, **options: Any) -> SimpleNamespace:
        """Takes and returns what ofplang-run's own `replan` does."""
        options.pop("check_arms", None)  # a private option of the other scheduler
        answer = self._ask((workflow, environment, options | {"document_path": status_document, "planner": self._name}))
        if "error" in answer:
            raise RunnerError(answer["error"])
        report = SimpleNamespace(**answer)
        report.diagnostics = [SimpleNamespace(**diagnostic) for diagnostic in answer["diagnostics"]]
        for diagnostic in report.diagnostics:
            if diagnostic.severity == "error":  # ofplang-run would show its code alone
                print(diagnostic.text, file=sys.stderr)
        self.plans += report.ok
        return report

    def close(self) -> None:
        self._worker.kill()
        self._worker.communicate()

    def _ask(self, question: object) -> dict[str, Any]:
        """Pickle keeps all that YAML can hold, such as dates, and both ends are this example's own."""
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            pickle.dump(question, self._worker.stdin, protocol=5)
            self._worker.stdin.flush()
            return pickle.load(self._worker.stdout)
        raise RunnerError(f"the planner's process, {self._python}, has ended without an answer")


@contextmanager
def our_planner(python: str, name: str = "cpsat") -> Iterator[Planner]:
    """Within it, every plan of ofplang-run comes from that planner. `python` is where this project is installed."""
    planner, original = Planner(python, name), rolling.replan
    rolling.replan = planner.replan
    try:
        yield planner
    finally:
        rolling.replan = original
        planner.close()


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(description="Run ofp-run with the planners of ofp-schedule.")
    parser.add_argument("--python", required=True, help="the Python in which ofp-schedule is installed")
    parser.add_argument("--planner", default="cpsat", help="one of `ofp-schedule planners` (default: cpsat)")
    parser.add_argument("words", nargs=argparse.REMAINDER, metavar="run ...", help="the arguments of ofp-run")
    arguments = parser.parse_args(argv)
    try:
        with our_planner(arguments.python, arguments.planner) as planner:
            status = cli.main(arguments.words)
    except RunnerError as fault:
        parser.error(str(fault))
    except KeyboardInterrupt:
        return 130
    if planner.plans:
        print(f"plans made by {arguments.planner}: {planner.plans}", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
