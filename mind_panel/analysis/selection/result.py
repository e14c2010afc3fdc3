"""A list of markers or of loci, with what it is expected to hold."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit

from mind_panel.analysis.fitting.fit import Fit
from mind_panel.analysis.selection.loci import candidate_loci
from mind_panel.model import Floats, InputError, Ints, Note
from mind_panel.settings import Settings
from mind_panel.settings.procedures import PROCEDURES, Procedure
from mind_panel.stats.selection.ranking import descending
lazy from mind_panel.analysis.output.export import export

BY_HAND = Note("No rule chose this list: α does not apply.", "by hand")


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """The markers, or the loci, that a rule picked from a fit."""

    fit: Fit
    settings: Settings
    """The fit's settings, with the procedure, α and other choices behind this list."""
    rows: Ints
    """Rows of the study, best first. A locus stands in the row of its lead marker."""
    name: str
    notes: tuple[str, ...] = ()
    """What the reader should know: why the list is empty, say, or which safeguard acted."""
    about: str = "association"
    """What makes a marker true: "association", or "cause" under the GWAS model of LD."""
    calibrated: bool = False
    """Whether studies drawn from the model set the rule. The guard can make that needless."""
    _p_empty: tuple[Callable[[], float], ...] = ()
    """The factors of `p_empty`; none for a list made from given rows."""

    @classmethod
    def from_rows(cls, fit: Fit, rows: ArrayLike, name: str = "picked by hand") -> Selection:
        """Return chosen rows of the study as a selection. It controls no error rate."""
        chosen = np.unique(np.asarray(rows))
        if chosen.size and (
            chosen.dtype.kind not in "iu" or chosen[0] < 0 or chosen[-1] >= len(fit)
        ):
            raise InputError(f"{name}: give row numbers from 0 to {len(fit) - 1:,}.")
        ordered = descending(fit.log_odds(fit.settings.on), chosen.astype(np.intp))
        settings = fit.settings
        if settings.unit != "marker":
            settings = settings.replace(unit="marker")
        return cls(fit, settings, ordered, name, (BY_HAND,), fit.about)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def by_rule(self) -> bool:
        """False for a list made from given rows."""
        return bool(self._p_empty)

    @property
    def unit(self) -> str:
        """What is listed: "marker" or "locus"."""
        return str(self.settings.unit)

    @property
    def procedure(self) -> Procedure:
        """The record of the settings' procedure."""
        return PROCEDURES[self.settings.procedure]

    @property
    def limit(self) -> str:
        """The procedure's setting in a few words, such as "α = 0.05"."""
        return self.fill(self.procedure.limit)

    def fill(self, text: str) -> str:
        """Put this list's settings into the braces of one of its procedure's texts."""
        values = self.settings.list_choices() | {"max_false": self.settings.most_false}
        return text.format(**values)

    @cached_property
    def log_odds(self) -> Floats:
        """The posterior log-odds that each listed marker, or locus, is true."""
        if self.unit == "locus":
            return candidate_loci(self.fit, self.settings).log_odds_of(self.rows)
        joint = self.about == "cause" or self.fit.about == "association"
        return self.fit.log_odds_at(self.rows, self.settings.on, joint=joint)

    @cached_property
    def expected_false(self) -> float:
        """The expected number on the list that are false."""
        return float(expit(-self.log_odds).sum())

    @property
    def expected_true(self) -> float:
        """The expected number on the list that are true."""
        return len(self) - self.expected_false

    @property
    def posterior_fdp(self) -> float:
        """The expected share of this list that is false; 0 for an empty list."""
        return self.expected_false / max(len(self), 1)

    @cached_property
    def p_empty(self) -> float:
        """The chance that the rule selects nothing in a new study drawn from the model.

        It is worked out on first use, and is NaN where no rule made the list.
        """
        return math.prod(factor() for factor in self._p_empty) if self.by_rule else math.nan

    def to_frame(self) -> pd.DataFrame:
        """Return the study's rows with ``ltdr``, ``prior``, ``cltdr`` and ``q``, best first.

        Those columns are about the marker. A list of loci adds each locus's ``probability``.
        """
        frame = self.fit.to_frame(self.rows)
        return frame.assign(probability=expit(self.log_odds)) if self.unit == "locus" else frame

    def export(self, path: str | Path, **options: Any) -> Any:
        """Write the list to a file, in the format that its suffix names."""
        return export(self, path, **options)

    def __repr__(self) -> str:
        units = "loci" if self.unit == "locus" else "markers"
        summary = (
            f"{self.name}: {len(self):,} {units}, about {self.expected_true:,.1f} expected true "
            f"(posterior FDP {self.posterior_fdp:.3f}; about {self.about})"
        )
        return "\n".join([summary, *(f"Note: {note}" for note in self.notes)])
