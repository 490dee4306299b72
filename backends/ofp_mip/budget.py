"""Whether there is time to build a model."""

from __future__ import annotations

from ofplang.schedule.contract import Options
from ofplang.schedule.network import Network

LARGEST = 100_000
"""A model's size is counted in pairs of uses that may meet, and other parts as so many pairs."""
SIZE_A_SECOND = 1_000
"""For each second that is left. A solver gets no further than presolve with more."""
ALWAYS_BUILT = 10_000
_EVENT_SIZE = 10


class TooLarge(Exception):
    """Says why, and what to do about it."""


class Stopped(Exception):
    """Time is up, or the search was cancelled."""


class Budget:
    """For one model of a Network. Raises `TooLarge` as soon as that is known."""

    def __init__(self, network: Network, options: Options, seconds: float) -> None:
        self.options, self.seconds, self.size = options, seconds, 0
        self.allow(sum(_EVENT_SIZE + len(event.choice.options) for event in network.events))

    def checkpoint(self) -> None:
        if self.options.should_stop():
            raise Stopped

    def allow(self, size: int) -> None:
        self.size += size
        if self.size > LARGEST:
            raise TooLarge(f"its size is at least {self.size:,}, and the limit is {LARGEST:,}")
        if self.size > max(ALWAYS_BUILT, SIZE_A_SECOND * self.seconds):
            needed = -(-self.size // SIZE_A_SECOND)
            raise TooLarge(f"one of its size needs at least {needed} s, and {self.seconds:.0f} s were left")
        self.checkpoint()
