"""Pipeline stage that turns the used EDSs into each marker's prior, and that into clTDR."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import expit, logit

from mind_panel.analysis.fitting.curves import Curve
from mind_panel.analysis.fitting.ltdr import Ltdr
from mind_panel.analysis.fitting.posterior import Posterior
from mind_panel.analysis.fitting.says import Sum, Tilts
from mind_panel.analysis.fitting.weights import FaintVotes, Term, fit_weights, unweighted
from mind_panel.model import Floats, TwoGroup
from mind_panel.stats import mind
from mind_panel.stats.blas import one_thread
from mind_panel.stats.chunks import filled, prepared
from mind_panel.stats.contributions import HIGHEST_PRIOR
from mind_panel.stats.effects import Likelihood
from mind_panel.stats.histogram import Histogram, Said
from mind_panel.stats.tally import FOLDS
from mind_panel.stats.tilt import Tilt
from mind_panel.stats.twogroup import with_share

CLEARLY = 2.0
"""A gain in log-likelihood that chance gives about once in forty."""


@dataclass(frozen=True, eq=False)
class Cltdr(Posterior):
    """clTDR, and each used EDS's part in it."""

    terms: dict[str, Term]
    """By the EDS's name."""
    baseline: Floats
    """The prior log-odds to which the terms add, by fold."""
    ceiling: float
    """The highest that their sum may go."""

    def prior_at(self, scores: dict[str, Floats]) -> Floats:
        """Return the prior of units outside the study, from their score in each EDS (or NaN)."""
        total = self.baseline.mean() + mind.combined_log_odds_ratio(
            term.shifts.mean(axis=0)[term.ranked.bins_of(scores[name])]
            for name, term in self.terms.items()
        )
        return expit(np.minimum(total, self.ceiling))


@one_thread()
def fit_cltdr(
    ltdr: Ltdr, curves: tuple[Curve, ...], faint: FaintVotes | None, weighted: bool
) -> Cltdr:
    """Combine the EDSs' votes (equation 4, with or without weights), then apply equation 5."""
    scaled, markers = ltdr.scaled, ltdr.scaled.markers
    for_prior, for_posterior = prepared(markers.rows.size), prepared(markers.rows.size)
    terms, offsets = unweighted(curves), np.zeros(FOLDS)
    if weighted:
        terms, offsets = fit_weights(ltdr, curves, faint)
    first, tilts = terms[0], Tilts(markers, terms)
    shifts = Sum((t.ranked, t.shifts + offsets[:, None] * (t is first)) for t in terms)
    prior = filled(for_prior(), shifts)

    model, likelihood, ceiling = ltdr.model, ltdr.likelihood, np.inf
    base = float(logit(ltdr.working_model.share))
    if likelihood is not None and weighted:
        said = Said(prior.__getitem__, shifts.span()), *tilts.said()
        histogram = Histogram.by_prior(ltdr.statistics, markers.fitted.stop, ltdr.sample, said)
        likelihood = replace(likelihood, histogram=histogram.with_missing(markers.missing))
        likelihood, odds, ceiling = _refitted(likelihood, ltdr.working_odds)
        model = likelihood.model(odds)
        log_ratio, base = ltdr.statistics.interpolated(model), float(logit(model.share))
    else:
        log_ratio = partial(_own_log_ratio, ltdr)

    highest = float(logit(max(HIGHEST_PRIOR, ltdr.model.share))) if weighted else np.inf
    tilt = Tilt.of(model, ltdr.statistics) if tilts.sized or tilts.directed else None

    def posterior(part: slice) -> Floats:
        own, ratio = np.minimum(prior[part], ceiling, out=prior[part]), log_ratio(part)
        own += base
        if tilt is not None:
            cell = ltdr.statistics.cell[part]
            before, after = tilt.factors(cell, tilts.size(part), tilts.direction(part))
            own += np.log(before)
            ratio += np.log(after / before)
        return mind.cltdr_log_odds(np.minimum(own, highest, out=own), ratio)

    log_odds = filled(for_posterior(), posterior)
    if likelihood is not None and weighted:
        model = _at_mean_prior(model, prior, ltdr)
    named = {term.ranked.mapped.eds.name: term for term in terms}
    limit = min(base + ceiling, highest)
    parts = named, base + offsets, limit
    direction = tilts.direction_of_rows if tilts.directed else None
    return Cltdr(scaled, model, prior, log_odds, likelihood, *parts, direction=direction)


def _own_log_ratio(ltdr: Ltdr, part: slice) -> Floats:
    return ltdr.log_odds[part] - ltdr.prior_log_odds[part]


def _refitted(likelihood: Likelihood, start: Floats) -> tuple[Likelihood, Floats, float]:
    """Fit f₁ again, and a ceiling on the shifts.

    A weak study can show few effects on its own, and many where its EDSs point. Correlated noise
    would not follow the EDSs, so weak effects are no longer doubted if they clearly do, or if an
    EDS foretells their signs.
    """
    odds = likelihood.maximise(start)
    if likelihood.background.any():
        trusting = likelihood.undoubted()
        own, signed = trusting.maximise(odds), likelihood.histogram.direction.any()
        if signed or trusting.absolute(own) > likelihood.absolute(odds) + CLEARLY:
            likelihood, odds = trusting, own
    ceiling = likelihood.best_ceiling(odds)
    if ceiling < likelihood.histogram.shift.max():
        likelihood = replace(likelihood, histogram=likelihood.histogram.capped(ceiling))
        odds = likelihood.maximise(odds)
    return likelihood, odds, ceiling


def _at_mean_prior(model: TwoGroup, prior: Floats, ltdr: Ltdr) -> TwoGroup:
    """Return the model with the markers' mean prior for its π."""
    mean = np.average(expit(prior[ltdr.sample.places]), weights=ltdr.sample.weight)
    return with_share(model, min(float(mean), 1 - 1e-9))
