"""Concordance: how many effects two studies share beyond chance.

Let h be a marker's ℓTDR. With independent samples, the covariance of two studies' h is the excess
share of markers with an effect in both, times the rise of each h from no effect to an effect.
Shared samples correlate the noise by ρ, which adds Σₖ ρᵏ aₖ bₖ, where a and b are the Hermite
coefficients of each h in its noise (Mehler's formula). ρ comes from the markers that look null in
both studies, and the sum is taken off.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.polynomial.hermite_e import hermevander
from scipy.special import expit, factorial, logit, ndtr
from scipy.stats import norm

from mind_panel.analysis.fitting.fit import Fit, fit
from mind_panel.genome.matching import align
from mind_panel.model import Bools, Floats, InputError, Progress, Study
from mind_panel.stats.twogroup import Statistics, symmetric
from mind_panel.validate.result import ValidationResult

_ORDERS = np.arange(17)
_NOISE = np.linspace(-8, 8, 641)
LOOKS_NULL = 1.5
"""A marker with a smaller |z| in both studies is taken for noise, in measuring ρ."""
JACKKNIFE_GROUPS, FEWEST_GROUPS = 100, 5
"""LD blocks are dealt into this many groups for the error, which needs at least so many."""
FEWEST_SHARED = 200
"""With fewer markers in common, ρ cannot be measured."""
SAME_STUDY = 0.95
"""Noise that is correlated more than this is one study's."""
_RHO = np.linspace(0, 0.99, 100)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Concordance(ValidationResult):
    """Table ``pairs`` has a row per ordered pair. ``matrix`` has the bounds, a row per study."""


def concordance(
    studies: Iterable[Study | Fit], *, progress: Progress | None = None, **choices: Any
) -> Concordance:
    """Estimate, for each pair of studies, the paper's lower bound m·κ* on the effects they share.

    Effects that are shared are taken to be of the same size as those that are not. ``choices`` are
    inputs and settings for fitting each study.

    Returns
    -------
    Concordance
        For each ``study`` and ``other``: the ``markers`` in both; the study's ``effects`` among
        them; the ``bound`` with a 95% interval; that as a ``share`` of the effects; the ``p`` of no
        excess; the correlation ``rho`` of their noise; and the share of the common signal that has
        the ``same_direction``.
    """
    fits: dict[str, Fit] = {}
    for given in studies:
        if not isinstance(given, Study | Fit):
            raise InputError(f"A study is a {type(given).__name__}: pass each through read_study.")
        own = given if isinstance(given, Fit) else fit(given, progress=progress, **choices)
        name = own.study.name
        fits[f"{name} ({len(fits) + 1})" if name in fits else name] = own
    if len(fits) < 2:
        raise InputError("Concordance needs two studies or more.")
    sides = {name: _Side.of(own) for name, own in fits.items()}
    records = []
    for first, second in combinations(sides, 2):
        if progress:
            progress(f"Comparing {first} with {second}")
        for names, record in zip(
            ((first, second), (second, first)), _pair(sides[first], sides[second]), strict=True
        ):
            records.append(dict(zip(("study", "other"), names, strict=True)) | record)
    pairs = pd.DataFrame(records)
    matrix = pairs.pivot(index="study", columns="other", values="bound").loc[[*fits], [*fits]]
    top = pairs.loc[pairs["low"].idxmax()]
    summary = (
        f"{top.study} shares at least {top.bound:,.0f} of its {top.effects:,.0f} effects with "
        f"{top.other} (95% interval {top.low:,.0f} to {top.high:,.0f})"
        f"{', the most of any pair' if len(fits) > 2 else ''}."
    )
    notes = ("Shared samples are allowed for. Under LD the counts are of markers, not of loci.",)
    matrix = matrix.add_prefix("with ").rename_axis(columns=None).reset_index(names="study")
    return Concordance(summary=summary, tables={"pairs": pairs, "matrix": matrix}, notes=notes)


@dataclass(frozen=True, eq=False)
class _Side:
    """One study of a pair."""

    fit: Fit
    z: Floats
    """NaN where the marker is left out of the fit, as the MHC is."""
    h: Floats
    null: Floats
    rise: Floats
    """The Hermite coefficients of h without an effect, and what a positive effect adds to them."""

    @classmethod
    def of(cls, fitted: Fit) -> _Side:
        family, two_sided = fitted.families("ltdr", joint=False)[0], fitted.study.tail == "two"
        model = fitted.working_model
        model = symmetric(model) if two_sided else model

        def h(z: Floats) -> Floats:
            return expit(logit(model.share) + Statistics(z).log_ratio(model))

        basis = hermevander(_NOISE, _ORDERS[-1]) / np.sqrt(factorial(_ORDERS))
        basis *= (norm.pdf(_NOISE) * (_NOISE[1] - _NOISE[0]))[:, None]

        def coefficients(parts: Any) -> Floats:
            terms = [w * h((abs(m) if two_sided else m) + sd * _NOISE) for w, m, sd in parts]
            return np.sum(terms, axis=0) @ basis / sum(w for w, _, _ in parts)

        z, values = np.full((2, len(fitted)), np.nan)
        z[family.rows], values[family.rows] = family.z, h(family.z)
        null = coefficients(model.null)
        return cls(fitted, z, values, null, coefficients(model.alt) - null)

    def share(self, mean_h: Floats) -> Floats:
        """Return the share of markers with an effect that a mean of h implies."""
        return np.clip((mean_h - self.null[0]) / self.rise[0], 0, 0.99)

    def typical(self, mean_h: Floats) -> Floats:
        """Return the coefficients of h over all markers. Odd ones cancel where signs are mixed."""
        mixed = self.null + self.share(mean_h)[:, None] * self.rise
        return mixed * (_ORDERS % 2 == 0) if self.fit.study.tail == "two" else mixed

    @property
    def count_range(self) -> Floats:
        """The ends of the interval on the number of effects, as multiples of the estimate."""
        return np.minimum(np.array(self.fit.m1_interval) / max(self.fit.m1, 1), 10)


