"""Saying why an Object cannot get where it is needed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NoReturn

from ofplang.schedule.diagnostics import Refused
from ofplang.schedule.documents.node_paths import pattern_of
from ofplang.schedule.lowering.findings import Findings, of_job
from ofplang.schedule.lowering.future.chains import Chains
from ofplang.schedule.lowering.lab import Lab
from ofplang.schedule.lowering.past.log import describe
from ofplang.schedule.lowering.roster import ArcId, JobRun
from ofplang.schedule.model import SpotId
from ofplang.schedule.phrases import listed
from ofplang.schedule.workflow import path_text

_CODE = "arc_unreachable"


def report_unreachable(
    run: JobRun,
    index: ArcId,
    origins: Sequence[SpotId],
    destinations: Sequence[SpotId],
    lab: Lab,
    chains: Chains,
    findings: Findings,
) -> None:
    source, target, name = run.work.arcs[index]
    like = run.file, pattern_of(source.node), source.port, pattern_of(target.node), target.port
    if findings.repeats(_CODE, like):
        return
    here, there = ([lab.spot_names[spot] for spot in spots] for spots in (origins, destinations))
    giver = f"{path_text(source.node)} leaves it" if source.node else "it starts"
    giver = "its last move leaves it" if index in run.legs else giver
    taker = f"{path_text(target.node)} needs it" if target.node else "it must be delivered"
    transporter = next(iter(lab.environment.transporters), "null")
    row = f"{{transporter: {transporter}, from: {here[0]}, to: {there[0]}, duration: ...}}"
    legs = chains.fewest_legs(origins, destinations)
    detour = f"--max-transport-legs {legs} would take it by way of other spots, or " if legs else ""
    message = (
        f"no route takes {name}{of_job(run.id)} from {listed(here, 'or')}, where {giver}, "
        f"to {listed(there, 'or')}, where {taker}: {detour}add a row such as `{row}` to `transports`"
    )
    source_file = lab.environment.source
    path = next(((key,) for key in ("transports", "x-routes") if key in source_file.data), ())
    findings.error(_CODE, message, path, source=source_file, like=like)


def report_lost(run: JobRun, index: ArcId, spot: str | None, findings: Findings) -> NoReturn:
    """History leaves an Object on a spot that the environment lacks, or does not say where."""
    arc = run.work.arcs[index]
    record = run.legs[index][-1] if index in run.legs else run.started[arc.source.step]
    if spot is None:
        message = f"{describe(record)} does not say where it leaves {arc.source.port}: add that to its `output_spots`"
    else:
        message = (
            f"{describe(record)} leaves {arc.object} on {spot}, which the environment does not have: "
            "keep the spot, and a route from it, until the Object has left"
        )
    findings.error(_CODE, message, record.path)
    raise Refused(findings.all())
