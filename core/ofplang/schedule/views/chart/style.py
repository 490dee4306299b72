"""Colours, and how each kind of bar looks."""

from __future__ import annotations

from typing import NamedTuple

# Mid-tones that carry dark text on a light or a dark ground. Red is kept for trouble.
PALETTE = (
    "#6fa8f5",
    "#f5a94e",
    "#4fc4a7",
    "#b592f0",
    "#e3cb4b",
    "#f291bd",
    "#5cc8e8",
    "#9ccb5e",
    "#d3a37f",
    "#8f9be0",
    "#a5c4b4",
    "#d98ee0",
)
NEUTRAL = "#9aa6b6"

THEMES = {
    "light": {
        "ground": "#ffffff",
        "ink": "#1c2430",
        "muted": "#5d6978",
        "rule": "#dfe3e9",
        "shade": "#64748b",
        "alarm": "#d32634",
        "accent": "#1d5fd1",
        "on_colour": "#141a23",
        "on_alarm": "#ffffff",
    },
    "dark": {
        "ground": "#14181f",
        "ink": "#e8ecf2",
        "muted": "#9ba7b7",
        "rule": "#303845",
        "shade": "#a3b1c6",
        "alarm": "#ff6670",
        "accent": "#7db1ff",
        "on_colour": "#141a23",
        "on_alarm": "#141a23",
    },
}

FONT = "Arial, Helvetica, 'Liberation Sans', sans-serif"
BAND_OPACITY = 0.06
DAY_LINE_OPACITY = 0.55
HATCH_OPACITY = 0.55
HATCH_SPACING = 7

OWN = "own"
"""In place of a theme's colour: that of the bar's plate or job."""


class Look(NamedTuple):
    """`fill`, `stroke` and `text` name colours of the theme. Looks are painted in the order of `LOOKS`."""

    meaning: str
    fill: str | None = OWN
    opacity: float = 1
    thickness: float = 0.78
    """As a share of the lane's height."""
    stroke: str | None = None
    dashed: bool = False
    text: str = "on_colour"
    least_width: float = 1.5
    hatched: bool = False
    beside: str | None = None
    """The colour of a label that is written after the bar, if it does not fit within."""


LOOKS = {
    "downtime": Look("downtime", "shade", 0.2, 1, stroke="muted", text="ink", least_width=3, hatched=True),
    "closed": Look("outside working hours", "shade", 0.18, 1, text="muted"),
    "recovery": Look("recovering", "accent", 0.2, 1),
    "stored": Look("stored", opacity=0.2, thickness=0.5, text="ink"),
    "held": Look("occupied", "shade", 0.16, stroke="muted", dashed=True, text="ink", least_width=9),
    "parked": Look("parked", opacity=0.3, thickness=0.66, stroke="muted", dashed=True, text="ink", least_width=3),
    "travel": Look("empty travel", None, thickness=0.56, stroke="muted", text="muted"),
    "spare": Look("time to spare", opacity=0.22, thickness=0.7, text="ink", least_width=2, beside="muted"),
    "gap": Look("gap", opacity=0.55, thickness=0.7, text="ink", least_width=3, beside="muted"),
    "near_gap": Look("gap near its limit", OWN, 0.55, 0.7, stroke="ink", text="ink", least_width=3, beside="ink"),
    "wait_before": Look("waiting before a step", None, thickness=0.2, stroke=OWN, dashed=True),
    "wait_after": Look("waiting after a step", thickness=0.16),
    "moved": Look("moving", opacity=0.35, thickness=0.42),
    "move": Look("moving", opacity=0.7, thickness=0.42),
    "assumed_move": Look("assumed move", None, thickness=0.42, stroke=OWN),
    "pending": Look("working"),
    "behind": Look("late to start", opacity=0.4, stroke="ink", dashed=True, text="ink"),
    "assumed": Look("assumed", opacity=0.16, stroke=OWN, text="ink"),
    "changeover": Look("changeover", "accent", 0.08, stroke="accent", text="accent", least_width=3),
    "refill": Look("refill", "ink", 0.88, text="ground", least_width=3),
    "completed": Look("finished", opacity=0.38, text="ink"),
    "running": Look("running", stroke="ink", least_width=4),
    "cancelled": Look("cancelled", None, stroke="muted", dashed=True, text="muted", least_width=9),
    "blocked": Look("blocked", None, stroke="alarm", dashed=True, text="alarm", least_width=9),
    "failed": Look("failed", "alarm", text="on_alarm", least_width=5),
    "long_wait_before": Look("wait over its limit", "alarm", 0.3, 0.26, stroke="alarm", dashed=True, least_width=3),
    "long_wait_after": Look("wait over its limit", "alarm", thickness=0.26, least_width=3),
    "decision": Look("decision", "ink", thickness=1, least_width=2.5),
    "limit": Look("must leave by", "ink", 0.75, 0.5),
    "clear": Look("clear by hand", "alarm", 0.2, stroke="alarm", dashed=True, text="ink", least_width=9),
    "missed_gap": Look("gap or spread missed", "alarm", 0.9, 0.7, text="on_alarm", least_width=4, beside="alarm"),
    "overrun": Look("past a deadline or due time", "alarm", 1, 0.7, text="on_alarm", least_width=4, beside="alarm"),
    "late": Look("step that misses a gap", None, stroke="alarm", least_width=5),
}
