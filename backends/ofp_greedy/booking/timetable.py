"""What is booked so far on every resource. Any number of the latest bookings can be taken back."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ofp_greedy.booking.setup_timelines import TimelinesWithSetups
from ofp_greedy.booking.stock_periods import Draw, StockPeriods
from ofplang.schedule.analysis.pools import Pooled
from ofplang.schedule.analysis.stays import stays_in
from ofplang.schedule.analysis.timeline import Needs, Timeline, timeline
from ofplang.schedule.model import FOREVER, STAY_PUT, UNLIMITED, UNPLANNED, Kind, Refill, Route, Schedule, SpotId
from ofplang.schedule.network import EventId, Option, ResourceId, network_of, solution_of
from ofplang.schedule.network.compiler import spot_resource
from ofplang.schedule.network.parts import Draws


class OpenStay(NamedTuple):
    """An Object on a spot, whose leaving is not planned yet. It must be gone before the spot is next full."""

    spot: SpotId
    start: int
    opener: EventId


class Mark(NamedTuple):
    bookings: int
    unbooked: tuple[OpenStay, ...]


class Shortage(NamedTuple):
    """Before then, a stock cannot cover an event's draw, or a setup has no room."""

    event: EventId
    until: int


class Timetable:
    def __init__(self, pooled: Pooled) -> None:
        self.problem = problem = pooled.problem
        self.network = network_of(problem)
        self.timelines = TimelinesWithSetups(self.network)
        self.has_setups = any(resource.setups for resource in self.network.resources)
        self.spots = [timeline(s.capacity, s.busy) if s.capacity < UNLIMITED else None for s in problem.spots]
        devices = sorted({stock.device for stock in problem.stocks})
        self.periods = {device: StockPeriods(problem, device, self.timelines) for device in devices}
        self.modes = [UNPLANNED] * len(problem.activities)
        self.routes: list[Route] = [STAY_PUT] * len(problem.moves)
        self.starts = [0] * (len(problem.activities) + len(problem.moves))
        """Of every event."""
        self.ends = self.starts.copy()
        self.waiting: dict[int, OpenStay] = {}
        """Where each move finds its Object."""
        self.brought: dict[int, OpenStay] = {}
        """Where each move leaves its Object."""
        self._undo: list[tuple[Callable[..., Any], tuple[Any, ...]]] = []
        # An open stay is booked only when something else asks for its spot, which is seldom.
        self._unbooked: tuple[OpenStay, ...] = ()
        self._booked_until: dict[OpenStay, int] = {}

    def schedule(self) -> Schedule:
        first_move = len(self.modes)
        return Schedule(
            modes=tuple(self.modes),
            starts=tuple(self.starts[:first_move]),
            routes=tuple(self.routes),
            departures=tuple(self.starts[first_move:]),
            refills=tuple(refill for stocks in self.periods.values() for refill in stocks.refills),
        )

    def mark(self) -> Mark:
        return Mark(len(self._undo), self._unbooked)

    def go_back(self, mark: Mark) -> None:
        for _ in range(len(self._undo) - mark.bookings):
            undo, arguments = self._undo.pop()
            undo(*arguments)
        self._unbooked = mark.unbooked

    def adopt(self, schedule: Schedule) -> None:
        """Book what a partial schedule plans."""
        solution = solution_of(self.problem, schedule)
        self.modes, self.routes = list(schedule.modes), list(schedule.routes)
        for refill in schedule.refills:
            self.periods[refill.device].add_refill(refill)
        for event in range(len(self.starts)):
            if solution.choices[event] != UNPLANNED:
                self.starts[event], self.ends[event] = solution.starts[event], solution.end(event)
                self.timelines[solution.options[event]].book(solution.starts[event])
                self.draw(solution.options[event], solution.starts[event])
        for stay in stays_in(self.problem, solution):
            if line := self.spots[stay.spot]:
                line.book(stay.start, stay.end)

    def book_events(self, choices: Mapping[EventId, int], starts: Mapping[EventId, int]) -> Shortage | None:
        """Book Objects' whole ways, with refills in the gaps. After a shortage, it must go back to an earlier mark."""
        first_move, events = len(self.modes), self.network.events
        options = {e: events[e].choice.options[place] for e, place in choices.items() if e < len(self.starts)}
        in_time = sorted(options, key=starts.__getitem__) if self.periods or self.has_setups else list(options)
        for event in in_time:
            option = options[event]
            if self.has_setups and (until := self.timelines[option].fit(starts[event])) > starts[event]:
                return Shortage(event, until)
            self.starts[event], self.ends[event] = starts[event], starts[event] + option.duration
            if event < first_move:
                self.modes[event] = choices[event]
            else:
                self.routes[event - first_move] = option.label
            self.take(self.timelines[option], starts[event])
            for resource, opener, closer in self.network.occupancies(event, option):
                end = FOREVER if closer is None else starts[closer] + options[closer].duration
                self.book(self.occupied(resource), starts[opener], end)
        for event in in_time if self.periods else ():
            if (until := self.stocked(options[event], starts[event])) > starts[event]:
                return Shortage(event, until)
            self.draw(options[event], starts[event])
        return None

    def open_arrivals(self) -> bool:
        """Put the unplanned arrivals on their spots, latest first. Returns whether all had room."""
        activities = self.problem.activities
        arrivals = [i for i, a in enumerate(activities) if a.kind is Kind.ARRIVAL and self.modes[i] == UNPLANNED]
        for index in sorted(arrivals, key=lambda i: -activities[i].earliest):
            start, mode = activities[index].earliest, activities[index].modes[0]
            if (line := self.spot_line(mode.outputs[0])) and line.free_until(start) <= start:
                return False
            self.modes[index], self.starts[index], self.ends[index] = 0, start, start + mode.duration
            self.waiting[self.problem.moves_out[index][0]] = stay = self.open(mode.outputs[0], start, index)
            self.spot_line(stay.spot)
        return True

    def take(self, needs: Needs, start: int) -> None:
        needs.book(start)
        self._undo.append((needs.release, (start,)))

    def book(self, line: Timeline, start: int, end: int) -> None:
        line.book(start, end)
        self._undo.append((line.release, (start, end)))

    def occupied(self, resource: ResourceId) -> Timeline:
        """The timeline of a spot that can be short of room."""
        line = self.spots[resource - spot_resource(self.problem, 0)]
        assert line is not None
        return line

    def spot_line(self, spot: SpotId) -> Timeline | None:
        """A spot's timeline with every open stay booked for as long as it could last; None if there is always room."""
        line = self.spots[spot]
        if line:
            for stay in self._unbooked:
                if stay.spot == spot:
                    self._booked_until[stay] = end = line.free_until(stay.start)
                    self._undo.append((self._booked_until.pop, (stay,)))
                    self.book(line, stay.start, end)
                    self._unbooked = tuple([other for other in self._unbooked if other is not stay])
        return line

    def open(self, spot: SpotId, start: int, opener: EventId) -> OpenStay:
        stay = OpenStay(spot, start, opener)
        if self.spots[spot]:
            self._unbooked += (stay,)
        return stay

    def deadline(self, stay: OpenStay) -> int:
        line = self.spots[stay.spot]
        return FOREVER if line is None else self._booked_until.get(stay) or line.free_until(stay.start)

    def release(self, stay: OpenStay) -> None:
        """Forget an open stay, so that it can be booked with its end."""
        line = self.spots[stay.spot]
        if line is None:
            return
        if (booked := self._booked_until.pop(stay, None)) is None:
            self._unbooked = () if len(self._unbooked) == 1 else tuple([s for s in self._unbooked if s is not stay])
        else:
            line.release(stay.start, booked)
            self._undo += (self._booked_until.__setitem__, (stay, booked)), (line.book, (stay.start, booked))

    def close(self, stay: OpenStay, end: int) -> bool:
        """End an open stay, if it can last that long."""
        line = self.spots[stay.spot]
        if line is None:
            return True
        self.release(stay)
        if line.free_until(stay.start) < end:
            return False
        self.book(line, stay.start, end)
        return True

    def draws_by_device(self, option: Option) -> list[tuple[StockPeriods, Draws]]:
        stocks = self.problem.stocks
        devices = dict.fromkeys(stocks[stock].device for stock, _ in option.draws)
        return [
            (self.periods[d], tuple([draw for draw in option.draws if stocks[draw[0]].device == d])) for d in devices
        ]

    def draw(self, option: Option, start: int) -> None:
        for stocks, amounts in self.draws_by_device(option):
            stocks.add_draw(draw := Draw(start, start + option.duration, amounts))
            self._undo.append((stocks.remove_draw, (draw,)))

    def refill(self, stocks: StockPeriods, refill: Refill) -> None:
        stocks.add_refill(refill)
        self._undo.append((stocks.remove_refill, (refill,)))

    def stocked(self, option: Option, start: int) -> int:
        """`start` if the stocks cover a step then. Otherwise a later time to try, a refill being booked if it helps."""
        for stocks, amounts in self.draws_by_device(option):
            if not stocks.covers(start, amounts):
                if (refill := stocks.refill_for(start, amounts)) is None:
                    return stocks.next_landing(start)
                self.refill(stocks, refill)
                if refill.end > start:
                    return refill.end
        return start
