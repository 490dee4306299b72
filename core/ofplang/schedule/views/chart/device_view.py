"""A row for each bay in which plates are worked on or wait, and for each arm and replenisher."""

from __future__ import annotations

from collections import defaultdict

from ofplang.schedule.documents.names import device_of
from ofplang.schedule.phrases import counted
from ofplang.schedule.views.activities import PlanMove, PlanRefill, PlanSetup, PlanStep
from ofplang.schedule.views.chart.bars import Bars
from ofplang.schedule.views.chart.rows import Band, Row, Section
from ofplang.schedule.views.words import naturally, percent

_BESIDE = " · "
_MOST_STORES = 4
_FEW_BAYS = 12  # a device with more comes after the arms, which it would otherwise push out of sight


def device_view(bars: Bars) -> list[Section]:
    lab = _Lab(bars)
    machines = [*bars.timeline.use, *lab.unavailable, *lab.bays]
    sections: dict[str, list[Band]] = defaultdict(list)
    for machine in _like_together(machines):
        use = bars.timeline.use.get(machine)
        role = use.role if use else "device" if machine in lab.bays else "unused"
        sections[lab.kind_of(machine) if role == "device" else role].append(lab.band(machine))
    return [
        _section("Instruments", sections["device"]),
        Section("Down or closed, with no work", sections["unused"]),
        _section("Arms", sections["arm"]),
        _section("Replenishers", sections["replenisher"]),
        _section("Instruments with many bays", sections["large"]),
        _section("Parking", sections["parking"]),
        _section("Loading and delivery", _folded(sections["store"])),
        Section("On no device", [Band("steps", [lab.deviceless])] if lab.deviceless.groups else []),
        Section("Work with no time", _undone(bars), "steps"),
    ]


def _section(title: str, bands: list[Band]) -> Section:
    figures = max((len(band.note.split(_BESIDE)) for band in bands if band.note), default=0)
    return Section(title, bands, _BESIDE.join(("in use", "holds plates")[:figures]))


def _undone(bars: Bars) -> list[Band]:
    """Blocked and cancelled work uses no machine, and on a machine's row it would cover the work that does."""
    rows: dict[tuple[str, str | None], Row] = {}
    for step in bars.timeline.activities:
        if isinstance(step, PlanStep) and step.cancelled:
            bar = bars.step(step)[0]._replace(is_step=False)
            rows.setdefault((bar.look, step.job), Row(step.job or "")).marks.append(bar)
    return [Band(look, [row], f"{len(row.marks):,}") for (look, _), row in rows.items()]


def _like_together(machines: list[str]) -> list[str]:
    """In the order given, but with `reader_1` and `reader_2` side by side."""
    kinds: dict[str, set[str]] = defaultdict(set)
    for machine in machines:
        kinds[machine.rstrip("0123456789")].add(machine)
    return [machine for kind in kinds.values() for machine in sorted(kind, key=naturally)]


def _folded(stores: list[Band]) -> list[Band]:
    """A loading bay for each job would otherwise outnumber the instruments."""
    if len(stores) <= _MOST_STORES:
        return stores
    marks = [bar for band in stores for row in band.rows for bar in row.marks]
    return [Band(counted(len(stores), "device"), [Row(marks=marks)])]


