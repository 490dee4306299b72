"""Lengths, arms and loops: what literals decide, and what `expansion` has to say."""

import pytest

from tests.workflow.building import PLATE, PLATES, atomic, codes, composite, expanded, node, refusal, steps, workflow

ONE = {"p": "hotel.a"}
FLAGGED = PLATE | {"go": "Bool"}
CHOICE = composite(
    FLAGGED, PLATE, [node("B", kind="branch", condition="inputs.go", args={"p": "inputs.p"}, then="wash")], p="B.p"
)
ROUND = composite(FLAGGED, FLAGGED, [node("W", "wash", state={"p": "inputs.p"})], p="W.p", go="inputs.go")


def choosing(go):
    call = node("C", "choice", state={"p": "inputs.p"}, bind={"go": go})
    return workflow(composite(FLAGGED, PLATE, [call], p="C.p"), choice=CHOICE)


def arm(arm, *path):
    return {"node": list(path or ("C", "B")), "arm": arm}


@pytest.mark.parametrize(
    ("go", "arms", "expected"),
    [
        (True, [], ["C/B=wash"]),
        (False, [], []),
        (True, [arm("then")], ["C/B=wash"]),
        ("inputs.go", [arm("then")], ["C/B=wash"]),
        ("inputs.go", [arm("else")], []),
    ],
)
def test_a_branch_takes_one_arm(go, arms, expected):
    assert steps(expanded(choosing(go), ONE, arms=arms)) == expected


@pytest.mark.parametrize(
    ("go", "arms", "code"),
    [
        ("inputs.go", [], "branch_arm_unknown"),
        (False, [arm("then")], "arm_mismatch"),
        (True, [arm("then", "C")], "arm_unknown_node"),
        (True, [arm("then", "C", 0, "B")], "arm_unknown_node"),
        (True, [arm("then", "C", "B", 0)], "arm_unknown_node"),
        (True, [arm("then", "C", "B", "Typo")], "arm_unknown_node"),
    ],
)
def test_arms_that_are_missing_or_cannot_be(go, arms, code):
    assert codes(expanded, choosing(go), ONE, arms=arms) == [code]


def test_an_arm_may_be_stated_inside_an_arm_not_taken():
    outer = node("O", kind="branch", condition="inputs.go", args={"p": "inputs.p", "go": "inputs.go"}, then="choice")
    written = workflow(composite(FLAGGED, PLATE, [outer], p="O.p"), choice=CHOICE)
    assert steps(expanded(written, ONE, arms=[arm("else", "O"), arm("then", "O", "B")])) == []


def test_each_invocation_has_its_own_arm_and_a_missing_one_is_said_once():
    each = node("M", "choice", kind="map", each={"p": "inputs.ps", "go": "inputs.gos"})
    written = workflow(composite(PLATES | {"gos": "Array<Bool>"}, PLATES, [each], ps="M.p"), choice=CHOICE)
    plates, arms = {"ps": ["h.a", "h.b"]}, [arm("else", "M", 0, "B"), arm("then", "M", 1, "B")]
    assert steps(expanded(written, plates, arms=arms)) == ["M/1/B=wash"]
    assert codes(expanded, written, plates, arms=[*arms, arm("then", "M", 2, "B")]) == ["arm_unknown_node"]
    (missing,) = refusal(expanded, written, plates)
    assert "'gos[0]'" in missing.message
    assert "{node: [M, 0, B], arm: then}" in missing.message


def looping(go, limit, *more):
    loop = node(
        "L", "round", kind="do_while", carry={"p": "inputs.p"}, bind={"go": go}, until="go", max_iterations=limit
    )
    last = more[-1]["id"] if more else "L"
    return workflow(composite(FLAGGED | {"limit": "Int"}, PLATE, [loop, *more], p=f"{last}.p"), round=ROUND)


def loops(stated):
    return [{"node": ["L"], "count": stated[0], "ended": stated[1]}] if stated else []


