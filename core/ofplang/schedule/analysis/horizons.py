"""How far ahead an exact planner looks at downtime, which may go on for years."""

from __future__ import annotations

from collections.abc import Iterator

from ofplang.schedule.analysis.paths import network_horizon
from ofplang.schedule.analysis.reduction import count_repeats, seen_until
from ofplang.schedule.model import FOREVER
from ofplang.schedule.network import Network


def count_spans(network: Network, until: int) -> int:
    """How many busy spans and spans of the downtime that repeats start by then."""
    busy = sum(start <= until for resource in network.resources for start, _ in resource.busy)
    return busy + count_repeats(network, until)


def ever_further(network: Network) -> Iterator[int]:
    """Times up to which to look at the downtime, each showing more of it, and the last all that can matter.

    A bound that holds without some of it holds with all of it.
    """
    ahead = 2 * (network_horizon(seen_until(network, network.now)) - network.now) + 1
    horizon, seen = network_horizon(network), None
    while (until := network.now + ahead) < horizon:
        if (count := count_spans(network, until)) != seen:
            yield until
        seen, ahead = count, 4 * ahead
    yield FOREVER
