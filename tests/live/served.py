"""A run's folder, and its service as a process of its own on a loopback port."""

import json
import os
import ssl
import subprocess
import sys
import threading
import time

import httpx

from ofplang.schedule import JobInput, verify
from ofplang.schedule.cli import main
from ofplang.schedule.live.store.folder import Folder
from ofplang.schedule.live.store.log import reading
from tests.live import lab

PATIENCE = 60
"""Only so that a broken test ends."""
NO_AUTHORITY = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
"""Plain HTTP needs none, and loading the usual ones is slow."""


def eventually(find):
    end = time.monotonic() + PATIENCE
    while not (found := find()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.02)
    return found


def make_certificate(folder):
    """A self-signed one for 127.0.0.1, and its key."""
    certificate, key = folder / "cert.pem", folder / "key.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=lab -days 1"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*request.split(), *names, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    return certificate, key


class Served:
    def __init__(self, place, *flags, document=None, environment=None, hooks=None, workflow=None):
        self.place, self.path, self.process = place, place / "run", None
        self.folder, document = Folder(self.path), document or lab.document()
        files = self.save(workflow=workflow or lab.workflow(), env=environment or lab.environment(), doc=document)
        workflows = [f"{job['id']}={files[0]}" for job in document.get("jobs", ())] or files[:1]
        flags += ("--hooks", *self.save(hooks={"hooks": hooks})) if hooks else ()
        assert (
            self.cli("create", *workflows, "--env", files[1], "--document", files[2], "--planner", "greedy", *flags)
            == 0
        )

    def save(self, **contents):
        for name, content in contents.items():
            (self.place / f"{name}.json").write_text(json.dumps(content))
        return [str(self.place / f"{name}.json") for name in contents]

    def cli(self, action, *arguments):
        return main(["run", action, str(self.path), *map(str, arguments)])

    def serve(self, *flags, port=0, trust=NO_AUTHORITY, variables=None, **process):
        self.folder.contact.unlink(missing_ok=True)
        words = [sys.executable, "-m", "ofplang.schedule", "run", "serve", self.path, "--port", port, *flags]
        with open(self.place / "serve.err", "a") as err:
            self.process = subprocess.Popen(map(str, words), stderr=err, env=os.environ | (variables or {}), **process)
        contact = eventually(self._contact)
        self.url, self.port = contact["url"], contact["port"]
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=PATIENCE, verify=trust)
        self.status()
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def token(self, role):
        return (self.path / "tokens" / role).read_text().strip()

    def request(self, method, path, token, body=None, **more):
        token = self.token(token) if token in ("read", "control", "work") else token
        headers = {"Authorization": f"Bearer {token}"} | more.pop("headers", {})
        return self.http.request(method, path, json=body, headers=headers, **more)

    def status(self):
        return self.request("GET", "/api/status", "read").json()

    def command(self, name, **body):
        return self.request("POST", f"/api/commands/{name}", "control", body).json()

    def claim(self, **body):
        answer = self.request("POST", "/api/work/claim", "work", body)
        return answer.json() if answer.status_code == 200 else None

    def report(self, claimed, status="completed", **body):
        return self.request("POST", claimed["path"] + "/report", claimed["token"], {"status": status, **body})

    def events(self, *kinds):
        with reading(self.folder) as log:
            return [event for event in log.events() if not kinds or event.kind in kinds]

    def wait_for(self, kind):
        return eventually(lambda: self.events(kind))[-1]

    def to_do(self, kind):
        return eventually(lambda: [item for item in self.status()["to_do"] if item["kind"] == kind])

    def drive(self, until, **wanted):
        """Claim work and complete it, up to the piece of that name, which is returned unreported."""
        while (claimed := self.claim(wait=PATIENCE, **wanted))["work"] != until:
            assert self.report(claimed).status_code == 200
        return claimed

    def submit(self, job, document, workflow=None, **more):
        return self.command("submit", job=job, workflow=workflow or lab.workflow(), document=document, **more)

    def started(self):
        return [event.data["work"] for event in self.events("started")]

    def steps_done(self):
        return [event.data["work"] for event in self.events("completed") if "-" not in event.data["work"]]

    def verified_export(self):
        assert self.cli("export", "-o", self.place / "record.json") == 0
        record = json.loads((self.place / "record.json").read_text())
        jobs = [JobInput(job["id"], self.folder.workflow(job["id"])) for job in record.get("jobs", ())]
        assert verify(record, jobs or self.folder.workflow("job1"), self.folder.environment).errors == []
        return record

    @property
    def said(self):
        return (self.place / "serve.err").read_text()

    def _contact(self):
        assert self.process.poll() is None, self.said
        text = self.folder.contact.read_text() if self.folder.contact.exists() else ""
        return text and json.loads(text)


class Instrument(threading.Thread):
    """Claims work for some machines and does it at once. It rides out restarts, and notes each answer that it gets."""

    def __init__(self, served, machines=(), failing=None):
        super().__init__(daemon=True)
        self.served, self.machines, self.failing = served, list(machines), failing
        self.done, self.acknowledged, self.closing = [], [], False
        self.start()

    def run(self):
        while not self.closing:
            wanted = {"machines": self.machines, "wait": 0.2, "claim_id": f"{self.name} {len(self.done)}"}
            if claimed := self._insist(self.served.claim, **wanted):
                self.done.append(attempt := (claimed["work"], claimed["attempt"]))
                status = "failed" if attempt == (self.failing, 1) else "completed"
                if (
                    answer := self._insist(self.served.report, claimed, status, message=status)
                ) and answer.status_code == 200:
                    self.acknowledged.append(attempt)

    def close(self):
        self.closing = True
        self.join()

    def _insist(self, call, *arguments, **body):
        while not self.closing:
            try:
                return call(*arguments, **body)
            except httpx.TransportError:
                time.sleep(0.02)
        return None
