"""Reading a piece of work: a step, move, refill or setup as a plan lists it, or the loading of a job's inputs."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import Any

from ofplang.schedule.documents import Data, Entry, elements
from ofplang.schedule.documents.names import device_of
from ofplang.schedule.phrases import listed

Key = str
"""`JOB/STEP`, which names a piece of work in every plan, in the API and under `log/job/`."""

STEP, MOVE, REFILL, LOAD = "processing", "transport", "replenishment", "load"
CHANGEOVER, TRAVEL = "changeover", "travel"
SETUPS = (CHANGEOVER, TRAVEL)
"""A run gives each setup an `id`, which counts those of its machine from 1."""
NO_JOB = "lab"
"""Stands for the job in the key of a refill or a setup."""

_DIFFERENT_IN_EACH_PLAN = ("status", "start", "end", "x-batched", "x-outputs")


def key_of(entry: Entry) -> Key:
    """No id has a `-` in it, so a step's name is never another kind's."""
    if entry["kind"] == STEP:
        return step_key(entry["job"], entry["node"])
    if entry["kind"] == REFILL:
        return f"{NO_JOB}/refill-{entry['id']}"
    if entry["kind"] == LOAD:
        return load_key(entry["job"])
    if entry["kind"] in SETUPS:
        return f"{NO_JOB}/{entry['kind']}-{entry['machine']}-{entry['id']}"
    leg = f"-{entry['seq']}" if entry.get("seq") else ""
    return journey_key(entry) + leg


def step_key(job: str, node: Sequence[str | int]) -> Key:
    return f"{job}/{_dotted(node)}"


def load_key(job: str) -> Key:
    return f"{job}/load-inputs"


def marked(name: str) -> str:
    """A short name for a file, which differs from that of any other name even where case is ignored."""
    return f"{name[:100]}~{hashlib.sha256(name.encode()).hexdigest()[:16]}"


def job_of(key: Key) -> str:
    return key.partition("/")[0]


def journey_key(move: Entry) -> Key:
    """What the legs of one arc have in common."""
    target = move["arc"]["to"]
    port = _dotted([target["port"], *target.get("index", ())])
    return arrival_key(move["job"], target["node"], port) if target["node"] else f"{move['job']}/deliver-{port}"


def arrival_key(job: str, node: Sequence[str | int], port: str) -> Key:
    """The first leg of the journey to a step's port."""
    return f"{job}/move-{_dotted(node)}-{port}"


def machines_of(entry: Entry) -> list[str]:
    """Those that nothing else may use meanwhile."""
    if entry["kind"] == REFILL:
        return [entry["replenisher"], entry["device"]]
    if entry["kind"] in SETUPS:
        return [entry["machine"]]
    if entry["kind"] == MOVE:
        return list(dict.fromkeys(performers_of(entry) + _devices_under(entry)))
    attendant = entry.get("x-attendant", {})
    people = [attendant["id"]] if attendant and "for" not in attendant else []
    return people if is_rest(entry) else performers_of(entry) + people


def needs_of(entry: Entry) -> dict[str, int]:
    """How long from its start it needs each machine. Only a person who attends a step may leave before the end."""
    needs = dict.fromkeys(machines_of(entry), duration_of(entry))
    if "for" in (attendant := entry.get("x-attendant", {})):
        needs[attendant["id"]] = attendant["for"]
    return needs


def performers_of(entry: Entry) -> list[str]:
    """The machines whose work it is. A move with no transporter is that of the device which it leaves."""
    if entry["kind"] == STEP:
        return entry.get("devices") or _devices_under(entry)
    if entry["kind"] == MOVE:
        return [entry.get("transporter") or _devices_under(entry)[0]]
    if entry["kind"] in SETUPS:
        return [entry["machine"]]
    return [entry["replenisher"]] if entry["kind"] == REFILL else []


def states_before(entry: Entry) -> dict[str, str]:
    """The state that a step needs its devices in, or the device at which a move needs its arm."""
    return _states(entry, entry.get("from_spot", ""))


def states_after(entry: Entry) -> dict[str, str]:
    """The same, as the work leaves them once it has completed."""
    return {entry["machine"]: entry["to"]} if entry["kind"] in SETUPS else _states(entry, entry.get("to_spot", ""))


