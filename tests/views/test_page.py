"""The interactive chart, in a browser."""

# ruff: noqa: F811  (fixtures are imported, and then named as parameters)

from itertools import combinations

import pytest

from ofplang.schedule.views import VIEWS, chart_data, chart_script, chart_style, notebook_html, render_html, render_svg
from ofplang.schedule.views.chart.layout import lay_out
from ofplang.schedule.views.chart.style import PALETTE
from ofplang.schedule.views.timeline import read_timeline
from tests.browser import browser, page  # noqa: F401
from tests.views.pages import SPY, colours, frame, place, show, state, words  # noqa: F401
from tests.views.plans import assay, one_plate, plan, step, troubled, workcell


def overprints(texts):
    def overlap(a, b):
        return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]

    assert len(texts) > 10
    return [(a["text"], b["text"]) for a, b in combinations(texts, 2) if overlap(a["box"], b["box"])]


def crowded():
    """Long names, and deadlines that fall almost together."""
    jobs = [{"id": f"a_job_with_quite_a_long_name_{index}"} for index in range(5)]
    steps = [
        step("W" * 60, 0, 500 + i, f"{'W' * 50}.{'m' * 40}", "p" * 30, job=job["id"]) for i, job in enumerate(jobs)
    ]
    return plan(*steps, jobs=jobs, now=505, x_deadline={job["id"]: 500 + 3 * i for i, job in enumerate(jobs)})


def test_the_page_asks_for_nothing_and_switches_views(page, show):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    show(render_html(assay(8), view="lane"))
    assert "plates[7]" in words(page)
    page.get_by_role("button", name="Workflow view").click()
    assert "Each/*/Rest" in words(page)
    page.get_by_role("button", name="Device view").click()
    assert {"incubator", "s3", "arm", "1h 30m"} <= set(words(page))
    assert asked == [page.url.partition("#")[0]]


def test_a_tooltip_says_what_a_bar_is(show):
    tab = show(render_html(assay(8)))
    tab.mouse.move(*place(tab, "3 · rest"))
    frame(tab)
    tip = tab.get_by_role("tooltip")
    assert tip.inner_text().splitlines() == [
        "rest · Each/3/Rest",
        "plates[3]",
        "32m 40s to 1h 2m 40s (30m)",
        "incubator.s3",
    ]
    tab.mouse.move(2, 2)
    frame(tab)
    assert tip.is_hidden()


def test_a_click_highlights_one_plate_in_every_view_until_escape(show):
    tab = show(render_html(assay(8)))
    assert colours(tab) == list(PALETTE[:8])
    tab.mouse.click(*place(tab, "3 · rest"))
    assert (state(tab)["selected"], colours(tab)) == (["plates[3]"], [PALETTE[3]])
    tab.evaluate("ofpChart.setView('workflow')")
    assert colours(tab) == [PALETTE[3]]
    tab.keyboard.press("Escape")
    assert colours(tab) == list(PALETTE[:8])


def test_the_legend_and_a_lane_select_too(show):
    tab = show(render_html(troubled(), view="lane"))
    tab.get_by_role("button", name="bad", exact=True).click()
    assert state(tab)["selected"] == ["bad: tube"]
    tab.mouse.click(*place(tab, "good: sample"))
    assert state(tab)["selected"] == ["good: sample"]


def test_search_lights_its_matches_and_enter_goes_to_them(show):
    tab = show(render_html(assay(50)))
    tab.get_by_role("searchbox").fill("READ Each/41/")
    assert (tab.get_by_role("status").inner_text(), colours(tab)) == ("1 found", [PALETTE[41 % len(PALETTE)]])
    tab.keyboard.press("Enter")
    assert tab.get_by_role("status").inner_text() == "1 of 1"
    assert "41 · read" in words(tab)


