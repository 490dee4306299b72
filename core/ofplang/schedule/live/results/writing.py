"""A run's results as plain data, and as JSON or CSV."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator

from ofplang.schedule.documents import Data, dump, elements
from ofplang.schedule.documents.source import dotted
from ofplang.schedule.execution import work
from ofplang.schedule.live.results.records import Plate, Record, Records
from ofplang.schedule.live.state.events import Event
from ofplang.schedule.views.tables import Cell, literal, write_csv
from ofplang.schedule.workflow import path_text

COLUMNS = (
    *("kind", "job", "plate", "barcode", "step", "port", "value", "unit", "instrument", "spot", "to_spot"),
    *("start", "end", "started", "ended", "status", "process", "work", "attempt", "by", "message"),
)


def results_of(events: Iterable[Event], job: str | None = None) -> Data | None:
    """Of the whole run, or of one job. None if the run has had no such job."""
    records = Records()
    for event in events:
        records.hear(event)
    if job is not None and job not in records.jobs:
        return None
    steps = (step for step in records.steps if job in (None, step.job))
    plates = ((*whose, plate) for whose, plate in records.plates.items() if job in (None, whose[0]))
    return {
        "time_unit": records.state.unit,
        "simulated": bool(records.state.serving and records.state.serving.simulated),
        "readings": [reading for step in steps for reading in _readings(step, records)],
        "plates": [_plate(*one) for one in plates],
    }


def results_text(results: Data, format: str, only: str | None = None) -> str:
    """`only` is `readings` or `plates`."""
    left_out = {"readings": "plates", "plates": "readings"}.get(only or "")
    results = {name: part for name, part in results.items() if name != left_out}
    if format == "json":
        return dump(results, "json")
    return write_csv([COLUMNS, *([_cell(row, name) for name in COLUMNS] for row in _rows(results))])


def _readings(step: Record, records: Records) -> Iterator[Data]:
    """A step names all its plates. A computation has none, but belongs to a plate if it has read of no other."""
    names = list(step.plates or (step.about if len(step.about) == 1 else ()))
    barcodes = filter(None, (records.plates[step.job, name].barcode for name in names))
    whose = {"job": step.job, "plate": ", ".join(names) or None, "barcode": ", ".join(barcodes) or None}
    for port, value in step.outputs.items():
        assert step.signature
        unit = step.signature.outputs[port].unit or None
        yield whose | {"port": port, "value": value, "unit": unit} | _described(step)


def _plate(job: str, name: str, plate: Plate) -> Data:
    records = [*plate.history, *filter(None, [plate.exit])]
    history = [
        {"kind": record.kind, "spot": record.plates[name], "to_spot": record.to_spot}
        | _described(record)
        | {"inputs": record.inputs, "outputs": record.outputs}
        for record in records
    ]
    return {"job": job, "plate": name, "barcode": plate.barcode, "history": history}


def _described(record: Record) -> Data:
    entry = record.entry
    return {
        "step": path_text(tuple(entry["node"])) if "node" in entry else None,
        "process": entry.get("process"),
        "instrument": ", ".join(work.performers_of(entry) if "kind" in entry else ()) or None,
        "start": record.start.time,
        "end": record.end and record.end.time,
        "started": record.start.clock_time,
        "ended": record.end and record.end.clock_time,
        "status": record.status and str(record.status),
        "work": record.work,
        "attempt": record.attempt,
        "by": record.sender,
        "message": record.message,
    }


def _rows(results: Data) -> Iterator[Data]:
    """An Array has a row for each of its elements, so that each is a number in a cell of its own."""
    for reading in results.get("readings", ()):
        for index, value in list(elements(reading["value"])) or [((), reading["value"])]:
            yield reading | {"kind": "reading", "port": dotted((reading["port"], *index)), "value": value}
    for plate in results.get("plates", ()):
        yield from (plate | record for record in plate["history"])


def _cell(row: Data, column: str) -> Cell:
    value = row.get(column)
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False)
    return literal(value) if isinstance(value, str) and column in ("barcode", "value") else value
