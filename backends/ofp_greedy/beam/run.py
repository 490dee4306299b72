"""One run of the beam from its first level to its last, with the memory that it needs."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ofp_greedy.beam.kernels import state as fields
from ofp_greedy.beam.kernels.branching import BRANCH_COLUMNS
from ofp_greedy.beam.kernels.entry import dispatcher
from ofp_greedy.beam.kernels.levels import SEEN_COLUMNS
from ofp_greedy.beam.kernels.ranking import Guide
from ofp_greedy.beam.kernels.state import Integers, State
from ofp_greedy.beam.kernels.timing import MOST_DELAYS
from ofp_greedy.beam.kernels.tree import BUDGET, CLASSES, DEPTH, LEAVES, NODE_COLUMNS, PARENT, STATUS_FIELDS, Tree
from ofp_greedy.beam.pricing import work_by_term
from ofp_greedy.beam.writer import Written, column

TreePath = NDArray[np.int32]
"""A node for each level."""
ROOT: TreePath = np.array([[0, 0, 0, True]], dtype=np.int32)

_LEAST_STEPS_PER_LEAF = 40
_BYTES_PER_NODE, _BYTES_PER_CHILD = 16, 80
_CHANGES_PER_ROW = 40
"""A generous count of the changes to a state that an event, a claim or a lag makes."""


class Found(NamedTuple):
    cost: int
    choices: Integers
    """For each event, as in a Solution."""
    starts: Integers
    path: TreePath
    refills_early: bool
    """The path does not list the refills, so it can be followed only under the same setting."""


class Run:
    def __init__(self, written: Written, guide: Guide, budget: int, most_bytes: int, prefix: TreePath) -> None:
        """It goes on from the `prefix` of a path, and is as wide as a `budget` of steps and its memory allow."""
        self.tables, self.guide = written.tables, guide
        self.state = _first_state(written, guide)
        paid_for = budget // _LEAST_STEPS_PER_LEAF // (written.levels + 2 - len(prefix))
        room_for = most_bytes // (_BYTES_PER_NODE * written.levels + _BYTES_PER_CHILD * _children_per_leaf(guide))
        self.tree = _empty_tree(written, guide, 1 + min(paid_for, room_for))
        self.tree.nodes[: len(prefix), 0] = prefix
        self.tree.status[[DEPTH, LEAVES, BUDGET]] = len(prefix) - 1, 1, budget
        self.is_over = False

    @property
    def levels_left(self) -> int:
        """At least one if it came to a dead end."""
        return len(self.tree.nodes) - int(self.tree.status[DEPTH])

    def advance(self, steps: int) -> int:
        """Returns how many steps it took, which may be more."""
        totals = self.state.values[fields.TOTALS]
        before = int(totals[fields.STEPS])
        self.is_over = dispatcher()(self.tables, self.state, self.guide, self.tree, before + steps)
        return int(totals[fields.STEPS]) - before

    def found(self) -> Found | None:
        """Once it is over. There is nothing if it came to a dead end."""
        if not self.tree.status[LEAVES]:
            return None
        values, count = self.state.values, len(self.tables.events) - 2
        path = self.tree.nodes[np.arange(len(self.tree.path)), self.tree.path]
        path[:, PARENT] = 0
        cost = int(values[fields.TOTALS, fields.COST])
        choices, starts = values[[fields.OPTION, fields.START], :count]
        return Found(cost, choices, starts, path, self.guide.refills_early)


def _first_state(written: Written, guide: Guide) -> State:
    tables, values = written.tables, written.values.copy()
    term_work = work_by_term(tables, guide.work).astype(np.int64)
    values[fields.WORK, : len(term_work)] = term_work
    values[fields.TOTALS, fields.QUEUEING] = np.sort(term_work).cumsum().sum()
    most_claims = int((column(tables.ways, "end_claim") - column(tables.ways, "first_claim")).max())
    most_draws = int((column(tables.ways, "end_draw") - column(tables.ways, "first_draw")).max())
    claims, events = len(tables.events) * most_claims, len(tables.events)
    changes = _CHANGES_PER_ROW * (events + MOST_DELAYS) + 8 * (claims + len(tables.lags)) + events * most_draws
    return State(
        values=values,
        trail=np.empty((2 * changes, 3), dtype=np.int64),
        links=np.empty((claims, 3), dtype=np.int64),
        sequenced=np.empty(events, dtype=np.int64),
        pending=np.empty(MOST_DELAYS, dtype=np.int64),
        has_room=np.empty(len(tables.resources), dtype=np.bool_),
    )


def _children_per_leaf(guide: Guide) -> int:
    """Each entry is tried in two ways, and some children turn out to be in deadlock."""
    return guide.branches + 2 * min(guide.entries, len(guide.kinds)) + 8


def _empty_tree(written: Written, guide: Guide, width: int) -> Tree:
    children = width * _children_per_leaf(guide)
    return Tree(
        nodes=np.zeros((written.levels + 1, width, NODE_COLUMNS), dtype=np.int32),
        status=np.zeros(STATUS_FIELDS, dtype=np.int64),
        path=np.zeros(written.levels + 1, dtype=np.int64),
        marks=np.zeros(written.levels + 1, dtype=np.int64),
        splits=np.zeros(width, dtype=np.int64),
        children=np.empty((children, NODE_COLUMNS), dtype=np.int32),
        ranks=np.empty(children),
        classes=np.empty(children, dtype=np.int64),
        seen=np.zeros((1 << children.bit_length(), SEEN_COLUMNS), dtype=np.int64),
        branches=np.empty((2, 2 * written.levels, BRANCH_COLUMNS), dtype=np.int64),
        class_bests=np.empty(CLASSES),
    )
