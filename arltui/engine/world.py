"""One phase's world as arrays, and what its stimuli are worth. Nothing here needs Numba."""

import math
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arltui.engine.optimum import Optimum, solve
from arltui.layout import grid
from arltui.layout.schema import GOAL, START, TRAP, WALL, Cell, Compound, Layout, Stimulus

ENDINGS = ("", "goal", "trap", "truncated")
GOING, AT_GOAL, IN_TRAP, TRUNCATED = range(4)


class Worth(NamedTuple):
    value: float = 0.0
    similarity: float = 0.0  # to the closest drive


def similarity(a: Stimulus, b: Stimulus, sigma: float) -> float:
    """Eq. 3.6, for two different stimuli."""
    if a.modality is None or b.modality is None or str(a.modality).casefold() != str(b.modality).casefold():
        return 0.0
    distance = (a.strength - b.strength) / sigma
    return math.exp(-distance * distance / 2)


class World:
    """Made by `world_of`. Two worlds are equal if an agent could not tell them apart; the rest is worked out on use."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.height, self.width = len(layout.map), len(layout.map[0])
        self.moves = range(0, 8, 8 // layout.moves)
        tables = (frozenset(layout.cells.items()), frozenset(layout.stimuli.items()), tuple(layout.drives.items()))
        self._key = (layout.map, layout.moves, layout.slip, layout.run.max_steps, *tables)
        self._hash = hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, World) and self._key == other._key

    def __hash__(self) -> int:
        return self._hash

    def cell(self, number: int) -> Cell:
        return divmod(int(number), self.width)

    def number(self, cell: Cell) -> int:
        return cell[0] * self.width + cell[1]

    @cached_property
    def symbols(self) -> NDArray[np.str_]:
        return grid.symbols(self.layout.map)

    @cached_property
    def targets(self) -> NDArray[np.int32]:
        return grid.targets(self.layout.map)

    @cached_property
    def endings(self) -> NDArray[np.int8]:
        return np.select([self.symbols == GOAL, self.symbols == TRAP], [AT_GOAL, IN_TRAP], GOING).astype(np.int8)

    @cached_property
    def compounds(self) -> list[Compound]:
        return [self.layout.compound((row, col)) for row in range(self.height) for col in range(self.width)]

    @cached_property
    def start(self) -> int:
        return "".join(self.layout.map).find(START)

    @cached_property
    def max_steps(self) -> int:
        return self.layout.run.max_steps or max(10_000, 100 * int((self.symbols != WALL).sum()))

    @cached_property
    def counted(self) -> NDArray[np.bool_]:
        """The cells that an agent can reach before its episode ends, goals and traps aside."""
        allowed = (self.endings == GOING)[:, None] & np.isin(np.arange(8), self.moves)
        return np.isfinite(grid.steps_to(np.flatnonzero(self.symbols == START), self.targets, allowed))

    @cached_property
    def reachable(self) -> NDArray[np.intp]:
        """The counted cells, and the goals and traps beside them."""
        return np.union1d(np.flatnonzero(self.counted), self.targets[self.counted][:, self.moves])

    @cached_property
    def goals(self) -> NDArray[np.intp]:
        return np.intersect1d(self.reachable, np.flatnonzero(self.endings == AT_GOAL))

    @cached_property
    def fault(self) -> str:
        """Why nothing can run in this world; empty if it can."""
        if self.start < 0:
            return "there is no start; put an S on the map"
        if GOAL not in self.symbols:
            return "there is no goal; put a G on the map"
        return "" if len(self.goals) else "no goal can be reached from the start; open a way to one"

    def stimulus(self, name: str) -> Stimulus:
        return self.layout.stimuli.get(name, Stimulus())

    def likeness(self, name: str, drive: str, sigma: float) -> float:
        return 1.0 if name == drive else similarity(self.stimulus(name), self.stimulus(drive), sigma)


@lru_cache(maxsize=8)
def _shared(world: World) -> World:
    return world


def world_of(layout: Layout, group: str, index: int) -> World:
    """The world of one phase. Equal worlds are one object, so that runs and agents share what it works out."""
    return _shared(World(layout.phase(group, index)))


@lru_cache(maxsize=8)
def worths(world: World, sigma: float) -> dict[str, Worth]:
    """Eq. 3.7 and 3.9: a stimulus is worth its closest drive's weight, by their similarity. The rest are worth 0."""
    drives, found = world.layout.drives, {}
    for name in (*drives, *world.layout.stimuli) if drives else ():
        likeness = {drive: world.likeness(name, drive, sigma) for drive in drives}
        closest = max(likeness, key=likeness.__getitem__)  # the first wins a tie
        if likeness[closest]:
            found[name] = Worth(likeness[closest] * drives[closest], likeness[closest])
    return found


@lru_cache(maxsize=8)
def rewards(world: World, sigma: float) -> NDArray[np.float64]:
    """Each cell's reward: the summed value of its compound."""
    worth = worths(world, sigma)
    return np.array([sum(worth[name].value for name in names if name in worth) for names in world.compounds], float)


@lru_cache(maxsize=16)
def optimum(world: World, sigma: float, discount: float) -> Optimum:
    reward = rewards(world, sigma)
    return solve(world.targets, world.moves, world.counted, world.goals, reward, discount, world.layout.slip)
