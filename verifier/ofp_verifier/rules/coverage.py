"""The plan holds the work that was asked for, all of it, and nothing else."""

from __future__ import annotations

from collections.abc import Iterator

from ofp_verifier.case import Case
from ofp_verifier.jobs import arc_key
from ofp_verifier.timetable import arc_text, of_job, path_text
from ofp_verifier.violation import Violation, broken


def check_coverage(case: Case) -> Iterator[Violation]:
    """Every step is in the plan once, under its own process, and every arc has a move."""
    for job in case.jobs:
        for (node, process), step in zip(job.work.steps, job.steps, strict=True):
            if step is None:
                yield broken("coverage", f"step {path_text(node)}{of_job(job.id)} is missing")
            elif step.entry["process"] != process:
                yield broken("coverage", f"{step} runs {step.entry['process']}, but the workflow says {process}", step)
        for journey in job.journeys:
            if not journey.legs:
                message = f"nothing moves {journey} {arc_text(arc_key(journey.arc))}"
                yield broken("coverage", message, journey.target, journey.source)
    for first, again in case.repeated:
        yield broken("coverage", f"{again} is in the plan twice", again, first)
    for stray in case.strays:
        yield broken("coverage", f"{stray} is not part of any workflow given", stray)
    with_regions = {job.id for job in case.with_regions}
    for marker in case.planned.markers:
        if marker.job not in with_regions:
            yield broken("coverage", f"{marker} is not part of any workflow given", marker)
