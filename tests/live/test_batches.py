"""The steps that share one run of a device are one piece of work."""

import math

import pytest

from ofplang.schedule.live.replanning.revising import Skip
from ofplang.schedule.live.service.reports import Claim, claim
from tests.live import workcell
from tests.live.rehearsal import Rehearsal

SPINS = ["a/Each.0.Spin", "b/Each.0.Spin"]
A, B = SPINS
INTO_B = "b/move-Each.0.Spin-plate"


def rehearse(retries=0):
    environment = workcell.environment()
    environment["processes"]["spin"]["x-retries"] = retries
    rehearsal = Rehearsal(workcell.two_jobs(), environment, workcell.workflow())
    assert sorted(rehearsal.run.plan.tasks[A].batch) == SPINS
    return rehearsal


def spins(rehearsal):
    """The steps of each run of the centrifuge."""
    runs = {}
    for event in rehearsal.kinds("started"):
        if event.data["work"] in SPINS:
            runs.setdefault(event.data["entry"].get("x-batched", event.seq), []).append(event.data["work"])
    return list(map(sorted, runs.values()))


def finish(rehearsal):
    assert rehearsal.go().state.finished, rehearsal.status()["to_do"]
    rehearsal.verified_export()
    return spins(rehearsal)


def test_a_batch_waits_for_its_last_plate_and_is_claimed_and_shown_once():
    rehearsal = rehearse()
    rehearsal.stretch[INTO_B] = 3
    attempts = rehearsal.go_until_running(A, replanning=False).state.attempts
    assert attempts[A].start == attempts[B].start >= attempts[INTO_B].end
    (shown,) = [one for one in rehearsal.status()["running"] if one["kind"] == "processing"]
    assert shown["text"].startswith("one batch of Each/0/Spin on centrifuge.b")
    claims = [claim(rehearsal.run, Claim(["centrifuge"], None), "test") for _ in SPINS]
    assert (sorted(claims[0].batch), claims[1]) == (SPINS, None)
    assert finish(rehearsal) == [SPINS]


@pytest.mark.parametrize("named", SPINS)
def test_a_batch_fails_and_is_retried_together_whichever_step_is_named(named):
    rehearsal = rehearse().go_until_running(A)
    assert rehearsal.command("fail", work=named).ok
    assert sorted(rehearsal.go().state.failures) == SPINS
    assert rehearsal.command("retry", work=named).ok
    assert finish(rehearsal) == [SPINS, SPINS]


def test_a_batch_uses_up_its_retries_together():
    rehearsal = rehearse(retries=1)
    for _ in range(2):
        rehearsal.go_until_running(A).end(A, ok=False)
    assert (sorted(rehearsal.go().state.failures), spins(rehearsal)) == (SPINS, [SPINS, SPINS])


def test_a_batch_is_overdue_together_and_asks_once():
    rehearsal = rehearse()
    rehearsal.stretch |= dict.fromkeys(SPINS, math.inf)
    assert sorted(rehearsal.go().state.overdue) == SPINS
    (item,) = [item for item in rehearsal.status()["to_do"] if item["kind"] == "overdue"]
    assert rehearsal.command("done", work=item["work"]).ok
    assert finish(rehearsal) == [SPINS]


def leave_out_b(rehearsal, how):
    if how == "skip":
        return rehearsal.propose(Skip(B))
    return rehearsal.command(how, **({"job": "b"} if how == "withdraw" else {"plate": "b/plates[0]"})).ok


def clear_what_is_left(rehearsal):
    for item in rehearsal.go().status()["to_do"]:
        if item["kind"] == "clear":
            rehearsal.command("clear", spot=item["spot"])


@pytest.mark.parametrize("how", ["skip", "remove", "withdraw"])
def test_a_batch_goes_on_without_a_plate_that_is_left_out_before_it(how):
    rehearsal = rehearse().go_until_running(INTO_B)
    rehearsal.command("pause")
    assert leave_out_b(rehearsal.go(lambda: not rehearsal.state.running), how)
    rehearsal.command("resume")
    clear_what_is_left(rehearsal)
    assert finish(rehearsal) == [[A]]


@pytest.mark.parametrize("how", ["skip", "remove", "withdraw"])
def test_a_retry_is_only_for_the_steps_that_still_wait_for_a_decision(how):
    rehearsal = rehearse().go_until_running(A)
    rehearsal.end(A, ok=False)
    assert leave_out_b(rehearsal, how)
    assert rehearsal.command("retry", work=A).ok
    clear_what_is_left(rehearsal)
    assert finish(rehearsal) == [SPINS, [A]]


def test_a_batch_does_not_wait_for_a_plate_that_is_blocked():
    rehearsal = rehearse().go_until_running("b/Each.0.Add")
    rehearsal.end("b/Each.0.Add", ok=False)
    assert rehearsal.command("move", plate="b/plates[0]", spot="hotel.s7").ok
    assert spins(rehearsal.go()) == [[A]]


def test_a_running_batch_keeps_all_its_plates_to_its_end():
    rehearsal = rehearse().go_until_running(A)
    assert not leave_out_b(rehearsal, "skip")
    assert not leave_out_b(rehearsal, "remove")
    assert leave_out_b(rehearsal, "withdraw")
    assert rehearsal.state.leaving == {"b"}
    clear_what_is_left(rehearsal)
    assert finish(rehearsal) == [SPINS]
    assert B in rehearsal.completed()
