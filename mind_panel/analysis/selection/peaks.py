"""The markers that are strong enough to be part of a locus, and the peaks that they form."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from mind_panel.analysis.fitting.family import Family
from mind_panel.analysis.fitting.per_family import per_family
from mind_panel.analysis.selection.families import joined, rows_of
from mind_panel.analysis.selection.linkage import Panel, gather
from mind_panel.genome.index import StudyIndex
from mind_panel.genome.keys import name_keys, run_starts
from mind_panel.model import Floats, Ints
from mind_panel.stats.loci import density_levels, strength

PEAK = 250_000
"""The reach of one peak, in bases: markers this near to a lead count as evidence for it. Strong LD
in humans seldom goes further. At 100 kb one cause is often counted as two, which raises the false
share; at 500 kb two causes are often counted as one, which costs power."""
CANDIDATE_P = (5e-4, 0.05)
"""The limits of the p below which a marker can be part of a locus. Within them, it is set to let
about one null marker pass in each LD block, so that peaks stand apart in a study of any density."""


@dataclass(frozen=True, eq=False)
class Peaks:
    """The markers that pass the cut, by falling |z|. No prior has a say, so refits share them."""

    members: Ints
    """Places in the families, taken end to end."""
    rows: Ints
    places: Ints
    z: Floats
    cut: float
    peak: Ints
    """The number of each one's peak, or −1 for a marker that is selected apart."""
    gather: partial[tuple[Ints, Floats]]
    """Groups them into loci, given in any order of merit."""
    least_r2: float
    density: NDArray[np.uint8]
    """By study row."""
    family_density: tuple[NDArray[np.uint8], ...]
    """The same by member of each family."""
    unplaced: int


@per_family(keep=2)
def find_peaks(
    *families: Family, index: StudyIndex, shape: tuple[Panel | None, float, float]
) -> Peaks:
    """Return the peaks of these families. ``shape`` is the panel, a locus's reach and its r²."""
    (panel, distance, least_r2), main = shape, families[0]
    assert main.block is not None
    per_block = len(main.rows) / np.count_nonzero(np.bincount(main.block))
    least = -np.log10(np.clip([1 / per_block], *CANDIDATE_P))
    neglog10p, cut = joined(families, "neglog10p"), strength(least).item()
    passing = np.flatnonzero(neglog10p >= least)
    rows = rows_of(families, passing)
    places, z = index.places(rows), strength(neglog10p[passing])
    order = np.lexsort((name_keys(index.study.table["id"].iloc[rows]), places, -z))
    order = order[places[order] > 0]
    members, rows, places, z = passing[order], rows[order], places[order], z[order]

    group = partial(gather, distance=distance, panel=panel, least_r2=least_r2)
    fitted, peak = members < len(main.rows), np.full(len(members), -1)
    # To count the causes, every signal that the genotypes set apart is a peak, however weak.
    tops, _ = group(rows[fitted], places[fitted], z[fitted], distance=PEAK, own_signal=cut)
    peak[fitted] = np.unique(tops, return_inverse=True)[1]
    density = _density(index)
    by_family = tuple(density[family.rows] for family in families)
    rest = group, least_r2, density, by_family, len(passing) - len(rows)
    return Peaks(members, rows, places, z, cut, peak, *rest)


def _density(index: StudyIndex) -> NDArray[np.uint8]:
    """Count the markers in a peak's width round each study row, to the nearest fifth of that."""
    along = index.by_place
    step = along.keys // (PEAK // 5)
    starts = np.flatnonzero(run_starts(step))
    edges, steps = np.append(starts, len(step)), step[starts]
    first, stop = np.searchsorted(steps, steps - 2), np.searchsorted(steps, steps + 2, "right")
    levels = np.repeat(density_levels(edges[stop] - edges[first]), np.diff(edges))
    density = np.full(len(index), levels.mean(), np.uint8)
    density[along.rows] = levels
    return density
