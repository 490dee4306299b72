"""Why there is no plan, once a search has proved that there is none."""

from ofplang.schedule import installed_planners, schedule_jobs
from ofplang.schedule.contract import Outcome, Result
from tests.analysis.labs import ASSAY, changed, either, jobs, on, plates, round_trips, said
from tests.plugins.fakes import register

PAIR = jobs({"a": "wash read", "b": "wash read", "c": "wash"}, ASSAY)


def refusal(scenario):
    report = scenario.plan("cpsat")
    assert (report.outcome, report.plan) == ("infeasible", None)
    return said(report.diagnostics)


def gap(most):
    return [{"from": "Each/*/Wash", "to": "Each/*/Read", "max": most}]


def down(machine, **span):
    return {"machine": machine, **span}


def test_only_the_limits_that_conflict_are_named():
    """The second job through the reader ends at 60."""
    assert changed(PAIR, {"x-deadline": {"a": 40, "b": 60, "c": 500}}).plan("cpsat").ok
    assert refusal(changed(PAIR, {"x-deadline": {"a": 40, "b": 59, "c": 500}, "x-gaps": gap(100)})) == [
        "limits_conflict: no plan keeps these limits together: the deadline of 40 for job a and "
        "the deadline of 59 for job b"
    ]


def test_a_limit_that_several_plates_break_is_said_once():
    """With no wait allowed, the read follows the wash after the move of 2, and the gap asks for 5."""
    tight = {name: process | {"x-max-wait": 0} for name, process in ASSAY.items()}
    gaps = {"x-gaps": [{"from": "Each/*/Wash", "to": "Each/*/Read", "min": 5}], "x-deadline": 500}
    (message,) = refusal(plates(2, tight, document=gaps))
    assert message.startswith("limits_conflict: no plan keeps these limits together: ")
    assert [message.count(word) for word in ("wash", "read", "deadline")] == [1, 1, 0]
    assert message.endswith("while each gap keeps its `min`")


def test_only_the_downtime_that_matters_is_named():
    downtime = [down("washer", start=900, end=950), down("reader", start=0, end=100)]
    assert refusal(plates(1, ASSAY, document={"x-deadline": 100, "x-downtime": downtime})) == [
        "limits_conflict: no plan keeps the deadline of 100 while reader has its downtime"
    ]


def test_a_machine_that_is_out_of_service_is_named_and_not_a_harmless_limit():
    scenario = plates(1, ASSAY, document={"x-deadline": 500, "x-downtime": [down("arm0")]})
    assert refusal(scenario) == ["infeasible: no plan exists while arm0 has its downtime"]


def test_only_the_hold_that_matters_is_named():
    """The plate is off the washer at 14, and cannot be off the reader before 36."""
    occupied = [{"spot": "washer.s0", "since": 20}, {"spot": "reader.s0", "since": 20}]
    assert refusal(plates(1, ASSAY, document={"occupied": occupied})) == [
        "infeasible: no plan exists while reader.s0 holds what `occupied` puts there from 20"
    ]


def test_stocks_that_fall_short_only_together_are_named():
    wash = either(*(on(washer, 10, consumption={f"{washer}.buffer": 1}) for washer in ("left", "right")))
    levels = {"inventories": {"levels": {"left": {"buffer": 1}, "right": {"buffer": 1}}}}
    assert refusal(plates(3, {"wash": wash}, stocks={"left": 5, "right": 5}, document=levels)) == [
        "infeasible: no plan exists while left.buffer is down to 1 and right.buffer is down to 1"
    ]


def test_the_job_in_the_way_is_named():
    loaded = {"release": 1, "interface": round_trips([1]) | {"inputs": {"ps": ["hotel.s0"]}}}
    unloaded = {"interface": round_trips([0]) | {"outputs": {"ps": ["hotel.s3"]}}}
    terms = {"a": unloaded, "b": loaded}
    assert refusal(jobs(dict.fromkeys("abc", "wash"), ASSAY, terms=terms, bays={"hotel": 4})) == [
        "infeasible: ps[0] of job b appears on hotel.s0 at 1, and ps[0] of job a cannot be off it before 2: "
        "release it later, or load it on another spot",
        "jobs_not_plannable_together: job b cannot be planned beside the others; without it the rest can",
    ]


def test_a_job_that_is_impossible_alone_is_told_from_one_that_clashes():
    scenario = jobs({"a": "read", "b": "wash"}, ASSAY, document={"occupied": [{"spot": "reader.s0", "since": 0}]})
    assert refusal(scenario)[1:] == [
        "jobs_not_plannable_together: job a cannot be planned even by itself; without it the rest can"
    ]


def test_no_job_is_named_if_several_are_in_the_way():
    assert refusal(changed(PAIR, {"occupied": [{"spot": "reader.s0", "since": 0}]}))[1:] == [
        "jobs_not_plannable_together: taking out any one job is not enough to plan the rest"
    ]


def test_running_out_of_time_is_not_called_infeasible():
    scenario = changed(PAIR, {"x-deadline": {"a": 40, "b": 59}})
    report = schedule_jobs(scenario.jobs, scenario.environment, document_path=scenario.document, max_time_seconds=0)
    assert (report.outcome, [found.code for found in report.diagnostics]) == ("unknown", ["plan_not_found"])


def test_greedy_proves_nothing_by_failing():
    report = changed(PAIR, {"x-deadline": {"a": 40, "b": 59}}).plan("greedy")
    assert (report.outcome, [found.code for found in report.diagnostics]) == ("unknown", ["plan_not_constructed"])


def test_a_question_that_is_left_open_blames_nobody():
    del installed_planners().planners["greedy"]
    answers = iter([Outcome.INFEASIBLE])
    register(lambda problem, options: Result(next(answers, Outcome.UNKNOWN)))
    report = changed(PAIR, {"x-deadline": {"a": 40, "b": 59}}).plan("fake")
    assert said(report.diagnostics) == ["infeasible: planner fake proved that no plan exists"]
