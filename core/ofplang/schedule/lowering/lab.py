"""The environment's names, numbered as the model wants them."""

from __future__ import annotations

from ofplang.schedule.documents import Environment, Path, did_you_mean
from ofplang.schedule.documents.names import device_of
from ofplang.schedule.lowering.findings import Findings
from ofplang.schedule.model import MachineId, Route, SpotId


class Lab:
    """Machines, spots and routes by id."""

    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self.devices = frozenset(environment.devices)
        self.machine_names = (*environment.devices, *environment.transporters, *environment.replenishers)
        self.machine_ids: dict[str, MachineId] = {name: index for index, name in enumerate(self.machine_names)}
        self.spot_names = tuple(environment.spots)
        self.spot_ids: dict[str, SpotId] = {name: index for index, name in enumerate(self.spot_names)}
        self.routes = self._routes()
        parking = frozenset(environment.parking)
        self.parking_spots = frozenset(spot for spot, device in environment.spots.items() if device in parking)

    def check_spot(self, spot: str, path: Path, findings: Findings) -> None:
        """Report a spot that the document names and the environment lacks."""
        if spot in self.spot_ids:
            return
        device = device_of(spot)
        if device not in self.devices:
            self.report_device(device, path, findings)
        elif not findings.repeats("unknown_spot", device):
            message = f"the environment has no spot {spot}{did_you_mean(spot, self.spot_ids)}"
            findings.error("unknown_spot", message, path, like=device)

    def report_device(self, device: str, path: Path, findings: Findings) -> None:
        if not findings.repeats("unknown_device", device):
            message = f"the environment has no device {device}{did_you_mean(device, self.devices)}"
            findings.error("unknown_device", message, path, like=device)

    def transporter_of(self, route: Route) -> str | None:
        return None if route.transporter is None else self.machine_names[route.transporter]

    def _routes(self) -> dict[tuple[SpotId, SpotId], tuple[Route, ...]]:
        routes: dict[tuple[SpotId, SpotId], tuple[Route, ...]] = {}
        for transporter, origin, destination, duration in sorted(self.environment.transports, key=lambda t: t.duration):
            pair = self.spot_ids[origin], self.spot_ids[destination]
            route = Route(None if transporter is None else self.machine_ids[transporter], duration)
            routes[pair] = (*routes.get(pair, ()), route)
        return routes
