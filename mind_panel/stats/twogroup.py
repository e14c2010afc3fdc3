"""Densities of the two-group model, exactly and by fast look-up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from mind_panel.model import Component, Floats, Ints, TwoGroup
from mind_panel.stats.chunks import chunks, filled

STEP = 0.01
REACH = 12.0
KNOTS = np.linspace(-REACH, REACH, round(2 * REACH / STEP) + 1)
CENTRES = (KNOTS[:-1] + KNOTS[1:]) / 2
"""The z axis is cut into cells of width STEP, on which models are evaluated once."""
ZERO = CENTRES.size // 2
"""The cell that holds z = 0."""


def _log_density(parts: Sequence[Component], z: Floats) -> Floats:
    weight, mean, sd = np.array(parts).T[:, :, None]
    height = np.log(weight / weight.sum() / sd / np.sqrt(2 * np.pi))
    flat, out = z.ravel(), np.empty(z.size)
    for part in chunks(z.size):
        terms = height - 0.5 * ((flat[part] - mean) / sd) ** 2
        top = terms.max(axis=0)
        out[part] = top + np.log(np.exp(terms - top).sum(axis=0)) if len(parts) > 1 else top
    return out.reshape(z.shape)


def log_densities(model: TwoGroup, z: ArrayLike) -> tuple[Floats, Floats]:
    """Return log f₀(z) and log f₁(z). Each density integrates to 1."""
    z = np.asarray(z, dtype=float)
    return _log_density(model.null, z), _log_density(model.alt, z)


def log_ratio(model: TwoGroup, z: ArrayLike) -> Floats:
    """Return log f₁(z)/f₀(z), the study's term in equation 5 of Bukszár and van den Oord."""
    log_f0, log_f1 = log_densities(model, z)
    return log_f1 - log_f0


def tail_probabilities(model: TwoGroup, d: ArrayLike) -> tuple[Floats, Floats]:
    """Return P(|z| ≥ d) without and with an effect: the paper's 1 − F₀(d) and 1 − F₁(d)."""
    cut = np.asarray(d, dtype=float)[..., None]

    def tail(parts: Sequence[Component]) -> Floats:
        weight, mean, sd = np.array(parts).T
        return (ndtr((mean - cut) / sd) + ndtr((-mean - cut) / sd)) @ weight / weight.sum()

    return tail(model.null), tail(model.alt)


def expected_noise(model: TwoGroup) -> Floats:
    """Return the mean of z less its true shift, in each cell: −f′/f, by Tweedie's formula."""
    return -np.diff(_log_density([*model.null, *model.alt], KNOTS)) / STEP


def symmetric(model: TwoGroup) -> TwoGroup:
    """Return the model of z once its sign is lost."""

    def mirrored(parts: Sequence[Component]) -> list[Component]:
        return [(w / 2, sign * mean, sd) for w, mean, sd in parts for sign in (-1, 1)]

    return TwoGroup(null=mirrored(model.null), alt=mirrored(model.alt))


def with_share(model: TwoGroup, share: float) -> TwoGroup:
    """Return the same f₀ and f₁ with another π."""
    return TwoGroup(
        null=[(w * (1 - share) / (1 - model.share), mean, sd) for w, mean, sd in model.null],
        alt=[(w * share / model.share, mean, sd) for w, mean, sd in model.alt],
    )


def cells(z: Floats) -> Ints:
    """Return the interval of ``KNOTS`` that holds each z. The two end intervals are open."""
    out = np.empty(z.size, np.int16)
    for part in chunks(z.size):
        # Counted outwards from zero, so that z and −z fall in mirrored cells.
        steps = np.minimum(np.abs(z[part]) / STEP, ZERO - 1).astype(np.int16)
        out[part] = ZERO + steps - (z[part] < 0) * (2 * steps + 1)
    return out


def cell_counts(cell: Ints) -> Floats:
    """Count the markers in each cell."""
    counts = np.zeros(CENTRES.size)
    for part in chunks(cell.size):
        counts += np.bincount(cell[part], minlength=counts.size)
    return counts


def _rising_outwards(height: Floats) -> Floats:
    """Keep strong markers in order: past a narrow component, the ratio would fall again."""
    far, out = KNOTS > 3, height.copy()
    for side in (out, out[::-1]):
        side[far] = np.maximum.accumulate(side[far] - KNOTS[far] / 10) + KNOTS[far] / 10
    return out


@dataclass(frozen=True, eq=False)
class Statistics:
    """A study's z values, prepared so that a fitted model is evaluated by look-up."""

    z: Floats
    intervals: tuple[tuple[int, int], ...] = ()
    """The runs of cells, as (first, stop), within which a discrete test cannot tell z apart."""

    @cached_property
    def cell(self) -> Ints:
        return cells(self.z)

    def at(self, places: Ints) -> Statistics:
        """Return some of the statistics."""
        return Statistics(self.z[places], self.intervals)

    def pooled(self, log_density: Floats) -> Floats:
        """Average densities over each interval. The last axis has a value per cell."""
        out = log_density.copy()
        for first, stop in self.intervals:
            total = np.logaddexp.reduce(log_density[..., first:stop], axis=-1, keepdims=True)
            out[..., first:stop] = total - np.log(stop - first)
        return out

    def cell_log_densities(self, model: TwoGroup) -> Floats:
        """Return log f₀ and log f₁ in each cell."""
        return self.pooled(np.array(log_densities(model, CENTRES)))

    def log_ratio(self, model: TwoGroup) -> Floats:
        """Return `log_ratio` of every z, by `interpolated`."""
        return filled(np.empty(self.z.size), self.interpolated(model))

    def interpolated(self, model: TwoGroup) -> Callable[[slice], Floats]:
        """Return a function that gives `log_ratio` for a slice, from its values at the knots.

        An interval has one value throughout.
        For unit-variance components the curve is convex and straightens in the tails, so the
        error is below 0.001 within the knots, and extreme markers keep their order beyond them.
        """
        height = log_ratio(model, KNOTS)
        if any(sd < 1 for _, _, sd in model.alt):
            height = _rising_outwards(height)
        slope = np.diff(height) / STEP
        offset = height[:-1] - slope * KNOTS[:-1]
        if self.intervals:
            log_f0, log_f1 = self.cell_log_densities(model)
            for first, stop in self.intervals:
                slope[first:stop], offset[first:stop] = 0, log_f1[first] - log_f0[first]

        def of(part: slice) -> Floats:
            cell = self.cell[part].astype(np.intp)
            ratio = slope.take(cell)
            ratio *= self.z[part]
            ratio += offset.take(cell)
            return ratio

        return of
