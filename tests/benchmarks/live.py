"""Measure the run service: `python -m tests.benchmarks.live` prints a Markdown table. It needs Linux, for /proc.

Each run is one job of plates that pass through ten steps. It is served with the http executor, on a clock so fast that
the next piece of work is always due, and this process is its one instrument.
"""

import argparse
import contextlib
import io
import json
import os
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path
from statistics import median, quantiles

from tests.live import lab
from tests.live.served import Served

STEPS = {f"Step{number}": "read" if number % 2 else "dispense" for number in range(10)}
ACTIVITIES_PER_PLATE = 2 * len(STEPS) + 1
REPORTS = 150
ROUNDS = 10
"""The runs take turns, so that other load on the machine falls on both alike."""


class Subject:
    def __init__(self, place, activities):
        plates = -(-activities // ACTIVITIES_PER_PLATE)
        environment = lab.environment(readers=["reader1"])
        environment["x-timeout"] = 10**12
        environment["devices"][0]["spots"] = [f"s{bay}" for bay in range(plates)]
        document = lab.interface(*range(plates)) | {"activities": []}
        files = {"workflow": lab.workflow(STEPS), "environment": environment, "document": document}
        with contextlib.redirect_stderr(io.StringIO()):
            self.served = Served(place, "--drift", "1e15", **files)
        self.pending = plates * ACTIVITIES_PER_PLATE
        self.released, self.handed_out, self.processor = [], [], 0.0
        self.serve()

    def serve(self):
        """Seconds from starting the process to its first answer, and its processor time."""
        began = time.perf_counter()
        self.served.serve("--executor", "http", "--speed", 1_000_000)
        self.connection = HTTPConnection("127.0.0.1", self.served.port)
        return time.perf_counter() - began, self.processor_time()

    def restart(self):
        self.served.kill()
        return self.serve()

    def work(self, reports):
        """Report that many times, and note how long each takes to lead to the next piece of work."""
        self.connection.close()
        claimed, used = self._claim(), self.processor_time()
        for _ in range(reports):
            began = time.perf_counter()
            self._report(claimed)
            self.released.append(time.perf_counter() - began)
            claimed = self._claim()
            self.handed_out.append(time.perf_counter() - began)
        self.processor += self.processor_time() - used
        self._report(claimed)

    def processor_time(self):
        """Of every thread that the service has, to the nanosecond."""
        threads = Path(f"/proc/{self.served.process.pid}/task").glob("*/schedstat")
        return sum(int(file.read_text().split()[0]) for file in threads) / 1e9

    def _claim(self):
        return self._post("/api/work/claim", self.served.token("work"), {"wait": 60})

    def _report(self, claimed):
        assert self._post(claimed["path"] + "/report", claimed["token"], {"status": "completed"})["ok"]

    def _post(self, path, token, body):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self.connection.request("POST", path, json.dumps(body).encode(), headers)
        return json.load(self.connection.getresponse())


def measure(subjects, idle_seconds, long_history):
    rows = {"Pending activities": [f"{subject.pending:,}" for subject in subjects]}
    for _ in range(ROUNDS):
        for subject in subjects:
            subject.work(REPORTS // ROUNDS)
    rows["Report to release, median"] = [f"{median(s.released) * 1000:.1f} ms" for s in subjects]
    rows["Report to the next work in hand, median"] = [f"{median(s.handed_out) * 1000:.1f} ms" for s in subjects]
    rows["The same, 95th percentile"] = [f"{quantiles(s.handed_out, n=20)[-1] * 1000:.1f} ms" for s in subjects]
    rows["CPU for a report and a claim"] = [f"{s.processor / REPORTS * 1000:.1f} ms" for s in subjects]
    before = [subject.processor_time() for subject in subjects]
    time.sleep(idle_seconds)
    shares = [(subject.processor_time() - used) / idle_seconds for subject, used in zip(subjects, before, strict=True)]
    rows["Idle CPU"] = [f"{share:.3%}" for share in shares]
    rows["Restart after `kill -9`"] = [_restart(subject) for subject in subjects]
    if long_history:
        large = subjects[-1]
        large.work(reports := large.pending * 9 // 10)
        rows[f"Restart after {reports:,} more reports"] = [*[""] * (len(subjects) - 1), _restart(large)]
    return rows


def _restart(subject):
    return "{:.2f} s ({:.2f} s CPU)".format(*subject.restart())


def measure_jobs(place, count):
    """One simulated run takes job after job, each of one plate that the next takes over. It needs refills."""
    with contextlib.redirect_stderr(io.StringIO()):
        served = Served(place, "--planner", "cpsat", document=lab.document(**lab.interface(0)))
    marks, costs, rows = (20, count), [], {}
    try:
        served.serve("--speed", 1_000_000)
        for number in range(2, count + 1):
            while served.status()["phase"] != "finished":
                time.sleep(0.005)
            if number - 1 in marks or number == count:
                _note_size(served, rows)
            began = time.perf_counter()
            answer = served.submit(None, lab.interface(0))
            assert answer["ok"], answer
            submitted = time.perf_counter() - began
            while served.status()["phase"] != "finished":
                time.sleep(0.005)
            costs.append((submitted, time.perf_counter() - began))
        began = time.perf_counter()
        served.verified_export()
        rows["`export` of the whole run, and `verify`"] = ["", f"{time.perf_counter() - began:.1f} s"]
    finally:
        served.kill()
    windows = [costs[mark - 11 : mark - 1] for mark in marks]
    times = {
        "`submit`, with its new plan": [f"{median(cost[0] for cost in window) * 1000:.0f} ms" for window in windows],
        "From `submit` to the finish": [f"{median(cost[1] for cost in window) * 1000:.0f} ms" for window in windows],
    }
    return {"Job": [f"{mark:,}th" for mark in marks], **times, **rows}


def _note_size(served, rows):
    pid = served.process.pid
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    for name, process in (("Memory of the service", pid), ("Memory of its planning process", children[0])):
        pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
        rows.setdefault(name, []).append(f"{pages * os.sysconf('SC_PAGE_SIZE') / 1e6:.0f} MB")
    served.kill()
    began = time.perf_counter()
    served.serve()
    rows.setdefault("Restart after `kill -9`", []).append(f"{time.perf_counter() - began:.2f} s")


def _print(rows):
    lines = [f"| {name} | {' | '.join(cells)} |" for name, cells in rows.items()]
    print(lines[0], "|---|---|---|", *lines[1:], sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--idle", type=float, default=10, metavar="SECONDS", help="how long to watch it idle")
    parser.add_argument("--quick", action="store_true", help="leave out the restart with a long history")
    parser.add_argument("--folder", help="where the runs are kept, on the disk to be measured")
    parser.add_argument("--jobs", type=int, metavar="N", help="instead, compare the N-th job of a run with its 20th")
    arguments = parser.parse_args()
    if arguments.jobs:
        with tempfile.TemporaryDirectory(dir=arguments.folder) as place:
            _print(measure_jobs(Path(place), arguments.jobs))
        return
    with tempfile.TemporaryDirectory(dir=arguments.folder) as place, contextlib.ExitStack() as stack:
        subjects = []
        for size in (200, 20_000):
            os.mkdir(folder := Path(place, str(size)))
            subjects.append(Subject(folder, size))
            stack.callback(subjects[-1].served.kill)
        rows = measure(subjects, arguments.idle, not arguments.quick)
    _print(rows)


if __name__ == "__main__":
    main()
