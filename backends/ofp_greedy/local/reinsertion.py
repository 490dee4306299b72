"""Reworking a schedule one stretch at a time."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from ofp_greedy.local.annealing import Annealer
from ofp_greedy.local.stretch import Stretch, prompt_activities
from ofplang.schedule.analysis.objective import worth
from ofplang.schedule.analysis.slack import slack
from ofplang.schedule.contract import Options
from ofplang.schedule.model import Problem, Schedule

_EVENTS = 700
"""In a stretch. Each reinsert takes time in proportion to this, and memory to its square."""
_EFFORT_PER_STRETCH = 0.5
_SECONDS_PER_EVENT = 25e-6


def reinsert(problem: Problem, best: Schedule, options: Options, chance: Random) -> Iterator[Schedule]:
    """Each schedule that is no worse than the one before."""
    is_prompt, best_worth = prompt_activities(problem), worth(problem, best)
    effort, should_stop = options.effort, options.should_stop
    while effort > 0 and not should_stop() and (room := slack(problem, best)):
        count = len(room.events) - room.settled
        share = (
            min(effort, 10)
            if count <= _EVENTS
            else min(effort, max(_EFFORT_PER_STRETCH, 3 * count * _SECONDS_PER_EVENT))
        )
        annealer = Annealer(Stretch(room, is_prompt, room.any_stretch(_EVENTS, chance)), chance)
        found = annealer.run(share, should_stop)
        effort -= annealer.spent + count * _SECONDS_PER_EVENT + 0.001
        if found and (found_worth := worth(problem, found)) <= best_worth:
            best, best_worth = found, found_worth
            yield best
