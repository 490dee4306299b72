"""A small laboratory, and ways to lower, plan and advance runs in it without a planner."""

import copy

import pytest

import ofp_verifier
from ofplang.schedule.diagnostics import Refused
from ofplang.schedule.documents import read_document, read_environment
from ofplang.schedule.lowering import GivenJob, Settings, check_roster, lower
from ofplang.schedule.model import FOREVER, Kind, Schedule
from ofplang.schedule.workflow import expand, path_text, read_workflow
from tests.workflow.building import PLATE, PLATES, composite, node, workflow

HOTEL = ["hotel.a", "hotel.b", "hotel.c"]

_STEPS = [node("Wash", "wash", state={"p": "inputs.p"}), node("Dry", "dry", state={"p": "Wash.p"})]
ONE = workflow(composite(PLATE, PLATE, _STEPS, p="Dry.p"))
"""One plate is washed and dried."""
MANY = workflow(
    composite(PLATES, PLATES, [node("Each", "each", kind="map", each={"p": "inputs.ps"})], ps="Each.p"),
    each=composite(PLATE, PLATE, _STEPS, p="Dry.p"),
)
"""Each plate of a list is."""


def mode(id, spot, duration, **more):
    spots = {"input_spots": {"p": spot}, "output_spots": {"p": spot}}
    return {"id": id, "devices": [spot.partition(".")[0]], "duration": duration, **spots, **more}


def row(origin, destination, duration=2):
    return {"transporter": "arm", "from": origin, "to": destination, "duration": duration}


def lab(*, buffer=False):
    """Every move takes 2, washing 10, and drying 20 in bay 1 or 30 in bay 2. With `buffer`, a wash draws 4 of 10."""
    dryer = ["dryer.s1", "dryer.s2"]
    ways = [(spot, "washer.stage") for spot in HOTEL] + [("washer.stage", bay) for bay in dryer]
    ways += [(bay, spot) for bay in dryer for spot in HOTEL] + [tuple(dryer)]
    draw = {"consumption": {"washer.buffer": 4}} if buffer else {}
    return {
        "time": {"unit": "second"},
        "devices": [
            {"id": "hotel", "spots": ["a", "b", "c"]},
            {"id": "washer", "spots": ["stage"], "resources": {"buffer": {"capacity": 10}, "soap": {"capacity": 5}}},
            {"id": "dryer", "spots": ["s1", "s2"]},
        ],
        "transporters": [{"id": "arm"}],
        "replenishers": [{"id": "operator"}],
        "replenishments": [{"replenisher": "operator", "device": "washer", "duration": 5}],
        "transports": [row(*way) for way in ways],
        "processes": {
            "wash": {"modes": [mode("only", "washer.stage", 10, **draw)]},
            "dry": {"modes": [mode("quick", "dryer.s1", 20), mode("slow", "dryer.s2", 30)]},
        },
    }


def round_trip(spot, port="p"):
    return {"inputs": {port: spot}, "outputs": {port: spot}}


def one_plate(**sections):
    return {"interface": round_trip("hotel.a"), "activities": [], **sections}


def two_plates(**sections):
    return {"interface": round_trip(HOTEL[:2], "ps"), "activities": [], **sections}


def two_jobs(**sections):
    jobs = [{"id": "a", "interface": round_trip("hotel.a")}, {"id": "b", "interface": round_trip("hotel.b")}]
    return {"jobs": jobs, "activities": [], **sections}


