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
