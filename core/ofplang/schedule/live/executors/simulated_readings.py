"""The readings that a simulated step reports: drawn from a seed, or chosen by a person."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from random import Random
from typing import Any, NamedTuple

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import Data, Entry, did_you_mean, shown
from ofplang.schedule.live.state.step_data import signature_of
from ofplang.schedule.workflow import Port
from ofplang.schedule.workflow.port_values import data_ports, faults_of_values, with_booleans

EVEN_CHANCE = 0.5
LONGEST_LIST = 3
LARGEST_NUMBER = 100


class ChosenReadings(NamedTuple):
    """Both are by a port's name, or by a pattern for `JOB/STEP.PORT`. The first that matches counts."""

    chances: Mapping[str, float] = {}
    """That a Bool is true."""
    values: Mapping[str, list[Any]] = {}
    """One for each round or plate, by the last index in the step's path. The last value is for all the rest."""

    def of_step(self, seed: str, work: str, activity: Entry, ports: Mapping[str, Port]) -> Data:
        """The lists of one step are equally long, as a traversal may run through several of them."""
        index = next((part for part in reversed(activity["node"]) if isinstance(part, int)), 0)
        length = Random(f"{seed} length").randint(0, LONGEST_LIST)
        readings = {}
        for name, port in ports.items():
            if values := _matching(self.values, work, name, None):
                readings[name] = with_booleans(values[min(index, len(values) - 1)], port)
            else:
                chance = _matching(self.chances, work, name, EVEN_CHANCE)
                readings[name] = drawn(port, f"{seed} {name}", chance, {(): length} if port.depth else {})
        return readings

    def check(self, workflows: Iterable[Data]) -> None:
        """Raises `UsageError` unless each name is that of an output, which can take what is given for it."""
        outputs = _data_outputs(workflows) if self.chances or self.values else {}
        for name, chance in self.chances.items():
            if not any(port.is_boolean for port in _ports_named(name, outputs)):
                raise UsageError(f"{shown(name)} is not a Bool, so give it values and not a chance")
            if type(chance) not in (int, float) or not 0 <= chance <= 1:
                raise UsageError(f"the chance of {shown(name)} must be a number from 0 to 1, not {shown(chance)}")
        for name, values in self.values.items():
            ports = _ports_named(name, outputs)
            if not isinstance(values, list) or not values:
                raise UsageError(f"the values of {shown(name)} must be a list of one or more, not {shown(values)}")
            for value in values:
                if all(faults := [_fault(value, port) for port in ports]):
                    raise UsageError(f"the values of {shown(name)} must each be one reading: {faults[0]}")


def drawn(port: Port, seed: str, chance: float = EVEN_CHANCE, fixed: Mapping[tuple[int, ...], int] = {}) -> Any:
    """`fixed` has the truth of some Bools and the length of some lists, by their places within the value."""
    random = Random(seed)

    def value_at(place: tuple[int, ...]) -> Any:
        if len(place) < port.depth:
            reached = (other[len(place)] + 1 for other in fixed if other[: len(place)] == place and other != place)
            length = fixed.get(place, max([random.randint(0, LONGEST_LIST), *reached]))
            return [value_at((*place, index)) for index in range(length)]
        if port.is_boolean:
            return bool(fixed.get(place, random.random() < chance))
        if port.type == "Float":
            return round(random.uniform(0, LARGEST_NUMBER), 2)
        number = random.randint(0, LARGEST_NUMBER)
        return number if port.type == "Int" else f"simulated {number}"

    return value_at(())


def _matching(by_name: Mapping[str, Any], work: str, port: str, default: Any) -> Any:
    found = (value for name, value in by_name.items() if name == port or fnmatchcase(f"{work}.{port}", name))
    return next(found, default)


def _data_outputs(workflows: Iterable[Data]) -> dict[str, list[Port]]:
    outputs: dict[str, list[Port]] = {}
    for workflow in workflows:
        for process in (name for name, stated in workflow["processes"].items() if "body" not in stated):
            for name, port in data_ports(signature_of(process, workflow).outputs).items():
                outputs.setdefault(name, []).append(port)
    return outputs


def _ports_named(name: object, outputs: Mapping[str, list[Port]]) -> list[Port]:
    port = str(name).rpartition(".")[2]
    if not isinstance(name, str) or port not in outputs:
        raise UsageError(f"no step has a reading named {shown(port)}{did_you_mean(port, outputs)}")
    return outputs[port]


def _fault(value: Any, port: Port) -> str | None:
    faults = faults_of_values({"": with_booleans(value, port)}, {"": port}, "output")
    return next((fault.message for fault in faults), None)
