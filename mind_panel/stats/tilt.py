"""How an EDS changes the size and the direction of the effects that a marker may have.

The prior odds of the component of f₁ with mean μ are multiplied by

    (|μ| / 2.5)ˢ × 2 expit(d × sign μ).

A positive s favours large effects, and d is the log-odds of a positive one. With s = d = 0 this is
MIND's model, in which all markers share one f₁.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, softmax

from mind_panel.model import Floats, Ints, Reals, Singles, TwoGroup
from mind_panel.stats.twogroup import CENTRES, Statistics

PIVOT = 2.5
"""The size whose odds s leaves alone: about where lists end, so MIND's prior keeps its meaning."""
MOST_SIZE, MOST_DIRECTION = 4.0, 5.0
"""However sure the EDSs are, an effect of another size or of the other sign stays possible."""
_NEGLIGIBLE = 1e-25
"""Single precision is very slow with numbers much smaller than this."""
_STEP = 0.125
_LEVELS = np.arange(-MOST_SIZE, MOST_SIZE + _STEP, _STEP)


def log_size(means: Floats) -> Floats:
    """Return the quantity that s multiplies."""
    return np.log(np.maximum(np.abs(means), 1e-3) / PIVOT)


def multipliers(means: Floats, size: Reals, direction: Reals) -> Floats:
    """Return the factor on each component's prior odds, as markers × components."""
    up, factors = 2 * expit(direction), np.exp(np.outer(log_size(means), size))
    for mean, row in zip(means, factors, strict=True):
        row *= up if mean > 0 else 2 - up
    return factors.T


def component_chances(model: TwoGroup, statistics: Statistics) -> Floats:
    """Return the chance of each component of a fitted f₁, given an effect and a cell of z."""
    weight, mean, sd = np.array(model.alt).T[:, :, None]
    log_height = np.log(weight / sd) - ((CENTRES - mean) / sd) ** 2 / 2
    return softmax(statistics.pooled(log_height), axis=0)


@dataclass(frozen=True, eq=False)
class Tilt:
    """The mean of the `multipliers` given z, by look-up: the factor on a marker's odds."""

    table: Singles
    """By cell and by level of s: the sum over all components, the gap between the positive and
    the negative ones, and the derivative of each in s. As 2 expit(±d) = 1 ± tanh(d / 2), these
    give the factor for any d. One more cell, the last, stands for a z that has not been seen."""

    @classmethod
    def of(cls, model: TwoGroup, statistics: Statistics) -> Self:
        weight, mean, _ = np.array(model.alt).T
        chances = np.column_stack([component_chances(model, statistics), weight / weight.sum()])
        size = log_size(mean)
        raised = np.exp(np.outer(size, _LEVELS))
        kinds = np.column_stack([np.ones(mean.size), np.sign(mean), size, np.sign(mean) * size])
        parts = (raised[:, :, None] * kinds[:, None]).reshape(mean.size, -1)
        table = chances.T.clip(_NEGLIGIBLE).astype(np.float32) @ parts.astype(np.float32)
        return cls(table.reshape(-1, 4))

    def _rows(self, cell: Ints, size: Reals) -> tuple[Singles, list[Singles]]:
        """Return how far s is from its level, and the look-ups before z is seen and after."""
        level = np.rint(size * (1 / _STEP))
        rest = (size - level * _STEP).astype(np.float32, copy=False)
        level += _LEVELS.size // 2
        before = self.table[-_LEVELS.size :].take(level.astype(np.intp), axis=0)
        level += cell.astype(np.float32) * _LEVELS.size
        return rest, [before.T, self.table.take(level.astype(np.intp), axis=0).T]

    def factors(self, cell: Ints, size: Reals, direction: Reals) -> list[Reals]:
        """Return the factor on the prior odds, and that on the posterior odds."""
        lean, (rest, rows) = np.tanh(direction * 0.5), self._rows(cell, size)
        return [
            both + rest * both_slope + lean * (gap + rest * gap_slope)
            for both, gap, both_slope, gap_slope in rows
        ]

    def with_slopes(
        self, cell: Ints, size: Reals, direction: Reals
    ) -> Iterator[tuple[Reals, Reals, Reals]]:
        """Yield each of the `factors`, with the derivatives of its logarithm in s and in d."""
        lean, (rest, rows) = np.tanh(direction * 0.5), self._rows(cell, size)
        turn = (1 - lean**2) * 0.5
        for both, gap, both_slope, gap_slope in rows:
            gap = gap + rest * gap_slope
            factor = both + rest * both_slope + lean * gap
            yield factor, (both_slope + lean * gap_slope) / factor, turn * gap / factor
