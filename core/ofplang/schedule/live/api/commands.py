"""Commands: by POST, with the control token. Each answers with its outcome, once that is in the log."""

from typing import Annotated, Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field

from ofplang.schedule.documents import MAX_TIME
from ofplang.schedule.documents.limits import MAX_AMOUNT
from ofplang.schedule.live.api.access import DOCUMENTED_TOKEN, ApiCaller, Controller, Words, as_json
from ofplang.schedule.live.replanning import proposals, revising
from ofplang.schedule.live.replanning.worker_calls import preview_job
from ofplang.schedule.live.service.commands import CommandResult, obey
from ofplang.schedule.live.service.replanner import search_for

Name = Annotated[str, Field(min_length=1, max_length=2000)]
Time = Annotated[int, Field(ge=0, le=MAX_TIME)]
_Written = Time | Annotated[str, Field(max_length=100)] | None
Duration = Annotated[_Written, Field(description="In the environment's unit, or with units, as in `1h30m`")]
Moment = Annotated[
    _Written, Field(description="A duration since time 0, one from now such as `+2h`, or a clock time with its date")
]
File = Annotated[dict[str, Any] | str, Field(description="A mapping, or the text of a YAML or JSON file")]
Note = Annotated[str, Field(max_length=2000)]
Readings = Annotated[dict[str, Any], Field(description="The value of each output that is Pure Data, by port")]


