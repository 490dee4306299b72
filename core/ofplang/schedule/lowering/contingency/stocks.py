"""Whether the stocks that nothing refills last under the outcomes that draw the most."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ofplang.schedule.documents import ProcessMode
from ofplang.schedule.lowering.contingency.stops import UsableModes
from ofplang.schedule.lowering.findings import Findings
from ofplang.schedule.lowering.roster import JobRun
from ofplang.schedule.workflow import BOUNDARY
from ofplang.schedule.workflow.work import Amount, Either


def check_stocks(
    runs: Sequence[JobRun], unrefilled: Mapping[str, int], usable: UsableModes, findings: Findings
) -> None:
    """Where a process can draw a consumable from several devices, their stocks count as one."""
    processes = sorted({process for run in runs for process in run.work.possible_signatures})
    for stocks in dict.fromkeys(_shared_stocks(processes, unrefilled, usable)):
        draws = {process: _least_draw(usable.of(process), stocks) for process in processes}
        demands = [_Demand(run, draws) for run in runs]
        assumed, most = sum(one.assumed for one in demands), sum(one.most for one in demands)
        level, name = sum(unrefilled[stock] for stock in stocks), " and ".join(stocks)
        if assumed <= level < most:
            message = (
                f"the run may decide on work that needs {most} of {name}, but there is {level} and nothing refills it: "
                "raise the level, add a replenisher, or lower a loop's max_iterations"
            )
            if all(run.has_begun for run in runs):
                findings.warn("outcome_unprotected", message, ("inventories",))
            else:
                findings.error("arm_unplannable", message, ("inventories",))
        elif any(one.is_endless for one in demands):
            message = f"nothing bounds the rounds that draw on {name}, and nothing refills it, so it may run out"
            findings.warn("loop_stock_unchecked", message, ("inventories",))


def _shared_stocks(
    processes: list[str], unrefilled: Mapping[str, int], usable: UsableModes
) -> Iterator[tuple[str, ...]]:
    for process in processes:
        by_consumable: dict[str, set[str]] = {}
        for stock in (stock for mode in usable.of(process) for stock in mode.consumption if stock in unrefilled):
            by_consumable.setdefault(stock.partition(".")[2], set()).add(stock)
        yield from (tuple(sorted(stocks)) for stocks in by_consumable.values())


def _least_draw(modes: Sequence[ProcessMode], stocks: tuple[str, ...]) -> int:
    return min((sum(mode.consumption.get(stock, 0) for stock in stocks) for mode in modes), default=0)


class _Demand:
    """What one job has still to draw."""

    def __init__(self, run: JobRun, draws: Mapping[str, int]) -> None:
        self._run, self._draws = run, draws
        self.is_endless = False
        """If so, `most` counts one round more than is assumed."""
        self.assumed = sum(draws[step.process] for index, step in enumerate(run.work.steps) if run.is_pending(index))
        self.most = self._most_of(run.work.outcomes.amount) if run.work.outcomes else self.assumed

    def _most_of(self, amount: Amount) -> int:
        total = 0
        for part in amount:
            if isinstance(part, int):
                total += self._of_step(part)
            elif isinstance(part, Either):
                total += max(map(self._most_of, part))
            else:
                once = self._most_of(part.work)
                self.is_endless |= once > 0 and part.times is None
                total += once * (part.times or 1)
        return total

    def _of_step(self, index: int) -> int:
        run, outcomes = self._run, self._run.work.outcomes
        assert outcomes is not None
        path, process = outcomes.steps[index]
        is_to_do = index in outcomes.causes or run.is_pending(run.work.step_ids.get(path, BOUNDARY))
        return self._draws[process] if is_to_do else 0
