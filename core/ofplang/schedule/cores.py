"""How much of this computer there is to use."""

import os

MOST_WORKERS_BY_DEFAULT = 8
"""Of one search. OR-Tools gives 8 as the least for CP-SAT's full mix of searches, and each worker copies the model."""


def count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_workers() -> int:
    return min(count_cores(), MOST_WORKERS_BY_DEFAULT)
