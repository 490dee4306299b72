"""Each change gives the laboratory that a person would have written by hand."""

import pytest

from ofplang.schedule import JobInput
from ofplang.schedule.api.case import read_case
from ofplang.schedule.documents import read_document, read_environment
from ofplang.schedule.lowering import Settings
from ofplang.schedule.sweeping.changes import variant as limits
from ofplang.schedule.sweeping.changes.variant import CannotChange, Variant
from ofplang.schedule.sweeping.parameters import make_changes, read_combinations
from tests.api import lab
from tests.workflow.building import PLATE, PLATES, composite, node


def workcell(readers=("reader",), arms=("arm",), people=("tech",), bays=("b1", "b2")):
    def on(device, duration, **more):
        spots = {"input_spots": {"p": f"{device}.*"}, "output_spots": {"p": f"{device}.*"}}
        return {"devices": [device], "duration": duration, **spots, **more}

    rules = {"resources": {"lamp": {"capacity": 9}}, "x-recovery": 3, "x-changeovers": [{"duration": 7}]}
    positions = {"hotel": 0, "washer": 4, "rack": 9} | dict.fromkeys(readers, 6)
    pair = {"devices": ["washer"], "duration": 8, "input_spots": {"a": "washer.*", "b": "washer.*"}}
    return {
        "time": {"unit": "second"},
        "devices": [
            {"id": "hotel", "spots": "s0..s4"},
            {"id": "washer", "spots": list(bays)},
            *({"id": reader, "spots": ["s0"], **rules} for reader in readers),
            {"id": "rack", "spots": "s0..s4"},
        ],
        "transporters": [{"id": arm, "x-rail": {"handling": 2, "positions": positions}} for arm in arms],
        "replenishers": [{"id": person, "x-hours": ["Mon-Fri 08:00-17:00"]} for person in people],
        "replenishments": [{"replenisher": p, "device": r, "duration": 5} for p in people for r in readers],
        "x-routes": [{"transporter": list(arms), "from": "washer", "to": "washer", "duration": 1}] * (len(bays) > 1),
        "processes": {
            "wash": {"x-batch": 2, "x-attended": {"by": list(people)}, "modes": [on("washer", 10, id="quick")]},
            "read": {"x-state": "on", "modes": [on(r, 20, consumption={f"{r}.lamp": 1}) for r in readers]},
            "mix": {"modes": [pair]},
        },
    }


def changed(vary, environment=None, document=None, jobs=None):
    jobs = jobs or [JobInput(None, lab.workflow())]
    case = read_case(jobs, environment or workcell(), document or lab.document(2), Settings())
    [combination] = read_combinations({name: [value] for name, value in vary.items()}, case)
    variant = Variant(case.environment.plain, case.document.plain)
    make_changes(variant, combination)
    return read_environment(variant.lab), read_document(variant.document).plain


def facts(environment):
    """All that it says, but for orders, the names of modes, and routes between readers."""
    modes = {
        name: sorted(repr(mode._replace(id="", path=(), batch_group=None)) for mode in modes)
        for name, modes in environment.processes.items()
    }
    routes = {way for way in environment.transports if not way.origin[:6] == way.destination[:6] == "reader"}
    machines = environment.devices, environment.transporters, environment.replenishers
    rules = environment.capacities, environment.recoveries, environment.changeovers, environment.hours
    return modes, routes, machines, environment.spots, set(environment.replenishments), environment.travel, rules


@pytest.mark.parametrize(
    ("vary", "by_hand"),
    [
        ({"reader": 1, "washer.bays": 2, "plates": 2, "read.duration": "100%"}, {}),
        ({"reader": 3}, {"readers": ["reader", "reader_2", "reader_3"]}),
        ({"arm": 2}, {"arms": ["arm", "arm_2"]}),
        ({"tech": 2}, {"people": ["tech", "tech_2"]}),
        ({"washer.bays": 5}, {"bays": ["b1", "b2", "b2_2", "b2_3", "b2_4"]}),
        (
            {"arm": 2, "tech": 2, "reader": 2, "washer.bays": 3},
            {
                "readers": ["reader", "reader_2"],
                "arms": ["arm", "arm_2"],
                "people": ["tech", "tech_2"],
                "bays": ["b1", "b2", "b2_2"],
            },
        ),
    ],
)
def test_more_of_a_thing(vary, by_hand):
    assert facts(changed(vary)[0]) == facts(read_environment(workcell(**by_hand)))


