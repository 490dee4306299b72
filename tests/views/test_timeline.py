"""What is read from a plan: plates, waits, finishes, use and missed limits."""

import copy

import pytest

from ofplang.schedule.diagnostics import Refused
from ofplang.schedule.views import summarize
from ofplang.schedule.views.clock import Clock
from ofplang.schedule.views.timeline import read_timeline
from tests.views.plans import assay, move, one_plate, plan, step, troubled


def paths(document):
    """The steps that each plate goes through."""
    return {
        plate.title: [stop.activity.node for stop in plate.path if stop.activity.kind == "processing"]
        for plate in read_timeline(document).plates
    }


def waits(document):
    return [(wait["plate"], wait["node"], wait["spot"], wait["waited"]) for wait in summarize(document)["waits"]]


@pytest.mark.parametrize(
    ("unit", "ticks", "text"),
    [
        ("second", 0, "0"),
        ("second", 5400, "1h 30m"),
        ("Seconds", 7230, "2h 0m 30s"),
        ("s", 180_000, "50h"),
        ("min", 95, "1h 35m"),
        ("hour", 30, "30h"),
        ("ms", 61_500, "1m 1s 500ms"),
        ("day", 3, "3d"),
        ("tick", 5400, "5400"),
        (None, 61, "61"),
    ],
)
def test_times_read_in_hours_and_minutes(unit, ticks, text):
    assert Clock.of(unit).text(ticks) == text


def test_plates_are_followed_by_port_name_and_listed_by_number():
    found = paths(assay(11))
    assert list(found) == [f"plates[{index}]" for index in range(11)]
    assert found["plates[10]"] == ["Each/10/Fill", "Each/10/Rest", "Each/10/Read"]


def swap(names_in=(None, None), names_out=(None, None)):
    """Two plates meet in a step whose ports `a` and `b` change bays."""
    spots = {"input_spots": {"a": "deck.s1", "b": "deck.s2"}, "output_spots": {"a": "deck.s2", "b": "deck.s1"}}
    legs = [
        move("left", "Mix.a", 0, 1, "hotel.s1", "deck.s1"),
        move("right", "Mix.b", 1, 2, "hotel.s2", "deck.s2"),
        move("Mix.a", "A.plate", 3, 4, "deck.s2", "one.s"),
        move("Mix.b", "B.plate", 4, 5, "deck.s1", "two.s"),
    ]
    names = [*names_in, *names_out]
    legs = [leg | {"x-object": name} if name else leg for leg, name in zip(legs, names, strict=True)]
    return plan(*legs, step("Mix", 2, 3, devices=["deck"], **spots), step("A", 4, 5, "one.s"), step("B", 5, 6, "two.s"))


def test_a_port_name_counts_for_more_than_a_spot():
    assert paths(swap()) == {"left": ["Mix", "A"], "right": ["Mix", "B"]}


def test_a_stated_name_counts_for_more_than_a_port_name():
    assert paths(swap(("p", "q"), ("q", "p"))) == {"p": ["Mix", "B"], "q": ["Mix", "A"]}


def test_a_plate_with_a_new_name_is_a_new_plate():
    assert paths(swap(("p", "q"), ("p", "made"))) == {"made": ["Mix", "B"], "p": ["Mix", "A"], "q": ["Mix"]}


def test_ports_of_different_names_on_one_spot_carry_one_plate():
    seal = step("Seal", 1, 2, input_spots={"open": "sealer.s"}, output_spots={"shut": "sealer.s"})
    document = plan(
        move("sample", "Seal.open", 0, 1, "hotel.s1", "sealer.s"),
        seal,
        move("Seal.shut", "Read.plate", 2, 3, "sealer.s", "reader.s"),
        step("Read", 3, 4, "reader.s"),
    )
    assert paths(document) == {"sample": ["Seal", "Read"]}


def test_a_plate_that_a_step_makes_is_named_for_it():
    document = plan(
        step("Each/3/Fetch", 0, 1, output_spots={"plate": "store.s"}),
        move("Each/3/Fetch.plate", "Each/3/Read.plate", 1, 2, "store.s", "reader.s"),
        step("Each/3/Read", 2, 3, "reader.s"),
    )
    assert paths(document) == {"Each/3/Fetch.plate": ["Each/3/Fetch", "Each/3/Read"]}


def test_steps_that_do_not_echo_their_mode_are_placed_by_their_moves():
    echoes = ("devices", "input_spots", "output_spots")
    bare = [{key: value for key, value in entry.items() if key not in echoes} for entry in one_plate()]
    assert summarize(plan(*bare)) == summarize(plan(*one_plate()))


def test_the_order_of_the_entries_does_not_matter_and_the_plan_is_not_changed():
    document = troubled()
    backwards = document | {"activities": document["activities"][::-1]}
    untouched = copy.deepcopy(document)
    assert summarize(backwards) == summarize(document)
    assert document == untouched


def test_a_stay_adds_the_wait_before_a_step_to_the_wait_after():
    assert waits(plan(*one_plate())) == [("sample", "Heat", "oven.rack", 320)]


def test_a_plate_waits_at_a_relay():
    first = move("sample", "Read.plate", 0, 10, "hotel.s1", "hatch.s", seq=0)
    relay = {"kind": "relay", "start": 10, "end": 10, "spot": "hatch.s", "seq": 1, "arc": first["arc"]}
    second = move("sample", "Read.plate", 50, 60, "hatch.s", "reader.s", seq=2)
    assert waits(plan(first, relay, second, step("Read", 60, 70, "reader.s"))) == [("sample", None, "hatch.s", 40)]


