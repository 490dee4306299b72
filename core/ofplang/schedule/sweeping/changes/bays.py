"""More or fewer bays on a device."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from ofplang.schedule.documents import Data
from ofplang.schedule.documents.bay_modes import batch_size
from ofplang.schedule.documents.environment_schema import SIDES
from ofplang.schedule.documents.names import device_of
from ofplang.schedule.phrases import counted
from ofplang.schedule.sweeping.changes.variant import (
    CannotChange,
    Variant,
    copy_names,
    spots_of_mode,
    with_new_ids,
    with_spots,
)


class BayCount(NamedTuple):
    device: str

    def apply(self, variant: Variant, number: int) -> None:
        surplus = len(variant.spots_of(self.device)) - number
        if surplus > 0:
            _remove_bays(variant, self.device, surplus)
        elif surplus < 0:
            _add_bays(variant, self.device, -surplus)


def _remove_bays(variant: Variant, device: str, number: int) -> None:
    """The last ones that the document does not name."""
    spots, needed = variant.spots_of(device), variant.spots_in_document(device)
    spare = [spot for spot in spots if spot not in needed]
    if len(spare) < number:
        raise CannotChange(f"the document needs {counted(len(needed), 'bay')} of {device}")
    gone = set(spare[-number:])
    variant.device(device)["spots"] = [spot.partition(".")[2] for spot in spots if spot not in gone]
    variant.set_routes(route for route in variant.lab.get("transports", ()) if gone.isdisjoint(_ends(route)))
    variant.change_modes(lambda process: (mode for mode in process["modes"] if gone.isdisjoint(spots_of_mode(mode))))


def _add_bays(variant: Variant, device: str, number: int) -> None:
    """Each is like the last that the device has."""
    bays = variant.device(device)["spots"]
    bays += islice(copy_names(bays[-1], set(bays)), number)
    last, *added = variant.spots_of(device)[-number - 1 :]

    def with_further_modes(process: Data) -> Iterator[Data]:
        modes = process["modes"]
        for position, mode in enumerate(modes):
            if last in spots_of_mode(mode) and batch_size(mode, process) > 1:
                mode.setdefault("x-batch-group", f"mode_{position}")
        return chain(modes, with_new_ids(_MODES.for_further_bays(modes, last, added), modes))

    routes = variant.lab.get("transports", [])
    variant.set_routes(chain(routes, _ROUTES.for_further_bays(routes, last, added)))
    variant.change_modes(with_further_modes)


class _RowKind(NamedTuple):
    """Routes and modes alike are rows that name spots."""

    spots: Callable[[Data], set[str]]
    with_spots: Callable[[Data, dict[str, str]], Data]
    key: Callable[[Data], Hashable]
    """Equal for two rows that say the same of the same spots."""

    def for_further_bays(self, rows: list[Data], last: str, added: list[str]) -> Iterator[Data]:
        """One bay at a time, each from the rows of the bay before it."""
        rows = [row for row in rows if last in self.spots(row)]
        for bay in added:
            rows = self._for_one_bay(rows, last, bay)
            yield from rows
            last = bay

    def _for_one_bay(self, rows: list[Data], last: str, new: str) -> list[Data]:
        """The new bay takes the place of the last, and also of any other that can trade places with the last.

        The second gives the rows that have both the last bay and the new one, such as the moves between them.
        """
        device = device_of(last)
        existing = set(map(self.key, rows))
        further = {}
        for row in rows:
            for bay in sorted(spot for spot in self.spots(row) if device_of(spot) == device):
                if bay == last or self.key(self.with_spots(row, {bay: last, last: bay})) in existing:
                    changed = self.with_spots(row, {bay: new})
                    further[self.key(changed)] = changed
        return list(further.values())


def _ends(route: Data) -> set[str]:
    return {route["from"], route["to"]}


def _with_ends(route: Data, replacements: dict[str, str]) -> Data:
    return route | {end: replacements.get(route[end], route[end]) for end in ("from", "to")}


def _mode_key(mode: Data) -> Hashable:
    spots = {side: sorted(mode.get(side, {}).items()) for side in SIDES}
    return repr(sorted((mode | spots | {"id": None}).items(), key=str))


_ROUTES = _RowKind(_ends, _with_ends, lambda route: (route["transporter"], route["from"], route["to"]))
_MODES = _RowKind(spots_of_mode, with_spots, _mode_key)
