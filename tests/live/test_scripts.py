"""A workflow's scripts run only where that is allowed, each in a process of its own."""

import asyncio
import os

import pytest

from ofplang.schedule.live.executors.scripts import SCRIPT_EXECUTOR, ScriptRunner
from ofplang.schedule.live.replanning.proposals import Submit
from ofplang.schedule.live.replanning.revising import Redo
from ofplang.schedule.live.state.events import EventKind
from ofplang.schedule.live.store.snapshots import freeze, thaw
from tests.live import dilution
from tests.live.dilution import WORK_OUT, Driven


def serve(run, seconds):
    run.run.record(EventKind.SERVED, {"executor": "http", "simulated": False, "speed": 1, "script_seconds": seconds})
    return run


def perform(run, logs):
    return asyncio.run(ScriptRunner().perform(run.state.attempts[WORK_OUT], run.state, logs))


def test_a_script_has_its_inputs_and_another_process(tmp_path):
    code = "import os\nprint(os.getpid())\nreturn {'volume': target / od}"
    run = serve(Driven(1, workflow=dilution.workflow(code)), 60).go_until_running(WORK_OUT)
    assert perform(run, tmp_path).outputs == {"volume": 5}
    assert int((tmp_path / "err").read_text()) != os.getpid()
    assert "without --allow-scripts" in perform(serve(run, None), tmp_path).message


GOING_WRONG = {
    "raise SystemExit(0)": "the script raised SystemExit: 0",
    "return {'volume': 'much'}": "volume: expected a finite number",
    "return {}": "the script returned no value for volume",
    "import os; os._exit(0)": "ended before the script returned",
}


def test_a_script_that_goes_wrong_fails_its_step(tmp_path):
    """The step's `target` says which of them one script does."""

    async def perform_all():
        runner, attempt = ScriptRunner(), run.state.attempts[WORK_OUT]
        attempts = (attempt._replace(inputs={"od": 1, "target": number}) for number in range(len(GOING_WRONG)))
        return await asyncio.gather(*(runner.perform(one, run.state, tmp_path) for one in attempts))

    code = "\n".join(f"if target == {number}: {line}" for number, line in enumerate(GOING_WRONG))
    run = serve(Driven(1, workflow=dilution.workflow(code)), 60).go_until_running(WORK_OUT)
    for said, reason in zip(asyncio.run(perform_all()), GOING_WRONG.values(), strict=True):
        assert not said.ok and reason in said.message


@pytest.mark.skipif(os.name == "nt", reason="Windows has no process groups")
def test_a_script_that_runs_out_of_time_is_stopped_with_the_programs_that_it_started(tmp_path, monkeypatch):
    async def until_it_has_begun(answer, seconds):
        opened.append(os.open(pipe, os.O_RDONLY))
        raise asyncio.TimeoutError

    os.mkfifo(pipe := tmp_path / "pipe")
    opened = []
    monkeypatch.setattr(asyncio, "wait_for", until_it_has_begun)
    code = "import os\nos.system('(sleep 20; echo still here) > pipe')"
    run = serve(Driven(1, workflow=dilution.workflow(code)), 7).go_until_running(WORK_OUT)
    assert "the script was stopped after 7 s" in perform(run, tmp_path).message
    with open(opened[0]) as program:
        assert program.read() == ""


def test_only_the_scripts_of_a_runs_first_jobs_run_even_after_a_restart_or_a_retirement():
    assert Driven(1).go_until_running(WORK_OUT).state.attempts[WORK_OUT].executor is None
    run = serve(Driven(1), 60).go()
    for job, bay in (("b", 1), ("c", 2)):
        assert run.propose(Submit(job, dilution.workflow(), dilution.job(bay), None))
        run.go()
    run.run.state = thaw(freeze(run.state))
    assert run.propose(Redo("job1/Mean")) and run.propose(Redo("b/Mean")) and len(run.kinds("restored")) == 2
    started = [event.data for event in run.go().kinds("started") if event.data["work"].endswith("Mean")]
    executors = sorted((data["work"], data["executor"]) for data in started)
    assert executors == [*[("b/Mean", None)] * 2, ("c/Mean", None), *[("job1/Mean", SCRIPT_EXECUTOR)] * 2]
