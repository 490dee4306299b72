"""What a document's `meta` says of missed limits, and which misses it puts down to rounding."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ofplang.schedule.documents import Data, NodePath
from ofplang.schedule.documents.meta import Miss
from ofplang.schedule.documents.rounding import MOST_ROUNDING, least_miss
from ofplang.schedule.views.activities import optional_text
from ofplang.schedule.views.recovery import meta_entries, node_in


class Rounding(NamedTuple):
    """A live run keeps finer time than its record, whose whole numbers can show a small miss where there was none."""

    most: float
    excused: set[Miss]
    real: set[Miss] | None
    """If the record says only that it is rounded: the misses that are not to be excused."""

    @classmethod
    def of(cls, meta: Data, unit: str | None) -> Rounding:
        excused, real = (set(map(limit_of, read_misses(meta, key))) for key in ("within_rounding", "limits_missed"))
        return cls(MOST_ROUNDING + least_miss(unit or ""), excused, real if meta.get("times_rounded") is True else None)

    def excuses(self, miss: Miss) -> bool:
        if size_of(miss) >= self.most:
            return False
        is_unlisted = self.real is not None and miss.kind != "deadline" and limit_of(miss) not in self.real
        return is_unlisted or limit_of(miss) in self.excused


def read_misses(meta: Data, key: str) -> Iterator[Miss]:
    for entry in meta_entries(meta, key):
        match entry:
            case {"kind": "deadline", "limit": int(limit), "actual": int(actual)} if 0 <= limit < actual:
                yield Miss("deadline", optional_text(entry, "job"), None, (), limit, actual)
            case {"kind": "max_wait" | "gap" | "spread" as kind, "limit": int(limit), "actual": int(actual)}:
                is_missed = actual != limit if kind == "gap" else actual > limit
                if is_missed and limit >= 0:
                    job, plate = optional_text(entry, "job"), optional_text(entry, "object")
                    yield Miss(kind, job, plate, node_in(entry), limit, actual)


def size_of(miss: Miss) -> int:
    return abs(miss.actual - miss.limit)


def limit_of(miss: Miss) -> Miss:
    """What two reports of one miss have in common. A planner may name a gap's plate otherwise, and no spread's step."""
    node: NodePath = () if miss.kind == "spread" else tuple(map(str, miss.node))
    return miss._replace(actual=0, node=node, object=miss.object if miss.kind == "max_wait" else None)
