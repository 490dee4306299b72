"""From the bytes of a file to plain data, with YAML 1.2 scalars.

The data is built straight from libyaml's events: PyYAML's own nodes and constructors take several times as long.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import yaml
from yaml import AliasEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent, SequenceStartEvent
from yaml.reader import ReaderError

from ofplang.schedule.documents.limits import MAX_DEPTH, MAX_DIGITS, MAX_VALUES
from ofplang.schedule.documents.plain import COMPOUND_KEY, MERGE, TOO_DEEP, TOO_LONG, Unreadable, make_plain

_Parser: Any = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
"""PyYAML's own parser gives the same events, about ten times more slowly."""

_SEPARATORS = b",:-?[{"
"""Every item and every key comes with one, so their number bounds the memory that a file will take."""
_WORDS: dict[str, Any] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    "<<": MERGE,
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]+)|(?P<based>0o[0-7]+|0x[0-9a-fA-F]+)"
    r"|(?P<named>[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))|[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?"
)
_STANDARD = "tag:yaml.org,2002:"
_TEXT_TAGS = {None, _STANDARD + "str"}
_RESOLVED_TAGS = {_STANDARD + name for name in ("int", "float", "bool", "null")}
_COLLECTION_TAGS = {None, _STANDARD + "map", _STANDARD + "seq"}
_USUAL_CAUSES = {
    rb" *\t": "indent with spaces, not tabs",
    rb" *```": "remove the ``` lines",
    rb"\s*//": "a comment starts with #, not //",
    rb"[^#]*\xc2\xa0": "replace the no-break space near there with a plain one",
}


class Parsed(NamedTuple):
    data: Any
    repeats_a_key: bool


def parse(content: bytes) -> Parsed:
    """Raises Unreadable."""
    if len(content) > MAX_VALUES and sum(map(content.count, _SEPARATORS)) > MAX_VALUES:
        raise Unreadable(f"it holds more than {MAX_VALUES:,} values, going by its commas, colons, dashes and brackets")
    return _parse_json(content) or _parse_yaml(content)


