"""Users' words in messages: quoting them, and guessing what was meant."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Set

_FEW = 64
_LONGEST = 80
_LETTERS = "abcdefghijklmnopqrstuvwxyz0123456789_.ABCDEFGHIJKLMNOPQRSTUVWXYZ"


def shown(value: object) -> str:
    """A value in a few words, on one line."""
    if isinstance(value, dict | list):
        return ("a" if value else "an empty") + (" mapping" if isinstance(value, dict) else " list")
    if value is None or isinstance(value, bool):
        return {None: "an empty value", True: "true", False: "false"}[value]
    if isinstance(value, str) and len(value) > _LONGEST:
        return f"{value[:_LONGEST]!r}..."
    written = repr(value)
    return written if isinstance(value, str) or len(written) <= _LONGEST else f"{written[:_LONGEST]}..."


def did_you_mean(name: object, candidates: Iterable[str]) -> str:
    """The end of a message: "; did you mean 'x'?", or nothing. Pass a set or a dict when there are many."""
    guess = closest(name, candidates if isinstance(candidates, Set | Mapping) else dict.fromkeys(candidates))
    return f"; did you mean {shown(guess)}?" if guess else ""


def closest(name: object, candidates: Collection[str], similarity: float = 0.7, among: int = _FEW) -> str | None:
    """With more names than `among`, only one slip of the keyboard is looked for, so that the cost does not grow."""
    if not isinstance(name, str) or len(name) > _LONGEST:
        return None
    if len(candidates) > among:
        return next((word for word in _slips(name) if word != name and word in candidates), None)
    from difflib import get_close_matches

    by_lower = {word.lower(): word for word in sorted(c for c in candidates if isinstance(c, str) and c != name)}
    matches = get_close_matches(name.lower(), by_lower, n=1, cutoff=similarity)
    return by_lower[matches[0]] if matches else None


def _slips(name: str) -> Iterator[str]:
    yield from (name.strip(), name.lower(), name.replace("-", "_"))
    cuts = [(name[:at], name[at:]) for at in range(len(name), -1, -1)]
    yield from (head + tail[1::-1] + tail[2:] for head, tail in cuts)
    yield from (head + tail[1:] for head, tail in cuts)
    yield from (head + letter + tail[skip:] for skip in (1, 0) for head, tail in cuts for letter in _LETTERS)
