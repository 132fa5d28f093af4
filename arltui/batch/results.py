"""Batches from Python."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from arltui.batch import pools
from arltui.batch.job import Wanted, episode_rows
from arltui.batch.job import jobs as jobs_of
from arltui.batch.summary import Summary, diverged_message
from arltui.batch.tables import Columns, Rows, stacked
from arltui.engine import advice
from arltui.engine.warmup import warm_up
from arltui.layout.files import Source, as_layout
from arltui.layout.options import checked_value, with_options
from arltui.layout.schema import LayoutError
from arltui.layout.settings import JOBS, TABLES

MAX_HELD_ROWS = 50_000_000


@dataclass(frozen=True, repr=False)
class Results:
    """Each table is a dict of NumPy columns, as in its CSV file. A table that was not asked for has no rows."""

    runs: Columns
    episodes: Columns
    policy: Columns
    associations: Columns
    tracked: Columns
    summary: dict[str, Any]

    def __repr__(self) -> str:
        sizes = (f"{table} {len(getattr(self, table)['run']):,}" for table in TABLES)
        return f"<Results, in rows: {', '.join(sizes)}>"


def run(
    layout: Source,
    *,
    agents: Sequence[str] = (),
    groups: Sequence[str] = (),
    episodes: int | None = None,
    runs: int | None = None,
    run: int | None = None,
    seed: int | None = None,
    set: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Sequence[Any]] | None = None,
    tables: Sequence[str] | None = None,
    every: int | None = None,
    jobs: int | None = None,
) -> Results:
    """Run a layout as `arltui --headless` does; each argument is the flag of that name. Raises LayoutError."""
    numbers = {"episodes": episodes, "runs": runs, "run": run, "seed": seed, "every": every}
    layout = with_options(
        as_layout(layout),
        agents=_listed(agents),
        groups=_listed(groups),
        changes=[(key, _plain(value)) for key, value in (set or {}).items()],
        sweeps=[(key, _listed(values)) for key, values in (sweep or {}).items()],
        tables=None if tables is None else tuple(_listed(tables)),
        **{key: _plain(value) for key, value in numbers.items()},
    )
    workers = pools.cores() if jobs is None else checked_value(layout, "jobs", JOBS, _plain(jobs))
    advice.require_runnable(layout)
    too_many = LayoutError(
        f"the tables would hold over {MAX_HELD_ROWS:,} rows, the limit; raise every, or narrow tables"
    )
    if episode_rows(layout) > MAX_HELD_ROWS:
        raise too_many
    summary = Summary(layout, [*layout.notes, *advice.warnings(layout)])
    for message in summary.warnings:
        warnings.warn(message, stacklevel=2)

    parts: list[Rows] = []
    held = 0
    warm_up()
    with pools.threads(workers) as pool:
        for phases in pools.in_order(pool, jobs_of(layout, Wanted(layout.run.tables))):
            summary.add(phases)
            new = [rows for phase in phases for rows in phase.tables.values() if isinstance(rows, Rows)]
            parts += new
            if (held := held + sum(rows.size for rows in new)) > MAX_HELD_ROWS:
                raise too_many
    for key in summary.diverged:
        warnings.warn(diverged_message(key), stacklevel=2)
    return Results(**{t: stacked(t, [p for p in parts if p.table == t]) for t in TABLES}, summary=summary.data())


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _listed(values: Any) -> list[Any]:
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return list(map(_plain, values if several else [] if values is None else [values]))
