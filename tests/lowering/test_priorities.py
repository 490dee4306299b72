from tests.lowering.building import Case, at, step, two_jobs


def with_terms(**terms):
    document = two_jobs()
    return document | {"jobs": [job | terms.get(job["id"], {}) for job in document["jobs"]]}


def test_the_stages_of_priorities_come_before_the_stated_ones_and_are_not_shown():
    case = Case(with_terms(a={"x-due": 100}, b={"x-priority": 2, "x-due": 100}))
    assert [(job.priority, job.due) for job in case.problem.jobs] == [(0, 100), (2, 100)]
    assert case.problem.objective[:3] == ("lateness", "urgent_completion_sum", "lateness")
    plan = case.render(bound=(0, 72, 0, 90, 60)).plan
    assert plan["objective"] == {"kind": ["completion_time_sum", "makespan"], "value": [108, 72]}
    assert (plan["meta"]["bound"], plan["jobs"][1]["x-priority"]) == ([90, 60], 2)
    assert "late" not in plan["meta"]


def test_a_bound_says_nothing_of_the_stated_stages_while_an_urgent_job_might_end_sooner():
    case = Case(with_terms(b={"x-priority": 1}))
    assert "bound" not in case.render(bound=(36, 108, 72)).plan["meta"]


def test_a_late_job_is_listed_with_a_warning_even_once_it_has_finished():
    first = Case(with_terms(a={"x-due": 30}, b={"x-due": 72})).render()
    late = [{"job": "a", "due": 30, "end": 36, "by": 6}]
    assert first.plan["meta"]["late"] == Case(at(36, first.plan)).plan()["meta"]["late"] == late
    (warning,) = first.warnings
    assert (warning.code, warning.path) == ("job_late", "jobs[0].x-due")


def test_a_job_that_has_stopped_or_is_blocked_has_no_end_to_be_late_with():
    status = at(34, Case(with_terms(a={"x-due": 5})).plan())
    step(status, "Dry", "a")["status"] = "failed"
    for keep_going in (False, True):
        case = Case(status | {"x-keep-going": keep_going})
        assert "late" not in case.plan(case.serial({"Dry": 1}))["meta"]
