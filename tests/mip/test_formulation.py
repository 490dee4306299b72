"""The model holds every valid schedule, and no other."""

from dataclasses import replace

import pytest
from hypothesis import assume, given

from ofp_mip.export import whole_model
from ofp_mip.search import solve
from ofplang.schedule.analysis.pools import PoolOverfull, pool
from ofplang.schedule.contract import Feature, Options
from ofplang.schedule.testing import Trial, scenarios
from tests.analysis.labs import ASSAY, changed, either, on, plates, problem_of, resting, washes
from tests.cpsat.workcells import CASES
from tests.profiles import examples


def optimum(scenario, solver):
    trial = Trial(scenario)
    result = trial.solve("mip", {"solver": solver})
    assert (result.outcome, result.bound) == ("optimal", trial.values(result.schedule))
    return result.bound


def model_of(problem, start):
    return whole_model(problem, Options(start=start)).matrix


def broken_by_hints(matrix):
    columns = zip(matrix.names, matrix.lower, matrix.hints, matrix.upper, strict=True)
    broken = [name for name, least, hint, most in columns if not least <= hint <= most]
    for terms, most, is_equation in matrix.rows:
        value = sum(factor * matrix.hints[column] for column, factor in terms.items())
        if value > most or (is_equation and value < most):
            broken.append([matrix.names[column] for column in terms])
    return broken


@examples(60)
@given(scenarios(set(Feature) - {Feature.BATCHES}))
def test_the_start_satisfies_the_model_that_it_narrows(scenario):
    trial = Trial(scenario)
    start = trial.solve("greedy").schedule
    assume(start and trial.keeps_promises(start) and not trial.violations(start))
    assert broken_by_hints(model_of(trial.problem, start)) == []


def test_a_spot_holds_one_plate(solver):
    assert optimum(plates(3, ASSAY), solver) == (36 + 2 * 24,)


def test_a_pool_holds_as_many_plates_as_it_has_bays(solver):
    """The third plate follows the first, which keeps its bay for 54."""
    assert optimum(plates(3, {"bake": resting("oven.*", 50)}, bays={"oven": 2}), solver) == (2 * 54,)


def test_plates_do_not_trade_places_in_no_time(solver):
    """The second plate could wash while the first is read only if they then swapped, which would take 40 in all."""
    steps = {"wash": on("washer", 10), "read": on("reader", 10)}
    assert optimum(plates(2, steps, "wash read wash", move=0), solver) == (60,)


def test_a_refill_comes_between_washes_that_empty_the_stock(solver):
    assert optimum(washes(3, capacity=1, level=1, refill=30), solver) == (3 * 14 + 2 * 30, 2)


def test_a_refill_that_has_no_room_need_not_be_made():
    """The washer's mode alone is longer than the whole start."""
    wash = either(on("washer", 30, consumption={"washer.buffer": 1}), on("sink", 10))
    levels = {"inventories": {"levels": {"washer": {"buffer": 0}}}}
    trial = Trial(plates(1, {"wash": wash}, stocks={"washer": 1}, refill=5, document=levels))
    start = trial.solve("greedy").schedule
    assert trial.values(start) == (14, 0)
    assert broken_by_hints(model_of(trial.problem, start)) == []


@pytest.mark.parametrize(("taken_from", "makespan"), [(2, 20), (5, 15)])
def test_a_move_of_no_length_may_touch_a_busy_span_but_not_fall_inside_it(solver, taken_from, makespan):
    problem = problem_of(plates(1, {"soak": resting("washer", 10)}, move=0))
    problem = replace(
        problem,
        now=5,
        activities=tuple(activity._replace(earliest=5) for activity in problem.activities),
        machines=tuple(m._replace(busy=((taken_from, 10),)) if m.name == "washer" else m for m in problem.machines),
    )
    result = solve(problem, Options(settings={"solver": solver}))
    assert (result.outcome, result.bound) == ("optimal", (makespan,))


def test_downtime_that_repeats_for_years_is_looked_at_only_as_far_as_need_be(solver):
    """The reader is down from 30 to 100 of every 100. So the plates wait on it, and are read at 100 and at 200."""
    downtime = {"x-downtime": [{"machine": "reader", "start": 30, "end": 100, "every": 100}]}
    assert optimum(changed(plates(2, ASSAY), downtime), solver) == (222,)


def test_a_deadline_that_the_queue_misses_is_proved_impossible(solver):
    trial = Trial(changed(plates(2, ASSAY), {"x-deadline": 59}))
    assert trial.solve("mip", {"solver": solver}).outcome == "infeasible"


def test_times_that_overfill_a_pool_are_refused_by_name():
    trial = Trial(plates(3, {"bake": resting("oven.*", 50)}, bays={"oven": 2}))
    pooled = pool(trial.problem)
    valid = pooled.shrink(trial.solve("greedy").schedule)
    together = tuple(0 if trial.problem.activities[move.source].untouched else 52 for move in trial.problem.moves)
    with pytest.raises(PoolOverfull):
        pooled.spread(replace(valid, departures=together))


@pytest.mark.parametrize("case", CASES)
def test_a_workcells_optimum_is_proved_and_satisfies_the_model_as_a_start(solver, case):
    scenario, values = case()
    trial = Trial(scenario)
    result = trial.solve("mip", {"solver": solver})
    assert (result.outcome, trial.values(result.schedule)) == ("optimal", values)
    assert broken_by_hints(model_of(trial.problem, result.schedule)) == []
