import pytest

from arltui import LayoutError
from arltui.layout.edits import Editor
from arltui.layout.schema import Stimulus
from arltui.layout.writer import checked
from tests.worlds import make

PHASES = {"g": {"phases": [{}, {"cells": {"0,1": ["B"], "1,2": ["cake"]}, "agents": {"a": {"alpha": 0.5}}}]}}
LAYOUT = make("S.L L.G", {"model": "trace"}, cells={"L": ["@", "lava"], "0,1": ["A"], "1,2": ["bread"]}, groups=PHASES)


def edit(method, *arguments, layout=LAYOUT, index=0, only=False):
    editor = Editor(layout, next(iter(layout.groups)), index, only)
    getattr(editor, method)(*arguments)
    return checked(editor.layout)


def compounds(layout, cell):
    return ["+".join(layout.phase(*each).compound(cell)) for each in layout.phases()]


def test_editing_one_cell_of_a_symbol_leaves_the_others():
    layout = edit("add_stimulus", [(0, 2)], "X")
    assert (layout.cells[0, 2], layout.compound((1, 0))) == (("@", "lava", "X"), ("lava", "r1c0"))
    assert edit("clear", [(0, 2)], layout=layout).compound((0, 2)) == ("r0c2",)


def test_a_moved_goal_takes_its_compound_along_in_every_phase():
    layout = edit("move_goal", (0, 1))
    assert layout.map == ("SGL", "L..")
    assert (compounds(layout, (0, 1)), compounds(layout, (1, 2))) == (["bread", "cake"], ["r1c2", "r1c2"])


def test_a_goal_moved_in_one_phase():
    layout = edit("move_goal", (1, 1), index=1, only=True)
    assert (compounds(layout, (1, 1)), compounds(layout, (1, 2))) == (["r1c1", "cake"], ["bread", "r1c2"])


def test_a_wall_drops_the_compound_in_every_phase():
    layout = edit("toggle_walls", [(0, 1)], layout=edit("toggle_walls", [(0, 1)]))
    assert compounds(layout, (0, 1)) == ["r0c1", "r0c1"]


def test_a_rectangle_spares_the_start_and_goals():
    cells = [(row, col) for row in range(2) for col in range(3)]
    assert edit("toggle_walls", cells).map == ("S##", "##G")
    assert edit("toggle", "T", cells).map == ("STT", "TTG")


def test_a_trap_or_the_start_keeps_what_the_cell_held():
    assert edit("toggle", "T", [(0, 2)]).compound((0, 2)) == ("lava", "r0c2")
    assert edit("move_start", (1, 0)).compound((1, 0)) == ("lava", "r1c0")


def test_resizing_keeps_the_top_left():
    layout = edit("resize", 2, 3)
    assert (layout.map, compounds(layout, (0, 1))) == (("S.", "L.", ".."), ["A", "B"])


@pytest.mark.parametrize(
    ("cell", "index", "only", "expected"),
    [
        ((1, 1), 1, False, ["Z", "Z"]),
        ((1, 1), 1, True, ["r1c1", "Z"]),
        ((0, 1), 1, False, ["A", "Z"]),
        ((0, 1), 0, False, ["Z", "B"]),
    ],
)
def test_where_an_edit_goes(cell, index, only, expected):
    assert compounds(edit("set_compound", [cell], ("Z",), index=index, only=only), cell) == expected


def test_a_parameter_that_the_phase_overrides_is_edited_there():
    layout = edit("set_parameter", "a", "alpha", 0.9, index=1)
    assert [layout.parameters(layout.variants()[0], "g", n)["alpha"] for n in (0, 1)] == [0.1, 0.9]


def test_another_model_keeps_only_its_own_parameters():
    layout = edit("set_parameter", "a", "threshold", 0.5, layout=edit("set_parameter", "a", "beta", 0.5), only=True)
    layout = edit("set_model", "a", "lookahead", layout=layout)
    assert (layout.agents["a"].values, layout.groups["g"][0].agents) == ({"beta": 0.5}, {})


def test_renaming_and_deleting_a_stimulus_reach_everywhere():
    layout = edit("define", "food", Stimulus("taste", 2), layout=make("S.G", run={"track": ["food"]}))
    renamed = edit("rename_stimulus", "food", "rice", layout=layout)
    assert (renamed.compound((0, 2)), renamed.drives, renamed.run.track) == (("rice",), {"rice": 1}, ("rice",))
    deleted = edit("rename_stimulus", "food", None, layout=layout)
    assert (deleted.compound((0, 2)), deleted.drives, deleted.stimuli) == (("r0c2",), {}, {})
    assert compounds(edit("rename_stimulus", "B", None), (0, 1)) == ["A", "r0c1"]


@pytest.mark.parametrize("refused", [("remove_agent", "a"), ("remove_group",), ("add_group", "g")])
def test_refusals(refused):
    with pytest.raises(LayoutError):
        edit(*refused)
