"""A bound on the work of searching. A unit of work is about one node visited, or 5 microseconds."""

from collections.abc import Callable

_SPARE_WORK = 100_000
"""What all the attempts for a plan may take beyond their shares, while there is time."""


class Budget:
    """The work of the searches for one plan."""

    def __init__(self, should_stop: Callable[[], bool]) -> None:
        self.should_stop, self.spare = should_stop, _SPARE_WORK
        self.spent = 0
        """All their work, spare or not."""

    def take(self, work: int) -> bool:
        self.spare -= work
        return self.spare > 0 and not self.should_stop()
