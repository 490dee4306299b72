"""Sending a command to the service of a run on this machine."""

from __future__ import annotations

import json
import os
import ssl
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import Data
from ofplang.schedule.live.store.folder import Folder
from ofplang.schedule.live.store.tokens import TokenRole, Tokens

_PATIENCE_SECONDS = 3600


def send_command(folder: Folder, name: str, arguments: Data) -> tuple[bool, str]:
    """Whether it was carried out, and the service's own words. Raises `UsageError` if there is no answer."""
    # The address that a killed service has left may be somebody else's by now.
    if not (folder.is_served() and folder.contact.exists()):
        raise UsageError(f"{folder.path} is not being served; `run serve` starts its service")
    headers = {
        "Authorization": f"Bearer {Tokens(folder).of_role[TokenRole.CONTROL]}",
        "Content-Type": "application/json",
        "X-Sender": "".join(filter(str.isprintable, os.environ.get("USER", ""))).encode("ascii", "replace").decode(),
    }
    try:
        with closing(_connection(json.loads(folder.contact.read_text()))) as connection:
            connection.request("POST", f"/api/commands/{name}", json.dumps(arguments), headers)
            answer = json.load(connection.getresponse())
    except (OSError, HTTPException, ValueError) as fault:
        raise UsageError(f"no answer from the service ({fault}); `run events` shows whether it took {name}") from None
    if "detail" in answer:
        raise UsageError(answer["detail"])
    return answer["ok"], answer["message"]


def _connection(contact: Data) -> HTTPConnection:
    """The service's own certificate is the one that is trusted, whatever names are in it."""
    if contact["certificate"] is None:
        return HTTPConnection(contact["host"], contact["port"], timeout=_PATIENCE_SECONDS)
    trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trust.check_hostname = False
    trust.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    trust.load_verify_locations(contact["certificate"])
    return HTTPSConnection(contact["host"], contact["port"], timeout=_PATIENCE_SECONDS, context=trust)
