"""Functions to call in a child process, which must be able to import them."""

import os
import sys
import threading
import time


def count_to(parent, last):
    for number in range(last):
        print("a solver's chatter", flush=True)
        parent.send(number)
    return last


def echo(parent, value):
    return value


def process_id(parent):
    return os.getpid()


def was_asked_to_stop(parent):
    return parent.should_stop()


def work_until_asked_to_stop(parent):
    while not parent.should_stop():
        time.sleep(0.01)
    return "stopped"


def work_until_cancelled(cancel):
    while not cancel.is_set:
        time.sleep(0.01)
    return "cancelled"


def ignore_requests_to_stop(parent, *_):
    threading.Event().wait()


def announce_and_hang(parent):
    print("working", flush=True)
    threading.Event().wait()


def exit_with_status_3(parent, *_):
    sys.exit(3)


def raise_and_leave_a_thread(parent):
    threading.Thread(target=threading.Event().wait).start()
    raise ValueError("out of licences")


def read_standard_input(parent):
    return sys.stdin.read()
