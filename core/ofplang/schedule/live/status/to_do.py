"""What a person must do, most urgent first."""

from __future__ import annotations

import math
from collections.abc import Iterator
from operator import itemgetter

from ofplang.schedule.documents import Data
from ofplang.schedule.documents.meta import blocked_in_words, limit_of
from ofplang.schedule.execution import work
from ofplang.schedule.live.dispatch.expiries import running_limits
from ofplang.schedule.live.state import setups, terms
from ofplang.schedule.live.state.messages import miss_in_words, risk_in_words
from ofplang.schedule.live.state.misses import id_of_miss
from ofplang.schedule.live.state.plan import Plan
from ofplang.schedule.live.state.plates import PlateState
from ofplang.schedule.live.state.readings import wanted_from
from ofplang.schedule.live.state.run import Attempt, State, Status
from ofplang.schedule.live.status.chores import asking_for_readings
from ofplang.schedule.phrases import listed

_URGENCY = (
    ("no_plan", "failed", "overdue", "report_refused", "setup_failed", "refill_failed"),
    ("paused", "at_risk", "confirm", "attend", "late"),
    ("missed",),
    ("clear", "down"),
    ("blocked",),
    ("coming",),
)
"""The kinds of item, from what has stopped and what runs out of time to what is only ahead."""
_ON_A_WRONG_BARCODE = (
    "The work was done. If it is the right plate after all, accept the work. If not, put the right plate where the "
    "attempt began and retry, or remove the plate."
)


def to_do(
    state: State,
    plan: Plan,
    plates: list[PlateState],
    running: list[Attempt],
    chores: list[Data],
    misses: list[Data],
    now: float,
) -> list[Data]:
    items = [
        *({"kind": "no_plan", "text": f"No new plan: {reason}"} for reason in state.no_plan),
        *_failures(state, plates),
        *_silences(state),
        *_refused_reports(state, running),
        *_failed_setups(state),
        *_failed_refills(state),
        *_pause(state, plan, now),
        *_consequences(state, plan, misses),
        *_unacknowledged(misses, state),
        *_spots_to_clear(state),
        *_outages_with_no_end(state, now),
        *chores,
    ]
    return sorted(items, key=_urgency)


def _urgency(item: Data) -> tuple[int, float, float]:
    """Among equals, a plate whose limit runs out first comes first, and then the work that is due first."""
    rank = next(rank for rank, kinds in enumerate(_URGENCY) if item["kind"] in kinds)
    return rank, item.get("runs_out", math.inf), item.get("due") or item.get("at", 0)


def _failures(state: State, plates: list[PlateState]) -> Iterator[Data]:
    for key, job in sorted(state.failures.items()):
        attempt = state.attempts[key]
        own = [plate for plate in plates if plate.attempt is attempt or plate.journey.target == key]
        pass_through = all(plate.journey.target == key and plate.journeys[plate.place + 1 :] for plate in own)
        can_be_skipped = attempt.entry["kind"] == work.STEP and pass_through
        or_skip = ", or skip the step" if can_be_skipped else ""
        or_remove = ", or remove the plate" if own else ""
        advice = {
            work.STEP: f"Put things back as the attempt found them and retry{or_skip}{or_remove}.",
            work.MOVE: "Put the plate back and retry, or say where it is now, or remove it.",
            work.LOAD: "Retry when the inputs are at hand, or withdraw the job.",
        }[attempt.entry["kind"]]
        can_be_accepted = attempt.can_be_accepted and attempt.status is Status.FAILED
        if can_be_accepted:
            advice = _ON_A_WRONG_BARCODE
        spots = listed(spot for plate in own for spot in plate.spots)
        if others := state.failed_with(attempt):
            advice += f" A retry is also for {listed(others)}, which failed in one batch with it."
        yield {
            **_about(attempt),
            "kind": "failed",
            "text": f"{key} failed" + (f": {attempt.message}" if attempt.message else ""),
            "detail": advice + (f" It holds {spots}." if spots else ""),
            "job": job,
            "can_be_skipped": can_be_skipped,
            "can_be_accepted": can_be_accepted,
            "wanted": wanted_from(attempt, state),
            "plates": [{"plate": plate.key, "spots": plate.spots} for plate in own],
        }


def _silences(state: State) -> Iterator[Data]:
    for key in sorted(key for key in state.overdue if state.attempts[key].leads):
        detail = "It counts as running, and no work that needs it is planned. Look at it, and say how it has ended."
        attempt = state.attempts[key]
        silence = f"Nobody knows how {key} has ended: {attempt.why_unknown}" if attempt.why_unknown else ""
        text = _refusal_in_words(attempt) if attempt.message else silence or f"{key} is overdue"
        yield _about(attempt) | {"kind": "overdue", "text": text, **asking_for_readings(attempt, detail, state)}


