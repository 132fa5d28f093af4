"""Turning one phase of a learner into rows of the tables. A batch and the app's export both use it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from arltui.batch.tables import Key, Rows, rows
from arltui.engine.learner import Learner, joined
from arltui.engine.world import ENDINGS
from arltui.layout.grid import MOVES
from arltui.layout.settings import ASSOCIATIVE


class Recorder:
    """Keeps every Nth episode, and the last, with the weights of the tracked cues after each."""

    def __init__(self, learner: Learner, key: Key, every: int) -> None:
        self.learner, self.key, self.every = learner, key, every
        self.track((), every)
        self._last, tracked = learner.take_records()
        self._episodes, self._tracked = [self._last], [tracked]
        self.thinned = False
        self.size = 0  # rows in the longer of the two

    def track(self, cues: Sequence[str], every: int) -> None:
        self._cues, self._tracked_every = cues, every
        self.learner.record(cues, every)

    def collect(self) -> Any:
        """Take the learner's new records, and return all of its new episodes."""
        episodes, tracked = self.learner.take_records()
        if len(episodes):
            self._last = episodes[-1:].copy()
            self._episodes.append(self._kept(episodes))
            self._tracked.append(tracked)
            self.size += max(len(self._episodes[-1]), len(tracked))
        return episodes

    def thin(self) -> None:
        """Keep half as much, of what is recorded and from now on."""
        self.every, self.thinned = 2 * self.every, True
        self.track(self._cues, self.every)
        self._episodes, self._tracked = [self._kept(joined(self._episodes))], [self._kept(joined(self._tracked))]
        self.size = max(len(self._episodes[0]), len(self._tracked[0]))

    def episodes(self) -> Any:
        self._episodes = [joined(self._episodes)]
        return joined([*self._episodes, self._last]) if self.learner.episodes % self.every else self._episodes[0]

    def rows(self, table: str) -> Rows:
        values = getattr(self, f"_{table}_columns")()
        first = next(iter(values.values()))
        return rows(table, self.key, len(first) if isinstance(first, np.ndarray) else 1, values)

    def _kept(self, records: Any) -> Any:
        return records if self.every == 1 else records[records["episode"] % self.every == 0]

    def _runs_columns(self) -> dict[str, Any]:
        measures = self.learner.measures()
        return {**measures._asdict(), "final_cost": measures.cost, **self.learner.agent}

    def _episodes_columns(self) -> dict[str, Any]:
        episodes = self.episodes()
        return {name: episodes[name] for name in episodes.dtype.names} | {
            "ending": np.array(ENDINGS, object)[episodes["ending"]],
            "optimal": episodes["optimal"] if self.learner.optimum.has_route else None,
            "aaf_am": episodes["aaf_am"] if self.learner.agent["model"] in ASSOCIATIVE else None,
        }

    def _policy_columns(self) -> dict[str, Any]:
        cells = np.flatnonzero(self.learner.world.counted)
        policy = self.learner.policy()[cells]
        row, col = np.divmod(cells, self.learner.world.width)
        return {"row": row, "col": col, "move": np.array(MOVES, object)[policy["move"]], "value": policy["value"]}

    def _associations_columns(self) -> dict[str, Any]:
        return self.learner.memory.columns()

    def _tracked_columns(self) -> dict[str, Any]:
        learner, memory, tracked = self.learner, self.learner.memory, joined(self._tracked)
        episode, link, weight = tracked["episode"], tracked["link"], tracked["weight"]
        if learner.episodes % self._tracked_every and learner.run["ending"] and not learner.diverged:
            last = memory.learned(self._cues)
            episode = np.append(episode, np.full(len(last), learner.episodes))
            link, weight = np.append(link, last), np.append(weight, memory.links["weight"][last])
        distinct, which = np.unique(link, return_inverse=True)
        order = np.lexsort((memory.ranks(distinct)[which], episode))
        names = {name: column[which[order]] for name, column in memory.describe(distinct).items()}
        return {"episode": episode[order], **names, "strength": weight[order]}
