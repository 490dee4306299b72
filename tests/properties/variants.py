"""The same scenario in other words, in another order or at another scale, and plans that are nearly right."""

import copy
import json
import re
from dataclasses import replace

from ofplang.schedule.model import Kind

TIMES = {"duration", "start", "end", "now", "since", "at", "every", "release", "bound", "min", "max", "x-max-wait"}
TIMES |= {"x-recovery", "x-recovers", "x-recovering", "for", "x-due", "spread"}
UNORDERED = {
    "devices",
    "spots",
    "transporters",
    "transports",
    "replenishments",
    "modes",
    "nodes",
    "x-gaps",
    "x-downtime",
    "x-changeovers",
    "x-travel",
}


def renamed_and_reordered(scenario, random):
    """Machines, bays and modes get names that sort differently, and each list whose order means nothing is shuffled."""
    names = {}

    def rename(found):
        return names.setdefault(found[0], f"{random.choice('abcxyz')}_{len(names)}")

    def shuffled(data, key=None):
        if isinstance(data, dict):
            return {name: shuffled(data[name], name) for name in random.sample(list(data), len(data))}
        if isinstance(data, list):
            return [shuffled(item) for item in (random.sample(data, len(data)) if key in UNORDERED else data)]
        return data

    files = [scenario.environment, scenario.document]
    text = re.sub(
        r"\b(hotel|rack|pump|operator|robot|student|(washer|oven|reader|arm|s|m)\d+)\b", rename, json.dumps(files)
    )
    environment, document = shuffled(json.loads(text))
    workflows = {job: shuffled(workflow) for job, workflow in scenario.workflows.items()}
    return replace(scenario, workflows=workflows, environment=environment, document=document)


def scaled(scenario, factor):
    def scale(data, is_time=False):
        if isinstance(data, dict):
            return {k: scale(v, is_time or k in TIMES or k == "x-deadline") for k, v in data.items() if k != "meta"}
        if isinstance(data, list):
            return [scale(item) for item in data]
        return data * factor if is_time and isinstance(data, int) else data

    settings = scenario.settings._replace(running_margin=scenario.settings.running_margin * factor)
    return replace(
        scenario, environment=scale(scenario.environment), document=scale(scenario.document), settings=settings
    )


def nudged(problem, schedule, random):
    """A step, a move or a refill at another time, or one refill fewer. It may or may not still be valid."""
    shift = random.choice((-3, -2, -1, -1, 1, 1, 2, 3))
    starts, departures, refills = list(schedule.starts), list(schedule.departures), list(schedule.refills)
    events = [(starts, index) for index, activity in enumerate(problem.activities) if activity.kind is Kind.STEP]
    padding = [index for index, move in enumerate(problem.moves) if _is_padding(problem, schedule, move)]
    events += [(departures, index) for index in range(len(departures)) if index not in padding]
    if refills and random.random() < 0.3:
        refill = refills.pop(random.randrange(len(refills)))
        refills += random.choice(
            (
                [],
                [
                    refill._replace(
                        start=max(0, refill.start + shift), end=max(0, refill.start + shift) + refill.end - refill.start
                    )
                ],
            )
        )
    elif events:
        times, index = random.choice(events)
        since = times[index]
        for other, place in events if shift > 0 and random.random() < 0.4 else [(times, index)]:
            other[place] = max(0, other[place] + shift * (other[place] >= since))
    # Padding legs leave no trace in a plan, so they follow their Object's arrival at once.
    for index in padding:
        source = problem.moves[index].source
        landings = [departures[move] + schedule.routes[move].duration for move in problem.moves_in[source]]
        departures[index] = max(landings, default=starts[source] + problem.activities[source].modes[0].duration)
    return replace(schedule, starts=tuple(starts), departures=tuple(departures), refills=tuple(refills))


def _is_padding(problem, schedule, move):
    origin, destination = problem.spots_of(move, schedule.modes[move.source], schedule.modes[move.target])
    return move.folds and origin == destination


def broken_plans(plan, random):
    """Plans that each break a rule for certain, with what was done to them."""
    changes = {
        "lengthened": lambda entry: entry.update(end=entry["end"] + 1),
        "repeated": lambda entry: copied["activities"].append(dict(entry)),
        "left out": lambda entry: copied["activities"].remove(entry),
        "misreported": lambda entry: entry.update(status="completed"),
        "sent astray": lambda entry: entry.update({"to_spot": "hotel.nowhere"} if "arc" in entry else {"mode": "none"}),
    }
    work = [
        i for i, e in enumerate(plan["activities"]) if e["kind"] in ("processing", "transport") and "status" not in e
    ]
    for name, change in changes.items() if work else ():
        copied, index = copy.deepcopy(plan), random.choice(work)
        change(copied["activities"][index])
        yield f"activity {index} {name}", copied
    value = plan["objective"]["value"]
    other = [value[0] + 1, *value[1:]] if isinstance(value, list) else value + 1
    yield "another objective value", plan | {"objective": plan["objective"] | {"value": other}}
