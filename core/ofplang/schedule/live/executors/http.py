"""An executor that does nothing itself, so that all work is on offer to instruments and people over the API."""

from __future__ import annotations

from collections.abc import Iterable

from ofplang.schedule.documents import Entry
from ofplang.schedule.live.executors import Assignment, ExecutorType, Report, hookimpl


class Offering:
    def takes(self, activity: Entry, command: list[str] | None) -> bool:
        return False

    async def perform(self, assignment: Assignment) -> Report:
        raise AssertionError("it takes no work")


@hookimpl
def ofp_schedule_executors() -> Iterable[ExecutorType]:
    yield ExecutorType(name="http", summary="offers all work to be claimed by long poll", make=lambda _: Offering())
