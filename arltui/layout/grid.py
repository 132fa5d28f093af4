"""A map's geometry. Cells are numbered row by row, and moves by their place in MOVES."""

import numpy as np
from numpy.typing import NDArray

from arltui.layout.schema import WALL, Map

MOVES = ("E", "SE", "S", "SW", "W", "NW", "N", "NE")
OFFSETS = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))
OPPOSITE = (np.arange(8) + 4) % 8


def symbols(rows: Map) -> NDArray[np.str_]:
    return np.array(list("".join(rows)))


def targets(rows: Map) -> NDArray[np.int32]:
    """For each cell and move, the cell it leads to: itself, where a wall or the edge is in the way."""
    height, width = len(rows), len(rows[0])
    number = np.arange(height * width, dtype=np.int32).reshape(height, width)
    entered = np.pad(np.where(symbols(rows).reshape(height, width) == WALL, -1, number), 1, constant_values=-1)
    beside = np.stack([entered[1 + r : 1 + r + height, 1 + c : 1 + c + width] for r, c in OFFSETS], axis=-1)
    return np.where(beside < 0, number[..., None], beside).reshape(-1, 8)


def steps_to(ends: NDArray[np.intp], leads: NDArray[np.int32], allowed: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The fewest steps from each cell to one of `ends`, by moves that are `allowed[cell, move]`."""
    steps = np.full(len(leads), np.inf)
    frontier, distance = ends, 0
    while len(frontier):
        steps[frontier] = distance
        beside = leads[frontier]
        frontier = np.unique(beside[allowed[beside, OPPOSITE] & np.isinf(steps[beside])]).astype(np.intp)
        distance += 1
    return steps
