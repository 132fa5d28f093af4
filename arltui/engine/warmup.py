"""Loading the kernel before it is needed, and saying so if that means compiling it."""

import contextlib
from collections.abc import Callable
from typing import Any

from numba.core import event

from arltui.engine.kernels.loop import advance
from arltui.engine.learner import Learner, stream
from arltui.engine.world import world_of
from arltui.layout.schema import Layout

COMPILING = "compiling the engine for this machine; this happens once and takes about ten seconds"


class _OnCompile(event.Listener):
    def __init__(self, announce: Callable[[str], object]) -> None:
        self.announce = announce

    def on_start(self, happening: Any) -> None:
        if happening.data["dispatcher"] is advance:
            self.announce(COMPILING)

    def on_end(self, happening: Any) -> None:
        pass


def warm_up(announce: Callable[[str], object] = lambda _: None) -> None:
    if advance.signatures:
        return
    layout = Layout(("SG",))
    agent = layout.parameters(layout.variants()[0], "main", 0)
    # An OSError is a cache that could not be written, as on a full disk. The kernel is compiled by then.
    with event.install_listener("numba:compile", _OnCompile(announce)), contextlib.suppress(OSError):
        Learner(stream(0, "", "", 0), world_of(layout, "main", 0), agent).advance(1)
