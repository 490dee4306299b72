"""Two ways to name work, plates, spots and days: as commands take them, and as an operator speaks of them.

Each sentence of a run is written once, with the names that commands take. `PlainWording` puts others in their place,
so it also serves the sentences that the log has stored, and those that come from planning.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import pairwise

from ofplang.schedule.documents import Entry
from ofplang.schedule.documents.barcodes import barcodes_of
from ofplang.schedule.documents.document import NodePath
from ofplang.schedule.documents.node_paths import pattern_steps
from ofplang.schedule.documents.plain import element_name
from ofplang.schedule.execution import work
from ofplang.schedule.live.state.plan import Plan
from ofplang.schedule.live.state.retirement import Archive, attempts_of, past_jobs
from ofplang.schedule.live.state.run import State
from ofplang.schedule.live.state.times import shown_clock
from ofplang.schedule.phrases import listed
from ofplang.schedule.views.clock import day_text
from ofplang.schedule.views.words import plate_title

_NAME = re.compile(r"(?:\bstep (?=\S+ of job ))?(?P<name>\w(?:[\w\[\]/.-]*[\w\]])?)(?: of job (?P<job>\w+))?")
_DATE = re.compile(r"\b[0-9]{4}-[0-9]{2}-[0-9]{2} (?=[0-9]{2}:[0-9]{2})")
_INDEX = re.compile(r"[\[/][0-9]+")


class Wording:
    """With the names that commands take, such as `job1/Each.2.Wash` and `washer.stage`."""

    def of_work(self, together: Sequence[Entry]) -> str:
        return work.all_in_words(together)

    def of(self, sentence: str) -> str:
        return sentence

    def of_each(self, sentences: Iterable[str]) -> list[str]:
        return list(map(self.of, sentences))


EXACT = Wording()


@dataclass
class _Job:
    barcodes: dict[str, str] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)
    """Of its plates."""
    past_steps: set[work.Key] = field(default_factory=set)
    moves: dict[work.Key, Entry] = field(default_factory=dict)
    plates: dict[NodePath, dict[str, None]] = field(default_factory=dict)
    """Those of each step, and of each round or element of a region."""

    def add(self, move: Entry) -> None:
        self.names.add(move["x-object"])
        self.moves[work.key_of(move)] = move
        for end in (move["arc"]["from"], move["arc"]["to"]):
            node = tuple(end["node"])
            for path in (node, *_rounds_around(node)):
                self.plates.setdefault(path, {})[move["x-object"]] = None

    def plates_at(self, node: NodePath) -> list[str]:
        """A step that handles no plate, or has been skipped, is for the one plate of the steps around it."""
        around = (self.plates.get(path, {}) for path in _rounds_around(node))
        return list(self.plates.get(node) or next((plates for plates in around if len(plates) == 1), ()))


class PlainWording(Wording):
    """As in `Wash for plates[2] (BC002) on washer`. Jobs are named, unless a run has only had its lone workflow."""

    def __init__(self, state: State, plan: Plan, now: float | None, archive: Archive) -> None:
        """`now` is None while the run waits for its start, which may be on another day."""
        self._state, self._plan, self._archive = state, plan, archive
        clock = shown_clock(state)
        self._today = clock.at(now).date() if clock and now is not None else None
        self._past_jobs: dict[str, _Job | None] = {}

    def of_work(self, together: Sequence[Entry]) -> str:
        entry = together[0]
        if entry["kind"] == work.STEP:
            steps = listed(map(work.key_of, together))
            places = ", ".join(work.spots_of(entry) if len(together) == 1 else ()) or listed(work.performers_of(entry))
            return self.of(("one batch of " if len(together) > 1 else "") + steps + (places and f" on {places}"))
        if entry["kind"] == work.MOVE:
            entry = entry | {"x-object": f"{entry['x-object']} of job {entry['job']}"}
        words = self.of(work.in_words(entry))
        return (
            f"{words}, for job {entry['job']}" if entry["kind"] == work.LOAD and self._state.names_its_jobs else words
        )

    def of(self, sentence: str) -> str:
        return _NAME.sub(self._replacement, _DATE.sub(self._day, sentence))

    def _day(self, found: re.Match[str]) -> str:
        """The date of a clock time, as in `Mon 4 Jan`. Today's goes without saying."""
        with suppress(ValueError):
            day = datetime.fromisoformat(found[0].strip())
            if self._today and day.year == self._today.year:
                return "" if day.date() == self._today else f"{day_text(day)} "
        return found[0]

    def _replacement(self, found: re.Match[str]) -> str:
        name, job = found["name"], found["job"]
        if job is None:
            return self._spots.get(name) or ("/" in name and (self._key(name) or self._region(name))) or name
        if name in self._spots:
            return self._spots[name] + self._of_job(job)
        if pattern_steps(name) in (self._job(job) or _Job()).plates or found[0].startswith("step "):
            return self._step(job, pattern_steps(name))
        return self._plate(job, name) + self._of_job(job)

    def _key(self, key: str) -> str | None:
        """Of a plate or a piece of work."""
        job, _, name = key.partition("/")
        if job == work.NO_JOB and (title := self._setup_or_refill(key)):
            return title
        if (known := self._job(job)) is None or not name:
            return None
        if move := known.moves.get(key):
            plate, target = self._plate(job, move["x-object"]) + self._of_job(job), tuple(move["arc"]["to"]["node"])
            if not target:
                return f"the delivery of {plate}"
            return f"the move of {plate} to {_step_name(target, _indices_in(move['x-object']))}"
        if key == work.load_key(job):
            return f"the loading of the inputs{self._of_job(job)}"
        if name in known.names:
            return self._plate(job, name) + self._of_job(job)
        if "/" in name:
            return None
        node = pattern_steps(name.replace(".", "/"))
        is_listed = key in self._state.attempts or key in self._plan.tasks or key in known.past_steps
        return self._step(job, node) if (is_listed or known.plates_at(node)) and _is_a_path(node) else None

    def _setup_or_refill(self, key: work.Key) -> str | None:
        kind, *parts = key.partition("/")[2].split("-")
        if kind in work.SETUPS and parts:
            return f"the {'changeover' if kind == work.CHANGEOVER else 'empty travel'} of {parts[0]}"
        known = self._state.attempts.get(key) or self._plan.tasks.get(key)
        return f"the refill of {known.entry['device']}" if known else "a refill" if kind == "refill" else None

    def _region(self, path: str) -> str | None:
        """A node's path that comes with no job. Its sentence has named the plate already."""
        node = pattern_steps(path)
        jobs = (*self._open_jobs.values(), *filter(None, self._past_jobs.values()))
        is_known = any(place in job.plates for job in jobs for place in (node, *_rounds_around(node)))
        return _step_name(node, 1) if is_known and _is_a_path(node) else None

    def _step(self, job: str, node: NodePath) -> str:
        plates = (self._job(job) or _Job()).plates_at(node)
        name = _step_name(node, max(map(_indices_in, plates), default=0))
        titles = listed(self._plate(job, plate) for plate in plates)
        return (f"{name} for {titles}" if plates else name) + self._of_job(job)

    def _plate(self, job: str, name: str) -> str:
        return plate_title(None, _plate_name(name), (self._job(job) or _Job()).barcodes.get(name))

    def _of_job(self, job: str) -> str:
        return f" of job {job}" if self._state.names_its_jobs else ""

    def _job(self, name: str) -> _Job | None:
        if name not in self._open_jobs and name not in self._past_jobs:
            self._past_jobs[name] = self._past_job(name)
        return self._open_jobs.get(name) or self._past_jobs[name]

    def _past_job(self, name: str) -> _Job | None:
        if past := past_jobs(self._archive(name), self._state).get(name):
            record, job = past["record"], _Job(barcodes_of(past["record"]["entry"]))
            entries = [*(attempt.entry for attempt in attempts_of(record)), *record["undone"]]
            job.past_steps.update(work.key_of(entry) for entry in entries if entry["kind"] == work.STEP)
            for move in _moves(entries):
                job.add(move)
            return job
        outputs = {one.object: one.barcode or "" for one in self._state.delivered.values() if one.job == name}
        return _Job(outputs, set(outputs)) if outputs else None

    @cached_property
    def _open_jobs(self) -> dict[str, _Job]:
        state = self._state
        roster = (*state.roster, *(asked["entry"] for asked in state.withdrawn.values()))
        jobs = {entry["id"]: _Job(barcodes_of(entry)) for entry in roster}
        since_the_plan = (
            one.entry for one in state.attempts.values() if one.start_seq > state.plan_basis or not one.counts
        )
        for move in _moves([*self._plan.document["activities"], *since_the_plan]):
            if move["job"] in jobs:
                jobs[move["job"]].add(move)
        return jobs

    @cached_property
    def _spots(self) -> dict[str, str]:
        """The only spot of a device needs no name of its own."""
        return {
            f"{device['id']}.{spot}": device["id"] if len(device["spots"]) == 1 else f"{device['id']} {spot}"
            for device in self._state.environment["devices"]
            for spot in device.get("spots", ())
        }


