"""A limit is said to be missed when it is, and only then."""

from random import Random

import pytest

from ofplang.schedule.views import summarize
from tests.live import lab
from tests.live.rehearsal import Rehearsal
from tests.live.served import Instrument
from tests.profiles import count

STEPS = {"Stop": "dispense", "Read": "read"}
MOVE = "job1/move-Each.0.Read-plate"


def exact(plates, gap):
    return lab.plates(plates, **{"x-gaps": [{"from": "Each/*/Stop", "to": "Each/*/Read", "min": gap, "max": gap}]})


@pytest.mark.parametrize(("unit", "speed"), [("millisecond", 1), ("second", 5000), ("minute", 500_000)])
def test_perfect_simulated_instruments_keep_exact_gaps(create, unit, speed):
    environment = lab.environment(unit=unit)
    environment["processes"]["incubate"]["x-max-wait"] = 0
    served = create(environment=environment, document=exact(4, 15)).serve("--speed", speed)
    planned = served.events("planned")[0].data["makespan"]
    served.wait_for("finished")
    assert served.events("completed")[-1].time == planned
    assert not served.events("limit_missed")
    assert served.verified_export()["meta"].keys().isdisjoint({"limits_missed", "within_rounding"})


def test_the_services_own_milliseconds_are_no_miss(create):
    """Every report comes later than its work was due, as a move is planned to take a single millisecond."""
    files = {"environment": lab.environment(unit="millisecond", move=1), "workflow": lab.workflow(STEPS)}
    served = create(document=exact(1, 1), **files).serve("--executor", "http")
    instrument = Instrument(served)
    served.wait_for("finished")
    instrument.close()
    record = served.verified_export()
    stop, read = (entry for entry in record["activities"] if entry["kind"] == "processing")
    is_real = read["start"] - stop["end"] >= 1000  # only if the computer that runs this test has stalled for a second
    assert bool(served.events("limit_missed") or summarize(record)["limits_missed"]) == is_real


@pytest.mark.parametrize(
    ("unit", "late", "is_missed"),
    [
        ("millisecond", 999, False),
        ("millisecond", 1000, True),
        ("second", 0.99, False),
        ("second", 1, True),
        ("minute", 0.99, False),
        ("minute", 1, True),
    ],
)
@pytest.mark.parametrize("offset", [0, 0.9], ids=["on the tick", "just before the next"])
def test_a_miss_counts_from_one_unit_or_one_second(unit, late, is_missed, offset):
    rehearsal = Rehearsal(exact(1, 10), lab.environment(unit=unit), lab.workflow(STEPS))
    rehearsal.stretch = {"job1/Each.0.Stop": 1 + offset / 20, MOVE: 1 + late / 10}
    assert rehearsal.go().state.finished
    assert len(rehearsal.kinds("limit_missed")) == len(rehearsal.status()["limits_missed"]) == is_missed
    assert len(summarize(rehearsal.verified_export())["limits_missed"]) == is_missed


def test_a_wait_whose_two_halves_round_away_is_still_missed():
    environment = lab.environment()
    environment["processes"]["dispense"]["x-max-wait"] = 0
    rehearsal = Rehearsal(lab.plates(1), environment, lab.workflow(STEPS))
    for work, length in (("job1/move-Each.0.Stop-plate", 1), ("job1/Each.0.Stop", 19.5 / 20)):
        rehearsal.stretch[work] = length
        rehearsal.go_until_running(work).command("pause")
        rehearsal.go(lambda: not rehearsal.state.running).run.now += 0.5
        rehearsal.command("resume")
    assert [event.data["kind"] for event in rehearsal.go().kinds("limit_missed")] == ["max_wait"]


@pytest.mark.parametrize("seed", range(count(10)))
def test_replans_within_a_tick_cause_no_miss(seed):
    random, environment = Random(seed), lab.environment()
    environment["processes"]["incubate"]["x-max-wait"] = 0
    rehearsal = Rehearsal(exact(5, 15), environment)
    rehearsal.command("pause")
    rehearsal.go().run.now += random.uniform(0.9, 0.999)
    rehearsal.command("resume")
    while rehearsal.step():
        if random.random() < 0.1:
            rehearsal.run.want_plan("a test")
    assert rehearsal.state.finished
    assert not rehearsal.kinds("limit_missed")
