"""An executor that needs no hardware: work takes its planned time, with seeded delays and failures."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from random import Random

from ofplang.schedule.documents import Entry
from ofplang.schedule.execution.overruns import Overruns
from ofplang.schedule.execution.work import duration_of, is_rest
from ofplang.schedule.live.executors import ExecutorType, Report, Setting, hookimpl
from ofplang.schedule.live.executors.contract import Forecast

MAX_DELAY = 100


@dataclass(frozen=True)
class Simulator:
    seed: int
    delay: float | Overruns
    """The most that work is late: one share of every duration, or what the environment says of each."""
    failure: float
    fail: Sequence[str] = ()

    def forecast(self, work: str, attempt: int, activity: Entry) -> Forecast:
        """An attempt's fate depends on its name alone, so it is the same after a replan or a restart."""
        random = Random(f"{self.seed} {work} {attempt}")
        stretch = 1 + random.random() * self._most_delay(activity)
        chosen = attempt == 1 and any(fnmatchcase(work, pattern) for pattern in self.fail)
        fails = chosen or random.random() < self.failure
        return Forecast(stretch, Report(False, "a simulated failure") if fails else Report(True))

    def _most_delay(self, activity: Entry) -> float:
        duration = duration_of(activity)
        if is_rest(activity) or not duration:
            return 0
        return self.delay.of(activity).of(duration) / duration if isinstance(self.delay, Overruns) else self.delay


def _number_up_to(most: int) -> Callable[[str], float]:
    def parse(text: str) -> float:
        if not 0 <= float(text) <= most:
            raise ValueError(f"it must be from 0 to {most}")
        return float(text)

    return parse


@hookimpl
def ofp_schedule_executors() -> Iterable[ExecutorType]:
    yield ExecutorType(
        name="simulate",
        summary="lets each piece of work take its planned time",
        make=lambda values: Simulator(**values),
        settings=(
            Setting("seed", int, 0, "chooses the delays and failures"),
            Setting("delay", _number_up_to(MAX_DELAY), 0, "work other than a rest takes up to this share longer"),
            Setting("failure", _number_up_to(1), 0, "the chance that an attempt fails"),
            Setting("fail", lambda text: text.split(","), [], "patterns of work whose first attempt fails"),
        ),
        simulated=True,
    )
