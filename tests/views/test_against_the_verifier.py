"""The views and the verifier measure limits apart from each other, and must find the same misses."""

from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from ofplang.schedule.contract import Feature
from ofplang.schedule.live.replanning.exporting import recent_record
from ofplang.schedule.testing import events
from ofplang.schedule.testing.first_plans import first_plan
from ofplang.schedule.testing.sampler import Sampler
from ofplang.schedule.views import summarize
from ofplang.schedule.views.recorded_misses import limit_of, read_misses, size_of
from ofplang.schedule.views.timeline import read_timeline
from tests.live import lab
from tests.live.rehearsal import Rehearsal
from tests.live.test_any_run import Mishaps
from tests.profiles import count
from tests.properties.test_keep_going import troubled

KINDS = ("max_wait", "gap", "spread", "deadline")
FOCUS = (Feature.MAX_WAIT, Feature.GAPS, Feature.GAPS, Feature.DEADLINES)


def interrupted(seed):
    """A run that followed its plan and then stood still. Its gaps are tightened, so that history breaks some."""
    random = Random(seed)
    scenario = first_plan(Sampler(random.randint, focus=FOCUS[seed % 4]), named=seed % 3 > 0)
    report = scenario.plan("greedy")
    if not report.ok:
        return None
    scenario = events.advance(scenario, report.plan, 1 + report.makespan * random.randint(1, 9) // 10)
    status = scenario.document
    status["now"] += random.choice([0, 5, 30, 300])
    for entry in (*status["activities"], *status.get("x-setups", ())):
        if entry.get("status") == "running" and entry["end"] <= status["now"]:
            entry["status"] = "completed"
    for gap in status.get("x-gaps", ()):
        if "max" not in gap and random.random() < 0.5:
            gap["min"] = gap.get("min", 0) + 20
        if "*" in gap["to"]:
            gap.setdefault("spread", 3)
    return scenario


def with_misses(plan, misses):
    return plan | {"meta": {**plan["meta"], "limits_missed": [miss.as_data() for miss in misses]}}


def measured(plan):
    """From its times alone."""
    return read_timeline(plan | {"meta": {}})


def check_a_replan(scenario, plan):
    """Told of the views' misses, the verifier has no others. Told of none, it finds as many. Gives their kinds."""
    timeline = measured(plan)
    told = scenario.verify(with_misses(plan, timeline.misses)).errors
    assert [error for error in told if "limits_missed" in error.message] == []
    if timeline.finish is not None:
        untold = [error for error in scenario.verify(with_misses(plan, [])).errors if "limits_missed" in error.message]
        assert len(untold) == sum(miss.actual > miss.limit for miss in timeline.misses)
        assert set(map(limit_of, timeline.misses)) == set(map(limit_of, read_misses(plan["meta"], "limits_missed")))
    assert set(map(limit_of, timeline.misses)) >= set(map(limit_of, read_misses(plan["meta"], "limits_missed")))
    return [miss.kind if miss.actual > miss.limit else "min" for miss in timeline.misses]


def check_a_status(scenario, plan):
    """What a status shows as missed, no replan can keep. What has run out by `now`, the status shows."""
    now, replan = scenario.document["now"], measured(plan)
    shown = measured(events.forget(None, scenario).document).misses
    final = {limit_of(miss): size_of(miss) for miss in reversed(replan.misses)}
    assert [miss for miss in shown if final.get(limit_of(miss), 0) < size_of(miss)] == []
    run_out = [one.miss for one in replan.stays if one.miss and one.step.status == "completed" and one.leave_by < now]
    run_out += (job.miss for job in replan.jobs if job.miss and job.deadline < now)
    for gap in replan.gaps:
        misses = ((span, gap.miss_of(span)) for span in gap.spans if span.before and span.before.status == "completed")
        run_out += (
            miss for span, miss in misses if miss and miss.actual > miss.limit and span.start + miss.limit < now
        )
    assert set(map(limit_of, run_out)) <= set(map(limit_of, measured(scenario.document).misses))
    return len(shown)


def test_replans_and_the_statuses_that_they_come_from():
    kinds, shown = Counter(), 0
    for scenario in filter(None, map(interrupted, range(count(32)))):
        if (report := scenario.plan("greedy")).ok:
            assert summarize(report.plan)["finish"] == report.makespan, scenario
            kinds.update(check_a_replan(scenario, report.plan))
            shown += check_a_status(scenario, report.plan)
    assert set(kinds) == {*KINDS, "min"} and shown > 10


def test_replans_with_blocked_work():
    held_up = 0
    for scenario in filter(None, map(troubled, range(count(16)))):
        late = replace(scenario, document=scenario.document | {"now": scenario.document["now"] + 30})
        if (report := late.plan("greedy")).ok:
            check_a_replan(late, report.plan)
            if report.plan["meta"].get("blocked"):
                assert summarize(report.plan)["finish"] is None, late
                held_up += 1
    assert held_up > 2


@pytest.mark.parametrize("seed", range(count(2)))
def test_the_chart_of_a_live_run_agrees_with_the_service(seed):
    rehearsal = Rehearsal(lab.two_jobs(**{"x-deadline": 900}))
    mishaps = Mishaps(seed, rehearsal, lab.workflow())
    for turn in range(120):
        mishaps.happen()
        if turn % 6:
            continue
        state, status = rehearsal.state, rehearsal.status()
        record = recent_record(state, rehearsal.run.plan, int(rehearsal.run.now), rehearsal.archive)
        timeline = read_timeline(record)
        happened = read_misses({"all": [miss for miss in state.missed if miss.get("measured")]}, "all")
        assert set(map(limit_of, happened)) <= set(map(limit_of, timeline.misses))
        assert {plate["plate"] for plate in status["plates"]} <= {plate.id for plate in timeline.plates}
        assert timeline.finish is None or not state.failures
        assert timeline.finish is not None or not state.finished
        assert all(job.finish is None or job.state == "done" or job.finish >= record["now"] for job in timeline.jobs)
