"""Plan ofplang workflows in an automated laboratory.

Most public names live in `api`. Each is imported when it is first used, so importing the package costs nothing.
"""

# ruff: noqa: F403, F405

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "ERROR", "WARNING", "Cancel", "Diagnostic", "JobInput", "ModelStats", "Outcome", "PhaseStats", "Progress",
    "Refused", "ScheduleReport", "SimulationReport", "SolutionEvent", "SolveStats", "SweepReport", "UsageError",
    "ValidationResult", "derived_holds", "installed_planners", "json_schema", "read_problem", "register_planner",
    "schedule", "schedule_jobs", "simulate", "sweep", "validate_document", "validate_environment", "verify",
]  # fmt: skip

_ABOVE_API = {
    "json_schema": "schemas",
    "SimulationReport": "live.simulation.report",
    "simulate": "live.simulation.calls",
    "SweepReport": "sweeping.report",
    "sweep": "sweeping.calls",
}

if TYPE_CHECKING:
    from ofplang.schedule.api import *
    from ofplang.schedule.live.simulation.calls import simulate
    from ofplang.schedule.live.simulation.report import SimulationReport
    from ofplang.schedule.schemas import json_schema
    from ofplang.schedule.sweeping.calls import sweep
    from ofplang.schedule.sweeping.report import SweepReport
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_ABOVE_API.get(name, 'api')}"), name)

    def __dir__() -> list[str]:
        return __all__
