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
        self._chart = Manhattan()
        self.manhattan = linked_figure("manhattan", self._chart, self)
        self.zoom = self.manhattan.param.window
        loading = is_served() and not pn.state.loaded
        lower = Folded(self._lower_parts, visible=not loading)
        if loading:  # The page shows sooner if the lower plots follow it.
            pn.state.onload(lambda: setattr(lower, "visible", True))
        return stack(self.manhattan, lower)

    def _lower_parts(self) -> tuple[View, View]:
        return self.nest(PickBar), self.nest(_Gains, against=self.param.against)

    def compute(self, now: Snapshot, progress: Progress) -> _Drawn:
        fit, choices = now.fit, now.choices
        groups = contrast(now.selection, choices.against)
        manhattan = self._chart.draw(
            fit,
            groups,
            measure=choices.measure,
            window=choices.zoom,
            picked=now.picked,
            focus=now.focus,
            loci=as_loci(now.selection) if has_loci(fit) else None,
        )
        return _Drawn(_describe(now, groups), now.focus is not None, manhattan)

    def present(self, result: _Drawn) -> None:
        self._words.object, self._why.visible = result.words, result.has_focus
        self.manhattan.object = result.manhattan

    def withdraw(self) -> None:
        self._words.object, self._why.visible = "", False


class _Gains(View):
    """The two lower plots. They need no loci, so the browser draws them while those are found."""

    against = param.String(allow_refs=True)

    watches = IntegrationView.watches

    def build(self) -> pn.Row:
        self._charts = Posteriors(), Gain()
        self._figures = linked_figure("ltdr-cltdr", self._charts[0], self), Figure("gain")
        return beside(
            stack(heading("Marker by marker", _POSTERIORS), self._figures[0]),
            stack(heading("List by list", _GAIN), self._figures[1]),
        )

    def compute(self, now: Snapshot, progress: Progress) -> tuple[hv.Overlay, hv.Overlay]:
        (posteriors, gain), groups = self._charts, contrast(now.selection, now.choices.against)
        marks: dict[str, Any] = {"picked": now.picked, "focus": now.focus}
        return posteriors.draw(now.fit, groups, **marks), gain.draw(now.selection)

    def present(self, result: tuple[hv.Overlay, hv.Overlay]) -> None:
        for figure, drawn in zip(self._figures, result, strict=True):
            figure.object = drawn


def _describe(now: Snapshot, groups: Contrast) -> str:
    noun = ("locus", "loci") if now.selection.unit == "locus" else (now.fit.study.level,)
    gained = counted(len(groups.gained), *noun)
    title = f"{gained} gained and {len(groups.lost):,} lost against {groups.against}"
    hint = "Click a marker, drag to zoom, or pick with the box and lasso tools."
    if now.focus is not None:
        marker = now.fit.to_frame([now.focus]).iloc[0]
        hint = f"{marker['id']}: ℓTDR {chance(marker['ltdr'])}, clTDR {chance(marker['cltdr'])}."
    return tag("h3", title) + tag("p", hint, "hint")
