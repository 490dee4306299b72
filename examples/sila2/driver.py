"""Drives a workcell through its SiLA 2 server on this computer. It ends with the service.

python driver.py RUN_FOLDER PORT
"""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sila2.client import ClientObservableCommandInstance, SilaClient
from sila2.framework import CommandExecutionNotFinished, SilaConnectionError

from ofp_driver import Driver, OutcomeUnknown, Work


@contextmanager
def unknown_if_disconnected() -> Iterator[None]:
    """An error from the server is a failure. With no answer, the instrument may have done the work all the same."""
    try:
        yield
    except SilaConnectionError as fault:
        raise OutcomeUnknown(f"the SiLA server does not answer: {fault}") from fault


def responses_of(command: ClientObservableCommandInstance, work: Work) -> Any:
    """After a lost connection `command.done` stays false for ever, so the server is also asked now and then."""
    while True:
        time_to_ask = time.monotonic() + 5
        while not command.done and time.monotonic() < time_to_ask:
            print(f"{command.progress or 0:.0%} done", file=work.out)
            time.sleep(0.5)
        with suppress(CommandExecutionNotFinished):
            return command.get_responses()


def drive(client: SilaClient, run_folder: str) -> None:
    driver = Driver(run_folder)

    @driver.move
    @unknown_if_disconnected()
    def move(work: Work) -> None:
        moved = client.Workcell.MovePlate(Source=work.activity["from_spot"], Target=work.activity["to_spot"])
        work.barcodes[work.port] = moved.Barcode

    @driver.process("dispense")
    @unknown_if_disconnected()
    def dispense(work: Work) -> None:
        client.Workcell.Dispense(Volume=work.inputs["volume_ul"])

    @driver.process("read")
    @unknown_if_disconnected()
    def read(work: Work) -> dict[str, float]:
        return {"absorbance": responses_of(client.Workcell.ReadAbsorbance(), work).Absorbance}

    driver.run(until_service_stops=True)


if __name__ == "__main__":
    drive(SilaClient("127.0.0.1", int(sys.argv[2]), insecure=True), sys.argv[1])
