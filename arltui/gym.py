"""Any layout as a Gymnasium environment, so that other learners can face the same task."""

from typing import Any

import numpy as np

from arltui.engine.kernels.choice import carry_out
from arltui.engine.world import ENDINGS, TRUNCATED, rewards, world_of
from arltui.extras import missing_extra
from arltui.layout.files import Source, as_layout
from arltui.layout.grid import MOVES
from arltui.layout.schema import LayoutError, painted

try:
    import gymnasium
except ImportError as error:
    raise ImportError(missing_extra("gym")) from error

__all__ = ["LayoutEnv"]


class LayoutEnv(gymnasium.Env[Any, Any]):
    """One phase of a layout. Action `n` is the move `self.moves[n]`.

    With `observe="cell"` an observation is `row * width + col`. With `"stimuli"` it has a 1 for each of `self.stimuli`
    that is present; these are the same in every phase and group. Rewards are those of the layout's first agent.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012 (Gymnasium's convention)

    def __init__(
        self,
        layout: Source = "welcome",
        observe: str = "cell",
        *,
        group: str | None = None,
        phase: int = 1,
        render_mode: str | None = None,
    ) -> None:
        layout = as_layout(layout)
        group = layout.group(group)
        if observe not in ("cell", "stimuli"):
            raise ValueError(f'observe must be "cell" or "stimuli", not {observe!r}')
        if not 1 <= phase <= len(layout.groups[group]):
            raise ValueError(f"phase must be from 1 to {len(layout.groups[group])}, not {phase!r}")
        self._world = world = world_of(layout, group, phase - 1)
        if world.fault:
            raise LayoutError(f"map: {world.fault}", source=layout.source)
        self._rewards = rewards(world, layout.parameters(layout.variants()[0], group, phase - 1)["sigma"])
        self._observe, self._cell, self._steps, self.render_mode = observe, world.start, 0, render_mode
        self.moves = tuple(MOVES[move] for move in world.moves)
        worlds = (world_of(layout, *each) for each in layout.phases())
        self.stimuli = tuple(sorted({name for each in worlds for compound in each.compounds for name in compound}))
        self._places = {name: place for place, name in enumerate(self.stimuli)}
        spaces = gymnasium.spaces
        self.action_space = spaces.Discrete(len(self.moves))
        self.observation_space = (
            spaces.Discrete(len(world.compounds)) if observe == "cell" else spaces.MultiBinary(len(self.stimuli))
        )

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._cell, self._steps = self._world.start, 0
        return self._observation(), {"cell": self._world.cell(self._cell), "ending": ""}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise ValueError(f"action must be a whole number from 0 to {len(self.moves) - 1}, not {action!r}")
        world, here = self._world, self._cell
        move = carry_out(self.np_random, world.moves[int(action)], len(self.moves), world.layout.slip)
        self._cell, self._steps = int(world.targets[here, move]), self._steps + 1
        ended = bool(world.endings[self._cell])
        truncated = not ended and self._steps >= world.max_steps
        reward = float(self._rewards[self._cell]) if self._cell != here else 0.0
        info = {
            "cell": world.cell(self._cell),
            "ending": ENDINGS[TRUNCATED if truncated else world.endings[self._cell]],
        }
        return self._observation(), reward, ended, truncated, info

    def render(self) -> Any:
        if self.render_mode != "ansi":
            return None
        return "\n".join(painted(self._world.layout.map, {self._world.cell(self._cell): "@"})) + "\n"

    def _observation(self) -> Any:
        if self._observe == "cell":
            return self._cell
        present = np.zeros(len(self.stimuli), np.int8)
        present[[self._places[name] for name in self._world.compounds[self._cell]]] = 1
        return present


gymnasium.register("arltui/Layout-v0", "arltui.gym:LayoutEnv")
