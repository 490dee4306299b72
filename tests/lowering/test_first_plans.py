import copy

import pytest

from ofplang.schedule.diagnostics import Refused
from ofplang.schedule.model import FOREVER, Refill, Stage
from tests.lowering.building import (
    MANY,
    Case,
    lab,
    legs,
    mode,
    one_plate,
    refusal,
    round_trip,
    step,
    timetable,
    two_jobs,
    two_plates,
)
from tests.workflow.building import PLATE, composite, node, workflow


def test_each_plate_stands_together_from_arrival_to_delivery():
    case = Case(two_plates(), flow=MANY)
    assert case.outline() == [
        line
        for i in (0, 1)
        for line in [
            ("arrival", f"ps[{i}]"),
            ("step", f"Each/{i}/Wash"),
            ("step", f"Each/{i}/Dry"),
            ("delivery", f"ps[{i}]"),
        ]
    ]
    activities = case.problem.activities
    assert activities[2].modes is activities[6].modes
    assert [activity.untouched for activity in activities[:2]] == [True, False]
    assert [case.problem.objects[move.object] for move in case.problem.moves] == ["ps[0]"] * 3 + ["ps[1]"] * 3
    assert case.lowered.previous is None


def test_a_plan_is_written_as_the_format_says():
    plan = Case(one_plate()).render(outcome="optimal", bound=(30,), meta={"planner": "mine"}).plan
    assert timetable(plan) == [
        "0-2 hotel.a>washer.stage", "2-12 Wash", "12-14 washer.stage>dryer.s1", "14-34 Dry", "34-36 dryer.s1>hotel.a",
    ]  # fmt: skip
    assert plan.pop("activities")[:2] == [
        {
            "kind": "transport", "start": 0, "end": 2, "from_spot": "hotel.a", "to_spot": "washer.stage",
            "transporter": "arm", "x-object": "p",
            "arc": {"from": {"node": [], "port": "p"}, "to": {"node": ["Wash"], "port": "p"}},
        },
        {
            "kind": "processing", "start": 2, "end": 12, "process": "wash", "mode": "only", "node": ["Wash"],
            "devices": ["washer"], "input_spots": {"p": "washer.stage"}, "output_spots": {"p": "washer.stage"},
        },
    ]  # fmt: skip
    assert plan == {
        "time": {"unit": "second"},
        "interface": round_trip("hotel.a"),
        "outcome": "optimal",
        "objective": {"kind": "makespan", "value": 36},
        "meta": {"planner": "mine", "bound": 30},
    }


def test_an_unbound_output_may_stay_or_make_one_move():
    case = Case(one_plate(interface={"inputs": {"p": "hotel.a"}}))
    assert case.spots(case.problem.activities[-1].modes) == ["dryer.s1", "dryer.s2", "hotel.a", "hotel.b", "hotel.c"]
    assert case.warnings["interface_output_unbound"].path == "interface"
    hand_off = legs(case.plan())[-1]
    assert (hand_off["from_spot"], hand_off["to_spot"], "transporter" in hand_off) == ("dryer.s1", "dryer.s1", False)


def test_with_no_interface_the_warning_points_into_the_workflow():
    flow = workflow(composite({}, PLATE, [node("Fetch", "fetch", bind={"x": 1.0})], p="Fetch.p"))
    environment = lab()
    environment["processes"]["fetch"] = {"modes": [mode("only", "hotel.a", 1, input_spots={})]}
    warning = Case({"activities": []}, environment, flow).warnings["interface_output_unbound"]
    assert (warning.file, warning.path) == ("flow.yaml", "processes.main.outputs.p")


def test_an_unbound_object_returned_untouched_stays_where_it_came_in():
    flow = workflow(composite(PLATE, PLATE, [], p="inputs.p"))
    case = Case(one_plate(interface={"inputs": {"p": "hotel.b"}}), flow=flow)
    assert case.spots(case.problem.activities[-1].modes) == ["hotel.b"]
    assert not case.warnings


