"""A v0 workflow, read and then expanded to steps, arcs and precedences."""

from ofplang.schedule.workflow.expander import MAX_STEPS
from ofplang.schedule.workflow.expanding import expand
from ofplang.schedule.workflow.reading import Workflow, read_workflow
from ofplang.schedule.workflow.work import BOUNDARY, Arc, End, NodePath, Port, Signature, Step, StepId, Work, path_text

__all__ = [
    "BOUNDARY", "MAX_STEPS", "Arc", "End", "NodePath", "Port", "Signature", "Step", "StepId", "Work", "Workflow",
    "expand", "path_text", "read_workflow",
]  # fmt: skip
