"""One run of one agent in one group: the unit of work that a thread, a process or a cluster is given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from arltui.batch.curves import Curves, Weight, acquisition, sampled_episodes, sampling
from arltui.batch.recorder import Recorder
from arltui.batch.tables import Key, Rows
from arltui.engine.learner import FOR_EVER, Learner, stream
from arltui.engine.memory import Memory
from arltui.engine.reports import Measures
from arltui.engine.warmup import warm_up
from arltui.engine.world import world_of
from arltui.layout.schema import Layout, LayoutError, Variant
from arltui.layout.settings import MAX_ROWS

CURVE_RUNS = 100  # figures draw their bands from this many runs at most
_BLOCK = 8192  # episodes between collections; fixed, so that sums do not depend on timing


class Wanted(NamedTuple):
    tables: tuple[str, ...] = ()
    as_csv: bool = False
    curves: bool = False  # of many runs, not only of the first


class Job(NamedTuple):
    layout: Layout
    variant: Variant
    group: str
    run: int
    wanted: Wanted


@dataclass
class PhaseResult:
    key: Key
    measures: Measures
    tables: dict[str, Rows | bytes] = field(default_factory=dict)
    weights: dict[Weight, float] = field(default_factory=dict)  # EM or Q, of the tracked cues, at the end
    courses: dict[Weight, Any] = field(default_factory=dict)  # the same, episode by episode
    curves: Curves | None = None
    policy: Any = None  # of the first run only


def jobs(layout: Layout, wanted: Wanted) -> Iterator[Job]:
    """A layout's runs, in the order of the tables' rows."""
    for variant in layout.variants():
        for group in layout.groups:
            for run in range(layout.run.first_run, layout.run.first_run + layout.run.runs):
                yield Job(layout, variant, group, run, wanted)


def job_count(layout: Layout) -> int:
    return len(layout.variants()) * len(layout.groups) * layout.run.runs


def episode_rows(layout: Layout) -> int:
    """How many rows the episodes table will have. Raises LayoutError if one run's would not fit in memory."""
    by_group = dict.fromkeys(layout.groups, 0)
    for group, index in layout.phases():
        by_group[group] += -(-layout.phase(group, index).run.episodes // layout.run.every)
    if "episodes" not in layout.run.tables:
        return 0
    if max(by_group.values()) > MAX_ROWS:
        raise _too_many_rows(layout)
    return sum(by_group.values()) * len(layout.variants()) * layout.run.runs


def _too_many_rows(layout: Layout) -> LayoutError:
    problem = f"one run would give a table more than {MAX_ROWS:,} rows, the limit; raise --every, or narrow --tables"
    return LayoutError(problem, source=layout.source)


def execute(job: Job, stopped: Callable[[], bool] = lambda: False) -> list[PhaseResult]:
    """Every phase of the run; or nothing, if it was stopped."""
    warm_up()
    layout, wanted, nth = job.layout, job.wanted, job.run - job.layout.run.first_run
    drawn = nth < (CURVE_RUNS if wanted.curves else 1)
    courses = wanted.curves and drawn and bool(layout.run.track)
    results, learner, room = [], None, MAX_ROWS
    for index in range(len(layout.groups[job.group])):
        world, agent = world_of(layout, job.group, index), layout.parameters(job.variant, job.group, index)
        if learner is None:
            learner = Learner(stream(layout.run.seed, job.group, job.variant.agent, job.run), world, agent)
        else:
            learner.begin(world, agent)
        episodes = layout.phase(job.group, index).run.episodes
        key = Key(job.variant.name, job.group, job.run, index + 1)
        recorder = Recorder(learner, key, layout.run.every if "episodes" in wanted.tables else FOR_EVER)
        if courses or "tracked" in wanted.tables:
            every = layout.run.every if "tracked" in wanted.tables else sampling(episodes, layout.run.every)
            recorder.track(layout.run.track, every)
        curves = Curves(episodes) if drawn else None
        while learner.episodes < episodes and not learner.diverged:
            last = min(episodes, learner.episodes + _BLOCK)
            while learner.advance(last_episode=last):
                if stopped():
                    return []
                if recorder.size + learner.tracked_rows > room:
                    raise _too_many_rows(layout)
            new = recorder.collect()
            if curves:
                curves.add(new)
        room -= recorder.size

        result = PhaseResult(recorder.key, learner.measures(), curves=curves, policy=None if nth else learner.policy())
        for table in wanted.tables:
            result.tables[table] = recorder.rows(table).csv() if wanted.as_csv else recorder.rows(table)
        if layout.run.track:
            result.weights = _weights(learner.memory, {*layout.run.track})
        if courses:
            result.courses = acquisition(recorder.rows("tracked").columns, sampled_episodes(episodes, layout.run.every))
        results.append(result)
    return results


def _weights(memory: Memory, track: set[str]) -> dict[Weight, float]:
    """Of the tracked cues, and of the configural cues that their compounds have."""
    cues = [name for name in memory.names if name in track or {*name.split("+")} <= track]
    return {
        (each.cue, each.response, each.outcome): each.strength for each in memory.associations(cues) if each.response
    }
