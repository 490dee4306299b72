"""A run's state as bytes. A snapshot only saves replaying the log, so one that another release made is passed over."""

from __future__ import annotations

import json
import zlib
from typing import Any

from immutables import Map

from ofplang.schedule.live.state.run import Attempt, Delivered, Resting, RunSettings, Serving, State, Workcell

_REVISION = 1
"""Raise it when an event that is already in users' logs comes to have another effect."""
_PARTS = (State, Attempt, RunSettings, Serving, Workcell)
FORMAT = zlib.crc32(repr([_REVISION, *(part._fields for part in _PARTS)]).encode())


def freeze(state: State) -> bytes:
    def plain(value: Map[str, Any] | frozenset[str]) -> object:
        return dict(value) if isinstance(value, Map) else sorted(value)

    return zlib.compress(json.dumps(state, default=plain).encode(), 1)


def thaw(frozen: bytes) -> State:
    stored = State(*json.loads(zlib.decompress(frozen)))
    kinds = {name: type(default) for name, default in State._field_defaults.items()}
    collections = {name: kind(getattr(stored, name)) for name, kind in kinds.items() if kind in (Map, frozenset, tuple)}
    return stored._replace(**collections)._replace(
        settings=RunSettings(*stored.settings),
        workcell=Workcell(*stored.workcell),
        serving=stored.serving and Serving(*stored.serving),
        attempts=Map({key: Attempt.from_stored(list(fields)) for key, fields in stored.attempts.items()}),
        spots=Map({spot: Resting(*fields) for spot, fields in stored.spots.items()}),
        delivered=Map({spot: Delivered(*fields) for spot, fields in stored.delivered.items()}),
    )
