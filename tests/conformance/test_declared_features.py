"""A planner is given the rules that it declares, and no others."""

import pytest
from hypothesis import given

from ofplang.schedule.contract import Feature, Role, features_needed
from ofplang.schedule.testing import Trial, scenarios
from tests.plugins.conftest import fresh_registry  # noqa: F401
from tests.plugins.fakes import register
from tests.profiles import examples

RULES = [
    Feature.PARKING,
    Feature.CHANGEOVERS,
    Feature.EMPTY_TRAVEL,
    Feature.BATCHES,
    Feature.PRIORITIES,
    Feature.GAP_EDGES,
    Feature.SPREADS,
    Feature.GATES,
]


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_a_planner_that_does_not_declare_a_rule_is_refused_by_its_name(rule):
    register(lambda problem, options: 1 / 0, role=Role.CONSTRUCTOR, features=frozenset(Feature) - {rule})

    @examples(2)
    @given(scenarios(focus=rule, tiny=True))
    def check(scenario):
        report = scenario.plan("fake")
        refusal = report.diagnostics[-1]
        assert (report.plan, refusal.code) == (None, "planner_unsupported")
        assert f"does not handle {rule}" in refusal.message

    check()


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_each_rule_is_generated_alone_in_first_plans_and_in_replans(rule):
    features = set(Feature) - set(RULES) | {rule}
    is_replan = set()

    @examples(12)
    @given(scenarios(features, focus=rule, tiny=True))
    def note(scenario):
        problem = Trial(scenario).problem
        assert features_needed(problem).intersection(RULES) == {rule}
        is_replan.add(problem.now > 0)

    note()
    assert is_replan == {False, True}
