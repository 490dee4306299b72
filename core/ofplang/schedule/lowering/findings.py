"""What lowering has to say, with each fault said once however many plates it touches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace

from ofplang.schedule.diagnostics import Diagnostic, Refused
from ofplang.schedule.documents import Path, Source

MOST_OF_A_CODE = 20


class Findings:
    """Errors and warnings, placed in the document unless another source is named.

    Of the findings with one code and one `like`, the first is kept and the rest are counted.
    """

    def __init__(self, document: Source) -> None:
        self._document = document
        self._kept: dict[str, dict[Hashable, Diagnostic]] = {}
        self._repeats: Counter[tuple[str, Hashable]] = Counter()

    def error(
        self, code: str, message: str, path: Path, *, source: Source | None = None, like: Hashable = None
    ) -> None:
        if not self._is_said(code, message, like):
            self.keep((source or self._document).error(code, message, path), like)

    def warn(self, code: str, message: str, path: Path, *, source: Source | None = None, like: Hashable = None) -> None:
        if not self._is_said(code, message, like):
            self.keep((source or self._document).warning(code, message, path), like)

    def keep(self, diagnostic: Diagnostic, like: Hashable = None) -> None:
        self._kept.setdefault(diagnostic.code, {})[like or diagnostic.message] = diagnostic

    def repeats(self, code: str, like: Hashable) -> bool:
        """Count a finding if it need not be said. Ask this first where the message is slow to make."""
        kept = self._kept.get(code, {})
        if like not in kept and len(kept) < MOST_OF_A_CODE:
            return False
        self._repeats[code, like if like in kept else next(reversed(kept))] += 1
        return True

    @property
    def has_errors(self) -> bool:
        return any(diagnostic.is_error for diagnostic in self.all())

    def refuse_on_error(self) -> None:
        if self.has_errors:
            raise Refused(self.all())

    def all(self) -> tuple[Diagnostic, ...]:
        return tuple(self._counted(first, like) for kept in self._kept.values() for like, first in kept.items())

    def _counted(self, first: Diagnostic, like: Hashable) -> Diagnostic:
        more = self._repeats[first.code, like]
        return replace(first, message=f"{first.message} (and {more} more like it)") if more else first

    def _is_said(self, code: str, message: str, like: Hashable) -> bool:
        return message in self._kept.get(code, ()) or self.repeats(code, like or message)


def of_job(job: str | None) -> str:
    """The words that follow the name of a step or an Object when there is a roster."""
    return "" if job is None else f" of job {job}"
