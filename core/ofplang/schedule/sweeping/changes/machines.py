"""More or fewer of a device, an arm or a replenisher."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from ofplang.schedule.documents import Data, copy_plain
from ofplang.schedule.phrases import listed
from ofplang.schedule.sweeping.changes.variant import (
    CannotChange,
    Variant,
    copy_names,
    spots_of_mode,
    with_new_ids,
    with_spots,
)

_SECTIONS = ("devices", "transporters", "replenishers")


class MachineCount(NamedTuple):
    machine: str

    def apply(self, variant: Variant, number: int) -> None:
        lab = variant.lab
        if number == 0 and any(device["id"] == self.machine for device in lab["devices"]):
            _check_unused(variant, self.machine)
        taken = {machine["id"] for section in _SECTIONS for machine in lab.get(section, ())}
        names = list(islice(copy_names(self.machine, taken), max(0, number - 1)))
        copies = _Copies(self.machine, [self.machine, *names][:number])
        variant.copies[self.machine] = copies.names

        for section in _SECTIONS:
            lab[section] = list(copies.of_rows(lab.get(section, []), "id"))
        variant.set_routes(copies.of_rows(lab.get("transports", []), "transporter", "from", "to"))
        for arm in lab["transporters"]:
            arm["x-travel"] = list(copies.of_rows(arm.get("x-travel", []), "from", "to"))
        lab["replenishments"] = list(copies.of_rows(lab.get("replenishments", []), "replenisher", "device"))
        variant.change_modes(copies.of_modes)
        _change_document(variant.document, copies)


class _Copies(NamedTuple):
    original: str
    names: list[str]
    """The original comes first, unless there are none."""

    def of(self, name: str | None) -> list[str | None]:
        """What takes the place of a machine, a spot or a stock."""
        machine, dot, part = (name or "").partition(".")
        return [f"{copy}{dot}{part}" for copy in self.names] if machine == self.original else [name]

    def of_rows(self, rows: list[Data], *keys: str) -> Iterator[Data]:
        """A row for each choice of copies, at the keys that may name the machine."""
        for row in rows:
            if "from" in keys and row["from"] == row["to"]:
                continue  # it says nothing, and its copies would be routes that the original lacks
            for names in product(*(self.of(row[key]) for key in keys)):
                yield copy_plain(row) | dict(zip(keys, names, strict=True))

    def of_modes(self, process: Data) -> Iterator[Data]:
        """The copies' modes come last, since a history may know a mode by its position."""
        attended = process.pop("x-attended", None)
        modes = [mode for stated in process["modes"] if (mode := self._with_attendants(stated, attended))]
        on_original = [mode for mode in modes if self.original in mode.get("devices", ())]
        yield from (mode for mode in modes if self.names or self.original not in mode.get("devices", ()))
        yield from with_new_ids((self._on(copy, mode) for copy in self.names[1:] for mode in on_original), modes)

    def _with_attendants(self, mode: Data, of_process: Data | None) -> Data | None:
        """None if nobody is left to attend it."""
        attended = mode.get("x-attended", of_process)
        if attended is None:
            return mode
        stated = attended["by"] if isinstance(attended["by"], list) else [attended["by"]]
        people = [copy for person in stated for copy in self.of(person)]
        return mode | {"x-attended": attended | {"by": people}} if people else None

    def _on(self, copy: str, mode: Data) -> Data:
        def moved(name: str) -> str:
            device, dot, part = name.partition(".")
            return f"{copy}{dot}{part}" if device == self.original else name

        changed = with_spots(mode, {spot: moved(spot) for spot in spots_of_mode(mode)})
        changed["devices"] = [moved(device) for device in mode["devices"]]
        if "consumption" in mode:
            changed["consumption"] = {moved(stock): amount for stock, amount in mode["consumption"].items()}
        return changed


def _check_unused(variant: Variant, device: str) -> None:
    if spots := variant.spots_in_document(device):
        raise CannotChange(f"{device} cannot be taken away, as the document names {listed(sorted(spots))}")


def _change_document(document: Data, copies: _Copies) -> None:
    """Downtime that repeats is a routine, such as a night or a daily wash. Any other befalls one machine alone."""
    for by_machine in (document.get("inventories", {}).get("levels", {}), document.get("x-states", {})):
        if copies.original in by_machine:
            stated = by_machine.pop(copies.original)
            by_machine.update({name: copy_plain(stated) for name in copies.names})
    original_only = copies._replace(names=copies.names[:1])
    document["x-downtime"] = [
        row
        for span in document.get("x-downtime", ())
        for row in (copies if "every" in span else original_only).of_rows([span], "machine")
    ]
    if not copies.names:
        document.get("x-recovering", {}).pop(copies.original, None)
        document["x-no-refills"] = [name for name in document.get("x-no-refills", ()) if name != copies.original]
