"""The short forms of a list of spots: `x-bays: 20`, and a range such as `hotel.s1..s20`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from ofplang.schedule.documents.limits import MAX_SPOTS
from ofplang.schedule.documents.schema import (
    BadValue,
    Check,
    Fault,
    accepts,
    as_mapping,
    entries,
    short_for,
    under,
)
from ofplang.schedule.documents.spelling import shown
from ofplang.schedule.documents.values import text_like, whole

_NUMBER = "[0-9]{1,12}"
_RANGE = (
    rf"(?P<device>\w+\.|)(?P<stem>\w*[A-Za-z_])(?P<first>{_NUMBER})\.\.(?:(?P=device)?(?P=stem))?(?P<last>{_NUMBER})"
)
_LONGEST_RANGE = 200
_ANY_RANGE = text_like(r"\.\.", "a list, or a range such as s1..s20")

bay_count = whole(1, MAX_SPOTS)


class SpotRanges:
    """Writes out the ranges of one file, and keeps count, so that a short file cannot stand for a huge one."""

    def __init__(self) -> None:
        self._count = 0

    def allowed_in(self, spots: Check) -> Check:
        """The check of a list of spots, which may also be a range, or have ranges among its items."""

        @accepts({"anyOf": [spots.shape, _ANY_RANGE]})
        def check(value: Any) -> Sequence[Fault]:
            if not _has_range(value):
                return spots(value)
            try:
                return short_for(self._written_out(value))
            except BadValue as bad:
                return [bad.fault]

        return check

    def write_out_bays(self, lab: Any) -> list[Fault]:
        """Give each device its plain `spots`. This comes before the schema, which looks up spots by name."""
        faults = []
        for index, device in entries(as_mapping(lab).get("devices")):
            key = "x-bays" if "x-bays" in device else "spots"
            try:
                if key == "x-bays":
                    device["spots"] = self._spots(_range_of_bays(device))
                    del device["x-bays"]
                elif _has_range(device.get("spots")):
                    device["spots"] = self._written_out(device["spots"])
            except BadValue as bad:
                faults += under(("devices", index, key), [bad.fault])
        return faults

    def _written_out(self, value: Any) -> Any:
        if type(value) is not list:
            return self._spots(value) if _is_range(value) else value
        items: list[Any] = []
        for item in value:
            items += self._spots(item) if _is_range(item) else [self._written_out(item)]
        return items

    def _spots(self, text: str) -> list[str]:
        written = re.fullmatch(_RANGE, text) if len(text) <= _LONGEST_RANGE else None
        if not written or int(written["first"]) > int(written["last"]):
            message = f"{shown(text)} is not a range such as hotel.s1..s20, in which only the number differs, and rises"
            raise BadValue("malformed_range", message)
        numbers = range(int(written["first"]), int(written["last"]) + 1)
        self._count += len(numbers)
        if self._count > MAX_SPOTS:
            raise BadValue("expansion_too_large", f"ranges and x-bays may stand for {MAX_SPOTS:,} spots at most")
        digits = len(written["first"])
        return [f"{written['device']}{written['stem']}{number:0{digits}}" for number in numbers]


def or_range(spot: Check) -> Check:
    """The check of an item within `allowed_in`, which never hands it a range. So only its shape has to admit one."""
    pattern = f"{spot.shape['pattern']}|{_ANY_RANGE['pattern']}"
    return accepts(spot.shape | {"pattern": pattern})(partial(spot))


def _range_of_bays(device: dict[str, Any]) -> str:
    if "spots" in device:
        raise BadValue("bays_with_spots", "give either 'spots' or 'x-bays'; 'spots' may hold a range such as s1..s20")
    for fault in bay_count(device["x-bays"]):
        raise BadValue(fault.code, fault.message)
    return f"s1..s{device['x-bays']}"


def _is_range(value: Any) -> bool:
    return type(value) is str and ".." in value


def _has_range(value: Any) -> bool:
    return any(map(_has_range, value)) if type(value) is list else _is_range(value)
