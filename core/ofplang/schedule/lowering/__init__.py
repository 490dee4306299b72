"""Workflows, an environment and a document become a Problem; a Schedule becomes a plan document.

`passes.py` runs the whole of it, and `lowered.py` writes the plan.
"""

from ofplang.schedule.lowering.future.previous import Changes
from ofplang.schedule.lowering.inputs import GivenJob, Settings
from ofplang.schedule.lowering.lowered import Lowered, Rendered
from ofplang.schedule.lowering.passes import lower
from ofplang.schedule.lowering.past.holds import derived_holds
from ofplang.schedule.lowering.roster import check_roster

__all__ = ["Changes", "GivenJob", "Lowered", "Rendered", "Settings", "check_roster", "derived_holds", "lower"]
