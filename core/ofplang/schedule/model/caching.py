"""Facts about a Problem are worked out once, however many planners ask."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import TypeVar, cast

from ofplang.schedule.model.problem import Problem

Fact = TypeVar("Fact")


def once_per_problem(compute: Callable[[Problem], Fact]) -> Callable[[Problem], Fact]:
    """Keep the answer on the Problem, as `cached_property` does. Callers must not change it."""
    key = f"{compute.__module__}.{compute.__name__}"

    @wraps(compute)
    def cached(problem: Problem) -> Fact:
        known = vars(problem)
        if key not in known:
            known[key] = compute(problem)
        return cast(Fact, known[key])

    return cached
