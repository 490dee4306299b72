"""The parts of a stretch that can be taken out and put back: its nodes, grouped by the workflow's links."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from ofp_greedy.local.layout import OUTSIDE, Node, QueueId
from ofp_greedy.local.stretch import Stretch
from ofplang.schedule.analysis.crossings import viable_modes
from ofplang.schedule.analysis.windows import windows
from ofplang.schedule.graphs import connected
from ofplang.schedule.model import FOREVER, ActivityId, Kind, MoveId


class Operation(NamedTuple):
    """A node to place: a move, perhaps with the activity that follows it at once, or a step."""

    node: Node
    activity: ActivityId
    move: MoveId | None
    modes: tuple[int, ...]
    """The modes to choose from; none if an earlier operation chooses."""
    rest: int
    """The least time from its end to the piece's sink. That activity's duration is not in it."""
    last_on: frozenset[QueueId]
    """The spots that its Objects are still on after the stretch."""
    refills: tuple[tuple[Node, Node], ...]
    """The refills that its draws fall between. It stays between them, so that the stocks still last."""


class Found(NamedTuple):
    """An Object that is on a spot when the stretch begins, before or after a move."""

    spot: QueueId
    since: int
    mode: int
    has_moved: bool


class Piece(NamedTuple):
    operations: list[Operation]
    sink: Node
    found: dict[MoveId, Found]


def pieces(stretch: Stretch) -> list[Piece]:
    """In the order in which they begin."""
    count, shapes = len(stretch.events), stretch.layout.shapes
    links = [(node, other) for node in range(count) for other, _ in shapes[node].onward if other < count]
    groups = [nodes for nodes in connected(count, links) if stretch.events[nodes[0]] < stretch.first_refill]
    maker = _Maker(stretch)
    return [maker.piece(nodes) for nodes in groups]


class _Maker:
    def __init__(self, stretch: Stretch) -> None:
        self.stretch, self.problem = stretch, stretch.problem
        self.between: dict[Node, list[tuple[Node, Node]]] = defaultdict(list)
        for device in {position.device for position in self.problem.refill_options}:
            nodes = [node for node, _ in stretch.layout.queues[device] if node < len(stretch.events)]
            refills = [OUTSIDE, *(node for node in nodes if stretch.events[node] >= stretch.first_refill), OUTSIDE]
            period = 0
            for node in nodes:
                period += node == refills[period + 1]
                self.between[node].append((refills[period], refills[period + 1]))
        self.left_on: dict[ActivityId, set[QueueId]] = defaultdict(set)
        for stay in stretch.slack.order.stays:
            if stay.opener in stretch.node_of and (stay.closer is None or stay.closer not in stretch.node_of):
                self.left_on[stay.opener].add(~stay.spot)

    def piece(self, nodes: list[Node]) -> Piece:
        stretch, problem = self.stretch, self.problem
        sink = max((other for node in nodes for other, _ in stretch.layout.shapes[node].onward), default=0)
        sink = sink if sink >= stretch.size else stretch.future
        rests = self._rests(nodes, sink)
        operations, seen = [], set()
        found: dict[MoveId, Found] = {}
        for node in nodes:
            event = stretch.events[node]
            move = None if event < stretch.first_move else event - stretch.first_move
            activity = event if move is None else problem.moves[move].target
            draws = move is None and problem.activities[activity].modes[stretch.layout.modes[activity]].draws
            modes, refills = () if activity in seen else self._modes(activity), self.between[node] if draws else ()
            seen.add(activity)
            last_on = frozenset(self.left_on.get(event, ()))
            operations.append(Operation(node, activity, move, modes, rests[node], last_on, tuple(refills)))
            found |= self._found(activity, move)
        return Piece(operations, sink, found)

    def _found(self, activity: ActivityId, move: MoveId | None) -> dict[MoveId, Found]:
        stretch, problem, modes = self.stretch, self.problem, self.stretch.layout.modes
        if move is None:
            spots = problem.activities[activity].modes[modes[activity]].inputs
            return {
                move: Found(~spot, stretch.ends[stretch.first_move + move], modes[activity], True)
                for move, spot in zip(problem.moves_in[activity], spots, strict=True)
                if stretch.first_move + move not in stretch.node_of
            }
        source, port = problem.moves[move][:2]
        if stretch.node_event(source) in stretch.node_of:
            return {}
        return {
            move: Found(
                ~problem.activities[source].modes[modes[source]].outputs[port],
                stretch.ends[source],
                modes[source],
                False,
            )
        }

    def _modes(self, index: ActivityId) -> tuple[int, ...]:
        """An activity keeps its mode if some of its moves are outside the stretch, and it always keeps its draws."""
        stretch, problem = self.stretch, self.problem
        activity, current = problem.activities[index], stretch.layout.modes[index]
        events = [
            stretch.node_event(index),
            *(stretch.first_move + m for m in problem.moves_in[index] + problem.moves_out[index]),
        ]
        if activity.kind is Kind.DELIVERY or any(event not in stretch.node_of for event in events):
            return (current,)
        return tuple(
            m for m in viable_modes(problem)[index] if activity.modes[m].draws == activity.modes[current].draws
        )

    def _rests(self, nodes: list[Node], sink: Node) -> dict[Node, int]:
        """The links hold today's durations, which other modes and routes may shorten."""
        stretch, problem, layout = self.stretch, self.problem, self.stretch.layout
        durations, travels, _, _ = windows(problem)
        rests: dict[Node, int] = {}
        from_start = {sink: 0}
        for node in reversed(nodes):
            event, (_, now, onward) = stretch.events[node], layout.shapes[node]
            least = durations[event] if event < stretch.first_move else travels[event - stretch.first_move]
            if (
                event >= stretch.first_move
                and stretch.is_prompt[prompt := problem.moves[event - stretch.first_move].target]
            ):
                now += problem.activities[prompt].modes[layout.modes[prompt]].duration
                least += durations[prompt]
            rests[node] = max(
                (gap - now + from_start[other] for other, gap in onward if other in from_start), default=-FOREVER
            )
            from_start[node] = least + rests[node]
        return rests
