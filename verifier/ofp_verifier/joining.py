"""Joins the sections into which gates split an arc, so that the rules can follow an Object from step to step."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ofp_verifier.question import Data, NodePath

GATE = "@out"
AT_GATE = "at gate"
"""Marks a joined leg that ends at a gate, and the relay that stands for the gate. No file can have this key."""

Placed = tuple[int, Data]
"""An entry, after its position in `activities`."""
Section = list[Placed]
"""The legs and relays of one arc as the file has it, in order."""


class Joined(NamedTuple):
    entries: list[Placed]
    ways: list[list[Placed]]
    """The legs of each joined arc as the file has them, hand-offs too."""


def join(activities: Sequence[Data]) -> Joined:
    """Moves out of a gate that nothing leads to stay as they are."""
    entries: list[Placed] = []
    first: dict[str, Section] = defaultdict(list)
    out_of: dict[tuple[str | None, NodePath], Section] = defaultdict(list)
    for position, entry in enumerate(activities):
        arc = entry.get("arc")
        if arc and GATE in arc["from"]["node"]:
            out_of[entry.get("job"), tuple(arc["from"]["node"])].append((position, entry))
        elif arc and GATE in arc["to"]["node"]:
            first[repr((entry.get("job"), *map(arc["from"].get, ("node", "port", "index"))))].append((position, entry))
        else:
            entries.append((position, entry))
    ways = []
    for section in first.values():
        way: list[Placed] = []
        while section:
            way += sorted(section, key=lambda placed: placed[1].get("seq", 0))
            last = way[-1][1]
            section = out_of.pop((last.get("job"), tuple(last["arc"]["to"]["node"])), [])
        ways.append([placed for placed in way if placed[1]["kind"] == "transport"])
        entries += _on_one_arc(way, _hand_offs(ways[-1]))
    return Joined([*entries, *(placed for section in out_of.values() for placed in section)], ways)


def _ends_at_gate(entry: Data) -> bool:
    return GATE in entry["arc"]["to"]["node"]


def _hand_offs(legs: list[Placed]) -> set[int]:
    """The positions of the legs that only take an Object into a gate where it is, or out of one where it is wanted.

    One that has failed, is running or is the last to be cancelled says more than that.
    """
    found: set[int] = set()
    statuses = [leg.get("status", "pending") for _, leg in legs]
    is_in_gate = False
    for (position, leg), status, following in zip(legs, statuses, [*statuses[1:], None], strict=False):
        stays = leg["from_spot"] == leg["to_spot"] and (is_in_gate or _ends_at_gate(leg))
        if stays and status in ("pending", "completed", following):
            found.add(position)
        else:
            is_in_gate = _ends_at_gate(leg)
    return found


def _on_one_arc(way: list[Placed], hand_offs: set[int]) -> Iterator[Placed]:
    """Numbers the entries anew. Those that shared a `seq` still do."""
    arc = {"from": way[0][1]["arc"]["from"], "to": way[-1][1]["arc"]["to"]}
    seq, before = 0, None
    for number, (position, entry) in enumerate(way):
        beside = {other for other, _ in way[max(number - 1, 0) : number + 2]}
        if position in hand_offs or (entry["kind"] == "relay" and beside & hand_offs):
            continue
        if before and (before["arc"], before.get("seq", 0)) != (entry["arc"], entry.get("seq", 0)):
            seq += 2
            if before["kind"] == entry["kind"] == "transport" and _ends_at_gate(before):
                stop = {"kind": "relay", "start": before["end"], "spot": before["to_spot"], AT_GATE: True}
                yield position, {**stop, "job": entry.get("job"), "arc": arc, "seq": seq - 1}
        yield position, {**entry, "arc": arc, "seq": seq, AT_GATE: _ends_at_gate(entry)}
        before = entry
