"""Stands in for all the instruments of the culture laboratory, in a run that is served with `--executor http`.

    python driver.py RUN_FOLDER

It pretends that some plates grow more slowly than others, and that one is not healthy. It ends with the service.
"""

import json
import sys
import time
import urllib.request
import uuid
from collections import Counter
from pathlib import Path
from typing import Any

DAYS_UNTIL_CONFLUENT = {"BC001": 2, "BC005": 3}
UNHEALTHY = {"BC002"}

days_grown: Counter[str] = Counter()


def do(work: dict[str, Any]) -> dict[str, Any]:
    """A real driver runs its instrument here. Returns the step's readings."""
    process = work["activity"].get("process")
    if process is None:
        return {}
    barcode = work["objects"]["plate"]["barcode"]
    if process == "grow":
        days_grown[barcode] += 1
    elif process == "image":
        return {"thin": days_grown[barcode] < DAYS_UNTIL_CONFLUENT.get(barcode, 1)}
    elif process == "inspect":
        return {"healthy": barcode not in UNHEALTHY}
    elif process == "split":
        print(f"splitting {barcode} with {work['inputs']['volume_ul']} uL")
    return {}


def post(url: str, token: str, body: dict[str, Any]) -> Any:
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json", "X-Sender": "driver"}
    with urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), headers)) as answer:
        return json.loads(answer.read() or "null")


def main(folder: Path) -> None:
    contact = folder / "service.json"
    while not (contact.exists() and contact.read_text()):
        time.sleep(0.1)
    url, work_token = json.loads(contact.read_text())["url"], (folder / "tokens" / "work").read_text().strip()
    while True:
        try:
            work = post(f"{url}/api/work/claim", work_token, {"claim_id": str(uuid.uuid4())})
        except OSError as fault:
            print(f"the service has ended ({fault})")
            return
        if work:
            post(f"{url}{work['path']}/report", work["token"], {"status": "completed", "outputs": do(work)})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
