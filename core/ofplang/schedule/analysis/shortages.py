"""Impossibility by counting: too little stock, too few places to rest, no machine, or too little time."""

from __future__ import annotations

from collections import defaultdict, deque

from ofplang.schedule.analysis.crossings import viable_modes
from ofplang.schedule.analysis.earliest import EarliestStarts
from ofplang.schedule.analysis.findings import (
    Culprit,
    Finding,
    activity_name,
    downtime_of,
    limits_conflict,
    object_name,
)
from ofplang.schedule.analysis.hours import work_outside_hours
from ofplang.schedule.analysis.paths import StartLag, common_period, start_lags
from ofplang.schedule.analysis.stocks import least_draws
from ofplang.schedule.analysis.windows import heads_of, least_completions
from ofplang.schedule.model import FOREVER, ActivityId, Edge, JobId, Kind, LimitKind, Problem, SpotId
from ofplang.schedule.model.caching import once_per_problem
from ofplang.schedule.network import EventId, Lag, network_of
from ofplang.schedule.phrases import listed


def shortages(problem: Problem) -> list[Finding]:
    """Every proof here. None of them searches, and the last speaks only if the plainer ones are silent."""
    proofs = (
        exhausted_stocks,
        crowded_outputs,
        machines_out_of_service,
        work_outside_hours,
        hopeless_deadlines,
        hopeless_gaps,
    )
    return [finding for proof in proofs for finding in proof(problem)] or work_between_downtime(problem)


def exhausted_stocks(problem: Problem) -> list[Finding]:
    """The stocks that nothing refills and that hold less than the work must draw."""
    refilled = {option.device for option in problem.refill_options}
    return [
        Finding(
            "stock_cannot_last",
            f"{stock.name} holds {stock.level}, the work left draws at least {needed}, and no replenisher refills "
            f"{problem.machines[stock.device].name}: {'raise its level, or ' * (needed <= stock.capacity)}"
            "add a row to `replenishments`",
            culprit=Culprit("stock", stock.name),
        )
        for index, needed in least_draws(problem).items()
        if (stock := problem.stocks[index]).device not in refilled and needed > stock.level
    ]


def crowded_outputs(problem: Problem) -> list[Finding]:
    """Final outputs that cannot each be given a spot of their own to rest on."""
    places = {
        index: [activity.modes[mode].inputs[0] for mode in modes]
        for index, (activity, modes) in enumerate(zip(problem.activities, viable_modes(problem), strict=True))
        if activity.kind is Kind.DELIVERY and modes
    }
    taken: dict[SpotId, ActivityId] = {}
    for delivery in sorted(places, key=lambda index: len(places[index])):
        if (full := _make_room(delivery, places, taken)) is not None:
            rivals = [index for index, spots in places.items() if full.issuperset(spots)]
            objects = listed(object_name(problem, problem.moves_in[rival][0]) for rival in rivals)
            names = listed(problem.spots[spot].name for spot in sorted(full))
            message = (
                f"{len(rivals)} final outputs ({objects}) can only come to rest on {len(full)} "
                f"spot{'s' * (len(full) != 1)} ({names}): "
                "bind each to a spot of its own in `interface.outputs`, or add routes to more spots"
            )
            return [Finding("final_outputs_crowded", message)]
    return []


def hopeless_deadlines(problem: Problem) -> list[Finding]:
    """Hard deadlines that a job would miss even with the laboratory to itself. Each is said once, of its latest job."""
    deadlines = [limit for limit in problem.limits if limit.until.edge is Edge.JOB_COMPLETION and not limit.soft]
    alone = least_completions(problem) if deadlines else []
    late: dict[str, list[JobId]] = defaultdict(list)
    for limit in deadlines:
        if alone[limit.until.of] > limit.most:
            late[limit.label].append(limit.until.of)
    findings = []
    for label, jobs in late.items():
        latest = max(jobs, key=alone.__getitem__)
        who = f"job {name}" if (name := problem.jobs[latest].name) else "the work"
        message = f"no plan keeps {label}: even with the laboratory to itself, {who} cannot end before {alone[latest]}"
        findings.append(Finding("limits_conflict", message, culprit=Culprit("limit", label)))
    return findings


