"""A button that puts another study in the explorer."""

from collections.abc import Callable

import panel as pn

from mind_panel.model import TRUTH
from mind_panel.ui.parts import Note, Status, stack
from mind_panel.ui.runner import Runner
from mind_panel.ui.state import ExplorerState
from mind_panel.ui.widgets import button
lazy from mind_panel.analysis.fitting.fit import Fit


class Opener(pn.viewable.Viewer):
    """Opens the fit that ``make`` returns. A study that is not simulated goes on a second click."""

    def __init__(
        self, state: ExplorerState, label: str, description: str, make: Callable[[], Fit]
    ) -> None:
        super().__init__()
        self._state, self._make, self._runner = state, make, Runner()
        self._warned_of: object = None
        self._note = Note()
        self.button = button(label, self._clicked, description, align="start")

    def _clicked(self) -> None:
        study = self._state.inputs.study
        if TRUTH not in study.table and study is not self._warned_of:
            self._warned_of = study
            self._note.say(f"This closes {study.name}. Click again to go on.", tone="caution")
        else:
            self._note.clear()
            self._runner.submit(lambda _: self._make(), self._open, self._note.error)

    def _open(self, fit: Fit) -> None:
        self._state.change(**vars(fit.inputs), settings=fit.settings)
        self._state.view = self._state.param.view.default

    def __panel__(self) -> pn.Column:
        status = Status(self._runner.param.status)
        return stack(self.button, self._note, status)
