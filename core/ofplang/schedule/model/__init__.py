"""The solver-neutral model: a Problem in, a Schedule out. Plain frozen data, integer ids and integer times."""

from ofplang.schedule.model.lab import (
    FOREVER,
    STAY_PUT,
    UNLIMITED,
    Machine,
    MachineId,
    RefillOption,
    Repeat,
    Route,
    Span,
    Spot,
    SpotId,
    Stock,
    StockId,
)
from ofplang.schedule.model.limits import Edge, Limit, LimitKind, Moment
from ofplang.schedule.model.problem import Problem, Stage
from ofplang.schedule.model.schedule import UNPLANNED, Refill, Schedule
from ofplang.schedule.model.work import (
    Activity,
    ActivityId,
    Attendance,
    Job,
    JobId,
    Kind,
    Mode,
    Move,
    MoveId,
    ObjectId,
    Precedence,
)

__all__ = [
    "FOREVER", "STAY_PUT", "UNLIMITED", "UNPLANNED", "Activity", "ActivityId", "Attendance", "Edge", "Job", "JobId",
    "Kind", "Limit", "LimitKind", "Machine", "MachineId", "Mode", "Moment", "Move", "MoveId", "ObjectId", "Precedence",
    "Problem", "Refill", "RefillOption", "Repeat", "Route", "Schedule", "Span", "Spot", "SpotId", "Stage", "Stock",
    "StockId",
]  # fmt: skip
