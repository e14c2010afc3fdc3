"""The keys by which other tables are joined to a study."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

from mind_panel.genome.alleles import Alleles
from mind_panel.genome.builds import require_same_build
from mind_panel.genome.id_kinds import id_kind, species_of
from mind_panel.genome.keys import Hashes, Sorted, any_rsid, mix, name_keys, places_of, span_keys
from mind_panel.genome.names import (
    NAME_COLUMNS,
    UNKNOWN,
    Lookup,
    Resolved,
    gene_index,
    plain,
    with_members,
)
from mind_panel.model import Bools, Genes, Ints, Study, Table

KEY_COLUMNS = ["id", "other_id", "chr", "pos", "end", "effect_allele", "other_allele"]
"""The columns of a study that its index reads."""


@dataclass(frozen=True, eq=False)
class StudyIndex:
    """A study's join keys. Each is built on first use and shared by all the EDSs."""

    study: Study
    genes: Genes | None = None
    gene_segments: WeakValueDictionary[float, Any] = field(default_factory=WeakValueDictionary)
    """The result of `Segments.of_genes` for each window, for as long as an EDS uses it."""

    def __post_init__(self) -> None:
        if self.genes is not None and self.study.level != "gene":
            require_same_build(self.study, self.genes)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle without what is derived, which is built again on first use."""
        return type(self), (self.study, self.genes)

    def __len__(self) -> int:
        return len(self.study)

    @cached_property
    def by_name(self) -> Sorted:
        """The rows in order of their `name_keys`."""
        return Sorted.of(name_keys(self.study.table["id"]))

    @cached_property
    def has_rsids(self) -> bool:
        """Whether any of the study's ids may hold an rsID."""
        return any_rsid(self.study.table["id"])

    @cached_property
    def by_place(self) -> Sorted:
        """The rows that have a position, along the genome."""
        return Sorted.of(places_of(self.study.table))

    def places(self, rows: Any) -> Ints:
        """Return the place keys of some rows."""
        table = self.study.table
        return places_of(table[table.columns.intersection(["chr", "pos"])].iloc[rows])

    @property
    def hashes(self) -> Hashes:
        """A well-mixed hash per row, from the id and, where ids repeat, the position and alleles.

        It does not depend on the order of the rows, the effect allele or the process. It is quick
        to derive and large to keep, so it is not cached.
        """
        hashes = np.zeros(len(self), np.uint64)
        hashes[self.by_name.rows] = self.by_name.keys
        rows = self.by_name.rows[self.by_name.repeated]
        if rows.size:
            alleles = Alleles.of(self.study.table, rows).unordered
            hashes[rows] = mix(hashes[rows] + mix(mix(self.places(rows)) + alleles))
        return hashes

    @cached_property
    def by_hash(self) -> Ints:
        """Every row, in an order that does not depend on the order of the file."""
        if self.by_name.rows.size == len(self) and not self.by_name.repeated.any():
            return self.by_name.rows
        return Sorted.of(self.hashes | np.uint64(1)).rows

    @cached_property
    def gene_rows(self) -> Ints:
        """For a study of genes, each row's row in the gene table; negative where it has none."""
        if self.genes is None:
            return np.full(len(self), UNKNOWN)
        return gene_index(self.genes).find_rows(self.study.table)

    @cached_property
    def gene_codes(self) -> Ints:
        """For a study of genes, a number per row that the rows of one gene share."""
        text = plain(self.study.table["id"])
        names = np.where(text == "", -np.arange(1, len(self) + 1), pd.factorize(text, sort=True)[0])
        first = pd.Series(names).groupby(self.gene_rows).transform("min")
        return np.unique(np.where(self.gene_rows < 0, names, first), return_inverse=True)[1]

    @cached_property
    def gene_lookups(self) -> list[Lookup]:
        """`gene_codes` by the study's own ``id`` and ``other_id``."""
        table = self.study.table
        return [Lookup(plain(table[c]), self.gene_codes) for c in NAME_COLUMNS if c in table]

    @cached_property
    def is_symbolic(self) -> bool:
        """Whether the study's ids are gene symbols already."""
        return id_kind(self.study.table["id"])[0].is_symbol

    def symbols(self, rows: Ints) -> np.ndarray:
        """Return the symbol of some rows of a study of genes; its id where none is known.

        It is that of the gene table or, failing that, of the study's second column of names.
        """
        table = self.study.table
        names = table["id"].iloc[rows].reset_index(drop=True)
        second = table["other_id"].dropna() if "other_id" in table else []
        if not self.is_symbolic and len(second) and id_kind(second)[0].is_symbol:
            names = table["other_id"].iloc[rows].reset_index(drop=True).fillna(names)
        if self.genes is not None:
            column = "mouse_symbol" if self._by_orthologs else "gene"
            listed = self.genes.table.get(column, pd.Series(dtype="str"))
            names = listed.reindex(self.gene_rows[rows]).reset_index(drop=True).fillna(names)
        return names.to_numpy(object)

    @cached_property
    def _by_orthologs(self) -> bool:
        """Whether the gene table is of human genes, and the study of their orthologs in mice."""
        if self.genes is None or species_of(self.study) != "mouse":
            return False
        return id_kind(self.genes.table["gene"])[0].species != "mouse"

    @cached_property
    def members(self) -> tuple[StudyIndex, Ints]:
        """For a study of genes, the index of its `with_members`, and the study row of each."""
        names, rows = with_members(self.study.table)
        has_groups = rows.size > len(self)
        return StudyIndex(
            replace(self.study, table=names), self.genes
        ) if has_groups else self, rows

    @cached_property
    def codes_of(self) -> Resolved[tuple[Ints, Bools, Ints]]:
        """Given a table, `find_genes` of its `with_members`, and the table's row for each."""

        def resolve(table: pd.DataFrame) -> tuple[Ints, Bools, Ints]:
            names, rows = with_members(table)
            codes, direct = self.find_genes(names)
            direct[len(table) :] = False  # a gene's own row beats that of a group which holds it
            return codes, direct, rows

        return Resolved(resolve)

    def find_genes(self, table: pd.DataFrame) -> tuple[Ints, Bools]:
        """Return the `gene_codes` that a table's rows name; negative where they name none.

        The study's own names are tried first, and then the gene table's. The second array says
        which rows matched by their very id.
        """
        codes, direct = np.full(len(table), UNKNOWN), np.zeros(len(table), bool)
        for column, cells in table.filter(NAME_COLUMNS).items():
            names = plain(cells)
            for lookup in self.gene_lookups:
                rest = np.flatnonzero(codes < 0)
                found = lookup(names.iloc[rest])
                codes[rest] = np.where(found == UNKNOWN, codes[rest], found)
            direct |= (codes >= 0) & (column == "id")
        if self.genes is not None:
            code_of = np.full(len(self.genes), UNKNOWN)
            placed = self.gene_rows >= 0
            code_of[self.gene_rows[placed]] = self.gene_codes[placed]
            rest = np.flatnonzero(codes == UNKNOWN)
            genes = gene_index(self.genes).find_rows(table.iloc[rest])
            codes[rest] = np.where(genes >= 0, code_of[np.maximum(genes, 0)], genes)
        return codes, direct

    @property
    def placed_by(self) -> Table:
        """What gives the rows their places: the gene table for a study of genes, or the study."""
        return self.genes if self.study.level == "gene" and self.genes is not None else self.study

    @cached_property
    def has_spans(self) -> bool:
        """Whether the study's own rows are spans, such as genes or windows."""
        table = self.study.table
        if not ("pos" in table and "end" in table and pd.api.types.is_integer_dtype(table["end"])):
            return False
        return bool((table["end"] > table["pos"]).any())

    def gene_spans(self, margin: float = 0) -> tuple[Ints, Ints]:
        """Return each row's first and last place in `placed_by`; both 0 where unknown."""
        table, genes = self.study.table, self.placed_by
        if genes is not self.study:
            found = self.gene_rows >= 0
            rows = np.where(found, self.gene_rows, 0)
            start, end = span_keys(genes.table, margin)
            return start[rows] * found, end[rows] * found
        if "chr" in table and "pos" in table:
            own = {"chr": table["chr"], "start": table["pos"], "end": table["pos"]}
            if self.has_spans:
                own["end"] = np.maximum(table["end"], table["pos"])
            return span_keys(pd.DataFrame(own), margin)
        return np.zeros(len(self), np.int64), np.zeros(len(self), np.int64)
