"""The optimal rules for FDR, pFDR and mFDR of Heller and Rosset (arXiv:1902.00892).

T is a marker's local FDR. For the list of the k smallest T, C_k is their sum, y_k = k − C_k the
expected number of true discoveries, and x_k = C_k / k the posterior FDP. The slides number no
equations, so each function here is named for the quantity that it computes.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from mind_panel.model import Floats, Ints, Singles
from mind_panel.stats.chunks import chunks
from mind_panel.stats.selection.ranking import ROUNDING, Ranking
from mind_panel.stats.selection.replicates import EDGES, Curves

_LOWEST, _PRECISION = 1e-3, 1e-5
"""A multiplier is found to this relative precision, and is not sought below the lowest."""
_ROWS = 128


def objective[Counts: (Floats, Singles)](
    size: Counts, false: Counts, mu_false: float = 0.0
) -> Counts:
    """Return y_k, the sum of the slides' a_k = 1 − T₍ₖ₎, less the price μ₂C_k of a cap on E(V)."""
    return size - (1 + mu_false) * false


def constraint[Counts: (Floats, Singles)](size: Counts, false: Counts, shift: float) -> Counts:
    """Return (x_k − s) 1{k > 0}, the sum of the slides' b_k, with s = 0 for FDR and α for pFDR.

    Its mean over studies must be at most α − s.
    """
    return (false - shift * size) / size.clip(min=0.5)


def lagrangian[Counts: (Floats, Singles)](size: Counts, false: Counts, policy: Policy) -> Counts:
    """Return L_k = y_k − μ(x_k − s). The rule takes the shortest list that maximises it.

    The slides' step-down goes on while some partial sum of a − μb is positive. Those sums
    telescope to differences of L, so the two give the same list.
    """
    cost = constraint(size, false, policy.shift)
    return objective(size, false, policy.mu_false) - policy.mu * cost


def mfdr_threshold(curves: Curves, alpha: float) -> float:
    """Return the slides' C_mFDR: the largest t with Σ E[(T − α) 1{T ≤ t}] ≤ 0."""
    excess = (curves.false - alpha * curves.size).mean(axis=0, dtype=float)
    over = np.flatnonzero(excess > 0)
    if not over.size:
        return 1.0
    if over[0] == 0:
        return alpha
    around = slice(over[0] - 1, over[0] + 1)
    return max(alpha, float(expit(np.interp(0, excess[around], EDGES[1:][around]))))


@dataclass(frozen=True)
class Threshold:
    """The mFDR rule: it selects T ≤ ``local_fdr``, up to a posterior FDP of ``ceiling``."""

    local_fdr: float
    ceiling: float
    calibrated = True

    def size(self, ranking: Ranking) -> int:
        """Return the length of the list."""
        size = ranking.threshold(self.local_fdr)
        if self.ceiling < self.local_fdr:
            return min(size, ranking.running_mean(self.ceiling))
        return size

    def lists(self, curves: Curves) -> tuple[Singles, Singles]:
        """Return the size and C of the list in each drawn study."""
        used = slice(Curves.bin_at(self.local_fdr) + 1)
        size, false = _within(Curves(curves.size[:, used], curves.false[:, used]), self.ceiling)
        return size[:, -1], false[:, -1]


@dataclass(frozen=True)
class Policy:
    """An FDR or pFDR rule: it maximises the `lagrangian` over the lists with x ≤ ``ceiling``."""

    mu: float
    shift: float = 0.0
    ceiling: float = 1.0
    mu_false: float = 0.0
    """μ₂, the price of an expected false discovery where E(V) is capped."""
    most_false: float = np.inf
    """A cap on the list's own C, for a rule that cannot average over studies."""
    p_empty: float | None = None
    """The share of the replicates with an empty list, if there were any."""

    @property
    def calibrated(self) -> bool:
        """Whether drawn studies set it."""
        return self.p_empty is not None

    def size(self, ranking: Ranking) -> int:
        """Return the length of the list."""
        head = ranking.past_fdp(self.ceiling)
        limits = (head.fdp, self.ceiling), (head.false, self.most_false)
        allowed = slice(min(np.searchsorted(x, most * ROUNDING, "right") for x, most in limits))
        sizes = head.sizes[allowed]
        gain = lagrangian(sizes.astype(float), head.false[allowed], self)
        return int(sizes[gain.argmax()]) if gain.max(initial=0) > 0 else 0

    def lists(self, curves: Curves) -> tuple[Singles, Singles]:
        """Return the size and C of the list in each drawn study."""
        size, false = _within(curves, self.ceiling)
        gain = np.where(false <= self.most_false, lagrangian(size, false, self), -np.inf)
        picks = np.arange(len(size)), gain.argmax(axis=1)
        return size[picks], false[picks]


