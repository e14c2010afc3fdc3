"""Markers counted by their z and by what the EDSs say of them: all that a fit of f₁ needs."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple, Self

import numpy as np

from mind_panel.model import Floats, Ints, Reals, Singles
from mind_panel.stats.chunks import by_thread, totals
from mind_panel.stats.sample import Sample
from mind_panel.stats.twogroup import CENTRES, KNOTS, ZERO, Statistics, cell_counts

_USUAL_CUTS = ZERO + np.arange(-800, 801, 20)
"""The cells at which bins begin: every 0.2 from z = −8 to 8."""
_STEPS = 0.25, 0.5, 1.0
"""Between the levels of the shift, of s and of d."""
_MOST_LEVELS = 60
_CHUNK = 131_072


class Said(NamedTuple):
    """One thing that the EDSs say of every marker."""

    values: Callable[[Ints | slice], Reals]
    span: tuple[float, float]
    """Limits that no value passes."""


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
        cls, statistics: Statistics, markers: int, sample: Sample, said: Sequence[Said]
    ) -> Self:
        """Count the first ``markers`` by z and by the levels of their shift, s and d."""
        edges, bin_of_cell = _bins(statistics)
        axes = shift, size, direction = list(map(_Axis, said, _STEPS, strict=True))
        shape = (*(axis.levels for axis in axes), edges.size - 1)

        def tally(share: slice) -> Ints:
            counts, stop = np.zeros(math.prod(shape), np.int32), min(share.stop, markers)
            for start in range(share.start, stop, _CHUNK):
                part = slice(start, min(start + _CHUNK, stop))
                index = shift.level(part)
                for axis in size, direction:
                    if axis.levels > 1:
                        index *= axis.levels
                        index += axis.level(part)
                index *= shape[-1]
                rows = bin_of_cell.take(statistics.cell[part]) + index.astype(np.intp)
                np.add.at(counts, rows, np.int32(1))
            return counts

        counts = reduce(np.add, by_thread(tally, markers))
        rows = np.flatnonzero(counts != 0)
        *level, filled = np.unravel_index(rows, shape)
        # A level's middle, unlike its mean, does not depend on the choice of effect allele.
        values = shift.means(sample), size.means(sample), direction.middles()
        return cls(
            edges, filled, counts[rows].astype(float), *map(np.take, values, level, strict=True)
        )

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
    """Rounds what the EDSs say to levels a step apart."""

    def __init__(self, said: Said, step: float) -> None:
        self._values, self._step = said.values, step
        ends = np.clip(np.rint(np.divide(said.span, step)), -_MOST_LEVELS, _MOST_LEVELS)
        self._lowest, self._highest = map(int, ends)
        self.levels = self._highest - self._lowest + 1

    def level(self, places: Ints | slice) -> Singles:
        """Return these markers' levels, from 0. Single precision is exact here, and quick."""
        level = self._values(places).astype(np.float32)
        level *= 1 / self._step
        np.rint(level, out=level).clip(self._lowest, self._highest, out=level)
        level -= self._lowest
        return level

    def middles(self) -> Floats:
        return self._step * np.arange(self._lowest, self._highest + 1, dtype=float)

    def means(self, sample: Sample) -> Floats:
        """Return each level's mean in the sample; the middle of a level that it misses."""
        level, weight = self.level(sample.places).astype(np.intp), sample.weight
        markers = totals(level, weight, self.levels)
        sums = totals(level, weight * self._values(sample.places), self.levels)
        return np.divide(sums, markers, out=self.middles(), where=markers > 0)
