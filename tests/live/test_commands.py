"""Commands do what they say, and nothing more when they come twice or late."""

import re
from datetime import datetime, timedelta

import pytest

from tests.live import lab

MOVE = "job1/move-Each.0.Add-plate"


@pytest.fixture
def served(create):
    """Its first move is on offer."""
    return create("--drift", "1e6", environment=lab.environment() | {"x-timeout": 10**6}).serve("--executor", "http")


def test_a_job_whose_limits_cannot_be_kept_is_refused_with_the_reason(served, capsys):
    workflow, document = served.save(w=lab.workflow(), d=lab.interface(7) | {"x-deadline": 100, "activities": []})
    assert served.cli("submit", f"rush={workflow}", "--document", document) == 1
    assert re.search(r"job rush misses its deadline of 20[-\d]+ [:\d]+ by \d+m", capsys.readouterr().err)
    tight = {"x-gaps": [{"from": "Each/*/Add", "to": "Each/*/Wash", "max": 100}]}
    assert "misses its gap of 1m 40s" in served.submit("rush", lab.interface(7) | tight)["message"]
    assert [job["id"] for job in served.status()["jobs"]] == ["job1"]
    assert served.submit("rush", lab.interface(7) | {"x-deadline": 10_000})["ok"]


def test_a_job_that_would_only_be_blocked_is_refused(served):
    served.command("down", machine="washer")
    assert "plates[0] of job more cannot go on, as washer is down" in served.submit("more", lab.interface(7))["message"]
    assert served.submit("more", lab.interface(7), lab.workflow({"Read": "read"}))["ok"]


def test_down_for_a_while_gives_an_endless_outage_its_end(served):
    assert served.cli("down", "reader1") == served.cli("down", "reader1", "--until", 5000) == 0
    assert [machine["until"] for machine in served.status()["machines"] if machine["state"] == "down"] == [5000]
    assert served.cli("down", "reader1") == 0
    assert [machine["until"] for machine in served.status()["machines"] if machine["state"] == "down"] == [None]


def test_down_for_a_while_does_not_cut_planned_maintenance_short(create):
    served = create(document=lab.document(**{"x-downtime": [{"machine": "reader1", "end": 9000}]}))
    answer = served.serve("--executor", "http").command("down", machine="reader1", duration=60)
    ends = datetime.fromisoformat(served.status()["start"]) + timedelta(seconds=9000)
    assert f"another outage lasts until {ends:%Y-%m-%d %H:%M}" in answer["message"]
    assert [machine["until"] for machine in served.status()["machines"] if machine["state"] == "down"] == [9000]


def test_a_stale_or_repeated_command_does_not_reach_a_later_attempt(served):
    for name in ("fail", "fail", "retry", "retry"):
        assert served.command(name, work=MOVE, attempt=1)["ok"]
    assert served.claim()["attempt"] == 2
    assert [served.command(name, work=MOVE, attempt=1)["ok"] for name in ("fail", "retry", "done")] == [
        True,
        True,
        False,
    ]
    assert not served.command("done", work=MOVE, attempt=3)["ok"]
    assert [(one["work"], one["attempt"]) for one in served.status()["running"]] == [(MOVE, 2)]
    assert served.cli("done", MOVE, "--attempt", 2) == served.cli("done", MOVE, "--attempt", 2) == 0
    assert [len(served.events(kind)) for kind in ("failed", "retried")] == [1, 1]


def test_a_stale_clear_leaves_what_has_been_put_there_since(create):
    served = create(document=lab.document(occupied=[{"spot": "hotel.s7", "since": 0}])).serve("--executor", "http")
    assert not served.command("clear", spot="hotel.s7", since=5)["ok"]
    assert [served.command("clear", spot="hotel.s7", since=0)["ok"] for _ in range(2)] == [True, True]
    assert len(served.events("cleared")) == 1


def test_no_refusal_suggests_a_name_that_would_be_dangerous_to_paste(served):
    near = MOVE.replace("Each.0", "Each.9")
    commands = [(name, {"work": near}) for name in ("done", "fail", "retry")]
    commands += [(name, {"work": "job1/Each.9.Add"}) for name in ("skip", "redo")]
    commands += [("remove", {"plate": "job1/plates[9]"}), ("withdraw", {"job": "job9"}), ("up", {"machine": "reader9"})]
    commands += [("move", {"plate": "job1/plates[1]", "spot": "hotel.s9"}), ("clear", {"spot": "hotel.s9"})]
    for name, body in commands:
        answer = served.command(name, **body)
        assert (answer["ok"], "did you mean" in answer["message"]) == (False, False), answer
