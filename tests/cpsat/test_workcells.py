"""Setups, batches and spreads: optima that are known by hand, and hints that the solver can take as they are."""

import pytest
from ortools.sat.python import cp_model

from ofp_cpsat.model import Model
from ofplang.schedule.analysis.reduction import Reduction
from ofplang.schedule.model import FOREVER, Repeat, Setups, Stage
from ofplang.schedule.network import (
    Choice,
    Cost,
    Event,
    Lag,
    Network,
    Option,
    Resource,
    StateUse,
    Use,
    end_of,
    start_of,
)
from ofplang.schedule.testing import Trial
from tests.analysis.labs import on, plates
from tests.cpsat.workcells import CASES, fitted, hot_block


def spun(count, size, **more):
    return plates(count, {"spin": on("block.*", 50, **{"x-batch": size} | more)}, bays={"block": count})


def a_batch_holds_its_device_once():
    return spun(2, size=2), (2 * 2 + 50 + 2 * 2,)


def a_batch_has_a_size():
    return spun(3, size=2), (3 * 4 + 2 * 50,)


def a_batch_shares_its_changeover_and_its_recovery():
    scenario = hot_block(spun(3, size=3, **{"x-state": "cold"}), 7)
    return fitted(scenario, "block", {"x-recovery": 9}), (3 * 4 + 7 + 50,)


BATCHES = [a_batch_holds_its_device_once, a_batch_has_a_size, a_batch_shares_its_changeover_and_its_recovery]


def solved(model, **parameters):
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    for name, value in parameters.items():
        setattr(solver.parameters, name, value)
    assert solver.solve(model.terms.model) == cp_model.OPTIMAL
    return solver


@pytest.mark.parametrize("case", CASES + BATCHES)
def test_the_optimum_is_proved_and_makes_a_complete_hint(case):
    scenario, optimum = case()
    trial = Trial(scenario)
    result = trial.solve("cpsat")
    assert (result.outcome, trial.values(result.schedule)) == ("optimal", optimum)
    model = Model(*Reduction(trial.problem).network(result.schedule, len(optimum)), lambda: False)
    proto = model.terms.model.proto
    assert len(proto.solution_hint.vars) == sum(min(one.domain) < max(one.domain) for one in proto.variables)
    solver = solved(model, fix_variables_to_their_hinted_value=True)
    assert tuple(map(solver.value, model.costs)) == optimum


def visit(index, state, earliest, length=4):
    option = Option(4, (Use(0, length),), states=(StateUse(0, state, state),))
    return Event(f"e{index}", Choice("", (option,)), (index,), earliest)


def model_of(events, resource, deadline=1000):
    """It is 10 now."""
    last = len(events)
    network = Network(
        events=[*events, Event("last", Choice("", (Option(0),)), (last,), 10)],
        min_lags=[Lag(end_of(event), start_of(last)) for event in range(last)],
        max_lags=[Lag(None, start_of(last), deadline)],
        resources=[resource],
        stocks=[],
        objective=(Cost(Stage.MAKESPAN, ((start_of(last), 1),)),),
        now=10,
        completions=range(0),
        makespan=last,
    )
    model = Model(network, None, lambda: False)
    model.terms.model.minimize(model.costs[0])
    return model


SETUPS = Setups(((0, 3), (5, 0), (0, 0)), state=0)


@pytest.mark.parametrize("busy", [(), ((500, 510),)])
def test_the_past_leaves_a_state_and_a_use_for_good_needs_one(busy):
    """The past ends at 12 in state 1. Then come a setup of 5, a visit of 4, a setup of 3, and the last visit.

    A use for good is in the way of any later busy span, so with one the last visit ends at 514.
    """
    events = [visit(0, 0, 10), visit(1, 1, 10, FOREVER)]
    model = model_of(events, Resource("block", busy=((8, 12), *busy), setups=SETUPS._replace(state=1)))
    assert solved(model).objective_value == (514 if busy else 12 + 5 + 4 + 3 + 4)


def test_downtime_out_of_reach_adds_nothing_to_the_model():
    events = [visit(0, 1, 10), visit(1, 0, 10)]
    always_there = Resource("block", setups=SETUPS)
    nights = tuple((start, start + 50) for start in range(100, 9000, 100))
    with_hours = always_there._replace(busy=nights, repeats=(Repeat(9000, 9050, 100),))
    one, other = (model_of(events, resource, 25).terms.model.proto for resource in (always_there, with_hours))
    assert str(one) == str(other)
