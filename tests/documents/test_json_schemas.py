"""The JSON Schemas find the faults of shape that the validator finds, and no fault that it does not."""

import json
import random
import re
from functools import cache
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

from ofplang.schedule import Refused, UsageError, json_schema, validate_document, validate_environment
from ofplang.schedule.cli import main
from ofplang.schedule.documents import copy_plain
from ofplang.schedule.documents.parsing import parse
from ofplang.schedule.documents.source import dotted
from ofplang.schedule.live.hooks.settings import read_hooks
from tests.documents import samples
from tests.profiles import count

ROOT = Path(__file__).parents[2]
LEAST = {
    "environment": {"time": {"unit": "second"}, "devices": [{"id": "hotel"}], "processes": {}},
    "document": {"activities": []},
    "hooks": {"hooks": []},
}
OF_SHAPE = {
    "hook_needs_one_action",
    "malformed_arc",
    "malformed_assumption",
    "missing_activities",
    "missing_required_field",
    "missing_required_section",
    "unknown_activity_kind",
    "unknown_event",
    "unknown_key",
    "unknown_status",
    "wrong_type",
}
DEPENDS_ON_OTHER_VALUES = "'job' is required|between two spots|with 'x-removed'|^objective.value"

RARE_ENVIRONMENT = """\
time: {unit: second}
x-overrun: 10%
x-timeout: 1 H
x-ours: {any: [thing]}
devices:
- {id: block, spots: s1..s2, x-recovery: 30, x-timeout: 5m, x-hours: [Mon 08:00-09:00], x-command: [heat]}
- {id: sink, spots: [a, b1..b3], x-parking: "OFF", x-recovry: 5}
transporters: [{id: arm, x-overrun: 5s, x-timeout: 60, x-travel: [{between: [block, sink], duration: 1}]}]
replenishers: [{id: tech}]
x-routes: [{transporter: null, from: [block.*], to: [sink.a, sink.b1..b2], duration: 1.5 minutes}]
processes:
  heat:
    x-attended: {by: [tech], for: 1m}
    x-overrun: 2.5 %
    x-timeout: 1h
    x-retries: 2
    modes:
    - {devices: [block], duration: 5m, x-attended: {by: tech}, x-batch: 1, x-batch-group: warm}
    - {devices: [block], duration: 5m, x-overrun: 3, x-timeout: 9, x-retries: 0}
"""
RARE_DOCUMENT = """\
time: {unit: second}
x-start: 2027-01-04T08:00:00+01:00
x-zone: Europe/Berlin
now: 2027/01/05
objective: {kind: makespan, value: 5}
interface: {inputs: {racks: [[hotel.s1..s2], [hotel.s3]]}}
x-values: {volumes: [1.5, {any: null}]}
x-barcodes: {racks: [[A1, A2], [A3]]}
x-assume: [{node: Each/*/Days, count: 2}, {node: Each/0/Choose, arm: else}, {node: Picks, length: 0}]
x-deadline: 2027-01-06 17:30
x-keep-going: yes
x-skipped: [{node: [Each, 0, Read], at: 5, reason: dry, outputs: {od: 0.1}}]
x-removed: [{object: "racks[0]", at: 5, reason: dropped, spots: [hotel.s1]}]
x-no-refills: [washer]
x-recovering: {block: 1m}
occupied: [{spot: hotel.s9, since: 0, x-until: 1h}]
x-past-jobs:
- id: early
  state: withdrawn
  x-barcodes: {plate: B1}
  activities: [{kind: gate, job: early, start: 0, end: 0, node: [Days, "@out", plate]}]
activities:
- kind: processing
  status: completed
  start: 0
  end: 1m
  process: read
  mode: "0"
  node: [Read]
  output_spots: {plate: reader.stage}
  x-state: hot
  x-outputs: {od: 0.2}
  x-recovers: {reader: 5}
  x-attendant: {id: tech, for: 5}
  x-batched: 0
  x-cause: none
- {kind: decision, start: 5, end: 5, node: [B], length: 2, iteration: 0, assumed: no, condition: {node: [], port: v}}
"""
HOOKS = """\
hooks:
- {on: [failure, overdue], webhook: "HTTPS://chat.example.org/hooks/lab", x-owner: lab}
- on: finish
  email:
    {host: mail.example.org, port: 465, security: tls, from: run@example.org, to: [lab@example.org], user: run,
     password_variable: PASSWORD}
- {on: failure, command: [beacon, 2], timeout: 5}
- {on: stall, shutdown: yes}
"""
SAMPLES = {
    "environment": samples.ENVIRONMENT,
    "workcell": samples.WORKCELL,
    "rare environment": RARE_ENVIRONMENT,
    "document": samples.DOCUMENT,
    "workcell document": samples.WORKCELL_DOCUMENT,
    "rare document": RARE_DOCUMENT,
    "hooks": HOOKS,
}
OTHER_ITEMS = [None, True, -1, 1.5, "", "7", "word", "2m", "a.b", [], [-1], ["word"], {}, {"word": 7}]
"""No index is among them, as a schema cannot say where in a node path one may stand."""
OTHER_VALUES = [*OTHER_ITEMS, 0, 7]


