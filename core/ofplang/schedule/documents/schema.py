"""The parts that a schema is built from.

A check takes a value and returns its faults, placed relative to that value. So a sound file, however long, is
checked without building one path.

Each check also has a shape, in the words of JSON Schema, from which `schemas.py` writes the schemas for editors.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Protocol, cast

from ofplang.schedule.documents.limits import MAX_FAULTS
from ofplang.schedule.documents.places import Path
from ofplang.schedule.documents.spelling import closest, shown


class Fault(NamedTuple):
    code: str
    message: str
    path: Path = ()
    at_key: bool = False
    is_warning: bool = False
    misspelt: tuple[object, Collection[str]] | None = None
    """A name and what it could have been. The guess is made only if the fault is reported."""
    long_form: Any = None
    """If there is one, nothing is wrong: the value is a short form, and the reader puts this in its place."""


class BadValue(ValueError):
    """Why a text cannot be read, in words for the user."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.fault = Fault(code, message)


Shape = dict[str, Any]
"""A JSON Schema, but for two things: its `properties` may be `Key`s, and it may contain itself.

It must admit every value that its check does. It admits more where the check looks at the rest of the file.
"""


class Check(Protocol):
    shape: Shape

    def __call__(self, value: Any, /) -> Sequence[Fault]: ...


class Key(NamedTuple):
    """What a key of a mapping takes, and what it means, in a sentence of Markdown that an editor shows."""

    check: Check
    meaning: str


Keys = dict[str, Key]
Rule = Callable[[Any], Iterable[Fault]]
"""Relates the parts of a list or mapping. It runs even if they are at fault, so it must not trust their types.

If the rule of a record is a `Check`, the record's shape includes the rule's.
"""

SOUND: Sequence[Fault] = ()


def accepts(shape: Shape) -> Callable[[Callable[[Any], Sequence[Fault]]], Check]:
    """Makes a check of a function. It is the same function, as a wrapper would cost a call for each value of a file."""

    def give_shape(function: Callable[[Any], Sequence[Fault]]) -> Check:
        check = cast(Check, function)
        check.shape = shape
        return check

    return give_shape


def under(path: Path, faults: Iterable[Fault]) -> list[Fault]:
    return [Fault(code, message, path + inner, *rest) for code, message, inner, *rest in faults]  # type: ignore[arg-type]


def wrong_type(expected: str, value: object, advice: str = "") -> list[Fault]:
    return [Fault("wrong_type", f"expected {expected}, not {shown(value)}{advice}")]


def short_for(long_form: Any) -> list[Fault]:
    return [Fault("", "", is_warning=True, long_form=long_form)]


def missing(key: str, reason: str = "") -> Fault:
    return Fault("missing_required_field", f"{key!r} is required{reason}", (key,), at_key=True)


@accepts({})
def anything(value: object) -> Sequence[Fault]:
    return SOUND


def shape_of_keys(required: Keys, optional: Keys) -> Shape:
    """Of a mapping with these keys and no others."""
    keys = required | optional
    return {"type": "object", "properties": keys, "required": list(required), "additionalProperties": False}


def record(required: Keys, optional: Keys | None = None, *rules: Rule) -> Check:
    """A mapping with a fixed set of keys, and any `x-` keys."""
    shape: Shape = shape_of_keys(required, optional or {}) | {"patternProperties": {"^x-": {}}}
    if conditions := [rule.shape for rule in rules if hasattr(rule, "shape")]:
        shape["allOf"] = conditions
    fields = {name: key.check for name, key in shape["properties"].items()}
    needed = required.keys()

    @accepts(shape)
    def check(value: Any) -> Sequence[Fault]:
        if type(value) is not dict:
            return wrong_type("a mapping", value)
        faults: list[Fault] = []
        for key, item in value.items():
            if key not in fields:
                faults += _stray_key(key, fields)
            elif found := fields[key](item):
                faults += under((key,), found)
        if not value.keys() >= needed:
            faults += [missing(key) for key in needed if key not in value]
        for rule in rules:
            faults += rule(value)
        return faults

    return check


def list_of(item: Check, *rules: Rule, empty: Fault | None = None) -> Check:
    @accepts({"type": "array", "items": item.shape} | ({"minItems": 1} if empty else {}))
    def check(value: Any) -> Sequence[Fault]:
        if type(value) is not list:
            return wrong_type("a list", value, "; write [] for none" if value is None else "")
        faults = [empty] if empty and not value else []
        for index, found in enumerate(map(item, value)):
            if found:
                faults += under((index,), found)
                if len(faults) > MAX_FAULTS and not found[0].is_warning:
                    return faults
        for rule in rules:
            faults += rule(value)
        return faults

    return check


def map_of(name: Check, item: Check, *rules: Rule, empty: Fault | None = None) -> Check:
    """A mapping whose keys the user chooses."""
    shape = {"type": "object", "propertyNames": name.shape, "additionalProperties": item.shape}

    @accepts(shape | ({"minProperties": 1} if empty else {}))
    def check(value: Any) -> Sequence[Fault]:
        if type(value) is not dict:
            return wrong_type("a mapping", value, "; write {} for none" if value is None else "")
        faults = [empty] if empty and not value else []
        for key, entry in value.items():
            if found := name(key):
                faults += [fault._replace(path=(key,), at_key=True) for fault in found]
            if found := item(entry):
                faults += under((key,), found)
        for rule in rules:
            faults += rule(value)
        return faults

    return check


