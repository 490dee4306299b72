"""Checks of single values: names, numbers and booleans."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from typing import Any

from ofplang.schedule.documents.limits import MAX_AMOUNT
from ofplang.schedule.documents.schema import (
    SOUND,
    BadValue,
    Check,
    Fault,
    Key,
    Shape,
    accepts,
    as_mapping,
    record,
    short_for,
    wrong_type,
)
from ofplang.schedule.documents.spelling import shown

_OLD_BOOLEANS = {"yes": True, "on": True, "no": False, "off": False}
_OLD_BOOLEAN = "|".join("".join(f"[{letter}{letter.upper()}]" for letter in word) for word in _OLD_BOOLEANS)
NAME = "[A-Za-z_][A-Za-z0-9_]*"


def text_like(pattern: str, expected: str) -> Shape:
    """`pattern` must mean the same in Python and in JavaScript. An editor shows the message in place of it."""
    return {"type": "string", "pattern": pattern, "patternErrorMessage": f"Expected {expected}."}


def as_boolean(value: object) -> bool | None:
    """Where a boolean is expected, the words that YAML 1.2 leaves as text count too. None if it is neither."""
    if isinstance(value, bool):
        return value
    return _OLD_BOOLEANS.get(value.lower()) if isinstance(value, str) else None


def is_identifier(value: object) -> bool:
    return type(value) is str and value.isidentifier() and value.isascii()


@accepts(text_like(f"^({_OLD_BOOLEAN})$", "true or false") | {"type": ["boolean", "string"]})
def boolean(value: Any) -> Sequence[Fault]:
    return wrong_type("true or false", value) if as_boolean(value) is None else SOUND


@accepts({"type": "string"})
def text(value: Any) -> Sequence[Fault]:
    if type(value) is str:
        return SOUND
    return wrong_type("text", value, "; put it in quotes" if isinstance(value, int | float) else "")


@accepts(text_like(f"^{NAME}$", "a name of ASCII letters, digits and _ that does not start with a digit"))
def identifier(value: Any) -> Sequence[Fault]:
    if type(value) is not str:
        return wrong_type("a name", value)
    if value.isidentifier() and value.isascii():
        return SOUND
    advice = "use ASCII letters, digits and _, and do not start with a digit"
    return [Fault("invalid_identifier", f"{shown(value)} is not a valid name; {advice}")]


def qualified(part: str) -> Check:
    """The full name of a spot or a resource."""

    @accepts(text_like(rf"^{NAME}\.{NAME}$", f"a {part} as device.{part}"))
    def check(value: Any) -> Sequence[Fault]:
        if type(value) is not str:
            return wrong_type(f"a {part} as device.{part}", value)
        device, _, name = value.partition(".")
        if device.isidentifier() and name.isidentifier() and value.isascii():
            return SOUND
        return [Fault(f"malformed_qualified_{part}", f"{shown(value)} is not of the form device.{part}")]

    return check


def one_of(code: str, *words: str) -> Check:
    @accepts({"enum": list(words)})
    def check(value: Any) -> Sequence[Fault]:
        if value in words:
            return SOUND
        return [Fault(code, f"expected one of {', '.join(words)}, not {shown(value)}", misspelt=(value, words))]

    return check


def defined(what: str, names: Collection[str]) -> Check:
    """The name of something that the file defines elsewhere."""

    @accepts(identifier.shape)
    def check(value: Any) -> Sequence[Fault]:
        if type(value) is not str:
            return wrong_type(f"the name of a {what}", value)
        if value in names:
            return SOUND
        return [Fault(f"unknown_{what}", f"there is no {what} {shown(value)}", misspelt=(value, names))]

    return check


def whole(least: int = 0, most: int = MAX_AMOUNT, too_small: str = "", advice: str = "") -> Check:
    """A whole number in a range. `advice` is for one that is too large."""
    too_small = too_small or ("nonpositive_value" if least else "negative_value")

    @accepts({"type": "integer", "minimum": least, "maximum": most})
    def check(value: Any) -> Sequence[Fault]:
        if type(value) is not int:
            return wrong_type("a whole number", value, number_advice(value))
        if least <= value <= most:
            return SOUND
        if value < least:
            return [Fault(too_small, f"must be {least} or more, not {shown(value)}")]
        return [Fault("value_too_large", f"must be at most {most:,}, not {shown(value)}{advice}")]

    return check


def number_advice(value: Any) -> str:
    if type(value) is float and value.is_integer() and abs(value) <= MAX_AMOUNT:
        return f"; write {int(value)}"
    if type(value) is str and re.fullmatch("-?[0-9]{1,12}", value.strip()):
        return f"; write {int(value)} without quotes"
    return ""


def readable(read: Callable[[str], object], example: str) -> Check:
    """A text that `read` accepts. What that gives, as text, is its long form."""

    @accepts(text.shape | {"examples": [example]})
    def check(value: Any) -> Sequence[Fault]:
        try:
            return text(value) or (SOUND if (long_form := str(read(value))) == value else short_for(long_form))
        except BadValue as bad:
            return [bad.fault]

    return check


@accepts(text.shape | {"minLength": 1, "examples": ["second", "minute", "hour"]})
def _time_unit(value: Any) -> Sequence[Fault]:
    if type(value) is str and value.strip():
        return SOUND
    return [Fault("empty_time_unit", f"expected the name of a unit, such as second, not {shown(value)}")]


_UNIT = Key(_time_unit, "The unit's name, which must be one such as `second` for durations like `1h30m` to be read.")
TIME_SECTION = Key(record({"unit": _UNIT}), "The unit in which a plain number counts time.")


def stated_unit(data: Any) -> str:
    """The time unit of a file that is not checked yet, or nothing."""
    unit = as_mapping(as_mapping(data).get("time")).get("unit")
    return "" if _time_unit(unit) else str(unit)
