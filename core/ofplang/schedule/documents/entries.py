"""An entry of a document's `activities`, as plain data. docs/formats.md says which kind has which keys."""

from __future__ import annotations

from typing import Any, TypedDict


class _Port(TypedDict):
    node: list[str | int]
    """Empty at the workflow's boundary."""
    port: str


class EntryPort(_Port, total=False):
    """One end of an arc. `index` picks one element of an Array."""

    index: list[int]


EntryArc = TypedDict("EntryArc", {"from": EntryPort, "to": EntryPort})
EntryAttendant = TypedDict("EntryAttendant", {"id": str, "for": int}, total=False)

Entry = TypedDict(
    "Entry",
    {
        # Every kind
        "kind": str,
        "job": str,
        "status": str,
        "start": int,
        "end": int,
        # A step, and what it repeats of its mode
        "process": str,
        "mode": str,
        "node": list[str | int],
        "devices": list[str],
        "device_access": bool,
        "input_spots": dict[str, str],
        "output_spots": dict[str, str],
        "consumption": dict[str, int],
        "x-max-wait": int,
        "x-state": str,
        "x-batched": int,
        "x-recovers": dict[str, int],
        "x-attendant": EntryAttendant,
        "x-outputs": dict[str, Any],
        # A transport or a relay
        "arc": EntryArc,
        "seq": int,
        "from_spot": str,
        "to_spot": str,
        "transporter": str | None,
        "spot": str,
        "x-object": str,
        "x-by-hand": bool,
        "x-parked": bool,
        # A refill
        "id": str,
        "device": str,
        "replenisher": str,
        "amounts": dict[str, int],
        # A changeover or an arm's empty travel, which `x-setups` lists
        "machine": str,
        "from": str,
        "to": str,
        # A decision, and the work that rests on an assumed one
        "iteration": int,
        "arm": str,
        "length": int,
        "assumed": bool,
        "condition": EntryPort,
        "x-assumed": bool,
        # A reservation, or a live run's loading of a job's inputs
        "spots": list[str],
        # Work that is held up
        "x-blocked": bool,
        "x-cause": str,
        "x-overdue": bool,
    },
    total=False,
)


def as_history(entry: Entry) -> Entry:
    """A copy for work that has begun, or been given up. It no longer rests on an assumption."""
    copy = entry.copy()
    copy.pop("x-assumed", None)
    return copy
