"""Each gallery layout shows what its description says, against a control."""

import numpy as np
import pytest
from pytest import approx

import arltui
from tests.worlds import path, weights


def trained(name, agent=None, group=None, phases=None, run=1):
    layout = arltui.load(name)
    group = layout.group(group)
    simulation = arltui.Simulation(layout, agent, group=group, run=run)
    for index in range(phases or len(layout.groups[group])):
        if index:
            simulation.next_phase()
        simulation.train(layout.phase(group, index).run.episodes)
    return simulation


def expects(simulation, *cues, outcome="food"):
    return [weights(simulation).get((cue, "E", outcome), 0) for cue in cues]


def test_blocking():
    assert expects(trained("blocking", group="blocking"), "B") == approx([0], abs=0.01)
    assert expects(trained("blocking", group="control"), "B") == approx([0.5], abs=0.01)


def test_overshadowing():
    assert expects(trained("overshadowing", "salience"), "tone", "light") == approx([0.75, 0.25], abs=1e-3)
    assert expects(trained("overshadowing", "published"), "tone", "light") == approx([0.5, 0.5], abs=1e-3)


def test_extinction():
    assert expects(trained("extinction", "extinction", phases=1), "tone") == approx([1], abs=1e-3)
    assert expects(trained("extinction", "extinction"), "tone") == approx([0], abs=1e-3)
    assert expects(trained("extinction", "published"), "tone") == approx([1], abs=1e-3)


def test_conditioned_inhibition():
    assert expects(trained("conditioned-inhibition", group="inhibition"), "A", "X") == approx([1, -1], abs=0.01)
    assert expects(trained("conditioned-inhibition", group="control"), "A", "X") == approx([1, 0], abs=0.01)


def test_second_order():
    assert expects(trained("second-order", group="paired"), "B", outcome="A") == approx([0.9], abs=1e-3)
    assert expects(trained("second-order", group="control"), "B", outcome="A") == [0]


@pytest.mark.parametrize("run", range(1, 6))
def test_negative_patterning(run):
    a, b, both = expects(trained("negative-patterning", "configural", run=run), "A", "B", "A+B")
    assert [a, b, a + b + both] == approx([1, 1, 0], abs=0.01)
    a, b = expects(trained("negative-patterning", "elemental", run=run), "A", "B")
    assert a + b > max(a, b)


def test_similarity():
    for group, outcome, value in (("near", "biscuit", 0.6065), ("far", "crumb", 0.0439), ("control", "scent", 0)):
        assert expects(trained("similarity", group=group), "tone", outcome=outcome) == approx([value], abs=1e-3)


@pytest.mark.parametrize(("name", "steps"), [("moved-goal", 4), ("detour", 8)])
def test_a_changed_world_is_learned_again_by_all_but_the_published_model(name, steps):
    changed = arltui.load(name).phase("main", 1)
    for agent in ("extinction", "q"):
        assert len(path(changed, trained(name, agent))) - 1 == steps
    assert trained(name, "published", phases=1).measures().optimal
    assert trained(name, "published").measures().cost == np.inf


@pytest.mark.parametrize("agent", ["arl", "q"])
def test_devaluation(agent):
    def turns(group):
        return [trained("devaluation", agent, group, phases).policy()[1].move for phases in (1, 2, 3)]

    assert (turns("devalued"), turns("control")) == (["W", "W", "E"], ["W", "W", "W"])


@pytest.mark.parametrize("run", range(1, 6))
def test_cliff_walking(run):
    layout = arltui.load("cliff-walking")
    assert [len(path(layout, trained("cliff-walking", agent, run=run))) - 1 for agent in ("q", "sarsa")] == [13, 17]


def test_four_rooms():
    assert trained("four-rooms", "explorer").measures().optimal
    greedy = trained("four-rooms", "greedy")
    assert path(arltui.load("four-rooms"), greedy)[-1] == (10, 10)
    assert not greedy.measures().optimal


def test_welcome_settles_and_avoids_the_shock():
    runs = arltui.run("welcome", runs=20).runs
    assert runs["settled"].max() < 600
    assert (2, 3) not in path(arltui.load("welcome"), trained("welcome"))


def test_the_report_shows_the_associations_that_matter(cli):
    lines = [
        " ".join(line.split()) for line in cli("--headless", "negative-patterning", "blocking").stdout.splitlines()
    ]
    assert "sum A B, E → food 0.000" in lines
    assert "B, E → food 0.000 0.002 0.000 0.500" in lines
