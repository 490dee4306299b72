"""Where each value stands in a file. A second pass finds out, and only when a diagnostic needs it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from math import inf
from typing import Any, NamedTuple

import yaml

from ofplang.schedule.documents.limits import MAX_DEPTH
from ofplang.schedule.documents.parsing import events, scalar
from ofplang.schedule.documents.plain import Unreadable

Path = tuple[str | int, ...]
"""The keys and indices that lead to a value."""

Position = tuple[int, int]
"""A line and a column, from 1."""


class Place(NamedTuple):
    line: int
    column: int
    key: Any = None
    """A scalar's value, should it be a key."""
    parts: list[Place] | None = None
    """A list's items, or a mapping's keys and values in turn."""
    slots: dict[Any, int] | None = None
    """Where in a mapping's `parts` each key last stands."""


class Places:
    def __init__(self, content: bytes) -> None:
        self._content = content
        self._root: Place | None = None
        self._reached: float = -1
        """How many characters `_root` covers."""

    def position(self, path: Path, at_key: bool) -> Position | None:
        """Of the value at `path`, or of the last one on the way there."""
        place = self._covering(path)
        if place is None:
            return None
        key = None
        for step in path:
            if not (found := _inside(place, step, set())):
                return place[:2]
            key, place = found
        return (key if at_key and key else place)[:2]

    def repeated_keys(self, ours: Collection[str]) -> Iterator[tuple[Path, Position]]:
        """Each key that its mapping repeats, at its last entry. Of the `x-` keys, only `ours` are looked into."""
        self._root, self._reached = _scan(self._content, (), inf)
        return _repeated(self._root, (), ours, set()) if self._root else iter(())

    def _covering(self, path: Path) -> Place | None:
        """Stopping after the entry that is needed usually spares most of a long file, and the memory for it.

        Each look goes at least twice as far as the last, so all of them together take linear time.
        """
        covered = self._root is not None and _includes(self._root, path)
        if not covered and self._reached < inf:
            self._root, self._reached = _scan(self._content, path, 2 * self._reached)
        return self._root


def _scan(content: bytes, path: Path, at_least: float) -> tuple[Place | None, float]:
    """The top of the file, through `path` and `at_least` characters, and how far that is."""
    documents: list[Place] = []
    opened: list[tuple[Any, Any]] = [(documents, None)]
    anchors: dict[Any, Place] = {}
    reached = inf
    with suppress(yaml.YAMLError, Unreadable):  # JSON that libyaml rejects keeps the places found so far
        for event in iter(events(content), None):
            if isinstance(event, yaml.CollectionEndEvent):
                opened.pop()
            elif isinstance(event, yaml.NodeEvent):
                parts, slots = opened[-1]
                place = _place(event, anchors)
                is_key = slots is not None and len(parts) % 2 == 0
                is_between_entries = 2 <= len(opened) <= 3 and (is_key or slots is None)
                if is_between_entries and _index(event) >= at_least and _includes(documents[-1], path):
                    reached = _index(event)
                    break
                if is_key:
                    slots[place.key] = len(parts)
                parts.append(place)
                if isinstance(event, yaml.CollectionStartEvent):
                    opened.append((place.parts, place.slots))
    return max(documents, key=lambda document: document.parts is not None, default=None), reached


def _includes(top: Place, path: Path) -> bool:
    """Whether `path` has been passed by a scan that stands between two sections, or between two entries of one."""
    if not path:
        return True
    if not top.slots or not top.parts or path[0] not in top.slots:
        return False
    section_at = top.slots[path[0]] + 1
    if len(path) == 1 or section_at < len(top.parts) - 1:
        return True
    section = top.parts[section_at]
    return path[1] in (range(len(section.parts or ())) if section.slots is None else section.slots)


def _index(event: Any) -> int:
    return int(event.start_mark.index)


def _place(event: Any, anchors: dict[Any, Place]) -> Place:
    line, column = event.start_mark.line + 1, event.start_mark.column + 1
    if isinstance(event, yaml.AliasEvent):
        return Place(line, column, *anchors[event.anchor][2:])
    if isinstance(event, yaml.ScalarEvent):
        place = Place(line, column, scalar(event.value) if event.implicit[0] else event.value)
    else:
        place = Place(line, column, None, [], {} if isinstance(event, yaml.MappingStartEvent) else None)
    if event.anchor is not None:
        anchors[event.anchor] = place
    return place


def _inside(place: Place, step: str | int, tried: set[int]) -> tuple[Place | None, Place] | None:
    """The key, if there is one, and the value. A merged entry is where it was written."""
    _, _, _, parts, slots = place
    if not parts or id(parts) in tried:
        return None
    tried.add(id(parts))
    if slots is None:
        return (None, parts[step]) if isinstance(step, int) and 0 <= step < len(parts) else None
    if step in slots:
        return parts[slots[step]], parts[min(slots[step] + 1, len(parts) - 1)]
    if "<<" not in slots:
        return None
    merged = parts[min(slots["<<"] + 1, len(parts) - 1)]
    mappings = [merged] if merged.slots is not None else merged.parts or []
    return next(filter(None, (_inside(mapping, step, tried) for mapping in mappings)), None)


def _repeated(place: Place, path: Path, ours: Collection[str], seen: set[int]) -> Iterator[tuple[Path, Position]]:
    _, _, _, parts, slots = place
    if not parts or id(parts) in seen or len(path) > MAX_DEPTH:
        return
    seen.add(id(parts))
    if slots is None:
        for index, item in enumerate(parts):
            yield from _repeated(item, (*path, index), ours, seen)
        return
    keys = [key.key for key in parts[::2]]
    for key in dict.fromkeys(key for at, key in enumerate(keys) if slots[key] != 2 * at):
        yield (*path, key), parts[slots[key]][:2]
    for key, value in zip(keys, parts[1::2], strict=False):
        if key in ours or not str(key).startswith("x-"):
            yield from _repeated(value, (*path, key), ours, seen)
