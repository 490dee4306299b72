"""`x-overrun`: how much longer than planned a piece of work may take."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ofplang.schedule.documents.limits import MAX_OVERRUN_PERCENT
from ofplang.schedule.documents.schema import SOUND, Check, Fault, accepts, wrong_type
from ofplang.schedule.documents.scope import Scope
from ofplang.schedule.documents.spelling import shown
from ofplang.schedule.documents.times import time
from ofplang.schedule.documents.values import text_like

_PERCENTAGE = r"\s*([0-9]{1,20}(?:\.[0-9]{1,20})?)\s*%\s*"


class Overrun(NamedTuple):
    """Only one of the two is ever stated."""

    percent: float = 0
    fixed: int = 0

    def of(self, duration: int) -> float:
        """Work that takes no time is never late."""
        return duration * self.percent / 100 + self.fixed if duration else 0

    @property
    def written(self) -> int | str:
        """As a file has it."""
        return f"{self.percent:f}".rstrip("0").removesuffix(".") + "%" if self.percent else self.fixed


LIVE_DEFAULT = Overrun(percent=10)
"""What a live run allows for where nothing is stated."""


def read_overrun(*owners: dict[str, Any]) -> Overrun | None:
    """That of the first of some checked mappings to state one."""
    stated = next((owner["x-overrun"] for owner in owners if "x-overrun" in owner), None)
    if isinstance(stated, str):
        return Overrun(percent=float(stated.strip().removesuffix("%")))
    return None if stated is None else Overrun(fixed=stated)


def overrun(scope: Scope) -> Check:
    duration = time(scope.unit)
    as_text = text_like(f"%|{duration.shape['pattern']}", "a percentage such as 10%, or a duration such as 30s")

    @accepts(duration.shape | as_text | {"type": ["integer", "string"]})
    def check(value: Any) -> Sequence[Fault]:
        if type(value) not in (int, str) or (type(value) is str and not re.search("[0-9]", value)):
            return wrong_type("a percentage such as 10%, or a duration such as 30s", value)
        if type(value) is not str or "%" not in value:
            return duration(value)
        if not (percentage := re.fullmatch(_PERCENTAGE, value)):
            return wrong_type("a percentage such as 10% or 2.5%", value)
        if float(percentage[1]) > MAX_OVERRUN_PERCENT:
            return [Fault("value_too_large", f"{shown(value)} is more than {MAX_OVERRUN_PERCENT:,}%")]
        return SOUND

    return check
