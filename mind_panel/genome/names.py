"""Which gene a name means."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from mind_panel.genome.keys import as_text, span_keys
from mind_panel.model import Bools, Genes, Ints

UNKNOWN, AMBIGUOUS = -1, -2
NAME_COLUMNS = ("id", "other_id")
SAME_LOCUS = 100_000
"""Records of one symbol within this many bases of each other describe one gene."""
_BETWEEN_NAMES = r"[;|]|///"
_SPELLINGS = (
    (r"(ENS[A-Z]*G\d+)\.\d+(?:_\d+)?", r"\1"),
    (r"(\d+)\.0", r"\1"),
    (r"(?:15-Sep|Sep-15|SEP15)", "SELENOF"),
    (r"(?:0?(\d+)-Sept?|Sept?-0?(\d+)|SEPT(\d+))", r"SEPTIN\1\2\3"),
    (r"(?:0?([3-9]|1[01])-Mar|Mar-0?([3-9]|1[01])|MARCH(\d+))", r"MARCHF\1\2\3"),
    (r"(?:0?1-Dec|Dec-0?1|DEC1)", "DELEC1"),
    (r"(?:0?[12]-Mar|Mar-0?[12])", ""),
)
_ODD = f"(?i)^(?:{'|'.join(pattern for pattern, _ in _SPELLINGS)})$"


def plain(names: Any) -> pd.Series:
    """Return names without padding, Ensembl versions or the ".0" of an Entrez id.

    Symbols that spreadsheets turn into dates take one spelling: 2-Sep, SEPT2 and SEPTIN2 all
    become SEPTIN2. 1-Mar and 2-Mar become "", since each may have been either of two genes.
    """
    text = pd.Series(names, dtype="str").reset_index(drop=True).fillna("").str.strip()
    array = as_text(text)
    odd = np.flatnonzero(np.asarray(pc.match_substring_regex(array, _ODD)))
    if not odd.size:
        return text
    array = array.take(odd)
    for pattern, replacement in _SPELLINGS:
        array = pc.replace_substring_regex(array, f"(?i)^{pattern}$", replacement)
    text.iloc[odd] = array.to_pylist()
    return text


def with_members(table: pd.DataFrame) -> tuple[pd.DataFrame, Ints]:
    """Return a table's names, and after them each name of the cells that hold several.

    A protein group "A;B" or a probe "A /// B" names both genes. The array gives the table's row
    for each row that is returned.
    """
    names, rows = [table.filter(NAME_COLUMNS)], [np.arange(len(table))]
    for _, cells in names[0].items():
        groups = cells.reset_index(drop=True)[cells.str.contains(_BETWEEN_NAMES).to_numpy(bool)]
        if len(groups):
            members = groups.str.split(_BETWEEN_NAMES, regex=True).explode().astype("str")
            names.append(members.to_frame("id"))
            rows.append(members.index.to_numpy())
    return pd.concat(names, ignore_index=True), np.concatenate(rows)


class Resolved[T]:
    """What a function makes of a table's names, remembered for tables that have the same names.

    The members of a family, such as the tissues of an atlas, then look their genes up only once.
    """

    def __init__(self, resolve: Callable[[pd.DataFrame], T]) -> None:
        self._resolve = resolve
        self._last: tuple[pd.DataFrame, T] | None = None

    def __call__(self, table: pd.DataFrame) -> T:
        names, last = table.filter(NAME_COLUMNS), self._last
        if last is None or not names.equals(last[0]):
            last = self._last = names, self._resolve(names)
        return last[1]


class Lookup:
    """Names with a value each. The exact spelling is tried first, and then any case."""

    def __init__(self, names: pd.Series, values: Ints) -> None:
        self._tables = []
        for spelling in (names, names.str.upper()):
            code, distinct = pd.factorize(spelling, use_na_sentinel=False)
            value = np.full(len(distinct) + 1, UNKNOWN)
            value[code] = values
            value[code[value[code] != values]] = AMBIGUOUS
            value[np.flatnonzero(distinct == "")] = UNKNOWN
            self._tables.append((pd.Index(distinct), value))

    def __call__(self, names: pd.Series) -> Ints:
        """Return each name's value, `UNKNOWN` or `AMBIGUOUS`."""
        (exact, values), (folded, folded_values) = self._tables
        found = values[exact.get_indexer(names)]
        if (rest := found == UNKNOWN).any():
            found[rest] = folded_values[folded.get_indexer(names[rest].str.upper())]
        return found