@cache
def validator(kind):
    return Draft7Validator(json_schema(kind))


def kind_of(data):
    """Of a whole file or some sections of one. None for a workflow, or anything else."""
    if type(data) is not dict or "spec_version" in data:
        return None
    return next((kind for kind in LEAST if data.keys() - {"x-ours"} <= json_keys(kind)), None)


def json_keys(kind):
    return {name for name, shape in validator(kind).schema["properties"].items() if "not" not in shape}


def errors_of_the_validator(kind, data):
    if kind != "hooks":
        return (validate_environment if kind == "environment" else validate_document)(data).errors
    try:
        read_hooks(data)
    except Refused as refusal:
        return refusal.diagnostics
    return []


def disagreements(kind, data):
    ours = errors_of_the_validator(kind, data)
    theirs = [(dotted(tuple(error.absolute_path)), error.message) for error in validator(kind).iter_errors(data)]
    of_shape = [one for one in ours if one.code in OF_SHAPE and not re.search(DEPENDS_ON_OTHER_VALUES, one.message)]
    extra = [message for place, message in theirs if not any(are_together(one.path, place) for one in ours)]
    missed = [one.message for one in of_shape if not any(are_together(one.path, place) for place, _ in theirs)]
    return [f"only the schema: {message}" for message in extra] + [f"only the validator: {one}" for one in missed]


def are_together(path, place):
    """Either may report a fault on a mapping or a list that holds it."""
    return (path or "").startswith(place) or place.startswith(path or "")


def pieces(kind, data):
    """Files that are quicker to check than the whole, each with the part of it that is to be changed."""
    if kind != "document":
        yield data, data
        return
    context = {key: data[key] for key in ("time", "x-start", "x-zone", "x-keep-going") if key in data}
    if "jobs" in data:
        context["jobs"] = [{"id": job["id"]} for job in data["jobs"]]
    for activity in data["activities"]:
        yield context | {"activities": [activity]}, activity
    without_activities = data | {"activities": []}
    yield without_activities, without_activities


def mutations(data, rng):
    """Changes the data in place, and back again. Each key is misspelt and left out, and each value replaced."""
    for owner, key in list(samples.slots(data)):
        kept = owner[key]
        values = OTHER_VALUES if type(owner) is dict else OTHER_ITEMS
        for value in rng.sample(values, min(count(1), len(values))):
            owner[key] = copy_plain(value)
            yield f"{key}: {value!r}"
        if type(owner) is dict:
            del owner[key]
            yield f"no {key}"
            owner[f"{key}z"] = kept
            yield f"{key} misspelt"
            del owner[f"{key}z"]
        owner[key] = kept


