"""Durations with units, and clock times."""

import datetime

import pytest

from ofplang.schedule.diagnostics import Refused
from ofplang.schedule.documents import clock, clock_of, read_document, validate_document
from ofplang.schedule.views import summarize

BERLIN = {"x-start": "2027-01-04 08:00", "x-zone": "Europe/Berlin"}


def read(sections, unit="second", zone=None):
    return read_document({"activities": []} | sections, unit, zone)


def fault(sections, unit="second"):
    with pytest.raises(Refused) as refused:
        read(sections, unit)
    (only,) = refused.value.diagnostics
    return f"{only.code} {only.message}"


@pytest.mark.parametrize(
    ("written", "unit", "time"),
    [
        ("45s", "second", 45),
        ("1h30m", "minute", 90),
        ("1h 30min", "s", 5400),
        ("1.5 Hours", "minute", 90),
        ("2d", "hour", 48),
        ("1w", "day", 7),
        ("0.1s", "ms", 100),
        ("0m", "second", 0),
        ("1000d1s", "second", 86_400_001),
    ],
)
def test_a_duration_is_counted_in_the_unit(written, unit, time):
    assert read({"now": written}, unit).now == time


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("90s", "fractional_time now: '90s' is not a whole number in the time unit 'minute'"),
        ("-5m", "negative_value"),
        ("1:30", "write 1h30m or 1m30s, or a clock time with its date"),
        ("1h30", "such as 1h30m"),
        ("1,5h", "such as 1h30m"),
        ("2mm", "such as 1h30m"),
        ("1y", "such as 1h30m"),
        ("m", "such as 1h30m"),
        ("9" * 40 + "d", "such as 1h30m"),
        ("2027-01-04 09:00", "start_not_stated"),
    ],
)
def test_what_is_no_duration_is_refused(written, said):
    assert said in fault({"now": written}, "minute")


def test_a_duration_has_the_limit_of_a_number():
    assert fault({"now": "20000d"}, "ms").startswith("value_too_large")


def test_a_unit_of_no_known_length_takes_numbers_only():
    assert fault({"now": "5m"}, "tick").startswith("unknown_time_unit")
    assert fault(BERLIN, "tick").startswith("unknown_time_unit x-start")


def test_a_document_may_leave_its_unit_to_the_environment_but_cannot_be_drawn_without():
    document = {"activities": [], "now": "5m", "x-deadline": "2027-01-04 17:00", **BERLIN}
    assert validate_document(document).diagnostics == ()
    assert [found.code for found in validate_document(document | {"now": "5 mn"}).errors] == ["wrong_type"]
    with pytest.raises(Refused) as refused:
        summarize(document)
    assert {found.code for found in refused.value.diagnostics} == {"time_unit_not_stated"}


def test_short_forms_are_compared_by_what_they_mean():
    assert fault({"x-gaps": [{"from": "A", "to": "B", "min": "2m", "max": 100}]}).startswith("max_below_min")


def test_every_time_of_a_document_takes_both_forms_and_is_written_out():
    nine = "2027-01-04 09:00"
    sections = {
        "now": nine,
        "jobs": [{"id": "a", "release": nine, "bound": "1h", "x-due": nine}],
        "inventories": {"levels": {}, "at": nine},
        "occupied": [{"spot": "a.b", "since": "1h", "x-until": nine}],
        "x-gaps": [{"to": "A", "min": "1h", "max": "1h", "spread": "1h"}],
        "x-downtime": [{"machine": "a", "start": nine}, {"machine": "a", "end": nine, "every": "1h"}],
        "x-deadline": {"a": nine},
        "x-recovering": {"a": nine},
        "x-states": {"a": {"state": "hot", "at": nine}},
        "x-setups": [{"kind": "changeover", "machine": "a", "to": "hot", "start": "1h", "end": nine}],
    }
    plain = read(BERLIN | sections).plain
    assert repr({key: plain[key] for key in sections}) == repr(sections).replace(f"'{nine}'", "3600").replace(
        "'1h'", "3600"
    )


@pytest.mark.parametrize(
    "written",
    [
        "2027-01-05 09:00",
        "2027-1-5 9:00",
        "2027/01/05 09:00",
        "2027-01-05T09:00:00",
        "2027-01-05T08:00:00.000Z",
        "2027-01-05 03:00 -05:00",
        datetime.datetime(2027, 1, 5, 9),
    ],
)
def test_a_clock_time_as_people_and_programs_write_it(written):
    assert read(BERLIN | {"now": written}, "hour").now == 25


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("2027-01-04", "'2027-01-04' is before x-start, which is 2027-01-04 08:00"),
        ("04/01/2027 09:00", "malformed_clock_time"),
        ("4 Jan 2027 09:00", "malformed_clock_time"),
        ("2027-02-30 09:00", "malformed_clock_time"),
        ("9999-12-31 23:00", "malformed_clock_time"),
        ("2027-01-04 09:00:30", "fractional_time"),
        ("2027-03-28 02:30", "nonexistent_clock_time now: '2027-03-28 02:30' never occurs in Europe/Berlin"),
        ("2027-10-31 02:30", "write 2027-10-31 02:30+02:00 for the first, or 2027-10-31 02:30+01:00 for the second"),
    ],
)
def test_a_bad_clock_time_is_refused(written, said):
    assert said in fault(BERLIN | {"now": written}, "minute")


def test_a_time_that_occurs_twice_keeps_its_offset():
    document = read(BERLIN | {"x-start": "2027-10-31T00:30Z", "now": "2027-10-31 02:30+01:00"}, "minute")
    assert (document.start, document.now) == ("2027-10-31 02:30+02:00", 60)
    texts = map(clock_of(document.plain, "minute").text, (60, 120, 10**12))
    assert list(texts) == ["2027-10-31 02:30+01:00", "2027-10-31 03:30", "1000000000000"]


def test_the_environments_zone_wins_and_then_the_documents_and_then_the_computers(monkeypatch):
    monkeypatch.setattr("tzlocal.get_localzone_name", lambda: "Asia/Tokyo")
    overridden = read(BERLIN, zone="UTC")
    assert (overridden.zone, [found.code for found in overridden.warnings]) == ("UTC", ["zone_overridden"])
    assert read(BERLIN).zone == "Europe/Berlin"
    assert read({"x-start": "2027-01-04 08:00"}).plain["x-zone"] == clock.local_zone() == "Asia/Tokyo"
    monkeypatch.setattr("tzlocal.get_localzone_name", lambda: None)
    assert "this computer's time zone is not known" in fault({"x-start": "2027-01-04 08:00"})


@pytest.mark.parametrize(
    ("zone", "hint"),
    [
        ("Europe/Berln", "did you mean 'Europe/Berlin'?"),
        ("Berlin", "did you mean 'Europe/Berlin'?"),
        ("America/New York", "did you mean 'America/New_York'?"),
        ("../../x", "such as Europe/Berlin"),
        ("", "such as Europe/Berlin"),
        ("x" * 5000, "such as Europe/Berlin"),
    ],
    ids=range(6),
)
def test_an_unknown_zone_is_said_once(zone, hint):
    said = fault(BERLIN | {"x-zone": zone, "now": "2027-01-04 09:00"})
    assert said.startswith("unknown_zone x-zone: there is no time zone") and said.endswith(hint)
