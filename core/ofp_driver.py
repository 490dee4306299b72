"""Connects an instrument to a run of ofp-schedule. See docs/drivers.md in that project.

    driver = Driver(Service("https://lab-pc:8765", token_file="work", certificate="lab.pem"), machines=["reader"])

    @driver.process("read")
    def read(work):
        return {"od": 0.42}

    driver.run()

This file is copied to instruments' computers. So it imports the standard library alone, and keeps to Python 3.9.
"""

from __future__ import annotations

import asyncio
import inspect
import io
import json
import logging
import os
import re
import socket
import sqlite3
import ssl
import sys
import threading
import time
import traceback
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from functools import cached_property, partial
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, Union
from urllib.parse import quote, urlsplit

__all__ = ["Driver", "DriverError", "OutcomeUnknown", "Service", "Work"]

Data = dict[str, Any]
FileName = Union[str, "os.PathLike[str]"]
_Function = TypeVar("_Function", bound=Callable[..., Any])
_T = TypeVar("_T")

_CLAIM_SECONDS = 10
"""How long the service may hold a claim while it has no work."""
_ANSWER_SECONDS = 30
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.05, 2.0
_WAKE_SECONDS = 0.2
_MESSAGE_CHARACTERS = 2000
_OUTPUT_CHARACTERS = 20_000
"""JSON may spend 12 bytes on a character, and a request may have 256 kB."""
_REFUSED_CHARACTERS = 110_000
"""Of a refused report, enough is logged for all the readings that a step may have."""
_MOST_OUTPUT_CHARACTERS = 10_000_000
"""The service keeps no more of one stream."""
_X509_PARTIAL_CHAIN = 0x80000
"""Trusts a certificate that is given without its issuer's. `ssl` names this flag from Python 3.10 on."""

_logger = logging.getLogger("ofp_driver")


class DriverError(Exception):
    """Something that a person must put right, such as an address or a file."""


class OutcomeUnknown(Exception):
    """Raise it if you cannot tell whether the instrument has done the work, or is still at it. A person is asked."""


class NoAnswer(DriverError):
    """The request may or may not have arrived."""


class NotServed(NoAnswer):
    """There is no service at present."""


