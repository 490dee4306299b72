"""A row for each plate, from its first move to its last."""

from __future__ import annotations

from collections import defaultdict

from ofplang.schedule.views.activities import PlanRefill, PlanStep
from ofplang.schedule.views.chart.bars import Bars
from ofplang.schedule.views.chart.rows import Band, Row, Section, downtime_section, setup_section
from ofplang.schedule.views.holds import HeldSpot
from ofplang.schedule.views.plates import Plate
from ofplang.schedule.views.stays import PlateStay


def lane_view(bars: Bars) -> list[Section]:
    timeline = bars.timeline
    stays: dict[Plate, list[PlateStay]] = defaultdict(list)
    for stay in timeline.stays:
        stays[stay.plate].append(stay)
    holds = {hold.plate: hold for hold in timeline.holds}
    jobs: dict[str | None, list[Band]] = defaultdict(list)
    for plate in timeline.plates:
        jobs[plate.job].append(_lane(plate, stays[plate], holds.get(plate), bars))
    if len(jobs) == len(timeline.plates) > 1:
        # A heading over each single plate would double the height.
        jobs = {None: [band for bands in jobs.values() for band in bands]}
    titles = {job.id: job.heading for job in timeline.jobs}
    sections = [Section(f"Job {titles[job]}" if job else "Plates", bands, "waits") for job, bands in jobs.items()]
    return [*sections, _other_work(bars), setup_section(bars), downtime_section(bars)]


def _lane(plate: Plate, stays: list[PlateStay], hold: HeldSpot | None, bars: Bars) -> Band:
    row = Row(marks=[bar for stay in stays for bar in bars.stay(stay)])
    row.marks += [bars.held(hold)] if hold else []
    for activity, _, _ in plate.path:
        if isinstance(activity, PlanStep):
            row.groups.append(bars.step(activity, plate, say_who=False))
        elif activity.travels:
            row.marks.append(bars.transit(activity))
    waited = sum(stay.waited for stay in stays if not stay.is_parked)
    title = plate.title if len(bars.timeline.jobs) > 1 else plate.label
    return Band(title, [row], bars.timeline.clock.text(waited) if waited else "", bars.colour(plate.job, [plate]))


def _other_work(bars: Bars) -> Section:
    steps, refills = Row(), Row()
    for activity in bars.timeline.activities:
        if isinstance(activity, PlanRefill):
            refills.groups.append([bars.refill(activity)])
        elif isinstance(activity, PlanStep) and activity not in bars.timeline.plates_of:
            steps.groups.append(bars.step(activity))
    bands = [Band("steps with no plate", [steps]), Band("refills", [refills])]
    return Section("Other work", [band for band in bands if band.rows[0].groups])
