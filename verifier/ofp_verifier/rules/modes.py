"""A step that has not started runs as the environment says it can."""

from __future__ import annotations

from collections.abc import Iterator

from ofp_verifier.case import Case
from ofp_verifier.lab import ECHO, Mode
from ofp_verifier.timetable import Step
from ofp_verifier.violation import Violation, broken


def check_modes(case: Case) -> Iterator[Violation]:
    """A step runs in one of its process's modes, lasts as long as that mode, and echoes it truly."""
    ignore_resources = case.settings.ignore_resources
    for step in case.planned.steps:
        if step.status != "pending":
            continue
        entry, mode = step.entry, step.mode
        if mode is None:
            message = f"{step} runs in mode {entry['mode']}, which {entry['process']} does not have"
            yield broken("mode", message, step)
            continue
        if step.end - step.start != mode.duration:
            message = f"{step} lasts {step.end - step.start}, but mode {entry['mode']} takes {mode.duration}"
            yield broken("duration", message, step)
        if ignore_resources and mode.consumption:
            mode = mode._replace(consumption={})
        echo = (
            entry.get("devices", mode.devices),
            entry.get("input_spots", mode.input_spots),
            entry.get("output_spots", mode.output_spots),
            entry.get("consumption", {}),
            entry.get("device_access", True),
            mode.duration,
            entry.get("x-max-wait", mode.max_wait),
        )
        if echo != mode and not entry.keys().isdisjoint((*ECHO, "x-max-wait")):
            yield from _false_echoes(step, mode, Mode._make(echo))


def check_ports(case: Case) -> Iterator[Violation]:
    """A step's mode has a spot for each Object that is still to be moved to it or from it."""
    for journey in case.journeys:
        if journey.origin and journey.goal:
            continue
        source, target = journey.source, journey.target
        # `check_modes` tells of a planned step whose mode is unknown.
        if source and not journey.origin and not journey.behind and (source.mode or source.status != "pending"):
            yield broken("mode", f"the mode of {source} has no spot for its output {journey.arc[0][2]}", source)
        if target and not journey.goal and target.mode and target.status == "pending":
            yield broken("mode", f"the mode of {target} has no spot for its input {journey.arc[1][2]}", target)


def check_attendants(case: Case) -> Iterator[Violation]:
    """A step whose mode is attended names one of its people, for as long as the mode says. No other step names any."""
    for step in case.planned.steps:
        asked, named = case.lab.terms_of(step.entry).get("x-attended"), step.entry.get("x-attendant")
        if step.status != "pending" or not (asked or named):
            continue
        if asked is None:
            yield broken("attendant", f"{step} names an attendant, but its mode needs none", step)
            continue
        people, whole = asked["by"] if isinstance(asked["by"], list) else [asked["by"]], step.end - step.start
        needed = min(asked.get("for", whole), whole)
        if not named or named["id"] not in people or min(named.get("for", whole), whole) != needed:
            yield broken("attendant", f"{step} must name as its x-attendant {' or '.join(people)}, for {needed}", step)


def check_states_repeated(case: Case) -> Iterator[Violation]:
    """A replan reads the state in which a step has left its devices from the step's `x-state`."""
    for step in case.planned.steps:
        if step.status == "pending" and step.mode and "x-state" in step.entry:
            stated, true = step.entry["x-state"], case.lab.terms_of(step.entry).get("x-state")
            if stated != true:
                yield broken("echo", f"{step} gives its x-state as {stated}, but its mode has {true}", step)


def _false_echoes(step: Step, mode: Mode, echo: Mode) -> Iterator[Violation]:
    """A replan takes an echo's silence on `consumption` and `device_access` at its word, so that counts too."""
    for key, stated, true in zip(Mode._fields, echo, mode, strict=True):
        if stated != true and (key != "devices" or sorted(echo.devices) != sorted(mode.devices)):
            yield broken("echo", f"{step} gives its {key} as {stated}, but its mode has {true}", step)