class Refusal(DriverError):
    """The service has answered with an error."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


# The service


class _Contact(NamedTuple):
    url: str
    token_file: Path
    trust: ssl.SSLContext | None


class Service:
    """The service of a run, by the run's folder or by an address such as `https://lab-pc:8765`.

    A folder serves on the service's own computer, and says all the rest. An address needs `token_file`, and takes the
    `certificate` of the service or of its issuer, as a PEM file. Without one, the computer's own are trusted.
    """

    def __init__(
        self, place: FileName, *, token_file: FileName | None = None, certificate: FileName | None = None
    ) -> None:
        self._place, self._token_file, self._certificate = os.fspath(place), token_file, certificate
        self._home = Path.cwd()  # some instruments' libraries change the working folder

    def post(
        self,
        path: str,
        body: Data,
        *,
        sender: str,
        role: str = "work",
        token: str | None = None,
        seconds: float = _ANSWER_SECONDS,
    ) -> Data:
        """Send one request, with `token` or else with that of the role. An answer with no body is empty."""
        contact = self._by_address() if "://" in self._place else self._by_folder(role)
        headers = {
            "Authorization": f"Bearer {token or _read_token(contact.token_file)}",
            "Content-Type": "application/json",
            "X-Sender": _printable(sender).encode("ascii", "replace").decode(),
        }
        return _interruptibly(lambda: _exchange(contact, path, json.dumps(body), headers, seconds))

    def _by_address(self) -> _Contact:
        if not _is_address(self._place):  # it is not shown, as the dashboard's has a token in it
            raise DriverError("the service's address must look like https://lab-pc:8765, with no token in it")
        if self._token_file is None:
            raise DriverError(f"{self._place} needs a token file; copy one from the folder `tokens` of the run")
        is_tls = urlsplit(self._place).scheme == "https"
        if self._certificate is not None and not is_tls:
            raise DriverError(f"a certificate is given, so the address must begin with https://, unlike {self._place}")
        certificate = None if self._certificate is None else self._home / self._certificate
        return _Contact(self._place, self._home / self._token_file, _trusting(certificate) if is_tls else None)

    def _by_folder(self, role: str) -> _Contact:
        """It is read for each request, as a service may start again on another port or with new tokens."""
        folder = self._home / self._place
        if self._token_file is not None or self._certificate is not None:
            raise DriverError(f"a token file or a certificate goes with an address, and {self._place} is none")
        try:
            if not (folder / "run.sqlite").exists():
                raise DriverError(f"{folder} is neither a run's folder nor an address such as https://lab-pc:8765")
            stated = _read_contact(folder)
        except OSError as fault:
            raise DriverError(f"cannot read {fault.filename}: {fault.strerror}") from None
        trust = _trusting(stated["certificate"]) if stated["certificate"] else None
        if trust:
            trust.check_hostname = False  # the service's own certificate is trusted, whatever names are in it
        return _Contact(stated["url"], folder / "tokens" / role, trust)


def _is_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        is_plain = not re.search(r"[^!-~]|[@?#]", text) and (parts.hostname or "").encode("idna")
        return parts.scheme in ("http", "https") and parts.port != 0 and bool(is_plain)
    except ValueError:
        return False


def _read_contact(folder: Path) -> Data:
    """A service holds the folder's lock. The port that a killed one has left may be another program's by now."""
    if sys.platform == "win32":
        raise DriverError(f"no service runs on Windows, so give its address in place of the folder {folder}")
    import fcntl

    with suppress(FileNotFoundError, ValueError), open(folder / "lock") as lock:  # a service may be starting
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return dict(json.loads((folder / "service.json").read_bytes()))
    raise NotServed(f"{folder} is not being served; `run serve` starts its service")


def _read_token(file: Path) -> str:
    try:
        token = file.read_text(encoding="utf-8-sig", errors="replace").strip()
    except OSError as fault:
        raise DriverError(f"cannot read the token file: {fault.strerror}") from None  # its name might be the token
    if not re.fullmatch(r"[!-~]+", token):
        raise DriverError(f"{file} must hold a token and nothing else, saved as UTF-8")
    return token


def _trusting(certificate: FileName | None) -> ssl.SSLContext:
    trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if certificate is None:
        trust.load_default_certs()
        return trust
    trust.verify_flags |= _X509_PARTIAL_CHAIN
    try:
        trust.load_verify_locations(certificate)
    except OSError as fault:
        raise DriverError(f"cannot use {certificate} as a PEM certificate: {fault.strerror}") from None
    return trust


def _exchange(contact: _Contact, path: str, body: str, headers: dict[str, str], seconds: float) -> Data:
    """`http.client` uses no proxy and follows no redirect, so the token goes to this address alone."""
    parts = urlsplit(contact.url)
    if contact.trust:
        connection: HTTPConnection = HTTPSConnection(parts.netloc, timeout=seconds, context=contact.trust)
    else:
        connection = HTTPConnection(parts.netloc, timeout=seconds)
    try:
        with closing(connection):
            connection.request("POST", parts.path.rstrip("/") + quote(path), body, headers)
            response = connection.getresponse()
            return _answer(contact.url, response.status, response.read())
    except ssl.SSLCertVerificationError as fault:
        raise DriverError(f"the certificate of {contact.url} is not trusted: {fault.verify_message}") from None
    except ConnectionRefusedError:
        raise NotServed(f"nothing listens at {contact.url}") from None
    except (OSError, HTTPException) as fault:
        raise NoAnswer(_printable(f"no answer from {contact.url} ({fault})")) from None


def _answer(url: str, status: int, content: bytes) -> Data:
    if status == 204:
        return {}
    answer = None
    with suppress(ValueError):
        answer = json.loads(content)
    if status == 200:
        if not isinstance(answer, dict):
            raise NoAnswer(f"the answer from {url} is cut short, or is not from a run's service")
        return answer
    if 300 <= status < 400:
        raise Refusal(status, f"{url} redirects to another address, which is never followed; give the service's own")
    said = (answer.get("detail") or answer.get("message")) if isinstance(answer, dict) else None
    words = _printable(str(said or f"{url} answered with status {status}"))
    if status == 503:
        raise NotServed(words)
    if status in (502, 504):  # from a gateway, which has had no answer itself
        raise NoAnswer(words)
    raise Refusal(status, words)


def _insist(request: Callable[[], _T], unless: type[DriverError] | None = None) -> _T:
    """Repeat a request until the service takes it or refuses it for good, or until it raises `unless`."""
    pause, trouble = _FIRST_PAUSE_SECONDS, None
    while True:
        try:
            answer = request()
        except (NoAnswer, Refusal) as fault:
            if type(fault) is unless or (isinstance(fault, Refusal) and fault.status < 500):
                raise
            if str(fault) != trouble:
                _logger.warning("%s; trying again", trouble := str(fault))
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
        else:
            if trouble:
                _logger.info("the service has answered")
            return answer


def _interruptibly(call: Callable[[], _T]) -> _T:
    """On Windows, Ctrl-C interrupts neither a socket's wait nor a lock's. So another thread does the waiting."""
    result: Future[_T] = Future()

    def settle() -> None:
        try:
            result.set_result(call())
        except Exception as fault:
            result.set_exception(fault)

    thread = threading.Thread(target=settle, daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(_WAKE_SECONDS)
    return result.result()


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


# What a driver's function is given


class Work:
    """A step, a move, a refill, a changeover or an arm's empty travel."""

    def __init__(self, claimed: Data, name: str, out: Output, err: Output) -> None:
        own = claimed["steps"].get(name, claimed)
        self.name = name
        """`JOB/STEP`."""
        self.attempt: int = claimed["attempt"]
        self.activity: Data = claimed["batch"].get(name, claimed["activity"])
        """As the plan lists it, with a move's `from_spot` and `to_spot`, for example."""
        self.inputs: Data = own["inputs"]
        """The value of each input that is Pure Data, by port."""
        self.objects: Data = own["objects"]
        """The `name`, `barcode` and `spot` of each Object, by port."""
        self.extensions: Data = {key: value for key, value in claimed.items() if key.startswith("x-")}
        """The laboratory's own `x-` keys on the step's mode or process."""
        self.barcodes: dict[str, str | None] = {}
        """Put here those that you read, by the ports of `objects`."""
        self.out, self.err = out, err
        """Files whose lines go to the attempt's logs."""

    @property
    def port(self) -> str:
        """The port of its only Object. That of a move depends on the step that the move leads to."""
        if len(self.objects) != 1:
            raise LookupError(f"{self.name} has no one port, as its Objects are on {list(self.objects)}")
        return next(iter(self.objects))


