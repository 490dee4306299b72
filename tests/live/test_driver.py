"""The driver client, as a copy in a Python that has no packages, against the real service.

Set `OFP_DRIVER_PYTHON` to the command of another Python, to test the copy in that one.
"""

import asyncio
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import ofp_driver
from ofp_driver import Driver, Service
from ofplang.schedule.cli import main
from tests.live import dilution, lab, workcell
from tests.live.relay import forwarded, listening
from tests.live.served import PATIENCE, eventually, make_certificate

PYTHON = shlex.split(os.environ.get("OFP_DRIVER_PYTHON", "")) or [sys.executable]
ROOT = Path(__file__).parents[2]
READ, ADD = "job1/Each.0.Read", "job1/Each.0.Add"

HEAD = """
import json, os, sys
sys.path.insert(0, os.getcwd())
from ofp_driver import *
driver = Driver(Service(*sys.argv[1:2], **dict(word.split("=") for word in sys.argv[2:])))
"""

EVERY_KIND = """
def note(work):
    print(json.dumps([work.activity["kind"], work.name]), flush=True)

for register in (driver.move, driver.travel, driver.changeover, driver.refill):
    register(note)
for process in ("dispense", "wash", "stop", "read"):
    driver.process(process)(note)

@driver.batch("spin")
async def spin(steps):
    for step in steps:
        note(step)
        step.barcodes[step.port] = "BC" + step.objects[step.port]["name"][-2]

driver.run()
"""

OBEDIENT = """
@driver.process("read")
def read(work):
    print(work.name, work.attempt, flush=True)
    return eval(input())

driver.run()
"""