def _moves(entries: Iterable[Entry]) -> Iterable[Entry]:
    return (entry for entry in entries if entry["kind"] == work.MOVE)


def _is_a_path(node: NodePath) -> bool:
    return all(isinstance(part, int) or part.isidentifier() for part in node) and isinstance(node[-1], str)


def _rounds_around(node: NodePath) -> list[NodePath]:
    """Each start of the path that ends in an index, the longest first."""
    return [node[:length] for length in range(len(node) - 1, 0, -1) if isinstance(node[length - 1], int)]


def _indices_in(plate: str) -> int:
    return len(_INDEX.findall(plate))


def _plate_name(name: str) -> str:
    """`Each/3/Passage/Split.daughter`, which a step has made, is `Split.daughter[3] (Passage)`."""
    *path, last = node = pattern_steps(name)
    indexed = element_name(last, (part for part in path if isinstance(part, int)))
    return _step_name((*path, indexed), len(node)) if path else name


def _step_name(node: NodePath, indices_known: int) -> str:
    """`Each/0/Days/3/Image` is `Image (round 4)`, if the name of its plate gives the first index."""
    notes = []
    for part, following in pairwise(node):
        if isinstance(following, int):
            indices_known -= 1
            notes += [f"round {following + 1}"] if indices_known < 0 else []
        elif isinstance(part, str):
            notes.append(part)
    return f"{node[-1]} ({', '.join(notes)})" if notes else str(node[-1])
