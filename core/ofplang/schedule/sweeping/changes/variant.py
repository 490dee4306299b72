"""The inputs of one combination, while they are being changed."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import count, islice
from typing import Any

from ofplang.schedule.documents import Data, copy_plain
from ofplang.schedule.documents.environment_schema import SIDES
from ofplang.schedule.documents.limits import MAX_ROUTES

MAX_MODES = 100_000


class CannotChange(Exception):
    """Its text is the reason why the combination has no plan."""


class Variant:
    """Its own copy of a checked environment and document, with no short forms."""

    def __init__(self, lab: Data, document: Data) -> None:
        self.lab: Data = copy_plain(lab)
        self.document: Data = copy_plain(document)
        self.copies: dict[str, list[str]] = {}
        """For each machine whose number is varied, itself and its copies."""
        self._forget_earlier_plan()

    def device(self, name: str) -> Data:
        devices: list[Data] = self.lab["devices"]
        for device in devices:
            if device["id"] == name:
                return device
        raise CannotChange(f"the laboratory has no device {name}")

    def spots_of(self, device: str) -> list[str]:
        return [f"{device}.{bay}" for bay in self.device(device).get("spots", ())]

    def spots_in_document(self, device: str) -> set[str]:
        """Those on which something starts, ends, stands or has stood."""
        return set(self.spots_of(device)).intersection(texts_in(self.document))

    def modes(self) -> Iterator[Data]:
        return (mode for process in self.lab["processes"].values() for mode in process["modes"])

    def set_routes(self, routes: Iterable[Data]) -> None:
        self.lab["transports"] = _at_most(MAX_ROUTES, routes, "routes")

    def change_modes(self, change: Callable[[Data], Iterable[Data]]) -> None:
        """`change` gives the modes of a process. One that is left with none can no longer be run."""
        processes = self.lab["processes"]
        for name, process in list(processes.items()):
            process["modes"] = _at_most(MAX_MODES, change(process), f"modes of {name}")
            if not process["modes"]:
                del processes[name]

    def _forget_earlier_plan(self) -> None:
        """Its promises were made for the laboratory as it is, and would hold the variants to different terms."""
        self.document.pop("meta", None)
        self.document["activities"] = [
            activity for activity in self.document["activities"] if activity.get("status", "pending") != "pending"
        ]
        for job in self.document.get("jobs", ()):
            job.pop("bound", None)
            job.pop("fingerprint", None)


def copy_names(name: str, taken: Collection[str]) -> Iterator[str]:
    """`reader_2`, `reader_3` and so on."""
    return (copy for number in count(2) if (copy := f"{name}_{number}") not in taken)


def spots_of_mode(mode: Data) -> set[str]:
    return {spot for side in SIDES for spot in mode.get(side, {}).values()}


def with_spots(mode: Data, replacements: dict[str, str]) -> Data:
    sides = {
        side: {port: replacements.get(spot, spot) for port, spot in mode[side].items()}
        for side in SIDES
        if side in mode
    }
    return mode | sides


def with_new_ids(modes: Iterable[Data], existing: list[Data]) -> Iterator[Data]:
    """For modes that are to follow the existing ones. One with no id goes by its position, as before."""
    taken = {mode["id"] for mode in existing if "id" in mode}
    unused: dict[str, Iterator[str]] = {}
    for mode in modes:
        if "id" in mode:
            name = next(unused.setdefault(mode["id"], copy_names(mode["id"], taken)))
            taken.add(name)
            yield mode | {"id": name}
        else:
            yield mode


def texts_in(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for part in data.values() if isinstance(data, dict) else data:
            yield from texts_in(part)


def _at_most(limit: int, rows: Iterable[Data], what: str) -> list[Data]:
    """Each is copied, so that no two share a part that a later change might alter."""
    kept = [copy_plain(row) for row in islice(rows, limit + 1)]
    if len(kept) > limit:
        raise CannotChange(f"the laboratory would have more than {limit:,} {what}")
    return kept