def either(kind: type, if_so: Check, otherwise: Check) -> Check:
    @accepts({"anyOf": [otherwise.shape, if_so.shape]})
    def check(value: Any) -> Sequence[Fault]:
        return if_so(value) if type(value) is kind else otherwise(value)

    return check


def or_null(otherwise: Check) -> Check:
    @accepts({"anyOf": [otherwise.shape, {"type": "null"}]})
    def check(value: Any) -> Sequence[Fault]:
        return SOUND if value is None else otherwise(value)

    return check


def one_or_more(item: Check, empty: Fault) -> Check:
    return either(list, list_of(item, empty=empty), item)


def one_or_lists(item: Check) -> Check:
    """An item, or lists of them to any depth."""

    @accepts({"anyOf": [item.shape]})
    def check(value: Any) -> Sequence[Fault]:
        return items(value) if type(value) is list else item(value)

    items = list_of(check)
    check.shape["anyOf"].append(items.shape)
    return check


def requires(fault: Fault) -> Check:
    """The rule that a record has the key at which `fault` is placed, for a fault that says more than `missing`."""
    (key,) = fault.path

    @accepts({"required": [key]})
    def rule(mapping: dict[Any, Any]) -> Sequence[Fault]:
        return SOUND if key in mapping else [fault]

    return rule


def needs(key: str, other: str, reason: str = "") -> Check:
    """The rule that a record with `key` has `other` too."""

    @accepts({"dependencies": {key: [other]}})
    def rule(mapping: dict[Any, Any]) -> Sequence[Fault]:
        return [missing(other, reason or f" with {key!r}")] if key in mapping and other not in mapping else SOUND

    return rule


def exactly_one(keys: Collection[str], fault: Fault) -> Check:
    """The rule that a record has one of the keys, and no more."""

    @accepts({"oneOf": [{"required": [key]} for key in keys]})
    def rule(mapping: dict[Any, Any]) -> Sequence[Fault]:
        return SOUND if sum(key in mapping for key in keys) == 1 else [fault]

    return rule


def unique(code: str, what: str, *fields: str, whole_entry: bool = False) -> Rule:
    """No two items of a list are the same or, if `fields` are named, agree in those."""

    def rule(items: list[Any]) -> Iterator[Fault]:
        seen: set[Hashable] = set()
        for index, item in enumerate(items):
            key = _identity(item, fields)
            if key is not None and key in seen:
                if whole_entry or len(fields) > 1:
                    yield Fault(code, f"an earlier entry has the same {what}; keep one", (index,))
                else:
                    name = shown(item[fields[0]] if fields else item)
                    yield Fault(code, f"{what} {name} is listed twice", (index, *fields))
            seen.add(key)

    return rule


def entries(value: Any) -> Iterator[tuple[int, dict[Any, Any]]]:
    """The mappings in what should be a list of them, with their indices."""
    if type(value) is list:
        yield from ((index, item) for index, item in enumerate(value) if type(item) is dict)


def as_mapping(value: Any) -> dict[Any, Any]:
    return value if type(value) is dict else {}


def texts(value: Any) -> list[str]:
    return [item for item in value if type(item) is str] if isinstance(value, list | dict) else []


def _identity(item: Any, fields: tuple[str, ...]) -> Hashable:
    if not fields:
        return item if type(item) is str else None
    if type(item) is not dict or fields[0] not in item:
        return None
    key = tuple(map(item.get, fields))
    try:
        hash(key)
    except TypeError:
        return repr(key)
    return key


def _stray_key(key: object, fields: Collection[str]) -> Sequence[Fault]:
    path: Any = (key,)
    if not (isinstance(key, str) and key.startswith("x-")):
        return [Fault("unknown_key", f"unknown key {shown(key)}", path, at_key=True, misspelt=(key, fields))]
    return _stray_extension(key, tuple(field for field in fields if field.startswith("x-")))


@lru_cache(maxsize=1024)
def _stray_extension(key: str, here: tuple[str, ...]) -> Sequence[Fault]:
    """A warning if the key is ours, or nearly. Another tool's key is left alone."""
    # The declarations hold checks that are built from this module's parts.
    from ofplang.schedule.documents.extensions import EXTENSIONS

    homes = {extension.key: extension.where for extension in EXTENSIONS}
    if key in homes:
        message = f"{key!r} is ignored here; it belongs {homes[key]}"
        return [Fault("misplaced_extension", message, (key,), at_key=True, is_warning=True)]
    name = key[2:]
    begin_alike = (ours[2:] for ours in here if (len(name) > 3 and ours.startswith(key)) or key.startswith(f"{ours}-"))
    if meant := next(begin_alike, None) or closest(name, [ours[2:] for ours in homes], similarity=0.8):
        message = f"{shown(key)} is ignored; did you mean 'x-{meant}'?"
        return [Fault("misspelt_extension", message, (key,), at_key=True, is_warning=True)]
    return SOUND
