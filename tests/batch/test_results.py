import json
import math

import numpy as np
import pytest

import arltui
from arltui.batch import job
from arltui.gym import LayoutEnv
from tests.layout.test_reader import SAMPLE
from tests.worlds import make

SIMULATION = ("layout", "agent", "seed", "group", "run", "set")


def test_tables_are_dicts_of_columns():
    results = arltui.run(SAMPLE, agents=["arl"], groups=["replaced"], runs=np.int64(2), every=20, episodes=50)
    assert results.runs["episodes"].tolist() == [50, 50, 0] * 2
    assert results.episodes["episode"].tolist() == [20, 40, 50] * 4
    assert set(results.tracked["cue"]) == {"X"}
    assert set(results.tracked["episode"]) == {20, 40, 50}
    assert results.summary["complete"]


def test_tracked_weights_are_the_acquisition_curve():
    tracked = arltui.run("extinction", agents="published", episodes=3).tracked
    em = (tracked["memory"] == "em") & (tracked["phase"] == 1)
    assert tracked["strength"][em] == pytest.approx([0.09, 0.1719, 0.246429])


def test_too_many_tracked_rows_is_an_error_unless_they_are_not_wanted(monkeypatch):
    monkeypatch.setattr(job, "MAX_ROWS", 150)
    with pytest.raises(arltui.LayoutError, match="more than 150 rows"):
        arltui.run("extinction", tables=["tracked"])
    assert len(arltui.run("extinction", tables={"runs"}).runs["run"]) == 4


def test_a_run_does_not_depend_on_its_company():
    def steps(**options):
        runs = arltui.run(SAMPLE, **options).runs
        return runs["steps"][(runs["run"] == 2) & (runs["group"] == "replaced") & (runs["explore"] == 0.5)].tolist()

    alone = steps(agents=["q"], groups=["replaced"], run=2, set={"explore": 0.5}, jobs=1)
    assert len(alone) == 3
    assert steps(jobs=2) == alone


def test_a_simulation_replays_a_run_through_its_phases():
    runs = arltui.run(SAMPLE, agents=["arl"], groups=["replaced"], run=3).runs
    simulation = arltui.Simulation(arltui.load(SAMPLE), group="replaced", run=3)
    first = simulation.train(300)
    simulation.next_phase()
    assert [first.steps, simulation.train(50).steps] == runs["steps"][:2].tolist()


def test_a_phases_own_value_wins_with_a_warning():
    with pytest.warns(UserWarning, match="phase 2 of replaced has its own alpha"):
        runs = arltui.run(SAMPLE, agents=["arl"], groups=["replaced"], runs=1, sweep={"alpha": np.array([0.3])}).runs
    assert (runs["agent"][0], runs["alpha"].tolist()) == ("arl[alpha=0.3]", [0.3, 0.2, 0.3])


def test_a_diverged_run_takes_no_more_steps_and_the_others_go_on():
    agent = {"model": "lookahead", "beta": 1, "sweep": {"alpha": [1, 0.1]}}
    layout = make("SG", agent, cells={"S": list("ABCD")}, groups={"g": {"phases": [{}, {}]}})
    with pytest.warns(UserWarning, match=r"a\[alpha=1.0\] diverged in run 1 of g, phase 1"):
        runs = arltui.run(layout).runs
    assert runs["diverged"].tolist() == [True, True, False, False]
    assert runs["episodes"].tolist() == [26, 0, 1000, 1000]


@pytest.mark.parametrize(
    ("name", "agent", "group", "mean", "deviation"),
    [
        ("generalization-1", "lookahead-cm", "shared", 0, 0),
        ("generalization-1", "lookahead-cm", "replaced", 779, 559),
        ("generalization-2", "q", "shared", 526, 379),
        ("generalization-3", "lookahead-cm", "replaced", 698, 241),
        ("generalization-3", "lookahead-em", "shared", 329, 217),
    ],
)
def test_agreement_with_a_separate_implementation(cli, name, agent, group, mean, deviation):
    """Its figures are of 100 runs. The bound is three standard errors of the difference."""
    summary = json.loads(cli("--headless", name, "--agent", agent, "--group", group, "--runs", 100, "--json").stdout)
    settled = summary["statistics"][1]["settled"]
    assert abs(settled["mean"] - mean) <= 3 * math.hypot(deviation, settled["sd"]) / 10


@pytest.mark.parametrize("argument", ["agents", "groups", "tables", "set", "sweep", "episodes", "runs", "run", "jobs"])
def test_a_wrong_type_is_an_error_that_names_its_argument(argument):
    for wrong in (object(), [1], [None], b"q", 1.5, [["q"]], {1: 2}, np.zeros((2, 2))):
        with pytest.raises(arltui.LayoutError, match=f"{argument}: must be"):
            arltui.run("welcome", **{argument: wrong})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"set": "alpha=0.1"}, 'set: must be a dict such as {"alpha": 0.1}'),
        ({"set": {"alpha": [0.1]}}, "set alpha: must be a number .* not a list"),
        ({"sweep": {"alpha": [None]}}, "sweep alpha: must be a number .* not None"),
        ({"sweep": {"alpha": []}}, "sweep.alpha: "),
        ({"layout": 3}, "layout: must be a Layout"),
    ],
)
def test_a_wrong_shape(arguments, message):
    with pytest.raises(arltui.LayoutError, match=message):
        arltui.run(**{"layout": "welcome"} | arguments)


