"""A Problem, with what it takes to write a schedule of it as a plan document."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from ofplang.schedule.analysis.objective import completions, makespan, stage_values
from ofplang.schedule.diagnostics import Diagnostic
from ofplang.schedule.documents import Data, Document, Entry, SetupRecord, copy_plain
from ofplang.schedule.documents.meta import Blocked
from ofplang.schedule.lowering.future.activities import Remainder
from ofplang.schedule.lowering.future.previous import Changes, OldPlan
from ofplang.schedule.lowering.lab import Lab
from ofplang.schedule.lowering.limits.gaps import GapPair
from ofplang.schedule.lowering.limits.stated import Limits, limit_warnings
from ofplang.schedule.lowering.limits.unprotected import not_missed, unprotected_warnings
from ofplang.schedule.lowering.past.busy import SpotUse, busy_spots
from ofplang.schedule.lowering.past.leftovers import Leftover, clearings
from ofplang.schedule.lowering.plan.echoes import broken_promise, decided_expansion, late_jobs, roster_entry
from ofplang.schedule.lowering.plan.planned import (
    Listed,
    mark_batches,
    refill_entries,
    without_idle_refills,
    work_entries,
)
from ofplang.schedule.lowering.plan.release import ReleaseOrder, release_order
from ofplang.schedule.lowering.plan.setups import setup_entries
from ofplang.schedule.lowering.recovery.leaving_out import blocked_warnings
from ofplang.schedule.lowering.roster import JobRun
from ofplang.schedule.model import Problem, Schedule
from ofplang.schedule.network import EventId

if TYPE_CHECKING:
    from ofplang.schedule.lowering.contingency.contingency import Contingency
    from ofplang.schedule.lowering.contingency.prospects import Prospects


class Rendered(NamedTuple):
    plan: dict[str, Any]
    makespan: int
    warnings: tuple[Diagnostic, ...]
    """`job_bound_relaxed`, `job_late`, `spot_must_be_cleared`, `work_blocked`, `limit_at_risk` and `limit_missed`."""
    values: tuple[int, ...]
    """Of each of the Problem's stages."""
    events: Sequence[EventId | None]
    """For each of the plan's activities that is still to do."""
    release_order: Callable[[], ReleaseOrder | None]


