"""The wording that the text and the plot of a simulation share."""

from __future__ import annotations

import json

from ofplang.schedule.documents.overruns import LIVE_DEFAULT
from ofplang.schedule.live.simulation.measuring import Limit, Queue
from ofplang.schedule.live.simulation.summary import Chance, Finishes, LimitFigures, RegionFigures, Summary
from ofplang.schedule.phrases import counted, printable
from ofplang.schedule.views.gaps import gap_text, spread_text
from ofplang.schedule.workflow.regions import BRANCH, LOOP


def conditions(summary: Summary) -> list[str]:
    seed, delay, failure, repair_time, chances, values = summary.conditions
    most = f"its x-overrun ({LIVE_DEFAULT.written} by default)" if delay is None else f"{delay * 100:g}%"
    lateness = "work is on time" if delay == 0 else f"work is late by up to {most}"
    repair = summary.clock.text(round(repair_time))
    failures = [f"{failure * 100:g}% of attempts fail, and a person takes {repair} to retry one"] if failure else []
    readings = [f"{name} is true with a chance of {chance * 100:g}%" for name, chance in chances.items()]
    readings += [f"{name} is {', then '.join(map(json.dumps, one))}" for name, one in values.items()]
    return [f"{lateness}; seed {seed}", *failures, *map(printable, readings)]


def runs_text(summary: Summary) -> str:
    text = f"{len(summary.finished):,} finished"
    if summary.stalled:
        text += f", {len(summary.stalled):,} STALLED"
    if missing := summary.asked - len(summary.runs):
        why = "it was interrupted" if summary.was_interrupted else "their processes ended or could not be reached"
        text += f"; {missing:,} of {summary.asked:,} not played, as {why}"
    return text


def chance_text(chance: Chance) -> str:
    """As in `12 of 100 runs (a chance of 7% to 20%)`."""
    low, high = map(_percent, chance.interval)
    likelihood = f"{low} to {high}" if chance.times else f"up to {high}"
    return f"{chance.times:,} of {counted(chance.runs, 'run')} (a chance of {likelihood})"


def _percent(share: float) -> str:
    """More digits are shown near 0 and 1, so that neither is claimed by rounding."""
    distance = min(share, 1 - share)
    digits = 0 if distance >= 0.1 or distance < 1e-9 else 1 if distance >= 0.001 else 3
    return f"{share:.{digits}%}"


def named_finishes(summary: Summary) -> dict[str, Finishes]:
    """A job of its own is shown only beside others."""
    jobs = {f"job {job.id}": job.finishes for job in summary.jobs if len(summary.jobs) > 1}
    return {"all work": summary.finishes} | jobs if summary.finishes else {}


def limit_text(limit: Limit, summary: Summary) -> str:
    clock = summary.clock
    if limit.gap:
        text = f"{limit.step} {(spread_text if limit.kind == 'spread' else gap_text)(limit.gap, clock)}"
    elif limit.kind == "max_wait":
        text = f"a plate waits at most {clock.text(limit.value)} at {limit.step}"
    else:
        text = f"the work ends by {clock.at(limit.value)}"
    return f"{limit.job}: {text}" if len(summary.jobs) > 1 else text


def warning_text(figures: LimitFigures) -> str:
    """Whether plans had named the limit as unprotected."""
    missed, unnamed = figures.missed.times, figures.missed_unnamed
    if unnamed:
        return "not named as unprotected" + (f" in {unnamed:,} of those runs" if unnamed < missed else "")
    if figures.is_unprotected:
        return "named as unprotected by the first plan"
    return "named as unprotected by a later plan" if missed else ""


def region_text(figures: RegionFigures, summary: Summary) -> str:
    return f"{figures.job}: {figures.region}" if len(summary.jobs) > 1 else figures.region


def outcome_text(kind: str, outcome: int) -> str:
    if kind == BRANCH:
        return "then" if outcome else "else"
    return counted(outcome, "round" if kind == LOOP else "element")


def queue_text(queue: Queue) -> str:
    return f"on {queue.device}, for {queue.process or 'delivery'}"
