"""An agent's weights, kept by name so that they outlive any one world."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arltui.engine.state import AM, LINK, NOTHING
from arltui.layout.grid import MOVES
from arltui.layout.schema import LayoutError
from arltui.layout.settings import MAX_WEIGHTS

_RESPONSES = np.array([*MOVES, ""], dtype=object)


class Association(NamedTuple):
    memory: str  # "am", "em" or "q"
    cue: str
    response: str
    outcome: str
    strength: float


class Memory:
    """Names and links are only ever appended, so another thread may read them while a kernel runs."""

    def __init__(self) -> None:
        self.names = [""]  # NOTHING
        self.numbers: dict[str, int] = {}
        self.heads = np.zeros((1, AM + 1), np.uint32)
        self.links: Any = np.zeros(1, LINK)

    def number(self, names: Iterable[str]) -> NDArray[np.uint32]:
        """The numbers of these names, giving one to each that is new."""
        found = []
        for name in names:
            if name not in self.numbers:
                self.names.append(name)
                self.numbers[name] = len(self.names) - 1
            found.append(self.numbers[name])
        if len(self.names) > len(self.heads):
            self.heads = _grown(self.heads, len(self.names))
        return np.array(found, np.uint32)

    def reserve(self, used: int, free: int) -> None:
        if used > MAX_WEIGHTS:
            raise LayoutError(f"an agent has learned over {MAX_WEIGHTS:,} weights, the limit; use smaller compounds")
        if used + free > len(self.links):
            self.links = _grown(self.links, min(2 * used + 4096, MAX_WEIGHTS + 1) + free)

    def learned(self, cues: Iterable[str] | None = None) -> NDArray[np.intp]:
        """The links with a non-zero weight: all, or those of some cues."""
        links = self.links
        if cues is None:
            return np.flatnonzero(links["weight"])
        heads, following, found = self.heads, links["next"], []
        numbers = [self.numbers[cue] for cue in cues if self.numbers.get(cue, len(heads)) < len(heads)]
        for link in heads[numbers].ravel().tolist():
            while 0 < link < len(links):
                found.append(link)
                link = following[link]
        chosen = np.array(found, np.intp)
        return chosen.compress(links["weight"][chosen] != 0)

    def describe(self, links: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """The memory, cue, response and outcome of each link."""
        rows = self.links[links]
        cue, response = np.divmod(rows["chain"], AM + 1)
        kind = np.where(response == AM, 0, np.where(rows["outcome"] == NOTHING, 2, 1))
        return {
            "memory": np.array(["am", "em", "q"], dtype=object)[kind],
            "cue": np.array([self.names[number] for number in cue.tolist()], dtype=object),
            "response": _RESPONSES[response],
            "outcome": np.array([self.names[number] for number in rows["outcome"].tolist()], dtype=object),
        }

    def ranks(self, links: NDArray[Any]) -> NDArray[np.intp]:
        """Each link's place in the fixed order: by memory, cue, response in move order, and outcome."""
        rows = self.links[links]
        cue, response = np.divmod(rows["chain"], AM + 1)
        used = np.union1d(cue, rows["outcome"])
        by_name = np.argsort(np.argsort(np.array([self.names[number] for number in used.tolist()], dtype=object)))
        keys = by_name[used.searchsorted(rows["outcome"])], response, by_name[used.searchsorted(cue)], response != AM
        return np.argsort(np.lexsort(keys))

    def columns(self, cues: Iterable[str] | None = None) -> dict[str, NDArray[Any]]:
        """The non-zero weights as the columns of Association."""
        links = self.learned(cues)
        links = links[np.argsort(self.ranks(links))]
        return {**self.describe(links), "strength": self.links["weight"][links]}

    def associations(self, cues: Iterable[str] | None = None) -> list[Association]:
        return list(map(Association, *(column.tolist() for column in self.columns(cues).values())))


def _grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    larger = np.zeros((size, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger
