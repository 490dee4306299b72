"""Run by ../check_integrations.py."""

import socket
from pathlib import Path

import pytest
import server
from driver import drive
from server import Plate
from sila2.client import SilaClient

from examples.integration import events, readings, served

HERE = Path(__file__).parent


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@pytest.fixture
def workcell(port):
    started = server.start(port)
    yield started
    started.parent_server.stop()


@pytest.fixture
def carry_out(port, tmp_path, monkeypatch):
    def run_to_the_end():
        with served(HERE, tmp_path / "run"), SilaClient("127.0.0.1", port, insecure=True) as client:
            drive(client, tmp_path / "run")
        return tmp_path / "run"

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_grpc_proxy", "127.0.0.1")
    return run_to_the_end


def test_two_plates_are_filled_read_and_put_back(workcell, carry_out):
    run = carry_out()
    assert events(run, "finished")
    assert workcell.plates == {"hotel.s1": Plate("P1", 50), "hotel.s2": Plate("P2", 125)}
    assert readings(run) == {"P1": [0.5], "P2": [1.25]}
    assert "% done" in (run / "log/job/job1/Each.0.Read/1/out").read_text()


def test_plates_that_were_swapped_are_noticed(workcell, carry_out):
    workcell.plates = {"hotel.s1": Plate("P2"), "hotel.s2": Plate("P1")}
    (failure,) = events(carry_out(), "failed")
    assert "should have the barcode" in failure["message"]


def test_an_error_of_the_server_fails_the_move(workcell, carry_out):
    workcell.plates["dispenser.stage"] = Plate("forgotten")
    (failure,) = events(carry_out(), "failed")
    assert "there is already a plate on dispenser.stage" in failure["message"]


def test_a_connection_that_is_lost_during_a_read_is_left_to_a_person(monkeypatch, request, carry_out):
    def hang_up(self, **_):
        self.parent_server.grpc_server.stop(0)
        return 0.0

    monkeypatch.setattr(server.Workcell, "ReadAbsorbance", hang_up)
    request.getfixturevalue("workcell")
    run = carry_out()
    overdue = events(run, "overdue")[0]
    assert overdue["work"].endswith(".Read") and "the SiLA server does not answer" in overdue["reasons"][0]
    assert events(run, "failed") == []
