"""Queries: by GET, with the read token, and changing nothing."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from heapq import nlargest
from operator import attrgetter
from typing import Annotated, Literal

from fastapi import APIRouter, Header, HTTPException, Query, Response
from fastapi.responses import StreamingResponse

from ofplang.schedule.execution.work import is_hand_off, job_of
from ofplang.schedule.live.api.access import DOCUMENTED_TOKEN, Reader, Service, Words, as_json
from ofplang.schedule.live.replanning.worker_calls import draw_chart, write_record, write_results
from ofplang.schedule.live.service.loop import CannotWrite, Loop
from ofplang.schedule.live.state.messages import as_data
from ofplang.schedule.live.state.plates import plates_of
from ofplang.schedule.live.state.retirement import attempts_of, recent_jobs
from ofplang.schedule.live.status.history import worded_event
from ofplang.schedule.live.status.machines import free_spots
from ofplang.schedule.live.status.summary import NEXT_SHOWN, attempt_data, status_of
from ofplang.schedule.live.store.log import LAST
from ofplang.schedule.live.store.output import STREAMS, tail_of_output

router = APIRouter(prefix="/api", tags=["queries"], dependencies=[DOCUMENTED_TOKEN])

PAGE = 1000
QUIET_SECONDS = 25
"""After this long a stream says something, so that no proxy takes it for dead."""

Seq = Annotated[int, Query(ge=0, le=LAST)]
PageSize = Annotated[int, Query(ge=1, le=PAGE)]


@router.get("/status")
async def status(caller: Reader, words: Words = "exact", most_next: PageSize = NEXT_SHOWN) -> Response:
    """What has changed, what is late and what a person must do, with the jobs, work, plates and machines."""
    service, run, now = caller.service, caller.service.loop.run, caller.service.loop.clock.now()
    wording = service.wording(words)
    found = await asyncio.to_thread(
        status_of, run.state, run.plan, now, is_served=True, wording=wording, most_next=most_next
    )
    return as_json({"run": service.folder.path.name, "role": caller.role, **found})


@router.get("/events")
async def events(
    caller: Reader,
    after: Seq = 0,
    upto: Seq = LAST,
    limit: PageSize = 100,
    newest: bool = False,
    words: Words = "exact",
) -> Response:
    """The log, with every command's sender and outcome. `newest` lists it from its end."""
    run, found = caller.service.loop.run, caller.service.loop.log.events(after, upto, limit, newest=newest)
    wording = caller.service.wording(words, run.archive)
    return as_json([worded_event(event, run.state, wording) for event in list(found)])


@router.get("/events/stream")
async def stream(
    caller: Reader,
    after: Annotated[int | None, Query(ge=0, le=LAST)] = None,
    last_event_id: Annotated[int | None, Header(ge=0, le=LAST)] = None,
) -> Response:
    """Server-sent events: those after `after` or `Last-Event-ID`, or else from now on."""
    loop = caller.service.loop
    start = next(seq for seq in (last_event_id, after, loop.run.state.seq) if seq is not None)
    return StreamingResponse(_events_after(start, loop), media_type="text/event-stream")


@router.get("/attempts")
async def attempts(caller: Reader, search: str = "", limit: PageSize = 100) -> Response:
    """The latest attempt at each piece of work whose name has `search` in it, of the open and recent jobs."""
    loop = caller.service.loop
    state, now = loop.run.state, loop.clock.now()
    past = recent_jobs(state, loop.run.archive).values()
    known = [*state.attempts.values(), *(attempt for one in past for attempt in attempts_of(one["record"]))]
    found = (one for one in known if search.lower() in one.key.lower() and not is_hand_off(one.entry))
    newest = await asyncio.to_thread(lambda: nlargest(limit, found, key=attrgetter("start_seq")))
    return as_json([attempt_data(attempt, now) for attempt in newest])


@router.get("/attempts/{job}/{step}/{attempt}/logs")
async def logs(caller: Reader, job: str, step: str, attempt: int) -> Response:
    """The end of an attempt's `out` and `err`."""
    latest = caller.service.attempt(job, step, attempt)
    folder = caller.service.folder.attempt_logs(latest, attempt)
    return as_json({"attempts": latest.number} | {name: tail_of_output(folder, name) for name in STREAMS})


@router.get("/free-spots")
async def spots(caller: Reader, plate: str = "", words: Words = "exact") -> Response:
    """The spots that have nothing on them but that `plate`, each with its title."""
    loop = caller.service.loop
    state, plan = loop.run.state, loop.run.plan
    own = [spot for one in plates_of(state, plan, job_of(plate)) if one.key == plate for spot in one.spots]
    wording = caller.service.wording(words)
    return as_json({spot: wording.of(spot) for spot in free_spots(state, loop.clock.now(), own)})


@router.get("/plan")
async def plan(caller: Reader, event: Annotated[int | None, Query(ge=0, le=LAST)] = None) -> Response:
    """The plan in force as it was made, or the one that an earlier `planned` event brought in."""
    loop = caller.service.loop
    found = loop.run.plan if event is None else loop.log.plan(event)
    if found is None:
        raise HTTPException(404, f"event {event} brought in no plan")
    return as_json(found.document)


@router.get("/export")
async def export(caller: Reader, job: str | None = None) -> Response:
    """The run so far and the rest planned from now, or one `job` of it, as `run export` writes it."""
    return await _from_reader(caller.service, write_record, job)


@router.get("/results")
async def results(
    caller: Reader,
    format: Literal["json", "csv"] = "json",
    only: Literal["readings", "plates"] | None = None,
    job: str | None = None,
) -> Response:
    """Every reading, and the history of each plate, as `run results` writes them."""
    media_type = "text/csv" if format == "csv" else "application/json"
    return await _from_reader(caller.service, write_results, job, format, only, media_type=media_type)


@router.get("/chart")
async def chart(caller: Reader) -> Response:
    """The data of the dashboard's chart."""
    return await _from_reader(caller.service, draw_chart)


async def _from_reader(
    service: Service, read: Callable[..., str | None], *arguments: object, media_type: str = "application/json"
) -> Response:
    text = await service.read(read, *arguments)
    if text is None:
        raise HTTPException(404, "the run has had no such job")
    return Response(text, media_type=media_type)


async def _events_after(seq: int, loop: Loop) -> AsyncIterator[str]:
    """Read from the log, so that a slow listener costs no memory and misses nothing."""
    yield ": open\n\n"
    with suppress(CannotWrite):
        while seq < loop.run.state.seq or not loop.run.state.stopped:
            if page := list(loop.log.events(seq, limit=PAGE)):
                seq = page[-1].seq
                yield "".join(
                    f"id: {event.seq}\ndata: {json.dumps(as_data(event, loop.run.state))}\n\n" for event in page
                )
            elif not await loop.within(QUIET_SECONDS, lambda run: run.state.seq > seq or run.state.stopped):  # noqa: B023
                yield ": quiet\n\n"
