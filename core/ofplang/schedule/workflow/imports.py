"""`$import`: a workflow's files, put together as one mapping."""

from __future__ import annotations

import os
from typing import Any, NamedTuple, NoReturn

from ofplang.schedule.diagnostics import Diagnostic, Refused, UsageError
from ofplang.schedule.documents import Path, Source, load

IMPORT = "$import"
MAX_IMPORT_DEPTH = 32
MAX_IMPORTED_VALUES = 500_000
MAX_NESTING = 100

_CONTAINERS = (dict, list)


class ImportPlace(NamedTuple):
    """Somewhere in one file, and the files whose imports led there."""

    source: Source
    path: Path
    importers: tuple[Source, ...] = ()

    def at(self, key: str | int) -> ImportPlace:
        return ImportPlace(self.source, (*self.path, key), self.importers)

    def refuse(self, code: str, message: str) -> NoReturn:
        raise Refused([self.source.error(code, message, self.path)])


class Assembly:
    """A workflow with its imports resolved, which knows the file that each part came from."""

    def __init__(self, root: Source, *, imports: bool) -> None:
        self.root = root
        self._imports = imports
        self._files = {os.path.realpath(root.file): root} if root.file else {}
        self._targets: dict[tuple[int, str], Source] = {}
        self._grafts: dict[Path, ImportPlace] = {(): ImportPlace(root, ())}
        self._imported_values = 0
        self.data = self._resolve(root.data, ImportPlace(root, ()), ())

    @property
    def files(self) -> list[str]:
        return list(self._files)

    @property
    def faults(self) -> list[Diagnostic]:
        return [fault for source in self._files.values() or [self.root] for fault in source.faults]

    def error(self, code: str, message: str, path: Path) -> Diagnostic:
        source, path = self._origin(path)
        return source.error(code, message, path)

    def warning(self, code: str, message: str, path: Path) -> Diagnostic:
        source, path = self._origin(path)
        return source.warning(code, message, path)

    def _origin(self, path: Path) -> tuple[Source, Path]:
        cut = next(cut for cut in range(len(path), -1, -1) if path[:cut] in self._grafts)
        graft = self._grafts[path[:cut]]
        return graft.source, graft.path + path[cut:]

    def _resolve(self, value: Any, place: ImportPlace, at: Path) -> Any:
        """A copy of `value`, which stands at `place` in its file and will stand at `at` in the whole."""
        if not isinstance(value, _CONTAINERS):
            return value
        self._count(value, place, at)
        if isinstance(value, list):
            return self._splice([], value, place, at)
        return self._merge({}, value, place, at)

    def _merge(self, merged: dict[str, Any], mapping: dict[str, Any], place: ImportPlace, at: Path) -> dict[str, Any]:
        if IMPORT in mapping:
            for imported in self._follow(mapping[IMPORT], place.at(IMPORT)):
                if not isinstance(imported.source.data, dict):
                    place.at(IMPORT).refuse("invalid_import_shape", f"{imported.source.name} must hold a mapping here")
                self._count(imported.source.data, imported, at)
                self._merge(merged, imported.source.data, imported, at)
        for key, value in mapping.items():
            if key == IMPORT:
                continue
            if key in merged:
                place.at(key).refuse("duplicate_key_after_import", f"{key!r} is also in an imported file; keep one")
            if place.importers:
                self._grafts[(*at, key)] = place.at(key)
            merged[key] = self._resolve(value, place.at(key), (*at, key)) if isinstance(value, _CONTAINERS) else value
        return merged

    def _splice(self, spliced: list[Any], items: list[Any], place: ImportPlace, at: Path) -> list[Any]:
        for index, item in enumerate(items):
            self._insert(spliced, item, place.at(index), at)
        return spliced

    def _insert(self, spliced: list[Any], item: Any, place: ImportPlace, at: Path) -> None:
        if not (isinstance(item, dict) and item.keys() == {IMPORT}):
            here = (*at, len(spliced))
            if place.importers or place.path != here:
                self._grafts[here] = place
            spliced.append(self._resolve(item, place, here))
            return
        for imported in self._follow(item[IMPORT], place.at(IMPORT)):
            data = imported.source.data
            self._count(data if isinstance(data, list) else [data], imported, at)
            if isinstance(data, list):
                self._splice(spliced, data, imported, at)
            else:
                self._insert(spliced, data, imported, at)

    def _count(self, values: dict[str, Any] | list[Any], place: ImportPlace, at: Path) -> None:
        if len(at) > MAX_NESTING:
            place.refuse("workflow_too_large", f"the workflow is nested more than {MAX_NESTING} deep")
        if place.importers:
            self._imported_values += 1 + len(values)
            if self._imported_values > MAX_IMPORTED_VALUES:
                place.refuse("workflow_too_large", f"the imports bring in more than {MAX_IMPORTED_VALUES:,} values")

    def _follow(self, written: Any, place: ImportPlace) -> list[ImportPlace]:
        """The top of each file that one `$import` names."""
        if not self._imports or place.source.file is None:
            reason = "is not allowed here" if not self._imports else "needs a file to be relative to"
            place.refuse("unsupported_feature", f"$import {reason}; write the workflow out in one piece")
        names = written if isinstance(written, list) else [written]
        if not names or "" in names:
            place.refuse("empty_import", "$import names no file")
        if not all(isinstance(name, str) for name in names):
            place.refuse("non_string_import_path", "$import takes a path, or a list of paths")
        importers = (*place.importers, place.source)
        if len(importers) > MAX_IMPORT_DEPTH:
            place.refuse("workflow_too_large", f"imports lead more than {MAX_IMPORT_DEPTH} files deep")
        found = [ImportPlace(self._read(name, place), (), importers) for name in names]
        for imported in found:
            if any(imported.source is importer for importer in importers):
                place.refuse("import_cycle", f"{imported.source.name} ends up importing itself")
        return found

    def _read(self, name: str, place: ImportPlace) -> Source:
        key = (id(place.source), name)
        if key not in self._targets:
            if "#" in name:
                place.refuse("uri_fragment_import", f"$import takes a whole file, so {name!r} cannot have a '#'")
            file = os.path.join(os.path.dirname(place.source.file or ""), name)
            if not os.path.isfile(file):
                place.refuse("unreadable_import", f"there is no file {file!r}")
            real = os.path.realpath(file)
            try:
                self._targets[key] = self._files[real] = self._files.get(real) or load(file)
            except UsageError as error:
                place.refuse("unreadable_import", str(error))
        return self._targets[key]
