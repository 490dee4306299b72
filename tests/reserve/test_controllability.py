"""Networks small enough to solve by hand, and random ones against every extreme day."""

from itertools import product
from random import Random

import pytest

from ofplang.schedule.execution.reserve.calendars import Calendar
from ofplang.schedule.execution.reserve.controllability import MISSED, control_of
from ofplang.schedule.execution.reserve.demands import Conflict
from ofplang.schedule.execution.reserve.temporal import Maximum, Piece, Since, Standing, TemporalNetwork, Wait
from ofplang.schedule.network import Resource, end_of, start_of


def after(*pieces):
    return {Wait(piece, Since.END): 0 for piece in pieces}


def control(pieces, waits, *maxima, must_protect=False):
    return control_of(pieces, waits, maxima, must_protect=must_protect)


def day(network, shares):
    """The time of each start and end, if each piece takes its own share of its overrun."""
    pieces = [
        piece._replace(duration=piece.length(share), overrun=0, not_before=time)
        for piece, share, time in zip(network.pieces, shares, network.not_before, strict=True)
    ]
    played = TemporalNetwork(pieces, network.waits)
    assert played.sort()
    return [
        time + end * piece.duration
        for piece, time in zip(pieces, played.starts(0).times, strict=True)
        for end in (0, 1)
    ]


READER_IS_BUSY = [Piece(100, 50, 0), Piece(10, 0, 0), Piece(10, 0, 0)], [{}, {}, after(0, 1)]
"""Another plate's read, which may take 150, this plate's reagent, and its read."""


@pytest.mark.parametrize(("share", "reagent"), [(0, 100), (0.2, 110), (1, 120)])
def test_a_plate_waits_until_the_reader_is_free_or_sure_to_be_in_time(share, reagent):
    found = control(*READER_IS_BUSY, Maximum(1, [start_of(2)], 30))
    assert found.shares == [1]
    assert day(found.network, [share, 0, 0])[start_of(1)] == reagent


def test_a_loose_limit_holds_nothing_back():
    found = control(*READER_IS_BUSY, Maximum(1, [start_of(2)], 150))
    assert found.network.waits == READER_IS_BUSY[1]
    assert found.network.not_before == [0, 0, 0]


def test_a_limit_from_an_end_does_not_count_the_overrun_before_that():
    pieces, waits = [Piece(100, 50, 0), Piece(10, 0, 0)], [{}, after(0)]
    assert control(pieces, waits, Maximum(0, [start_of(1)], 100, frozenset([0]))).shares == [1]
    assert control(pieces, waits, Maximum(0, [start_of(1)], 100)).shares == [0]


@pytest.mark.parametrize(("most", "share"), [(165, 1), (137.5, 0.5), (110, 0), (109, MISSED)])
def test_a_tight_limit_takes_what_share_it_can(most, share):
    pieces, waits = [Piece(100, 50, 0), Piece(10, 5, 0)], [{}, after(0)]
    assert control(pieces, waits, Maximum(0, [end_of(1)], most)).shares == [share]
    assert control(pieces, waits, Maximum(None, [end_of(1)], most)).shares == [share]


def test_it_can_give_up_at_the_first_conflict():
    with pytest.raises(Conflict):
        control([Piece(100, 50, 0)], [{}], Maximum(0, [end_of(0)], 120), must_protect=True)


@pytest.mark.parametrize(("standing", "shares"), [(Standing.DEADLINE, [1, MISSED]), (Standing.PROTECTED, [0.25, 0])])
def test_a_deadline_costs_a_gap_its_reserve_only_on_a_first_plan(standing, shares):
    """The reagent must be in by 95. With a share s of the overrun, the gap would have it wait until 70 + 50 s + 10."""
    deadline = Maximum(None, [end_of(1)], 95, standing=standing)
    found = control(*READER_IS_BUSY, Maximum(1, [start_of(2)], 30), deadline)
    assert found.shares == shares


@pytest.mark.parametrize(("down", "start"), [(135, 0), (125, 480)])
def test_a_plate_that_might_not_get_through_before_downtime_waits_for_its_end(down, start):
    reader = Calendar([(Resource("reader", busy=((down, 600),)), 20)])
    found = control([Piece(100, 10, 0), Piece(20, 0, 0, reader)], [{}, after(0)], Maximum(0, [start_of(1)], 120))
    assert (found.shares, found.network.not_before[0]) == ([1], start)


def test_a_miss_that_the_plan_has_shared_out_is_not_heaped_on_one_limit():
    """The plate is 40 late for the first step and 40 late for the second. Waiting longer at first would mend that."""
    pieces, waits = [Piece(10, 1, 50), Piece(10, 1, 110)], [{}, after(0)]
    found = control(pieces, waits, Maximum(None, [start_of(0)], 10), Maximum(0, [start_of(1)], 20))
    assert (found.shares, day(found.network, [0, 0])[::2]) == ([MISSED, MISSED], [50, 110])


def test_a_miss_that_waiting_mends_at_no_cost_is_mended():
    pieces, waits = [Piece(10, 1, 50), Piece(10, 1, 110)], [{}, after(0)]
    found = control(pieces, waits, Maximum(0, [start_of(1)], 20))
    assert (found.shares, day(found.network, [0, 0])[::2]) == ([1], [90, 110])


def random_network(random):
    count = random.randint(3, 7)
    pieces = [Piece(random.randint(1, 20), random.choice([0, 2, 10]), random.choice([0, 0, 30])) for _ in range(count)]
    waits = [
        {
            Wait(other, random.choice([Since.END, Since.END, Since.START])): random.choice([0, 0, 5])
            for other in range(piece)
            if random.random() < 0.4
        }
        for piece in range(count)
    ]
    maxima = []
    for _ in range(random.randint(1, 4)):
        origin, until = random.sample(range(count), 2)
        uncounted = frozenset([origin] if random.random() < 0.5 else [])
        maxima.append(Maximum(origin, [2 * until + random.randint(0, 1)], random.randint(0, 60), uncounted))
    return pieces, waits, maxima


def test_each_maximum_holds_on_every_extreme_day_within_its_share():
    protected = 0
    for seed in range(400):
        pieces, waits, maxima = random_network(Random(seed))
        found = control(pieces, waits, *maxima)
        for maximum, share in zip(maxima, found.shares, strict=True):
            protected += share == 1
            for shares in product((0, share), repeat=len(pieces)) if share != MISSED else ():
                times = day(found.network, shares)
                allowed = maximum.most + sum(shares[piece] * pieces[piece].overrun for piece in maximum.uncounted)
                assert times[maximum.points[0]] - times[start_of(maximum.origin)] <= allowed + 1e-4, seed
    assert protected > 500
