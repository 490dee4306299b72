"""Diagnostics gathered from several files."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import ParamSpec, TypeVar

from ofplang.schedule.diagnostics import Diagnostic, Refused

_P = ParamSpec("_P")
_T = TypeVar("_T")


class DiagnosticSet:
    """Carries on past a refusal, so that one run tells of every fault, and of each only once."""

    def __init__(self) -> None:
        self._found: dict[Diagnostic, None] = {}

    def __iter__(self) -> Iterator[Diagnostic]:
        return iter(self._found)

    @property
    def has_errors(self) -> bool:
        return any(found.is_error for found in self._found)

    def add(self, diagnostics: Iterable[Diagnostic]) -> None:
        self._found.update(dict.fromkeys(diagnostics))

    def attempt(self, call: Callable[_P, _T], *args: _P.args, **kwargs: _P.kwargs) -> _T | None:
        try:
            return call(*args, **kwargs)
        except Refused as refusal:
            self.add(refusal.diagnostics)
            return None