def test_the_wheel_zooms_about_the_pointer_and_dragging_pans(show):
    tab = show(render_html(assay(8)))
    x, y = place(tab, "3 · rest")
    tab.mouse.move(x, y)
    tab.mouse.wheel(0, -100)
    tab.wait_for_function("() => ofpChart.state.range[0] > 0")
    start, end = state(tab)["range"]
    assert place(tab, "3 · rest")[0] == pytest.approx(x, abs=2)
    tab.mouse.down()
    tab.mouse.move(x - 100, y, steps=4)
    tab.mouse.up()
    assert place(tab, "3 · rest")[0] == pytest.approx(x - 100, abs=2)
    assert state(tab)["range"][1] - state(tab)["range"][0] == pytest.approx(end - start)
    assert state(tab)["selected"] == []
    tab.get_by_role("button", name="Fit the whole plan").click()
    assert state(tab)["range"] == [0, 6460]


def test_the_auto_theme_follows_the_browser(page, show):
    def ground():
        frame(page)
        return page.evaluate("getComputedStyle(document.querySelector('.ofp-chart')).backgroundColor")

    show(render_html(assay(2), theme="auto"))
    assert ground() == "rgb(255, 255, 255)"
    page.emulate_media(color_scheme="dark")
    assert ground() == "rgb(20, 24, 31)"
    page.get_by_role("button", name="Switch theme").click()
    assert ground() == "rgb(255, 255, 255)"


def test_svgs_of_different_themes_share_a_page(page):
    page.emulate_media(color_scheme="dark")
    page.set_content(render_svg(assay(1), theme="auto") + render_svg(assay(1), theme="light"))
    inks = page.evaluate(
        "[...document.querySelectorAll('svg')].map((svg) => getComputedStyle(svg.querySelector('text')).fill)"
    )
    assert inks == ["rgb(232, 236, 242)", "rgb(28, 36, 48)"]


def test_charts_in_one_notebook_keep_to_themselves(show):
    tab = show(notebook_html(assay(2)) + notebook_html(assay(3)))
    first, second = tab.frame_locator("iframe >> nth=0"), tab.frame_locator("iframe >> nth=1")
    first.get_by_role("button", name="Lane view").click()
    assert [chart.locator(".ofp-title").inner_text() for chart in (first, second)] == [
        "Schedule by plate",
        "Schedule by device",
    ]
    assert second.locator(".ofp-summary").inner_text().startswith("3 plates")
    tab.frames[1].wait_for_function("() => location.hash === '#view=lane'")
    assert "#" not in tab.url


def test_markup_stays_text(show):
    name = "</script></title><!--<img src=x onerror=alert(1)>{view}"
    activities = [entry | {"x-object": name} if "arc" in entry else entry for entry in one_plate()]
    tab = show(render_html(plan(*activities, unit=name)))
    tab.mouse.move(*place(tab, "heat"))
    frame(tab)
    assert name in tab.get_by_role("tooltip").inner_text()
    assert name in tab.locator(".ofp-summary").inner_text()
    assert name in tab.title()
    assert tab.locator(".ofp-legend").inner_text() == name
    tab.get_by_role("searchbox").fill(name)
    tab.keyboard.press("Enter")
    assert name in tab.locator(".ofp-spoken").text_content()
    tab.wait_for_url(lambda url: "search=" in url)
    tab.reload()
    assert state(tab)["query"] == name
    assert tab.locator("img").count() == 0


@pytest.mark.parametrize(
    "document", [assay(8), assay(50), troubled(), crowded()], ids=["8", "50", "troubled", "crowded"]
)
def test_labels_never_overprint(show, document):
    tab = show(render_html(document))
    for view in VIEWS:
        for factor in (0.01, 3):
            tab.evaluate("([view, factor]) => { ofpChart.setView(view); ofpChart.zoom(factor); }", [view, factor])
            assert overprints(frame(tab)["texts"]) == []
    show("<meta charset=utf-8>" + "".join(render_svg(document, view=view) for view in VIEWS))
    texts = tab.evaluate("""[...document.querySelectorAll("text")].map((text) => {
        const box = text.getBoundingClientRect();
        return { text: text.textContent, box: [box.left, box.top + 1, box.right, box.bottom - 1] };
    })""")
    assert overprints(texts) == []


