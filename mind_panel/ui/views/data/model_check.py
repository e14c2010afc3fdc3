"""The study against its fitted model."""

from typing import Any

import panel as pn

import mind_panel as mp
from mind_panel import plots
from mind_panel.analysis.fitting.fit import Fit
from mind_panel.analysis.fitting.remarks import HIGH_INFLATION
from mind_panel.model import Progress
from mind_panel.ui.figure import Figure
from mind_panel.ui.parts import Html, Note, beside, heading, stack, tag
from mind_panel.ui.state import Snapshot
from mind_panel.ui.view import View


class ModelCheck(View):
    """The QQ plot, the fitted densities and the fit's notes."""

    watches = ("evidence",)

    def build(self) -> pn.Column:
        self._summary, self._notes = Html(), Note()
        self._qq, self._histogram = Figure("qq"), Figure("histogram")
        return stack(self._summary, self._notes, beside(self._qq, self._histogram))

    def compute(self, now: Snapshot, progress: Progress) -> tuple[Fit, Any, Any]:
        return now.evidence, plots.qq(now.evidence), plots.histogram(now.evidence)

    def present(self, result: tuple[Fit, Any, Any]) -> None:
        fit, self._qq.object, self._histogram.object = result
        low, high = fit.m1_interval
        hint = (
            f"λ = {fit.inflation:.2f}. About {fit.m1:,.0f} {fit.study.level}s have an effect "
            f"({low:,.0f} to {high:,.0f}). Effects bend the QQ plot up at its right end; "
            "confounding lifts all of it."
        )
        self._summary.object = tag("h3", "Does the model fit the study?") + tag("p", hint, "hint")
        self._notes.say(*fit.notes)


class InflationCheck(View):
    """For an inflated study, the list's size as more of λ is put down to confounding."""

    def build(self) -> pn.Column:
        hint = "The further right, the more of λ is put down to confounding and not to effects."
        self._curve = Figure("intercept")
        title = heading("How much of the list rests on λ being real?", hint)
        self._section = stack(title, self._curve, visible=False)
        return stack(self._section)

    def compute(self, now: Snapshot, progress: Progress) -> Any:
        if now.fit.inflation <= HIGH_INFLATION:
            return None
        return plots.intercept(mp.intercept_curve(now.fit, progress=progress))

    def present(self, result: Any) -> None:
        self._curve.object, self._section.visible = result, result is not None
