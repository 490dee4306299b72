import copy
import gc
import math
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import ofp_verifier
import ofplang.schedule
from ofplang.schedule import (
    ERROR,
    Cancel,
    JobInput,
    Refused,
    UsageError,
    api,
    derived_holds,
    installed_planners,
    planning,
    read_problem,
    schedule,
    schedule_jobs,
    verify,
)
from ofplang.schedule.api import case, jobs
from ofplang.schedule.contract import Options
from ofplang.schedule.planning import calling
from ofplang.schedule.planning.registry import Installed
from ofplang.schedule.workflow import read_workflow
from tests.api import lab
from tests.api.patient import patient_planner


def plan_plates(plates=1, **options):
    return schedule(lab.workflow(), lab.environment(), **{"document_path": lab.document(plates)} | options)


def plan_jobs(document, *ids, **options):
    workflow = lab.workflow()
    return schedule_jobs([JobInput(id, workflow) for id in ids], lab.environment(), document_path=document, **options)


def errors(report):
    return [found.code for found in report.diagnostics if found.severity == ERROR]


def spy(monkeypatch, module, name):
    calls, real = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *args, **kwargs: calls.append(args) or real(*args, **kwargs))
    return calls


def test_the_package_offers_the_api_and_importing_it_loads_nothing():
    assert all(hasattr(ofplang.schedule, name) for name in ofplang.schedule.__all__)
    assert all(getattr(ofplang.schedule, name) is getattr(api, name) for name in api.__all__)
    program = (
        "import sys, ofplang.schedule; print([m for m in sys.modules if m.startswith(('ofplang.schedule.', 'yaml'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_a_report_has_the_plan_as_plain_data():
    report = plan_plates(3, collect_solutions=True)
    assert (report.ok, report.outcome, report.makespan) == (True, "optimal", lab.THREE_PLATES)
    assert type(report.plan["outcome"]) is str
    assert report.plan["meta"]["workflow"] == report.plan["meta"]["status"] == "<in-memory>"
    assert report.stats.phases[-1].history[-1].objective_value == lab.THREE_PLATES
    assert pickle.loads(pickle.dumps(report)) == report


def test_mappings_are_neither_changed_nor_shared():
    def containers(value):
        if isinstance(value, dict | list):
            yield id(value)
            for inner in value.values() if isinstance(value, dict) else value:
                yield from containers(inner)

    given = [lab.workflow(), lab.environment(), lab.at(5, plan_plates().plan)]
    before = copy.deepcopy(given)
    plan = schedule(given[0], given[1], document_path=given[2]).plan
    assert given == before
    assert set(containers(plan)).isdisjoint(containers(given))


def test_sources_name_the_mappings():
    names = {"workflow_source": "w", "environment_source": "e", "document_source": "d"}
    assert plan_plates(**names).plan["meta"].items() >= {"workflow": "w", "environment": "e", "status": "d"}.items()
    refused = plan_plates(document_path={"activities": [], "now": -1}, **names)
    assert (refused.ok, refused.outcome, refused.plan, refused.stats) == (False, None, None, None)
    assert [(found.file, found.path, found.line) for found in refused.diagnostics] == [("d", "now", None)]


def test_paths_may_be_path_objects(tmp_path):
    lab.save(tmp_path, w=lab.workflow(), e=lab.environment(), d=lab.document())
    report = schedule(tmp_path / "w.yaml", tmp_path / "e.yaml", document_path=tmp_path / "d.yaml")
    assert report.plan["meta"]["workflow"] == str(tmp_path / "w.yaml")


def test_a_workflow_of_many_jobs_is_read_once(monkeypatch):
    reads = spy(monkeypatch, case, "read_workflow")
    report = plan_jobs(lab.roster("a", "b", "c"), "a", "b", "c")
    assert (len(reads), report.makespan) == (1, lab.THREE_PLATES)


def test_a_job_may_be_a_workflow_that_is_already_read():
    job = JobInput("a", read_workflow(lab.workflow(), imports=False, validate=True))
    assert schedule_jobs([job], lab.environment(), document_path=lab.roster("a")).makespan == lab.ONE_PLATE


def test_named_jobs_do_not_share_one_interface():
    assert errors(plan_jobs(lab.document(), "a", "b")) == ["multi_job_interface"]
    assert errors(plan_jobs(lab.roster("a") | {"expansion": {}}, "a")) == ["multi_job_expansion"]


def test_a_fault_names_its_job_and_is_not_repeated_without_end():
    report = plan_jobs(lab.roster("a"), "a", *(f"j{i}" for i in range(50)))
    assert errors(report) == ["interface_input_missing"] * jobs.MAX_REFUSED_JOBS
    assert report.diagnostics[0].message.startswith("job 'j0': ")


def test_the_limit_on_steps_is_for_all_jobs_together(monkeypatch):
    monkeypatch.setattr(jobs, "MAX_STEPS", 5)
    assert errors(plan_jobs(lab.roster("a", "b", "c"), "a", "b", "c")) == ["workflow_too_large"]


@pytest.mark.parametrize(
    "options",
    [
        {"max_time_seconds": -1},
        {"max_time_seconds": "5"},
        {"running_task_margin": 1.5},
        {"random_seed": -1},
        {"planner": "nobody"},
        {"planner_options": {"nothing": 1}},
        {"document_path": "absent.yaml"},
        {"document_path": 7},
    ],
)
def test_a_bad_argument_is_a_usage_error(options):
    with pytest.raises(UsageError):
        plan_plates(**options)


@pytest.mark.parametrize("given", [[], [JobInput("a b", {})], [JobInput(None, {}), JobInput("a", {})], ["w.yaml"]])
def test_bad_jobs_are_a_usage_error(given):
    with pytest.raises(UsageError):
        schedule_jobs(given, lab.environment())


def test_a_greedy_plan_is_verified_once(monkeypatch):
    verified = spy(monkeypatch, ofp_verifier, "verify")
    plan = plan_plates(3, planner="greedy").plan
    assert [call[0] for call in verified] == [plan]


def test_no_plan_leaves_that_the_verifier_rejects(monkeypatch):
    monkeypatch.setattr(ofp_verifier, "verify", lambda *_: [ofp_verifier.Violation("rule", "it is broken")])
    report = plan_plates(max_time_seconds=5)
    assert (report.ok, report.plan) == (False, None)
    assert any("it is broken" in found.message for found in report.diagnostics)


@pytest.mark.parametrize(("given", "seconds"), [(None, 60), (5, 5), (math.inf, math.inf)])
def test_the_search_gets_what_is_left_of_the_time(monkeypatch, given, seconds):
    calls = spy(monkeypatch, planning, "plan")
    monkeypatch.setattr(time, "monotonic", lambda: 1000.0)
    plan_plates(max_time_seconds=given, planner="greedy")
    deadline = calls[0][1].deadline
    assert deadline == seconds if given == math.inf else 1000 + seconds - 0.1 < deadline < 1000 + seconds


@pytest.fixture
def patient(monkeypatch):
    """The options for a search that ends only when it is stopped."""
    monkeypatch.setitem(installed_planners().planners, "patient", Installed(patient_planner(), None))
    return {"planner": "patient", "max_time_seconds": math.inf}


def test_cancelling_returns_the_best_plan_so_far(patient):
    cancel = Cancel()
    report = plan_plates(cancel=cancel, on_progress=lambda progress: progress.values and cancel.set(), **patient)
    assert report.makespan == lab.ONE_PLATE


def test_progress_is_over_the_stages_that_the_plan_states():
    seen = []
    status = lab.at(5, plan_plates().plan) | {"x-deadline": 30}
    report = plan_plates(document_path=status, on_progress=seen.append)
    assert seen[-1].values == (report.plan["objective"]["value"],)


def test_ctrl_c_returns_a_plan_and_the_process_is_left_as_it_was(patient, ctrl_c):
    cancel, threshold = Cancel(), gc.get_threshold()

    def press_once(progress):
        if progress.values and not cancel.is_set:
            signal.raise_signal(signal.SIGINT)

    assert plan_plates(3, cancel=cancel, on_progress=press_once, **patient).ok
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert gc.get_threshold() == threshold


def test_planning_works_off_the_main_thread():
    with ThreadPoolExecutor(2) as pool:
        assert [report.makespan for report in pool.map(plan_plates, [1, 3])] == [lab.ONE_PLATE, lab.THREE_PLATES]


def test_verify_judges_a_plan_with_or_without_its_document():
    document, given = lab.roster("a", "b"), [JobInput(id, lab.workflow()) for id in "ab"]
    plan = plan_jobs(document, "a", "b").plan
    assert verify(plan, given, lab.environment(), document_path=document).ok
    assert verify(plan, given, lab.environment()).ok
    del plan["activities"][0]
    assert not verify(plan, given, lab.environment()).ok
    assert [found.code for found in verify({}, given, lab.environment()).errors] == ["missing_activities"]


def test_read_problem_gives_what_a_planner_gets():
    problem = read_problem(lab.workflow(), lab.environment(), document_path=lab.document(2))
    assert (problem.objects, len(problem.moves)) == (("ps[0]", "ps[1]"), 6)
    with pytest.raises(Refused, match="interface_input_missing"):
        read_problem(lab.workflow(), lab.environment())


def test_a_failed_step_keeps_its_plate_on_the_spot():
    status = lab.at(12, plan_jobs(lab.roster("a"), "a").plan)
    next(step for step in status["activities"] if step["kind"] == "processing")["status"] = "failed"
    assert [hold["spot"] for hold in derived_holds(status)] == ["washer.s0"]


def test_a_notebook_shows_the_chart_if_there_is_a_plan():
    report = plan_plates()
    assert "washer" in report._repr_svg_()
    assert "washer" in report._repr_html_()
    assert plan_plates(document_path=None)._repr_html_() is None


@pytest.mark.parametrize("version", ["0.6", "0.10", "1.0", "1", 0.9, 1.0, pytest.param("0." + "9" * 5000, id="long")])
def test_a_later_version_of_the_language_is_refused(tmp_path, version):
    workflow = lab.workflow() | {"spec_version": version}
    lab.save(tmp_path, workflow=workflow)
    for given in (workflow, tmp_path / "workflow.yaml"):
        assert errors(schedule(given, lab.environment(), document_path=lab.document())) == ["unsupported_spec_version"]


@pytest.mark.parametrize("version", ["0.0", "0.4", "0.5", 0.5])
def test_an_earlier_version_of_the_language_is_planned(version):
    workflow = lab.workflow() | {"spec_version": version}
    assert schedule(workflow, lab.environment(), document_path=lab.document(), planner="greedy").ok


@pytest.mark.parametrize(("cores", "asked", "given"), [(2, None, 2), (64, None, 8), (64, 32, 32)])
def test_a_search_has_at_most_eight_workers_unless_more_are_asked_for(monkeypatch, cores, asked, given):
    monkeypatch.setattr("ofplang.schedule.cores.count_cores", lambda: cores)
    made = []
    monkeypatch.setattr(calling, "Options", lambda **options: made.append(options["workers"]) or Options(**options))
    assert plan_plates(planner="greedy", workers=asked).ok
    assert set(made) == {given}