@pytest.mark.parametrize(
    "document", [troubled(), workcell(now=700), crowded()], ids=["troubled", "workcell", "crowded"]
)
def test_on_a_phone_every_text_is_on_the_screen_and_none_overprints(page, show, document):
    page.set_viewport_size({"width": 390, "height": 800})
    show(render_html(document))
    for view in VIEWS:
        page.evaluate("(view) => ofpChart.setView(view)", view)
        texts = frame(page)["texts"]
        assert overprints(texts) == []
        assert [text["text"] for text in texts if text["box"][0] < -1 or text["box"][2] > 375] == []
    assert page.evaluate("document.scrollingElement.scrollWidth") == 390


def test_ten_thousand_activities_cost_no_more_than_the_pixels_in_sight(show):
    document = assay(1430)
    tab = show(render_html(document))
    bars = tab.evaluate(
        """JSON.parse(document.getElementById("plan").textContent).views.device.rows.flatMap((r) => r.bars).length"""
    )
    assert len(document["activities"]) > 10_000
    assert frame(tab)["shapes"] < bars * 0.6
    tab.get_by_role("button", name="Lane view").click()
    tab.locator(".ofp-scroller").evaluate("(scroller) => scroller.scrollTo(0, 1e9)")
    assert "plates[1429]" in words(tab)
    assert frame(tab)["shapes"] < 500
    assert tab.evaluate("document.querySelectorAll('*').length") < 1000


def test_an_embedded_chart_takes_a_new_plan_under_a_strict_policy(page, show, tmp_path):
    (tmp_path / "chart.js").write_text(chart_script(), encoding="utf-8")
    (tmp_path / "chart.css").write_text(chart_style(), encoding="utf-8")
    policy = "default-src 'none'; script-src file:; style-src file:; require-trusted-types-for 'script'"
    show(
        f'<!DOCTYPE html><meta charset=utf-8><meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<link rel=stylesheet href="chart.css"><div id=here></div><script src="chart.js"></script>'
    )
    page.evaluate(
        "(data) => { window.ofpChart = OfpChart.mount(here, data, { view: 'workflow' }); }", chart_data(assay(8))
    )
    page.evaluate("ofpChart.zoomTo(1000, 4000); ofpChart.select(['plates[3]']); ofpChart.search('rest')")
    before = state(page)
    later = assay(12, now=1800)
    del later["activities"][:7]
    page.evaluate("(data) => ofpChart.update(data)", chart_data(later))
    assert state(page) == before | {"now": 1800}
    assert {"now 30m", "3"} <= set(words(page))
    assert page.locator(".ofp-summary").inner_text().startswith("11 plates")
    page.evaluate("ofpChart.setNow(1860)")
    assert "now 31m" in words(page)
    page.evaluate("(data) => ofpChart.update(data)", chart_data({"activities": []}))
    assert (state(page)["selected"], state(page)["range"]) == ([], [0, 1])
    page.evaluate("ofpChart.destroy()")
    assert page.locator("#here *").count() == 0


@pytest.mark.parametrize("start", ["2027-10-30 16:00", "2027-03-27 16:00"])
def test_the_axis_is_that_of_the_svg_whatever_the_browsers_zone(browser, tmp_path, start):
    document = workcell(x_start=start, now=700)
    (tmp_path / "chart.html").write_text(render_html(document), encoding="utf-8")
    with browser.new_context(timezone_id="Asia/Kathmandu", viewport={"width": 1280, "height": 800}) as context:
        tab = context.new_page()
        tab.add_init_script(SPY)
        tab.goto((tmp_path / "chart.html").as_uri())
        timeline = read_timeline(document)
        axis = lay_out(timeline, []).axis
        on_axis = [text["text"] for text in frame(tab)["texts"] if text["y"] < 20]
        assert on_axis == [*(mark.label for mark in axis.marks(180)), axis.caption]
        assert f"now {timeline.clock.at(700)}" in words(tab)
        tab.evaluate("ofpChart.zoomTo(570, 690)")
        on_axis = [text["text"] for text in frame(tab)["texts"] if text["y"] < 20]
        part = axis._replace(start=570, end=690)
        assert on_axis == [*(mark.label for mark in part.marks(15)), part.caption]
