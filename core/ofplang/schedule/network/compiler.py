"""The rules of the laboratory, each stated once, as parts of a Network.

The events are the activities, the moves, the jobs' completions, the makespan and the refills, in that order. The
resources are the machines, the spots and then, if any machine must recover, the readiness of each for a step.
The maximum lags are the Problem's limits, its due times and its promises, in that order.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

from ofplang.schedule.model import (
    COUNTING_STAGES,
    DEADLINE_STAGES,
    PRIORITY_STAGES,
    UNLIMITED,
    WAIT_STAGES,
    Edge,
    Kind,
    LimitKind,
    Machine,
    MachineId,
    Mode,
    Moment,
    Move,
    Problem,
    Route,
    SpotId,
    Stage,
    priority_stages,
)
from ofplang.schedule.model.caching import once_per_problem
from ofplang.schedule.model.crossings import ByModes, Crossing, Crossings, crossings
from ofplang.schedule.network.parts import (
    Choice,
    Condition,
    Cost,
    Event,
    EventId,
    Lag,
    LagSpread,
    Network,
    Occupancy,
    Option,
    Point,
    Reservoir,
    Resource,
    ResourceId,
    StateUse,
    Tie,
    Use,
    end_of,
    start_of,
)

_MILESTONE = Choice("milestone", (Option(0),))
_KINDS_COUNTED: dict[Stage, tuple[LimitKind, ...]] = {
    **dict.fromkeys(WAIT_STAGES, (LimitKind.MAX_WAIT, LimitKind.GAP)),
    **dict.fromkeys(DEADLINE_STAGES, (LimitKind.DEADLINE,)),
    **dict.fromkeys(COUNTING_STAGES, tuple(LimitKind)),
}


@once_per_problem
def network_of(problem: Problem) -> Network:
    """It has no refills yet: `with_refills` adds as many as are wanted."""
    first_completion = len(problem.activities) + len(problem.moves)
    completions = range(first_completion, first_completion + len(problem.jobs))
    events = [*_activities(problem), *_moves(problem)]
    for event, job in zip(completions, problem.jobs, strict=True):
        events.append(Event(f"completion{event - first_completion}", _MILESTONE, (event,), job.reached))
    events.append(Event("last_end", _MILESTONE, (completions.stop,), problem.reached))
    return Network(
        events=events,
        min_lags=[*_workflow_lags(problem), *_completion_lags(problem, events, completions)],
        max_lags=[*_limit_lags(problem), *_due_lags(problem, completions), *_promise_lags(problem, completions)],
        resources=_resources(problem),
        stocks=[Reservoir(stock.capacity, stock.level) for stock in problem.stocks],
        objective=tuple(_costs(problem, completions)),
        now=problem.now,
        completions=completions,
        makespan=completions.stop,
        spreads=list(_spreads(problem)),
    )


def with_refills(problem: Problem, most: Mapping[MachineId, int], least: Mapping[MachineId, int]) -> Network:
    """The Network with events for the `most` refills of each device, of which the `least` must happen."""
    network = network_of(problem)
    events, lags = list(network.events), list(network.min_lags)
    fills: dict[MachineId, range] = {}
    for device in sorted({option.device for option in problem.refill_options}):
        fills[device] = range(len(events), len(events) + most.get(device, 0))
        needed, optional = refill_choice(problem, device), refill_choice(problem, device, is_optional=True)
        for count, event in enumerate(fills[device]):
            choice = needed if count < least.get(device, 0) else optional
            events.append(Event(f"r{device}_{count}", choice, (event,), problem.now))
        lags += [Lag(end_of(earlier), start_of(later)) for earlier, later in pairwise(fills[device])]
        lags += [_if_it_happens(events, event, network.makespan) for event in fills[device]]
    refills = tuple(range(len(network.events), len(events)))
    return replace(
        network,
        events=events,
        min_lags=lags,
        stocks=[Reservoir(s.capacity, s.level, tuple(fills.get(s.device, ()))) for s in problem.stocks],
        objective=tuple(
            cost._replace(events=refills) if cost.stage is Stage.REPLENISHMENT_COUNT else cost
            for cost in network.objective
        ),
    )


def spot_resource(problem: Problem, spot: SpotId) -> ResourceId:
    return len(problem.machines) + spot


def _resources(problem: Problem) -> list[Resource]:
    resources = [Resource(m.name, m.capacity, m.busy, m.repeats, m.setups) for m in problem.machines]
    resources += [Resource(spot.name, spot.capacity, spot.busy) for spot in problem.spots]
    for machine in problem.machines if any(_recovers(problem, m) for m in problem.machines) else ():
        busy = ((problem.now, machine.recovers_until),) if machine.recovers_until > problem.now else ()
        resources.append(Resource(f"{machine.name} ready", busy=busy))
    return resources


def _recovers(problem: Problem, machine: Machine) -> bool:
    return machine.recovery > 0 or machine.recovers_until > problem.now


def _recovery_uses(problem: Problem, mode: Mode) -> Iterator[Use]:
    """A step keeps its machine from the next step until it has recovered. Moves and refills do not need it ready."""
    for machine in mode.machines:
        if _recovers(problem, problem.machines[machine]):
            readiness = len(problem.machines) + len(problem.spots) + machine
            yield Use(readiness, mode.duration + problem.machines[machine].recovery)


def _activities(problem: Problem) -> Iterator[Event]:
    """An activity is related to its moves in and then its moves out. An arrival comes at its time."""
    first_move, moves_in, moves_out = len(problem.activities), problem.moves_in, problem.moves_out
    choices: dict[tuple[int, bool], Choice] = {}
    for index, activity in enumerate(problem.activities):
        is_delivery = activity.kind is Kind.DELIVERY
        choice = choices.get((id(activity.modes), is_delivery))
        if choice is None:
            choice = Choice("mode", tuple(mode_option(problem, mode, is_delivery) for mode in activity.modes))
            choices[id(activity.modes), is_delivery] = choice
        related = index, *[first_move + move for move in moves_in[index] + moves_out[index]]
        yield Event(f"a{index}", choice, related, activity.earliest, activity.kind is Kind.ARRIVAL)


def mode_option(problem: Problem, mode: Mode, is_delivery: bool = False) -> Option:
    """A step holds its machines and its attendant.

    An Object holds its spot from the start of the move in to the end of the move out.
    """
    uses = [Use(machine, mode.duration) for machine in mode.machines]
    uses += _recovery_uses(problem, mode)
    uses += [Use(*mode.attendance)] if mode.attendance else []
    entering = {spot: place for place, spot in enumerate(mode.inputs, 1)}
    leaving = {spot: place for place, spot in enumerate(mode.outputs, 1 + len(mode.inputs))}
    occupies = [
        Occupancy(spot_resource(problem, spot), entering.get(spot, 0), None if is_delivery else leaving.get(spot, 0))
        for spot in entering | leaving
    ]
    states = [StateUse(m, mode.state, mode.state) for m in mode.machines if problem.machines[m].setups]
    return Option(mode.duration, tuple(uses), tuple(occupies), mode.draws, states=tuple(states), batch=mode.batch)


def _moves(problem: Problem) -> Iterator[Event]:
    """A move is related to its source and then its target."""
    choices: dict[tuple[int, bool], Choice] = {}
    routes = _RouteOptions(problem)
    for index, (move, table) in enumerate(zip(problem.moves, crossings(problem), strict=True)):
        choice = choices.get((id(table), move.folds))
        if choice is None:
            choice = choices[id(table), move.folds] = _move_choice(move, table, routes)
        related = len(problem.activities) + index, move.source, move.target
        yield Event(f"m{index}", choice, related, problem.now)


def _move_choice(move: Move, table: Crossings, routes: _RouteOptions) -> Choice:
    """A move's ends agree with the modes there, in their keys."""
    options: list[Option] = []
    left: list[int] = []
    entered: list[int] = []
    firsts: dict[tuple[int, int], int] = {}
    for ends, crossing in table.by_keys.items():
        firsts[ends] = len(options)
        options += routes.of(crossing, move.folds)
        left += ends[:1] * len(crossing.routes)
        entered += ends[1:] * len(crossing.routes)
    ties = Tie(1, tuple(left), table.source.keys), Tie(2, tuple(entered), table.target.keys)
    return Choice("way", tuple(options), ties, ByModes(table.source, table.target, firsts))


