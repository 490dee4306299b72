"""The planned steps that share one run."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence

from ofp_verifier.jobs import Job
from ofp_verifier.lab import Lab, device_of
from ofp_verifier.question import Data
from ofp_verifier.timetable import Step


def find_batches(jobs: Sequence[Job], lab: Lab, is_plain: bool) -> list[list[Step]]:
    """Those with one `x-batched`. A plain plan has none: there, steps that may share a run and start together do."""
    batches: dict[Hashable, list[Step]] = defaultdict(list)
    for job in jobs:
        for step in job.steps:
            if step is None or step.status != "pending":
                continue
            if "x-batched" in step.entry:
                batches[repr(step.entry["x-batched"])].append(step)
            elif is_plain and step.machines and lab.terms_of(step.entry).get("x-batch", 1) > 1:
                batches[step.start, step.entry["process"], tuple(step.machines)].append(step)
    return [batch for batch in batches.values() if len(batch) > 1 or not is_plain]


def apart_from_bays(step: Step, lab: Lab) -> Data:
    """What the modes of the steps of one batch have in common."""
    terms = dict(lab.terms_of(step.entry))
    for side in ("input_spots", "output_spots"):
        terms[side] = {port: device_of(spot) for port, spot in terms.get(side, {}).items()}
    # `device.*` stands for a mode for each bay, and these have one `x-batch-group`.
    return terms | {"id": (step.entry["process"], None if "x-batch-group" in terms else step.entry["mode"])}
