"""Whatever the input, the readers give a result, diagnostics or a UsageError, each on one line."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import copy_plain, dump, load, validate_document, validate_environment
from ofplang.schedule.documents.parsing import parse
from tests.documents.samples import DOCUMENT, ENVIRONMENT, WORKCELL, WORKCELL_DOCUMENT, saved, slots

SAMPLES = [
    (ENVIRONMENT, validate_environment),
    (DOCUMENT, validate_document),
    (WORKCELL, validate_environment),
    (WORKCELL_DOCUMENT, validate_document),
]
ODD = [
    None,
    True,
    -1,
    0,
    1.5,
    float("nan"),
    10**30,
    "",
    "a\nb",
    "hotel",
    "hotel.*",
    ".*",
    "@out",
    "1h\n",
    "a.s1..s2",
    "2027-10-31\n02:30",
    [],
    [[]],
    {},
    {1: {}},
]
PIECES = [*"[]{}:,-?'\"\n\t#|>%\0", "&a ", "*a ", "<<: ", "<<: *a\n", "!!int ", "! ", "!%ff ", "---\n", ": ", "\\ud800"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def check(validate, source):
    try:
        said = [str(found) for found in validate(load(source)).diagnostics]
    except UsageError as fault:
        said = [str(fault)]
    assert all(len(line.splitlines()) == 1 and len(line) < 1000 for line in said)


@pytest.mark.parametrize(
    ("text", "validate"), SAMPLES, ids=["environment", "document", "workcell", "workcell document"]
)
def test_any_one_value_may_be_anything(text, validate):
    data = parse(text.encode()).data
    for owner, key in slots(data):
        kept = owner[key]
        for owner[key] in ODD:
            check(validate, data)
        owner[key] = kept


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(SAMPLES), st.data())
def test_values_and_keys_may_be_moved_about(folder, sample, draws):
    data = parse(sample[0].encode()).data
    for _ in range(3):
        choices = list(slots(data))
        (owner, key), (other, other_key) = (choices[draws.draw(st.integers(0, len(choices) - 1))] for _ in "ab")
        moved = copy_plain(draws.draw(st.sampled_from([other[other_key], *ODD[-4:]])))
        if type(owner) is dict and draws.draw(st.booleans()):
            del owner[key]
            key = draws.draw(st.sampled_from([other_key, None, 1.5, "a\nb"]))
        owner[key] = moved
    check(sample[1], saved(folder, dump(data)))


edits = st.tuples(st.integers(0, 2000), st.integers(0, 20), st.sampled_from(PIECES).map(str.encode) | st.binary())


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(SAMPLES), st.lists(edits, min_size=1, max_size=3))
def test_bytes_may_be_damaged(folder, sample, changes):
    content = sample[0].encode()
    for at, length, new in changes:
        content = content[:at] + new + content[at + length :]
    check(sample[1], saved(folder, content))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "a", "1", "devices", " "]), max_size=12))
def test_any_yaml_punctuation_may_be_typed(folder, pieces):
    check(validate_environment, saved(folder, "".join(pieces)))
