"""The keys of a workcell, and the short forms of spots."""

import pytest

from ofplang.schedule.documents import read_document, read_environment
from ofplang.schedule.documents.parsing import parse
from tests.documents.samples import WORKCELL, WORKCELL_DOCUMENT, changed, diagnose, saved


def lab(*changes):
    text = changed(WORKCELL, *changes) if changes else WORKCELL
    return read_environment(parse(text.encode()).data)


def test_the_environment_is_typed():
    cell = lab()
    assert (cell.warnings, cell.zone, cell.parking) == ((), "Europe/Berlin", ("hotel",))
    assert list(cell.spots) == ["hotel.s1", "hotel.s2", "hotel.s3", "block.s1", "rotor.b01", "rotor.b02"]
    assert cell.changeovers == {"block": ((None, None, 180), ("hot", "cold", 1200))}
    assert cell.hours == {"arm": ("Mon-Sun 22:00-06:00",), "tech": ("Mon-Fri 08:00-17:00", "Sat 09:00-12:00")}
    assert [(mode.state, mode.batch) for mode in cell.processes["melt"]] == [("hot", 1), ("cold", 1)]


def test_the_document_is_typed(tmp_path):
    document = read_document(saved(tmp_path, WORKCELL_DOCUMENT))
    (job,), (gap,), (setup,) = document.jobs, document.gaps, document.setups
    assert (job.priority, job.due, job.interface.inputs) == (-1, 34200, {"plates": ["hotel.s1", "hotel.s2"]})
    assert (gap.before, gap.since, gap.until, gap.spread) == (None, "end", "end", 300)
    assert document.states == {"block": ("cold", 0), "arm": (None, 60)}
    assert setup[:7] == ("running", 0, 180, "changeover", "block", "cold", "hot")


def test_a_rail_gives_routes_and_travel_unless_a_row_does():
    cell = lab()
    routes = {(row.origin, row.destination): row.duration for row in cell.transports}
    assert [routes["hotel.s3", "block.s1"], routes["block.s1", "rotor.b02"], routes["hotel.s2", "block.s1"]] == [
        25,
        38,
        9,
    ]
    assert ("hotel.s1", "hotel.s2") not in routes
    both_ways = {("hotel", "block"): 10, ("block", "hotel"): 10, ("block", "rotor"): 23, ("rotor", "block"): 23}
    assert cell.travel == {"arm": both_ways | {("hotel", "rotor"): 33, ("rotor", "hotel"): 5}}


def test_the_plain_environment_has_no_short_forms_and_means_the_same():
    cell = lab()
    again = read_environment(cell.plain)
    assert not any(form in repr(cell.plain) for form in ("x-bays", "x-rail", "x-routes", "..", "*", "3m"))
    assert (again.plain, again.transports, again.travel) == (cell.plain, cell.transports, cell.travel)
    first, second = again.processes["spin"]
    assert first.batch_group == second.batch_group is not None


def test_two_written_modes_are_two_batch_groups_however_alike():
    spin = lab("modes: [&spin {", "modes: [&spin {id: soft, ").plain["processes"]["spin"]
    assert {mode["x-batch-group"] for mode in spin["modes"]} == {"mode_0"}
    modes = lab("rotor.*}}]", "rotor.*}}, *spin]").processes["spin"]
    assert len(modes) == 4 and len({mode.batch_group for mode in modes}) == 2


def test_modes_that_differ_in_more_than_their_bays_are_not_one_group():
    plain = lab().plain
    plain["processes"]["spin"]["modes"][0]["duration"] += 1
    first, second = read_environment(plain).processes["spin"]
    assert first.batch_group != second.batch_group


@pytest.mark.parametrize(
    ("written", "spots"),
    [
        ("h.s9..s11", ["h.s9", "h.s10", "h.s11"]),
        ("h.s1..h.s2", ["h.s1", "h.s2"]),
        ("h.A09..10", ["h.A09", "h.A10"]),
        ("h.r2c1..r2c2", ["h.r2c1", "h.r2c2"]),
        (["h.s1..s2", "g.top"], ["h.s1", "h.s2", "g.top"]),
        ([["h.s1..s2"], ["h.s3..s3"]], [["h.s1", "h.s2"], ["h.s3"]]),
    ],
)
def test_a_range_stands_for_its_spots(written, spots):
    assert read_document({"activities": [], "interface": {"inputs": {"p": written}}}).interface.inputs == {"p": spots}


