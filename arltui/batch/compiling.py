"""The first launch: compiling a batch's models on all the cores at once."""

import gc
import multiprocessing
import signal
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain

from arltui.batch.pools import FORKS
from arltui.engine.jit import on_compiling, on_kernels_compiled
from arltui.engine.session import COMPILING, warm_up
from arltui.layout.schema import Layout


def warm_up_together(layouts: Sequence[Layout], announce: Callable[[str], object], cores: int) -> None:
    """As `warm_up`. Most kernels serve every model, so other processes are forked once those are compiled.

    Each takes a share of the remaining models, and leaves their loops in the cache.
    """
    models = defaultdict[str, list[Layout]](list)  # a model's loop differs where a cue is widely shared
    for layout in layouts:
        for model, name in {agent.model: name for name, agent in layout.agents.items()}.items():
            models[model].append(replace(layout, agents={name: layout.agents[name]}))
    waiting, shared, processes = list(models.values()), list[list[Layout]](), []

    def share_out() -> None:
        if FORKS and cores > 1:
            shared[:], waiting[:] = waiting, []
        for first in range(min(cores, len(shared))):
            process = multiprocessing.get_context("fork").Process(target=_share, args=shared[first::cores], daemon=True)
            process.start()
            processes.append(process)

    gc.disable()  # collecting would take an eighth of the time, and find next to nothing
    try:
        with on_compiling(lambda: announce(COMPILING)), on_kernels_compiled(share_out):
            while waiting:
                warm_up(waiting.pop(0))
        for process in processes:
            process.join()
        warm_up([*chain(*shared)])
    finally:
        gc.freeze()
        gc.enable()


def _share(*models: Sequence[Layout]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends with its parent
    warm_up([*chain(*models)])
