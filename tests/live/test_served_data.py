"""Data through a real service, for commands, scripts and hooks."""

import json
import sys

from tests.live import dilution
from tests.live.dilution import ADD, READ
from tests.live.served import eventually

DRIVER = """
import json, os
data = json.load(open(os.environ["OFP_DATA"]))
assert json.loads(os.environ["OFP_INPUTS"]) == data["inputs"]
print(json.dumps(data))
if os.environ["OFP_PROCESS"] == "read":
    od = {"BC0": 4, "BC1": "high"}[data["objects"]["plate"]["barcode"]]
    said = {"outputs": {"od": od}, "barcodes": {"plate": "BC1"}}
    json.dump(said, open(os.environ["OFP_REPORT"], "w"))
"""


def test_commands_and_scripts_pass_values_on_and_a_person_mends_a_bad_reading(create, capsys):
    environment = dilution.environment([sys.executable, "-S", "-c", DRIVER], **{"x-protocol": "od.prt"})
    hooks = [{"on": "failure", "command": ["printenv", "OFP_EVENT"]}]
    served = create(document=dilution.document(), environment=environment, workflow=dilution.workflow(), hooks=hooks)
    served.serve("--executor", "command", "--allow-scripts", "--speed", 5000)
    served.wait_for("hook")
    (heard,) = (json.loads(file.read_text())["data"] for file in (served.folder.log / "hook").iterdir())
    assert heard["barcodes"] == {"plate": "BC1"} and "outputs" not in heard
    assert served.cli("accept", READ) == 0
    refusal = "The report on job1/Each.1.Read was refused: od: expected a finite number, not 'high'"
    eventually(lambda: refusal in [item["text"] for item in served.status()["to_do"]])
    assert served.cli("done", "job1/Each.1.Read") == 1
    assert served.cli("done", "job1/Each.1.Read", "--output", "od=2") == 0
    served.wait_for("finished")
    logs = served.folder.log / "job"
    assert '"extensions": {"x-protocol": "od.prt"}' in (logs / READ / "1" / "out").read_text()
    assert "{'od': 'high'}" in (logs / "job1/Each.1.Read/1/err").read_text()
    assert '"inputs": {"volume": 2.5}' in (logs / ADD / "1" / "out").read_text()
    readings = served.request("GET", "/api/results", "read").json()["readings"]
    assert [one["value"] for one in readings if one["port"] == "mean"] == [3]
    capsys.readouterr()
    assert served.cli("results") == 0
    assert capsys.readouterr().out == served.request("GET", "/api/results?format=csv", "read").text
