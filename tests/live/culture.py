"""The culture example, for any number of plates, and a rehearsal of it with chosen readings."""

from pathlib import Path

from ofplang.schedule.documents import load
from tests.live.rehearsal import Rehearsal

EXAMPLE = Path(__file__).parents[2] / "examples" / "culture"


def workflow():
    return load(EXAMPLE / "workflow.yaml").data


def environment(plates=8, growing=3600):
    cell = load(EXAMPLE / "env.yaml").data
    for device in cell["devices"][:2]:
        device["spots"] = [f"s{bay}" for bay in range(plates + 2)]
    cell["processes"]["grow"]["modes"][0]["duration"] = growing
    return cell


def job(*bays):
    spots = [f"hotel.s{bay}" for bay in bays]
    return {"interface": {"inputs": {"plates": spots}, "outputs": {"plates": list(spots)}}}


def document(plates=8, **sections):
    return job(*range(plates)) | {"activities": []} | sections


def outputs(step, days, sick):
    """`days` has the rounds of some plates, and any other has one. The plates in `sick` are not split."""
    node = step.get("node")
    if step.get("process") == "image":
        return {"thin": node[3] + 1 < days.get(node[1], 1)}
    return {"healthy": node[1] not in sick} if step.get("process") == "inspect" else {}


class Culture(Rehearsal):
    def __init__(self, plates=2, days=None, sick=(), **given):
        self.days, self.sick = days or {}, set(sick)
        inputs = {"document": document(plates), "environment": environment(plates), "workflow": workflow()}
        super().__init__(**inputs | given)

    def reading(self, work, port):
        return outputs(self.state.attempts[work].entry, self.days, self.sick)[port]
