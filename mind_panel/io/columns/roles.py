"""Decide which column of a table plays which role."""

import difflib
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from mind_panel.io.columns import formats, tools
from mind_panel.io.columns.formats import ROLES, key, words
from mind_panel.io.table.scan import SAMPLE, Scan
from mind_panel.model import InputError, Level

_RESULTS = ("p", "neglog10p", "z", "t", "adjusted_p")
_WITH_RESULT = (*_RESULTS, "chisq", "beta", "odds_ratio", "se", "ci_lower", "ci_upper", "n", "freq")
_ROLE_WORDS = {"val", "value", "values", "score", "1"} | {
    word for role in _WITH_RESULT for mark in ROLES[role].marks for word in mark
}
_GENE_IDS = frozenset(formats.GENE_IDS.split())
HALF = 0.5
"""A column is of a kind if this share of its cells is: real columns of ids mix several."""
NEARLY_ALL = 0.9
"""The share that is asked for where a wrong guess would change the cells."""


@dataclass(frozen=True)
class Roles:
    """A table's columns by role, and what else its header shows."""

    columns: Mapping[str, str]
    level: Level
    format: tools.Format
    rivals: Sequence[str]
    """Columns of results that have as good a claim as the one that was taken."""


def find_column(scan: Scan, wanted: object) -> str:
    """Return the column that the user means, in any letter case and punctuation."""
    wanted = str(wanted)
    if wanted in scan.header:
        return wanted
    alike = [column for column in scan.header if key(column) == key(wanted)]
    if len(alike) == 1:
        return alike[0]
    near = alike or difflib.get_close_matches(wanted, scan.header, n=1)
    cure = f"Did you mean {near[0]!r}?" if near else f"It has {listed(scan.header)}."
    raise InputError(f"{scan.name}: there is no column {wanted!r}. {cure}")


def listed(names: Iterable[object], most: int = 12) -> str:
    """Return the first few names, for a message."""
    shown = [" ".join(str(name).split())[:40] for name in names]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")


def is_numbered(ids: Iterable[object]) -> bool:
    """Whether ids are numbers, however they are written. The first ones decide."""
    first = [str(name) for name in itertools.islice(ids, SAMPLE)]
    return sum(bool(re.match(formats.NUMBERED_ID, name)) for name in first) > NEARLY_ALL * len(
        first
    )


def find_roles(scan: Scan, named: Mapping[str, str | None], level: Level | None = None) -> Roles:
    """Fill each role with the column that the user named or else the best known name.

    Naming a role "" leaves it empty.
    """
    for role in named.keys() - ROLES.keys():
        near = difflib.get_close_matches(role, ROLES, n=1)
        cure = f"Did you mean {near[0]}?" if near else f"Columns are named by {', '.join(ROLES)}."
        raise InputError(f"{scan.name}: there is no option {role!r}. {cure}")
    form = tools.recognise(map(key, scan.header))
    taken = {role: find_column(scan, column) for role, column in named.items() if column}
    free = [role for role in ROLES if named.get(role) is None]

    # The column of results leads: one that the user named keeps its rivals out.
    leaders = [role for role in ("p", "neglog10p", "z") if role in taken]
    if leaders:
        free = [role for role in free if role not in ("p", "neglog10p")]
    elif "t" in taken or {"beta", "se"} <= taken.keys():
        free = [role for role in free if role != "z"]
    finder = _Finder(scan, form, taken)
    rivals: list[str] = []
    lead = taken[leaders[0]] if leaders else None
    for roles in (("p", "neglog10p"), ("z", "t"), ("adjusted_p",)):
        for search, role in itertools.product((finder.by_name, finder.by_word), roles):
            if lead is None and role in free and (found := search(role)):
                lead = taken[role] = found[0]
                rivals = [
                    c for c in found if search == finder.by_word or _plain_key(c) == key(lead)
                ]
    if taken.keys() & {"p", "neglog10p", "z"}:  # nothing then needs the groups' sizes
        free = [role for role in free if role not in ("n_cases", "n_controls")]
    for role in free:
        if role not in taken and role != "id" and (found := finder.beside(role, lead)):
            taken[role] = found[0]
    if "id" in free and (found := finder.ids(level)):
        taken["id"] = found[0]
    columns = {role: taken[role] for role in ROLES if role in taken}
    return Roles(columns, level or form.level or _level(scan, columns), form, rivals[1:])


