"""The window search. The pipeline verifies only its last schedule, so here each one is."""

from itertools import pairwise

import pytest

from ofp_cpsat import window_search
from ofplang.schedule import installed_planners
from ofplang.schedule.analysis.neighbourhood import Neighbourhood
from ofplang.schedule.analysis.objective import worth
from ofplang.schedule.contract import Cancel
from tests.analysis.workloads import KINDS, started


def windows():
    return next(planner for planner in installed_planners().find("cpsat").partners if planner.name == "cpsat-windows")


@pytest.fixture(autouse=True)
def small_windows(monkeypatch):
    monkeypatch.setattr(window_search, "_FIRST_SIZE", 25)


@pytest.mark.parametrize("kind", KINDS)
def test_each_pasted_window_is_valid_and_each_schedule_shown_is_better(kind, monkeypatch):
    (trial, start), pasted, shown = started(kind, 6), [], []
    paste = Neighbourhood.paste

    def spy(window, solved):
        pasted.append(paste(window, solved))
        return pasted[-1]

    monkeypatch.setattr(Neighbourhood, "paste", spy)
    result = trial.solve(windows(), start=start, effort=0.3, on_schedule=shown.append)
    whole = [schedule for schedule in pasted if schedule]
    assert len(whole) > len(pasted) / 2
    assert [trial.violations(schedule) for schedule in whole] == [[]] * len(whole)
    values = [worth(trial.problem, schedule) for schedule in (start, *shown)]
    assert all(new < old for old, new in pairwise(values))
    assert worth(trial.problem, result.schedule) == values[-1]


def test_the_search_gains_repeats_with_its_seed_and_stops_when_cancelled():
    (trial, start), cancel = started("plain", 6), Cancel()
    first, second = (trial.solve(windows(), start=start, effort=0.3, seed=3).schedule for _ in range(2))
    assert first == second
    assert trial.values(first) < trial.values(start)
    cancel.set()
    assert trial.solve(windows(), start=start, effort=float("inf"), cancel=cancel).schedule == start
