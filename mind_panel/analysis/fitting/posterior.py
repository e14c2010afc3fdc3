"""What ℓTDR and clTDR have in common."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mind_panel.analysis.fitting.family import Family
from mind_panel.analysis.fitting.null_scale import Scaled
from mind_panel.model import Floats, Ints, Singles, TwoGroup
from mind_panel.stats import effects

BOOTSTRAPS = 40
"""Enough for the model's part in the standard error of a count, to about a tenth."""


@dataclass(frozen=True, eq=False)
class Posterior:
    """Prior and posterior log-odds per marker, and the model that links them."""

    scaled: Scaled
    model: TwoGroup
    prior_log_odds: Floats
    log_odds: Floats
    likelihood: effects.Likelihood | None
    """What the model was fitted to; None where the user supplied it."""
    direction: Callable[[Ints], Singles] | None = field(default=None, kw_only=True)
    """Gives the log-odds that the effects of some study rows are positive, where the EDSs say."""

    def __post_init__(self) -> None:
        self.prior_log_odds.flags.writeable = self.log_odds.flags.writeable = False

    @cached_property
    def alternatives(self) -> tuple[TwoGroup, ...]:
        """The fitted model, then its bootstrap replicates. Empty for a supplied model."""
        if (likelihood := self.likelihood) is None:
            return ()
        best, rng = likelihood.maximise(), np.random.default_rng(0)
        replicates = [likelihood.resampled(rng).maximise(best) for _ in range(BOOTSTRAPS)]
        return tuple(likelihood.model(odds) for odds in (best, *replicates))

    @cached_property
    def log_odds_by_row(self) -> Floats:
        return self.scaled.markers.spread(self.log_odds, -np.inf)

    @cached_property
    def families(self) -> tuple[Family, ...]:
        scaled, markers = self.scaled, self.scaled.markers
        # Tests that the table left out count in BH's number, and void the test of the global null.
        neglog10p, diffuse_p = scaled.neglog10p, scaled.diffuse_p
        if markers.missing:
            more = np.log10(1 + markers.missing / markers.rows.size)
            neglog10p, diffuse_p = np.maximum(neglog10p - more, 0), 1.0
        parts = {"study": markers.fitted, "MHC": slice(markers.fitted.stop, markers.rows.size)}
        return tuple(
            Family(
                name=name,
                rows=markers.rows[part],
                z=scaled.z[part],
                neglog10p=neglog10p[part],
                prior_log_odds=self.prior_log_odds[part],
                log_odds=self.log_odds[part],
                model=self.model,
                tail=markers.study.tail,
                known=self.likelihood is None,
                block=None if markers.ld_block is None else markers.ld_block[part],
                design_effect=scaled.design_effect,
                diffuse_p=diffuse_p if name == "study" else 1.0,
                direction=self.direction,
            )
            for name, part in parts.items()
            if part.stop > part.start
        )
