"""Everything that the rules look at, read once."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

from ofp_verifier.batches import find_batches
from ofp_verifier.calendars import Calendar, read_calendars
from ofp_verifier.jobs import Job, roster
from ofp_verifier.joining import Placed, join
from ofp_verifier.lab import Lab
from ofp_verifier.question import Data, NodePath, Port, Settings, Work
from ofp_verifier.timetable import Activity, ArcKey, Leg, Step, Timetable, is_overdue, read_leg, read_setups


def _by_source(ways: list[list[Placed]]) -> dict[tuple[str | None, Port], list[Leg]]:
    read = ([read_leg(*placed) for placed in way] for way in ways if way)
    return {(legs[0].job, legs[0].arc[:3]): legs for legs in read}


class Case:
    def __init__(
        self, plan: Data, works: Mapping[str | None, Work], environment: Data, document: Data, settings: Settings
    ) -> None:
        self.plan = plan
        self.document = document
        self.settings = settings
        self.lab = Lab(environment)
        self.now: int = document.get("now", 0)
        self.roster = roster(document)
        entries, ways = join(plan["activities"])
        self.planned = Timetable(entries, self.lab)
        self.ways = _by_source(ways)
        """By job and source, the legs of each arc with gates as the plan has them. In `planned` they are joined."""
        entries, ways = join(document.get("activities", ()))
        self.reported_ways = _by_source(ways)
        self.reported = Timetable((pair for pair in entries if pair[1].get("status", "pending") != "pending"), self.lab)
        """The document's history, that of withdrawn jobs included. Its positions are not the plan's."""
        self.setups = read_setups(plan)
        self.reported_setups = [setup for setup in read_setups(document) if setup.status != "pending"]
        self.keep_going = document.get("x-keep-going") is True
        stopped = {fact.job for fact in self.reported.of_jobs if fact.status in ("failed", "cancelled")}
        stopped = set() if self.keep_going else stopped
        self.jobs = [Job(id, work, *self._terms_and_release(id), id in stopped) for id, work in works.items()]
        self.live = [job for job in self.jobs if not job.stopped]
        self.with_regions = [job for job in self.jobs if job.work.regions]
        self.repeated: list[tuple[Step, Step]] = []
        self.strays: list[Step | Leg] = []
        """Activities that no job's work calls for."""
        self._line_up()
        for job in self.jobs if self.keep_going else ():
            removed = document.get("x-removed", ())
            job.find_halts({entry["object"] for entry in removed if entry.get("job") in (job.id, None)})
        self.journeys = [journey for job in self.live for journey in job.journeys if journey not in job.halted]
        """Those that go on, of the jobs that have not stopped."""

    def _terms_and_release(self, id: str | None) -> tuple[Data, int]:
        if id is None:
            return self.document, 0
        if id in self.roster:
            return self.roster[id], self.roster[id].get("release", 0)
        return {}, self.now if self.roster else 0

    def _line_up(self) -> None:
        steps: dict[str | None, dict[NodePath, Step]] = defaultdict(dict)
        legs: dict[str | None, dict[ArcKey, list[Leg]]] = defaultdict(dict)
        for step in self.planned.steps:
            first = steps[step.job].setdefault(step.node, step)
            if first is not step:
                self.repeated.append((first, step))
        for leg in self.planned.legs:
            legs[leg.job].setdefault(leg.arc, []).append(leg)
        for job in self.jobs:
            job.take(steps[job.id], legs[job.id])
        self.strays += (step for left in steps.values() for step in left.values())
        self.strays += (leg for left in legs.values() for chain in left.values() for leg in chain)

    def fixed_end(self, reported: Activity) -> int:
        """When an activity of the history ends in the plan."""
        if reported.status == "running":
            return max(reported.end, self.now + self.settings.running_margin)
        return reported.end

    def held_until(self, activity: Activity) -> float:
        return math.inf if self.keep_going and is_overdue(activity) else activity.end

    def meta_entries(self, key: str) -> list[Data]:
        """No schema looks inside the plan's `meta`, so whatever has the wrong shape says nothing."""
        meta = self.plan.get("meta")
        entries = meta.get(key) if isinstance(meta, dict) else None
        return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []

    @cached_property
    def is_plain(self) -> bool:
        """Whether the plan is from a tool that writes no `x-` keys. What they would say is then read from its times."""
        if any(setup.status == "pending" for setup in self.setups):
            return False
        entries = self.plan["activities"]
        # History keeps the keys of whichever tool planned it.
        own = [entry for entry in entries if entry.get("status", "pending") == "pending"] or entries
        return not any(key.startswith("x-") for entry in own for key in entry)

    @cached_property
    def machine_work(self) -> list[Activity]:
        """All that takes a machine's time. A setup that is under way does, whether or not the plan lists it."""
        under_way = [setup._replace(end=self.fixed_end(setup)) for setup in self.reported_setups]
        return [*self.planned.activities, *under_way, *(setup for setup in self.setups if setup.status == "pending")]

    @cached_property
    def batches(self) -> list[list[Step]]:
        return find_batches(self.jobs, self.lab, self.is_plain)

    @cached_property
    def sharing(self) -> set[int]:
        """The positions of the steps for which the first of their batch holds the machines."""
        return {step.position for batch in self.batches for step in batch[1:]}

    @cached_property
    def calendars(self) -> Mapping[str, list[Calendar]]:
        return read_calendars(self.lab, self.document, self.plan)

    @cached_property
    def completions(self) -> dict[str | None, int]:
        """When each job's work ends. A job that has stopped, or has nothing to do, has no completion."""
        completions = {}
        for job in self.live:
            ends = [step.end for step in job.steps if step and step.status != "cancelled"]
            for journey in job.journeys:
                last = journey.delivery if journey.legs and not journey.target else None
                if journey in job.halted and (last is None or last.status == "cancelled"):
                    last = journey.behind
                ends += [last.end] if last else []
            if ends:
                completions[job.id] = max(ends)
        return completions
