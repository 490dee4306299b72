"""Who may do what. Tokens are kept in files that only the owner can read, and never in the log."""

from __future__ import annotations

import hmac
import secrets

from ofplang.schedule.diagnostics import Word
from ofplang.schedule.execution.work import Key
from ofplang.schedule.live.store.folder import Folder, write_private


class TokenRole(Word):
    READ = "read"
    CONTROL = "control"
    WORK = "work"


class Tokens:
    """A token whose file is missing is made anew."""

    def __init__(self, folder: Folder) -> None:
        self.of_role = {role: _secret(folder, role) for role in TokenRole}
        self._key = _secret(folder, "attempts").encode()

    def of_attempt(self, key: Key, number: int) -> str:
        """Derived, so that it outlasts a restart without being stored."""
        return hmac.new(self._key, f"{key} {number}".encode(), "sha256").hexdigest()

    def role_of(self, token: str) -> TokenRole | None:
        return next((role for role, known in self.of_role.items() if is_same(token, known)), None)


def is_same(given: str, known: str) -> bool:
    return hmac.compare_digest(given.encode(), known.encode())


def _secret(folder: Folder, name: str) -> str:
    file = folder.tokens / name
    if not (file.exists() and file.read_text().strip()):
        folder.tokens.mkdir(mode=0o700, exist_ok=True)
        write_private(file, secrets.token_urlsafe(32) + "\n")
    return file.read_text().strip()
