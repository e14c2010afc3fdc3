"""Markers counted by their z and by what the EDSs say of them: all that a fit of f₁ needs."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mind_panel.model import Floats, Ints, Reals
from mind_panel.stats.chunks import by_thread, totals
from mind_panel.stats.twogroup import CENTRES, KNOTS, ZERO, Statistics, cell_counts

_USUAL_CUTS = ZERO + np.arange(-800, 801, 20)
"""The cells at which bins begin: every 0.2 from z = −8 to 8."""
_STEPS = 0.25, 0.5, 1.0
"""Between the levels of the shift, of s and of d."""
_MOST_LEVELS = 60
_CHUNK = 65_536

Said = Callable[[slice], Reals] | None


def _bins(statistics: Statistics) -> tuple[Floats, Ints]:
    """Return the edges of the bins, and each cell's bin. An interval is a bin of its own."""
    begins = np.zeros(CENTRES.size + 1, bool)
    begins[_USUAL_CUTS] = True
    for first, stop in statistics.intervals:
        begins[first:stop] = False
        begins[[first, stop]] = True
    begins[[0, -1]] = False
    return np.concatenate([[-np.inf], KNOTS[begins], [np.inf]]), np.cumsum(begins[:-1])


@dataclass(frozen=True, eq=False)
class Histogram:
    """Rows of markers that are alike. Every array but ``edges`` has a value per row."""

    edges: Floats
    bin: Ints
    counts: Floats
    shift: Floats
    """What the EDSs add to the prior log-odds of an effect."""
    size: Floats
    """s and d, as `tilt` defines them."""
    direction: Floats

    @classmethod
    def of(cls, statistics: Statistics, markers: slice = slice(None)) -> Self:
        """Count markers by z alone."""
        edges, bin_of_cell = _bins(statistics)
        counts = totals(bin_of_cell, cell_counts(statistics.cell[markers]))
        filled = np.flatnonzero(counts)
        return cls(edges, filled, counts[filled], *np.zeros((3, filled.size)))

    @classmethod
    def by_prior(
        cls, statistics: Statistics, markers: int, said: Sequence[Said], spans: Sequence[ArrayLike]
    ) -> Self:
        """Count the first ``markers`` by z and by level of prior.

        ``said`` gives the shift, the s and the d of a slice of markers, or is None for what is 0
        throughout. ``spans`` has their limits.
        """
        edges, bin_of_cell = _bins(statistics)
        axes = list(map(_Axis, said, spans, _STEPS))
        shape = (*(axis.levels for axis in axes), edges.size - 1)

        strides = [math.prod(shape[at + 1 :]) for at in range(len(axes))]

        def tally(share: slice) -> list[NDArray[Any]]:
            counts = np.zeros(math.prod(shape), np.int32)
            sums = [np.zeros(axis.levels) for axis in axes]
            for start in range(*share.indices(markers)[:2], _CHUNK):
                part = slice(start, min(start + _CHUNK, share.stop, markers))
                index = bin_of_cell.take(statistics.cell[part])
                for axis, stride, total in zip(axes, strides, sums, strict=True):
                    index += stride * axis.tally(part, None if axis is axes[2] else total)
                np.add.at(counts, index, np.int32(1))
            return [counts, *sums]

        counts, *sums = (
            reduce(np.add, parts) for parts in zip(*by_thread(tally, markers), strict=True)
        )
        table = counts.reshape(shape)
        *level, filled = np.unravel_index(np.flatnonzero(counts != 0), shape)
        shifts = sums[0][level[0]] / table.sum(axis=(1, 2, 3))[level[0]]
        sizes = sums[1][level[1]] / table.sum(axis=(0, 2, 3))[level[1]]
        # A level's middle, unlike its mean, does not depend on the choice of effect allele.
        directions = (axes[2].lowest + level[2]).astype(float) * axes[2].step
        return cls(edges, filled, table[(*level, filled)].astype(float), shifts, sizes, directions)

    def with_missing(self, missing: int) -> Self:
        """Add tests that the table left out, as nulls with z = 0 and priors like the others'."""
        if not missing:
            return self
        middle = np.searchsorted(self.edges, 0, side="right") - 1
        return replace(
            self,
            bin=np.append(self.bin, np.full(self.bin.size, middle)),
            counts=np.append(self.counts, self.counts * missing / self.counts.sum()),
            shift=np.tile(self.shift, 2),
            size=np.tile(self.size, 2),
            direction=np.tile(self.direction, 2),
        )

    def capped(self, ceiling: float) -> Self:
        """Return the histogram with no shift above the ceiling."""
        return replace(self, shift=np.minimum(self.shift, ceiling))


class _Axis:
    """Rounds values to levels a step apart."""

    def __init__(self, values: Said, span: ArrayLike, step: float) -> None:
        self.values, self.step = values, step
        ends = np.clip(np.rint(np.divide(span, step)), -_MOST_LEVELS, _MOST_LEVELS)
        self.lowest, self.highest = map(int, ends)
        self.levels = self.highest - self.lowest + 1

    def tally(self, part: slice, sums: Floats | None) -> Ints | int:
        """Return the levels of some markers, and add their values to the ``sums`` of the levels."""
        if self.values is None:
            return 0
        values = self.values(part)
        steps = np.multiply(values, 1 / self.step, dtype=np.float32)
        np.rint(steps, out=steps).clip(self.lowest, self.highest, out=steps)
        steps -= self.lowest
        level = steps.astype(np.intp)
        if sums is not None:
            sums += totals(level, values, self.levels)
        return level
