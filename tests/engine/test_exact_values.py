"""The thesis's worked examples, and values derived by hand from its rules."""

import math

import pytest
from pytest import approx

import arltui
from tests.worlds import make, open_grid, weights


def values(simulation):
    return [cell.value for cell in simulation.policy()]


def walk(simulation, moves):
    return [simulation.step(move) for move in moves.split()][-1]


def test_table_5_1():
    simulation = arltui.Simulation(make("S...G", {"model": "lookahead", "alpha": 0.9, "beta": 0.9}))
    for expected in (
        [0, 0, 0, 0.81],
        [0, 0, 0.59049, 0.9639],
        [0, 0.43046721, 0.8148762, 0.993141],
        [0.313810596, 0.67583352, 0.878826267, 0.99869679],
    ):
        walk(simulation, "E E E E")
        assert values(simulation) == approx(expected, abs=1e-9)
    walk(simulation, "E E E E " * 40)
    assert values(simulation) == approx([0.729, 0.81, 0.9, 1], abs=1e-12)


def pairing(*cues, **parameters):
    return make("SG", {"model": "lookahead", "alpha": 0.5, "beta": 0.5, **parameters}, cells={"S": list(cues)})


def test_table_5_2():
    simulation = arltui.Simulation(pairing("A", "X"))
    walk(simulation, "E " * 60)
    simulation.change(pairing("B", "X"))
    for moves, expected in ((1, (0.625, 0.125)), (1, (0.6875, 0.1875)), (60, (0.75, 0.25))):
        walk(simulation, "E " * moves)
        em = weights(simulation)
        assert (em["X", "E", "food"], em["B", "E", "food"]) == approx(expected, abs=1e-12)
    assert weights(simulation)["A", "E", "food"] == approx(0.5), "a stimulus that has left keeps its weight"


def test_table_5_3():
    simulation = arltui.Simulation(pairing("B", "Y"))
    for moves, each in ((1, 0.25), (1, 0.375), (60, 0.5)):
        walk(simulation, "E " * moves)
        assert weights(simulation) == approx({("B", "E", "food"): each, ("Y", "E", "food"): each}, abs=1e-12)


def test_figure_2_2():
    cells = {".": ["@", "step"], "S": ["@", "step"]}
    layout = make(open_grid(3), {"model": "q", "alpha": 0.1}, cells=cells, drives={"step": 1, "food": 100})
    simulation = arltui.Simulation(layout)
    route = [("r0c0+step", "E", ""), ("r0c1+step", "S", ""), ("r1c1+step", "E", ""), ("r1c2+step", "S", "")]
    for expected in ([0.1, 0.1, 0.1, 10], [0.199, 0.199, 1.09, 19]):
        walk(simulation, "E S E S")
        assert weights(simulation, "q") == approx(dict(zip(route, expected, strict=True)), abs=1e-12)


@pytest.mark.parametrize(("size", "cost"), [(3, 13), (5, 70), (10, 615), (100, 661650)])
def test_equation_4_1(size, cost):
    assert arltui.Simulation(make(open_grid(size))).measures().optimal_cost == cost


@pytest.mark.parametrize("agent", [{"model": "lookahead", "beta": 1}, {"model": "q"}])
def test_a_cell_d_steps_away_is_worth_the_discount_to_the_d_minus_1(agent):
    simulation = arltui.Simulation(make(open_grid(5), agent | {"alpha": 0.5}))
    simulation.train(5000)
    assert values(simulation) == approx([0.9 ** (max(4 - c.row, 4 - c.col) - 1) for c in simulation.policy()])


def test_trace():
    simulation = arltui.Simulation(make("S..G", {"model": "trace", "alpha": 0.5, "beta": 1}))
    for moves, expected in (
        ("E E E", [0, 0, 0.5]),
        ("E E E", [0, 0.225, 0.75]),
        ("E E E", [0.10125, 0.45, 0.875]),
        ("E N E E", [0.050625, 0.61875, 0.9375]),
    ):
        walk(simulation, moves)
        assert values(simulation) == approx(expected, abs=1e-12)


