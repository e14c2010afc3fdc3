"""Where parallel work runs: in this process, in local processes, or on a Dask cluster."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from multiprocessing import Pipe
from typing import Any

import loky

from mind_panel.batch.lifeline import follow_parent
from mind_panel.model import InputError

DEFAULT_WORKERS = 4
"""The most local processes started unasked: each holds a whole study in memory."""
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class InProcess(Executor):
    """Runs each task at once, in the caller's thread."""

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


@contextmanager
def processes(workers: int) -> Iterator[Executor]:
    """Yield a pool of local processes, which end with the block."""
    theirs, ours = Pipe(duplex=False)
    with theirs, ours:
        pool = loky.ProcessPoolExecutor(
            workers, initializer=follow_parent, initargs=(theirs,), env=_ONE_THREAD
        )
        try:
            yield pool
        except BaseException:
            pool.shutdown(kill_workers=True)
            raise
        pool.shutdown()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A cluster needs Dask: install mind-panel's extra, dask.") from None
    try:
        client = Client(address, set_as_default=False)
    except OSError, ValueError:
        raise InputError(f"No Dask scheduler answers at {address}: check the address.") from None
    log = logging.getLogger("distributed.client")
    log.addFilter(_has_no_traceback)
    try:
        with client:
            yield client.get_executor(pure=False)
    finally:
        log.removeFilter(_has_no_traceback)


def _has_no_traceback(record: logging.LogRecord) -> bool:
    """Dask logs a traceback when its scheduler is lost, which each trait's row already reports."""
    return record.exc_info is None


@contextmanager
def executor(workers: int | None = None, address: str | None = None) -> Iterator[Executor]:
    """Yield an executor: the Dask scheduler at ``address``, or ``workers`` local processes.

    By default there is a process per core, up to four. One worker means this process.
    """
    if workers is not None and workers < 1:
        raise InputError(f"workers cannot be {workers}: give 1 or more.")
    workers = workers or min(DEFAULT_WORKERS, loky.cpu_count())
    with _cluster(address) if address else processes(workers) if workers > 1 else InProcess() as on:
        yield on
