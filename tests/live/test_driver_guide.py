"""The code of docs/drivers.md, with stand-ins for the instruments' libraries."""

import io
import re
import shlex
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

from ofp_driver import OutcomeUnknown, Work
from ofplang.schedule.cli import main
from ofplang.schedule.live.store.folder import Folder
from ofplang.schedule.live.store.log import reading
from tests.live.served import PATIENCE, eventually

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs" / "drivers.md").read_text(encoding="utf-8")
FIRST, MOVE, READ, BATCH, SEAL, REMOTE = re.findall(r"^```python\n(.*?)^```", GUIDE, re.DOTALL | re.MULTILINE)


def has_started(work):
    with reading(Folder("first")) as log:
        return any(event.kind == "started" and event.data["work"] == work for event in log.events())


def test_the_first_instrument_reads_a_plate_that_a_person_has_brought(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "reader.py").write_text(FIRST)
    monkeypatch.chdir(tmp_path)
    script = re.search(r"```sh\n(.*?)```", GUIDE, re.DOTALL)[1].replace("--open", "--port 0 --speed 5000")
    create, serve, drive = (shlex.split(line)[1:] for line in script.splitlines())
    assert main([*create, "--planner", "greedy"]) == 0
    with (
        subprocess.Popen([sys.executable, "-m", "ofplang.schedule", *serve]) as service,
        subprocess.Popen([sys.executable, "-u", *drive], stdout=subprocess.PIPE, text=True) as driver,
    ):
        try:
            for work in ("job1/move-Seal-plate", "job1/Seal", "job1/move-Read-plate"):
                eventually(lambda work=work: has_started(work))
                assert main(["run", "done", "first", work]) == 0
            eventually(lambda: has_started("job1/deliver-plate"))
            assert main(["run", "stop", "first"]) == service.wait(PATIENCE) == 0
        finally:
            service.kill()
            driver.kill()
        assert driver.stdout.read() == "reading the plate on reader.stage\n"
    assert "`reader-reader.journal`" in GUIDE and Path("reader-reader.journal").exists()


def test_the_other_functions():
    arm, reader, balance, sealer = Mock(), Mock(), Mock(), Mock(**{"seal.side_effect": TimeoutError})
    names = {"arm": arm, "reader": reader, "balance": balance, "sealer": sealer}
    exec("\n".join([REMOTE, MOVE, READ, BATCH, SEAL]), names)
    data = {"inputs": {"nm": 600}, "objects": {"plate": {"spot": "a.s1"}}, "steps": {}, "batch": {}, "attempt": 1}
    work = Work(data | {"activity": {"from_spot": "a.s1", "to_spot": "b.s1"}}, "job/Step", io.StringIO(), io.StringIO())

    names["move"](work)
    arm.place.assert_called_once_with("b.s1")
    assert work.barcodes == {"plate": arm.scan()}
    assert names["read"](work) == {"od": reader.absorbance(600)}
    balance.weigh_all.return_value = [51.5]
    assert names["weigh"]([work]) == [{"grams": 51.5}]
    with pytest.raises(OutcomeUnknown):
        names["seal"](work)
