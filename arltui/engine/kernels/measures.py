"""Keeping the policy, its cost and its optimality current by redoing only what changed."""

import math

from arltui.engine.jit import kernel
from arltui.engine.kernels.choice import best_response, tied
from arltui.engine.state import AM, LOST, State


@kernel
def rescore(s: State) -> None:
    """Score again each counted cell that holds a cue updated since the last time."""
    run = s.run
    run.scoring += 1
    for i in range(run.stale):
        cue = s.cues[s.stale[i]]
        cue.stale = 0
        for j in range(cue.first, cue.end):
            cell = s.holders[j]
            policy = s.policy[cell]
            if policy.scored != run.scoring:
                policy.scored = run.scoring
                policy.value, move = best_response(s, cell)
                policy.learned = policy.value != 0 or tied(s, 0.0) < run.moves
                if move != policy.move:
                    was_best = policy.move != LOST and policy.best >> policy.move & 1 == 1
                    run.wrong += was_best - (policy.best >> move & 1)
                    policy.move = move
                    reroute(s, cell, s.targets[cell, move])
    run.stale = 0


@kernel
def reroute(s: State, cell: int, target: int) -> None:
    """Send a cell to another target, and recount the steps of each cell whose path runs through it."""
    run, policy = s.run, s.policy
    policy[cell].next = target
    if policy[cell].steps == (LOST if policy[target].steps == LOST else policy[target].steps + 1):
        return
    s.queue[0] = cell
    done, found, loops = 0, 1, target == cell
    while done < found:
        downstream = s.queue[done]
        done += 1
        for move in range(8):
            neighbour = s.targets[downstream, move]
            if neighbour != downstream and policy[neighbour].next == downstream:
                if neighbour == cell:
                    loops = True
                else:
                    s.queue[found] = neighbour
                    found += 1
    for i in range(found):
        each = policy[s.queue[i]]
        onward = policy[each.next].steps
        steps = LOST if loops or onward == LOST else onward + 1
        run.lost += (steps == LOST) - (each.steps == LOST)
        run.path_steps += max(steps, 0) - max(each.steps, 0)
        each.steps = steps


@kernel
def record_episode(s: State) -> None:
    run = s.run
    run.episodes += 1
    cost = math.inf if run.lost else float(run.path_steps)
    if not run.lost:
        run.worst_cost = max(run.worst_cost, cost)
    if run.wrong:
        run.last_wrong = run.episodes
    elif not run.first_optimal:
        run.first_optimal = run.episodes
    row = s.episodes[run.recorded]
    run.recorded += 1
    row.episode, row.steps, row.ending, row.reward = run.episodes, run.episode_steps, run.ending, run.reward
    row.cost, row.optimal = cost, run.wrong == 0
    row.aaf, row.aaf_am = run.aaf / run.episode_steps, run.aaf_am / run.episode_steps
    if len(s.track) and run.episodes % run.every == 0:
        record_tracked(s)


@kernel
def record_tracked(s: State) -> None:
    for i in range(len(s.track)):
        for response in range(AM + 1):
            link = s.heads[s.track[i], response]
            while link:
                if s.links[link].weight != 0:
                    row = s.tracked[s.run.tracked]
                    row.episode, row.link, row.weight = s.run.episodes, link, s.links[link].weight
                    s.run.tracked += 1
                link = s.links[link].next
