"""What the laboratory can do for each process, checked against the process's ports and numbered."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ofplang.schedule.documents import Environment, ProcessMode, did_you_mean
from ofplang.schedule.documents.names import device_of
from ofplang.schedule.lowering.findings import Findings
from ofplang.schedule.lowering.future.batches import BatchKind
from ofplang.schedule.lowering.lab import Lab
from ofplang.schedule.lowering.roster import JobRun
from ofplang.schedule.model import Attendance, Batch, Mode, RefillOption, State, Stock, StockId
from ofplang.schedule.phrases import listed
from ofplang.schedule.workflow import Port, Signature

Modes = tuple[Mode, ...]


@dataclass(frozen=True, eq=False)
class Capability:
    """A process's modes, as the environment offers them and as the model has them, with its Object ports in order."""

    process: str
    offers: tuple[ProcessMode, ...]
    modes: Modes
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]

    @cached_property
    def mode_ids(self) -> dict[tuple[str, str | None], int]:
        """By the mode's id and its attendant."""
        return {(o.id, o.attended.people[0] if o.attended else None): index for index, o in enumerate(self.offers)}


class Capabilities:
    """Makes each capability when pending work first needs it, and so learns which stocks and states are in use."""

    def __init__(self, lab: Lab, levels: Mapping[str, int], no_refills: Sequence[str]) -> None:
        self._lab = lab
        self._no_refills = no_refills
        self._levels = levels
        self._stock_ids: dict[str, StockId] = {}
        self.state_ids: dict[str, State] = {}
        self._batch_groups: dict[Hashable, int] = {}
        self._made: dict[Hashable, Capability] = {}
        self._shared: dict[Modes, Modes] = {}

    def of(self, process: str, signature: Signature, batch_kind: BatchKind | None = None) -> Capability:
        inputs, outputs = _object_ports(signature.inputs), _object_ports(signature.outputs)
        key = process, inputs, outputs, batch_kind
        if key not in self._made:
            offers = tuple(one for offer in self._lab.environment.processes[process] for one in _by_attendant(offer))
            modes = tuple(self._mode(offer, inputs, outputs) for offer in offers)
            if batch_kind is not None:
                modes = self._with_batches(offers, modes, batch_kind)
            self._made[key] = Capability(process, offers, self.shared(modes), inputs, outputs)
        return self._made[key]

    def leaving_on(self, capability: Capability, spots: Mapping[str, str]) -> Capability:
        """With only the modes that leave Objects on those spots, by port, and let them wait there for good."""
        return self.only(
            capability, lambda offer: offer.max_wait is None and spots.items() <= offer.output_spots.items()
        )

    def only(self, capability: Capability, is_kept: Callable[[ProcessMode], bool]) -> Capability:
        """With only some of its modes, unless that would leave none."""
        kept = [pair for pair in zip(capability.offers, capability.modes, strict=True) if is_kept(pair[0])]
        if len(kept) in (0, len(capability.modes)):
            return capability
        offers, modes = zip(*kept, strict=True)
        return replace(capability, offers=offers, modes=self.shared(modes))

    def shared(self, modes: Modes) -> Modes:
        """The one tuple that stands for all that equal it, so that planners can cache by identity."""
        return self._shared.setdefault(modes, modes)

    def stocks(self) -> tuple[Stock, ...]:
        capacities, machines = self._lab.environment.capacities, self._lab.machine_ids
        return tuple(
            Stock(name, machines[device_of(name)], capacities[name], self._levels[name]) for name in self._stock_ids
        )

    def refill_options(self) -> tuple[RefillOption, ...]:
        devices, machines = set(map(device_of, self._stock_ids)).difference(self._no_refills), self._lab.machine_ids
        return tuple(
            RefillOption(machines[device], machines[replenisher], duration)
            for replenisher, device, duration in self._lab.environment.replenishments
            if device in devices
        )

    def _mode(self, offer: ProcessMode, inputs: Sequence[str], outputs: Sequence[str]) -> Mode:
        spots, stocks = self._lab.spot_ids, self._stock_ids
        draws = offer.consumption.items() if self._levels else ()
        attendance = None
        if offer.attended:
            (person,), duration = offer.attended
            attendance = Attendance(self._lab.machine_ids[person], duration or offer.duration)
        return Mode(
            offer.duration,
            tuple(self._lab.machine_ids[device] for device in offer.devices) if offer.device_access else (),
            tuple(spots[offer.input_spots[port]] for port in inputs),
            tuple(spots[offer.output_spots[port]] for port in outputs),
            tuple((stocks.setdefault(stock, len(stocks)), amount) for stock, amount in draws),
            attendance,
            self._state(offer),
        )

    def _state(self, offer: ProcessMode) -> State | None:
        """A state matters only to a device that has changeovers."""
        changes_over = offer.device_access and not self._lab.environment.changeovers.keys().isdisjoint(offer.devices)
        if offer.state is None or not changes_over:
            return None
        return self.state_ids.setdefault(offer.state, len(self.state_ids))

    def _with_batches(self, offers: Sequence[ProcessMode], modes: Modes, kind: BatchKind) -> Modes:
        """A group is one mode as written, with one attendant. Its steps need spots of their own."""
        groups: dict[Hashable, list[int]] = {}
        for index, (offer, mode) in enumerate(zip(offers, modes, strict=True)):
            if offer.batch > 1 and (mode.machines or mode.attendance):
                groups.setdefault((kind, offer.batch_group, mode.machines, mode.attendance), []).append(index)
        batched = list(modes)
        for key, members in groups.items():
            first = modes[members[0]]
            if len(members) > 1 or not (first.inputs or first.outputs):
                batch = Batch(self._batch_groups.setdefault(key, len(self._batch_groups)), offers[members[0]].batch)
                for index in members:
                    batched[index] = modes[index]._replace(batch=batch)
        return tuple(batched)


