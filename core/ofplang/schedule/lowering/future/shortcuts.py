"""Where a gate may stand apart from the spot that its Object leaves: wherever that is quicker than the direct route."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product

from ofplang.schedule.lowering.lab import Lab
from ofplang.schedule.model import SpotId
from ofplang.schedule.workflow import Work

_MOST_WAYS = 1000
"""Among so many bays, none is worth the search."""


def working_spots(work: Work, lab: Lab) -> frozenset[SpotId]:
    """Those of any step that the job may have."""
    processes = work.possible_signatures
    offers = (offer for process in processes for offer in lab.environment.processes.get(process, ()))
    return frozenset(
        lab.spot_ids[spot] for one in offers for spot in (*one.input_spots.values(), *one.output_spots.values())
    )


def shortcuts(
    origins: Iterable[SpotId], destinations: Iterable[SpotId], among: frozenset[SpotId], lab: Lab
) -> frozenset[SpotId]:
    def is_quicker(origin: SpotId, stop: SpotId, destination: SpotId) -> bool:
        direct, first, second = map(lab.routes.get, [(origin, destination), (origin, stop), (stop, destination)])
        return bool(direct and first and second and first[0].duration + second[0].duration < direct[0].duration)

    starts, ends = set(origins), set(destinations)
    ways = product(starts, among, ends) if len(starts) * len(among) * len(ends) <= _MOST_WAYS else ()
    return frozenset(way[1] for way in ways if is_quicker(*way))
