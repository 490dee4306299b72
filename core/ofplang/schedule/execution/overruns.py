"""By how much each piece of work may overrun, by the environment."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from ofplang.schedule.documents import Entry, Environment, ProcessMode
from ofplang.schedule.documents.overruns import Overrun
from ofplang.schedule.execution import work

NONE = Overrun()


class Overruns:
    """`default` is for the work of which the environment says nothing."""

    def __init__(self, environment: Environment, default: Overrun = NONE) -> None:
        self._environment = environment
        self.general = environment.overrun or default
        """Also that of refills, changeovers, and moves with no transporter."""

    def of(self, entry: Entry) -> Overrun:
        if entry["kind"] == work.STEP:
            mode = self._modes.get((entry["process"], entry["mode"]))
            return NONE if work.is_rest(entry) else self.of_mode(mode) if mode else self.general
        return self.of_transporter(entry["machine"] if entry["kind"] == work.TRAVEL else entry.get("transporter"))

    def common_percent(self, entries: Iterable[Entry]) -> float | None:
        """None unless it is the same for all of that work, apart from rests."""
        stated = {self.of(entry) for entry in entries if work.duration_of(entry) and not work.is_rest(entry)}
        return stated.pop().percent or None if len(stated) == 1 else None

    def of_mode(self, mode: ProcessMode) -> Overrun:
        return (mode.overrun or self.general) if mode.device_access else NONE

    def of_transporter(self, transporter: str | None) -> Overrun:
        return self._environment.transporter_overruns.get(transporter or "", self.general)

    @cached_property
    def _modes(self) -> dict[tuple[str, str], ProcessMode]:
        return {(process, mode.id): mode for process, modes in self._environment.processes.items() for mode in modes}
