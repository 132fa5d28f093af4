"""What stops a layout from running, and what is valid in it but surprising."""

from collections.abc import Iterator

import numpy as np

from arltui.engine.world import GOING, World, optimum, rewards, world_of, worths
from arltui.layout.schema import Layout, LayoutError, Parameters, key_text
from arltui.layout.settings import ASSOCIATIVE, MAX_BATCH
from arltui.layout.text import quote

_MATCH = 0.01  # the least similarity at which a drive counts as met


def require_runnable(layout: Layout) -> None:
    faults = [
        f"{_phase_name(layout, group, index)}map: {fault}"
        for group, index in layout.phases()
        if (fault := world_of(layout, group, index).fault)
    ]
    size = len(layout.variants()) * len(list(layout.phases())) * layout.run.runs
    if size > MAX_BATCH:
        faults.append(f"run.runs: agents times phases times runs is {size:,}; the limit is {MAX_BATCH:,}")
    if faults:
        raise LayoutError(*faults, source=layout.source)


def warnings(layout: Layout) -> list[str]:
    """A drive or a reward that is missing from some phases only is taken as part of the design."""
    found: dict[str, str] = {}  # each message once, with the first phase that it holds for
    unmet = dict.fromkeys(name for phase in layout.phases() for name in layout.phase(*phase).drives)
    untracked = dict.fromkeys(layout.run.track)
    rewarded = False
    for group, index in layout.phases():
        world = world_of(layout, group, index)
        if world.fault:
            return []
        messages = [*_needless_removals(layout, group, index), *_twins(world)]
        compounds = {world.compounds[cell] for cell in world.reachable}
        present = {name for compound in compounds for name in compound}
        untracked = dict.fromkeys(untracked.keys() - present - {"+".join(compound) for compound in compounds})
        for variant in layout.variants():
            agent = layout.parameters(variant, group, index)
            valued = present & worths(world, agent["sigma"]).keys()
            unmet = {
                d: None
                for d in unmet
                if all(world.likeness(s, d, agent["sigma"]) < _MATCH for s in {d} & present | valued)
            }
            rewarded |= optimum(world, agent["sigma"], agent["discount"]).rewarded
            messages += [*_no_route(world, agent), *_hidden_shock(world, variant.agent, agent)]
        for message in messages:
            found.setdefault(message, _phase_name(layout, group, index))
    return [
        *(
            f"the drive {quote(name)} matches no stimulus within reach; put it, or one like it, in a cell"
            for name in unmet
        ),
        *(
            []
            if rewarded
            else ["no goal has a reward, so there is no route to learn; put an appetitive stimulus in one"]
        ),
        *(f"run.track: {quote(name)} is in no cell within reach" for name in sorted(untracked)),
        *(where + message for message, where in found.items()),
    ]


def _phase_name(layout: Layout, group: str, index: int) -> str:
    return f"phase {index + 1} of {group}: " if layout.has_phases else ""


def _needless_removals(layout: Layout, group: str, index: int) -> Iterator[str]:
    phase = layout.groups[group][index]
    absent = [key_text(key) for key, value in phase.cells.items() if value is None and key not in layout.cells]
    absent += [name for name, value in phase.drives.items() if value is None and name not in layout.drives]
    for key in absent:
        yield f"{quote(key)} = false removes nothing; the base layout has no such key"


def _twins(world: World) -> Iterator[str]:
    first: dict[tuple[str, ...], int] = {}
    for cell in np.flatnonzero(world.counted).tolist():
        if (twin := first.setdefault(world.compounds[cell], cell)) != cell:
            yield (
                f"cells {world.cell(twin)} and {world.cell(cell)} hold the same compound, so they are one state to "
                'an agent; add "@" to tell them apart'
            )
            return


def _no_route(world: World, agent: Parameters) -> Iterator[str]:
    best = optimum(world, agent["sigma"], agent["discount"])
    if not best.converged:
        yield f"at discount {agent['discount']} the best policy takes too long to find, so optimality is not measured"
    elif best.rewarded and not best.has_route:
        punished = (best.values[world.counted] <= 0).any()
        cause = "punishments on the way outweigh the goal" if punished else "other rewards outweigh the goal"
        yield f"{cause}, so looping or a trap is the best policy and optimality is not measured"
    elif best.has_route and not best.values[world.counted].all():
        yield f"at discount {agent['discount']} a far goal is worth nothing, so any move there counts as optimal"


def _hidden_shock(world: World, name: str, agent: Parameters) -> Iterator[str]:
    """The max over outcomes hides an aversive stimulus behind any better one that is expected with it."""
    if agent["model"] not in ASSOCIATIVE or agent.get("outcome_value") == "compound":
        return
    worth = worths(world, agent["sigma"])
    for cell in world.reachable[rewards(world, agent["sigma"])[world.reachable] != 0]:
        values = {s: worth[s].value if s in worth else 0.0 for s in world.compounds[cell]}
        shock, top = min(values, key=values.__getitem__), max(values.values())
        if values[shock] <= -_MATCH and (top > 0 or (top == 0 and world.endings[cell] == GOING)):
            cure = 'set outcome_value = "compound"' if agent["model"] == "lookahead" else "leave it alone in its cell"
            yield f"agent {name} cannot see {quote(shock)} in {world.cell(cell)}, behind another stimulus; {cure}"
            return
