# ruff: noqa: F811
"""The dashboard in a real browser, against the real service."""

import json
import re
import signal

import pytest

from tests.browser import browser, page, serious_violations  # noqa: F401
from tests.live import dilution, lab, workcell
from tests.live.dilution import FIRST_MOVE, READ
from tests.live.served import eventually

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)

MARKUP = "<img src=x onerror=alert(1)><b>jam</b>"
MOVE = "the move of plates[0] to Add"


def sign_in(page, served):
    page.goto(served.folder.sign_in_page.as_uri())
    expect(page.locator("#machines li").first).to_be_visible()


def press(page, name, within="body"):
    """By the keyboard, as a click soon after another in the same place is dropped."""
    button = page.locator(within).get_by_role("button", name=name).first
    expect(button).to_be_enabled()
    button.press("Enter")


def answer(page, **entered):
    """Fills in the fields whose labels begin with those words, and confirms."""
    question = page.locator("#question")
    expect(question).to_be_visible()
    for label, value in entered.items():
        field = question.get_by_label(re.compile(f"^{label}")).first
        field.select_option(label=value) if field.evaluate("(it) => it.options") else field.fill(value)
    page.locator("#question-confirm").press("Enter")
    expect(question).to_be_hidden()


def is_accessible(page):
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert serious_violations(page) == {}
    return True


def test_an_operator_handles_a_failure_whose_message_looks_like_markup(create, page):
    served = create().serve("--executor", "http")
    addresses = []
    page.on("request", lambda request: addresses.append(request.url.partition("#")[0]))
    sign_in(page, served)
    expect(page.locator("#to-do li").first).to_contain_text("Move plates[0] from hotel s0 to dispenser")
    expect(page.locator("#next")).to_contain_text("Add for plates[0] on dispenser")
    expect(page.locator("#finish")).to_contain_text("Finishes at")
    assert "token" not in page.url
    page.get_by_label("Search the lists").fill("read plate 2")
    expect(page.locator("#next li")).to_have_text([re.compile(r"Read for plates\[2\]")])
    page.get_by_label("Search the lists").clear()

    claimed = served.claim()
    press(page, "Logs", "#running")
    for lines in (["first"], [f"line {number}" for number in range(200)], [MARKUP]):
        served.request("POST", claimed["path"] + "/output", claimed["token"], {"text": "\n".join(lines)})
        expect(page.locator("#logs-out")).to_contain_text(lines[-1])
    assert page.locator("#logs-out").evaluate(
        "(it) => it.scrollTop > 0 && it.scrollHeight - it.scrollTop - it.clientHeight < 2"
    )
    press(page, "Close")

    press(page, f"Failed {MOVE}")
    answer(page, What=MARKUP)
    expect(page.locator("#phase")).to_have_text("stalled")
    expect(page.locator("#finish")).to_have_text(f"No finish time, as {MOVE} has failed")
    for panel in ("#to-do", "#history", "#changes"):
        expect(page.locator(panel)).to_contain_text(MARKUP)
    assert page.locator("img, li b").count() == 0 and is_accessible(page)

    press(page, "Retry")
    answer(page)
    press(page, f"Done {MOVE}, attempt 2", "#to-do")
    eventually(lambda: [event for event in served.events("completed") if event.data["attempt"] == 2])
    assert served.events("failed")[0].sender.startswith("dashboard (control token")
    assert all(address.startswith((served.url, "file:")) for address in addresses)
    assert not any(served.token("control") in address for address in addresses)


def test_a_page_that_has_lost_the_service_says_so_and_sends_nothing(create, page):
    served = create().serve("--executor", "http")
    sign_in(page, served)
    press(page, f"Failed {MOVE}")
    page.get_by_label("What went wrong").fill("dropped")
    served.process.send_signal(signal.SIGSTOP)
    expect(page.locator("#out-of-date")).to_contain_text("This page is out of date")
    assert page.locator("#controls button:enabled, #to-do button:enabled, #question-confirm:enabled").count() == 0
    expect(page.locator("#finish")).not_to_contain_text("Finishes")
    page.get_by_label("What went wrong").press("Enter")

    served.process.send_signal(signal.SIGCONT)
    expect(page.locator("#phase")).to_have_text("running")
    assert (page.get_by_label("What went wrong").input_value(), served.events("failed")) == ("dropped", [])
    page.keyboard.press("Escape")
    served.kill()
    expect(page.locator("#phase")).to_have_text("out of date")
    served.serve(port=served.port)
    press(page, "Pause")
    expect(page.locator("#finish")).to_have_text("No finish time, as the run is paused")
    expect(page.locator("#out-of-date")).to_be_empty()