@pytest.mark.parametrize(
    ("call", "argument"),
    [
        (lambda wrong: arltui.load(wrong), "source"),
        (lambda wrong: arltui.loads(wrong), "text"),
        (lambda wrong: arltui.design("A+", wrong), "design 2"),
        (lambda wrong: arltui.run("welcome", compare=wrong), "compare"),
        *((lambda w, k=k: arltui.Simulation(**{"layout": "welcome", k: w}), k) for k in SIMULATION),
        (lambda wrong: arltui.Simulation("welcome").train(wrong), "episodes"),
        (lambda wrong: arltui.Simulation("welcome").step(wrong), "move"),
        (lambda wrong: arltui.Simulation("welcome").change(wrong), "layout"),
        *((lambda w, k=k: LayoutEnv(**{k: w}), k) for k in ("layout", "observe", "group", "phase", "render_mode")),
    ],
)
def test_a_wrong_type_anywhere_else(call, argument):
    for wrong in (["A+"], b"q", 1.5, np.zeros(2)):
        with pytest.raises(TypeError, match=f"^{argument}: must be") as error:
            call(wrong)
        assert isinstance(error.value, arltui.LayoutError)


def test_the_columns_of_routes_and_a_restart():
    """Q is greedy and takes the first of tied moves: east into the trap, and then round it."""
    agent = {"model": "q", "explore": 0, "ties": "first", "alpha": 1, "discount": 1}
    world = {"moves": 4, "step_reward": -1, "traps": "restart", "cells": {"T": ["cliff"]}, "drives": {"cliff": -9}}
    results = arltui.run(make("STG\n...", agent, **world), episodes=20, tables=["runs", "episodes", "policy", "steps"])
    steps = [[column[row] for column in list(results.steps.values())[4:]] for row in (0, 1)]
    assert steps == [[1, 1, "", 0, 0, "E", 1, 0, 1, "cliff", -10], [1, 2, "", 0, 0, "S", 1, 1, 0, "r1c0", -1]]
    last = [results.episodes[name][-1] for name in ("route", "expected", "start_col", "end_row", "end_col", "outcome")]
    assert last == [4, -4, 0, 0, 2, "food"]
    assert (results.runs["best_route"].tolist(), results.runs["final_route"].tolist()) == ([4], [4])
    assert results.runs["route_found"][0] == 1 + (results.episodes["route"] == 4).argmax()
    assert results.policy["best_move"].tolist() == ["S", "E", "E", "N"]
    assert results.policy["best_value"].tolist() == [-4, -3, -2, -1]
    assert len(arltui.Results(*[results.runs] * 5, results.summary).steps["step"]) == 0


def test_groups_are_compared_by_trial_type():
    layout = arltui.design("10 A+ | 10 AB+ | #B", "10 C+ | 10 AB+ | #B")
    compared = arltui.run(layout, compare="expected", runs=3).summary["compared"]
    tested = compared["comparisons"]
    assert [(each["trial"], each["against_trial"]) for each in tested] == [("C+", "A+"), ("AB+", "AB+"), ("#B", "#B")]
    assert (tested[2]["difference"], tested[2]["t"]) == (pytest.approx(0.4969767 - 0.0533625, abs=1e-7), None)
    assert compared["statistics"][2]["ci95"] == pytest.approx([0.0533625] * 2, abs=1e-7)
    assert arltui.run(layout).summary["compared"] is None
    assert arltui.run(layout, compare="settled").summary["compared"]["statistics"] == []


@pytest.mark.parametrize("measure", ["steps", "reward", "outcome=food", "route_found"])
def test_agents_are_compared_on_what_the_tables_hold(measure):
    results = arltui.run("cliff-walking", episodes=200, runs=4, compare=measure)
    episodes, compared = results.episodes | {"outcome=food": results.episodes["outcome"] == "food"}, results.summary
    values = episodes[measure].reshape(2, 4, -1).mean(axis=2) if measure in episodes else results.runs[measure]
    for found, runs in zip(compared["compared"]["statistics"], values.reshape(2, 4), strict=True):
        finite = runs[np.isfinite(runs)]
        assert (found["never"], found["mean"]) == (
            4 - len(finite),
            pytest.approx(finite.mean()) if len(finite) else None,
        )
    assert [(each["agent"], each["against"]) for each in compared["compared"]["comparisons"]] == [("sarsa", "q")]
