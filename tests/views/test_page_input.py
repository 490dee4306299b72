"""The interactive chart by keyboard, by touch, by its address and on paper."""

# ruff: noqa: F811  (fixtures are imported, and then named as parameters)

import re
from urllib.parse import parse_qs, urlsplit

import pytest

from ofplang.schedule.views import chart_data, render_html
from ofplang.schedule.views.chart.style import THEMES
from tests.browser import browser, page, serious_violations  # noqa: F401
from tests.views.pages import SPY, frame, place, show, state, words  # noqa: F401
from tests.views.plans import assay, troubled


def tip(tab):
    frame(tab)
    shown = tab.get_by_role("tooltip")
    return shown.inner_text().splitlines()[:2] if shown.is_visible() else None


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)
    return tip(tab)


def focused(tab):
    """What has the focus, if that shows."""
    return tab.evaluate("""() => {
        const element = document.activeElement;
        return getComputedStyle(element).outlineStyle === "none" ? null : element.ariaLabel;
    }""")


def update(tab, document):
    tab.evaluate("(data) => ofpChart.update(data)", chart_data(document))


def test_the_keyboard_reaches_every_control_and_each_bars_tooltip(show):
    tab = show(render_html(assay(8)))
    stops = []
    for _ in range(13):
        tab.keyboard.press("Tab")
        stops.append(focused(tab))
    assert None not in stops and len(set(stops)) == tab.locator(".ofp-tools :is(button, input)").count() + 2
    press(tab, "ArrowRight", "Enter")
    assert (focused(tab), state(tab)["selected"]) == ("plates[1]", ["plates[1]"])
    assert press(tab, "Shift+Tab", "Escape", "ArrowDown") == ["dispenser stage", "Instruments"]
    assert press(tab, "ArrowRight", "ArrowRight") == ["fill · Each/0/Fill", "plates[0]"]
    assert frame(tab)["rings"] == 1
    assert press(tab, "ArrowDown", "ArrowRight") == ["rest · Each/0/Rest", "plates[0]"]
    assert tab.locator(".ofp-spoken").text_content().startswith("rest · Each/0/Rest")
    assert press(tab, "+", "+", "End") == ["incubator.s0 → reader.stage", "plates[4]"]
    press(tab, "Enter")
    assert state(tab)["selected"] == ["plates[4]"]
    assert (press(tab, "Escape"), state(tab)["selected"]) == (None, [])


def test_the_focus_stays_on_its_bar_or_button_through_a_new_plan(show):
    tab = show(render_html(assay(8)))
    tab.get_by_role("application").focus()
    assert press(tab, "ArrowDown", *["ArrowRight"] * 5) == ["fill · Each/1/Fill", "plates[1]"]
    later = assay(9)
    del later["activities"][:7]
    update(tab, later)
    assert (tip(tab), frame(tab)["rings"]) == (["fill · Each/1/Fill", "plates[1]"], 1)
    assert focused(tab).startswith("Schedule by device")
    press(tab, "Tab", "ArrowRight")
    update(tab, assay(3))
    assert focused(tab) == "plates[2]"


def test_search_finds_a_plate_by_its_number_its_barcode_or_words_on_the_screen(show):
    barcodes = {"plates": [f"BC{900 - index}" for index in range(51)]}
    bays = {"inputs": {"plates": [f"hotel.s{index}" for index in range(51)]}}
    tab = show(render_html(assay(51, interface=bays, x_barcodes=barcodes), view="lane"))

    def found(query):
        """The plates of all its matches."""
        return tab.evaluate(
            """(query) => {
                ofpChart.search(query);
                const count = parseInt(document.querySelector(".ofp-found").textContent);
                const plates = Array.from({ length: count }, () => {
                    ofpChart.showNextMatch();
                    return Number(document.querySelector(".ofp-spoken").textContent.match(/plates\\[(\\d+)/)[1]);
                });
                return [...new Set(plates)];
            }""",
            query,
        )

    for query in ("plate 5", "Plate5", "plates[5]", "plate #5 read", "read 5", "bc895", "plate BC895", "895"):
        assert found(query) == [5], query
    assert found("plate 51") == found("plate 5 wash") == found("(((") == []
    assert found("hotel.s1") == [1]
    assert len(found("incub")) == len(found("waiting after a step")) == 51


def test_the_current_match_is_marked_and_shift_enter_steps_back(show):
    tab = show(render_html(assay(8)))
    tab.get_by_role("searchbox").fill("read")
    assert (tab.get_by_role("status").inner_text(), frame(tab)["rings"]) == ("8 found", 0)
    assert press(tab, "Enter", "Enter") == ["read · Each/1/Read", "plates[1]"]
    assert press(tab, "Shift+Enter", "Shift+Enter") == ["read · Each/7/Read", "plates[7]"]
    update(tab, assay(9))
    assert (tab.get_by_role("status").inner_text(), frame(tab)["rings"]) == ("8 of 9", 1)


