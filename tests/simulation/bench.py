"""One plate is filled, washed and read. Each move takes 10, so the read starts 60 after the filling ends."""

from ofplang.schedule import simulate
from ofplang.schedule.api.case import JobInput, read_case
from ofplang.schedule.api.solving import make_request
from ofplang.schedule.live.replanning.creating import new_run
from ofplang.schedule.live.state.run import RunSettings
from ofplang.schedule.lowering import Settings
from tests.live import lab

WORKFLOW = lab.workflow({"Add": "dispense", "Wash": "wash", "Read": "read"})
MAKESPAN = 10 + 20 + 10 + 40 + 10 + 60 + 10


def environment(**keys):
    return lab.environment(readers=["reader"]) | keys


def window(**bounds):
    return {"x-gaps": [{"from": "Each/*/Add", "to": "Each/*/Read", **bounds}]}


def simulated(document=None, lab_environment=None, workflows=WORKFLOW, **options):
    options = {"runs": 4, "workers": 1} | options
    report = simulate(workflows, lab_environment or environment(), document_path=document or lab.plates(1), **options)
    assert report.ok, report.diagnostics
    return report


def begun(document=None, lab_environment=None):
    inputs = [JobInput(None, WORKFLOW)], lab_environment or environment(), document or lab.plates(1)
    case = read_case(*inputs, Settings(0, False, 1))
    return new_run(case, make_request("greedy", None, None, 0, 1), RunSettings("greedy"))[1]


def times(played, kind, work):
    return [event.time for event in played.events if event.kind == kind and event.data["work"] == f"job1/Each.0.{work}"]
