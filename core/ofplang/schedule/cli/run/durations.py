"""`run durations`: planned against actual durations, and an environment that fits them."""

from __future__ import annotations

import json
from argparse import Namespace
from collections.abc import Iterator

from ofplang.schedule.cli.output import write_output
from ofplang.schedule.cli.run.actions import ActionParsers
from ofplang.schedule.cli.run.queries import check_run_output
from ofplang.schedule.cli.terminal import say
from ofplang.schedule.documents import Data, read_environment
from ofplang.schedule.phrases import printable
from ofplang.schedule.views.tables import aligned

_TIMES = ("planned", "allowed", "shortest", "median", "longest")


def add_action(actions: ActionParsers) -> None:
    parser = actions.add("durations", "compare planned with actual durations, and fit the environment to them", _run)
    parser.add_argument("--format", choices=("text", "json"), default="text", help="of the comparison (default: text)")
    parser.add_argument("-o", "--out", metavar="ENV", help="also write the environment with durations that fit")


def _run(arguments: Namespace) -> int:
    from ofplang.schedule.live.durations.comparing import comparison, pooled
    from ofplang.schedule.live.durations.fitting import fitted_environment
    from ofplang.schedule.live.durations.samples import samples_in
    from ofplang.schedule.live.durations.stated import StatedDurations
    from ofplang.schedule.live.store.folder import Folder
    from ofplang.schedule.live.store.log import reading

    folder = Folder.of_run(arguments.folder)
    out = None if arguments.out == "-" else arguments.out
    check_run_output(out, folder)
    with reading(folder) as log:
        state, _ = log.replay()
        durations = StatedDurations(read_environment(state.environment))
        seen = pooled(samples_in(log.events(upto=state.seq)), durations)
    rows = [comparison(stated, samples, durations) for stated, samples in seen.items()]
    found = {"unit": state.unit, "simulated": bool(state.serving and state.serving.simulated), "durations": rows}
    if arguments.out != "-":
        print(json.dumps(found, indent=2) if arguments.format == "json" else "\n".join(map(printable, _lines(found))))
    if arguments.out is not None:
        write_output(fitted_environment(durations, seen), Namespace(out=out, format=None))
    if out is not None:
        say(f"wrote {out}, which `run reload --env` takes")
    return 0


def _lines(found: Data) -> Iterator[str]:
    if not found["durations"]:
        yield "No work has completed yet that says how long it takes."
        return
    yield f"Times are in the unit {found['unit']}" + (", and were simulated." if found["simulated"] else ".")
    yield ""
    yield from aligned([["work", "count", *_TIMES, "late"], *map(_cells, found["durations"])], indent="")


def _cells(row: Data) -> list[str]:
    decimals = 1 if row["planned"] >= 10 else 2
    times = [f"{row[name]:.{decimals}f}".rstrip("0").removesuffix(".") for name in _TIMES]
    return [row["work"], str(row["count"]), *times, str(row["late"])]
