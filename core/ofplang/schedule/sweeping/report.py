"""What a sweep answers."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ofplang.schedule.sweeping.plot import draw_plot
from ofplang.schedule.sweeping.rows import Gain, Row, Verdict
from ofplang.schedule.sweeping.table import Layout, write_table
from ofplang.schedule.views.chart.layout import check_theme
from ofplang.schedule.views.tables import Cell, write_csv


@dataclass(frozen=True)
class SweepReport:
    rows: list[Row]
    """Those that are done, in the order of the combinations."""
    layout: Layout = field(repr=False)

    @property
    def complete(self) -> bool:
        """False if the sweep was stopped early."""
        return len(self.rows) == self.layout.combinations

    def as_data(self) -> dict[str, Any]:
        """As plain data, with times in the laboratory's unit."""
        return {
            "unit": self.layout.unit,
            "combinations": self.layout.combinations,
            "complete": self.complete,
            "rows": [{"values": row.values, **_cells(row), "warnings": list(row.warnings)} for row in self.rows],
        }

    def as_text(self) -> str:
        return write_table(self.rows, self.layout)

    def as_csv(self) -> str:
        header = [*self.layout.names, *_cells(Row(values={}, outcome="")), "warnings", "unit"]
        rows = (
            [*row.values.values(), *_cells(row).values(), "; ".join(row.warnings), self.layout.unit]
            for row in self.rows
        )
        return write_csv([header, *rows])

    def as_svg(self, theme: str = "light") -> str:
        check_theme(theme)
        return draw_plot(self.rows, self.layout, theme)

    def _repr_svg_(self) -> str:
        """The plot, for a notebook."""
        return self.as_svg()


def _cells(row: Row) -> dict[str, Cell]:
    kind, objective, bound = row.objective or (None, None, None)
    machine, use = row.bottleneck or (None, None)
    gain = row.gain or Gain(Verdict.UNDECIDED)
    return {
        "outcome": row.outcome,
        "objective_kind": kind,
        "objective": objective,
        "bound": bound,
        "makespan": row.makespan,
        "time_per_plate": row.time_per_plate,
        "verdict": str(gain.verdict) if row.gain else None,
        "gain": gain.proved,
        "gain_min": gain.least,
        "gain_max": gain.most,
        "gain_kind": gain.stage,
        "bottleneck": machine,
        "bottleneck_use": use,
        "reason": row.reason,
    }
