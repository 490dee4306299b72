"""Work that can never be done within the working hours. Work is not split, and nor is a changeover."""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from ofplang.schedule.analysis.findings import Culprit, Finding, activity_name
from ofplang.schedule.analysis.timeline import Needs, Timelines
from ofplang.schedule.model import FOREVER, ActivityId, Kind, MachineId, Problem, State
from ofplang.schedule.network import Choice, Option, network_of
from ofplang.schedule.phrases import listed

_MOST_REPEATS = 100
"""With no more in a week, a search for a gap gives up only after it has passed many weeks."""


class _Cause(NamedTuple):
    machine: MachineId
    before: str
    after: str
    """The words before and after the names of the steps."""


def work_outside_hours(problem: Problem) -> list[Finding]:
    """Steps that have no mode that fits."""
    if all(machine.longest_shift is None for machine in problem.machines):
        return []
    network, hours = network_of(problem), _Hours(problem)

    @cache
    def cause_for(choice: Choice) -> _Cause | None:
        causes = [hours.against(option) for option in choice.options]
        return causes[0] if causes and all(causes) else None

    blocked: dict[_Cause, list[ActivityId]] = defaultdict(list)
    for index, activity in enumerate(problem.activities):
        if activity.kind is Kind.STEP and (cause := cause_for(network.events[index].choice)):
            blocked[cause].append(index)
    return [
        Finding(
            "infeasible",
            f"{before} {listed((activity_name(problem, step) for step in steps), most=2)}, but {after} in `x-hours`",
            culprit=Culprit("hours", problem.machines[machine].name),
        )
        for (machine, before, after), steps in blocked.items()
    ]


class _Hours:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.machines = problem, problem.machines
        self.shifts = {index: m.longest_shift for index, m in enumerate(self.machines) if m.longest_shift is not None}
        self.timelines = Timelines(network_of(problem).resources)

    def against(self, option: Option) -> _Cause | None:
        return self._too_long(option) or self._changeover_too_long(option) or self._never_together(option)

    def _too_long(self, option: Option) -> _Cause | None:
        for machine, length in option.uses:
            if length > self.shifts.get(machine, FOREVER):
                return self._short_shifts(machine, f"is needed for {length} by")
        return None

    def _changeover_too_long(self, option: Option) -> _Cause | None:
        """From any state that the machine can be in, unless it is in the right one already."""
        for machine, state, _ in option.states:
            setups = self.machines[machine].setups
            if setups and state is not None and machine in self.shifts:
                others = {setups.state, *(self._states_of(machine) - {state})}
                if (length := min(setups.times[other][state] for other in others)) > self.shifts[machine]:
                    return self._short_shifts(machine, f"must change over for {length} or more before")
        return None

    def _never_together(self, option: Option) -> _Cause | None:
        machines = [machine for machine, _ in option.uses if machine in self.shifts]
        if len(machines) < 2:
            return None
        needs = self.timelines[option]
        has_downtime = any(used < len(self.machines) and self.machines[used].has_downtime for used, _ in option.uses)
        if has_downtime or not 0 < len(needs.repeats) <= _MOST_REPEATS:
            return None
        weekly_from = max(repeat.end for repeat, _ in needs.repeats)
        if min(Needs([], needs.repeats).fit(weekly_from), needs.fit(self.problem.now)) < FOREVER:
            return None
        names = listed(self.machines[machine].name for machine in machines)
        after = "their working hours never overlap for long enough: change a shift"
        return _Cause(machines[0], f"{names} are needed together by", after)

    def _short_shifts(self, machine: MachineId, need: str) -> _Cause:
        after = f"its working hours never go on for more than {self.shifts[machine]}, and work is not split"
        return _Cause(machine, f"{self.machines[machine].name} {need}", f"{after}: lengthen a shift")

    def _states_of(self, machine: MachineId) -> set[State]:
        shared = {id(activity.modes): activity.modes for activity in self.problem.activities}
        modes = (mode for modes in shared.values() for mode in modes if machine in mode.machines)
        return {mode.state for mode in modes if mode.state is not None}
