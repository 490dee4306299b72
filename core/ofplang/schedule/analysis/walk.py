"""The deadlock walk: is there any order that gets every Object to its end, if nothing takes time?"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from ofplang.schedule.analysis.blockages import crowded_start, dead_end, held_spots_needed
from ofplang.schedule.analysis.equivalence import is_resting
from ofplang.schedule.analysis.findings import Finding
from ofplang.schedule.analysis.pools import Pooled, pool
from ofplang.schedule.analysis.untimed import Action, UntimedState
from ofplang.schedule.model import FOREVER, ActivityId, Kind, Problem, SpotId

_SPARE_WORK = 400_000
"""How many modes a walk may look at, beyond what a walk that never turns back would."""


class Walk:
    """A bounded depth-first search that follows `sequence`, a topological order, as closely as it can."""

    def __init__(self, pooled: Pooled, sequence: Sequence[ActivityId], *, is_strict: bool) -> None:
        self.problem, self.sequence = pooled.problem, sequence
        self.state = UntimedState(pooled, is_strict=is_strict)
        self.preferred = self.state.viable.copy()
        """The order in which to try each activity's modes."""
        self.rank = [0] * len(self.problem.activities)
        for rank, activity in enumerate(sequence):
            self.rank[activity] = rank
        self.work_left = _SPARE_WORK + 4 * (len(sequence) + len(self.problem.moves))
        self.furthest: list[Action] = []
        """The longest order that came to a dead end."""
        self._keep_deliveries_out_of_the_way()

    def appear(self, arrivals: Iterable[ActivityId]) -> None:
        """Put Objects on their spots before the walk, room or not. A spot is free once all of them have left it."""
        for arrival in arrivals:
            self.state.take(Action(arrival, 0, None))

    def search(self, *, thorough: bool, should_stop: Callable[[], bool]) -> list[Action] | None:
        """An order of all actions. Unless `thorough`, only Objects in the way may go out of turn.

        If none is found and `work_left` is still positive, there is none.
        """
        state, sequence, done = self.state, self.sequence, self.state.done
        taken: list[Action] = []
        choices: list[tuple[int, Iterator[Action]]] = []
        # A fingerprint takes linear time, so it is taken only at a depth at which some order has come to a dead end.
        dead: dict[int, set[int]] = {}
        front = 0
        while True:
            while front < len(sequence) and done[sequence[front]]:
                front += 1
            if front == len(sequence):
                return taken
            if thorough and should_stop():
                self.work_left = 0
                return None
            is_dead = len(taken) in dead and state.fingerprint() in dead[len(taken)]
            choices.append((front, iter(()) if is_dead else self._choices(front, thorough)))
            while (action := next(choices[-1][1], None)) is None:
                self.work_left -= 10 + len(sequence) // 100
                if should_stop():
                    self.work_left = 0
                if len(taken) > len(self.furthest):
                    self.furthest = taken.copy()
                if not taken or self.work_left <= 0:
                    return None
                dead.setdefault(len(taken), set()).add(state.fingerprint())
                choices.pop()
                state.take_back(taken.pop())
            front = choices[-1][0]
            state.take(action)
            taken.append(action)

    def _choices(self, front: int, thorough: bool) -> Iterator[Action]:
        """First the activity whose turn it is, then what makes room for it or for Objects under way, then the rest."""
        state, first = self.state, self.sequence[front]
        urgent = [first]
        for activity in urgent:
            for action in state.actions(activity, self.preferred[activity]):
                yield action
                if state.is_harmless(action):
                    return
            self.work_left -= len(self.preferred[activity]) + len(state.in_the_way) // 10
            for more in state.blockers(activity), state.under_way() if activity == first else ():
                urgent += sorted(set(more).difference(urgent), key=self.rank.__getitem__)
        if thorough:
            others = [activity for activity in self.sequence[front + 1 :] if not state.done[activity]]
        else:
            others = sorted({self.problem.moves[move].target for move in state.in_the_way}, key=self.rank.__getitem__)
        others = [activity for activity in others if activity not in urgent]
        self.work_left -= sum([len(self.preferred[a]) for a in others]) + len(state.in_the_way)
        if not state.jammed():
            actions = [action for activity in others for action in state.actions(activity, self.preferred[activity])]
            yield from next(([action] for action in actions if state.is_harmless(action)), actions)

    def _keep_deliveries_out_of_the_way(self) -> None:
        """An output that is free to choose prefers a spot that no later work needs, and then a near one."""
        activities = self.problem.activities
        free = [i for i, modes in enumerate(self.preferred) if len(modes) > 1 and activities[i].kind is Kind.DELIVERY]
        if not free:
            return
        users = [a for a in self.sequence if activities[a].kind is not Kind.DELIVERY or len(self.preferred[a]) == 1]
        last_use = self._last_uses([a for a in users if not is_resting(self.problem, activities[a])])
        forced = Counter(spot for a in users if len(activities[a].modes) == 1 for spot in activities[a].modes[0].inputs)
        for index in free:
            travel: dict[int, int] = {}
            for (_, mode), way in self.state.crossings[self.problem.moves_in[index][0]].items():
                travel[mode] = min(way.routes[0].duration, travel.get(mode, FOREVER))
            spots = {mode: activities[index].modes[mode].inputs[0] for mode in self.preferred[index]}
            harm = {m: (1 + forced[s]) * (last_use.get(s, 0) > self.rank[index]) for m, s in spots.items()}
            self.preferred[index] = tuple(sorted(spots, key=lambda mode: (harm[mode], travel[mode])))

    def _last_uses(self, users: list[ActivityId]) -> dict[SpotId, int]:
        """For each spot, the rank of the last of those activities that may use it."""
        activities = self.problem.activities
        last_of_each_process = {id(activities[user].modes): user for user in users}
        last_use: dict[SpotId, int] = {}
        for user in last_of_each_process.values():
            for spot in (spot for mode in activities[user].modes for spot in mode.inputs + mode.outputs):
                last_use[spot] = max(self.rank[user], last_use.get(spot, 0))
        return last_use


def deadlock(problem: Problem, should_stop: Callable[[], bool] = lambda: False) -> list[Finding]:
    """A proof that the Objects cannot all get to the end. Silence proves nothing: the walk may have been cut short."""
    pooled = pool(problem)
    walk = Walk(pooled, range(len(problem.activities)), is_strict=False)
    for index, activity in enumerate(problem.activities):
        if is_resting(problem, activity):
            if not any(walk.state.actions(index, (0,))):
                return [crowded_start(pooled, walk.state, index)]
            walk.appear([index])
    if findings := held_spots_needed(problem):
        return findings
    order = walk.search(thorough=True, should_stop=lambda: walk.work_left <= 0 or should_stop())
    if order is not None or walk.work_left <= 0:
        return []
    for action in walk.furthest:
        walk.state.take(action)
    return [dead_end(pooled, walk.state)]
