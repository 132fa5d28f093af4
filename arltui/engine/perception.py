"""A world as one agent sees it: each cell's cues, their salience and their worth."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from arltui.engine.state import CELL, MEMBER, table
from arltui.engine.world import World, Worth, rewards, worths
from arltui.layout.schema import Compound, Parameters


class Perception(NamedTuple):
    names: list[str]
    cells: Any  # CELL
    members: Any  # MEMBER, with `name` as a place in `names`
    owners: Any  # each member's cell


def cues_of(compound: Compound, agent: Parameters) -> Compound:
    """The cues through which an agent learns about a compound."""
    if len(compound) > 1 and agent["model"] in ("q", "sarsa"):
        return ("+".join(compound),)
    return (*compound, "+".join(compound)) if len(compound) > 1 and agent.get("configural") else compound


def perceive(world: World, agent: Parameters) -> Perception:
    relevant = ("model", "sigma", "threshold", "salience", "configural")
    return _perceive(world, tuple((key, agent[key]) for key in relevant if key in agent))


@lru_cache(maxsize=8)
def _perceive(world: World, settings: tuple[tuple[str, Any], ...]) -> Perception:
    agent = dict(settings)
    worth, neutral = worths(world, agent["sigma"]), Worth()
    cues = [cues_of(compound, agent) for compound in world.compounds]
    flat = [name for names in cues for name in names]
    places = {name: place for place, name in enumerate(dict.fromkeys(flat))}
    compounds = {compound: number for number, compound in enumerate(dict.fromkeys(world.compounds))}

    sizes = np.array([len(names) for names in cues])
    ends = np.cumsum(sizes)
    owners = np.repeat(np.arange(len(cues)), sizes)
    cells = table(
        CELL,
        len(cues),
        reward=rewards(world, agent["sigma"]),
        first=ends - sizes,
        stimuli_end=ends - sizes + np.minimum(sizes, [len(compound) for compound in world.compounds]),
        cues_end=ends,
        compound=[compounds[compound] for compound in world.compounds],
        ending=world.endings,
    )
    members = table(
        MEMBER,
        len(flat),
        name=[places[name] for name in flat],
        value=[worth.get(name, neutral).value for name in flat],
        driven=[worth.get(name, neutral).similarity >= agent.get("threshold", 0) for name in flat],
        alpha_share=1,
        beta_share=1,
    )
    if agent.get("salience"):  # eq. 3.13 and 3.14; a configural cue has strength 1 and is never an outcome
        strength = np.array([world.stimulus(name).strength for name in flat])
        as_outcome = strength * (np.arange(len(flat)) < cells["stimuli_end"][owners])
        members["alpha_share"] = strength / np.bincount(owners, strength)[owners]
        members["beta_share"] = as_outcome / np.bincount(owners, as_outcome)[owners]
    return Perception(list(places), cells, members, owners)
