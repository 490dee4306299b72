"""Whatever happens in whatever order, nothing collides, the record verifies, and every plate that can go on does."""

import math
import os
from functools import reduce
from random import Random

import pytest

from ofplang.schedule.contract import Feature
from ofplang.schedule.live.replanning.proposals import Submit
from ofplang.schedule.live.replanning.revising import Redo, Skip
from ofplang.schedule.live.replanning.worker_calls import record_to_draw
from ofplang.schedule.live.results.writing import results_of, results_text
from ofplang.schedule.live.state.apply import apply
from ofplang.schedule.live.state.run import State
from ofplang.schedule.live.store.snapshots import freeze, thaw
from ofplang.schedule.testing.first_plans import first_plan
from ofplang.schedule.testing.sampler import Sampler
from ofplang.schedule.views import chart_data, render_report
from tests.live import lab, workcell
from tests.live.judging import needlessly_stopped
from tests.live.rehearsal import Rehearsal

RUNS = int(os.environ.get("OFP_LIVE_RUNS", 24))
FOCUS = (None, Feature.CHANGEOVERS, Feature.EMPTY_TRAVEL, Feature.BATCHES, Feature.PARKING, Feature.GAPS)


class Mishaps:
    def __init__(self, seed, rehearsal, workflow=None):
        """With a `workflow`, jobs are submitted and withdrawn too."""
        self.random, self.rehearsal, self.workflow = Random(seed), rehearsal, workflow
        self.offer, self.bays = None, [3, 4]
        hotel = rehearsal.state.environment["devices"][0]
        self.spare_bays = [f"{hotel['id']}.{bay}" for bay in hotel["spots"][-3:]]

    def happen(self):
        rehearsal, random = self.rehearsal, self.random
        for work in sorted(rehearsal.state.running):
            rehearsal.stretch.setdefault(work, random.choice([1] * 12 + [1.07, 0.5, 0, 4, 4, math.inf]))
        rare = [self.fail, self.fail, self.retry, self.retry, self.down, self.up, self.up, self.skip, self.redo]
        rare += [self.move, self.answer_silence, self.submit, self.restart, random.choice([self.remove, self.withdraw])]
        (random.choice(rare) if random.random() < 0.25 else self.go_on)()

    def go_on(self):
        if self.offer is None and self.rehearsal.run.wish:
            self.offer = self.rehearsal.ask_for_plan()
        if self.offer and self.random.random() < 0.5:
            self.settle()
        self.rehearsal.step(replanning=False)

    def settle(self):
        offer, self.offer = self.offer, None
        return offer and offer()

    def one_of(self, choices):
        return self.random.sample(sorted(choices), min(1, len(choices)))

    def fail(self):
        for work in self.one_of(self.rehearsal.state.running):
            self.rehearsal.end(work, ok=False)

    def retry(self):
        for work in self.one_of([*self.rehearsal.state.failures, *self.rehearsal.state.failed_setups.values()]):
            self.rehearsal.stretch.pop(work, None)
            self.rehearsal.command("retry", work=work)

    def answer_silence(self):
        for work in self.one_of(self.rehearsal.state.overdue):
            self.rehearsal.command(self.random.choice(["done", "fail"]), work=work)

    def down(self):
        machine = self.random.choice(self.rehearsal.state.machine_names)
        self.rehearsal.command("down", machine=machine, duration=self.random.choice([None, 1, 90]))

    def up(self):
        for machine in self.one_of([one["id"] for one in self.rehearsal.status()["machines"] if one["outage"]]):
            self.rehearsal.command("up", machine=machine)

    def withdraw(self):
        for job in self.one_of(self.rehearsal.state.jobs[1:] if self.workflow else []):
            self.rehearsal.command("withdraw", job=job)

    def remove(self):
        for plate in self.one_of([one["plate"] for one in self.rehearsal.status()["plates"]]):
            self.rehearsal.command("remove", plate=plate)

    def move(self):
        for plate in self.one_of([one["plate"] for one in self.rehearsal.status()["plates"]]):
            self.rehearsal.command("move", plate=plate, spot=self.random.choice(self.spare_bays))

    def skip(self):
        self.settle()
        for work in self.one_of([one["next"] for one in self.rehearsal.status()["plates"] if one["next"]]):
            self.rehearsal.propose(Skip(work))

    def redo(self):
        self.settle()
        for work in self.one_of([work for work in self.rehearsal.completed() if "-" not in work][-3:]):
            self.rehearsal.propose(Redo(work))

    def submit(self):
        """A new plate, or one that has been delivered."""
        self.settle()
        delivered = [one["spots"][0] for one in self.rehearsal.status()["plates"] if one["state"] == "delivered"]
        bays = [int(spot[-1]) for spot in self.one_of(delivered if self.workflow else [])] or self.bays[-1:]
        release = int(self.rehearsal.run.now) + self.random.choice([0, 0, 50])
        if (
            bays
            and self.workflow
            and self.rehearsal.propose(Submit(None, self.workflow, lab.interface(*bays), release))
        ):
            self.bays = [bay for bay in self.bays if bay not in bays]

    def restart(self):
        rehearsal = self.rehearsal
        self.settle()
        state = reduce(apply, rehearsal.events, State())
        assert thaw(freeze(state)) == state == thaw(freeze(rehearsal.state))
        rehearsal.restart()

    def mend_everything(self):
        rehearsal = self.rehearsal
        rehearsal.stretch.clear()
        for machine in rehearsal.state.machine_names:
            rehearsal.command("up", machine=machine)
        rehearsal.go()
        for item in rehearsal.status()["to_do"]:
            if item["kind"] in ("failed", "refill_failed", "setup_failed"):
                assert rehearsal.command("retry", work=item["work"]).ok
            elif item["kind"] == "clear":
                assert rehearsal.command("clear", spot=item["spot"]).ok


