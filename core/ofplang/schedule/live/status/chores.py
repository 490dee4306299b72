"""The planned work that a person must do, attend or look into: now, and ahead."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from operator import itemgetter

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.documents.rounding import least_miss
from ofplang.schedule.execution import work
from ofplang.schedule.live.dispatch.expected import Expected
from ofplang.schedule.live.dispatch.expiries import running_limits
from ofplang.schedule.live.state.messages import running_limit_in_words
from ofplang.schedule.live.state.plan import Plan, PlanTask
from ofplang.schedule.live.state.readings import wanted_readings
from ofplang.schedule.live.state.run import Attempt, State
from ofplang.schedule.live.state.step_data import objects_of
from ofplang.schedule.live.status.wording import Wording
from ofplang.schedule.phrases import listed

CHORES_SHOWN = 12
CLAIM_SECONDS = 10
"""Of real time. For so long a machine's driver has its work to itself, so that no person does it as well."""


class Chores:
    def __init__(self, state: State, plan: Plan, now: float, wording: Wording) -> None:
        self._state, self._plan, self._now, self._wording = state, plan, now, wording

    def present(self, running: Iterable[Attempt]) -> Iterator[Data]:
        """Work that is overdue, or whose report was refused, has an item of another kind."""
        for attempt in running:
            if attempt.key in self._state.overdue or (attempt.message and attempt.claimant):
                continue
            if found := self._to_confirm(attempt) or self._late(attempt) or self._to_attend(attempt):
                yield self._chore(attempt.key, self._state.entries_together(attempt)) | found

    def coming(self, tasks: Iterable[PlanTask], times: dict[work.Key, Expected]) -> Iterator[Data]:
        """Each person's next few, so that a busy one does not crowd out the others."""
        shown = Counter[str | None]()
        for task in tasks:
            entry = task.entry
            if not (_is_a_chore(entry) or "x-attendant" in entry) or shown[_person(entry)] == CHORES_SHOWN:
                continue
            shown[_person(entry)] += 1
            chore = self._chore(task.key, [one.entry for one in self._plan.together_with(task)])
            if entry["kind"] == work.LOAD and entry["job"] in self._state.loaded_on_request:
                chore["text"] += ", but not until you are asked to: other work needs the room first"
            yield chore | {"kind": "coming", "at": int(times[task.key].start)}

    def _to_confirm(self, attempt: Attempt) -> Data | None:
        if not attempt.needs_a_report or attempt.executor or attempt.claimant:
            return None
        has_a_driver = not _is_a_chore(attempt.entry) and _kind_of_work(attempt.entry) in self._driven
        if has_a_driver and self._now < attempt.start + CLAIM_SECONDS * self._state.rate:
            return None
        detail = "No driver has claimed it. See to the driver, or do it by hand." if has_a_driver else ""
        return {"kind": "confirm", "inputs": attempt.inputs} | self._open_work(attempt, detail)

    def _late(self, attempt: Attempt) -> Data | None:
        if not is_past_its_overrun(attempt, self._state, self._now):
            return None
        detail = "It is taking longer than planned. Look at it."
        return {"kind": "late", "executor": attempt.executor} | self._open_work(attempt, detail)

    def _to_attend(self, attempt: Attempt) -> Data | None:
        attendant = attempt.entry.get("x-attendant")
        until = attempt.attended_until if attendant and "for" in attendant else max(attempt.due, self._now)
        return {"kind": "attend", "due": int(until), "until": int(until)} if attendant and self._now <= until else None

    def _open_work(self, attempt: Attempt, detail: str) -> Data:
        found: Data = {"attempt": attempt.number, "due": round(attempt.due, 3), "claimant": attempt.claimant}
        entries = self._state.entries_together(attempt)
        plates = {(one["job"], plate["name"]) for one in entries for plate in objects_of(one, self._state).values()}
        if limits := [limit for limit in self._limits if (limit["job"], limit.get("object")) in plates]:
            first = min(limits, key=itemgetter("runs_out"))
            found |= {"runs_out": first["runs_out"], "limit": running_limit_in_words(first, self._state, self._now)}
        return found | asking_for_readings(attempt, detail, self._state)

    def _chore(self, key: work.Key, together: list[Entry]) -> Data:
        entry, words = together[0], self._wording.of_work(together)
        if "x-attendant" in entry:
            words = f"Attend {words} ({_person(entry)})"
        elif entry["kind"] != work.STEP:
            words = words[0].upper() + words[1:]
        detail = f"By {_person(entry)}." if entry["kind"] == work.REFILL else ""
        return {"work": key, "text": words, "detail": detail, "person": _person(entry)}

    @cached_property
    def _driven(self) -> set[Hashable]:
        """The kinds of work that a driver has claimed before."""
        return {_kind_of_work(attempt.entry) for attempt in self._state.attempts.values() if attempt.claimant}

    @cached_property
    def _limits(self) -> list[Data]:
        return list(running_limits(self._plan, self._state))


def is_past_its_overrun(attempt: Attempt, state: State, now: float) -> bool:
    """The plan then no longer allows for it."""
    return attempt.needs_a_report and now >= attempt.due + attempt.overrun + least_miss(state.unit)


def asking_for_readings(attempt: Attempt, detail: str, state: State) -> Data:
    wanted = wanted_readings(attempt, state)
    needed = listed(f"{one['port']} ({one['type']})" for one in wanted if one["needed"])
    return {
        "detail": f"{detail} Later work needs a value for {needed}.".strip() if needed else detail,
        "wanted": wanted,
    }


def _kind_of_work(entry: Entry) -> Hashable:
    return entry["kind"], entry.get("process"), *work.performers_of(entry)


def _is_a_chore(entry: Entry) -> bool:
    return entry["kind"] in (work.REFILL, work.LOAD)


def _person(entry: Entry) -> str | None:
    return entry.get("replenisher") or entry.get("x-attendant", {}).get("id")
