"""The beam: level by level, give each partial schedule one more event in several ways, and keep the best.

Only one state exists. The leaves are visited in order by taking events back as far as the common ancestor, so that the
cost of a visit does not grow with the size of the plan.
"""

from __future__ import annotations

import numpy as np

from ofp_greedy.beam.kernels import boolean, integer, kernel, outer_kernel
from ofp_greedy.beam.kernels.branching import (
    BRANCH_EVENT,
    BRANCH_WAY,
    can_clear,
    is_optional,
    list_branches,
    take_branch,
)
from ofp_greedy.beam.kernels.deadlock import is_deadlocked
from ofp_greedy.beam.kernels.ranking import Guide, estimate, position_key
from ofp_greedy.beam.kernels.state import READY_COUNT, STEPS, TOTALS, TRAIL_LENGTH, Integers, State, go_back
from ofp_greedy.beam.kernels.tables import NONE, Tables
from ofp_greedy.beam.kernels.tree import (
    AT_DEPTH,
    BUDGET,
    CLASSES,
    DEPTH,
    EVENT,
    IS_SAFE,
    LEAVES,
    PARENT,
    VISITS,
    WAY,
    Tree,
    select,
)

SEEN_LEVEL, SEEN_KEY, SEEN_CHILD, SEEN_COLUMNS = range(4)


@outer_kernel
def advance(tables: Tables, state: State, guide: Guide, tree: Tree, steps: int) -> bool:
    """Go on until the run has taken about so many steps. Returns whether it is over.

    It then has no leaves if it came to a dead end. Otherwise the state is that of the best schedule.
    """
    status = tree.status
    while status[LEAVES] and state.values[TOTALS, STEPS] < steps:
        count = integer(0)
        for leaf in range(status[LEAVES]):
            _go_to(tables, state, guide, tree, leaf)
            if status[DEPTH] == len(tree.nodes) - 1:
                return True
            count = _expand(tables, state, guide, tree, leaf, count)
        status[VISITS] += status[LEAVES]
        status[LEAVES] = select(tree, guide, count, _width(state, tree)) if count else 0
        status[DEPTH] += 1
    return not status[LEAVES]


@kernel
def _width(state: State, tree: Tree) -> int:
    """As many leaves on each level as the rest of the budget pays for, at what a leaf has cost so far."""
    status, steps = tree.status, state.values[TOTALS, STEPS]
    visits_left = (status[BUDGET] - steps) * status[VISITS] / max(1, steps)
    return int(max(1, min(tree.nodes.shape[1], visits_left / (len(tree.nodes) - status[DEPTH]))))


@outer_kernel
def _go_to(tables: Tables, state: State, guide: Guide, tree: Tree, leaf: int) -> None:
    nodes, path, depth = tree.nodes, tree.path, tree.status[DEPTH]
    shared, node = depth, leaf
    while shared > 0 and (shared > tree.status[AT_DEPTH] or path[shared] != node):
        path[shared] = node
        node = nodes[shared, node, PARENT]
        shared -= 1
    go_back(state, tree.marks[shared])
    for level in range(shared + 1, depth + 1):
        event, way = integer(nodes[level, path[level], EVENT]), integer(nodes[level, path[level], WAY])
        take_branch(tables, state, guide, event, way)
        tree.marks[level] = state.values[TOTALS, TRAIL_LENGTH]
    tree.splits[leaf], tree.status[AT_DEPTH] = shared, depth


@outer_kernel
def _expand(tables: Tables, state: State, guide: Guide, tree: Tree, leaf: int, count: int) -> int:
    """Add the leaf's children to so many, and return how many there are then.

    The first child of a safe leaf is safe, since it is the first step of clearing the work under way.
    """
    branches, depth, made = tree.branches[0], tree.status[DEPTH], 0
    for branch in range(list_branches(tables, state, guide, boolean(False), branches)):
        event, way = branches[branch, BRANCH_EVENT], branches[branch, BRANCH_WAY]
        if made == guide.branches or count == len(tree.ranks):
            break
        is_new = is_optional(tables, guide, event)
        if take_branch(tables, state, guide, event, way):
            is_safe = is_new or not guide.lookahead or (made == 0 and tree.nodes[depth, leaf, IS_SAFE] == 1)
            child = tree.children[count]
            child[PARENT], child[EVENT], child[WAY], child[IS_SAFE] = leaf, event, way, is_safe
            is_alive = _rank(tables, state, guide, tree, count)
            made += is_alive and not is_new
            count += 1
        go_back(state, tree.marks[depth])
    return count


@outer_kernel
def _rank(tables: Tables, state: State, guide: Guide, tree: Tree, child: int) -> bool:
    """Of the children in one position, all but the best are dropped. Returns False for one in deadlock."""
    seen, ranks, level = tree.seen, tree.ranks, tree.status[DEPTH] + 1
    event = tree.children[child, EVENT]
    key = position_key(tables, state) + tree.children[child, IS_SAFE]
    key += guide.keeps_each_order * (tables.events[event].key >> 3)
    slot = _slot(seen, level, key)
    state.values[TOTALS, STEPS] += 3 + len(tables.units) // 8
    ranks[child], tree.classes[child] = np.inf, min(CLASSES - 1, state.values[TOTALS, READY_COUNT])
    if seen[slot, SEEN_LEVEL] != level:
        seen[slot, SEEN_LEVEL], seen[slot, SEEN_KEY] = level, key
        seen[slot, SEEN_CHILD] = NONE if is_deadlocked(tables, state) else child
    rival = seen[slot, SEEN_CHILD]
    if rival == NONE:
        return False
    rank, is_new = estimate(tables, state, guide), is_optional(tables, guide, integer(event))
    if rank < ranks[rival] and (not is_new or can_clear(tables, state, guide, tree.branches[1])):
        ranks[rival] = np.inf
        ranks[child], seen[slot, SEEN_CHILD] = rank, child
    return True


@kernel
def _slot(seen: Integers, level: int, key: int) -> int:
    mask = len(seen) - 1
    slot = (key ^ key >> 29) & mask
    while seen[slot, SEEN_LEVEL] == level and seen[slot, SEEN_KEY] != key:
        slot = (slot + 1) & mask
    return slot
