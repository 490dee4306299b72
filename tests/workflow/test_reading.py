import copy
import json
import random
import subprocess
import sys

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ofplang.schedule.diagnostics import Refused
from ofplang.schedule.workflow import BOUNDARY, expand, expander, read_workflow
from ofplang.validate import EXTENSION_TOLERANT, validate
from tests.workflow.building import PLATE, atomic, codes, composite, expanded, node, refusal, steps, workflow
from tests.workflow.random_workflows import Reference, random_workflow

WASH = node("W", "wash", state={"p": "inputs.p"})
SOUND = workflow(composite(PLATE, PLATE, [WASH], p="W.p"))


def with_nodes(*nodes, p="W.p"):
    return workflow(composite(PLATE, PLATE, nodes, p=p))


def with_wash(**changes):
    return workflow(SOUND["processes"]["main"], wash=atomic(PLATE, PLATE) | changes)


def fold(**sections):
    return with_nodes(node("W", "dose", kind="fold", carry={"p": "inputs.p"}, **sections))


@pytest.mark.parametrize(
    ("written", "code"),
    [
        (SOUND | {"entry": "mian"}, "no_entry_process"),
        (SOUND | {"entri": "wash"}, "unknown_key"),
        (SOUND | {"types": {}}, "unknown_type"),
        (SOUND | {"types": {"Plate": {"domain": "Object"}}}, "wrong_type"),
        (with_wash(inputs=["p"]), "wrong_type"),
        (with_wash(body={}), "unknown_key"),
        (with_wash(output={}), "unknown_key"),
        (with_wash(objects={"map": {"outputs.p": "inputs.q"}}), "objects_path_not_found"),
        (with_wash(type_params={"T": {"domain": "data"}}), "unsupported_feature"),
        (with_nodes(node("W", "wosh", state={"p": "inputs.p"})), "process_not_defined"),
        (with_nodes(node("W", "main", state={"p": "inputs.p"})), "recursive_composite"),
        (with_nodes(node("W", "wash")), "object_input_no_source"),
        (with_nodes(node("W", "dose", state={"p": "inputs.p"})), "data_indegree"),
        (with_nodes(node("W", "wash", state={"p": "inputs.p"}, bind={"x": 1})), "binding_port_not_found"),
        (with_nodes(node("W", "wash", state={"p": "inputs.p"}, each={})), "section_not_valid_for_kind"),
        (with_nodes(node("W", "wash", state={"p": 7})), "literal_on_object_port"),
        (with_nodes(WASH, p="V.p"), "unknown_reference"),
        (with_nodes(WASH, node("W", "scale", bind={"x": 1})), "duplicate_node_id"),
        (with_nodes(WASH, node("D", "discard", state={"p": "W.p"})), "object_fanout"),
        (with_nodes(WASH, node("F", "fetch", bind={"x": 1})), "object_output_unused"),
        (with_nodes(WASH, node("S", "scale", bind={"x": "S.x"})), "node_dependency_cycle"),
        (with_nodes(WASH, node("S", "scale", bind={"x": [1]})), "literal_type_mismatch"),
        (with_nodes(node("W", "dose", kind="map", bind={"p": "inputs.p"}, each={"x": [1]})), "object_via_bind"),
        (fold(bind={"x": 1}), "missing_each_source"),
        (fold(each={"x": [1]}, outputs={"p": "drop"}), "object_output_bad_mode"),
        (fold(each={"x": [1]}, outputs={"p": "last"}), "invalid_output_mode"),
    ],
)
def test_an_unchecked_workflow_is_refused_rather_than_planned_in_part(written, code):
    assert code in codes(read_workflow, written)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (SOUND | {"entry": "mian"}, "main"),
        (SOUND | {"entri": "wash"}, "entry"),
        (with_wash(kind="Atomic"), "atomic"),
        (with_wash(output={}), "outputs"),
        (with_wash(inputs={"p": {"type": "Plat", "phase": "data"}}), "Plate"),
        (with_nodes(node("W", "wosh", state={"p": "inputs.p"})), "wash"),
        (with_nodes(node("W", "wash", state={"p": "input.p"})), "inputs.p"),
        (with_nodes(node("W", "wash", stat={"p": "inputs.p"})), "state"),
        (with_nodes(WASH, node("T", "total", bind={"xss": [1]})), "xs"),
        (with_nodes(node("Wash", "wash", state={"p": "inputs.p"}), p="wash.p"), "Wash.p"),
    ],
)
def test_a_misspelt_name_gets_a_suggestion(written, meant):
    assert sum(f"did you mean {meant!r}?" in fault.message for fault in refusal(read_workflow, written)) == 1


