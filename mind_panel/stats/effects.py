"""Fit the two-group model: f₀ = N(0, 1), and f₁ a mixture of N(μ, 1) over a grid of μ."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from scipy.optimize import brentq, minimize_scalar, nnls
from scipy.special import ndtr, ndtri

from mind_panel.model import Floats, Ints, TwoGroup
from mind_panel.stats.chunks import chunks
from mind_panel.stats.histogram import Histogram
from mind_panel.stats.tilt import multipliers
from mind_panel.stats.twogroup import CENTRES, Statistics, cell_counts

Shape = Literal["symmetric", "signed", "left", "right"]

SIZES = np.array([1, 1.25, 1.5, 1.75, 2, 2.25, 2.5, 2.75, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 10])
"""|μ|. Smaller effects cannot be told from the null, so they count as none."""
MEANS = np.concatenate([-SIZES, SIZES])
NULL_PSEUDO_COUNTS = 10.0
"""Markers known to be null that are added to every study, so that a small one is not over-read."""
WEAK = 1.5
"""Effects below this size are the ones that a slightly wider null would mimic."""
MODEST = 2.0
"""The size of the effects that a study is taken to hide, where it shows none."""
CLEAR = 2.5
"""The empirical null takes only shifts of this many standard deviations for effects."""
SQUEEZES = (0.15, 0.3, 0.45, 0.6, 0.72)
"""They suit t-tests with about 15 down to 2 degrees of freedom."""
SQUEEZE_GAIN = 12.0
"""The log-likelihood that a squeeze must gain. Noise alone gives it about 5."""
FAR_Z, FAR_SHARE = 6.5, 0.001
"""A test that gives so large a share of such z values has too many degrees of freedom for one."""
HOPELESS = 5.0
"""The search for a ceiling ends once the log-likelihood has fallen so far below its best."""
BLUR = 0.25
"""The sd, in log |μ|, by which `Likelihood.blurred` spreads a component."""
LEAN_SHARE, LEAN_Z = 0.6, 4.0
"""A lean needs effects of four to one for a sign, and this z: a weak lean is often an artefact."""

_ROWS = 2_048
"""Rows of the histogram that fit the processor's cache, with a value for each component."""
_ONE, _NONE = np.eye(SIZES.size), np.zeros((SIZES.size, SIZES.size))
_COMPONENTS: dict[Shape, Floats] = {
    "symmetric": np.vstack([_ONE, _ONE]) / 2,
    "signed": np.eye(MEANS.size),
    "left": np.vstack([_ONE, _NONE]),
    "right": np.vstack([_NONE, _ONE]),
}
"""How each shape's parameters are shared out among ``MEANS``."""


def _bin_probabilities(edges: Floats, means: Floats, sd: Floats | float = 1.0) -> Floats:
    """Bins × means, from the nearer tail, so that far bins do not round to zero."""
    low, high = (edges[:-1, None] - means) / sd, (edges[1:, None] - means) / sd
    return np.where(low > 0, ndtr(-low) - ndtr(-high), ndtr(high) - ndtr(low))


def empirical_variance(z: Floats) -> float:
    """Return the null's variance, at least 1, taking only `CLEAR` shifts for effects."""
    unit = max(float(np.median(np.abs(z)) / ndtri(0.75)), 1)
    histogram = Histogram.of(Statistics(np.abs(z) / unit))

    def loss(variance: float) -> float:
        edges = histogram.edges * unit / np.sqrt(variance)
        return -Likelihood(replace(histogram, edges=edges), "symmetric", smallest=CLEAR).highest()

    least = max(1, 0.4 * unit**2)
    best = minimize_scalar(loss, bounds=(least, 1.3 * unit**2), options={"xatol": 1e-3})
    return float(best.x) if best.fun < loss(least) else least


