"""Blocks solved exactly, and longer stretches by sliding windows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dtbtrs

from mind_panel.model import Floats, Ints, TwoGroup
from mind_panel.stats.dependence import effects, exact
from mind_panel.stats.dependence.blocks import impossible
from mind_panel.stats.twogroup import log_ratio

_WEIGHTS = 1 << 16
_FLOOR = 1e-3
"""The smallest eigenvalue that a window keeps."""


def _matrices(diagonals: Floats, starts: Ints, size: int) -> Floats:
    i, j = np.indices((size, size))
    return diagonals[np.abs(i - j), starts[:, None, None] + np.minimum(i, j)]


@dataclass(frozen=True, eq=False)
class Band:
    """Markers in order, in independent groups, with the correlations that windows need."""

    diagonals: Floats
    """Shape (window, markers): at [d, i], r between markers i and i + d, or 0 across groups."""
    groups: Ints
    """The number of markers in each group."""

    @cached_property
    def layout(self) -> tuple[Ints, Ints, Ints]:
        """Each window's first marker and size, and the window in which each marker is central.

        Windows of 10 step by 4 and keep their middle 4; a group's ends use its outer windows.
        """
        window = len(self.diagonals)
        margin = 3 * window // 10
        step = window - 2 * margin
        spare = np.maximum(self.groups - window, 0)
        count = -(-spare // step) + 1
        first_marker, first_window = self.groups.cumsum() - self.groups, count.cumsum() - count
        group = np.repeat(np.arange(len(count)), count)
        offset = np.minimum((np.arange(len(group)) - first_window[group]) * step, spare[group])
        starts, sizes = first_marker[group] + offset, np.minimum(self.groups, window)[group]
        group = np.repeat(np.arange(len(count)), self.groups)
        nth = (np.arange(len(group)) - first_marker[group] - margin) // step
        return starts, sizes, first_window[group] + np.clip(nth, 0, count[group] - 1)

    def windows(self, replicates: int) -> Iterator[tuple[Ints, Floats]]:
        """Yield the numbers and the matrices of windows of one size, a cacheful at a time."""
        starts, sizes, _ = self.layout
        for size in np.flatnonzero(np.bincount(sizes)).tolist():
            numbers, step = np.flatnonzero(sizes == size), max(1, (_WEIGHTS >> size) // replicates)
            for part in np.split(numbers, range(step, len(numbers), step)):
                yield part, _matrices(self.diagonals, starts[part], size)

    def regular(self) -> Band:
        """Return the band, shrunk just enough that no window is singular."""
        lowest = _FLOOR
        for _, matrices in self.windows(1):
            try:
                np.linalg.cholesky(matrices - _FLOOR * np.eye(matrices.shape[1]))
            except np.linalg.LinAlgError:
                lowest = min(lowest, np.linalg.eigvalsh(matrices).min())
        if lowest < -0.1:
            raise impossible(lowest)
        if lowest == _FLOOR:
            return self
        shrunk = self.diagonals[1:] * ((1 - _FLOOR) / (1 - lowest))
        return Band(np.vstack([self.diagonals[:1], shrunk]), self.groups)

    @cached_property
    def _whitener(self) -> Floats:
        """A lower band A with Σ⁻¹ = AᵀA, from regressing each marker on the window before it.

        That Σ has exactly the band's correlations within any window.
        """
        window, markers = self.diagonals.shape
        padded = np.pad(self.diagonals, ((0, 0), (window - 1, 0)))
        padded[0] = 1
        lower = np.zeros_like(padded)
        for part in np.split(np.arange(markers), range(8192, markers, 8192)):
            matrices = _matrices(padded, part, window) + _FLOOR**2 * np.eye(window)
            rows = np.linalg.solve(matrices, np.eye(window)[-1])
            rows /= np.sqrt(rows[:, -1:])
            lower[np.arange(window)[::-1], part[:, None] + np.arange(window)] = rows
        return np.asfortranarray(lower[:, window - 1 :])

    def statistics(self, effect: Floats, spreads: bool, rng: np.random.Generator) -> Floats:
        """Draw z for effects of shape (replicates, markers)."""
        white = rng.standard_normal(effect.shape).T
        if spreads:
            white += dtbtrs(self._whitener, effect.T, uplo="L", trans="T")[0]
        z = dtbtrs(self._whitener, white, uplo="L")[0].T
        return z if spreads else z + effect


@dataclass(frozen=True, eq=False)
class Windows:
    """The joint model on a band. ``spreads`` is True for the GWAS model."""

    band: Band
    model: TwoGroup
    prior_log_odds: Floats
    spreads: bool

    @property
    def work(self) -> float:
        """Roughly how many operations one study takes."""
        return float(np.exp2(self.band.layout[1]).sum())

    def draw(self, replicates: int, rng: np.random.Generator) -> Floats:
        """Return z of studies drawn from the model, shape (replicates, markers)."""
        effect = effects.draw(self.model, self.prior_log_odds, replicates, rng)
        return self.band.statistics(effect, self.spreads, rng)

    def log_odds(self, z: Floats, rng: np.random.Generator) -> Floats:
        """Return the posterior log-odds, for z of shape (replicates, markers).

        Effects are taken as one normal with the model's mean and variance. In the slides' model
        each marker's own evidence is then put right, so uncorrelated markers keep their odds.
        """
        mean, variance = effects.moments(self.model)
        prior = np.broadcast_to(self.prior_log_odds, z.shape)
        if not self.spreads and len(self.model.alt) + len(self.model.null) > 2:
            normal = TwoGroup(null=[(0.5, 0, 1)], alt=[(0.5, mean, np.sqrt(1 + variance))])
            prior = prior + log_ratio(self.model, z) - log_ratio(normal, z)
        starts, _, central = self.band.layout
        result = np.empty(z.shape)
        for numbers, matrices in self.band.windows(len(z)):
            members = starts[numbers] + np.arange(matrices.shape[1])[:, None]
            stacked = matrices if self.spreads else np.linalg.inv(matrices)
            information = np.ascontiguousarray(stacked.transpose(1, 2, 0), dtype=float)
            score, odds = (np.ascontiguousarray(a[:, members].swapaxes(0, 1)) for a in (z, prior))
            if not self.spreads:
                score = np.einsum("ijn,jrn->irn", information, score)
            solved = exact.log_odds(score, information, odds, mean, variance)
            kept = central[members] == numbers
            result[:, members[kept]] = solved.swapaxes(0, 1)[:, kept]
        return result
