"""Telling the user of like resources that could not be pooled, where they make the model much larger."""

from __future__ import annotations

from collections.abc import Iterator

from ofplang.schedule.analysis.crossings import crossings
from ofplang.schedule.analysis.equivalence import equivalences, like_devices
from ofplang.schedule.analysis.pools import Pooled
from ofplang.schedule.diagnostics import Diagnostic, warning
from ofplang.schedule.model import Problem
from ofplang.schedule.phrases import listed

_SHARE_WORTH_TELLING = 1 / 4


def unpooled_classes(pooled: Pooled, total: int) -> Iterator[Diagnostic]:
    """`total` is the number of the model's variables."""
    problem, like = pooled.original, equivalences(pooled.original)
    counted = {spot for members in pooled.spot_pools.values() for spot in members}
    classes = [("transporters", set(c.members), set[int]()) for c in like.arms if c.members[0] not in pooled.arm_pools]
    classes += [
        ("spots", set[int](), set(c.members))
        for c in like.spots
        if c.members[0] not in counted and len({problem.spots[spot].device for spot in c.members}) == 1
    ]
    for devices in like_devices(problem):
        if counted.isdisjoint(spots := {i for i, spot in enumerate(problem.spots) if spot.device in devices}):
            classes.append(("devices", set(devices), spots))
    for noun, machines, spots in classes:
        if (count := _choices_among(pooled.problem, machines, spots)) > total * _SHARE_WORTH_TELLING:
            names = [problem.machines[m].name for m in sorted(machines)] or [
                problem.spots[s].name for s in sorted(spots)
            ]
            yield warning(
                "interchangeable_resources",
                f"{len(names)} like {noun} ({listed(names)}) could not be pooled, and choosing among them takes "
                f"{count} of the model's {total} variables, which slows the search",
            )


def _choices_among(problem: Problem, machines: set[int], spots: set[int]) -> int:
    modes = [mode for activity in problem.activities if len(activity.modes) > 1 for mode in activity.modes]
    count = sum(not machines.isdisjoint(m.machines) or not spots.isdisjoint(m.inputs + m.outputs) for m in modes)
    for table in crossings(problem):
        ways = {(origin, destination, route) for origin, destination, routes in table.values() for route in routes}
        if len(ways) > 1:
            count += sum(route.transporter in machines or not spots.isdisjoint(ends) for *ends, route in ways)
    return count
