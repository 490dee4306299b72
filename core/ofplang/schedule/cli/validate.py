"""`ofp-schedule validate`: check environments and execution documents."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from ofplang.schedule.cli.terminal import show
from ofplang.schedule.documents import ValidationResult, detect_kind, load, validate_document, validate_environment
from ofplang.schedule.phrases import counted, printable


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="an environment, or an execution document such as a plan")
    add(
        "--kind",
        choices=("auto", "environment", "document"),
        default="auto",
        help="what the files are (default: auto, which tells by their sections)",
    )
    add("--format", choices=("text", "json"), default="text", help="default: text")
    add("-q", "--quiet", action="store_true", help="print only the summary")
    add("--no-color", action="store_true", help="use no colour, even in a terminal")


def run(arguments: Namespace) -> int:
    results = [(file, _validate(file, arguments.kind)) for file in arguments.files]
    ok = all(result.ok for _, result in results)
    if arguments.format == "json":
        files = [
            {"file": file, "ok": result.ok, "diagnostics": list(map(asdict, result.diagnostics))}
            for file, result in results
        ]
        print(json.dumps({"ok": ok, "results": files}, indent=2))
    else:
        if not arguments.quiet:
            for file, result in results:
                show(result.diagnostics, sys.stdout, color=not arguments.no_color)
                if result.ok:
                    print(printable(f"{file}: OK"))
        print(_summary([result for _, result in results]))
    return 0 if ok else 1


def _validate(file: str, kind: str) -> ValidationResult:
    source = load(file)
    kind = detect_kind(source) if kind == "auto" else kind
    return validate_environment(source) if kind == "environment" else validate_document(source)


def _summary(results: list[ValidationResult]) -> str:
    errors = sum(len(result.errors) for result in results)
    warnings = sum(len(result.warnings) for result in results)
    summary = counted(errors, "error") if errors else f"all valid ({counted(len(results), 'file')})"
    return summary + (f", {counted(warnings, 'warning')}" if warnings else "")
