"""The optimum of a tiny Problem, found by trying everything that can happen at every tick of the clock.

It shares nothing with the planners or with `analysis`: it has no pools, no bottlenecks and no orders.
"""

import heapq
from itertools import count, product
from typing import NamedTuple

from ofplang.schedule.model import FOREVER, Edge, Kind, LimitKind, Refill, Schedule, Stage
from tests.profiles import DEPTH


class TooLarge(Exception):
    pass


class Rest(NamedTuple):
    """A machine that needs setups, since its last step or, if it is an arm, its last move."""

    state: int
    free_for: int = 0
    """How long nothing has touched it, and it has not been down."""
    longest: int = 0
    """The most that this has been."""


class State(NamedTuple):
    """A schedule up to `time`, with None for what is undecided."""

    time: int
    starting: bool
    """Something that takes time has started at this instant, so nothing more of no length may happen in it."""
    modes: tuple
    starts: tuple
    routes: tuple
    departures: tuple
    refills: tuple
    levels: tuple
    rests: tuple
    """For each machine, or None if it needs no setups."""


def best_schedule(problem, most_states=5000 if DEPTH else 2200):
    """The values of an optimal schedule, and the schedule, or two Nones. Raises `TooLarge`.

    Few searches that pass the smaller number of states end within the larger.
    """
    return _Search(problem, None).run(most_states)


def can_happen(problem, schedule):
    """Whether the same rules let a run follow that schedule."""
    return _Search(problem, schedule).run(100_000)[1] is not None


def _with(items, index, value):
    return (*items[:index], value, *items[index + 1 :])


