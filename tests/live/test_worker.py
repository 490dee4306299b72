"""The worker process, as the service's event loop sees it."""

import asyncio

import pytest

from ofplang.schedule.live.replanning.worker import Worker, WorkerCrashed
from ofplang.schedule.live.store.folder import Folder
from tests.live.served import PATIENCE
from tests.processes import children


@pytest.fixture
def with_worker(tmp_path):
    async def run(scenario):
        worker = Worker(Folder(tmp_path))
        try:
            await scenario(worker)
        finally:
            await worker.close()

    return lambda scenario: asyncio.run(run(scenario))


def test_a_request_to_stop_sets_the_cancel_of_the_call(with_worker):
    async def scenario(worker):
        working = asyncio.create_task(worker.run(PATIENCE, children.work_until_cancelled))
        await asyncio.sleep(0)
        worker.ask_to_stop()
        assert await working == "cancelled"

    with_worker(scenario)


@pytest.mark.parametrize(
    ("timeout", "function", "cause"),
    [(0, children.ignore_requests_to_stop, "no answer in 0 s"), (PATIENCE, children.exit_with_status_3, "was 3")],
)
def test_a_process_that_hangs_or_ends_is_replaced(with_worker, timeout, function, cause):
    async def scenario(worker):
        with pytest.raises(WorkerCrashed, match=cause):
            await worker.run(timeout, function)
        assert await worker.run(PATIENCE, children.echo, 7) == 7

    with_worker(scenario)
