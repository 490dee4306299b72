"""Whatever is decided, there is still a plan."""

from dataclasses import replace
from pathlib import Path

import pytest

from ofplang.schedule.documents import copy_plain, load
from ofplang.schedule.lowering import Lowered
from ofplang.schedule.testing import Scenario, events
from tests.workflow.building import PLATE, atomic, composite, node, workflow

CULTURE = Path(__file__).parents[2] / "examples" / "culture"


def culture(plates, bays, **sections):
    environment = copy_plain(load(CULTURE / "env.yaml").data)
    environment["devices"][:2] = {"id": "hotel", "x-bays": plates}, {"id": "incubator", "x-bays": bays}
    spots = {"plates": [f"hotel.s{plate + 1}" for plate in range(plates)]}
    document = {"interface": {"inputs": spots, "outputs": spots}, "activities": [], **sections}
    return Scenario({None: load(CULTURE / "workflow.yaml").data}, environment, document)


def codes(report):
    return {found.code for found in report.diagnostics} - {"plan_constructed", "limit_missed"}


def played(scenario, planner="greedy"):
    """Every plate needs a second day. Gives the last report, which has no plan if the run got stuck."""
    while (report := scenario.plan(planner)).plan:
        images = [one for one in report.plan["activities"] if one.get("process") == "image" and "x-outputs" not in one]
        if not images:
            break
        scenario = events.advance(scenario, report.plan, min(image["end"] for image in images))
        for entry in scenario.document["activities"]:
            if entry.get("process") == "image" and entry.get("status") == "completed":
                entry["x-outputs"] = {"thin": entry["node"][3] == 0}
    return report


def most_in_the_loop(plan):
    """From going into the incubator until the image is taken."""
    entering = [one["start"] for one in plan["activities"] if one.get("to_spot", "").startswith("incubator")]
    decided = [one["end"] for one in plan["activities"] if one.get("process") == "image"]
    return max(sum(start <= time for start in entering) - sum(end <= time for end in decided) for time in entering)


@pytest.mark.parametrize("planner", ["greedy", "cpsat", "mip"])
def test_the_plate_on_the_imager_keeps_a_bay_to_go_back_to(planner):
    report = culture(3, 2).plan(planner)
    assert (most_in_the_loop(report.plan), codes(report)) == (2, set())


def test_without_that_the_run_would_get_stuck(monkeypatch):
    assert played(culture(4, 2)).ok
    monkeypatch.setattr(Lowered, "is_safe", lambda *_: True)
    assert "objects_deadlocked" in codes(played(culture(4, 2)))


def test_nothing_is_held_back_where_there_is_room():
    report = culture(8, 10).plan("greedy")
    assert (report.makespan, report.outcome, most_in_the_loop(report.plan)) == (6080, "optimal", 8)


def test_a_place_to_park_will_do_instead_of_a_bay():
    scenario = culture(4, 2)
    scenario.environment["devices"][0]["x-parking"] = True
    assert most_in_the_loop(scenario.plan("greedy").plan) == 3
    assert played(scenario).ok


def test_a_plate_that_is_held_back_still_keeps_its_longest_wait_and_gets_its_refill():
    scenario = culture(5, 2, inventories={"levels": {}})
    environment = scenario.environment
    environment["devices"][3]["resources"] = {"medium": {"capacity": 1}}
    environment |= {"replenishers": [{"id": "tech"}]}
    environment |= {"replenishments": [{"replenisher": "tech", "device": "handler", "duration": 60}]}
    environment["processes"]["split"]["modes"][0]["consumption"] = {"handler.medium": 1}
    environment["processes"]["split"]["x-max-wait"] = 10
    report = scenario.plan("greedy")
    assert (most_in_the_loop(report.plan), codes(report)) == (2, set())


