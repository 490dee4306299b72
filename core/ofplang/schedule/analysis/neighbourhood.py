"""A stretch of a schedule as a small Network, and the way back. The past is fixed, and the future shifts as one."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace

from ofplang.schedule.analysis.pools import pool
from ofplang.schedule.analysis.reduction import needless_waits, prompt
from ofplang.schedule.analysis.slack import Slack, leading_cost
from ofplang.schedule.analysis.timing import retime
from ofplang.schedule.model import FOREVER, PRIORITY_STAGES, UNLIMITED, Schedule, Stage, State, StockId
from ofplang.schedule.model.lab import merged
from ofplang.schedule.network import (
    Choice,
    Condition,
    Cost,
    Event,
    EventId,
    Lag,
    Network,
    Occupancy,
    Option,
    Point,
    Reservoir,
    Resource,
    ResourceId,
    Solution,
    Tie,
    Use,
    event_at,
    schedule_of,
    solution_of,
    start_of,
)


@dataclass
class _Border:
    """An event outside the stretch, with no more of its option than the stretch can meet."""

    related: list[EventId]
    ties: list[Tie] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    occupies: list[Occupancy] = field(default_factory=list)
    draws: list[tuple[StockId, int]] = field(default_factory=list)

    def place_of(self, event: EventId) -> int:
        self.related.append(event)
        return len(self.related) - 1


class Neighbourhood:
    """Its `network` has the pools of the whole Problem, and the stages as far as the leading cost, which is `leading`.

    Any count of parkings follows. The Problem may have no spreads.

    Maximum lags and downtime that reach into the future are left to be checked by `paste`.
    """

    def __init__(self, slack: Slack, ranks: range) -> None:
        self.slack, self.pooled = slack, pool(slack.order.problem)
        self.whole = prompt(self.pooled.problem, solution_of(self.pooled.problem, self.pooled.shrink(slack.schedule)))
        self.inside = slack.events[ranks.start : ranks.stop]
        self.future = dict.fromkeys(slack.events[ranks.stop :])
        self.now = max(slack.early[self.inside[0]], self.whole.network.now)
        self._ids = {event: index for index, event in enumerate(self.inside)}
        self._borders: dict[EventId, _Border] = {}
        self._block = self._id(self.whole.network.makespan)
        """The future keeps its distance from the makespan."""
        self._maxima = [place for place, lag in enumerate(self.whole.network.max_lags) if self._is_kept(lag)]
        """Those of the whole Network that come first in the small one."""
        self._last_ends: dict[ResourceId, int] = {}
        """When the past leaves each resource that has setups."""
        self._add_uses()
        self._add_occupancies()
        network = self._network()
        choices = [self.whole.choices[event] for event in self.inside] + [0] * len(self._borders)
        self.start = Solution(network, choices, list(map(self._start, self._ids)))
        costs = self._costs()
        self.leading = len(costs) - 1
        self.network = replace(network, objective=(*costs, *self._parking_costs()))

    def paste(self, solved: Solution) -> Schedule | None:
        """The whole schedule with the stretch as solved, if that is valid."""
        choices, starts = self.whole.choices.copy(), self.whole.starts.copy()
        for event in self.future:
            starts[event] = solved.starts[self._block] - self._lead(event)
        for index, event in enumerate(self.inside):
            choices[event], starts[event] = solved.choices[index], solved.starts[index]
        whole = schedule_of(self.pooled.problem, Solution(self.whole.network, choices, starts))
        return retime(self.pooled.original, self.pooled.spread(whole))

    def _id(self, event: EventId) -> EventId:
        """Its id in the small Network. An event outside the stretch joins the border when it is first asked for."""
        if event not in self._ids:
            self._ids[event] = len(self._ids)
            self._borders[event] = _Border([self._ids[event]])
        return self._ids[event]

    def _border(self, event: EventId) -> _Border:
        self._id(event)
        return self._borders[event]

    def _is_inside(self, event: EventId | None) -> bool:
        return event in self._ids and event not in self._borders

    def _lead(self, event: EventId) -> int:
        return self.slack.makespan - self.slack.late[event]

    def _start(self, event: EventId) -> int:
        if event in self.future:
            return self.slack.late[event]
        return max(self.whole.starts[event], self.now) if self._is_inside(event) else self.whole.starts[event]

    def _add_uses(self) -> None:
        """The past keeps what it is still using, and the future takes each member for good from its first use."""
        resources, taken = self.whole.network.resources, set()
        for event in self.slack.events:
            if event in self.future:
                for member, _ in self.slack.order.solution.options[event].uses:
                    resource = self.pooled.first_arm.get(member, member)
                    if member not in taken and resources[resource].capacity < UNLIMITED:
                        taken.add(member)
                        self._border(event).uses.append(Use(resource, FOREVER))
            elif not self._is_inside(event):
                for use in self.whole.options[event].uses:
                    if resources[use.resource].setups:
                        self._last_ends[use.resource] = self.whole.starts[event] + use.length
                    elif self.whole.starts[event] + use.length > self.now:
                        self._border(event).uses.append(use)

    def _add_occupancies(self) -> None:
        """As for uses. One that the future closes is for good too, as CP-SAT then sees at once that it comes last."""
        network, taken = self.whole.network, set()
        for owner in self.slack.events:
            related, members = network.events[owner].related, self.slack.order.solution.options[owner].occupies
            for (resource, opening, closing), member in zip(self.whole.options[owner].occupies, members, strict=True):
                opener, closer = related[opening], None if closing is None else related[closing]
                if member.resource in taken or network.resources[resource].capacity == UNLIMITED:
                    continue
                if closer is None or closer in self.future:
                    taken.add(member.resource)
                    if not self._is_inside(owner):
                        self._occupy(owner, resource, opener, None)
                elif not (self._is_inside(owner) or self._is_over(closer)):
                    self._occupy(owner, resource, opener, closer)

    def _occupy(self, owner: EventId, resource: ResourceId, opener: EventId, closer: EventId | None) -> None:
        border = self._border(owner)
        closing = None if closer is None else border.place_of(self._id(closer))
        border.occupies.append(Occupancy(resource, border.place_of(self._id(opener)), closing))

    def _is_over(self, event: EventId) -> bool:
        return not self._is_inside(event) and self.whole.end(event) <= self.now

    def _network(self) -> Network:
        whole, events = self.whole.network, list(map(self._inside_event, self.inside))
        stocks = list(map(self._stock, range(len(whole.stocks))))
        min_lags = [self._lag(lag) for lag in whole.min_lags if self._concerns(lag, lag.since, lag.until)]
        max_lags = [self._lag(whole.max_lags[place]) for place in self._maxima]
        for lag in needless_waits(self.pooled.problem):
            if self._is_inside(event_at(lag.since or 0)) and self._is_inside(event_at(lag.until)):
                max_lags.append(self._lag(lag))
        block = start_of(self._block)
        shifting = [event for event in self._borders if event in self.future and event != whole.makespan]
        ahead = [Lag(block, start_of(self._ids[event]), -self._lead(event)) for event in shifting]
        behind = [Lag(lag.until, block, -lag.length) for lag in ahead]
        return Network(
            events=[*events, *map(self._border_event, self._borders)],
            min_lags=[*ahead, *min_lags, *behind],
            max_lags=[*max_lags, *ahead],
            resources=list(map(self._resource, range(len(whole.resources)))),
            stocks=stocks,
            objective=(),
            now=whole.now if self.slack.order.setups else self.now,
            completions=range(0),
            makespan=self._block,
        )

    def _inside_event(self, index: EventId) -> Event:
        """Whatever is tied to it outside keeps its option, and so rules some of its own out."""
        events, choices = self.whole.network.events, self.whole.choices
        event, ties = events[index], []
        for tie in event.choice.ties:
            other = event.related[tie.other]
            if self._is_inside(other):
                ties.append(tie)
            else:
                border = self._border(other)
                border.ties.append(Tie(border.place_of(self._ids[index]), (tie.other_keys[choices[other]],), tie.keys))
        for other in (other for other in event.related if not self._is_inside(other)):
            for place, keys, own_keys in events[other].choice.ties:
                if events[other].related[place] == index:
                    border = self._border(other)
                    border.ties.append(Tie(border.place_of(self._ids[index]), (keys[choices[other]],), own_keys))
        options = [replace(option, occupies=self._occupies(event, option)) for option in event.choice.options]
        choice = Choice(event.choice.name, tuple(options), tuple(ties))
        related = tuple(map(self._id, event.related))
        return Event(event.name, choice, related, max(event.earliest, self.now), event.is_fixed)

    def _occupies(self, event: Event, option: Option) -> tuple[Occupancy, ...]:
        return tuple(
            one._replace(closer=None) if one.closer and event.related[one.closer] in self.future else one
            for one in option.occupies
        )

    def _border_event(self, index: EventId) -> Event:
        border, taken = self._borders[index], self.whole.options[index]
        option = replace(taken, uses=tuple(border.uses), occupies=tuple(border.occupies), draws=tuple(border.draws))
        if taken.states or taken.batch:
            used = dict(border.uses)
            option = replace(option, states=tuple([one for one in taken.states if one.resource in used]), batch=None)
        event = Event("", Choice("", (option,), tuple(border.ties)), tuple(border.related), self.now)
        if index == self.whole.network.makespan:
            return event._replace(earliest=self.now + max(map(self._lead, self.future)))
        return event if index in self.future else event._replace(earliest=self.whole.starts[index], is_fixed=True)

    def _concerns(self, lag: Lag, *ends: Point | None) -> bool:
        if not any(point is not None and self._is_inside(event_at(point)) for point in ends):
            return False
        return lag.when is None or self._is_inside(lag.when.event) or self.whole.applies(lag)

    def _is_kept(self, maximum: Lag) -> bool:
        from_the_future = maximum.since is not None and event_at(maximum.since) in self.future
        return not from_the_future and self._concerns(maximum, maximum.until)

    def _lag(self, lag: Lag) -> Lag:
        since = None if lag.since is None else self._point(lag.since)
        when = lag.when if lag.when and self._is_inside(lag.when.event) else None
        when = when and Condition(self._ids[when.event], when.options)
        return Lag(since, self._point(lag.until), lag.length, when, lag.soft)

    def _point(self, point: Point) -> Point:
        event, is_end = divmod(point, 2)
        return start_of(self._id(event)) + is_end

    def _resource(self, index: ResourceId) -> Resource:
        """One that has setups is busy until the past leaves it, as the first of them may start from then on."""
        resource, now = self.whole.network.resources[index], self.whole.network.now
        if not (resource.busy or resource.setups):
            return resource
        until = self.slack.early[next(iter(self.future))] if self.future else FOREVER
        busy = [span for span in resource.busy if span[0] < until]
        if resource.setups is None:
            return resource._replace(busy=tuple([span for span in busy if span[1] > self.now]))
        setups = resource.setups._replace(state=self._state_left(index, resource.setups.state))
        return resource._replace(busy=merged([(now, self._last_ends.get(index, now)), *busy], now), setups=setups)

    def _state_left(self, resource: ResourceId, state: State) -> State:
        """By the setups and the uses that are in the past."""
        for setup in (setup for setup in self.slack.order.setups if setup.resource == resource):
            if not self._is_past(setup.precedes[0]):
                return setup.since
            state = setup.until
            for one in self.whole.options[setup.event].states if self._is_past(setup.event) else ():
                state = one.leaves if one.resource == resource and one.leaves is not None else state
            if not self._is_past(setup.event):
                break
        return state

    def _is_past(self, event: EventId) -> bool:
        return event not in self.future and not self._is_inside(event)

    def _stock(self, index: StockId) -> Reservoir:
        """Its level as the stretch begins. What the future draws before its own first fill, it draws at once."""
        stock = self.whole.network.stocks[index]
        level, owed = stock.level, dict[EventId, int]()
        for event in self.slack.events:
            amount = dict(self.whole.options[event].draws).get(index, 0)
            if event in self.future and event in stock.fills:
                break
            if event in self.future and amount:
                owed[event] = amount
            elif self._is_past(event):
                level = stock.capacity if event in stock.fills else level - amount
        if owed:
            self._border(next(iter(owed))).draws.append((index, sum(owed.values())))
        return Reservoir(
            stock.capacity, level, tuple([self._ids[fill] for fill in stock.fills if self._is_inside(fill)])
        )

    def _costs(self) -> tuple[Cost, ...]:
        """Each has the cap at which the whole schedule is as good as it is now."""
        whole = self.whole.network
        leading = leading_cost(whole) or Cost(Stage.MAKESPAN, ((start_of(whole.makespan), 1),))
        ahead = (cost for cost in whole.objective if cost.lags or cost.stage in PRIORITY_STAGES)
        return tuple(self._miss_cost(cost) if cost.lags else self._time_cost(cost) for cost in (*ahead, leading))

    def _time_cost(self, cost: Cost) -> Cost:
        weights: Counter[Point] = Counter()
        for point, weight in cost.times:
            if event_at(point) in self.future:
                weights[start_of(self._block)] += weight
            elif self._is_inside(event_at(point)):
                weights[self._point(point)] += weight
        own = Cost(cost.stage, tuple(weights.items()))
        return own._replace(cap=self.start.value(own))

    def _parking_costs(self) -> list[Cost]:
        return [
            Cost(cost.stage, events=tuple([self._ids[event] for event in cost.events if self._is_inside(event)]))
            for cost in self.whole.network.objective
            if cost.stage is Stage.PARKINGS
        ]

    def _miss_cost(self, cost: Cost) -> Cost:
        counted = set(cost.lags)
        own = cost._replace(lags=tuple([place for place, lag in enumerate(self._maxima) if lag in counted]))
        return own._replace(cap=max(self.start.value(own), self.whole.value(cost) if cost.per_worst else 0))