def _refused_reports(state: State, running: list[Attempt]) -> Iterator[Data]:
    """Few drivers can mend their own report, and the plate would wait unseen until the attempt is overdue."""
    for attempt in running:
        if attempt.message and attempt.claimant and attempt.needs_a_report and attempt.key not in state.overdue:
            asked = asking_for_readings(attempt, "Unless its driver reports again, say how it has ended.", state)
            yield _about(attempt) | {"kind": "report_refused", "text": _refusal_in_words(attempt), **asked}


def _refusal_in_words(attempt: Attempt) -> str:
    return f"The report on {attempt.key} was refused: {attempt.message}"


def _failed_setups(state: State) -> Iterator[Data]:
    for machine, key in sorted(state.failed_setups.items()):
        attempt = state.attempts[key]
        if attempt.entry["kind"] == work.TRAVEL:
            advice = "Nobody knows where it is, so its next move begins with no travel. Make sure that it can do that"
        elif setups.time_to_set_up(machine, attempt.entry["to"], state):
            advice = "Its state is unknown, so it will be changed over anew. Make sure that it works"
        else:
            advice = f"No changeover is listed from an unknown state, so bring it to {attempt.entry['to']} yourself"
        yield {
            **_about(attempt),
            "kind": "setup_failed",
            "text": f"Could not {work.in_words(attempt.entry)}" + (f": {attempt.message}" if attempt.message else ""),
            "detail": f"{machine} is out of service. {advice}, and retry {key}.",
        }


def _failed_refills(state: State) -> Iterator[Data]:
    for device, keys in sorted(state.failed_refills.items()):
        attempt = state.attempts[keys[-1]]
        text = f"The refill of {device} failed" + (f" {len(keys)} times in a row" if len(keys) > 1 else "")
        has_stopped = device in state.no_refills
        yield {
            **_about(attempt),
            "kind": "refill_failed",
            "text": text + (f": {attempt.message}" if attempt.message else ""),
            "detail": f"No more are planned until you retry {attempt.key}." if has_stopped else "Another is planned.",
        }


def _consequences(state: State, plan: Plan, misses: list[Data]) -> Iterator[Data]:
    missed = set(map(limit_of, misses))
    for risk in sorted(plan.risks, key=itemgetter("runs_out")):
        if state.goes_on(risk["job"]) and limit_of(risk) not in missed:
            yield {"kind": "at_risk", "text": risk_in_words(risk, state), "runs_out": risk["runs_out"]}
    for sentence in blocked_in_words(one for one in plan.blocked if state.goes_on(one.job)).values():
        yield {"kind": "blocked", "text": sentence}


def _spots_to_clear(state: State) -> Iterator[Data]:
    """A job's plate can be on one, before it is due to be occupied or because the plate is late."""
    for held in terms.occupied(state):
        if held["spot"] not in state.spots:
            text, detail = f"Take away what is on {held['spot']}", "No work uses it until then."
            yield {"kind": "clear", "text": text, "detail": detail, "spot": held["spot"], "since": held["since"]}


def _pause(state: State, plan: Plan, now: float) -> Iterator[Data]:
    if not state.paused or state.finished:
        return
    item: Data = {"kind": "paused", "text": "The run is paused", "detail": "No work starts until it is resumed."}
    running = [one for one in running_limits(plan, state) if one["runs_out"] >= now and state.goes_on(one["job"])]
    if running:
        first = min(running, key=itemgetter("runs_out"))
        item |= {"runs_out": first["runs_out"], "limit": risk_in_words(first, state)}
    yield item


def _unacknowledged(misses: list[Data], state: State) -> Iterator[Data]:
    for miss in misses:
        if (name := id_of_miss(miss)) not in state.acknowledged:
            yield {"kind": "missed", "text": miss_in_words(miss, state), "miss": name}


def _outages_with_no_end(state: State, now: float) -> Iterator[Data]:
    for machine in dict.fromkeys(down["machine"] for down in terms.downtime(state)):
        if any("end" not in outage for outage in terms.outages(state, machine, now)):
            detail = "No plan uses it until you say that it is up, or when it will be."
            yield {"kind": "down", "text": f"{machine} is down, with no end", "detail": detail, "machine": machine}


def _about(attempt: Attempt) -> Data:
    return {"work": attempt.key, "attempt": attempt.number}
