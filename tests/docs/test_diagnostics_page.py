"""docs/diagnostics.md lists exactly the codes that the source can give."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]

CODE = re.compile(r"[a-z]+(_[a-z]+)+|infeasible")
NOT_ABOUT_CODES = {"get", "pop", "setdefault", "hasattr", "getattr", "_could_be"}
"""In the core, a word in snake case that is passed to any other function is taken for a code."""
BACKEND_REPORTERS = {"Diagnostic", "warning", "_note"}
TEMPLATES = {
    "duplicate_{kind}_id": ["device", "transporter", "replenisher"],
    "malformed_qualified_{part}": ["spot", "resource"],
    "multi_job_{name}": ["interface", "expansion", "values", "barcodes", "assume"],
    "unknown_{part}": ["spot", "resource"],
    "unknown_{what}": ["device", "transporter", "replenisher", "job"],
    "{side}_share_spot": ["input_spots", "output_spots"],
}


def places_for_a_code(node, in_core):
    if isinstance(node, ast.Call):
        name = ast.unparse(node.func).rpartition(".")[2]
        if name not in NOT_ABOUT_CODES if in_core else name in BACKEND_REPORTERS:
            yield from node.args
            yield from (keyword.value for keyword in node.keywords if keyword.arg in ("code", "too_small"))
    elif isinstance(node, ast.Assign) and re.match(
        r"\(?(_?code|too_small)\b", ast.unparse(node.targets[0]), re.IGNORECASE
    ):
        yield node.value.elts[0] if isinstance(node.value, ast.Tuple) else node.value


def codes_in(expression):
    if isinstance(expression, ast.Constant) and CODE.fullmatch(str(expression.value)):
        yield expression.value
    elif isinstance(expression, ast.JoinedStr):
        template = ast.unparse(expression)[2:-1]
        if CODE.fullmatch(re.sub(r"{\w+}", "x", template)):
            yield from (re.sub(r"{\w+}", word, template) for word in TEMPLATES[template])
    elif isinstance(expression, ast.IfExp | ast.BoolOp):
        for part in ast.iter_child_nodes(expression):
            yield from codes_in(part)


def codes_of_the_source():
    core = ROOT / "core" / "ofplang" / "schedule"
    speaking = [core / part for part in ("analysis", "api", "documents", "lowering", "planning", "workflow")]
    for path in [*core.rglob("*.py"), *(ROOT / "backends").rglob("*.py")]:
        in_core = any(map(path.is_relative_to, speaking))
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            for expression in places_for_a_code(node, in_core):
                yield from codes_in(expression)


def test_the_page_lists_each_code_of_the_source_once():
    page = (ROOT / "docs" / "diagnostics.md").read_text(encoding="utf-8")
    listed = [code for cell in re.findall(r"^\| (`.*?) \|", page, re.MULTILINE) for code in re.findall(r"\w+", cell)]
    assert sorted(listed) == sorted(set(codes_of_the_source()))
