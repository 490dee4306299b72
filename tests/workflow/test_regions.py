"""Branches, loops and traversals that readings decide."""

import pytest

from ofplang.schedule.documents import read_document
from ofplang.schedule.workflow import expand, path_text, read_workflow
from ofplang.schedule.workflow.known import Assumption, Known, StatedValues
from ofplang.schedule.workflow.regions import BRANCH, LOOP, TRAVERSAL
from tests.workflow.building import PLATE, PLATES, codes, composite, node, precedences, refusal, steps, workflow

A_BRANCH = node("X", kind="branch", condition="R.go", args={"p": "R.p"}, then="wash")
A_FOLD = node("X", "dose", kind="fold", carry={"p": "R.p"}, each={"x": "R.xs"})
A_LOOP = node("X", "read", kind="do_while", carry={"p": "R.p"}, until="go", max_iterations=3)


def work_of(*regions, readings=None, assume=(), **expansion):
    """A plate is read, goes through the regions and is dried."""
    nodes = [node("R", "read", state={"p": "inputs.p"}), *regions]
    nodes.append(node("D", "dry", state={"p": f"{regions[-1]['id']}.p"}))
    written = read_workflow(workflow(composite(PLATE, PLATE, nodes, p="D.p")), validate=True)
    document = read_document({"activities": [], "interface": {"inputs": {"p": "hotel.a"}}, "expansion": expansion})
    values = {path: StatedValues(outputs, ()) for path, outputs in (readings or {}).items()}
    known = Known(values, tuple(Assumption(("X",), kind, outcome, ()) for kind, outcome in assume))
    return expand(written, document.interface, document.expansion, document.source, known=known)


def inner_steps(work):
    return [step.partition("=")[0] for step in steps(work)[1:-1]]


def outcomes(work):
    return [(one.outcome, one.is_assumed) for one in work.regions.decisions]


@pytest.mark.parametrize(
    ("region", "assume", "expected", "decided"),
    [
        (A_BRANCH, (), ["X"], [(True, True)]),
        (A_BRANCH, [(BRANCH, False)], [], [(False, True)]),
        (A_FOLD, (), ["X/0"], [(1, True)]),
        (A_FOLD, [(TRAVERSAL, 0)], [], [(0, True)]),
        (A_LOOP, (), ["X/0"], [(False, True)]),
        (A_LOOP, [(LOOP, 2)], ["X/0", "X/1"], [(True, True), (False, True)]),
        (A_LOOP, [(LOOP, 9)], ["X/0", "X/1", "X/2"], [(True, True), (True, True), (False, False)]),
    ],
)
def test_what_is_not_known_is_assumed(region, assume, expected, decided):
    work = work_of(region, assume=assume)
    assert (inner_steps(work), outcomes(work), work.expansion) == (expected, decided, None)


@pytest.mark.parametrize(
    ("region", "readings", "statement", "expected"),
    [
        (A_BRANCH, {("R",): {"go": False}}, {"arms": [{"node": ["X"], "arm": "else"}]}, []),
        (A_FOLD, {("R",): {"xs": [1, 2]}}, {"lengths": [{"node": ["R"], "port": "xs", "length": 2}]}, ["X/0", "X/1"]),
        (A_LOOP, {("X", 0): {"go": False}}, {"loops": [{"node": ["X"], "count": 1, "ended": True}]}, ["X/0"]),
        (A_LOOP, {("X", 0): {"go": True}}, {"loops": [{"node": ["X"], "count": 2, "ended": False}]}, ["X/0", "X/1"]),
        (
            A_LOOP,
            {("X", 0): {"go": True}, ("X", 1): {"go": True}},
            {"loops": [{"node": ["X"], "count": 3, "ended": True}]},
            ["X/0", "X/1", "X/2"],
        ),
    ],
)
def test_a_reading_decides_as_its_statement_does(region, readings, statement, expected):
    read, stated = work_of(region, readings=readings), work_of(region, **statement)
    assert inner_steps(read) == inner_steps(stated) == expected
    assert outcomes(read) == outcomes(stated) == outcomes(work_of(region, readings=readings, **statement))
    written = read_document({"activities": [], "expansion": statement}).expansion
    assert [one[:-1] for kind in read.expansion[:3] for one in kind] == [
        one[:-1] for kind in written[:3] for one in kind
    ]


