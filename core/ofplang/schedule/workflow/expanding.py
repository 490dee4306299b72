"""From a workflow, and what a document says of one job, to that job's work."""

from __future__ import annotations

from dataclasses import replace

from ofplang.schedule.documents import Path, Source
from ofplang.schedule.documents.document import Expansion, Interface
from ofplang.schedule.workflow.boundary import Boundary, shape
from ofplang.schedule.workflow.expander import Expander
from ofplang.schedule.workflow.faults import Faults
from ofplang.schedule.workflow.known import Known
from ofplang.schedule.workflow.reading import Workflow
from ofplang.schedule.workflow.work import BOUNDARY, Work


def expand(
    workflow: Workflow,
    interface: Interface | None = None,
    expansion: Expansion | None = None,
    document: Source | None = None,
    at: Path = (),
    known: Known | None = None,
) -> Work:
    """Expand a workflow, or raise `Refused`. `at` is where `document` has, or lacks, the two sections."""
    interface = interface or Interface({}, {}, at)
    expansion = expansion or Expansion((), (), (), at)
    known = known or Known()
    # Jobs share their Work if they differ only in their spots, and in where the document says these things.
    sides = (interface.inputs, interface.outputs)
    shapes = [tuple((port, shape(spots)) for port, spots in side.items()) for side in sides]
    kinds = (expansion.lengths, expansion.arms, expansion.loops)
    decided = [tuple(stated._replace(path=()) for stated in kind) for kind in kinds]
    key = (*shapes, *decided, known.meaning)
    if key not in workflow.expanded:
        faults = Faults(workflow.assembly, document, at)
        workflow.expanded[key] = _expand(workflow, interface, expansion, known, faults)
    return workflow.expanded[key]


def _expand(workflow: Workflow, interface: Interface, expansion: Expansion, known: Known, faults: Faults) -> Work:
    processes = workflow.processes
    boundary = Boundary(processes.signatures[processes.entry], ("processes", processes.entry), interface, faults)
    expander = Expander(processes, expansion, known, faults)
    work = expander.run(boundary.entering())
    boundary.check_unbound(expander.varying_outputs)
    faults.refuse_if_any()
    boundary.check_leaving([arc.target for arc in work.arcs if arc.target.step == BOUNDARY])
    faults.refuse_if_any()
    if not (work.regions and work.regions.are_open):
        return work
    from ofplang.schedule.workflow.surveyor import Surveyor  # Start-up time counts.

    surveyor = Surveyor(processes, expansion, known, faults)
    outcomes = surveyor.survey(boundary.entering())
    boundary.check_unbound(surveyor.varying_outputs)
    faults.refuse_if_any()
    return replace(work, outcomes=outcomes)
