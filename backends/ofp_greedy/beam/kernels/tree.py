"""The partial schedules of a run, as the leaves of a tree, and choosing which of their children to keep."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ofp_greedy.beam.kernels import kernel
from ofp_greedy.beam.kernels.ranking import Guide
from ofp_greedy.beam.kernels.state import Integers

Ranks = NDArray[np.float64]

PARENT, EVENT, WAY, IS_SAFE, NODE_COLUMNS = range(5)
"""A node is safe if the work under way in it is known to clear."""
DEPTH, LEAVES, AT_DEPTH, VISITS, BUDGET, STATUS_FIELDS = range(6)
"""How deep the leaves are, how many there are, how deep the state is, how many leaves have been visited, and how many
steps the run is meant to take."""
CLASSES = 64
"""Children are classed by how many events they have under way, up to so many."""
_HALVINGS = 24


class Tree(NamedTuple):
    nodes: NDArray[np.int32]
    """By level and place. The places follow the order of the parents."""
    status: Integers
    path: Integers
    """The place, at each level, of the node that the state has passed through."""
    marks: Integers
    """The length of the state's trail there."""
    splits: Integers
    """For each leaf, the last level that it shares with the leaf before it."""
    children: NDArray[np.int32]
    ranks: Ranks
    """Of each child: its estimate, or infinity once it is dropped."""
    classes: Integers
    seen: Integers
    """A hash table. Each row has a level, a key, and the best child there with that key."""
    branches: Integers
    """Two lists: for the leaf, and for looking ahead."""
    class_bests: Ranks


@kernel
def select(tree: Tree, guide: Guide, count: int, width: int) -> int:
    """Make the best of so many children the next level. Returns how many are kept."""
    ranks, leader = tree.ranks, _leader(tree, count)
    if ranks[leader] == np.inf:
        return 0
    _drop_distant_relatives(tree, guide, count, tree.children[leader, PARENT])
    reserved = _even_out_classes(tree, guide, count) + (ranks[leader] > -np.inf)
    ranks[leader] = -np.inf
    width = min(tree.nodes.shape[1], max(width, reserved))
    cut, kept = _cut(ranks, count, width), 0
    for child in range(count):
        if child == leader or (ranks[child] <= cut and kept + (child < leader) < width):
            for column in range(NODE_COLUMNS):
                tree.nodes[tree.status[DEPTH] + 1, kept, column] = tree.children[child, column]
            kept += 1
    return kept


@kernel
def _leader(tree: Tree, count: int) -> int:
    """The best of the safe children, or else of all."""
    leader, best = 0, (1, np.inf)
    for child in range(count):
        found = 1 - tree.children[child, IS_SAFE], tree.ranks[child]
        if tree.ranks[child] < np.inf and found < best:
            leader, best = child, found
    return leader


@kernel
def _drop_distant_relatives(tree: Tree, guide: Guide, count: int, leaf: int) -> None:
    """Going from leaf to leaf takes as long as their common ancestor is far back."""
    level = tree.status[DEPTH] - guide.memory
    first = last = leaf
    while first > 0 and tree.splits[first] > level:
        first -= 1
    while last + 1 < tree.status[LEAVES] and tree.splits[last + 1] > level:
        last += 1
    for child in range(count):
        if not first <= tree.children[child, PARENT] <= last:
            tree.ranks[child] = np.inf


@kernel
def _even_out_classes(tree: Tree, guide: Guide, count: int) -> int:
    """Starting more always looks best at first, so a child is measured partly against the best of its own class.

    Returns how many are sure of a place, as the best of theirs.
    """
    bests, reserved = tree.class_bests, 0
    bests[:] = np.inf
    for child in range(count):
        bests[tree.classes[child]] = min(bests[tree.classes[child]], tree.ranks[child])
    for child in range(count):
        if tree.ranks[child] == bests[tree.classes[child]] < np.inf and guide.keeps_each_class:
            tree.ranks[child] = -np.inf
            reserved += 1
        elif tree.ranks[child] < np.inf:
            tree.ranks[child] -= guide.evenness * bests[tree.classes[child]]
    return reserved


@kernel
def _cut(ranks: Ranks, count: int, width: int) -> float:
    """The least rank that lets so many through, or all, by bisection."""
    low, high = np.inf, -np.inf
    for child in range(count):
        if abs(ranks[child]) < np.inf:
            low, high = min(low, ranks[child]), max(high, ranks[child])
    for _ in range(_HALVINGS if count > width else 0):
        middle, below = (low + high) / 2, 0
        for child in range(count):
            below += ranks[child] <= middle
        if below < width:
            low = middle
        else:
            high = middle
        if below == width:
            break
    return high
