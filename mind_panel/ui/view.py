"""The base class of every panel."""

from typing import Any, ClassVar

import panel as pn
import param

from mind_panel.model import Progress, Study
from mind_panel.ui.live import values_of
from mind_panel.ui.notebook import Shown
from mind_panel.ui.parts import Status, stack
from mind_panel.ui.pulse import pulse_if_first
from mind_panel.ui.runner import Runner, explain
from mind_panel.ui.state import ExplorerState, Snapshot


class View(Shown):
    """A panel over an explorer or its state, or over a fit when it stands alone.

    A subclass declares its own choices as parameters, and makes its components once. When a choice
    or something that it watches changes, `compute` runs on a thread and `present` puts the result
    into those components. A view that is not ``active`` does neither until it is.
    """

    state: Any = param.ClassSelector(class_=ExplorerState, constant=True, precedence=-1)
    active = param.Boolean(True, allow_refs=True, precedence=-1, doc="Whether it is on show.")

    watches: ClassVar[tuple[str, ...]] = ("selection",)
    """The parameters of the state that the view depends on."""

    def __init__(self, source: Any, **params: Any) -> None:
        state = getattr(source, "state", source)
        if not isinstance(state, ExplorerState):
            state = ExplorerState(state)
        self.runner = Runner()
        self._study: Study | None = None
        self._stale = True
        self._parts: list[pn.viewable.Viewable] = []
        self._layout: pn.Column | None = None
        super().__init__(state=state, **params)

    def build_controls(self) -> pn.viewable.Viewable | None:
        """Make the components that stand on top, and stay when `compute` fails."""
        return None

    def build(self) -> pn.viewable.Viewable:
        """Make the components that show results. The view hides the whole if `compute` fails."""
        raise NotImplementedError

    def compute(self, now: Snapshot, progress: Progress) -> Any:
        """Work out what to show. This runs on a thread, so it reads nothing but ``now``."""

    def present(self, result: Any) -> None:
        """Put what `compute` returned into the components."""

    def withdraw(self) -> None:
        """Take back, when `compute` has failed, any result that stands among the controls."""

    def shows_this_study(self) -> bool:
        """Say whether the rows on show are those of the state's study, so that clicks apply."""
        return self._study is self.state.fit.study

    def refresh(self, *_: object) -> None:
        """Compute and show again: now if the view is on show, else once it is."""
        self._stale = not self.active or self._layout is None
        if self._stale:
            self.runner.cancel()
            return
        now = self.state.snapshot(**values_of(self, self._choice_keys()))
        self.runner.submit(
            lambda progress: self.compute(now, progress),
            lambda result: self._deliver(now, result),
            self._failed,
        )

    def nest[V: View](self, kind: type[V], **choices: Any) -> V:
        """Return another view of the same state, which is on show whenever this one is."""
        return kind(self.state, active=self.param.active, **choices)

    def push(self) -> None:
        """Send changes made directly to Bokeh models on to a notebook. A server needs no help."""
        if self._layout is not None:
            pn.io.push_notebook(self._layout)

    def _choice_keys(self) -> list[str]:
        return [key for key in self.param if key not in View.param]

    def _deliver(self, now: Snapshot, result: Any) -> None:
        self._study = now.fit.study
        try:
            self.present(result)
        except Exception as error:
            self._failed(explain(error))
            return
        self._status.clear()
        self._results.visible = True
        self._attach()
        self.push()

    def _failed(self, message: str) -> None:
        self._results.visible = False
        self.withdraw()
        self._status.error(message)
        self._attach()

    def _attach(self) -> None:
        """Put the components on the page, once they hold their first result.

        The browser fails on a change to a widget that it has received but not yet drawn.
        """
        if self._layout is not None and self._parts:
            self._layout.objects, self._parts = self._parts, []

    @param.depends("active", watch=True)
    def _catch_up(self) -> None:
        if self.active and self._stale:
            self.refresh()
            if self.runner.busy:
                self.runner.status = "Updating"  # What it shows is from before it was left.

    def __panel__(self) -> pn.Column:
        if self._layout is None:
            controls = [part for part in [self.build_controls()] if part is not None]
            self._status, self._results = Status(self.runner.param.status), self.build()
            self._layout = stack(self._status, *pulse_if_first())
            self._parts = [*controls, *self._layout, self._results]
            choices = [key for key in self._choice_keys() if (self.param[key].precedence or 0) >= 0]
            if choices:
                self.param.watch(self.refresh, choices)
            if self.watches:
                self.state.param.watch(self.refresh, list(self.watches))
            self.refresh()
        return self._layout
