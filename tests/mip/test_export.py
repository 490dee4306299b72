"""The exported model, read back by a solver that knows nothing else."""

import pyscipopt
import pytest

from ofplang.schedule.diagnostics import UsageError
from tests.analysis.labs import ASSAY, changed, jobs, on, plates, washes
from tests.cpsat.workcells import each_priority_has_its_own_stages


def solved(path):
    model = pyscipopt.Model()
    model.hideOutput()
    model.readProblem(str(path))
    model.optimize()
    assert model.getStatus() == "optimal"
    return round(model.getObjVal()), {column.name: round(model.getVal(column)) for column in model.getVars()}


@pytest.mark.parametrize("suffix", ["mps", "lp"])
def test_the_file_is_written_even_if_the_start_is_optimal(solver, suffix, tmp_path):
    path = tmp_path / f"model.{suffix}"
    report = changed(plates(2, ASSAY), {"now": 100}).plan("mip", solver=solver, export=path)
    assert "mip" not in [phase.name for phase in report.stats.phases]
    assert solved(path)[0] == report.makespan == 160


def test_each_stage_has_a_column(tmp_path):
    washes(3, capacity=1, level=1, refill=30).plan("mip", export=tmp_path / "model.lp")
    _, columns = solved(tmp_path / "model.lp")
    assert (columns["makespan"], columns["replenishment_count"]) == (102, 2)


def test_a_stage_that_comes_again_has_a_numbered_column(tmp_path):
    scenario, _ = each_priority_has_its_own_stages()
    scenario.plan("mip", export=tmp_path / "model.lp")
    _, columns = solved(tmp_path / "model.lp")
    assert [columns[name] for name in ("lateness", "lateness_2", "lateness_3")] == [4, 8, 12]


def test_stages_too_many_to_weigh_are_left_out_of_the_objective(solver, tmp_path):
    terms = {job: {"x-priority": priority, "x-due": 100} for priority, job in enumerate("abcd")}
    scenario = jobs(dict.fromkeys(terms, "read"), {"read": on("reader", 10_000)}, terms=terms)
    report = scenario.plan("mip", solver=solver, export=tmp_path / "model.lp")
    (message,) = [found.message for found in report.diagnostics if found.code == "model_imprecise"]
    assert "of the 9 stages" in message
    assert solved(tmp_path / "model.lp")[1]["lateness"] == 10_004 - 100


def test_a_model_too_large_is_not_written(tmp_path):
    report = plates(400, ASSAY).plan("mip", export=tmp_path / "model.lp")
    assert report.ok and "model_not_exported" in [found.code for found in report.diagnostics]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"export": "model.txt"}, "must end in .mps or .lp"),
        ({"export": "missing/model.lp"}, "cannot write missing/model.lp"),
        ({"solver": "other"}, "choose highs or scip"),
    ],
)
def test_a_bad_option_is_a_usage_error(options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=message):
        plates(1, ASSAY).plan("mip", **options)
