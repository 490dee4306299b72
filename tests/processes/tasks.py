"""Functions for worker processes to import."""

import os
import time
from pathlib import Path


def process_id(_):
    return os.getpid()


def square_or_die(number):
    if number < 0:
        os._exit(1)
    return number * number


def die_once(mark):
    if not Path(mark).exists():
        Path(mark).touch()
        os._exit(1)
    return "survived"


def wait_for_release(mark):
    """Writes its process id and its parent's to the file, and waits while that exists. A second call is quick."""
    if mark is not None and not Path(f"{mark}.seen").exists():
        Path(f"{mark}.seen").write_text(f"{os.getpid()} {os.getppid()}")
        os.link(f"{mark}.seen", mark)
        while Path(mark).exists():
            time.sleep(0.01)
    return "done"


def wait_until(condition):
    give_up = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.01)


def started(mark):
    """The ids that `wait_for_release` writes."""
    wait_until(mark.exists)
    return map(int, mark.read_text().split())


def is_alive(process):
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True