class _Lab:
    """Sorts every bar onto its bay's row or, where it has no bay, onto its machine's own."""

    def __init__(self, bars: Bars) -> None:
        self._bars = bars
        self.bays: dict[str, dict[str, Row]] = defaultdict(dict)
        self._own: dict[str, Row] = defaultdict(Row)
        self._above_bays: dict[str, dict[str, Row]] = defaultdict(dict)
        self.unavailable = defaultdict(list, bars.downtime_by_machine())
        self.deviceless = Row()
        timeline = bars.timeline
        activities = [activity for activity in timeline.activities if not activity.cancelled]
        for activity in activities:
            if isinstance(activity, PlanStep):
                self._add_step(activity)
            elif isinstance(activity, PlanRefill):
                self._own[activity.replenisher].groups.append([bars.refill(activity)])
                self._row_above_bays(activity.device, "refills").groups.append([bars.refill(activity)])
            elif isinstance(activity, PlanSetup) and activity.kind == "changeover":
                self._row_above_bays(activity.machine, "changeovers").groups.append([bars.setup(activity)])
            elif isinstance(activity, PlanSetup):
                self._own[activity.machine].groups.append([bars.setup(activity)])
        self._add_waits()
        self._add_stored_plates()
        # Moves come last: they show on the bays that have a row by now, and earn no bay one.
        for move in activities:
            if isinstance(move, PlanMove) and move.travels:
                self._add_move(move)

    def kind_of(self, device: str) -> str:
        """`store` if it only loads or receives plates, `parking` if it also parks some, or else `large` or `device`."""
        bays = self.bays.get(device, {}).values()
        is_worked = any(row.groups for row in (self._own[device], *self._above_bays[device].values(), *bays))
        if not (is_worked or bays or device in self.unavailable):
            return "store"
        if not is_worked and any(bar.look == "parked" for row in bays for bar in row.marks):
            return "parking"
        return "large" if len(bays) > _FEW_BAYS else "device"

    def band(self, machine: str) -> Band:
        bays, own = self.bays.get(machine, {}), self._own[machine]
        rows = [bays[spot] for spot in sorted(bays, key=naturally)]
        rows = [*self._above_bays[machine].values(), *rows]
        if own.groups or own.marks or not rows:
            rows.append(Row("other" if rows else "", own.groups, own.marks))
        for row in rows:
            row.marks += self.unavailable.get(machine, [])
        use = self._bars.timeline.use.get(machine)
        shares = [] if use is None else [use.share, use.holding_share] if use.holds_more else [use.share]
        return Band(machine, rows, _BESIDE.join(map(percent, shares)))

    def _bay(self, spot: str) -> Row:
        device, _, bay = spot.partition(".")
        return self.bays[device].setdefault(spot, Row(bay))

    def _row_above_bays(self, device: str, label: str) -> Row:
        """For work that, on a bay's row, would cover a plate that rests there meanwhile."""
        return self._above_bays[device].setdefault(label, Row(label))

    def _add_step(self, step: PlanStep) -> None:
        for spot in step.spots:
            self._bay(spot).groups.append(self._bars.step(step, self._bars.timeline.plate_on.get((step, spot))))
        if self._bars.timeline.batches.get(step, [step])[0] is step:
            self._add_run(step)

    def _add_run(self, step: PlanStep) -> None:
        """What the steps of a batch share."""
        with_bays = set(map(device_of, step.spots))
        for device in set(step.devices) - with_bays:
            self._own[device].groups.append(self._bars.run(step))
        for device in with_bays if step in self._bars.timeline.batches else ():
            # The line that follows a plate goes through its bay.
            run = [bar._replace(is_step=False) for bar in self._bars.run(step)]
            self._row_above_bays(device, "batches").groups.append(run)
        if step.attendant:
            self._own[step.attendant].groups.append([self._bars.run(step)[0]._replace(end=step.attended_until)])
        for device in step.recovers:
            self.unavailable[device].append(self._bars.recovery(step, device))
        if not step.spots and not step.devices:
            self.deviceless.groups.append(self._bars.run(step))

    def _add_waits(self) -> None:
        for stay in self._bars.timeline.stays:
            for wait in stay.waits:
                self._bay(wait.spot).marks.append(self._bars.wait(wait, stay))
            if stay.after:
                self._bay(stay.after.spot).marks += self._bars.leave_by(stay)
        for hold in self._bars.timeline.holds:
            self._bay(hold.spot).marks.append(self._bars.held(hold))

    def _add_stored_plates(self) -> None:
        """Only those in instruments: a hotel would otherwise have a row for every plate."""
        instruments = {device for device, bays in self.bays.items() if any(row.groups for row in bays.values())}
        for stored in self._bars.timeline.stored:
            if device_of(stored.spot) in instruments and stored.start < self._bars.horizon:
                self._bay(stored.spot).marks.append(self._bars.stored(stored))

    def _add_move(self, move: PlanMove) -> None:
        if move.arm:
            self._own[move.arm].groups.append([self._bars.carry(move)])
        bar = self._bars.transit(move)
        for spot in (move.origin, move.destination):
            device = device_of(spot)
            (self.bays.get(device, {}).get(spot) or self._own[device]).marks.append(bar)
