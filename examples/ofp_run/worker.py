"""Makes the plans that launcher.py asks for. It runs in the environment in which this project is installed."""

import os
import pickle
import sys
from typing import Any

try:
    from ofplang.schedule import Diagnostic, JobInput, UsageError, schedule, schedule_jobs
except ImportError:
    sys.exit(f"{sys.executable} does not have ofplang-schedule 1.0 or later; give --python the Python that has")


def answer(workflow: Any, environment: Any, options: dict[str, Any]) -> dict[str, Any]:
    """As plain data, since the launcher has none of our classes."""
    withdraw = options.pop("withdraw", ())
    try:
        if isinstance(workflow, list):
            jobs = [JobInput(name, one) for name, one in workflow]
            report = schedule_jobs(jobs, environment, withdraw=withdraw, **options)
        else:
            report = schedule(workflow, environment, **options)
    except UsageError as fault:
        return {"error": str(fault)}
    return {
        "ok": report.ok,
        "outcome": report.outcome and str(report.outcome),
        "plan": report.plan,
        "diagnostics": [as_plain(diagnostic) for diagnostic in report.diagnostics],
    }


def as_plain(diagnostic: Diagnostic) -> dict[str, str]:
    fields = {name: str(getattr(diagnostic, name) or "") for name in ("code", "severity", "message", "path")}
    return fields | {"text": str(diagnostic)}


def main() -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a solver prints must not get among the answers
    while sys.stdin.buffer.peek(1):
        pickle.dump(answer(*pickle.load(sys.stdin.buffer)), answers, protocol=5)
        answers.flush()


if __name__ == "__main__":
    main()
