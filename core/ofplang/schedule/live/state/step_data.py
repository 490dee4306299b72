"""What a piece of work is given: its data inputs, and its Objects with their barcodes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.documents.barcodes import barcode_of
from ofplang.schedule.documents.source import dotted
from ofplang.schedule.execution import work
from ofplang.schedule.execution.work import Key
from ofplang.schedule.live.state.plan import has_completed
from ofplang.schedule.live.state.run import Attempt, State
from ofplang.schedule.workflow import Signature, path_text
from ofplang.schedule.workflow.regions import element_at
from ofplang.schedule.workflow.signatures import read_signature, read_types


def signature_of(process: str, workflow: Data) -> Signature:
    return read_signature(workflow["processes"][process], (), read_types(workflow))


def inputs_from(sources: Data, job: str, state: State) -> Data:
    """Each source is a literal `value`, or a `port` and `element` of some `work` or of the job, or a list of sources.

    No value is made up. An input that is not known is left out, and an element that is not known is None.
    """

    def value_of(source: Any) -> Any:
        if isinstance(source, list):
            return list(map(value_of, source))
        if "value" in source:
            return source["value"]
        stated = readings_of(source["work"], state) if "work" in source else state.roster_entry(job).get("x-values", {})
        return element_at(stated.get(source["port"]), source["element"])

    return {port: value for port, source in sources.items() if (value := value_of(source)) is not None}


def steps_read(sources: Iterable[Any]) -> set[Key]:
    found: set[Key] = set()
    for source in sources:
        found |= steps_read(source) if isinstance(source, list) else {source["work"]} if "work" in source else set()
    return found


def data_of(attempt: Attempt, state: State) -> Data:
    return {"inputs": attempt.inputs, "objects": objects_of(attempt.entry, state)}


def batch_data_of(attempt: Attempt, state: State) -> dict[Key, Data]:
    return {key: data_of(state.attempts[key], state) for key in attempt.batch}


def objects_of(entry: Entry, state: State) -> dict[str, Data]:
    """Of work that has started, by port. A move goes by the port that it leads to, and a loading by the names."""
    if "job" not in entry:
        return {}
    job = state.roster_entry(entry["job"])
    if entry["kind"] == work.MOVE:
        placed = {entry["arc"]["to"]["port"]: (entry["x-object"], entry["from_spot"])}
    elif entry["kind"] == work.LOAD:
        inputs = ((dotted(place), spot) for place, spot in work.bound_spots(job, "inputs").items())
        placed = {name: (name, spot) for name, spot in inputs if spot in entry["spots"]}
    else:
        placed = _objects_of_step(entry, state)
    return {
        port: {"name": name, "barcode": barcode_of(job, name), "spot": spot} for port, (name, spot) in placed.items()
    }


def _objects_of_step(step: Entry, state: State) -> dict[str, tuple[str, str]]:
    """Those that come in, and then those that it makes."""
    placed = {}
    for port, spot in step.get("input_spots", {}).items():
        placed[port] = state.attempts[work.arrival_key(step["job"], step["node"], port)].entry["x-object"], spot
    if others := [port for port in step.get("output_spots", ()) if port not in placed]:
        kept = signature_of(step["process"], state.workflows[step["job"]]).kept
        made = (port for port in others if port not in kept)
        placed |= {port: (f"{path_text(tuple(step['node']))}.{port}", step["output_spots"][port]) for port in made}
    return placed


def readings_of(step: Key, state: State) -> Data:
    if has_completed(step, state):
        return state.attempts[step].outputs
    skips = (one for one in state.terms.get("x-skipped", ()) if work.step_key(one["job"], one["node"]) == step)
    return next((skip.get("outputs", {}) for skip in skips), {})
