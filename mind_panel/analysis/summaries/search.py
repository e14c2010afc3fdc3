"""Find markers by what a user types."""

import re
import warnings
from dataclasses import dataclass
lazy from collections.abc import Sequence

import numpy as np
import pandas as pd

from mind_panel.analysis.summaries.genes import has_genes
from mind_panel.genome.keys import Sorted, expand, span_keys
from mind_panel.genome.matching import rows_named
from mind_panel.genome.names import AMBIGUOUS, UNKNOWN, gene_index
from mind_panel.io.columns.roles import listed
from mind_panel.io.table.chromosomes import chromosomes
from mind_panel.model import InputError, Ints, Note
from mind_panel.stats.selection.ranking import descending
lazy from mind_panel.analysis.fitting.fit import Fit

_NUMBER = r"(\d{1,11}(?:\.\d+)?)(kb?|mb?)?"
_REGION = re.compile(rf"([\w.]+):{_NUMBER}(?:-{_NUMBER}|(?:[:_][ACGT]+){{2}})?", re.IGNORECASE)
_CHROMOSOME = re.compile(r"chr(\d+|X|Y|MT?)", re.IGNORECASE)
_UNITS = {"": 1, "k": 1e3, "m": 1e6}


def find(fit: Fit, text: str) -> Ints:
    """Return the study rows that a text names, best first.

    The text holds ids, genes (with their ``window``) or regions such as ``chr6:25-35Mb``,
    ``2:1,200,000-1,300,000``, ``7:5527151`` and ``chrX``, apart by spaces or commas.

    Raises
    ------
    InputError
        If it names no marker at all.

    Warns
    -----
    UserWarning
        If some of its names match nothing. `search` returns those instead.
    """
    found = search(fit, text)
    if found.note:
        warnings.warn(found.note, stacklevel=2)
    return found.rows


@dataclass(frozen=True, eq=False)
class Found:
    """What a search found, and what it did not."""

    rows: Ints
    """The study rows, best first."""
    unmatched: tuple[str, ...]
    """The names that match no marker, as they were typed."""

    @property
    def note(self) -> Note | None:
        """A sentence on the names that match nothing, if there are any."""
        if not self.unmatched:
            return None
        count = f" ({len(self.unmatched):,} names)" * (len(self.unmatched) > 1)
        return Note(f"No marker matches {listed(self.unmatched)}{count}.", "unmatched names")


def search(fit: Fit, text: str) -> Found:
    """Do as `find` does, and also return the names that match nothing."""
    names = list(dict.fromkeys(terms(text)))
    term, rows = locate(fit, names)
    if not rows.size:
        raise _no_match(fit, names)
    rows = descending(fit.log_odds(fit.settings.on), rows if len(names) == 1 else np.unique(rows))
    matched = np.bincount(term, minlength=len(names)) > 0
    return Found(rows, tuple(name for name, hit in zip(names, matched, strict=True) if not hit))


def _no_match(fit: Fit, names: Sequence[str]) -> InputError:
    cure = "Give an id, a gene or a region such as 6:25000000-26000000."
    if not has_genes(fit):
        cure += " Genes need positions and a gene table."
    elif (_gene_numbers(fit, names) == AMBIGUOUS).any():
        cure = "Several genes bear that name: give an Ensembl id or a region."
    return InputError(f"No marker of {fit.study.name} matches {' '.join(names)[:80]!r}. {cure}")


def terms(text: str) -> list[str]:
    """Split typed text into ids, genes and regions."""
    text = re.sub(r"(?<=\d) (?=[km]b\b)", "", text.replace("–", "-"), flags=re.IGNORECASE)
    text = re.sub(r"(?<=\d) - (?=\d)", "-", text)
    text = re.sub(r"(?<=[:-])\d{1,3}(,\d{3})+(?![\d:])", lambda n: n[0].replace(",", ""), text)
    return re.findall(r"[^\s,;]+", text)


def locate(fit: Fit, names: Sequence[str], *, required: bool = False) -> tuple[Ints, Ints]:
    """Return every pair (number of a name, study row that it names).

    A name is taken for an id if it can be, else for a region, else for a gene. If the names are
    ``required``, one that matches nothing raises `InputError`.
    """
    index = fit.index
    term, rows = rows_named(index, names)
    rest = np.setdiff1d(np.arange(len(names)), term)
    low, high = _spans(fit, [names[number] for number in rest])
    along = Sorted.of(index.gene_spans()[0]) if fit.study.level == "gene" else index.by_place
    owner, at = expand(*along.between(low, high))
    if required and (lost := np.setdiff1d(rest, rest[owner])).size:
        raise _no_match(fit, [names[number] for number in lost])
    return np.append(term, rest[owner]), np.append(rows, along.rows[at]).astype(np.intp)


def _gene_numbers(fit: Fit, names: Sequence[str]) -> Ints:
    return np.full(len(names), UNKNOWN) if fit.genes is None else gene_index(fit.genes).find(names)


def _spans(fit: Fit, names: list[str]) -> tuple[Ints, Ints]:
    """Return the first and last place of each region or gene; both 0 for any other name."""
    regions = pd.DataFrame(map(_region, names), columns=["chr", "start", "end"])
    low, high = span_keys(regions.assign(chr=chromosomes(regions["chr"].astype("str"))))
    if fit.genes is not None and fit.study.level != "gene" and has_genes(fit) and not low.all():
        genes = _gene_numbers(fit, names)
        named = (genes >= 0) & (low == 0)
        table = fit.genes.table.iloc[genes[named]]
        low[named], high[named] = span_keys(table, 1000 * fit.settings.window)
    return low, high


def _region(name: str) -> tuple[str | None, int, int]:
    if whole := _CHROMOSOME.fullmatch(name):
        return whole[1], 0, 2**40
    if not (region := _REGION.fullmatch(name)):
        return None, 0, 0
    chromosome, start, start_unit, end, end_unit = region.groups("")
    ends = [
        round(float(number) * _UNITS[unit[:1].lower()])
        for number, unit in (
            (start, start_unit or end_unit),
            (end or start, end_unit or start_unit),
        )
    ]
    return chromosome, min(ends), max(ends)
