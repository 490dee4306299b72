"""A plate that parks makes two legs, and the run may be replanned between them."""

import pytest

from ofplang.schedule.live.replanning.exporting import recent_record
from ofplang.schedule.views import chart_data
from tests.live import lab
from tests.live.rehearsal import Rehearsal


@pytest.mark.parametrize("fails", [False, True])
def test_two_plates_trade_places_by_way_of_a_parking_spot(fails):
    """Each is on the spot that the other needs, and only the washer is free."""
    environment = lab.environment(readers=["reader1"])
    environment["devices"][3]["x-parking"] = True
    environment["devices"][0]["spots"] = ["s0"]
    jobs = [
        {"id": "a", "interface": {"inputs": {"plates": ["dispenser.stage"]}, "outputs": {"plates": ["hotel.s0"]}}},
        {"id": "b", "interface": {"inputs": {"plates": ["hotel.s0"]}, "outputs": {"plates": ["dispenser.stage"]}}},
    ]
    workflow = lab.workflow({"Add": "dispense"})
    rehearsal = Rehearsal(lab.document(jobs=jobs, **{"x-gaps": []}), environment, workflow)
    (second_leg,) = [
        key for key, task in rehearsal.run.plan.tasks.items() if task.entry.get("from_spot") == "washer.stage"
    ]
    rehearsal.go_until_running(second_leg).end(second_leg, ok=not fails)
    shown = recent_record(rehearsal.state, rehearsal.run.plan, int(rehearsal.run.now), rehearsal.archive)
    assert [entry["spot"] for entry in shown["activities"] if "x-parked" in entry] == ["washer.stage"]
    chart_data(shown)
    if fails:
        assert rehearsal.go().command("retry", work=second_leg).ok
    assert rehearsal.go().state.finished
    relays = [entry for entry in rehearsal.verified_export()["activities"] if entry["kind"] == "relay"]
    assert [relay["spot"] for relay in relays] == ["washer.stage"]
