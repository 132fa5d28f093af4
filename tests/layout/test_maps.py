from pathlib import Path

import pytest

import arltui
from arltui.layout.files import loads
from arltui.layout.writer import dumps


@pytest.mark.parametrize(
    ("text", "tool", "rows", "moves", "hazard"),
    [
        ("S.T\n#.G", "arltui", ("S.T", "#.G"), 8, None),
        ("S.#\n..G", "arltui", ("S.#", "..G"), 8, None),  # MushroomRL's symbols too
        ("SFH\r\nFFG\r\n", "FrozenLake", ("S.T", "..G"), 4, "hole"),
        ("S.*\n#.G", "MushroomRL", ("S.T", "#.G"), 4, "hole"),
        ("a-l\nw-g", "simple_rl", ("S.T", "#.G"), 4, "lava"),
    ],
)
def test_other_tools_maps(text, tool, rows, moves, hazard):
    Path("world.txt").write_bytes(text.encode())
    layout = arltui.load("world.txt")
    assert (layout.map, layout.moves) == (rows, moves)
    assert tool in layout.notes[0]
    assert loads(dumps(layout)) == layout
    if hazard:
        simulation = arltui.Simulation(layout)
        step = [simulation.step("E") for _ in range(2)][-1]
        assert (step.outcomes, step.reward, step.ending) == ((hazard,), -1, "trap")


def test_moving_ai_gets_a_start_and_goal_far_apart_in_its_largest_region():
    layout = loads("type octile\nheight 3\nwidth 6\nmap\n.@.GS.\nO@TTW.\n@@....\n")
    assert (layout.map, layout.moves) == ((".#S...", "#####.", "##G..."), 8)
    assert "placed far apart, at (0, 2) and (2, 2)" in layout.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SFF\nFXG", 'row 1, column 1: "X" is not a symbol of the nearest format, Gymnasium FrozenLake'),
        ("SFF\nFG", "row 1: has 2 cells"),
        ("type octile\nheight 2\nwidth 2\nmap\n..\n", "has 1 row of 2, but its header says height 2 width 2"),
        ("type octile\nheight 2\nmap\n..\n", "broken MovingAI header"),
        ("\n", "is empty"),
    ],
)
def test_a_map_that_fits_no_format(text, message):
    with pytest.raises(arltui.LayoutError, match=message):
        loads(text)
