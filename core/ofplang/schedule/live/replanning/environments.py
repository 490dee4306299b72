"""What a run needs of an environment beyond planning: its commands, and how it differs from another."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from ofplang.schedule.diagnostics import Refused
from ofplang.schedule.documents import Data, Entry, Environment, Path, ProcessMode
from ofplang.schedule.documents.extensions import EXTENSIONS
from ofplang.schedule.documents.overruns import LIVE_DEFAULT
from ofplang.schedule.execution import work
from ofplang.schedule.execution.overruns import Overruns
from ofplang.schedule.live.state.plan import Handling
from ofplang.schedule.live.state.run import Workcell

Commands = dict[str, list[str]]
"""By `device ID`, `transporter ID` or `mode ID of PROCESS`."""

_NAMED_AT_MOST = 5
_OUR_KEYS = frozenset(extension.key for extension in EXTENSIONS)


def commands_of(environment: Environment) -> Commands:
    """Raises `Refused` for an `x-command` that is no list of arguments."""
    commands, faults = {}, {}
    for stated in _stated_commands(environment):
        if stated.command is None:
            continue
        if fault := work.command_fault(stated.command):
            faults[stated.path] = environment.source.error("wrong_type", fault, (*stated.path, "x-command"))
        else:
            commands[stated.owner] = [str(word) for word in stated.command]
    if faults:
        raise Refused(faults.values())
    return commands


class _StatedCommand(NamedTuple):
    owner: str
    command: Any
    path: Path


def _stated_commands(environment: Environment) -> Iterator[_StatedCommand]:
    for process, modes in environment.processes.items():
        for mode in modes:
            yield _StatedCommand(_mode(process, mode.id), mode.command, mode.path)
    for name, machine, path in _driven_machines(environment):
        yield _StatedCommand(name, machine.get("x-command"), path)


def _driven_machines(environment: Environment) -> Iterator[tuple[str, Data, Path]]:
    """Each with its name in messages, and its place in the file."""
    for kind in ("device", "transporter"):
        for place, machine in enumerate(environment.plain.get(f"{kind}s", ())):
            yield f"{kind} {machine['id']}", machine, (f"{kind}s", place)


def handling_in(environment: Environment) -> Callable[[Entry], Handling]:
    """A mode's or a machine's own `x-timeout` wins over the environment's."""
    commands, timeout = commands_of(environment), environment.plain.get("x-timeout")
    known: dict[str, Handling] = {}
    for process, mode, extensions in _modes_with_their_keys(environment):
        name = _mode(process, mode.id)
        known[name] = Handling(commands.get(name), mode.timeout or timeout, mode.retries, extensions=extensions)
    for name, machine, _ in _driven_machines(environment):
        known[name] = Handling(commands.get(name), machine.get("x-timeout", timeout))
    overruns = Overruns(environment, LIVE_DEFAULT)

    def handling_of(entry: Entry) -> Handling:
        handling = known.get(_owner_of(entry)) or Handling(timeout=timeout)
        return handling._replace(overrun=overruns.of(entry).of(work.duration_of(entry)))

    return handling_of


def _modes_with_their_keys(environment: Environment) -> Iterator[tuple[str, ProcessMode, Data]]:
    """Our own `x-` keys are left out: a command may hold a password, and an activity repeats what a driver needs."""
    for process, modes in environment.processes.items():
        common = environment.plain["processes"][process]
        for mode, own in zip(modes, common["modes"], strict=True):
            keys = (common | own).items()
            yield process, mode, {key: value for key, value in keys if key.startswith("x-") and key not in _OUR_KEYS}


def _owner_of(entry: Entry) -> str:
    if entry["kind"] == work.STEP:
        return _mode(entry["process"], entry["mode"])
    if entry["kind"] == work.CHANGEOVER:
        return f"device {entry['machine']}"
    return f"transporter {entry.get('transporter') or entry.get('machine')}"


def workcell_of(environment: Environment) -> Data:
    """The fields of its `Workcell`, for an event."""
    travel: Data = {}
    for arm, times in environment.travel.items():
        for (origin, destination), time in times.items():
            travel.setdefault(arm, {}).setdefault(origin, {})[destination] = time
    changeovers = {device: list(map(list, rows)) for device, rows in environment.changeovers.items()}
    hours = {machine: list(lines) for machine, lines in environment.hours.items()}
    return Workcell(changeovers, travel, hours)._asdict()


def differences(old: Environment, new: Environment) -> list[str]:
    return [line for before, after in zip(_parts(old), _parts(new), strict=True) for line in _compare(before, after)]


def _compare(old: Mapping[str, object], new: Mapping[str, object]) -> Iterator[str]:
    groups = {
        "added": [name for name in new if name not in old],
        "removed": [name for name in old if name not in new],
        "changed": [name for name in new if name in old and new[name] != old[name]],
    }
    for verb, names in groups.items():
        yield from (f"{verb} {name}" for name in names[:_NAMED_AT_MOST])
        if len(names) > _NAMED_AT_MOST:
            yield f"{verb} {len(names) - _NAMED_AT_MOST} more like it"


def _parts(lab: Environment) -> list[Mapping[str, object]]:
    return [
        {key: lab.plain[key] for key in ("x-overrun", "x-timeout") if key in lab.plain},
        {name: _without_parts(machine) for name, machine, _ in _driven_machines(lab)},
        dict.fromkeys(f"spot {name}" for name in lab.spots),
        {f"stock {name}": capacity for name, capacity in lab.capacities.items()},
        {f"replenisher {name}": lab.hours.get(name) for name in lab.replenishers},
        {f"refill of {row.device} by {row.replenisher}": row for row in lab.replenishments},
        {f"route {row.origin} to {row.destination} by {row.transporter or 'itself'}": row for row in lab.transports},
        {
            _mode(process, mode.id): (mode._replace(path=()), extensions)
            for process, mode, extensions in _modes_with_their_keys(lab)
        },
    ]


def _mode(process: str, mode: str) -> str:
    return f"mode {mode} of {process}"


def _without_parts(machine: Data) -> Data:
    """Its spots and stocks are compared one by one."""
    return {key: value for key, value in machine.items() if key not in ("spots", "resources")}
