"""The genes of a fit as groups of rows, and gene sets as groups of those genes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from mind_panel.analysis.fitting.fit import Fit
from mind_panel.analysis.summaries.genes import nearest_genes, principal_genes
from mind_panel.genome import intervals
from mind_panel.genome.keys import Sorted, span_keys
from mind_panel.genome.names import gene_index
from mind_panel.io import read_sets
from mind_panel.model import Floats, InputError, Ints
from mind_panel.validate.rankings import tested


@dataclass(frozen=True, eq=False)
class TestedGenes:
    """The genes that hold a tested row of a fit, along the genome where they have places.

    A study of markers has the protein-coding genes, each with the markers in its window.
    """

    fit: Fit
    names: np.ndarray
    segment: Ints
    """Per row of the study; -1 outside every gene."""
    holds: csr_array
    """Genes × segments."""
    start: Ints
    end: Ints
    """Place keys, with the window around markers; 0 where unknown."""
    keys: Ints
    """Each gene's row in the gene table or, for a study of genes, its code."""

    @classmethod
    def of(cls, fit: Fit) -> TestedGenes:
        """Find the genes of a fit. Raises `InputError` where markers cannot be placed in genes."""
        usable, index = tested(fit), fit.index
        if fit.study.level == "gene":
            rows = index.by_hash[usable[index.by_hash]]
            start, end = index.gene_spans()
            rows = rows[np.argsort(start[rows], kind="stable")]
            segment = np.full(len(fit), -1)
            segment[rows], keys = pd.factorize(index.gene_codes[rows])
            rows = rows[np.unique(segment[rows], return_index=True)[1]]
            holds = csr_array((np.ones(rows.size), (np.arange(rows.size),) * 2))
            names = nearest_genes(fit, rows)
            return cls(fit, names, segment, holds, start[rows], end[rows], keys)
        genes = principal_genes(fit)
        start, end = span_keys(genes, 1000 * fit.settings.window)
        along = index.by_place
        if not usable.all():
            along = Sorted(along.keys[usable[along.rows]], along.rows[usable[along.rows]])
        runs, holders = intervals.segments(along, start, end, name=fit.study.name)
        held = np.flatnonzero(holders.sum(axis=0))
        if not held.size:
            raise InputError(f"{fit.study.name}: no marker lies in a gene. Check the gene table.")
        holds = csr_array(holders.T, dtype=float)[held]
        names, keys = genes["gene"].to_numpy(object)[held], genes.index.to_numpy()[held]
        return cls(fit, names, runs.spread(len(fit)), holds, start[held], end[held], keys)

    def __len__(self) -> int:
        return self.keys.size

    def per_segment(self, values: Floats | None = None, rows: Any = slice(None)) -> np.ndarray:
        """Sum values, or count, over ``rows`` in each segment."""
        return np.bincount(self.segment[rows] + 1, values, self.holds.shape[1] + 1)[1:]

    @cached_property
    def markers(self) -> Floats:
        """How many rows each gene holds."""
        return self.holds @ self.per_segment()

    def highest(self, values: Floats) -> Floats:
        """Return each gene's highest value, given a value per row of the study."""
        top = np.full(self.holds.shape[1] + 1, -np.inf)
        np.maximum.at(top, self.segment, values)
        return intervals.best_holder(self.holds, top)

    def find(self, table: pd.DataFrame) -> Ints:
        """Return the number of the gene that each row's ``id`` names; -1 if it is none of these."""
        if self.fit.study.level == "gene":
            keys = self.fit.index.find_genes(table)[0]
        else:
            assert self.fit.genes is not None
            keys = gene_index(self.fit.genes).find_rows(table)
        return pd.Index(self.keys).get_indexer(keys)

    def sets(self, data: Any) -> tuple[pd.DataFrame, csr_array]:
        """Read gene sets. Return their ``set`` and ``description``, and sets × genes."""
        members = read_sets(data)
        code, names = pd.factorize(members["gene"])
        gene = self.find(pd.DataFrame({"id": names}))[code]
        number, known = pd.factorize(members["set"])[0], gene >= 0
        if not known.any():
            raise InputError(
                f"The sets name no gene of {self.fit.study.name}: they start with {names[0]!r}. "
                "Give a gene table that has such names."
            )
        about = members.drop_duplicates("set")[["set", "description"]].reset_index(drop=True)
        pairs = np.ones(known.sum(), bool), (number[known], gene[known])
        return about, csr_array(pairs, shape=(len(about), len(self))).astype(float)
