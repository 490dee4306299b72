"""`run results`: a run's readings, and the history of each plate."""

from __future__ import annotations

from argparse import Namespace

from ofplang.schedule.cli.output import file_or_standard_output, wants_json, write_to
from ofplang.schedule.cli.run.actions import ActionParsers
from ofplang.schedule.cli.run.queries import check_run_output, no_such_job


def add_action(actions: ActionParsers) -> None:
    add = actions.add("results", "write every reading, and the history of each plate", _results).add_argument
    add("--format", choices=("csv", "json"), help="default: csv, or json if FILE ends in .json")
    add("--only", choices=("readings", "plates"), help="leave the other part out")
    add("--job", metavar="JOB", help="only this job")
    add("-o", "--out", type=file_or_standard_output, metavar="FILE", help="default: standard output")


def _results(arguments: Namespace) -> int:
    from ofplang.schedule.live.results.writing import results_of, results_text
    from ofplang.schedule.live.store.folder import Folder
    from ofplang.schedule.live.store.log import reading

    folder = Folder.of_run(arguments.folder)
    check_run_output(arguments.out, folder)
    with reading(folder) as log:
        results = results_of(log.events(), arguments.job)
    if results is None:
        raise no_such_job(arguments.job)
    format = "json" if wants_json(arguments) else "csv"
    write_to(arguments.out, results_text(results, format, arguments.only))
    return 0