def test_a_followed_plate_is_brought_into_sight(show):
    tab = show(render_html(assay(80), view="lane"))
    tab.evaluate("ofpChart.zoomTo(0, 3000); ofpChart.select(['plates[70]'])")
    assert {"plates[70]", "fill"} <= set(words(tab)) and "plates[0]" not in words(tab)
    assert state(tab)["range"][0] < 70 * 600 < state(tab)["range"][1]


def test_a_tap_gives_a_tooltip_and_a_pinch_zooms(browser, tmp_path):
    (tmp_path / "chart.html").write_text(render_html(assay(3)), encoding="utf-8")
    with browser.new_context(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True) as context:
        tab = context.new_page()
        tab.add_init_script(SPY)
        tab.goto((tmp_path / "chart.html").as_uri())
        assert {"dispenser", "incubator", "s1", "30m"} <= set(words(tab))
        x, y = place(tab, "1 · rest")
        tab.touchscreen.tap(x, y)
        assert tip(tab) == ["rest · Each/1/Rest", "plates[1]"]
        box = tab.get_by_role("tooltip").bounding_box()
        assert 0 <= box["x"] <= 390 - box["width"]
        screen = context.new_cdp_session(tab)
        for kind, apart in (("touchStart", 30), ("touchMove", 45), ("touchMove", 60), ("touchEnd", 0)):
            fingers = [{"x": x + side * apart, "y": y, "id": side + 1} for side in (-1, 1) if apart]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        assert place(tab, "1 · rest")[0] == pytest.approx(x, abs=15)
        start, end = state(tab)["range"]
        assert end - start == pytest.approx(3460 / 2, rel=0.01)
        assert (state(tab)["selected"], tab.evaluate("visualViewport.scale")) == (["plates[1]"], 1)


def test_the_address_keeps_the_view_zoom_search_and_selection_and_leaves_the_rest(show):
    tab = show(render_html(assay(8)))
    tab.evaluate("history.replaceState(null, '', '#token=a%20b&top')")
    tab.evaluate("ofpChart.setView('lane'); ofpChart.select(['plates[3]']); ofpChart.search('rest & #')")
    tab.evaluate("for (let n = 0; n <= 500; n++) ofpChart.zoomTo(500 + n, 3500 + n)")
    tab.wait_for_url(lambda url: "zoom=1000_4000" in url)
    before, kept = state(tab), urlsplit(tab.url).fragment
    assert kept.startswith("token=a%20b&top&") and parse_qs(kept)["follow"] == ["job1/plates[3]"]
    tab.reload()
    assert state(tab) == before
    tab.evaluate("location.hash = 'view=__proto__&zoom=9_NaN&follow=<b>&other=1'")
    tab.wait_for_url(lambda url: url.endswith("#other=1"))
    assert state(tab) == before | {"view": "device", "range": [0, 6460], "selected": [], "query": ""}


def test_a_host_can_do_without_the_headline_and_the_address(show):
    tab = show(render_html(troubled()))
    tab.clock.install()
    tab.evaluate(
        """(data) => {
            ofpChart.destroy();
            OfpChart.mount(chart, data, { summary: false }).setView("lane");
        }""",
        chart_data(troubled()),
    )
    tab.clock.run_for(2000)
    assert "#" not in tab.url
    assert tab.locator(".ofp-summary").is_hidden() and tab.locator(".ofp-alert").is_hidden()


@pytest.mark.parametrize("theme", ["dark", "auto"])
def test_every_row_and_the_whole_time_are_printed_on_white(page, show, theme):
    page.emulate_media(color_scheme="dark")
    tab = show(render_html(assay(60), view="lane", theme=theme))
    tab.evaluate("ofpChart.zoomTo(0, 600)")
    tab.evaluate("""addEventListener("beforeprint", () => {
        window.ground = getComputedStyle(chart).getPropertyValue("--ofp-ground");
    })""")
    frame(tab)
    tab.evaluate("printed.length = 0")
    pdf = tab.pdf(prefer_css_page_size=True)
    printed = tab.evaluate("printed")
    assert [text for text in printed if text.startswith("plates[")] == [f"plates[{index}]" for index in range(60)]
    assert printed.count("10h") == len(re.findall(rb"/Type /Page\b", pdf)) == 3
    assert tab.evaluate("ground") == THEMES["light"]["ground"]
    frame(tab)
    assert tab.evaluate("getComputedStyle(chart).getPropertyValue('--ofp-ground')") == THEMES["dark"]["ground"]


@pytest.mark.parametrize(("theme", "width"), [("light", 1280), ("dark", 390)])
def test_an_accessibility_check_finds_nothing_serious(page, show, theme, width):
    page.set_viewport_size({"width": width, "height": 800})
    show(render_html(troubled(), theme=theme))
    page.get_by_role("button", name="How to use the chart").click()
    page.get_by_role("button", name="good").click()
    page.get_by_role("searchbox").fill("heat")
    assert press(page, "Enter")
    assert serious_violations(page) == {}