def test_a_refill_fills_every_stock_and_one_that_adds_nothing_is_dropped():
    case = Case(one_plate(inventories={"levels": {"washer": {"buffer": 3, "soap": 1}}}), lab(buffer=True))
    assert [(stock.name, stock.level) for stock in case.problem.stocks] == [("washer.buffer", 3)]
    ((washer, operator, _),) = case.problem.refill_options
    plan = case.plan(case.serial(refills=[Refill(washer, operator, 5, 10), Refill(washer, operator, 0, 5)]))
    assert timetable(plan)[:2] == ["0-5 replenishment_0", "10-12 hotel.a>washer.stage"]
    assert plan["activities"][0]["amounts"] == {"buffer": 7, "soap": 4}
    assert plan["objective"] == {"kind": ["makespan", "replenishment_count"], "value": [46, 1]}


def test_ignored_stocks_leave_no_trace_but_the_echo():
    inventories = {"levels": {"nowhere": {"buffer": 99}}}
    case = Case(one_plate(inventories=inventories), lab(buffer=True), ignore_resources=True)
    plan = case.plan()
    assert case.problem.stocks == case.problem.refill_options == ()
    assert "consumption" not in step(plan, "Wash")
    assert (plan["inventories"], list(case.warnings)) == (inventories, ["resources_ignored"])


@pytest.mark.parametrize(
    ("document", "stages"),
    [
        (one_plate(), ["makespan"]),
        (one_plate(objective={"kind": "replenishment_count"}), ["makespan"]),
        (one_plate(objective={"kind": ["replenishment_count", "completion_time_sum"]}), ["completion_time_sum"]),
        (two_jobs(), ["completion_time_sum", "makespan"]),
    ],
)
def test_the_objective_has_the_stages_that_can_matter(document, stages):
    assert Case(document).problem.objective == tuple(map(Stage, stages))


def test_an_occupied_spot_is_busy_for_good():
    case = Case(one_plate(now=5, occupied=[{"spot": "hotel.b", "since": 0}, {"spot": "hotel.c", "since": 9}]))
    assert case.busy() == {"hotel.b": ((5, FOREVER),), "hotel.c": ((9, FOREVER),)}
    assert "`occupied`" in case.problem.spots[1].held_by


def without(environment, origin, destination):
    rows = environment["transports"]
    rows[:] = [row for row in rows if not (row["from"].startswith(origin) and row["to"].startswith(destination))]
    return environment


def test_a_missing_route_is_said_once_with_the_row_to_add():
    error = refusal(two_plates(), without(lab(), "washer", "dryer"), MANY)
    assert (error.code, error.path) == ("arc_unreachable", "transports")
    assert error.message == (
        "no route takes ps[0] from washer.stage, where Each/0/Wash leaves it, to dryer.s1 or dryer.s2, where "
        "Each/0/Dry needs it: add a row such as `{transporter: arm, from: washer.stage, to: dryer.s1, "
        "duration: ...}` to `transports` (and 1 more like it)"
    )


def test_a_missing_route_says_how_many_legs_would_do():
    document = one_plate(interface={"inputs": {"p": "dryer.s1"}, "outputs": {"p": "hotel.a"}})
    assert "--max-transport-legs 2 would" in refusal(document).message
    assert Case(document, max_transport_legs=2).outline()[1] == ("relay", "p")


def test_a_stock_that_cannot_last_is_named_beside_a_missing_route():
    environment = without(lab(buffer=True), "washer", "dryer") | {"replenishments": []}
    with pytest.raises(Refused) as refused:
        Case(one_plate(inventories={"levels": {}}), environment)
    assert [found.code for found in refused.value.diagnostics] == ["arc_unreachable", "stock_cannot_last"]


