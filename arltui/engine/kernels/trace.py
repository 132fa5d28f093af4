"""Trace: the thesis's algorithm 8, on-policy."""

import math

from arltui.engine.jit import kernel
from arltui.engine.kernels.weights import total, update
from arltui.engine.state import AM, LOST, State


@kernel
def trace(s: State, here: int, response: int, there: int) -> None:
    agent, left, entered = s.agent, s.cells[here], s.cells[there]
    most_am = most_em = 0.0
    if entered.compound != left.compound:
        most_am = most_em = -math.inf
        for i in range(entered.first, entered.stimuli_end):
            most_am = max(most_am, total(s, here, AM, s.members[i].name))
            most_em = max(most_em, total(s, here, response, s.members[i].name))
        for i in range(entered.first, entered.stimuli_end):
            outcome = s.members[i]
            if outcome.driven:
                beta = agent.beta * outcome.beta_share
                update(s, here, AM, outcome.name, abs(outcome.value), beta)
                update(s, here, response, outcome.name, outcome.value, beta)
    before = s.run.before
    if before != LOST and s.cells[before].compound != left.compound:
        for i in range(left.first, left.stimuli_end):
            stimulus = s.members[i]
            beta = agent.beta * stimulus.beta_share
            update(s, before, AM, stimulus.name, agent.discount * most_am, beta)
            update(s, before, s.run.response_before, stimulus.name, agent.discount * most_em, beta)
