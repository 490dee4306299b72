"""The append-only log of a run, in SQLite. In WAL mode, no reader holds up the writer."""

from __future__ import annotations

import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import reduce
from urllib.parse import quote

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.execution.gaps import SpreadWatch
from ofplang.schedule.execution.watches import Watch
from ofplang.schedule.live.state.apply import apply
from ofplang.schedule.live.state.events import Event, EventKind
from ofplang.schedule.live.state.plan import Handling, Plan, PlanDecision, PlanTask
from ofplang.schedule.live.state.retirement import OF_A_PAST_JOB
from ofplang.schedule.live.state.run import State
from ofplang.schedule.live.store.folder import Folder
from ofplang.schedule.live.store.snapshots import FORMAT, freeze, thaw

SCHEMA_VERSION = 4
"""Versions 3 and 4 have the tables of version 2, and more kinds of event than an earlier release can read."""
_WITH_SHORTCUTS = 2
LAST = 2**63 - 1
SNAPSHOTS_KEPT = 3
"""A worker may be reading the run as it was a moment ago."""

_DURABLE = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON"
"""On macOS a plain sync leaves the data in the drive's cache."""
_FIRST_SCHEMA = """
CREATE TABLE events (
    seq INTEGER PRIMARY KEY, time REAL NOT NULL, wall REAL NOT NULL, kind TEXT NOT NULL, data TEXT NOT NULL, sender TEXT
);
CREATE TABLE plans (seq INTEGER PRIMARY KEY REFERENCES events, plan BLOB NOT NULL);
""" + "".join(
    f"CREATE TRIGGER no_{verb}_of_{table} BEFORE {verb} ON {table} BEGIN SELECT RAISE(ABORT, 'append-only'); END;\n"
    for table in ("events", "plans")
    for verb in ("update", "delete")
)
_SHORTCUTS = (
    "CREATE TABLE snapshots (seq INTEGER PRIMARY KEY REFERENCES events, format INTEGER NOT NULL, state BLOB NOT NULL)",
    "CREATE TABLE job_events (seq INTEGER PRIMARY KEY REFERENCES events, job TEXT NOT NULL COLLATE NOCASE)",
    "CREATE INDEX job_events_by_job ON job_events (job)",
)
"""What version 2 adds. Both tables only repeat what `events` says."""


class EventLog:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self.version: int = connection.execute("PRAGMA user_version").fetchone()[0]

    def append(self, events: Sequence[Event], plans: Mapping[int, bytes], snapshot: State | None = None) -> None:
        """All or none, and on the disk when this returns. A plan goes by the `seq` of its event.

        An older log is brought up to date in the step that writes its `upgraded` event.
        """
        is_upgrade = any(event.kind in (EventKind.CREATED, EventKind.UPGRADED) for event in events)
        with self._db:
            rows = ((*event[:3], str(event.kind), json.dumps(event.data), event.sender) for event in events)
            self._db.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", rows)
            self._db.executemany("INSERT INTO plans VALUES (?, ?)", plans.items())
            if is_upgrade:
                for statement in _SHORTCUTS if self.version < _WITH_SHORTCUTS else ():
                    self._db.execute(statement)
                self._db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
            for event in events:
                if event.kind in OF_A_PAST_JOB:
                    self._db.execute("INSERT INTO job_events VALUES (?, ?)", (event.seq, event.data["job"]))
            if snapshot:
                self._db.execute("INSERT INTO snapshots VALUES (?, ?, ?)", (snapshot.seq, FORMAT, freeze(snapshot)))
                newest = f"SELECT seq FROM snapshots ORDER BY seq DESC LIMIT {SNAPSHOTS_KEPT}"
                self._db.execute(f"DELETE FROM snapshots WHERE seq NOT IN ({newest})")
        self.version = SCHEMA_VERSION if is_upgrade else self.version

    def events(self, after: int = 0, upto: int = LAST, limit: int = -1, *, newest: bool = False) -> Iterator[Event]:
        order = "DESC" if newest else "ASC"
        return self._select(f"events WHERE seq > ? AND seq <= ? ORDER BY seq {order} LIMIT ?", after, upto, limit)

    def archive(self, job: str | None, upto: int = LAST) -> Iterator[Event]:
        """The events that tell of past jobs: of those with one name in any case, or of all."""
        if self.version < _WITH_SHORTCUTS:
            return iter(())
        chosen, names = ("", ()) if job is None else ("AND job = ?", (job,))
        return self._select(f"job_events JOIN events USING (seq) WHERE seq <= ? {chosen} ORDER BY seq", upto, *names)

    def replay(self, upto: int = LAST) -> tuple[State, Plan]:
        """The run as it was after one event, and the plan that was in force."""
        start = State()
        if seq := self.snapshot_seq(upto):
            row = self._db.execute("SELECT state FROM snapshots WHERE seq = ?", (seq,)).fetchone()
            start = thaw(row[0]) if row else start  # the service may have dropped it meanwhile
        state = reduce(apply, self.events(start.seq, upto), start)
        (packed,) = self._db.execute("SELECT plan FROM plans WHERE seq = ?", (state.plan_seq,)).fetchone()
        return state, unpack(packed)

    def as_created(self) -> State:
        """The run after its first event, which is enough to know its unit and its `x-start`."""
        return reduce(apply, self.events(upto=1), State())

    def snapshot_seq(self, upto: int = LAST) -> int:
        """The event of the latest snapshot that this release can read, or 0."""
        query = "SELECT max(seq) FROM snapshots WHERE seq <= ? AND format = ?"
        return (self.version >= _WITH_SHORTCUTS and self._db.execute(query, (upto, FORMAT)).fetchone()[0]) or 0

    def plan(self, seq: int) -> Plan | None:
        row = self._db.execute("SELECT plan FROM plans WHERE seq = ?", (seq,)).fetchone()
        return unpack(row[0]) if row else None

    def _select(self, source: str, *values: object) -> Iterator[Event]:
        for seq, time, wall, kind, data, sender in self._db.execute(f"SELECT events.* FROM {source}", values):
            yield Event(seq, time, wall, EventKind(kind), json.loads(data), sender)