class RequestBody(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Answered(RequestBody):
    ok: bool
    message: str
    event: int


class Previewed(RequestBody):
    ok: bool
    message: str
    lines: list[str]
    job: str | None
    revision: int


class MachineRequest(RequestBody):
    machine: Name


class OutageRequest(MachineRequest):
    until: Moment = None
    duration: Duration = None


class JobRequest(RequestBody):
    job: Name


class SpotRequest(RequestBody):
    spot: Name
    since: Time | None = None


class MissesRequest(RequestBody):
    misses: list[Name] = Field(default=[], description="Their ids, as the to-do list gives them; by default, all")


class WorkRequest(RequestBody):
    work: Name
    attempt: Annotated[int, Field(ge=1)] | None = None


class DecisionRequest(WorkRequest):
    message: Note = ""


class ReadingsRequest(DecisionRequest):
    outputs: Readings = {}


class StepReadings(RequestBody):
    outputs: Readings = {}


class DoneRequest(ReadingsRequest):
    early: bool = False
    batch: dict[str, StepReadings] = Field(default={}, description="The outputs of each step, by its JOB/STEP")


class PlateRequest(RequestBody):
    plate: Name
    origin: Name | None = None
    message: Note = ""


class MoveRequest(PlateRequest):
    spot: Name


class StopRequest(RequestBody):
    when_idle: bool = False


class NewJobRequest(RequestBody):
    workflow: File
    job: Name | None = None
    document: File = {}
    release: Moment = None
    priority: Annotated[int, Field(ge=-MAX_AMOUNT, le=MAX_AMOUNT, description="The higher goes first")] | None = None
    due: Moment = None

    def as_proposal(self, revision: int | None = None) -> proposals.Submit:
        return proposals.Submit(self.job, self.workflow, self.document, self.release, self.priority, self.due, revision)


class SubmitRequest(NewJobRequest):
    revision: Annotated[int | None, Field(description="A preview's: refuse the job if the run has changed since")] = (
        None
    )


class ReloadRequest(RequestBody):
    environment: dict[str, Any] | None = None


router = APIRouter(
    prefix="/api/commands",
    tags=["commands"],
    dependencies=[DOCUMENTED_TOKEN],
    responses={200: {"model": Answered}, 409: {"model": Answered, "description": "Refused, and nothing changed"}},
)


@router.post("/submit")
async def submit(caller: Controller, body: SubmitRequest) -> Response:
    """Add a job, if a plan can be found for it. The workflow comes in one piece, without `$import`."""
    proposal = body.as_proposal(body.revision)
    return _answer(await caller.service.replanner.propose(proposal, "submit", {"job": body.job}, caller.sender))


@router.post("/preview", responses={200: {"model": Previewed}, 409: {"model": Previewed}})
async def preview(caller: Controller, body: NewJobRequest, words: Words = "exact") -> Response:
    """Say what `submit` would do to the other jobs, or why it would refuse. Nothing changes, and nothing is logged."""
    state, wording = caller.service.loop.run.state, caller.service.wording(words, names_jobs=True)
    found = await caller.service.read(preview_job, search_for(state, is_in_a_hurry=True), body.as_proposal())
    lines = wording.of_each(found.lines)
    answer = Previewed(
        ok=found.job is not None, message="; ".join(lines), lines=lines, job=found.job, revision=state.revision
    )
    return as_json(answer.model_dump(), 200 if answer.ok else 409)


@router.post("/reload")
async def reload(caller: Controller, body: ReloadRequest | None = None) -> Response:
    """Change the environment to the one sent, which can set no command, or else to the one in the run's folder."""
    folder, source = caller.service.folder, body.environment if body else None
    file = folder.next_environment if folder.next_environment.exists() else folder.environment
    proposal = proposals.Reload(str(file) if source is None else source)
    try:
        return _answer(await caller.service.replanner.propose(proposal, "reload", {}, caller.sender))
    finally:
        if source is None:
            folder.next_environment.unlink(missing_ok=True)


@router.post("/withdraw")
async def withdraw(caller: Controller, body: JobRequest) -> Response:
    """Start no more of a job, and take it out of the run once none of it is running."""
    return await _obey(caller, "withdraw", body)


@router.post("/down")
async def down(caller: Controller, body: OutageRequest) -> Response:
    """Take a machine out of service: until a time, for a duration, or until `up`."""
    return await _obey(caller, "down", body)


@router.post("/up")
async def up(caller: Controller, body: MachineRequest) -> Response:
    """End a machine's outage."""
    return await _obey(caller, "up", body)


@router.post("/pause")
async def pause(caller: Controller) -> Response:
    """Release no more work. What is running goes on."""
    return await _obey(caller, "pause", None)


@router.post("/resume")
async def resume(caller: Controller) -> Response:
    """Release work again, and replan."""
    return await _obey(caller, "resume", None)


@router.post("/retry")
async def retry(caller: Controller, body: WorkRequest) -> Response:
    """Plan a new attempt at failed work. Its Objects must be back where the failed attempt found them."""
    return await _obey(caller, "retry", body)


@router.post("/accept")
async def accept(caller: Controller, body: ReadingsRequest) -> Response:
    """Say that a plate is the right one in spite of the barcode that was read, so that the work on it has completed."""
    return await _obey(caller, "accept", body)


@router.post("/skip")
async def skip(caller: Controller, body: ReadingsRequest) -> Response:
    """Leave out a step that has failed or not started. Its plates go straight on to their next steps."""
    proposal = revising.Skip(body.work, body.attempt, body.message, body.outputs)
    return _answer(await caller.service.replanner.propose(proposal, "skip", body.model_dump(), caller.sender))


@router.post("/redo")
async def redo(caller: Controller, body: DecisionRequest) -> Response:
    """Do a completed step again, if no later step has built on it. Its plates are fetched back."""
    proposal = revising.Redo(body.work, body.attempt, body.message)
    return _answer(await caller.service.replanner.propose(proposal, "redo", body.model_dump(), caller.sender))


@router.post("/remove")
async def remove(caller: Controller, body: PlateRequest) -> Response:
    """Say that a plate has been taken out of the laboratory. The rest of its job goes on."""
    return await _obey(caller, "remove", body)


@router.post("/move")
async def move(caller: Controller, body: MoveRequest) -> Response:
    """Say that a plate has been put on another spot by hand."""
    return await _obey(caller, "move", body)


@router.post("/clear")
async def clear(caller: Controller, body: SpotRequest) -> Response:
    """Say that an occupied spot has been emptied."""
    return await _obey(caller, "clear", body)


@router.post("/acknowledge")
async def acknowledge(caller: Controller, body: MissesRequest | None = None) -> Response:
    """Say that missed limits have been seen. They leave the to-do list, and stay in the record."""
    return await _obey(caller, "acknowledge", body)


@router.post("/done")
async def done(caller: Controller, body: DoneRequest) -> Response:
    """Say that work which is on offer or overdue has been done. Only `early` cuts a rest short."""
    return await _obey(caller, "done", body)


@router.post("/fail")
async def fail(caller: Controller, body: DecisionRequest) -> Response:
    """Say that work which is on offer or overdue has failed, and is no longer under way."""
    return await _obey(caller, "fail", body)


@router.post("/stop")
async def stop(caller: Controller, body: StopRequest | None = None) -> Response:
    """End the service, now or once no work is running. The next one carries on."""
    return await _obey(caller, "stop", body)


async def _obey(caller: ApiCaller, name: str, body: RequestBody | None) -> Response:
    arguments = body.model_dump() if body else {}
    return _answer(await caller.service.loop.ask(lambda run: obey(run, name, arguments, caller.sender)))


def _answer(outcome: CommandResult) -> Response:
    return as_json(outcome._asdict(), 200 if outcome.ok else 409)