class Output(io.TextIOBase):
    """A text file that sends its lines from another thread, so that a slow service never holds the instrument up."""

    def __init__(self, send: Callable[[str], object]) -> None:
        self._send = send
        self._unsent, self._room, self._is_ending = io.StringIO(), _MOST_OUTPUT_CHARACTERS, False
        self._changed = threading.Condition()
        self._sender = threading.Thread(target=self._send_all, daemon=True)
        self._sender.start()

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        with self._changed:
            self._room -= self._unsent.write(text[: self._room])
            if "\n" in text:
                self._changed.notify()
        return len(text)

    def finish(self) -> None:
        """Wait until all has been sent. What is written later is dropped."""
        with self._changed:
            self._is_ending, self._room = True, 0
            self._changed.notify()
        _interruptibly(self._sender.join)

    def _send_all(self) -> None:
        try:
            while lines := self._take_lines():
                for piece in _pieces(lines):
                    _insist(partial(self._send, piece), unless=Refusal)  # full logs must not keep the report back
        except DriverError as fault:
            _logger.warning("the rest of this work's output is dropped: %s", fault)

    def _take_lines(self) -> str:
        """Only whole lines until the end, since the service ends a line after each message."""
        with self._changed:
            self._changed.wait_for(lambda: self._is_ending or "\n" in self._unsent.getvalue())
            text = self._unsent.getvalue()
            end = len(text) if self._is_ending else text.rindex("\n") + 1
            self._unsent = io.StringIO()
            self._unsent.write(text[end:])
            return text[:end]


