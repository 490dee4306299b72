"""Cutting a stretch out of a schedule, and putting it back. The past is fixed, and the future shifts as one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ofp_greedy.local.layout import OUTSIDE, Layout, Node, QueueId, QueueItem, Shape, Times
from ofp_greedy.ordering.priorities import due_times
from ofplang.schedule.analysis.objective import sums_completions
from ofplang.schedule.analysis.pools import pool
from ofplang.schedule.analysis.reduction import needless_waits
from ofplang.schedule.analysis.slack import Slack
from ofplang.schedule.analysis.timing import retime
from ofplang.schedule.analysis.windows import least_completions
from ofplang.schedule.model import FOREVER, ActivityId, JobId, Kind, Problem, Route, Schedule
from ofplang.schedule.network import EventId, event_at


class Sinks(NamedTuple):
    """The ends that count. The last stands for all that ends after the stretch, or for the makespan."""

    of_job: dict[JobId, Node]
    earliest: list[int]
    weights: list[int]
    dues: list[int]


def prompt_activities(problem: Problem) -> list[bool]:
    """The activities that need no node of their own, because they start as their one move in ends."""
    pooled = pool(problem).problem
    prompt = {event_at(lag.until) for lag in needless_waits(pooled)}
    return [
        index in prompt
        and len(pooled.moves_in[index]) == 1
        and (activity.kind is Kind.DELIVERY or all(mode.outputs == mode.inputs for mode in activity.modes))
        for index, activity in enumerate(pooled.activities)
    ]


class Stretch:
    def __init__(self, slack: Slack, is_prompt: list[bool], ranks: range) -> None:
        self.slack, self.is_prompt = slack, is_prompt
        self.problem = problem = slack.order.problem
        network = slack.order.network
        self.first_move, self.first_refill = len(problem.activities), network.makespan + 1
        self.milestones = range(network.completions.start, self.first_refill)
        self.completions = [slack.early[event] for event in network.completions]
        self.rank = {event: rank for rank, event in enumerate(slack.events)}
        self.last = ranks.stop
        self.events = list(filter(self._has_node, slack.events[ranks.start : ranks.stop]))
        self.node_of = {event: node for node, event in enumerate(self.events)}
        self.followers: dict[ActivityId, list[tuple[ActivityId, int]]] = defaultdict(list)
        for before, after, lag in problem.precedences:
            self.followers[before].append((after, lag))
        self.ends = [start + duration for start, duration in zip(slack.early, slack.order.durations, strict=True)]
        self.free_from: dict[QueueId, int] = {}
        boundaries: list[EventId] = []
        queues = {resource: self._cut(resource, uses, boundaries) for resource, uses in self._all_uses().items()}
        self.size = len(self.events) + len(boundaries)
        self.sinks = self._sinks()
        self.future = self.size + len(self.sinks.earliest) - 1
        modes, routes = self._choices()
        self.layout = Layout(queues, [], modes, routes, set())
        self.layout.shapes += [self.shape(event, self.layout) for event in self.events]
        self.layout.shapes += [Shape(0, 0, (self._link(boundary, 0),)) for boundary in boundaries]

    def node_event(self, activity: ActivityId) -> EventId:
        return self.first_move + self.problem.moves_in[activity][0] if self.is_prompt[activity] else activity

    def is_future(self, event: EventId) -> bool:
        return event not in self.node_of and self.rank[event] >= self.last

    def shape(self, event: EventId, layout: Layout) -> Shape:
        problem = self.problem
        if event >= self.first_refill:
            return Shape(problem.now, self.slack.order.durations[event], ())
        if event < self.first_move:
            duration = problem.activities[event].modes[layout.modes[event]].duration
            before = [(self.first_move + move, 0) for move in problem.moves_in[event]]
            before += [(precedence.before, precedence.lag) for precedence in problem.waits_for[event]]
            past = [self.ends[other] + lag for other, lag in before if self._is_past(other)]
            return Shape(
                max([problem.activities[event].earliest, *past]), duration, tuple(self._after(event, duration))
            )
        source, _, target, *_ = problem.moves[event - self.first_move]
        earliest, travel = (
            self.ends[source] if self._is_past(source) else 0,
            layout.routes[event - self.first_move].duration,
        )
        if not self.is_prompt[target]:
            return Shape(earliest, travel, (self._link(target, travel),))
        return Shape(
            earliest,
            travel,
            tuple(self._after(target, travel + problem.activities[target].modes[layout.modes[target]].duration)),
        )

    def paste(self, layout: Layout, times: Times) -> Schedule | None:
        """The whole schedule with this stretch laid out anew, if that is valid."""
        old, early = self.slack.schedule, self.slack.early
        far = int(times.max()) + 1
        starts = [time + far * (self.rank[event] >= self.last) for event, time in enumerate(early)]
        for event, time in zip(self.events, times.tolist(), strict=False):
            starts[event] = int(time)
        modes = tuple(layout.modes.get(index, mode) for index, mode in enumerate(old.modes))
        routes = tuple(layout.routes.get(index, route) for index, route in enumerate(old.routes))
        for index, activity in enumerate(self.problem.activities):
            if self.is_prompt[index]:
                starts[index] = starts[self.node_event(index)] + routes[self.problem.moves_in[index][0]].duration
            elif activity.kind is Kind.ARRIVAL:
                starts[index] = activity.earliest
        return retime(self.problem, replace(self.slack.order.schedule_at(starts), modes=modes, routes=routes))

    def _has_node(self, event: EventId) -> bool:
        if event >= self.first_move:
            return event not in self.milestones
        return not self.is_prompt[event] and self.problem.activities[event].kind is not Kind.ARRIVAL

    def _jobs_of(self, events: Iterable[EventId]) -> set[JobId]:
        """A move belongs to its target."""
        activities, moves = self.problem.activities, self.problem.moves
        owners = (
            e if e < self.first_move else moves[e - self.first_move].target for e in events if e < self.first_refill
        )
        return {activities[owner].job for owner in owners}

    def _is_past(self, event: EventId) -> bool:
        """Of something that a node waits for."""
        return (self.node_event(event) if event < self.first_move else event) not in self.node_of

    def _after(self, activity: ActivityId, gap: int) -> Iterator[tuple[Node, int]]:
        problem = self.problem
        for move in problem.moves_out[activity]:
            yield self._link(self.first_move + move, gap)
        for after, lag in self.followers.get(activity, ()):
            yield self._link(after, gap + lag)
        if not problem.moves_out[activity]:
            job = problem.activities[activity].job
            if not sums_completions(problem):
                yield self.future, gap
            elif (
                problem.activities[activity].kind is Kind.STEP or problem.moves[problem.moves_in[activity][0]].completes
            ):
                sink = self.sinks.of_job.get(job)
                yield (
                    (self.future, gap + self.slack.makespan - self.completions[job]) if sink is None else (sink, gap)
                )

    def _link(self, event: EventId, gap: int) -> tuple[Node, int]:
        if event in self.node_of:
            return self.node_of[event], gap
        return self.future, gap + self.slack.makespan - self.slack.late[event]

    def _choices(self) -> tuple[dict[ActivityId, int], dict[int, Route]]:
        problem, schedule = self.problem, self.slack.schedule
        moves = [event - self.first_move for event in self.events if self.first_move <= event < self.first_refill]
        activities = [event for event in self.events if event < self.first_move]
        activities += [end for move in moves for end in (problem.moves[move].source, problem.moves[move].target)]
        return {a: schedule.modes[a] for a in activities}, {move: schedule.routes[move] for move in moves}

    def _all_uses(self) -> dict[QueueId, list[tuple[EventId, EventId | None]]]:
        pooled, order = pool(self.problem), self.slack.order
        contended = {
            member for spot, members in pooled.spot_pools.items() if pooled.contended[spot] for member in members
        }
        contended.update(spot for spot, wanted in enumerate(pooled.contended) if wanted)
        uses: dict[QueueId, list[tuple[EventId, EventId | None]]] = {~spot: [] for spot in contended}
        uses |= {machine: [] for machine in range(len(self.problem.machines)) if machine not in order.ignored}
        for event in self.slack.events:
            for resource, _ in order.solution.options[event].uses:
                if resource in uses:
                    uses[resource].append((event, event))
        for stay in sorted(order.stays, key=lambda stay: self.rank[stay.opener]):
            if stay.spot in contended or stay.spot in pooled.first_spot:
                uses.setdefault(~stay.spot, []).append((stay.opener, stay.closer))
        return uses

    def _cut(
        self, resource: QueueId, uses: list[tuple[EventId, EventId | None]], boundaries: list[EventId]
    ) -> list[QueueItem]:
        """The uses that touch the stretch, and then a boundary that stands for the first one after it."""
        problem, queue = self.problem, []
        busy = problem.machines[resource].busy if resource >= 0 else problem.spots[~resource].busy
        self.free_from[resource] = max([problem.now, *(end for start, end in busy if start <= problem.now)])
        for opener, closer in uses:
            if self.is_future(opener):
                queue.append((len(self.events) + len(boundaries), OUTSIDE))
                boundaries.append(opener)
            elif closer is None or closer in self.node_of or self.is_future(closer):
                queue.append(
                    (
                        self.node_of.get(opener, OUTSIDE),
                        OUTSIDE if closer is None else self.node_of.get(closer, OUTSIDE),
                    )
                )
            else:
                self.free_from[resource] = max(self.free_from[resource], self.ends[closer])
            if queue and queue[-1][1] == OUTSIDE:
                break
        return queue

    def _sinks(self) -> Sinks:
        problem, slack = self.problem, self.slack
        if not sums_completions(problem):
            return Sinks({}, [0], [1], [FOREVER])

        later = self._jobs_of(filter(self._has_node, slack.events[self.last :]))
        jobs, due, alone = sorted(self._jobs_of(self.events) - later), due_times(problem), least_completions(problem)
        spare = min((due[job] - self.completions[job] for job in later), default=FOREVER)
        return Sinks(
            {job: self.size + index for index, job in enumerate(jobs)},
            [*(alone[job] for job in jobs), 0],
            [*(1 for _ in jobs), len(later)],
            [*(max(due[job], self.completions[job]) for job in jobs), slack.makespan + max(0, spare)],
        )