def test_fewer_of_a_thing():
    large = workcell(["reader", "reader_old"], ["arm", "arm_old"], ["tech", "student"], ["b1", "b2", "b3"])
    smaller, _ = changed({"reader_old": 0, "arm_old": 0, "student": 0, "washer.bays": 2}, large)
    assert facts(smaller) == facts(read_environment(workcell()))


def test_a_copy_takes_a_name_that_is_free():
    environment, _ = changed({"reader": 2}, workcell(["reader", "reader_2"]))
    assert environment.devices == ("hotel", "washer", "reader", "reader_3", "reader_2", "rack")


def test_copies_are_joined_only_where_the_bays_of_the_original_are():
    environment, _ = changed({"washer": 2})
    joining = {way[1:] for way in environment.transports if way.origin[:7] == "washer." and "_2" in way.destination}
    assert joining == {("washer.b1", "washer_2.b2", 1), ("washer.b2", "washer_2.b1", 1)}


def test_further_bays_share_a_batch_and_a_copy_does_not():
    environment, _ = changed({"washer.bays": 3, "washer": 2})
    groups = [mode.batch_group for mode in environment.processes["wash"]]
    assert sorted(map(groups.count, set(groups))) == [3, 3]


def test_a_copy_has_the_levels_the_state_and_the_routine_of_the_original_but_not_its_breakdown():
    daily, once = {"start": 0, "end": 5, "every": 100}, {"start": 7}
    stated = {
        "inventories": {"levels": {"reader": {"lamp": 4}}},
        "x-states": {"reader": "on"},
        "x-downtime": [{"machine": "reader", **daily}, {"machine": "reader", **once}],
    }
    _, document = changed({"reader": 2}, document=lab.document() | stated)
    assert document["inventories"]["levels"] == {"reader": {"lamp": 4}, "reader_2": {"lamp": 4}}
    assert document["x-states"] == {"reader": "on", "reader_2": "on"}
    assert [down for down in document["x-downtime"] if down["machine"] == "reader_2"] == [
        {"machine": "reader_2", **daily}
    ]


@pytest.mark.parametrize(
    ("name", "value", "wash", "mix"),
    [
        ("wash.duration", "1m", 60, 8),
        ("wash.quick.duration", "50%", 5, 8),
        ("mix.0.duration", 3, 10, 3),
        ("washer.duration", "1%", 1, 1),
    ],
)
def test_the_duration_of_steps(name, value, wash, mix):
    processes = changed({name: value})[0].processes
    assert [{mode.duration for mode in processes[process]} for process in ("wash", "mix")] == [{wash}, {mix}]


@pytest.mark.parametrize(("value", "move", "travel"), [("50%", 3, 2), (30, 30, 4)])
def test_only_a_percentage_changes_an_arms_empty_travel(value, move, travel):
    environment, _ = changed({"arm.duration": value})
    assert ("arm", "hotel.s0", "washer.b1", move) in environment.transports
    assert environment.travel["arm"]["hotel", "washer"] == travel


def test_the_duration_of_refills():
    assert changed({"tech.duration": 50})[0].replenishments == (("tech", "reader", 50),)


def test_bays_that_the_document_names_are_kept():
    document = {"interface": lab.interface(3, 4), "activities": []}
    environment, _ = changed({"hotel.bays": 3}, document=document)
    assert [spot for spot in environment.spots if "hotel" in spot] == ["hotel.s0", "hotel.s3", "hotel.s4"]


@pytest.mark.parametrize(("plates", "volumes"), [(1, [1.0]), (3, [1.0, 2.0, 2.0])])
def test_a_value_for_each_plate_changes_with_the_plates_and_barcodes_go(plates, volumes):
    workflow = lab.workflow()
    workflow["processes"]["main"]["inputs"] = workflow["processes"]["main"]["inputs"] | {"ul": {"type": "Array<Float>"}}
    stated = lab.document(2) | {"x-values": {"ul": [1.0, 2.0]}, "x-barcodes": {"ps": ["A", "B"]}}
    _, document = changed({"plates": plates}, document=stated, jobs=[JobInput(None, workflow)])
    assert (document["x-values"], "x-barcodes" in document) == ({"ul": volumes}, False)


