"""Graphs whose nodes are the numbers from zero up."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence


def topological_order(successors: Sequence[Iterable[int]]) -> list[int]:
    """In ascending order, but each node after all that lead to it. Nodes on or behind a circle are left out."""
    unmet = [0] * len(successors)
    for following in successors:
        for node in following:
            unmet[node] += 1
    ready = [node for node, count in enumerate(unmet) if not count]
    order = []
    while ready:
        order.append(heapq.heappop(ready))
        for node in successors[order[-1]]:
            unmet[node] -= 1
            if not unmet[node]:
                heapq.heappush(ready, node)
    return order


def reachable(successors: Sequence[Iterable[int]]) -> list[int]:
    """For each node, a bit for each that a path leads to. Paths on from a circle are left out."""
    reached = [0] * len(successors)
    for node in reversed(topological_order(successors)):
        for later in successors[node]:
            reached[node] |= reached[later] | 1 << later
    return reached


def connected(count: int, edges: Iterable[tuple[int, int]]) -> list[list[int]]:
    """The nodes in the groups that the edges make of them, everything in ascending order."""
    leader = list(range(count))

    def find(member: int) -> int:
        while leader[member] != member:
            leader[member] = leader[leader[member]]
            member = leader[member]
        return member

    for first, second in edges:
        leader[find(second)] = find(first)
    groups: dict[int, list[int]] = defaultdict(list)
    for member in range(count):
        groups[find(member)].append(member)
    return list(groups.values())


def strongly_connected(successors: Sequence[Iterable[int]]) -> list[list[int]]:
    """The groups of nodes that all lead to each other, each after the groups that lead to it, by Kosaraju's method."""
    predecessors: list[list[int]] = [[] for _ in successors]
    for node, following in enumerate(successors):
        for later in following:
            predecessors[later].append(node)
    seen: set[int] = set()
    finished = [node for root in range(len(successors)) for node in _depth_first(successors, root, seen)]
    seen.clear()
    return [group for root in reversed(finished) if (group := _depth_first(predecessors, root, seen))]


def _depth_first(neighbours: Sequence[Iterable[int]], root: int, seen: set[int]) -> list[int]:
    """The nodes that a search newly sees, in the order in which it finishes with them."""
    if root in seen:
        return []
    seen.add(root)
    finished, path = [], [(root, iter(neighbours[root]))]
    while path:
        for node in path[-1][1]:
            if node not in seen:
                seen.add(node)
                path.append((node, iter(neighbours[node])))
                break
        else:
            finished.append(path.pop()[0])
    return finished
