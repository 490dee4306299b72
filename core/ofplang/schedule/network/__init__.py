"""What a Problem means, stated once: events and their choices, lags, resources, uses, stocks and costs.

`parts` defines the Network, `compiler` has the rules of the laboratory, and `solutions` leads to a Schedule and back.
"""

from ofplang.schedule.network.compiler import network_of, with_refills
from ofplang.schedule.network.parts import (
    Choice,
    Condition,
    Cost,
    Event,
    EventId,
    Lag,
    LagSpread,
    Network,
    Occupancy,
    Option,
    Point,
    Reservoir,
    Resource,
    ResourceId,
    StateUse,
    Tie,
    Use,
    end_of,
    event_at,
    start_of,
)
from ofplang.schedule.network.solutions import Solution, schedule_of, solution_of

__all__ = [
    "Choice", "Condition", "Cost", "Event", "EventId", "Lag", "LagSpread", "Network", "Occupancy", "Option", "Point",
    "Reservoir", "Resource", "ResourceId", "Solution", "StateUse", "Tie", "Use", "end_of", "event_at",
    "network_of", "schedule_of", "solution_of", "start_of", "with_refills",
]  # fmt: skip
