"""Calling functions in a child process."""

import os
import signal
import subprocess
import sys

import pytest

from ofplang.schedule.processes import ChildProcess, ProcessEnded
from tests.processes import children

SCRIPT = """
import signal, sys
from ofplang.schedule.processes import ChildProcess
from tests.processes import children

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
child = ChildProcess()
"""


@pytest.fixture
def child(tmp_path):
    with open(tmp_path / "printed", "wb") as printed:
        child = ChildProcess(stderr=printed)
    yield child
    child.kill()
    child.wait()


@pytest.fixture
def start_script(tmp_path, pytestconfig):
    """The script has no `__main__` guard, and is in a process group of its own, as a terminal's job is."""

    def start(rest):
        (tmp_path / "script.py").write_text(SCRIPT + rest)
        env = os.environ | {"PYTHONPATH": str(pytestconfig.rootpath)}
        command = [sys.executable, tmp_path / "script.py"]
        return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env, start_new_session=True)

    return start


def test_messages_come_in_order_before_the_result_and_printing_does_not_disturb_them(child, tmp_path):
    messages = []
    assert child.submit(children.count_to, 3, on_message=messages.append).result() == 3
    assert messages == [0, 1, 2]
    assert (tmp_path / "printed").read_text().count("chatter") == 3


def test_one_process_takes_every_call(child):
    first, second = child.submit(children.process_id), child.submit(children.process_id)
    assert first.result() == second.result() != os.getpid()


def test_values_larger_than_a_pipe_holds(child):
    value = bytes(range(256)) * 10_000
    assert child.submit(children.echo, value).result() == value


def test_a_request_to_stop_reaches_only_the_latest_call(child):
    child.ask_to_stop()
    assert not child.submit(children.was_asked_to_stop).result()
    working = child.submit(children.work_until_asked_to_stop)
    child.ask_to_stop()
    assert working.result() == "stopped"
    assert not child.submit(children.was_asked_to_stop).result()


def test_a_child_that_will_not_stop_can_be_killed(child):
    working = child.submit(children.ignore_requests_to_stop)
    child.ask_to_stop()
    child.kill()
    assert isinstance(working.exception(), ProcessEnded)


@pytest.mark.parametrize(
    ("function", "status", "printed"),
    [(children.exit_with_status_3, 3, ""), (children.raise_and_leave_a_thread, 1, "ValueError: out of licences")],
)
def test_a_child_that_ends_fails_its_calls_and_keeps_its_own_status(child, tmp_path, function, status, printed):
    assert isinstance(child.submit(function).exception(), ProcessEnded)
    assert isinstance(child.submit(children.process_id).exception(), ProcessEnded)
    child.kill()
    assert child.wait() == status
    assert printed in (tmp_path / "printed").read_text()


def test_standard_input_is_not_the_pipe_that_requests_come_on(child):
    assert child.submit(children.read_standard_input).result() == ""


def test_a_busy_child_ends_with_its_parent(start_script):
    with start_script("child.submit(children.announce_and_hang).result()") as parent:
        assert parent.stderr.readline() == "working\n"
        parent.kill()
        assert parent.stderr.read() == ""  # the child shares this pipe, which therefore ends only when it does


@pytest.mark.skipif(os.name != "posix", reason="sends a signal to a process group")
def test_ctrl_c_reaches_only_the_parent(start_script):
    rest = """
child.submit(children.process_id).result()
working = child.submit(children.work_until_asked_to_stop)
try:
    print("ready", file=sys.stderr, flush=True)
    while True:
        time.sleep(0.01)
except KeyboardInterrupt:
    child.ask_to_stop()
print(working.result(), file=sys.stderr)
"""
    with start_script("import time" + rest) as parent:
        assert parent.stderr.readline() == "ready\n"
        os.killpg(parent.pid, signal.SIGINT)
        assert parent.stderr.read() == "stopped\n"
