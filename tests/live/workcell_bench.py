"""A second bench, which objects to work on a machine that is not ready for it, and to a batch that comes apart."""

from datetime import timedelta

from ofplang.schedule.documents import read_environment
from ofplang.schedule.documents.clock import clock_of


class WorkcellBench:
    """It works each machine's state out from the events alone."""

    def __init__(self, created):
        self.lab, terms = read_environment(created["environment"]), created["terms"]
        self.clock = clock_of(terms, self.lab.unit)
        stated = terms.get("x-states", {})
        self.states = {name: one["state"] if isinstance(one, dict) else one for name, one in stated.items()}
        self.entries, self.broken, self.edges = {}, {}, {}

    def hear(self, event):
        data = event.data
        if event.kind == "started":
            self.entries[data["work"]] = data["entry"]
            self._check_ready(data["work"], data["entry"])
            self._check_hours(data["entry"], event.time)
        elif event.kind in ("completed", "failed"):
            self._end(data["work"], self.entries[data["work"]], event.kind == "completed")
        elif event.kind == "retried":
            self.broken = {machine: work for machine, work in self.broken.items() if work != data["work"]}
        elif event.kind == "reloaded":
            self.lab = read_environment(data["environment"])
        if "batch" in data:
            self.edges.setdefault((str(event.kind), event.time, *data["batch"]), []).append(data["work"])

    def check_batches(self):
        """Each event of a batch has come for every one of its steps."""
        for (_, _, *batch), heard in self.edges.items():
            assert heard == batch * (len(heard) // len(batch))
        self.edges.clear()

    def _check_ready(self, work, entry):
        machines = {entry.get("machine"), entry.get("transporter"), *entry.get("devices", ())}
        assert entry.get("device_access") is False or not machines & self.broken.keys(), (
            f"{work} follows a failed setup"
        )
        if "machine" in entry:
            assert self.states.get(entry["machine"]) == entry.get("from"), f"{work} sets out from elsewhere"
        elif arm := entry.get("transporter"):
            way = self.states.get(arm), entry["from_spot"].partition(".")[0]
            assert not self.lab.travel.get(arm, {}).get(way), f"{work} finds its arm at {way[0]}"
        for device in self._devices_in_a_state(entry):
            assert not self._changeover(device, entry["x-state"]), f"{work} finds {device} {self.states.get(device)}"

    def _devices_in_a_state(self, entry):
        return entry.get("devices", ()) if "x-state" in entry and entry.get("device_access", True) else ()

    def _changeover(self, device, wanted):
        present, rows = self.states.get(device), self.lab.changeovers.get(device, ())
        rows = [row for row in rows if row.since in (None, present) and row.until in (None, wanted)]
        best = max(rows, key=lambda row: (bool(row.since) + bool(row.until), row.duration), default=None)
        return present != wanted and best and best.duration

    def _check_hours(self, entry, time):
        length, attendant = entry["end"] - entry["start"], entry.get("x-attendant", {})
        machines = [entry.get(key) for key in ("machine", "transporter", "replenisher", "device")]
        needs = dict.fromkeys(
            [*machines, *(entry.get("devices", ()) if entry.get("device_access", True) else ())], length
        )
        needs[attendant.get("id")] = attendant.get("for", length)
        for machine in needs.keys() & self.lab.hours.keys():
            closed = self.clock.off_hours(self.lab.hours[machine], int(time), int(time) + needs[machine])
            assert not closed, f"{machine} works at {self.clock.at(time)} for {timedelta(seconds=needs[machine])}"

    def _end(self, work, entry, has_completed):
        if "machine" in entry:
            self.states[entry["machine"]] = entry["to"] if has_completed else None
            self.broken |= {} if has_completed else {entry["machine"]: work}
        elif arm := entry.get("transporter"):
            self.states[arm] = entry["to_spot"].partition(".")[0] if has_completed else None
        self.states |= dict.fromkeys(self._devices_in_a_state(entry), entry.get("x-state"))
