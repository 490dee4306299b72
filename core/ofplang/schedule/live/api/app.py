"""The API and the dashboard as one application."""

from __future__ import annotations

from collections.abc import Collection
from importlib.metadata import version
from importlib.resources import files

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.types import ASGIApp

from ofplang.schedule.live.api import commands, jobs, queries
from ofplang.schedule.live.api.access import Service, as_json
from ofplang.schedule.live.api.guards import Guard
from ofplang.schedule.live.service.loop import CannotWrite
from ofplang.schedule.views import chart_script, chart_style

_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_PAGES = {"index.html": "/", "docs.html": "/docs"}


def make_app(service: Service, host_names: Collection[str]) -> ASGIApp:
    """FastAPI's own documentation pages load scripts from other sites, so `/docs` is a page of ours."""
    app = FastAPI(title="ofp-schedule run", version=version("ofplang-schedule"), docs_url=None, redoc_url=None)
    app.state.service = service
    app.exception_handler(RequestValidationError)(_malformed)
    app.exception_handler(CannotWrite)(_not_written)
    for part in (jobs, commands, queries):
        app.include_router(part.router)
    _add_file(app, "chart.js", chart_script())
    _add_file(app, "chart.css", chart_style())
    for file in files("ofplang.schedule.live").joinpath("dashboard").iterdir():
        if file.name.rpartition(".")[2] in _TYPES:
            _add_file(app, file.name, file.read_text(encoding="utf-8"))
    return Guard(app, service.tokens, host_names)


def _add_file(app: FastAPI, name: str, text: str) -> None:
    """The pages hold nothing of the run, so they take no token."""

    async def page(request: Request) -> Response:
        return Response(text, media_type=_TYPES[name.rpartition(".")[2]])

    app.add_route(_PAGES.get(name, f"/static/{name}"), page, include_in_schema=False)


async def _not_written(request: Request, error: CannotWrite) -> Response:
    return as_json({"detail": f"{error}; this was not recorded, so send it again once the run is served anew"}, 507)


async def _malformed(request: Request, error: RequestValidationError) -> Response:
    """Name the fields, without sending the body back."""
    faults = (f"{'.'.join(map(str, fault['loc']))[:100]}: {fault['msg']}" for fault in error.errors()[:10])
    return as_json({"detail": "; ".join(faults)}, 422)
