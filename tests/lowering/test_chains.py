from itertools import pairwise, permutations

from hypothesis import given, settings
from hypothesis import strategies as st

from ofplang.schedule.documents import read_environment
from ofplang.schedule.lowering.future.capabilities import Capabilities
from ofplang.schedule.lowering.future.chains import Chains
from ofplang.schedule.lowering.lab import Lab
from ofplang.schedule.model import Mode
from tests.lowering.building import Case, at, lab, one_plate, row, timetable

SPOTS = range(6)
ENDS = st.lists(st.sampled_from(SPOTS), min_size=1, max_size=3)


def shortest_paths(edges, origin, destination, most):
    if origin == destination:
        return [(origin, origin)]
    others = [spot for spot in SPOTS if spot not in (origin, destination)]
    for stops in range(most):
        paths = [(origin, *via, destination) for via in permutations(others, stops)]
        if found := [path for path in paths if edges.issuperset(pairwise(path))]:
            return found
    return []


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sets(st.sampled_from(list(permutations(SPOTS, 2))), min_size=5, max_size=14), ENDS, ENDS, st.integers(1, 4))
def test_a_chain_allows_each_fewest_move_path_once_and_no_other(edges, origins, destinations, most):
    devices = [{"id": "d", "spots": [f"s{spot}" for spot in SPOTS]}]
    rows = [row(f"d.s{a}", f"d.s{b}") for a, b in sorted(edges)]
    written = lab() | {"devices": devices, "transports": rows, "replenishments": [], "processes": {}}
    numbered = Lab(read_environment(written))
    source, target = (tuple(Mode(1, (), (spot,), (spot,)) for spot in ends) for ends in (origins, destinations))
    chain = Chains(numbered, Capabilities(numbered, {}, ()), most).between(source, 0, target, 0)
    wanted = [path for a in origins for b in destinations for path in shortest_paths(edges, a, b, most)]
    assert (chain is None) == (not wanted)
    if chain is None:
        return
    walks = [(index, (spot,)) for index, spot in enumerate(origins)]
    for modes, pairs in zip([*(relay.modes for relay in chain.relays), target], chain.pairs, strict=True):
        steps = [
            (last, index, (*path, mode.inputs[0]))
            for last, path in walks
            for index, mode in enumerate(modes)
            if path[-1] == mode.inputs[0] or (path[-1], mode.inputs[0]) in edges
        ]
        walks = [(index, path) for last, index, path in steps if pairs is None or (last, index) in pairs]
        assert pairs is None or len(walks) < len(steps)
    length = max(map(len, wanted))
    assert sorted(path for _, path in walks) == sorted(path + path[-1:] * (length - len(path)) for path in wanted)


def by_way_of_bay_one():
    """Bay 2 of the dryer is reached only through bay 1."""
    environment = lab()
    environment["transports"].remove(row("washer.stage", "dryer.s2"))
    return environment


def test_legs_and_relays_are_numbered_and_padding_is_folded_away():
    case = Case(one_plate(), by_way_of_bay_one(), max_transport_legs=2)
    assert [move.folds for move in case.problem.moves] == [False, False, True, False]
    assert timetable(case.plan())[2:4] == ["12-14 washer.stage>dryer.s1", "14-34 Dry"]
    assert timetable(case.plan(the_long_way(case)))[2:6] == [
        "12-14 washer.stage>dryer.s1 #0", "14-14 dryer.s1 #1", "14-16 dryer.s1>dryer.s2 #2", "16-46 Dry",
    ]  # fmt: skip


def the_long_way(case):
    (going_on,) = [relay for relay, dry in case.problem.moves[2].pairs if dry == 1]
    return case.serial(modes={"Dry": 1, 2: going_on})


def test_a_chain_is_read_back_at_every_moment():
    first = Case(one_plate(), by_way_of_bay_one(), max_transport_legs=2)
    for schedule in (first.serial(), the_long_way(first)):
        plan = first.plan(schedule)
        for now in range(plan["objective"]["value"] - 1):
            status = at(now, plan)
            case = Case(status, by_way_of_bay_one(), max_transport_legs=2)
            again = case.plan(case.lowered.previous)
            assert [line for line in timetable(again) if " #1" not in line] == [
                line for line in timetable(status) if " #1" not in line
            ]