def _pieces(text: str) -> Iterator[str]:
    """Each fits in one request, and ends with a line if it can."""
    start = 0
    while start < len(text):
        limit = start + _OUTPUT_CHARACTERS
        end = limit if limit >= len(text) else text.rfind("\n", start, limit) + 1 or limit
        yield text[start:end]
        start = end


# What outlasts the driver's process


class _Attempt(NamedTuple):
    work: str
    path: str
    token: str


class _Journal:
    """The id of the next claim, or else the report that the driver owes. Each is on the disk before it is acted on.

    SQLite gives both a safe write and a lock on every system. Without the lock, two copies of a driver would make the
    same claim, and both be given its work.
    """

    def __init__(self, database: sqlite3.Connection, file: Path) -> None:
        self._database, self._file = database, file
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        database.execute("BEGIN EXCLUSIVE")
        database.execute("CREATE TABLE IF NOT EXISTS journal (id INTEGER PRIMARY KEY, entry TEXT)")
        database.execute("COMMIT")
        row = database.execute("SELECT entry FROM journal").fetchone()
        self._entry: Data = json.loads(row[0]) if row else {}
        if not self._entry:
            self.begin_claim()

    @property
    def claim_id(self) -> str:
        """A copy of the journal, in another folder or on another computer, gives another id."""
        return str(uuid.uuid5(uuid.UUID(self._entry["claim"]), ascii((socket.gethostname(), str(self._file)))))

    @property
    def owed(self) -> tuple[_Attempt, Data] | None:
        return (_Attempt(*self._entry["attempt"]), self._entry["report"]) if "report" in self._entry else None

    def begin_claim(self) -> None:
        self._write({"claim": str(uuid.uuid4())})

    def owe(self, attempt: _Attempt, report: Data) -> None:
        self._write({"attempt": attempt, "report": report})

    def _write(self, entry: Data) -> None:
        self._database.execute("REPLACE INTO journal VALUES (1, ?)", [json.dumps(entry)])
        self._entry = entry


@contextmanager
def _open_journal(file: Path) -> Iterator[_Journal]:
    try:
        file.touch(mode=0o600)  # it holds an attempt's token
    except OSError as fault:
        raise DriverError(f"cannot write the journal {file}: {fault.strerror}") from None
    try:
        with closing(sqlite3.connect(file, timeout=0, isolation_level=None)) as database:
            yield _Journal(database, file)
    except sqlite3.Error as fault:
        if "locked" in str(fault):
            raise DriverError(f"this driver is already running, as its journal {file} is in use") from None
        raise DriverError(f"cannot use the journal {file}: {fault}") from None


# The driver


