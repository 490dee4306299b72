"""What the exact planners are told of setups, and that its short cuts lose nothing."""

import pytest
from hypothesis import given

from ofplang.schedule.analysis.paths import time_windows
from ofplang.schedule.analysis.successions import Successions, count_pairs, successions_in
from ofplang.schedule.contract import Feature
from ofplang.schedule.network import network_of
from ofplang.schedule.testing import Trial, scenarios
from tests.analysis.labs import ASSAY, plates, problem_of
from tests.cpsat.workcells import BLOCK, down, hot_block, only_neighbours_need_a_changeover, two_baked
from tests.profiles import examples


def successions_of(scenario):
    network = network_of(problem_of(scenario))
    return list(successions_in(network, time_windows(network), None))


def test_the_least_time_may_lead_through_another_visit():
    scenario, _ = only_neighbours_need_a_changeover()
    (block,), states = successions_of(scenario), problem_of(scenario).states
    assert block.least[states.index("hot"), states.index("cold")] == 1 + 10 + 1
    assert not block.pairs_suffice


@pytest.mark.parametrize(("start", "pairs_suffice", "ready"), [(0, True, 14), (12, False, 0)])
def test_pairs_suffice_on_a_rail_with_no_downtime_ahead(start, pairs_suffice, ready):
    (arm,) = successions_of(down(two_baked(), "arm0", start, 14))
    assert (arm.pairs_suffice, arm.ready) == (pairs_suffice, ready)


def test_a_plates_visit_is_followed_only_by_its_next():
    (block,) = successions_of(hot_block(plates(1, BLOCK, "hot warm cold"), 5))
    hot, warm, cold = block.visits
    assert [block.successors(visit) for visit in (hot, warm, cold)] == [[warm], [cold], []]


def test_a_machine_that_stays_in_its_state_has_no_setups_to_model():
    assert successions_of(hot_block(plates(2, BLOCK, "hot rest"), 5)) == []


def test_only_setups_and_batches_make_pairs():
    assert [count_pairs(network_of(problem_of(scenario))) for scenario in (plates(2, ASSAY), two_baked())] == [0, 6]


@pytest.mark.parametrize("focus", [Feature.CHANGEOVERS, Feature.EMPTY_TRAVEL])
def test_the_optimum_is_that_of_a_circuit_through_any_two_visits(focus):
    @examples(15)
    @given(scenarios(focus=focus, tiny=True))
    def check(scenario):
        trial = Trial(scenario)
        reduced = trial.solve("cpsat")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Successions, "pairs_suffice", False)
            patch.setattr(Successions, "successors", lambda self, one: [v for v in self.visits if v is not one])
            patch.setattr(Successions, "may_precede", lambda self, first, second: True)
            whole = trial.solve("cpsat")
        trial.check_claims(reduced, whole.schedule)
        trial.check_claims(whole, reduced.schedule)

    check()
