"""Gaps and spreads, as measured from a plan's own times."""

import pytest

from ofplang.schedule.views import VIEWS, render_report, render_svg, summarize
from tests.views.plans import assay, one_plate, plan
from tests.views.test_chart import bars, rows

OURS = {"planner": "greedy"}


def missed(document):
    return [
        (miss["kind"], miss["node"], miss["limit"], miss["actual"]) for miss in summarize(document)["limits_missed"]
    ]


def uneven(**gap):
    """The plates are read at 2040, 2670 and 3240: the second after 90 s of waiting, and the others after 60 s."""
    document = assay(3, x_gaps=[{"to": "Each/*/Read"} | gap], meta=dict(OURS))
    (read,) = (entry for entry in document["activities"] if entry.get("node") == ["Each", 1, "Read"])
    read["start"] += 30
    return document


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(
    ("since", "until", "start", "end", "words"),
    [
        ("end", "start", 630, 940, "starts at most 20m after Heat  14m 50s to spare"),
        ("start", "start", 30, 940, "starts at most 20m after Heat starts  4m 50s to spare"),
        ("end", "end", 630, 990, "ends at most 20m after Heat  14m to spare"),
        ("start", "end", 30, 990, "ends at most 20m after Heat starts  4m to spare"),
    ],
)
def test_a_gap_lies_between_its_stated_edges(view, since, until, start, end, words):
    document = plan(*one_plate(), x_gaps=[{"from": "Heat", "since": since, "to": "Read", "until": until, "max": 1200}])
    assert bars(document, view, "Heat → Read") == [(start, end, "gap")]
    assert rows(document, view)[-1].note == words.split("  ")[1]
    assert words in render_report(document)


@pytest.mark.parametrize(
    ("gap", "misses"),
    [
        ({"from": "Heat", "min": 310, "max": 310}, []),
        ({"from": "Heat", "max": 309}, [("gap", "Read", 309, 310)]),
        ({"from": "Heat", "min": 311}, [("gap", "Read", 311, 310)]),
        ({"min": 940, "max": 940}, []),
        ({"max": 900}, [("gap", "Read", 900, 940)]),
        ({"min": 1000, "until": "end"}, [("gap", "Read", 1000, 990)]),
        ({"from": "Read", "to": "Heat"}, [("gap", "Heat", 0, -960)]),
    ],
)
def test_a_miss_is_seen_though_the_plan_does_not_record_it(gap, misses):
    document = plan(*one_plate(), x_gaps=[{"to": "Read"} | gap], meta=OURS)
    svg = render_svg(document)
    assert missed(document) == misses
    assert ("within limits" in svg, "gap or spread missed" in svg) == (not misses, bool(misses))


def test_a_recorded_miss_of_a_minimum_is_reported():
    recorded = [{"kind": "gap", "object": "sample", "node": ["Read"], "limit": 400, "actual": 310}]
    report = render_report(plan(*one_plate(), meta={"limits_missed": recorded}))
    assert "sample has a gap of 5m 10s at Read; the minimum is 6m 40s" in report


@pytest.mark.parametrize("lists_pending_work", [True, False])
@pytest.mark.parametrize(("now", "so_far"), [(1020, None), (1100, 470)])
def test_a_gap_lasts_until_now_while_its_later_step_has_not_started(lists_pending_work, now, so_far):
    """A status that lists the move to the reader shows that this will take another 10."""
    done = [entry | {"status": "completed"} for entry in one_plate()[:2]]
    gaps = [{"from": "Heat", "to": "Read", "min": 350, "max": 400}]
    misses = missed(plan(*done, *(one_plate()[2:] if lists_pending_work else ()), now=now, x_gaps=gaps))
    assert misses == ([("gap", "Read", 400, so_far + 10 * lists_pending_work)] if so_far else [])


@pytest.mark.parametrize(
    ("most", "look", "margin"), [(400, "gap", "1m 30s to spare"), (320, "near_gap", "10s to spare")]
)
def test_a_gap_is_labelled_with_its_limit_and_how_near_it_comes(most, look, margin):
    document = plan(*one_plate(), x_gaps=[{"from": "Heat", "to": "Read", "min": 60, "max": most}])
    row = rows(document, "device")[-1]
    assert (row.label.split()[:2], row.bars[0].bar.look) == (["1m", "to"], look)
    assert f">5m 10s, {margin}</text>" in render_svg(document)


@pytest.mark.parametrize(
    ("deadline", "bar", "margin"),
    [(1200, (1000, 1200, "spare"), "3m 20s to spare"), (900, (900, 1000, "overrun"), "missed by 1m 40s")],
)
def test_a_deadline_has_a_row_with_a_bar_from_the_finish(deadline, bar, margin):
    document = plan(*one_plate(), x_deadline=deadline)
    assert (bars(document, "lane", "the run"), rows(document, "lane")[-1].note) == ([bar], margin)


def test_a_skipped_step_has_no_gap():
    done = [entry | {"status": "completed"} for entry in one_plate()[:2]]
    gaps = [{"from": "Heat", "to": "Read", "max": 400}]
    assert missed(plan(*done, now=2000, x_gaps=gaps, x_skipped=[{"node": ["Read"]}])) == []


@pytest.mark.parametrize(("spread", "note", "look"), [(40, "10s to spare", "gap"), (29, "missed by 1s", "missed_gap")])
def test_a_spread_shows_its_shortest_and_longest_gap(spread, note, look):
    document = uneven(**{"from": "Each/*/Rest", "spread": spread})
    row = rows(document, "lane")[-1]
    assert (row.label, row.note) == (f"spread {spread}s", note)
    assert bars(document, "lane", "Rest → Read") == [(1960, 2040, look), (2560, 2670, look)]
    assert "shortest: 1m 20s, plates[0]\nlongest: 1m 50s, plates[1]" in row.bars[0].bar.tip
    assert ("within limits" in render_svg(document)) == (look == "gap")


def test_a_spread_with_no_from_reaches_from_the_first_step_to_the_last():
    document = uneven(spread=1000)
    assert bars(document, "device", "Read") == [(2040, 3240, "missed_gap")]
    assert "Each/*/Read  all start within 16m 40s of each other  MISSED by 3m 20s" in render_report(document)
    (gap,) = summarize(document)["gaps"]
    assert (gap["from"], gap["margin"], gap["widest_spread"], gap["spread_margin"]) == (None, None, 1200, -200)


@pytest.mark.parametrize(
    ("key", "misses"), [("limits_missed", [("spread", "Each/*/Read", 29, 30)]), ("within_rounding", [])]
)
def test_a_recorded_spread_is_listed_once_unless_it_is_only_rounding(key, misses):
    document = uneven(**{"from": "Each/*/Rest", "spread": 29})
    document["meta"][key] = [{"kind": "spread", "limit": 29, "actual": 30}]
    assert missed(document) == misses


def test_a_spread_is_measured_within_each_job():
    first, second = ([entry | {"job": job} for entry in one_plate()] for job in "ab")
    later = [entry | {"start": entry["start"] + 1000, "end": entry["end"] + 1000} for entry in second]
    assert missed(plan(*first, *later, jobs=[{"id": "a"}, {"id": "b"}], x_gaps=[{"to": "Read", "spread": 0}])) == []
