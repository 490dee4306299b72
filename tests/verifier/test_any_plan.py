"""Whatever a plan holds, the verifier answers, in the words of its documentation."""

import re
from copy import deepcopy
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

import ofp_verifier
from tests.verifier.plans import one_plate, refill, transfers, two_jobs

PAGE = Path(__file__).parents[2] / "docs" / "verifier.md"
DOCUMENTED = set(re.findall(r"^\| `(\w+)` \|", PAGE.read_text(encoding="utf-8"), re.MULTILINE))


def runs():
    limited, stopped = one_plate(), two_jobs()
    limited.environment["processes"]["heat"]["x-max-wait"] = 0
    limited.state("x-gaps", [{"from": "Heat", "to": "Read", "max": 2}])
    limited.state("x-downtime", [{"machine": "arm", "start": 50}])
    limited.activities["refill"] = refill(30, 34, 3)
    limited.plan["objective"] = {"kind": ["makespan", "replenishment_count"], "value": [34, 1]}
    stopped.report(16, completed="fetch_a fetch_b", failed="heat_a")
    stopped.cancel(16, "store_a")
    stopped.promise(b=28)
    return [limited, stopped, two_jobs(), transfers(["rack.a", "hub.deck", "rack.b"], ["rack.b", "rack.a"])]


POOL = [activity for run in runs() for activity in run.activities.values()]
STATUSES = ["pending", "running", "completed", "failed", "cancelled"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.data())
def test_a_scrambled_plan_gets_documented_rules_and_real_positions(data):
    run = data.draw(st.sampled_from(runs()))
    assert run.violations() == []
    for number in range(data.draw(st.integers(1, 5))):
        name, other = data.draw(st.sampled_from(list(run.activities))), deepcopy(data.draw(st.sampled_from(POOL)))
        run.activities[f"extra{number}"] = other
        if other["kind"] == run[name]["kind"]:
            key = data.draw(st.sampled_from(list(other)))
            run[name][key] = deepcopy(other[key])
        run[name].update(status=data.draw(st.sampled_from(STATUSES)), end=max(run[name]["start"], run[name]["end"]))
        if data.draw(st.booleans()):
            run.drop(data.draw(st.sampled_from([name, f"extra{number}"])))
    for violation in run.violations():
        assert violation.rule in DOCUMENTED
        assert all(0 <= position < len(run.activities) for position in violation.activities)


def test_the_documented_rules_are_those_in_the_code():
    code = "".join(path.read_text(encoding="utf-8") for path in Path(ofp_verifier.__file__).parent.glob("rules/*.py"))
    named = re.findall(r'broken\(\s*"(\w+)"|rule = "(\w+)" if .* else "(\w+)"', code)
    assert {name for names in named for name in names if name} == DOCUMENTED


def test_the_documented_example_prints_what_it_says(capsys):
    code, printed = re.search(r"```python\n(.*?)```.*?```text\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL).groups()
    exec(code, {})
    assert capsys.readouterr().out == printed