def scalar(text: str) -> Any:
    """What unquoted text means in YAML 1.2."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] > "9" or not (number := _NUMBER.fullmatch(text)):
        return text
    if len(text) > MAX_DIGITS:
        raise Unreadable(TOO_LONG)
    if number.lastgroup == "decimal":
        return int(text)
    if number.lastgroup == "based":
        return int(text, 0)
    return float(text.replace(".", "") if number.lastgroup == "named" else text)


def events(content: bytes) -> Callable[[], Any]:
    """A function that gives the next event each time, and None at the end."""
    return _Parser(content).get_event  # type: ignore[no-any-return]


def _parse_json(content: bytes) -> Parsed | None:
    """JSON is YAML, but its own parser is far quicker, and libyaml rejects its escapes for emoji."""
    repeats = False

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal repeats
        built = dict(pairs)
        repeats |= len(built) < len(pairs)
        return built

    try:
        data = json.loads(content, object_pairs_hook=mapping)
    except (ValueError, RecursionError):
        return None
    level: list[Any] = [[data]]
    for _ in range(MAX_DEPTH + 1):
        inside = (item for outer in level for item in (outer.values() if type(outer) is dict else outer))
        level = [item for item in inside if type(item) is dict or type(item) is list]
    if level:
        raise Unreadable(TOO_DEEP)
    return Parsed(data, repeats)


def _parse_yaml(content: bytes) -> Parsed:
    builder = _Builder()
    try:
        documents = [document for document in builder.build(events(content)) if document is not None]
    except ReaderError as fault:
        raise Unreadable(_encoding_fault(content, fault)) from None
    except yaml.MarkedYAMLError as fault:
        raise Unreadable(_syntax_fault(content, fault)) from None
    except UnicodeDecodeError:
        raise Unreadable("a tag holds a %-escape that is not UTF-8") from None
    except (ValueError, OverflowError):  # from PyYAML's own parser
        raise Unreadable("not valid YAML: the number in a \\U escape or a %YAML line is too large") from None
    if len(documents) > 1:
        raise Unreadable(f"it holds {len(documents)} YAML documents, parted by '---'; keep one")
    data = documents[0] if documents else None
    if builder.anchors or "<<" in builder.scalars:
        data = make_plain(data)
    return Parsed(data, builder.repeats_a_key)


class _Scalars(dict[str, Any]):
    """Each distinct text is resolved once, and then is one object however often it occurs."""

    def __missing__(self, text: str) -> Any:
        value = self[text] = scalar(text)
        return value


class _Builder:
    def __init__(self) -> None:
        self.scalars = _Scalars()
        self.anchors: dict[str, Any] = {}
        self.repeats_a_key = False

    def build(self, next_event: Callable[[], Any]) -> list[Any]:
        """The stream's documents. This loop is most of the time of reading, so common events make no call."""
        scalars = self.scalars
        items: list[Any] = []  # of the open collection; in a mapping, keys and values in turn
        outer: list[tuple[list[Any], Any]] = []
        try:
            for event in iter(next_event, None):
                kind = type(event)
                if kind is ScalarEvent:
                    common = event.implicit[0] and event.anchor is None
                    items.append(scalars[event.value] if common else self.rare_scalar(event))
                elif kind is MappingStartEvent or kind is SequenceStartEvent:
                    outer.append((items, event))
                    items = []
                    if len(outer) > MAX_DEPTH:
                        raise Unreadable(TOO_DEEP)
                elif kind is MappingEndEvent or kind is SequenceEndEvent:
                    value: Any = items
                    items, event = outer.pop()
                    if kind is MappingEndEvent:
                        pairs, size = iter(value), len(value)
                        value = dict(zip(pairs, pairs))  # noqa: B905 (a keyword makes the call much slower)
                        if 2 * len(value) != size:
                            self.repeats_a_key = True
                    if event.anchor is not None or event.tag is not None:
                        self.note(event, value, _COLLECTION_TAGS)
                    items.append(value)
                elif kind is AliasEvent:
                    items.append(self.anchored(event.anchor))
        except (Unreadable, TypeError) as fault:
            reason = COMPOUND_KEY if isinstance(fault, TypeError) else fault
            raise Unreadable(f"{_place(event.start_mark)}: {reason}") from None
        return items

    def rare_scalar(self, event: Any) -> Any:
        resolved = event.implicit[0] or event.tag in _RESOLVED_TAGS
        value = self.scalars[event.value] if resolved else event.value
        self.note(event, value, _RESOLVED_TAGS if event.tag in _RESOLVED_TAGS else _TEXT_TAGS)
        return value

    def note(self, event: Any, value: Any, tags: set[Any]) -> None:
        if event.tag not in tags:
            raise Unreadable(f"the tag {event.tag[:60]!r} is not supported; put text that starts with ! in quotes")
        if event.anchor is not None:
            self.anchors[event.anchor] = value

    def anchored(self, name: str) -> Any:
        if name not in self.anchors:
            raise Unreadable(f"*{name[:60]} needs an anchor &{name[:60]} that ends before it")
        return self.anchors[name]


def _place(mark: Any) -> str:
    return f"line {mark.line + 1}, column {mark.column + 1}"


def _encoding_fault(content: bytes, fault: ReaderError) -> str:
    line = content.count(b"\n", 0, fault.position) + 1
    return f"line {line} is not UTF-8 text ({fault.reason}); save the file as UTF-8"


def _syntax_fault(content: bytes, fault: Any) -> str:
    mark = fault.problem_mark
    if "nesting depth" in fault.problem:  # libyaml looks ahead, and may meet its own limit first
        return f"{_place(mark)}: {TOO_DEEP}"
    said = f"{_place(mark)}: not valid YAML: {fault.problem}"
    if fault.context_mark and fault.context_mark.line != mark.line:
        said += f" ({fault.context} that starts on line {fault.context_mark.line + 1})"
    first = max(mark.line - 1, 0)  # a fault often shows only on the next line
    near = content.split(b"\n", mark.line + 1)[first : mark.line + 1]
    advice = (words for sign, words in _USUAL_CAUSES.items() if any(re.match(sign, line) for line in near))
    return "; ".join([said, *advice])
