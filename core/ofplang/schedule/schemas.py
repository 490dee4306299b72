"""JSON Schemas for editors, written from the shapes of the checks that read each kind of file."""

from __future__ import annotations

import re
from typing import Any

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import Data, shown
from ofplang.schedule.documents.document_schema import document_check
from ofplang.schedule.documents.environment_schema import environment_check
from ofplang.schedule.documents.schema import Key
from ofplang.schedule.documents.scope import Scope
from ofplang.schedule.documents.spot_ranges import SpotRanges
from ofplang.schedule.live.hooks.settings import hooks_check

DRAFT = "http://json-schema.org/draft-07/schema#"
"""The newest that older releases of the YAML language server read too."""

_ANY_FILE = Scope("", SpotRanges())
KINDS = {
    "environment": Key(environment_check(_ANY_FILE), "What a laboratory can do."),
    "document": Key(document_check(_ANY_FILE), "What is asked of one run, what has happened in it, and its plan."),
    "hooks": Key(hooks_check, "Whom a live run tells of its events."),
}


def json_schema(kind: str) -> Data:
    """The JSON Schema of an "environment", a "document" or a file of "hooks". Raises UsageError for any other kind."""
    if kind not in KINDS:
        raise UsageError(f"there is no schema for {shown(kind)}; use one of {', '.join(KINDS)}")
    return {"$schema": DRAFT, "title": f"ofp-schedule {kind}", **_written(KINDS[kind], "#", {})}


def _written(part: Any, pointer: str, enclosing: dict[int, str]) -> Any:
    """A part of a shape as plain data. `enclosing` has the JSON pointer of each mapping that it lies in, by `id`."""
    if isinstance(part, Key):
        return _description(part.meaning) | _written(part.check.shape, pointer, enclosing)
    if isinstance(part, list):
        return [_written(item, f"{pointer}/{index}", enclosing) for index, item in enumerate(part)]
    if not isinstance(part, dict):
        return part
    if id(part) in enclosing:
        return {"$ref": enclosing[id(part)]}
    enclosing = enclosing | {id(part): pointer}
    return {name: _written(value, f"{pointer}/{name}", enclosing) for name, value in part.items()}


def _description(meaning: str) -> Data:
    """Its first sentence, without the links, which lead into the manual."""
    sentence = meaning.partition(". ")[0].removesuffix(".") + "."
    markdown = re.sub(r"\[([^\]]+)\]\([^)]+\)", r"\1", sentence)
    return {"description": markdown.replace("**", ""), "markdownDescription": markdown}
