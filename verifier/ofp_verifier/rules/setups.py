"""A device is changed over before a step in another state, and a transporter travels to what it is to carry.

`machine_exclusion`, `downtime` and `working_hours` hold for the entries of `x-setups` as for any other work.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter, itemgetter

from ofp_verifier.calendars import Calendar
from ofp_verifier.case import Case
from ofp_verifier.rules.machines import uses_by_machine
from ofp_verifier.states import Need, setups_needed, states_left
from ofp_verifier.timetable import Setup
from ofp_verifier.violation import Violation, broken


def check_setups(case: Case) -> Iterator[Violation]:
    """The plan lists the setups that its work needs, and no others. A plain plan need only leave room for them."""
    needs = list(setups_needed(case)) if case.lab.changeovers or case.lab.travel else []
    if needs or case.setups:
        yield from _lacking_room(case, needs) if case.is_plain else _mislisted(case, needs)


def _mislisted(case: Case, needs: list[Need]) -> Iterator[Violation]:
    """Each entry is for the machine's next piece of work that needs one."""
    waiting: dict[str, list[Setup]] = defaultdict(list)
    for setup in sorted(case.setups, key=attrgetter("start"), reverse=True):
        if setup.status == "pending":
            waiting[setup.entry["machine"]].append(setup)
    spare: list[Setup] = []
    for need in needs:
        listed, before = waiting[need.machine], []
        while listed and listed[-1].start < need.work.start:
            before.append(listed.pop())
        if not before:
            yield _unmet(need, "x-setups has none")
        elif fault := _fault(need, before.pop()):
            yield _unmet(need, fault)
        spare += before
    for setup in (*spare, *(setup for left in waiting.values() for setup in left)):
        rule = "changeover" if setup.entry["kind"] == "changeover" else "empty_travel"
        yield broken(rule, f"no work needs {setup}", setup, resource=setup.entry["machine"])


def _fault(need: Need, setup: Setup) -> str | None:
    entry = setup.entry
    if (entry["kind"], entry.get("from"), entry["to"]) != (need.kind, need.since, need.until):
        return f"x-setups has {setup} from {entry.get('from', 'an unknown state')}"
    if setup.end - setup.start != need.duration:
        return f"{setup} lasts {setup.end - setup.start}"
    if setup.start < need.earliest or setup.end > need.work.start:
        return f"{setup} is not between {need.earliest} and {need.work.start}"
    return None


def _lacking_room(case: Case, needs: list[Need]) -> Iterator[Violation]:
    uses = uses_by_machine(case)
    busy = {machine: sorted((end, start) for start, end, _, _ in uses[machine]) for machine in uses}
    for need in needs:
        calendars = case.calendars.get(need.machine, ())
        gaps = _free_spans(busy.get(need.machine, []), need.earliest, need.work.start)
        if not any(_fits(need.duration, since, until, calendars) for since, until in gaps):
            yield _unmet(need, "there is no room for it")


def _free_spans(busy: list[tuple[float, int]], since: float, until: int) -> Iterator[tuple[float, int]]:
    """What is left of a span by a machine's uses, which are given as (end, start) and in that order."""
    for place in range(bisect_right(busy, since, key=itemgetter(0)), len(busy)):
        end, start = busy[place]
        if start >= until:
            break
        yield since, start
        since = end
    yield since, until


def _fits(duration: int, start: float, until: int, calendars: Sequence[Calendar]) -> bool:
    while start + duration <= until:
        downs = [down for calendar in calendars if (down := calendar.down_during(int(start), int(start) + duration))]
        if not downs:
            return True
        start = max(end for _, end in downs)
    return False


def _unmet(need: Need, fault: str) -> Violation:
    rule = "changeover" if need.kind == "changeover" else "empty_travel"
    return broken(rule, f"{need}, but {fault}", need.work, resource=need.machine)


def check_started_setups(case: Case) -> Iterator[Violation]:
    """They are the document's, and each that is running is there. One that is over may be left to `x-states`."""
    reported = {_particulars(setup, case.fixed_end(setup)): setup for setup in case.reported_setups}
    stated = {_particulars(setup, setup.end): setup for setup in case.setups if setup.status != "pending"}
    for particulars, setup in stated.items():
        if particulars not in reported:
            yield broken("history", f"{setup} is {setup.status}, which the document does not say", setup)
    for particulars, setup in reported.items() if not case.is_plain else ():
        if setup.status == "running" and particulars not in stated:
            yield broken("history", f"{setup} is running, which the plan does not say", setup)


def _particulars(setup: Setup, end: int) -> tuple[object, ...]:
    return setup.status, setup.start, end, *map(setup.entry.get, ("kind", "machine", "from", "to"))


def check_states_carried(case: Case) -> Iterator[Violation]:
    """Read as a document, the plan leaves each machine in the state that the document does."""
    if not (case.lab.changeovers or case.lab.travel) or case.is_plain:
        return
    stated = states_left(case, case.plan, case.planned, case.setups)
    for machine, true in states_left(case, case.document, case.reported, case.reported_setups).items():
        if stated[machine] != true:
            message = f"the plan's history and x-states leave {machine} at {stated[machine]}, not {true}"
            yield broken("echo", message, resource=machine)
