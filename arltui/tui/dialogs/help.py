"""Every key, and what the grid's signs mean."""

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from textual.binding import BindingType
from textual.containers import Grid, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from arltui.glyphs import AGENTS, NO_ROUTE
from arltui.tui.dialogs.dialog import Dialog

LEGEND = (
    ("S G T", "Start, goal, trap"),
    (" ".join(AGENTS[:3]), "Agents"),
    ("↘ ", "The policy's move; brighter cells are worth more"),
    ("?↘ ", "Not a best move"),
    ("·", "Nothing learned"),
    ("+ !", "A reward, a punishment"),
    ("*", "Changed by this phase"),
    (NO_ROUTE, "In a plot of cost: no route"),
    ("┊", "In a plot: a new phase, or a changed world"),
)


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        ("q,question_mark,enter", "cancel"),
        ("j,space", "page(1)"),
        ("k", "page(-1)"),
    ]

    def __init__(self, sections: Mapping[str, Sequence[tuple[str, str]]]) -> None:
        super().__init__("Keys and legend", "↑ ↓ scroll · esc close")
        self._sections = {**sections, "Legend": LEGEND}

    def contents(self) -> Iterable[Widget]:
        blocks = []
        for title, keys in self._sections.items():
            lines = [Content.assemble((f"{key:>9}  ", "bold $accent"), what) for key, what in keys]
            blocks.append(Static(Content("\n").join([Content.styled(title, "bold underline"), *lines])))
        return [VerticalScroll(Grid(*blocks))]

    def on_resize(self) -> None:
        self.query_one(Grid).styles.grid_size_columns = max(1, min(3, (self.size.width - 6) // 55))

    def action_page(self, by: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=5 * by, animate=False)
