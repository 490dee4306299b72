"""Telling of the limits that a plan cannot protect against late work."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence

from ofplang.schedule.diagnostics import Diagnostic
from ofplang.schedule.documents import Data, Source
from ofplang.schedule.documents.meta import limit_of, tolerance_in_words
from ofplang.schedule.lowering.findings import of_job
from ofplang.schedule.lowering.limits.stated import Limits, StatedLimit
from ofplang.schedule.model import LimitKind
from ofplang.schedule.phrases import listed


def not_missed(unprotected: Sequence[Data], meta: Data) -> list[Data]:
    """Those that a plan does not list as missed anyway."""
    missed = set(map(_subject_of, meta.get("limits_missed", ())))
    return [one for one in unprotected if _subject_of(one) not in missed]


def unprotected_warnings(unprotected: Sequence[Data], limits: Limits, document: Source) -> Iterator[Diagnostic]:
    """One for each rule, with the least that any of its copies can take."""
    rules = limits.rules_by_subject()
    by_label: dict[str, tuple[StatedLimit, list[Data]]] = {}
    for one in unprotected:
        rule = rules.get(_subject_of(one)) or _a_minimum(one, document)
        by_label.setdefault(rule.label, (rule, []))[1].append(one)
    for rule, copies in by_label.values():
        plates = [f"{one['object']}{of_job(one.get('job'))}" for one in copies if "object" in one]
        whose = f" for {listed(dict.fromkeys(plates))}" if plates else ""
        tolerance = tolerance_in_words(min(copies, key=lambda one: one["share"]))
        message = f"{rule.label} is not protected against late work{whose}: {tolerance}"
        yield rule.source.warning("limit_unprotected", message, rule.path)


def _subject_of(limit: Data) -> Hashable:
    return limit_of({"job": None} | limit)


def _a_minimum(limit: Data, document: Source) -> StatedLimit:
    """The Problem does not say which rule a minimum is from."""
    label = f"the gap of at least {limit['limit']}"
    return StatedLimit(LimitKind.GAP, limit["limit"], label, document, ("x-gaps",), is_least=True)
