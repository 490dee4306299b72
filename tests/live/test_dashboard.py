# ruff: noqa: F811
import re

import pytest

from tests.browser import browser, page  # noqa: F401
from tests.live import dilution, lab, workcell
from tests.live.dilution import FIRST_MOVE, READ

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)

MOVE = "job1/move-Each.0.Add-plate"
MARKUP = "<img src=x onerror=alert(1)><b>jam</b>"


def test_an_operator_handles_a_failure(create, page):
    served = create(document=lab.document(occupied=[{"spot": "hotel.s7", "since": 0}]))
    served.serve("--executor", "http", "--speed", 100)
    addresses = []
    page.on("request", lambda request: addresses.append(request.url.partition("#")[0]))
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(served.folder.sign_in_page.as_uri())
    expect(page.locator("#running")).to_contain_text("move plates[0] from hotel.s0 to dispenser.stage")
    expect(page.locator("#next")).to_contain_text("Each/0/Add")
    expect(page.locator("#to-do")).to_contain_text("Refill washer")
    expect(page.get_by_role("img", name="Schedule by device")).to_be_visible()
    assert page.url == f"{served.url}/"

    served.report(served.claim(), "failed", message=MARKUP)
    expect(page.locator("#phase")).to_have_text("stalled")
    for panel in ("#to-do", "#history", "#attempts"):
        expect(page.locator(panel)).to_contain_text(MARKUP)
    page.locator("#to-do").get_by_role("button", name="Logs").click()
    expect(page.locator("#logs-err")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0
    page.get_by_role("button", name="Close").click()

    page.get_by_role("button", name="Retry").click()
    page.get_by_role("button", name=f"Done {MOVE}, attempt 2").click()
    expect(page.locator("#running")).to_contain_text("Each/0/Add on dispenser.stage")
    for name, result in (("Down reader1", "reader1 is down"), ("Up reader1", "reader1 is up"), ("Cleared", "cleared")):
        page.get_by_role("button", name=name).click()
        expect(page.locator("#history")).to_contain_text(result)
    page.get_by_role("button", name="Pause").click()
    expect(page.locator("#phase")).to_have_text("paused")
    assert served.events("paused")[0].sender.startswith("dashboard (control token")
    assert not any(served.token("control") in address for address in addresses)

    served.kill()
    expect(page.locator("#phase")).to_have_text("offline")
    served.serve(port=served.port)
    expect(page.locator("#phase")).to_have_text("paused")


def test_a_reader_signs_in_and_gets_no_controls(create, page):
    served = create().serve()
    page.goto(served.url)
    for token in ("wrong", served.token("read")):
        page.get_by_label("Token").fill(token)
        page.get_by_role("button", name="Sign in").click()
        if token == "wrong":
            expect(page.get_by_role("alert")).to_contain_text("neither")
    expect(page.locator("#machines li")).to_have_count(8)
    assert page.locator("#controls button, aside button").count() == 0
    page.get_by_role("link", name="API").click()
    expect(page.locator("#routes")).to_contain_text("machine in the body: string, required")


def test_an_operator_moves_skips_redoes_and_removes(create, page):
    served = create(document=lab.plates(2)).serve("--speed", 5000, "--executor-option", "fail=*/Each.*.Wash")
    answers = ["hotel.s7", "washed by hand", "cracked", "blurred"]
    page.on("dialog", lambda dialog: dialog.accept(answers.pop(0)))
    served.wait_for("stalled")
    page.goto(served.folder.sign_in_page.as_uri())
    to_do = page.locator("#to-do")
    expect(to_do).to_contain_text("plates[1] of job job1 cannot go on, as washer.stage holds plates[0]")
    to_do.get_by_role("button", name="Move job1/plates[0] from washer.stage", exact=True).click()
    expect(to_do).to_contain_text("job1/Each.1.Wash failed")
    to_do.get_by_role("button", name="Skip job1/Each.1.Wash").click()
    expect(page.locator("#history")).to_contain_text("job1/Each.1.Wash is skipped: washed by hand")
    page.locator("#plates").get_by_role("button", name="Remove job1/plates[0] from hotel.s7").click()
    expect(page.locator("#phase")).to_have_text("finished")
    page.get_by_role("button", name="Redo job1/Each.1.Read").click()
    expect(page.locator("#attempts")).to_contain_text("attempt 2")
    assert served.verified_export()["x-removed"][0]["reason"] == "cracked"


def test_a_second_click_does_not_act_on_what_has_moved_under_the_pointer(create, page):
    occupied = [{"spot": f"hotel.s{bay}", "since": 0} for bay in (6, 7)]
    served = create(document=lab.document(occupied=occupied)).serve("--executor", "http")
    page.add_init_script("Object.defineProperty(Event.prototype, 'timeStamp', {value: 0})")  # every click is soon after
    page.goto(served.folder.sign_in_page.as_uri())
    box = page.get_by_role("button", name="Cleared hotel.s6").bounding_box()
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    expect(page.locator("#to-do")).not_to_contain_text("hotel.s6")
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    expect(page.locator("#notice")).to_contain_text("that click did nothing")

    box = page.get_by_role("button", name="Pause").bounding_box()
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    expect(page.locator("#phase")).to_have_text("paused")
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    page.get_by_role("button", name="Cleared hotel.s7").press("Enter")
    expect(page.locator("#to-do")).not_to_contain_text("hotel.s7")
    assert [event.kind for event in served.events("cleared", "paused", "resumed")] == ["cleared", "paused", "cleared"]


def test_a_workcell_is_shown_in_the_laboratorys_clock_time(create, page):
    jobs = [{"id": "stat", "x-priority": 1, "x-due": "2027-01-04 08:05", **lab.interface(0)}]
    jobs.append({"id": "later", "release": "2027-01-05 09:00", **lab.interface(1)})
    environment = workcell.environment()
    served = create(document=workcell.two_jobs(jobs=jobs), environment=environment, workflow=workcell.workflow())
    served.serve("--executor", "http", "--speed", 5)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(served.folder.sign_in_page.as_uri())
    expect(page.locator("#clock")).to_contain_text("Mon 4 Jan 08:0")
    expect(page.locator("#jobs")).to_contain_text("due at 08:05:00 · late by 0:0")
    expect(page.locator("#to-do")).to_contain_text("At Tue 5 Jan 09:00:00")
    served.report(served.claim(machines=["dispenser"], wait=60), "failed")
    expect(page.locator("#machines")).to_contain_text("state unknown")
    page.locator("#to-do").get_by_role("button", name="Retry lab/changeover-dispenser-1").click()
    expect(page.locator("#running")).to_contain_text("change dispenser over to sample")


def test_an_operator_accepts_a_plate_and_enters_readings(create, page):
    served = create(document=dilution.document(), environment=dilution.environment(), workflow=dilution.workflow())
    served.serve("--executor", "http", "--speed", 200)
    page.on("dialog", lambda dialog: dialog.accept("0.25" if "What is od" in dialog.message else ""))
    page.goto(served.folder.sign_in_page.as_uri())
    page.locator("#plates").get_by_role("button", name="Skip job1/Each.1.Read").click()
    assert served.wait_for("skipped").data["outputs"] == {"od": 0.25}
    first = served.drive(FIRST_MOVE, machines=["arm"])
    assert served.report(first, outputs=None, barcodes={"plate": "<b>BC7"}).status_code == 200
    expect(page.locator("#to-do")).to_contain_text("but '<b>BC7' was read")
    page.get_by_role("button", name=f"Accept {FIRST_MOVE}").click()
    refusal = served.report(served.drive(READ, machines=["reader1"]), outputs={"od": "high"}, barcodes={"plate": None})
    assert (refusal.status_code, refusal.json()["detail"]) == (422, "od: expected a finite number, not 'high'")
    page.locator("#to-do").get_by_role("button", name=f"Done {READ}").click()
    expect(page.locator("#attempts")).to_contain_text("od: 0.25")
    page.get_by_label("Find a plate").fill("bc0")
    expect(page.locator("#plates li")).to_have_text([re.compile(r"job1/plates\[0\]")])
