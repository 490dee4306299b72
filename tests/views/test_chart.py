"""The rows and bars of each view, and the SVG that draws them."""

import json
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ofplang.schedule.diagnostics import Refused, UsageError
from ofplang.schedule.views import REPORT_FORMATS, VIEWS, chart_data, render_report, render_svg
from ofplang.schedule.views.chart.layout import lay_out
from ofplang.schedule.views.chart.style import LOOKS, THEMES
from ofplang.schedule.views.timeline import read_timeline
from tests.views.plans import assay, move, one_plate, plan, refill, step, troubled

SVG = "{http://www.w3.org/2000/svg}"


def chart(document):
    return lay_out(read_timeline(document), VIEWS)


def rows(document, view):
    return [line for line in chart(document).views[view].lines if not line.is_heading]


def bars(document, view, title):
    (row,) = (line for line in rows(document, view) if line.title == title)
    return sorted((placed.bar.start, placed.bar.end, placed.bar.look) for placed in row.bars)


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def test_the_device_view_has_a_row_for_each_busy_bay_and_one_for_a_hotel():
    document = assay(8)
    document["activities"].append(refill(0, 10))
    assert [(row.title, row.label) for row in rows(document, "device")] == [
        ("washer", "refills"),
        ("dispenser", "stage"),
        *(("" if bay else "incubator", f"s{bay}") for bay in range(4)),
        ("reader", "stage"),
        ("arm", ""),
        ("operator", ""),
        ("hotel", ""),
    ]


@pytest.mark.parametrize(("count", "order"), [(12, ["incubator", "arm"]), (13, ["arm", "incubator"])])
def test_a_device_with_many_bays_comes_after_the_arm(count, order):
    steps = [step(f"S{bay}", 1, 2, f"incubator.s{bay}") for bay in range(count)]
    document = plan(move("p", "S0.plate", 0, 1, "hotel.s1", "incubator.s0"), *steps)
    assert [row.title for row in rows(document, "device") if row.title] == [*order, "hotel"]


def test_many_loading_bays_share_a_row():
    moves = [move(f"p[{i}]", f"S{i}.plate", i, i + 1, f"inbox{i}.s", f"outbox{i}.s") for i in range(6)]
    assert [row.title for row in rows(plan(*moves), "device")] == ["arm", "12 devices"]


def test_a_bay_shows_the_move_in_the_waits_the_work_and_the_move_out():
    assert bars(plan(*one_plate()), "device", "oven") == [
        (0, 10, "move"),
        (10, 30, "wait_before"),
        (30, 630, "pending"),
        (630, 930, "wait_after"),
        (930, 940, "move"),
    ]


@pytest.mark.parametrize(("marks", "look"), [({}, "cancelled"), ({"x_blocked": True}, "blocked")])
def test_work_with_no_time_is_not_drawn_over_the_work_on_its_bay(marks, look):
    document = plan(*one_plate(), step("Other", 40, 40, "oven.rack", status="cancelled", **marks))
    assert bars(document, "device", "oven") == bars(plan(*one_plate()), "device", "oven")
    assert bars(document, "device", look) == [(40, 40, look)]


def test_a_refill_does_not_hide_the_wait_beneath_it():
    document = plan(*one_plate(), refill(700, 800, device="oven"))
    refills, rack = rows(document, "device")[:2]
    assert [
        (row.label, [placed.bar.look for placed in row.bars if placed.bar.start in (630, 700)])
        for row in (refills, rack)
    ] == [
        ("refills", ["refill"]),
        ("rack", ["wait_after"]),
    ]


def test_the_lane_view_follows_each_plate():
    assert [row.title for row in rows(assay(3), "lane")] == ["plates[0]", "plates[1]", "plates[2]"]
    path = bars(assay(3), "lane", "plates[1]")
    looks = ["move", "pending", "move", "pending", "wait_after", "move", "pending", "move"]
    assert [look for _, _, look in path] == looks
    assert [start for start, _, _ in path[1:]] == [end for _, end, _ in path[:-1]]


def test_the_workflow_view_folds_invocations_and_keeps_overlapping_ones_apart():
    folded = rows(assay(50), "workflow")
    assert [(row.title, row.note) for row in folded] == [
        *((f"Each/*/{name}", "50") for name in ("Fill", "Rest", "Read")),
        ("moves", "200"),
    ]
    rests = [placed for placed in folded[1].bars if placed.bar.is_step]
    assert len({placed.y for placed in rests}) == 4
    assert all(a.y != b.y or a.bar.end <= b.bar.start for a, b in combinations(rests, 2))