class _RouteOptions:
    """Moves between the same devices share their options, as there may be thousands of bays."""

    def __init__(self, problem: Problem) -> None:
        machines = problem.machines
        self._devices = [spot.device if machines[spot.device].capacity < UNLIMITED else None for spot in problem.spots]
        self._travellers = {index for index, machine in enumerate(machines) if machine.setups}
        self._places = [spot.device if self._travellers else 0 for spot in problem.spots]
        self._known: dict[Hashable, list[Option]] = {}

    def of(self, crossing: Crossing, folds: bool) -> list[Option]:
        origin, destination, routes = crossing
        devices = self._devices[origin], self._devices[destination]
        places = self._places[origin], self._places[destination]
        key = devices, places, origin == destination, folds, routes
        options = self._known.get(key)
        if options is None:
            options = self._known[key] = [
                self._with_travel(_route_option(route, devices, origin == destination, folds), *places)
                for route in routes
            ]
        return options

    def _with_travel(self, option: Option, origin: MachineId, destination: MachineId) -> Option:
        """A transporter must be at the device that the Object leaves, and ends up at the one that it enters."""
        arm = option.label.transporter
        return replace(option, states=(StateUse(arm, origin, destination),)) if arm in self._travellers else option


def _route_option(route: Route, devices: tuple[MachineId | None, ...], stays_put: bool, folds: bool) -> Option:
    """A move holds its transporter and the devices at both ends. One that folds and stays put is no move at all."""
    if folds and stays_put:
        return Option(0, happens=False, stays_put=True, label=route)
    held = [machine for machine in dict.fromkeys((route.transporter, *devices)) if machine is not None]
    return Option(route.duration, tuple([Use(m, route.duration) for m in held]), stays_put=stays_put, label=route)


