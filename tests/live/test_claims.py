"""What a driver may ask for, and what it says when it cannot tell how its work has ended."""

from tests.live import lab
from tests.live.served import PATIENCE

ADD = "job1/Each.0.Add"


def test_a_claim_takes_only_what_it_names_and_an_unknown_outcome_waits_for_a_person(create):
    environment = lab.environment()
    environment["processes"]["dispense"]["x-retries"] = 2
    served = create(document=lab.plates(1), environment=environment).serve("--executor", "http", "--speed", 5000)
    served.wait_for("started")
    assert served.claim(wait=0, kinds=["processing", "travel"]) is None
    served.report(served.claim(wait=0, kinds=["transport"], processes=[]))
    assert served.claim(wait=0.1, machines=["dispenser"], processes=["read"]) is None
    mistyped = served.request("POST", "/api/work/claim", "work", {"processes": ["dispence"]})
    assert mistyped.status_code == 404 and "no process 'dispence'; did you mean 'dispense'?" in mistyped.text

    work = served.claim(wait=PATIENCE, processes=["dispense"])
    assert [served.report(work, "unknown", message="no power").status_code for _ in range(2)] == [200, 200]
    assert [event.data["work"] for event in served.events("overdue")].count(ADD) == 1
    assert [item["work"] for item in served.to_do("overdue")] == [ADD]
    assert served.claim(wait=0) is None and served.events("failed", "retried") == []

    assert served.command("done", work=ADD)["ok"]
    assert served.report(work, "unknown").json() == {"ok": True, "repeated": True}
