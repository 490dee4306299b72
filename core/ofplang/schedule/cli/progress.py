"""How a search stands: on a line that is redrawn while it runs, and in a closing line."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ofplang.schedule.api import Progress, ScheduleReport
from ofplang.schedule.cli.terminal import is_terminal
from ofplang.schedule.lowering import Changes
from ofplang.schedule.phrases import counted, listed

REDRAW_SECONDS = 0.2


class ProgressDisplay:
    """Times a search from when it is made."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._progress = Progress(None, ())
        self._tally = ""

    def update(self, progress: Progress) -> None:
        self._progress = progress

    def count(self, noun: str, done: int, total: int) -> None:
        """Show how many tasks are done, in place of a search."""
        self._tally = f"{done:,} of {counted(total, noun)} done"

    @contextmanager
    def on_screen(self) -> Iterator[None]:
        """Nothing is drawn for a quick plan, nor where standard error is not a terminal."""
        if not is_terminal(sys.stderr):
            yield
            return
        done = threading.Event()
        drawing = threading.Thread(target=self._draw_until, args=[done], daemon=True)
        drawing.start()
        try:
            yield
        finally:
            done.set()
            drawing.join()

    def closing_line(self, report: ScheduleReport, out: str | None) -> str:
        if report.plan is None:
            return f"no plan after {self.elapsed()} ({report.outcome})"
        objective = report.plan["objective"]
        values = as_list(objective["value"])
        bound = as_list(report.plan["meta"].get("bound", []))
        line = f"{report.outcome} plan in {self.elapsed()}: {' / '.join(as_list(objective['kind']))} "
        line += describe_objective(values, bound)
        line += "".join(f"; {fact}" for fact in _describe_times(report.plan, report.makespan or 0))
        if assumed := sum(entry.get("assumed", False) for entry in report.plan["activities"]):
            line += f"; rests on {counted(assumed, 'assumed outcome')}"
        if report.changes:
            line += f"; {_describe_changes(report.changes)}"
        if out:
            line += f"; wrote {out}"
        return line

    def elapsed(self) -> str:
        return f"{time.monotonic() - self._started:.2f} s"

    def _draw_until(self, done: threading.Event) -> None:
        """Spaces rub out the last line, as not every Windows console knows the escape sequence for that."""
        width = 0
        while not done.wait(REDRAW_SECONDS):
            values, bound = self._progress
            best = "no plan yet" if values is None else f"best {describe_objective(values, bound)}"
            line = f"{self.elapsed()}: {self._tally or best}".ljust(width)
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
            width = len(line)
        if width:
            print(f"\r{' ' * width}\r", end="", file=sys.stderr, flush=True)


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def describe_objective(values: Sequence[int], bound: Sequence[int]) -> str:
    """The bound and the gap are those of the first stage that is not yet proved."""
    text = " / ".join(map(str, values))
    if not bound:
        return text
    stage = next((i for i, (value, least) in enumerate(zip(values, bound, strict=False)) if value != least), None)
    if stage is None:
        return f"{text}, bound {' / '.join(map(str, bound))}, gap 0%"
    gap = (values[stage] - bound[stage]) / max(1, values[stage])
    shown = "<0.1%" if gap < 0.001 else f"{gap:.1%}"
    where = f" in stage {stage + 1}" if stage else ""
    return f"{text}, bound {' / '.join(map(str, bound[: stage + 1]))}, gap {shown}{where}"


def _describe_times(plan: dict[str, Any], makespan: int) -> Iterator[str]:
    """The clock time of the end, and the jobs that are late."""
    late = plan["meta"].get("late", ())
    if "x-start" not in plan and not late:
        return
    from ofplang.schedule.views.clock import Clock  # slow to import, and most plans have no use for it

    clock = Clock.of_document(plan)
    if clock.wall:
        yield f"ends {clock.at(makespan)}"
    if late:
        yield "late: " + listed(f"{job['job']} by {clock.text(job['by'])}" for job in late)


def _describe_changes(changes: Changes) -> str:
    kinds = {"new": changes.new, "in another mode": changes.other_mode, "at another time": changes.moved}
    changed = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items() if count)
    return f"of {counted(changes.steps, 'step')} to do, {changed or 'none changed'}"
