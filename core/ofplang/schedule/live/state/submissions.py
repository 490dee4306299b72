"""The document that comes with a submitted job."""

from __future__ import annotations

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import Data, Source, read_document
from ofplang.schedule.documents.clock import clock_of
from ofplang.schedule.live.state import times
from ofplang.schedule.live.state.run import State


def read_submitted(source: Source, state: State) -> Data:
    """With its short forms written out, on the run's clock. Raises `Refused` or `UsageError`."""
    start = times.start_of(state)
    if isinstance(source.data, dict):
        source.data.update({"activities": [], **start} | source.data)
    document = read_document(source, state.unit, start.get("x-zone")).plain
    if clock_of(document, state.unit) != times.wall_clock(state):
        counts_from = f"counts from {start['x-start']}" if start else "has none"
        raise UsageError(f"a submitted job cannot bring its own x-start, and the run {counts_from}")
    return {key: value for key, value in document.items() if key not in start}
