"""What is measured, and on which cases."""

from typing import NamedTuple

from tests.benchmarks.cases import halfway
from tests.benchmarks.running import OURS, Run, run


class Suite(NamedTuple):
    title: str
    cases: str
    planner: str | None = None
    seconds: float | None = None
    replans: bool = False
    has_peer: bool = True


SUITES = {
    "first": Suite(
        "A first plan, by `greedy`",
        "pcr:200 elisa:100 growth:48 screen:200 libprep:40 rnaseq:100 mixed:150",
        planner="greedy",
    ),
    "prove": Suite(
        "The time to a proved optimum",
        "pcr:4 pcr:6 elisa:8 growth:10 growth:16 screen:10 libprep:2 rnaseq:3 mixed:6",
        seconds=40,
    ),
    "budget": Suite(
        "The best plan in a fixed time",
        "pcr:32 elisa:48 growth:32 screen:64 libprep:12 rnaseq:20 mixed:40",
        seconds=10,
    ),
    "large": Suite(
        "A day's work in a fixed time",
        "pcr:200 elisa:100 growth:48 screen:200 libprep:40 rnaseq:100 mixed:150",
        seconds=10,
    ),
    "limits": Suite(
        "Longest waits and downtime in a fixed time",
        "pcr+waits:100 growth+waits:48 libprep+waits:20 mixed+waits:60 "
        "pcr+waits+breaks:100 elisa+waits+breaks:60 screen+waits+breaks:100",
        seconds=10,
    ),
    "replan": Suite(
        "A replan from half time with one step a minute late, by `greedy`",
        "pcr:200 elisa:100 growth:48 screen:200 libprep:40 mixed:150",
        planner="greedy",
        replans=True,
    ),
    "scale": Suite(
        "Ten times the work, by `greedy`",
        "pcr:500 pcr:5000 elisa:500 elisa:5000 growth:200 growth:2000 screen:800 screen:8000 "
        "libprep:120 libprep:1200 mixed:300 mixed:3000",
        planner="greedy",
        has_peer=False,
    ),
    "rules": Suite(
        "Every rule of a workcell, by `greedy`",
        "workcell:20 workcell:200 workcell:2000",
        planner="greedy",
        has_peer=False,
    ),
    "reserve": Suite(
        "Plans with and without a reserve for late work, by `greedy`",
        "pcr+waits:100 pcr+waits+late:100 elisa+waits+breaks:60 elisa+waits+breaks+late:60 "
        "mixed+waits:60 mixed+waits+late:60 workcell:200 workcell+late:200 pcr+waits:1000 pcr+waits+late:1000",
        planner="greedy",
        has_peer=False,
    ),
    "rnaseq": Suite("The S-LAB RNA-seq case", "rnaseq:1 rnaseq:2 rnaseq:5 rnaseq:10", seconds=40),
}


class Row(NamedTuple):
    name: str
    steps: int
    ours: Run
    peer: Run | None = None
    before: int | None = None
    """On a replan, the value of the plan that it replaces."""


def measure(suite, name, case, peer=None):
    before = None
    if suite.replans:
        first = run(OURS, case, suite.planner, suite.seconds)
        if first.plan is None:
            return Row(name, case.steps, first)
        case, before = halfway(case, first.plan), first.value
    ours = run(OURS, case, suite.planner, suite.seconds)
    return Row(name, case.steps, ours, peer and run(peer, case, suite.planner, suite.seconds), before)