def test_only_validating_refuses_what_planning_does_not_rely_on():
    written = with_nodes(node("W", "dose", state={"p": "inputs.p", "x": 1}))
    assert steps(expanded(written, {"p": "h.a"}, validate=False)) == ["W=dose"]
    assert codes(read_workflow, written, validate=True) == ["data_via_state"]


@pytest.mark.parametrize(
    ("more", "code"),
    [
        ({"state": atomic(PLATE, PLATE)}, "reserved_name"),
        ({"rinse": atomic(PLATE, PLATE) | {"objects": {}}}, "incomplete_objects"),
    ],
)
def test_validating_tells_apart_workflows_that_are_nearly_alike(more, code):
    read_workflow(workflow(SOUND["processes"]["main"], rinse=atomic(PLATE, PLATE)), validate=True)
    assert code in codes(read_workflow, workflow(SOUND["processes"]["main"], **more), validate=True)


def test_a_chain_too_long_for_the_validator_is_planned_with_a_warning():
    chain = [node(f"N{i}", "wash", state={"p": f"N{i + 1}.p" if i < 2999 else "inputs.p"}) for i in range(3000)]
    read = read_workflow(with_nodes(*chain, p="N0.p"), validate=True)
    assert [found.code for found in read.warnings] == ["workflow_not_validated"]


def test_extension_keys_are_let_be():
    written = with_nodes(WASH | {"x-note": 1}) | {"x-owner": {"any": ["thing"]}}
    assert steps(expanded(written, {"p": "h.a"})) == ["W=wash"]


def test_a_scheduling_section_is_ignored_with_a_warning():
    written = workflow(SOUND["processes"]["main"] | {"scheduling": {"policies": []}})
    written["features"] = ["scheduling_policies"]
    before = copy.deepcopy(written)
    assert [found.code for found in read_workflow(written, validate=True).warnings] == ["scheduling_policies_ignored"]
    assert written == before


