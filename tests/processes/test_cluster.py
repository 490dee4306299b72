"""The same calls on a real Dask cluster, whose processes listen on loopback alone."""

import os
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import dask
import pytest
from distributed import Client, LocalCluster

from ofplang.schedule import Cancel, UsageError, parallel, sweep
from ofplang.schedule.parallel import run_all
from tests.api import lab
from tests.processes import tasks


@contextmanager
def local_cluster(workers):
    """Dask always starts a web server. With these settings it has no pages, and is not on the dashboard's port."""
    no_pages = {"distributed.scheduler.http.routes": [], "distributed.worker.http.routes": []}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": scheduler}
    with dask.config.set(no_pages), LocalCluster(n_workers=workers, threads_per_worker=1, **options) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(workers=2) as cluster:
        yield cluster.scheduler_address


@pytest.fixture
def background():
    with ThreadPoolExecutor() as threads:
        yield threads.submit


def test_a_sweep_gives_the_same_rows_as_on_this_computer(cluster):
    """Dask's workers are daemonic, and `mip` starts a process of its own for the solver."""
    options = {"document_path": lab.document(3), "vary": {"reader": [1, 2]}, "planner": "mip"}
    there = sweep(lab.workflow(), lab.environment(), cluster=cluster, **options)
    assert [(row.outcome, row.makespan) for row in there.rows] == [("optimal", 84), ("optimal", 64)]


def test_cancelling_ends_the_calls_that_are_under_way(cluster, background, tmp_path):
    cancel = Cancel()
    running = background(run_all, tasks.wait_for_release, [tmp_path / "a"], cluster=cluster, cancel=cancel)
    child, _ = tasks.started(tmp_path / "a")
    cancel.set()
    assert running.result() == {}
    tasks.wait_until(lambda: not tasks.is_alive(child))


def test_no_process_is_left_on_the_workers(cluster):
    children = run_all(tasks.process_id, range(4), cluster=cluster).values()
    assert len(children) == 4 and not any(map(tasks.is_alive, children))


def test_an_item_that_keeps_ending_its_process_costs_no_other(cluster):
    assert run_all(tasks.square_or_die, [2, -1, 3], cluster=cluster, if_lost=str) == {0: 4, 1: "-1", 2: 9}


def test_workers_with_another_version_are_named(cluster, monkeypatch):
    monkeypatch.setattr(parallel, "_VERSION", "0.1")
    with pytest.raises(UsageError, match=r"needs ofplang-schedule 0\.1, as here: install it on tcp://127.*scheduler"):
        run_all(abs, [1], cluster=cluster)


def test_workers_that_lack_the_package_are_named(cluster, monkeypatch):
    monkeypatch.setattr(parallel, "_PACKAGE", "not-installed")
    with pytest.raises(UsageError, match=r"needs not-installed .* install it on tcp://127.* and the scheduler"):
        run_all(abs, [1], cluster=cluster)


def test_the_work_of_a_worker_that_is_killed_goes_to_another(cluster, background, tmp_path):
    running = background(run_all, tasks.wait_for_release, [None, tmp_path / "a", None, None], cluster=cluster)
    _, worker = tasks.started(tmp_path / "a")
    with Client(cluster, set_as_default=False) as client:
        assert worker in client.run(os.getpid).values()
    os.kill(worker, signal.SIGKILL)
    assert running.result() == dict.fromkeys(range(4), "done")


def test_a_cluster_with_no_workers_is_refused():
    with local_cluster(workers=0) as cluster, pytest.raises(UsageError, match="has no workers"):
        run_all(abs, [1], cluster=cluster.scheduler_address)


def test_a_scheduler_that_cannot_be_reached(monkeypatch):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 0.1)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        with pytest.raises(UsageError, match=r"cannot reach a Dask scheduler at '127\.0\.0\.1:"):
            run_all(abs, [1], cluster=f"127.0.0.1:{not_listening.getsockname()[1]}")


def test_without_the_extra(cluster, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UsageError, match=r"pip install '\.\[cluster\]'"):
        run_all(abs, [1], cluster=cluster)
