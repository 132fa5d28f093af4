"""Who compiles what on a first launch. A tiny entry stands in for each model's loop."""

import os
from pathlib import Path

import pytest

import arltui
from arltui.batch import compiling, pools
from arltui.engine.jit import Entry

MODELS = ("trace", "lookahead", "q", "sarsa", "planner")
LAYOUT = 'map = "SG"\n' + "".join(f'[agents.{model}]\nmodel = "{model}"\n' for model in MODELS)


def launch(monkeypatch, cores, cached=()):
    """What was said, the models that this process loaded, and those of each other process."""

    def warm_up(layouts):
        for (model,) in (layout.agents for layout in layouts):
            if model not in cached and not Path(model).exists():
                Entry(eval("lambda: 1"), model)()  # it has no file, and so is compiled every time
                Path(model).touch()
            with Path(f"{os.getpid()}.log").open("a") as log:
                print(model, file=log)

    said = []
    monkeypatch.setattr(compiling, "warm_up", warm_up)
    compiling.warm_up_together([arltui.loads(LAYOUT)], said.append, cores)
    loaded = {int(path.stem): path.read_text().split() for path in Path().glob("*.log")}
    return len(said), sorted(loaded.pop(os.getpid())), sorted(loaded.values())


@pytest.mark.skipif(not pools.FORKS, reason="needs fork")
@pytest.mark.parametrize(
    ("cores", "cached", "said", "shares"),
    [
        (1, (), 1, []),
        (2, (), 1, [["lookahead", "sarsa"], ["q", "planner"]]),
        (8, ("trace", "lookahead"), 1, [["planner"], ["sarsa"]]),
        (8, MODELS, 0, []),
    ],
)
def test_the_models_after_the_first_to_compile_are_shared_out(monkeypatch, cores, cached, said, shares):
    assert launch(monkeypatch, cores, cached) == (said, sorted(MODELS), shares)
