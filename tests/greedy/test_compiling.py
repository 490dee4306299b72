"""The first runs after an install, when the beam search is not compiled yet."""

from ofp_greedy.beam import compiling
from tests.analysis.workloads import workload
from tests.planning.test_pipeline import in_a_new_process

SEEDED = "--planner", "local", "--seed", "1", "--max-time", "inf"


def test_a_run_does_without_it_unless_it_must_be_repeatable(tmp_path, monkeypatch):
    scenario, cache = workload("plain", 2), tmp_path / "cache"
    usual, _ = in_a_new_process(scenario, tmp_path, *SEEDED)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(cache))

    plan, _ = in_a_new_process(scenario, tmp_path, "--planner", "local", "--max-time", "2")
    assert plan["outcome"] == "feasible"
    assert not list(cache.rglob("*.nbi"))

    assert in_a_new_process(scenario, tmp_path, *SEEDED)[0] == usual
    assert len(list(cache.rglob("*.nbc"))) == 1


def test_with_nowhere_to_keep_compiled_code_there_is_a_plan_and_a_warning(monkeypatch):
    def refuse():
        raise RuntimeError("cannot cache function")

    monkeypatch.setattr(compiling, "dispatcher", refuse)
    report = workload("plain", 2).plan("local")
    (note,) = report.diagnostics
    assert (report.outcome, note.code) == ("feasible", "planner_failed")
    assert "NUMBA_CACHE_DIR" in note.message
