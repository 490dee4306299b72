import pytest

from ofplang.schedule.model import Edge, MinGap, Moment, Stretch
from tests.lowering.building import MANY, Case, at, one_plate, refusal, two_plates

WASH_TO_DRY = {"from": "Wash", "to": "Dry"}
EACH = {"from": "Each/*/Wash", "to": "Each/*/Dry"}
WASH, DRY = 1, 2


def start(activity):
    return Moment(Edge.ACTIVITY_START, activity)


def end(activity):
    return Moment(Edge.ACTIVITY_END, activity)


def gaps(*stated):
    return {"x-gaps": list(stated)}


def test_only_a_minimum_from_an_end_to_a_start_is_a_precedence():
    gap = WASH_TO_DRY | {"since": "start", "until": "end", "min": 20, "max": 40}
    problem = Case(one_plate() | gaps(gap)).problem
    assert (problem.precedences, problem.min_gaps) == ((), (MinGap(start(WASH), end(DRY), 20),))
    (limit,) = problem.limits
    assert limit[1:5] == (start(WASH), end(DRY), 40, "the gap of at most 40 from the start of Wash to the end of Dry")


def test_a_gap_with_no_from_counts_from_time_zero():
    case = Case(one_plate(now=1) | gaps({"to": "Dry", "min": 10, "max": 20}))
    assert case.problem.min_gaps == (MinGap(None, start(DRY), 10),)
    (miss,) = case.plan(case.serial(pauses={"Dry": 8}))["meta"]["limits_missed"]
    assert (miss["limit"], miss["actual"]) == (20, 23)


def test_a_gap_from_a_step_that_has_begun_counts_from_its_time():
    status = at(5, Case(one_plate()).plan()) | gaps(WASH_TO_DRY | {"since": "start", "min": 30, "max": 40})
    problem = Case(status).problem
    assert problem.min_gaps == (MinGap(None, start(1), 32),)
    assert [limit[1:4] for limit in problem.limits] == [(None, start(1), 42)]


@pytest.mark.parametrize(("until", "most"), [("start", 42), ("end", 72)])
def test_a_miss_that_a_minimum_makes_unavoidable_lengthens_the_maximum(until, most):
    """The wash began at 2, so the dry cannot end before 72, nor start before 42 even in its slow mode."""
    least = WASH_TO_DRY | {"since": "start", "until": "end", "min": 70}
    status = at(5, Case(one_plate()).plan()) | gaps(least, {"to": "Dry", "until": until, "max": 20})
    (limit,) = Case(status).problem.limits
    assert limit.most == most


@pytest.mark.parametrize(("to", "words"), [("Wash", "under the workflow it cannot come first"), ("Dry", "with itself")])
def test_a_gap_must_lead_to_a_later_step_whichever_its_edges(to, words):
    error = refusal(one_plate() | gaps({"from": "Dry", "since": "start", "to": to, "until": "end"}))
    assert (error.code, error.path, words in error.message) == ("limits_conflict", "x-gaps[0]", True)


def test_a_spread_is_hard_on_a_first_plan_and_is_found_by_its_label():
    case = Case(two_plates() | gaps(EACH | {"spread": 3}), flow=MANY)
    (spread,) = case.problem.spreads
    assert (len(spread.stretches), spread.most, spread.settled, spread.soft) == (2, 3, (), False)
    assert case.lowered.limits.rules[spread.label].path == ("x-gaps", 0)
    assert case.problem.objective == ("makespan",)


def test_one_pair_has_no_spread():
    assert Case(one_plate() | gaps(WASH_TO_DRY | {"spread": 0})).problem.spreads == ()


def replanned(now, spread=3, **sections):
    """The first plate's gap is 2. The second plate's wash ends at 48."""
    status = at(now, Case(two_plates(), flow=MANY).plan())
    return Case(status | gaps(EACH | {"spread": spread}) | sections, flow=MANY)


def test_a_spread_is_soft_on_a_replan_and_counts_the_pairs_of_history():
    case = replanned(48)
    (spread,) = case.problem.spreads
    assert (spread.stretches, spread.settled, spread.soft) == ((Stretch(None, start(1), 48),), (2, 2), True)
    assert case.problem.objective == ("worst_miss", "total_miss", "makespan")
    assert "limits_missed" not in case.plan(case.serial(pauses={1: 3}))["meta"]
    rendered = case.render(case.serial(pauses={1: 4}))
    assert rendered.plan["meta"]["limits_missed"] == [{"kind": "spread", "limit": 3, "actual": 4}]
    assert [warning.path for warning in rendered.warnings] == ["x-gaps[0]"]


def test_a_spread_that_must_be_missed_is_lengthened_and_still_reported():
    case = replanned(48, **{"x-downtime": [{"machine": "arm", "start": 48, "end": 58}]})
    assert case.problem.spreads[0].most == 10
    assert case.plan()["meta"]["limits_missed"] == [{"kind": "spread", "limit": 3, "actual": 10}]


def test_a_spread_that_history_has_missed_is_reported():
    first = Case(two_plates(), flow=MANY)
    status = at(70, first.plan(first.serial(pauses={"Each/1/Dry": 9}))) | gaps(EACH | {"spread": 3})
    case = Case(status, flow=MANY)
    assert case.problem.spreads == ()
    assert case.plan()["meta"]["limits_missed"] == [{"kind": "spread", "limit": 3, "actual": 9}]
