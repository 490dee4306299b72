"""From the names and values that a user writes to the combinations of a sweep."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, product
from math import prod
from typing import Any, NamedTuple

from ofplang.schedule.api.case import Case, check_whole
from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import MAX_TIME, Environment, shown
from ofplang.schedule.documents.spelling import closest
from ofplang.schedule.sweeping.changes.bays import BayCount
from ofplang.schedule.sweeping.changes.durations import MachineDuration, ProcessDuration
from ofplang.schedule.sweeping.changes.machines import MachineCount
from ofplang.schedule.sweeping.changes.plates import PlateCount
from ofplang.schedule.sweeping.changes.variant import Variant
from ofplang.schedule.views.clock import Clock

MAX_COMBINATIONS = 1_000
MAX_MACHINES = 20
MAX_BAYS = 1_000
MAX_PLATES = 10_000
MAX_PERCENT = 10_000

Parameter = MachineCount | BayCount | PlateCount | ProcessDuration | MachineDuration
Value = int | str
"""A number, a duration in the laboratory's unit, or a percentage such as `80%`."""

_COUNTS: dict[type, range] = {
    MachineCount: range(MAX_MACHINES + 1),
    BayCount: range(1, MAX_BAYS + 1),
    PlateCount: range(1, MAX_PLATES + 1),
}
_FORMS = "MACHINE, DEVICE.bays, PROCESS.duration, PROCESS.MODE.duration, MACHINE.duration, plates or JOB.plates"


class Change(NamedTuple):
    """One value of one parameter, under the name that the user gave it."""

    name: str
    parameter: Parameter
    value: Value

    @property
    def is_duration(self) -> bool:
        return type(self.parameter) not in _COUNTS

    @property
    def is_plate_count(self) -> bool:
        return isinstance(self.parameter, PlateCount)


Combination = tuple[Change, ...]


def read_combinations(vary: Mapping[str, Iterable[Value]], case: Case) -> list[Combination]:
    """The last name's values change fastest. Raises `UsageError`."""
    if not isinstance(vary, Mapping) or not vary:
        raise UsageError("name at least one thing to vary, with its values, such as reader and [1, 2]")
    known, clock = dict(_parameters(case)), Clock.of(case.environment.unit)
    choices: list[list[Change]] = []
    for name, written in vary.items():
        if name not in known:
            raise UsageError(f"cannot vary {shown(name)}{_advice(name, known, case)}")
        parameter = known[name]
        for earlier, *_ in choices:
            if isinstance(parameter, PlateCount) and earlier.parameter is parameter:
                raise UsageError(f"{earlier.name} and {name} are the same; vary one of them")
        choices.append([Change(name, parameter, value) for value in _read_values(name, parameter, written, clock)])
    _check_size(prod(map(len, choices)))
    return list(product(*choices))


def make_changes(variant: Variant, combination: Combination) -> None:
    """Raises `CannotChange`."""
    for change in sorted(combination, key=_turn):
        value: Any = change.value
        change.parameter.apply(variant, value)


def _check_size(combinations: int) -> None:
    if combinations > MAX_COMBINATIONS:
        raise UsageError(f"a sweep may have {MAX_COMBINATIONS:,} combinations at most; give fewer values")


def _turn(change: Change) -> int:
    """Plates leave before their bays do, copies get the new durations and bays, and further plates need their room."""
    match change.parameter:
        case PlateCount(present=present):
            return 0 if int(change.value) < present else 3
        case BayCount():
            return 1
        case MachineCount():
            return 2
    return 0


def _parameters(case: Case) -> Iterator[tuple[str, Parameter]]:
    """Of two with one name, the later is meant."""
    environment = case.environment
    for machine in (*environment.devices, *environment.transporters, *environment.replenishers):
        yield machine, MachineCount(machine)
        yield f"{machine}.duration", MachineDuration(machine)
    for device in dict.fromkeys(environment.spots.values()):
        yield f"{device}.bays", BayCount(device)
    for process, modes in environment.processes.items():
        yield f"{process}.duration", ProcessDuration(process, tuple(range(len(modes))))
        for mode, positions in _written_modes(environment, process).items():
            yield f"{process}.{mode}.duration", ProcessDuration(process, tuple(positions))
    yield from _plate_counts(case)


def _written_modes(environment: Environment, process: str) -> dict[str, list[int]]:
    """For the id of each mode in the file, the positions of the modes that it stands for."""
    written = environment.source.data["processes"][process]["modes"]
    positions: dict[str, list[int]] = {}
    for position, mode in enumerate(environment.processes[process]):
        place = mode.path[-1]
        positions.setdefault(written[place].get("id", str(place)), []).append(position)
    return positions


def _plate_counts(case: Case) -> Iterator[tuple[str, PlateCount]]:
    if case.document is None:
        return
    interfaces = {None: case.document.interface} | {job.id: job.interface for job in case.document.jobs or ()}
    for job in case.jobs:
        if count := PlateCount.of(job.id, interfaces.get(job.id), job.work):
            if job.id:
                yield f"{job.id}.plates", count
            if len(case.jobs) == 1:
                yield "plates", count


def _advice(name: object, known: Mapping[str, Parameter], case: Case) -> str:
    if f"{name}.duration" in known:
        return f"; did you mean '{name}.duration'?"
    of_jobs = [other for other, parameter in known.items() if isinstance(parameter, PlateCount)]
    if name == "plates" and of_jobs:
        return f": name the job too, as in {of_jobs[0]}"
    if name == "plates" or any(name == f"{job.id}.plates" for job in case.jobs):
        return ": the document's interface.inputs gives it no list of plates"
    guess = _closest_name(str(name), known)
    return f"; did you mean {shown(guess)}?" if guess else f"; write {_FORMS}, with the names that the files use"


def _closest_name(name: str, known: Mapping[str, Parameter]) -> str | None:
    """An ending that is spelt rightly is left out of the comparison, as it would make any two durations look alike."""
    stem, dot, ending = name.rpartition(".")
    by_stem = {other.rpartition(".")[0]: other for other in known if dot and other.endswith(f".{ending}")}
    return by_stem.get(closest(stem, by_stem) or "") if by_stem else closest(name, known)


def _read_values(name: str, parameter: Parameter, written: Iterable[Value], clock: Clock) -> list[Value]:
    is_list = isinstance(written, Iterable) and not isinstance(written, str)
    values = list(islice(written, MAX_COMBINATIONS + 1)) if is_list else []
    if not values:
        raise UsageError(f"give {name} a list of one or more values")
    _check_size(len(values))
    if allowed := _COUNTS.get(type(parameter)):
        return list(dict.fromkeys(_read_count(name, value, allowed) for value in values))
    return list(dict.fromkeys(_read_duration(name, value, clock) for value in values))


def _read_count(name: str, value: Value, allowed: range) -> int:
    number = int(value) if re.fullmatch("[0-9]{1,30}", str(value)) else value
    check_whole(name, number, allowed[0], allowed[-1])
    return int(number)


def _read_duration(name: str, value: Value, clock: Clock) -> Value:
    text = str(value)
    if "%" in text:
        percentage = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]{1,3})?) ?%", text)
        if not percentage or not 0 < float(percentage[1]) <= MAX_PERCENT:
            raise UsageError(
                f"{name}: {shown(text)} is not a percentage above 0 and up to {MAX_PERCENT:,}, such as 80%"
            )
        return f"{percentage[1]}%"
    try:
        duration = clock.read(text)
    except UsageError as error:
        raise UsageError(f"{name}: {error}") from None
    check_whole(name, duration, 0, MAX_TIME)
    return duration
