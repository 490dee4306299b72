"""More or fewer plates in a job."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from ofplang.schedule.documents import Data, Interface, NodePath, copy_plain
from ofplang.schedule.documents.names import device_of
from ofplang.schedule.documents.node_paths import pattern_of, pattern_steps
from ofplang.schedule.sweeping.changes.variant import CannotChange, Variant, texts_in
from ofplang.schedule.workflow import Work
from ofplang.schedule.workflow.work import path_text


class PlateCount(NamedTuple):
    job: str | None
    present: int
    """How many the document has. Each list of the job that is so long has an element for each plate."""
    nodes: frozenset[NodePath]
    """The nodes that repeat once for each plate, with `*` for the indices in their paths."""

    @classmethod
    def of(cls, job: str | None, interface: Interface | None, work: Work) -> PlateCount | None:
        """The plates are the input called `plates`, or else the longest list. None if no list comes in."""
        inputs = interface.inputs if interface else {}
        lengths = {port: len(spots) for port, spots in inputs.items() if isinstance(spots, list) and spots}
        if not lengths:
            return None
        port = "plates" if "plates" in lengths else max(lengths, key=lengths.__getitem__)
        return cls(job, lengths[port], _nodes_by_plate(work.whole or work, port))

    def apply(self, variant: Variant, number: int) -> None:
        document = variant.document
        owner = next(job for job in document["jobs"] if job["id"] == self.job) if self.job else document
        if number < self.present:
            self._remove_plates(document, owner, number)
        elif number > self.present:
            self._add_plates(variant, owner, number)
        if number != self.present:
            owner.pop("x-barcodes", None)
        for values in owner.get("x-values", {}).values():
            if isinstance(values, list) and len(values) == self.present:
                values[:] = [copy_plain(values[min(index, self.present - 1)]) for index in range(number)]
        for entry in owner.get("expansion", {}).get("lengths", ()):
            if not entry["node"] and "index" not in entry and entry["length"] == self.present:
                entry["length"] = number

    def _remove_plates(self, document: Data, owner: Data, number: int) -> None:
        """The last ones go, and with them whatever names one by its number."""

        def is_gone(path: NodePath) -> bool:
            place = self._place_of_plate(path)
            return place is not None and int(path[place]) >= number

        def concerns(entry: Data) -> bool:
            return entry.get("job") == self.job or len(document.get("jobs", ())) == 1

        steps = (activity for activity in document["activities"] if "node" in activity and concerns(activity))
        if begun := next((step for step in steps if is_gone(tuple(step["node"]))), None):
            raise CannotChange(f"the history has the step {path_text(begun['node'])}, so its plate cannot be left out")
        for spots in self._lists(owner):
            del spots[number:]
        for entries in _decisions(owner):
            entries[:] = [entry for entry in entries if not is_gone(tuple(entry["node"]))]
        document["x-skipped"] = [
            skip for skip in document.get("x-skipped", ()) if not (concerns(skip) and is_gone(tuple(skip["node"])))
        ]
        document["x-gaps"] = [
            gap
            for gap in document.get("x-gaps", ())
            if not (concerns(gap) and any(is_gone(pattern_steps(gap[end])) for end in ("from", "to") if end in gap))
        ]

    def _add_plates(self, variant: Variant, owner: Data, number: int) -> None:
        """Each is like the last plate: it starts and ends on the same devices, and takes the same branches."""
        bays = _FreeBays(variant, owner)
        lists = self._lists(owner)
        for _ in range(self.present, number):
            chosen: dict[str, str] = {}
            for spots in lists:
                spots.append(bays.like(spots[self.present - 1], chosen))
        for entries in _decisions(owner):
            entries += [further for entry in entries for further in self._for_further_plates(entry, number)]
        for item in list(owner.get("x-assume", ())):
            further = self._for_further_plates({"node": list(pattern_steps(item["node"]))}, number)
            owner["x-assume"] += [item | {"node": path_text(one["node"])} for one in further]

    def _for_further_plates(self, entry: Data, number: int) -> Iterator[Data]:
        place = self._place_of_plate(tuple(entry["node"]))
        if place is not None and entry["node"][place] == self.present - 1:
            for index in range(self.present, number):
                further = copy_plain(entry)
                further["node"][place] = index
                yield further

    def _lists(self, owner: Data) -> list[list[Any]]:
        """Those with an element for each plate."""
        bindings = (binding for side in ("inputs", "outputs") for binding in owner["interface"].get(side, {}).values())
        return [spots for spots in bindings if isinstance(spots, list) and len(spots) == self.present]

    def _place_of_plate(self, path: NodePath) -> int | None:
        """Where in a path the number of a plate stands."""
        indices = (place for place, part in enumerate(path) if isinstance(part, int))
        return next((place for place in indices if pattern_of(path[:place]) in self.nodes), None)


class _FreeBays:
    """Hands out the bays on which further plates start and end."""

    def __init__(self, variant: Variant, owner: Data) -> None:
        self._variant = variant
        document = variant.document
        others = [job.get("interface") for job in document.get("jobs", ()) if job is not owner]
        self._of_other_jobs = set(texts_in(others))
        self._taken = set(texts_in([owner["interface"], document.get("occupied")]))
        self._free: dict[str, Iterator[str]] = {}

    def like(self, binding: Any, chosen: dict[str, str]) -> Any:
        """A binding of the same shape on the same devices. `chosen` lets a plate end on the bay where it started."""
        if isinstance(binding, list):
            return [self.like(element, chosen) for element in binding]
        if binding not in chosen:
            chosen[binding] = self._take(binding)
        return chosen[binding]

    def _take(self, model: str) -> str:
        device = device_of(model)
        free = self._free.setdefault(device, self._free_bays(device, model in self._of_other_jobs))
        if spot := next(free, None):
            return spot
        raise CannotChange(f"{device} has too few free bays for so many plates; vary {device}.bays too")

    def _free_bays(self, device: str, may_share: bool) -> Iterator[str]:
        """Jobs that share bays already, one after the other, may share more."""
        copies = self._variant.copies.get(device, [device])
        spots = [spot for copy in copies for spot in self._variant.spots_of(copy) if spot not in self._taken]
        yield from (spot for spot in spots if spot not in self._of_other_jobs)
        if may_share:
            yield from (spot for spot in spots if spot in self._of_other_jobs)


def _decisions(owner: Data) -> list[list[Data]]:
    expansion = owner.get("expansion", {})
    return [expansion[key] for key in ("lengths", "arms", "loops") if key in expansion]


def _nodes_by_plate(work: Work, port: str) -> frozenset[NodePath]:
    """Those in which each plate meets only the repeat that has its own number."""
    own: set[NodePath] = set()
    others: set[NodePath] = set()
    for arc in work.arcs:
        if arc.object.startswith(f"{port}["):
            path = arc.target.node
            for place, part in enumerate(path):
                if isinstance(part, int):
                    (own if arc.object.startswith(f"{port}[{part}]") else others).add(pattern_of(path[:place]))
    return frozenset(own - others)
