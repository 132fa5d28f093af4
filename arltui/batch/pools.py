"""Where runs are executed: threads or processes here, and a cluster in cluster.py."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from typing import Any

from arltui.batch.job import execute
from arltui.batch.spool import read_piece

Work = Callable[[Any, Callable[[], bool]], Any]  # does a job, unless it is told to stop; by default, a run
FORKS = sys.platform == "linux"  # elsewhere a fork is unsafe, or not to be had
_POLL = 0.1  # seconds
_stop: Any = None  # in a worker process, the event that tells it to give up


class Lost(Exception):
    """The pool cannot finish its runs. The message says why."""


class SpoolLost(Lost):
    """A run finished, but its tables went with their worker."""


class Pool:
    def __init__(self, submit: Callable[[Any], Future[Any]], workers: int) -> None:
        self.submit, self.workers = submit, workers

    def result(self, future: Future[Any]) -> Any:
        return future.result()

    def waited(self, seconds: float) -> None:
        """Raises Lost if there is no use in waiting longer."""

    def read(self, worker: str, path: str, start: int) -> bytes:
        """A piece of a spool."""
        return read_piece(path, start)


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(pool: Pool, jobs: Iterable[Any], stopped: Callable[[], bool] = lambda: False) -> Iterator[Any]:
    """Results in the jobs' order, with only a few held at once. At a stop or a failure, all that have finished."""
    waiting, pending = iter(jobs), deque[Future[Any]]()
    failure: Exception | None = None
    try:
        while not stopped():
            pending.extend(map(pool.submit, islice(waiting, 4 * pool.workers - len(pending))))
            if not pending:
                return
            if not wait([pending[0]], timeout=_POLL).done:
                pool.waited(_POLL)
            elif not stopped():
                yield pool.result(pending.popleft())
    except BrokenExecutor:
        failure = Lost("a worker was lost, perhaps for want of memory")
    except Exception as error:
        failure = error
    yield from [each.result() for each in pending if each.done() and not each.cancelled() and not each.exception()]
    if failure:
        raise failure


@contextmanager
def threads(workers: int, work: Work = execute) -> Iterator[Pool]:
    """Enough for the kernels, which release the GIL, and safe to start from any script."""
    stop = threading.Event()
    with ThreadPoolExecutor(workers) as executor:
        try:
            yield Pool(lambda job: executor.submit(work, job, stop.is_set), workers)
        finally:
            stop.set()
            executor.shutdown(cancel_futures=True)


@contextmanager
def processes(workers: int, work: Work = execute) -> Iterator[Pool]:
    """For the command line, where formatting the tables must be spread over the cores too."""
    context = multiprocessing.get_context("fork" if FORKS else "spawn")  # a fork has the kernel loaded
    stop = context.RawValue("b", 0)
    with ProcessPoolExecutor(workers, context, _start_worker, (stop,)) as executor:
        try:
            executor.submit(int).result()  # fork now, before the progress bar has a thread and the signals a handler
            yield Pool(lambda job: executor.submit(_work_until_stopped, work, job), workers)
        finally:
            stop.value = 1
            executor.shutdown(cancel_futures=True)


def _start_worker(stop: Any) -> None:
    global _stop
    _stop = stop
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work_until_stopped(work: Work, job: Any) -> Any:
    return work(job, lambda: bool(_stop.value))
