import re
from pathlib import Path

from ofplang.schedule.documents import limits, read_document, read_environment
from ofplang.schedule.documents.extensions import EXTENSIONS
from tests.documents.samples import saved

PAGE = (Path(__file__).parents[2] / "docs" / "formats.md").read_text()
ENVIRONMENT, DOCUMENT = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)


def test_the_examples_mean_what_the_page_says(tmp_path):
    lab, document = read_environment(saved(tmp_path, ENVIRONMENT)), read_document(saved(tmp_path, DOCUMENT))
    durations = {(row.origin, row.destination): row.duration for row in lab.transports}
    assert [durations["hotel.s1", to] for to in ("washer.stage", "incubator.s2")] == [15, 40]
    assert durations["hotel.s2", "washer.stage"] == 20
    assert [mode.id for mode in lab.processes["incubate"]] == ["incubator_s1", "incubator_s2"]
    assert document.steps[0].mode == lab.processes["wash"][0].id
    assert lab.warnings == document.warnings == ()


def test_the_table_of_extension_keys_is_what_they_declare():
    table = PAGE.partition("| Key | Where | Meaning |\n|---|---|---|\n")[2].partition("\n\n")[0]
    declared = [f"| `{one.key}` | {one.where.capitalize()} | {one.meaning} |" for one in EXTENSIONS]
    assert table.splitlines() == declared


def test_every_limit_is_stated():
    for name, most in vars(limits).items():
        if name.startswith("MAX_"):
            spellings = f"{most:,} ", f"{most // 10**6} MB", f"10^{len(str(most)) - 1} "
            assert any(f"| {spelling}" in PAGE for spelling in spellings), name
