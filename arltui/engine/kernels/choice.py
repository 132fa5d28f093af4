"""Choosing a response, the same for every model, and carrying it out."""

import math

from numpy.random import Generator

from arltui.engine.jit import kernel
from arltui.engine.kernels.weights import strongest, strongest_alone
from arltui.engine.state import FIRST, State


@kernel
def best_score(s: State, cell: int, combine: bool) -> float:
    """The best score of any response. Each response's is left in `s.scores`."""
    first, top = s.cells[cell].first, -math.inf
    if s.cells[cell].cues_end - first == 1 and s.run.moves == 8:  # the usual case, in a loop that can be unrolled
        cue = s.members[first].name
        for response in range(8):
            s.scores[response] = score = strongest_alone(s, cue, response, combine)
            top = score if score > top else top
    else:
        for response in range(0, 8, s.run.stride):
            s.scores[response] = score = strongest(s, cell, response, combine)
            top = score if score > top else top
    return top


@kernel
def best_response(s: State, cell: int) -> tuple[float, int]:
    """The best score, and the first response that has it."""
    top, first = best_score(s, cell, s.agent.combine_memories != 0), 0
    for response in range(7, -1, -1):
        first = response if s.scores[response] >= top else first
    return top, first


@kernel
def tied(s: State, top: float) -> int:
    """How many of the responses that were just scored have the best score."""
    count = 0
    for response in range(8):
        count += s.scores[response] >= top
    return count


@kernel
def uniform_move(draw: float, moves: int) -> int:
    """A move from the last of a draw's 53 bits, which a test on its size has not used up."""
    return int(draw * 2.0**53) & (7 if moves == 8 else 6)


@kernel
def choose(s: State, rng: Generator, cell: int) -> tuple[int, bool]:
    """A response, and whether it was exploration."""
    draw = rng.random()
    if draw < s.agent.explore:
        return uniform_move(draw, s.run.moves), True
    top, response = best_response(s, cell)
    count = 1 if s.agent.ties == FIRST else tied(s, top)
    if count > 1:
        skip = int(rng.random() * count)
        while skip:
            response += 1
            skip -= s.scores[response] == top
    return response, False


@kernel
def carry_out(rng: Generator, response: int, moves: int, slip: float) -> int:
    """The move that happens."""
    draw = rng.random() if slip > 0 else 1.0
    return uniform_move(draw, moves) if draw < slip else response
