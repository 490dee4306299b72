"""The laboratory of env.yaml in PyLabRobot's terms, with simulated back ends. For real instruments, change those."""

from typing import Any

from pylabrobot import resources
from pylabrobot.liquid_handling import LiquidHandler
from pylabrobot.liquid_handling.backends import LiquidHandlerChatterboxBackend
from pylabrobot.plate_reading import PlateReader
from pylabrobot.plate_reading.chatterbox import PlateReaderChatterboxBackend
from pylabrobot.resources import Plate, Well

ABSORBANCE_PER_UL = 0.01


class DyeReaderBackend(PlateReaderChatterboxBackend):
    """Each well absorbs in proportion to the volume that PyLabRobot has tracked into it."""

    async def read_absorbance(self, plate: Plate, wells: list[Well], wavelength: int) -> list[dict[str, Any]]:
        self.dummy_absorbance = [[0.0] * plate.num_items_x for _ in range(plate.num_items_y)]
        for well in wells:
            absorbance = ABSORBANCE_PER_UL * well.tracker.get_used_volume()
            self.dummy_absorbance[well.get_row()][well.get_column()] = round(absorbance, 3)
        return await super().read_absorbance(plate, wells, wavelength)


class Deck:
    def __init__(self) -> None:
        resources.set_volume_tracking(True)
        resources.set_tip_tracking(True)
        self.handler = LiquidHandler(LiquidHandlerChatterboxBackend(), resources.STARLetDeck())
        self.reader = PlateReader("reader", size_x=130, size_y=90, size_z=0, backend=DyeReaderBackend())
        self.tips = resources.hamilton_96_tiprack_300uL_filter("tips")
        self.dye = resources.hamilton_1_trough_60mL_Vb("dye")
        self.dye.tracker.set_volume(1600)

        tip_carrier = resources.TIP_CAR_480_A00("tip carrier")
        tip_carrier[0] = self.tips
        trough_carrier = resources.Trough_CAR_5R60_A00("trough carrier")
        trough_carrier[0] = self.dye
        plate_carrier = resources.PLT_CAR_L5AC_A00("plate carrier")
        for site, barcode in enumerate(["P1", "P2", "P3"]):
            plate_carrier[site] = resources.cor_96_wellplate_360uL_Fb(barcode)
        for resource, rails in ((tip_carrier, 1), (trough_carrier, 8), (plate_carrier, 10), (self.reader, 18)):
            self.handler.deck.assign_child_resource(resource, rails=rails)

        self.spots = {
            "hotel.s1": plate_carrier[0],
            "hotel.s2": plate_carrier[1],
            "hotel.s3": plate_carrier[2],
            "pipettor.site": plate_carrier[3],
            "reader.tray": self.reader,
        }

    async def setup(self) -> None:
        await self.handler.setup()
        await self.reader.setup()
        await self.reader.open()

    async def stop(self) -> None:
        await self.reader.stop()
        await self.handler.stop()

    def plate_on(self, spot: str) -> Plate:
        plate = self.spots[spot].resource
        if plate is None:
            raise LookupError(f"there is no plate on {spot}")
        return plate