@cache
def _null_correlation(power: int) -> Floats:
    """Return the correlation of xᵖ and yᵖ at each of ``_RHO``, where both normals are small."""
    x = (np.arange(120) + 0.5) / 60 * LOOKS_NULL - LOOKS_NULL
    rho = _RHO[:, None, None]
    mass = np.exp(-(x[:, None] ** 2 - 2 * rho * np.outer(x, x) + x**2) / (2 * (1 - rho**2)))
    mass /= mass.sum(axis=(1, 2), keepdims=True)
    margin, value = mass.sum(axis=2), x**power
    mean = margin @ value
    return (mass @ value @ value - mean**2) / (margin @ value**2 - mean**2)


def _pair(a: _Side, b: _Side) -> list[dict[str, float]]:
    """Return the record of a with b, and of b with a. Errors are by a jackknife over LD blocks."""
    match = align(a.fit.index, b.fit.study)
    rows = np.flatnonzero((match.rows >= 0) & np.isfinite(a.z) & np.isfinite(b.z)[match.rows])
    names, m = f"{a.fit.study.name} and {b.fit.study.name}", rows.size
    if m < FEWEST_SHARED:
        raise InputError(
            f"{names} share {m:,} markers, and {FEWEST_SHARED} are needed. Check their ids."
        )
    theirs, flip = match.rows[rows], match.flip[rows]
    signed = a.fit.study.signed and b.fit.study.signed and np.mean(flip != 0) > 0.5
    z, w, g, h = a.z[rows], b.z[theirs] * (flip if signed else 1), a.h[rows], b.h[theirs]
    power = 1 if signed else 2
    plain = (np.abs(z) < LOOKS_NULL) & (np.abs(w) < LOOKS_NULL) & ((flip != 0) | (not signed))
    x, y = plain * z**power, plain * w**power

    linked = a.fit.index.by_place.rows.size
    unit = a.fit.block[rows] if linked else a.fit.index.hashes[rows]
    group = pd.factorize(unit % JACKKNIFE_GROUPS, sort=True)[0]
    if group.max() + 1 < FEWEST_GROUPS:
        raise InputError(f"{names} share too few LD blocks to compare.")

    def sums(values: Floats | Bools | None) -> Floats:
        """Return the sum over all groups, then without each in turn."""
        parts = np.bincount(group, values)
        return np.append(parts.sum(), parts.sum() - parts)

    n, few = sums(None), sums(plain).clip(min=1)
    mx, my = sums(x) / few, sums(y) / few
    spread = np.sqrt((sums(x * x) / few - mx**2) * (sums(y * y) / few - my**2))
    seen = (sums(x * y) / few - mx * my) / np.maximum(spread, 1e-12)
    rho = np.interp(np.abs(seen) if signed else seen, _null_correlation(power), _RHO)
    rho *= np.sign(seen) if signed else 1
    if abs(rho[0]) > SAME_STUDY:
        raise InputError(f"{names} are the same study (correlation {rho[0]:.2f}). Give it once.")

    both = (g * h) ** 2
    agreement = both @ np.sign(z * w) / max(both[w != 0].sum(), 1e-300) if signed else 1.0
    powers = rho[:, None] ** _ORDERS
    mean_g, mean_h = sums(g) / n, sums(h) / n
    noise = (powers * a.typical(mean_g) * b.typical(mean_h))[:, 1:].sum(axis=1)
    rise = powers @ (a.rise * b.rise * np.where(_ORDERS % 2, agreement, 1))
    excess = (sums(g * h) / n - mean_g * mean_h - noise) / rise
    error = np.sqrt((excess.size - 2) * excess[1:].var()) + 1e-12

    # The excess scales with each study's number of effects, which is itself uncertain.
    scale = np.hypot(a.count_range - 1, b.count_range - 1) * max(excess[0], 0)
    ends = excess[0] + np.array([-1, 1]) * np.hypot(2 * error, scale)
    shares = a.share(mean_g)[0], b.share(mean_h)[0]
    ceiling = min(side.fit.m1_interval[1] / int(np.isfinite(side.z).sum()) for side in (a, b))
    ceiling = max(ceiling, min(shares[0] * a.count_range[1], shares[1] * b.count_range[1], 1))
    records = []
    for own, other in (shares, shares[::-1]):
        most = min(own, other) * (1 - max(own, other))
        bound = m * np.clip(excess[0], 0, most) / (1 - other)
        limits = most * min(a.count_range[0], b.count_range[0]), max(most, ceiling * (1 - other))
        low, high = m * np.clip(ends, 0, limits) / (1 - other)
        records.append(
            {
                "markers": m,
                "effects": m * own,
                "bound": bound,
                "low": low,
                "high": high,
                "share": bound / (m * own) if own else np.nan,
                "p": float(ndtr(-excess[0] / error)),
                "rho": rho[0],
                "same_direction": (1 + agreement) / 2 if signed else np.nan,
            }
        )
    return records
