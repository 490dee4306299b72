"""The last pass keeps away from the edges of limits."""

from random import Random

import pytest

from ofplang.schedule.analysis import settling
from ofplang.schedule.analysis.objective import makespan, worth
from ofplang.schedule.analysis.settling import settle, waits
from ofplang.schedule.diagnostics import Refused
from ofplang.schedule.network import solution_of
from ofplang.schedule.testing import Trial
from tests.analysis.labs import ASSAY, changed, later, on, plates, resting, step_starts, with_keys


def settled(scenario):
    trial = Trial(scenario)
    built = trial.solve("greedy").schedule
    schedule = settle(trial.problem, built)
    assert trial.violations(schedule) == []
    assert makespan(trial.problem, schedule) <= makespan(trial.problem, built)
    return trial.problem, schedule


def margins(problem, schedule):
    """Of each limit, and then of each spread."""
    solution = solution_of(problem, schedule)
    lags = filter(solution.applies, solution.network.max_lags[: len(problem.limits)])
    spreads = ((spread.most, solution.values_of(spread)) for spread in solution.network.spreads)
    return [lag.length - solution.time(lag.until) + solution.time(lag.since) for lag in lags] + [
        most - max(values) + min(values) for most, values in spreads if values
    ]


def waiting(problem, schedule):
    solution = solution_of(problem, schedule)
    return sum(solution.time(until) - solution.time(since) for since, until in waits(problem))


def gap(first, second, **terms):
    return {"from": f"Each/*/{first}", "to": f"Each/*/{second}", **terms}


def held_up(steps, *gaps, downtime=()):
    """One plate, which must leave the hotel at 0 as that is then down. It gets to the reader at 100."""
    processes = {name: on(f"{name}er", 10) for name in steps.split()}
    outages = [{"machine": "hotel", "start": 2, "end": 100}, {"machine": "reader", "start": 0, "end": 98}, *downtime]
    return plates(1, processes, document={"x-gaps": list(gaps), "x-downtime": outages})


def starts(scenario):
    return list(step_starts(*settled(scenario)).values())


def test_a_gap_begins_as_late_as_it_can():
    """The gap needs the wash to end at 60 or later. It can end at 98, just before the move to the reader."""
    assert starts(held_up("wash read", gap("Wash", "Read", max=40))) == [88, 100]


def test_a_gap_that_is_less_than_half_used_is_left_alone():
    assert starts(held_up("wash read", gap("Wash", "Read", max=200))) == [2, 100]


@pytest.mark.parametrize("outage", [{"start": 80, "end": 98}, {"start": 80, "end": 98, "every": 500}])
def test_a_gap_begins_no_later_than_downtime_allows(outage):
    scenario = held_up("wash read", gap("Wash", "Read", max=40), downtime=[{"machine": "washer", **outage}])
    assert starts(scenario) == [70, 100]


def test_the_narrowest_margin_gains_from_the_others():
    """The mix ends by 12, so the gaps last 78 together. At the earliest times their margins are 22 and 0."""
    gaps = gap("Mix", "Wash", max=60), gap("Wash", "Read", max=40)
    scenario = held_up("mix wash read", *gaps, downtime=[{"machine": "mixer", "start": 14, "end": 200}])
    assert margins(*settled(scenario)) == [11, 11]


def test_a_longest_wait_gives_way_to_a_place_with_none():
    """The plate cannot wait in the hotel. It waits on the mixer, and not on the washer up to its limit."""
    scenario = held_up("mix wash read")
    scenario.environment["processes"]["wash"]["x-max-wait"] = 30
    problem, schedule = settled(scenario)
    assert (list(step_starts(problem, schedule).values()), margins(problem, schedule)) == ([2, 88, 100], [30])


def test_a_spread_gets_narrower():
    """The first plate goes straight on. The second is fetched by 16, and its wash waits so that it does too."""
    document = {"x-gaps": [gap("Wash", "Read", spread=6)], "x-downtime": [{"machine": "hotel", "start": 16, "end": 34}]}
    problem, schedule = settled(plates(2, ASSAY, document=document))
    assert (list(step_starts(problem, schedule).values()), margins(problem, schedule)) == ([2, 14, 26, 38], [6])


def test_a_replan_with_no_news_keeps_the_margins():
    scenario = held_up("wash read", gap("Wash", "Read", max=40))
    plans = scenario.plan("greedy").plan, later(scenario, 5).plan("greedy").plan
    times = [[entry["start"] for entry in plan["activities"]] for plan in plans]
    assert times[0] == times[1] == [0, 88, 98, 100, 110]


def crowded(random):
    """Several plates under limits, with some of the other rules."""

    def maybe(**keys):
        return {key.replace("_", "-"): value for key, value in keys.items() if random.random() < 0.35}

    processes = {
        "mix": on("mixer", random.randint(3, 30)) | maybe(x_state="wet"),
        "warm": resting("oven.*", random.randint(10, 60)),
        "dry": on("mixer", random.randint(3, 30)) | maybe(x_state="dry"),
        "spin": on("spinner.*", random.randint(5, 40)) | maybe(x_batch=2),
        "wash": on("washer", random.randint(3, 20), consumption={"washer.buffer": 1}),
        "read": on("reader", random.randint(10, 50)),
    }
    steps = [name for name in processes if random.random() < 0.8 or name in ("mix", "wash", "read")]
    for process in processes.values():
        process |= maybe(x_max_wait=random.randint(5, 40))
    first, second = (steps[place].title() for place in sorted(random.sample(range(len(steps)), 2)))
    outages = [
        {"machine": machine, "start": (start := random.randint(0, 150)), "end": start + 25} | maybe(every=200)
        for machine in random.sample(["mixer", "washer", "reader", "arm0", "hotel"], 2)
    ]
    document = {
        "x-gaps": [gap(first, second, max=random.randint(60, 250)) | maybe(spread=random.randint(10, 60))],
        "x-downtime": outages,
        "inventories": {"levels": {"washer": {"buffer": 2}}},
    }
    lab = {"bays": {"oven": 3, "spinner": 2}, "stocks": {"washer": 3}, "refill": 15}
    scenario = with_keys(
        changed(plates(random.randint(3, 5), processes, " ".join(steps), **lab), document),
        mixer=maybe(x_changeovers=[{"duration": 7}], x_recovery=3),
        oven=maybe(x_parking=True),
        arm0=maybe(x_travel=[{"between": ["hotel", "mixer", "washer", "reader"], "duration": 3}]),
    )
    return later(scenario, random.randint(1, 100)) if random.random() < 0.3 and scenario.plan("greedy").ok else scenario


def test_wider_margins_cost_nothing(monkeypatch):
    """The margins are compared from the narrowest up. With the last two seeds, a changeover comes close to downtime."""
    gains = 0
    for seed in (*range(40), 837, 1833):
        try:
            trial = Trial(crowded(Random(seed)))
        except Refused:
            continue
        if (built := trial.solve("greedy").schedule) is None:
            continue
        problem = trial.problem
        widened = settle(problem, built)
        with monkeypatch.context() as patch:
            patch.setattr(settling, "widen_margins", lambda order, times, find_latest: times)
            plain = settle(problem, built)
        assert trial.violations(widened) == [], seed
        assert worth(problem, widened) <= worth(problem, plain) <= worth(problem, built), seed
        assert waiting(problem, widened) <= waiting(problem, plain), seed
        assert sorted(margins(problem, widened)) >= sorted(margins(problem, plain)), seed
        gains += sorted(margins(problem, widened)) > sorted(margins(problem, plain))
    assert gains >= 10