def test_jobs_of_one_workflow_are_folded_together():
    jobs = [{"id": "a", "fingerprint": "x"}, {"id": "b", "fingerprint": "y"}, {"id": "c", "fingerprint": "x"}]
    lines = chart(plan(*(step("S", 0, 1, job=job["id"]) for job in jobs), jobs=jobs)).views["workflow"].lines
    assert [(line.title, line.note) for line in lines] == [
        ("Jobs a, c", "runs"),
        ("S", "2"),
        ("Job b", "runs"),
        ("S", "1"),
    ]


@pytest.mark.parametrize(
    ("document", "names"), [(assay(3), [f"plates[{i}]" for i in range(3)]), (troubled(), ["good", "bad"])]
)
def test_colours_go_by_plate_or_with_several_jobs_by_job(document, names):
    drawn = chart(document)
    assert [swatch.name for swatch in drawn.legend] == names
    colours = {plate: swatch.colour for swatch in drawn.legend for plate in swatch.plates}
    assert len(set(colours.values())) == len(names)
    steps = [p.bar for view in drawn.views.values() for line in view.lines for p in line.bars if p.bar.is_step]
    assert all(bar.colour == colours[bar.plates[0]] for bar in steps if bar.plates)


@pytest.mark.parametrize("view", VIEWS)
def test_every_state_shows_in_every_view_and_is_explained(view):
    meanings = {"working", "finished", "running", "failed", "cancelled", "refill", "downtime", "wait over its limit"}
    words = set(texts(render_svg(troubled(), view=view)))
    assert words >= meanings | {"now 11m 40s", "good deadline 15m, missed by 1m 40s", "1 failure · 2 limits missed"}


def test_no_two_looks_are_alike():
    assert len({look[1:6] for look in LOOKS.values()}) == len(LOOKS)


def test_limits_are_drawn_where_they_fall():
    """The plate waited 20 of its 60 before it was heated, so it must leave 40 after."""
    assert (670, 670, "limit") in bars(troubled(), "device", "oven")
    assert (630, 930, "long_wait_after") in bars(troubled(), "device", "oven")
    assert bars(troubled(), "device", "peeler") == [(500, 1000, "downtime")]
    assert bars(troubled(), "lane", "operator") == [(250, 350, "downtime"), (650, 750, "downtime")]


def test_a_step_that_misses_its_gap_is_marked():
    missed = [{"kind": "gap", "object": "sample", "node": ["Read"], "limit": 300, "actual": 310}]
    assert (940, 990, "late") in bars(plan(*one_plate(), meta={"limits_missed": missed}), "lane", "sample")


def test_downtime_that_repeats_beyond_counting_is_one_bar():
    document = plan(step("A", 0, 10**12), x_downtime=[{"machine": "arm", "start": 0, "end": 1, "every": 2}])
    assert bars(document, "device", "arm") == [(0, 10**12, "downtime")]


def test_a_label_under_another_bar_is_left_out():
    downtime = [{"machine": "oven", "start": 100, "end": 500}, {"machine": "oven", "start": 950}]
    (oven,) = (row for row in rows(plan(*one_plate(), x_downtime=downtime), "device") if row.title == "oven")
    assert [bool(placed.bar.labels) for placed in oven.bars if placed.bar.look == "downtime"] == [False, True]


@pytest.mark.parametrize(
    ("deadline", "end", "label"),
    [(1200, 1200, "deadline 20m, 3m 20s to spare"), (87400, 1000, "deadline 24h 16m 40s, 24h to spare →")],
)
def test_a_far_deadline_does_not_crowd_the_work(deadline, end, label):
    drawn = chart(plan(*one_plate(), x_deadline=deadline))
    assert (drawn.axis.end, [flag.label for flag in drawn.flags]) == (end, [label])


def test_an_empty_past_is_left_off_the_axis():
    drawn = chart(plan(step("A", 90_000, 90_600), now=89_000))
    assert (drawn.axis.start, drawn.axis.end) == (89_000, 90_600)


def test_the_axis_reads_in_hours_and_minutes_or_names_its_unit():
    assert {"0", "30m", "1h", "1h 30m"} <= set(texts(render_svg(assay(8))))
    assert {"cycle", "1000", "2000"} <= set(texts(render_svg(assay(8, unit="cycle"))))


@pytest.mark.parametrize("theme", THEMES)
def test_a_fixed_theme_is_safe_for_slides(theme):
    svg = render_svg(troubled(), theme=theme)
    root = ElementTree.fromstring(svg)
    assert {element.tag.removeprefix(SVG) for element in root.iter()} == {"svg", "rect", "line", "text", "title"}
    assert not any({"id", "class", "style"} & set(element.attrib) for element in root.iter())
    assert all(float(rect.get("height")) < float(root.get("height")) / 4 for rect in root.iter(f"{SVG}rect"))
    assert f'fill="{THEMES[theme]["ink"]}"' in svg