def hopeless_gaps(problem: Problem) -> list[Finding]:
    """Hard gaps that are shorter than the work between their steps. One plate's copy of each is enough to look at."""
    network = network_of(problem)
    limits = zip(problem.limits, network.max_lags, strict=False)
    gaps = {limit.label: lag for limit, lag in limits if limit.kind is LimitKind.GAP and not (lag.soft or lag.when)}
    findings = []
    for label, lag in gaps.items():
        if (least := least_length(problem, lag)) > lag.length:
            message = f"no plan keeps {label}: what must happen in between takes at least {least}"
            findings.append(Finding("limits_conflict", message, culprit=Culprit("limit", label)))
    return findings


def least_length(problem: Problem, lag: Lag) -> int:
    """The longest path from one end of a lag to the other."""
    if lag.since is None:
        return -FOREVER
    network, heads, onward = network_of(problem), heads_of(problem), _onward_lags(problem)
    (first, from_end), (last, to_end) = divmod(lag.since, 2), divmod(lag.until, 2)
    # Where a minimum may count from the start of the first event, the longer that event takes, the less is left.
    choice = network.events[first].choice
    starts = {first: -from_end * (choice.longest if problem.min_gaps else choice.shortest)}
    queue = deque([first])
    while queue:
        for before, after, gap in onward.get(queue.popleft(), ()):
            if heads[after] <= heads[last] and starts.get(after, -FOREVER) < starts[before] + gap:
                starts[after] = starts[before] + gap
                queue.append(after)
    return starts.get(last, -FOREVER) + to_end * network.events[last].choice.shortest


@once_per_problem
def _onward_lags(problem: Problem) -> dict[EventId, list[StartLag]]:
    onward = defaultdict(list)
    for start_lag in start_lags(network_of(problem)):
        onward[start_lag[0]].append(start_lag)
    return onward


def machines_out_of_service(problem: Problem) -> list[Finding]:
    """Steps whose every mode needs a machine that is down for good."""
    down = {
        index
        for index, machine in enumerate(problem.machines)
        if machine.longest_shift != 0 and any(start <= problem.now and end == FOREVER for start, end in machine.busy)
    }
    blocked: dict[tuple[str, ...], list[ActivityId]] = defaultdict(list)
    for index, activity in enumerate(problem.activities if down else ()):
        options = network_of(problem).events[index].choice.options
        needs = [down.intersection(use.resource for use in option.uses) for option in options]
        if all(needs) and activity.kind is Kind.STEP:
            blocked[tuple(sorted({problem.machines[m].name for machines in needs for m in machines}))].append(index)
    return [
        Finding(
            "infeasible",
            f"{listed(names)} {'is' if len(names) == 1 else 'are'} out of service, and nothing else can run "
            f"{listed((activity_name(problem, step) for step in steps), most=2)}: give the downtime an `end`",
            culprit=Culprit("machine", names[0]),
        )
        for names, steps in blocked.items()
    ]


def work_between_downtime(problem: Problem) -> list[Finding]:
    """Work that hard limits tie together, and that fits nowhere in the downtime that repeats."""
    network = network_of(problem)
    if not common_period(network) or all(lag.soft or lag.since is None for lag in network.max_lags):
        return []
    if (conflict := EarliestStarts(network).conflict) is None:
        return []
    labels = list(dict.fromkeys(problem.limits[place].label for place in conflict.max_lags))
    return [limits_conflict(labels, [downtime_of(problem.machines[machine]) for machine in conflict.resources])]


def _make_room(
    delivery: ActivityId, places: dict[ActivityId, list[SpotId]], taken: dict[SpotId, ActivityId]
) -> set[SpotId] | None:
    """Give it a spot, shifting others along if need be. If that fails, return the spots that they all compete for."""
    reached_from: dict[SpotId, SpotId | None] = dict.fromkeys(places[delivery])
    for spot in (queue := sorted(reached_from, key=taken.__contains__)):
        if spot not in taken:
            while (previous := reached_from[spot]) is not None:
                taken[spot], spot = taken[previous], previous
            taken[spot] = delivery
            return None
        onward = [other for other in places[taken[spot]] if other not in reached_from]
        reached_from.update(dict.fromkeys(onward, spot))
        queue += onward
    return set(reached_from)