def _by_attendant(offer: ProcessMode) -> list[ProcessMode]:
    """The mode once for each person who may attend it."""
    if offer.attended is None:
        return [offer]
    return [offer._replace(attended=offer.attended._replace(people=(person,))) for person in offer.attended.people]


def check_capabilities(runs: Sequence[JobRun], environment: Environment, findings: Findings) -> None:
    """Work still to do has modes, and each mode gives a spot to exactly the Object ports of its process."""
    checked: dict[str, Signature] = {}
    for run in runs:
        for process, signature in run.work.possible_signatures.items():
            if process not in environment.processes:
                _report_missing(run, process, environment, findings)
            elif checked.get(process) != signature:
                checked[process] = signature
                for offer in environment.processes[process]:
                    _check_ports(process, offer, signature, environment, findings)


def _report_missing(run: JobRun, process: str, environment: Environment, findings: Findings) -> None:
    steps = enumerate(run.work.steps)
    settled = run.dropped.union(run.started)
    if not run.stopped and any(step.process == process and index not in settled for index, step in steps):
        unused = (name for name in environment.processes if name not in run.work.signatures)
        message = (
            f"{run.file} runs {process}, but the environment has no modes for it: add it under `processes`"
            f"{did_you_mean(process, unused)}"
        )
        findings.error("no_capability", message, ("processes",), source=environment.source)


def _check_ports(
    process: str, offer: ProcessMode, signature: Signature, environment: Environment, findings: Findings
) -> None:
    def report(code: str, message: str, *path: str) -> None:
        findings.error(code, message, (*offer.path, *path), source=environment.source)

    for side, spots, ports, other_side, others in (
        ("input_spots", offer.input_spots, signature.inputs, "output_spots", signature.outputs),
        ("output_spots", offer.output_spots, signature.outputs, "input_spots", signature.inputs),
    ):
        for port in spots:
            if port not in ports and port in others:
                report("wrong_port_direction", f"port {port} of {process} belongs under `{other_side}`", side, port)
            elif port not in ports:
                report("unknown_process_port", f"{process} has no port {port}{did_you_mean(port, ports)}", side, port)
            elif not ports[port].is_object:
                message = f"port {port} of {process} carries data, which takes no spot: remove it from `{side}`"
                report("pure_data_port_mapped", message, side, port)
        if missing := [port for port in _object_ports(ports) if port not in spots]:
            report(
                "mode_ports_incomplete", f"a mode of {process} has no spot for {listed(missing)}: add it under `{side}`"
            )


def _object_ports(ports: Mapping[str, Port]) -> tuple[str, ...]:
    return tuple(name for name, port in ports.items() if port.is_object)
