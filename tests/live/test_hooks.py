import email
import email.policy
import json
import socket
import socketserver
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

import pytest

from ofplang.schedule.diagnostics import Refused
from ofplang.schedule.live.hooks.actions import call_webhook
from ofplang.schedule.live.hooks.settings import read_hooks
from tests.live import lab
from tests.live.served import PATIENCE, eventually


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.got.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        self.send_response_only(500 if "broken" in self.path else 302 if "moved" in self.path else 204)
        self.send_header("Location", "/elsewhere")
        self.end_headers()


class Smtp(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            self.server.heard.append(line.decode().strip())
            if b"<gone@" in line:
                self.wfile.write(b"550 no such user\r\n")
                continue
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                letter = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.got.append(email.message_from_bytes(letter, policy=email.policy.default))
            self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")


@contextmanager
def listening(handler):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.got, server.heard, server.port = [], [], server.server_address[1]
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def letter_by(port, **more):
    return {"host": "127.0.0.1", "port": port, "from": "run@lab.test", "to": ["a@lab.test", "b@lab.test"], **more}


def test_each_action_on_a_failure_and_a_stall(create, tmp_path):
    with listening(Webhook) as web, listening(Smtp) as mail:
        hooks = [
            {"on": ["failure", "stall"], "webhook": f"http://127.0.0.1:{web.port}/news?key=secret"},
            {"on": "failure", "email": letter_by(mail.port, security="none")},
            {"on": "failure", "command": ["sh", "-c", 'printf %s "$OFP_EVENT" > "$0"', str(tmp_path / "told")]},
            {"on": "failure", "webhook": f"http://127.0.0.1:{web.port}/broken?key=secret"},
            {"on": "failure", "email": letter_by(mail.port)},
            {"on": "failure", "command": ["sleep", 600], "timeout": 1},
            {"on": "stall", "shutdown": True},
        ]
        served = create(hooks=hooks).serve("--executor", "http", "--exit-when-done")
        served.report(served.claim(), "failed", message="jam\r\nBcc: c@lab.test")
        assert served.process.wait(PATIENCE) == 1

    assert sorted(news["kind"] for path, news in web.got if path == "/news?key=secret") == ["failed", "stalled"]
    (letter,) = mail.got
    assert (letter["Subject"], letter["To"], letter["Bcc"]) == ("Run run: failed", "a@lab.test, b@lab.test", None)
    assert "jam" in letter.get_content()
    assert json.loads((tmp_path / "told").read_text())["data"]["work"] == "job1/move-Each.0.Add-plate"
    faults = {event.data["hook"]: event.data["message"] for event in served.events("hook") if event.data["message"]}
    assert faults.keys() == {4, 5, 6}
    assert (faults[4], faults[6]) == ("the server answered 500", "timed out")
    assert "secret" not in served.said + repr(served.events())


def test_an_email_has_an_id_and_a_proper_greeting_and_refused_recipients_are_reported(create):
    with listening(Smtp) as mail:
        recipients = (["a@lab.test", "gone@lab.test"], "gone@lab.test")
        hooks = [{"on": "failure", "email": letter_by(mail.port, security="none", to=to)} for to in recipients]
        served = create(hooks=hooks).serve("--executor", "http")
        served.report(served.claim(), "failed")
        outcomes = eventually(lambda: served.events("hook")[1:] and served.events("hook"))
    assert all("refused gone@lab.test (550 no such user)" in event.data["message"] for event in outcomes)
    (letter,) = mail.got
    assert letter["Message-ID"].endswith("@lab.test>")
    assert all("." in line for line in mail.heard if line.startswith("ehlo"))


def test_a_webhook_goes_by_the_proxy_unless_it_is_exempt_or_on_this_computer(monkeypatch):
    """Every name is resolved to the loopback address here."""
    with listening(Webhook) as proxy, listening(Webhook) as web:
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.port}")
        monkeypatch.setenv("no_proxy", "inside.test")
        resolve = socket.getaddrinfo
        monkeypatch.setattr(socket, "getaddrinfo", lambda _, *more: resolve("127.0.0.1", *more))
        for host in ("outside.test", "inside.test", "127.0.0.1"):
            call_webhook(f"http://{host}:{web.port}/{host}", {}, PATIENCE)
        with pytest.raises(OSError, match="answered 302"):
            call_webhook(f"http://127.0.0.1:{web.port}/moved", {}, PATIENCE)
    assert [path for path, _ in proxy.got] == [f"http://outside.test:{web.port}/outside.test"]
    assert [path for path, _ in web.got] == ["/inside.test", "/127.0.0.1", "/moved"]


def test_a_hook_that_hangs_holds_nothing_up(create):
    with listening(Webhook) as web, socket.create_server(("127.0.0.1", 0)) as silent:
        hooks = [
            {"on": "limit_missed", "webhook": f"http://127.0.0.1:{silent.getsockname()[1]}", "timeout": 3600},
            {"on": ["limit_missed", "finish"], "webhook": f"http://127.0.0.1:{web.port}"},
        ]
        served = create(hooks=hooks, document=lab.document(**lab.interface(0), **{"x-deadline": 450}))
        served.serve("--speed", 2000, "--executor-option", "delay=3", "--exit-when-done")
        served.wait_for("finished")
        assert all(event.data["hook"] == 2 for event in served.events("hook"))
        silent.close()
        assert served.process.wait(PATIENCE) == 0
    assert {news["kind"] for _, news in web.got} == {"limit_missed", "finished"}
    assert any("its deadline of 7m 30s" in news["text"] for _, news in web.got)


@pytest.mark.parametrize(
    ("hook", "words"),
    [
        ({"on": "failur", "shutdown": True}, "failure"),
        ({"on": "stall"}, "exactly one of"),
        ({"on": "stall", "webhook": "file:///notes"}, "http://"),
        ({"on": "stall", "command": "echo hello"}, "a list of a program"),
        ({"on": "stall", "email": letter_by(25, to="a@lab.test\nBcc: b@lab.test")}, "an address"),
        ({"on": "stall", "email": letter_by(25, security="none", user="u", password_variable="P")}, "only with"),
    ],
)
def test_a_faulty_hook_is_refused_with_its_place(hook, words):
    with pytest.raises(Refused, match=words) as refusal:
        read_hooks({"hooks": [hook]})
    assert refusal.value.diagnostics[0].path.startswith("hooks[0]")