def _plain_key(column: str) -> str:
    """Return a name's key, without the number that tells it from an earlier column of that name."""
    return key(re.sub(r" \(\d+\)$", "", column))


def _affix(column: str) -> set[str]:
    """Return what a name says beside its role: the trait, model or population."""
    return set(words(column)) - _ROLE_WORDS


class _Finder:
    """Lists the columns, not yet taken, that could play a role, best first."""

    def __init__(self, scan: Scan, form: tools.Format, taken: Mapping[str, str]) -> None:
        self._scan, self._form, self._taken, self._chosen = scan, form, taken, set(taken)
        self._by_key: defaultdict[str, list[str]] = defaultdict(list)
        self._by_word: defaultdict[str, list[str]] = defaultdict(list)
        self._order = {column: k for k, column in enumerate(scan.header)}
        for column in scan.header:
            self._by_key[_plain_key(column)].append(column)
            for word in words(column):
                self._by_word[word].append(column)

    def _usable(self, columns: Iterable[str], numeric: bool = False) -> list[str]:
        free = [column for column in columns if column not in self._taken.values()]
        fitting = [column for column in free if not numeric or self._scan.is_numeric(column)]
        return sorted(fitting, key=lambda column: not self._scan.firsts(column))

    def _named(self, names: str) -> list[str]:
        return [column for name in names.split() for column in self._by_key[name]]

    def by_name(self, role: str) -> list[str]:
        found = self._named(self._form.roles.get(role, ROLES[role].names))
        found = [c for c in found if {*words(c)}.isdisjoint(ROLES[role].never.split())]
        # A result that holds text is an error to report, not a reason to look elsewhere.
        return self._usable(found, ROLES[role].numeric and role not in ("p", "beta", "se", "z"))

    def by_word(self, role: str) -> list[str]:
        if role in self._form.roles:
            return []
        marked = {column for mark in ROLES[role].marks for column in self._by_word[mark[0]]}
        found = sorted(filter(ROLES[role].is_worded, marked), key=self._order.__getitem__)
        return self._usable(found, ROLES[role].numeric)

    def beside(self, role: str, lead: str | None) -> list[str]:
        """Prefer the column that goes with the results: ``beta_EUR`` for ``pval_EUR``."""
        named, worded = self.by_name(role), self.by_word(role)
        if role in _WITH_RESULT and lead and (affix := _affix(lead)):
            matching = [column for column in worded if _affix(column) == affix]
            return matching or (named if role not in ("p", "neglog10p") else [])
        lone = len(worded) == 1 and (role not in _RESULTS or lead is None)
        if role in ("chr", "pos") and worded and all(map(formats.stated_build, worded)):
            worded, lone = worded[:1], True  # the same place on two builds
        if role == "chr" and lone:
            lone = self._scan.share(worded[0], f"{formats.CHROMOSOME}$") > HALF
        return named or (worded if lone else [])

    def ids(self, level: Level | None) -> list[str]:
        """List the columns that could name the rows: what was tested, not what lies near it."""
        if "id" in self._form.roles:
            return self.by_name("id")
        scan, is_placed = self._scan, "pos" in self._taken
        markers = self._usable(self._named(formats.MARKER_IDS)) or self.by_word("id")
        genes = self._usable(self._named(formats.GENE_IDS))
        plain = self._usable(self._named(formats.PLAIN_IDS))
        rows = self._usable(column for column in scan.header if column == formats.ROW_NAMES)
        if not markers:  # under any name; but without a place, a variant may be a gene's best
            pattern = formats.VARIANT_ID if is_placed else formats.CPG_ID
            markers = self._usable(c for c in scan.header if scan.share(c, pattern) > NEARLY_ALL)

        if level == "gene" or (markers and genes and self._is_per_gene(genes[0], markers[0])):
            found = genes + plain + markers
        else:
            if is_placed and (
                not genes or "effect_allele" in self._taken or _repeats(scan, genes[0])
            ):
                found = markers + plain  # a gene here is only the marker's neighbour
            else:
                found = markers + [c for c in plain if _is_variant(scan, c)] + genes + plain
            found.sort(key=lambda column: scan.share(column, r"rs\d") < HALF)
        if rows and not markers and not self._are_made_up(rows[0], genes):
            found = rows + found

        if filled := [column for column in found if scan.firsts(column)]:
            return filled
        if level == "gene" and "start" in self._taken:  # a BED file whose names are Entrez ids
            return self._usable(
                column for column in scan.header if is_numbered(scan.firsts(column))
            )
        if self._taken.keys() & {"pos", "start"} - self._chosen:
            return []
        return self._texts() or ([] if self._chosen & {"pos", "start"} else rows or found)

    def _texts(self) -> list[str]:
        """List the columns of text in which most rows differ."""
        scan = self._scan
        texts = self._usable(column for column in scan.header if not scan.is_numeric(column))
        return [c for c in texts if scan.sample[c].nunique() > HALF * len(scan.sample)]

    def _is_per_gene(self, gene: str, marker: str) -> bool:
        """Whether each row is a gene, and the marker beside it only that gene's best."""
        is_best = any(key(marker).startswith(word) for word in formats.BEST_OF.split())
        is_first = self._order[gene] < self._order[marker]
        if self._scan.share(marker, formats.CPG_ID) > HALF:
            return False
        is_aside = key(marker) not in formats.MARKER_IDS.split() and "pos" not in self._taken
        return (is_best or is_aside) and is_first and not _repeats(self._scan, gene)

    def _are_made_up(self, rows: str, genes: Sequence[str]) -> bool:
        """Whether row names are a count, or genes that R made unique, as in ``CD3E.1``."""
        names = self._scan.firsts(rows)
        return self._scan.share(rows, r"\d+[.)]?$") == 1 or any(
            len(self._scan.firsts(column)) == len(names)
            and all(map(str.startswith, names, self._scan.firsts(column), strict=True))
            for column in genes
        )


