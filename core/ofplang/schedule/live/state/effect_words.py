"""The effect of a new plan, for people to read."""

from __future__ import annotations

from ofplang.schedule.documents import Data
from ofplang.schedule.live.state.run import State
from ofplang.schedule.live.state.times import duration_text, time_text
from ofplang.schedule.phrases import counted, listed

_PLATES_NAMED = 4


def effect_in_words(effect: Data, state: State, *, is_preview: bool = False) -> list[str]:
    """What has happened is in the past tense, so that nobody takes an old plan's finish for the present one."""
    finish = "the finish, if resumed at once," if effect["is_paused"] else "the finish"
    return [
        _end_in_words(finish, effect["finish"], state, is_preview),
        *(_end_in_words(f"the end of job {one['job']}", one, state, is_preview) for one in effect["jobs"]),
        *(_plates_in_words(change, state, is_preview) for change in effect["plates"]),
    ]


def _end_in_words(subject: str, ends: Data, state: State, is_preview: bool) -> str:
    before, after = ends.get("before"), ends["after"]
    was, stayed, moved = ("would be", "would stay", "would move") if is_preview else ("was", "stayed", "moved")
    if after is None:
        return f"{subject} {was} unknown, with work held up"
    if before is None:
        return f"{subject} {was} planned for {time_text(after, state)}"
    if before == after:
        return f"{subject} {stayed} at {time_text(after, state)}"
    shift = f"{duration_text(abs(after - before), state)} {'later' if after > before else 'earlier'}"
    return f"{subject} {moved} {shift}, to {time_text(after, state)}"


def _plates_in_words(change: Data, state: State, is_preview: bool) -> str:
    count = change["count"]
    names = [f"{name} of job {job}" for job, _, name in (plate.partition("/") for plate in change["plates"])]
    if count > _PLATES_NAMED:
        names = [*names[: _PLATES_NAMED - 1], counted(count - _PLATES_NAMED + 1, "other plate")]
    plates, is_one, will = listed(names), count == 1, "would" if is_preview else "will"
    if change["change"] == "rerouted":
        return f"{plates} {will} use {change['to']} in place of {change['from']}"
    if change["change"] == "held_up":
        return f"{plates} cannot go on"
    if change["change"] == "freed":
        return f"{plates} can go on again"
    return f"{plates} {will} finish {'' if is_one else 'up to '}{duration_text(change['by'], state)} {change['change']}"