class _Search:
    def __init__(self, problem, script):
        self.problem, self.script = problem, script
        spans = [span for thing in (*problem.machines, *problem.spots) for span in thing.busy]
        fixed = [time for span in spans for time in span if time < FOREVER]
        fixed += [activity.earliest for activity in problem.activities]
        fixed += [*script.starts, *script.departures, *(refill.start for refill in script.refills)] if script else []
        self.last_fixed = max([problem.now, *fixed])
        self.recovering = [index for index, m in enumerate(problem.machines) if m.recovery or m.recovers_until]
        self.shortest = [min(mode.duration for mode in activity.modes) for activity in problem.activities]
        self.quickest = [self.least_travel(move) for move in problem.moves]

    def least_travel(self, move):
        pairs = product(*(range(len(self.problem.activities[end].modes)) for end in (move.source, move.target)))
        return min((route.duration for pair in pairs for route in self.problem.routes_for(move, *pair)), default=0)

    def run(self, most_states):
        """Values only grow, so the first complete state to be taken is optimal."""
        problem, ticket, seen = self.problem, count(), set()
        activities, moves = (None,) * len(problem.activities), (None,) * len(problem.moves)
        levels = tuple(stock.level for stock in problem.stocks)
        rests = tuple(machine.setups and Rest(machine.setups.state) for machine in problem.machines)
        first = State(problem.now - 1, False, activities, activities, moves, moves, (), levels, rests)
        queue, found = [], self.tick(first)
        while True:
            for state in map(self.with_arrived, found):
                values, future = self.measure(state)
                if values is not None:
                    heapq.heappush(queue, (values, -next(ticket), future, state))
            while queue and queue[0][2] in seen:
                heapq.heappop(queue)
            if not queue:
                return None, None
            values, _, future, state = heapq.heappop(queue)
            if self.is_complete(state):
                return values, Schedule(**{name: getattr(state, name) for name in Schedule.__dataclass_fields__})
            seen.add(future)
            if len(seen) > most_states:
                raise TooLarge
            taken, held = self.taken_machines(state), self.held_spots(state)
            found = [*self.tick(state), *self.refills(state, taken)]
            found += [*self.steps(state, taken, held), *self.moves(state, taken, held)]
            if self.script:  # a move that needs nothing is in nobody's way, so its turn need not be searched for
                found = [after for after in found if self.adds_padding(state, after)][:1] or found

    def adds_padding(self, before, after):
        moves = zip(self.problem.moves, before.routes, after.routes, strict=True)
        return any(old != new and not self.needs(move, after.modes, new) for move, old, new in moves)

    def mode(self, state, index):
        return self.problem.activities[index].modes[state.modes[index]]

    def end(self, state, index):
        return FOREVER if state.starts[index] is None else state.starts[index] + self.mode(state, index).duration

    def landing(self, state, move):
        return FOREVER if state.routes[move] is None else state.departures[move] + state.routes[move].duration

    def held_spots(self, state):
        held = set()
        for index, move in enumerate(self.problem.moves):
            if state.starts[move.source] is not None and self.landing(state, index) > state.time:
                held.add(self.mode(state, move.source).outputs[move.source_port])
            stays = self.problem.activities[move.target].kind is Kind.DELIVERY
            if state.routes[index] is not None and (stays or self.end(state, move.target) > state.time):
                held.add(self.mode(state, move.target).inputs[move.target_port])
        return held

    def taken_machines(self, state):
        taken = {m for refill in state.refills if refill.end > state.time for m in (refill.device, refill.replenisher)}
        for index in range(len(state.starts)):
            if state.time < self.end(state, index) < FOREVER:
                taken.update(self.mode(state, index).machines)
        taken.update(person for person, _ in self.attending(state))
        for index, move in enumerate(self.problem.moves):
            if state.time < self.landing(state, index) < FOREVER:
                taken.update(self.needs(move, state.modes, state.routes[index]))
        return taken

    def attending(self, state):
        """The people who are held, each with until when."""
        for index, start in enumerate(state.starts):
            attendance = start is not None and self.mode(state, index).attendance
            if attendance and state.time < start + attendance.duration:
                yield attendance.person, start + attendance.duration

    def needs(self, move, modes, route):
        spots = self.problem.spots_of(move, modes[move.source], modes[move.target])
        if move.folds and spots[0] == spots[1]:
            return set()
        return {route.transporter, *(self.problem.spots[spot].device for spot in spots)} - {None}

    def can_use(self, state, taken, machines, duration):
        spans = [span for machine in machines for span in self.problem.machines[machine].busy]
        for start, end, every in (repeat for machine in machines for repeat in self.problem.machines[machine].repeats):
            spans += [(since, since + end - start) for since in range(start, state.time + duration + 1, every)]
        clear = not any(start < state.time + duration and state.time < end for start, end in spans)
        return clear and taken.isdisjoint(machines) and (duration > 0 or not state.starting)

    def ready_at(self, state, machine):
        """When it has recovered from every step so far."""
        started = (index for index, start in enumerate(state.starts) if start is not None)
        ends = [self.end(state, index) for index in started if machine in self.mode(state, index).machines]
        found = self.problem.machines[machine]
        return max([state.time, found.recovers_until, *(end + found.recovery for end in ends)])

    def is_free(self, state, held, spot):
        return spot not in held and not any(start <= state.time < end for start, end in self.problem.spots[spot].busy)

    def tick(self, state):
        """After the last fixed time, a tick in which nothing goes on can be left out of any schedule."""
        ends = [self.end(state, before) + lag for before, _, lag in self.problem.precedences]
        ends += [self.end(state, index) for index in range(len(state.starts))] + [r.end for r in state.refills]
        ends += [self.landing(state, move) for move in range(len(state.routes))]
        ends += [self.ready_at(state, machine) for machine in self.recovering]
        ends += [self.time_of(state, since) + least for since, _, least in self.problem.min_gaps]
        rests = self.rested(state) if state.time >= self.problem.now else state.rests
        goes_on = rests != state.rests or any(state.time < end < FOREVER for end in ends) or self.is_stretching(state)
        if state.time >= self.last_fixed and not goes_on:
            return
        if self.script and self.is_behind(state):
            return
        state = state._replace(time=state.time + 1, starting=False, rests=rests)
        held = self.held_spots(state)
        if not all(self.is_free(state, (), spot) for spot in held):
            return
        for index, activity in enumerate(self.problem.activities):
            if activity.kind is Kind.ARRIVAL and activity.earliest == state.time:
                if not self.is_free(state, held, spot := activity.modes[0].outputs[0]):
                    return
                held.add(spot)
                state = state._replace(
                    modes=_with(state.modes, index, 0), starts=_with(state.starts, index, state.time)
                )
        yield state

    def rested(self, state):
        """A tick later. Time beyond the longest setup that a machine could need is not counted."""
        taken = self.taken_machines(state) if any(state.rests) else ()
        rests = list(state.rests)
        for machine, rest in enumerate(rests):
            if rest:
                setups = self.problem.machines[machine].setups
                enough = max(setups.times[rest.state])
                free_for = min(rest.free_for + 1, enough) if self.can_use(state, taken, [machine], 1) else 0
                longest = free_for if setups.is_attached else max(rest.longest, free_for)
                rests[machine] = Rest(rest.state, enough if longest == enough else free_for, longest)
        return tuple(rests)

    def set_up(self, rests, machines, needs, leaves):
        """The rests once work has begun, or None if some machine has had no time for its setup."""
        for machine in machines:
            if rest := rests[machine]:
                if needs is not None and rest.longest < self.problem.machines[machine].setups.times[rest.state][needs]:
                    return None
                rests = _with(rests, machine, Rest(rest.state if leaves is None else leaves))
        return rests

    def after_move(self, rests, move, modes, route):
        """Even a move of no length interrupts a changeover. None if its arm has not got there."""
        for machine in self.needs(move, modes, route) - {route.transporter}:
            rests = _with(rests, machine, rests[machine] and rests[machine]._replace(free_for=0))
        spots = self.problem.spots_of(move, modes[move.source], modes[move.target])
        return self.set_up(rests, {route.transporter} - {None}, *(self.problem.spots[spot].device for spot in spots))

    def is_stretching(self, state):
        """Waiting may be the only way to make one plate's treatment as long as another's."""
        stretches = (stretch for spread in self.problem.spreads for stretch in spread.stretches)
        ends = ((self.time_of(state, since), self.time_of(state, until)) for since, until, _ in stretches)
        return any(min(pair) < FOREVER == max(pair) for pair in ends)

    def is_behind(self, state):
        script, kinds = self.script, (activity.kind for activity in self.problem.activities)
        due = [
            t
            for t, began, kind in zip(script.starts, state.starts, kinds, strict=True)
            if began is None and kind is Kind.STEP
        ]
        due += [time for time, began in zip(script.departures, state.departures, strict=True) if began is None]
        due += [refill.start for refill in script.refills if refill not in state.refills]
        return min(due, default=FOREVER) <= state.time

    def is_ready(self, state, index):
        problem = self.problem
        return (
            state.starts[index] is None
            and problem.activities[index].earliest <= state.time
            and all(self.landing(state, move) <= state.time for move in problem.moves_in[index])
            and all(self.end(state, before) + lag <= state.time for before, _, lag in problem.waits_for[index])
        )

    def with_arrived(self, state):
        """A relay or a delivery needs nothing but its Object."""
        for index, activity in enumerate(self.problem.activities):
            if activity.kind in (Kind.RELAY, Kind.DELIVERY) and self.is_ready(state, index):
                state = state._replace(starts=_with(state.starts, index, state.time))
        return state

    def choices(self, state, index):
        if state.modes[index] is not None:
            return [state.modes[index]]
        return [self.script.modes[index]] if self.script else range(len(self.problem.activities[index].modes))

    def steps(self, state, taken, held):
        for index, activity in enumerate(self.problem.activities):
            is_due = not self.script or self.script.starts[index] == state.time
            for choice in self.choices(state, index) if activity.kind is Kind.STEP and is_due else ():
                mode = activity.modes[choice]
                if not self.is_ready(state, index):
                    continue
                rests = state.rests if self.can_join(state, mode) else self.begin_run(state, taken, mode)
                if rests is None:
                    continue
                levels = tuple(level - dict(mode.draws).get(stock, 0) for stock, level in enumerate(state.levels))
                has_room = all(self.is_free(state, held, spot) for spot in mode.outputs if spot not in mode.inputs)
                if has_room and min(levels, default=0) >= 0:
                    modes, starts = _with(state.modes, index, choice), _with(state.starts, index, state.time)
                    starting = mode.duration > 0
                    yield state._replace(starting=starting, modes=modes, starts=starts, levels=levels, rests=rests)

    def can_join(self, state, mode):
        """Whether a batch with room for it starts at this instant."""
        begun = [self.mode(state, index).batch for index, start in enumerate(state.starts) if start == state.time]
        return mode.batch is not None and 0 < begun.count(mode.batch) < mode.batch.size

    def begin_run(self, state, taken, mode):
        """The rests once the mode has its machines and its attendant, or None if it cannot have them now."""
        if not self.can_use(state, taken, mode.machines, mode.duration):
            return None
        if any(self.ready_at(state, machine) > state.time for machine in mode.machines):
            return None
        if mode.attendance and not self.can_use(state, taken, mode.attendance[:1], mode.attendance.duration):
            return None
        return self.set_up(state.rests, mode.machines, mode.state, mode.state)

    def moves(self, state, taken, held):
        for index, move in enumerate(self.problem.moves):
            if state.routes[index] is not None or self.end(state, move.source) > state.time:
                continue
            for choice in self.choices(state, move.target):
                modes = _with(state.modes, move.target, choice)
                origin, destination = self.problem.spots_of(move, modes[move.source], choice)
                if origin != destination and not self.is_free(state, held, destination):
                    continue
                for route in self.problem.routes_for(move, modes[move.source], choice):
                    if self.script and (self.script.routes[index], self.script.departures[index]) != (
                        route,
                        state.time,
                    ):
                        continue
                    rests = self.after_move(state.rests, move, modes, route)
                    if rests and self.can_use(state, taken, self.needs(move, modes, route), route.duration):
                        routes, departures = (
                            _with(state.routes, index, route),
                            _with(state.departures, index, state.time),
                        )
                        yield state._replace(
                            starting=route.duration > 0, modes=modes, routes=routes, departures=departures, rests=rests
                        )

    def refills(self, state, taken):
        """Nothing can draw while a refill holds the device, so the levels may as well rise at its start."""
        for device, replenisher, duration in self.problem.refill_options:
            stocks = zip(self.problem.stocks, state.levels, strict=True)
            levels = tuple(stock.capacity if stock.device == device else level for stock, level in stocks)
            refill = Refill(device, replenisher, state.time, state.time + duration)
            is_wanted = refill in self.script.refills if self.script else levels != state.levels
            if is_wanted and self.can_use(state, taken, (device, replenisher), duration):
                yield state._replace(starting=True, refills=(*state.refills, refill), levels=levels)

    def is_complete(self, state):
        if None in state.starts or (self.script and len(state.refills) < len(self.script.refills)):
            return False
        spans = [span for spot in self.held_spots(state) for span in self.problem.spots[spot].busy]
        return all(end <= state.time for _, end in spans)

    def completions(self, state):
        """The least that each job's completion and the makespan can still be."""
        problem = self.problem
        done, last = [job.reached for job in problem.jobs], [problem.reached, *(r.end for r in state.refills)]
        ends = []
        for index, activity in enumerate(problem.activities):
            ready = [
                state.time,
                activity.earliest,
                *(ends[before] + lag for before, _, lag in problem.waits_for[index]),
            ]
            for number in problem.moves_in[index]:
                move, route = problem.moves[number], state.routes[number]
                soonest = max(state.time, ends[move.source]) + self.quickest[number]
                ready.append(soonest if route is None else self.landing(state, number))
                if not move.folds or (route is not None and self.needs(move, state.modes, route)):
                    last.append(ready[-1])
                    done[activity.job] = max(done[activity.job], ready[-1] * move.completes)
            ends.append(max(ready) + self.shortest[index] if state.starts[index] is None else self.end(state, index))
            if activity.kind is Kind.STEP:
                done[activity.job] = max(done[activity.job], ends[-1])
        return done, max(done + last)

    def time_of(self, state, moment, done=None):
        if moment is None:
            return 0
        edge, of = moment
        if edge is Edge.JOB_COMPLETION:
            return done[of]
        if edge in (Edge.ACTIVITY_END, Edge.MOVE_END):
            return self.end(state, of) if edge is Edge.ACTIVITY_END else self.landing(state, of)
        time = (state.starts if edge is Edge.ACTIVITY_START else state.departures)[of]
        return FOREVER if time is None else time

    def measure(self, state):
        """The least values that the state can lead to, or None, and all that its future depends on."""
        done, last = self.completions(state)
        missed, late, open_limits = [], [], []
        for limit in self.problem.limits:
            choice = state.modes[limit.when[0]] if limit.when else None
            if choice is not None and choice not in limit.when[1]:
                continue
            since = self.time_of(state, limit.since, done)
            until = self.time_of(state, limit.until, done)
            undecided = limit.when is not None and choice is None
            open_limits.append((since, until) if undecided or FOREVER in (since, until) else None)
            if (
                not undecided
                and since < FOREVER
                and (excess := (state.time if until == FOREVER else until) - since - limit.most) > 0
            ):
                if not limit.soft:
                    return None, None
                (late if limit.kind is LimitKind.DEADLINE else missed).append(excess)
        for since, until, least in self.problem.min_gaps:
            since, until = self.time_of(state, since), self.time_of(state, until)
            open_limits.append((since, until) if FOREVER in (since, until) else None)
            if until < (state.time if since == FOREVER else since) + least:
                return None, None
        for spread in self.problem.spreads:
            excess, undecided = self.excess_of(state, spread)
            open_limits.append(undecided)
            if excess and not spread.soft:
                return None, None
            missed.append(excess)
        if not self.script and any(
            j.promise is not None and end > j.promise for j, end in zip(self.problem.jobs, done, strict=True)
        ):
            return None, None
        values = {
            Stage.WORST_MISS: max(missed, default=0),
            Stage.TOTAL_MISS: sum(missed),
            Stage.WORST_TARDINESS: max(late, default=0),
            Stage.TOTAL_TARDINESS: sum(late),
            Stage.COMPLETION_TIME_SUM: sum(done),
            Stage.MAKESPAN: last,
            Stage.REPLENISHMENT_COUNT: len(state.refills),
            Stage.PARKINGS: sum(self.mode(state, i).parks for i, mode in enumerate(state.modes) if mode is not None),
        }
        by_priority = self.priority_values(done)
        stages = tuple(values[stage] if stage in values else next(by_priority) for stage in self.problem.objective)
        # A later miss can make the worst so far matter no more, so states that differ in it are both kept.
        return stages, (
            self.outlook(state),
            values[Stage.WORST_MISS],
            *done,
            last,
            *open_limits,
        )

    def excess_of(self, state, spread):
        """The least by which it will be missed, and what is still to decide that."""
        known, growing, undecided = list(spread.settled), [], []
        for since, until, offset in spread.stretches:
            since, until = self.time_of(state, since), self.time_of(state, until)
            if FOREVER not in (since, until):
                known.append(until - since - offset)
                continue
            undecided.append((since, until))
            if since < FOREVER:
                growing.append(state.time - since - offset)
        excess = max(0, max(known + growing) - min(known) - spread.most) if known else 0
        return excess, (min(known, default=0), max(known, default=0), *undecided) if undecided else None

    def priority_values(self, done):
        """For each priority, from the highest: how late its jobs are and, unless it is the lowest, when they end."""
        jobs = self.problem.jobs
        for priority in sorted({job.priority for job in jobs}, reverse=True):
            peers = [(job.due, end) for job, end in zip(jobs, done, strict=True) if job.priority == priority]
            if late := [max(0, end - due) for due, end in peers if due is not None]:
                yield sum(late)
            if any(job.priority < priority for job in jobs):
                yield sum(end for _, end in peers)

    def outlook(self, state):
        """The state, less how long ago things ended."""
        time, activities = state.time, range(len(state.starts))
        return (
            state[:3],
            state.levels,
            state.rests,
            frozenset(self.attending(state)),
            tuple([self.ready_at(state, machine) for machine in self.recovering]),
            tuple([max(time, self.end(state, index)) for index in activities]),
            tuple([max(time, self.end(state, before) + lag) for before, _, lag in self.problem.precedences]),
            tuple(
                [
                    (end, route) if (end := self.landing(state, move)) > time else None
                    for move, route in enumerate(state.routes)
                ]
            ),
            frozenset([refill for refill in state.refills if refill.end > time or self.script]),
        )
