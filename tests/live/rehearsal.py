"""A run on a clock that the test moves, with no service, and a bench that objects to any collision."""

import json
import math
import tempfile
from functools import reduce
from pathlib import Path

from ofplang.schedule import JobInput, verify
from ofplang.schedule.api.case import read_case
from ofplang.schedule.api.solving import make_request
from ofplang.schedule.live.executors import Report, StepReport
from ofplang.schedule.live.executors.http import Offering
from ofplang.schedule.live.replanning.creating import create
from ofplang.schedule.live.replanning.exporting import export
from ofplang.schedule.live.replanning.planning import QUICKLY, Search
from ofplang.schedule.live.replanning.proposals import Situation, Submit
from ofplang.schedule.live.replanning.worker_calls import answer_for
from ofplang.schedule.live.service.commands import obey
from ofplang.schedule.live.service.reports import Claim, claim, report
from ofplang.schedule.live.service.run import Run
from ofplang.schedule.live.state.apply import apply
from ofplang.schedule.live.state.events import EventKind
from ofplang.schedule.live.state.retirement import OF_A_PAST_JOB
from ofplang.schedule.live.state.run import RunSettings, State
from ofplang.schedule.live.status.summary import status_of
from ofplang.schedule.live.status.wording import EXACT, PlainWording
from ofplang.schedule.live.store.folder import Folder
from ofplang.schedule.live.store.log import pack, reading, unpack
from ofplang.schedule.lowering import Settings
from tests.live import lab
from tests.live.workcell_bench import WorkcellBench


class Bench:
    """Which plate is on which spot and which machine is busy, worked out from the events alone."""

    def __init__(self):
        self.plates, self.busy, self.begun, self.entries, self.failed = {}, {}, set(), {}, set()
        self.names, self.filled_by = {}, {}

    def hear(self, event):
        data = event.data
        if event.kind == "started":
            assert (data["work"], data["attempt"]) not in self.begun
            self.begun.add((data["work"], data["attempt"]))
            self.entries[data["work"]] = data["entry"]
            self._start(data["work"], data["entry"], data.get("batch", ()))
        elif event.kind in ("completed", "failed"):
            self.busy = {machine: work for machine, work in self.busy.items() if work != data["work"]}
            if event.kind == "completed":
                self._empty(*self._spots(self.entries[data["work"]]))
            else:
                self.failed.add(data["work"])
        elif event.kind == "accepted":
            self.failed.remove(data["work"])
            self._empty(*self._spots(self.entries[data["work"]]))
        elif event.kind in ("retried", "skipped") and data["work"] in self.failed:
            self._put_back(data["work"])
        elif event.kind == "cleared":
            self._empty({data["spot"]})
        elif event.kind in ("removed", "moved"):
            assert all(self.names.get(spot, data["object"]) == data["object"] for spot in data["spots"])
            self._empty({spot for spot in data["spots"] if self.plates.get(spot) == data["job"]})
            self.failed -= set(data.get("settles", ()))
            if event.kind == "moved":
                if data["failure"]:
                    self._put_back(data["failure"])
                assert data["spot"] not in self.plates
                self.plates[data["spot"]], self.names[data["spot"]] = data["job"], data["object"]
        elif event.kind == "submitted":
            self.plates |= dict.fromkeys(data["job"].get("x-taken-over", ()), data["job"]["id"])

    def collect(self, job, left):
        """The job has gone, and whoever withdrew it has taken all but what the run says is left."""
        for spot in [spot for spot, owner in self.plates.items() if owner == job and spot not in left]:
            assert spot.startswith("hotel."), f"{spot} was forgotten"
            self._empty({spot})

    def _put_back(self, work):
        """A spot that a removal has freed meanwhile may have another plate on it."""
        self.failed.remove(work)
        before, after = self._spots(self.entries[work])
        self._empty({spot for spot in after - before if self.filled_by.get(spot) == work})

    def _start(self, work, entry, batch):
        before, after = self._spots(entry)
        assert all(self.plates.get(spot) == entry["job"] for spot in before), f"{work} finds no plate"
        for spot in after - before:
            assert spot not in self.plates, f"{work} collides on {spot}"
            self.plates[spot], self.filled_by[spot] = entry["job"], work
        if name := entry.get("x-object"):
            assert self.names.get(entry["from_spot"], name) == name, f"{work} takes the wrong plate"
            self.names[entry["to_spot"]] = name
        elif entry["kind"] == "processing" and after != before:
            self.names = {spot: name for spot, name in self.names.items() if spot not in before | after}
        machines = {entry.get(key) for key in ("transporter", "device", "replenisher", "machine")} - {None}
        if entry["kind"] != "load" and entry.get("device_access", True):
            machines |= {spot.partition(".")[0] for spot in before | after}
        assert all(self.busy[machine] in batch for machine in machines & self.busy.keys()), (
            f"{work} finds a machine busy"
        )
        self.busy |= dict.fromkeys(machines, work)

    def _empty(self, these, but=frozenset()):
        for spot in these - but:
            self.plates.pop(spot, None)
            self.names.pop(spot, None)
            self.filled_by.pop(spot, None)

    def _spots(self, entry):
        if entry["kind"] == "transport":
            return {entry["from_spot"]}, {entry["to_spot"]}
        return set(entry.get("input_spots", {}).values()), {
            *entry.get("output_spots", {}).values(),
            *entry.get("spots", ()),
        }


