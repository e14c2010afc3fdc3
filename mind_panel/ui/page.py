"""The served page. It asks nothing of any other host."""

import asyncio
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from contextvars import copy_context

import panel as pn
from panel.io.state import set_curdoc

from mind_panel.analysis.fitting.fit import Fit
from mind_panel.analysis.selection import Selection
from mind_panel.analysis.summaries.wording import counted
from mind_panel.model import TRUTH
from mind_panel.ui.explorer import LESSONS, Explorer
from mind_panel.ui.parts import Html, beside, stack, tag
from mind_panel.ui.runner import at_once, is_served
from mind_panel.ui.shell import shell
from mind_panel.ui.state import ExplorerState

_QUICK = 200_000
"""A larger study's first plots are drawn in the background, so as not to hold up other visitors."""
_BUILDER = ThreadPoolExecutor(1, thread_name_prefix="mind-panel-page")
"""Builds pages in turn. Threads that built a class's pages at once would slow each other."""


def page(
    work: ExplorerState | Fit | None = None,
    pinned: Mapping[str, Selection] | None = None,
    *,
    header: Sequence[pn.viewable.Viewable] = (),
) -> pn.Template:
    """Return one visitor's page: on their state, on a fit or on the simulated study.

    The components of ``header`` stand at the right of the title.
    """
    explorer = Explorer(work)
    state = explorer.state
    state.pinned = {**state.pinned, **(pinned or {})}
    if "lesson" in pn.state.session_args:
        state.view = LESSONS
    controls, main = pn.Column(), stack()

    def fill() -> None:
        with at_once() if len(state.fit) <= _QUICK else nullcontext():
            side, views = explorer.parts()
        controls.param.update(objects=[side], visible=side.param.visible)
        main.objects = [views]

    async def fill_in_turn() -> None:
        with set_curdoc(document):
            await asyncio.wrap_future(_BUILDER.submit(copy_context().run, fill))

    if (document := pn.state.curdoc) and is_served():
        document.add_next_tick_callback(fill_in_turn)  # Meanwhile the browser loads its scripts.
    else:
        fill()
    caption = Html(pn.bind(_caption, state.param.evidence, state.param.view), align="center")
    return shell(beside(caption, *header), controls, main)


def _caption(fit: Fit, view: str) -> str:
    if view == LESSONS:
        return ""
    study = fit.study
    invitation = ". Load your own under Data." * (TRUTH in study.table)
    return tag("p", f"{study.name}: {counted(len(study), study.level)}{invitation}", "caption")
