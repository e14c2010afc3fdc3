"""Which intervals hold which markers, as index arrays."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from mind_panel.genome.keys import LAST_POSITION, POSITION_BITS, Sorted, expand
from mind_panel.model import Floats, InputError, Ints

MAX_OVERLAPS = 50_000_000


@dataclass(frozen=True, eq=False)
class Runs:
    """Each marker's segment, or -1, in a few numbers per interval however many the markers."""

    by_place: Sorted
    edges: Ints
    """Where each run begins among the sorted markers, and where the last one ends."""
    number: Ints

    def spread(self, size: int) -> Ints:
        """Return the segment of each of the study's ``size`` rows."""
        segment = np.full(size, -1, np.int32)
        segment[self.by_place.rows] = np.repeat(self.number, np.diff(self.edges))
        return segment

    def at(self, places: Ints) -> Ints:
        """Return the segments of some of the markers, given their place keys."""
        begins = self.by_place.keys[self.edges[:-1]]
        return np.insert(self.number, 0, -1)[np.searchsorted(begins, places, side="right")]


def segments(by_place: Sorted, start: Ints, end: Ints, *, name: str) -> tuple[Runs, csr_array]:
    """Cut the markers into segments: runs that the same intervals hold.

    Returns the runs, and the holders as segments × intervals.
    """
    first, stop = by_place.between(start, end)
    held = np.flatnonzero(stop > first)
    edges = np.unique(np.concatenate([[0, by_place.rows.size], first[held], stop[held]]))
    first, stop = np.searchsorted(edges, first[held]), np.searchsorted(edges, stop[held])
    if (stop - first).sum() > MAX_OVERLAPS:
        raise InputError(
            f"{name}: its intervals overlap more than {MAX_OVERLAPS:,} times. "
            "Merge them, or use a smaller window."
        )
    owner, run = expand(first, stop)
    covered = np.bincount(run, minlength=edges.size - 1) > 0
    number = np.where(covered, np.cumsum(covered) - 1, -1).astype(np.int32)
    holders = csr_array(
        (np.ones(run.size, bool), (number[run], held[owner].astype(np.int32))),
        shape=(int(covered.sum()), start.size),
    )
    return Runs(by_place, edges, number), holders


def merge(start: Ints, end: Ints) -> tuple[Ints, Ints]:
    """Return the union of intervals as disjoint ones, in order."""
    order = np.argsort(start)
    start, reach = start[order], np.maximum.accumulate(end[order])
    opens = start > np.append(-1, reach)[:-1]
    return start[opens], reach[np.roll(opens, -1)]


def complement(start: Ints, end: Ints, by_place: Sorted) -> tuple[Ints, Ints]:
    """Return the stretches of the markers' chromosomes outside some disjoint intervals."""
    origins, at = [], 0
    while at < by_place.keys.size:
        origins.append(by_place.keys[at] >> POSITION_BITS << POSITION_BITS)
        at = int(np.searchsorted(by_place.keys, origins[-1] + LAST_POSITION, side="right"))
    first = np.unique(np.concatenate([np.array(origins, np.int64), end + 1]))
    following = np.append(start, np.iinfo(np.int64).max)[np.searchsorted(start, first)]
    return first, np.minimum(following - 1, first | LAST_POSITION)


def divide(start: Ints, end: Ints, merit: Ints, *, name: str) -> tuple[Ints, Ints, Ints]:
    """Cut intervals into disjoint pieces; return the pieces' ends, in order, and their owners.

    A place belongs to the interval of most merit that holds it, and of equals to the last.
    """
    if not start.size:
        return start, end, start
    edges = np.unique(np.concatenate([start, end + 1]))
    runs, holders = segments(Sorted.of(edges), start, end, name=name)
    by_merit = np.argsort(merit, kind="stable")
    winner = by_merit[best_holder(holders, np.argsort(by_merit).astype(float)).astype(np.intp)]
    piece = runs.at(edges[:-1])
    held = piece >= 0
    return edges[:-1][held], edges[1:][held] - 1, winner[piece[held]]


def nearest(start: Ints, end: Ints, margin: float, *, name: str) -> tuple[Ints, Ints, Ints]:
    """`divide` the genome among intervals, which reach ``margin`` past their ends.

    A place belongs to the shortest interval that holds it or, outside them all, to the nearest.
    """
    low, high, owner = divide(start, end, start - end, name=name)
    gap, reach = low[1:] - high[:-1] - 1, round(margin)
    before = np.minimum(np.append(reach, gap // 2), reach)
    after = np.minimum(np.append(gap - gap // 2, reach), reach)
    return low - before, high + after, owner


def middle_overlap(low: Ints, high: Ints, score: Floats, start: Ints, end: Ints) -> Floats:
    """Return a typical score of the regions that overlap each interval: that at their mean rank.

    Ranks are whole numbers, so the order of the regions cannot change the sums. NaN is no overlap.
    """
    values, rank = np.unique(score, return_inverse=True)
    totals = []
    for edge, limit in ((low, end + 1), (high, start)):  # those begun by the end, less those over
        order = np.argsort(edge)
        count = np.searchsorted(edge[order], limit)
        totals.append(np.stack([count, np.append(0, np.cumsum(rank[order]))[count]]))
    count, ranks = totals[0] - totals[1]
    return np.where(count > 0, values[ranks // np.maximum(count, 1)], np.nan)


def range_max(values: Floats | Ints, first: Ints, stop: Ints) -> Floats:
    """Return the largest of ``values[first:stop]`` for each range; -inf for an empty one."""
    order = np.argsort(first)  # in order, the stretches between the ranges are read only once
    bounds = np.column_stack([first[order], stop[order]]).ravel()
    best = np.empty(first.size)
    best[order] = np.maximum.reduceat(np.append(values, -np.inf), bounds)[::2]
    return np.where(stop > first, best, -np.inf)


def best_overlap(
    low: Ints, high: Ints, score: Floats, start: Ints, end: Ints, *, name: str
) -> Floats:
    """Return the best score of the regions ``low``–``high`` that overlap each ``start``–``end``.

    Such a region either begins inside the interval or holds the interval's start.
    """
    regions = Sorted.of(low)
    best = range_max(score[regions.rows], *regions.between(start, end))
    runs, holders = segments(Sorted.of(start), low, high, name=name)
    return np.maximum(best, np.append(best_holder(holders, score), -np.inf)[runs.at(start)])


def best_holder(holders: csr_array, score: Floats) -> Floats:
    """Return the highest score among each segment's holders; NaN where none has a score."""
    return np.fmax.reduceat(score[holders.indices], holders.indptr[:-1])