@pytest.mark.parametrize(
    ("go", "limit", "stated", "expected"),
    [
        (False, 3, None, 1),
        (True, 3, None, 3),
        (True, 3, (2, False), 3),
        (True, 3, (3, True), 3),
        (True, "inputs.limit", (4, True), 4),
        ("inputs.go", 3, (2, True), 2),
        ("inputs.go", 1, None, 1),
        ("inputs.go", 3, None, "loop_count_unknown"),
        ("inputs.go", 3, (2, False), "loop_count_unknown"),
        (True, "inputs.limit", None, "loop_count_unknown"),
        ("inputs.go", 3, (4, True), "loop_count_mismatch"),
        ("inputs.go", 3, (3, False), "loop_count_mismatch"),
        (True, 3, (2, True), "loop_count_mismatch"),
        (False, 3, (2, True), "loop_count_mismatch"),
        (True, 0, None, "invalid_max_iterations"),
        (True, 1.5, None, "invalid_max_iterations"),
    ],
)
def test_the_rounds_of_a_loop(go, limit, stated, expected):
    written, options = looping(go, limit), {"loops": loops(stated), "validate": False}
    if isinstance(expected, int):
        assert steps(expanded(written, ONE, **options)) == [f"L/{i}/W=wash" for i in range(expected)]
    else:
        assert codes(expanded, written, ONE, **options) == [expected]


def test_a_loop_that_is_not_there():
    assert codes(expanded, choosing(True), ONE, loops=loops((1, True))) == ["loop_unknown_node"]


@pytest.mark.parametrize(
    ("go", "stated", "dries"), [(True, None, True), (False, None, False), ("inputs.go", (1, True), False)]
)
def test_a_loop_is_exhausted_when_its_limit_stops_it(go, stated, dries):
    branch = node("B", kind="branch", condition="L.exhausted", args={"p": "L.p"}, then="dry")
    assert ("B=dry" in steps(expanded(looping(go, 2, branch), ONE, loops=loops(stated)))) == dries


def test_a_stated_count_at_the_limit_leaves_exhaustion_open():
    written = looping("inputs.go", 2, node("B", kind="branch", condition="L.exhausted", args={"p": "L.p"}, then="dry"))
    assert codes(expanded, written, ONE, loops=loops((2, True))) == ["branch_arm_unknown"]


ROW = composite({"xs": "Array<Float>"}, {}, [node("M", "scale", kind="map", each={"x": "inputs.xs"})])
GRID = workflow(
    composite(
        {"grid": "Array<Array<Float>>", "t": "Float"} | PLATES,
        PLATES,
        [node("R", "row", kind="map", each={"xs": "inputs.grid"})],
        ps="inputs.ps",
    ),
    row=ROW,
)


def length(port, length, *index, node=()):
    return {"node": list(node), "port": port, "length": length} | ({"index": list(index)} if index else {})


RAGGED = [length("grid", 2), length("grid", 1, 0), length("grid", 2, 1)]


def test_stated_lengths_expand_pure_data():
    assert steps(expanded(GRID, {"ps": []}, lengths=RAGGED)) == ["R/0/M/0=scale", "R/1/M/0=scale", "R/1/M/1=scale"]


@pytest.mark.parametrize(
    ("lengths", "code"),
    [
        ([], "array_length_unknown"),
        (RAGGED[:2], "array_length_unknown"),
        ([*RAGGED, length("gird", 1)], "length_unknown_port"),
        ([*RAGGED, length("t", 1)], "length_unknown_port"),
        ([*RAGGED, length("grid", 1, 2)], "length_unknown_port"),
        ([*RAGGED, length("grid", 1, 0, 0)], "length_unknown_port"),
        ([*RAGGED, length("ps", 0)], "length_on_object_port"),
        ([*RAGGED, length("x", 1, node=["R", 0, "M", 0])], "length_unknown_node"),
        ([*RAGGED, length("x", 1, node=["Nobody"])], "length_unknown_node"),
    ],
)
def test_lengths_that_are_missing_or_would_go_unread(lengths, code):
    assert codes(expanded, GRID, {"ps": []}, lengths=lengths) == [code]


def test_zipped_arrays_must_be_equally_long():
    each = node("M", "dose", kind="map", each={"p": "inputs.ps", "x": [1, 2, 3]})
    (fault,) = refusal(expanded, workflow(composite(PLATES, PLATES, [each], ps="M.p")), {"ps": ["h.a"]})
    assert (fault.code, fault.path) == ("each_length_mismatch", "processes.main.body.nodes[0].each")
    assert "p has 1, x has 3" in fault.message


def test_a_step_cannot_take_an_array_of_objects():
    main = composite(PLATES, {}, [node("B", "bulk", state={"ps": "inputs.ps"})])
    assert codes(expanded, workflow(main, bulk=atomic(PLATES, {})), {"ps": ["h.a"]}) == ["unsupported_feature"]
