"""Plain data: a tree of dicts, lists, text, numbers, booleans and None, with nothing shared."""

from __future__ import annotations

import datetime
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, SupportsIndex

from ofplang.schedule.documents.limits import MAX_DEPTH, MAX_DIGITS, MAX_REPEATED_VALUES, MAX_VALUES

Data = dict[str, Any]
"""A mapping of plain data."""

ElementIndex = tuple[int, ...]

_TOO_DEEP = "it nests more than {} levels deep, or contains itself"
TOO_DEEP = _TOO_DEEP.format(MAX_DEPTH)
TOO_LONG = f"a number has more than {MAX_DIGITS} digits"
COMPOUND_KEY = "a key is a list or a mapping, where text is expected"

_HUGE = 10**MAX_DIGITS
_LONG_TEXT = 100


class Unreadable(Exception):
    """Why some input cannot become plain data, in words that follow "cannot read FILE:"."""


class _MergeKey(str):
    """An unquoted `<<`."""


MERGE = _MergeKey("<<")


def copy_plain(data: Any) -> Any:
    """A deep copy of what is already plain data."""
    if type(data) is dict:
        return {key: copy_plain(value) for key, value in data.items()}
    if type(data) is list:
        return [copy_plain(item) for item in data]
    return data


def elements(value: Any, index: ElementIndex = ()) -> Iterator[tuple[ElementIndex, Any]]:
    """Whatever lies within the lists of a value or a binding, each with its index."""
    if isinstance(value, list):
        for position, element in enumerate(value):
            yield from elements(element, (*index, position))
    else:
        yield index, value


def element_name(port: object, index: Iterable[object]) -> str:
    """As in `plates[3]`."""
    return str(port) + "".join(f"[{place}]" for place in index)


def make_plain(data: Any, deepest: int = MAX_DEPTH) -> Any:
    """A plain copy of anything like plain data, with merge keys applied. Raises Unreadable past a limit."""
    return _Copier(deepest).copy(data, 0)


class _Copier:
    def __init__(self, deepest: int) -> None:
        self.deepest = deepest
        self.seen: dict[int, object] = {}  # holds each object, so that its id is not used again
        self.values = 0
        self.repeated = 0

    def copy(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind is str:
            if len(value) > _LONG_TEXT:
                self.count(value, len(value) // _LONG_TEXT, 0)
            return value
        if kind is int and -_HUGE < value < _HUGE:
            return value
        if kind is list or kind is tuple or (kind is not dict and isinstance(value, list | tuple)):
            self.count(value, len(value), depth)
            return [self.copy(item, depth + 1) for item in value]
        if kind is dict or isinstance(value, Mapping):
            self.count(value, 2 * len(value), depth)
            return self.copy_mapping(value, depth + 1)
        return _scalar(value)

    def copy_mapping(self, mapping: Mapping[Any, Any], depth: int) -> dict[Any, Any]:
        copied: dict[Any, Any] = {}
        for key, item in mapping.items():
            if key is MERGE:
                copied = _merged(self.copy(item, depth)) | copied
            elif type(key) is str and len(key) <= _LONG_TEXT:
                copied[key] = item if type(item) is str and len(item) <= _LONG_TEXT else self.copy(item, depth)
            elif isinstance(key, tuple | Mapping):
                raise Unreadable(COMPOUND_KEY)
            else:
                copied[self.copy(key, depth)] = self.copy(item, depth)
        return copied

    def count(self, value: object, size: int, depth: int) -> None:
        if depth >= self.deepest:
            raise Unreadable(_TOO_DEEP.format(self.deepest))
        self.values += size
        if self.values > MAX_VALUES:
            raise Unreadable(f"it holds more than {MAX_VALUES:,} values")
        if id(value) not in self.seen:
            self.seen[id(value)] = value
            return
        self.repeated += size
        if self.repeated > MAX_REPEATED_VALUES:
            raise Unreadable(f"its aliases repeat more than {MAX_REPEATED_VALUES:,} values")


def _merged(value: Any) -> dict[Any, Any]:
    """What a merge key brings in. Of several mappings, the earlier wins."""
    merged: dict[Any, Any] = {}
    for mapping in reversed(value) if type(value) is list else [value]:
        if type(mapping) is not dict:
            raise Unreadable("a merge key (<<) takes a mapping or a list of mappings")
        merged |= mapping
    return merged


def _scalar(value: Any) -> Any:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, float):
        return float(value)
    if isinstance(value, SupportsIndex) and not hasattr(value, "__len__"):
        if abs(int(value)) >= _HUGE:
            raise Unreadable(TOO_LONG)
        return int(value)
    if isinstance(value, datetime.date | os.PathLike):
        return str(value)
    raise Unreadable(f"it holds a {type(value).__name__}, which is not text, a number, a list or a mapping")
