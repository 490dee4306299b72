"""`x-parking`: which arcs may park, and on which spots."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping

from ofplang.schedule.lowering.lab import Lab
from ofplang.schedule.lowering.roster import ArcId, JobRun
from ofplang.schedule.model import SpotId
from ofplang.schedule.workflow import BOUNDARY

SpotIds = frozenset[SpotId]


def may_park(run: JobRun, index: ArcId, lab: Lab) -> bool:
    """Not if the arc has brought its Object to a parking spot, or to where its longest wait is already running.

    Parking would not undo that wait, and only the time since the last move would be counted.
    """
    if not lab.parking_spots:
        return False
    if index not in run.legs:
        return True
    spot, target = run.legs[index][-1].destination, run.work.arcs[index].target
    offers = () if target.step == BOUNDARY else lab.environment.processes[run.work.steps[target.step].process]
    is_waiting = any(offer.max_wait is not None and offer.input_spots[target.port] == spot for offer in offers)
    return spot not in lab.parking_spots and not is_waiting


class ParkingSpots:
    """The parking spots that are one move from other spots."""

    def __init__(self, lab: Lab) -> None:
        parking = {lab.spot_ids[name] for name in lab.parking_spots}
        self._after = _grouped(pair for pair in lab.routes if pair[1] in parking)
        self._before = _grouped((destination, origin) for origin, destination in lab.routes if origin in parking)

    def between(self, origins: Iterable[SpotId], destinations: Iterable[SpotId]) -> SpotIds:
        """Those with a route from one of the origins, and a route to one of the destinations."""
        return _union(self._after, origins) & _union(self._before, destinations)


def _grouped(pairs: Iterable[tuple[SpotId, SpotId]]) -> dict[SpotId, SpotIds]:
    """Equal groups are one object, as the bays of a store are mostly next to the same spots."""
    groups: dict[SpotId, set[SpotId]] = defaultdict(set)
    for spot, parking_spot in pairs:
        groups[spot].add(parking_spot)
    shared: dict[SpotIds, SpotIds] = {}
    frozen = ((spot, frozenset(group)) for spot, group in groups.items())
    return {spot: shared.setdefault(group, group) for spot, group in frozen}


def _union(groups: Mapping[SpotId, SpotIds], spots: Iterable[SpotId]) -> SpotIds:
    distinct = {groups[spot] for spot in spots if spot in groups}
    # A lone group is not copied, since every plate's first and last arc asks for one.
    return distinct.pop() if len(distinct) == 1 else frozenset().union(*distinct)
