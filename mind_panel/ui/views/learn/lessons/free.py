"""Free play: every choice of the simulator."""

from collections.abc import Mapping
from typing import Any, ClassVar

import mind_panel as mp
from mind_panel import plots
from mind_panel.simulate import Design, Simulation, draw
from mind_panel.ui.views.learn.lesson import Lesson, Outcome, borrowed, scored

MOST_MARKERS = 100_000
"""Keeps a shared server quick. `mind-panel simulate` and `draw` make larger studies."""
_RANGES = {"markers": {"bounds": (1_000, MOST_MARKERS), "step": 1_000}}


class FreePlay(Lesson):
    title = "Free play"
    question = "What if?"
    text = (
        "Design a study, and see what the default analysis makes of it. Choosing a kind sets the "
        "other controls to suit it. Open the study in the explorer to change the analysis too. "
        "The table has three lists: Benjamini and Hochberg's (BH), from p-values; one from the "
        "local true discovery rate (ℓTDR), the probability of an effect by the study alone; and "
        "one from the compound ℓTDR (clTDR), which adds the existing data sets (EDSs). LD is "
        "linkage disequilibrium: the correlation of nearby markers."
    )
    pictures: ClassVar = {
        "The study": "Its z values, and the fitted groups.",
        "The lists": "The higher curve finds more for a budget.",
    }

    kind: str
    alpha = borrowed(mp.Settings.param.alpha, 0.05)

    @classmethod
    def controls(cls) -> list[str]:
        return [*_CHOICES, "alpha"]

    def __init__(self, **values: Any) -> None:
        super().__init__(**_suited(values.get("kind", Design.kind)) | values)
        self.param.watch(lambda _: self.param.update(_suited(self.kind)), "kind")

    def take(self, values: Mapping[str, Any]) -> None:
        self.kind = values.get("kind", self.kind)  # first, as it resets the others
        super().take(values)

    def _draw(self) -> Simulation:
        return draw(seed=self.seed, **{key: getattr(self, key) for key in _CHOICES})

    def analysis(self) -> mp.Fit:
        """Return the fit, for the explorer to open."""
        return self.fit(self._draw(), alpha=self.alpha)

    def run(self) -> Outcome:
        simulation = self._draw()
        fit = self.fit(simulation, alpha=self.alpha)
        picked = mp.select(fit)
        others = {"BH": mp.select(fit, "bh"), "ℓTDR": mp.select(fit, on="ltdr")}
        return Outcome(
            f"clTDR selects {len(picked):,} markers. EDSs used: {', '.join(fit.used) or 'none'}.",
            f"Of the {simulation.truth.sum():,} effects it finds "
            f"{simulation.truth[picked.rows].sum():,}.",
            scored(others | {"clTDR": picked}, simulation.truth),
            [plots.histogram(fit), plots.cumulative(picked)],
        )


def _suited(kind: str) -> dict[str, Any]:
    """Return the simulator's choices for one kind of study."""
    design = Design(kind=kind).to_dict()
    design["markers"] = min(design["markers"], MOST_MARKERS)
    return {key: design[key] for key in _CHOICES}


_CHOICES = [key for key in Design.param if key not in Lesson.param]
for _key in _CHOICES:
    _declared = Design.param[_key]
    FreePlay.param.add_parameter(
        _key, borrowed(_declared, _declared.default, **_RANGES.get(_key, {}))
    )