def spots_before(entry: Entry) -> list[str]:
    """Where its Objects are when it starts."""
    return [entry["from_spot"]] if entry["kind"] == MOVE else list(entry.get("input_spots", {}).values())


def spots_after(entry: Entry) -> list[str]:
    """Where it leaves Objects."""
    if entry["kind"] == LOAD:
        return list(entry["spots"])
    return [entry["to_spot"]] if entry["kind"] == MOVE else list(entry.get("output_spots", {}).values())


def spots_of(entry: Entry) -> list[str]:
    return list(dict.fromkeys(spots_before(entry) + spots_after(entry)))


def spots_entered(entry: Entry) -> list[str]:
    """Those that must be empty when it starts."""
    before = spots_before(entry)
    return [spot for spot in spots_after(entry) if spot not in before]


def spots_vacated(entry: Entry) -> list[str]:
    after = spots_after(entry)
    return [spot for spot in spots_before(entry) if spot not in after]


def duration_of(entry: Entry) -> int:
    return entry["end"] - entry["start"]


def is_hand_off(entry: Entry) -> bool:
    """A move that stays on one spot, so that there is nothing to do."""
    return entry["kind"] == MOVE and entry["from_spot"] == entry["to_spot"]


def is_rest(entry: Entry) -> bool:
    """A step during which its Objects only lie on their spots."""
    return entry.get("device_access") is False


def untimed(entry: Entry) -> Data:
    return {name: value for name, value in entry.items() if name not in _DIFFERENT_IN_EACH_PLAN}


def bound_spots(job: Data, side: str) -> dict[tuple[str | int, ...], str]:
    """The spot of each Object among a job's `inputs` or `outputs`, by its port and indices."""
    bindings = job.get("interface", {}).get(side, {})
    return {(port, *index): spot for port, binding in bindings.items() for index, spot in elements(binding)}


def command_fault(value: Any) -> str | None:
    """Why something cannot be run as a command, if it cannot."""
    if type(value) is list and value and all(type(word) in (str, int) and "\0" not in str(word) for word in value):
        return None
    return "expected a list of a program and its arguments, each a string, as in [wash, --volume, '0.5']"


def in_words(entry: Entry) -> str:
    if entry["kind"] == STEP:
        where = f" on {', '.join(spots_of(entry) or performers_of(entry))}" if performers_of(entry) else ""
        return "/".join(map(str, entry["node"])) + where
    if entry["kind"] == REFILL:
        amounts = ", ".join(f"{amount} {resource}" for resource, amount in entry["amounts"].items())
        return f"refill {entry['device']} with {amounts}"
    if entry["kind"] == LOAD:
        return f"put the inputs on {', '.join(entry['spots'])}"
    if entry["kind"] in SETUPS:
        doing = f"change {entry['machine']} over" if entry["kind"] == CHANGEOVER else f"send {entry['machine']} empty"
        return doing + (f" from {entry['from']}" if "from" in entry else "") + f" to {entry['to']}"
    if is_hand_off(entry):
        return f"leave {entry['x-object']} on {entry['to_spot']}"
    return f"move {entry['x-object']} from {entry['from_spot']} to {entry['to_spot']}"


def all_in_words(together: Sequence[Entry]) -> str:
    """Of one piece of work, or of the steps of a batch."""
    if len(together) == 1:
        return in_words(together[0])
    has_several_jobs = len({step["job"] for step in together}) > 1
    steps = (in_words(step) + (f" for job {step['job']}" if has_several_jobs else "") for step in together)
    return f"one batch of {listed(steps)}"


def _states(entry: Entry, spot: str) -> dict[str, str]:
    if arm := entry.get("transporter"):
        return {arm: device_of(spot)}
    return dict.fromkeys(performers_of(entry), entry["x-state"]) if "x-state" in entry and not is_rest(entry) else {}


def _dotted(path: Sequence[str | int]) -> str:
    return ".".join(map(str, path))


def _devices_under(entry: Entry) -> list[str]:
    return list(dict.fromkeys(device_of(spot) for spot in spots_of(entry)))
