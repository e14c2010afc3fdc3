"""The best markers in order, sorted only as far as a rule needs to look.

T is a marker's posterior probability of having no effect. Every rule selects a prefix of the
markers by ascending T, and never parts markers that tie.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from mind_panel.model import Floats, Ints, Singles
from mind_panel.stats.chunks import at_least

ROUNDING = 1 + 1e-12
"""Lets a value that equals its limit on paper pass."""
_SAMPLE = 8192


def descending(score: Floats | Singles, index: Ints) -> Ints:
    """Order ``index`` by falling ``score[index]``, and ties by rising index."""
    values = score[index]
    order = np.argsort(values)[::-1]
    values, index = values[order], index[order]
    new = values[1:] != values[:-1]
    if new.all():
        return index
    # Two vectorised sorts are several times faster than one stable sort.
    return np.sort(np.append(0, np.cumsum(new)) << 32 | index) & 0xFFFFFFFF


@dataclass(frozen=True)
class Head:
    """The best markers, and the lists that can be cut from them."""

    index: Ints
    local_fdr: Floats
    """T of each marker, ascending."""
    sizes: Ints
    """The lengths k > 0 that part no tie."""
    false: Floats
    """C_k, the expected number of false discoveries, at each of ``sizes``."""
    fdp: Floats
    """x_k = C_k / k, the posterior FDP, at each of ``sizes``."""

    def longest(self, rising: Floats, limit: float) -> int:
        """Return the largest of ``sizes`` at which ``rising`` is within ``limit``, or 0."""
        count = np.searchsorted(rising, limit * ROUNDING, side="right")
        return int(self.sizes[count - 1]) if count else 0


class Ranking:
    """Markers by posterior log-odds. The sorted head is kept, and grows on demand."""

    def __init__(self, log_odds: Floats) -> None:
        self._log_odds = log_odds
        self._stride = max(1, len(log_odds) // _SAMPLE)
        self._sample = np.sort(log_odds[:: self._stride])[::-1]
        self._head = self._above(np.inf)

    def __len__(self) -> int:
        return len(self._log_odds)

    def _above(self, cut: float) -> Head:
        index = descending(self._log_odds, at_least(self._log_odds, cut))
        values = self._log_odds[index]
        local_fdr = expit(-values)
        last = np.flatnonzero(np.append(values[1:] != values[:-1], True)[: len(index)])
        false = np.cumsum(local_fdr)[last]
        return Head(index, local_fdr, last + 1, false, false / (last + 1))

    def head(self, size: int) -> Head:
        """Return at least the ``size`` best markers, or all there are."""
        head, place = self._head, size // self._stride
        while len(head.index) < min(size, len(self)):
            place += place // 4 + 16
            head = self._above(self._sample[place] if place < len(self._sample) else -np.inf)
            self._head = head
        return head

    def past_fdp(self, limit: float) -> Head:
        """Return a head that holds every list with a posterior FDP within ``limit``."""
        head = self._head
        while len(head.index) < len(self) and not (head.fdp[-1:] > limit * ROUNDING).any():
            likely = int((np.cumsum(expit(-self._sample) - limit) <= 0).sum()) * self._stride
            head = self.head(max(likely, len(head.index) * 5 // 4) + 1)
        return head

    def past_false(self, limit: float) -> Head:
        """Return a head that holds every list with at most ``limit`` expected false."""
        head = self._head
        while len(head.index) < len(self) and not (head.false[-1:] > limit * ROUNDING).any():
            head = self.head(2 * len(head.index) + 1)
        return head

    def running_mean(self, alpha: float) -> int:
        """Return the longest list whose mean T is at most α (Sun and Cai, 2007)."""
        head = self.past_fdp(alpha)
        return head.longest(head.fdp, alpha)

    def expected_false(self, limit: float) -> int:
        """Return the longest list whose summed T is at most ``limit``."""
        head = self.past_false(limit)
        return head.longest(head.false, limit)

    def fwer(self, alpha: float) -> int:
        """Return the longest list of independent markers with 1 − Π(1 − T) ≤ α."""
        limit = -np.log1p(-alpha)
        head = self.past_false(limit)
        with np.errstate(divide="ignore"):
            return head.longest(-np.cumsum(np.log1p(-head.local_fdr))[head.sizes - 1], limit)

    def threshold(self, local_fdr: float) -> int:
        """Return the number of markers with T ≤ ``local_fdr``."""
        head = self.past_fdp(local_fdr)
        return head.longest(head.local_fdr[head.sizes - 1], local_fdr)

    def top(self, n: int) -> int:
        """Return the longest list of at most ``n`` markers."""
        sizes = self.head(n).sizes
        return int(sizes[sizes <= n].max(initial=0))

    def first(self, size: int) -> Ints:
        """Return the indices of the best ``size`` markers, best first."""
        return self.head(size).index[:size]