@pytest.mark.parametrize(
    ("old", "new", "code", "line", "words"),
    [
        ("x-zone: Europe/Berlin", "x-zone: Europe/Belin", "unknown_zone", 2, "did you mean 'Europe/Berlin'"),
        ("x-bays: 3", "x-bays: 0", "nonpositive_value", 4, "1 or more"),
        ("x-bays: 3", "x-bays: 99999999999", "value_too_large", 4, "200,000"),
        ("x-bays: 3", "x-bays: 199999", "expansion_too_large", 8, "200,000 spots"),
        ("x-bays: 3", "x-bays: 150000", "expansion_too_large", 11, "500,000 routes"),
        ("x-bays: 3", "x-bays: 3, spots: [a]", "bays_with_spots", 4, "either"),
        ("x-parking", "x-parkng", "misspelt_extension", 4, "did you mean 'x-parking'"),
        ("x-parking", "x-park", "misspelt_extension", 4, "did you mean 'x-parking'"),
        ("x-parking", "x-parking-spots", "misspelt_extension", 4, "did you mean 'x-parking'"),
        ("from: hot,", "from: hto,", "state_not_used", 7, "'hto'"),
        ("x-zone: Europe/Berlin", "x-zone: UTC+1", "unknown_zone", 2, "write one such as Europe/Berlin"),
        ("b01..b02", "b02..b01", "malformed_range", 8, "rises"),
        ("b01..b02", "a1..b2", "malformed_range", 8, "only the number"),
        ("to: cold,", "to: hot,", "changeover_within_state", 7, "x-recovery"),
        ("to: cold,", "to: colt,", "state_not_used", 7, "did you mean 'cold'"),
        ("from: hot,", "from: hott,", "state_not_used", 7, "did you mean 'hot'"),
        ("to: cold,", "to: 4,", "wrong_type", 7, "put it in quotes"),
        ("rotor: 33}", "rotr: 33}", "unknown_device", 11, "did you mean 'rotor'"),
        ("hotel: 0, block: 10, rotor: 33", "hotel: 0", "malformed_route", 11, "two devices"),
        ("15s, positions: {hotel: 0", "0, positions: {hotel: 10", "nonpositive_duration", 11, "travel empty"),
        ("duration: 9}", "duration: 0}", "nonpositive_duration", 15, "travel empty"),
        ("from: rotor, to: hotel", "from: rotor, to: rotor", "malformed_route", 12, "no two devices"),
        (
            "duration: 5}",
            "duration: 5}, {from: rotor, to: hotel, duration: 6}",
            "duplicate_transport_entry",
            12,
            "x-travel[0]",
        ),
        ("Mon-Fri 8:00-17:00", "Mon-Firday 8:00-17:00", "malformed_hours", 14, "did you mean 'Friday'"),
        ("Mon-Fri 8:00-17:00", "Mon-Fri 8-17", "malformed_hours", 14, "such as Mon-Fri 08:00-17:00"),
        ("Mon-Fri 8:00-17:00", "Mon-Fri 8:00-25:00", "malformed_hours", 14, "over midnight"),
        # The comma parts two entries in YAML, and neither may be taken for whole days or for every day.
        ("Mon-Fri 8:00-17:00", "Mon,Wed 8:00-17:00", "malformed_hours", 14, "not 'Mon'"),
        ("Mon-Fri 8:00-17:00", "Mon 8:00-12:00, 13:00-17:00", "malformed_hours", 14, "not '13:00-17:00'"),
        ("Mon-Sun 22:00-06:00", "[]", "malformed_hours", 13, "at least one"),
        ("Mon-Sun 22:00-06:00", "", "wrong_type", 13, "such as [Mon-Fri 08:00-17:00]"),
        ("x-batch: 2", "x-batch: 0", "nonpositive_value", 23, "1 or more"),
        ("{plate: rotor.*}}]", "{plate: rotor.b01}}]", "batch_on_one_spot", 24, "write rotor.*"),
    ],
)
def test_each_fault_of_an_environment_is_named_and_placed(tmp_path, old, new, code, line, words):
    (found,) = diagnose(tmp_path, WORKCELL, old, new)
    assert (found.code, found.line) == (code, line) and words in found.message


@pytest.mark.parametrize(
    ("old", "new", "code", "line", "words"),
    [
        ("x-start: 2027-01-04 08:00", "x-start: 0", "wrong_type", 2, "a date and time"),
        ("x-start: 2027-01-04 08:00", "x-start: 2027-03-28 02:00", "nonexistent_clock_time", 2, "go forward"),
        ("x-priority: -1", "x-priority: '-1'", "wrong_type", 6, "write -1 without quotes"),
        ("hotel.s1..s2", "hotel.s1..s999999999999", "expansion_too_large", 8, "200,000 spots"),
        ("hotel.s1..s2", "hotel.s1...s2", "malformed_range", 8, "hotel.s1..s20"),
        ("until: end", "until: ends", "unknown_gap_edge", 9, "did you mean 'end'"),
        ("until: end", "since: end", "missing_required_field", 9, "'from' is required"),
        ("kind: travel", "kind: trip", "unknown_setup_kind", 13, "changeover, travel"),
        ("start: 0, end: 3m", "start: 4m, end: 3m", "end_before_start", 12, "earlier than start"),
    ],
)
def test_each_fault_of_a_document_is_named_and_placed(tmp_path, old, new, code, line, words):
    (found,) = diagnose(tmp_path, WORKCELL_DOCUMENT, old, new)
    assert (found.code, found.line) == (code, line) and words in found.message