class Rehearsal:
    """It acts as every instrument. Work takes its planned time, times its `stretch`; a rest is left to the run."""

    def __init__(self, document=None, environment=None, workflow=None, workflows=None, **settings):
        document, workflow = document or lab.document(), workflow or lab.workflow()
        settings = RunSettings(**{"planner": "greedy", "drift_seconds": 30} | settings)
        jobs = [JobInput(job["id"], workflow) for job in document.get("jobs", [{"id": None}])]
        jobs = [JobInput(*job) for job in workflows.items()] if workflows else jobs
        case = read_case(
            jobs,
            environment or lab.environment(),
            document,
            Settings(0, settings.ignore_resources, settings.max_transport_legs),
        )
        with tempfile.TemporaryDirectory() as place:
            folder = Folder(Path(place) / "run")
            made = create(folder, case, make_request(settings.planner, None, 5, 0, 1), settings)
            assert made.ok, made.diagnostics
            with reading(folder) as log:
                self.run, self.events = Run(*log.replay(), Offering(), self.archive), list(log.events())
        self.bench, self.stretch, self.failing, self.reasons = Bench(), {}, set(), ()
        self.workcell_bench = WorkcellBench(self.events[0].data)
        self.run.record(EventKind.SERVED, {"executor": "http", "simulated": False, "speed": 1})
        self.turn()

    @property
    def state(self):
        return self.run.state

    def archive(self, job):
        of_jobs = (event for event in self.events if event.kind in OF_A_PAST_JOB)
        return [event for event in of_jobs if job is None or event.data["job"].lower() == job.lower()]

    def situation(self):
        return Situation(self.state, self.run.plan, self.run.now, self.archive)

    def turn(self):
        self.run.advance()
        self._hear()

    def command(self, name, **arguments):
        outcome = obey(self.run, name, arguments, "test")
        self.turn()
        return outcome

    def claim(self):
        """A driver takes the work that has been on offer the longest."""
        claim(self.run, Claim([], None), "driver")
        self.turn()
        return self

    def end(self, work, ok=True):
        """With the readings that later work needs."""
        steps = (self.state.attempts[key] for key in self.state.attempts[work].steps_together)
        batch = {step.key: StepReport({port: self.reading(step.key, port) for port in step.needed}) for step in steps}
        report(self.run, work, self.state.attempts[work].number, Report(ok, batch=batch), "test")
        self.turn()

    def reading(self, work, port):
        return 2.0

    def ask_for_plan(self, proposal=None):
        """Gives a call that offers the answer to the run, and says whether a plan was taken."""
        if proposal is None:
            self.run.take_wish()
        elif isinstance(proposal, Submit):
            self.run.retire_finished_jobs()
        self._hear()
        search = Search(5, keeps_order=proposal is None and self.run.keeps_order)
        basis, answer = self.state.seq, answer_for(self.situation(), search, proposal)
        self.reasons = answer.reasons
        self.run.planning += 1

        def offer():
            self.run.planning -= 1
            before = self.state.plan_seq
            if proposal is None:
                self.run.conclude(answer, basis, "a test")
            elif not answer.reasons:
                self.run.adopt(answer, basis, "a test")
            self.turn()
            return self.state.plan_seq > before

        return offer

    def ask_for_quick_plan(self):
        """Gives a call that offers the answer to the run."""
        reason, basis = self.run.take_quick_wish(), self.state.seq
        answer = answer_for(self.situation(), QUICKLY, None)
        self.run.planning += 1

        def offer():
            self.run.planning -= 1
            self.run.conclude_quickly(answer, basis, reason)
            self.turn()

        return offer

    def restart(self):
        """From the log and a stored plan alone."""
        old = self.run
        self.run = Run(reduce(apply, self.events, State()), unpack(pack(old.plan)), Offering(), self.archive)
        self.run.now = old.now
        self.turn()

    def propose(self, proposal):
        return self.ask_for_plan(proposal)()

    def step(self, replanning=True):
        """Go to the next thing that happens. False if nothing ever will."""
        if self.run.quick_wish and replanning:
            self.ask_for_quick_plan()()
            return True
        if self.run.wish and replanning:
            self.ask_for_plan()()
            return True
        running = [self.state.attempts[work] for work in sorted(self.state.running)]
        running = [one for one in running if one.leads or one.key in self.failing]
        ends = {one.key: self._end_of(one) for one in running if one.needs_a_report or one.key in self.failing}
        first = min(ends, key=ends.get, default=None)
        time = min(ends.get(first, math.inf), self.run.next_time())
        if time == math.inf:
            return False
        self.run.now = max(self.run.now, time)
        if first and ends[first] <= time:
            self.end(first, ok=first not in self.failing)
            self.failing.discard(first)
        else:
            self.turn()
        return True

    def go(self, until=lambda: False, replanning=True):
        while not until() and self.step(replanning):
            pass
        return self

    def go_until_running(self, work, replanning=True):
        self.go(lambda: work in self.state.running, replanning)
        assert work in self.state.running
        return self

    def status(self, wording=EXACT):
        return status_of(self.state, self.run.plan, self.run.now, is_served=True, wording=wording)

    def plain_wording(self):
        return PlainWording(self.state, self.run.plan, self.run.now, self.archive)

    def export(self, job=None):
        return export(self.state, self.run.plan, int(self.run.now), self.archive, job)

    def verified_export(self, job=None):
        document, reasons = self.export(job)
        submitted = {event.data["job"]["id"]: event.data["workflow"] for event in self.kinds("submitted")}
        created = self.events[0].data
        workflows = {job: created["workflows"][place] for job, place in created["workflow_of"].items()} | submitted
        jobs = [JobInput(job["id"], workflows[job["id"]]) for job in document.get("jobs", ())]
        legs, ignore = self.state.settings.max_transport_legs, self.state.settings.ignore_resources or bool(job)
        if document.get("jobs") != []:
            found = verify(
                document,
                jobs or workflows["job1"],
                self.state.environment,
                max_transport_legs=legs,
                ignore_resources=ignore,
            )
            assert found.errors == [], (found.errors, reasons)
        return document

    def kinds(self, *wanted):
        return [event for event in self.events if event.kind in wanted]

    def completed(self):
        return [event.data["work"] for event in self.kinds("completed")]

    def _hear(self):
        for event in self.run.unwritten()[0]:
            event = event._replace(data=json.loads(json.dumps(event.data)))
            self.events.append(event)
            self.bench.hear(event)
            self.workcell_bench.hear(event)
        self.workcell_bench.check_batches()
        withdrawn = {event.data["job"] for event in self.kinds("withdrawn")}
        for job in withdrawn.difference(self.state.jobs):
            self.bench.collect(job, [held["spot"] for held in self.state.terms.get("occupied", ())])

    def _end_of(self, attempt):
        stretch = self.stretch.get(attempt.key, 1)
        return stretch if stretch == math.inf else attempt.start + (attempt.due - attempt.start) * stretch
