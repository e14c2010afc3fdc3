"""The view "Smoother": do I believe this curve?"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import panel as pn
import param
from param.parameterized import Event

from mind_panel.analysis.fitting.fit import Fit
from mind_panel.model import Progress
from mind_panel.plots import priors
from mind_panel.settings import Settings
from mind_panel.settings.smoothers import SMOOTHERS
from mind_panel.ui.figure import Figure
from mind_panel.ui.parts import Html, Note, beside, error_note, heading, stack, tag
from mind_panel.ui.runner import Runner
from mind_panel.ui.state import SETTING, Snapshot
from mind_panel.ui.view import View
from mind_panel.ui.widgets import LOOK, button, control, place

_THRESHOLDS = 5
"""How many evenly spaced thresholds the range slider sets."""
_SHAPING = ("smoother", *dict.fromkeys(key for one in SMOOTHERS.values() for key in one.reads))
"""An EDS's settings that shape its curve."""
_FITTED = SMOOTHERS["paper"].by_hand
"""Those that are fitted unless they are set."""
_PSIS = np.geomspace(0.1, 8, 40).round(2)
"""The values of Ψ among which a dragged curve is sought."""
_PICTURES = {
    "contribution": (
        "Cumulative contribution",
        "The smooth curve should stay in the band. Drag the purple point to move its top.",
    ),
    "prior": ("Prior by rank", "The curve's slope sets the chance of an effect."),
    "levels": ("The order learned", "Each marker's rank is learned without its own fold."),
    "size": ("Size of the effects", "This EDS also says how large an effect is likely to be."),
    "direction": ("Direction", "Below one half, the two traits are opposed."),
    "shuffles": (
        "Against shuffled copies",
        "The paper's test counts p ≤ 0.01 only. The verdict rests on a sharper one.",
    ),
}


@dataclass(frozen=True)
class _Curve:
    names: list[str]
    eds: Any
    """The row of ``eds_frame``."""
    figures: dict[str, Any]


