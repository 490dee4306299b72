"""Measure `ofp-schedule` on generated laboratories. docs/developing.md describes the suites and the cases."""

import argparse
import math
import os
import platform
import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from ofp_greedy.beam.compiling import compile_kernels
from tests.benchmarks import plot
from tests.benchmarks.families import build
from tests.benchmarks.running import OURS, run
from tests.benchmarks.suites import SUITES, measure
from tests.benchmarks.tables import Table


def main(argv=None):
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("suite", choices=[*SUITES, "all", "plot", "write"])
    parser.add_argument("cases", nargs="*", metavar="CASE", help="FAMILY:SIZE or blocking:FILE (default: the suite's)")
    parser.add_argument("--seed", type=int, default=0, help="of the generator (default: 0)")
    parser.add_argument("--max-time", type=_seconds, metavar="SECONDS", help="in place of the suite's limit")
    parser.add_argument("--peer", type=_command, metavar="PATH", help="another ofp-schedule, to run too")
    parser.add_argument("--out", type=Path, metavar="PATH", help="the SVG file of plot, or the folder of write")
    options = parser.parse_intermixed_args(argv)
    if (options.suite in ("plot", "write")) != (options.out is not None):
        parser.error("plot and write need --out, and the others print their tables")
    if options.suite == "write" and not options.cases:
        parser.error("name the cases to write")
    if options.suite == "plot" and not (find_spec("matplotlib") and options.out.parent.is_dir()):
        parser.error("plot needs matplotlib, from the dev extra, and --out in a folder that exists")
    try:
        chosen = {name: build(name, options.seed) for name in options.cases}
    except (OSError, ValueError) as fault:
        parser.error(str(fault))
    return {"plot": _plot, "write": _write}.get(options.suite, _suites)(chosen, options)


def _seconds(text):
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("it must be finite, and more than 0")
    return float(text)


def _command(text):
    if found := shutil.which(text):
        return Path(found).absolute()
    raise argparse.ArgumentTypeError(f"{text} is not a command")


def _cases(chosen, default, seed):
    return chosen.items() or ((name, build(name, seed)) for name in default.split())


def _write(chosen, options):
    for name, case in chosen.items():
        folder = options.out / Path(name).name.replace(":", "-")
        print(f"cd {shlex.quote(str(folder))} && ofp-schedule schedule {shlex.join(case.write(folder))}")
    return 0


def _plot(chosen, options):
    cases, seconds = _cases(chosen, plot.CASES, options.seed), options.max_time or plot.SECONDS
    plot.draw({name: plot.progress(case, seconds) for name, case in cases}, options.out)
    return 0


def _suites(chosen, options):
    machine = f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}, seed {options.seed}.")
    compile_kernels()
    for command in filter(None, [OURS, options.peer]):  # so that no measured run compiles modules or waits for the disk
        run(command, build("pcr:3"), seconds=2)
    suites = SUITES.values() if options.suite == "all" else [SUITES[options.suite]]
    return int(sum(_failures(suite, chosen, options) for suite in suites) > 0)


def _failures(suite, chosen, options):
    """Print one suite's table, and count our runs with no valid plan."""
    suite = suite._replace(seconds=options.max_time or suite.seconds)
    peer = options.peer if suite.has_peer else None
    table, rows = Table(replans=suite.replans, with_peer=peer is not None), []
    limit = f" (`--max-time {suite.seconds:g}`)" if suite.seconds else ""
    print(f"\n### {suite.title}{limit}\n\n{table.head()}", flush=True)
    for name, case in _cases(chosen, suite.cases, options.seed):
        rows.append(measure(suite, name, case, peer))
        print(table.line(rows[-1]), flush=True)
    if peer:
        print(table.means(rows))
    return sum(row.ours.plan is None for row in rows)


if __name__ == "__main__":
    sys.exit(main())
