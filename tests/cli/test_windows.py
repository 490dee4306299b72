"""What Windows does differently, acted out on any system."""

import errno
import io
import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

import pytest

from ofplang.schedule.cli import main, terminal
from ofplang.schedule.diagnostics import warning
from ofplang.schedule.documents import writing
from ofplang.schedule.interruptible import next_from, result_of

FILES = "workflow.yaml --env env.yaml --document document.yaml --planner greedy"


@pytest.fixture
def on_windows(monkeypatch):
    """Only our own modules are told, as a library would then look for Windows' own."""

    class System:
        platform = "win32"

        def __getattr__(self, name):
            return getattr(sys, name)

    for module in ("cli", "cli.terminal", "cli.run.lifecycle", "live.store.folder"):
        monkeypatch.setattr(f"ofplang.schedule.{module}.sys", System())
    monkeypatch.setitem(sys.modules, "fcntl", None)


def test_no_file_is_removed_or_renamed_while_it_is_open(ofp, monkeypatch):
    opened = []

    def open_and_note(*arguments):
        opened.append(open(*arguments))  # noqa: SIM115
        return opened[-1]

    def once_all_are_closed(change):
        def checked(*names):
            assert all(file.closed for file in opened)
            change(*names)

        return checked

    monkeypatch.setattr(writing, "open", open_and_note, raising=False)
    monkeypatch.setattr(os, "unlink", once_all_are_closed(os.unlink))
    monkeypatch.setattr(os, "replace", once_all_are_closed(os.replace))
    assert ofp(f"schedule {FILES} -o plan.yaml").status == 0
    assert opened and sorted(os.listdir()) == ["document.yaml", "env.yaml", "plan.yaml", "workflow.yaml"]


def test_redirected_output_has_the_bytes_of_a_file(ofp, monkeypatch):
    Path("env.yaml").write_bytes(Path("env.yaml").read_bytes() + "x-note: 50 µL 🧪\n".encode())
    ofp("expand env.yaml -o plain.yaml")
    redirected = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", newline="\r\n")
    monkeypatch.setattr(sys, "stdout", redirected)
    assert main(["expand", "env.yaml"]) == 0
    assert redirected.buffer.getvalue() == Path("plain.yaml").read_bytes()


def test_an_invalid_argument_on_writing_is_a_closed_pipe(ofp, on_windows, monkeypatch):
    class ClosedPipe(io.FileIO):
        def write(self, text):
            raise OSError(errno.EINVAL, "Invalid argument")

    with ClosedPipe(os.devnull, "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        assert main(["expand", "env.yaml"]) == 141


@pytest.mark.parametrize("wait", [lambda future, _: result_of(future), lambda _, queue: next_from(queue)])
def test_ctrl_c_is_handled_though_it_does_not_wake_the_main_thread(wait):
    """A signal that goes to another thread leaves the main one asleep, as every signal does on Windows."""
    handled, answers = threading.Event(), SimpleQueue()

    def solve_until_stopped():
        time.sleep(0.1)
        signal.raise_signal(signal.SIGINT)
        answers.put(stopped := handled.wait(30))
        return stopped

    before = signal.signal(signal.SIGINT, lambda *_: handled.set())
    try:
        with ThreadPoolExecutor(1) as thread:
            assert wait(thread.submit(solve_until_stopped), answers)
    finally:
        signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("variables", [{}, {"WT_SESSION": "1"}])
def test_only_windows_terminal_gets_colour(on_windows, monkeypatch, variables):
    console = io.StringIO()
    console.isatty = lambda: True
    monkeypatch.setattr(os, "environ", variables)
    terminal.show([warning("odd", "hm")], console)
    assert ("\x1b" in console.getvalue()) == bool(variables)


def test_a_run_can_be_made_read_and_removed_but_not_served(ofp, on_windows):
    assert ofp(f"run create day {FILES}").status == 0
    served = ofp("run serve day")
    assert served.status == 2 and "needs Linux or macOS" in served.err
    actions = ("status", "events", "export", "results", "durations", "stop", "clean")
    assert [ofp(f"run {action} day").status for action in actions] == [0] * len(actions)
    assert not os.path.exists("day")


def test_the_log_of_a_run_that_another_system_serves_is_left_alone(ofp, on_windows):
    ofp(f"run create day {FILES}")
    Path("day/service.json").write_text("{}")
    for action in ("status", "stop", "clean"):
        ran = ofp(f"run {action} day")
        assert ran.status == 2 and "served by another system" in ran.err