class Driver:
    """Claims the work that it has a function for, and does one piece at a time.

    `service` is a `Service`, or a run's folder. With `machines`, only their work is claimed. `journal` is the file in
    which the driver keeps its place, by default in the working folder and named after the program and the machines.

    A function is given the `Work`, and returns the readings by port, or None. If it raises, the attempt has failed.
    """

    def __init__(
        self, service: Service | FileName, machines: Iterable[str] = (), *, journal: FileName | None = None
    ) -> None:
        self._service = service if isinstance(service, Service) else Service(service)
        self._machines = [machines] if isinstance(machines, str) else list(machines)
        self._name = "-".join([Path(sys.argv[0]).stem.lstrip("-") or "driver", *self._machines])
        self._journal_file = Path(journal or f"{self._name}.journal").resolve()
        self._by_process: dict[str, Callable[..., Any]] = {}
        self._by_kind: dict[str, Callable[..., Any]] = {}
        self._batched: set[str] = set()
        self._has_connected = False

    def process(self, name: str) -> Callable[[_Function], _Function]:
        """Decorates the function for the steps of a process."""
        if not isinstance(name, str):
            raise TypeError('name the process, as in @driver.process("read")')
        return lambda function: _register(self._by_process, name, function)

    def batch(self, name: str) -> Callable[[_Function], _Function]:
        """Likewise, for a process with `x-batch`. The function takes a list of `Work`, and returns a list or None."""
        decorate = self.process(name)
        self._batched.add(name)
        return decorate

    def move(self, function: _Function) -> _Function:
        """Decorates the function that moves an Object from one spot to another."""
        return _register(self._by_kind, "transport", function)

    def travel(self, function: _Function) -> _Function:
        """Decorates the function that sends an empty arm from one device to another."""
        return _register(self._by_kind, "travel", function)

    def changeover(self, function: _Function) -> _Function:
        """Decorates the function that brings a device to another state."""
        return _register(self._by_kind, "changeover", function)

    def refill(self, function: _Function) -> _Function:
        """Decorates the function that refills a device's stocks."""
        return _register(self._by_kind, "replenishment", function)

    @cached_property
    def loop(self) -> asyncio.AbstractEventLoop:
        """The event loop on which `async def` functions run. Set an asynchronous library up on it."""
        return asyncio.new_event_loop()

    def run(self, *, until_service_stops: bool = False) -> None:
        """Do work as it comes, and wait for a service that is away, unless `until_service_stops`.

        Raises `SystemExit`, with status 130 after Ctrl-C, or with 1 after saying what must be put right.
        """
        logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
        _logger.setLevel(_logger.level or logging.INFO)
        try:
            if not (self._by_process or self._by_kind):
                raise DriverError("the driver has no functions; decorate one with @driver.process or @driver.move")
            with _open_journal(self._journal_file) as journal:
                self._work(journal, until_service_stops)
        except DriverError as fault:
            _logger.error("error: %s", fault)
            raise SystemExit(1) from None
        except KeyboardInterrupt:
            _logger.info("stopped")
            raise SystemExit(130) from None

    def _work(self, journal: _Journal, until_service_stops: bool) -> None:
        while True:
            if journal.owed:
                self._report(*journal.owed)
                journal.begin_claim()
            may_end = until_service_stops and self._has_connected
            try:
                claimed = _insist(partial(self._claim, journal.claim_id), unless=NotServed if may_end else None)
            except NotServed:
                _logger.info("the service has stopped")
                return
            if not self._has_connected:
                _logger.info("connected, and waiting for work")
                self._has_connected = True
            if claimed:
                self._perform(claimed, journal)

    def _claim(self, claim_id: str) -> Data:
        """Empty if no work has come. The first is answered at once, so that a person sees that it has connected."""
        wanted = {
            "claim_id": claim_id,
            "machines": self._machines,
            "kinds": ["processing", *self._by_kind],
            "processes": list(self._by_process),
            "wait": _CLAIM_SECONDS if self._has_connected else 0,
        }
        claimed = self._service.post("/api/work/claim", wanted, sender=self._name)
        if claimed and "token" not in claimed:
            raise DriverError("the answer to a claim is not from a run's service; check the address")
        return claimed

    def _perform(self, claimed: Data, journal: _Journal) -> None:
        """Until the function has ended, the report that a restart would find in the journal is `unknown`."""
        attempt = _Attempt(claimed["work"], claimed["path"], claimed["token"])
        interrupted = _ending("unknown", "its driver was stopped during the work, and has not begun it again")
        journal.owe(attempt, interrupted)
        _logger.info("%s: %s", attempt.work, claimed["text"])
        out = Output(lambda text: self._post(attempt, "output", {"text": text, "stream": "out"}))
        err = Output(lambda text: self._post(attempt, "output", {"text": text, "stream": "err"}))
        steps = [Work(claimed, name, out, err) for name in claimed["batch"] or [attempt.work]]
        try:
            report = self._outcome(steps)
        except BaseException:
            with suppress(DriverError):  # the journal keeps it for the next start
                self._post(attempt, "report", interrupted, seconds=_LONGEST_PAUSE_SECONDS)
            raise
        journal.owe(attempt, report)
        out.finish()
        err.finish()

    def _outcome(self, steps: list[Work]) -> Data:
        try:
            returned = self._call(steps)
        except Exception as fault:
            _logger.exception("%s raised an exception", steps[0].name)
            traceback.print_exc(file=steps[0].err)
            if isinstance(fault, OutcomeUnknown):
                return _ending("unknown", str(fault))
            report = _ending("failed", f"{type(fault).__name__}: {fault}".removesuffix(": "))
            returned = None
        else:
            report = _ending("completed", "")
        try:
            return report | {"batch": self._findings(steps, returned)}
        except (TypeError, ValueError, RecursionError) as fault:
            print(f"the function returned {returned!r}", file=steps[0].err)
            why = f"the work was done, but what its driver returned cannot be reported: {fault}"
            return _ending("unknown", why) if report["status"] == "completed" else report

    def _call(self, steps: list[Work]) -> object:
        activity = steps[0].activity
        process = activity.get("process")
        function = self._by_process[process] if process else self._by_kind[activity["kind"]]
        if len(steps) > 1 and process not in self._batched:
            raise DriverError(f"this is a batch of {len(steps)} steps, so its function needs @driver.batch")
        returned = function(steps if process in self._batched else steps[0])
        if not inspect.isawaitable(returned):
            return returned
        task = asyncio.ensure_future(returned, loop=self.loop)
        try:
            return self.loop.run_until_complete(task)
        finally:
            task.cancel()  # after Ctrl-C, the work would otherwise go on when the loop is next used

    def _findings(self, steps: list[Work], returned: object) -> Data:
        """The readings and barcodes of each step, as plain data."""
        if returned is None:
            returned = [None] * len(steps)
        elif steps[0].activity.get("process") not in self._batched:
            returned = [returned]
        if not isinstance(returned, (list, tuple)) or len(returned) != len(steps):
            raise TypeError(f"a batch needs a list with the readings of each of its steps, which are {len(steps)}")
        findings = {}
        for step, readings in zip(steps, returned):
            if not (readings is None or isinstance(readings, Mapping)):
                raise TypeError(f"readings are a dict by port, not {type(readings).__name__}")
            findings[step.name] = {"outputs": dict(readings or {}), "barcodes": step.barcodes}
        return dict(json.loads(json.dumps(findings, default=_as_plain)))

    def _report(self, attempt: _Attempt, report: Data) -> None:
        """The work is never done again for a report that is refused. If the attempt is still open, a person ends it."""
        try:
            _insist(lambda: self._post(attempt, "report", report))
        except Refusal as refusal:
            is_open, is_over = refusal.status in (413, 422), refusal.status in (401, 409)  # 401: it is of another run
            if not (is_open or is_over):
                raise
            refused = f"this report was refused: {refusal}\n{json.dumps(report)}"[:_REFUSED_CHARACTERS]
            _logger.error("%s: %s", attempt.work, refused)
            with suppress(DriverError):
                for piece in _pieces(refused):
                    self._post(attempt, "output", {"text": piece, "stream": "err"})
            if is_open and report["status"] != "unknown":
                self._report(attempt, _ending("unknown", f"its report was refused: {refusal}"))
        else:
            _logger.info("%s: reported as %s", attempt.work, report["status"])

    def _post(self, attempt: _Attempt, what: str, body: Data, seconds: float = _ANSWER_SECONDS) -> Data:
        path = f"{attempt.path}/{what}"
        return self._service.post(path, body, sender=self._name, token=attempt.token, seconds=seconds)


def _register(functions: dict[str, Callable[..., Any]], name: str, function: _Function) -> _Function:
    if name in functions:
        raise ValueError(f"the driver already has a function for {name}")
    functions[name] = function
    return function


def _ending(status: str, message: str) -> Data:
    return {"status": status, "message": message[:_MESSAGE_CHARACTERS].encode(errors="replace").decode()}


def _as_plain(value: Any) -> Any:
    """NumPy's arrays and numbers have `tolist`."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"{type(value).__name__} cannot be written as JSON")
    return value.tolist()
