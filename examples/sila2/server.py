"""A SiLA 2 server for a simulated workcell. It listens on this computer alone, with no encryption and no discovery.

python server.py PORT
"""

import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from sila2.framework import Feature
from sila2.server import FeatureImplementationBase, MetadataDict, ObservableCommandInstance, SilaServer

ABSORBANCE_PER_UL = 0.01


@dataclass
class Plate:
    barcode: str
    volume_ul: float = 0


class Workcell(FeatureImplementationBase):
    """The names of the commands and their parameters are those of Workcell.sila.xml."""

    def __init__(self, server: SilaServer) -> None:
        super().__init__(server)
        self.plates = {"hotel.s1": Plate("P1"), "hotel.s2": Plate("P2")}

    def MovePlate(self, Source: str, Target: str, *, metadata: MetadataDict) -> str:
        if Target in self.plates:
            raise ValueError(f"there is already a plate on {Target}")
        self.plates[Target] = self.plates.pop(Source)
        return self.plates[Target].barcode

    def Dispense(self, Volume: float, *, metadata: MetadataDict) -> None:
        self.plates["dispenser.stage"].volume_ul += Volume

    def ReadAbsorbance(self, *, metadata: MetadataDict, instance: ObservableCommandInstance) -> float:
        instance.begin_execution()
        for column in range(12):
            instance.progress = column / 12
            time.sleep(0.05)
        return round(ABSORBANCE_PER_UL * self.plates["reader.tray"].volume_ul, 3)


def start(port: int) -> Workcell:
    # Even with discovery off, sila2 would open its multicast sockets on every network.
    with patch("sila2.server.sila_server.SilaServiceBroadcaster"):
        server = SilaServer("Workcell", "SimulatedWorkcell", "A simulated workcell", "1.0", "https://example.org")
    workcell = Workcell(server)
    server.set_feature_implementation(Feature(Path(__file__).with_name("Workcell.sila.xml").read_text()), workcell)
    server.start_insecure("127.0.0.1", port, enable_discovery=False)
    return workcell


if __name__ == "__main__":
    server = start(int(sys.argv[1])).parent_server
    with suppress(KeyboardInterrupt):
        server.grpc_server.wait_for_termination()
    server.stop()
