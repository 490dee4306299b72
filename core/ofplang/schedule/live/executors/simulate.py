"""An executor that needs no hardware: work takes its planned time, with seeded delays, failures and readings."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from random import Random
from typing import Any

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.documents.parsing import parse
from ofplang.schedule.documents.plain import Unreadable
from ofplang.schedule.execution.overruns import Overruns
from ofplang.schedule.execution.work import duration_of, is_rest
from ofplang.schedule.live.executors import ExecutorType, Report, Setting, hookimpl
from ofplang.schedule.live.executors.contract import Forecast
from ofplang.schedule.live.executors.simulated_readings import ChosenReadings
from ofplang.schedule.workflow import Port

MAX_DELAY = 100


@dataclass(frozen=True)
class Simulator:
    seed: int
    delay: float | Overruns
    """The most that work is late: one share of every duration, or what the environment says of each."""
    failure: float
    fail: Sequence[str] = ()
    chosen: ChosenReadings = ChosenReadings()  # noqa: RUF009

    def forecast(self, work: str, attempt: int, activity: Entry) -> Forecast:
        """An attempt's fate depends on its name alone, so it is the same after a replan or a restart."""
        random = Random(f"{self.seed} {work} {attempt}")
        stretch = 1 + random.random() * self._most_delay(activity)
        is_named = attempt == 1 and any(fnmatchcase(work, pattern) for pattern in self.fail)
        fails = is_named or random.random() < self.failure
        return Forecast(stretch, Report(False, "a simulated failure") if fails else Report(True))

    def readings(self, work: str, attempt: int, activity: Entry, ports: Mapping[str, Port]) -> Data:
        return self.chosen.of_step(f"{self.seed} {work} {attempt}", work, activity, ports)

    def _most_delay(self, activity: Entry) -> float:
        duration = duration_of(activity)
        if is_rest(activity) or not duration:
            return 0
        return self.delay.of(activity).of(duration) / duration if isinstance(self.delay, Overruns) else self.delay


def _number_up_to(most: int) -> Callable[[str], float]:
    def read(text: str) -> float:
        if not 0 <= float(text) <= most:
            raise ValueError(f"it must be from 0 to {most}")
        return float(text)

    return read


def read_yaml(text: str) -> Any:
    """Raises `ValueError`."""
    try:
        return parse(text.encode(errors="replace")).data
    except Unreadable as fault:
        raise ValueError(str(fault)) from None


def _by_reading(text: str) -> Data:
    if not isinstance(given := read_yaml(text), dict):
        raise ValueError("it must be a mapping by port, such as {thin: 0.3} or {thin: [true, false]}")
    return given


def _make(values: Mapping[str, Any]) -> Simulator:
    chosen = ChosenReadings(values["chances"], values["values"])
    return Simulator(values["seed"], values["delay"], values["failure"], values["fail"], chosen)


@hookimpl
def ofp_schedule_executors() -> Iterable[ExecutorType]:
    yield ExecutorType(
        name="simulate",
        summary="lets each piece of work take its planned time",
        make=_make,
        settings=(
            Setting("seed", int, 0, "chooses the delays, failures and readings"),
            Setting("delay", _number_up_to(MAX_DELAY), 0, "work other than a rest takes up to this share longer"),
            Setting("failure", _number_up_to(1), 0, "the chance that an attempt fails"),
            Setting("fail", lambda text: text.split(","), [], "patterns of work whose first attempt fails"),
            Setting("chances", _by_reading, {}, "for each Bool reading, the chance that it is true"),
            Setting("values", _by_reading, {}, "for each reading, its value in each round or for each plate"),
        ),
        simulated=True,
    )
