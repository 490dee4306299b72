"""The benchmark families at a size that a test can afford, with and without limits."""

from functools import cache
from random import Random

from ofplang.schedule.testing import Scenario, Trial
from tests.benchmarks.families import blocking, build


@cache
def trial_of(name):
    case = _job_shop() if name == "job shop" else build(name)
    workflows = {job: case.workflows[file] for job, file in case.jobs.items()} or {
        None: case.workflows["workflow.yaml"]
    }
    return Trial(Scenario(workflows, case.environment, case.document))


def _job_shop():
    """Ten jobs, each through five machines in an order of its own, with nowhere to wait."""
    random = Random(0)
    return blocking([[(machine, random.randint(5, 99)) for machine in random.sample(range(5), 5)] for _ in range(10)])
