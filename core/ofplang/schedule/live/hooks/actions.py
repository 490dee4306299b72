"""What a hook does. Each action blocks, and raises if it fails."""

from __future__ import annotations

import json
import os
import signal
import smtplib
import ssl
import subprocess
import sys
from contextlib import suppress
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from ipaddress import ip_address
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from ofplang.schedule.documents import Data

_SMTP_PORTS = {"starttls": 587, "tls": 465, "none": 25}


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def call_webhook(url: str, news: Data, seconds: float) -> None:
    """No redirect is followed, and no fault repeats the address, which may hold a secret.

    Proxies are chosen by urllib's rules, except that a proxy could not reach this computer's own addresses.
    """
    proxies = ProxyHandler({} if _is_loopback(urlsplit(url).hostname or "") else None)
    request = Request(url, json.dumps(news).encode(), {"Content-Type": "application/json"})
    try:
        build_opener(proxies, _NoRedirects).open(request, timeout=seconds).close()
    except HTTPError as answer:
        answer.close()
        raise OSError(f"the server answered {answer.code}") from None
    except URLError as fault:
        raise OSError(str(fault.reason)) from None


def send_email(email: Data, news: Data, seconds: float) -> None:
    """smtplib greets with this computer's full name, or with its address if it has none."""
    security = email.get("security", "starttls")
    host, port = email["host"], email.get("port", _SMTP_PORTS[security])
    if security == "tls":
        server: smtplib.SMTP = smtplib.SMTP_SSL(host, port, timeout=seconds, context=ssl.create_default_context())
    else:
        server = smtplib.SMTP(host, port, timeout=seconds)
    with server:
        if security == "starttls":
            server.starttls(context=ssl.create_default_context())
        if "user" in email:
            if (password := os.environ.get(email["password_variable"])) is None:
                raise OSError(f"the variable {email['password_variable']} is not set")
            server.login(email["user"], password)
        try:
            refused = server.send_message(_letter(email, news))
        except smtplib.SMTPRecipientsRefused as fault:
            raise OSError(f"the server refused {_refusals(fault.recipients)}") from None
    if refused:
        raise OSError(f"the server refused {_refusals(refused)}; it took the message for the others")


def run_command(command: list[str | int], news: Data, seconds: float, output: Path) -> None:
    if sys.platform == "win32":
        raise NotImplementedError("no service runs on Windows")
    variables = os.environ | {"OFP_RUN": news["run"], "OFP_EVENT": json.dumps(news)}
    output.parent.mkdir(parents=True, exist_ok=True)
    with open(output, "ab") as file:
        words = [str(word) for word in command]
        process = subprocess.Popen(
            words, stdin=subprocess.DEVNULL, stdout=file, stderr=file, env=variables, start_new_session=True
        )
    try:
        if status := process.wait(seconds):
            raise OSError(f"{words[0]} exited with status {status}")
    except subprocess.TimeoutExpired:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        raise TimeoutError("timed out") from None


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def _refusals(refused: dict[str, tuple[int, bytes]]) -> str:
    return ", ".join(f"{name} ({code} {why.decode(errors='replace')})" for name, (code, why) in refused.items())


def _letter(email: Data, news: Data) -> EmailMessage:
    """What users wrote goes into the body alone, but for the run's name, cut down to plain characters."""
    name = "".join(letter if letter.isalnum() or letter in " ._-" else "_" for letter in news["run"])
    letter = EmailMessage()
    letter["Subject"] = f"Run {name}: {news['kind'].replace('_', ' ')}"
    letter["From"], letter["To"] = email["from"], email["to"]
    letter["Date"] = formatdate()
    letter["Message-ID"] = make_msgid(domain=email["from"].rpartition("@")[2])
    body = f"{news['text']}\n\nEvent {news['seq']}, at {news['wall']}.\n"
    letter.set_content(body.encode(errors="replace").decode(), cte="quoted-printable")
    return letter
