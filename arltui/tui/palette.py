"""Colours. Each is one of the 256 that every terminal over SSH has, so none is rounded."""

from functools import cache

from rich.segment import Segment
from rich.style import Style
from textual.theme import Theme

BACKGROUND, SURFACE, RAISED, LINE = "#121212", "#1c1c1c", "#262626", "#585858"
MUTED, TEXT, BRIGHT = "#949494", "#d0d0d0", "#ffffff"
ACCENT, GOOD, WARNING, BAD, CUE = "#5fd7ff", "#87d787", "#ffaf5f", "#ff5f5f", "#d7afff"
LABEL = "#ffd7ff"  # a stimulus in a cell, on any fill
GOAL_FILL, BAD_FILL, NEGATIVE, SELECTED = "#008700", "#870000", "#5f005f", "#5f5f87"
HEAT = ("#005f5f", "#005f87", "#005faf", "#0087af", "#0087d7")
HEAT_16 = ("#0000af", "#5f5fff", "#00afaf")  # with 16 colours, HEAT would round to the grey of walls
AGENT_COLOURS = ("#ffd75f", "#ff87d7", "#afff87", "#87ffff", "#ffaf87", "#d7afff", "#ffffff", "#afafff")

THEME = Theme(
    name="arltui",
    primary=ACCENT,
    accent=ACCENT,
    foreground=TEXT,
    background=BACKGROUND,
    surface=SURFACE,
    panel=RAISED,
    error=BAD,
    variables={"muted": MUTED, "line": LINE, "selected": SELECTED},
)

Line = list[Segment]


@cache
def _style(colour: str, fill: str, bold: bool, reverse: bool) -> Style:
    return Style(color=colour, bgcolor=fill, bold=bold or None, reverse=reverse or None)


def ink(text: str, colour: str = TEXT, fill: str = BACKGROUND, bold: bool = False, reverse: bool = False) -> Segment:
    """Text that is never taken for markup."""
    return Segment(text, _style(colour, fill, bold, reverse))