@pytest.mark.parametrize(
    ("process", "change", "code", "words"),
    [
        ("wash", {"input_spots": {}}, "mode_ports_incomplete", "no spot for p: add it under `input_spots`"),
        ("read", {"output_spots": {"p": "dryer.s1", "xss": "dryer.s2"}}, "unknown_process_port", "did you mean 'xs'"),
        ("read", {"input_spots": {"p": "dryer.s1", "x": "dryer.s2"}}, "wrong_port_direction", "under `output_spots`"),
        ("read", {"output_spots": {"p": "dryer.s1", "x": "dryer.s2"}}, "pure_data_port_mapped", "remove it"),
    ],
)
def test_a_mode_must_fit_the_ports_of_its_process(process, change, code, words):
    environment = lab()
    environment["processes"][process] = {"modes": [mode(id, "dryer.s1", 5, **copy.deepcopy(change)) for id in "ab"]}
    flow = workflow(composite(PLATE, PLATE, [node("Only", process, state={"p": "inputs.p"})], p="Only.p"))
    error = refusal(two_jobs(), environment, flow)
    assert (error.code, words in error.message) == (code, True)
    assert error.path.startswith(f"processes.{process}.modes[0]")


def test_a_process_with_no_modes_gets_a_guess():
    environment = lab()
    environment["processes"]["wsah"] = environment["processes"].pop("wash")
    error = refusal(two_jobs(), environment)
    assert (error.code, error.message.endswith("did you mean 'wsah'?")) == ("no_capability", True)


@pytest.mark.parametrize(
    ("sections", "code", "path", "words"),
    [
        ({"time": {"unit": "minute"}}, "time_unit_mismatch", "time.unit", "'second'"),
        (
            {"interface": {"inputs": {"ps": ["hotel.a", "hotel.bb"]}}},
            "unknown_spot",
            "interface.inputs.ps[1]",
            "'hotel.b'",
        ),
        (
            {"interface": {"inputs": {"ps": ["hotle.a", "hotle.b"]}}},
            "unknown_device",
            "interface.inputs.ps[0]",
            "1 more",
        ),
        (
            {"interface": {"inputs": {"ps": ["hotel.a"] * 2}}},
            "interface_duplicate_spot",
            "interface.inputs.ps[1]",
            "ps[0]",
        ),
        ({"occupied": [{"spot": "dryer.s3", "since": 0}]}, "unknown_spot", "occupied[0].spot", "dryer.s3"),
        ({"inventories": {"levels": {"washr": {}}}}, "unknown_device", "inventories.levels.washr", "'washer'"),
        (
            {"inventories": {"levels": {"washer": {"bufer": 1}}}},
            "unknown_resource",
            "inventories.levels.washer.bufer",
            "buffer",
        ),
        (
            {"inventories": {"levels": {"washer": {"soap": 6}}}},
            "inventory_exceeds_capacity",
            "inventories.levels.washer.soap",
            "5",
        ),
        ({"inventories": {"levels": {}, "at": 1}}, "inventory_moment_in_future", "inventories.at", "`now`"),
    ],
)
def test_a_document_must_fit_the_environment(sections, code, path, words):
    error = refusal(two_plates(inventories={"levels": {}}) | sections, lab(buffer=True), MANY)
    assert (error.code, error.path, words in error.message) == (code, path, True)


def test_missing_levels_are_asked_for_by_example():
    error = refusal(one_plate(), lab(buffer=True))
    assert error.code == "missing_inventories"
    assert "`inventories: {levels: {washer: {buffer: 10}}}`" in error.message


def test_a_flood_of_different_faults_is_cut_short():
    with pytest.raises(Refused) as refused:
        Case(one_plate(occupied=[{"spot": f"shelf{i}.a", "since": 0} for i in range(500)]))
    assert len(refused.value.diagnostics) == 20
    assert refused.value.diagnostics[-1].message.endswith("(and 480 more like it)")


def test_a_plan_repeats_its_clock_and_the_working_hours():
    environment = lab()
    environment["replenishers"][0]["x-hours"] = ["Mon-Fri 08:00-17:00"]
    clock = {"x-start": "2027-01-04 08:00", "x-zone": "Europe/Berlin"}
    plan = Case(one_plate(time={"unit": "second"}) | clock, environment).plan()
    assert plan.items() >= clock.items()
    assert plan["meta"]["hours"] == {"operator": ["Mon-Fri 08:00-17:00"]}
