"""What breaks no rule, as no plan can change it, but what whoever relies on the results should know."""

from __future__ import annotations

from collections.abc import Iterator

from ofp_verifier.lab import Lab
from ofp_verifier.question import Data
from ofp_verifier.timetable import Timetable
from ofp_verifier.violation import Violation


def cautions(plan: Data, environment: Data) -> Iterator[Violation]:
    """Each completed rest that was shorter than its mode. An instrument may be quick, but an incubation cannot."""
    lab = Lab(environment)
    for step in Timetable(enumerate(plan["activities"]), lab).steps:
        mode = lab.modes.get(step.entry["process"], {}).get(step.entry["mode"])
        if step.status == "completed" and mode and not mode.device_access:
            length = step.end - step.start
            if length < (mode.duration or 0):
                message = f"{step} rested for {length}, where its mode takes {mode.duration}"
                yield Violation("rest_cut_short", message, (step.position,), time=step.end)