def test_a_reader_is_told_that_the_token_changes_nothing(create, page):
    served = create().serve()
    page.goto(served.url)
    for token in ("wrong", served.token("read")):
        page.get_by_label("Token").fill(token)
        press(page, "Sign in")
        if token == "wrong":
            expect(page.locator("#sign-in-fault")).to_contain_text("neither")
    expect(page.locator("#read-only")).to_be_visible()
    assert page.locator("#controls button, #to-do button, #machines button, #jobs button").count() == 0
    page.get_by_role("link", name="API").click()
    expect(page.locator("#routes")).to_contain_text("machine in the body: string, required")


def test_an_operator_moves_skips_redoes_and_removes(create, page):
    served = create(document=lab.plates(2)).serve("--speed", 5000, "--executor-option", "fail=*/Each.*.Wash")
    served.wait_for("stalled")
    sign_in(page, served)
    expect(page.locator("#to-do")).to_contain_text("plates[1] cannot go on, as washer holds plates[0]")
    press(page, "Move plates[0] from washer", "#to-do")
    answer(page, Spot="hotel s7")
    press(page, "Skip Wash for plates[1]", "#to-do")
    answer(page, Reason="washed by hand")
    expect(page.locator("#history")).to_contain_text("Wash for plates[1] is skipped: washed by hand")
    press(page, "Remove plates[0] from hotel s7", "#plates")
    answer(page, Reason="cracked")
    expect(page.locator("#phase")).to_have_text("finished")
    page.get_by_label("What the history shows").select_option("ended")
    press(page, "Redo Read for plates[1]")
    answer(page)
    expect(page.locator("#history")).to_contain_text("Read for plates[1] completed (attempt 2)")
    assert served.verified_export()["x-removed"][0]["reason"] == "cracked"


