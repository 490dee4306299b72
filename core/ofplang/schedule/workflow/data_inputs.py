"""Describing the Pure Data that steps read, so that steps with equal data can share a batch."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ofplang.schedule.workflow.known import Known
from ofplang.schedule.workflow.values import Given, Made, Value
from ofplang.schedule.workflow.work import DataInputs


class _Described(NamedTuple):
    text: str
    is_literal: bool


class DataDescriber:
    """Describes a list once, however many steps read it."""

    def __init__(self, known: Known) -> None:
        self._known = known
        # Each list is held, so that its id is not used again.
        self._lists: dict[int, tuple[list[Value], _Described]] = {}

    def inputs(self, values: Mapping[str, Value]) -> DataInputs:
        described = {port: self._describe(values[port]) for port in sorted(values)}
        texts = tuple((port, one.text) for port, one in described.items())
        return DataInputs(texts, all(one.is_literal for one in described.values()))

    def _describe(self, value: Value) -> _Described:
        if isinstance(value, Given | Made):
            known = self._known.value(value.node if isinstance(value, Made) else (), value.port, value.element)
            return _Described(repr(value), is_literal=False) if known is None else self._describe(known)
        if isinstance(value, list):
            if id(value) not in self._lists:
                self._lists[id(value)] = value, self._describe_list(value)
            return self._lists[id(value)][1]
        is_whole = isinstance(value, float) and value.is_integer()
        return _Described(repr(int(value) if is_whole else value), is_literal=True)

    def _describe_list(self, values: list[Value]) -> _Described:
        """By a digest, as a list that collects one long list many times would have a huge text."""
        import hashlib  # only workflows that pass lists of data pay for it

        elements = [self._describe(value) for value in values]
        digest = hashlib.sha256()
        for element in elements:
            digest.update(f"{element.text},".encode(errors="backslashreplace"))
        return _Described(f"[{digest.hexdigest()}]", all(element.is_literal for element in elements))
