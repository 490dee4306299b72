"""What an environment file may say."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ofplang.schedule.documents.extensions import Home, extension_keys
from ofplang.schedule.documents.names import MACHINE_KINDS, Names, device_of
from ofplang.schedule.documents.schema import (
    SOUND,
    Check,
    Fault,
    Key,
    Keys,
    Rule,
    accepts,
    as_mapping,
    entries,
    list_of,
    map_of,
    or_null,
    record,
    requires,
    texts,
    unique,
)
from ofplang.schedule.documents.scope import Scope
from ofplang.schedule.documents.spelling import shown
from ofplang.schedule.documents.spot_ranges import SpotRanges, or_range
from ofplang.schedule.documents.times import time
from ofplang.schedule.documents.values import (
    TIME_SECTION,
    as_boolean,
    boolean,
    identifier,
    is_identifier,
    stated_unit,
    text,
    whole,
)

SIDES = ("input_spots", "output_spots")


def check_environment(data: Any, names: Names) -> Sequence[Fault]:
    return environment_check(Scope(stated_unit(data), SpotRanges(), names=names))(data)


def environment_check(scope: Scope) -> Check:
    transporters = _machines("transporter", extension_keys(Home.TRANSPORTER, scope))
    replenishers = _machines("replenisher", extension_keys(Home.REPLENISHER, scope))
    sections = {
        "time": TIME_SECTION,
        "devices": Key(_devices(scope), "The instruments and stores, with the spots on which Objects can be."),
        "transporters": Key(transporters, "The arms and other machines that move Objects."),
        "replenishers": Key(replenishers, "The people or machines that refill devices, or attend steps."),
        "transports": Key(_transports(scope), "The moves that are possible, each one way from spot to spot."),
        "replenishments": Key(_replenishments(scope), "Who can refill which device, and how long that takes."),
        "processes": Key(map_of(text, _process(scope)), "How each atomic process of the workflow can run, by name."),
        **extension_keys(Home.ENVIRONMENT, scope),
        "objective": Key(_misplaced_objective, "It belongs in the execution document."),
    }
    required = map(_required_section, ("time", "devices", "processes"))
    return record({}, sections, *required, _distinct_names, _changeovers_apply)


@accepts({"not": {}, "doNotSuggest": True})
def _misplaced_objective(value: Any) -> Sequence[Fault]:
    return [Fault("objective_in_environment", "move it to the execution document")]


def _machines(kind: str, optional: Keys, empty: Fault | None = None) -> Check:
    machine = record({"id": Key(identifier, f"A name for the {kind} that no other machine has.")}, optional)
    return list_of(machine, unique(f"duplicate_{kind}_id", f"the {kind}", "id"), empty=empty)


def _devices(scope: Scope) -> Check:
    spots = scope.ranges.allowed_in(list_of(or_range(identifier), unique("duplicate_spot_id", "the spot")))
    resource = record({"capacity": Key(whole(1), "The most that the device holds of it.")})
    optional = {
        "spots": Key(spots, "The names of its places, each for one Object, or a range such as `s1..s20`."),
        "resources": Key(map_of(identifier, resource), "The consumables that it holds, by name."),
        **extension_keys(Home.DEVICE, scope),
    }
    return _machines("device", optional, Fault("empty_devices", "list at least one device"))


def _transports(scope: Scope) -> Check:
    transporter = or_null(scope.names.machine("transporter"))
    row = {
        "transporter": Key(transporter, "The transporter that makes the move, or `null` if it needs none."),
        "from": Key(scope.names.spot, "The spot at which the move begins, such as `hotel.s1`."),
        "to": Key(scope.names.spot, "The spot at which the move ends, such as `washer.stage`."),
        "duration": Key(time(scope.unit), "How long the move takes."),
    }
    once = unique("duplicate_transport_entry", "transporter, from and to", "transporter", "from", "to")
    return list_of(record(row), once)


def _replenishments(scope: Scope) -> Check:
    duration = time(scope.unit, 1, too_small="nonpositive_duration")
    row = {
        "replenisher": Key(scope.names.machine("replenisher"), "Who or what refills."),
        "device": Key(scope.names.stocked_device, "The device that is refilled."),
        "duration": Key(duration, "How long a visit takes, which fills every resource of the device."),
    }
    once = unique("duplicate_replenishment_entry", "replenisher and device", "replenisher", "device")
    return list_of(record(row), once)


def _process(scope: Scope) -> Check:
    modes = list_of(
        _mode(scope), unique("duplicate_mode_id", "the mode", "id"), empty=Fault("empty_modes", "list at least one")
    )
    required = {"modes": Key(modes, "The ways to run the process, of which the planner picks one for each step.")}
    return record(required, extension_keys(Home.PROCESS, scope))


def _mode(scope: Scope) -> Check:
    names = scope.names
    duration = time(scope.unit, too_small="nonpositive_duration")
    devices = list_of(names.machine("device"), unique("duplicate_device_id", "the device"))
    inputs, outputs = (map_of(text, names.spot_or_any_bay, _one_port_to_a_spot(side)) for side in SIDES)
    consumption = map_of(names.stock, whole(1))
    return record(
        {"duration": Key(duration, "How long a step takes, as a number in the time unit or as in `1h30m`.")},
        {
            "id": Key(identifier, "A name for the mode within its process, by default its position."),
            "devices": Key(devices, "The devices that a step takes, all at once."),
            "device_access": Key(boolean, "`false` if the Object only rests there, so that others may use the device."),
            "input_spots": Key(inputs, "The spot of each Object that goes in, by port, or `device.*` for any bay."),
            "output_spots": Key(outputs, "The spot of each Object that comes out, by port, or `device.*` for any bay."),
            "consumption": Key(consumption, "How much a step draws as it starts, by resource, as in `washer.buffer`."),
            **extension_keys(Home.MODE, scope),
        },
        _mode_takes_time,
        _mode_access,
        lambda mode: _mode_keeps_to_its_devices(mode, names),
    )


def _one_port_to_a_spot(side: str) -> Rule:
    def rule(ports: dict[Any, Any]) -> Sequence[Fault]:
        if len(ports) < 2:
            return SOUND
        spots = [spot for spot in ports.values() if type(spot) is str and spot[-2:] != ".*"]
        if len(set(spots)) == len(spots):
            return SOUND
        return [Fault(f"{side}_share_spot", "two ports are on one spot, which holds one Object")]

    return rule


def _mode_takes_time(mode: dict[str, Any]) -> Iterator[Fault]:
    if mode.get("duration") == 0 and type(mode["duration"]) is int and mode.get("devices"):
        yield Fault("nonpositive_duration", "must be 1 or more in a mode that names a device", ("duration",))


def _mode_access(mode: dict[str, Any]) -> Iterator[Fault]:
    if "device_access" not in mode:
        return
    at = ("device_access",)
    if not mode.get("devices"):
        yield Fault("device_access_without_devices", "the mode names no device; add one, or remove this key", at)
    elif as_boolean(mode["device_access"]) is False:
        if not any(map(mode.get, SIDES)):
            yield Fault("device_access_without_spots", "a mode that only rests on a device must bind a spot", at)
        if mode.get("consumption"):
            message = "a mode with device_access: false cannot draw on a stock"
            yield Fault("consumption_without_device_access", message, ("consumption",))


def _mode_keeps_to_its_devices(mode: dict[str, Any], names: Names) -> Iterator[Fault]:
    devices = set(texts(mode.get("devices")))
    for side in SIDES:
        for port, spot in as_mapping(mode.get(side)).items():
            device = device_of(spot) if type(spot) is str else None
            if device not in devices and not names.spot_or_any_bay(spot):
                yield Fault("spot_device_not_in_mode", f"add {shown(device)} to the mode's devices", (side, port))
    for stock, amount in as_mapping(mode.get("consumption")).items():
        if stock not in names.capacities:
            continue
        device, capacity = device_of(stock), names.capacities[stock]
        at = ("consumption", stock)
        if device not in devices:
            yield Fault("resource_device_not_in_mode", f"add {shown(device)} to the mode's devices", at)
        if type(amount) is int and type(capacity) is int and amount > capacity > 0:
            yield Fault("consumption_exceeds_capacity", f"draws {amount}, but the device holds {capacity} at most", at)


def _required_section(section: str) -> Rule:
    return requires(Fault("missing_required_section", f"the section {section!r} is required", (section,), at_key=True))


def _changeovers_apply(lab: dict[str, Any]) -> Iterator[Fault]:
    """A misspelt state would silently lose its changeover, and so would a step that does not hold its device."""
    devices = [(index, device) for index, device in entries(lab.get("devices")) if device.get("x-changeovers")]
    needed = _states_by_device(lab) if devices else {}
    yield from _rests_with_a_state(lab, {str(device.get("id")) for _, device in devices})
    for index, device in devices:
        path = "devices", index, "x-changeovers"
        states = needed.get(str(device.get("id")), set())
        if not states:
            message = f"no mode on {shown(device.get('id'))} has an x-state, so it never changes over"
            yield Fault("state_not_used", message, path, at_key=True, is_warning=True)
            continue
        for place, row in entries(device["x-changeovers"]):
            for key in ("from", "to"):
                state = row.get(key)
                if type(state) is str and state not in states:
                    message = f"no mode on {shown(device.get('id'))} has the x-state {shown(state)}"
                    at = (*path, place, key)
                    yield Fault("state_not_used", message, at, is_warning=True, misspelt=(state, states))


def _rests_with_a_state(lab: dict[str, Any], changing: set[str]) -> Iterator[Fault]:
    for name, process in as_mapping(lab.get("processes")).items() if changing else ():
        for place, mode in entries(as_mapping(process).get("modes")):
            has_state = "x-state" in mode or "x-state" in process
            is_rest = as_boolean(mode.get("device_access")) is False
            for device in changing.intersection(texts(mode.get("devices"))) if has_state and is_rest else ():
                message = (
                    f"a step that leaves {shown(device)} free cannot keep it from changing over: "
                    "remove 'device_access', or the x-state"
                )
                yield Fault("state_not_held", message, ("processes", name, "modes", place, "device_access"))


def _states_by_device(lab: dict[str, Any]) -> dict[str, set[str]]:
    states: dict[str, set[str]] = {}
    for process in map(as_mapping, as_mapping(lab.get("processes")).values()):
        for _, mode in entries(process.get("modes")):
            if type(state := mode.get("x-state", process.get("x-state"))) is str:
                for device in texts(mode.get("devices")):
                    states.setdefault(device, set()).add(state)
    return states


def _distinct_names(lab: dict[str, Any]) -> Iterator[Fault]:
    """Machines may not share a name. Other things may, but it reads badly."""
    kinds: dict[str, str] = {}
    for kind in MACHINE_KINDS:
        for index, entry in entries(lab.get(f"{kind}s")):
            name = entry.get("id", "")
            if is_identifier(name) and kinds.setdefault(name, kind) != kind:
                message = f"{shown(name)} is already a {kinds[name]}; each machine needs a name of its own"
                yield Fault("machine_id_conflict", message, (f"{kind}s", index, "id"))
    coincidences: dict[str, str] = {}
    for kind, section in (("spot", "spots"), ("resource", "resources")):
        for _, device in entries(lab.get("devices")):
            for name in texts(device.get(section)):
                if kinds.setdefault(name, kind) != kind:
                    coincidences[name] = f"{shown(name)} names both a {kinds[name]} and a {kind}"
    yield from (Fault("cross_kind_id_coincidence", message, is_warning=True) for message in coincidences.values())
