"""Working hours, people, priorities and due times, and the short forms that commands take."""

import pytest

from ofplang.schedule.live.replanning.proposals import Reload, Submit
from tests.live import lab, workcell
from tests.live.rehearsal import Rehearsal

READ_ONLY = lab.workflow({"Read": "read"})
READ, DAY = "job1/Each.0.Read", 86_400


def rehearse(plates=1, hours="Mon-Fri 08:00-17:00"):
    return Rehearsal(workcell.plates(plates), workcell.environment(hours=hours), READ_ONLY, drift_seconds=1000)


def chores(rehearsal):
    return [(item["kind"], item["work"]) for item in rehearsal.status()["to_do"] if item.get("person") == "operator"]


def test_late_work_that_would_run_into_closed_hours_waits_for_the_morning():
    rehearsal = rehearse(hours="Mon-Fri 08:00-08:01")
    rehearsal.stretch["job1/move-Each.0.Read-plate"] = 3
    rehearsal.go(lambda: rehearsal.run.wish)
    assert rehearsal.run.wish == "it does not fit the working hours of operator"
    rehearsal.run.now = 100
    assert [(one["state"], one["until"]) for one in rehearsal.status()["machines"]][-1] == ("closed", DAY)
    assert rehearsal.go().state.attempts[READ].start == DAY
    rehearsal.verified_export()


def test_an_attended_step_is_on_its_persons_list_until_they_may_leave():
    rehearsal = rehearse()
    assert chores(rehearsal) == [("coming", READ)]
    assert chores(rehearsal.go_until_running(READ)) == [("confirm", READ)]
    assert chores(rehearsal.claim()) == [("attend", READ)]
    rehearsal.run.now += 21
    assert chores(rehearsal) == []


def test_an_urgent_job_is_read_next_and_a_late_one_is_named():
    rehearsal = rehearse(plates=4).go_until_running(READ)
    assert rehearsal.propose(Submit("stat", READ_ONLY, lab.interface(5), None, priority=1, due="+1m"))
    (job,) = [job for job in rehearsal.status()["jobs"] if job["id"] == "stat"]
    assert (job["priority"], job["due"], job["late_by"]) == (1, 16 + 60, job["end"] - 76)
    assert "job stat will end" in rehearsal.status()["late"][0]
    assert rehearsal.kinds("submitted")[0].data["reasons"] == rehearsal.status()["late"]
    assert [work for work in rehearsal.go().completed() if work.endswith("Read")][1] == "stat/Each.0.Read"
    assert rehearsal.status()["late"][0].endswith("after its due time of 2027-01-04 08:01:16")
    assert [late["job"] for late in rehearsal.verified_export()["meta"]["late"]] == ["stat"]


def test_a_job_that_is_held_up_is_late_once_its_due_time_has_passed():
    rehearsal = rehearse()
    document = {"jobs": [{"id": "b", "x-due": "2027-01-04 09:00", "release": "10m", **lab.interface(5)}]}
    assert rehearsal.propose(Submit(None, READ_ONLY, document, None))
    assert (rehearsal.state.roster[1]["release"], rehearsal.status()["late"]) == (600, [])
    rehearsal.command("pause")
    rehearsal.go().run.now = 3700
    assert rehearsal.status()["late"] == ["job b will end at least 1m 40s after its due time of 2027-01-04 09:00"]


@pytest.mark.parametrize(
    ("written", "end"),
    [
        ({"until": "2027-01-05 08:00"}, DAY),
        ({"until": "2h"}, 7200),
        ({"until": "+2h"}, 7216),
        ({"duration": "90"}, 106),
    ],
)
def test_an_outage_takes_the_short_forms(written, end):
    rehearsal = rehearse().go_until_running(READ)
    assert rehearsal.command("down", machine="washer", **written).ok
    assert rehearsal.state.terms["x-downtime"] == [{"machine": "washer", "start": 16, "end": end}]


@pytest.mark.parametrize(
    ("written", "complaint"),
    [
        ({"until": "soon"}, "until: expected a duration such as 1h30m"),
        ({"until": "2027-01-04 07:00"}, "is before x-start"),
        ({"until": "2027-10-31 02:30"}, "occurs twice"),
        ({"until": "0"}, "must end after now, which is 2027-01-04 08:00"),
        ({"duration": "500ms"}, "not a whole number"),
        ({"duration": "2027-01-05 08:00"}, "duration: expected a duration"),
        ({"duration": "9" * 30}, "duration: "),
    ],
)
def test_a_time_that_makes_no_sense_is_refused(written, complaint):
    outcome = rehearse().command("down", machine="washer", **written)
    assert not outcome.ok
    assert complaint in outcome.message


def test_the_runs_start_and_zone_cannot_change():
    rehearsal = rehearse()
    assert not rehearsal.propose(Submit("b", READ_ONLY, lab.interface(5) | {"x-start": "2027-01-05 08:00"}, None))
    assert rehearsal.reasons == (
        "a submitted job cannot bring its own x-start, and the run counts from 2027-01-04 08:00",
    )
    assert not rehearsal.propose(Reload(workcell.environment() | {"x-zone": "Asia/Tokyo"}))
    assert "cannot change to Asia/Tokyo" in rehearsal.reasons[0]
