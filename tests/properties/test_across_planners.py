"""Every planner, reduction, bound and proof must tell the same story about one scenario."""

import pytest
from hypothesis import assume, event, given
from hypothesis import strategies as st

from ofplang.schedule import installed_planners
from ofplang.schedule.analysis.bounds import lower_bound, thorough_bound
from ofplang.schedule.analysis.objective import worth
from ofplang.schedule.analysis.settling import settle
from ofplang.schedule.analysis.shortages import shortages
from ofplang.schedule.analysis.timing import retime
from ofplang.schedule.analysis.walk import deadlock
from ofplang.schedule.contract import Feature, features_needed
from ofplang.schedule.model import Stage
from ofplang.schedule.planning.calling import lacks
from ofplang.schedule.testing import Trial, scenarios
from tests.conformance.test_declared_features import RULES
from tests.profiles import DEPTH, examples
from tests.properties.brute_force import TooLarge, best_schedule, can_happen
from tests.properties.variants import broken_plans, nudged, renamed_and_reordered, scaled

CPSAT, HIGHS, SCIP = ("cpsat", {}), ("mip", {"solver": "highs"}), ("mip", {"solver": "scip"})
REDUCTIONS = [
    ("cpsat", {"pools": "off"}),
    ("cpsat", {"symmetry": "off"}),
    ("cpsat", {"pools": "off", "symmetry": "off"}),
]
# The rules of a workcell make proofs slow, so only a deep run has them in scenarios of full size.
solvable = scenarios() if DEPTH else scenarios(set(Feature) - set(RULES)) | scenarios(tiny=True)
randoms = st.randoms(use_true_random=True)


def optimum(trial, planner=CPSAT):
    """None if there is proved to be no schedule."""
    result = trial.solve(*planner)
    assume(result.outcome in ("optimal", "infeasible"))
    return trial.values(result.schedule)


def exact_planners(trial):
    """All that take its Problem."""
    return [one for one in (CPSAT, HIGHS, SCIP) if not lacks(installed_planners().find(one[0]), trial.problem)]


def valid_schedules(trial):
    return [schedule for planner in ("greedy", "cpsat") if (schedule := trial.solve(planner).schedule)]


@examples(60)
@given(scenarios(tiny=True))
def test_exact_planners_agree_with_brute_force(scenario):
    check_against_brute_force(scenario)


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_they_also_agree_under_each_rule_of_a_workcell(rule):
    examples(5)(given(scenarios(focus=rule, tiny=True))(check_against_brute_force))()


def check_against_brute_force(scenario):
    trial = Trial(scenario)
    try:
        best, schedule = best_schedule(trial.problem)
    except TooLarge:
        assume(False)
    assert schedule is None or (trial.violations(schedule), trial.values(schedule)) == ([], best)
    for planner in *exact_planners(trial), REDUCTIONS[-1]:
        assert optimum(trial, planner) == best, planner
    bounds = zip(lower_bound(trial.problem), thorough_bound(trial.problem), best or (), strict=False)
    assert all(quick <= thorough <= value for quick, thorough, value in bounds)


@examples(40)
@given(solvable)
def test_cpsat_highs_and_scip_agree(scenario):
    trial = Trial(scenario)
    assert len({optimum(trial, planner) for planner in exact_planners(trial)}) == 1


@examples(60)
@given(solvable)
def test_pools_and_symmetry_do_not_change_the_optimum(scenario):
    trial = Trial(scenario)
    assert [optimum(trial, planner) for planner in REDUCTIONS] == [optimum(trial)] * len(REDUCTIONS)


@examples(100)
@given(solvable)
def test_no_bound_proof_or_greedy_plan_contradicts_the_optimum(scenario):
    trial = Trial(scenario)
    problem, exact, greedy = trial.problem, trial.solve("cpsat"), trial.solve("greedy", previous=trial.previous)
    trial.check_claims(exact, greedy.schedule)
    for schedule in filter(None, (exact.schedule, greedy.schedule)):
        stages = zip(lower_bound(problem), thorough_bound(problem), trial.values(schedule), strict=True)
        assert all(quick <= thorough <= value for quick, thorough, value in stages)
        assert not shortages(problem)
        assert not deadlock(problem)
    if exact.schedule:
        event("a plan exists, and greedy finds", "one" if greedy.schedule else "none")


