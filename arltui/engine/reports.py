"""What the engine tells its callers. The fields are public."""

from typing import NamedTuple

from arltui.layout.schema import Cell


class Update(NamedTuple):
    """One use of the learning rule."""

    memory: str  # "am", "em" or "q"
    response: str
    outcome: str
    target: float  # λ
    prediction: float  # Σ
    error: float
    changes: dict[str, float]  # by cue


class Step(NamedTuple):
    origin: Cell
    response: str
    move: str  # differs from the response after a slip
    cell: Cell
    explored: bool
    outcomes: tuple[str, ...]
    reward: float
    ending: str  # "goal", "trap", "truncated", or "" while the episode goes on
    updates: tuple[Update, ...]


class PolicyCell(NamedTuple):
    row: int
    col: int
    move: str
    value: float


class Measures(NamedTuple):
    """The state of one phase. None is a missing value."""

    episodes: int
    steps: int
    truncated: int
    diverged: bool
    optimal_cost: float
    cost: float
    worst_cost: float | None
    optimal: bool | None
    first_optimal: int | None
    settled: int | None