def test_a_repeated_click_or_key_acts_once_and_the_focus_survives_a_redraw(create, page):
    occupied = [{"spot": f"hotel.s{bay}", "since": 0} for bay in (5, 6, 7)]
    served = create(document=lab.document(occupied=occupied)).serve("--executor", "http")
    served.claim()
    page.add_init_script("Date.now = () => 1e12")  # everything is soon after everything else
    sign_in(page, served)
    box = page.get_by_role("button", name="Cleared hotel s5").bounding_box()
    served.command("clear", spot="hotel.s5")
    expect(page.locator("#to-do")).not_to_contain_text("hotel s5")
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    expect(page.locator("#notice")).to_contain_text("that click did nothing")

    page.get_by_role("button", name="Pause", exact=True).dblclick()
    expect(page.locator("#phase")).to_have_text("paused")
    page.keyboard.press("Enter")
    press(page, "Remove plates[1]")
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    cleared = page.get_by_role("button", name="Cleared hotel s6")
    cleared.focus()
    served.command("down", machine="reader1")
    expect(page.locator("#to-do")).to_contain_text("reader1 is down")
    expect(cleared).to_be_focused()
    assert cleared.evaluate("(it) => getComputedStyle(it).outlineStyle") == "solid"
    page.keyboard.press("Enter")
    expect(page.locator("#to-do")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#history")).to_contain_text("hotel s6 was cleared", ignore_case=True)
    assert [event.data["spot"] for event in served.events("cleared")] == ["hotel.s5", "hotel.s6"]
    assert served.events("resumed", "removed") == []


def test_an_outage_is_entered_by_touch_and_the_page_says_what_it_changed(create, browser):
    served = create(document=lab.document(**{"x-deadline": 700})).serve("--executor", "http")
    with browser.new_context(viewport={"width": 768, "height": 1024}, has_touch=True, is_mobile=True) as tablet:
        page = tablet.new_page()
        sign_in(page, served)
        served.command("down", machine="reader2", duration="1h")
        page.get_by_role("button", name="Down reader1").tap()
        page.get_by_label("Back in service").first.select_option("m")
        page.get_by_label("Back in service: when").fill("20")
        page.locator("#question-confirm").tap()
        change = page.locator("#changes li").first
        expect(change).to_contain_text(re.compile(r"reader1 is down until .*The finish moved 1\dm.* later, to"))
        expect(page.locator("#changes")).to_contain_text("will use reader1 in place of reader2")
        assert served.events("down")[1].data["until"] == int(served.events("down")[1].time) + 1200

        expect(page.locator("#to-do")).to_contain_text("misses its deadline")
        page.get_by_role("button", name="Acknowledge").tap()
        expect(page.locator("#to-do")).not_to_contain_text("misses its deadline")
        expect(page.locator("#late")).to_contain_text("misses its deadline")
        change.get_by_role("button", name="Show").tap()
        expect(page).to_have_url(re.compile("plates"))
        for width, height in ((768, 1024), (1280, 800)):
            page.set_viewport_size({"width": width, "height": height})
            page.evaluate("scrollTo(0, 0)")
            for part in ("#to-do", "#chart"):
                expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        page.set_viewport_size({"width": 360, "height": 740})
        page.wait_for_function("() => document.documentElement.scrollWidth <= 360")


def test_a_job_is_added_once_its_effect_has_been_seen(create, page):
    def choose(label, text, encoding="utf-8"):
        file = {"name": "file.yaml", "mimeType": "text/plain", "buffer": text.encode(encoding)}
        page.get_by_label(label).set_input_files(file)

    served = create(document=lab.plates(1)).serve("--executor", "http")
    sign_in(page, served)
    press(page, "Add a job")
    choose("Workflow file", json.dumps(lab.workflow()))
    choose("Document file", "interface:\n  inputs: {plates: 7}\n")
    press(page, "Show its effect")
    expect(page.locator("#question-fault")).to_contain_text("document:2:")
    choose("Document file", json.dumps(lab.interface(4) | {"x-barcodes": {"plates": ["QX9"]}}), "utf-16")
    page.get_by_label("Priority").fill("1")
    press(page, "Show its effect")
    expect(page.locator("#question-answer")).to_contain_text("The end of job job2 would be planned for")
    assert served.events("submitted", "refused") == [] and is_accessible(page)
    page.get_by_label("Name").fill("rush")
    press(page, "Show its effect")
    expect(page.locator("#question-answer")).to_contain_text("The end of job rush would be planned for")
    answer(page)
    assert [event.data["job"]["x-priority"] for event in served.events("submitted")] == [1]

    expect(page.locator("#plates")).to_contain_text("plates[0] (QX9) of job rush")
    press(page, "Withdraw job rush")
    answer(page)
    served.wait_for("retired")
    page.get_by_label("What the history shows").select_option("all")
    expect(page.locator("#history")).to_contain_text("The move of plates[0] of job job1 to Add started")
    expect(page.locator("#history")).to_contain_text("Job rush was withdrawn")


def test_a_workcell_is_shown_in_the_laboratorys_clock_time(create, page):
    jobs = [{"id": "stat", "x-priority": 1, "x-due": "2027-01-04 08:05", **lab.interface(0)}]
    jobs.append({"id": "later", "release": "2027-01-05 09:00", **lab.interface(1)})
    environment = workcell.environment()
    served = create(document=workcell.two_jobs(jobs=jobs), environment=environment, workflow=workcell.workflow())
    sign_in(page, served.serve("--executor", "http", "--speed", 5))
    expect(page.locator("#clock")).to_contain_text("Mon 4 Jan 08:0")
    expect(page.locator("#jobs")).to_contain_text("due at 08:05:00 · late by ")
    expect(page.locator("#late")).to_contain_text("Job stat will end")
    expect(page.locator("#to-do")).to_contain_text("Ahead, at Tue 5 Jan 09:00:00")
    served.report(served.claim(machines=["dispenser"], wait=60), "failed")
    expect(page.locator("#machines")).to_contain_text("state unknown")
    press(page, "Retry the changeover of dispenser", "#to-do")
    answer(page)
    expect(page.locator("#running")).to_contain_text("Change dispenser over to sample")
    press(page, "Down reader1")
    answer(
        page,
        **{"Back in service": f"At a clock time ({served.status()['zone']})", "Back in service:": "2027-01-04T09:00"},
    )
    assert served.events("down")[0].data["until"] == 3600


def test_an_operator_accepts_a_plate_enters_readings_and_finds_them(create, page):
    served = create(document=dilution.document(), environment=dilution.environment(), workflow=dilution.workflow())
    sign_in(page, served.serve("--executor", "http", "--speed", 200))
    press(page, "Skip Read for plates[1] (BC1)", "#plates")
    answer(page, od="0.5")
    assert served.wait_for("skipped").data["outputs"] == {"od": 0.5}
    first = served.drive(FIRST_MOVE, machines=["arm"])
    assert served.report(first, outputs=None, barcodes={"plate": "<b>BC7"}).status_code == 200
    expect(page.locator("#to-do")).to_contain_text("but '<b>BC7' was read")
    press(page, "Accept")
    answer(page)
    assert served.report(served.drive(READ, machines=["reader1"]), outputs={"od": "high"}).status_code == 422
    press(page, "Done Read for plates[0]", "#to-do")
    page.get_by_label("od").fill("high")
    page.keyboard.press("Enter")
    expect(page.locator("#question-fault")).to_contain_text("od: expected a finite number")
    answer(page, od="0.25")

    for words in ("bc0", "plate 0"):
        page.get_by_label("Search the lists").fill(words)
        expect(page.locator("#plates li")).to_have_text([re.compile(r"plates\[0\] \(BC0\)")])
    page.get_by_label("Search the lists").fill("BC0 reader1 0.25")
    expect(page.locator("#history li")).to_have_text([re.compile("Read for plates.* completed.*od: 0.25")])
