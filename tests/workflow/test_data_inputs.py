"""Which steps are known to have equal data inputs, and so may share a batch."""

from dataclasses import replace

from ofplang.schedule.documents import Skipped
from ofplang.schedule.workflow import expand, read_workflow
from ofplang.schedule.workflow.known import Known, StatedValues
from ofplang.schedule.workflow.skipping import apply_skips
from tests.workflow.building import PLATE, PLATES, composite, expanded, node, workflow

THREE = {"ps": ["hotel.a", "hotel.b", "hotel.c"]}


def doses(each=None, bind=None, inputs=None):
    """The work of dosing three plates, through a composite."""
    inner = composite(
        PLATE | {"x": "Float"},
        PLATE,
        [node("Dose", "dose", state={"p": "inputs.p"}, bind={"x": "inputs.x"})],
        p="Dose.p",
    )
    traversal = node("Each", "inner", kind="map", each={"p": "inputs.ps"} | (each or {}), bind=bind or {})
    return expanded(workflow(composite(PLATES | (inputs or {}), PLATES, [traversal], ps="Each.p"), inner=inner), THREE)


def keys(work, job="a"):
    return [work.data_key(step, job) for step in range(len(work.steps))]


def test_literals_are_equal_by_value_also_across_workflows():
    first, second, third = keys(doses(each={"x": [40, 25.5, 40.0]}))
    assert first == third != second
    assert keys(doses(bind={"x": 25.5}), "b") == [second] * 3


def test_an_entry_input_is_equal_to_itself_within_one_job():
    work = doses(bind={"x": "inputs.x"}, inputs={"x": "Float"})
    assert len(set(keys(work))) == 1 and keys(work, "a") != keys(work, "b")


def test_the_elements_of_an_entry_input_are_not_known_to_be_equal():
    assert len(set(keys(doses(each={"x": "inputs.xs"}, inputs={"xs": "Array<Float>"})))) == 3


def test_given_values_are_equal_by_value_also_across_jobs_and_to_literals():
    def given(xs):
        traversal = node("Each", "scale", kind="map", each={"x": "inputs.xs"})
        written = read_workflow(workflow(composite({"xs": "Array<Float>"}, {}, [traversal])))
        return expand(written, known=Known({(): StatedValues({"xs": xs}, ())}))

    first, second, third = keys(given([40.0, 25.5, 40.0]))
    assert first == third != second
    assert keys(given([25.5]), "b") == [second] == keys(doses(bind={"x": 25.5}))[:1]


def test_what_steps_make_is_equal_only_from_the_same_port():
    nodes = [
        node("A", "scale", bind={"x": 1.0}),
        node("B", "scale", bind={"x": 1.0}),
        *(node(f"Use{at}", "scale", bind={"x": f"{maker}.x"}) for at, maker in enumerate("AAB")),
    ]
    *_, first, second, third = keys(expanded(workflow(composite({}, {}, nodes))))
    assert first == second != third


def test_lists_are_equal_element_by_element():
    lists = [[1.0, 2.0], [1.0, 2.0], [2.0, 1.0], "Each.x", "Each.x"]
    nodes = [node(f"Sum{at}", "total", bind={"xs": xs}) for at, xs in enumerate(lists)]
    work = expanded(workflow(composite({}, {}, [node("Each", "scale", kind="map", each={"x": [1.0, 2.0]}), *nodes])))
    own, other = keys(work)[2:], keys(work, "b")[2:]
    assert [own.index(key) for key in own] == [0, 0, 2, 3, 3]
    assert [mine == theirs for mine, theirs in zip(own, other, strict=True)] == [True, True, True, False, False]


def test_a_step_keeps_its_data_when_another_is_skipped():
    work = doses(each={"x": [1.0, 2.0, 3.0]})
    assert keys(apply_skips(work, [Skipped(None, ("Each", 0, "Dose"), ())], None, None)) == keys(work)[1:]


def test_data_is_no_part_of_the_fingerprint():
    work = doses(bind={"x": 1.0})
    assert work.fingerprint == doses(bind={"x": 2.0}).fingerprint == replace(work, data_inputs={}).fingerprint