@pytest.mark.parametrize(
    ("region", "readings", "statement", "code"),
    [
        (A_BRANCH, {("R",): {"go": True}}, {"arms": [{"node": ["X"], "arm": "else"}]}, "arm_mismatch"),
        (
            A_FOLD,
            {("R",): {"xs": []}},
            {"lengths": [{"node": ["R"], "port": "xs", "length": 2}]},
            "each_length_mismatch",
        ),
        (
            A_LOOP,
            {("X", 0): {"go": True}},
            {"loops": [{"node": ["X"], "count": 1, "ended": True}]},
            "loop_count_mismatch",
        ),
        (
            A_LOOP,
            {("X", 0): {"go": False}},
            {"loops": [{"node": ["X"], "count": 2, "ended": True}]},
            "loop_count_mismatch",
        ),
        (A_BRANCH, {("R",): {"go": "yes"}}, {}, "wrong_type"),
    ],
)
def test_a_reading_that_cannot_be_true_is_refused(region, readings, statement, code):
    assert codes(work_of, region, readings=readings, **statement) == [code]


def test_an_assumption_must_name_a_region_of_its_kind():
    (fault,) = refusal(work_of, A_BRANCH, assume=[(LOOP, 2)])
    assert (fault.code, fault.message) == ("assumption_unknown_node", "there is no do_while X")
    (fault,) = refusal(work_of, A_BRANCH, A_LOOP | {"id": "Y", "carry": {"p": {"from": "X.p"}}}, assume=[(LOOP, 2)])
    assert fault.message == "there is no do_while X; the workflow has Y"


def test_the_assumption_with_the_fewest_stars_wins():
    items = Assumption(("E", 1, "X"), LOOP, 4, ()), Assumption(("E", "*", "X"), LOOP, 2, ())
    assert [Known({}, items).assumed(("E", plate, "X"), LOOP) for plate in range(3)] == [2, 4, 2]


def test_what_follows_a_region_waits_for_its_decision_even_with_no_work_between():
    work = work_of(A_BRANCH, assume=[(BRANCH, False)])
    assert precedences(work) == ["R < D"]
    assert work.passage_of(work.arcs[1]).gates == (("X", "@out", "p"),)


def test_a_region_can_be_decided_by_what_another_hands_on():
    """Only a loop that reaches its limit can be exhausted, and until it has ended the branch may go either way."""
    branch = node("Y", kind="branch", condition="X.exhausted", args={"p": "X.p"}, then="wash")
    work = work_of(A_LOOP, branch)
    assert inner_steps(work) == ["X/0"]
    assert {path_text(work.outcomes.steps[step].path) for step in work.outcomes.causes} == {"X/1", "Y"}
    always = {("X", round): {"go": True} for round in range(3)}
    assert inner_steps(work := work_of(A_LOOP, branch, readings=always)) == ["X/0", "X/1", "X/2", "Y"]
    assert work.outcomes is None


def test_spots_cannot_be_listed_for_an_array_whose_length_a_reading_decides():
    nodes = [node("R", "read", state={"p": "inputs.p"}), node("X", "fetch", kind="map", each={"x": "R.xs"})]
    written = read_workflow(workflow(composite(PLATE, PLATE | PLATES, nodes, p="R.p", ps="X.p")))
    document = read_document({"activities": [], "interface": {"inputs": {"p": "h.a"}, "outputs": {"ps": ["h.b"]}}})
    assert codes(expand, written, document.interface, None, document.source) == ["interface_shape_mismatch"]
