"""The commands that are accepted only together with a plan that allows for them."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import suppress
from itertools import count
from typing import NamedTuple, Protocol

from ofplang.schedule.diagnostics import Refused, UsageError
from ofplang.schedule.documents import Data, Source, load, read_environment
from ofplang.schedule.documents.extensions import JOB_SECTIONS
from ofplang.schedule.documents.meta import Blocked, blocked_in_words, limit_of
from ofplang.schedule.documents.source import load_text
from ofplang.schedule.documents.values import is_identifier
from ofplang.schedule.execution import work
from ofplang.schedule.live.replanning.data_flow import values_not_given
from ofplang.schedule.live.replanning.environments import commands_of, differences, workcell_of
from ofplang.schedule.live.replanning.planning import Search, next_plan
from ofplang.schedule.live.replanning.submitted_barcodes import with_barcodes_checked
from ofplang.schedule.live.state import times
from ofplang.schedule.live.state.events import Change, EventKind
from ofplang.schedule.live.state.messages import late_in_words, miss_in_words
from ofplang.schedule.live.state.misses import real_misses
from ofplang.schedule.live.state.plan import Plan
from ofplang.schedule.live.state.plates import plates_of
from ofplang.schedule.live.state.recovery import removal
from ofplang.schedule.live.state.retirement import Archive
from ofplang.schedule.live.state.run import State
from ofplang.schedule.live.state.submissions import read_submitted
from ofplang.schedule.live.state.times import WrittenTime
from ofplang.schedule.phrases import listed
from ofplang.schedule.workflow import read_workflow

_SUBMITTABLE = {*JOB_SECTIONS, "jobs", "x-gaps", "x-deadline", "time", "activities"}


class Situation(NamedTuple):
    state: State
    plan: Plan
    now: float
    archive: Archive


class Proposal(Protocol):
    def changes(self, situation: Situation) -> list[Change]:
        """The one that was asked for comes last. Raises `Refused`, `UsageError` or `AlreadyDone`."""


class Submit(NamedTuple):
    job: str | None
    workflow: Data | str
    """A mapping or the text of a file, as is `document`."""
    document: Data | str
    release: WrittenTime | None
    priority: int | None = None
    due: WrittenTime | None = None
    revision: int | None = None
    """That of the run when the job was previewed."""

    def changes(self, situation: Situation) -> list[Change]:
        state, now = situation.state, int(situation.now)
        if self.revision not in (None, state.revision):
            raise UsageError("the run has changed since the preview; look at the job's effect again")
        workflow = read_workflow(_sent(self.workflow, "the workflow"), validate=True, imports=False)
        document = read_submitted(_sent(self.document, "the document"), state)
        entries = document.get("jobs") or [document]
        job = self.job or entries[0].get("id") or _unused_name(situation)
        _check_submission(job, document, state)
        if job in (spellings := _spellings(job, situation)):
            raise UsageError(f"the run has already had a job named {job}; give this one another name")
        entry = self._roster_entry(job, entries[0], state, now)
        taken_over = list(_taken_over(entry, situation))
        entry |= {"x-taken-over": [data["spots"][0] for _, data in taken_over]} if taken_over else {}
        entry = with_barcodes_checked(entry, state, situation.plan)
        deadline = document.get("x-deadline")
        submitted = {
            "job": entry,
            "workflow": workflow.plain,
            "gaps": [gap | {"job": job} for gap in document.get("x-gaps", ())],
            "deadline": deadline.get(job) if isinstance(deadline, dict) else deadline,
            "folder": work.marked(job) if spellings else None,
            "reasons": list(values_not_given(entry, workflow)),
        }
        return [*taken_over, (EventKind.SUBMITTED, submitted)]

    def _roster_entry(self, job: str, stated: Data, state: State, now: int) -> Data:
        """What the command says wins over its document."""
        entry: Data = {"id": job, "release": 0}
        entry |= {name: stated[name] for name in ("release", *JOB_SECTIONS, "x-priority", "x-due") if name in stated}
        if self.release is not None:
            entry["release"] = times.read_time("release", self.release, state, now)
        if self.due is not None:
            entry["x-due"] = times.read_time("due", self.due, state, now)
        if self.priority is not None:
            entry["x-priority"] = self.priority
        return entry | {"release": max(now, entry["release"])}


class Reload(NamedTuple):
    source: str | Data
    """A file in the run's folder, or what was sent over the API."""

    def changes(self, situation: Situation) -> list[Change]:
        was_sent = not isinstance(self.source, str)
        old = read_environment(situation.state.environment)
        new = read_environment(load(self.source, "the environment" if was_sent else None))
        known, commands = commands_of(old), commands_of(new)
        if was_sent and (other := [name for name, command in commands.items() if known.get(name) != command]):
            raise UsageError(f"the API cannot set the x-command of {other[0]}; use `run reload` on the run's machine")
        if new.unit != old.unit:
            raise UsageError(f"the run counts time in {old.unit!r}, which cannot change to {new.unit!r}")
        if new.zone and (zone := situation.state.terms.get("x-zone", new.zone)) != new.zone:
            raise UsageError(f"the run's clock times are in {zone}, which cannot change to {new.zone}")
        changes = differences(old, new) or ["nothing changed"]
        return [
            (EventKind.RELOADED, {"environment": new.source.data, "workcell": workcell_of(new), "changes": changes})
        ]


