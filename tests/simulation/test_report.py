import math
from xml.etree import ElementTree

import pytest

from ofplang.schedule import Cancel, JobInput, UsageError, simulate
from ofplang.schedule.live.simulation.playing import Conditions, play
from ofplang.schedule.live.simulation.summary import Chance, Finishes
from ofplang.schedule.live.simulation.words import chance_text
from tests.live import lab
from tests.simulation.bench import MAKESPAN, WORKFLOW, begun, environment, simulated, times, window


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_the_figures_are_those_of_the_events():
    document = lab.plates(1, **window(max=75))
    figures = simulated(document, runs=12, seed=3, delay=0.5).as_data()
    runs = [play(begun(document), Conditions(run["seed"], delay=0.5)) for run in figures["runs"]]
    gaps = [times(run, "started", "Read")[0] - times(run, "completed", "Add")[0] for run in runs]
    (limit,) = figures["limits"]
    assert 0 < limit["missed"]["runs"] == sum(gap >= 76 for gap in gaps) < 12
    assert limit["least_spare"] == round(75 - max(gaps))
    assert limit["plates"] == {"plates[0]": limit["missed"]["runs"]}
    assert [bool(run["limits_missed"]) for run in figures["runs"]] == [gap >= 76 for gap in gaps]
    ends = sorted(round(run.end) for run in runs)
    assert [figures["finish"][name] for name in ("earliest", "median", "p90", "latest")] == [
        ends[place] for place in (0, 5, 10, 11)
    ]


def test_a_limit_that_is_never_missed_is_listed_with_the_chance_that_is_left():
    report = simulated(lab.plates(1, **window(max=100), **{"x-deadline": 200}), delay=0)
    spare = {limit["kind"]: limit["least_spare"] for limit in report.as_data()["limits"]}
    assert spare == {"gap": 100 - 60, "deadline": 200 - MAKESPAN}
    assert "missed in 0 of 4 runs (a chance of up to 49%)" in report.as_text() and "40s to spare" in report.as_text()


def test_a_limit_that_is_too_tight_to_protect_is_missed_only_as_the_first_plan_warned():
    """The work between the two steps takes 60, and may take 66."""
    report = simulated(lab.plates(1, **window(max=61)))
    (limit,) = report.as_data()["limits"]
    assert limit["missed"]["runs"] > 0 and (limit["unprotected"], limit["missed_unnamed"]) == (True, 0)
    assert "  named as unprotected by the first plan" in report.as_text()
    assert [found.code for found in report.diagnostics] == ["limit_unprotected"]


def test_a_miss_that_no_plan_warned_of_is_said_to_be_one():
    report = simulated(lab.plates(1, **window(max=200)), failure=0.3, repair_seconds=400)
    (limit,) = report.as_data()["limits"]
    assert limit["missed_unnamed"] > 0 and not limit["unprotected"] and "  not named as unprotected" in report.as_text()


def test_waits_spreads_and_deadlines_are_measured_too():
    stated = environment()
    stated["processes"]["wash"]["x-max-wait"] = 5
    document = lab.plates(2, **window(spread=5), **{"x-deadline": 400})
    limits = simulated(document, stated, failure=0.3, repair_seconds=400).as_data()["limits"]
    assert {limit["kind"] for limit in limits if limit["least_spare"] < -300} == {"max_wait", "spread", "deadline"}


def test_a_queue_is_where_a_plate_stands_and_what_it_waits_for():
    """The plate must wait 40 to keep the gap, and may not do so on the reader."""
    stated = environment()
    stated["processes"]["read"]["x-max-wait"] = stated["processes"]["dispense"]["x-max-wait"] = 0
    queues = simulated(lab.plates(1, **window(min=100)), stated, delay=0).as_data()["queues"]
    assert {queue["device"] for queue in queues} == {"washer"}
    assert {queue["process"] for queue in queues} <= {"wash", "read"}
    assert sum(queue["mean"] for queue in queues) == sum(queue["planned"] for queue in queues) == 40


