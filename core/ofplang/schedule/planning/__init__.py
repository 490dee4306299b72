"""The registry of planners, and the pipeline that runs them on a Problem."""

from ofplang.schedule.planning.pipeline import can_plan, check_request, plan
from ofplang.schedule.planning.registry import installed_planners, register_planner

__all__ = ["can_plan", "check_request", "installed_planners", "plan", "register_planner"]
