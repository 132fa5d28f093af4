"""The best policy, by value iteration: what the agents are measured against."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arltui.layout import grid

TOLERANCE = 1e-9  # relative: moves this close in value are equally good
_CONVERGED = 1e-14
_MAX_WORK = 200_000_000  # cell updates; only a discount very near 1, with slip or a paying loop, gets there
_WORK_PER_SWEEP = 1000


class Optimum(NamedTuple):
    values: NDArray[np.float64]
    best: NDArray[np.bool_]  # by cell and move
    moves: NDArray[np.intp]  # of each cell's best moves, one with the fewest steps to a goal
    cost: float
    rewarded: bool  # some goal within reach has a reward
    converged: bool

    @property
    def has_route(self) -> bool:
        """Whether "optimal" means anything here."""
        return self.rewarded and self.converged and math.isfinite(self.cost)


def solve(
    targets: NDArray[np.int32],
    moves: range,
    counted: NDArray[np.bool_],
    goals: NDArray[np.intp],
    rewards: NDArray[np.float64],
    discount: float,
    slip: float,
) -> Optimum:
    leads = np.ascontiguousarray(targets[:, moves].T, dtype=np.intp)  # by move, then cell
    paid = np.where(leads == np.arange(len(targets)), 0.0, rewards[leads])
    values = np.zeros(len(targets))

    def returns(cells: NDArray[np.intp]) -> NDArray[np.float64]:
        carried_out = paid.take(cells, axis=1) + discount * values[leads.take(cells, axis=1)]
        return np.asarray((1 - slip) * carried_out + slip * carried_out.mean(axis=0) if slip else carried_out)

    # Each sweep revisits only the neighbours of the cells that the last one changed.
    cells = active = np.flatnonzero(counted)
    work = 0
    while len(active) and work < _MAX_WORK:
        work += len(active) + _WORK_PER_SWEEP
        better = returns(active).max(axis=0)
        changed = active[np.abs(better - values[active]) > _CONVERGED * np.abs(better)]
        values[active] = better
        stale = np.zeros(len(targets), dtype=bool)
        stale[changed] = stale[leads.take(changed, axis=1)] = True
        active = np.flatnonzero(stale & counted)

    final = returns(cells)
    top = final.max(axis=0)
    best = np.zeros(targets.shape, dtype=bool)
    best[np.ix_(cells, np.array(moves))] = (top - final <= TOLERANCE * np.abs(top)).T
    steps = grid.steps_to(goals, targets, best)
    shortest = np.where(best, np.minimum(steps[targets], len(targets)), np.inf).argmin(axis=1)
    return Optimum(
        values, best, shortest, float(steps[counted].sum()), bool((rewards[goals] > 0).any()), not len(active)
    )
