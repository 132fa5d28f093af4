"""Choosing a response, the same for every model, and carrying it out."""

import math

from numpy.random import Generator

from arltui.engine.jit import kernel
from arltui.engine.kernels.weights import strongest
from arltui.engine.state import FIRST, State


@kernel
def best_responses(s: State, cell: int, combine: bool) -> tuple[float, int, int, int]:
    """The best score, the first response that has it, how many have it, and those as bits."""
    top, first, count, tied = -math.inf, 0, 0, 0
    for i in range(s.run.moves):
        response = i * s.run.stride
        score = strongest(s, cell, response, combine)
        if score > top:
            top, first, count, tied = score, response, 0, 0
        if score == top:
            count, tied = count + 1, tied | 1 << response
    return top, first, count, tied


@kernel
def best_score(s: State, cell: int) -> float:
    """The most that any response is expected to bring, by EM or Q alone."""
    return best_responses(s, cell, False)[0]


@kernel
def random_move(rng: Generator, moves: int) -> int:
    return int(rng.random() * moves) * (2 if moves == 4 else 1)


@kernel
def choose(s: State, rng: Generator, cell: int) -> tuple[int, bool]:
    """A response, and whether it was exploration."""
    if rng.random() < s.agent.explore:
        return random_move(rng, s.run.moves), True
    _, response, count, tied = best_responses(s, cell, s.agent.combine_memories != 0)
    if count > 1 and s.agent.ties != FIRST:
        skip = int(rng.random() * count)
        while skip:
            response += 1
            skip -= tied >> response & 1
    return response, False


@kernel
def carry_out(rng: Generator, response: int, moves: int, slip: float) -> int:
    """The move that happens."""
    return random_move(rng, moves) if slip > 0 and rng.random() < slip else response
