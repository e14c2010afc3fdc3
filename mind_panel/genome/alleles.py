"""Whether two records name the same alleles, in either order and on either strand."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mind_panel.genome.keys import Hashes, as_text, hash_text
from mind_panel.model import Bools, Ints

CONFLICT, UNKNOWN, OTHER_STRAND, SAME_STRAND = range(4)
"""How well two records agree, from worst to best."""


@dataclass(frozen=True, eq=False)
class Alleles:
    """The alleles of some rows. Millions of rows have few kinds of pair, each described once."""

    kind: Ints
    """Per row."""
    forward: Hashes
    """The hash of each kind's effect allele, and of its other allele. Whatever is not a sequence
    of bases, such as I, D or a missing value, is 0: unknown."""
    reverse: Hashes
    """The same on the other strand."""
    long: Bools
    """Which kinds are not a change of one base."""

    @classmethod
    def of(cls, table: pd.DataFrame, rows: Ints) -> Alleles:
        """Read the alleles of a table's ``rows``."""
        sides = [_spellings(table, name, rows) for name in ("effect_allele", "other_allele")]
        kind, *spelling = _pairs(sides[0][0], sides[1][0])
        text = pc.ascii_upper(
            pa.concat_arrays([own.take(at) for (_, own), at in zip(sides, spelling, strict=True)])
        )
        bases = pc.if_else(pc.match_substring_regex(text, "^[ACGT]+$"), text, "")
        forward, reverse = hash_text(bases), hash_text(_opposite(bases))
        long = np.asarray(pc.match_substring_regex(text, "^([ID-]|[ACGT]{2,})$")).reshape(2, -1)
        return cls(kind, forward.reshape(2, -1), reverse.reshape(2, -1), long[0] | long[1])

    def of_kinds(self, kinds: Ints) -> Alleles:
        """Return a row for each of these kinds."""
        own = self.forward[:, kinds], self.reverse[:, kinds], self.long[kinds]
        return Alleles(np.arange(kinds.size), *own)

    @property
    def unordered(self) -> Hashes:
        """A hash per row that is the same whichever is the effect allele."""
        return (self.forward[0] + self.forward[1])[self.kind]

    @property
    def indel(self) -> Bools:
        """Which rows are insertions or deletions."""
        return self.long[self.kind]

    @property
    def palindromic(self) -> Bools:
        """Which rows are A/T or C/G, and so read the same on both strands."""
        mirrored = (self.forward[0] == self.reverse[1]) & (self.forward[0] > 0)
        return (mirrored & ~self.long)[self.kind]


def _opposite(bases: pa.Array) -> pa.Array:
    opposite = pc.ascii_reverse(bases)
    for base, partner in zip("ACGT", "tgca", strict=True):
        opposite = pc.replace_substring(opposite, base, partner)
    return pc.ascii_upper(opposite)


def other_strand(alleles: pd.Series) -> pd.Series:
    """Return alleles as the other strand has them. What is not a sequence of bases stays."""
    bases = alleles[alleles.str.fullmatch("[ACGT]+")]
    opposite = pd.Series(_opposite(as_text(bases)).to_pylist(), bases.index, dtype="str")
    return opposite.combine_first(alleles)


def _spellings(table: pd.DataFrame, name: str, rows: Ints) -> tuple[Ints, pa.Array]:
    """Return a code per row, and the text of each code."""
    if name not in table:
        return np.zeros(rows.size, np.int32), as_text([""])
    whole = rows.size > len(table) // 8  # reading text in order is far quicker than picking it out
    codes, text = pd.factorize(table[name] if whole else table[name].take(rows))
    codes = codes.astype(np.int32) + 1
    return codes[rows] if whole else codes, as_text(["", *text.tolist()])


def _pairs(first: Ints, second: Ints) -> tuple[Ints, Ints, Ints]:
    """Number the distinct pairs of codes; return each row's number, and each number's codes."""
    width = int(second.max(initial=0)) + 1
    number, pairs = pd.factorize(first.astype(np.int64) * width + second, size_hint=1024)
    return number.astype(np.int32), pairs // width, pairs % width


def compare(ours: Alleles, theirs: Alleles) -> tuple[Ints, Ints]:
    """Return each row's agreement, and the factor that turns their effect into ours.

    The factor is 0 where it cannot be known. A palindromic SNP has one only if the other SNPs show
    that the two tables use the same strand.
    """
    case, our_kinds, their_kinds = _pairs(ours.kind, theirs.kind)
    ours, theirs = ours.of_kinds(our_kinds), theirs.of_kinds(their_kinds)
    agreement = np.full(our_kinds.size, CONFLICT, np.int8)
    flip = np.zeros(our_kinds.size, np.int8)
    known = (ours.forward > 0).sum(axis=0), (theirs.forward > 0).sum(axis=0)
    needed = np.minimum(*known)
    for level, alleles in ((OTHER_STRAND, theirs.reverse), (SAME_STRAND, theirs.forward)):
        for sign in (-1, 1):
            equal = (ours.forward == alleles[::sign]) & (ours.forward > 0)
            fits = equal.sum(axis=0) >= needed
            agreement[fits], flip[fits] = level, sign
    # With one allele on each side, two that differ are taken for the two alleles of one variant.
    lone = (np.maximum(*known) == 1) & (agreement != SAME_STRAND)
    flip[lone] = np.where(agreement[lone] == CONFLICT, -1, 0)
    agreement[lone | (needed == 0)] = UNKNOWN
    flip[needed == 0] = 0
    palindromic = ours.palindromic | theirs.palindromic
    strands = np.bincount(agreement, np.bincount(case) * ~palindromic, minlength=4)
    if strands[OTHER_STRAND] >= 0.01 * strands[SAME_STRAND]:
        flip[palindromic] = 0
    return agreement[case], flip[case]
