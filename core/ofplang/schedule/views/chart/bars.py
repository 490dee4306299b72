"""Turns activities, waits and limits into bars, alike in every view."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ofplang.schedule.documents import Downtime
from ofplang.schedule.documents.shifts import DAY, WEEK
from ofplang.schedule.views.activities import PlanActivity, PlanMove, PlanRefill, PlanSetup, PlanStep
from ofplang.schedule.views.chart.captions import (
    describe_activity,
    describe_batch,
    describe_decision,
    describe_hold,
    describe_stored,
    describe_wait,
)
from ofplang.schedule.views.chart.style import NEUTRAL, PALETTE
from ofplang.schedule.views.decisions import PlanDecision
from ofplang.schedule.views.downtime import downtime_text, hours_text
from ofplang.schedule.views.holds import HeldSpot, StoredPlate
from ofplang.schedule.views.limits import miss_text
from ofplang.schedule.views.plates import Plate
from ofplang.schedule.views.stays import PlateStay, Wait
from ofplang.schedule.views.timeline import PlanTimeline
from ofplang.schedule.views.words import naturally, path_text

_MOST_REPEATS = 500


class Bar(NamedTuple):
    """Of its `labels`, the first that fits is drawn."""

    start: int
    end: int
    look: str
    tip: str
    labels: tuple[str, ...] = ()
    colour: str = NEUTRAL
    plates: Sequence[Plate] = ()
    is_step: bool = False


class Swatch(NamedTuple):
    """One entry of the legend."""

    name: str
    colour: str
    plates: list[Plate]


class Bars:
    """Colours go by job where there are several, and otherwise by plate."""

    def __init__(self, timeline: PlanTimeline, horizon: int) -> None:
        self.timeline = timeline
        self.horizon = horizon
        self._by_job = len(timeline.jobs) > 1
        self.legend = _job_swatches(timeline) if self._by_job else _plate_swatches(timeline)
        names = [job.id for job in timeline.jobs] if self._by_job else [plate.name for plate in timeline.plates]
        self._colours = {name: swatch.colour for name, swatch in zip(names, self.legend, strict=True)}
        numbers = [tuple(plate.numbers) for plate in timeline.plates if plate.numbers]
        self._numbers_recur = len(set(numbers)) < len(numbers)
        names_by_job = {(plate.job, tuple(plate.numbers)) for plate in timeline.plates if plate.numbers}
        self._jobs_share_numbers = len(set(numbers)) < len(names_by_job)
        self._tips: dict[PlanActivity, str] = {}
        self._missed_gaps = {(miss.job, path_text(miss.node)): miss for miss in timeline.misses if miss.kind == "gap"}
        self._decided_by: dict[tuple[str | None, str], list[PlanDecision]] = {}
        for decision in timeline.decisions:
            self._decided_by.setdefault((decision.job, decision.step), []).append(decision)
        steps = (one for one in timeline.activities if isinstance(one, PlanStep)) if timeline.decisions else ()
        self._deciding_steps = {(step.job, step.node): step for step in steps}

    def colour(self, job: str | None, plates: Sequence[Plate]) -> str:
        name = job if self._by_job else plates[0].name if plates else None
        return self._colours.get(name, NEUTRAL)

    def step(
        self, step: PlanStep, plate: Plate | None = None, *, say_what: bool = True, say_who: bool = True
    ) -> list[Bar]:
        """The step's bar, in `plate`'s colour if given, and the marks of its decisions and of a gap that it misses."""
        plates = [plate] if plate else self.timeline.plates_of.get(step, [])
        who = self._tag(step.job, plates) if say_who else ""
        verb = step.process.partition("_")[0]
        whats = (step.process, verb if len(verb) > 2 else step.process) if say_what else ()
        labels = (*(f"{who} · {what}" if who else what for what in whats), who)
        if who and plates and plates[0].numbers and self._numbers_recur:
            labels = (" · ".join((plates[0].title, *whats[:1])), *labels)
        if others := [other for other in self.timeline.batches.get(step, ()) if other is not step]:
            labels = (f"{labels[0]} with {self._tags(others) or 'others'}".strip(), *labels)
        return self._with_marks(self._bar(step, step.status, labels, plates), [step])

    def run(self, step: PlanStep, *, say_what: bool = True) -> list[Bar]:
        """As `step`, but one bar for the whole batch if it is in one."""
        batch = self.timeline.batches.get(step)
        if batch is None:
            return self.step(step, say_what=say_what)
        who = self._tags(batch)
        labels = (f"{who} · {step.process}" if who and say_what else who, who, f"\N{MULTIPLICATION SIGN}{len(batch)}")
        colours = {self.colour(one.job, self.timeline.plates_of.get(one, ())) for one in batch}
        bar = self._bar(step, step.status, labels, self.timeline.plates_in(batch))._replace(
            tip="\n".join(describe_batch(batch, self.timeline)), colour=colours.pop() if len(colours) == 1 else NEUTRAL
        )
        return self._with_marks(bar, batch)

    def _with_marks(self, bar: Bar, steps: list[PlanStep]) -> list[Bar]:
        decided = (one for step in steps for one in self._decided_by.get((step.job, step.node), ()))
        ticks = list(map(self.decision, decided))
        misses = [miss for step in steps if (miss := self._missed_gaps.get((step.job, step.node)))]
        if not misses:
            return [bar, *ticks]
        tip = "\n".join([bar.tip, *(miss_text(miss, self.timeline.clock) for miss in misses)])
        return [bar._replace(tip=tip), bar._replace(look="late", tip=tip, labels=()), *ticks]

    def decision(self, decision: PlanDecision) -> Bar:
        step = self._deciding_steps.get((decision.job, decision.step))
        plates = self.timeline.plates_of.get(step, []) if step else []
        tip = "\n".join(describe_decision(decision, plates, self.timeline.clock))
        return Bar(decision.time, decision.time, "decision", tip, plates=plates)

    def setup(self, setup: PlanSetup) -> Bar:
        way = f"{setup.origin or '?'} → {setup.destination}"
        look = "failed" if setup.status == "failed" else setup.kind
        return self._bar(setup, look, (f"{setup.name} {way}", way, f"→ {setup.destination}"), [])

    def recovery(self, step: PlanStep, device: str) -> Bar:
        end = step.end + step.recovers[device]
        tip = f"{device} recovers from {step.node}\nuntil {self.timeline.clock.at(end)}"
        return Bar(step.end, min(end, max(step.end, self.horizon)), "recovery", tip)

    def carry(self, move: PlanMove) -> Bar:
        """A move as its arm's work."""
        plates = self.timeline.plates_of.get(move, [])
        who = self._tag(move.job, plates)
        return self._bar(move, move.status, (f"{who} → {move.destination}", who), plates)

    def transit(self, move: PlanMove) -> Bar:
        """A move as something that happens to a plate or a bay."""
        look = {"pending": "move", "completed": "moved"}.get(move.status, move.status)
        return self._bar(move, look, (), self.timeline.plates_of.get(move, []))

    def refill(self, refill: PlanRefill) -> Bar:
        labels = (f"refill {refill.device}: {refill.contents}", f"refill {refill.device}", "refill", "+")
        return self._bar(refill, "refill" if refill.status == "pending" else refill.status, labels, [])

    def wait(self, wait: Wait, stay: PlateStay) -> Bar:
        tip = "\n".join(describe_wait(wait, stay, self.timeline.clock))
        side = "wait_after" if wait is stay.after else "wait_before"
        look = "parked" if stay.is_parked else f"long_{side}" if stay.miss else side
        who = self._tag(stay.plate.job, [stay.plate])
        labels = (f"{who} parked".strip(), "parked") if stay.is_parked else ()
        return Bar(wait.start, wait.end, look, tip, labels, self.colour(stay.plate.job, [stay.plate]), [stay.plate])

    def leave_by(self, stay: PlateStay) -> list[Bar]:
        """Marked only where the plate does wait after its step: elsewhere the limit costs nothing."""
        if stay.leave_by is None or stay.after is None or stay.leave_by > self.horizon:
            return []
        tip = f"must leave by {self.timeline.clock.at(stay.leave_by)}\n{stay.plate.title}"
        return [Bar(stay.leave_by, stay.leave_by, "limit", tip, plates=[stay.plate])]

    def stay(self, stay: PlateStay) -> list[Bar]:
        return [*(self.wait(wait, stay) for wait in stay.waits), *self.leave_by(stay)]

    def stored(self, stored: StoredPlate) -> Bar:
        plate, end = stored.plate, self.horizon if stored.end is None else stored.end
        tip = "\n".join(describe_stored(stored, self.timeline.clock))
        labels = (plate.title, self._tag(plate.job, [plate]))
        return Bar(stored.start, end, "stored", tip, labels, self.colour(plate.job, [plate]), [plate])

    def held(self, hold: HeldSpot) -> Bar:
        tip = "\n".join(describe_hold(hold, self.timeline.clock))
        start, end = min(hold.since, self.horizon), hold.needs.start if hold.needs else self.horizon
        if hold.plate is None:
            return Bar(start, end, "held", tip, ("occupied",))
        if hold.clear_by is None:
            labels = (f"{hold.plate.title} left here", hold.plate.title, self._tag(hold.plate.job, [hold.plate]))
            return Bar(start, end, "held", tip, labels, plates=[hold.plate])
        return Bar(start, end, "clear", tip, (f"take {hold.plate.title} away", "clear"), plates=[hold.plate])

    def downtime_by_machine(self) -> dict[str, list[Bar]]:
        """Closed hours among it."""
        found: dict[str, list[Bar]] = defaultdict(list)
        for machine, shifts in self.timeline.hours.items():
            found[machine] += self._closed(machine, shifts)
        for down in self.timeline.downtime:
            found[down.machine] += self._downtime(down)
        return found

    def _closed(self, machine: str, shifts: list[str]) -> list[Bar]:
        clock, rule = self.timeline.clock, hours_text(shifts)
        if clock.wall is None:
            return []
        if self.horizon > _MOST_REPEATS * DAY / clock.wall.unit:
            return [Bar(0, self.horizon, "closed", f"{machine}\n{rule}", (rule,))]
        bars = []
        # A week further, so that the last one can say when it ends.
        for start, end in clock.wall.off_hours(shifts, 0, self.horizon + WEEK // clock.wall.unit):
            if start >= self.horizon:
                break
            tip = f"{machine} is closed\n{clock.span(start, end)}\n{rule}"
            bars.append(Bar(start, min(end, self.horizon), "closed", tip, ("closed",)))
        return bars

    def _downtime(self, down: Downtime) -> list[Bar]:
        """Repeats too many to tell apart become one bar that says how often they come."""
        rule = downtime_text(down, self.timeline.clock)
        starts = range(down.start, self.horizon, down.every or self.horizon)
        length = self.horizon if down.end is None else down.end - down.start
        tip = f"{down.machine}\n{rule}"
        if len(starts) > _MOST_REPEATS:
            return [Bar(down.start, self.horizon, "downtime", tip, (rule,))]
        labels = ("out of service", "down") if down.end is None else ("down",)
        return [Bar(start, min(start + length, self.horizon), "downtime", tip, labels) for start in starts]

    def _bar(self, activity: PlanActivity, look: str, labels: tuple[str, ...], plates: Sequence[Plate]) -> Bar:
        if activity not in self._tips:
            self._tips[activity] = "\n".join(describe_activity(activity, self.timeline))
        if activity.assumed:
            look = "assumed_move" if look == "move" else "assumed"
        elif look in ("pending", "refill") and activity.start < (self.timeline.now or 0):
            look = "behind"
        elif look == "cancelled":
            look, labels = "blocked" if self.timeline.is_blocked(activity) else look, ()
        elif look == "failed":
            labels = (*(f"failed: {label}" for label in labels if label), "failed", "!")
        labels = tuple(dict.fromkeys(filter(None, labels)))
        tip, colour = self._tips[activity], self.colour(activity.job, plates)
        end = activity.earliest_end if activity.status == "running" else activity.end
        if activity.overdue and self.timeline.now is not None:
            end = max(activity.start, self.timeline.now)
        return Bar(activity.start, end, look, tip, labels, colour, plates, isinstance(activity, PlanStep))

    def _tags(self, steps: list[PlanStep]) -> str:
        return " + ".join(filter(None, (self._tag(one.job, self.timeline.plates_of.get(one, ())) for one in steps)))

    def _tag(self, job: str | None, plates: Sequence[Plate]) -> str:
        """The shortest way to say whose bar it is: the plate's number if that is enough, or else its job or name."""
        if plates and plates[0].numbers:
            number = ".".join(plates[0].numbers)
            return f"{job}:{number}" if self._jobs_share_numbers else number
        if self._by_job:
            return job or ""
        return plates[0].name if plates and len(self.timeline.plates) > 1 else ""


def _plate_swatches(timeline: PlanTimeline) -> list[Swatch]:
    """Once colours repeat, a plate that serves the numbered ones goes grey rather than pass for one of them."""
    plates = timeline.plates
    repeats = len(plates) > len(PALETTE) and plates[0].numbers
    return [
        Swatch(plate.name, NEUTRAL if repeats and not plate.numbers else PALETTE[i % len(PALETTE)], [plate])
        for i, plate in enumerate(plates)
    ]


def _job_swatches(timeline: PlanTimeline) -> list[Swatch]:
    """Colours go by the jobs' names and not their order, so that none changes when a job ends or is withdrawn."""
    names = sorted((job.id or "" for job in timeline.jobs), key=naturally)
    colours = {name: PALETTE[place % len(PALETTE)] for place, name in enumerate(names)}
    swatches = {job.id: Swatch(job.heading, colours[job.id or ""], []) for job in timeline.jobs}
    for plate in timeline.plates:
        swatches[plate.job].plates.append(plate)
    return list(swatches.values())