def look_at(rehearsal):
    """As the dashboard does."""
    chart_data(record_to_draw(rehearsal.situation()))
    status = rehearsal.status(rehearsal.plain_wording())
    has_work_left = any(job["state"] in ("waiting", "running") for job in status["jobs"])
    assert not has_work_left or status["finish"]["reason"] or status["finish"]["time"] >= int(status["now"])


@pytest.mark.parametrize("seed", range(RUNS))
def test_a_run_full_of_mishaps(seed):
    environment = lab.environment(move=(10, 0, 1)[seed % 3], readers=["reader1", "reader2"][: 1 + seed % 4 // 2])
    environment["x-routes"].append({"transporter": "arm", "from": "hotel", "to": "hotel", "duration": 5})
    environment["processes"]["wash"]["x-retries"] = seed % 5 // 4
    workflow = lab.workflow(lab.STEPS if seed % 2 else {"Fill": "dispense", **lab.STEPS})
    rehearsal = Rehearsal(lab.two_jobs(), environment, workflow)
    mishaps = Mishaps(seed, rehearsal, workflow)
    for count in range(mishaps.random.randint(40, 200)):
        mishaps.happen()
        if count % 20 == seed % 20:
            render_report(rehearsal.verified_export())
            look_at(rehearsal)
    mishaps.settle()
    rehearsal.go()
    assert rehearsal.state.no_plan == ()
    assert needlessly_stopped(rehearsal.status(), rehearsal.verified_export(), rehearsal.state.environment) == []

    mishaps.mend_everything()
    assert rehearsal.go().state.finished, (rehearsal.reasons, rehearsal.status()["to_do"])
    for job in ("a", "b"):
        rehearsal.verified_export(job)
    record = rehearsal.verified_export()
    removed = {(entry.get("job"), f"{entry['object'][7:-1]}") for entry in record.get("x-removed", ())}
    steps = [entry for entry in record["activities"] if entry["kind"] == "processing"]
    steps = [step for step in steps if (step.get("job"), str(step["node"][1])) not in removed]
    assert {step["status"] for step in steps} <= {"completed"}
    stops = {(step["job"], step["node"][1]): step["end"] for step in steps if step["node"][2] == "Stop"}
    assert all(s["start"] >= stops.get((s["job"], s["node"][1]), -15) + 15 for s in steps if s["node"][2] == "Read")


@pytest.mark.parametrize("seed", range(RUNS // 3))
def test_mishaps_in_a_workcell_find_every_machine_ready_and_keep_every_minimum(seed):
    """The benches object to a wrong state, a missing arm, closed hours and a batch that comes apart."""
    environment = workcell.environment(hours=("Mon-Fri 08:00-17:00", "Mon-Fri 08:00-08:15")[seed % 2])
    environment["processes"]["spin"]["x-retries"] = seed % 3 // 2
    gaps = [
        {"from": "Each/*/Stop", "since": "start", "to": "Each/*/Read", "min": 50, "max": 300},
        {"from": "Each/*/Add", "to": "Each/*/Spin", "until": "end", "spread": 120},
    ]
    jobs = [{"id": "a", **lab.interface(0, 1)}, {"id": "b", "x-priority": seed % 4 // 2, **lab.interface(2)}]
    rehearsal = Rehearsal(workcell.two_jobs(jobs=jobs, **{"x-gaps": gaps}), environment, workcell.workflow())
    mishaps = Mishaps(seed, rehearsal, workcell.workflow())
    for count in range(mishaps.random.randint(60, 200)):
        mishaps.happen()
        if count % 40 == seed % 40:
            render_report(rehearsal.verified_export())
            rehearsal.verified_export("a")
            look_at(rehearsal)
    mishaps.settle()
    mishaps.mend_everything()
    assert rehearsal.go().state.finished, (rehearsal.reasons, rehearsal.status()["to_do"])
    for job in ("a", "b"):
        rehearsal.verified_export(job)
    steps = [entry for entry in rehearsal.verified_export()["activities"] if entry["kind"] == "processing"]
    starts = {(step["job"], *step["node"][1:]): step["start"] for step in steps if step["status"] == "completed"}
    for (job, plate, name), start in starts.items():
        assert name != "Read" or start >= starts.get((job, plate, "Stop"), -50) + 50


@pytest.mark.parametrize("seed", range(RUNS))
def test_mishaps_in_a_generated_laboratory_never_leave_the_run_with_a_history_that_it_cannot_read(seed):
    """Steps here take several plates, make them, use them up, shift them, and pass data. Hand moves may deadlock."""
    scenario = first_plan(Sampler(Random(seed).randint, focus=FOCUS[seed % len(FOCUS)]), named=True)
    if not scenario.plan("greedy").ok:
        return
    flags = {name: getattr(scenario.settings, name) for name in ("max_transport_legs", "ignore_resources")}
    rehearsal = Rehearsal(scenario.document, scenario.environment, workflows=scenario.workflows, **flags)
    mishaps = Mishaps(seed, rehearsal)
    for count in range(60):
        mishaps.happen()
        if count % 20 == seed % 20:
            rehearsal.verified_export()
    mishaps.settle()
    mishaps.mend_everything()
    status = rehearsal.go().status()
    render_report(rehearsal.verified_export())
    results = results_of(rehearsal.events)
    delivered = {plate["plate"] for plate in status["plates"] if plate["state"] == "delivered"}
    last = {f"{one['job']}/{one['plate']}": one["history"][-1]["kind"] for one in results["plates"] if one["history"]}
    assert {last[plate] for plate in delivered} <= {"exit"} and results_text(results, "csv")
    assert all("found no plan" in reason or "deadlocked" in reason for reason in rehearsal.state.no_plan)
    assert status["phase"] == "finished" or status["to_do"]
    assert set(rehearsal.state.spots) <= {spot for plate in status["plates"] for spot in plate["spots"]}
