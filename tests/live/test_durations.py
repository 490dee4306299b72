"""Planned against actual durations, and the environment that fits them."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from ofplang.schedule.cli import main
from ofplang.schedule.documents import read_environment
from ofplang.schedule.documents.overruns import Overrun, read_overrun
from ofplang.schedule.live.durations.comparing import comparison, pooled
from ofplang.schedule.live.durations.fitting import fitted_environment
from ofplang.schedule.live.durations.samples import Sample, samples_in
from ofplang.schedule.live.durations.stated import StatedDurations
from ofplang.schedule.live.replanning.proposals import Reload
from ofplang.schedule.live.service.reports import Claim, claim
from ofplang.schedule.live.state.events import EventKind
from tests.live import lab, workcell
from tests.live.rehearsal import Rehearsal

ROOT = Path(__file__).parents[2]
WASH = "job1/Each.0.Wash"
ANY_MOVE = "move by arm between hotel, dispenser, incubator and 3 others"


def stated(environment):
    return StatedDurations(read_environment(environment))


def compared(environment, samples):
    durations = stated(environment)
    return {one.name: comparison(one, found, durations) for one, found in pooled(samples, durations).items()}


def counts(day):
    return {name: row["count"] for name, row in compared(day.state.environment, samples_in(day.events)).items()}


def fitted(environment, samples):
    """Checks that it is sound, and that it covers each sample."""
    durations = stated(environment)
    written = fitted_environment(durations, pooled(samples, durations))
    new = stated(written)
    for entry, actual in samples:
        duration = new.of(entry).duration
        assert duration <= actual <= duration + new.overruns.of(entry).of(duration) + 1e-6, entry
    return written


def took(times, planned, kind, **entry):
    return [Sample({"kind": kind, "start": 0, "end": planned, **entry}, time) for time in times]


def washes(*times, planned=40):
    return took(times, planned, "processing", process="wash", mode="washer", devices=["washer"])


def moves(origin, destination, planned, *times):
    return took(times, planned, "transport", transporter="arm", from_spot=origin, to_spot=destination)


def wash_in(environment):
    mode = environment["processes"]["wash"]["modes"][0]
    return mode["duration"], mode["x-overrun"]


def test_a_run_is_compared_mode_by_mode_and_row_by_row():
    day = Rehearsal(environment=lab.environment(readers=["reader1", "reader2"]))
    day.stretch = {WASH: 1.5, "job1/Each.1.Wash": 1.05}
    rows = compared(day.go().state.environment, samples_in(day.events))
    assert rows["wash on washer"] == {
        "kind": "processing",
        "work": "wash on washer",
        "stated_at": ["processes.wash.modes[0]"],
        "count": 3,
        "planned": 40,
        "allowed": 44,
        "shortest": 40,
        "median": 42,
        "longest": 60,
        "late": 1,
    }
    assert (rows[ANY_MOVE]["count"], rows[ANY_MOVE]["late"]) == (18, 0)
    assert rows["refill of washer by operator"]["median"] == 30
    assert not any("incubate" in name for name in rows)


def test_retired_jobs_count():
    day = Rehearsal(lab.two_jobs()).go()
    day.run.retire_finished_jobs()
    assert (day.state.jobs, counts(day)["wash on washer"]) == ([], 3)


def fails(day):
    day.end(WASH, ok=False)
    day.command("remove", plate="job1/plates[0]")


def claimed_and_paused(day):
    claim(day.run, Claim(["washer"], None), "test")
    paused(day)


def paused(day):
    day.command("pause")
    day.command("resume")


def down(machine):
    return lambda day: [day.command(name, machine=machine) for name in ("down", "up")]


@pytest.mark.parametrize(
    ("happens", "count"),
    [
        (fails, 2),
        (lambda day: day.command("done", work=WASH), 2),
        (lambda day: day.run.record(EventKind.SERVED, day.state.serving._asdict()), 2),
        (paused, 2),
        (claimed_and_paused, 3),
        (down("washer"), 2),
        (down("reader2"), 3),
    ],
)
def test_what_says_nothing_of_the_instrument_is_left_out(happens, count):
    day = Rehearsal().go_until_running(WASH)
    happens(day)
    assert counts(day.go())["wash on washer"] == count


def test_a_refill_that_a_person_reports_counts():
    day = Rehearsal().go_until_running("lab/refill-replenishment_0")
    day.run.now += 25
    day.command("done", work="lab/refill-replenishment_0")
    assert compared(day.state.environment, samples_in(day.events))["refill of washer by operator"]["longest"] == 25


def test_work_planned_with_another_duration_counts_only_if_it_fits_the_present_one():
    row = compared(lab.environment(), washes(20, 43, 80, planned=20) + washes(50))["wash on washer"]
    assert (row["count"], row["shortest"], row["longest"]) == (2, 43, 50)


def test_enough_samples_replace_the_range():
    """They are 2 apart on average, so the range reaches 60."""
    assert wash_in(fitted(lab.environment(), washes(50, 51, 52, 53, 58))) == (50, 10)
    assert wash_in(fitted(lab.environment(), washes(40, 40, 40, 40, 40))) == (40, 0)


def test_a_few_samples_only_widen_it():
    assert wash_in(fitted(lab.environment(), washes(41, 42))) == (40, "10%")
    assert wash_in(fitted(lab.environment(), washes(50))) == (40, 10)
    assert wash_in(fitted(lab.environment(), washes(30.5))) == (30, 14)
    assert wash_in(fitted(lab.environment(), washes(4000))) == (40, 3960)


def test_nothing_else_changes():
    expected = lab.environment()
    assert fitted(lab.environment(), []) == expected
    expected["processes"]["wash"]["modes"][0]["x-overrun"] = 10
    assert fitted(lab.environment(), washes(50)) == expected


def with_routes(*rows, **keys):
    return lab.environment() | {"x-routes": [{"transporter": "arm", **row} for row in rows]} | keys


def test_a_transporters_overrun_covers_the_routes_that_were_not_seen_too():
    rows = {"between": ["hotel", "washer"], "duration": 10}, {"between": ["hotel", "reader1"], "duration": 100}
    written = fitted(with_routes(*rows), moves("hotel.s0", "washer.stage", 10, *[12] * 5))
    assert [row["duration"] for row in written["x-routes"]] == [12, 100]
    assert written["transporters"] == [{"id": "arm", "x-overrun": "10%"}]


def test_rows_that_overlap_keep_one_duration():
    rows = [{"between": ["hotel", "washer", reader], "duration": 10} for reader in ("reader1", "reader2")]
    written = fitted(with_routes(*rows), moves("hotel.s0", "reader2.stage", 10, 8))
    assert [row["duration"] for row in written["x-routes"]] == [8, 8]


def test_plain_rows_are_pooled_over_bays():
    rows = [{"transporter": "arm", "from": f"hotel.s{bay}", "to": "washer.stage", "duration": 10} for bay in range(3)]
    written = fitted(with_routes(transports=rows), moves("hotel.s0", "washer.stage", 10, 8))
    assert [row["duration"] for row in written["transports"]] == [8, 8, 8]


def test_a_rail_gets_rows_for_what_takes_another_time():
    cell = workcell.environment()
    cell["x-routes"] = [{"transporter": "arm", "from": "hotel.s0..s6", "to": ["washer", "incubator"], "duration": 9}]
    travel = took([2], 3, "travel", machine="arm", **{"from": "hotel", "to": "dispenser"})
    written = fitted(
        cell, moves("hotel.s0", "reader1.stage", 16, 15) + moves("hotel.s7", "washer.stage", 12, 11) + travel
    )
    assert written["x-routes"][1:] == [{"transporter": "arm", "from": "hotel", "to": "reader1", "duration": 15}]
    assert written["transports"] == [{"transporter": "arm", "from": "hotel.s7", "to": "washer.stage", "duration": 11}]
    assert written["transporters"][0]["x-travel"] == [{"from": "hotel", "to": "dispenser", "duration": 2}]


def test_a_changeover_that_another_row_would_now_win_gets_its_own():
    cell = workcell.environment()
    cell["devices"][1]["x-changeovers"] = [{"from": "acid", "duration": 40}, {"to": "sample", "duration": 30}]
    samples = took([20], 40, "changeover", machine="dispenser", **{"from": "acid", "to": "sample"})
    assert fitted(cell, samples)["devices"][1]["x-changeovers"][2] == {"from": "acid", "to": "sample", "duration": 20}


def test_a_slow_refill_leaves_the_overrun_of_other_work_alone():
    samples = took([90], 30, "replenishment", replenisher="operator", device="washer")
    written = fitted(lab.environment() | {"x-overrun": "2.5%"}, samples)
    others = written["transporters"][0], written["processes"]["wash"]
    assert (written["x-overrun"], [read_overrun(one) for one in others]) == (60, [Overrun(percent=2.5)] * 2)


def test_modes_that_share_runs_stay_alike():
    plain = read_environment(workcell.environment()).plain
    samples = took([280], 300, "processing", process="spin", mode="centrifuge_b1", devices=["centrifuge"])
    first, second = read_environment(fitted(plain, samples)).processes["spin"]
    assert first.duration == 280 and first.batch_group == second.batch_group


class RandomStretch(dict):
    def get(self, work, default):
        return Random(f"{self['seed']} {work}").uniform(0.8, 1.4)


@pytest.mark.parametrize("seed", range(3))
def test_a_workcell_takes_its_fitted_environment_under_way(seed):
    """It then has the same samples, all within their overruns."""
    day = Rehearsal(workcell.plates(4), workcell.environment(), workcell.workflow())
    day.stretch = RandomStretch(seed=seed)
    day.go(lambda: len(day.completed()) > 30 + 10 * seed)
    samples, before = list(samples_in(day.events)), counts(day)
    assert day.state.running and day.propose(Reload(fitted(day.state.environment, samples))), day.reasons
    rows = compared(day.state.environment, samples).values()
    assert sum(row["count"] for row in rows) == sum(before.values()) == len(samples)
    assert not any(row["late"] for row in rows)

    assert day.go().state.finished
    rows = compared(day.state.environment, samples_in(day.events)).values()
    assert {row["kind"] for row in rows} == {"processing", "transport", "travel", "changeover", "replenishment"}
    runs = {tuple(event.data.get("batch", [event.data["work"]])) for event in day.kinds("completed")}
    spins = [sample for sample in samples_in(day.events) if sample.entry.get("process") == "spin"]
    assert len(spins) == sum(run[0].endswith(".Spin") for run in runs) < 4


@pytest.mark.parametrize("name", ["run.sqlite", "inputs/env.yaml", "inputs/env.next.yaml", "tokens/control", "lock"])
@pytest.mark.parametrize("action", ["durations", "export"])
def test_the_runs_own_files_are_not_overwritten(create, capsys, action, name):
    run = create()
    assert run.cli(action, "-o", run.path / name) == 2
    assert "would overwrite" in capsys.readouterr().err


def test_a_run_with_no_work_done_gives_its_environment_back(create, capsys):
    run = create()
    capsys.readouterr()
    assert run.cli("durations", "--format", "json", "-o", run.path / "learned.json") == 0
    assert json.loads(capsys.readouterr().out) == {"unit": "second", "simulated": False, "durations": []}
    assert json.loads((run.path / "learned.json").read_text()) == lab.environment()


def test_the_pages_example(tmp_path, monkeypatch, capsys):
    page = (ROOT / "docs" / "durations.md").read_text()
    script, table, excerpt = re.findall(r"^```\w+\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    create, serve, durations = (shlex.split(line) for line in script.splitlines())
    assert main(create[1:]) == 0
    subprocess.run([sys.executable, "-m", "ofplang.schedule", *serve[1:], "--speed=200000", "--port=0"], check=True)
    assert main(durations[1:]) == 0
    assert table in capsys.readouterr().out and excerpt in Path("learned.yaml").read_text()
    assert main(["validate", "learned.yaml"]) == 0
