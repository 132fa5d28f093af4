"""Q-learning and SARSA: the same update, with one unnamed outcome and β = 1."""

from numpy.random import Generator

from arltui.engine.jit import kernel
from arltui.engine.kernels.choice import best_score, choose
from arltui.engine.kernels.weights import total, update
from arltui.engine.state import LOST, NOTHING, State


@kernel
def q_learning(s: State, here: int, response: int, there: int, reward: float, ended: bool) -> None:
    """`q`, whose one cue is the whole compound, and `linear-q`, whose cues are its stimuli."""
    ahead = 0.0 if ended else best_score(s, there, False)
    update(s, here, response, NOTHING, reward + s.agent.discount * ahead, 1.0)


@kernel
def sarsa(s: State, rng: Generator, here: int, response: int, there: int, reward: float, ended: bool) -> None:
    """A step is learned once the next response is known, or at once if there will be none."""
    run = s.run
    if run.before != LOST:
        ahead = total(s, here, response, NOTHING)
        update(s, run.before, run.response_before, NOTHING, run.reward_before + s.agent.discount * ahead, 1.0)
    if run.ending:
        ahead = 0.0 if ended else total(s, there, choose(s, rng, there)[0], NOTHING)
        update(s, here, response, NOTHING, reward + s.agent.discount * ahead, 1.0)
