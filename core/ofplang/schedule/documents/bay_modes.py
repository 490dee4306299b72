"""A mode with `device.*` becomes a mode for each bay."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from ofplang.schedule.documents.environment_schema import SIDES
from ofplang.schedule.documents.limits import MAX_MODE_TEXT
from ofplang.schedule.documents.plain import Data
from ofplang.schedule.documents.schema import Fault
from ofplang.schedule.documents.source import Path
from ofplang.schedule.documents.spelling import shown


class BayChoice(NamedTuple):
    """One bay to choose, and the ports that go on it, each as (side, port)."""

    device: str
    ports: tuple[tuple[str, str], ...]


class ModeExpander:
    """Expands an environment that has passed its schema. What only expanding shows is left in `faults`."""

    def __init__(self, bays: Mapping[str, Sequence[str]]) -> None:
        self.bays = bays
        self.faults: list[Fault] = []
        self._mode_text = 0

    def modes(self, process: str, stated: Data) -> list[tuple[Data, Path]]:
        """The plain modes of a process, each with the place where it is written."""
        written: list[Data] = stated["modes"]
        paths: list[Path] = [("processes", process, "modes", index) for index in range(len(written))]
        self._check_batches(stated, paths)
        if not any(spot[-1] == "*" for mode in written for side in SIDES for spot in mode.get(side, {}).values()):
            return list(zip(written, paths, strict=True))
        modes: dict[str, tuple[Data, Path]] = {}
        unnamed: set[tuple[str, ...]] = set()
        for mode, path in zip(written, paths, strict=True):
            chosen = self._choices(mode, path)
            # A position is no longer an id once modes are added, and is not a valid name either.
            devices = tuple(choice.device for choice in chosen)
            name = mode.get("id", f"mode_{path[-1]}" if not chosen or devices in unnamed else None)
            if name is None:
                unnamed.add(devices)
            if chosen and batch_size(mode, stated) > 1:
                mode = mode | {"x-batch-group": mode.get("x-batch-group", f"mode_{path[-1]}")}
            for plain in self._for_each_bay(mode, name, chosen, path):
                if modes.setdefault(plain["id"], (plain, path))[0] is not plain:
                    message = f"two modes would be called {shown(plain['id'])}; give this one another id"
                    self.faults.append(Fault("duplicate_mode_id", message, path))
                    break
        return list(modes.values())

    def _check_batches(self, process: Data, paths: list[Path]) -> None:
        for mode, path in zip(process["modes"], paths, strict=True):
            if batch_size(mode, process) == 1 or "x-batch-group" in mode:
                continue
            for spot in (spot for side in SIDES for spot in mode.get(side, {}).values() if spot[-1] != "*"):
                message = f"the steps of a batch cannot all be on {spot}; write {spot.partition('.')[0]}.* for any bay"
                self.faults.append(Fault("batch_on_one_spot", message, path, is_warning=True))

    def _choices(self, mode: Data, path: Path) -> list[BayChoice]:
        """A port keeps its bay. So does the one port that comes out of a device under another name."""
        inputs, outputs = (_open_ports(mode.get(side, {})) for side in SIDES)
        choices = []
        for device in sorted(inputs.keys() | outputs.keys()):
            going_in, coming_out = inputs.get(device, set()), outputs.get(device, set())
            choices += [
                BayChoice(device, tuple((side, port) for side in SIDES)) for port in sorted(going_in & coming_out)
            ]
            lone_in = [(SIDES[0], port) for port in sorted(going_in - coming_out)]
            lone_out = [(SIDES[1], port) for port in sorted(coming_out - going_in)]
            if len(lone_in) == len(lone_out) == 1:
                choices.append(BayChoice(device, (*lone_in, *lone_out)))
            elif lone_in and lone_out:
                message = f"cannot tell which port comes out of which bay of {shown(device)}; name the bays"
                self.faults.append(Fault("ambiguous_bay", message, path))
                return []
            else:
                choices += [BayChoice(device, (port,)) for port in lone_in + lone_out]
        return choices

    def _for_each_bay(self, mode: Data, name: str | None, choices: list[BayChoice], path: Path) -> Iterator[Data]:
        if not choices:
            yield {"id": name, **mode}
        if not choices or not self._few_enough_modes(mode, choices, path):
            return
        found = False
        for spots in product(*(self.bays[choice.device] for choice in choices)):
            plain = {"id": "", **mode, **{side: dict(mode[side]) for side in SIDES if side in mode}}
            plain["id"] = "_".join([*filter(None, [name]), *spots]).replace(".", "_")
            for choice, spot in zip(choices, spots, strict=True):
                for side, port in choice.ports:
                    plain[side][port] = spot
            if all(len(set(plain[side].values())) == len(plain[side]) for side in SIDES if side in plain):
                found = True
                yield plain
        if not found:
            self.faults.append(Fault("too_few_bays", "there are not enough bays to give each port its own", path))

    def _few_enough_modes(self, mode: Data, choices: list[BayChoice], path: Path) -> bool:
        was_within = self._mode_text <= MAX_MODE_TEXT
        self._mode_text += len(repr(mode)) * prod(len(self.bays[choice.device]) for choice in choices)
        if was_within and self._mode_text > MAX_MODE_TEXT:
            message = f"device.* stands for more than {MAX_MODE_TEXT // 10**6} MB of modes; name the bays of some ports"
            self.faults.append(Fault("expansion_too_large", message, path))
        return self._mode_text <= MAX_MODE_TEXT


def batch_size(mode: Data, process: Data) -> int:
    size: int = mode["x-batch"] if "x-batch" in mode else process.get("x-batch", 1)
    return size


def _open_ports(ports: Mapping[str, str]) -> dict[str, set[str]]:
    by_device: dict[str, set[str]] = {}
    for port, spot in ports.items():
        if spot.endswith(".*"):
            by_device.setdefault(spot[:-2], set()).add(port)
    return by_device
