"""What an exact planner is given."""

from ofplang.schedule.analysis.reduction import Reduction
from ofplang.schedule.network import event_at, network_of
from ofplang.schedule.testing import Scenario, Trial
from tests.analysis.labs import environment, workflow
from tests.workflow.building import atomic, composite, node


def test_like_jobs_take_turns_at_a_step_that_cannot_be_done_ahead():
    """Every job could be prepared at once, so an order of the preparations would leave all orders of the rest open."""
    names = [f"{step}{job}" for job in range(3) for step in ("prepare", "mix", "read")]
    processes = {name: {"modes": [{"devices": [name + "er"], "duration": 5}]} for name in ("prepare", "mix", "read")}
    main = composite({}, {}, [node(name, name[:-1]) for name in names])
    gaps = [{"from": f"prepare{job}", "to": f"mix{job}", "min": 0} for job in range(3)]
    gaps += [{"from": f"mix{job}", "to": f"read{job}", "max": 3} for job in range(3)]
    flow = workflow({name: atomic({}, {}) for name in processes} | {"main": main})
    problem = Trial(Scenario({None: flow}, environment(processes, {}), {"x-gaps": gaps, "activities": []})).problem
    network, _ = Reduction(problem).network()
    added = network.min_lags[len(network_of(problem).min_lags) :]
    turns = [[problem.activities[event_at(point)].name for point in (lag.since, lag.until)] for lag in added]
    assert turns == [["mix0", "mix1"], ["mix1", "mix2"]]
