"""Run by ../check_integrations.py."""

from pathlib import Path

import pytest
from deck import Deck
from driver import drive

from examples.integration import events, readings, served

HERE = Path(__file__).parent
VOLUMES = {"P1": [20, 40, 60, 80, 100, 120, 140, 160], "P2": [160, 140, 120, 100, 80, 60, 40, 20], "P3": [90] * 8}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "run"


def test_three_plates_are_filled_read_and_put_back(run):
    """They take 720 uL each, so PyLabRobot would refuse the third without the refill that the run plans."""
    deck = Deck()
    with served(HERE, run):
        drive(deck, run)
    assert events(run, "finished")
    plates = [deck.plate_on(f"hotel.s{number}") for number in (1, 2, 3)]
    assert [plate.name for plate in plates] == list(VOLUMES)
    assert {plate.name: [well.tracker.get_used_volume() for well in plate["A1:H1"]] for plate in plates} == VOLUMES
    assert sum(spot.has_tip() for spot in deck.tips.get_all_items()) == 96 - 3 * 8
    assert readings(run) == {name: [[volume / 100 for volume in volumes]] for name, volumes in VOLUMES.items()}
    assert "Reading absorbance at wavelength 450" in (run / "log/job/job1/Each.0.Read/1/out").read_text()


def test_an_error_of_pylabrobot_fails_the_step(run):
    deck = Deck()
    deck.dye.tracker.set_volume(100)
    with served(HERE, run):
        drive(deck, run)
    (failure,) = events(run, "failed")
    assert failure["work"].endswith(".Add") and failure["message"].startswith("TooLittleLiquidError")