def refill_choice(problem: Problem, device: MachineId, *, is_optional: bool = False) -> Choice:
    """A refill holds its device and its replenisher."""
    options = [Option(0, happens=False)] * is_optional
    for refill in problem.refill_options:
        if refill.device == device:
            uses = Use(device, refill.duration), Use(refill.replenisher, refill.duration)
            options.append(Option(refill.duration, uses, label=refill))
    places = {option.label and option.label.replenisher: place for place, option in enumerate(options)}
    return Choice("by", tuple(options), places=places)


def _workflow_lags(problem: Problem) -> Iterator[Lag]:
    """A move lies between its source and its target, and a step follows those that it waits for."""
    first_move = len(problem.activities)
    for activity, moves in enumerate(problem.moves_in):
        start = start_of(activity)
        for move in moves:
            yield Lag(end_of(problem.moves[move].source), start_of(first_move + move))
            yield Lag(end_of(first_move + move), start)
        for precedence in problem.waits_for[activity]:
            yield Lag(end_of(precedence.before), start, precedence.lag)
        for since, until, least in problem.gaps_into.get(activity, ()):
            yield _lag(problem, since, until, least)


def _completion_lags(problem: Problem, events: list[Event], completions: range) -> Iterator[Lag]:
    """A job is complete once its steps and the moves that complete it are over. The makespan takes in every move."""
    makespan, followed = completions.stop, set()
    for event, move in enumerate(problem.moves, len(problem.activities)):
        target = problem.activities[move.target]
        if target.kind is Kind.STEP or (move.completes and not move.folds):
            followed.add(move.source)
        if target.kind is not Kind.STEP:
            yield _if_it_happens(events, event, completions[target.job] if move.completes else makespan)
    for index, activity in enumerate(problem.activities):
        if activity.kind is Kind.STEP and index not in followed:
            yield Lag(end_of(index), start_of(completions[activity.job]))
    for completion in completions:
        yield Lag(end_of(completion), start_of(makespan))


