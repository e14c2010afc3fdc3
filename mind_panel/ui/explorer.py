"""The explorer: controls on the left, the headline on top, and one view at a time beneath."""

from importlib import import_module
from typing import Any
from weakref import WeakKeyDictionary

import panel as pn
import param
from param.parameterized import Event

from mind_panel.analysis.fitting.fit import Fit
from mind_panel.model import InputError
from mind_panel.ui.demo import demo_fit
from mind_panel.ui.live import assign, differing, values_of
from mind_panel.ui.notebook import Shown
from mind_panel.ui.parts import Folded, Status, beside, stack
from mind_panel.ui.runner import is_served
from mind_panel.ui.state import TITLES, ExplorerState, Exploring
from mind_panel.ui.tabs import Tabs
from mind_panel.ui.view import View

SIDEBAR_WIDTH = 280
LESSONS = "Learn"
"""The view that has studies of its own, and so shows without the controls and the headline."""
PANELS = {
    "Controls": "controls.Controls",
    "Headline": "headline.HeadlineView",
    "Data": "views.data.DataView",
    "EDSs": "views.eds.EdsView",
    "Smoother": "views.smoother.SmootherView",
    "ℓTDR and clTDR": "views.integration.IntegrationView",
    "Procedures": "views.procedures.ProceduresView",
    "Markers": "views.markers.MarkersView",
    "Validate": "views.validate.ValidateView",
    "Export": "views.export.ExportView",
    "Learn": "views.learn.LearnView",
}
"""Each panel's title, and its class under ``mind_panel.ui``, imported when first needed."""
_CHOSEN = [key for key in Exploring.param if key not in ("name", "eds")]
_FOLLOWED = [*_CHOSEN, "eds", "fit", "selection"]


class Settled(param.Parameter):
    """A result of an explorer. Reading it waits until every change is through."""

    def __get__(self, explorer: Any, owner: Any = None) -> Any:
        if hasattr(explorer, "state"):
            explorer.state.wait()
        return super().__get__(explorer, owner)


class Explorer(Exploring, Shown):
    """Explore a fit, by default that of a simulated study, in a notebook or a served page.

    Every setting is a parameter, shared with the widgets both ways, and a keyword here.
    The panels work on ``state``, which has the same parameters but never waits for a result.

    Examples
    --------
    >>> explorer = Explorer(alpha=0.1)
    >>> explorer.eds["pathway"].use = "off"
    >>> explorer.selection.settings.alpha, "pathway" in explorer.fit.used
    (0.1, False)
    """

    fit: Any = Settled(constant=True, precedence=-1, doc="The current fit.")
    selection: Any = Settled(constant=True, precedence=-1, doc="The current list.")

    def __init__(self, fit: Fit | ExplorerState | None = None, **params: Any) -> None:
        named = {"name": params.pop("name")} if "name" in params else {}
        _check_title(params.get("view", LESSONS), TITLES)
        if isinstance(fit, ExplorerState):
            state = fit
            state.param.update(params)
        else:
            state = ExplorerState(demo_fit() if fit is None else fit, **params)
        super().__init__(**values_of(state, _FOLLOWED), **named)
        self.state = state
        self._panels: dict[str, View] = {}
        self._lent: set[str] = set()
        self._displays: WeakKeyDictionary[pn.Column, dict[str, Folded]] = WeakKeyDictionary()
        self._status, self._tabs = Status(state.param.status), Tabs(state.param.view)
        state.param.watch(self._turn, "view")
        state.param.watch(self._follow, _FOLLOWED)
        self.param.watch(self._pass_on, _CHOSEN)

    def panel(self, title: str) -> View:
        """Return "Controls", "Headline" or a view, to show alone or to set its own parameters.

        It is the very panel that the explorer shows, and from now on it is kept up to date.
        """
        _check_title(title, tuple(PANELS))
        self._lent.add(title)
        panel = self._panel(title)
        panel.active = True
        return panel

    def parts(self) -> tuple[pn.Column, pn.Column]:
        """Return the controls, and the headline over the views, for one more display.

        All displays share the same panels, so nothing is worked out twice. A panel joins a display
        when it is first on show. It then stays there, hidden while another is on show, so that
        its plots and tables keep their link to Python.
        """
        if not is_served():
            # A notebook learns of custom components only with an output, so all must exist by then.
            import_module("mind_panel.ui.panels")
        places = {title: self._place(title) for title in PANELS}
        places["Controls"].param.update(sizing_mode=None, width=SIDEBAR_WIDTH)
        main = stack(self._status, places["Headline"], self._tabs, *map(places.get, TITLES))
        self._displays[main] = places
        self._turn()
        return places["Controls"], main

    def __panel__(self) -> pn.Row:
        return beside(*self.parts())

    def _turn(self, *_: Event) -> None:
        if not self._displays:
            return
        view = self.state.view
        shown = {view} if view == LESSONS else {view, "Controls", "Headline"}
        with pn.io.hold():
            for title in [*self._panels, *shown]:
                self._panel(title).active = title in shown | self._lent
            for places in list(self._displays.values()):
                for title, place in places.items():
                    place.visible = title in shown

    def _place(self, title: str) -> Folded:
        return Folded(lambda: [self._panel(title)], visible=False)

    def _panel(self, title: str) -> View:
        if title not in self._panels:
            module, _, name = PANELS[title].rpartition(".")
            kind = getattr(import_module(f"mind_panel.ui.{module}"), name)
            self._panels[title] = kind(self.state)
        return self._panels[title]

    def _follow(self, *events: Event) -> None:
        assign(self, **values_of(self.state, [event.name for event in events]))

    def _pass_on(self, *events: Event) -> None:
        if values := differing(self, self.state, [event.name for event in events]):
            self.state.param.update(values)

    def __repr__(self) -> str:
        return f"Explorer of {self.state.selection!r}"


def _check_title(title: str, known: tuple[str, ...]) -> None:
    if title not in known:
        raise InputError(f"There is no view {title!r}. Choose from {', '.join(known)}.")
