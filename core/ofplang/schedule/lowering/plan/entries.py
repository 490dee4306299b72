"""The entries of a plan's `activities`, as plain data that shares nothing with the inputs."""

from __future__ import annotations

from ofplang.schedule.documents import Entry, ProcessMode, RouteKey
from ofplang.schedule.documents.entries import EntryArc, EntryPort
from ofplang.schedule.workflow import Arc, NodePath, Step


def step_entry(job: str | None, step: Step, mode: str, start: int, end: int, status: str | None = None) -> Entry:
    entry = new_entry("processing", job, status, start, end)
    entry |= {"process": step.process, "mode": mode, "node": list(step.path)}
    return entry


def echo_of(mode: ProcessMode, with_stocks: bool) -> Entry:
    """What a step says of its mode, so that it can be read once the environment has changed."""
    echo: Entry = {}
    if mode.devices:
        echo["devices"] = list(mode.devices)
    if not mode.device_access:
        echo["device_access"] = False
    if mode.input_spots:
        echo["input_spots"] = dict(mode.input_spots)
    if mode.output_spots:
        echo["output_spots"] = dict(mode.output_spots)
    if mode.consumption and with_stocks:
        echo["consumption"] = dict(mode.consumption)
    if mode.max_wait is not None:
        echo["x-max-wait"] = mode.max_wait
    if mode.state is not None:
        echo["x-state"] = mode.state
    return echo


def leg_entry(
    job: str | None,
    arc: Arc,
    seq: int | None,
    route: RouteKey,
    start: int,
    end: int,
    status: str | None = None,
) -> Entry:
    entry = new_entry("transport", job, status, start, end)
    entry["from_spot"], entry["to_spot"] = route.origin, route.destination
    if route.origin != route.destination:
        entry["transporter"] = route.transporter
    return _on_arc(entry, arc, seq)


def relay_entry(
    job: str | None, arc: Arc, seq: int, spot: str, time: int, status: str | None = None, *, is_parked: bool
) -> Entry:
    entry = new_entry("relay", job, status, time, time)
    entry["spot"] = spot
    if is_parked:
        entry["x-parked"] = True
    return _on_arc(entry, arc, seq)


def new_entry(kind: str, job: str | None, status: str | None, start: int, end: int) -> Entry:
    entry: Entry = {"kind": kind}
    if job is not None:
        entry["job"] = job
    if status is not None:
        entry["status"] = status
    entry["start"], entry["end"] = start, end
    return entry


def _on_arc(entry: Entry, arc: Arc, seq: int | None) -> Entry:
    entry["arc"] = arc_entry(arc)
    if seq is not None:
        entry["seq"] = seq
    entry["x-object"] = arc.object
    return entry


def arc_entry(arc: Arc) -> EntryArc:
    return {"from": port_entry(*arc.source[1:]), "to": port_entry(*arc.target[1:])}


def port_entry(node: NodePath, port: str, element: tuple[int, ...]) -> EntryPort:
    if element:
        return {"node": list(node), "port": port, "index": list(element)}
    return {"node": list(node), "port": port}
