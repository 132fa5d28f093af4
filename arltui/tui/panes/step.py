"""The selected agent's last step, term by term. Every number is one that the kernel noted."""

from arltui.engine.reports import Update
from arltui.glyphs import ARROWS, number
from arltui.layout.grid import MOVES
from arltui.tui.palette import ACCENT, BRIGHT, CUE, MUTED, TEXT, Line, ink
from arltui.tui.panes.canvas import ListPane, flowed, length
from arltui.tui.panes.compound import worth_colour

_ROUNDING = 1e-12  # an error this small beside its target is shown as 0
_MOST = 100  # updates


class StepPane(ListPane):
    hints = (("↑ ↓", "scroll"), ("n", "step"), ("i", "steer"), ("← →", "agent"), ("z", "zoom"), ("esc", "grid"))
    symbols = ("λ", "Σ")

    def title(self) -> Line:
        return [ink("Last step"), *self.agent_label()]

    def meaning(self) -> str:
        target, total = self.symbols
        return (
            f"The error is the target {target} less the cues' summed prediction {total}; each cue gains a share of it."
        )

    def rows(self, width: int, height: int) -> list[Line]:
        seen = self.bench.selected
        if not seen or not (step := seen.step):
            return [[ink("n takes a step; i steers.", MUTED)]]
        left = "+".join(seen.world.compounds[seen.world.number(step.origin)])
        how = "explored" if step.explored else "steered" if seen.steered else "chose"
        slip = [[ink(f"slipped {step.move}", MUTED)]] if step.move != step.response else []
        came = "+".join(step.outcomes) or ("a bump" if step.cell == step.origin else "no change")
        ending = [[ink(f"({step.ending})", MUTED)]] if step.ending else []
        words = [[ink(left, CUE)], [ink(f"{how} ", MUTED), ink(step.response, BRIGHT, bold=True)], *slip]
        rows = flowed([*words, [ink("› ", MUTED), ink(came, CUE if step.outcomes else MUTED)], *ending], width)
        for update in sorted(step.updates, key=lambda update: (update.memory == "am", not update.error))[:_MOST]:
            rows += self._update(update, width)
        if not step.updates:
            rows.append([ink("No update." if seen.parameters["learning"] else "Learning is off.", MUTED)])
        return rows

    def _update(self, update: Update, width: int) -> list[Line]:
        arrow = f"{ARROWS[MOVES.index(update.response)]} " if update.response else ""
        head = [ink(f"{update.memory.upper():3}", ACCENT, bold=True), ink(arrow, BRIGHT), ink(update.outcome, CUE)]
        target, total = self.symbols
        if abs(update.error) < _ROUNDING * abs(update.target):
            update = update._replace(error=0, changes=dict.fromkeys(update.changes, 0))
        terms = [
            ink(f"{target} ", MUTED),
            ink(number(update.target)),
            ink(f" - {total} ", MUTED),
            ink(number(update.prediction)),
        ]
        error = [ink("= ", MUTED), ink(number(update.error), BRIGHT, bold=True)]
        changes = [
            [ink(f"{cue} ", TEXT), ink("+" * (change > 0) + number(change), worth_colour(change))]
            for cue, change in update.changes.items()
        ]
        whole = [*terms, ink(" "), *error]
        equation = [whole] if length(whole) < width else [terms, error]
        return [*flowed([head, *equation], width, indent=1), *flowed([[ink("")], *changes], width, indent=1)]
