from ofplang.schedule.testing import PlannerSuite


class TestPairs(PlannerSuite):
    planner = "pairs"
    tiny = True
