import pytest

from ofplang.schedule.diagnostics import Refused
from ofplang.schedule.documents import Downtime, Endpoint, Gap, read_document, validate_document
from tests.documents.samples import DOCUMENT, diagnose, saved

REFILL = next(line for line in DOCUMENT.splitlines(keepends=True) if "kind: replenishment" in line)


def test_a_sound_document_is_typed(tmp_path):
    document = read_document(saved(tmp_path, DOCUMENT))
    assert (document.unit, document.now, document.objective) == ("minute", 30, ("makespan", "replenishment_count"))
    (job,) = document.jobs
    assert job[:4] == ("first", 0, 50, "0123")
    assert job.interface == ({"plates": ["hotel.a", "hotel.b"]}, {"best": "hotel.a"}, ("jobs", 0, "interface"))
    assert job.expansion.lengths[0][:4] == ((), "labels", (1,), 2)
    assert job.expansion.arms == ((("Each", 0, "Choose"), "then", ("jobs", 0, "expansion", "arms", 0)),)
    assert job.expansion.loops[0][:3] == (("Clean",), 3, True)
    assert document.inventories == ({"washer": {"buffer": 70}}, 4)
    assert document.occupied == (("hotel.c", 3, None, ("occupied", 0)),)
    ends = ("Each", "*", "Stop"), ("Each", "*", "Read")
    assert document.gaps == (Gap(*ends, 1, 6, None, "end", "start", "first", ("x-gaps", 0)),)
    assert document.downtime == (Downtime("operator", 480, 1440, 1440, ("x-downtime", 0)),)
    assert document.deadline == {"first": 240}
    assert document.warnings == ()


def test_the_history_is_what_has_a_status(tmp_path):
    document = read_document(saved(tmp_path, DOCUMENT))
    (step,), (leg,), (refill,) = document.steps, document.legs, document.refills
    arc = Endpoint((), "plates", (1,)), Endpoint(("Each", 1, "Wash"), "plate", ())
    assert step[:7] == ("running", 2, 40, "first", ("Each", 1, "Wash"), "wash", "gentle")
    assert leg[:9] == ("completed", 0, 2, "first", arc, 0, "hotel.b", "washer.stage", "arm")
    assert refill[:7] == ("failed", 1, 2, "r0", "washer", "op", {"buffer": 9})
    assert document.source.position(step.path) == (33, 3)
    assert read_document(saved(tmp_path, DOCUMENT.replace("running", "pending"))).steps == ()


def test_what_is_left_out_takes_its_default():
    stated = {"x-gaps": [{"from": "A/2/B", "to": "C"}], "x-downtime": [{"machine": "arm"}], "x-deadline": 0}
    document = read_document({"activities": [], "objective": {"kind": "makespan"}, **stated})
    assert document[:9] == (None, None, None, None, ("makespan",), None, None, None, None)
    assert document.gaps[0][:5] == (("A", 2, "B"), ("C",), 0, None, None)
    assert document.downtime[0][:4] == ("arm", 0, None, None)
    assert document.deadline == 0


def test_yes_and_no_are_echoed_as_booleans(tmp_path):
    document = read_document(saved(tmp_path, DOCUMENT.replace("true", "no")))
    assert document.jobs[0].expansion.loops[0].ended is False
    assert document.plain["jobs"][0]["expansion"]["loops"][0]["ended"] is False
    assert document.steps[0].entry["device_access"] is False


