"""The controls that are always at hand: the rule, the EDS switches and the other settings."""

import asyncio
from pathlib import Path

import panel as pn
import param

from mind_panel.analysis.selection.loci import has_loci
from mind_panel.analysis.summaries.compare import offered
from mind_panel.settings.procedures import PROCEDURES
from mind_panel.settings.smoothers import SMOOTHERS
from mind_panel.ui.live import KEYS
from mind_panel.ui.parts import Folded, error_note, heading, stack
from mind_panel.ui.state import SETTING
from mind_panel.ui.switches import EdsSwitches
from mind_panel.ui.transfer import DownloadButton
from mind_panel.ui.view import View
from mind_panel.ui.widgets import LOOK, control, options

_LIMITS = ("alpha", "n", "gamma", "max_false")
"""The settings that only some procedures read."""
_RULE = ("procedure", *_LIMITS, "unit", "on")
_SHAPES = tuple(
    dict.fromkeys(key for one in SMOOTHERS.values() for key in one.reads if key not in one.by_hand)
)
"""The settings that only some smoothers read."""
_CURVE = ("smoother", *_SHAPES)
_PER_EDS = ("use", "kappa", "psi", "samples")
"""The settings that the EDSs and Smoother views offer for each EDS."""
_RARE = tuple(key for key in KEYS if key not in (*_RULE, *_CURVE, *_PER_EDS))
_IN_SIGHT = {"position": "sticky", "top": "0", "z-index": "1", "background": "white"}
"""Keeps a refusal on the screen when its setting lies far down the side bar."""


class Controls(View):
    """The procedure, α, a switch per EDS, and every other setting folded away."""

    more = param.Boolean(
        False, precedence=-1, label="More settings", doc="Whether the rarer settings are unfolded."
    )

    watches = ()

    def build(self) -> pn.Column:
        state = self.state
        self._widgets = {
            key: control(state.param[key], visible=key not in (*_LIMITS, *_SHAPES))
            for key in (*_RULE, *_CURVE)
        }
        state.param.watch(self._show_what_applies, ["settings", "evidence"])
        self._show_what_applies()
        return stack(
            heading("Selection"),
            *(self._widgets[key] for key in _RULE),
            error_note(state, SETTING, styles=_IN_SIGHT),
            DownloadButton(
                "Download the list",
                self._write_list,
                lambda message: state.complain(message, SETTING),
                description="Save the list as TSV. The Export view has other formats.",
                primary=True,
                sizing_mode="stretch_width",
            ),
            heading("Existing data sets"),
            self.nest(EdsSwitches),
            *(self._widgets[key] for key in _CURVE),
            pn.widgets.Toggle.from_param(self.param.more, **{**LOOK, "margin": (10, 10, 4, 10)}),
            Folded(lambda: [control(state.param[key]) for key in _RARE], visible=self.param.more),
        )

    async def _write_list(self, folder: Path) -> Path:
        selection, path = await self.state.settled(), folder / "selected.tsv"
        await asyncio.to_thread(selection.export, path)
        return path

    def _show_what_applies(self, *_: object) -> None:
        state, widgets = self.state, self._widgets
        procedure = PROCEDURES[state.settings.procedure]
        for key in _LIMITS:
            widgets[key].visible = key in procedure.reads
        widgets["unit"].visible = has_loci(state.evidence)
        widgets["on"].visible = not procedure.by_p
        for key in _SHAPES:
            widgets[key].visible = key in SMOOTHERS[state.settings.smoother].reads
        names = dict.fromkeys([*offered(state.evidence), state.settings.procedure])
        widgets["procedure"].param.update(options=options(names), value=state.procedure)
