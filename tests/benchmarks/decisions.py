"""How soon a decision has its new plan: `python -m tests.benchmarks.decisions` prints a Markdown table.

The culture workflow is served with the default planner and the http executor, and this process is its one instrument.
Plates grow for so long that all are under way before the first is imaged. The clock is fast, but a search is given its
usual ten seconds, so most decisions come while one is going on.
"""

import argparse
import contextlib
import io
import tempfile
import time
from pathlib import Path
from random import Random
from statistics import median, quantiles

from ofplang.schedule.live.state.run import RunSettings
from ofplang.schedule.live.store.log import reading
from tests.live import culture
from tests.live.served import Served, eventually

SPEED = 2000
GROWING_PER_PLATE = 360


def play(place, plates):
    """The seconds from sending each reading until its plan is in force, and the run's events."""
    random, usual = Random(0), RunSettings()
    days = {plate: random.choice([1, 1, 2, 3]) for plate in range(plates)}
    sick = {plate for plate in range(plates) if random.random() < 0.3}
    environment = culture.environment(plates, GROWING_PER_PLATE * plates) | {"x-timeout": 10**9}
    files = {"workflow": culture.workflow(), "environment": environment, "document": culture.document(plates)}
    flags = "--planner", usual.planner, "--replan-time", usual.replan_seconds * SPEED, "--drift", "1e15"
    with contextlib.redirect_stderr(io.StringIO()):
        served = Served(place, *flags, **files)
    waits = []
    try:
        served.serve("--executor", "http", "--speed", SPEED)
        for _ in range(sum(days.values()) + plates):
            claimed, outputs = _drive_to_a_reading(served, days, sick)
            began = time.time()
            assert served.report(claimed, outputs=outputs).status_code == 200
            waits.append(_plan_after(served, claimed["work"]).wall - began)
        return waits, served.events()
    finally:
        served.kill()


def _drive_to_a_reading(served, days, sick):
    while True:
        claimed = served.claim(wait=60, machines=["arm", "imager", "handler"])
        if outputs := culture.outputs(claimed["activity"], days, sick):
            return claimed, outputs
        assert served.report(claimed).status_code == 200


def _plan_after(served, work):
    """The log is read only now and then, so as to take little from the service."""

    def found():
        time.sleep(0.05)
        with reading(served.folder) as log:
            latest = list(log.events(limit=30, newest=True))
        decided = [one.seq for one in latest if one.kind == "decided" and one.data["decision"]["work"] == work]
        return decided and [one for one in latest if one.kind == "planned" and one.seq > decided[0]]

    return eventually(found)[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plates", type=int, default=100, metavar="N")
    parser.add_argument("--folder", help="where the run is kept, on the disk to be measured")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.folder) as place:
        waits, events = play(Path(place), arguments.plates)
    quarter = len(waits) // 4
    parts = {"The first quarter": waits[:quarter], "The last quarter": waits[-quarter:], "All": waits}
    print("| Decisions | Number | Median | 95th percentile | Longest |", "|---|---|---|---|---|", sep="\n")
    for name, part in parts.items():
        figures = median(part), quantiles(part, n=20, method="inclusive")[-1], max(part)
        print(f"| {name} | {len(part)} | {' | '.join(f'{seconds:.2f} s' for seconds in figures)} |")
    otherwise = sum(event.kind == "decided" and event.data["as_assumed"] is False for event in events)
    print(f"\n{otherwise} of them were not as assumed.")


if __name__ == "__main__":
    main()
