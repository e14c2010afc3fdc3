"""Benjamini and Hochberg's step-up rule, plain or weighted, sorting only what could pass."""

import numpy as np

from mind_panel.model import Floats, Ints, Singles
from mind_panel.stats.chunks import at_least, by_chunk
from mind_panel.stats.selection.ranking import ROUNDING, descending


def prior_weighted(neglog10p: Floats, prior_log_odds: Floats) -> Floats | Singles:
    """Return −log₁₀(p / w), where the weights w are the priors scaled to a mean of 1.

    Any weights with a mean of 1 keep the FDR (Genovese, Roeder and Wasserman, 2006), so they are
    worked out in single precision, a cache-sized piece at a time.
    """
    if np.ptp(prior_log_odds[:4096]) == 0 and np.ptp(prior_log_odds) == 0:
        return neglog10p
    score = np.empty(len(neglog10p), np.float32)

    def weigh(part: slice) -> float:
        prior = 1 / (1 + np.exp(np.minimum(-prior_log_odds[part].astype(np.float32), 80)))
        np.add(neglog10p[part], np.log(prior) * np.float32(np.log10(np.e)), out=score[part])
        return float(prior.sum(dtype=np.float64))

    score -= np.log10(sum(by_chunk(weigh, len(score))) / len(score))
    return score


class StepUp:
    """R = max{k: p₍ₖ₎ ≤ kα/K}, for any α. K is ``tests``, by default the number of p-values."""

    def __init__(self, neglog10p: Floats | Singles, tests: int | None = None) -> None:
        self._score, self._tests = neglog10p, tests or len(neglog10p)
        self._known: tuple[float, Floats] = (0.0, np.empty(0))
        """A level, and the ascending log₁₀ adjusted p-values of all that pass at it."""
        self._best: Ints = np.empty(0, np.intp)
        """The longest list yet selected."""

    def _cut(self, size: int, alpha: float) -> float:
        return float(-np.log10(alpha * ROUNDING * size / self._tests))

    def _adjusted(self, alpha: float) -> Floats:
        # No list is longer than the count of p-values that would pass at the length before.
        values, size = self._score, len(self._score)
        while size:
            passing = values >= self._cut(size, alpha)
            size, before = int(np.count_nonzero(passing)), size
            if size < len(values) // 16 or size > before // 2:
                values = values[np.flatnonzero(passing)]
                break
        log_p = np.sort(-values) - np.log10(np.arange(1, len(values) + 1) / self._tests)
        return np.minimum.accumulate(log_p[::-1])[::-1]

    def log_adjusted(self, alpha: float) -> Floats:
        """Return the ascending log₁₀ adjusted p-values of the list."""
        level, adjusted = self._known
        if alpha > level:
            level = max(alpha, min(1.5 * level, 1))  # An α that has risen will often rise again.
            adjusted = self._adjusted(level)
            self._known = level, adjusted
        return adjusted[: np.searchsorted(adjusted, np.log10(alpha * ROUNDING), side="right")]

    def size(self, alpha: float) -> int:
        """Return the length of the list."""
        return len(self.log_adjusted(alpha))

    def select(self, alpha: float) -> Ints:
        """Return the indices of the list, smallest p first."""
        size = self.size(alpha)
        if len(best := self._best) < size:
            level, adjusted = self._known
            passing = at_least(self._score, self._cut(len(adjusted) + 1, level))
            self._best = best = descending(self._score, passing)
        return best[:size].copy()
