"""What a simulation answers."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ofplang.schedule.diagnostics import Diagnostic, UsageError
from ofplang.schedule.live.simulation.plain import as_data
from ofplang.schedule.live.simulation.plot import draw_plot
from ofplang.schedule.live.simulation.screen import write_screen
from ofplang.schedule.live.simulation.summary import Summary
from ofplang.schedule.views.chart.layout import check_theme


@dataclass(frozen=True)
class SimulationReport:
    """How the runs went, or the reasons why there is no first plan. Only a report that is `ok` can be shown."""

    diagnostics: list[Diagnostic]
    plan: dict[str, Any] | None = field(default=None, repr=False)
    """The first plan, with which every run began."""
    _summary: Summary | None = field(default=None, repr=False)

    @property
    def ok(self) -> bool:
        return self._summary is not None

    def as_data(self) -> dict[str, Any]:
        """What `--format json` writes."""
        return as_data(self._figures())

    def as_text(self) -> str:
        return write_screen(self._figures())

    def as_svg(self, theme: str = "light") -> str:
        check_theme(theme)
        return draw_plot(self._figures(), theme)

    def _repr_svg_(self) -> str | None:
        """The plot, for a notebook."""
        return self.as_svg() if self.ok else None

    def _figures(self) -> Summary:
        if self._summary is None:
            raise UsageError("nothing was simulated, as there is no first plan: the report's diagnostics say why")
        return self._summary