class Case:
    """A document, lowered. Every job runs `flow`; by default the roster's are handed over, less those withdrawn."""

    def __init__(self, document, environment=None, flow=ONE, ids=None, **settings):
        self.settings = Settings(**settings)
        self.environment, self.document = read_environment(environment or lab()), read_document(document)
        interfaces = {entry.id: entry.interface for entry in self.document.jobs or ()}
        ids = ids or [job for job in interfaces if job not in self.settings.withdraw] or [None]
        check_roster(ids, self.document, self.settings)
        read = read_workflow(flow, "flow.yaml")
        self.works = {
            job: expand(read, interfaces.get(job, self.document.interface), None, self.document.source) for job in ids
        }
        jobs = [GivenJob(job, work, "flow.yaml", read) for job, work in self.works.items()]
        self.lowered = lower(jobs, self.environment, self.document, self.settings)
        self.problem = self.lowered.problem
        self.warnings = {warning.code: warning for warning in self.lowered.warnings}

    def render(self, schedule=None, **options):
        """The rendering of a schedule, by default the serial one, which the verifier must accept."""
        rendered = self.lowered.render(schedule or self.serial(), **options)
        assert self.violations(rendered.plan) == []
        return rendered

    def violations(self, plan):
        settings = ofp_verifier.Settings(**self.settings._asdict())
        return ofp_verifier.verify(plan, self.works, self.environment.plain, self.document.plain, settings)

    def plan(self, schedule=None):
        return self.render(schedule).plan

    def serial(self, modes=None, pauses=None, refills=(), apart=0):
        """One thing after another, once work under way has ended. `modes` and `pauses` go by name or id.

        Steps, and moves that take time, begin `apart` after what came before, which leaves room for setups.
        """
        problem, modes, pauses = self.problem, modes or {}, pauses or {}
        ends = [end for machine in problem.machines for _, end in machine.busy if end < FOREVER]
        time = max([problem.now, *ends, *(refill.end for refill in refills)])
        chosen, starts, routes, departures = [], [], {}, {}
        for index, activity in enumerate(problem.activities):
            moves = {move: problem.moves[move] for move in problem.moves_in[index]}
            wanted = modes.get(activity.name, modes.get(index))
            candidates = range(len(activity.modes)) if wanted is None else [wanted]
            chosen.append(
                next(m for m in candidates if all(problem.routes_for(v, chosen[v.source], m) for v in moves.values()))
            )
            for number, move in moves.items():
                routes[number] = problem.routes_for(move, chosen[move.source], chosen[-1])[0]
                departures[number] = time + apart * (routes[number].duration > 0)
                time = departures[number] + routes[number].duration
            time += apart * (activity.kind is Kind.STEP)
            time = max(time + pauses.get(activity.name, pauses.get(index, 0)), activity.earliest)
            starts.append(activity.earliest if activity.kind is Kind.ARRIVAL else time)
            time = max(time, starts[-1] + activity.modes[chosen[-1]].duration)
        order = range(len(problem.moves))
        return Schedule(
            modes=tuple(chosen),
            starts=tuple(starts),
            routes=tuple(routes[move] for move in order),
            departures=tuple(departures[move] for move in order),
            refills=tuple(refills),
        )

    def outline(self):
        return [(activity.kind.value, activity.name) for activity in self.problem.activities]

    def busy(self):
        return {thing.name: thing.busy for thing in (*self.problem.machines, *self.problem.spots) if thing.busy}

    def spots(self, modes):
        return [self.problem.spots[mode.inputs[0]].name for mode in modes]


def refusal(*arguments, **options):
    """The one error that a case is refused with."""
    with pytest.raises(Refused) as refused:
        Case(*arguments, **options)
    (error,) = [diagnostic for diagnostic in refused.value.diagnostics if diagnostic.is_error]
    return error


def at(now, plan):
    """A plan as the status of a run that has followed it until `now`."""
    status = copy.deepcopy(plan) | {"now": now}
    for entry in (*status["activities"], *status.get("x-setups", ())):
        if entry["start"] < now and entry.get("status") not in ("failed", "cancelled"):
            entry["status"] = "completed" if entry["end"] <= now else "running"
    return status


def step(document, name, job=None):
    steps = (entry for entry in document["activities"] if entry["kind"] == "processing" and entry.get("job") == job)
    return next(entry for entry in steps if path_text(entry["node"]) == name)


def legs(document, job=None):
    return [entry for entry in document["activities"] if entry["kind"] == "transport" and entry.get("job") == job]


def timetable(plan):
    """Each activity in a line such as `2-12 Wash completed` or `0-2 hotel.a>washer.stage #0`."""

    def line(entry):
        if entry["kind"] == "transport":
            what = f"{entry['from_spot']}>{entry['to_spot']}"
        else:
            what = entry.get("spot") or entry.get("id") or path_text(entry["node"])
        seq = f"#{entry['seq']}" if "seq" in entry else None
        return " ".join(
            filter(None, (f"{entry['start']}-{entry['end']}", entry.get("job"), what, seq, entry.get("status")))
        )

    return [line(entry) for entry in plan["activities"]]
