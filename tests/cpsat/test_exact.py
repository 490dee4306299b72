"""Optima that are known by hand, with no start to lean on."""

import pytest

from ofplang.schedule.testing import Scenario, Trial
from tests.analysis.labs import ASSAY, on, plates, resting, washes, workflow
from tests.workflow.building import PLATE, atomic, composite, node

X = {"x": "Float"}
FORKED = PLATE | {"q": "Plate"}


def optimum(scenario, **settings):
    trial = Trial(scenario)
    result = trial.solve("cpsat", settings)
    assert result.outcome == "optimal"
    return trial.values(result.schedule)


def mode(duration, inputs=None, outputs=None, devices=None):
    """It holds the devices of its spots, unless others are given."""
    spots = {"input_spots": inputs, "output_spots": outputs}
    owners = sorted({spot.partition(".")[0] for side in spots.values() for spot in (side or {}).values()})
    held = {"devices": devices or owners}
    return {"duration": duration} | {key: value for key, value in (spots | held).items() if value}


def tangle(nodes, processes, spots, rows):
    """`processes` gives the inputs, the outputs and the modes of each."""
    signatures = {name: atomic(inputs, outputs) for name, (inputs, outputs, *_) in processes.items()}
    environment = {
        "time": {"unit": "second"},
        "devices": [{"id": device, "spots": bays} for device, bays in spots.items()],
        "transporters": [{"id": "arm"}],
        "transports": [dict(zip(("transporter", "from", "to", "duration"), row, strict=True)) for row in rows],
        "processes": {name: {"modes": modes} for name, (_, _, *modes) in processes.items()},
    }
    return Scenario({None: workflow(signatures | {"main": composite({}, {}, nodes)})}, environment, {"activities": []})


def test_modes_of_different_lengths_give_the_true_optimum():
    """CP-SAT proves a false one if such modes share an end variable.

    The spots allow the two halves to be dropped only if the plate stays on d1: 8 + 6 + 5 + 1, then 8 + 2 + 8.
    """
    here, there = {"p": "d1.s"}, {"p": "d0.s"}
    processes = {
        "make": ({}, PLATE, mode(8, None, here)),
        "treat": (PLATE, PLATE, mode(8, here, here), mode(6, here, here)),
        "rinse": (PLATE, PLATE, mode(5, here, here)),
        "fork": (PLATE, FORKED, mode(9, there, there | {"q": "d1.s"}), mode(1, here, here | {"q": "d0.s"})),
        "drop": (PLATE, {}, mode(8, here)),
    }
    nodes = [node("Make", "make"), node("Treat", "treat", state={"p": "Make.p"})]
    nodes += [node("Rinse", "rinse", state={"p": "Treat.p"}), node("Fork", "fork", state={"p": "Rinse.p"})]
    nodes += [node("DropQ", "drop", state={"p": "Fork.q"}), node("DropP", "drop", state={"p": "Fork.p"})]
    rows = [("arm", "d0.s", "d1.s", 2), ("arm", "d1.s", "d0.s", 3)]
    assert optimum(tangle(nodes, processes, {"d0": ["s"], "d1": ["s"]}, rows)) == (38,)


def test_modes_on_different_spots_give_the_true_optimum():
    """A plate is made by 5 and forked by 9. Its halves are dropped in 2 each, the second after a move of no length.

    The other plate, which the fork's value comes with, is made at 3 and dropped at 5, just before the fork.
    """
    side, first, second = ({"p": spot} for spot in ("d0.s1", "d1.s0", "d1.s1"))
    forks = mode(9, second, second | {"q": "d1.s0"}), mode(3, first, first | {"q": "d0.s1"})
    processes = {
        "think": ({}, X, mode(3), mode(6)),
        "check": (X, X, mode(6), mode(2, devices=["d0"])),
        "dose": (X, PLATE | X, mode(1, None, side), mode(2, None, first), mode(5, None, first)),
        "bin": (PLATE, {}, mode(9, second), mode(1, first)),
        "make": ({}, PLATE, mode(6, None, side), mode(5, None, side)),
        "fork": (PLATE | X, FORKED, *forks),
        "drop": (PLATE, {}, mode(2, first)),
    }
    nodes = [node("Think", "think"), node("Check", "check", bind={"x": "Think.x"})]
    nodes += [node("Dose", "dose", bind={"x": "Think.x"}), node("Bin", "bin", state={"p": "Dose.p"})]
    nodes += [node("Make", "make"), node("Fork", "fork", state={"p": "Make.p"}, bind={"x": "Dose.x"})]
    nodes += [node("DropQ", "drop", state={"p": "Fork.q"}), node("DropP", "drop", state={"p": "Fork.p"})]
    rows = [("arm", "d0.s1", "d1.s0", 0), ("arm", "d0.s1", "d1.s1", 3)]
    rows += [(None, "d1.s0", "d1.s1", 3), ("arm", "d1.s1", "d1.s0", 1)]
    assert optimum(tangle(nodes, processes, {"d0": ["s1"], "d1": ["s0", "s1"]}, rows)) == (13,)


@pytest.mark.parametrize("planner", ["cpsat", "greedy"])
def test_plates_never_trade_places_even_in_no_time(planner):
    """Each is made on one spot and used on the other. Trading would take 20, and one after the other takes 40."""
    spots = {"a": {"p": "a.s"}, "b": {"p": "b.s"}}
    processes = {f"make_{name}": ({}, PLATE, mode(10, None, spot)) for name, spot in spots.items()}
    processes |= {f"use_{name}": (PLATE, {}, mode(10, spot)) for name, spot in spots.items()}
    nodes = [node("MakeA", "make_a"), node("MakeB", "make_b")]
    nodes += [node("UseB", "use_b", state={"p": "MakeA.p"}), node("UseA", "use_a", state={"p": "MakeB.p"})]
    rows = [(None, "a.s", "b.s", 0), (None, "b.s", "a.s", 0)]
    trial = Trial(tangle(nodes, processes, {"a": ["s"], "b": ["s"]}, rows))
    assert trial.values(trial.solve(planner).schedule) == (40,)


def test_refills_are_placed_and_counted():
    assert optimum(washes(3, capacity=3, level=2, refill=240, duration=150, move=20)) == (810, 1)
    assert optimum(washes(1, capacity=1, level=0, refill=240, duration=150, move=20)) == (430, 1)


@pytest.mark.parametrize("settings", [{}, {"pools": "off"}, {"symmetry": "off"}])
def test_three_plates_take_two_rounds_in_two_bays(settings):
    assert optimum(plates(3, {"bake": resting("oven.*", 50)}, bays={"oven": 2}), **settings) == (2 * 54,)


def test_soft_limits_are_missed_as_seldom_and_as_little_as_can_be():
    """From 1, the move between the steps misses the gap by 1 for each plate."""
    gaps = {"now": 1, "x-gaps": [{"from": "Each/*/Wash", "to": "Each/*/Read", "max": 1}]}
    assert optimum(plates(2, ASSAY, document=gaps)) == (2, 2, 61)


def warnings(scenario):
    return [note.message for note in Trial(scenario).solve("cpsat").notes if note.code == "interchangeable_resources"]


def test_like_devices_are_reported_only_if_they_could_not_be_pooled():
    read = {"read": on("reader1 reader2 reader3", 20)}
    downtime = [{"machine": f"reader{index}", "start": 50 + index, "end": 60} for index in (1, 2, 3)]
    assert warnings(plates(3, read)) == []
    (message,) = warnings(plates(3, read, document={"x-downtime": downtime}))
    assert message.startswith("3 like devices (reader1, reader2 and reader3) could not be pooled")