def test_a_deadline_that_only_an_unsafe_order_keeps_is_refused(monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(Lowered, "is_safe", lambda *_: True)
        unsafe = culture(3, 2).plan("greedy").makespan
    report = culture(3, 2, **{"x-deadline": unsafe}).plan("greedy")
    assert (report.plan, codes(report)) == (None, {"reservation_deadlocked"})


@pytest.mark.parametrize(("level", "expected"), [(10, set()), (9, {"arm_unplannable"})])
def test_a_stock_that_nothing_refills_must_last_for_every_round(level, expected):
    """Two plates may each be imaged five times."""
    scenario = culture(2, 2, inventories={"levels": {"imager": {"film": level}}})
    scenario.environment["devices"][2]["resources"] = {"film": {"capacity": 10}}
    scenario.environment["processes"]["image"]["modes"][0]["consumption"] = {"imager.film": 1}
    assert codes(scenario.plan("greedy")) == expected


def on(*devices, **more):
    def mode(device):
        spots = {"p": f"{device}.s"}
        return {"duration": 5, "devices": [device], "input_spots": spots, "output_spots": spots, **more}

    return {"modes": list(map(mode, devices))}


def small(nodes, processes, routes, inputs=PLATE, **returns):
    """Each route is two letters, which are devices with one spot. The plates start and end on `h` and `i`."""
    devices = [{"id": device, "spots": ["s"]} for device in sorted({*"".join(routes), "h", "i"} - {" "})]
    rows = [{"transporter": "arm", "from": f"{a}.s", "to": f"{b}.s", "duration": 2} for a, b in routes.split()]
    environment = {"time": {"unit": "second"}, "devices": devices, "transporters": [{"id": "arm"}], "transports": rows}
    spots = {port: f"{device}.s" for port, device in zip(inputs, "hi", strict=False)}
    written = workflow(composite(inputs, inputs, nodes, **returns), judge=atomic({"x": "Float"}, {"go": "Bool"}))
    document = {"interface": {"inputs": spots, "outputs": spots}, "activities": []}
    return Scenario({None: written}, environment | {"processes": processes}, document)


READ = node("R", "read", state={"p": "inputs.p"})
WASH_OR_DRY = node("X", kind="branch", condition="R.go", args={"p": "R.p"}, then="wash", otherwise="dry")


def test_an_arm_with_no_route_is_refused():
    scenario = small([READ, WASH_OR_DRY], {"read": on("r"), "wash": on("w"), "dry": on("d")}, "hr rw wh dh", p="X.p")
    (fault,) = scenario.plan("greedy").diagnostics
    assert fault.code == "arm_unplannable"
    assert fault.message.startswith("if X takes else, no route leads from R.p to X.p")


@pytest.mark.parametrize("planner", ["greedy", "cpsat"])
def test_a_step_keeps_to_the_modes_from_which_either_arm_can_be_reached(planner):
    processes = {"read": on("r", "q"), "wash": on("w"), "dry": on("d")}
    processes["read"]["modes"][1]["duration"] = 50
    plan = small([READ, WASH_OR_DRY], processes, "hr hq rw qw qd wh dh", p="X.p").plan(planner).plan
    assert [one["input_spots"] for one in plan["activities"] if one.get("process") == "read"] == [{"p": "q.s"}]


def test_a_job_that_has_begun_goes_on_when_a_route_is_lost():
    scenario = small([READ, WASH_OR_DRY], {"read": on("r"), "wash": on("w"), "dry": on("d")}, "hr rw wh dh rd", p="X.p")
    scenario = events.advance(scenario, scenario.plan("greedy").plan, 3)
    scenario.environment["transports"].pop()
    report = scenario.plan("greedy")
    assert report.ok and codes(report) == {"outcome_unprotected"}


def test_a_fold_that_draws_on_a_stock_that_nothing_refills_gets_a_warning():
    fold = node("X", "dose", kind="fold", carry={"p": "R.p"}, each={"x": "R.xs"})
    scenario = small(
        [READ, fold],
        {"read": on("r"), "dose": on("d", consumption={"d.dye": 1})},
        "hr rd dh rh",
        p="X.p",
    )
    scenario.environment["devices"][0]["resources"] = {"dye": {"capacity": 9}}
    scenario = replace(scenario, document=scenario.document | {"inventories": {"levels": {"d": {"dye": 9}}}})
    assert codes(scenario.plan("greedy")) == {"loop_stock_unchecked"}


@pytest.mark.parametrize("planner", ["greedy", "local", "cpsat", "mip"])
def test_a_plate_stays_on_its_spot_until_a_computation_has_decided(planner):
    """The read ends at 7, on either reader, and the computation at 37."""
    nodes = [READ, node("J", "judge", bind={"x": "R.x"}), WASH_OR_DRY | {"condition": {"from": "J.go"}}]
    processes = {"read": on("r", "q"), "wash": on("w"), "dry": on("d"), "judge": {"modes": [{"duration": 30}]}}
    plan = small(nodes, processes, "hr hq rq rw rd qw qd wh dh", p="X.p").plan(planner).plan
    moves = [one for one in plan["activities"] if one["kind"] == "transport" and one["from_spot"] != one["to_spot"]]
    assert [move["start"] for move in moves] == [0, 37, 44]


def test_a_plate_does_not_wait_for_a_reading_on_a_spot_that_the_other_plate_may_need():
    """Until `p` is known not to need the washer, `q` must not go there to wait for it."""
    nodes = [
        READ,
        node("X", kind="branch", condition="R.go", args={"p": "R.p"}, then="dry", otherwise="wash"),
        node("S", "read", state={"p": "X.p"}),
        node("W", "wash", state={"p": "inputs.q"}),
        node("Y", kind="branch", condition="S.go", args={"p": "W.p"}, then="dry"),
    ]
    routes = " ".join(a + b for a in "hirwd" for b in "hirwd" if a != b)
    scenario = small(
        nodes, {"read": on("r"), "wash": on("w"), "dry": on("d")}, routes, PLATE | {"q": "Plate"}, p="S.p", q="Y.p"
    )
    plan = scenario.plan("cpsat").plan
    decided = next(one["end"] for one in plan["activities"] if one.get("node") == ["R"])
    assert min(one["start"] for one in plan["activities"] if one.get("to_spot") == "w.s") >= decided


def test_a_reagent_plate_that_stays_on_its_spot_holds_no_plate_back(monkeypatch):
    """Each plate is fed from it in turn, and then goes round the washer and the reader until it is ready."""
    pair, plates = PLATE | {"q": "Plate"}, {"ps": "Array<Plate>", "q": "Plate"}
    day = [node("W", "wash", state={"p": "inputs.p"}), node("R", "read", state={"p": "W.p"})]
    feed = node("F", "feed", state={"p": "inputs.p", "q": "inputs.q"})
    days = node("L", "day", kind="do_while", carry={"p": "F.p"}, until="go", max_iterations=3)
    outputs = {"p": "collect", "q": "carry"}
    each = node("E", "one", kind="fold", each={"p": "inputs.ps"}, carry={"q": "inputs.q"}, outputs=outputs)
    written = workflow(
        composite(plates, plates, [each], ps="E.p", q="E.q"),
        feed=atomic(pair, pair),
        day=composite(PLATE, PLATE | {"go": "Bool"}, day, p="R.p", go="R.go"),
        one=composite(pair, pair, [feed, days], p="L.p", q="F.q"),
    )
    environment = culture(4, 3).environment
    environment["devices"][3]["spots"].append("reagent")
    spots = {
        "feed": {"p": "handler.deck", "q": "handler.reagent"},
        "wash": {"p": "incubator.*"},
        "read": {"p": "imager.stage"},
    }
    environment["processes"] = {
        name: {
            "modes": [
                {
                    "duration": 900 if name == "wash" else 60,
                    "devices": [own["p"].partition(".")[0]],
                    "device_access": name != "wash",
                    "input_spots": own,
                    "output_spots": own,
                }
            ]
        }
        for name, own in spots.items()
    }
    bound = {"ps": "hotel.s1..s3", "q": "hotel.s4"}
    scenario = Scenario(
        {None: written}, environment, {"interface": {"inputs": bound, "outputs": bound}, "activities": []}
    )
    safe = scenario.plan("greedy").makespan
    monkeypatch.setattr(Lowered, "is_safe", lambda *_: True)
    assert safe == scenario.plan("greedy").makespan


def test_a_deciding_step_that_is_over_with_no_reading_gets_a_warning():
    scenario = culture(1, 1)
    assert codes(events.advance(scenario, plan := scenario.plan("greedy").plan, 3759).plan("greedy")) == set()
    assert codes(events.advance(scenario, plan, 3760).plan("greedy")) == {"reading_missing"}
    skipped = {"x-skipped": [{"node": ["Each", 0, "Inspect"]}]}
    assert codes(culture(1, 1, **skipped).plan("greedy")) == {"reading_missing"}


def test_a_gap_may_name_a_step_that_is_not_assumed():
    gaps = {"x-gaps": [{"from": "Each/*/Inspect", "to": "Each/*/Passage/Split", "max": 60}]}
    assumed = {"x-assume": [{"node": "Each/*/Passage", "arm": "else"}]}
    assert codes(culture(1, 1, **gaps, **assumed).plan("greedy")) == set()
    gaps["x-gaps"][0]["to"] = "Each/*/Passage/Spilt"
    assert codes(culture(1, 1, **gaps, **assumed).plan("greedy")) == {"gap_matches_no_step"}