def leans(cell: Ints, design_effect: float) -> bool:
    """Say whether the effects clearly favour one sign, judged by the markers with |z| > 2.4."""
    counts, far = cell_counts(cell), CENTRES > 2.4
    up, down = counts[far].sum(), counts[far[::-1]].sum()
    excess = up + down - 2 * counts.sum() * ndtr(-2.4)
    chance = np.sqrt((up + down) * design_effect)
    return bool(abs(up - down) > max(LEAN_SHARE * excess, LEAN_Z * chance))


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The likelihood of binned z values.

    The parameters are the prior odds of each component of f₁, for a marker of which the EDSs say
    nothing. Each row of the histogram multiplies them by what the EDSs say of its markers.
    """

    histogram: Histogram
    shape: Shape
    design_effect: float = 1.0
    pseudo_null: float = NULL_PSEUDO_COUNTS
    pseudo_effects: float = 0.0
    smallest: float = SIZES[0]
    background: Floats = field(default_factory=lambda: np.zeros(MEANS.size))
    """The part of the null that is shifted to each of ``MEANS``, whatever the EDSs say."""
    squeeze: float = 0.0
    """How much narrower than the null the components above `WEAK` are. A t-test with few degrees
    of freedom, turned into z, spreads its effects less than its nulls. Narrow weak components
    would only chase the bumps of the null."""

    @property
    def _sds(self) -> Floats:
        return 1 - self.squeeze * np.clip(np.abs(MEANS) - WEAK, 0, 1)

    @property
    def _sizes(self) -> Floats:
        return np.abs(MEANS) @ _COMPONENTS[self.shape]

    @cached_property
    def _null(self) -> Floats:
        parts = np.append(1 - self.background.sum(), self.background)[:, None]
        return _bin_probabilities(self.histogram.edges, np.append(0, MEANS)) @ parts

    @cached_property
    def _rows(self) -> tuple[Floats, Floats, Floats]:
        """Each row's weight; and by parameter and row, the factors in prior and posterior odds."""
        rows, components = self.histogram, _COMPONENTS[self.shape].T
        ratios = (_bin_probabilities(rows.edges, MEANS, self._sds) / self._null).T
        prior, posterior = np.empty((2, len(components), rows.bin.size + 2))
        for part in chunks(rows.bin.size, _ROWS):
            lift = multipliers(MEANS, rows.size[part], rows.direction[part]).T
            lift *= np.exp(rows.shift[part])
            prior[:, :-2][:, part] = components @ lift
            lift *= ratios.take(rows.bin[part], axis=1)
            posterior[:, :-2][:, part] = components @ lift
        # A marker known to be null has ratio 0; one known to have an effect, a huge ratio.
        prior[:, -2:], posterior[:, -2:] = 1, [0, 1e30]
        known = [self.pseudo_null, self.pseudo_effects]
        return np.append(rows.counts / self.design_effect, known), prior, posterior

    def __call__(self, odds: Floats) -> float:
        """Return the log-likelihood, over that of no effects at all."""
        n, prior, posterior = self._rows
        return float(n @ np.log((1 + odds @ posterior) / (1 + odds @ prior)))

    def absolute(self, odds: Floats) -> float:
        """Return the log-likelihood on a scale that compares different bins and nulls."""
        return self(odds) + float(self._rows[0][:-2] @ np.log(self._null[self.histogram.bin, 0]))

    def highest(self) -> float:
        """Return the greatest `absolute` log-likelihood."""
        return self.absolute(self.maximise())

    def _derivatives(self, odds: Floats) -> tuple[Floats, Floats]:
        """Return the gradient and the information."""
        gradient, information = np.zeros(odds.size), np.zeros((odds.size, odds.size))
        for part in chunks(self._rows[0].size, _ROWS):
            n, prior, posterior = (whole[..., part] for whole in self._rows)
            root = np.sqrt(n)
            scores = posterior * (root / (1 + odds @ posterior))
            scores -= prior * (root / (1 + odds @ prior))
            gradient += scores @ root
            information += scores @ scores.T
        return gradient, information

    def maximise(self, start: Floats | None = None) -> Floats:
        """Return the best odds, by scoring steps that non-negative least squares keeps in range."""
        n = self._rows[0]
        free = self._sizes >= self.smallest
        if start is None:
            start = 0.1 * np.exp(-self._sizes) + 1e-4
        odds = np.where(free, start + 1e-3 / n.sum(), 0)
        best = self(odds)
        for _ in range(200):
            gradient, information = self._derivatives(odds)
            gradient, information = gradient[free], information[np.ix_(free, free)]
            scale = np.sqrt(np.diag(information)) + 1e-12
            upper = np.linalg.cholesky(
                information / np.outer(scale, scale) + 1e-9 * np.eye(scale.size), upper=True
            )
            target = upper @ (odds[free] * scale) + np.linalg.solve(upper.T, gradient / scale)
            step = np.zeros(odds.size)
            step[free] = nnls(upper, target, maxiter=10_000)[0] / scale - odds[free]
            if gradient @ step[free] < 1e-4:
                break
            for length in 0.5 ** np.arange(30):
                # A far-tail bin whose component drops to zero would take many steps to recover.
                tried = np.maximum(odds + length * step, 0.05 * odds)
                if (value := self(tried)) > best:
                    break
            else:
                break
            odds, best = tried, value
        return odds

    def best_squeeze(self) -> tuple[Likelihood, Floats]:
        """Return the likelihood with the `squeeze` that the data clearly ask for, and its odds."""
        best, odds = plain = self, self.maximise()
        rows = self.histogram
        far = (rows.edges[rows.bin] > FAR_Z) | (rows.edges[rows.bin + 1] < -FAR_Z)
        for squeeze in SQUEEZES if rows.counts @ far < FAR_SHARE * rows.counts.sum() else ():
            tried = replace(self, squeeze=squeeze)
            if tried(own := tried.maximise(odds)) <= best(odds):
                break
            best, odds = tried, own
        return (best, odds) if best(odds) > self(plain[1]) + SQUEEZE_GAIN else plain

    def doubting(self, odds: Floats, part: float) -> tuple[Likelihood, Floats]:
        """Move a part of the `WEAK` effects into the null. The fit to the data stays the same."""
        doubted = odds * part * (self._sizes < WEAK)
        null = 1 + doubted.sum()
        background = _COMPONENTS[self.shape] @ doubted / null
        return replace(self, background=background), (odds - doubted) / null

    def undoubted(self) -> Likelihood:
        """Return the likelihood whose null is N(0, 1) alone."""
        return replace(self, background=np.zeros(MEANS.size))

    def best_ceiling(self, odds: Floats) -> float:
        """Return the shift past which priors should stop rising.

        EDSs that all point at the same genes say less together than the sum of their votes. Each
        ceiling is tried with the level of the odds that suits it best.
        """
        n, prior, posterior = (part[..., :-2] for part in self._rows)
        shift = self.histogram.shift
        odds_before, odds_after = odds @ prior, odds @ posterior
        level, best, highest = 0.0, shift.max(), -np.inf
        for ceiling in np.unique(shift[shift >= min(0, shift.max())])[::-1]:
            factor = np.exp(level + np.minimum(ceiling - shift, 0))
            before, after = 1 + factor * odds_before, 1 + factor * odds_after
            surprise = 1 / before - 1 / after
            step = np.clip(surprise @ n / (surprise**2 @ n + 1), -1, 1)
            value, level = (np.log(after / before) + step * surprise / 2) @ n, level + step
            if value > highest:
                best, highest = ceiling, value
            elif value < highest - HOPELESS:
                break
        return float(best)

    def undetectable(self) -> Floats:
        """Return the odds of the most `MODEST` effects that the study could hold unnoticed."""
        modest = self._sizes == MODEST
        markers = self.histogram.counts.sum()
        return modest / modest.sum() * 0.1 * np.sqrt(self.design_effect / markers)

    def blurred(self, odds: Floats) -> Floats:
        """Spread each parameter over the neighbouring sizes.

        The best f₁ has a few sharp components. An EDS can only move weight between components, so
        the search for what it says of size starts from a broad f₁.
        """
        means = _COMPONENTS[self.shape].argmax(axis=0)
        distance = np.log(self._sizes / self._sizes[:, None]) / BLUR
        same_sign = np.equal.outer(MEANS[means] > 0, MEANS[means] > 0)
        kernel = (
            np.exp(-(distance**2) / 2) * same_sign * np.gradient(np.log(SIZES))[means % SIZES.size]
        )
        return odds @ (kernel / kernel.sum(axis=1, keepdims=True))

    def model(self, odds: Floats) -> TwoGroup:
        """Return the model that these odds give. It expects at least one effect, of any size."""
        markers = max(self.histogram.counts.sum(), 2)
        odds = odds + max(1 / markers - odds.sum(), 1e-3 / markers) / odds.size
        weights = _COMPONENTS[self.shape] @ odds / (1 + odds.sum())
        rest = 1 - weights.sum()
        shifted, alt = (
            list(zip(part, MEANS, self._sds, strict=True))
            for part in (rest * self.background, weights)
        )
        return TwoGroup(null=[(rest * (1 - self.background.sum()), 0.0, 1.0), *shifted], alt=alt)

    def share_interval(self) -> tuple[float, float]:
        """Return the 95% profile-likelihood interval of π."""
        return self._share_limit(up=False), self.undoubted()._share_limit(up=True)

    def _share_limit(self, up: bool) -> float:
        """Pull π with markers of known kind, until the likelihood has fallen by 1.92."""
        plain = replace(self, pseudo_null=1e-3)
        peak = plain.maximise()

        def pulled(pull: float) -> Floats:
            known: dict[str, Any] = {"pseudo_effects" if up else "pseudo_null": np.exp(pull)}
            return replace(plain, **known).maximise(peak)

        def slack(pull: float) -> float:
            return 1.92 - (plain(peak) - plain(pulled(pull)))

        strongest = np.log(100 * self.histogram.counts.sum())
        if slack(strongest) > 0:
            return float(up)
        return self.model(pulled(brentq(slack, -7, strongest, xtol=0.02))).share

    def resampled(self, rng: np.random.Generator) -> Likelihood:
        """Return a bootstrap replicate, whose noise allows for the design effect."""
        drawn = rng.poisson(self.histogram.counts / self.design_effect) * self.design_effect
        return replace(self, histogram=replace(self.histogram, counts=drawn.astype(float)))
