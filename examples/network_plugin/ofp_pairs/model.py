"""A Network in CP-SAT, with one method for each of its parts."""

from collections import defaultdict, namedtuple
from itertools import combinations, product

from ortools.sat.python import cp_model

from ofplang.schedule.analysis.paths import network_horizon
from ofplang.schedule.network import Solution, end_of, event_at, start_of

Claim = namedtuple("Claim", "present start end opener closer comes_first", defaults=(None, None, False))


class PairModel(cp_model.CpModel):
    def __init__(self, network):
        super().__init__()
        self.network, self.horizon = network, network_horizon(network)
        self.time, self.takes, self.rank, self.excesses = {None: 0}, [], [], []
        for index, event in enumerate(network.events):
            self.add_event(index, event)
        self.add_ties()
        self.add_lags()
        self.add_resources()
        for index, stock in enumerate(network.stocks):
            self.add_stock(index, stock)

    def add_event(self, index, event):
        takes = [self.new_bool_var("") for _ in event.choice.options]
        self.add_exactly_one(takes)
        start = self.new_int_var(event.earliest, event.earliest if event.is_fixed else self.horizon, event.name)
        duration = sum(taken * option.duration for taken, option in zip(takes, event.choice.options, strict=True))
        self.time[start_of(index)], self.time[end_of(index)] = start, start + duration
        self.takes.append(takes)
        self.rank.append(self.new_int_var(0, len(self.network.events), ""))

    def options(self, events=None):
        """Each option of those events, or of all, after its event and with whether it is taken."""
        for index in range(len(self.takes)) if events is None else events:
            for option, taken in zip(self.network.events[index].choice.options, self.takes[index], strict=True):
                yield index, option, taken

    def add_ties(self):
        for index, event in enumerate(self.network.events):
            for other, keys, other_keys in event.choice.ties:
                theirs = list(zip(other_keys, self.takes[event.related[other]], strict=True))
                for key, taken in zip(keys, self.takes[index], strict=True):
                    self.add_bool_or(literal for found, literal in theirs if found == key).only_enforce_if(taken)

    def add_lags(self):
        for lag in self.network.min_lags:
            self.require(self.time[lag.until] - self.time[lag.since] >= lag.length, lag.when)
            if lag.when is None and lag.since == end_of(event_at(lag.since)):
                self.add(self.rank[event_at(lag.since)] < self.rank[event_at(lag.until)])
        for lag in self.network.max_lags:
            excess = self.new_int_var(0, self.horizon + abs(lag.length), "")
            self.require(self.time[lag.until] - self.time[lag.since] <= lag.length + excess * lag.soft, lag.when)
            self.excesses.append(excess)

    def require(self, relation, when):
        for literal in [self.takes[when.event][place] for place in when.options] if when else [True]:
            self.add(relation).only_enforce_if(literal)

    def add_resources(self):
        """A claim is a use, an occupancy or a busy span. Only an occupancy has an opener and a closer."""
        claims, for_good = defaultdict(list), 2 * self.horizon + 1
        for index, option, taken in self.options():
            for resource, length in option.uses:
                start = self.time[start_of(index)]
                claims[resource].append(Claim(taken, start, start + length))
            for resource, opener, closer in self.network.occupancies(index, option):
                end = for_good if closer is None else self.time[end_of(closer)]
                is_fixed = self.network.events[opener].is_fixed
                claims[resource].append(Claim(taken, self.time[start_of(opener)], end, opener, closer, is_fixed))
        for resource, found in claims.items():
            spans = self.network.resources[resource].busy
            busy = [Claim(True, start, min(end, for_good), comes_first=True) for start, end in spans]
            for one, other in [*combinations(found, 2), *product(found, busy)]:
                either = [self.before(one, other), self.before(other, one)]
                self.add_bool_or(either).only_enforce_if([one.present, other.present])

    def before(self, first, second):
        """Whether one claim is over before another begins, even within an instant."""
        literal = self.new_bool_var("")
        self.add(first.end <= second.start).only_enforce_if(literal)
        if first.closer is not None and second.comes_first:
            self.add(self.time[start_of(first.closer)] < second.start).only_enforce_if(literal)
        elif first.closer is not None and first.closer != second.opener:
            self.add(self.rank[first.closer] < self.rank[second.opener]).only_enforce_if(literal)
        return literal

    def add_stock(self, index, stock):
        """Each draw takes the period after some number of fills."""
        drawn = [0] * (len(stock.fills) + 1)
        for event, option, taken in self.options():
            periods = [self.new_bool_var("") for _ in drawn] if index in dict(option.draws) else []
            for period, within in enumerate(periods):
                drawn[period] += within * dict(option.draws)[index]
                for fill in stock.fills[:period]:
                    self.add(self.time[end_of(fill)] <= self.time[start_of(event)]).only_enforce_if(within)
                    self.add(self.happens([fill]) == 1).only_enforce_if(within)
                for fill in stock.fills[period:]:
                    self.add(self.time[end_of(event)] <= self.time[start_of(fill)]).only_enforce_if(within)
            if periods:
                self.add(sum(periods) == taken)
        for period, amount in enumerate(drawn):
            self.add(amount <= (stock.capacity if period else stock.level))

    def happens(self, events):
        return sum(taken for _, option, taken in self.options(events) if option.happens)

    def total(self, cost):
        excesses, worst = [self.excesses[lag] for lag in cost.lags], self.new_int_var(0, 2 * self.horizon, "")
        self.add_max_equality(worst, [0, *excesses])
        missed = cost.per_worst * worst + cost.per_excess * sum(excesses)
        return sum(weight * self.time[point] for point, weight in cost.times) + self.happens(cost.events) + missed

    def solution(self, solver):
        choices = [[solver.value(taken) for taken in takes].index(1) for takes in self.takes]
        return Solution(self.network, choices, [solver.value(self.time[start_of(e)]) for e in range(len(choices))])
