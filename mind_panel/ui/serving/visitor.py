"""Who a page is being built for."""

from dataclasses import dataclass
from typing import Any

import panel as pn


@dataclass(frozen=True)
class Visitor:
    """On a server without a login, every visitor has the same empty name."""

    name: str = ""
    sign_in_id: str = ""
    logout_url: str | None = None
    """The path that signs the visitor out, from the explorer's page."""

    def attach(self, request: Any) -> None:
        """Note on a request who made it, for `of_session`."""
        request.mind_panel_visitor = self

    @staticmethod
    def of_session() -> Visitor:
        """Return the visitor whose page is being built."""
        context = pn.state.curdoc.session_context if pn.state.curdoc else None
        if context is None:
            return Visitor()
        admitted = getattr(context.request, "mind_panel_visitor", None)
        return admitted or Visitor(pn.state.user or "")  # `panel serve app.py` has no gate
