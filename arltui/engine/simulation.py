"""The public face of one agent in one world."""

import operator
from dataclasses import replace

import numpy as np

from arltui.engine.learner import Learner, stream
from arltui.engine.memory import Association
from arltui.engine.reports import Measures, PolicyCell, Step
from arltui.engine.state import LOST
from arltui.engine.warmup import warm_up
from arltui.engine.world import world_of
from arltui.layout.files import Source, as_layout
from arltui.layout.grid import MOVES
from arltui.layout.options import checked_value, find_agent
from arltui.layout.schema import Layout, LayoutError, Variant
from arltui.layout.settings import RUN
from arltui.layout.text import quote


class Simulation:
    """One run of one agent, which gives the same numbers as that run of a batch.

    `agent` is one of the layout's (by default its first) or a ready-made one. `seed`, `group` and `run` default to the
    layout's seed, first group and first run.
    """

    def __init__(
        self,
        layout: Source,
        agent: str | None = None,
        seed: int | None = None,
        *,
        group: str | None = None,
        run: int | None = None,
    ) -> None:
        layout = as_layout(layout)
        name = agent or layout.variants()[0].name
        if name not in layout.agents and not _variant(layout, name):
            layout = replace(layout, agents={name: find_agent(layout, name)})
        variant = _variant(layout, name)
        if not variant:
            names = ", ".join(each.name for each in layout.variants() if each.agent == name)
            raise LayoutError(f"{quote(name)} is swept; choose one of {names}", source=layout.source)
        self._layout, self._name, self._group, self._phase = layout, name, layout.group(group), 0
        seed = layout.run.seed if seed is None else checked_value(layout, "seed", RUN["seed"], operator.index(seed))
        run = (
            layout.run.first_run if run is None else checked_value(layout, "run", RUN["first_run"], operator.index(run))
        )
        self._agent = variant.agent
        warm_up()
        world, parameters = world_of(layout, self._group, 0), layout.parameters(variant, self._group, 0)
        self._learner = Learner(stream(seed, self._group, variant.agent, run), world, parameters, explain=True)

    def step(self, move: str | None = None) -> Step:
        """Take one step: the agent's choice, or a forced move such as "SE". After an ending, a new episode starts."""
        moves = [MOVES[number] for number in self._learner.world.moves]
        if move is not None and str(move).upper() not in moves:
            raise ValueError(f"move must be one of {', '.join(moves)}, not {move!r}")
        if not self._learner.advance(1, forced=LOST if move is None else MOVES.index(move.upper())):
            raise OverflowError("this run has diverged: a weight passed 1e12; lower alpha or beta")
        self._learner.take_records()
        step = self._learner.last_step()
        assert step is not None
        return step

    def train(self, episodes: int) -> Measures:
        """Finish this many more episodes, or stop at divergence."""
        if operator.index(episodes) < 0:
            raise ValueError(f"episodes must be 0 or more, not {episodes}")
        last = self._learner.episodes + int(episodes)
        while self._learner.advance(last_episode=last):
            self._learner.take_records()
        return self.measures()

    def change(self, layout: Source) -> None:
        """Move to another world with memory kept. If it declares this agent, with this model, its parameters apply."""
        layout = as_layout(layout)
        theirs = layout.agents.get(self._agent)
        if not theirs or theirs.model != self._learner.agent["model"] or layout.agents == Layout(()).agents:
            layout = replace(layout, agents={})
        self._enter(layout, self._group if self._group in layout.groups else layout.group(None), 0)

    def next_phase(self) -> None:
        """Go on to the group's next phase with memory kept."""
        if self._phase + 1 == len(self._layout.groups[self._group]):
            raise IndexError(f"phase {self._phase + 1} is the last of {self._group}")
        self._enter(self._layout, self._group, self._phase + 1)

    def policy(self) -> list[PolicyCell]:
        """Each counted cell's first best move, and its score."""
        world, policy = self._learner.world, self._learner.policy()
        return [
            PolicyCell(*world.cell(cell), MOVES[policy["move"][cell]], float(policy["value"][cell]))
            for cell in np.flatnonzero(world.counted).tolist()
        ]

    def associations(self) -> list[Association]:
        """Every non-zero weight."""
        return self._learner.memory.associations()

    def measures(self) -> Measures:
        """The measures since this phase, or the last change, began."""
        return self._learner.measures()

    def _enter(self, layout: Layout, group: str, phase: int) -> None:
        variant = _variant(layout, self._name)
        parameters = layout.parameters(variant, group, phase) if variant else self._learner.agent
        self._learner.begin(world_of(layout, group, phase), parameters)
        self._layout, self._group, self._phase = layout, group, phase


def _variant(layout: Layout, name: str) -> Variant | None:
    return next((variant for variant in layout.variants() if variant.name == name), None)
