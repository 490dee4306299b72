# ruff: noqa: F811
"""Data through a real service: for a command, and for a person at the dashboard."""

import sys

import pytest

from tests.browser import browser, page  # noqa: F401
from tests.live import dilution
from tests.live.dilution import ADD, FIRST_MOVE, READ
from tests.live.served import eventually

DRIVER = """
import json, os
data = json.load(open(os.environ["OFP_DATA"]))
assert json.loads(os.environ["OFP_INPUTS"]) == data["inputs"]
print(json.dumps(data))
if os.environ["OFP_PROCESS"] == "read":
    said = {"outputs": {"od": {"BC0": 4, "BC1": "high"}[data["objects"]["plate"]["barcode"]]}}
    json.dump(said, open(os.environ["OFP_REPORT"], "w"))
"""


def test_commands_and_scripts_pass_values_on_and_a_person_mends_a_bad_reading(create, capsys):
    environment = dilution.environment([sys.executable, "-S", "-c", DRIVER], **{"x-protocol": "od.prt"})
    served = create(document=dilution.document(), environment=environment, workflow=dilution.workflow())
    served.serve("--executor", "command", "--allow-scripts", "--speed", 5000)
    refusal = "The report on job1/Each.1.Read was refused: od: expected a finite number, not 'high'"
    eventually(lambda: refusal in [item["text"] for item in served.status()["to_do"]])
    assert served.cli("done", "job1/Each.1.Read") == 1
    assert served.cli("done", "job1/Each.1.Read", "--output", "od=2") == 0
    served.wait_for("finished")
    logs = served.folder.log / "job"
    assert '"extensions": {"x-protocol": "od.prt"}' in (logs / READ / "1" / "out").read_text()
    assert '"inputs": {"volume": 2.5}' in (logs / ADD / "1" / "out").read_text()
    readings = served.request("GET", "/api/results", "read").json()["readings"]
    assert [one["value"] for one in readings if one["port"] == "mean"] == [3]
    capsys.readouterr()
    assert served.cli("results") == 0
    assert capsys.readouterr().out == served.request("GET", "/api/results?format=csv", "read").text


def test_a_person_accepts_a_plate_and_enters_a_reading_on_the_dashboard(create, page):
    expect = pytest.importorskip("playwright.sync_api").expect
    served = create(document=dilution.document(1), environment=dilution.environment(), workflow=dilution.workflow())
    served.serve("--executor", "http", "--speed", 200)
    page.on("dialog", lambda dialog: dialog.accept("0.25" if "What is od" in dialog.message else ""))
    page.goto(served.folder.sign_in_page.as_uri())
    assert served.report(served.claim(), barcodes={"plate": "<b>BC7"}).status_code == 200
    expect(page.locator("#to-do")).to_contain_text("but '<b>BC7' was read", timeout=60_000)
    page.get_by_role("button", name=f"Accept {FIRST_MOVE}").click()
    refusal = served.report(served.drive(READ), outputs={"od": "high"})
    assert (refusal.status_code, refusal.json()["detail"]) == (422, "od: expected a finite number, not 'high'")
    page.get_by_role("button", name=f"Done {READ}").first.click()
    expect(page.locator("#attempts")).to_contain_text("od: 0.25", timeout=60_000)
    page.get_by_label("Find a plate").fill("bc0")
    expect(page.locator("#plates")).to_contain_text("job1/plates[0]")
