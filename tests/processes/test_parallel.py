"""Calling one function for many items, on this computer."""

import math
import os
import signal
import subprocess
import sys

import pytest

from ofplang.schedule import Cancel
from ofplang.schedule.parallel import run_all
from tests.processes import tasks

SCRIPT = """
import signal, sys
from ofplang.schedule.parallel import run_all
from tests.processes import tasks

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
tell = lambda done, total: done and print(done, flush=True)
print(run_all(tasks.wait_for_release, [None, *sys.argv[2:]], workers=int(sys.argv[1]), on_progress=tell))
"""


@pytest.mark.parametrize("workers", [1, 2])
def test_results_come_by_index_and_are_counted(workers):
    progress = []
    results = run_all(math.sqrt, [1, 4, 9], workers=workers, on_progress=lambda *counts: progress.append(counts))
    assert list(results.items()) == [(0, 1), (1, 2), (2, 3)] and progress == [(done, 3) for done in range(4)]


def test_processes_are_shared_among_the_items_and_ended():
    processes = set(run_all(tasks.process_id, range(8), workers=2).values())
    assert len(processes) <= 2 and os.getpid() not in processes and not any(map(tasks.is_alive, processes))


def test_one_item_needs_no_process():
    assert run_all(tasks.process_id, [None], workers=2) == {0: os.getpid()}


def test_what_the_function_raises_is_raised():
    with pytest.raises(ValueError, match=r"math domain|nonnegative"):
        run_all(math.sqrt, [1, -1], workers=2)


def test_an_item_that_keeps_ending_its_process_costs_no_other():
    assert run_all(tasks.square_or_die, [2, -1, 3], workers=2) == {0: 4, 2: 9}
    assert run_all(tasks.square_or_die, [2, -1], workers=2, if_lost=str) == {0: 4, 1: "-1"}


def test_an_item_whose_process_dies_once_is_tried_again(tmp_path):
    assert run_all(tasks.die_once, [tmp_path / "a", tmp_path / "b"], workers=2) == {0: "survived", 1: "survived"}


@pytest.mark.parametrize("workers", [1, 2])
def test_cancelling_keeps_what_is_done(workers, tmp_path):
    cancel, items = Cancel(), [None, tmp_path / "a", tmp_path / "b"]
    results = run_all(
        tasks.wait_for_release, items, workers=workers, cancel=cancel, on_progress=lambda done, _: done and cancel.set()
    )
    assert results == {0: "done"}


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_in_a_script_with_no_main_guard_keeps_what_is_done_and_leaves_no_process(
    workers, tmp_path, pytestconfig
):
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, tmp_path / "script.py", str(workers), tmp_path / "a", tmp_path / "b"]
    env = os.environ | {"PYTHONPATH": str(pytestconfig.rootpath)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env, start_new_session=True) as script:
        assert script.stdout.readline() == "1\n"
        busy, _ = tasks.started(tmp_path / "a")
        script.send_signal(signal.SIGINT)
        assert script.stdout.read() == "{0: 'done'}\n"
    assert script.returncode == 0 and not tasks.is_alive(busy)