def test_a_sound_workflow_does_not_import_the_validator():
    program = (
        "import json, sys; from ofplang.schedule.workflow import read_workflow;"
        "read_workflow(json.loads(sys.argv[1])); sys.exit('ofplang.validate' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program, json.dumps(SOUND)]).returncode == 0


def test_yes_is_a_bool_only_where_one_is_expected(tmp_path):
    flagged = PLATE | {"go": "Bool"}
    branch = node("on", kind="branch", condition="inputs.go", args={"p": "inputs.p"}, then="wash")
    main = composite(PLATE, PLATE, [node("no", "choice", state={"p": "inputs.p"}, bind={"go": True})], p="no.p")
    text = yaml.safe_dump(workflow(main, choice=composite(flagged, PLATE, [branch], p="on.p")))
    (tmp_path / "w.yaml").write_text(text.replace("true", "yes").replace("'no'", "no").replace("'on'", "on"))
    assert steps(expanded(tmp_path / "w.yaml", {"p": "h.a"})) == ["no/on=wash"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_fault_has_its_line_however_the_file_is_saved(tmp_path, encoding):
    text = yaml.safe_dump(with_nodes(WASH, node("S", "scale", bind={"x": "Nobody.x"})))
    (tmp_path / "w.yaml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    (fault,) = refusal(read_workflow, tmp_path / "w.yaml")
    assert fault.code == "unknown_reference"
    assert "Nobody.x" in text.splitlines()[fault.line - 1]


@pytest.mark.parametrize("text", ["", "[a]", "7"])
def test_a_file_that_is_not_a_mapping(tmp_path, text):
    (tmp_path / "w.yaml").write_text(text)
    assert codes(read_workflow, tmp_path / "w.yaml", validate=True) == ["wrong_type"]


def tower(height, width):
    levels = {
        f"level{i}": composite({}, {}, [node(f"N{j}", f"level{i - 1}") for j in range(width if i else 0)])
        for i in range(height)
    }
    return workflow(composite({}, {}, [node("Top", f"level{height - 1}")]), **levels)


def test_composites_may_be_nested_64_deep():
    assert expand(read_workflow(tower(63, 1))).steps == ()
    assert codes(read_workflow, tower(64, 1)) == ["workflow_too_large"]
    upside_down = tower(2000, 1)
    upside_down["processes"] = dict(reversed(upside_down["processes"].items()))
    assert codes(read_workflow, upside_down) == ["workflow_too_large"]


def counting(*nodes):
    return workflow(composite({"xs": "Array<Float>"}, {}, nodes), both=atomic({"x": "Float", "xs": "Array<Float>"}, {}))


SCALE_EACH = node("A", "scale", kind="map", each={"x": "inputs.xs"})
ALL_TO_ALL = node("B", "both", kind="map", each={"x": "A.x"}, bind={"xs": "A.x"})


@pytest.mark.parametrize(
    ("written", "length", "limit"),
    [
        (counting(SCALE_EACH), 10**12, "connections"),
        (counting(SCALE_EACH), 1001, "steps"),
        (counting(SCALE_EACH, ALL_TO_ALL), 200, "connections"),
        (tower(40, 2), None, "connections"),
    ],
)
def test_an_expansion_past_a_limit_is_refused(monkeypatch, written, length, limit):
    monkeypatch.setattr(expander, "MAX_STEPS", 1000)
    monkeypatch.setattr(expander, "MAX_CONNECTIONS", 20_000)
    (fault,) = refusal(expanded, written, lengths=[{"node": [], "port": "xs", "length": length}] if length else [])
    assert fault.code == "workflow_too_large"
    assert limit in fault.message


WORDS = ["inputs.p", "inputs.ps", "N0.p", "N1.x", "main", "unit0", "wash", "map", "fold", "branch", "do_while", "carry"]
WORDS += ["Plate", "Array<Plate>", "Array<Bool>", "Bool", "from", "value", "kind", "else", "each", "$import", "p", ""]
JUNK = st.recursive(
    st.sampled_from(WORDS) | st.none() | st.booleans() | st.integers(-1, 3) | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from([*WORDS, 1, None]), inner, max_size=2),
    max_leaves=3,
)


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 10**6), st.lists(JUNK, min_size=1, max_size=2))
def test_a_damaged_workflow_is_refused_or_expands_to_whole_work(seed, junk):
    rng = random.Random(seed)
    written = random_workflow(rng)
    document = Reference(written, rng).document()
    for value in junk:
        (parent, key), (other, its_key) = rng.choices(list(slots(written)), k=2)
        parent[key] = rng.choice([value, value, copy.deepcopy(other[its_key])])
        if rng.random() < 0.2:
            del parent[key]
    try:
        work = expanded(written, validate=seed % 4 == 0, **document)
    except Refused as refused:
        assert any(diagnostic.is_error for diagnostic in refused.diagnostics)
        return
    assert seed % 4 or validate(written, mode=EXTENSION_TOLERANT).ok
    for side, end in (("outputs", 0), ("inputs", 1)):
        ends = [(arc[end].step, arc[end].port) for arc in work.arcs if arc[end].step != BOUNDARY]
        ports = [getattr(work.signatures[step.process], side) for step in work.steps]
        assert sorted(ends) == sorted((i, name) for i, own in enumerate(ports) for name in own if own[name].is_object)
    assert len(work.fingerprint) == 16
