"""Planners that misbehave, and a case on which the pipeline has to call them."""

from dataclasses import replace

from ofplang.schedule import installed_planners, read_problem, register_planner
from ofplang.schedule.contract import Feature, Options, Planner, Role
from ofplang.schedule.model import Stage
from tests.analysis.labs import ASSAY, plates


def case():
    """Three plates that come back to the washer, and an arm that is down for a while. No plan meets the lower bound."""
    downtime = {"x-downtime": [{"machine": "arm0", "start": 30, "end": 45}]}
    scenario = plates(3, ASSAY, "wash read wash", document=downtime)
    return scenario.workflows[None], scenario.environment, scenario.document


def problem():
    workflow, environment, document = case()
    return read_problem(workflow, environment, document_path=document)


def greedy_schedule(problem):
    return installed_planners().find("greedy").load()(problem, Options()).schedule


def delayed(problem, delay=100):
    """A valid schedule that is far from the best."""
    good = greedy_schedule(problem)
    starts = [start + delay * bool(problem.moves_in[index]) for index, start in enumerate(good.starts)]
    return replace(good, starts=tuple(starts), departures=tuple(time + delay for time in good.departures))


def register(solve, name="fake", **changes):
    whole = {"role": Role.EXACT, "features": frozenset(Feature), "stages": frozenset(Stage), "load": lambda: solve}
    register_planner(Planner(name=name, summary="for a test", **whole | changes))
