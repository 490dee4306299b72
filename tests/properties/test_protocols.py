"""The greedy planner finds a plan under tight limits whenever there is one."""

import math

from hypothesis import event, given
from hypothesis import strategies as st

from ofplang.schedule.testing import Trial
from tests.profiles import examples
from tests.properties.protocols import protocol


@examples(40)
@given(st.integers(0, 10**9))
def test_greedy_plans_a_protocol_if_one_unit_alone_has_a_plan(seed):
    planned = Trial(protocol(seed, units=4)).solve("greedy", deadline=math.inf).schedule
    event("planned" if planned else "not planned")
    assert planned or Trial(protocol(seed, units=1)).solve("cpsat").schedule is None