@dataclass(frozen=True, kw_only=True)
class Lowered:
    """Callers read `problem`, `warnings` and `previous`. The rest is for rendering."""

    problem: Problem
    warnings: tuple[Diagnostic, ...]
    lab: Lab
    document: Document
    runs: list[JobRun]
    remainders: list[Remainder]
    gap_pairs: Mapping[JobRun, Sequence[GapPair]]
    limits: Limits
    levels: Mapping[str, int]
    sections: dict[str, Any]
    settled: list[Entry]
    begun_setups: list[SetupRecord]
    uses: list[SpotUse]
    leftovers: list[Leftover]
    blocked: list[Blocked]
    prospects: Prospects | None
    """None unless some decision is open."""

    def counting_on_clearing(self) -> Lowered | None:
        """The same, if a person takes away what stopped jobs' running work leaves. None if it leaves nothing."""
        if not self.leftovers:
            return None
        return replace(self, problem=replace(self.problem, spots=busy_spots(self.uses, self.lab, self.problem.now)))

    @cached_property
    def previous(self) -> Schedule | None:
        """The document's pending entries with their old times, as far as they can still be carried out."""
        return self._old_plan.as_schedule(self.remainders, self.problem, self.lab) if self._old_plan else None

    def made_safe(self, schedule: Schedule) -> Schedule | None:
        """The schedule or, if some outcome could bring it to a deadlock, another like it, if one is found."""
        if self._contingency is None or self._contingency.is_safe(schedule):
            return schedule
        from ofplang.schedule.lowering.contingency.reordering import made_safe

        return made_safe(self._contingency, schedule)

    def is_safe(self, schedule: Schedule) -> bool:
        return self._contingency is None or self._contingency.is_safe(schedule)

    @cached_property
    def _contingency(self) -> Contingency | None:
        if self.prospects is None:
            return None
        from ofplang.schedule.lowering.contingency.contingency import Contingency  # Start-up time counts.

        return Contingency(self.problem, self.remainders, self.prospects)

    def changes(self, schedule: Schedule) -> Changes | None:
        """None if the document has no pending entries."""
        return self._old_plan.changes(self.remainders, schedule) if self._old_plan else None

    def render(
        self,
        schedule: Schedule,
        *,
        outcome: str = "feasible",
        bound: Sequence[int] = (),
        meta: Mapping[str, Any] | None = None,
    ) -> Rendered:
        """The plan document. `bound` is over the Problem's stages; `meta` is copied, and given `bound` and misses."""
        schedule = without_idle_refills(self.problem, schedule)
        plan: dict[str, Any] = {"time": {"unit": self.lab.environment.unit}}
        if self.document.now is not None:
            plan["now"] = self.document.now
        done = dict(zip((rest.run for rest in self.remainders), completions(self.problem, schedule), strict=True))
        roster, warnings = self._roster(done)
        plan |= ({"jobs": roster} if roster else {}) | copy_plain(self.sections)
        plan |= {} if roster else decided_expansion(self.runs[0])
        values, shown = stage_values(self.problem, schedule), self.problem.stated_stages
        plan["outcome"] = str(outcome)
        plan["objective"] = {
            "kind": _shaped([*map(str, self.problem.objective[shown])]),
            "value": _shaped(values[shown]),
        }
        listed = self._activities(schedule)
        plan["activities"] = [one.entry for one in listed]
        if setups := setup_entries(self.begun_setups, self.problem, schedule):
            plan["x-setups"] = setups
        plan["meta"] = copy_plain(dict(meta or {}))
        if hours := self.lab.environment.hours:
            plan["meta"]["hours"] = {machine: list(shifts) for machine, shifts in hours.items()}
        for late, warning in late_jobs(done, self.document):
            plan["meta"].setdefault("late", []).append(late.as_data())
            warnings.append(warning)
        if misses := self.limits.misses(self.problem, schedule):
            plan["meta"]["limits_missed"] = [miss.as_data() for _, miss in misses]
        if to_clear := clearings(self.leftovers, self.problem, schedule):
            plan["meta"]["must_clear"] = [clearing.as_data() for clearing in to_clear]
            warnings += [clearing.as_warning(self.document.source) for clearing in to_clear]
        if self.blocked:
            plan["meta"]["blocked"] = [entry.as_data() for entry in self.blocked]
            warnings += blocked_warnings(self.blocked, self.document.source)
        if risks := self.limits.risks:
            plan["meta"]["limits_at_risk"] = [risk.as_data() for _, risk in risks]
            warnings += limit_warnings("limit_at_risk", "at risk", risks)
        warnings += limit_warnings("limit_missed", "missed", misses)
        events = [one.event for one in listed]
        order = partial(release_order, self.problem, schedule, events)
        rendered = Rendered(plan, makespan(self.problem, schedule), tuple(warnings), values, events, order)
        self.conclude(rendered, outcome, bound)
        return rendered

    def as_written(self, plan: Data) -> Data:
        """A rendered plan in the form that files have. Only that has gates and decisions."""
        if not any(run.work.regions for run in self.runs):
            return plan
        from ofplang.schedule.lowering.plan.regions import with_regions  # Start-up time counts.

        return with_regions(plan, {run.id: run.work for run in self.runs}, self.document, self.lab.environment.parking)

    def conclude(self, rendered: Rendered, outcome: str, bound: Sequence[int]) -> None:
        """Write into a plan how the search for it ended."""
        plan, shown = rendered.plan, self.problem.stated_stages
        plan["outcome"] = str(outcome)
        # The later stages of a bound say nothing of plans that do worse than it in the stages before them.
        if len(bound) == len(rendered.values) and tuple(bound[: shown.start]) == rendered.values[: shown.start]:
            plan["meta"]["bound"] = _shaped(bound[shown])

    def name_unprotected(self, rendered: Rendered, limits: Sequence[Data]) -> list[Diagnostic]:
        """Write into a plan the limits that late work may break, and warn of them."""
        is_lone = self.runs[0].id is None
        limits = [{key: value for key, value in one.items() if not (is_lone and key == "job")} for one in limits]
        if limits := not_missed(limits, rendered.plan["meta"]):
            rendered.plan["meta"]["limits_unprotected"] = limits
        return list(unprotected_warnings(limits, self.limits, self.document.source))

    def _roster(self, done: Mapping[JobRun, int]) -> tuple[list[Data], list[Diagnostic]]:
        if self.runs[0].id is None:
            return [], []
        unfinished = {entry.get("job") for entry in self.settled if _falls_short(entry, self.document)}
        done = {run: completion for run, completion in done.items() if run.id not in unfinished}
        broken = (broken_promise(run, done.get(run), self.document) for run in self.runs)
        return [roster_entry(run, done.get(run), self.document) for run in self.runs], list(filter(None, broken))

    def _activities(self, schedule: Schedule) -> list[Listed]:
        listed = list(map(Listed, copy_plain(self.settled)))
        taken_ids = (refill.id for refill in self.document.refills)
        listed += refill_entries(self.problem, schedule, self.lab, self.levels, taken_ids)
        for rest in self.remainders:
            listed += work_entries(rest, self.problem, schedule, self.lab, bool(self.levels))
        listed.sort(key=lambda one: (one.entry["start"], one.entry["end"]))
        mark_batches(listed, self.problem, schedule, (step.entry.get("x-batched", 0) for step in self.document.steps))
        return listed

    @cached_property
    def _old_plan(self) -> OldPlan:
        return OldPlan(self.document)


def _falls_short(entry: Entry, document: Document) -> bool:
    """Whether it keeps its job from being promised a completion."""
    is_overdue = document.keep_going and entry.get("status") == "running" and entry.get("x-overdue", False)
    return is_overdue or entry.get("status") in ("failed", "cancelled")


def _shaped(values: Sequence[Any]) -> Any:
    """One stage is written as a scalar."""
    return values[0] if len(values) == 1 else list(values)
