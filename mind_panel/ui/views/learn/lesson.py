"""What a lesson is: a question, a few controls, and an experiment with a known truth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import holoviews as hv
import numpy as np
import pandas as pd
import param

import mind_panel as mp
from mind_panel.model import TRUTH, Bools, Floats, Ints
from mind_panel.plots.layers import dots, line
from mind_panel.simulate import Design, Simulation

Curve = tuple[Ints, Floats]
REAL = "real"
"""Columns of a lesson's table that start with this word are hidden with the truth."""


@dataclass(frozen=True)
class Outcome:
    """What one run of a lesson found."""

    finding: str
    revealed: str
    """What the truth adds to the finding."""
    table: pd.DataFrame
    figures: Sequence[hv.Overlay]
    """One for each of the lesson's ``pictures``."""


def borrowed(declared: param.Parameter, default: Any, **changes: Any) -> Any:
    """Return a setting of the simulator or the analysis as a control, held to its usual range."""
    kept: dict[str, Any] = {"label": declared.label, "doc": declared.doc}
    if isinstance(declared, param.Number):
        kept |= {"bounds": declared.get_soft_bounds(), "step": declared.step}
    elif isinstance(declared, param.Selector):
        kept |= {"objects": list(declared.objects)}
    return type(declared)(default=default, **kept | changes)


class Lesson(param.Parameterized):
    """A lesson. Its parameters are its controls, and they alone decide what `run` gives."""

    seed = borrowed(Design.param.seed, 1, bounds=(0, 10**9))
    truth = param.Boolean(
        True, label="Show the truth", doc="Which markers have an effect: no real study knows."
    )

    title: ClassVar[str]
    question: ClassVar[str]
    text: ClassVar[str]
    pictures: ClassVar[Mapping[str, str]]
    """The title of each figure, and how to read it."""

    @classmethod
    def controls(cls) -> list[str]:
        """Return the names of the lesson's own controls."""
        return [key for key in cls.param if key not in Lesson.param]

    def values(self) -> dict[str, Any]:
        """Return the value of every control, then the seed and whether the truth shows."""
        return {key: getattr(self, key) for key in [*self.controls(), "seed", "truth"]}

    def copy(self) -> Self:
        """Return the lesson as it is now, for a thread to run while the controls move on."""
        return type(self)(**self.values())

    def take(self, values: Mapping[str, Any]) -> None:
        """Set several controls at once."""
        self.param.update(dict(values))

    def run(self) -> Outcome:
        """Simulate and analyse."""
        raise NotImplementedError

    def fit(self, simulation: Simulation, **settings: Any) -> mp.Fit:
        """Fit a simulation, leaving out its truth while that is hidden."""
        study = simulation.study
        if not self.truth:
            study = replace(study, table=study.table.drop(columns=TRUTH))
        return mp.fit(study, simulation.eds, genes=simulation.genes, **settings)

    def true_line(self, x: Any, y: Any, colour: str, label: str) -> hv.Curve:
        """Return a dotted line that is empty while the truth is hidden."""
        x, y = (x, y) if self.truth else ((), ())
        return line(x, y, colour, label, "dotted", 2.5)

    def true_dots(self, x: Any, y: Any, colour: str, label: str) -> hv.Points:
        """Return points that are empty while the truth is hidden."""
        x, y = (x, y) if self.truth else ((), ())
        return dots(x, y, colour, label, alpha=0.6)


def scored(lists: Mapping[str, mp.Selection], truth: Bools) -> pd.DataFrame:
    """Return a row per list: its length, the false share that it expects, and the real one."""
    return pd.DataFrame(
        {
            "list": name,
            "markers": len(picked),
            "expected false share": picked.posterior_fdp,
            "real false share": (~truth[picked.rows]).sum() / max(1, len(picked)),
            "really true": truth[picked.rows].sum(),
        }
        for name, picked in lists.items()
    )


def false_shares(fit: mp.Fit, truth: Bools, count: int) -> tuple[Curve, Curve]:
    """Return the expected and the real false share of the best n markers, for n up to ``count``."""
    rows = mp.select(fit, "top", n=count).rows
    n = np.unique(np.linspace(1, len(rows), 150).astype(np.int32))
    expected = np.cumsum(1 - fit.cltdr[rows])[n - 1] / n
    real = np.cumsum(~truth[rows])[n - 1] / n
    return (n, expected), (n, real)
