"""A phase's learning curves in a few points, for sparklines and figures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arltui.batch.tables import Columns

Weight = tuple[str, str, str]  # cue, response, outcome
_POINTS = 120


class Curves:
    """Bins of episodes that widen geometrically, since most learning comes early: mean AAF, and cost at the end."""

    def __init__(self, episodes: int) -> None:
        self.episode = np.unique(np.geomspace(1, episodes, _POINTS).round()) if episodes else np.zeros(0)
        self._count, self._aaf, self._aaf_am = np.zeros((3, len(self.episode)))
        self.cost = np.full(len(self.episode), np.nan)

    def add(self, episodes: Any) -> None:
        bins, size = self.episode.searchsorted(episodes["episode"]), len(self.episode)
        self._count += np.bincount(bins, minlength=size)
        self._aaf += np.bincount(bins, episodes["aaf"], size)
        self._aaf_am += np.bincount(bins, episodes["aaf_am"], size)
        last = episodes["episode"] == self.episode[bins]
        self.cost[bins[last]] = episodes["cost"][last]

    @property
    def aaf(self) -> NDArray[np.float64]:
        return np.asarray(self._aaf / np.where(self._count, self._count, np.nan))

    @property
    def aaf_am(self) -> NDArray[np.float64]:
        return np.asarray(self._aaf_am / np.where(self._count, self._count, np.nan))


def sampling(episodes: int, every: int) -> int:
    """How many episodes apart a figure's points are: a multiple of `every`."""
    return every * max(1, episodes // (every * 2 * _POINTS))


def sampled_episodes(episodes: int, every: int) -> NDArray[np.int64]:
    stride = sampling(episodes, every)
    return np.append(np.arange(stride, episodes, stride), [episodes] if episodes else []).astype(np.int64)


def acquisition(tracked: Columns, samples: NDArray[np.int64]) -> dict[Weight, NDArray[np.float64]]:
    """The course of each tracked EM or Q weight."""
    kept = np.isin(tracked["episode"], samples) & (tracked["memory"] != "am")
    courses: dict[Weight, NDArray[np.float64]] = {}
    columns = (tracked[name][kept].tolist() for name in ("cue", "response", "outcome", "strength"))
    for place, cue, response, outcome, strength in zip(
        samples.searchsorted(tracked["episode"][kept]), *columns, strict=True
    ):
        courses.setdefault((cue, response, outcome), np.zeros(len(samples)))[place] = strength
    return courses
