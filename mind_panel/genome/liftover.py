"""Move a table's positions from one genome build to another, by a chain file.

A chain file lists the blocks in which two builds align without gaps. Its format is described at
https://genome.ucsc.edu/goldenPath/help/chain.html.
"""

import gzip
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from mind_panel.genome import intervals
from mind_panel.genome.alleles import other_strand
from mind_panel.genome.keys import LAST_POSITION, place_keys, places_of, span_keys
from mind_panel.model import Bools, Genes, InputError, Ints, Note, Table

CHROMOSOMES = (*map(str, range(1, 23)), "X", "Y", "MT")
"""Only these are lifted, from and to. A patch or an alternative haplotype repeats one of them."""
LENGTH_CHANGE = 2.0
"""A span that grows or shrinks by more than this factor has not been moved as a whole."""


@dataclass(frozen=True, eq=False)
class Chain:
    """Disjoint stretches of the old build, in order, and where each lies on the new one."""

    low: Ints
    high: Ints
    """The place keys of each stretch's ends."""
    chromosome: Ints
    """Its new chromosome, as an index into `CHROMOSOMES`."""
    position: Ints
    """The new position of ``low``."""
    step: Ints
    """1, or -1 where the new build has the stretch on the other strand."""

    def stretch_of(self, places: Ints) -> Ints:
        """Return the stretch that holds each place, or -1."""
        stretch = np.searchsorted(self.low, places, side="right") - 1
        return np.where(places <= self.high[stretch], stretch, -1)

    def moved(self, places: Ints, stretch: Ints) -> Ints:
        """Return the new positions of places in these stretches."""
        return self.position[stretch] + self.step[stretch] * (places - self.low[stretch])


def read_chain(path: Path) -> Chain:
    """Read a chain file, plain or gzipped. Where chains overlap, the longest block counts."""
    try:
        content = path.read_bytes()
        text = (gzip.decompress(content) if path.suffix == ".gz" else content).decode()
        chains = [chain.partition("\n") for chain in f"\n{text}".split("\nchain")[1:]]
        found = [_blocks(header.split(), body) for header, _, body in chains]
        old, start, size, new, position, step = np.concatenate(found, axis=1)
    except OSError, EOFError, ValueError:
        raise InputError(f"{path.name}: it cannot be read as a chain file. Get it again.") from None
    first = place_keys(_named(old), start)
    low, high, block = intervals.divide(first, first + size - 1, size, name=path.name)
    moved = position[block] + step[block] * (low - first[block])
    return Chain(low, high, new[block], moved, step[block])


def _blocks(header: list[str], body: str) -> Ints:
    """Return one chain's blocks: old chromosome, start and size; new chromosome, start and step."""
    _, old, _, _, old_start, _, new, new_size, strand, new_start, *_ = header
    names = [name.removeprefix("chr") for name in (old, new)]
    names = ["MT" if name == "M" else name for name in names]
    if not {*names} <= {*CHROMOSOMES}:
        return np.zeros((6, 0), np.int64)
    size, old_gap, new_gap = np.array([*body.split(), 0, 0], np.int64).reshape(-1, 3).T
    start, position = (
        int(first) + 1 + np.cumsum(size + gap) - (size + gap)
        for first, gap in ((old_start, old_gap), (new_start, new_gap))
    )
    step = 1 if strand == "+" else -1
    if step < 0:  # such a chain counts from the chromosome's far end
        position = int(new_size) + 1 - position
    codes = [CHROMOSOMES.index(name) for name in names]
    return np.stack(np.broadcast_arrays(codes[0], start, size, codes[1], position, step))


def _named(codes: Ints) -> pd.Series:
    named = pd.Categorical.from_codes(codes, pd.Index(CHROMOSOMES, dtype="str"))
    return pd.Series(named).cat.remove_unused_categories()


def lift[T: Table](data: T, chain: Chain, build: str) -> T:
    """Return a study, an EDS, genes or regions on the ``build`` to which a chain leads.

    A marker that has no place on the new build stays, without a position, so that it can still
    match by id. A gene or region that has none is dropped. The account counts both.
    """
    if "chr" not in data.table:
        return data
    if "pos" in data.table:
        table, lost = _lift_markers(data.table, chain)
        said = f"Markers that have no place there, kept without a position: {lost:,}."
        lifted = replace(data, table=table)
    else:
        table, kept = _lift_spans(data.table, chain)
        said = f"Rows that have no place there, left out: {np.count_nonzero(~kept):,}."
        lifted = _with_rows(data, table, kept, f"with no place on {build}")
    note = Note(f"Its positions were lifted to {build}. {said}", "lifted")
    return replace(lifted, build=build).with_note(note)


def _lift_markers(table: pd.DataFrame, chain: Chain) -> tuple[pd.DataFrame, int]:
    places = places_of(table)
    stretch = chain.stretch_of(places)
    placed = stretch >= 0
    position = chain.moved(places, stretch) * placed
    lifted = table.assign(chr=_named(np.where(placed, chain.chromosome[stretch], -1)), pos=position)
    if "end" in table and pd.api.types.is_integer_dtype(table["end"]):
        length = (table["end"] - table["pos"]).to_numpy() * placed
        lifted["pos"] = position - length * (chain.step[stretch] < 0)
        lifted["end"] = lifted["pos"] + length
    turned = placed & (chain.step[stretch] < 0)
    for column in table.columns.intersection(["effect_allele", "other_allele"]):
        alleles = table[column].astype("str")
        lifted[column] = alleles.mask(turned, other_strand(alleles[turned]))
    return lifted, int(np.count_nonzero(~placed & (places > 0)))


def _lift_spans(table: pd.DataFrame, chain: Chain) -> tuple[pd.DataFrame, Bools]:
    """Lift each span by the first and the last of its bases that the chain holds."""
    start, end = span_keys(table)
    first, last = np.searchsorted(chain.high, start), np.searchsorted(chain.low, end, "right") - 1
    kept = first <= last
    first = np.minimum(first, last)
    ends = [
        chain.moved(np.maximum(start, chain.low[first]), first),
        chain.moved(np.minimum(end, chain.high[last]), last),
    ]
    low, high = np.minimum(*ends), np.maximum(*ends)
    change = (high - low + 1) / ((end & LAST_POSITION) - (start & LAST_POSITION) + 1)
    kept &= chain.chromosome[first] == chain.chromosome[last]
    kept &= (change <= LENGTH_CHANGE) & (change >= 1 / LENGTH_CHANGE)
    rows = table[kept].reset_index(drop=True)
    chromosome = _named(chain.chromosome[first][kept])
    return rows.assign(chr=chromosome, start=low[kept], end=high[kept]), kept


def _with_rows[T: Table](data: T, table: pd.DataFrame, kept: Bools, reason: str) -> T:
    if not kept.any():
        raise InputError(f"{data.name}: none of its rows could be lifted. Check its build.")
    dropped = Counter(data.account.dropped) + Counter({reason: len(kept) - len(table)})
    account = replace(data.account, kept=len(table), dropped=dict(dropped))
    if isinstance(data, Genes):
        names = data.names[kept[data.names["row"]]].reset_index(drop=True)
        names = names.assign(row=(np.cumsum(kept) - 1)[names["row"]])
        return replace(data, table=table, account=account, names=names)
    return replace(data, table=table, account=account)
