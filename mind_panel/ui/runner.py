"""Long work off the event loop, where the last request wins."""

import asyncio
import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, NamedTuple
from weakref import WeakSet

import panel as pn
import param
from bokeh.document import Document
from panel.io.state import set_curdoc

from mind_panel.model import InputError, Progress

log = logging.getLogger("mind_panel")
PATIENCE = 0.4
"""Seconds that a job may take before the page says that it is working."""
_waiting = ContextVar("waiting", default=False)
_runners: WeakSet[Runner] = WeakSet()


@contextmanager
def at_once() -> Iterator[None]:
    """Wait for every job submitted within, so that what is first displayed is complete."""
    token = _waiting.set(True)
    try:
        yield
    finally:
        _waiting.reset(token)


class SupersededError(Exception):
    """Raised inside a job, at its next progress report, once a newer job has replaced it."""


@dataclass(eq=False)
class _Job:
    """All that callbacks know of a job. They linger in cycles, so they must hold no result."""

    document: Document | None
    step: str = "Working"


class _Awaited(NamedTuple):
    """The newest job's outcome, and who gets it."""

    future: Future[Any]
    done: Callable[[Any], object]
    failed: Callable[[str], object]


def explain(error: BaseException) -> str:
    """Return one line for the user. An error that is not about their input is also logged."""
    if isinstance(error, InputError):
        return str(error)
    log.error("A step of the explorer failed.", exc_info=error)
    return f"This step failed ({type(error).__name__}: {error})."


class Runner(param.Parameterized):
    """Runs one job at a time on a thread, and hands only the newest one's result to the page.

    Where no event loop runs, as in a script or a test, ``submit`` waits for the job.
    """

    busy = param.Boolean(False, doc="Whether a job is yet to deliver.")
    status = param.String("", doc="The step under way, once a job has kept the user waiting.")

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self._pool = ThreadPoolExecutor(1, thread_name_prefix="mind-panel")
        self._job: _Job | None = None
        self._awaited: _Awaited | None = None
        _runners.add(self)

    def submit(
        self,
        work: Callable[[Progress], Any],
        done: Callable[[Any], object],
        failed: Callable[[str], object],
    ) -> None:
        """Run ``work(progress)``; then, on the page, ``done(result)`` or ``failed(message)``."""
        self._job = job = _Job(pn.state.curdoc)
        self.busy = True
        loop = None if _waiting.get() else _event_loop()
        late, served = threading.Event(), is_served()

        def on_page(callback: Callable[[], None]) -> None:
            def schedule() -> None:
                is_closed = served and job.document and job.document.session_context is None
                with set_curdoc(None if is_closed else job.document):
                    # Panel drops the changes that are held while the browser is still loading.
                    pn.state.onload(lambda: pn.state.execute(callback, schedule=True))

            if loop is not None and not loop.is_closed() and self._job is job:
                loop.call_soon_threadsafe(schedule)

        def report() -> None:
            if self._job is job:
                self.status = job.step

        def progress(step: str) -> None:
            if self._job is not job:
                raise SupersededError
            job.step = step
            if late.is_set():
                on_page(report)

        def run() -> Any:
            progress(job.step)
            return work(progress)

        def overdue() -> None:
            late.set()
            on_page(report)

        future = self._pool.submit(run)
        self._awaited = _Awaited(future, done, failed)
        if loop is None:
            self.wait()
        else:
            future.add_done_callback(lambda _: on_page(lambda: self._deliver(job)))
            loop.call_soon_threadsafe(loop.call_later, PATIENCE, overdue)

    def works_for(self, document: Document | None) -> bool:
        """Say whether a job that this page asked for is yet to deliver."""
        return self._job is not None and self._job.document is document

    def cancel(self) -> None:
        """Drop the job under way."""
        self._job = self._awaited = None
        self.param.update(busy=False, status="")

    def wait(self) -> None:
        """Block until the newest job has delivered."""
        while self._job is not None:
            self._deliver(self._job)

    async def settled(self) -> None:
        """Wait, without blocking the event loop, until the newest job has delivered."""
        while self._job is not None:
            await asyncio.sleep(0.02)

    def _deliver(self, job: _Job) -> None:
        if self._job is not job or self._awaited is None:
            return
        future, done, failed = self._awaited
        error = future.exception()
        self._job = self._awaited = None
        with pn.io.hold():
            try:
                if error is None:
                    done(future.result())
                else:
                    failed(explain(error))
            finally:
                if self._job is None:
                    self.param.update(busy=False, status="")


def _event_loop() -> asyncio.AbstractEventLoop | None:
    """Return the loop behind the running code. Bokeh builds pages and handles clicks on threads."""
    with suppress(RuntimeError):
        return asyncio.get_running_loop()
    page: Any = pn.state.curdoc
    server = page.session_context.server_context if is_served() else None
    loop = server and server.application_context.io_loop
    return getattr(loop, "asyncio_loop", loop)


def is_served() -> bool:
    """Say whether the running code works for a served page, not for a notebook or a script."""
    return pn.state.curdoc is not None and pn.state.curdoc.session_context is not None


def is_working(document: Document | None) -> bool:
    """Say whether any job of a page is yet to deliver."""
    return any(runner.works_for(document) for runner in list(_runners))