def test_markup_and_control_characters_stay_text():
    name = '</text><script>alert("&")</script>\x00\ud800'
    activities = [entry | {"x-object": name} if "arc" in entry else entry for entry in one_plate()]
    svg = render_svg(plan(*activities, step("<b>", 0, 900, "<i>.<u>", "<p>"), unit="<em>"))
    tags = {element.tag.removeprefix(SVG) for element in ElementTree.fromstring(svg).iter()}
    assert tags == {"svg", "rect", "line", "text", "title"}
    assert {"<em>", "<i>", "<u>"} <= set(texts(svg))
    assert any(
        r'alert("&")</script>\x00\ud800' in title.text for title in ElementTree.fromstring(svg).iter(f"{SVG}title")
    )


def test_an_unknown_view_lists_the_known_ones():
    with pytest.raises(UsageError, match="device, workflow, lane"):
        render_svg(assay(1), view="gantt")


times = st.integers(0, 12) | st.sampled_from([5000, 10**12])
spans = st.tuples(times, times).map(sorted)
spots = st.sampled_from(["a.s1", "a.s2", "b.s1"])
ends = st.sampled_from(["p", "p[1]", "A.plate", "B.plate", "B.lid", "E/0/C.plate"])
states = st.sampled_from(["pending", "running", "completed", "failed", "cancelled"])
junk = st.recursive(
    st.none() | st.integers() | st.text(max_size=3), lambda inner: st.lists(inner, max_size=2), max_leaves=3
)
entries = st.one_of(
    st.builds(
        lambda n, t, s, w: step(n, *t, s, x_max_wait=w, x_batched=1),
        st.sampled_from(["A", "B", "E/0/C"]),
        spans,
        st.none() | spots,
        times,
    ),
    st.builds(lambda a, b, t, p, q: move(a, b, *t, p, q), ends, ends, spans, spots, spots),
    st.builds(lambda t: refill(*t), spans),
    st.builds(lambda t, s: {"kind": "gate", "start": t, "end": t, "node": ["A", "@out", "p"], "spot": s}, times, spots),
)
misses = st.fixed_dictionaries(
    {"kind": st.sampled_from(["gap", "spread", "max_wait", "deadline"]), "limit": times | junk, "actual": times | junk},
    optional={"node": junk, "job": junk, "object": junk},
)
edges = st.sampled_from(["start", "end"])
gaps = st.fixed_dictionaries(
    {"to": st.sampled_from(["B", "E/*/C"]), "until": edges, "spread": times},
    optional={"from": st.just("A"), "max": times},
)
setups = st.builds(
    lambda kind, t, state: {"kind": kind, "machine": "a", "to": "b", "start": t[0], "end": t[1], "status": state},
    st.sampled_from(["changeover", "travel"]),
    spans,
    st.sampled_from(["running", "completed", "failed"]),
)
hours = st.fixed_dictionaries({"a": junk | st.just(["Mon-Fri 08:00-17:00"])})
documents = st.fixed_dictionaries(
    {"activities": st.lists(st.builds(lambda entry, state: entry | {"status": state}, entries, states), max_size=8)},
    optional={
        "now": times,
        "time": st.fixed_dictionaries({"unit": st.sampled_from(["second", "ms", "day"]) | st.text(min_size=1)}),
        "objective": st.just({"kind": "makespan", "value": 5}),
        "meta": junk
        | st.fixed_dictionaries({"bound": junk, "planner": junk, "limits_missed": st.lists(misses, max_size=2)})
        | st.fixed_dictionaries({"hours": junk | hours}),
        "x-start": st.just("2027-10-31 01:59"),
        "x-zone": st.sampled_from(["Europe/Berlin", "Australia/Lord_Howe"]),
        "x-gaps": st.lists(gaps, max_size=2),
        "x-setups": st.lists(setups, max_size=2),
        "occupied": st.builds(lambda spot, since: [{"spot": spot, "since": since}], spots, times),
        "x-deadline": times,
        "x-downtime": st.builds(lambda start: [{"machine": "a", "start": start}], times),
    },
)


SENSELESS = {"duplicate_activity_id", "empty_time_unit", "time_unit_not_stated", "unknown_time_unit"}


@settings(derandomize=True, deadline=None, max_examples=150)
@given(documents)
def test_any_well_formed_document_is_drawn_and_reported_however_senseless(document):
    try:
        data = json.loads(json.dumps(chart_data(document)))
    except Refused as refusal:
        assert {fault.code for fault in refusal.diagnostics} <= SENSELESS
        return
    for view in VIEWS:
        assert data["views"][view]["title"] in texts(render_svg(document, view=view))
    for format in REPORT_FORMATS:
        assert render_report(document, format=format).replace("\n", "").isprintable()