@pytest.mark.parametrize(
    ("old", "new", "code", "line", "said"),
    [
        ("now: 30", "now: 90 s", "fractional_time", 2, "'90 s' is not a whole number"),
        ("now: 30", "now: 1700000000000", "value_too_large", 2, "from the start of the run"),
        ("feasible", "fesible", "unknown_outcome", 3, "mean 'feasible'?"),
        ("makespan, replenishment_count], value: [50, 1]", "]", "unknown_objective_kind", 4, "an empty list"),
        ("replenishment_count], value: [50, 1]", "makespan]", "unknown_objective_kind", 4, "twice"),
        ("[50, 1]", "50", "wrong_type", 4, "2 numbers"),
        ("[50, 1]", "[50, -1]", "negative_value", 4, "value[1]"),
        ("inventories:", "- id: first\ninventories:", "duplicate_job_id", 17, "'first'"),
        ('"0123"', "0123", "wrong_type", 9, "in quotes"),
        ("hotel.a, hotel.b", "hotel.a, [hotel]", "malformed_qualified_spot", 11, "plates[1][0]"),
        ("best:", "x-best:", "invalid_identifier", 12, "'x-best'"),
        ("labels, index: [1]", "labels, index: []", "wrong_type", 14, "one or more"),
        ("length: 2}", "length: 2}, {node: [], port: labels, index: [1], length: 3}", "duplicate_length", 14, "same"),
        ("arm: then}", "arm: then}, {node: [Each, 0, Choose], arm: else}", "duplicate_arm", 15, "same node"),
        ("arm: then", "arm: exit", "unknown_arm", 15, "then, else"),
        ("ended: true}", "ended: true}, {node: [Clean], count: 1, ended: no}", "duplicate_loop", 16, "same node"),
        ("count: 3", "count: 0", "wrong_type", 16, "1 or more"),
        ("buffer: 70", "buffer: -1", "negative_value", 17, "washer.buffer"),
        ("since: 3}", "since: 3}, {spot: hotel.c, since: 4}", "occupied_duplicate_spot", 18, "'hotel.c'"),
        ("Each/*/Stop", "Each/*/*", "invalid_node_path", 19, "such as Each/*/Read"),
        ("Each/*/Stop", "Each.Stop", "invalid_node_path", 19, "such as Each/*/Read"),
        ("max: 6", "max: 0", "max_below_min", 19, "less than min"),
        ("x-gaps", "x-gap", "misspelt_extension", 19, "mean 'x-gaps'?"),
        ("end: 1440,", "", "missing_required_field", 20, "'end' is required with 'every'"),
        ("end: 1440", "end: 60", "end_before_start", 20, "midnight"),
        ("every: 1440", "every: 959", "downtime_overlaps_itself", 20, "960"),
        ("{first: 240}", "{first: 4h30}", "wrong_type", 21, "such as 1h30m"),
        ("release: 0", "x-deadline: 9", "misplaced_extension", 7, "at the top"),
        ("kind: transport", "kind: transprot", "unknown_activity_kind", 23, "mean 'transport'?"),
        ("kind: transport", "x-kind: transport", "missing_required_field", 23, "'kind'"),
        ("  job: first\n", "", "missing_required_field", 23, "'job'"),
        ("  job: first\n", "  job: frist\n", "unknown_job", 24, "mean 'first'?"),
        ("completed", "complete", "unknown_status", 25, "mean 'completed'?"),
        ("start: 0", "start: 3", "end_before_start", 27, "which is 3"),
        ("  transporter: arm\n", "", "missing_required_field", 23, "write null"),
        ("plates, index: [1]", "plates, index: 1", "malformed_arc", 31, "'from' must be"),
        ("port: plate}", "port: plate, x-note: 1}", "malformed_arc", 31, "'to' must be"),
        ("plates[1]", "1", "wrong_type", 32, "text"),
        ("end: 40", "end: 1000000000001", "value_too_large", 37, "at most"),
        ("mode: gentle", "mode: 0", "wrong_type", 39, "in quotes"),
        ("  node: [Each, 1, Wash]", "  node: []", "empty_node_path", 40, "at least one"),
        ("  node: [Each, 1, Wash]", "  node: [Each, 1, 2]", "invalid_node_path", 40, "follows a node id"),
        ("  node: [Each, 1, Wash]", "  node: [Each, '1', Wash]", "invalid_identifier", 40, "'1'"),
        ("washer.buffer: 30", "buffer: 30", "malformed_qualified_resource", 44, "device.resource"),
        ("{buffer: 9}", "{}", "empty_amounts", 46, "add something"),
        ("id: r0", "id: r0, job: first", "unknown_key", 46, "'job'"),
        (REFILL, REFILL * 2, "duplicate_activity_id", 47, "'r0'"),
        ("end: 41", "end: 42", "relay_nonzero_duration", 50, "end at 41"),
        ('[B, "@out", cups, 1]', "[B, cups]", "invalid_node_path", 54, "'@out'"),
        ("arm: else, ", "", "missing_required_field", 55, "'arm'"),
    ],
)
def test_each_fault_is_named_and_placed(tmp_path, old, new, code, line, said):
    (found,) = diagnose(tmp_path, DOCUMENT, old, new)
    assert (found.code, found.line) == (code, line)
    assert said in found.message


def test_a_plan_may_run_past_the_longest_time_that_can_be_stated(tmp_path):
    assert diagnose(tmp_path, DOCUMENT, "start: 41\n  end: 41", f"start: {10**13}\n  end: {10**13}") == ()


def test_a_job_needs_a_roster():
    step = {"kind": "processing", "job": "a", "start": 0, "end": 1, "process": "p", "mode": "0", "node": ["A"]}
    assert [found.code for found in validate_document({"activities": [step]}).errors] == ["unknown_job"]


def test_a_document_without_a_unit_is_told_the_environments():
    with pytest.raises(Refused) as caught:
        read_document({"now": "2 ms"}, unit="second")
    wrong, absent = caught.value.diagnostics
    assert wrong.message == "now: '2 ms' is not a whole number in the time unit 'second'; round it, or use a finer unit"
    assert absent.code == "missing_activities"
