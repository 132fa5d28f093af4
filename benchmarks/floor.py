"""The least that a Textual app with a grid and a cursor can do: the floor for benchmarks/terminal.py."""

from rich.segment import Segment
from textual.app import App
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget


class Grid(Widget):
    cursor = 0

    def render_line(self, y):
        return Strip(
            [Segment(" @ " if (y, x) == (0, self.cursor) else " . ") for x in range(10)]
            if y < 10
            else [Segment("Grid")]
        )


class Floor(App):
    def compose(self):
        yield Grid()

    def on_key(self, event):
        grid = self.query_one(Grid)
        grid.cursor = (grid.cursor + 1) % 10
        grid.refresh(Region(0, 0, 30, 1))


if __name__ == "__main__":
    Floor().run()
