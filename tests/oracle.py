"""The model written out literally, over dictionaries. It shares no code with the engine."""

import math
from collections import defaultdict, deque
from functools import cache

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


class Maze:
    """One trial type's world."""

    def __init__(self, layout):
        self.layout, self.moves = layout, list(OFFSETS)[:: 8 // layout.moves]
        self.symbol = {(r, c): s for r, row in enumerate(layout.map) for c, s in enumerate(row) if s != "#"}
        self.starts = [cell for cell, symbol in self.symbol.items() if symbol == "S"]
        self.counted = list(self.starts)
        for cell in self.counted:
            self.counted += {n for m in self.moves if self.symbol[n := self.target(cell, m)] not in "GT"} - {
                *self.counted
            }

    def target(self, cell, move):
        (row, col), (down, right), layout = cell, OFFSETS[move], self.layout
        if down and right and not layout.corners and not {(row + down, col), (row, col + right)} <= self.symbol.keys():
            return cell
        there = row + down, col + right
        if layout.wind and layout.wind[col]:
            there = (
                min(max(there[0] - layout.wind[col], 0), len(layout.map) - 1),
                min(max(there[1], 0), len(layout.map[0]) - 1),
            )
        return there if there in self.symbol else cell

    def slips(self, move):
        names = list(OFFSETS)
        sideways = [names[(names.index(move) + turn) % 8] for turn in (2, -2)]
        return sideways if self.layout.slip_to == "sideways" else self.moves

    def restarts(self, cell):
        return self.symbol[cell] == "T" and self.layout.traps == "restart"

    def ends(self, cell):
        return self.symbol[cell] in "GT" and not self.restarts(cell)

    def path(self, cell, policy):
        """The cells from which the policy steps on its way to a goal; None if it never gets there."""
        cells = []
        while cell in policy and cell not in cells:
            cells.append(cell)
            cell = self.target(cell, policy[cell])
        return cells if self.symbol[cell] == "G" else None

    def steps(self, cells, policy):
        paths = [self.path(cell, policy) for cell in cells]
        return math.inf if None in paths else sum(map(len, paths))

    def best(self, value, discount):
        """Each counted cell's value and best moves."""
        layout, values = self.layout, defaultdict(float)
        paid = {c: sum(value(o) * layout.chances(c).get(o, 1) for o in layout.compound(c)) for c in self.symbol}

        def returns(cell):
            done = {}
            for move in self.moves:
                there = self.target(cell, move)
                ahead = (
                    sum(values[s] for s in self.starts) / len(self.starts) if self.restarts(there) else values[there]
                )
                done[move] = layout.step_reward + (paid[there] if there != cell else 0) + discount * ahead
            return {
                m: (1 - layout.slip) * done[m] + layout.slip * sum(map(done.get, self.slips(m))) / len(self.slips(m))
                for m in done
            }

        for _ in range(400):
            swept = {cell: max(returns(cell).values()) for cell in self.counted}
            if swept.items() <= values.items():
                break
            values.update(swept)
        return values, {
            c: {m for m, q in returns(c).items() if values[c] - q <= 1e-9 * abs(values[c])} for c in self.counted
        }


class Oracle:
    """What the models share. `learn` has the step's compound, response, the compound entered, and the one ahead."""

    def __init__(self, layout, agent):
        self.V = defaultdict(float)  # by (cue, response, outcome); "" where there is none
        self.level, self.probe = {}, False
        self.change(layout, agent)

    def change(self, layout, agent):
        self.layout, self.p, self.before = layout, defaultdict(bool, agent), None
        self.moves = list(OFFSETS)[:: 8 // layout.moves]
        self.sim, self.closest = cache(self._sim), cache(self._closest)
        self.level = {drive: layout.drive(drive)["level"] for drive in layout.drives} | self.level

    @property
    def frozen(self):
        return self.probe or not self.p["learning"]

    def strength(self, name):
        return self.layout.stimuli[name].strength if name in self.layout.stimuli else 1.0

    def _sim(self, a, b):
        one, other = (getattr(self.layout.stimuli.get(name), "modality", None) or (name,) for name in (a, b))
        distance = (self.strength(a) - self.strength(b)) / self.p["sigma"]
        return math.exp(-distance * distance / 2) if one == other else 0

    def _closest(self, o):
        return max(self.layout.drives, key=lambda drive: self.sim(o, drive), default="none")

    def value(self, o):
        drive = self.closest(o)
        return self.sim(o, drive) * self.layout.drives.get(drive, 0) * self.level.get(drive, 1)

    def reward(self, C):
        total = 0.0
        for o in C:
            total += self.value(o)
        return total

    def needs(self):
        return [d for d in self.layout.drives if self.layout.drive(d)["satiation"] or self.layout.drive(d)["recovery"]]

    def cues(self, C):
        return [*C, "+".join(C)] if self.p["configural"] and len(C) > 1 else list(C)

    def alpha(self, cue):
        return getattr(self.layout.stimuli.get(cue), "alpha", None) or self.p["alpha"]

    def total(self, C, r, o):
        total = 0.0
        for cue in self.cues(C):
            total += self.V.get((cue, r, o), 0)
        return total

    def worth(self, C, r):
        return self.score(C, r)

    def chances(self, scores):
        top, explore, temperature = max(scores.values()), self.p["explore"], self.p["temperature"]
        tied = [r for r in scores if scores[r] == top][: 1 if self.p["ties"] == "first" else 8]
        weights = {r: math.exp((s - top) / temperature) if temperature else r in tied for r, s in scores.items()}
        return {r: explore / len(scores) + (1 - explore) * w / sum(weights.values()) for r, w in weights.items()}

    def step(self, C, r, N, ahead, moved, ending, drawn):
        """Learn from one step. Returns its reward, and its mean change in EM or Q, and in AM.

        `ahead` is None at an ending. `drawn` are the engine's updates, read only for what it drew at random.
        """
        self.changes, self.ending, self.drawn = {"em": [], "am": []}, ending, drawn
        outcomes, reward = () if N == C else N, self.layout.step_reward + (self.reward(N) if moved else 0)
        self.learn(C, r, N, ahead, outcomes, reward)
        for drive in self.needs():
            self.level[drive] = min(1, self.level[drive] + self.layout.drive(drive)["recovery"])
        for o in outcomes:
            if (drive := self.closest(o)) in self.needs():
                self.level[drive] *= 1 - self.layout.drive(drive)["satiation"] * self.sim(o, drive)
        self.think()
        self.before = None if ending else (C, r, reward)
        return reward, *(sum(changes) / max(len(changes), 1) for changes in self.changes.values())

    def think(self):
        pass

    def weights(self):
        return self.V


class Associative(Oracle):
    def __init__(self, layout, agent):
        self.associability = defaultdict(lambda: 1.0)
        super().__init__(layout, agent)

    def known_outcomes(self):
        return sorted({o for _, _, o in self.V})

    def update(self, C, r, o, target, beta, among=()):
        if self.frozen:
            return 0
        error = target - self.total(C, r, o)
        if self.p["salience"] and among:
            beta *= self.strength(o) / sum(map(self.strength, among))
        for s in self.cues(C):
            alpha = self.alpha(s) * self.associability[s]
            if self.p["salience"]:
                alpha *= self.strength(s) / sum(map(self.strength, self.cues(C)))
            if self.p["pearce_hall"]:
                alpha *= abs(error)
            if s != o:
                self.V[s, r, o] += alpha * beta * error
                self.changes["em" if r else "am"].append(abs(alpha * beta * error))
        return error

    def score(self, C, r):
        def expectation(o):
            if self.p["combine_memories"]:
                return sum(self.V.get((s, r, o), 0) * self.V.get((s, "", o), 0) for s in self.cues(C))
            return self.total(C, r, o)

        expectations = list(filter(None, map(expectation, self.known_outcomes())))
        if self.p["score"] == "net":
            return max([0, *expectations]) + min([0, *expectations])
        return max(expectations, default=0)


class Lookahead(Associative):
    def learn(self, C, r, N, ahead, outcomes, reward):
        discount, beta, errors = self.p["discount"], self.p["beta"], [0]
        ahead_am = discount * max([0] + [self.total(ahead or (), "", o) for o in self.known_outcomes()])
        ahead_em = discount * max(
            [0] + [self.total(ahead or (), m, o) for m in self.moves for o in self.known_outcomes()]
        )
        for o in outcomes:
            self.update(C, "", o, abs(self.value(o)) + ahead_am, beta, N)
            value = self.reward(N) if self.p["outcome_value"] == "compound" else self.value(o)
            errors.append(self.update(C, r, o, value + ahead_em, beta, N))
        for o in self.known_outcomes() if self.p["extinction"] else ():
            if o not in outcomes and self.total(C, r, o) != 0:
                errors.append(self.update(C, r, o, 0, self.p["beta_absent"]))
        for s in () if self.frozen else self.cues(C):
            self.associability[s] += self.p["attention"] * (min(1, max(map(abs, errors))) - self.associability[s])


class Trace(Associative):
    def learn(self, C, r, N, ahead, outcomes, reward):
        beta = self.p["beta"]
        most_am = max((self.total(C, "", o) for o in outcomes), default=0)
        most_em = max((self.total(C, r, o) for o in outcomes), default=0)
        for o in outcomes:
            if self.sim(o, self.closest(o)) >= self.p["threshold"]:
                self.update(C, "", o, abs(self.value(o)), beta, N)
                self.update(C, r, o, self.value(o), beta, N)
        if self.before and self.before[0] != C:
            P, p, _ = self.before
            for s in C:
                self.update(P, "", s, self.p["discount"] * most_am, beta, C)
                self.update(P, p, s, self.p["discount"] * most_em, beta, C)


class LinearQ(Oracle):
    def score(self, C, r):
        return sum(self.V.get((s, r, ""), self.p["initial"]) for s in self.cues(C))

    def update(self, C, r, target):
        error = target - self.score(C, r)
        for s in () if self.frozen else self.cues(C):
            self.V[s, r, ""] = self.V.get((s, r, ""), self.p["initial"]) + self.alpha(s) * error
            self.changes["em"].append(abs(self.alpha(s) * error))

    def learn(self, C, r, N, ahead, outcomes, reward):
        self.update(C, r, reward + self.p["discount"] * (max(self.score(ahead, m) for m in self.moves) if ahead else 0))


class Tabular(LinearQ):
    def cues(self, C):
        return ["+".join(C)]

    def alpha(self, cue):
        return self.p["alpha"]


class Q(Tabular):
    def __init__(self, layout, agent):
        self.seen = {}
        super().__init__(layout, agent)

    def learn(self, C, r, N, ahead, outcomes, reward):
        super().learn(C, r, N, ahead, outcomes, reward)
        if not self.frozen:
            self.seen["+".join(C), r] = C, r, N, ahead, outcomes, reward
            assert len(self.drawn) == 1 + self.p["replay"]
            for update in self.drawn[1:]:
                super().learn(*self.seen[*update.changes, update.response])


class Sarsa(Tabular):
    def learn(self, C, r, N, ahead, outcomes, reward):
        if self.before:
            P, p, paid = self.before
            self.update(P, p, paid + self.p["discount"] * self.score(C, r))
        if self.ending and not self.frozen:
            targets = [reward + self.p["discount"] * self.score(ahead, m) for m in self.moves] if ahead else [reward]
            self.update(C, r, min(targets, key=lambda target: abs(target - self.drawn[-1].target)))


class Successor(Oracle):
    def __init__(self, layout, agent):
        self.met = set()
        super().__init__(layout, agent)

    def score(self, C, r):
        return sum(self.total(C, r, o) * self.value(o) for o in sorted(self.met))

    def learn(self, C, r, N, ahead, outcomes, reward):
        if self.frozen:
            return
        self.met |= {o for o in (*C, *N) if o[0] + o[2:3] != "rc"}  # a cell's own is named as r0c1 is
        chances = self.chances({m: self.score(ahead, m) for m in self.moves}) if ahead else {}
        expected = {o: sum(chance * self.total(ahead, m, o) for m, chance in chances.items()) for o in self.met}
        for o in self.met:
            error = (o in outcomes) + self.p["discount"] * expected[o] - self.total(C, r, o)
            for s in self.cues(C):
                self.V[s, r, o] += self.alpha(s) * error
                self.changes["em"].append(abs(self.alpha(s) * error))


class Planner(Oracle):
    """A result is the compound entered and the one in which that leaves the agent, or None."""

    def __init__(self, layout, agent):
        self.model = {}  # by compound and response: each result's chance
        self.made = []  # every (compound, response, result), oldest first; the newest joins the queue first
        self.tried, self.U, self.S = {}, defaultdict(float), defaultdict(float)
        self.episode = 1
        super().__init__(layout, agent)

    def change(self, layout, agent):
        super().change(layout, agent)
        self.queue, self.paid = deque(self.model), {}
        self.plan(1000 * len(self.model))

    def copy_for(self, C):
        likeness = {M: len({*C} & {*M}) ** 2 / (len(C) * len(M)) for M in self.model}
        twins = [M for M in likeness if likeness[M] == max(likeness.values()) > 0]
        copy = {r: defaultdict(float) for r in OFFSETS}
        for r, results in self.model[twins[0]].items() if len(twins) == 1 else ():
            for result, chance in results.items():
                if chance:
                    copy[r][tuple(C if each == twins[0] else each for each in result)] += chance
        return copy

    def is_new(self, C, r):
        return (C, r) not in self.tried or 0 < self.p["boredom"] < self.episode - self.tried[C, r][1]

    def returns(self, C, r, values):
        return sum(
            chance * (self.layout.step_reward + (self.reward(N) if N != C else 0) + self.p["discount"] * values[left])
            for (N, left), chance in (self.model.get(C) or self.copy_for(C))[r].items()
        )

    def worth(self, C, r):
        return self.returns(C, r, self.U)

    def curious(self, C, r):
        return self.returns(C, r, self.S) + (self.p["curiosity"] if self.is_new(C, r) else 0)

    def score(self, C, r):
        return self.worth(C, r) if self.frozen else self.curious(C, r)

    def join(self, C):
        if C not in self.queue:
            self.queue.append(C)

    def join_those_leading_to(self, C, part):
        for origin, r, result in reversed(self.made):
            if result[part] == C and self.model[origin][r][result]:
                self.join(origin)

    def back_up(self, C):
        new = [max(each(C, r) for r in self.moves) for each in (self.worth, self.curious)]
        new, old = [0 if abs(value) < 1e-12 else value for value in new], (self.U[C], self.S[C])
        self.U[C], self.S[C] = new
        if any(abs(a - b) > 1e-10 * abs(a) for a, b in zip(new, old, strict=True)):
            self.join_those_leading_to(C, 1)

    def meet(self, C):
        if C not in self.model:
            self.model[C] = self.copy_for(C)
            self.made += [(C, r, result) for r, results in self.model[C].items() for result in results]
            self.back_up(C)

    def learn(self, C, r, N, ahead, outcomes, reward):
        if not self.frozen:
            self.meet(C)
            results, tries = self.model[C][r], self.tried.get((C, r), (0,))[0] + 1
            self.tried[C, r] = tries, self.episode
            if (N, ahead) not in results:
                self.made.append((C, r, (N, ahead)))
            for result in {(N, ahead), *filter(results.get, results)}:
                change = max(self.p["alpha"], 1 / tries) * ((result == (N, ahead)) - results[result])
                results[result] = 0 if results[result] + change < 1e-12 else results[result] + change
                self.changes["em"].append(abs(change))
            if ahead:
                self.meet(ahead)
            self.back_up(C)
        self.paid = {N: self.reward(N) for _, _, (N, _) in self.made}

    def think(self):
        for N in [N for N, paid in self.paid.items() if paid != self.reward(N)]:
            self.join_those_leading_to(N, 0)
        self.plan(self.p["planning"])
        if self.ending:
            was_new = {pair: self.is_new(*pair) for pair in self.tried}
            self.episode += 1
            for C in self.model:
                if any(self.is_new(C, r) != was_new.get((C, r), True) for r in OFFSETS):
                    self.join(C)

    def plan(self, backups):
        for _ in range(backups):
            if not self.queue:
                break
            self.back_up(self.queue.popleft())

    def weights(self):
        found = defaultdict(float)
        for C, r, result in self.made:
            found["+".join(C), r, "+".join(result[0])] += self.model[C][r][result]
        return found


ORACLES = {
    "lookahead": Lookahead,
    "trace": Trace,
    "q": Q,
    "sarsa": Sarsa,
    "linear-q": LinearQ,
    "successor": Successor,
    "planner": Planner,
}
