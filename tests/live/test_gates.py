"""A run keeps its arcs whole, and its record has them split at their gates."""

import pytest

from ofplang.schedule.live.replanning.exporting import export, recent_record
from tests.live.rehearsal import Rehearsal
from tests.lowering.gated import branch, lines


@pytest.fixture(scope="module")
def run():
    """The plate is being read, so the washing is still assumed."""
    scenario = branch()
    run = Rehearsal(scenario.document, scenario.environment, scenario.workflows[None])
    while not any(key.endswith("/Read") for key in run.state.running):
        run.step()
    return run


@pytest.mark.parametrize("as_is", [False, True])
def test_an_export_has_gates_and_decisions(run, as_is):
    document, _ = export(run.state, run.run.plan, int(run.run.now), run.archive, as_is=as_is)
    assert [line.partition(" ")[2] for line in lines(document)][2:8] == [
        "decision Wash",
        "Read>Wash reader washer ?",
        "Wash ?",
        "Wash>Wash/@out/p washer washer ?",
        "gate Wash/@out/p washer",
        "Wash/@out/p>Dry washer dryer ?",
    ]


def test_the_dashboards_record_marks_the_assumed_work(run):
    record = recent_record(run.state, run.run.plan, int(run.run.now), run.archive)
    assumed = [line.partition(" ")[2] for line in lines(record) if line.endswith("?")]
    assert assumed == ["Read>Wash reader washer ?", "Wash ?", "Wash>Dry washer dryer ?"]