def _repeats(scan: Scan, column: str) -> bool:
    return bool(scan.sample[column].dropna().duplicated().mean() > 1 - NEARLY_ALL)


def _is_variant(scan: Scan, column: str) -> bool:
    return scan.share(column, formats.VARIANT_ID) + scan.share(column, formats.POSITION_ID) >= HALF


def gene_columns(scan: Scan) -> list[str]:
    """Return the columns that hold names of genes, by their header or their Ensembl ids."""
    return [
        column
        for column in scan.header
        if scan.firsts(column)
        and (key(column) in _GENE_IDS or scan.share(column, formats.ENSEMBL_ID) > HALF)
    ]


def _level(scan: Scan, columns: Mapping[str, str]) -> Level:
    spans = {"chr", "start", "end"} <= columns.keys() and "pos" not in columns
    if "id" not in columns:
        return "region" if spans and "effect_allele" not in columns else "marker"
    ids = columns["id"]
    if scan.share(ids, formats.REGION_ID) >= HALF:
        return "region"
    if _is_variant(scan, ids) or key(ids) in formats.MARKER_IDS.split():
        return "marker"
    if key(ids) in _GENE_IDS:
        return "gene"
    if spans:
        return "region"
    return "marker" if {"pos", "effect_allele"} & columns.keys() else "gene"
