"""The culture example, from readings over HTTP to a results file, as docs/data.md tells it."""

import csv
import re
import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path

from ofplang.schedule.cli import main
from tests.live.served import PATIENCE

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs" / "data.md").read_text(encoding="utf-8")


def test_the_culture_example(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    script = re.search(r"```sh\n(.*?)```", GUIDE, re.DOTALL)[1].replace("--speed 600", "--speed 20000")
    create, serve, drive, results = (shlex.split(line.removesuffix(" &"))[1:] for line in script.splitlines())
    assert main(create) == 0
    with subprocess.Popen([sys.executable, "-m", "ofplang.schedule", *serve]) as service:
        try:
            said = subprocess.check_output([sys.executable, *drive], text=True, timeout=5 * PATIENCE)
            assert service.wait(PATIENCE) == 0
        finally:
            service.kill()
    assert sorted(re.findall(r"splitting BC00(.) with 40.0 uL", said)) == list("0134567")

    assert main(results) == 0
    rows = list(csv.DictReader(Path("results.csv").read_text(encoding="utf-8").splitlines()))
    header, *shown = (line.strip("| ").split(" | ") for line in re.findall(r"^\| plate(?:s| ).*", GUIDE, re.MULTILINE))
    readings = [row for row in rows if row["kind"] == "reading"]
    assert [[row[name] for name in header] for row in readings if row["barcode"] == "BC001"] == shown
    days = Counter(row["barcode"] for row in rows if row["kind"] == "step" and row["process"] == "grow")
    assert [days[f"BC00{number}"] for number in range(8)] == [1, 2, 1, 1, 1, 3, 1, 1]
    assert Counter(row["kind"] for row in rows if row["kind"] in ("entry", "exit")) == {"entry": 8, "exit": 8}

    assert main(["run", "export", "cells", "-o", "record.yaml"]) == 0
    assert main(["verify", "record.yaml", "examples/culture/workflow.yaml", "--env", "examples/culture/env.yaml"]) == 0