def _if_it_happens(events: list[Event], event: EventId, later: EventId) -> Lag:
    happening = events[event].choice.happening
    return Lag(end_of(event), start_of(later), when=None if happening is None else Condition(event, happening))


def _lag(problem: Problem, since: Moment | None, until: Moment, length: int) -> Lag:
    return Lag(since and _point(problem, since), _point(problem, until), length)


def _point(problem: Problem, moment: Moment) -> Point:
    edge, event = moment
    if edge is Edge.JOB_COMPLETION:
        return start_of(len(problem.activities) + len(problem.moves) + event)
    if edge is Edge.MOVE_START or edge is Edge.MOVE_END:
        event += len(problem.activities)
    return end_of(event) if edge is Edge.ACTIVITY_END or edge is Edge.MOVE_END else start_of(event)


def _limit_lags(problem: Problem) -> Iterator[Lag]:
    """Longest waits, gaps and deadlines."""
    for _, since, until, most, _, when, soft in problem.limits:
        yield Lag(since and _point(problem, since), _point(problem, until), most, when and Condition(*when), soft)


def _spreads(problem: Problem) -> Iterator[LagSpread]:
    for spread in problem.spreads:
        lags = tuple([_lag(problem, *stretch) for stretch in spread.stretches])
        yield LagSpread(lags, spread.most, spread.settled, spread.soft)


def _due_lags(problem: Problem, completions: range) -> Iterator[Lag]:
    for job, completion in zip(problem.jobs, completions, strict=True):
        if job.due is not None:
            yield Lag(None, start_of(completion), job.due, soft=True)


def _promise_lags(problem: Problem, completions: range) -> Iterator[Lag]:
    for job, completion in zip(problem.jobs, completions, strict=True):
        if job.promise is not None:
            yield Lag(None, start_of(completion), job.promise)


def _costs(problem: Problem, completions: range) -> Iterator[Cost]:
    by_priority = _priority_costs(problem, completions)
    for stage in problem.objective:
        yield next(by_priority) if stage in PRIORITY_STAGES else _cost(problem, stage, completions)


def _priority_costs(problem: Problem, completions: range) -> Iterator[Cost]:
    with_due = (index for index, job in enumerate(problem.jobs) if job.due is not None)
    due_lags = {job: place for place, job in enumerate(with_due, len(problem.limits))}
    for stage, _, jobs in priority_stages(problem.jobs):
        if stage is Stage.LATENESS:
            yield Cost(stage, lags=tuple(due_lags[job] for job in jobs), per_excess=1)
        else:
            yield Cost(stage, times=tuple((start_of(completions[job]), 1) for job in jobs))


def _cost(problem: Problem, stage: Stage, completions: range) -> Cost:
    if stage is Stage.PARKINGS:
        moves = enumerate(problem.moves, len(problem.activities))
        return Cost(stage, events=tuple([event for event, move in moves if may_unpark(problem, move)]))
    counted = {Stage.COMPLETION_TIME_SUM: completions, Stage.MAKESPAN: [completions.stop]}.get(stage, ())
    kinds = _KINDS_COUNTED.get(stage, ())
    return Cost(
        stage,
        times=tuple((start_of(event), 1) for event in counted),
        lags=tuple([place for place, limit in enumerate(problem.limits) if limit.soft and limit.kind in kinds]),
        spreads=tuple(place for place, spread in enumerate(problem.spreads) if spread.soft and LimitKind.GAP in kinds),
        per_worst=int(stage in (Stage.WORST_MISS, Stage.WORST_TARDINESS)),
        per_excess=int(stage in (Stage.TOTAL_MISS, Stage.TOTAL_TARDINESS, Stage.TIME_MISSED)),
        per_miss=int(stage is Stage.LIMITS_MISSED),
    )


def may_unpark(problem: Problem, move: Move) -> bool:
    """A relay's modes that park are listed last."""
    return problem.activities[move.source].modes[-1].parks
