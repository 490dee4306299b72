"""What a worker process is asked to do. Each call reads the run from its log, as it was after one event."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

from ofplang.schedule.api import Cancel, installed_planners
from ofplang.schedule.diagnostics import Refused, UsageError
from ofplang.schedule.documents import Data
from ofplang.schedule.live.dispatch.expected import as_expected
from ofplang.schedule.live.replanning.answers import MOST_REASONS, Answer, reasons_for
from ofplang.schedule.live.replanning.effects import effect_of
from ofplang.schedule.live.replanning.exporting import export, recent_record
from ofplang.schedule.live.replanning.planning import Search, next_plan
from ofplang.schedule.live.replanning.proposals import (
    Proposal,
    Reload,
    Situation,
    Submit,
    new_troubles,
    with_lateness_told,
)
from ofplang.schedule.live.results.writing import results_of, results_text
from ofplang.schedule.live.state import times
from ofplang.schedule.live.state.apply import after
from ofplang.schedule.live.state.effect_words import effect_in_words
from ofplang.schedule.live.state.events import EventKind
from ofplang.schedule.live.state.repeats import AlreadyDone
from ofplang.schedule.live.store.folder import Folder
from ofplang.schedule.live.store.log import pack, reading, unpack
from ofplang.schedule.views import chart_data


class LogPosition(NamedTuple):
    """A run as it was after event number `seq`, seen at the time `now`."""

    folder: Folder
    seq: int
    now: float

    @contextmanager
    def read(self) -> Iterator[Situation]:
        """The archive can be read only within the block."""
        with reading(self.folder) as log:
            state, plan = log.replay(self.seq)
            yield Situation(state, plan, self.now, partial(log.archive, upto=self.seq))


class Preview(NamedTuple):
    job: str | None
    """The id that the job would have. None if it would be refused."""
    lines: list[str]
    """What it would change, or why it would be refused."""


def import_planner(cancel: Cancel, planner: str) -> None:
    """Import the solver now, as the first replan may be one that plates are waiting for."""
    with suppress(Exception):  # the replan says what is wrong with it
        installed_planners().find(planner).load()


def make_plan(cancel: Cancel, position: LogPosition, search: Search, proposal: Proposal | None) -> Answer:
    with position.read() as situation:
        return answer_for(situation, search._replace(cancel=cancel), proposal)


def answer_for(situation: Situation, search: Search, proposal: Proposal | None) -> Answer:
    state, old, now = situation.state, situation.plan, situation.now
    try:
        if proposal is None:
            return Answer((), pack(next_plan(state, old, int(now), search)))
        changes = proposal.changes(situation)
        for change in changes:
            state = after(state, change, now)
        # A skip or a redo is a person's decision. A job or an environment is only taken if it does no harm.
        is_optional = isinstance(proposal, Submit | Reload)
        plan = next_plan(state, old, int(now), search._replace(may_hold_back=not is_optional))
        if is_optional:
            troubles = new_troubles(situation, state, plan, search, weighs_limits=isinstance(proposal, Submit))
            if troubles:
                return Answer(reasons=tuple(troubles[:MOST_REASONS]))
            changes = with_lateness_told(changes, plan, state)
        return Answer(tuple(changes), pack(plan))
    except AlreadyDone as repeat:
        return Answer(((EventKind.REPEATED, repeat.data),))
    except (Refused, UsageError) as refusal:
        return Answer(reasons=reasons_for(refusal))


def preview_job(cancel: Cancel, position: LogPosition, search: Search, proposal: Submit) -> Preview:
    with position.read() as situation:
        return preview_of(situation, search._replace(cancel=cancel), proposal)


def preview_of(situation: Situation, search: Search, proposal: Submit) -> Preview:
    """Lateness that the run has already is no effect of the job."""
    state, answer = situation.state, answer_for(situation, search, proposal)
    if answer.packed_plan is None:
        return Preview(None, list(answer.reasons))
    without_it = as_expected(situation.plan, state, situation.now)
    for change in answer.changes:
        state = after(state, change, situation.now)
    *removals, (_, submitted) = answer.changes
    effect = effect_of(unpack(answer.packed_plan), without_it, state)
    taken_over = [f"it takes over {data['object']} of job {data['job']}" for _, data in removals]
    return Preview(
        submitted["job"]["id"], [*effect_in_words(effect, state, is_preview=True), *submitted["reasons"], *taken_over]
    )


def draw_chart(cancel: Cancel, position: LogPosition) -> str:
    with position.read() as situation:
        return json.dumps(chart_data(record_to_draw(situation)))


def record_to_draw(situation: Situation) -> Data:
    state, plan, now, archive = situation
    return recent_record(state, as_expected(plan, state, now), int(now), archive) | times.shown_start(state)


def write_record(cancel: Cancel, position: LogPosition, job: str | None) -> str | None:
    """None if the run has had no such job."""
    with position.read() as situation:
        found = export(situation.state, situation.plan, int(situation.now), situation.archive, job)
    return found and json.dumps(found.document)


def write_results(cancel: Cancel, position: LogPosition, job: str | None, format: str, only: str | None) -> str | None:
    """None if the run has had no such job."""
    with reading(position.folder) as log:
        results = results_of(log.events(upto=position.seq), job)
    return results_text(results, format, only) if results else None
