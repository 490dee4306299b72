"""Whole runs: things happen, and each plan is fed back as the next status."""

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from ofplang.schedule.testing import events
from ofplang.schedule.testing.first_plans import first_plan
from ofplang.schedule.testing.sampler import Sampler
from tests.profiles import examples

NO_PLAN = {
    "infeasible",
    "objects_deadlocked",
    "final_outputs_crowded",
    "stock_cannot_last",
    "limits_conflict",
    "jobs_not_plannable_together",
    "arc_unreachable",
}
"""What may honestly become of a run. Any other error means that a plan could not be fed back."""


def sampler(data):
    return Sampler(lambda least, most: data.draw(st.integers(least, most)))


def entries(document, *statuses):
    return [entry for entry in document["activities"] if entry.get("status", "pending") in statuses]


def to_do(document):
    return sorted(repr(entry) for entry in entries(document, "pending") if entry["kind"] == "processing")


def cost(plan):
    """Misses first, as the planners weigh them."""
    missed, value = plan["meta"].get("limits_missed", ()), plan["objective"]["value"]
    stages = (
        dict(zip(plan["objective"]["kind"], value, strict=True))
        if isinstance(value, list)
        else {plan["objective"]["kind"]: value}
    )
    return {"missed": len(missed), "by": sum(abs(miss["actual"] - miss["limit"]) for miss in missed), **stages}


class Run(RuleBasedStateMachine):
    planner = None

    @initialize(data=st.data())
    def begin(self, data):
        self.plan = None
        self.replan(first_plan(sampler(data), named=not sampler(data).chance(20)))

    @rule(tenths=st.integers(0, 6))
    def go_on_undisturbed(self, tenths):
        if self.plan is None:
            return
        before, status = self.plan, self.after(tenths)
        report = self.replan(status)
        assert report.ok, report.diagnostics
        # The count of refills leaves out those that have begun.
        old = cost(before) | {
            "replenishment_count": sum(e["kind"] == "replenishment" for e in entries(status.document, "pending"))
        }
        new = cost(report.plan)
        was, now = (
            [old[stage] for stage in new if stage in cost(before)],
            [new[stage] for stage in new if stage in cost(before)],
        )
        assert now <= was
        if now[:2] == was[:2]:
            assert "job_bound_relaxed" not in [found.code for found in report.diagnostics]
        if now == was and new.keys() <= cost(before).keys():
            assert to_do(report.plan) == to_do(status.document)

    @precondition(lambda self: self.plan)
    @rule(data=st.data(), tenths=st.integers(0, 6), event=st.sampled_from(events.EVENTS))
    def be_disturbed(self, data, tenths, event):
        self.replan(event(sampler(data), self.after(tenths)))

    def after(self, tenths):
        """Never past the end, as cancelled work moves with `now` and would lengthen the makespan."""
        now = self.plan.get("now", 0)
        left = max([now, *(entry["end"] for entry in self.plan["activities"])]) - now
        return events.advance(self.scenario, self.plan, now + min(left, 1 + left * tenths // 10))

    def replan(self, scenario):
        """If there is no plan, the event is undone and the run goes on."""
        report = scenario.plan(self.planner)
        assert "planner_failed" not in [found.code for found in report.diagnostics], (report.diagnostics, scenario)
        assert {found.code for found in report.diagnostics if found.is_error} <= NO_PLAN, (report.diagnostics, scenario)
        if report.ok:
            assert scenario.verify(report.plan).ok
            finished = [e for e in entries(scenario.document, "completed", "failed") if e["kind"] != "relay"]
            kept = entries(report.plan, "completed", "failed")
            assert [e for e in finished if e not in kept and e.get("job") not in scenario.settings.withdraw] == []
            self.scenario, self.plan = scenario, report.plan
        return report


class GreedyRun(Run):
    planner = "greedy"


class CpsatRun(Run):
    planner = "cpsat"


TestGreedyRuns, TestCpsatRuns = GreedyRun.TestCase, CpsatRun.TestCase
TestGreedyRuns.settings = examples(20, stateful_step_count=8)
TestCpsatRuns.settings = examples(8, stateful_step_count=8)
