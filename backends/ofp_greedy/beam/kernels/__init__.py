"""The compiled part of the search. It sees only arrays, and no index is checked."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba compiles a kernel anew for each literal that it is given, and for each size of integer. These prevent that.
integer = cast(Callable[[int], int], np.int64)
boolean = cast(Callable[[bool], bool], np.bool_)

OPTIONS: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}
"""Nothing is allocated, so counting references would be wasted time."""
_INTERNAL: dict[str, Any] = {**OPTIONS, "no_cpython_wrapper": True}


def kernel(function: Function) -> Function:
    """It is written into its callers, because passing the tables takes longer than most kernels run."""
    return cast(Function, njit(forceinline=True, **_INTERNAL)(function))


def large_kernel(function: Function) -> Function:
    """It has several callers, and is called by each."""
    return cast(Function, njit(**_INTERNAL)(function))


def outer_kernel(function: Function) -> Function:
    """It is compiled as part of its one caller. On its own, it would have all that it calls optimised once more."""
    return cast(Function, njit(inline="always", **_INTERNAL)(function))
