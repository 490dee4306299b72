"""Expanding a workflow under every outcome at once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ofplang.schedule.documents import Expansion, elements
from ofplang.schedule.workflow.decisions import Verdict
from ofplang.schedule.workflow.expander import Expander, Values
from ofplang.schedule.workflow.faults import Faults
from ofplang.schedule.workflow.known import Known
from ofplang.schedule.workflow.nodes import Node
from ofplang.schedule.workflow.processes import Processes
from ofplang.schedule.workflow.values import (
    Array,
    ObjectValue,
    Value,
    element_of,
    gated,
    made_in,
    split,
    without_gates,
)
from ofplang.schedule.workflow.work import (
    JUNCTION,
    Amount,
    Arc,
    Either,
    End,
    NodePath,
    Outcomes,
    Repeated,
    Signature,
    Step,
    path_text,
)


class Surveyor(Expander):
    """It expands what is assumed as the Expander does, and then each other outcome beside it."""

    def __init__(self, processes: Processes, expansion: Expansion, known: Known, faults: Faults) -> None:
        super().__init__(processes, expansion, known, faults)
        self._amount: Amount = []
        self._cause: str | None = None
        self._causes: dict[int, str] = {}
        self._read: set[tuple[NodePath, str]] = set()
        self._deciding: set[tuple[NodePath, str]] = set()
        self._exits: dict[NodePath, list[Values]] = {}
        """For each loop under way, what it would hand on if it ended sooner than is assumed."""

    def survey(self, inputs: Values) -> Outcomes:
        self._run_entry(inputs)
        regions = self._gates.regions()
        self._deciding.update(one.reading[:2] for one in (regions.decisions if regions else ()) if one.is_assumed)
        return Outcomes(
            steps=tuple(self._steps),
            arcs=tuple(self._arcs),
            precedences=tuple(self._precedences),
            signatures=self._signatures,
            causes=self._causes,
            amount=self._amount,
            needed=frozenset(self._read | self._deciding),
            deciding=frozenset(self._deciding),
        )

    def _step(self, process: str, signature: Signature, path: NodePath, inputs: Values) -> Values:
        self._amount.append(len(self._steps))
        if self._cause:
            self._causes[len(self._steps)] = self._cause
        self._read.update(_readings([inputs[name] for name in signature.inputs]))
        return super()._step(process, signature, path, inputs)

    def _arm(self, node: Node, path: NodePath, values: Values, verdict: Verdict) -> Values:
        if not verdict.is_open:
            return super()._arm(node, path, values, verdict)
        with self._apart(self._cause) as first:
            assumed = super()._arm(node, path, values, verdict)
        with self._apart(f"{path_text(path)} takes {'else' if verdict.outcome else 'then'}") as second:
            other = super()._arm(node, path, values, verdict._replace(outcome=not verdict.outcome))
        self._amount.append(Either(first, second))
        return {name: self._merged(assumed[name], [other[name]], path, verdict) for name in node.exposes}

    def _invocations(
        self, node: Node, path: NodePath, values: Values, sources: Values, collected: dict[str, Array], verdict: Verdict
    ) -> None:
        if not verdict.is_open:
            super()._invocations(node, path, values, sources, collected, verdict)
            return
        exits = []
        for index in range(verdict.outcome):
            exits.append(values.copy())
            values.update({name: element_of(source, index) for name, source in sources.items()})
            self._round(node, (*path, index), values, collected)
        if all(source != [] for source in sources.values()):
            first = {name: element_of(source, 0) for name, source in sources.items()}
            exits.append(self._further_rounds(node, (*path, verdict.outcome), values | first, verdict, None))
        self._leave_by_any(node, path, values, exits, verdict)

    def _end_round(self, node: Node, path: NodePath, values: Values, verdict: Verdict, limit: Value) -> None:
        super()._end_round(node, path, values, verdict, limit)
        loop, rounds = path[:-1], int(path[-1]) + 1
        exits = self._exits.setdefault(loop, [])
        if verdict.outcome:
            exits += [values.copy()] if verdict.is_open else []
            return
        if verdict.is_open and rounds != limit:
            most = limit - rounds if isinstance(limit, int) else None
            exits.append(self._further_rounds(node, (*loop, rounds), values.copy(), verdict, most))
        self._leave_by_any(node, loop, values, self._exits.pop(loop), verdict)

    def _further_rounds(self, node: Node, path: NodePath, values: Values, verdict: Verdict, most: int | None) -> Values:
        """One round, which follows on itself if there may be more than one."""
        values.update({name: self._merged(values[name], [], path, verdict) for name in node.carry})
        entering = values.copy()
        with self._apart(f"{path_text(path[:-1])} goes on") as amount, self._after(verdict):
            self._round(node, path, values, {})
        self._amount.append(Repeated(amount, most))
        for name in node.carry if most != 1 else ():
            again = dict(_objects(values[name]))
            for index, junction in _objects(entering[name]):
                if index in again:
                    self._arcs.append(Arc(again[index].end, junction.end, junction.name))
        return values

    def _leave_by_any(self, node: Node, path: NodePath, values: Values, exits: list[Values], verdict: Verdict) -> None:
        for name in node.carry if exits else ():
            values[name] = self._merged(values[name], [one[name] for one in exits], path, verdict)

    def _merged(self, assumed: Value, others: Sequence[Value], path: NodePath, verdict: Verdict) -> Value:
        """The assumed value, with each Object in it at a junction to which the other outcomes lead too."""
        self._deciding.update(_readings(others))
        (value, decisions), others = split(assumed), [split(other)[0] for other in others]
        if isinstance(value, ObjectValue):
            junction = End(len(self._steps), path, JUNCTION)
            self._steps.append(Step(path, JUNCTION))
            ways = (one for one in (value, *others) if isinstance(one, ObjectValue))
            self._arcs += [Arc(one.end, junction, one.name) for one in ways]
            return value._replace(end=junction)
        if not (isinstance(value, Array) and any(_objects(value))):
            return assumed
        lists = [other for other in others if isinstance(other, list)]
        merged = Array(
            self._merged(item, [other[index] for other in lists if index < len(other)], path, verdict)
            for index, item in enumerate(value)
        )
        return gated(merged, verdict.decisions if any(len(other) != len(value) for other in lists) else decisions)

    @contextmanager
    def _apart(self, cause: str | None) -> Iterator[Amount]:
        """Gives the work that is expanded meanwhile. An outcome inside another is named by the outer one."""
        outer = self._amount, self._cause
        self._amount, self._cause = [], self._cause or cause
        yield self._amount
        self._amount, self._cause = outer


def _readings(values: Sequence[Value]) -> Iterator[tuple[NodePath, str]]:
    return ((made.node, made.port) for made in made_in(values))


def _objects(value: Value) -> list[tuple[tuple[int, ...], ObjectValue]]:
    return [(index, item) for index, item in elements(without_gates(value)) if isinstance(item, ObjectValue)]