def test_lookahead_em_is_q_learning_when_each_cell_has_one_stimulus():
    arl = arltui.Simulation(make(open_grid(4), {"model": "lookahead", "alpha": 0.5, "beta": 0.4}))
    q = arltui.Simulation(make(open_grid(4), {"model": "q", "alpha": 0.2}))
    bumps = set()
    for _ in range(3000):
        step = q.step(arl.step().response)
        if step.cell == step.origin:
            bumps.add(("r{}c{}".format(*step.cell), step.response))
    expected = {key[:2]: value for key, value in weights(q, "q").items() if key[:2] not in bumps}
    assert len(expected) > 70
    assert {key[:2]: value for key, value in weights(arl).items()} == approx(expected, rel=1e-12)


def test_a_step_explains_each_update():
    simulation = arltui.Simulation(pairing("A", "X"))
    simulation.step("E")
    step = simulation.step("e")
    assert step[:8] == ((0, 0), "E", "E", (0, 1), False, ("food",), 1.0, "goal")
    assert step.updates == (
        ("am", "", "food", 1.0, 0.5, 0.5, {"A": 0.125, "X": 0.125}),
        ("em", "E", "food", 1.0, 0.5, 0.5, {"A": 0.125, "X": 0.125}),
    )


def test_value_comes_from_the_closest_drive_and_the_first_wins_a_tie():
    stimuli = {name: {"modality": "taste", "strength": s} for name, s in {"food": 8, "crumb": 7.5, "bile": 7}.items()}

    def reward(**drives):
        return arltui.Simulation(make("SG", stimuli=stimuli, cells={"G": ["crumb"]}, drives=drives)).step("E").reward

    assert reward(food=2, bile=-1) == approx(2 * math.exp(-3.125))
    assert reward(bile=-1, food=2) == approx(-0.04393693362)
    assert reward(food=2, crumb=0) == 0


def test_salience_shares_alpha_by_strength():
    agent = {"model": "lookahead", "alpha": 1, "beta": 1, "salience": True, "configural": True}
    stimuli = {"A": {"strength": 3}, "food": {"strength": 4}}
    layout = make("SG", agent, stimuli=stimuli, cells={"S": ["A", "B"], "G": ["food", "bowl"]})
    update = arltui.Simulation(layout).step("E").updates[-1]
    assert update.changes == approx({"A": 0.6 * 0.8, "B": 0.2 * 0.8, "A+B": 0.2 * 0.8})


def test_pearce_hall_scales_alpha_by_the_error():
    simulation = arltui.Simulation(pairing("A", pearce_hall=True))
    assert walk(simulation, "E E").updates[-1].changes == {"A": 0.25 * 0.75 * 0.75}


def test_sarsa_learns_a_step_once_the_next_response_is_known():
    simulation = arltui.Simulation(make("S.G", {"model": "sarsa", "alpha": 0.5}))
    assert walk(simulation, "E E E").updates == ()
    assert simulation.step("W").updates == (("q", "E", "", 0.0, 0.0, 0.0, {"r0c0": 0.0}),)
    walk(simulation, "E E")
    assert weights(simulation, "q") == {("r0c0", "E", ""): 0.225, ("r0c1", "E", ""): 0.75}


@pytest.mark.parametrize("model", ["q", "sarsa", "linear-q"])
def test_truncation_is_no_ending_for_learning(model):
    agent = {"model": model, "alpha": 0.5, "explore": 0}
    simulation = arltui.Simulation(make("S.G", agent))
    walk(simulation, "E E")
    simulation.change(make("S.G", agent, run={"max_steps": 1}))
    step = simulation.step("E")
    assert (step.ending, step.updates[0].target, simulation.measures().truncated) == ("truncated", 0.45, 1)