def create_log(folder: Folder, events: Sequence[Event], plans: Mapping[int, bytes]) -> None:
    """The version is written with the first plan, so a log that has a version is whole."""
    with _explained("write", folder), closing(sqlite3.connect(folder.database)) as connection:
        connection.executescript(f"PRAGMA journal_mode = WAL; {_DURABLE}; {_FIRST_SCHEMA}")
        EventLog(connection).append(events, plans)


@contextmanager
def reading(folder: Folder) -> Iterator[EventLog]:
    with _explained("read", folder), closing(_connect(folder, "PRAGMA query_only = ON")) as connection:
        yield EventLog(connection)


@contextmanager
def writing(folder: Folder) -> Iterator[EventLog]:
    """Raises `UsageError` if the run has a writer already, or if its log cannot be written."""
    with folder.locked(), _explained("write", folder), closing(_connect(folder, _DURABLE)) as connection:
        yield EventLog(connection)


def pack(plan: Plan) -> bytes:
    """A task gives its place in `activities`, where the document has it."""
    places = {id(entry): place for place, entry in enumerate(plan.document["activities"])}
    tasks = [task._replace(entry=places.get(id(task.entry), task.entry)) for task in plan.tasks.values()]  # type: ignore[arg-type]
    return zlib.compress(json.dumps(plan._asdict() | {"tasks": tasks}).encode(), 1)


def unpack(packed: bytes) -> Plan:
    stored = json.loads(zlib.decompress(packed))
    entries, tasks = stored["document"]["activities"], {}
    for key, entry, handling, waits, watches, *rest in stored["tasks"]:
        handling = Handling(*handling) if rest else Handling(handling)  # version 1 stored the command alone
        entry = entries[entry] if type(entry) is int else entry
        tasks[key] = PlanTask(key, entry, handling, waits, [Watch(*watch) for watch in watches], *rest)
    spreads = [SpreadWatch(*spread) for spread in stored.get("spreads", ())]
    decisions = list(map(PlanDecision.from_stored, stored.get("decisions", ())))
    return Plan(**stored | {"tasks": tasks, "spreads": spreads, "decisions": decisions})


def _connect(folder: Folder, pragmas: str) -> sqlite3.Connection:
    # Not `as_uri`, which makes a host of the server in a Windows network path. SQLite refuses those.
    connection = sqlite3.connect(f"file:{quote(bytes(folder.database), safe='')}?mode=rw", uri=True)
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if not 1 <= version <= SCHEMA_VERSION:
        connection.close()
        cause = f"has version {version}, and this release reads up to {SCHEMA_VERSION}"
        raise UsageError(f"cannot read {folder.database}: the log {cause if version else 'was never completed'}")
    connection.executescript(pragmas)
    return connection


@contextmanager
def _explained(verb: str, folder: Folder) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as fault:
        advice = "; see whether its disk is full. Nothing that was acknowledged is lost" if "disk" in str(fault) else ""
        raise UsageError(f"cannot {verb} {folder.database}: {fault}{advice}") from None
