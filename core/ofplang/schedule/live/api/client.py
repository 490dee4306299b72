"""Sending a command to a run's service. The driver client does the HTTP."""

from __future__ import annotations

import os

from ofp_driver import DriverError, NoAnswer, NotServed, Refusal, Service
from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import Data

_PATIENCE_SECONDS = 3600


def send_command(service: Service, name: str, arguments: Data) -> tuple[bool, str]:
    """Whether it was carried out, and the service's own words. Raises `UsageError` if there is no answer."""
    user = os.environ.get("USER") or os.environ.get("USERNAME", "")
    try:
        answer = service.post(
            f"/api/commands/{name}", arguments, sender=user, role="control", seconds=_PATIENCE_SECONDS
        )
    except DriverError as fault:
        if isinstance(fault, Refusal) and fault.status == 409:
            return False, str(fault)
        may_have_arrived = isinstance(fault, NoAnswer) and not isinstance(fault, NotServed)
        advice = f"; `run events` or the dashboard shows whether it took {name}" if may_have_arrived else ""
        raise UsageError(f"{fault}{advice}") from None
    if "message" not in answer:
        raise UsageError("the answer is not from a run's service; check the address")
    return True, answer["message"]
