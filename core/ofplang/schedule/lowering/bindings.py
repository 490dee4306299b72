"""Checks on where the jobs' material starts and ends."""

from __future__ import annotations

from collections.abc import Sequence

from ofplang.schedule.diagnostics import Diagnostic, Severity
from ofplang.schedule.lowering.findings import Findings, of_job
from ofplang.schedule.lowering.lab import Lab
from ofplang.schedule.lowering.roster import Element, JobRun
from ofplang.schedule.workflow import BOUNDARY, End


def check_bindings(runs: Sequence[JobRun], lab: Lab, findings: Findings) -> None:
    for run in runs:
        _check_side(run, "inputs", run.inputs, lab, findings)
        _check_side(run, "outputs", run.outputs, lab, findings)
        _warn_of_unbound_outputs(run, findings)
    _check_shared_inputs(runs, findings)
    _check_shared_outputs(runs, findings)


def _check_side(run: JobRun, side: str, spots: dict[Element, str], lab: Lab, findings: Findings) -> None:
    """Each Object has a spot of its own, which the environment has."""
    taken: dict[str, Element] = {}
    for element, spot in spots.items():
        lab.check_spot(spot, run.binding_path(side, element), findings)
        if (other := taken.setdefault(spot, element)) != element:
            message = f"{_name(other)} and {_name(element)}{of_job(run.id)} are both on {spot}: give each its own spot"
            findings.error("interface_duplicate_spot", message, run.binding_path(side, element), like=(run.id, side))


def _warn_of_unbound_outputs(run: JobRun, findings: Findings) -> None:
    finals = (run.work.arcs[index] for index in run.arcs_into.get(BOUNDARY, ()))
    for port in dict.fromkeys(arc.target.port for arc in finals if run.destination(arc) is None):
        message = (
            f"output {port}{of_job(run.id)} has no spot, so the planner chooses where it comes to rest: "
            "name one under `interface.outputs`"
        )
        code, like = "interface_output_unbound", (run.file, port)
        place = run.interface or run.entry
        if place:
            findings.warn(code, message, place.path, like=like)
        elif not findings.repeats(code, like):
            findings.keep(_at_output(run, port, code, message), like)


def _at_output(run: JobRun, port: str, code: str, message: str) -> Diagnostic:
    if run.workflow is None:
        return Diagnostic(code, message, Severity.WARNING, file=run.file)
    return run.workflow.assembly.warning(code, message, ("processes", run.workflow.processes.entry, "outputs", port))


def _check_shared_inputs(runs: Sequence[JobRun], findings: Findings) -> None:
    """Jobs may share a loading bay only if they are released at different times."""
    latest: dict[str, JobRun] = {}
    for run in sorted(runs, key=lambda run: run.release):
        for element, spot in run.inputs.items():
            other, latest[spot] = latest.get(spot, run), run
            if other is run:
                continue
            path, both = run.binding_path("inputs", element), f"jobs {other.id} and {run.id} both start on {spot}"
            if other.release == run.release:
                message = f"{both} at {run.release}: give one of them another spot or a later `release`"
                findings.error("interface_simultaneous_input_spot", message, path, like=(other.id, run.id))
            else:
                message = f"{both}, so the material of {other.id} must be gone by {run.release}"
                findings.warn("interface_shared_input_spot", message, path, like=spot)


def _check_shared_outputs(runs: Sequence[JobRun], findings: Findings) -> None:
    first: dict[str, JobRun] = {}
    for run in runs:
        ends = (run.work.arcs[index].target for index in run.gone)
        gone = {(end.port, end.index) for end in ends if end.step == BOUNDARY}
        for element, spot in run.outputs.items():
            if element not in gone and (other := first.setdefault(spot, run)) is not run:
                message = (
                    f"jobs {other.id} and {run.id} both deliver to {spot}, and what is delivered stays there: "
                    f"give one of them another spot, or withdraw {other.id} once its output is collected"
                )
                path = run.binding_path("outputs", element)
                findings.error("interface_shared_output_spot", message, path, like=(other.id, run.id))


def _name(element: Element) -> str:
    return str(End(BOUNDARY, (), *element))