class Program:
    def __init__(self, folder, code, *words, variables=None):
        shutil.copy(ofp_driver.__file__, folder)
        (folder / "instrument.py").write_text(code)
        self._errors = folder / f"{len(list(folder.iterdir()))}.err"
        with open(self._errors, "w") as errors:
            self.process = subprocess.Popen(
                [*PYTHON, "-I", "-S", "instrument.py", *map(str, words)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                cwd=folder,
                env=os.environ | (variables or {}),
                text=True,
            )

    def next_work(self):
        return self.process.stdout.readline().strip()

    def answer(self, expression):
        print(expression, file=self.process.stdin, flush=True)

    def kill(self):
        """Returns what it has printed that has not been read."""
        self.process.kill()
        self.process.wait()
        return self.process.stdout.read()

    @property
    def said(self):
        return self._errors.read_text()


@pytest.fixture
def start(tmp_path):
    started = []

    def start_program(*arguments, **options):
        started.append(Program(tmp_path, *arguments, **options))
        return started[-1]

    yield start_program
    for program in started:
        program.kill()


def by_address(served, url=None):
    return url or served.url, f"token_file={served.folder.tokens / 'work'}"


def log_of(served, work, attempt, stream):
    file = served.folder.log / "job" / work / str(attempt) / stream
    return file.read_text() if file.exists() else ""


def at_the_first_read(create, *flags, **on_read):
    """One plate is on the reader. No silence makes its read overdue."""
    environment = dilution.environment(**{"x-timeout": 10**8} | on_read)
    served = create(document=dilution.document(1), environment=environment, workflow=dilution.workflow())
    served.serve("--executor", "http", "--speed", 5000)
    served.report(served.claim(wait=PATIENCE))
    return served


def read_again(served):
    assert served.command("fail", work=READ)["ok"] and served.command("retry", work=READ)["ok"]


def reasons_overdue(served, attempt):
    overdue = served.events("overdue")
    return [one.data["reasons"][0] for one in overdue if (one.data["work"], one.data["attempt"]) == (READ, attempt)]


def test_every_kind_of_work_is_done_once_though_each_first_answer_is_lost(create, start):
    half_empty = {"levels": {"washer": {"buffer": 100}}}
    document = workcell.plates(2, inventories=half_empty, **{"x-barcodes": {"plates": ["BC0", "BC1"]}})
    environment = workcell.environment() | {"x-timeout": 10**8}
    environment["processes"]["spin"]["modes"][0]["duration"] = 3000  # so that a batch pays
    served = create("--drift", 10**6, document=document, environment=environment, workflow=workcell.workflow())
    served.serve("--executor", "http", "--speed", 100000)
    lost = []

    def lose_each_first_answer(heard):
        status, content, headers = forwarded(served, heard)
        request = heard.path, json.loads(heard.body).get("claim_id")
        if status != 200 or request in lost:
            return status, content, headers
        lost.append(request)
        cut_short = status, content[:5], {"Content-Length": len(content)}
        return [None, cut_short, (502, b"<h1>Bad gateway</h1>", {})][len(lost) % 3]

    with listening(lose_each_first_answer) as relay, listening(lambda _: None) as proxy:
        proxies = dict.fromkeys(("http_proxy", "HTTP_PROXY", "all_proxy"), proxy.url) | {"no_proxy": ""}
        program = start(HEAD + EVERY_KIND, *by_address(served, relay.url), variables=proxies)
        served.wait_for("finished")
        done = [json.loads(line) for line in program.kill().splitlines()]
    assert Counter(name for _, name in done) == Counter(set(served.started()) - {"job1/load-inputs"})
    assert {kind for kind, _ in done} == {"processing", "transport", "travel", "changeover", "replenishment"}
    spins = [event.data for event in served.events("completed") if event.data["work"].endswith(".Spin")]
    assert sorted(spin["barcodes"]["plate"] for spin in spins) == ["BC0", "BC1"]
    assert sum("batch" in spin for spin in spins) == 2
    assert len(lost) == 2 * (len(done) - 1) and proxy.heard == []


def test_output_failures_and_reports_that_cannot_be_taken(create, start):
    served = at_the_first_read(create, **{"x-protocol": "od.prt"})
    program = start(HEAD + OBEDIENT, *by_address(served))

    assert program.next_work() == f"{READ} 1"
    given = "work.inputs, work.objects['plate']['barcode'], work.extensions"
    program.answer(f"print({given}, file=work.out), input(), work.out.write('\\U0001f9ea' * 30000), 1 / 0")
    assert eventually(lambda: log_of(served, READ, 1, "out")) == "{'nm': 600} BC0 {'x-protocol': 'od.prt'}\n"
    program.answer("go on")
    assert served.wait_for("failed").data["message"] == "ZeroDivisionError: division by zero"
    assert log_of(served, READ, 1, "out").count("\U0001f9ea") == 30000
    assert "Traceback" in log_of(served, READ, 1, "err")
    assert served.command("retry", work=READ)["ok"]

    for_a_person = {
        "{'od': 'high', 'count': 77}": "od: expected a finite number, not 'high'",
        "{'od': float('nan')}": "its report was refused: od: ",
        "{'od': 1.0, 'note': 'x' * 300_000}": "the body is over 256,000 bytes",
        "0.42": "readings are a dict by port, not float",
        "{'od': {1}}": "set cannot be written as JSON",
        "exec('raise OutcomeUnknown(\"the cable is out\")')": "the cable is out",
    }
    for attempt, (expression, reason) in enumerate(for_a_person.items(), start=2):
        assert program.next_work() == f"{READ} {attempt}"
        program.answer(expression)
        assert reason in eventually(lambda attempt=attempt: reasons_overdue(served, attempt))[0]
        read_again(served)
    assert '"count": 77' in log_of(served, READ, 2, "err")

    assert program.next_work() == f"{READ} 8"
    read_again(served)
    program.answer("{'od': 3.0}")
    assert program.next_work() == f"{READ} 9"
    assert "has already failed" in log_of(served, READ, 8, "err")
    program.answer("work.barcodes.update(plate='BC9') or {'wells': __import__('array').array('d', [1, 2]), 'od': 2}")
    eventually(lambda: "but 'BC9' was read" in served.events("failed")[-1].data["message"])
    assert served.events("failed")[-1].data["outputs"] == {"wells": [1, 2], "od": 2}


def test_a_driver_that_is_killed_never_begins_its_work_again(create, start):
    served = at_the_first_read(create, **{"x-retries": 9})

    with listening(lambda heard: forwarded(served, heard) and None) as relay:
        program = start(HEAD + OBEDIENT, *by_address(served, relay.url))
        eventually(lambda: served.events("claimed")[-1].data["work"] == READ)
        assert program.kill() == ""
    program = start(HEAD + OBEDIENT, *by_address(served))
    assert program.next_work() == f"{READ} 1", "work whose claim got no answer has not been begun, so it is done"

    second = start(HEAD + OBEDIENT, *by_address(served))
    assert second.process.wait(PATIENCE) == 1 and "this driver is already running" in second.said

    program.kill()
    program = start(HEAD + OBEDIENT, *by_address(served))
    assert "was stopped during the work" in eventually(lambda: reasons_overdue(served, 1))[0]
    eventually(lambda: "waiting for work" in program.said)
    assert served.events("failed", "retried") == []

    assert served.command("fail", work=READ)["ok"]
    assert program.next_work() == f"{READ} 2"
    program.kill()

    assert served.command("fail", work=READ)["ok"]
    with listening(lambda heard: None if b"outputs" in heard.body else forwarded(served, heard)) as relay:
        program = start(HEAD + OBEDIENT, *by_address(served, relay.url))
        assert program.next_work() == f"{READ} 3"
        program.answer("{'od': 4.0}")
        eventually(lambda: "no answer from" in program.said)
        program.kill()
    program = start(HEAD + OBEDIENT, *by_address(served))
    eventually(lambda: READ in served.steps_done())
    assert served.events("completed")[-1].data["outputs"] == {"od": 4.0} and program.kill() == ""


def test_a_driver_follows_a_killed_service_to_its_new_port_and_ctrl_c_asks_a_person(create, start):
    served = at_the_first_read(create, **{"x-retries": 1})
    program = start(HEAD + OBEDIENT, served.path)
    assert program.next_work() == f"{READ} 1"
    served.kill()
    with listening(lambda _: None) as stranger:
        contact = json.loads(served.folder.contact.read_text())
        served.folder.contact.write_text(json.dumps(contact | {"url": stranger.url}))
        program.answer("print('meanwhile', file=work.out), 1 / 0")
        eventually(lambda: "is not being served" in program.said)
    assert stranger.heard == [], "the port that a killed service has left gets no token"
    served.serve()
    assert program.next_work() == f"{READ} 2"
    assert log_of(served, READ, 1, "out") == "meanwhile\n"

    program.process.send_signal(signal.SIGINT)
    assert program.process.wait(PATIENCE) == 130 and "KeyboardInterrupt" not in program.said
    assert "was stopped during the work" in reasons_overdue(served, 2)[0]


def test_ctrl_c_ends_the_wait_for_a_service_that_does_not_answer(start, tmp_path):
    (tmp_path / "token").write_text("secret")
    with listening(lambda _: program.process.wait() and None) as frozen:
        program = start(HEAD + OBEDIENT, frozen.url, "token_file=token")
        eventually(lambda: frozen.heard)
        program.process.send_signal(signal.SIGINT)
        assert program.process.wait(PATIENCE) == 130 and program.said.endswith(" stopped\n")


def test_a_driver_and_the_commands_reach_a_service_by_its_address_over_tls(create, start, tmp_path, capsys):
    certificate, key = make_certificate(tmp_path)
    patient = {"x-timeout": 10**8}
    served = create(document=lab.plates(1), environment=lab.environment() | patient)
    served.serve("--executor", "http", "--speed", 5000, "--tls-cert", certificate, "--tls-key", key, trust=False)
    mover = HEAD + "driver.move(lambda work: None)\ndriver.run(until_service_stops=True)"
    wrong_name = served.url.replace("127.0.0.1", "localhost")
    for words in (by_address(served), (*by_address(served, wrong_name), f"certificate={certificate}")):
        program = start(mover, *words)
        assert program.process.wait(PATIENCE) == 1 and "is not trusted" in program.said
    program = start(mover, *by_address(served), f"certificate={certificate}")
    eventually(lambda: "job1/Each.0.Add" in served.started())
    assert served.wait_for("claimed").sender == "instrument (work token from 127.0.0.1)"

    def command(action, *words, token="control"):
        access = "--token-file", served.folder.tokens / token, "--certificate", certificate
        return main(["run", action, served.url, *map(str, (*words, *access))])

    job, its, slower = served.save(job=lab.workflow(), its=lab.interface(5), slower=lab.environment(move=11) | patient)
    assert command("pause") == command("submit", f"late={job}", "--document", its) == 0
    assert command("reload", "--env", slower) == 0
    assert command("withdraw", "nothing") == 1
    assert command("resume", token="work") == 2 and "takes the control token" in capsys.readouterr().err
    assert command("stop") == served.process.wait(PATIENCE) == 0
    changes = [event.kind for event in served.events("paused", "submitted", "reloaded", "resumed")]
    assert changes == ["paused", "submitted", "reloaded"]
    assert program.process.wait(PATIENCE) == 0


def complaint(caplog, service, **options):
    driver = Driver(service, **options)
    driver.move(print)
    with pytest.raises(SystemExit, match="1"):
        driver.run()
    return caplog.text


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("token").write_bytes(b"\xef\xbb\xbfsecret\r\n")
    Path("utf16").write_text("secret", encoding="utf-16")


@pytest.mark.parametrize("status", [301, 302, 307])
def test_no_redirect_is_followed(here, caplog, status):
    with listening(lambda _: None) as other, listening(lambda _: (status, b"", {"Location": other.url})) as first:
        assert "redirects to another address" in complaint(caplog, Service(first.url, token_file="token"))
    assert [heard.token for heard in first.heard] == ["Bearer secret"] and other.heard == []


@pytest.mark.parametrize(
    ("place", "access", "journal", "words"),
    [
        ("lab-pc:8765", {}, None, "is neither a run's folder nor an address"),
        (".", {"token_file": "token"}, None, "goes with an address"),
        ("http://HERE", {}, None, "needs a token file"),
        ("http://HERE/#token=secret", {"token_file": "token"}, None, "with no token in it"),
        ("ftp://HERE", {"token_file": "token"}, None, "must look like"),
        ("http://HERE999999", {"token_file": "token"}, None, "must look like"),
        ("http://HERE", {"token_file": "secret"}, None, "cannot read the token file"),
        ("http://HERE", {"token_file": "utf16"}, None, "saved as UTF-8"),
        ("http://HERE", {"token_file": "token", "certificate": "token"}, None, "must begin with https://"),
        ("https://HERE", {"token_file": "token", "certificate": "token"}, None, "as a PEM certificate"),
        ("http://HERE", {"token_file": "token"}, "token", "cannot use the journal"),
        ("http://HERE", {"token_file": "token"}, "no/such/folder", "cannot write the journal"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_sent(here, caplog, place, access, journal, words):
    with listening(lambda _: (404, b"", {})) as server:
        service = Service(place.replace("HERE", server.url.removeprefix("http://")), **access)
        said = complaint(caplog, service, journal=journal)
    assert words in said and "secret" not in said and server.heard == []


def test_a_copy_of_a_journal_makes_other_claims(here, caplog):
    with listening(lambda _: (404, b"", {})) as server:
        for journal in ("first", "first", "copy"):
            complaint(caplog, Service(server.url, token_file="token"), journal=journal)
            shutil.copy("first", "copy")
    first, again, copied = (json.loads(heard.body)["claim_id"] for heard in server.heard)
    assert first == again != copied


def report_on_a_batch(decorator, function):
    """The driver is handed one batch of two steps, and is then turned away. Returns it and its report."""
    steps = {name: {"inputs": {"rpm": rpm}, "objects": {}} for name, rpm in (("job/A", 1), ("job/B", 2))}
    activity = {"kind": "processing", "process": "spin"}
    claimed = {"work": "job/A", "attempt": 1, "text": "", "path": "/attempt", "token": "its", "activity": activity}
    claims = iter([(200, json.dumps(claimed | {"steps": steps, "batch": dict.fromkeys(steps, activity)}).encode(), {})])

    def answer(heard):
        return next(claims, (403, b"", {})) if heard.path.endswith("claim") else (200, b"{}", {})

    with listening(answer) as server:
        driver = Driver(Service(server.url, token_file="token"))
        decorator(driver, "spin")(function)
        with pytest.raises(SystemExit):
            driver.run()
    (report,) = (json.loads(heard.body) for heard in server.heard if heard.path.endswith("report"))
    return driver, report


def test_each_step_of_a_batch_has_its_own_inputs_and_readings(here):
    _, report = report_on_a_batch(Driver.batch, lambda steps: [{"g": step.inputs["rpm"]} for step in steps])
    assert {name: found["outputs"] for name, found in report["batch"].items()} == {"job/A": {"g": 1}, "job/B": {"g": 2}}
    assert report_on_a_batch(Driver.batch, lambda steps: [{"g": 1}])[1]["status"] == "unknown"


def test_a_function_for_one_step_is_never_given_a_batch(here):
    calls = []
    _, report = report_on_a_batch(Driver.process, calls.append)
    assert (report["status"], calls) == ("failed", []) and "needs @driver.batch" in report["message"]


def test_an_asynchronous_function_does_not_go_on_after_ctrl_c(here):
    went_on = []

    async def spin(steps):
        asyncio.get_running_loop().call_soon(signal.default_int_handler, signal.SIGINT, None)
        await asyncio.sleep(0)
        went_on.append(steps)

    driver, report = report_on_a_batch(Driver.batch, spin)
    driver.loop.run_until_complete(asyncio.sleep(0))
    assert (report["status"], went_on) == ("unknown", [])
