"""The learning loop. One step in the app and a million episodes in a batch both go through `advance`."""

from numpy.random import Generator

from arltui.engine.jit import entry, kernel
from arltui.engine.kernels.baselines import q_learning, sarsa
from arltui.engine.kernels.choice import carry_out, choose
from arltui.engine.kernels.lookahead import lookahead
from arltui.engine.kernels.measures import record_episode, rescore
from arltui.engine.kernels.trace import trace
from arltui.engine.state import LOOKAHEAD, LOST, SARSA, TRACE, State
from arltui.engine.world import GOING, TRUNCATED


@entry
def advance(s: State, rng: Generator, steps: int, last_episode: int, forced: int) -> None:
    """Take up to `steps` steps, stopping after `last_episode`, at divergence, or when a buffer needs Python.

    With no steps, only bring the policy up to date.
    """
    run = s.run
    stop = run.steps + steps
    while True:
        while run.steps < stop:
            step(s, rng, forced)
            if run.diverged or (run.links > run.link_room and not run.ending):
                return
            if run.ending:
                break
        if steps and not run.ending:
            return
        rescore(s)
        if not steps:
            return
        record_episode(s)
        full = run.recorded == len(s.episodes) or run.tracked > len(s.tracked) - len(s.links) >= 0
        if full or run.links > run.link_room or run.steps == stop or run.episodes >= last_episode:
            return


@kernel
def step(s: State, rng: Generator, forced: int) -> None:
    run = s.run
    if run.ending:
        run.cell, run.origin, run.episode_steps = run.start, LOST, 0
        run.reward = run.aaf = run.aaf_am = 0.0
    run.before, run.response_before, run.reward_before = run.origin, run.response, run.step_reward

    here = run.cell
    response, run.explored = choose(s, rng, here) if forced == LOST else (forced, False)
    response &= 7  # no change, but it tells the compiler that this index is never negative
    run.carried_out = move = carry_out(rng, response, run.moves, run.slip)
    there = s.targets[here, move]
    reward = s.cells[there].reward if there != here else 0.0
    run.origin, run.response, run.cell, run.step_reward = here, response, there, reward
    run.steps += 1
    run.episode_steps += 1
    run.reward += reward
    s.policy[there].visits += 1
    run.ending = s.cells[there].ending
    ended = run.ending != GOING
    if not ended and run.episode_steps >= run.max_steps:
        run.ending = TRUNCATED
        run.truncated += 1

    run.change_em = run.change_am = 0.0
    run.updated_em = run.updated_am = run.changes = run.updates = 0
    if s.agent.model == LOOKAHEAD:
        lookahead(s, here, response, there, ended)
    elif s.agent.model == TRACE:
        trace(s, here, response, there)
    elif s.agent.model == SARSA:
        sarsa(s, rng, here, response, there, reward, ended)
    else:
        q_learning(s, here, response, there, reward, ended)
    run.aaf += run.change_em / run.updated_em if run.updated_em > 1 else run.change_em
    run.aaf_am += run.change_am / run.updated_am if run.updated_am > 1 else run.change_am
