"""Studies drawn from the model, kept as counts per bin of T so that their size hardly matters."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtr, ndtri

from mind_panel.model import Component, Floats, Ints, Singles, Tail, TwoGroup
from mind_panel.stats.twogroup import log_ratio

BINS = 1000
EDGES = np.linspace(-12.0, 12.0, BINS + 1)
"""Of logit T. The two end bins are open."""
_STRATA = 8
_PRIOR_STEP = 0.01
_Z_CELLS = 20_000


def _bin_of(log_odds: Floats) -> Ints:
    return np.clip((-log_odds - EDGES[0]) / (EDGES[1] - EDGES[0]), 0, BINS - 1).astype(np.intp)


@dataclass(frozen=True)
class Curves:
    """A row per replicate: the markers, and the expected false ones, up to the end of each bin."""

    size: Singles
    false: Singles

    @classmethod
    def of(cls, batches: Iterable[Floats]) -> Curves:
        """Bin posterior log-odds that come in batches of shape (replicates, markers)."""
        sizes, falses = [], []
        for batch in batches:
            for log_odds in batch:
                bins = _bin_of(log_odds)
                sizes.append(np.bincount(bins, minlength=BINS).cumsum())
                falses.append(np.bincount(bins, expit(-log_odds), BINS).cumsum())
        return cls(np.array(sizes, np.float32), np.array(falses, np.float32))

    def count(self, local_fdr: float) -> Singles:
        """Return each replicate's number of markers with T ≤ ``local_fdr``, to the nearest bin."""
        return self.size[:, self.bin_at(local_fdr)]

    @staticmethod
    def bin_at(local_fdr: float) -> int:
        """Return the bin that ends nearest to this T."""
        return int(np.abs(expit(EDGES[1:]) - local_fdr).argmin())


def _below(parts: Sequence[Component], z: Floats) -> Floats:
    weight, mean, sd = np.array(parts).T
    return ndtr((z[:, None] - mean) / sd) @ (weight / weight.sum())


def _prior_groups(prior_log_odds: Floats) -> tuple[Floats, Floats]:
    """Return the size and mean log-odds of narrow groups of priors, ascending."""
    prior = np.clip(prior_log_odds, -40, 40)
    group = ((prior - prior.min()) / _PRIOR_STEP).astype(np.intp)
    size, total = np.bincount(group), np.bincount(group, prior)
    return size[size > 0].astype(float), total[size > 0] / size[size > 0]


@dataclass(frozen=True)
class Expected:
    """What the model expects of independent markers in each bin."""

    counts: Floats
    """Shape (strata of the prior, bins)."""
    local_fdr: Floats
    """The mean T of each bin."""

    @classmethod
    def of(cls, model: TwoGroup, prior_log_odds: Floats) -> Expected:
        """Integrate over a fine grid of z, so that f₁/f₀ need not be monotone."""
        _, mean, sd = np.array([*model.null, *model.alt]).T
        z = np.linspace((mean - 9 * sd).min(), (mean + 9 * sd).max(), _Z_CELLS + 1)
        against = -log_ratio(model, (z[:-1] + z[1:]) / 2)
        order = np.argsort(against)
        size, prior = _prior_groups(prior_log_odds)
        limits = EDGES[1:-1] + prior[:, None]

        def per_bin(parts: Sequence[Component], markers: Floats) -> Floats:
            mass = np.maximum(np.diff(_below(parts, z)), 0)[order]
            within = np.interp(limits, against[order], mass.cumsum() - mass / 2, left=0, right=1)
            return np.maximum(np.diff(within, prepend=0, append=1), 0) * markers[:, None]

        false = per_bin(model.null, size * expit(-prior))
        total = false + per_bin(model.alt, size * expit(prior))
        stratum = (_STRATA * (size.cumsum() - size) / size.sum()).astype(int)
        counts = np.add.reduceat(total, np.unique(stratum, return_index=True)[1])
        local_fdr = false.sum(axis=0) / np.maximum(counts.sum(axis=0), 1e-300)
        low, high = np.append(0, expit(EDGES[1:-1])), np.append(expit(EDGES[1:-1]), 1)
        return cls(counts, np.clip(local_fdr, low, high))

    @classmethod
    def as_seen(cls, log_odds: Floats) -> Expected:
        """Expect as many in each bin as one study has."""
        bins = _bin_of(log_odds)
        counts = np.bincount(bins, minlength=BINS).astype(float)
        return cls(counts[None], np.bincount(bins, expit(-log_odds), BINS) / np.maximum(counts, 1))

    def mean(self) -> Curves:
        """Return the expected curve, as one replicate."""
        return self._curves(self.counts.sum(axis=0, keepdims=True))

    def _curves(self, counts: Floats) -> Curves:
        return Curves(
            *(x.cumsum(axis=1).astype(np.float32) for x in (counts, counts * self.local_fdr))
        )

    def draw(self, replicates: int, design_effect: float, rng: np.random.Generator) -> Curves:
        """Draw studies, in which markers move in groups of ``design_effect``."""
        counts = np.zeros((replicates, BINS))
        for expected in self.counts[self.counts.any(axis=1)]:
            markers = expected.sum()
            groups = max(1, round(markers / design_effect))
            drawn = rng.multinomial(groups, expected / markers, replicates)
            counts += drawn * (round(markers) / groups)
        return self._curves(counts)


def step_up_drawn(
    model: TwoGroup,
    tail: Tail,
    tests: int,
    alpha: float,
    replicates: int,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Return the size and expected false count of BH's list, in studies of independent markers."""
    ranks = _ranks(tests)
    p = np.minimum(alpha * ranks / tests, 1)
    cut = ndtri(p / 2 if tail == "two" else p)

    def shares(parts: Sequence[Component]) -> Floats:
        left = _below(parts, cut) * (tail != "right")
        right = (1 - _below(parts, -cut)) * (tail != "left")
        return np.maximum(np.diff(left + right, prepend=0, append=1), 0)

    every, nulls = shares([*model.null, *model.alt]), (1 - model.share) * shares(model.null)
    counts = rng.multinomial(tests, every / every.sum(), replicates)[:, :-1]
    return _stepped(counts, np.minimum(nulls / np.maximum(every, 1e-300), 1)[:-1], ranks)


def step_up_as_seen(
    neglog10p: Floats,
    local_fdr: Floats,
    tests: int,
    alpha: float,
    replicates: int,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Return the same for studies that are resampled from the smallest p-values of one."""
    ranks = _ranks(tests)
    step = np.searchsorted(np.log10(alpha * ranks / tests), -neglog10p)
    seen, false = (np.bincount(step, w, len(ranks) + 1)[:-1] for w in (None, local_fdr))
    return _stepped(rng.poisson(seen, (replicates, len(seen))), false / np.maximum(seen, 1), ranks)


def _ranks(tests: int) -> Floats:
    """Return the lengths at which a drawn list is tried: every short one, and then fewer."""
    return np.unique(np.geomspace(1, tests, 300).round())


def _stepped(counts: Ints, local_fdr: Floats, ranks: Floats) -> tuple[Floats, Floats]:
    """Run BH on the counts of p-values that first pass at each of ``ranks``."""
    passes = counts.cumsum(axis=1) >= ranks
    listed = counts * np.logical_or.accumulate(passes[:, ::-1], axis=1)[:, ::-1]
    return listed.sum(axis=1).astype(float), listed @ local_fdr
