"""Each lower bound, on a case where it is the one that binds."""

import pytest

from ofplang.schedule.analysis.bounds import least_span, lower_bound, thorough_bound
from ofplang.schedule.analysis.earliest import EarliestStarts
from ofplang.schedule.analysis.loads import Demand, Load
from ofplang.schedule.analysis.stocks import fewest_refills, most_refills
from ofplang.schedule.analysis.windows import horizon, least_completions
from ofplang.schedule.network import network_of
from tests.analysis.labs import ASSAY, either, jobs, later, on, plates, problem_of, resting, washes


def bound(scenario):
    return lower_bound(problem_of(scenario))


def test_one_plate_takes_its_quickest_way():
    assert bound(plates(1, ASSAY | {"read": either(on("reader", 20), on("slow", 50))})) == (36,)


def test_a_bottleneck_is_reached_and_then_kept_by_each_plate():
    """The first plate sets off for the reader at 12, and each keeps it for 24."""
    assert bound(plates(5, ASSAY)) == (12 + 5 * 24,)


def test_a_pool_is_used_in_whole_rounds():
    """Five stays of 54 in two bays need three rounds, not two and a half."""
    assert bound(plates(5, {"bake": resting("oven.*", 50)}, bays={"oven": 2})) == (3 * 54,)


def test_an_arm_can_be_the_bottleneck():
    """Eight moves of 10, whatever the four bays do."""
    assert bound(plates(4, {"bake": resting("oven.*", 1)}, bays={"oven": 4}, move=10)) == (80,)


def test_jobs_that_queue_finish_shortest_first():
    """They keep the reader for 14, 24 and 34, so at best they end at 14, 38 and 72."""
    processes = {name: on("reader", time) for name, time in {"long": 30, "short": 10, "middle": 20}.items()}
    problem = problem_of(jobs({name: name for name in processes}, processes))
    assert least_completions(problem) == [34, 14, 24]
    assert lower_bound(problem) == (14 + 38 + 72, 72)


def test_a_release_delays_only_its_job():
    problem = problem_of(jobs({"a": "wash read", "b": "wash read"}, ASSAY, terms={"b": {"release": 100}}))
    assert lower_bound(problem) == (36 + 136, 136)


def test_history_counts():
    assert bound(later(plates(3, ASSAY), 40)) == (84,)
    assert bound(later(plates(3, ASSAY), 500)) == (84,)


@pytest.mark.parametrize(("level", "refills"), [(3, 2), (2, 2), (1, 2), (0, 3)])
def test_refills_are_counted_and_hold_their_device(level, refills):
    """Seven washes with room for three doses. Each keeps the washer for 14, and each refill for 30."""
    problem = problem_of(washes(7, capacity=3, level=level))
    assert lower_bound(problem) == (7 * 14 + refills * 30, refills)
    assert refills <= most_refills(problem, problem.stocks[0].device) <= 7


def test_what_is_left_below_one_dose_is_of_no_use():
    """A tank of 10 gives two doses of 4, so six washes need two refills although 24 is less than 10 + 2 * 10."""
    scenario = washes(6, capacity=10, level=10)
    scenario.environment["processes"]["wash"]["modes"][0]["consumption"] = {"washer.buffer": 4}
    assert fewest_refills(problem_of(scenario)).total() == 2


@pytest.mark.parametrize(
    ("room", "tasks", "span"),
    [
        pytest.param(1, [(0, 1, 0), (50, 10, 5), (50, 10, 5)], 75, id="an early task does not hide two late ones"),
        pytest.param(1, [(0, 1, 0), (5, 10, 50), (5, 10, 50)], 75, id="nor does a task with nothing after it"),
        pytest.param(2, [(0, 10, 0), (0, 3, 0), (0, 8, 0)], 11, id="shared work is rounded up"),
        pytest.param(3, [(4, 10, 1)], 15, id="idle members do not share one task"),
    ],
)
def test_the_least_span_of_a_load(room, tasks, span):
    assert least_span(Load(room, [Demand(*task, None) for task in tasks])) == span


def both_bounds(scenario):
    problem = problem_of(scenario)
    return lower_bound(problem)[0], thorough_bound(problem)[0]


def test_a_plate_that_comes_back_needs_a_free_place():
    """A plate takes 48. It is back on the washer after 36, and a second that set off sooner would be in its way."""
    assert both_bounds(plates(3, ASSAY, "wash read wash")) == (96, 36 + 36 + 48)


def test_plates_that_come_back_go_in_waves():
    """Three bays and a reader let three plates go round. The fourth takes 164, from when the first has been read."""
    processes = {"bake": resting("oven.*", 50), "read": on("reader", 1)}
    scenario = plates(4, processes, "bake read bake read bake", bays={"oven": 3})
    assert both_bounds(scenario) == (218, 112 + 164)


def test_jobs_queue_at_every_bottleneck_at_once():
    """Two jobs keep the washer for 14 each, and two others keep the reader for 24 each."""
    scenario = jobs({"a": "wash", "b": "wash", "c": "read", "d": "read"}, ASSAY, arms=2)
    assert both_bounds(scenario) == (14 + 14 + 24 + 48, 14 + 28 + 24 + 48)


def test_downtime_puts_off_the_steps_that_may_not_wait_for_it():
    """The wash could be over by 12, but the plate may not wait, so it all moves up to the reader's return at 100."""
    processes = {"wash": on("washer", 10) | {"x-max-wait": 0}, "read": on("reader", 20)}
    downtime = {"x-downtime": [{"machine": "reader", "start": 5, "end": 100}]}
    problem = problem_of(plates(1, processes, document=downtime))
    assert EarliestStarts(network_of(problem)).times[len(problem.activities) :][:3] == [88, 100, 122]
    assert (lower_bound(problem), thorough_bound(problem)) == ((36,), (124,))


def test_a_soft_limit_puts_nothing_off():
    processes = {"wash": on("washer", 10) | {"x-max-wait": 0}, "read": on("reader", 20)}
    replan = {"now": 1, "x-downtime": [{"machine": "reader", "start": 5, "end": 100}]}
    problem = problem_of(plates(1, processes, document=replan))
    assert EarliestStarts(network_of(problem)).times[len(problem.activities) :][:3] == [1, 100, 122]


def test_a_thorough_bound_that_is_stopped_is_the_quick_one():
    problem = problem_of(plates(3, ASSAY, "wash read wash"))
    assert thorough_bound(problem, should_stop=lambda: True) == lower_bound(problem)


@pytest.mark.parametrize(("planner", "is_thorough"), [("greedy", False), ("local", True)])
def test_only_a_search_pays_for_the_thorough_bound(planner, is_thorough):
    scenario = plates(3, ASSAY, "wash read wash")
    assert scenario.plan(planner).plan["meta"]["bound"] == both_bounds(scenario)[is_thorough]


def test_the_horizon_is_all_work_in_a_row_after_the_last_fixed_time():
    downtime = {"x-downtime": [{"machine": "reader", "start": 0, "end": 1000}]}
    assert horizon(problem_of(plates(2, ASSAY, document=downtime))) == 1000 + 2 * 36
