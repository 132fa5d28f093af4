"""Lookahead: the thesis's algorithm 9, off-policy."""

from arltui.engine.jit import kernel
from arltui.engine.kernels.choice import best_score
from arltui.engine.kernels.weights import gather, strongest, update
from arltui.engine.state import AM, COMPOUND, State


@kernel
def lookahead(s: State, here: int, response: int, there: int, ended: bool) -> None:
    agent, entered = s.agent, s.cells[there]
    has_outcomes = entered.compound != s.cells[here].compound
    if has_outcomes:
        ahead_am = 0.0 if ended else agent.discount * max(0.0, strongest(s, there, AM, False))
        ahead_em = 0.0 if ended else agent.discount * max(0.0, best_score(s, there, False))
        for i in range(entered.first, entered.stimuli_end):
            outcome = s.members[i]
            value = entered.reward if agent.outcome_value == COMPOUND else outcome.value
            beta = agent.beta * outcome.beta_share
            update(s, here, AM, outcome.name, abs(outcome.value) + ahead_am, beta)
            update(s, here, response, outcome.name, value + ahead_em, beta)
    if agent.extinction:
        extinguish(s, here, response, there, has_outcomes)


@kernel
def extinguish(s: State, here: int, response: int, there: int, has_outcomes: bool) -> None:
    """Update toward 0 each outcome that EM expected and that did not come."""
    gather(s, here, response, False)
    if has_outcomes:
        for i in range(s.cells[there].first, s.cells[there].stimuli_end):
            s.sums[s.members[i].name] = 0.0
    for i in range(s.cells[here].first, s.cells[here].cues_end):
        link = s.heads[s.members[i].name, response]
        while link:
            outcome = s.links[link].outcome
            if s.sums[outcome] != 0:
                s.sums[outcome] = 0.0
                update(s, here, response, outcome, 0.0, s.agent.beta)
            link = s.links[link].next
