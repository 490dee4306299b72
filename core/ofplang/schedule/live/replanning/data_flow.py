"""What a plan must say of data, so that the service need not expand a workflow: who reads what, and what is needed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ofplang.schedule.documents import Data
from ofplang.schedule.documents.names import LONE_JOB
from ofplang.schedule.execution.work import Key, step_key
from ofplang.schedule.live.state.plan import Plan
from ofplang.schedule.live.state.run import RunSettings, State
from ofplang.schedule.lowering.roster import JobRun
from ofplang.schedule.phrases import listed
from ofplang.schedule.workflow import NodePath, Port, Work, Workflow
from ofplang.schedule.workflow.port_values import data_ports
from ofplang.schedule.workflow.values import Array, Given, Made, Value

Output = tuple[NodePath, str]
"""A step and one of its ports."""


def with_data_flow(plan: Plan, runs: Iterable[JobRun], settings: RunSettings) -> Plan:
    tasks = dict(plan.tasks)
    needed: dict[Key, dict[str, str]] = {}
    for run in runs:
        job, sources = run.id or LONE_JOB, _Sources(run.id or LONE_JOB)
        for node, values in run.work.reads.items():
            if task := tasks.get(step_key(job, node)):
                tasks[task.key] = task._replace(sources={port: sources.of(value) for port, value in values.items()})
        for node, port in sorted(_needed(run, settings), key=lambda output: output[1]):
            if port in (outputs := _outputs(run.work, node)):
                needed.setdefault(step_key(job, node), {})[port] = str(outputs[port])
    return plan._replace(tasks=tasks, needed=needed)


def without_bulky_readings(state: State) -> State:
    """A plate reader's lists would take up most of a replan's time, so those that no work needs are left out of it."""
    trimmed = {}
    for key, attempt in state.attempts.items():
        if bulky := [port for port, value in attempt.outputs.items() if isinstance(value, list | dict)]:
            kept = {
                port: value for port, value in attempt.outputs.items() if port not in bulky or port in attempt.needed
            }
            trimmed[key] = attempt._replace(outputs=kept)
    return state._replace(attempts=state.attempts.update(trimmed))


def needed_if_skipped(work: Work, step: NodePath, settings: RunSettings) -> list[str]:
    """The ports of a step that a person must give values for. An Array that is collected can do without an element."""
    needed = _deciding(work)
    if not settings.allow_missing_readings:
        reads = [work.reads[node] for node, _ in work.steps if node in work.reads]
        whole = (value for values in reads for value in values.values() if isinstance(value, Made))
        needed |= {(value.node, value.port) for value in whole} | _read_by_other_outcomes(work)
    return sorted(port for node, port in needed if node == step and port in _outputs(work, node))


def values_not_given(job: Data, workflow: Workflow) -> Iterator[str]:
    """A driver may know such a value itself, so this is only a warning."""
    inputs = workflow.processes.signatures[workflow.processes.entry].inputs
    if missing := [name for name in data_ports(inputs) if name not in job.get("x-values", ())]:
        yield f"job {job['id']} has no x-values for {listed(missing)}, so its drivers are given none"


def readings_required(work: Work, settings: RunSettings) -> Iterator[str]:
    """Told at the start, as a driver that reports none would otherwise be refused only with plates under way."""
    passed_on = set() if settings.allow_missing_readings else _read(work.reads.values()) - _deciding(work)
    names = {
        f"{port} of {work.steps[work.step_ids[node]].process}" for node, port in passed_on if node in work.step_ids
    }
    if names:
        advice = "if your drivers cannot, create the run with --allow-missing-readings"
        yield f"reports must give {listed(sorted(names))}, as later steps take that; {advice}"


class _Sources:
    """Writes values as `inputs_from` takes them, and a list only once however many steps read it."""

    def __init__(self, job: str) -> None:
        self._job = job
        self._lists: dict[int, list[Any]] = {}

    def of(self, value: Value) -> Any:
        if isinstance(value, Given):
            return {"port": value.port, "element": value.element}
        if isinstance(value, Made):
            return {"work": step_key(self._job, value.node), "port": value.port, "element": value.element}
        if not isinstance(value, Array):
            return {"value": value}
        if id(value) not in self._lists:
            self._lists[id(value)] = list(map(self.of, value))
        return self._lists[id(value)]


def _needed(run: JobRun, settings: RunSettings) -> set[Output]:
    work = run.work
    if settings.allow_missing_readings or not (work.reads or work.outcomes):
        return _deciding(work)
    readers = (step.path for index, step in enumerate(work.steps) if index not in run.dropped)
    read = _read(work.reads[node] for node in readers if node in work.reads)
    return _deciding(work) | read | _read_by_other_outcomes(work)


def _outputs(work: Work, node: NodePath) -> Mapping[str, Port]:
    """A path that another outcome needs may here have no step, or a step of another process."""
    return work.signatures[work.steps[work.step_ids[node]].process].outputs if node in work.step_ids else {}


def _deciding(work: Work) -> set[Output]:
    return set(work.outcomes.deciding if work.outcomes else ())


def _read_by_other_outcomes(work: Work) -> set[Output]:
    return set(work.outcomes.needed - _read(work.reads.values()) if work.outcomes else ())


def _read(reads: Iterable[Mapping[str, Value]]) -> set[Output]:
    return {(value.node, value.port) for value in _leaves(reads) if isinstance(value, Made)}


def _leaves(reads: Iterable[Mapping[str, Value]]) -> Iterator[Value]:
    waiting, seen = [value for values in reads for value in values.values()], set()
    while waiting:
        value = waiting.pop()
        if not isinstance(value, Array):
            yield value
        elif id(value) not in seen:
            seen.add(id(value))
            waiting += value
