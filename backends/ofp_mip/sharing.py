"""No resource serves more at once than its capacity."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from ofp_mip.columns import Columns, Interval
from ofp_mip.matrix import ONE, ZERO, Linear, total
from ofp_mip.precedences import Precedences
from ofplang.schedule.model import FOREVER
from ofplang.schedule.network import EventId, Option, ResourceId

Checkpoint = Callable[[], None]
"""Raises if the search is to stop."""


class Claim(NamedTuple):
    """A use, an occupancy or a busy span. If it is `present`, it lasts from one interval's start to another's end."""

    owner: Interval
    opener: Interval
    closer: Interval | None
    """None if it never ends."""
    present: Linear
    earliest: int
    latest: int


class Claims(NamedTuple):
    """Those on one resource, in order of their earliest starts."""

    name: str
    capacity: int
    is_occupied: bool
    claims: list[Claim]

    def pairs(self) -> Iterator[tuple[Claim, Claim]]:
        """The claims whose windows meet or touch."""
        for index, (claim, end) in enumerate(zip(self.claims, self._reaches(), strict=True)):
            for other in self.claims[index + 1 : end]:
                if other.owner is not claim.owner:
                    yield claim, other

    def count_pairs(self) -> int:
        return sum(max(0, end - index - 1) for index, end in enumerate(self._reaches()))

    def _reaches(self) -> list[int]:
        starts = [claim.earliest for claim in self.claims]
        return [bisect_right(starts, claim.latest) for claim in self.claims]


def claims_on_resources(columns: Columns) -> dict[ResourceId, Claims]:
    network, events = columns.network, columns.events
    occupancies: dict[ResourceId, list[Claim]] = defaultdict(list)
    uses: dict[ResourceId, list[Claim]] = defaultdict(list)
    for index, event in enumerate(events):
        for (resource, opener, closer), present in columns.by_key(index, partial(network.occupancies, index)).items():
            ending = None if closer is None else events[closer]
            occupancies[resource].append(claim_of(columns, event, events[opener], ending, present))
        for (resource, length), present in columns.by_key(index, _uses).items():
            interval = event if length is None else _part_of(columns, index, length)
            uses[resource].append(claim_of(columns, event, interval, interval, present))
    return {
        resource: _with_busy_spans(columns, resource, claims, is_occupied=found is occupancies)
        for found in (occupancies, uses)
        for resource, claims in found.items()
    }


def add_exclusion(order: Precedences, resource: Claims, checkpoint: Checkpoint) -> None:
    """Of two claims, one is over before the other starts. An occupancy is closed earlier in the sequence too."""
    for one, other in resource.pairs():
        checkpoint()
        keep_apart(order, one, other, [(one.present, other.present)])
        for closer, opener in ((one.closer, other.opener), (other.closer, one.opener)) if resource.is_occupied else ():
            if closer and (closer, opener) in order.literals:
                order.add_sequence(closer, opener, when=order.literals[closer, opener])


def add_pool_capacity(order: Precedences, pool: Claims, checkpoint: Checkpoint) -> None:
    """Each claim on a pool takes one member, which it has to itself. Those that can never find it full are left out."""
    pairs = []
    rivals: dict[Claim, list[Claim]] = defaultdict(list)
    for one, other in pool.pairs():
        checkpoint()
        if not _are_apart(order, one, other):
            pairs.append((one, other))
            rivals[one].append(other)
            rivals[other].append(one)
    members = _members(order, pool, [claim for claim in rivals if _may_fill(order, rivals[claim], pool.capacity)])
    for one, other in pairs:
        checkpoint()
        if one in members and other in members:
            keep_apart(order, one, other, zip(members[one], members[other], strict=False))


def _uses(option: Option) -> Iterator[tuple[ResourceId, int | None]]:
    """With no length where it is that of the event."""
    for resource, length in option.uses:
        yield resource, None if length == option.duration else length


def _part_of(columns: Columns, index: EventId, length: int) -> Interval:
    event = columns.events[index]
    end = event.start + columns.scale.ticks(length)
    return Interval(f"{event.name}_for{length}", event.start, end, ZERO if length else ONE)


def claim_of(columns: Columns, owner: Interval, opener: Interval, closer: Interval | None, present: Linear) -> Claim:
    latest = columns.matrix.most(closer.end) if closer else FOREVER
    return Claim(owner, opener, closer, present, columns.matrix.least(opener.start), latest)


def _with_busy_spans(columns: Columns, index: ResourceId, claims: list[Claim], *, is_occupied: bool) -> Claims:
    resource, now, scale = columns.network.resources[index], columns.network.now, columns.scale
    name, last = f"resource{index}", max(claim.latest for claim in claims)
    for count, (start, end) in enumerate(resource.busy):
        # A use of no length at `now` is strictly inside a span that began earlier.
        first = scale.tick(max(start, now - 1))
        if end > now and first <= last:
            span = Interval(f"{name}_busy{count}", ONE * first, ONE * scale.tick(end), comes_first=is_occupied)
            claims.append(claim_of(columns, span, span, span if end < FOREVER else None, ONE))
    return Claims(name, resource.capacity, is_occupied, sorted(claims, key=lambda claim: claim.earliest))


def _may_fill(order: Precedences, claims: list[Claim], capacity: int) -> bool:
    """Claims that are known to follow each other take only one member between them."""
    last_of_each_chain: list[Claim] = []
    for claim in claims:
        before = next((last for last in last_of_each_chain if order.known(last.closer, claim.opener) is ONE), None)
        if before:
            last_of_each_chain.remove(before)
        last_of_each_chain.append(claim)
        if len(last_of_each_chain) >= capacity:
            return True
    return False


def _members(order: Precedences, pool: Claims, claims: list[Claim]) -> dict[Claim, list[Linear]]:
    """Whether each claim takes each member. Members are alike, so the n-th claim takes one of the first n."""
    matrix, members = order.matrix, {}
    last_claims: dict[int, Claim] = {}

    def is_free(member: int, claim: Claim) -> bool:
        return member not in last_claims or order.in_start(last_claims[member].closer, claim.opener)

    for index, claim in enumerate(sorted(claims, key=lambda claim: order.place(claim.opener))):
        choices = range(min(index + 1, pool.capacity))
        hint = next((member for member in choices if matrix.hint(claim.present) and is_free(member, claim)), None)
        if hint is not None:
            last_claims[hint] = claim
        members[claim] = [matrix.binary(f"{pool.name}_use{index}_on{member}", member == hint) for member in choices]
        matrix.equal(total(members[claim]), claim.present)
    return members


def _are_apart(order: Precedences, one: Claim, other: Claim) -> bool:
    return ONE in (order.known(one.closer, other.opener), order.known(other.closer, one.opener))


def keep_apart(order: Precedences, one: Claim, other: Claim, meetings: Iterable[tuple[Linear, Linear]]) -> None:
    """If both sides of any meeting hold, one claim is over before the other starts."""
    if _are_apart(order, one, other):
        return
    if order.known(one.closer, other.opener) is None:
        one, other = other, one
    first = order.before(one.closer, other.opener)
    for here, there in meetings:
        both = here + there - 1
        second = order.before(other.closer, one.opener, ONE - first if both.is_always(1) else None)
        order.matrix.at_most(both, first + second)
