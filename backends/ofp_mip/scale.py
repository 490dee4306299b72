"""The scale of time that keeps a model's numbers small."""

from __future__ import annotations

from math import gcd
from typing import NamedTuple

from ofplang.schedule.analysis.paths import heads
from ofplang.schedule.model import FOREVER
from ofplang.schedule.network import Network


class Scale(NamedTuple):
    """A model counts ticks of `unit` from `origin`."""

    origin: int
    unit: int

    def tick(self, time: int) -> int:
        return (time - self.origin) // self.unit

    def time(self, tick: int) -> int:
        return self.origin + tick * self.unit

    def ticks(self, duration: int) -> int:
        return duration // self.unit


def coarsest_scale(network: Network) -> Scale:
    """The longest tick that some optimal solution keeps to."""
    if network.instant_handovers():
        # What takes no time must be over one unit of time before a fixed event takes its place.
        return Scale(network.now, 1)
    if network.spreads or _may_share_a_miss(network):
        # Lags that share a delay equally keep to no tick.
        return Scale(network.now, 1)
    options = [option for choice in {event.choice for event in network.events} for option in choice.options]
    lengths = {option.duration for option in options}
    lengths.update(use.length for option in options for use in option.uses)
    lengths.update(lag.length for lag in (*network.min_lags, *network.max_lags) if lag.since is not None)
    times = set(heads(network))
    times.update(lag.length for lag in network.max_lags if lag.since is None and lag.soft)
    times.update(lag.length for lag in network.min_lags if lag.since is None)
    for resource in network.resources:
        lengths.update(time for row in (resource.setups.times if resource.setups else ()) for time in row)
        times.update(time for span in resource.busy for time in span if network.now < time < FOREVER)
    return Scale(network.now, gcd(*lengths, *(time - network.now for time in times)) or 1)


def _may_share_a_miss(network: Network) -> bool:
    """The worst miss is least where lags between events share a delay equally."""
    counted = (lag for cost in network.objective if cost.per_worst and cost.cap != 0 for lag in cost.lags)
    return any(network.max_lags[lag].since is not None for lag in counted)
