"""Events, as the dashboard lists them."""

from __future__ import annotations

from ofplang.schedule.documents import Data
from ofplang.schedule.execution import work
from ofplang.schedule.live.state.effect_words import effect_in_words
from ofplang.schedule.live.state.events import Event
from ofplang.schedule.live.state.messages import as_data
from ofplang.schedule.live.state.run import State
from ofplang.schedule.live.status.wording import Wording


def worded_event(event: Event, state: State, wording: Wording) -> Data:
    """With the parts of its sentence too: a work's `title` and `where` it was, or a plan's `reason` and `effect`."""
    shown = as_data(event, state)
    if key := event.data.get("work"):
        latest = state.attempts.get(key)
        entry = event.data.get("entry") or (latest and latest.number == event.data.get("attempt") and latest.entry)
        spots = (" to " if entry["kind"] == work.MOVE else ", ").join(work.spots_of(entry)) if entry else ""
        shown |= {"title": wording.of(key), "where": wording.of(spots)}
    if "effect" in event.data:
        effect = wording.of_each(effect_in_words(event.data["effect"], state))
        shown |= {"reason": wording.of(event.data["reason"]), "effect": effect}
    return shown | {"text": wording.of(shown["text"])}