def new_troubles(before: Situation, state: State, plan: Plan, search: Search, *, weighs_limits: bool) -> list[str]:
    """The work that a plan blocks, and the limits that it misses, which a plan without the change would not."""

    def beyond(other: Plan) -> list[str]:
        known: set[Hashable] = {*map(_blocked_one, other.blocked), *map(limit_of, other.misses)}
        blocked = blocked_in_words(one for one in plan.blocked if _blocked_one(one) not in known)
        misses = [miss for miss in real_misses(plan.misses, state) if weighs_limits and limit_of(miss) not in known]
        return [*blocked.values(), *(f"at best, {miss_in_words(miss, state)}" for miss in misses)]

    if troubles := beyond(before.plan):  # the plan in force may be out of date
        with suppress(Refused):
            return beyond(next_plan(before.state, before.plan, int(before.now), search))
    return troubles


def with_lateness_told(changes: list[Change], plan: Plan, state: State) -> list[Change]:
    """A job that will be late is accepted, but whoever submits it hears which jobs the plan has late."""
    *earlier, (kind, data) = changes
    late = [late_in_words(one["job"], one["due"], one["by"], state) for one in plan.late]
    return [*earlier, (kind, data | {"reasons": [*data.get("reasons", ()), *late]})] if late else changes


def _sent(file: Data | str, name: str) -> Source:
    """Text is never taken for a path."""
    return load_text(file, name) if isinstance(file, str) else load(file, name)


def _blocked_one(blocked: Blocked) -> Hashable:
    return blocked.job, blocked.object or blocked.node


def _taken_over(entry: Data, situation: Situation) -> Iterator[Change]:
    """An input on a spot where an earlier job has delivered a plate is that plate."""
    state = situation.state
    outputs = {spot: (output.job, output.object) for spot, output in state.delivered.items()}
    spots = list(work.bound_spots(entry, "inputs").values())
    for job in {state.spots[spot].job for spot in spots if spot in state.spots} - state.leaving:
        plates = plates_of(state, situation.plan, job)
        outputs |= {plate.spots[0]: (job, plate.name) for plate in plates if plate.is_delivered}
    for spot in spots:
        if spot in outputs:
            yield removal(*outputs[spot], [spot], f"taken over by job {entry['id']}")


def _spellings(job: str, situation: Situation) -> set[str]:
    """The ids that the run has had which are that one, or differ from it only in case."""
    state = situation.state
    names = {*state.workflows, *state.withdrawn, *(event.data["job"] for event in situation.archive(job))}
    return {name for name in names if name.lower() == job.lower()}


def _unused_name(situation: Situation) -> str:
    state = situation.state
    names = (f"job{number}" for number in count(len(state.roster) + len(state.withdrawn) + state.retired_count + 1))
    return next(name for name in names if not _spellings(name, situation))


def _check_submission(job: str, document: Data, state: State) -> None:
    if not is_identifier(job):
        raise UsageError(f"{job!r} cannot be a job id: use letters, digits and '_', and no digit first")
    others = sorted(document.keys() - _SUBMITTABLE)
    if document["activities"]:
        others.append("history")
    if others:
        raise UsageError(f"a submitted job cannot bring its own {others[0]}, which belongs to the whole run")
    if document.get("time", {}).get("unit", state.unit) != state.unit:
        raise UsageError(f"state the document's times in {state.unit!r}, as the run does")
    if "jobs" in document and (misplaced := [key for key in JOB_SECTIONS if key in document]):
        raise UsageError(f"move the document's {listed(misplaced)} into its entry under jobs")
    deadline = document.get("x-deadline")
    named = [entry["id"] for entry in document.get("jobs", ())] + [gap.get("job") for gap in document.get("x-gaps", ())]
    if others := [
        name for name in (*named, *(deadline if isinstance(deadline, dict) else ())) if name not in (job, None)
    ]:
        raise UsageError(f"the document speaks of job {others[0]}, but the job submitted is {job}")
