"""Whatever the readings are, a live run finishes with a record that verifies, and does just the work called for.

`OFP_DECISION_RUNS=500 pytest tests/properties/test_decisions.py` plays more seeds, and `OFP_DECISION_PLANNER`
names another planner.
"""

import os
from random import Random

import pytest

from ofplang.schedule.live.replanning.revising import Redo, Skip
from tests.live.rehearsal import Rehearsal
from tests.properties.regions import generate

RUNS = int(os.environ.get("OFP_DECISION_RUNS", 6))
PLANNER = os.environ.get("OFP_DECISION_PLANNER", "greedy")
ONCE_FAILED = [535]
MOST_TURNS = 20_000


class Played(Rehearsal):
    """Work is early or late, plans come some events after they were asked for, and the service restarts."""

    def __init__(self, seed):
        self.lab, self.random, self.offers = generate(seed), Random(seed), {}
        self.readings = {}
        super().__init__(self.lab.document, self.lab.environment, workflows=self.lab.workflows, planner=PLANNER)

    def reading(self, work, port):
        """Only those that the run says are needed are reported."""
        attempt = self.state.attempts[work]
        name = self.name_in_lab(attempt.entry["job"]), tuple(attempt.entry["node"]), port
        self.readings[name] = self.lab.reading(*name, attempt.number)
        return self.readings[name]

    def name_in_lab(self, job):
        return job if job in self.lab.workflows else None

    def play(self, mishaps):
        for _ in range(MOST_TURNS):
            for work in sorted(self.state.running):
                self.stretch.setdefault(work, self.random.choice([1, 1, 1, 1, 1.07, 0.5, 2]))
            if self.run.quick_wish and "quick" not in self.offers:
                self.offers["quick"] = self.ask_for_quick_plan()
            elif self.run.wish and not self.offers:
                self.offers["search"] = self.ask_for_plan()
            if self.offers and self.random.random() < 0.4:
                self.offers.pop(self.random.choice(sorted(self.offers)))()
            elif self.random.random() < 0.05 and not self.state.finished:
                self.random.choice(mishaps)(self)
            elif self.state.failures and self.random.random() < 0.3:
                self.command("retry", work=min(self.state.failures))
            elif not (self.step(replanning=False) or self.run.awaits_a_plan or self.state.failures):
                return self
        raise AssertionError("the run never came to rest")

    def settle(self):
        while self.offers:
            self.offers.popitem()[1]()

    def one_of(self, choices):
        return self.random.sample(list(choices), min(1, len(choices)))

    def steps_done(self, job):
        entries = {event.data["work"]: event.data["entry"] for event in self.kinds("started")}
        steps = (entry for entry in entries.values() if entry["kind"] == "processing")
        return {tuple(step["node"]): step["process"] for step in steps if self.name_in_lab(step["job"]) == job}

    def steps_called_for(self, job):
        return self.lab.steps_called_for(job, lambda node, port: self.readings.get((job, node, port)))


def restart(run):
    run.offers.clear()
    run.restart()


def fail(run):
    for work in run.one_of([key for key in sorted(run.state.running) if not key.startswith("lab/")]):
        run.end(work, ok=False)


def fail_and_retry(run):
    """With no plan in between. A plan that gives a plate up for lost keeps no way open for it."""
    run.settle()
    fail(run)
    for work in sorted(run.state.failures):
        run.command("retry", work=work)


def export(run):
    run.verified_export()


def skip(run):
    run.settle()
    for task in run.one_of([task for task in run.run.plan.tasks.values() if "node" in task.entry][:4]):
        step = task.entry
        outputs = run.lab.outputs(run.name_in_lab(step["job"]), step["node"], step["process"])
        run.propose(Skip(task.key, outputs=outputs))


def redo(run):
    run.settle()
    for work in run.one_of([work for work in run.completed() if "-" not in work][-2:]):
        run.propose(Redo(work))


def move(run):
    """To its own bay, where it is in no other plate's way."""
    for job in run.one_of(run.state.roster):
        for place, bay in run.one_of(list(enumerate(job["interface"]["inputs"]["plates"]))):
            run.command("move", plate=f"{job['id']}/plates[{place}]", spot=bay)


def remove(run):
    for plate in run.one_of(run.status()["plates"]):
        run.command("remove", plate=plate["plate"])


def withdraw(run):
    for job in run.one_of(run.state.jobs[1:]):
        run.command("withdraw", job=job)


@pytest.mark.parametrize("seed", sorted({*range(RUNS), *ONCE_FAILED}))
def test_a_run_does_just_the_work_that_its_readings_call_for(seed):
    run = Played(seed).play([restart, fail_and_retry, fail_and_retry, export])
    assert run.state.finished, run.kinds("no_plan", "stalled")
    assert run.kinds("no_plan") == []
    record = run.verified_export()
    assert {entry.get("status", "completed") for entry in record["activities"]} == {"completed"}
    for job in run.lab.workflows:
        assert run.steps_done(job) == run.steps_called_for(job)
    assert not any("expansion" in job for job in run.state.roster)


@pytest.mark.parametrize("seed", range(1000, 1000 + RUNS // 2))
def test_whatever_a_person_does_between_decisions_the_record_verifies(seed):
    """A redo or a late retry can open a decision again when other plates have taken its way out."""
    run = Played(seed).play([restart, fail, export, skip, skip, redo, redo, redo, move, move, remove, withdraw])
    is_deadlocked = bool(run.state.no_plan) and all("(objects_deadlocked)" in reason for reason in run.state.no_plan)
    assert is_deadlocked or not run.state.no_plan
    assert run.state.finished or run.run.plan.blocked or is_deadlocked
    run.verified_export()
    for job in run.kinds("withdrawn"):
        run.verified_export(job.data["job"])