@pytest.mark.parametrize(
    ("entries", "last", "waited"),
    [(1, "completed", 1990), (2, "completed", 1390), (2, "running", 20), (5, "completed", 320)],
)
def test_in_a_status_an_idle_plate_waits_until_now_unless_it_is_delivered(entries, last, waited):
    history = [entry | {"status": "completed"} for entry in one_plate()[:entries]]
    history[-1]["status"] = last
    assert [wait[-1] for wait in waits(plan(*history, now=2000))] == [waited]


@pytest.mark.parametrize(
    ("entries", "state", "finish"), [(2, "running", None), (3, "running", None), (5, "done", 1000)]
)
def test_a_status_that_leaves_out_pending_work_does_not_pass_for_finished(entries, state, finish):
    (job,) = summarize(plan(*(entry | {"status": "completed"} for entry in one_plate()[:entries]), now=2000))["jobs"]
    assert (job["state"], job["finish"]) == (state, finish)


def test_a_stopped_job_leaves_its_plate_where_it_failed():
    holds = read_timeline(troubled()).holds
    assert [(hold.spot, hold.since, hold.plate and hold.plate.title) for hold in holds] == [
        ("sealer.stage", 300, None),
        ("shaker.stage", 500, "bad: tube"),
    ]


@pytest.mark.parametrize(("outputs", "finish"), [({}, 1000), ({"sample": "shelf.s"}, 1510)])
def test_an_unbound_output_that_is_moved_aside_does_not_delay_its_job(outputs, finish):
    history = [entry | {"status": "completed"} for entry in one_plate()]
    aside = move("Read.plate", "sample", 1500, 1510, "hotel.s1", "shelf.s", seq=2)
    summary = summarize(plan(*history, aside, now=1200, interface={"outputs": outputs}))
    assert (summary["jobs"][0]["finish"], summary["makespan"]) == (finish, 1510)


def test_a_device_that_only_holds_plates_is_judged_by_its_bays():
    """Eight plates end at 4200 + 2260. Each takes a bay for 1840, and the incubator itself for two moves of 20."""
    summary = summarize(assay(8))
    machines = {machine["id"]: machine for machine in summary["machines"]}
    assert summary["bottleneck"] == "incubator"
    assert (machines["incubator"]["busy"], machines["incubator"]["bays"]) == (8 * 40, 4)
    assert machines["incubator"]["use"] == pytest.approx(8 * 1840 / (4 * 6460), abs=1e-4)
    assert machines["arm"] | {"use": None} == {
        "id": "arm",
        "role": "arm",
        "busy": 8 * 80,
        "holding": 0,
        "bays": 0,
        "use": None,
    }


def test_work_that_overlaps_in_a_log_is_counted_once():
    summary = summarize(plan(step("A", 0, 60, "oven.s"), step("B", 40, 100, "oven.s")))
    assert [(machine["busy"], machine["use"]) for machine in summary["machines"]] == [(100, 1)]


@pytest.mark.parametrize(
    ("objective", "meta", "gap"),
    [
        ({"kind": "makespan", "value": 1000}, {"bound": 900}, 0.1),
        ({"kind": ["completion_time_sum", "makespan"], "value": [2000, 1000]}, {"bound": [1500, 0]}, 0.25),
        ({"kind": ["makespan", "replenishment_count"], "value": [1000, 2]}, {"bound": [1000, 1]}, 0.5),
        ({"kind": ["makespan"], "value": 1000}, {"bound": 1000}, 0),
        ({"kind": "makespan", "value": 1000}, {}, None),
        ({"kind": "makespan", "value": 1000}, {"bound": "tight"}, None),
        ({"kind": "makespan", "value": 1000}, "by hand", None),
        ({"kind": "makespan"}, {"bound": 900}, None),
    ],
)
def test_the_gap_needs_a_bound(objective, meta, gap):
    assert summarize(plan(*one_plate(), objective=objective, meta=meta))["gap"] == gap


@pytest.mark.parametrize(("limit", "deadline", "kinds"), [(320, 1000, []), (319, 998, ["deadline", "max_wait"])])
def test_a_limit_that_is_just_met_is_not_missed(limit, deadline, kinds):
    summary = summarize(plan(*one_plate(x_max_wait=limit), x_deadline=deadline))
    assert [miss["kind"] for miss in summary["limits_missed"]] == kinds


def test_a_miss_that_the_planner_recorded_is_listed_once():
    recorded = [
        {"kind": "max_wait", "object": "sample", "node": ["Heat"], "limit": 60, "actual": 320},
        {"kind": "gap", "object": "sample", "node": "Read", "limit": 300, "actual": 310},
        {"kind": "deadline", "limit": 900, "actual": 1000},
        "another tool's remark",
    ]
    summary = summarize(plan(*one_plate(x_max_wait=60), x_deadline=900, meta={"limits_missed": recorded}))
    assert [(miss["kind"], miss["node"], miss["actual"]) for miss in summary["limits_missed"]] == [
        ("max_wait", "Heat", 320),
        ("deadline", None, 1000),
        ("gap", "Read", 310),
    ]


def test_a_misspelt_key_is_refused_rather_than_drawn_wrong():
    with pytest.raises(Refused, match="unknown_key"):
        summarize(plan(step("A", 0, 1, stauts="failed")))
