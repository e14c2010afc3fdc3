"""Reduce millions of points to the few thousand that a screen can tell apart."""

from typing import NamedTuple

import numpy as np

from mind_panel.model import Bools, Floats, Ints
from mind_panel.stats.chunks import at_least, chunks

_BLOCK = 2**18
"""Points counted at a time, so that no temporary is as long as the study."""


class Grid(NamedTuple):
    """Equal cells over a rectangle. Points outside it count for the nearest cell."""

    x: tuple[float, float]
    y: tuple[float, float]
    columns: int
    levels: int

    def cells(self, x: Floats, y: Floats) -> Ints:
        """Return each point's cell, numbered up each column in turn."""
        return _slots(x, self.x, self.columns) * self.levels + _slots(y, self.y, self.levels)

    def thin(self, x: Floats, y: Floats) -> Ints:
        """Return the index of the first point in each occupied cell, in the points' order."""
        first = np.full(self.columns * self.levels, len(x))
        np.minimum.at(first, self.cells(x, y), np.arange(len(x)))
        return np.sort(first[first < len(x)])

    def counts(self, x: Floats, y: Floats, where: Bools | None = None) -> Ints:
        """Return the number of points in each cell, as columns × levels."""
        counts = np.zeros(self.columns * self.levels, np.intp)
        for block in chunks(len(x), _BLOCK):
            kept = slice(None) if where is None else where[block]
            counts += np.bincount(self.cells(x[block][kept], y[block][kept]), minlength=counts.size)
        return counts.reshape(self.columns, self.levels)

    def bars(
        self, x: Floats, y: Floats, where: Bools | None = None
    ) -> tuple[Floats, Floats, Floats]:
        """Return x, bottom and top of each unbroken vertical run of occupied cells."""
        steps = np.diff(np.sign(self.counts(x, y, where)), prepend=0, append=0)
        column, first = np.nonzero(steps == 1)
        last = np.nonzero(steps == -1)[1] - 1
        return (
            _centres(column, self.x, self.columns),
            _centres(first, self.y, self.levels),
            _centres(last, self.y, self.levels),
        )


def _slots(values: Floats, span: tuple[float, float], count: int) -> Ints:
    scaled = (values - span[0]) * (count / (span[1] - span[0] or 1))
    return np.clip(scaled, 0, count - 1, out=scaled).astype(np.int32)


def _centres(slots: Ints, span: tuple[float, float], count: int) -> Floats:
    return span[0] + (slots + 0.5) * (span[1] - span[0]) / count


def top(values: Floats, count: int) -> Ints:
    """Return the indices of the ``count`` largest values, largest first.

    Examples
    --------
    >>> top(np.array([1.0, 5.0, 3.0]), 2).tolist()
    [1, 2]
    """
    rows: Ints = np.arange(0)
    if len(values) > 100 * count:
        # A sample gives a cut that spares partitioning the whole array.
        rows = at_least(values, np.sort(values[::50])[-(count // 25 + 10) :][0])
    if len(rows) < count:
        rows = np.arange(len(values))
    if len(rows) > count:
        rows = rows[np.argpartition(values[rows], -count)[-count:]]
    return rows[np.argsort(-values[rows], kind="stable")]


def inside(x: Floats, y: Floats, corners_x: Floats, corners_y: Floats) -> Ints:
    """Return the indices of the points in a polygon, by the even-odd rule."""
    near = (x >= corners_x.min()) & (x <= corners_x.max())
    rows = np.flatnonzero(near & (y >= corners_y.min()) & (y <= corners_y.max()))
    rows = rows[np.argsort(y[rows])]
    x, y = x[rows], y[rows]
    within = np.zeros(len(rows), dtype=bool)
    edges = zip(corners_x, corners_y, np.roll(corners_x, 1), np.roll(corners_y, 1), strict=True)
    for x0, y0, x1, y1 in edges:
        if y0 != y1:
            level = slice(*np.searchsorted(y, sorted((y0, y1))))
            within[level] ^= x[level] < x0 + (y[level] - y0) * (x1 - x0) / (y1 - y0)
    return np.sort(rows[within])
