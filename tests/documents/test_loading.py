import datetime
import json
import math
from pathlib import PurePosixPath
from types import MappingProxyType

import pytest

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import load, parsing, places, plain
from ofplang.schedule.documents.limits import MAX_DEPTH, MAX_FILE_BYTES
from ofplang.schedule.documents.places import Places
from ofplang.schedule.model import Stage
from tests.documents.samples import ENVIRONMENT, saved


def refusal(source):
    with pytest.raises(UsageError) as caught:
        load(source)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("0150", 150), ("+7", 7), ("-09", -9), ("0o17", 15), ("0x1F", 31), ("1e3", 1000.0), (".5", 0.5)],
        *[("-.inf", -math.inf), ("True", True), ("FALSE", False), ("~", None), ("", None), ("!!int '7'", 7)],
        *[(text, text) for text in ("on", "no", "1:30", "1_000", "2024-13-45", "0b1", "1.2.3", "<<", "=", "٣")],
        *[("'7'", "7"), ("!!str 7", "7"), ("&name 7", 7), ("|\n  7\n", "7\n")],
    ],
)
def test_scalars_follow_yaml_1_2(tmp_path, text, value):
    found = load(saved(tmp_path, f"key: {text}")).data["key"]
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
        lambda text: ("\ufeff" + text).encode("utf-16-be"),
        lambda text: (text + "---\n").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_is_saved(tmp_path, save):
    text = ENVIRONMENT + "x-note: 50 µL\n"
    source = load(saved(tmp_path, save(text)))
    assert source.data == load(saved(tmp_path, text, "clean.yaml")).data
    assert source.position(("devices", 1, "spots", 0)) == (6, 11)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_keeps_its_emoji_and_its_positions(tmp_path, encoding):
    data = {"now": [1, 2.5, None], "note": "🧪"}
    source = load(saved(tmp_path, json.dumps(data, indent="\t").encode(encoding)))
    assert source.data == data
    assert source.position(("now", 1)) == (4, 3)


def test_own_keys_win_over_merged_ones_and_earlier_merges_over_later(tmp_path):
    text = "a: &a {p: 1, q: 1, r: [1]}\nb: &b {q: 2, s: 2}\nc: {p: 3, <<: [*a, *b]}\nd: {'<<': *b}"
    source = load(saved(tmp_path, text))
    assert source.data["c"] == {"p": 3, "q": 1, "r": [1], "s": 2}
    assert source.data["d"] == {"<<": {"q": 2, "s": 2}}
    assert source.data["c"]["r"] is not source.data["a"]["r"]
    assert source.position(("c", "s")) == (2, 17)
    assert not source.faults


def test_a_diagnostic_points_at_the_value_or_the_key_or_the_nearest_thing_there_is(tmp_path):
    source = load(saved(tmp_path, "a: 1\nb:\n- {c: 2}\nd: 3\n"), "lab")
    assert str(source.warning("odd", "hm", ("a",))) == "lab:1:4: warning odd hm"
    assert source.position(("d",)) == (4, 4)
    assert source.position(("b", 0, "c"), at_key=True) == (3, 4)
    assert source.position(("b", 0, "absent", 4)) == (3, 3)
    assert source.error("odd", "hm", ("b", 0, "c")).path == "b[0].c"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("a: 1\nb: {c: 1, c: 2, c: 3}\na: 2", [("a", 3, 1), ("b.c", 2, 17)]),
        ('{"a": 1,\n "a": 2}', [("a", 2, 2)]),
        ("x-theirs: {a: 1, a: 2}", []),
        ("x-theirs: 1\nx-theirs: 2", [("x-theirs", 2, 1)]),
        ("x-gaps: [{max: 1, max: 2}]", [("x-gaps[0].max", 1, 19)]),
        ("x-skipped: [{at: 1, at: 2}]", [("x-skipped[0].at", 1, 21)]),
        ("x-theirs: &a {b: 1, b: 2}\nc: *a", [("c.b", 1, 21)]),
    ],
)
def test_a_repeated_key_is_reported_once_at_its_last_entry(tmp_path, text, found):
    faults = load(saved(tmp_path, text)).faults
    assert [(fault.path, fault.line, fault.col) for fault in faults] == found
    assert all(fault.code == "duplicate_key" for fault in faults)


def paths_in(data):
    """With some that lead nowhere."""
    yield from [(), ("absent",), (99,)]
    for step, inner in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        yield from ((step, *path) for path in paths_in(inner))


def test_a_position_is_the_same_however_little_of_the_file_is_looked_at():
    content = (ENVIRONMENT + "x-a: &a {p: 1, q: [2]}\nx-b: {<<: *a, r: 3, p: 4}\nx-c: *a\n").encode()
    whole, step_by_step = Places(content), Places(content)
    assert not list(whole.repeated_keys(()))  # this looks at all of it
    for path in paths_in(parsing.parse(content).data):
        expected = whole.position(path, False)
        assert Places(content).position(path, False) == step_by_step.position(path, False) == expected


