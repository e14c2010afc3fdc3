"""The view "ℓTDR and clTDR": what did the EDSs change?"""

from dataclasses import dataclass
from typing import Any

import holoviews as hv
import panel as pn
import param

from mind_panel.analysis.selection.loci import has_loci
from mind_panel.analysis.summaries.contrast import Contrast, contrast
from mind_panel.analysis.summaries.units import as_loci
from mind_panel.analysis.summaries.wording import counted
from mind_panel.model import Progress
from mind_panel.plots.gains import Gain, Posteriors
from mind_panel.plots.genome_wide import Manhattan
from mind_panel.plots.style import chance
from mind_panel.ui.figure import Figure
from mind_panel.ui.linking import PickBar, linked_figure
from mind_panel.ui.parts import Folded, Html, beside, heading, stack, tag
from mind_panel.ui.runner import is_served
from mind_panel.ui.state import Snapshot
from mind_panel.ui.view import View
from mind_panel.ui.widgets import button, control

_POSTERIORS = "Each is the chance of an effect, or 1 − local FDR."
_GAIN = "What ranking by clTDR gains over ℓTDR, judged by clTDR."


@dataclass(frozen=True)
class _Drawn:
    words: str
    has_focus: bool
    manhattan: hv.Overlay
    posteriors: hv.Overlay | None
    gain: hv.Overlay | None


class IntegrationView(View):
    """The Manhattan plot, clTDR against ℓTDR, and the gain of clTDR for lists of every length."""

    measure: Any = param.Selector(
        objects={"p-value": "p", "ℓTDR": "ltdr", "clTDR": "cltdr"},
        label="Height",
        doc="What the height of a marker shows.",
    )
    against: Any = param.Selector(
        objects={"The study alone": "ltdr", "BH": "bh"},
        label="Against",
        doc="The list against which markers count as gained or lost. A list that no EDS "
        "has shaped is compared with BH.",
    )
    zoom: Any = param.Parameter(allow_refs=True, doc="The stretch of the genome zoomed to, if any.")
    lower = param.Boolean(True, doc="Whether to draw the two lower plots.")

    watches = ("selection", "picked", "focus")

    def build_controls(self) -> pn.Row:
        self._words = Html(align="center")
        self._why = button(
            "Why this one?",
            lambda: setattr(self.state, "view", "Markers"),
            "Open this marker's locus and evidence in the Markers view.",
            visible=False,
        )
        choices = control(self.param.measure, width=100), control(self.param.against, width=150)
        return beside(self._words, self._why, *choices)

    def build(self) -> pn.Column:
        self._charts = Manhattan(), Posteriors(), Gain()
        self.manhattan = linked_figure("manhattan", self._charts[0], self)
        self.posteriors = linked_figure("ltdr-cltdr", self._charts[1], self)
        self.gain = Figure("gain")
        self.zoom = self.manhattan.param.window
        self._lower = Folded(self._lower_parts, visible=False)
        if self.lower and is_served() and not pn.state.loaded:
            self.lower = False  # The page shows sooner if they follow it.
            pn.state.onload(lambda: setattr(self, "lower", True))
        return stack(self.manhattan, self._lower)

    def _lower_parts(self) -> tuple[PickBar, pn.Row]:
        return self.nest(PickBar), beside(
            stack(heading("Marker by marker", _POSTERIORS), self.posteriors),
            stack(heading("List by list", _GAIN), self.gain),
        )

    def compute(self, now: Snapshot, progress: Progress) -> _Drawn:
        fit, choices = now.fit, now.choices
        groups = contrast(now.selection, choices.against)
        marks: dict[str, Any] = {"picked": now.picked, "focus": now.focus}
        manhattan, posteriors, gain = self._charts
        below = posteriors.draw(fit, groups, **marks) if choices.lower else None
        gained = gain.draw(now.selection) if choices.lower else None
        # These come last, since the headline's thread is working them out meanwhile.
        loci = as_loci(now.selection) if has_loci(fit) else None
        above = manhattan.draw(
            fit, groups, measure=choices.measure, window=choices.zoom, loci=loci, **marks
        )
        return _Drawn(_describe(now, groups), now.focus is not None, above, below, gained)

    def present(self, result: _Drawn) -> None:
        self._words.object, self._why.visible = result.words, result.has_focus
        self.manhattan.object = result.manhattan
        self.posteriors.object = result.posteriors
        self.gain.object = result.gain
        self._lower.visible = result.gain is not None

    def withdraw(self) -> None:
        self._words.object, self._why.visible = "", False


def _describe(now: Snapshot, groups: Contrast) -> str:
    noun = ("locus", "loci") if now.selection.unit == "locus" else (now.fit.study.level,)
    gained = counted(len(groups.gained), *noun)
    title = f"{gained} gained and {len(groups.lost):,} lost against {groups.against}"
    hint = "Click a marker, drag to zoom, or pick with the box and lasso tools."
    if now.focus is not None:
        marker = now.fit.to_frame([now.focus]).iloc[0]
        hint = f"{marker['id']}: ℓTDR {chance(marker['ltdr'])}, clTDR {chance(marker['cltdr'])}."
    return tag("h3", title) + tag("p", hint, "hint")
