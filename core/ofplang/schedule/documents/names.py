"""The names that an environment defines, and checks of references to them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from ofplang.schedule.documents.schema import SOUND, Check, Fault, accepts, as_mapping, entries, texts
from ofplang.schedule.documents.spelling import shown
from ofplang.schedule.documents.values import NAME, defined, identifier, qualified, text_like

MACHINE_KINDS = ("device", "transporter", "replenisher")
LONE_JOB = "job1"
"""The name that a run gives to a workflow that came without one."""


class Names:
    """What a file defines, gathered before it is checked, so that one fault does not hide the others."""

    def __init__(self, data: Any) -> None:
        lab = as_mapping(data)
        self.machines = {
            kind: {entry["id"]: entry for _, entry in entries(lab.get(f"{kind}s")) if type(entry.get("id")) is str}
            for kind in MACHINE_KINDS
        }
        self.spots: dict[str, str] = {}
        self.bays: dict[str, list[str]] = {device: [] for device in self.machines["device"]}
        self.capacities: dict[str, Any] = {}
        for _, entry in entries(lab.get("devices")):
            device = entry.get("id")
            if type(device) is str:
                spots = [f"{device}.{name}" for name in texts(entry.get("spots"))]
                self.bays[device] += spots
                self.spots |= dict.fromkeys(spots, device)
                for name, stock in as_mapping(entry.get("resources")).items():
                    self.capacities[f"{device}.{name}"] = as_mapping(stock).get("capacity")

    def machine(self, kind: str) -> Check:
        return defined(kind, self.machines[kind])

    @property
    def spot(self) -> Check:
        return self._part("spot", self.spots)

    @property
    def stock(self) -> Check:
        return self._part("resource", self.capacities)

    @property
    def spot_or_any_bay(self) -> Check:
        @accepts(text_like(rf"^{NAME}\.({NAME}|\*)$", "a spot as device.spot, or device.* for any bay"))
        def check(value: Any) -> Sequence[Fault]:
            if type(value) is str and value in self.spots:
                return SOUND
            if type(value) is str and value.endswith(".*"):
                return self._device_with_bays(value[:-2])
            return self._unknown("spot", value, self.spots)

        return check

    @property
    def place(self) -> Check:
        """A spot, or a whole device with or without `.*`."""
        spot_or_any_bay = self.spot_or_any_bay

        @accepts(text_like(rf"^{NAME}(\.({NAME}|\*))?$", "a device, or a spot as device.spot"))
        def check(value: Any) -> Sequence[Fault]:
            whole_device = type(value) is str and "." not in value
            return self._device_with_bays(value) if whole_device else spot_or_any_bay(value)

        return check

    @property
    def stocked_device(self) -> Check:
        @accepts(identifier.shape)
        def check(value: Any) -> Sequence[Fault]:
            if (faults := self.machine("device")(value)) or self.machines["device"][value].get("resources"):
                return faults
            return [Fault("device_without_resources", f"{shown(value)} has no resources to refill")]

        return check

    def _part(self, part: str, known: Collection[str]) -> Check:
        @accepts(qualified(part).shape)
        def check(value: Any) -> Sequence[Fault]:
            return SOUND if type(value) is str and value in known else self._unknown(part, value, known)

        return check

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


def device_of(name: str) -> str:
    """The device of a spot or a stock, even of one that the environment no longer has."""
    return name.partition(".")[0]
