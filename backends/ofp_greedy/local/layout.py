"""A stretch of a schedule as orders on resources, with no times, and what those orders imply."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ofplang.schedule.graphs import topological_order
from ofplang.schedule.model import ActivityId, MoveId, Route

Node = int
"""An event of the stretch. After the nodes come the sinks: the ends that the objective counts."""
OUTSIDE = -1
"""In place of a node: before the stretch for what opens a use, and after it or never for what closes one."""

QueueId = int
"""A machine by its id, or a spot by the complement of its id."""
QueueItem = tuple[Node, Node]
"""From the start of one node to the end of another."""
Times = NDArray[np.float64]


class Shape(NamedTuple):
    """What the chosen modes and routes make of a node."""

    earliest: int
    duration: int
    onward: tuple[tuple[Node, int], ...]
    """The nodes and sinks that follow it in the workflow, each with the least time from its start."""


@dataclass
class Layout:
    queues: dict[QueueId, list[QueueItem]]
    shapes: list[Shape]
    modes: dict[ActivityId, int]
    routes: dict[MoveId, Route]
    absent: set[Node]
    """The nodes that are taken out."""

    def without(self, nodes: Collection[Node]) -> Layout:
        gone = set(nodes)
        queues = {
            resource: [use for use in queue if use[0] not in gone and use[1] not in gone]
            for resource, queue in self.queues.items()
        }
        return replace(
            self,
            queues=queues,
            shapes=self.shapes.copy(),
            modes=self.modes.copy(),
            routes=self.routes.copy(),
            absent=gone,
        )


class LongestPaths:
    """The earliest time of every node, and the longest path between any two."""

    def __init__(self, size: int, sink_times: Sequence[int], free_from: dict[QueueId, int]) -> None:
        self.size, self.sink_times, self.free_from = size, sink_times, free_from
        self.lengths = np.full((size, size + len(sink_times)), -np.inf)
        self.rows: list[Times] = list(self.lengths)
        self.times: Times = np.zeros(0)
        self.ancestors: list[int] = []
        """A bit for the node itself and for each that must come before it."""

    def take(self, layout: Layout) -> None:
        later, order = self._forward(layout)
        rows, size, add, maximum = self.rows, self.size, np.add, np.maximum
        for node in reversed(order):
            row, (_, duration, onward), queued = rows[node], layout.shapes[node], later[node]
            first = next(((other, gap) for other, gap in onward if other < size), None)
            if first:
                add(rows[first[0]], first[1] - duration, row)
            else:
                row.fill(-np.inf)
            for other in queued:
                maximum(row, rows[other], out=row)
            row += duration
            for other, gap in onward:
                if other >= size:
                    row[other] = max(row[other], gap)
                elif (other, gap) != first:
                    maximum(row, rows[other] + gap, out=row)
            row[node] = 0

    def _forward(self, layout: Layout) -> tuple[list[set[Node]], list[Node]]:
        size, shapes = self.size, layout.shapes
        times = [shape.earliest for shape in shapes] + list(self.sink_times)
        later: list[set[Node]] = [set() for _ in range(size)]
        for resource, queue in layout.queues.items():
            last = OUTSIDE
            for opener, closer in queue:
                # An arrival on a shared bay opens a use outside the nodes, even after another. Nothing can delay it.
                if OUTSIDE not in (last, opener):
                    later[last].add(opener)
                elif opener != OUTSIDE:
                    times[opener] = max(times[opener], self.free_from[resource])
                last = closer
        ancestors = [0] * len(times)
        links = [
            [] if node in layout.absent else [*shape.onward, *[(other, shape.duration) for other in later[node]]]
            for node, shape in enumerate(shapes)
        ]
        successors = [[other for other, _ in own if other < size] for own in links]
        order = [node for node in topological_order(successors) if node not in layout.absent]
        for node in order:
            ancestors[node] = mask = ancestors[node] | 1 << node
            start = times[node]
            for other, gap in links[node]:
                if times[other] < start + gap:
                    times[other] = start + gap
                ancestors[other] |= mask
        self.times, self.ancestors = np.array(times, dtype=np.float64), ancestors
        return later, order
