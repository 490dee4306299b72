"""Simulated readings, and the report over what they decide."""

import pytest

from ofplang.schedule import UsageError, simulate
from ofplang.schedule.live.executors.simulated_readings import ChosenReadings
from ofplang.schedule.live.state.readings import checked_readings
from ofplang.schedule.workflow import Port
from tests.live import culture, lists


def of_culture(plates=1, document=None, environment=None, **options):
    document, environment = document or culture.document(plates), environment or culture.environment(plates)
    return simulate(culture.workflow(), environment, document_path=document, workers=1, delay=0, **options)


def outcomes(report):
    return {
        region["node"]: {next(iter(one.values())): one["times"] for one in region["outcomes"]}
        for region in report.as_data()["regions"]
    }


def test_every_type_gets_a_value_that_fits_and_that_depends_on_the_seed_alone():
    types = ("Bool", "Int", "Float", "String", "Image")
    ports = {f"{name}{depth}": Port(False, depth, name == "Bool", name) for name in types for depth in range(3)}
    drawn = [ChosenReadings().of_step(seed, "job1/Read", {"node": ["Read"]}, ports) for seed in "abcdefa"]
    assert [checked_readings("job1/Read", one, ports, ports) for one in drawn] == drawn
    assert drawn[0] == drawn[-1] != drawn[1]


def test_chosen_values_go_by_round_or_plate_and_a_pattern_names_some_steps():
    values = {"job1/Each.1.*.thin": [False], "thin": [True, True, False], "healthy": [False, True]}
    report = of_culture(3, runs=1, values=values)
    assert outcomes(report) == {"Each/*/Days": {1: 1, 3: 2}, "Each/*/Passage": {"else": 1, "then": 2}}


def test_the_finish_is_given_for_each_outcome():
    """A round takes 3,760, an inspection 120, a split 220 with its move, and the way home 20."""
    figures = of_culture(runs=6, chances={"thin": 0}).as_data()
    finishes = {one["arm"]: one["finish"]["median"] for one in figures["regions"][1]["outcomes"]}
    assert finishes == {"else": 3900, "then": 4120}
    assert [run["finish"] for run in figures["runs"]] == [
        finishes[run["outcomes"][1]["arm"]] for run in figures["runs"]
    ]


def test_a_limit_counts_only_in_the_runs_that_have_its_step():
    gaps = [{"from": "Each/*/Inspect", "to": "Each/*/Passage/Split", "min": 5, "max": 30}]
    document = culture.document(2, **{"x-gaps": gaps, "x-assume": [{"node": "Each/*/Passage", "arm": "else"}]})
    figures = of_culture(2, document, runs=1, values={"thin": [False], "healthy": [False, True]}).as_data()
    assert figures["any_limit_missed"]["runs"] == 0
    assert {one["bound"]: one["least_spare"] for one in figures["limits"]} == {"min": 15, "max": 10}
    assert of_culture(2, document, runs=1, chances={"thin": 0, "healthy": 0}).as_data()["limits"] == []


def test_readings_give_way_to_what_the_workflow_must_have():
    report = simulate(lists.workflow(), lists.environment(), runs=3, workers=1, values={"wells": [[1] * 7]})
    assert outcomes(report) == {"Each": {7: 3}}
    stated = culture.document(1, expansion={"arms": [{"node": ["Each", 0, "Passage"], "arm": "else"}]})
    assert of_culture(1, stated, runs=1, chances={"thin": 0, "healthy": 1}).as_data()["finish"]["latest"] == 3900


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"chances": {"thinn": 0.5}}, "no step has a reading named 'thinn'.*thin"),
        ({"chances": {"thin": 2}}, "must be a number from 0 to 1"),
        ({"chances": [0.5]}, "must each be a mapping"),
        ({"values": {"thin": True}}, "must be a list of one or more"),
        ({"values": {"thin": [3]}}, "must each be one reading: expected true or false"),
    ],
)
def test_a_bad_choice_of_readings_is_refused(options, message):
    with pytest.raises(UsageError, match=message):
        of_culture(runs=1, **options)
