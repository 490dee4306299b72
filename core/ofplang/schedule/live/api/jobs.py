"""Job messages: claiming work with the work token, and reporting on an attempt with that attempt's own."""

import time
from collections.abc import Collection
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import Field

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import did_you_mean, shown
from ofplang.schedule.execution.work import all_in_words
from ofplang.schedule.live.api.access import DOCUMENTED_TOKEN, Performer, Service, as_json, sender_of, unauthorized
from ofplang.schedule.live.api.commands import Name, Note, Readings, RequestBody
from ofplang.schedule.live.api.guards import bearer
from ofplang.schedule.live.executors import Report, StepReport
from ofplang.schedule.live.service import reports
from ofplang.schedule.live.state.readings import BadReport
from ofplang.schedule.live.state.run import Attempt
from ofplang.schedule.live.state.step_data import batch_data_of, data_of
from ofplang.schedule.live.store.output import append_output
from ofplang.schedule.live.store.tokens import is_same

router = APIRouter(prefix="/api", tags=["job messages"], dependencies=[DOCUMENTED_TOKEN])

LONGEST_WAIT = 60
Kind = Literal["processing", "transport", "replenishment", "load", "changeover", "travel"]


class Wanted(RequestBody):
    machines: list[Name] = Field(default=[], max_length=1000)
    kinds: list[Kind] | None = Field(default=None, max_length=100, description="Only these kinds of activity")
    processes: list[Name] | None = Field(default=None, max_length=1000, description="Steps of these processes only")
    claim_id: Annotated[str, Field(min_length=1, max_length=100)] | None = None
    wait: Annotated[float, Field(ge=0, le=LONGEST_WAIT)] = 25


class Found(RequestBody):
    """The service checks the values, since a failure must be heard whatever comes with it."""

    outputs: Readings | None = None
    barcodes: dict[str, Any] | None = Field(default=None, description="Those that were read, by the keys of `objects`")

    def as_step_report(self) -> StepReport:
        return StepReport(self.outputs or {}, self.barcodes or {})


class Ended(Found):
    status: Literal["completed", "failed", "unknown"] = Field(description="`unknown` asks a person how it has ended")
    message: Note = ""
    batch: dict[str, Found] = Field(default={}, description="The outputs and barcodes of each step, by its JOB/STEP")


class Output(RequestBody):
    text: str
    stream: Literal["out", "err"] = "out"


@router.post("/work/claim", responses={204: {"description": "No work came within `wait` seconds"}})
async def claim(caller: Performer, request: Request, body: Wanted | None = None) -> Response:
    """Wait for work for some machines, or for any. Under the same `claim_id`, running work is handed out again."""
    body, loop = body or Wanted(), caller.service.loop
    _check_known("machine", body.machines, loop.run.state.machine_names)
    _check_known("process", body.processes or [], loop.run.state.environment.get("processes", {}))
    wanted, end = reports.Claim(body.machines, body.claim_id, body.kinds, body.processes), time.monotonic() + body.wait
    while await loop.within(
        end - time.monotonic(), lambda run: run.state.stopped or any(wanted.candidates(run.state, loop.clock.now()))
    ):
        if loop.run.state.stopped:
            raise HTTPException(503, "the service is stopping")
        if await request.is_disconnected():
            break
        if attempt := await loop.ask(lambda run: reports.claim(run, wanted, caller.sender)):
            return as_json(_handed_out(attempt, caller.service))
    return Response(status_code=204)


def _check_known(what: str, names: list[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise HTTPException(404, f"the laboratory has no {what} {shown(name)}{did_you_mean(name, known)}")


async def _attempt_token(request: Request, job: str, step: str, attempt: int) -> Service:
    service: Service = request.app.state.service
    if not is_same(bearer(request.headers), service.tokens.of_attempt(f"{job}/{step}", attempt)):
        raise unauthorized("this attempt's own token")
    return service


OfTheAttempt = Annotated[Service, Depends(_attempt_token)]


_REFUSALS: dict[int | str, dict[str, Any]] = {
    409: {"description": "It has ended otherwise"},
    422: {"description": "A reading is wrong or missing, and the attempt stays open"},
}


@router.post("/attempts/{job}/{step}/{attempt}/report", responses=_REFUSALS)
async def report(service: OfTheAttempt, request: Request, job: str, step: str, attempt: int, body: Ended) -> Response:
    """Say how an attempt ended. The answer comes once that is on the disk, and repeating it is harmless."""
    batch = {key: one.as_step_report() for key, one in body.batch.items()}
    said = Report(body.status == "completed", body.message, *body.as_step_report(), batch)
    work, sender = f"{job}/{step}", sender_of(request, "attempt")
    try:
        if body.status == "unknown":
            why = body.message or "its driver does not know how it has ended"
            is_news = await service.loop.ask(lambda run: reports.report_unknown(run, work, attempt, why, sender))
        else:
            is_news = await service.loop.ask(lambda run: reports.report(run, work, attempt, said, sender))
    except UsageError as refusal:
        raise HTTPException(422 if isinstance(refusal, BadReport) else 409, str(refusal)) from None
    return as_json({"ok": True, "repeated": not is_news})


@router.post("/attempts/{job}/{step}/{attempt}/output")
async def output(service: OfTheAttempt, job: str, step: str, attempt: int, body: Output) -> Response:
    """Add to an attempt's logs."""
    try:
        append_output(service.folder.attempt_logs(service.attempt(job, step, attempt), attempt), body.stream, body.text)
    except OSError as fault:
        raise HTTPException(507, f"the attempt's logs cannot be written: {fault.strerror}") from None
    except UsageError as refusal:
        raise HTTPException(413, str(refusal)) from None
    return as_json({"ok": True})


def _handed_out(attempt: Attempt, service: Service) -> dict[str, object]:
    state = service.loop.run.state
    return {
        "work": attempt.key,
        "attempt": attempt.number,
        "text": all_in_words(state.entries_together(attempt)),
        "activity": attempt.entry,
        **data_of(attempt, state),
        **attempt.extensions,
        "batch": state.batch_of(attempt),
        "steps": batch_data_of(attempt, state),
        "path": f"/api/attempts/{attempt.key}/{attempt.number}",
        "token": service.tokens.of_attempt(attempt.key, attempt.number),
    }
