"""Drives a liquid handler and a plate reader through PyLabRobot. It ends with the service.

python driver.py RUN_FOLDER
"""

import sys
from contextlib import redirect_stdout

from deck import Deck

from ofp_driver import Driver, Work


def drive(deck: Deck, run_folder: str) -> None:
    """The simulated back ends print what they do, and that goes to each attempt's log."""
    driver = Driver(run_folder)

    @driver.move
    async def move(work: Work) -> None:
        plate = deck.plate_on(work.activity["from_spot"])
        work.barcodes[work.port] = plate.name
        with redirect_stdout(work.out):
            await deck.handler.move_plate(plate, deck.spots[work.activity["to_spot"]])

    @driver.process("add_dye")
    async def add_dye(work: Work) -> None:
        plate = deck.plate_on(work.objects["plate"]["spot"])
        volumes = work.inputs["volumes_ul"]
        new_tips = [spot for spot in deck.tips.get_all_items() if spot.has_tip()][: len(volumes)]
        with redirect_stdout(work.out):
            await deck.handler.pick_up_tips(new_tips)
            await deck.handler.aspirate([deck.dye] * len(volumes), volumes)
            await deck.handler.dispense(plate["A1:H1"], volumes)
            await deck.handler.discard_tips()

    @driver.process("read")
    async def read(work: Work) -> dict[str, list[float]]:
        wells = deck.reader.get_plate()["A1:H1"]
        with redirect_stdout(work.out):
            await deck.reader.close()
            (result,) = await deck.reader.read_absorbance(work.inputs["wavelength_nm"], wells, use_new_return_type=True)
            await deck.reader.open()
        return {"absorbances": [row[0] for row in result["data"]]}

    @driver.refill
    def refill(work: Work) -> None:
        deck.dye.tracker.set_volume(deck.dye.tracker.get_used_volume() + work.activity["amounts"]["dye"])

    driver.loop.run_until_complete(deck.setup())
    try:
        driver.run(until_service_stops=True)
    finally:
        driver.loop.run_until_complete(deck.stop())


if __name__ == "__main__":
    drive(Deck(), sys.argv[1])
