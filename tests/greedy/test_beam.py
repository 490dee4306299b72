"""The beam search. The pipeline verifies only its last schedule, so here each one is."""

import math

import pytest
from hypothesis import assume, given

from ofp_greedy.beam.kernels.entry import dispatcher
from ofplang.schedule.analysis.objective import worth
from ofplang.schedule.contract import Cancel
from ofplang.schedule.network import Solution, schedule_of, solution_of
from ofplang.schedule.testing import Trial, scenarios
from tests.analysis.labs import jobs, on
from tests.analysis.workloads import KINDS, started
from tests.planning.test_misses import late_read
from tests.profiles import examples


def put_off(trial, schedule, delay=1000):
    """The same schedule, with all that is not fixed so much later."""
    solution = solution_of(trial.problem, schedule)
    events = zip(solution.network.events, solution.starts, strict=True)
    starts = [start if event.is_fixed else start + delay for event, start in events]
    return schedule_of(trial.problem, Solution(solution.network, solution.choices, starts))


@pytest.mark.parametrize("kind", KINDS)
def test_it_beats_the_greedy_plan_whatever_the_rules(kind):
    trial, start = started(kind, 6)
    found = trial.solve("local", start=start, effort=0.2).schedule
    assert worth(trial.problem, found) < worth(trial.problem, start)


@examples(40)
@given(scenarios())
def test_what_it_builds_is_valid_and_needs_no_more_compiling(scenario):
    """The start is so poor that anything beats it, and so is shown and verified."""
    trial = Trial(scenario)
    start = trial.solve("greedy").schedule
    assume(start and trial.keeps_promises(start))
    late = put_off(trial, start)
    trial.solve("local", start=late if trial.keeps_promises(late) and not trial.violations(late) else start)
    assert len(dispatcher().signatures) == 1


def test_it_finds_the_order_that_greedy_misses():
    """Greedy starts with a, the longer job. If b goes first, it leaves the first machine at 6 and a ends at 6 + 29."""
    flow = {"quick": on("first", 2), "slow": on("first", 21), "short": on("second", 2), "long": on("second", 20)}
    trial = Trial(jobs({"a": "slow short", "b": "quick long"}, flow, document={"objective": {"kind": "makespan"}}))
    start = trial.solve("greedy").schedule
    assert trial.values(start) > trial.values(trial.solve("local", start=start).schedule) == (35,)


def test_turn_by_turn_it_brings_the_worst_miss_down():
    trial, memory = Trial(late_read(5)), {}
    best = put_off(trial, trial.solve("greedy").schedule)
    assert trial.values(best)[0] > 1000
    for seed in range(12):
        best = trial.solve("local", start=best, seed=seed, memory=memory).schedule
    assert trial.values(best)[:2] == trial.values(trial.solve("cpsat").schedule)[:2]


def test_a_seed_gives_one_schedule_on_any_number_of_cores():
    trial, start = started("everything", 6)
    first, *others = (trial.solve("local", start=start, effort=0.2, seed=3, workers=n).schedule for n in (1, 2, 5))
    assert others == [first, first]


def test_short_turns_add_up():
    """No run ends within one turn."""
    (trial, start), memory = started("plain", 6), {}
    found = [trial.solve("local", start=start, effort=0.001, memory=memory).schedule for _ in range(40)]
    assert found[0] == start
    assert min(map(trial.values, found)) < trial.values(start)


def test_it_stops_when_cancelled_or_at_the_bound():
    (trial, start), cancel = started("plain", 6), Cancel()
    endless = {"start": start, "effort": math.inf, "deadline": math.inf}
    reached = trial.values(trial.solve("local", start=start, effort=1).schedule)
    assert trial.values(trial.solve("local", **endless, bound=reached[:1]).schedule)[0] <= reached[0]
    cancel.set()
    assert trial.solve("local", **endless, cancel=cancel).schedule == start
