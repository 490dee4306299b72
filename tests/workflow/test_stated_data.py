"""A document's values and barcodes are held against the workflow's ports."""

import json

import pytest
import yaml

from ofplang.schedule import JobInput, schedule, schedule_jobs
from ofplang.schedule.documents import dump
from tests.live import dilution, lab

START = "activities: []\ninterface: {inputs: {plates: [hotel.s0, hotel.s1]}, outputs: {plates: [hotel.s0, hotel.s1]}}\n"
DONE = "now: 9\nactivities: [{kind: processing, process: read, mode: a, node: [Each, 0, Read], start: 0, end: 1, "


def planned(tmp_path, text):
    (tmp_path / "doc.yaml").write_text(text)
    return schedule(dilution.workflow(), dilution.environment(), document_path=tmp_path / "doc.yaml", planner="greedy")


def of_jobs(jobs, **sections):
    inputs = [JobInput(job["id"], dilution.workflow()) for job in jobs]
    document = {"jobs": jobs, "activities": [], **sections}
    return schedule_jobs(inputs, dilution.environment(), document_path=document, planner="greedy")


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("x-values: {targte: 1}", "value_unknown_port", "did you mean 'target'?"),
        ("x-values: {plates: [1]}", "value_on_object_port", "x-values.plates"),
        ("x-values: {target: '40'}", "wrong_type", "write 40 without quotes"),
        ("x-values: {target: .nan}", "wrong_type", "a finite number"),
        ("x-barcodes: {plate: [A, B]}", "barcode_unknown_port", "did you mean 'plates'?"),
        ("x-barcodes: {target: A}", "barcode_unknown_port", "move it to x-values"),
        ("x-barcodes: {plates: [A]}", "barcode_shape_mismatch", "a list of 1 barcode, but"),
        ("x-barcodes: {plates: [A, [B]]}", "barcode_shape_mismatch", "x-barcodes.plates[1]"),
        ("x-barcodes: {plates: [A, A]}", "duplicate_barcode", "also the barcode of plates[0]"),
        ("x-barcodes: {plates: [A, 00123]}", "wrong_type", "put it in quotes"),
        ("x-barcodes: {plates: [A, 1e5]}", "wrong_type", "put it in quotes"),
        ("x-barcodes: {plates: [A, 'B ']}", "invalid_barcode", "no space at either end"),
        ("x-assume: [{node: Each, arm: else, count: 2}]", "malformed_assumption", "exactly one of"),
        ("x-assume: [{node: Each, count: 0}]", "nonpositive_value", "1 or more"),
        ("x-assume: [{node: A, count: 1}, {node: A, count: 2}]", "duplicate_assumption", "same node"),
        ("x-skipped: [{node: [Each, 0, Read], outputs: {od: x}}]", "wrong_type", "outputs.od"),
    ],
)
def test_a_fault_is_named_at_its_line(tmp_path, text, code, words):
    (fault,) = planned(tmp_path, START + text).diagnostics
    assert (fault.code, fault.line) == (code, 3) and words in fault.message


@pytest.mark.parametrize(("status", "code"), [("completed", "wrong_type"), ("running", "outputs_before_completion")])
def test_the_readings_of_a_history_are_checked(tmp_path, status, code):
    text = START.partition("\n")[2] + DONE + f"status: {status}, x-outputs: {{od: high}}}}]"
    assert [fault.code for fault in planned(tmp_path, text).diagnostics] == [code]


def test_a_plan_repeats_barcodes_as_text_for_any_reader(tmp_path):
    plan = planned(tmp_path, START + "x-barcodes: {plates: [no, '00123']}\nx-values: {target: 1e-5}").plan
    for read in (yaml.safe_load(dump(plan)), json.loads(dump(plan, "json"))):
        assert (read["x-barcodes"], read["x-values"]) == ({"plates": ["no", "00123"]}, {"target": 1e-5})


def test_named_jobs_have_their_own_sections_and_their_own_plates():
    first, second = {"id": "a", **dilution.job(0)}, {"id": "b", **dilution.job(0), **lab.interface(1)}
    assert [fault.code for fault in of_jobs([first], **{"x-values": {}}).diagnostics] == ["multi_job_values"]
    assert [(one.code, one.is_error) for one in of_jobs([first, second]).diagnostics] == [("duplicate_barcode", True)]
    later = of_jobs([first, second | {"release": 900}])
    assert later.plan["jobs"][1]["x-barcodes"] == {"plates": ["BC0"]}
    assert "duplicate_barcode" in [fault.code for fault in later.diagnostics]
