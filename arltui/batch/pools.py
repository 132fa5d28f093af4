"""Where runs are executed: threads, processes or a Dask cluster, each through `concurrent.futures`."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

import arltui
from arltui.batch.job import Job, PhaseResult, execute
from arltui.layout.schema import LayoutError

_PATIENCE = 5  # seconds to wait for a scheduler, and again for its first worker
_stop: Any = None  # in a worker process, the event that tells it to give up


class Pool(NamedTuple):
    submit: Callable[[Job], Future[list[PhaseResult]]]
    workers: int


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(
    pool: Pool, jobs: Iterable[Job], stopped: Callable[[], bool] = lambda: False
) -> Iterator[list[PhaseResult]]:
    """Results in the jobs' order, with only a few held at once. After a stop, those that have finished."""
    waiting, pending = iter(jobs), deque[Future[list[PhaseResult]]]()
    while not stopped():
        pending.extend(map(pool.submit, islice(waiting, 4 * pool.workers - len(pending))))
        if not pending:
            return
        if wait([pending[0]], timeout=0.1).done and not stopped():
            yield pending.popleft().result()
    yield from (each.result() for each in pending if each.done() and not each.cancelled() and not each.exception())


@contextmanager
def threads(workers: int) -> Iterator[Pool]:
    """Enough for the kernels, which release the GIL, and safe to start from any script."""
    stop = threading.Event()
    with ThreadPoolExecutor(workers) as executor:
        try:
            yield Pool(lambda job: executor.submit(execute, job, stop.is_set), workers)
        finally:
            stop.set()
            executor.shutdown(cancel_futures=True)


@contextmanager
def processes(workers: int) -> Iterator[Pool]:
    """For the command line, where formatting the tables must be spread over the cores too."""
    context = multiprocessing.get_context(
        "fork" if sys.platform == "linux" else "spawn"
    )  # a fork has the kernel loaded
    stop = context.RawValue("b", 0)
    with ProcessPoolExecutor(workers, context, _start_worker, (stop,)) as executor:
        try:
            executor.submit(int).result()  # fork now, before the progress bar has a thread and the signals a handler
            yield Pool(lambda job: executor.submit(_execute_until_stopped, job), workers)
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


def _execute_until_stopped(job: Job) -> list[PhaseResult]:
    return execute(job, lambda: bool(_stop.value))


@contextmanager
def cluster(address: str) -> Iterator[Pool]:
    from distributed import Client
    from distributed.comm.addressing import get_address_host_port

    logging.disable(logging.ERROR)  # Dask logs a traceback for each fault that we report

    def version() -> str:  # local, so that it is sent whole to workers that lack the package
        try:
            return str(__import__("arltui").__version__)
        except ImportError:
            return "none"

    where = f"--scheduler {address}"
    try:
        get_address_host_port(address)  # a Client given a malformed address takes ten seconds to die
    except ValueError as error:
        raise LayoutError(f"{where}: {error}; give HOST:PORT, such as 127.0.0.1:8786") from None
    try:
        client = Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LayoutError(f"{where}: cannot be reached ({error}); `dask scheduler` starts one") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise LayoutError(f"{where}: has no workers; start one with `dask worker {address}`") from None
        if others := set(client.run(version).values()) - {arltui.__version__}:
            raise LayoutError(f"{where}: a worker's arltui is {others.pop()}; install {arltui.__version__} on each")
        executor = client.get_executor(pure=False)
        try:
            yield Pool(lambda job: executor.submit(execute, job), 2 * sum(client.nthreads().values()))
        finally:
            executor.shutdown(wait=False)