def running_mean(alpha: float, max_false: float | None = None) -> Policy:
    """Return the rule with μ = 0, which takes the longest list with x ≤ α and C ≤ ``max_false``."""
    return Policy(0.0, ceiling=alpha, most_false=np.inf if max_false is None else max_false)


def _within(curves: Curves, ceiling: float) -> tuple[Singles, Singles]:
    """Return the curves from the empty list on, each stopped where its FDP meets the ceiling."""
    over = curves.false > ceiling * curves.size
    last = np.where(over[:, -1], over.argmax(axis=1), over.shape[1] - 1)
    used = slice(max(0, (curves.size > 0).argmax(axis=1).min()), last.max() + 1)
    size, false = (np.pad(part[:, used], ((0, 0), (1, 0))) for part in (curves.size, curves.false))
    rows = np.flatnonzero(over[:, -1])
    split = last[rows] - used.start + 1
    before, spent = size[rows, split - 1], false[rows, split - 1]
    local_fdr = (false[rows, split] - spent) / (size[rows, split] - before)
    extra = np.floor((ceiling * before - spent) / np.maximum(local_fdr - ceiling, 1e-9))
    extra = np.minimum(extra, size[rows, split] - before)
    end_size, end_false = size[:, -1].copy(), false[:, -1].copy()
    end_size[rows], end_false[rows] = before + extra, spent + extra * local_fdr
    np.minimum(size, end_size[:, None], out=size)
    return size, np.minimum(false, end_false[:, None], out=false)


def _smallest(holds: Callable[[float], bool | np.bool], start: float, precision: float) -> float:
    """Return the smallest multiplier at which a constraint holds, by bisection of its log."""
    if holds(0.0):
        return 0.0
    low, high = 0.0, start
    while not holds(high):
        low, high = high, high * 8
    while not low and high > _LOWEST:
        low, high = (0.0, high / 8) if holds(high / 8) else (high / 8, high)
    while low and high > low * (1 + precision):
        middle = float(np.sqrt(low * high))
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high


def _multiplier(gain: Singles, cost: Singles, budget: float) -> tuple[float, Ints]:
    """Return the smallest μ whose lists cost ``budget`` on average, and each list's column.

    A list only shortens as μ rises. So a replicate that picks the same list at both ends of the
    bracket is settled, and the others need only the columns between their two picks.
    """
    everyone = np.arange(len(gain))
    longest, shortest = np.full(len(gain), gain.shape[1] - 1), np.zeros(len(gain), np.intp)

    def holds(mu: float) -> bool:
        nonlocal longest, shortest
        picks, unsettled = shortest.copy(), np.flatnonzero(longest > shortest)
        for part in chunks(len(unsettled), _ROWS):
            rows = unsettled[part]
            span = slice(shortest[rows].min(), longest[rows].max() + 1)
            picks[rows] = span.start + (gain[rows, span] - mu * cost[rows, span]).argmax(axis=1)
        met = bool(cost[everyone, picks].mean(dtype=float) <= budget)
        longest, shortest = (longest, picks) if met else (picks, shortest)
        return met

    return _smallest(holds, 8 * max(1.0, float(gain[:, -1].mean())), _PRECISION), shortest


def calibrate(
    curves: Curves,
    alpha: float,
    *,
    positive: bool,
    ceiling: float = 1.0,
    max_false: float | None = None,
) -> Policy:
    """Return the rule with the most true discoveries at an FDR, or ``positive`` FDR, of α.

    ``ceiling`` bounds each list's posterior FDP, and ``max_false`` the mean number of false
    discoveries.
    """
    shift = alpha if positive else 0.0
    size, false = _within(curves, ceiling)
    cost = constraint(size, false, shift)
    everyone = np.arange(len(size))

    def solve(mu_false: float) -> tuple[float, Ints]:
        return _multiplier(objective(size, false, mu_false), cost, alpha - shift)

    mu_false = 0.0
    if (cap := max_false) is not None:
        mu_false = _smallest(lambda m: false[everyone, solve(m)[1]].mean() <= cap, 16.0, 1e-3)
    mu, picks = solve(mu_false)
    return Policy(mu, shift, ceiling, mu_false, p_empty=float((size[everyone, picks] == 0).mean()))
