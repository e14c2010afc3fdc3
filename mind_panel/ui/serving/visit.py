"""One visit: a page that takes up the visitor's earlier work, and watches its connection."""

import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

import panel as pn
import param
from panel.custom import JSComponent

from mind_panel.analysis.fitting.fit import Fit
from mind_panel.analysis.selection import Selection
from mind_panel.ui.demo import demo_fit
from mind_panel.ui.page import page
from mind_panel.ui.serving.kept import KeptWork
from mind_panel.ui.serving.visitor import Visitor
from mind_panel.ui.state import ExplorerState

_COOKIE = "mind-panel-work-"
"""The browser adds the port, since it shares cookies between the servers of one host."""
_KEPT = KeptWork()
"""For ``panel serve app.py``, which runs the script anew for every visit."""


class VisitBar(JSComponent):
    """Says how long work is kept, offers to sign out, and covers the page while it is cut off."""

    key = param.String(doc="The secret under which this page's work is kept.")
    resumed = param.String(doc="The key of the work that this page took up, if any.")
    cookie = param.String(_COOKIE)
    minutes = param.Number(doc="How long the work is kept after the page has closed.")
    user = param.String()
    logout_url = param.String()

    _esm = Path(__file__).with_name("visit.js").read_text("utf-8")
    _stylesheets: ClassVar = [Path(__file__).with_name("visit.css").read_text("utf-8")]


def visit(
    fit: Fit | None = None, pinned: Mapping[str, Selection] | None = None, kept: KeptWork = _KEPT
) -> Any:
    """Return a visitor's page: on their own earlier work, else on a fit or the simulated study."""
    visitor, key = Visitor.of_session(), secrets.token_urlsafe(24)
    keys = [value for name, value in pn.state.cookies.items() if name.startswith(_COOKIE)]
    resumed, state = kept.find(keys, visitor)
    if state is None:
        state = ExplorerState(demo_fit() if fit is None else fit, pinned=dict(pinned or {}))
    bar = VisitBar(
        key=key,
        resumed=resumed,
        minutes=kept.minutes,
        user=visitor.name,
        logout_url=visitor.logout_url or "",
        align="center",
        margin=(0, 14),
    )

    async def hear(event: Any) -> None:  # On the event loop, where `kept` has its timers.
        if event.data in ("opened", "reloaded"):
            kept.keep(key, visitor, state)
        if event.data == "reloaded":
            kept.discard(resumed)
        if event.data == "discard":
            kept.discard(key)
            bar.key = ""

    bar.on_msg(hear)
    if (document := pn.state.curdoc) is not None and document.session_context is not None:
        # Bokeh would join up again without the changes made meanwhile. The bar reloads instead.
        document.config.update(reconnect_session=False, notify_connection_status=False)
        pn.state.on_session_destroyed(lambda _: kept.page_closed(key))
    return page(state, header=[bar])
