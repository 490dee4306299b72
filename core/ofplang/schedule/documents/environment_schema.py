"""What an environment file may say."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from ofplang.schedule.documents.limits import MAX_RETRIES
from ofplang.schedule.documents.schema import (
    SOUND,
    Check,
    Fault,
    anything,
    as_mapping,
    either,
    entries,
    list_of,
    map_of,
    missing,
    or_null,
    record,
    unique,
)
from ofplang.schedule.documents.spelling import shown
from ofplang.schedule.documents.values import (
    as_boolean,
    boolean,
    defined,
    identifier,
    is_identifier,
    qualified,
    stated_unit,
    text,
    time,
    time_section,
    whole,
)

_MACHINE_KINDS = ("device", "transporter", "replenisher")
SIDES = ("input_spots", "output_spots")


class Names:
    """What a file defines, gathered before it is checked, so that one fault does not hide the others."""

    def __init__(self, data: Any) -> None:
        lab = as_mapping(data)
        self.machines = {
            kind: {entry["id"]: entry for _, entry in entries(lab.get(f"{kind}s")) if type(entry.get("id")) is str}
            for kind in _MACHINE_KINDS
        }
        self.spots: dict[str, str] = {}
        self.bays: dict[str, list[str]] = {device: [] for device in self.machines["device"]}
        self.capacities: dict[str, Any] = {}
        for _, entry in entries(lab.get("devices")):
            if type(device := entry.get("id")) is str:
                spots = [f"{device}.{name}" for name in _texts(entry.get("spots"))]
                self.bays[device] += spots
                self.spots |= dict.fromkeys(spots, device)
                for name, stock in as_mapping(entry.get("resources")).items():
                    self.capacities[f"{device}.{name}"] = as_mapping(stock).get("capacity")

    def machine(self, kind: str) -> Check:
        return defined(kind, self.machines[kind])

    def spot(self, value: Any) -> Sequence[Fault]:
        return SOUND if type(value) is str and value in self.spots else self._unknown("spot", value, self.spots)

    def stock(self, value: Any) -> Sequence[Fault]:
        return SOUND if value in self.capacities else self._unknown("resource", value, self.capacities)

    def spot_or_any_bay(self, value: Any) -> Sequence[Fault]:
        if type(value) is str and value in self.spots:
            return SOUND
        if type(value) is str and value.endswith(".*"):
            return self._device_with_bays(value[:-2])
        return self._unknown("spot", value, self.spots)

    def place(self, value: Any) -> Sequence[Fault]:
        """A spot, or a whole device with or without `.*`."""
        whole_device = type(value) is str and "." not in value
        return self._device_with_bays(value) if whole_device else self.spot_or_any_bay(value)

    def stocked_device(self, value: Any) -> Sequence[Fault]:
        if (faults := self.machine("device")(value)) or self.machines["device"][value].get("resources"):
            return faults
        return [Fault("device_without_resources", f"{shown(value)} has no resources to refill")]

    def _device_with_bays(self, device: str) -> Sequence[Fault]:
        if self.bays.get(device):
            return SOUND
        return self.machine("device")(device) or [Fault("unknown_spot", f"{shown(device)} has no spots")]

    def _unknown(self, part: str, value: Any, known: Collection[str]) -> Sequence[Fault]:
        if malformed := qualified(part)(value):
            return [malformed[0]._replace(misspelt=(value, known))]
        device, _, name = value.partition(".")
        message = f"{shown(device)} has no {part} {shown(name)}"
        return self.machine("device")(device) or [Fault(f"unknown_{part}", message, misspelt=(value, known))]


def check_environment(data: Any, names: Names) -> Sequence[Fault]:
    unit = stated_unit(data)
    duration = time(unit, 1, too_small="nonpositive_duration")
    transporter = or_null(names.machine("transporter"))
    transport = record({"transporter": transporter, "from": names.spot, "to": names.spot, "duration": time(unit)})
    refill = record({"replenisher": names.machine("replenisher"), "device": names.stocked_device, "duration": duration})
    sections = {
        "time": time_section,
        "devices": _machines("device", _DEVICE_FIELDS, Fault("empty_devices", "list at least one device")),
        "transporters": _machines("transporter", {"x-command": anything, "x-timeout": duration}),
        "replenishers": _machines("replenisher", {}),
        "transports": list_of(
            transport, unique("duplicate_transport_entry", "transporter, from and to", "transporter", "from", "to")
        ),
        "x-routes": list_of(_route(names, unit)),
        "replenishments": list_of(
            refill, unique("duplicate_replenishment_entry", "replenisher and device", "replenisher", "device")
        ),
        "processes": map_of(text, _process(names, unit)),
        "x-timeout": duration,
        "objective": lambda _: [Fault("objective_in_environment", "move it to the execution document")],
    }
    return record({}, sections, _required_sections, _distinct_names)(data)


_DEVICE_FIELDS = {
    "spots": list_of(identifier, unique("duplicate_spot_id", "the spot")),
    "resources": map_of(identifier, record({"capacity": whole(1)})),
}


def _machines(kind: str, fields: dict[str, Check], empty: Fault | None = None) -> Check:
    return list_of(record({"id": identifier}, fields), unique(f"duplicate_{kind}_id", f"the {kind}", "id"), empty=empty)


def _route(names: Names, unit: str) -> Check:
    def one_or_more(check: Check) -> Check:
        return either(list, list_of(check, empty=Fault("wrong_type", "the list is empty; name at least one")), check)

    places = one_or_more(names.place)
    return record(
        {"transporter": one_or_more(or_null(names.machine("transporter"))), "duration": time(unit)},
        {"between": list_of(names.place), "from": places, "to": places},
        _route_ends,
    )


def _route_ends(row: dict[str, Any]) -> Iterator[Fault]:
    if "between" not in row:
        yield from (missing(key, ", unless 'between' is given") for key in ("from", "to") if key not in row)
    elif "from" in row or "to" in row:
        yield Fault("malformed_route", "give either 'between', or 'from' and 'to'")


def _process(names: Names, unit: str) -> Check:
    on_either = {
        "x-max-wait": time(unit),
        "x-timeout": time(unit, 1, too_small="nonpositive_duration"),
        "x-retries": whole(most=MAX_RETRIES),
    }
    mode = record(
        {"duration": time(unit, too_small="nonpositive_duration")},
        {
            "id": identifier,
            "devices": list_of(names.machine("device"), _devices_once),
            "device_access": boolean,
            **{side: map_of(text, names.spot_or_any_bay, _one_port_to_a_spot(side)) for side in SIDES},
            "consumption": map_of(names.stock, whole(1)),
            "x-command": anything,
            **on_either,
        },
        _mode_takes_time,
        _mode_access,
        lambda mode: _mode_keeps_to_its_devices(mode, names),
    )
    modes = list_of(
        mode, unique("duplicate_mode_id", "the mode", "id"), empty=Fault("empty_modes", "list at least one")
    )
    return record({"modes": modes}, on_either)


_devices_once = unique("duplicate_device_id", "the device")


def _one_port_to_a_spot(side: str) -> Check:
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
    devices = set(_texts(mode.get("devices")))
    for side in SIDES:
        for port, spot in as_mapping(mode.get(side)).items():
            device = spot.partition(".")[0] if type(spot) is str else None
            if device not in devices and not names.spot_or_any_bay(spot):
                yield Fault("spot_device_not_in_mode", f"add {shown(device)} to the mode's devices", (side, port))
    for stock, amount in as_mapping(mode.get("consumption")).items():
        if stock not in names.capacities:
            continue
        device, capacity, at = stock.partition(".")[0], names.capacities[stock], ("consumption", stock)
        if device not in devices:
            yield Fault("resource_device_not_in_mode", f"add {shown(device)} to the mode's devices", at)
        if type(amount) is int and type(capacity) is int and amount > capacity > 0:
            yield Fault("consumption_exceeds_capacity", f"draws {amount}, but the device holds {capacity} at most", at)


def _required_sections(lab: dict[str, Any]) -> Iterator[Fault]:
    for section in ("time", "devices", "processes"):
        if section not in lab:
            yield Fault("missing_required_section", f"the section {section!r} is required", (section,), at_key=True)


def _distinct_names(lab: dict[str, Any]) -> Iterator[Fault]:
    """Machines may not share a name. Other things may, but it reads badly."""
    kinds: dict[str, str] = {}
    for kind in _MACHINE_KINDS:
        for index, entry in entries(lab.get(f"{kind}s")):
            if is_identifier(name := entry.get("id", "")) and kinds.setdefault(name, kind) != kind:
                message = f"{shown(name)} is already a {kinds[name]}; each machine needs a name of its own"
                yield Fault("machine_id_conflict", message, (f"{kind}s", index, "id"))
    coincidences: dict[str, str] = {}
    for kind, section in (("spot", "spots"), ("resource", "resources")):
        for _, device in entries(lab.get("devices")):
            for name in _texts(device.get(section)):
                if kinds.setdefault(name, kind) != kind:
                    coincidences[name] = f"{shown(name)} names both a {kinds[name]} and a {kind}"
    yield from (Fault("cross_kind_id_coincidence", message, is_warning=True) for message in coincidences.values())


def _texts(value: Any) -> list[str]:
    return [item for item in value if type(item) is str] if isinstance(value, list | dict) else []
