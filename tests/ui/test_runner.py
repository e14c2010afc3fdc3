import asyncio
import gc
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from bokeh.application import Application
from bokeh.application.handlers import FunctionHandler
from bokeh.server.contexts import ApplicationContext
from panel.io.state import set_curdoc
from tornado.ioloop import IOLoop

from mind_panel.model import InputError
from mind_panel.ui import runner as runners
from mind_panel.ui.runner import Runner


def in_a_loop(scenario):
    """Run on a thread of its own, since Playwright may have a loop running on this one."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, scenario()).result()


def test_only_the_last_job_delivers_and_the_others_stop_early():
    async def scenario():
        runner, delivered, ran = Runner(), [], []
        started, release = threading.Event(), threading.Event()

        def slow(progress):
            started.set()
            release.wait()
            progress("next step")
            ran.append("slow")

        runner.submit(slow, delivered.append, pytest.fail)
        await asyncio.to_thread(started.wait)
        runner.submit(lambda _: ran.append("second"), delivered.append, pytest.fail)
        runner.submit(lambda _: "third", delivered.append, pytest.fail)
        assert runner.busy
        release.set()
        await runner.settled()
        assert (delivered, ran, runner.busy) == (["third"], [], False)

    in_a_loop(scenario)


def test_a_servers_thread_does_not_wait_for_a_job():
    runner, release, seen = Runner(), threading.Event(), []

    def build(page):
        with set_curdoc(page):
            runner.submit(lambda _: release.wait(2), seen.append, seen.append)
        seen.append((threading.current_thread(), runner.busy))

    async def scenario():
        served = ApplicationContext(Application(FunctionHandler(build)), IOLoop.current())
        await served.create_session_if_needed("one")
        ((thread, busy),) = seen
        assert (thread is threading.current_thread(), busy) == (False, True)
        release.set()
        runner.wait()
        assert seen[-1] is True

    in_a_loop(scenario)


def test_a_job_that_outlives_its_page_delivers_without_an_error(caplog):
    runner, release, seen = Runner(), threading.Event(), []

    def build(page):
        with set_curdoc(page):
            runner.submit(lambda _: release.wait(5), seen.append, seen.append)

    async def scenario():
        served = ApplicationContext(Application(FunctionHandler(build)), IOLoop.current())
        (await served.create_session_if_needed("one")).destroy()
        release.set()
        await asyncio.wait_for(runner.settled(), 5)
        assert (seen, runner.busy, caplog.text) == ([True], False, "")

    in_a_loop(scenario)


def test_a_slow_job_names_its_step_while_the_loop_runs(monkeypatch):
    monkeypatch.setattr(runners, "PATIENCE", 0)

    async def scenario():
        runner, release, delivered_on = Runner(), threading.Event(), []

        def slow(progress):
            progress("Fitting")
            assert release.wait(30)

        runner.param.watch(lambda event: event.new == "Fitting" and release.set(), "status")
        runner.submit(slow, lambda _: delivered_on.append(threading.get_ident()), pytest.fail)
        await runner.settled()
        assert (delivered_on, runner.status) == ([threading.get_ident()], "")

    in_a_loop(scenario)


@pytest.mark.parametrize(
    ("error", "message", "logged"),
    [(InputError("a.tsv: no p."), "a.tsv: no p.", False), (KeyError("x"), "KeyError", True)],
)
def test_a_failure_becomes_one_line(error, message, logged, caplog):
    def work(_):
        raise error

    runner, said = Runner(), []
    runner.submit(work, pytest.fail, said.append)
    runner.wait()
    assert message in said[0]
    assert bool(caplog.records) == logged


@pytest.mark.parametrize("fails", [False, True])
def test_a_finished_job_is_freed_without_a_collection(fails, monkeypatch):
    """At ten million markers, each toggle would otherwise leave 200 MB behind."""
    monkeypatch.setattr(runners, "PATIENCE", 0)
    made = []

    def work(_):
        time.sleep(0.01)
        result = np.zeros(3)
        made.append(weakref.ref(result))
        if fails:
            raise InputError("refused")
        return result

    async def scenario():
        runner = Runner()
        for _ in range(2):
            runner.submit(work, len, len)
            await runner.settled()
        assert made[0]() is None

    gc.disable()
    try:
        in_a_loop(scenario)
    finally:
        gc.enable()