class SmootherView(View):
    """One EDS's rough and smooth contribution and its prior, with the curve to drag."""

    eds: Any = param.Selector(
        check_on_set=False,
        label="EDS",
        doc="The EDS whose curve is shown; by default the weightiest.",
    )
    shuffles = param.Boolean(
        False, label="Show shuffled copies", doc="Add the permutation test of the MIND paper."
    )

    watches = ("evidence",)

    def build(self) -> pn.Column:
        self._name, self._showing = "", False
        self._searcher, self._note, self._fitted = Runner(), Note(), Html()
        self._own = beside()
        self._controls: dict[Any, dict[str, Any]] = {}
        self.figures = {name: Figure(name) for name in _PICTURES}
        self.figures["contribution"].param.watch(self._dragged, "dragged", onlychanged=False)
        self._pictures = {
            name: pn.Column(heading(*words), self.figures[name], styles={"flex": "1 1 45%"})
            for name, words in _PICTURES.items()
        }
        self.sliders = {key: self._slider(key) for key in _FITTED}
        self.cuts = pn.widgets.RangeSlider(
            label=f"Spread {_THRESHOLDS} thresholds over |z|", start=0.5, end=6, step=0.1,
            value=(1.5, 3.5), **LOOK,
        )  # fmt: skip
        self.cuts.param.watch(self._cut, "value")
        self.back = button(
            "Back to the fit",
            self._undo,
            "Forget the kind of curve, its shape and the thresholds as set by hand.",
        )
        self._body = stack(
            beside(control(self.param.eds), control(self.param.shuffles, align="end"), self.back),
            self._own,
            beside(*self.sliders.values()),
            self._fitted,
            error_note(self.state, self),
            error_note(self.state, SETTING),
            pn.FlexBox(*self._pictures.values(), sizing_mode="stretch_width"),
            beside(control(self.state.param.thresholds, placeholder="automatic"), self.cuts),
        )
        return stack(self._note, self._body)

    def compute(self, now: Snapshot, progress: Progress) -> _Curve | None:
        fit = now.evidence
        frame = fit.eds_frame().set_index("name")
        frame = frame[frame["covered"] > 0]
        if frame.empty:
            return None
        name = now.choices.eds if now.choices.eds in frame.index else frame["weight"].idxmax()
        eds = frame.loc[name]
        figures = {
            "contribution": priors.contribution(fit, name, handle=True),
            "prior": priors.prior_by_rank(fit, name),
            "levels": priors.levels(fit, name) if priors.has_levels(fit, name) else None,
            "size": priors.size_by_rank(fit, name) if eds["size"] else None,
            "direction": priors.agreement(fit, name) if eds["direction"] else None,
            "shuffles": priors.permutations(fit, name) if now.choices.shuffles else None,
        }
        return _Curve(frame.index.tolist(), eds, figures)

    def present(self, result: _Curve | None) -> None:
        self._body.visible = result is not None
        if result is None:
            self._note.say("There is no curve yet: add an EDS that covers the study, under Data.")
            return
        eds = result.eds
        self._name = eds.name
        if self.param.eds.objects != result.names:
            self.param.eds.objects = result.names
        self.eds = eds.name
        self._note.say("" if eds["used"] else f"{eds.name} is not in use. {eds['reason']}")
        for name, figure in result.figures.items():
            self.figures[name].object, self._pictures[name].visible = figure, figure is not None
        self._show_settings(eds)

    def _show_settings(self, eds: Any) -> None:
        live = self.state.eds[eds.name]
        self._controls = {live: self._controls.get(live) or _controls(live)}
        controls, smoother = self._controls[live], SMOOTHERS[live.smoother]
        if self._own.objects != list(controls.values()):
            self._own.objects = list(controls.values())
        for key, widget in controls.items():
            widget.visible = key == "smoother" or key in smoother.reads
        self._fitted.object = tag("p", smoother.help, "hint")
        self._showing = True
        for key, slider in self.sliders.items():
            value = (
                float(np.nan_to_num(eds[key])) if getattr(live, key) is None else getattr(live, key)
            )
            end, step = slider.end, slider.step
            if key == "kappa" and (live.kappa is None or value > end):
                end = min(1.0, float(f"{max(3 * value, 1e-4):.1g}"))
                step = end / 100
            place(slider, value, slider.start, end, step)
            slider.visible = key in smoother.reads
        if thresholds := self.state.settings.thresholds:
            self.cuts.value = thresholds[0], thresholds[-1]
        self._showing = False
        self.back.disabled = not thresholds and all(
            getattr(live, key) == Settings.param[key].default for key in _SHAPING
        )

    def _slider(self, key: str) -> pn.widgets.FloatSlider:
        """Return the slider of a setting that stands at the fitted value until it is moved."""
        declared = Settings.param[key]
        start, end = declared.bounds
        slider = pn.widgets.FloatSlider(
            label=f"{declared.label} in force", start=start, end=end, step=declared.step or 0.01,
            format="0.00[000]", **LOOK,
        )  # fmt: skip
        slider.param.watch(partial(self._slid, key), "value")
        return slider

    def _slid(self, key: str, event: Event) -> None:
        if not self._showing:
            self.state.change(self, eds={self._name: {key: float(f"{event.new:.3g}")}})

    def _cut(self, event: Event) -> None:
        if not self._showing:
            spread = np.unique(np.linspace(event.new[0], event.new[1], _THRESHOLDS).round(2))
            self.state.change(self, thresholds=spread)

    def _dragged(self, event: Event) -> None:
        fit, name = self.state.evidence, self._name

        def found(shape: dict[str, float]) -> None:
            self.state.change(self, eds={name: {"smoother": "paper", **shape}})
            self.refresh()  # The handle returns to the curve even if the curve cannot follow it.

        self._searcher.submit(
            lambda _: shape_with_top(fit, name, *event.new), found, self._note.error
        )

    def _undo(self) -> None:
        self._searcher.cancel()
        defaults = {key: Settings.param[key].default for key in _SHAPING}
        self.state.change(self, eds={self._name: defaults}, thresholds=())


def _controls(live: Any) -> dict[str, Any]:
    fitted: dict[str, Any] = {"placeholder": "fitted"}
    return {key: control(live.param[key], **fitted if key in _FITTED else {}) for key in _SHAPING}


def shape_with_top(fit: Fit, name: str, rank: float, height: float) -> dict[str, float]:
    """Return the κ* and Ψ that bring the top of the paper's curve nearest to a point."""
    curve = fit.curve(name)
    ranks, scale = curve["rank"].to_numpy(), max(curve["high"].max(), height, 1e-9)

    def nearest(psi: float) -> tuple[float, float, float]:
        kappa = min(1.0, max(height, 0) / ranks[-1])
        # The curve is proportional to κ*, until a change in κ* changes the fitted m̃₁ too.
        for _ in range(3):
            tallest = fit.paper_curve(name, kappa=kappa, psi=psi).max()
            kappa = float(f"{min(1, kappa * height / tallest):.3g}") if tallest > 0 else 0.0
        smooth = fit.paper_curve(name, kappa=kappa, psi=psi)
        across, up = (ranks[smooth.argmax()] - rank) / ranks[-1], (smooth.max() - height) / scale
        return float(np.hypot(across, up)), kappa, float(psi)

    _, kappa, psi = min(map(nearest, _PSIS))
    return {"kappa": kappa, "psi": psi}
