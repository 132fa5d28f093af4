import pytest

from arltui import LayoutError
from arltui.engine import advice
from tests.worlds import make

SHOCKING = {"cells": {"0,1": ["@", "shock"]}, "drives": {"food": 1, "shock": -0.1}}


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        (make("S.G", drives={"food": 1, "fod": 1}), 'the drive "fod" matches no stimulus'),
        (make("S.G", drives={}), "no goal has a reward"),
        (make("S.G", cells={"0,1": ["food"]}), "other rewards outweigh the goal, so looping"),
        (make("S.G", cells={"0,1": ["shock"]}, drives={"food": 1, "shock": -1}), "punishments on the way outweigh"),
        (make("S.G", **SHOCKING), 'lookahead-em cannot see "shock" in (0, 1)'),
        (make("S..G", cells={".": ["mud"]}), "cells (0, 1) and (0, 2) hold the same compound"),
        (make("S.G", {"model": "q", "discount": 0}), "any move there counts as optimal"),
        (make("SG", run={"track": ["X"]}), '"X" is in no cell'),
        (make("SG", groups={"g": {"phases": [{"drives": {"fod": False}}]}}), '"fod" = false removes nothing'),
    ],
)
def test_each_surprise_gets_one_warning(layout, message):
    (warning,) = advice.warnings(layout)
    assert message in warning


def test_no_warning_once_the_shock_can_be_seen():
    assert advice.warnings(make("S.G", {"model": "lookahead", "outcome_value": "compound"}, **SHOCKING)) == []


@pytest.mark.parametrize(
    ("rows", "fault"), [("..G", "no start"), ("S..", "no goal;"), ("S#G", "be reached"), ("STG", "be reached")]
)
def test_a_half_made_world_opens_but_does_not_run(rows, fault):
    layout = make(rows)
    with pytest.raises(LayoutError, match=fault):
        advice.require_runnable(layout)
