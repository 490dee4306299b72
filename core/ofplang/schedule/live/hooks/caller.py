"""Calling hooks so that none holds anything up."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from ofplang.schedule.documents import Data
from ofplang.schedule.live.hooks import actions
from ofplang.schedule.live.hooks.settings import OCCASIONS, action_of
from ofplang.schedule.live.state.events import Event, EventKind
from ofplang.schedule.live.state.messages import as_data
from ofplang.schedule.live.state.run import State
from ofplang.schedule.live.store.folder import Folder
from ofplang.schedule.live.threads import in_thread

DEFAULT_TIMEOUT = 30
AT_ONCE = 4
"""Calls of one hook. The others wait their turn."""


class HookCaller:
    def __init__(
        self, hooks: list[Data], folder: Folder, record: Callable[[EventKind, Data], Awaitable[object]]
    ) -> None:
        self._hooks, self._folder, self._record = hooks, folder, record
        self._turns = [asyncio.Semaphore(AT_ONCE) for _ in hooks]
        self._calls: set[asyncio.Task[None]] = set()

    def hear(self, event: Event, state: State) -> None:
        if event.data.get("is_retried"):  # `x-retries` is there so that nobody is called
            return
        if "batch" in event.data and event.data["work"] != event.data["batch"][0]:  # the first speaks for them all
            return
        for place, hook in enumerate(self._hooks):
            if any(OCCASIONS[name] is event.kind for name in _listed(hook["on"])):
                call = asyncio.create_task(self._call(place, event, state))
                self._calls.add(call)
                call.add_done_callback(self._calls.discard)

    async def finish(self) -> None:
        """Give the calls under way their time, so that the last word of a run still goes out."""
        if self._calls:
            await asyncio.wait(self._calls, timeout=max(map(_timeout, self._hooks)) + 2)

    async def _call(self, place: int, event: Event, state: State) -> None:
        hook, fault = self._hooks[place], ""
        try:
            async with self._turns[place]:
                await asyncio.wait_for(self._act(place, event, state), _timeout(hook) + 1)
        except Exception as error:
            fault = str(error) or type(error).__name__
        outcome = {"outcome": "failed" if fault else "succeeded", "message": fault}
        data = {"hook": place + 1, "action": action_of(hook), "event": event.seq, **outcome}
        await asyncio.gather(
            self._record(EventKind.HOOK, data), return_exceptions=True
        )  # a full disk is told of elsewhere

    def _act(self, place: int, event: Event, state: State) -> Awaitable[object]:
        """Readings are left out: a hook may go to an outside service, and a command could not start with so much."""
        hook, news = self._hooks[place], {"run": self._folder.path.name, **as_data(event, state)}
        news["data"].pop("outputs", None)
        if "webhook" in hook:
            return in_thread(partial(actions.call_webhook, hook["webhook"], news, _timeout(hook)))
        if "email" in hook:
            return in_thread(partial(actions.send_email, hook["email"], news, _timeout(hook)))
        if "command" in hook:
            output = self._folder.log / "hook" / f"{event.seq}-{place + 1}.log"
            return in_thread(partial(actions.run_command, hook["command"], news, _timeout(hook), output))
        return self._record(EventKind.STOPPED, {"reason": f"hook {place + 1} shut it down"})


def _timeout(hook: Data) -> int:
    return int(hook.get("timeout", DEFAULT_TIMEOUT))


def _listed(value: str | list[str]) -> list[str]:
    return value if isinstance(value, list) else [value]