@dataclass(frozen=True, eq=False)
class GeneIndex:
    """A gene table, ready for look-ups by name. `gene_index` makes one per table."""

    table: pd.DataFrame
    names: pd.DataFrame

    @cached_property
    def order(self) -> Ints:
        """The rows along the genome, whatever the order of the file."""
        start, end = span_keys(self.table)
        return np.lexsort((pd.factorize(self.table["gene"], sort=True)[0], end, start))

    @cached_property
    def coding(self) -> Bools:
        """Which rows are protein-coding; all, where the table does not say."""
        if "biotype" in self.table:
            coding = self.table["biotype"].isin(["protein_coding", "protein-coding"]).to_numpy()
            if coding.any():
                return coding
        return np.ones(len(self.table), bool)

    @cached_property
    def main(self) -> Ints:
        """The row that stands for each row's gene.

        Annotations hold some genes twice, as neighbouring records or on both X and Y. The main
        record is the protein-coding one, then the longest.
        """
        rows = self.order[self.table["gene"].duplicated(keep=False).to_numpy()[self.order]]
        main = np.arange(len(self.table))
        if not rows.size:
            return main
        twins = self.table.iloc[rows].assign(row=rows, coding=self.coding[rows])
        twins["chr"] = twins["chr"].astype("str")
        twins["length"] = (twins["end"] - twins["start"]).where(twins["chr"] != "Y", -1)
        twins["chr"] = twins["chr"].replace("Y", "X")
        by_name = twins.groupby(["gene", "chr"])
        gap = by_name["start"].transform("max") - by_name["end"].transform("min")
        on_both = (by_name["length"].transform("min") < 0) & (by_name["row"].transform("size") == 2)
        twins = twins[(gap <= SAME_LOCUS) | on_both]
        twins = twins.sort_values(["coding", "length"], kind="stable")
        main[twins["row"]] = twins.groupby(["gene", "chr"])["row"].transform("last")
        return main

    @cached_property
    def principal(self) -> Ints:
        """The genes to report, along the genome: the protein-coding ones, each once."""
        return self.order[self.coding[self.order] & (self.main[self.order] == self.order)]

    @cached_property
    def _lookups(self) -> list[Lookup]:
        names, rows = plain(self.names["name"]), self.main[self.names["row"].to_numpy()]
        current = self.names["current"].to_numpy(bool)
        return [Lookup(names[which], rows[which]) for which in (current, ~current)]

    def find(self, names: Any) -> Ints:
        """Return each name's row in the table, `UNKNOWN` or `AMBIGUOUS`.

        A previous symbol counts only if no gene bears that name now and one gene alone bore it.
        """
        text = plain(names)
        rows = self._lookups[0](text)
        if (rest := rows == UNKNOWN).any():
            rows[rest] = self._lookups[1](text[rest])
        return rows

    def find_rows(self, table: pd.DataFrame) -> Ints:
        """`find` the ``id`` of each row of a study or an EDS, or failing that its ``other_id``."""
        rows = self.find(table["id"])
        if "other_id" in table:
            rest = np.flatnonzero(rows < 0)
            second = self.find(table["other_id"].iloc[rest])
            rows[rest] = np.where(second >= 0, second, rows[rest])
        return rows

    @cached_property
    def find_members(self) -> Resolved[tuple[Ints, Ints]]:
        """Given a table, `find_rows` of its `with_members`, and the table's row for each."""

        def resolve(table: pd.DataFrame) -> tuple[Ints, Ints]:
            names, rows = with_members(table)
            return self.find_rows(names), rows

        return Resolved(resolve)

    @cached_property
    def biotypes(self) -> pd.Categorical | None:
        """Each row's kind of gene, where the table says."""
        if "biotype" not in self.table:
            return None
        return pd.Categorical(self.table["biotype"].astype("str").fillna("untyped"))


_INDEXES: WeakKeyDictionary[Genes, GeneIndex] = WeakKeyDictionary()


def gene_index(genes: Genes) -> GeneIndex:
    """Return the index of a gene table, which lasts as long as the table does."""
    return _INDEXES.setdefault(genes, GeneIndex(genes.table, genes.names))
