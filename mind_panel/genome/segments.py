"""Runs of a study's rows that the same genes, regions or markers hold."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from mind_panel.genome import intervals
from mind_panel.genome.index import StudyIndex
from mind_panel.genome.keys import span_keys
from mind_panel.genome.names import gene_index
from mind_panel.model import Floats, Ints


@dataclass(frozen=True, eq=False)
class Segments:
    """A study's rows, grouped so that an EDS says one thing of each group.

    An *entry* is what can bear a score: a gene, a region or a marker. A *segment* is a set of
    study rows that the same entries hold. The order of neither depends on the order of the files.
    Work that needs no score, such as summing a segment's markers, can be done once per `Segments`:
    all the ranked EDSs of genes that use one window have the same one.
    """

    index: StudyIndex
    layout: Ints | intervals.Runs
    """`of_row` itself or, far smaller, its runs along the genome."""
    count: int
    holders: csr_array | None = None
    """Segments × entries. None where each segment is one entry, of the same number."""

    @classmethod
    def of_spans(cls, index: StudyIndex, start: Ints, end: Ints, *, name: str) -> Segments:
        """Cut a study of markers by entries that span these places."""
        runs, holders = intervals.segments(index.by_place, start, end, name=name)
        return cls(index, runs, holders.shape[0], holders)

    @classmethod
    def of_nearest(
        cls, index: StudyIndex, start: Ints, end: Ints, margin: float, *, name: str
    ) -> Segments:
        """Cut a study of markers so that each has one holder, as `intervals.nearest` chooses."""
        low, high, owner = intervals.nearest(start, end, margin, name=name)
        runs, pieces = intervals.segments(index.by_place, low, high, name=name)
        count = pieces.shape[0]
        holders = csr_array(
            (pieces.data, owner[pieces.indices], pieces.indptr), (count, start.size)
        )
        return cls(index, runs, count, holders)

    @classmethod
    def of_genes(cls, index: StudyIndex, margin: float) -> Segments:
        """Cut a study of markers by all its genes, which are entries in `GeneIndex.order`."""
        assert index.genes is not None
        if (kept := index.gene_segments.get(margin)) is None:
            genes = gene_index(index.genes)
            spans = span_keys(genes.table.iloc[genes.order], margin)
            kept = index.gene_segments[margin] = cls.of_spans(index, *spans, name=index.genes.name)
        return kept

    @property
    def of_row(self) -> Ints:
        """Each study row's segment, or -1. For genes and regions it is made anew on each call."""
        layout = self.layout
        return layout.spread(len(self.index)) if isinstance(layout, intervals.Runs) else layout

    def at(self, rows: Ints) -> Ints:
        """Return ``of_row[rows]``, quickly where the rows are few."""
        if isinstance(self.layout, intervals.Runs) and len(rows) < len(self.index) // 8:
            return self.layout.at(self.index.places(rows))
        return self.of_row[rows]

    @cached_property
    def sizes(self) -> Ints:
        """How many study rows each segment has."""
        if isinstance(self.layout, intervals.Runs):
            return np.diff(self.layout.edges)[self.layout.number >= 0]
        return np.bincount(self.layout[self.layout >= 0], minlength=self.count)

    def best(self, score: Floats) -> Floats:
        """Return the highest score among each segment's holders; NaN where none has a score."""
        if self.holders is None:
            return score
        best, (segment, entry) = np.full(self.count, -np.inf), self._pairs
        np.maximum.at(best, segment, np.fmax(score, -np.inf)[entry])
        return np.where(best > -np.inf, best, np.nan)

    @cached_property
    def _pairs(self) -> tuple[Ints, ...]:
        assert self.holders is not None
        return tuple(own.astype(np.intp) for own in self.holders.tocoo().coords)
