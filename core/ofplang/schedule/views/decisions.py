"""The decisions that a plan has ahead of it, and the work that rests on their assumed outcomes."""

from __future__ import annotations

from typing import NamedTuple

from ofplang.schedule.documents import Entry, NodePath, as_boolean
from ofplang.schedule.documents.node_paths import GATE
from ofplang.schedule.phrases import counted, printable
from ofplang.schedule.views.activities import optional_text
from ofplang.schedule.views.words import path_text, pattern_text


class PlanDecision(NamedTuple):
    time: int
    job: str | None
    node: str
    """The branch, loop or traversal."""
    pattern: str
    outcome: str
    """In words."""
    is_assumed: bool
    step: str
    """The node whose reading decides."""
    port: str


def read_decisions(entries: list[Entry]) -> list[PlanDecision]:
    """In order of time."""
    return sorted(map(_decision, _decision_entries(entries)), key=lambda decision: decision.time)


def _decision_entries(entries: list[Entry]) -> list[Entry]:
    """A plan that was turned into a status still has those that have been made since."""
    decisions = [entry for entry in entries if entry["kind"] == "decision"]
    steps = (entry for entry in entries if entry["kind"] == "processing") if decisions else ()
    done = {(step.get("job"), *step["node"]) for step in steps if step.get("status") == "completed"}
    return [entry for entry in decisions if (entry.get("job"), *entry["condition"]["node"]) not in done]


def _decision(entry: Entry) -> PlanDecision:
    step, port = entry["condition"]["node"], entry["condition"]["port"]
    if GATE in step:
        step, port = step[: step.index(GATE)], str(step[step.index(GATE) + 1])
    return PlanDecision(
        time=entry["start"],
        job=optional_text(entry, "job"),
        node=path_text(entry["node"]),
        pattern=pattern_text(entry["node"]),
        outcome=_outcome(entry),
        is_assumed=bool(as_boolean(entry["assumed"])),
        step=path_text(step),
        port=printable(port),
    )


def _outcome(entry: Entry) -> str:
    if "arm" not in entry:
        return f"runs {counted(entry['length'], 'time')}"
    if entry["arm"] in ("then", "else"):
        return f"takes {entry['arm']}"
    rounds = counted(entry.get("iteration", 0) + 1, "round")
    return f"{'ends' if entry['arm'] == 'exit' else 'goes on'} after {rounds}"


def with_assumed_work(entries: list[Entry]) -> list[Entry]:
    """Adds the `x-assumed` that another tool's plan lacks.

    That is for the steps in an assumed arm or traversal, the moves to and from those, and the moves out of a loop's
    undecided round.
    """
    regions: set[NodePath] = set()
    rounds: set[NodePath] = set()
    for entry in _decision_entries(entries):
        if as_boolean(entry["assumed"]) and "iteration" in entry:
            rounds.add((entry.get("job", ""), *entry["node"], entry["iteration"]))
        elif as_boolean(entry["assumed"]):
            regions.add((entry.get("job", ""), *entry["node"]))

    def is_assumed(entry: Entry) -> bool:
        if entry["kind"] == "processing":
            return bool(regions & _around(entry, entry["node"]))
        if entry["kind"] != "transport":
            return False
        source, target = _around(entry, entry["arc"]["from"]["node"]), _around(entry, entry["arc"]["to"]["node"])
        return bool(regions & (source | target) or rounds & (source - target))

    if not (regions or rounds):
        return entries
    return [entry | {"x-assumed": True} if is_assumed(entry) else entry for entry in entries]


def _around(entry: Entry, node: list[str | int]) -> set[NodePath]:
    """The node and all that it lies within, each after the entry's job."""
    return {(entry.get("job", ""), *node[:depth]) for depth in range(1, len(node) + 1)}