def test_further_plates_stand_on_free_bays_and_then_on_copies():
    document = lab.document(2) | {"occupied": [{"spot": "hotel.s2", "since": 0}]}
    interface = changed({"plates": 5, "hotel": 2}, document=document)[1]["interface"]
    assert interface["inputs"]["ps"] == ["hotel.s0", "hotel.s1", "hotel.s3", "hotel.s4", "hotel_2.s0"]
    assert interface["outputs"]["ps"] == [f"rack.s{bay}" for bay in range(5)]


def test_a_further_plate_of_a_job_avoids_the_others_and_comes_back_to_its_bay():
    document = lab.roster("a", "b")
    document["jobs"][0]["interface"]["outputs"]["ps"] = ["hotel.s0"]
    jobs = [JobInput(name, lab.workflow()) for name in "ab"]
    a, b = changed({"a.plates": 2}, document=document, jobs=jobs)[1]["jobs"]
    assert a["interface"]["inputs"] == a["interface"]["outputs"] == {"ps": ["hotel.s0", "hotel.s2"]}
    assert b == document["jobs"][1]


def test_what_names_a_plate_goes_with_it():
    kept = [{"from": "Each/*/Wash", "to": "Each/*/Read", "max": 9}, {"to": "Each/1/Read", "min": 5}]
    gaps = [*kept, {"from": "Each/2/Read", "to": "Each/0/Read"}]
    stated = {"x-gaps": gaps, "x-skipped": [{"node": ["Each", 2, "Wash"]}]}
    _, document = changed({"plates": 2}, document=lab.document(3) | stated)
    assert (document["interface"], document["x-gaps"], document["x-skipped"]) == (lab.interface(0, 1), kept, [])


@pytest.mark.parametrize(("plates", "counts"), [(1, [4]), (4, [4, 2, 2, 2])])
def test_a_further_plate_is_decided_like_the_last(plates, counts):
    """The washes of a plate are numbered too, and are not taken for plates."""
    flagged = PLATE | {"go": "Bool"}
    rounds = {"carry": {"p": "inputs.p"}, "bind": {"go": "inputs.go"}, "until": "go", "max_iterations": 9}
    each = node("Each", "assay", kind="map", each={"p": "inputs.ps", "go": "inputs.gos"})
    workflow = lab.workflow()
    workflow["processes"] |= {
        "round": composite(flagged, flagged, [node("W", "wash", state={"p": "inputs.p"})], p="W.p", go="inputs.go"),
        "assay": composite(flagged, PLATE, [node("Wash", "round", kind="do_while", **rounds)], p="Wash.p"),
        "main": composite(PLATES | {"gos": "Array<Bool>"}, PLATES, [each], ps="Each.p"),
    }

    def loops(counts):
        return [{"node": ["Each", plate, "Wash"], "count": n, "ended": True} for plate, n in enumerate(counts)]

    gaps = [{"to": "Each/0/Wash/3/W", "min": 1}]
    document = lab.document(2) | {"expansion": {"loops": loops([4, 2])}, "x-gaps": gaps}
    _, document = changed({"plates": plates}, document=document, jobs=[JobInput(None, workflow)])
    assert (document["expansion"]["loops"], document["x-gaps"]) == (loops(counts), gaps)


@pytest.mark.parametrize(
    ("vary", "reason"),
    [
        ({"plates": 6}, "hotel has too few free bays for so many plates; vary hotel.bays too"),
        ({"hotel.bays": 1}, "the document needs 2 bays of hotel"),
        ({"rack": 0}, "rack cannot be taken away, as the document names rack.s0 and rack.s1"),
        ({"hotel.bays": 1000}, "the laboratory would have more than 200 routes"),
    ],
)
def test_changes_that_cannot_be_made(vary, reason, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROUTES", 200)
    with pytest.raises(CannotChange, match=reason):
        changed(vary)
