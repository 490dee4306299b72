import pytest

from ofplang.schedule.diagnostics import Refused, UsageError
from ofplang.schedule.documents import (
    ProcessMode,
    Replenishment,
    Transport,
    detect_kind,
    did_you_mean,
    load,
    read_environment,
    validate_environment,
)
from ofplang.schedule.documents.limits import MAX_FAULTS
from tests.documents.samples import DOCUMENT, ENVIRONMENT, changed, diagnose, saved

ROW = "- {transporter: arm, from: hotel.a, to: washer.stage, duration: 20}\n"
REFILL = "- {replenisher: operator, device: washer, duration: 240}\n"


def test_a_sound_environment_is_typed(tmp_path):
    lab = read_environment(saved(tmp_path, ENVIRONMENT))
    assert (lab.unit, lab.devices, lab.transporters) == ("second", ("hotel", "washer"), ("arm",))
    assert lab.spots == {"hotel.a": "hotel", "hotel.b": "hotel", "washer.stage": "washer"}
    assert lab.capacities == {"washer.buffer": 100}
    assert lab.replenishments == (Replenishment("operator", "washer", 240),)
    assert lab.transports[1] == Transport(None, "washer.stage", "hotel.a", 0)
    stage, at = {"plate": "washer.stage"}, ("processes", "wash", "modes", 0)
    assert lab.processes["wash"] == (
        ProcessMode(
            "gentle",
            90,
            ("washer",),
            True,
            stage,
            stage,
            {"washer.buffer": 30},
            60,
            ["wash", "--gentle"],
            None,
            0,
            None,
            None,
            None,
            1,
            None,
            at,
        ),
    )
    assert [(mode.id, mode.max_wait) for mode in lab.processes["average"]] == [("0", None)]
    assert lab.plain["transporters"] == [{"id": "arm", "x-command": ["move"]}]
    assert lab.warnings == ()


def test_a_modes_own_longest_wait_wins_even_if_it_is_zero(tmp_path):
    text = changed(ENVIRONMENT, "duration: 90", "duration: 90\n      x-max-wait: 0")
    assert read_environment(saved(tmp_path, text)).processes["wash"][0].max_wait == 0


def test_no_is_false_as_a_boolean_and_text_as_a_name(tmp_path):
    lab = read_environment(saved(tmp_path, ENVIRONMENT.replace("false", "No").replace("gentle", "no")))
    assert lab.processes["wash"][0].id == "no"
    assert lab.processes["rest"][0].device_access is False
    assert lab.plain["processes"]["rest"]["modes"][0]["device_access"] is False


