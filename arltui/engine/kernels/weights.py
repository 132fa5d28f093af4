"""Reading and changing sparse memory. `response` is a move for EM and Q, or AM."""

from arltui.engine.jit import kernel
from arltui.engine.state import AM, NOTHING, State

DIVERGED = 1e12


@kernel
def find(s: State, cue: int, response: int, outcome: int) -> int:
    """The link that holds V(cue → (response → outcome)), or link 0, whose weight is always 0."""
    link: int = s.heads[cue, response]
    while link and s.links[link].outcome != outcome:
        link = s.links[link].next
    return link


@kernel
def append(s: State, cue: int, response: int, outcome: int) -> int:
    link: int = s.run.links
    s.run.links += 1
    s.links[link].outcome = outcome
    s.links[link].chain = cue * (AM + 1) + response
    s.links[link].next = s.heads[cue, response]
    s.heads[cue, response] = link
    return link


@kernel
def connect(s: State, cue: int, response: int, outcome: int) -> int:
    """A new link; an EM one is tied to its AM partner."""
    link = append(s, cue, response, outcome)
    if response != AM and outcome != NOTHING:
        partner = find(s, cue, AM, outcome)
        s.links[link].partner = partner if partner else append(s, cue, AM, outcome)
    return link


@kernel
def total(s: State, cell: int, response: int, outcome: int) -> float:
    """Σ(C, k): what the cell's cues predict together."""
    result = 0.0
    for i in range(s.cells[cell].first, s.cells[cell].cues_end):
        cue = s.members[i]
        cue.link = find(s, cue.name, response, outcome)
        result += s.links[cue.link].weight
    return result


@kernel
def expectation(s: State, link: int, combine: bool) -> float:
    """One cue's term in eq. 3.10, or with `combine` in eq. 3.11."""
    weight: float = s.links[link].weight
    return weight * s.links[s.links[link].partner].weight if combine else weight


@kernel
def gather(s: State, cell: int, response: int, combine: bool) -> None:
    """Leave each outcome's summed expectation in `s.sums`. The caller sets them back to 0."""
    for i in range(s.cells[cell].first, s.cells[cell].cues_end):
        link = s.heads[s.members[i].name, response]
        while link:
            s.sums[s.links[link].outcome] += expectation(s, link, combine)
            link = s.links[link].next


@kernel
def stronger(best: float, expected: float) -> float:
    """The larger of two expectations, where 0 is no expectation at all."""
    return expected if (best == 0) | ((expected > best) & (expected != 0)) else best


@kernel
def strongest_alone(s: State, cue: int, response: int, combine: bool) -> float:
    """`strongest` for a lone cue, which needs no summing."""
    link = s.heads[cue, response]
    best = expectation(s, link, combine)
    while s.links[link].next:
        link = s.links[link].next
        best = stronger(best, expectation(s, link, combine))
    return best


@kernel
def strongest(s: State, cell: int, response: int, combine: bool) -> float:
    """The largest non-zero expectation of any outcome, or 0 if there is none."""
    first, end = s.cells[cell].first, s.cells[cell].cues_end
    if end - first == 1:
        return strongest_alone(s, s.members[first].name, response, combine)
    gather(s, cell, response, combine)
    best = 0.0
    for i in range(first, end):
        link = s.heads[s.members[i].name, response]
        while link:
            best = stronger(best, s.sums[s.links[link].outcome])
            s.sums[s.links[link].outcome] = 0.0
            link = s.links[link].next
    return best


@kernel
def update(s: State, cell: int, response: int, outcome: int, target: float, beta: float) -> None:
    """The Rescorla-Wagner rule: each cue gains α β (λ - Σ), except that nothing predicts itself."""
    if not s.agent.learning:
        return
    run = s.run
    predicted = total(s, cell, response, outcome)
    error = target - predicted
    surprise = abs(error) * error if s.agent.pearce_hall else error
    for i in range(s.cells[cell].first, s.cells[cell].cues_end):
        cue = s.members[i]
        if cue.name != outcome:
            if not cue.link:
                cue.link = connect(s, cue.name, response, outcome)
            change = s.agent.alpha * cue.alpha_share * beta * surprise
            s.links[cue.link].weight = weight = s.links[cue.link].weight + change
            if abs(weight) > DIVERGED:
                run.diverged = True
            note_change(s, cue.name, response, change)
            if run.explain:
                entry = s.changes[run.changes]
                entry.update, entry.link = run.updates, cue.link
                entry.target, entry.total, entry.change = target, predicted, change
                run.changes += 1
    run.updates += 1


@kernel
def note_change(s: State, cue: int, response: int, change: float) -> None:
    """Count a change toward AAF, and queue its cue for the next scoring of the policy."""
    run = s.run
    if response == AM:
        run.change_am += abs(change)
        run.updated_am += 1
    else:
        run.change_em += abs(change)
        run.updated_em += 1
    s.stale[run.stale] = cue
    run.stale += 1 - s.cues[cue].stale  # keeps the entry only if it is new, without a branch
    s.cues[cue].stale = 1
