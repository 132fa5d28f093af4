"""`arltui --headless`: check everything, run each layout, and write its results as they come."""

import contextlib
import signal
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from dataclasses import dataclass
from pathlib import Path

from arltui.batch import pools
from arltui.batch.folder import Folder
from arltui.batch.job import Wanted, episode_rows, job_count, jobs
from arltui.batch.summary import Summary, diverged_message
from arltui.engine import advice
from arltui.engine.warmup import warm_up
from arltui.layout.schema import Layout, LayoutError
from arltui.layout.text import printable

MAX_PLOTTED = 48  # agents × groups
_MANY_ROWS = 1_000_000
_BYTES_PER_ROW = 85


@dataclass
class Batch:
    jobs: int | None = None
    scheduler: str | None = None
    out: Path | None = None
    force: bool = False
    plot: bool = False
    curves: bool = False
    ascii: bool = False
    signal: int = 0  # the one that stopped it
    status: int = 0

    def run(self, layouts: Sequence[Layout]) -> list[Summary]:
        """Raises LayoutError for bad input and OSError if results cannot be written."""
        self._check(layouts)
        with contextlib.ExitStack() as stack:
            folders = [
                stack.enter_context(Folder(self.out / layout.name, layout.run.tables, self.force)) if self.out else None
                for layout in layouts
            ]
            summaries = [Summary(layout, [*layout.notes, *advice.warnings(layout)]) for layout in layouts]
            for summary in summaries:
                self._announce(summary)
            pool = stack.enter_context(self._pool(sum(map(job_count, layouts))))
            stack.enter_context(self._stopping_on_signals())
            for number, (summary, folder) in enumerate(zip(summaries, folders, strict=True)):
                self._run_one(pool, summary, folder)
                if not summary.complete:
                    for layout in layouts[number + 1 :]:
                        say(f"{layout.source}: not run")
                    return summaries[: number + 1]
        return summaries

    def _check(self, layouts: Sequence[Layout]) -> None:
        for layout in layouts:
            advice.require_runnable(layout)
            if self.out:
                episode_rows(layout)
            if self.plot and len(layout.variants()) * len(list(layout.phases())) > MAX_PLOTTED:
                raise LayoutError(
                    f"--plot draws up to {MAX_PLOTTED} agents times phases; choose with --agent or --group"
                )
        name, most = Counter(layout.name for layout in layouts).most_common(1)[0]
        if self.out and most > 1:
            raise LayoutError(f"two layouts would both write to {self.out / name}; rename one, or run them apart")

    def _announce(self, summary: Summary) -> None:
        for message in summary.warnings:
            say(f"warning: {summary.layout.source}: {message}")
        if self.out and (rows := episode_rows(summary.layout)) > _MANY_ROWS:
            say(
                f"note: {summary.layout.source}: episodes.csv will have {rows:,} rows, about "
                f"{rows * _BYTES_PER_ROW // 10**6:,} MB, and can take longer than the runs; --every or --tables cuts it"
            )

    def _pool(self, runs: int) -> contextlib.AbstractContextManager[pools.Pool]:
        if self.scheduler:
            return pools.cluster(self.scheduler)
        warm_up(say)
        workers = min(self.jobs or pools.cores(), runs)
        return pools.processes(workers) if workers > 1 else pools.threads(1)

    @contextlib.contextmanager
    def _stopping_on_signals(self) -> Iterator[None]:
        """A signal only sets a flag, so that it never lands in the middle of a write."""
        numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
        numbers = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]  # as under nohup
        before = {number: signal.signal(number, lambda got, _: setattr(self, "signal", got)) for number in numbers}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def _run_one(self, pool: pools.Pool, summary: Summary, folder: Folder | None) -> None:
        layout, total = summary.layout, job_count(summary.layout)
        wanted = Wanted(layout.run.tables if folder else (), as_csv=True, curves=self.plot or self.curves)
        try:
            with _progress(layout.name, total, self.ascii) as tick:
                for run in pools.in_order(pool, jobs(layout, wanted), lambda: bool(self.signal)):
                    for phase in run:
                        for table, lines in phase.tables.items():
                            assert folder and isinstance(lines, bytes)
                            folder.append(table, lines)
                    summary.add(run)
                    tick()
        except LayoutError as error:  # a limit that only running could find
            say(f"error: {error}")
            self.status = 2
        except (BrokenExecutor, CancelledError):
            say("error: a worker or the scheduler was lost, perhaps for want of memory")
            self.status = 1
        if summary.diverged:
            others = f" ({len(summary.diverged) - 1:,} more did too)" * (len(summary.diverged) > 1)
            say(f"error: {layout.source}: {diverged_message(summary.diverged[0])}{others}")
            self.status = self.status or 1
        if not summary.complete:
            say(f"{layout.source}: stopped after {summary.finished:,} of {total:,} runs; the results are incomplete")
        if folder and summary.finished:
            if self.plot:
                self._draw(summary, folder)
            folder.publish(summary)
            say(f"wrote {folder.path}")

    def _draw(self, summary: Summary, folder: Folder) -> None:
        try:
            from arltui.batch.figures import draw

            draw(summary, folder)
        except Exception as error:  # whatever stops Matplotlib, such as a user's settings, must not cost the tables
            say(f"error: the figures could not be drawn: {error}")
            self.status = self.status or 1


def say(message: str) -> None:
    with contextlib.suppress(OSError):  # a terminal that has gone must not cost the results
        print(printable(message), file=sys.stderr)


@contextlib.contextmanager
def _progress(name: str, total: int, ascii_only: bool) -> Iterator[Callable[[], None]]:
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.TaskProgressColumn() if ascii_only else progress.BarColumn(),
        progress.TextColumn("{task.completed}/{task.total} runs"),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task(printable(name), total=total)
        yield lambda: bar.advance(task)