def test_a_stalled_run_is_shown_and_is_in_no_figure():
    """The buffer is enough for one wash, so a wash that fails cannot be tried again."""
    document = lab.plates(1, inventories={"levels": {"washer": {"buffer": 100}}})
    report = simulated(document, environment(replenishments=[]), runs=8, failure=0.3)
    figures = report.as_data()
    stalled = [run for run in figures["runs"] if run["stall"]]
    assert 0 < len(stalled) == figures["stalled"] == 8 - figures["finished"] < 8
    assert all(run["finish"] is None and "buffer" in " ".join(run["stall"]) for run in stalled)
    assert figures["finish"]["earliest"] == min(run["finish"] for run in figures["runs"] if not run["stall"])
    assert f"{len(stalled)} STALLED" in report.as_text() and f"run {stalled[0]['number']}, after" in report.as_text()
    assert f"{len(stalled)} STALLED" in report.as_svg()


def test_each_job_has_its_finish_in_clock_time_and_its_chance_of_being_late():
    jobs = [{"id": "a", **lab.interface(0), "x-due": 100}, {"id": "b", **lab.interface(1), "release": 3600}]
    document = lab.document(jobs=jobs, **{"x-gaps": [], "x-start": "2027-01-04 08:00"})
    workflows = [JobInput(job, WORKFLOW) for job in "ab"]
    report = simulated(document, environment(**{"x-zone": "UTC"}), workflows, delay=0)
    a, b = report.as_data()["jobs"]
    assert (a["finish"]["latest"], a["late"]["runs"], b["late"]) == (MAKESPAN, 4, None)
    assert b["finish"]["clock_times"]["median"] == "2027-01-04 09:02:40"
    assert "job b     Mon 4 Jan 09:02:40  09:02:40" in report.as_text()
    assert {"all work", "job a", "job b", "planned Mon 4 Jan 08:02:40"} <= set(texts(report.as_svg("dark")))


def test_a_unit_that_looks_like_markup_stays_text():
    report = simulated(lab_environment=environment(time={"unit": "<b>&\x1b"}))
    assert "<b>&\\x1b" in texts(report.as_svg()) and "\x1b" not in report.as_text()


def test_a_seed_gives_one_answer_and_more_runs_keep_the_first():
    few, more, other = (simulated(runs=runs, seed=seed).as_data()["runs"] for runs, seed in ((3, 1), (5, 1), (3, 2)))
    assert few == more[:3] and [run["finish"] for run in few] != [run["finish"] for run in other]


@pytest.mark.parametrize("played", [0, 2])
def test_cancelling_keeps_the_runs_that_are_done(played):
    cancel, told = Cancel(), []

    def on_progress(done, runs):
        told.append((done, runs))
        if done == played:
            cancel.set()

    report = simulated(runs=9, cancel=cancel, on_progress=on_progress)
    assert told == [(done, 9) for done in range(played + 1)]
    assert (report.as_data()["finished"], report.as_data()["interrupted"]) == (played, True)
    said = f"{9 - played} of 9 not played, as it was interrupted"
    assert said in report.as_text() and said in report.as_svg()


def test_inputs_with_no_run_give_a_report_that_says_why():
    report = simulate(WORKFLOW, environment(), document_path=lab.plates(1, **window(max=5)))
    assert not report.ok and any(found.is_error for found in report.diagnostics)
    with pytest.raises(UsageError, match="no first plan"):
        report.as_text()


@pytest.mark.parametrize(
    "option",
    [
        {"runs": 0},
        {"runs": 10_001},
        {"seed": -1},
        {"delay": math.nan},
        {"delay": "10%"},
        {"failure": 0.6},
        {"repair_seconds": math.inf},
        {"workers": 0},
    ],
)
def test_a_bad_option_is_refused(option):
    with pytest.raises(UsageError, match="must be a"):
        simulated(**option)


@pytest.mark.parametrize(
    ("chance", "text"),
    [
        (Chance(0, 200), "0 of 200 runs (a chance of up to 1.9%)"),
        (Chance(12, 100), "12 of 100 runs (a chance of 7.0% to 20%)"),
        (Chance(1, 1), "1 of 1 run (a chance of 21% to 100%)"),
        (Chance(0, 10_000), "0 of 10,000 runs (a chance of up to 0.038%)"),
    ],
)
def test_a_chance_is_given_as_wilsons_interval(chance, text):
    assert chance_text(chance) == text


def test_a_percentile_is_the_time_of_a_run():
    finishes = Finishes(0, list(range(1, 21)))
    assert [finishes.percentile(percent) for percent in (0, 50, 90, 100)] == [1, 10, 18, 20]
