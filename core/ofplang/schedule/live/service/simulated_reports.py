"""A simulator's report, with readings that the workflow can go on with."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from ofplang.schedule.documents import Data
from ofplang.schedule.execution.work import job_of
from ofplang.schedule.live.executors import Report, StepReport
from ofplang.schedule.live.executors.contract import Forecaster
from ofplang.schedule.live.executors.simulated_readings import drawn
from ofplang.schedule.live.replanning.expanding import work_with
from ofplang.schedule.live.state.readings import output_ports
from ofplang.schedule.live.state.run import Attempt, State
from ofplang.schedule.workflow import Port, Work
from ofplang.schedule.workflow.port_values import data_ports
from ofplang.schedule.workflow.regions import Reading


def simulated_reports(simulator: Forecaster, forecast: Report, attempt: Attempt, state: State) -> Iterator[Report]:
    """Each is for when the one before it has been refused, as when a list must be as long as another."""
    steps = [state.attempts[key] for key in attempt.steps_together]
    ports = {step.key: data_ports(output_ports(step.entry, state)) for step in steps}
    if not (forecast.ok and any(ports.values())):
        yield forecast
        return
    chosen = {step.key: simulator.readings(step.key, step.number, step.entry, ports[step.key]) for step in steps}
    yield _with_readings(forecast, chosen)
    works = {job: work_with({}, job, state) for job in set(map(job_of, ports))}
    for expected in (_required_lengths, _assumed_outcomes):
        for step in steps:
            chosen[step.key] |= _as_expected(step, ports[step.key], expected(works[job_of(step.key)]))
        yield _with_readings(forecast, chosen)
    yield Report(False, "the simulator found no readings with which the workflow can go on")


def _as_expected(step: Attempt, ports: Mapping[str, Port], expected: Mapping[Reading, int]) -> Data:
    by_port: dict[str, dict[tuple[int, ...], int]] = {}
    for (node, port, element), value in expected.items():
        if list(node) == step.entry["node"]:
            by_port.setdefault(port, {})[element] = value
    return {port: drawn(ports[port], f"{step.key} {port}", fixed=fixed) for port, fixed in by_port.items()}


def _required_lengths(work: Work) -> Mapping[Reading, int]:
    return work.required_lengths


def _assumed_outcomes(work: Work) -> Mapping[Reading, int]:
    decisions = work.regions.decisions if work.regions else ()
    return {**{decision.reading: decision.outcome for decision in decisions}, **work.required_lengths}


def _with_readings(report: Report, by_step: dict[str, Data]) -> Report:
    return replace(report, batch={key: StepReport(outputs) for key, outputs in by_step.items()})
