"""The one kernel that Python calls."""

from __future__ import annotations

from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from numba import njit

from ofp_greedy.beam.kernels import OPTIONS, levels
from ofp_greedy.beam.kernels.ranking import Guide
from ofp_greedy.beam.kernels.state import State
from ofp_greedy.beam.kernels.tables import Tables
from ofp_greedy.beam.kernels.tree import Tree


@cache
def dispatcher() -> Any:
    """Numba's callable for `levels.advance`. Raises `RuntimeError` if Numba has no folder to keep compiled code in."""
    sources = sorted(Path(__file__).parent.glob("*.py"))
    digest = sha256(b"".join(source.read_bytes() for source in sources)).digest()[:4]
    version = int.from_bytes(digest, "big")

    def advance(tables: Tables, state: State, guide: Guide, tree: Tree, steps: int) -> bool:
        # Numba's cache watches only this file, but it is keyed by the values that the function closes over.
        return version >= 0 and levels.advance(tables, state, guide, tree, steps)

    return njit(nogil=True, cache=True, **OPTIONS)(advance)