@pytest.mark.parametrize(
    ("old", "new", "code", "line", "said"),
    [
        ("time: {unit: second}\n", "", "missing_required_section", 1, "'time'"),
        ("second", "''", "empty_time_unit", 1, "such as second"),
        ("time:", "objective: 3\ntime:", "objective_in_environment", 1, "execution document"),
        ("replenishments:", "replenishmnets:", "unknown_key", 13, "did you mean 'replenishments'?"),
        ("[a, b]", "[a, b, a]", "duplicate_spot_id", 4, "'a'"),
        ("[a, b]", "[a, b, c-1]", "invalid_identifier", 4, "'c-1'"),
        ("[a, b]", "[a, b, 3]", "wrong_type", 4, "not 3"),
        ("transporters:", "- id: hotel\ntransporters:", "duplicate_device_id", 9, "'hotel'"),
        ("replenishers:", "- id: arm\nreplenishers:", "duplicate_transporter_id", 11, "'arm'"),
        ("replenishments:", "- id: operator\nreplenishments:", "duplicate_replenisher_id", 13, "'operator'"),
        ("replenishments:", "- id: arm\nreplenishments:", "machine_id_conflict", 13, "already a transporter"),
        ("[a, b]", "[a, b, arm]", "cross_kind_id_coincidence", 1, "a transporter and a spot"),
        ("capacity: 100", "capacity: 0", "nonpositive_value", 8, "1 or more"),
        ("replenisher: operator", "replenisher: Operator", "unknown_replenisher", 14, "mean 'operator'?"),
        ("device: washer", "device: hotel", "device_without_resources", 14, "'hotel'"),
        ("duration: 240", "duration: 0", "nonpositive_duration", 14, "1 or more"),
        (REFILL, REFILL * 2, "duplicate_replenishment_entry", 15, "keep one"),
        (ROW, ROW * 2, "duplicate_transport_entry", 17, "keep one"),
        ("transporter: arm,", "", "missing_required_field", 16, "'transporter'"),
        ("transporter: arm", "transporter: arms", "unknown_transporter", 16, "mean 'arm'?"),
        ("from: hotel.a", "from: hotle.a", "unknown_device", 16, "mean 'hotel'?"),
        ("from: hotel.a", "from: hotel.*", "malformed_qualified_spot", 16, "device.spot"),
        ("to: washer.stage", "to: washer.stge", "unknown_spot", 16, "mean 'washer.stage'?"),
        ("duration: 20", "duration: -1", "negative_value", 16, "0 or more"),
        ("duration: 20", "duration: 1000000000001", "value_too_large", 16, "1,000,000,000,000"),
        ("duration: 90", "duration: 5 mn", "wrong_type", 26, "unit 'second', not '5 mn'"),
        ("duration: 90", "duration: 1.5", "wrong_type", 26, "unit 'second', not 1.5; round it"),
        ("duration: 90", "duration: '90'", "wrong_type", 26, "write 90 without quotes"),
        ("duration: 90", "duration: true", "wrong_type", 26, "not true"),
        ("duration: 90", "duration: 0", "nonpositive_duration", 26, "names a device"),
        ("[{duration: 0}]", "[{duration: -1}]", "nonpositive_duration", 40, "0 or more"),
        ("[{duration: 0}]", "[]", "empty_modes", 40, "at least one"),
        ("[{duration: 0}]", "[{id: m, duration: 0}, {id: m, duration: 1}]", "duplicate_mode_id", 40, "'m'"),
        ("[washer]", "[washer, washer]", "duplicate_device_id", 25, "'washer'"),
        ("{plate: washer.stage}", "{a: washer.stage, b: washer.stage}", "input_spots_share_spot", 27, "one spot"),
        ("output_spots: {", "output_spots: {b: washer.stage, ", "output_spots_share_spot", 28, "one spot"),
        ("{plate: washer.stage}", "{plate: hotel.a}", "spot_device_not_in_mode", 27, "add 'hotel'"),
        ("{plate: hotel.*}", "{plate: washer.*}", "spot_device_not_in_mode", 36, "add 'washer'"),
        ("washer.buffer: 30", "buffer: 30", "malformed_qualified_resource", 29, "device.resource"),
        ("washer.buffer: 30", "washer.bufer: 30", "unknown_resource", 29, "mean 'washer.buffer'?"),
        ("washer.buffer: 30", "washer.buffer: 101", "consumption_exceeds_capacity", 29, "100"),
        ("{duration: 0}", "{duration: 0, consumption: {washer.buffer: 1}}", "resource_device_not_in_mode", 40, "add"),
        ("{duration: 0}", "{duration: 0, device_access: true}", "device_access_without_devices", 40, "no device"),
        ("n: 0}]", "n: 1, devices: [hotel], device_access: no}]", "device_access_without_spots", 40, "a spot"),
        ("id: gentle", "device_access: false", "consumption_without_device_access", 29, "stock"),
        ("device_access: false", "device_access: 0", "wrong_type", 34, "true or false"),
        ("x-max-wait: 60", "x-max-wait: 1:30", "wrong_type", 22, "write 1h30m or 1m30s"),
        ("x-max-wait: 60", "x-max-wiat: 60", "misspelt_extension", 22, "mean 'x-max-wait'?"),
        ("x-max-wait: 60", "max-wait: 60", "unknown_key", 22, "mean 'x-max-wait'?"),
        ("time:", "x-downtime: []\ntime:", "misplaced_extension", 1, "execution document"),
        ("[hotel, washer]", "[hotel, wahser]", "unknown_device", 19, "mean 'washer'?"),
        ("between: [hotel, washer]", "from: hotel", "missing_required_field", 19, "'to'"),
        ("between:", "from: hotel, between:", "malformed_route", 19, "either"),
        ("[hotel, washer]", "[hotel]", "malformed_route", 19, "opens no route"),
        ("[arm]", "[]", "wrong_type", 19, "at least one"),
    ],
)
def test_each_fault_is_named_and_placed(tmp_path, old, new, code, line, said):
    (found,) = diagnose(tmp_path, ENVIRONMENT, old, new)
    assert (found.code, found.line) == (code, line)
    assert said in found.message
    assert found.is_error != code.endswith(("_extension", "_coincidence"))


def test_all_faults_come_in_one_run_in_the_order_of_the_file(tmp_path):
    text = "processes: {p: {}}\ndevices: []\ntime: {unit: s, unit: s}\ntransports: 3\n"
    with pytest.raises(Refused) as caught:
        read_environment(saved(tmp_path, text))
    codes = [found.code for found in caught.value.diagnostics]
    assert codes == ["missing_required_field", "empty_devices", "duplicate_key", "wrong_type"]


def test_other_tools_keys_are_kept_without_a_word(tmp_path):
    lab = read_environment(saved(tmp_path, ENVIRONMENT + "x-comment: {a: null}\nx-notes: 1\nx-project: 2\n"))
    assert (lab.warnings, lab.plain["x-comment"]) == ((), {"a": None})


def test_a_flood_of_faults_is_cut_short_and_a_flood_of_warnings_hides_no_error():
    devices = [{"id": f"d{n}", "x-max-wiat": 1} for n in range(3 * MAX_FAULTS)]
    lab = {"time": {"unit": "s"}, "devices": [*devices, {}], "processes": {}}
    assert [found.code for found in validate_environment(lab).diagnostics] == [
        "missing_required_field",
        "misspelt_extension",
    ]
    result = validate_environment(lab | {"devices": [0] * 3 * MAX_FAULTS})
    assert (result.ok, len(result.errors), result.warnings[0].code) == (False, MAX_FAULTS, "too_many_faults")


@pytest.mark.parametrize("others", [0, 5000])
@pytest.mark.parametrize("typed", ["incubtaor", "incubatr", "incubattor", "incubatir", "INCUBATOR"])
def test_a_slip_is_recognised_among_few_names_or_many(typed, others):
    names = {"incubator", "reader", *(f"bay_{n}" for n in range(others))}
    assert did_you_mean(typed, names) == "; did you mean 'incubator'?"
    assert did_you_mean("centrifuge", names) == ""


def test_the_kind_of_a_file_is_told_by_its_sections(tmp_path):
    assert detect_kind(load(saved(tmp_path, ENVIRONMENT))) == "environment"
    assert detect_kind(load(saved(tmp_path, DOCUMENT))) == "document"
    with pytest.raises(UsageError, match="looks like a workflow"):
        detect_kind(load({"spec_version": "0.4", "processes": {}}))
    with pytest.raises(UsageError, match="--kind"):
        detect_kind(load(saved(tmp_path, "[]")))
    with pytest.raises(UsageError, match="is empty"):
        detect_kind(load(saved(tmp_path, "# to do")))
