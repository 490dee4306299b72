"""Each example of docs/modelling.md is planned and verified, and behaves as the page says."""

import re
from itertools import pairwise
from pathlib import Path

import pytest

from ofplang.schedule.cli import main
from ofplang.schedule.documents import dump, load
from ofplang.schedule.documents.parsing import parse
from tests.docs.test_pages import blocks, read
from tests.rules.test_workcell_page import added

PAGE = "docs/modelling.md"
SECTIONS = dict(section.split("\n", 1) for section in re.split(r"\n##+ ", read(PAGE))[1:])
LID, DISCARD, BIN, REAGENT, BY_HAND, _ = SECTIONS.values()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def planned(*sections, env="{}", document="{}"):
    """The activities of the sections' files, with some keys added. The last section must state the plan's length."""
    written = re.findall(r"```yaml\n# (\S+)\n(.*?)```", "".join(sections), re.DOTALL)
    files = {}
    for name, text in [*written, ("env.yaml", env), ("document.yaml", document)]:
        files[name] = added(files.get(name), parse(text.encode()).data)
    for name, data in files.items():
        Path(name).write_text(dump(data), encoding="utf-8")
    assert main(blocks(PAGE, "sh")[0].split()[1:]) == 0
    assert main(["verify", "plan.yaml", "workflow.yaml", "--env", "env.yaml", "--document", "document.yaml"]) == 0
    plan = load("plan.yaml").data
    assert plan["outcome"] == "optimal"
    assert f"takes {max(entry['end'] for entry in plan['activities'])} seconds" in sections[-1]
    return plan["activities"]


def steps(activities, process):
    return [entry for entry in activities if entry.get("process") == process]


def moves(activities, name):
    return [(entry["from_spot"], entry["to_spot"]) for entry in activities if entry.get("x-object") == name]


def overlap(first, second):
    return first["start"] < second["end"] and second["start"] < first["end"]


def test_with_room_for_one_lid_one_plate_is_open_at_a_time():
    activities = planned(LID)
    assert steps(activities, "close")[0]["end"] <= steps(activities, "open")[1]["start"]


def test_with_room_for_two_lids_both_readers_work_and_each_plate_gets_its_own_lid_back():
    gap = re.search(r"`(x-gaps.*)`", LID)[1]
    activities = planned(LID, env="devices: [{id: rack, spots: [s1, s2]}]", document=gap)
    assert overlap(*steps(activities, "read"))
    opens, closes = ({step["node"][1]: step for step in steps(activities, name)} for name in ("open", "close"))
    assert {step["output_spots"]["lid"] for step in opens.values()} == {"rack.s1", "rack.s2"}
    for plate in (0, 1):
        assert closes[plate]["input_spots"]["lid"] == opens[plate]["output_spots"]["lid"]
        assert closes[plate]["start"] - opens[plate]["end"] <= 320


def test_one_chute_takes_every_plate():
    activities = planned(DISCARD)
    assert [moves(activities, f"plates[{plate}]")[-1][1] for plate in range(3)] == ["waste.chute"] * 3


def test_a_bin_for_two_is_emptied_before_the_third_plate():
    activities = planned(DISCARD, BIN)
    (emptying,) = (entry for entry in activities if entry["kind"] == "replenishment")
    first, _, third = steps(activities, "discard")
    assert first["end"] <= emptying["start"] and emptying["end"] <= third["start"]


def test_the_reagent_plate_serves_the_samples_in_order_from_one_place():
    activities = planned(REAGENT)
    deck = "pipettor.right"
    assert moves(activities, "reagent") == [("fridge.shelf", deck), (deck, deck), (deck, deck), (deck, "fridge.shelf")]
    additions = steps(activities, "add")
    assert [step["node"][1] for step in additions] == [0, 1, 2]
    assert not any(overlap(*pair) for pair in pairwise(additions))
    assert overlap(additions[1], steps(activities, "read")[0])


@pytest.mark.parametrize(
    "env",
    ["{}", "x-routes: [{transporter: null, between: [hotel, bench1, bench2], duration: 10}]"],
    ids=["arm", "hand"],
)
def test_the_technician_inspects_one_plate_at_a_time_from_nine(env):
    first, second = steps(planned(BY_HAND, env=env), "inspect")
    assert first["x-attendant"] == second["x-attendant"] == {"id": "tech"}
    assert (first["start"], first["end"]) == (3600, second["start"])
    assert first["devices"] != second["devices"]
