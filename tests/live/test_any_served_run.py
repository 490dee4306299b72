"""Seeded failures, silences, commands and `kill -9`, on the real service, with this process as its instruments."""

import os
from random import Random

import pytest

from ofplang.schedule.live.state.messages import sentence
from ofplang.schedule.live.state.plan import is_to_do
from ofplang.schedule.live.store.log import reading
from tests.live import lab
from tests.live.judging import needlessly_stopped
from tests.live.rehearsal import Bench
from tests.live.served import eventually

RUNS = int(os.environ.get("OFP_SERVED_RUNS", 4))


class Day:
    def __init__(self, served, seed):
        self.served, self.random = served, Random(seed)
        self.handed_out, self.silent, self.reports, self.commands = [], [], [], {}

    def work(self, troubles=0.0, wait=0.05):
        if not (claimed := self.served.claim(wait=wait)):
            return
        self.handed_out.append((claimed["work"], claimed["attempt"]))
        roll = self.random.random()
        if roll < troubles / 2:
            self.silent.append(claimed)
        else:
            self.report(claimed, "failed" if roll < troubles else "completed")

    def report(self, claimed, status):
        if self.served.report(claimed, status).status_code == 200:
            self.reports.append((claimed["work"], claimed["attempt"], status))

    def command(self, name, **body):
        answer = self.served.command(name, **body)
        self.commands[answer["event"]] = answer["message"]

    def meddle(self):
        status, choose = self.served.status(), self.random.choice
        plate, machine = choose(status["plates"]), choose(status["machines"])["id"]
        failed = [item["work"] for item in status["to_do"] if item["kind"] == "failed"] or ["a/Each.0.Read"]
        name, body = choose(
            [
                ("retry", {"work": choose(failed)}),
                ("retry", {"work": choose(failed)}),
                ("skip", {"work": choose([*failed, plate["next"] or failed[0]])}),
                ("redo", {"work": choose(self.served.steps_done()[-2:] or failed)}),
                ("remove", {"plate": plate["plate"].replace("b/", "none/")}),
                ("move", {"plate": plate["plate"], "spot": choose(["hotel.s5", "hotel.s6", "hotel.s7"])}),
                ("down", {"machine": machine, "duration": 100}),
            ]
        )
        self.command(name, **body)

    def work_until_at_rest(self):
        def is_at_rest():
            self.work()
            with reading(self.served.folder) as log:
                state, plan = log.replay()
            is_left = state.running or any(is_to_do(key, state) for key in plan.tasks)
            return not is_left and (state.stalled or state.finished) and state.plan_revision == state.revision

        eventually(is_at_rest)


@pytest.mark.parametrize("seed", range(RUNS))
def test_a_served_run_full_of_mishaps(create, seed):
    environment = lab.environment(readers=["reader1", "reader2"][: 1 + seed % 2]) | {"x-timeout": 250}
    environment["x-routes"].append({"transporter": "arm", "from": "hotel", "to": "hotel", "duration": 5})
    served = create(document=lab.two_jobs(), environment=environment).serve("--executor", "http", "--speed", 500)
    day = Day(served, seed)
    for turn in range(45):
        day.work(troubles=0.15)
        if day.random.random() < 0.25:
            day.meddle()
        if turn % 20 == 9 + seed % 7:
            served.kill()
            served.serve()
    for claimed in day.silent:
        day.report(claimed, day.random.choice(["completed", "failed"]))
    day.work_until_at_rest()
    assert needlessly_stopped(served.status(), served.verified_export(), environment) == []

    for item in served.status()["to_do"]:
        if item["kind"] in ("failed", "refill_failed"):
            day.command("retry", work=item["work"])
    eventually(lambda: day.work() or served.status()["phase"] == "finished")
    served.verified_export()

    events, bench = served.events(), Bench()
    for event in events:
        bench.hear(event)
    assert len(set(day.handed_out)) == len(day.handed_out)
    with reading(served.folder) as log:
        state, _ = log.replay()
    assert {seq: sentence(events[seq - 1], state) for seq in day.commands} == day.commands
    logged = {(event.data["work"], event.data["attempt"], event.kind) for event in served.events("completed", "failed")}
    assert set(day.reports) <= logged
    assert [event.time for event in events] == sorted(event.time for event in events)
