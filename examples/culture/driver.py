"""Stands in for all the instruments of the culture laboratory, in a run that is served with `--executor http`.

    python driver.py RUN_FOLDER

It pretends that some plates grow more slowly than others, and that one is not healthy. It ends with the service.
"""

import sys
from collections import Counter

from ofp_driver import Driver, Work

DAYS_UNTIL_CONFLUENT = {"BC001": 2, "BC005": 3}
UNHEALTHY = {"BC002"}

days_grown: Counter[str] = Counter()
driver = Driver(sys.argv[1])


def barcode(work: Work) -> str:
    return work.objects["plate"]["barcode"]


@driver.move
def move(work: Work) -> None:
    print("from", work.activity["from_spot"], "to", work.activity["to_spot"], file=work.out)


@driver.process("image")
def image(work: Work) -> dict[str, bool]:
    """Growing is a rest, which the service ends by its clock. One day of it comes before each image."""
    days_grown[barcode(work)] += 1
    return {"thin": days_grown[barcode(work)] < DAYS_UNTIL_CONFLUENT.get(barcode(work), 1)}


@driver.process("inspect")
def inspect(work: Work) -> dict[str, bool]:
    return {"healthy": barcode(work) not in UNHEALTHY}


@driver.process("split")
def split(work: Work) -> None:
    print(f"splitting {barcode(work)} with {work.inputs['volume_ul']} uL")


driver.run(until_service_stops=True)
