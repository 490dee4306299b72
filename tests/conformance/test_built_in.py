"""Our own planners pass the suite that we offer to others."""

from ofplang.schedule import testing
from tests.profiles import DEPTH, count


class Suite(testing.PlannerSuite):
    examples, tiny = count(4), not DEPTH
    time_limit_seconds = 5 if DEPTH else 2


class TestGreedy(Suite):
    planner = "greedy"


class TestLocal(Suite):
    planner = "local"


class TestCpsat(Suite):
    planner, referee = "cpsat", "mip"


class TestHighs(Suite):
    planner, options = "mip", {"solver": "highs"}


class TestScip(Suite):
    planner, options = "mip", {"solver": "scip"}
