"""What a route is given: the service, and who is asking."""

from __future__ import annotations

import json
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from fastapi import Depends, HTTPException, Query, Request, Response
from fastapi.security import HTTPBearer

from ofplang.schedule.live.api.guards import bearer
from ofplang.schedule.live.replanning.worker import Worker, WorkerCrashed
from ofplang.schedule.live.replanning.worker_calls import LogPosition
from ofplang.schedule.live.service.loop import Loop
from ofplang.schedule.live.service.replanner import PATIENCE_SECONDS, Replanner
from ofplang.schedule.live.state.retirement import Archive, latest_attempt, no_archive
from ofplang.schedule.live.state.run import Attempt
from ofplang.schedule.live.status.wording import EXACT, PlainWording, Wording
from ofplang.schedule.live.store.folder import Folder
from ofplang.schedule.live.store.tokens import TokenRole, Tokens

_LONGEST_NAME = 64
_T = TypeVar("_T")

Words = Annotated[
    Literal["exact", "plain"], Query(description="Name work, plates and spots as commands take them, or as people do")
]


class Service(NamedTuple):
    folder: Folder
    tokens: Tokens
    loop: Loop
    replanner: Replanner
    reader: Worker
    """For the queries that take long."""

    async def read(self, call: Callable[..., _T], *arguments: object) -> _T:
        """Have the reader make one of the worker's calls, on the run as it is now."""
        position = LogPosition(self.folder, self.loop.run.state.seq, self.loop.clock.now())
        try:
            return await self.reader.run(PATIENCE_SECONDS, call, position, *arguments)
        except WorkerCrashed as crash:
            raise HTTPException(503, f"the reading process ended early: {crash}") from None

    def wording(self, words: str, archive: Archive = no_archive, *, names_jobs: bool = False) -> Wording:
        """For the run as it is now. Only the event loop's own thread can read an archive."""
        if words != "plain":
            return EXACT
        run, clock = self.loop.run, self.loop.clock
        state = run.state._replace(lone_job=None) if names_jobs else run.state
        return PlainWording(state, run.plan, None if clock.is_early else clock.now(), archive)

    def attempt(self, job: str, step: str, number: int) -> Attempt:
        """The latest at that work, which must have had an attempt of that number."""
        latest = latest_attempt(f"{job}/{step}", self.loop.run.state, self.loop.run.archive)
        if latest is None or not 1 <= number <= latest.number:
            raise HTTPException(404, "there is no such attempt")
        return latest


class ApiCaller(NamedTuple):
    service: Service
    role: TokenRole
    sender: str


DOCUMENTED_TOKEN = Depends(HTTPBearer(auto_error=False))


def as_json(content: Any, status: int = 200) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")


def sender_of(request: Request, token: str) -> str:
    """The name is the caller's own word. Which token it showed, and its address, are not."""
    name = "".join(filter(str.isprintable, request.headers.get("x-sender", "")))[:_LONGEST_NAME]
    proved = f"{token} token from {request.client.host if request.client else 'nowhere'}"
    return f"{name} ({proved})" if name else proved


def unauthorized(needed: str) -> HTTPException:
    return HTTPException(401, f"send {needed} as `Authorization: Bearer TOKEN`", {"WWW-Authenticate": "Bearer"})


def _holder_of(needed: TokenRole) -> Callable[[Request], Awaitable[ApiCaller]]:
    async def check(request: Request) -> ApiCaller:
        service: Service = request.app.state.service
        role = service.tokens.role_of(bearer(request.headers))
        if role is None:
            raise unauthorized(f"the {needed} token")
        if role not in (needed, TokenRole.CONTROL):
            raise HTTPException(403, f"this takes the {needed} token, not the {role} token")
        return ApiCaller(service, role, sender_of(request, role))

    return check


Reader = Annotated[ApiCaller, Depends(_holder_of(TokenRole.READ))]
Controller = Annotated[ApiCaller, Depends(_holder_of(TokenRole.CONTROL))]
Performer = Annotated[ApiCaller, Depends(_holder_of(TokenRole.WORK))]
