"""An environment whose durations and overruns cover what a run has seen."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ofplang.schedule.documents import ChangeoverRow, Data, Path, copy_plain
from ofplang.schedule.documents.changeovers import ChangeoverTimes
from ofplang.schedule.documents.limits import MAX_OVERRUN_PERCENT
from ofplang.schedule.documents.overruns import Overrun, read_overrun
from ofplang.schedule.execution import work
from ofplang.schedule.live.durations.comparing import Seen
from ofplang.schedule.live.durations.samples import DECIMALS
from ofplang.schedule.live.durations.stated import TOP, Stated, StatedDurations, at

ENOUGH_SAMPLES = 5
"""With fewer, a range is only ever widened."""


class _Range(NamedTuple):
    duration: int
    longest: float

    @property
    def overrun(self) -> float:
        return max(0, round(self.longest - self.duration, DECIMALS))


def fitted_environment(durations: StatedDurations, seen: Seen) -> Data:
    """Work that was not seen keeps its duration, and at least its overrun."""
    lab: Data = copy_plain(durations.environment.source.data)
    ranges: dict[Path, list[_Range]] = defaultdict(list)
    fitted: dict[Stated, int] = {}
    for stated in durations.all:
        actual = [sample.actual for sample in seen.get(stated, ())]
        for owner, overrun in stated.overruns.items():
            found = _range_for(actual, _Range(stated.duration, stated.duration + overrun.of(stated.duration)))
            ranges[owner].append(found)
            fitted[stated] = found.duration
    for stated in seen:
        _write_duration(lab, stated, fitted[stated])
    _keep_changeovers_apart(lab, durations, seen, fitted)
    old_overruns = {owner: overrun for stated in seen for owner, overrun in stated.overruns.items()}
    for owner, old in old_overruns.items():
        at(lab, owner)["x-overrun"] = _overrun_for(ranges[owner], old).written
    if TOP in old_overruns and read_overrun(lab) != old_overruns[TOP]:
        _keep_inherited_overruns(lab, durations)
    return lab


def _range_for(actual: Sequence[float], stated: _Range) -> _Range:
    """The next piece of work may be longer than all so far, so the mean distance between the samples is added."""
    if not actual:
        return stated
    duration, longest = max(1, math.floor(min(actual))), max(actual)
    if len(actual) < ENOUGH_SAMPLES:
        return _Range(min(duration, stated.duration), max(longest, stated.longest))
    return _Range(duration, longest + (longest - min(actual)) / (len(actual) - 1))


def _overrun_for(ranges: Sequence[_Range], old: Overrun) -> Overrun:
    """Of the old one, a duration and a percentage, whichever covers them all with the least to spare."""
    ranges = [one for one in ranges if one.duration]
    choices = [Overrun(fixed=math.ceil(max(one.overrun for one in ranges)))]
    percent = math.ceil(max(round(100 * one.overrun / one.duration, 2 * DECIMALS) for one in ranges))
    if percent <= MAX_OVERRUN_PERCENT:
        choices.append(Overrun(percent=percent))
    if all(round(old.of(one.duration), DECIMALS) >= one.overrun for one in ranges):
        choices.insert(0, old)
    return min(choices, key=lambda overrun: sum(overrun.of(one.duration) for one in ranges))


def _write_duration(lab: Data, stated: Stated, duration: int) -> None:
    if duration != stated.duration:
        for path in stated.paths:
            at(lab, path)["duration"] = duration
        for path, row in stated.new_rows:
            at(lab, path[:-1]).setdefault(path[-1], []).append(row | {"duration": duration})


def _keep_changeovers_apart(lab: Data, durations: StatedDurations, seen: Seen, fitted: dict[Stated, int]) -> None:
    """Of two rows that name as much, the longer wins. Where that is now the other, a row names both states."""
    changeovers = {
        (entry["machine"], entry["from"], entry["to"]): fitted[stated]
        for stated, samples in seen.items()
        for entry, _ in samples
        if stated.kind == work.CHANGEOVER and "from" in entry
    }
    for (device, since, until), duration in changeovers.items():
        rows = at(lab, durations.environment.path_of(device))["x-changeovers"]
        times = ChangeoverTimes(ChangeoverRow(row.get("from"), row.get("to"), row["duration"]) for row in rows)
        if times.between(since, until) != duration:
            rows.append({"from": since, "to": until, "duration": duration})


def _keep_inherited_overruns(lab: Data, durations: StatedDurations) -> None:
    """A slow refill or changeover says nothing of the steps and moves that went by the environment's overrun too."""
    old = durations.overruns.general.written
    for transporter in lab.get("transporters", ()):
        transporter.setdefault("x-overrun", old)
    for name, modes in durations.environment.processes.items():
        if any(mode.device_access and "x-overrun" not in at(lab, mode.path) for mode in modes):
            lab["processes"][name].setdefault("x-overrun", old)
