"""The effect of a new plan, for people to read."""

from __future__ import annotations

from ofplang.schedule.documents import Data
from ofplang.schedule.live.state.run import State
from ofplang.schedule.live.state.times import duration_text, time_text
from ofplang.schedule.phrases import counted, listed

_PLATES_NAMED = 4


def effect_in_words(effect: Data, state: State) -> list[str]:
    return [
        _end_in_words("if resumed at once, the run" if effect["is_paused"] else "the run", effect["finish"], state),
        *(_end_in_words(f"job {one['job']}", one, state) for one in effect["jobs"]),
        *(_plates_in_words(change, state) for change in effect["plates"]),
    ]


def _end_in_words(subject: str, ends: Data, state: State) -> str:
    before, after = ends.get("before"), ends["after"]
    if after is None:
        return f"{subject} has no finish time while its work is held up"
    if before is None:
        return f"{subject} finishes at {time_text(after, state)}"
    if before == after:
        return f"{subject} still finishes at {time_text(after, state)}"
    shift = f"{duration_text(abs(after - before), state)} {'later' if after > before else 'earlier'}"
    return f"{subject} finishes {shift}, at {time_text(after, state)}"


def _plates_in_words(change: Data, state: State) -> str:
    count = change["count"]
    names = [f"{name} of job {job}" for job, _, name in (plate.partition("/") for plate in change["plates"])]
    if count > _PLATES_NAMED:
        names = [*names[: _PLATES_NAMED - 1], counted(count - _PLATES_NAMED + 1, "other plate")]
    plates, is_one = listed(names), count == 1
    if change["change"] == "rerouted":
        return f"{plates} will use {change['to']} in place of {change['from']}"
    if change["change"] == "held_up":
        return f"{plates} cannot go on"
    if change["change"] == "freed":
        return f"{plates} can go on again"
    return f"{plates} will finish {'' if is_one else 'up to '}{duration_text(change['by'], state)} {change['change']}"
