"""What every request passes before it is routed."""

from __future__ import annotations

import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ofplang.schedule.live.store.tokens import TokenRole, Tokens

MOST_BYTES = 256_000
MOST_BYTES_WITH_CONTROL = 8_000_000
"""A command may carry a workflow or an environment."""

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


class Guard:
    def __init__(self, app: ASGIApp, tokens: Tokens, names: Collection[str]) -> None:
        self._app, self._tokens = app, tokens
        self._names = {"localhost", *(name.lower() for name in names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        headers = Headers(scope=scope)
        limit = MOST_BYTES_WITH_CONTROL if self._tokens.role_of(bearer(headers)) is TokenRole.CONTROL else MOST_BYTES
        if complaint := self._from_elsewhere(headers):
            await JSONResponse({"detail": complaint}, 403)(scope, receive, send_guarded)
        elif (replay := await _buffered(receive, limit, headers)) is None:
            refusal = JSONResponse({"detail": f"the body is over {limit:,} bytes"}, 413)
            await refusal(scope, receive, send_guarded)
        else:
            await self._app(scope, replay, send_guarded)

    def _from_elsewhere(self, headers: Headers) -> str | None:
        """Another site's page can reach a loopback port by its own name, if that name is made to point here."""
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._is_ours(host):
            return "this host name is not one of the service's; add it with --allow-host"
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return "requests from other sites' pages are refused"
        return None

    def _is_ours(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or bool(ipaddress.ip_address(name))
        except ValueError:
            return False


def bearer(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


async def _buffered(receive: Receive, limit: int, headers: Headers) -> Receive | None:
    """None as soon as the body is known to be over the limit."""
    if int(headers.get("content-length", 0)) > limit:
        return None
    body = bytearray()
    message: Message = {"more_body": True}
    while message.get("more_body"):
        message = await receive()
        body += message.get("body", b"")
        if len(body) > limit:
            return None
    waiting = [{**message, "body": bytes(body)}]

    async def replay() -> Message:
        return waiting.pop() if waiting else await receive()

    return replay