@examples(30)
@given(solvable)
def test_the_pipeline_gives_one_answer_whichever_planner_it_is_given(scenario):
    """Unlike a direct call, it starts from other planners' schedules, trusts bounds, and gives up promises."""
    planners = *exact_planners(Trial(scenario))[:2], ("greedy", {}), ("local", {})
    reports = [scenario.plan(name, **options) for name, options in planners]
    assert not [str(found) for report in reports for found in report.diagnostics if found.code == "planner_failed"]
    assert all(scenario.verify(report.plan).ok for report in reports if report.plan)
    proved = [report for report in reports if report.outcome in ("optimal", "infeasible")]
    assert len({repr(report.plan and report.plan["objective"]) for report in proved}) <= 1


@examples(25)
@given(solvable)
def test_improvers_and_partners_never_break_or_worsen_a_schedule(scenario):
    """The pipeline seldom needs them for so small a case."""
    trial, planners = Trial(scenario), [installed_planners().find(name) for name in ("local", "cpsat")]
    start = trial.solve("greedy").schedule
    assume(start and trial.keeps_promises(start))
    for planner in planners[0], *(partner for owner in planners for partner in owner.partners):
        found = trial.solve(planner, start=start).schedule
        assert found is None or worth(trial.problem, found) <= worth(trial.problem, start), planner.name


@examples(60)
@given(solvable, randoms)
def test_retiming_and_settling_never_break_or_worsen_a_schedule(scenario, random):
    trial = Trial(scenario)
    problem, schedules = trial.problem, valid_schedules(trial)
    schedules += [
        other for s in schedules for _ in range(3) if not trial.violations(other := nudged(problem, s, random))
    ]
    for schedule in schedules:
        for changed in retime(problem, schedule), settle(problem, schedule):
            assert changed is not None
            assert trial.violations(changed) == []
            assert worth(problem, changed) <= worth(problem, schedule)


@examples(30)
@given(solvable, randoms)
def test_renaming_and_reordering_change_nothing(scenario, random):
    assert optimum(Trial(renamed_and_reordered(scenario, random))) == optimum(Trial(scenario))


@examples(30)
@given(solvable, st.sampled_from([2, 7, 3600, 10**6]))
def test_scaling_times_scales_the_optimum(scenario, factor):
    """A move of no length must leave a spot one tick before something appears on it, and a tick does not scale."""
    assume(not any("every" in entry for entry in scenario.document.get("x-downtime", ())) or factor < 10)
    assume("x-start" not in scenario.document)
    trial = Trial(scenario)
    plain, found = optimum(trial), optimum(Trial(scaled(scenario, factor)))
    factors = [
        1 if stage in (Stage.REPLENISHMENT_COUNT, Stage.PARKINGS) else factor for stage in trial.problem.objective
    ]
    expected = plain and tuple(value * times for value, times in zip(plain, factors, strict=True))
    can_share_finer = plain and trial.problem.objective[0] is Stage.WORST_MISS and plain[0]
    if can_share_finer or Feature.INSTANT_MOVES in features_needed(trial.problem):
        assert expected is None or found <= expected
    else:
        assert found == expected


@examples(40)
@given(solvable, randoms)
def test_the_verifier_rejects_mutated_plans(scenario, random):
    plan = scenario.plan("greedy").plan
    assume(plan)
    assert [name for name, broken in broken_plans(plan, random) if scenario.verify(broken).ok] == []


@examples(40)
@given(solvable, randoms)
def test_the_verifier_accepts_just_the_schedules_that_can_happen(scenario, random):
    trial = Trial(scenario)
    for schedule in valid_schedules(trial):
        for other in schedule, *(nudged(trial.problem, schedule, random) for _ in range(4)):
            broken = trial.violations(other)
            assert can_happen(trial.problem, other) == (not broken), (other, broken)