def test_an_early_fault_in_a_long_list_is_placed_without_reading_on(monkeypatch):
    next_event = parsing.events(b"activities:\n" + b"- {kind: a}\n" * 1000)
    monkeypatch.setattr(places, "events", lambda _: next_event)
    assert Places(b"").position(("activities", 2, "kind"), False) == (4, 10)
    assert next_event().start_mark.line == 4


def alias_bomb(level):
    return "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {level.replace('*', f'*a{n}')}\n" for n in range(30))


UNREADABLE = {
    "line 2 is not UTF-8": "a: 1\n# 50 µL\n".encode("latin-1"),
    "save the file as UTF-8": "a: 1\n".encode("utf-16-le"),
    "line 2, column 2: not valid YAML": "a: [1\nb: 2\n",
    "that starts on line 1": "a: 'open\nb: 2\n",
    "spaces, not tabs": "a:\n\tb: 1\n",
    "remove the ``` lines": "```yaml\na: 1\n```\n",
    "not //": '{\n  // the lab\n  "a": 1\n}',
    "no-break space": "a: 1\nb:\xa02\nc: 3\n",
    "2 YAML documents": "a: 1\n---\nb: 2\n",
    "*b needs an anchor": "a: *b",
    "*a needs an anchor": "a: &a [*a]",
    "line 1, column 4: a key is a list or a mapping": "a: {{b}: 1}",
    "python/object": "a: !!python/object:os.system {}",
    "a merge key (<<) takes a mapping": "a: {<<: 3}",
    "more than 100 digits": "a: 0x" + "f" * 5000,
    "more than 100 levels": "[" * 100_000,
    "aliases repeat more than": alias_bomb("[*, *, *, *, *, *, *, *, *]"),
    "repeat more than 1,000,000": alias_bomb("{<<: [*, *, *, *, *, *, *, *, *]}"),
    "its aliases repeat": f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 2000}]",
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_an_unreadable_file_gets_one_line_with_its_name_and_the_cause(tmp_path, cause):
    path = saved(tmp_path, UNREADABLE[cause])
    said = refusal(path)
    assert said.startswith(f"cannot read {path}: ")
    assert cause in said


@pytest.mark.parametrize("innermost", ["1", "yaml"])
def test_nesting_is_read_up_to_its_limit(tmp_path, innermost):
    text = "[" * MAX_DEPTH + innermost + "]" * MAX_DEPTH
    assert str(load(saved(tmp_path, text)).data).count("[") == MAX_DEPTH
    assert "levels deep" in refusal(saved(tmp_path, f"[{text}]"))


def test_what_is_no_readable_file_is_named(tmp_path):
    assert refusal(tmp_path / "absent.yaml").endswith("absent.yaml: No such file or directory")
    assert refusal(tmp_path).endswith("Is a directory")
    assert refusal(3) == "expected a path or a mapping, not int"
    with open(tmp_path / "huge.yaml", "wb") as huge:
        huge.truncate(MAX_FILE_BYTES + 1)
    assert refusal(huge.name).endswith("larger than 100 MB")


def test_a_stream_with_no_end_is_read_only_up_to_the_limit():
    assert refusal("/dev/zero").endswith("larger than 100 MB")


@pytest.mark.parametrize("item", ["- a\n", "a:\n", "? a\n", "[a],", "{a},"])
def test_a_file_with_too_many_values_is_refused_before_it_is_parsed(tmp_path, monkeypatch, item):
    monkeypatch.setattr(parsing, "MAX_VALUES", 10)
    assert "more than 10 values" in refusal(saved(tmp_path, "`not YAML\n" + item * 11))


def test_a_mapping_becomes_plain_data_of_its_own():
    shared = [1]
    given = {"a": shared, "b": (shared, Stage.MAKESPAN, datetime.date(2024, 1, 2), PurePosixPath("x/y"))}
    source = load(MappingProxyType(given))
    source.data["a"].append(2)
    assert source.data == {"a": [1, 2], "b": [[1], "makespan", "2024-01-02", "x/y"]}
    assert type(source.data["b"][1]) is str
    assert shared == [1]
    assert str(source.error("odd", "hm", ("b", 0))) == "<input> (b[0]): error odd hm"


def test_a_mapping_is_held_to_the_limits(monkeypatch):
    cyclic, doubled = {}, [0] * 50
    cyclic["self"] = cyclic
    for _ in range(60):
        doubled = [doubled, doubled]
    assert "contains itself" in refusal(cyclic)
    assert "repeat more than" in refusal({"a": doubled})
    assert "digits" in refusal({"a": 10**5000})
    assert "holds a set" in refusal({"a": {1}})
    assert "a key is a list" in refusal({(1, 2): 3})
    monkeypatch.setattr(plain, "MAX_VALUES", 10)
    assert "more than 10 values" in refusal({"a": list(range(9))})
