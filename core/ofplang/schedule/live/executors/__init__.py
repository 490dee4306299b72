"""What carries out a run's work. A package announces an executor with `ofp_schedule_executors`."""

from ofplang.schedule.contract import Setting
from ofplang.schedule.live.executors.contract import Assignment, Executor, ExecutorType, Report, StepReport, hookimpl

__all__ = ["Assignment", "Executor", "ExecutorType", "Report", "Setting", "StepReport", "hookimpl"]