def described(shape):
    """Each key of a schema with its description, but for those that a condition only refers to."""
    if type(shape) is dict:
        if shape.get("type") == "object":
            yield from ((name, key["description"]) for name, key in shape.get("properties", {}).items())
        shape = list(shape.values())
    for part in shape if type(shape) is list else ():
        yield from described(part)


@pytest.mark.parametrize("kind", LEAST)
def test_a_schema_is_valid_and_describes_each_key_in_one_sentence(kind):
    schema = json_schema(kind)
    Draft7Validator.check_schema(schema)
    assert schema["$schema"] == Draft7Validator.META_SCHEMA["$id"]
    descriptions = list(described(schema))
    assert len(descriptions) > 10
    for name, text in descriptions:
        assert text.endswith(".") and not re.search(r"\. |\]\(|\*\*", text), name


def test_every_example_is_accepted():
    files = {path: parse(path.read_bytes()).data for path in sorted(ROOT.glob("examples/**/*.yaml"))}
    kinds = {path: kind for path, data in files.items() if (kind := kind_of(data)) and path.name != "steps.yaml"}
    assert {path for path in files if path.stem in ("env", "document", "plan")} <= kinds.keys()
    for path, kind in kinds.items():
        assert not errors_of_the_validator(kind, files[path]) and validator(kind).is_valid(files[path]), path


def test_they_agree_on_every_sample_of_the_manual():
    """Many show only some sections, or only the keys that are to be added."""
    pages = [path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]]
    blocks = [block for page in pages for block in re.findall(r"^```yaml\n(.*?)^```", page, re.DOTALL | re.MULTILINE)]
    shown = [(kind, data) for block in blocks if (kind := kind_of(data := parse(block.encode()).data))]
    assert {kind for kind, _ in shown} == LEAST.keys()
    for kind, data in shown:
        assert disagreements(kind, LEAST[kind] | data) == [], data


@pytest.mark.parametrize("name", SAMPLES)
def test_they_agree_on_each_mistake(name):
    data = parse(SAMPLES[name].encode()).data
    kind = kind_of(data)
    assert not errors_of_the_validator(kind, data) and validator(kind).is_valid(data)
    rng = random.Random(name)
    for file, part in pieces(kind, data):
        for change in mutations(part, rng):
            assert disagreements(kind, file) == [], change


def test_words_are_offered_where_there_is_a_fixed_choice():
    activity = json_schema("document")["properties"]["activities"]["items"]
    assert activity["properties"]["kind"]["enum"][:2] == ["processing", "transport"]
    assert "completed" in activity["allOf"][0]["then"]["properties"]["status"]["enum"]


def test_the_command_prints_or_writes_what_the_call_returns(tmp_path, capsys):
    assert main(["schema", "hooks"]) == 0
    assert json.loads(capsys.readouterr().out) == json_schema("hooks")
    assert main(["schema", "document", "-o", str(tmp_path / "schema.json")]) == 0
    assert json.loads((tmp_path / "schema.json").read_bytes()) == json_schema("document")


def test_another_kind_is_refused():
    with pytest.raises(UsageError, match="no schema for 'plan'; use one of environment, document, hooks"):
        json_schema("plan")


def test_the_guide_writes_the_schemas_that_it_names(tmp_path, monkeypatch):
    page = (ROOT / "docs" / "editors.md").read_text(encoding="utf-8")
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL))
    monkeypatch.chdir(tmp_path)
    assert [main(line.split()[1:]) for line in blocks["sh"].strip().splitlines()] == [0, 0, 0]
    assert set(map(Path, json.loads(blocks["json"])["yaml.schemas"])) == set(Path().iterdir())
    named = Draft7Validator(json.loads(Path(re.search(r"\$schema=(.*)", blocks["yaml"])[1]).read_bytes()))
    sound, misspelt = (parse(blocks["yaml"].replace("duration", key).encode()).data for key in ("duration", "duraton"))
    assert validate_environment(sound).ok and named.is_valid(sound) and not named.is_valid(misspelt)
