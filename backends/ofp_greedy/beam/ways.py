"""The ways in which events can take place, with what each claims and draws. Like events share theirs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from ofp_greedy.beam.kernels.tables import FOR_GOOD, NONE, USE, ClaimRow, DrawRow, WayRow
from ofplang.schedule.model import UNLIMITED
from ofplang.schedule.network import Choice, Network, Option, ResourceId, StateUse


class Listing(NamedTuple):
    """As in `EventRow`."""

    ways: int
    end_way: int


class Ways:
    def __init__(self, network: Network, numbers: list[int]) -> None:
        self.network, self.numbers = network, numbers
        self.rows: list[WayRow] = []
        self.claims: list[ClaimRow] = []
        self.draws: list[DrawRow] = []
        self.resources: dict[ResourceId, int] = {}
        """Those that can be short of room, each with its row."""
        self.occupied: set[ResourceId] = set()
        self._known: dict[Hashable, Listing] = {}
        self._setups: dict[tuple[ResourceId, int], int] = {}

    def of(self, choice: Choice, target: Choice | None, port: int) -> Listing:
        """The `port` is the event's place among the related events of its target, or else of itself."""
        key = choice, target, port
        if key not in self._known:
            firsts = [len(self.rows)]
            for pairs in _pairs_by_source(choice) if target else [[(p, NONE) for p in range(len(choice.options))]]:
                for place, target_place in pairs:
                    entered = target.options[target_place] if target else None
                    self._add(place, choice.options[place], target_place, entered, port)
                firsts.append(len(self.rows))
            self._known[key] = Listing(len(self.numbers), len(self.rows))
            self.numbers += firsts
        return self._known[key]

    def _add(self, place: int, option: Option, target_place: int, target: Option | None, port: int) -> None:
        """A device is set up for a step before the Object is brought, so a move needs its target's states."""
        first_claim, first_draw = len(self.claims), len(self.draws)
        occupant, target_duration = target or option, target.duration if target else 0
        states = {one.resource: one for one in occupant.states + option.states}
        for resource, length in option.uses:
            if self._can_be_short(resource):
                self.claims.append(ClaimRow(self._row(resource), length, USE, *self._setup(states.get(resource))))
        first_input = len(self.numbers)
        for resource, opener, closer in occupant.occupies:
            if not self._can_be_short(resource):
                continue
            self.occupied.add(resource)
            if opener == port:
                length = option.duration * bool(target) + occupant.duration * bool(closer)
                self.claims.append(ClaimRow(self._row(resource), length, FOR_GOOD if closer is None else closer))
            elif target:
                self.numbers.append(self._row(resource))
        self.draws += map(DrawRow._make, occupant.draws)
        ranges = first_claim, len(self.claims), first_draw, len(self.draws), first_input, len(self.numbers)
        self.rows.append(WayRow(place, option.duration, target_place, target_duration, *ranges))

    def _setup(self, use: StateUse | None) -> tuple[int, int]:
        """As in `ClaimRow`."""
        setups = use and self.network.resources[use.resource].setups
        if not (use and setups) or use.needs is None or use.leaves is None:
            return NONE, NONE
        if (key := (use.resource, use.needs)) not in self._setups:
            *known, unknown = (times[use.needs] for times in setups.times)
            self._setups[key] = len(self.numbers) + 1
            self.numbers += [unknown, *known]
        return self._setups[key], use.leaves

    def _can_be_short(self, resource: ResourceId) -> bool:
        return self.network.resources[resource].capacity < UNLIMITED

    def _row(self, resource: ResourceId) -> int:
        return self.resources.setdefault(resource, len(self.resources))


def _pairs_by_source(move: Choice) -> Iterator[list[tuple[int, int]]]:
    """For each option of the source, the move's options that suit it, each with an option of the target."""
    source, target = move.ties
    leaving, entered = _places_by_key(source.keys), _places_by_key(target.other_keys)
    for key in source.other_keys:
        yield [(place, target_place) for place in leaving[key] for target_place in entered[target.keys[place]]]


def _places_by_key(keys: tuple[Hashable, ...]) -> dict[Hashable, list[int]]:
    places = defaultdict(list)
    for place, key in enumerate(keys):
        places[key].append(place)
    return places
