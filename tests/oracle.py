"""The model written out literally, over dictionaries. It shares no code with the engine."""

import math
from collections import defaultdict

OFFSETS = {
    "E": (0, 1),
    "SE": (1, 1),
    "S": (1, 0),
    "SW": (1, -1),
    "W": (0, -1),
    "NW": (-1, -1),
    "N": (-1, 0),
    "NE": (-1, 1),
}


class Oracle:
    def __init__(self, layout, agent):
        self.V = defaultdict(float)  # by (cue, response, outcome); "" where there is none
        self.change(layout, agent)

    def change(self, layout, agent):
        self.layout, self.p, self.before = layout, defaultdict(bool, agent), None
        self.moves = list(OFFSETS)[:: 8 // layout.moves]
        self.symbol = {(r, c): s for r, row in enumerate(layout.map) for c, s in enumerate(row) if s != "#"}
        self.counted = [cell for cell, symbol in self.symbol.items() if symbol == "S"]
        for cell in self.counted:
            self.counted += {n for m in self.moves if not self.ends(n := self.target(cell, m))} - {*self.counted}

    def target(self, cell, move):
        there = (cell[0] + OFFSETS[move][0], cell[1] + OFFSETS[move][1])
        return there if there in self.symbol else cell

    def ends(self, cell):
        return self.symbol[cell] in "GT"

    def strength(self, name):
        return self.layout.stimuli[name].strength if name in self.layout.stimuli else 1.0

    def sim(self, a, b):
        one, other = (getattr(self.layout.stimuli.get(name), "modality", None) or (name,) for name in (a, b))
        return math.exp(-((self.strength(a) - self.strength(b)) ** 2) / (2 * self.p["sigma"] ** 2)) * (one == other)

    def closeness(self, o):
        return max((self.sim(o, d) for d in self.layout.drives), default=0)

    def value(self, o):
        return next(
            (self.sim(o, d) * w for d, w in self.layout.drives.items() if self.sim(o, d) == self.closeness(o)), 0
        )

    def reward(self, cell):
        return sum(map(self.value, self.layout.compound(cell)))

    def cues(self, C):
        if self.p["model"] in ("q", "sarsa"):
            return ["+".join(C)]
        return [*C, "+".join(C)] if self.p["configural"] and len(C) > 1 else list(C)

    def total(self, C, r, o):
        return sum(self.V.get((s, r, o), 0) for s in self.cues(C))

    def known_outcomes(self):
        return sorted({o for _, _, o in self.V})

    def update(self, C, r, o, target, among=()):
        if not self.p["learning"]:
            return
        error = target - self.total(C, r, o)
        for s in self.cues(C):
            alpha, beta = self.p["alpha"], self.p.get("beta", 1)
            if self.p["salience"]:
                alpha *= self.strength(s) / sum(map(self.strength, self.cues(C)))
                beta *= self.strength(o) / sum(map(self.strength, among)) if among else 1
            if self.p["pearce_hall"]:
                alpha *= abs(error)
            if s != o:
                self.V[s, r, o] += alpha * beta * error
                self.changes["em" if r else "am"].append(abs(alpha * beta * error))

    def step(self, here, r, there):
        """Learn from one step, and return its mean change in EM or Q, and in AM."""
        self.changes = {"em": [], "am": []}
        C, N, ended = self.layout.compound(here), self.layout.compound(there), self.ends(there)
        reward = self.reward(there) if there != here else 0
        getattr(self, self.p["model"].removeprefix("linear-"))(C, r, N, () if N == C else N, reward, ended)
        self.before = None if ended else (C, r, reward)
        return [sum(changes) / max(len(changes), 1) for changes in self.changes.values()]

    def lookahead(self, C, r, N, outcomes, reward, ended):
        discount = 0 if ended else self.p["discount"]
        ahead_am = discount * max([0] + [self.total(N, "", o) for o in self.known_outcomes()])
        ahead_em = discount * max([0] + [self.total(N, m, o) for m in self.moves for o in self.known_outcomes()])
        for o in outcomes:
            self.update(C, "", o, abs(self.value(o)) + ahead_am, N)
            self.update(C, r, o, (reward if self.p["outcome_value"] == "compound" else self.value(o)) + ahead_em, N)
        for o in self.known_outcomes() if self.p["extinction"] else ():
            if o not in outcomes and self.total(C, r, o) != 0:
                self.update(C, r, o, 0)

    def trace(self, C, r, N, outcomes, reward, ended):
        most_am = max((self.total(C, "", o) for o in outcomes), default=0)
        most_em = max((self.total(C, r, o) for o in outcomes), default=0)
        for o in outcomes:
            if self.closeness(o) >= self.p["threshold"]:
                self.update(C, "", o, abs(self.value(o)), N)
                self.update(C, r, o, self.value(o), N)
        if self.before and self.before[0] != C:
            P, p, _ = self.before
            for s in C:
                self.update(P, "", s, self.p["discount"] * most_am, C)
                self.update(P, p, s, self.p["discount"] * most_em, C)

    def q(self, C, r, N, outcomes, reward, ended):
        ahead = 0 if ended else max(self.total(N, m, "") for m in self.moves)
        self.update(C, r, "", reward + self.p["discount"] * ahead)

    def sarsa(self, C, r, N, outcomes, reward, ended):
        if self.before:
            P, p, paid = self.before
            self.update(P, p, "", paid + self.p["discount"] * self.total(C, r, ""))
        if ended:
            self.update(C, r, "", reward)

    def score(self, cell, r):
        C = self.layout.compound(cell)

        def expectation(o):
            if self.p["combine_memories"]:
                return sum(self.V.get((s, r, o), 0) * self.V.get((s, "", o), 0) for s in self.cues(C))
            return self.total(C, r, o)

        return max(filter(None, map(expectation, self.known_outcomes())), default=0)

    def cost(self, policy):
        total = 0
        for cell in self.counted:
            for _ in self.counted:
                if not self.ends(cell):
                    cell, total = self.target(cell, policy[cell]), total + 1
            if self.symbol[cell] != "G":
                return math.inf
        return total

    def best_moves(self):
        values, slip = defaultdict(float), self.layout.slip
        rewards = {cell: self.reward(cell) for cell in self.symbol}

        def returns(cell):
            done = {
                m: rewards[n] * (n != cell) + self.p["discount"] * values[n]
                for m in self.moves
                for n in [self.target(cell, m)]
            }
            mean = sum(done.values()) / len(done)
            return {m: (1 - slip) * done[m] + slip * mean for m in done}

        for _ in range(400):
            values.update({cell: max(returns(cell).values()) for cell in self.counted})
        return {c: {m for m, q in returns(c).items() if values[c] - q <= 1e-9 * abs(values[c])} for c in self.counted}
