"""Sums of a response by block and rank bin, and the tests that need nothing more."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mind_panel.model import Floats, Ints
from mind_panel.stats.chunks import chunks, totals
from mind_panel.stats.ranks import normal_scores

FOLDS = 5
"""A marker's prior is learned from the other four fifths of the study."""
TOP = 1.3
"""The normal score at which the best tenth of the ranks begins."""


@dataclass(frozen=True, eq=False)
class Layout:
    """The cells in which markers are tallied. Every array but ``merge`` has a value per cell.

    A group is a block, or several where blocks are many; groups are taken to be independent, and
    group g is in fold g mod 5. Within a stratum, markers are held by equally many genes. Bin
    ``bins`` is "not covered".
    """

    group: Ints
    stratum: Ints
    rank_bin: Ints
    bins: int
    groups: int
    merge: Ints | None = None
    """The cell of each item that was laid out; None where each is a cell of its own."""

    @classmethod
    def of(cls, group: Ints, stratum: Ints | None, rank_bin: Ints, bins: int, groups: int) -> Self:
        """Lay out items, and merge those that are alike if that leaves fewer cells."""
        strata = 1 if stratum is None else int(stratum.max()) + 1
        shape = groups, strata, bins + 1
        if np.prod(shape) >= group.size:
            return cls(
                group,
                np.zeros_like(rank_bin) if stratum is None else stratum,
                rank_bin,
                bins,
                groups,
            )
        merge = group.astype(np.int32) * (strata * (bins + 1))
        if stratum is not None:
            merge += stratum.astype(np.int16) * (bins + 1)
        merge += rank_bin
        groups_of_cells, strata_of_cells, bins_of_cells = np.indices(shape, np.int16).reshape(3, -1)
        return cls(groups_of_cells, strata_of_cells, bins_of_cells, bins, groups, merge)

    def sum(self, values: NDArray[Any] | None) -> Floats:
        """Add up the items' values in each cell, or count the items there."""
        if self.merge is None:
            return np.ones(self.group.size) if values is None else np.asarray(values, float)
        sums = np.zeros(self.group.size)
        for part in chunks(self.merge.size):
            added = 1.0 if values is None else values[part].astype(float, copy=False)
            np.add.at(sums, self.merge[part].astype(np.intp), added)
        return sums

    def tally(self, counts: NDArray[Any] | None, values: NDArray[Any]) -> Tally:
        """Return the tally of items that hold so many markers (or one), with these sums."""
        return Tally(replace(self, merge=None), self.sum(counts), self.sum(values))


@dataclass(frozen=True, eq=False)
class Trend:
    """A score test for a response that rises with a score."""

    parts: Floats
    """What each group adds to the score. Their spread gives a variance that holds under LD."""
    spread: float
    """The sum over markers of the squared, centred score."""
    doubt: float = 0.0
    """A further standard error, which all the groups share."""

    @cached_property
    def score(self) -> float:
        return float(self.parts.sum())

    @cached_property
    def sd(self) -> float:
        return float(np.sqrt(self.parts @ self.parts + self.doubt**2))

    @property
    def z(self) -> float:
        return self.score / self.sd if self.sd > 1e-9 and self.spread > 1e-9 else 0.0


@dataclass(frozen=True, eq=False)
class Tally:
    """Marker counts and sums of a response, with a value per cell."""

    cells: Layout
    counts: Floats
    sums: Floats

    def _by(self, rows: Ints, height: int) -> tuple[Floats, Floats]:
        """Return the counts and the sums as tables of ``rows`` × bins, "not covered" last."""
        width = self.cells.bins + 1
        index = rows.astype(np.intp) * width + self.cells.rank_bin
        counts, sums = (
            totals(index, values, height * width).reshape(height, width)
            for values in (self.counts, self.sums)
        )
        return counts, sums

    @cached_property
    def by_fold(self) -> tuple[Floats, Floats]:
        """The counts and the sums, each of shape (folds, bins + 1)."""
        return self._by(self.cells.group % FOLDS, FOLDS)

    @cached_property
    def _by_stratum(self) -> tuple[Floats, Floats]:
        return self._by(self.cells.stratum, int(self.cells.stratum.max()) + 1)

    @cached_property
    def sizes(self) -> Floats:
        """The number of markers in each bin of rank."""
        return self._by_stratum[0].sum(axis=0)[:-1]

    def trends(self, *scores: Floats) -> list[Trend]:
        """Test the response against scores per bin, with both centred within each stratum."""
        cells, (sizes, sums) = self.cells, (table[:, :-1] for table in self._by_stratum)
        per_stratum = np.maximum(sizes.sum(axis=1), 1)
        stratum, group = cells.stratum.astype(np.intp), cells.group.astype(np.intp)
        residual = self.sums - self.counts * (sums.sum(axis=1) / per_stratum).take(stratum)
        index, found = stratum * (cells.bins + 1) + cells.rank_bin, []
        for score in scores:
            centred = np.zeros((len(sizes), cells.bins + 1))
            centred[:, :-1] = score - (sizes @ score / per_stratum)[:, None]
            parts = totals(group, residual * centred.take(index), cells.groups)
            found.append(Trend(parts, float((sizes * centred[:, :-1] ** 2).sum())))
        return found

    def trend(self) -> Trend:
        """Test for a trend in the normal score of the ranks."""
        return self.trends(normal_scores(self.sizes))[0]

    def overall_and_top(self) -> list[Trend]:
        """Test for a trend over all ranks, and for one within the best tenth."""
        scores = normal_scores(self.sizes)
        return self.trends(scores, np.maximum(scores - TOP, 0))

    @cached_property
    def cumulative_contribution(self) -> tuple[Floats, Floats]:
        """The rough CO at the end of each bin (equation 8), and its standard error."""
        by_group = self._by(self.cells.group, self.cells.groups)
        counts, sums = (table[:, :-1] for table in by_group)
        covered = max(counts.sum(), 1)
        running = np.cumsum(sums - counts * sums.sum() / covered, axis=1)
        parts = running - running[:, -1:] * np.cumsum(self.sizes) / covered
        centred = parts - parts.sum(axis=0) * counts.sum(axis=1, keepdims=True) / covered
        return parts.sum(axis=0), np.sqrt((centred**2).sum(axis=0))
