"""Finding gaps among bookings."""

from ofplang.schedule.analysis.timeline import Needs, timeline
from ofplang.schedule.model import FOREVER


def test_a_use_takes_the_first_gap_that_is_long_enough():
    line = timeline(1, [(10, 20), (25, 30), (40, FOREVER)])
    assert [line.fit(0, 10), line.fit(1, 10), line.fit(12, 5), line.fit(0, 11)] == [0, 30, 20, FOREVER]
    assert [line.free_until(0), line.free_until(20), line.free_until(27)] == [10, 25, 25]


def test_a_use_can_be_fitted_backwards():
    line = timeline(1, [(10, 20), (25, 30)])
    assert [line.fit_before(30, 6), line.fit_before(28, 5), line.fit_before(28, 6)] == [30, 20, 4]


def test_a_use_of_no_length_may_touch_another_but_not_fall_inside_it():
    line = timeline(1, [(10, 20), (30, 30)])
    assert [line.fit(10, 0), line.fit(11, 0), line.fit(25, 5), line.fit(26, 5)] == [10, 20, 25, 30]


def test_releasing_takes_the_right_one_of_two_uses_that_end_together():
    line = timeline(1, [(10, 20), (20, 20)])
    line.release(20, 20)
    assert line.fit(15, 1) == 20
    line.book(20, 20)
    line.release(10, 20)
    assert [line.fit(15, 1), line.fit(15, 6)] == [15, 20]


def test_a_pool_is_full_only_where_all_members_are_taken():
    line = timeline(2, [(0, 30), (10, 20), (25, 40)])
    assert [line.fit(0, 10), line.fit(1, 10), line.fit(15, 5), line.free_until(21)] == [0, 30, 20, 25]
    line.release(0, 30)
    assert [line.fit(0, 100), line.free_until(0)] == [0, FOREVER]


def test_a_pool_that_is_full_for_good_has_no_gap():
    assert timeline(2, [(0, FOREVER), (5, FOREVER)]).fit(0, 6) == FOREVER


def test_several_resources_must_be_free_together():
    lines = [timeline(1, [(0, 10), (20, 30)]), timeline(1, [(12, 18), (32, 34)])]
    assert [Needs([(line, length) for line in lines], []).fit(0) for length in (2, 3)] == [10, 34]
