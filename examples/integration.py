"""For the tests that `check_integrations.py` runs. They reach the scheduler, which is in another environment."""

import json
import os
import subprocess
from contextlib import contextmanager

SCHEDULER_PYTHON = os.environ["OFP_SCHEDULE_PYTHON"]
SCHEDULER = [SCHEDULER_PYTHON, "-m", "ofplang.schedule"]


def ofp_schedule(*words):
    return subprocess.check_output([*SCHEDULER, *words], text=True, timeout=300)


@contextmanager
def served(example, run):
    """The service stops when the run has finished, or as soon as it needs a person."""
    hooks = run.with_name("hooks.yaml")
    hooks.write_text("hooks: [{on: [failure, overdue], shutdown: true}]")
    inputs = example / "workflow.yaml", "--env", example / "env.yaml", "--document", example / "document.yaml"
    ofp_schedule("run", "create", run, *inputs, "--planner", "greedy", "--hooks", hooks)
    options = "--executor", "http", "--speed", "100", "--port", "0", "--exit-when-done"
    with subprocess.Popen([*SCHEDULER, "run", "serve", run, *options]) as service:
        try:
            yield
            service.wait(60)
        finally:
            service.kill()


def readings(run):
    """By the plate's barcode, the values of all its readings."""
    found = {}
    for row in json.loads(ofp_schedule("run", "results", run, "--format", "json"))["readings"]:
        found.setdefault(row["barcode"], []).append(row["value"])
    return found


def events(run, kind):
    logged = map(json.loads, ofp_schedule("run", "events", run, "--format", "json").splitlines())
    return [event["data"] for event in logged if event["kind"] == kind]
