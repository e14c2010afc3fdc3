"""Integer keys for ids and positions, and the array routines that join on them."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mind_panel.model import Bools, Ints

Hashes = NDArray[np.uint64]

POSITION_BITS = 36
LAST_POSITION = 2**POSITION_BITS - 1
RSID = r"(?:^|[^a-z0-9])(?P<rsid>rs[0-9]+)(?:$|[^a-z0-9])"
_BYTE_MASKS = np.array([2 ** (8 * n) - 1 for n in range(9)], np.uint64)
_CHUNK = 2**16  # rows hashed at a time, so that the temporaries stay in cache


def mix(values: NDArray[Any]) -> Hashes:
    """Scramble 64-bit integers one to one, with the finaliser of SplitMix64."""
    x = values.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        x ^= x >> np.uint64(shift)
        x *= np.uint64(factor)
    x ^= x >> np.uint64(31)
    return x


def as_text(values: Any) -> pa.LargeStringArray:
    """Return a column of text as one Arrow array, with "" for a missing value."""
    text = pa.array(pd.Series(values, dtype="str"), pa.large_string())
    if isinstance(text, pa.ChunkedArray):
        text = text.chunk(0) if text.num_chunks == 1 else text.combine_chunks()
    return text.fill_null("") if text.null_count else text


def hash_text(text: pa.LargeStringArray) -> Hashes:
    """Hash each text by its UTF-8 bytes alone, eight at a time. "" gives 0."""
    hashes = np.zeros(len(text), np.uint64)
    if not len(text):
        return hashes
    _, offset_buffer, data = text.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(text) + 1, 8 * text.offset)
    for first in range(0, len(text), _CHUNK):
        edges = offsets[first : first + _CHUNK + 1]
        padded = data[edges[0] : edges[-1]].to_pybytes() + bytes(8)
        words = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
        at, left = edges[:-1] - edges[0], np.diff(edges)
        state = mix(words[at] & _BYTE_MASKS[np.minimum(left, 8)])
        rows = np.flatnonzero(left > 8)
        at, left = at[rows], left[rows]
        while rows.size:
            at, left = at + 8, left - 8
            state[rows] = mix(state[rows] + (words[at] & _BYTE_MASKS[np.minimum(left, 8)]))
            more = left > 8
            rows, at, left = rows[more], at[more], left[more]
        hashes[first : first + _CHUNK] = state
    return hashes


def name_keys(ids: Any) -> Hashes:
    """Return a key per marker id, whatever its case: that of its rsID where it holds one."""
    text = pc.ascii_lower(as_text(ids))
    keys = hash_text(text)
    compound = pc.invert(pc.ascii_is_alnum(text))
    if compound.true_count:
        rows = np.flatnonzero(np.asarray(pc.and_(compound, pc.match_substring(text, "rs"))))
        rsids = pc.struct_field(pc.extract_regex(text.take(rows), RSID), "rsid").fill_null("")
        inner = hash_text(rsids)
        keys[rows] = np.where(inner > 0, inner, keys[rows])
    return keys


def any_rsid(ids: Any) -> bool:
    """Say whether any id may hold an rsID. It looks only for the letters, which is very quick."""
    text = as_text(ids).buffers()[2]
    letters = b"" if text is None else text.to_pybytes()
    return (b"r" in letters or b"R" in letters) and b"rs" in letters.lower()


def chromosome_code(name: str) -> int:
    """Return a positive number that depends on the name alone and sorts 1, 2, ..., X, Y, MT."""
    if name.isdecimal() and int(name) < 1000:
        return int(name) + 1
    special = ("X", "Y", "XY", "MT")
    return 1001 + (special.index(name) if name in special else 4 + zlib.crc32(name.encode()) // 64)


def place_keys(chromosomes: pd.Series, positions: Any) -> NDArray[np.int64]:
    """Return chromosome and position as one sortable integer; 0 where the chromosome is missing.

    Positions are clipped to the chromosome, so a window never reaches into its neighbour.
    """
    named = chromosomes.astype("category").cat
    codes = np.array([*(chromosome_code(str(name)) for name in named.categories), 0], np.int64)
    which = named.codes.to_numpy()
    places = (codes << POSITION_BITS)[which]
    places += np.clip(np.asarray(positions, np.int64), 0, LAST_POSITION)
    places[which < 0] = 0
    return places


def places_of(table: pd.DataFrame) -> Ints:
    """Return each row's place key: 0 where the row, or the table, has no position."""
    if "chr" in table and "pos" in table:
        return place_keys(table["chr"], table["pos"])
    return np.zeros(len(table), np.int64)


def span_keys(table: pd.DataFrame, margin: float = 0) -> tuple[Ints, Ints]:
    """Return the first and last place of each interval, widened by ``margin`` bases."""
    start, end = (table[column].to_numpy(np.int64) for column in ("start", "end"))
    reach = round(margin)
    return place_keys(table["chr"], start - reach), place_keys(table["chr"], end + reach)


def expand(first: Ints, stop: Ints) -> tuple[Ints, Ints]:
    """Return (i, j) for every j in ``range(first[i], stop[i])``."""
    counts = stop - first
    owner = np.repeat(np.arange(counts.size), counts)
    return owner, np.arange(owner.size) + (first - (np.cumsum(counts) - counts))[owner]


def run_starts(values: NDArray[Any]) -> Bools:
    """Return where a value differs from the one before it."""
    starts = np.ones(values.size, bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


@dataclass(frozen=True, eq=False)
class Sorted:
    """Keys in ascending order, and the row that each came from. Key 0, "none", is left out."""

    keys: NDArray[Any]
    rows: Ints

    @classmethod
    def of(cls, keys: NDArray[Any]) -> Sorted:
        """Sort keys, quickly where they are hashes or nearly in order already."""
        if keys.dtype == np.uint64:
            # Sorting values is several times faster than argsort, so the row rides in the low bits.
            low = np.uint64(2 ** keys.size.bit_length() - 1)
            packed = keys & ~low | np.arange(keys.size, dtype=np.uint64)
            packed.sort()
            rows = (packed & low).astype(np.int32)
            keys = keys[rows]
        else:
            rows = np.arange(keys.size, dtype=np.int32)
        if descents := np.count_nonzero(keys[1:] < keys[:-1]):
            order = np.argsort(keys, kind="stable" if descents < 1000 else "quicksort")
            keys, rows = keys[order], rows[order]
        none = np.searchsorted(keys, keys.dtype.type(0), side="right")
        return cls(keys[none:], rows[none:])

    @cached_property
    def repeated(self) -> Bools:
        """Which of the sorted keys occur more than once."""
        starts = run_starts(self.keys)
        return ~(starts & np.roll(starts, -1))

    def between(self, low: Any, high: Any) -> tuple[Ints, Ints]:
        """Return the slice bounds of the keys from ``low`` to ``high``, both included."""
        return np.searchsorted(self.keys, low), np.searchsorted(self.keys, high, side="right")

    def join(self, other: Sorted) -> tuple[Ints, Ints]:
        """Return every pair of rows, ours and the other's, that have the same key."""
        if not self.keys.size:
            return self.rows, self.rows
        first = np.minimum(np.searchsorted(self.keys, other.keys), self.keys.size - 1)
        found = np.flatnonzero(self.keys[first] == other.keys)
        first = first[found]
        many = np.flatnonzero(self.repeated[first])
        if many.size:
            stop = np.searchsorted(self.keys, self.keys[first[many]], side="right")
            owner, further = expand(first[many] + 1, stop)
            first, found = np.append(first, further), np.append(found, found[many[owner]])
        return self.rows[first], other.rows[found]
