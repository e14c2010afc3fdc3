import asyncio
import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mind_panel as mp
from mind_panel.ui.state import ExplorerState


@pytest.fixture(scope="module")
def fit():
    simulation = mp.draw("genome", markers=20_000, eds=["expression", "earlier_study", "unrelated"])
    return mp.fit(simulation.study, simulation.eds, genes=simulation.genes)


def in_a_burst(state, *changes):
    """Make changes as a page does: all of them before the first is through."""

    async def burst():
        for origin, change in enumerate(changes):
            state.change(origin, **change)
        assert state.busy
        await state.settled()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, burst()).result()


def test_a_burst_of_changes_is_published_once_and_whole(fit):
    state, seen = ExplorerState(fit), []
    state.param.watch(lambda _: seen.append(state.selection.fit is state.fit), "fit")
    changes = [{"alpha": 0.2}, {"eds": {"expression": {"use": "off"}}}, {"alpha": 0.1}]
    in_a_burst(state, *changes)
    expected = mp.select(fit.refit(use=["earlier_study"]), alpha=0.1)
    assert seen == [True]
    assert np.array_equal(state.selection.rows, expected.rows)


def test_a_watcher_of_a_setting_reads_the_new_list(fit):
    explorer, seen = mp.Explorer(fit), []
    explorer.param.watch(lambda _: seen.append(explorer.selection.settings.alpha), "alpha")
    explorer.state.change(alpha=0.1)
    assert seen == [0.1]


def test_a_refused_change_does_not_take_the_others_with_it(fit):
    state = ExplorerState(fit)
    in_a_burst(state, {"eds": fit.eds[:1]}, {"procedure": "top"}, {"alpha": 0.1})
    assert (state.error_origin, "give n" in state.error) == (1, True)
    assert (state.settings.changed(), state.fit.eds) == ({"alpha": 0.1}, fit.eds[:1])


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"alpha": 7}, "alpha cannot be 7"),
        ({"eds.x.use": "on"}, "no EDS named"),
        ({"genes": 1}, "int"),
    ],
)
def test_a_refusal_keeps_the_work_until_the_next_change_clears_it(fit, change, said):
    state = ExplorerState(fit)
    before = state.wait()
    state.change("here", **change)
    assert said in state.error
    assert (state.wait(), state.settings, state.error_origin) == (before, fit.settings, "here")
    state.change(alpha=0.1)
    assert (len(state.wait()) > len(before), state.error) == (True, "")


def test_only_a_change_to_the_probabilities_moves_the_evidence(fit):
    state = ExplorerState(fit)
    state.change(alpha=0.1, procedure="bh")
    state.wait()
    assert state.evidence is fit
    state.change(smoother="spline")
    state.wait()
    assert state.evidence is state.fit


def test_another_study_drops_the_rows_of_the_last_but_keeps_pinned_sets(fit):
    state = ExplorerState(fit, focus=19_999, picked=np.array([19_998]))
    state.pin("before")
    state.change(eds={"expression": {"psi": 2}})
    state.change(study=mp.draw("independent", markers=500).study, eds=[], genes=None)
    assert (len(state.wait().fit), state.error) == (500, "")
    assert (state.focus, len(state.picked), state.pinned["before"].fit) == (None, 0, fit)


def test_an_explorer_that_is_let_go_frees_its_fits(fit):
    explorer = mp.Explorer(fit)
    explorer.__panel__()
    explorer.state.change(smoother="spline")
    held = weakref.ref(explorer.fit)
    del explorer
    gc.collect()
    assert held() is None


def test_a_switch_flipped_back_takes_up_the_fit_before_and_no_older_one_is_kept(fit):
    state = ExplorerState(fit.refit(smoother="spline"))
    first = weakref.ref(state.fit.families()[0])
    state.eds["expression"].use = "off"
    state.alpha = 0.2
    state.eds["expression"].use = "auto"
    assert state.fit.families()[0] is first()
    expected = mp.select(fit.refit(smoother="spline"), alpha=0.2)
    assert np.array_equal(state.selection.rows, expected.rows)
    state.eds["expression"].use = "off"
    state.eds["earlier_study"].use = "off"
    assert first() is None
