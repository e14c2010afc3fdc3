"""Read text in blocks of whole lines, and parse each block into columns of text."""

import codecs
import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
lazy from ftfy import guess_bytes

from mind_panel.io.errors import damaged, needs_option
from mind_panel.io.table import limits
from mind_panel.io.table.containers import File
from mind_panel.io.table.dialect import COMMENT, REMARK, SPACES, Layout, split
from mind_panel.io.table.spellings import MISSING
from mind_panel.io.table.values import TINY
from mind_panel.model import InputError

Hint = Literal["whole", "number", "probability", "category"]
Hints = Mapping[str, Hint]
"""What each column's cells are expected to be."""
NO_HINTS: Hints = frozendict()
_TYPES = {
    "whole": pa.int64(),
    "number": pa.float64(),
    "probability": pa.float64(),
    "category": pa.dictionary(pa.int32(), pa.string()),
}
BLOCK = 16 * 2**20
_HEAD, _LONGEST_HEAD = 2**17, 2**23
"""How many bytes are looked at first, and the most that comments at the top can make that."""
MISFIT = "with the wrong number of cells"
_NOT_ASCII = bytes(range(128, 256))
_SEQUENCES = b"##FASTA\n"
"""The line after which a GFF3 file holds sequences, and no more rows."""
_COMMENT_LINE = re.compile(rf"\n{COMMENT}[^\n]*".encode(), re.M)
_LONG_EXPONENT = re.compile(rb"-(?<=[eE]-)\d{3}")
"""What tells a number that is too small for a double from a true 0."""
_WORD = re.compile(r"[^\W\d_A-Z]+(?:[-/][a-z]+)*[.:]?")
_LONGEST_CELL = 20
"""The most lines that a quoted cell may span."""


def blocks(file: File, size: int = BLOCK) -> Iterator[bytes]:
    """Yield a file as UTF-8, in blocks that end at a line's end, and refuse it past a limit.

    Where the part read so far suggests that the whole is too large, the rest is counted before
    any more is handed on, so that the refusal takes little memory.
    """
    most = limits.unpacked_bytes(file.size)
    rows = length = 0
    share, counted = 0.0, False
    for block, read in ahead(_decoded(file, size)):
        lines = _line_ends(block)
        rows, length = rows + lines, length + len(block)
        left = (1 - read) / max(read - share, 1e-6)
        share = read
        if not counted and (
            rows + left * lines > limits.MAX_ROWS or length + left * len(block) > most
        ):
            counted = True
            _count(file)
        yield block


def _line_ends(block: bytes) -> int:
    """Count line ends, several times faster than ``bytes.count``."""
    parts = np.array_split(np.frombuffer(block, np.uint8), 1 + len(block) // 2**17)
    return sum(int(np.count_nonzero(part == ord("\n"))) for part in parts)


def ahead[Item](items: Iterator[Item]) -> Iterator[Item]:
    """Yield items while a thread fetches the next, so that the stages of reading overlap."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item


def _count(file: File) -> None:
    rows = length = 0
    for block, _ in _decoded(file, BLOCK):
        rows, length = rows + _line_ends(block), length + len(block)
        limits.enforce(file.name, rows, limits.MAX_ROWS, "rows")
        limits.enforce(file.name, length, limits.unpacked_bytes(file.size), "unpacked bytes")


def _decoded(file: File, size: int) -> Iterator[tuple[bytes, float]]:
    """Yield whole lines, each ending in a line feed, with the share of the file read so far."""
    rest = b""
    for chunk, read in itertools.chain(_as_utf8(file, size), [(None, 1.0)]):
        text = rest + (chunk or b"")
        pending = b"\r" if chunk is not None and text.endswith(b"\r") else b""
        if b"\r" in text:
            text = text.removesuffix(pending).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if is_last := b"#" in text and _SEQUENCES in text:
            text = text[: text.index(_SEQUENCES)]
        start = 0
        while len(text) - start > limits.MAX_LINE:
            end = text.rfind(b"\n", start, start + limits.MAX_LINE + 1)
            line = len(text) - start if end < 0 else 0
            limits.enforce(file.name, line, limits.MAX_LINE, "characters in a line")
            start = end + 1
        cut = len(text) if chunk is None else text.rfind(b"\n") + 1
        rest = text[cut:] + pending
        if cut:
            yield text[:cut], read
        if is_last:
            return


def _as_utf8(file: File, size: int) -> Iterator[tuple[bytes, float]]:
    """Yield a file's text as UTF-8. ASCII is that already, and says nothing of the encoding."""
    decoder = _decoder(file.name, file.encoding) if file.encoding else None
    for chunk, read in file.chunks(size):
        if decoder is None and not chunk.isascii():
            whole = chunk.rstrip(_NOT_ASCII) if len(chunk) == size else chunk
            decoder = _decoder(file.name, guess_bytes(whole)[1])
        yield decoder.decode(chunk).replace("\ufeff", "").encode() if decoder else chunk, read


def _decoder(name: str, encoding: str) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)
        return codecs.getincrementaldecoder(encoding)("replace")
    except LookupError, ValueError, TypeError:
        raise needs_option(
            f"{name}: there is no encoding {encoding!r}. Give one such as utf-8 or cp1250",
            "encoding",
        ) from None


def head(file: File) -> bytes:
    """Return a file's first lines: enough to hold its notes, its header and some rows."""
    text = b""
    for block, _ in _decoded(file, 2 * _HEAD):
        text += block
        last = text[text.rfind(b"\n", 0, -1) + 1 :]
        if len(text) > _LONGEST_HEAD or (
            len(text) > _HEAD and not block.startswith(b"#") and last.strip()
        ):
            break
    if len(re.findall(rb"[\0-\x08\x0e-\x19]", text[:2000])) > 10:
        raise InputError(
            f"{file.name}: this is not a text table, xlsx or Parquet file. Save it as one of them."
        )
    return text.replace(b"\0", b"")


class Parser:
    """Parses a table's blocks in order, and counts the lines that are not rows.

    A block in which every cell fits its column's hint is parsed straight into those types, which
    is faster. Any other block is left as text.
    """

    def __init__(
        self, name: str, layout: Layout, columns: Sequence[str], hints: Hints = NO_HINTS
    ) -> None:
        self._hints = hints
        self.dropped: Counter[str] = Counter()
        self.padded = 0
        self._name, self._layout, self._columns = name, layout, list(columns)
        self._skip = layout.first
        self._is_lined_up = layout.separator == SPACES and layout.is_padded
        self._delimiter = " " if layout.separator == SPACES else layout.separator or "\t"

    def parse(self, block: bytes) -> pa.Table:
        """Return the rows of the next block."""
        block = self._body(block)
        if self._layout.separator is None:
            return pa.table({self._layout.header[0]: self._names(block)})
        table = self._regular(_squeezed(block) if self._is_lined_up else block)
        if table is None and self._layout.separator == SPACES:
            block = _squeezed(block)
            table = None if self._is_lined_up else self._regular(block)
            self._is_lined_up = True
        return self._table(self._mended(block)) if table is None else table

    def _regular(self, block: bytes) -> pa.Table | None:
        """Return the rows of a block, if each of its lines is one row of the header's width."""
        if b'"' in block and block.count(b'"') % 2:
            return None
        try:
            table = self._table(block)
        except pa.ArrowInvalid:
            return None
        return table if len(table) == _line_ends(block) + (not block.endswith(b"\n")) else None

    def _body(self, block: bytes) -> bytes:
        """Take out what is not a row."""
        if self._skip:
            parts = block.split(b"\n", self._skip)
            block = parts[-1] if len(parts) > self._skip else b""
            self._skip -= len(parts) - 1
        if b"\0" in block:
            block = block.replace(b"\0", b"")
        header = self._layout.header_line.strip().encode()
        if header and header in block:
            line = rb"\n[ \t]*%b[ \t]*(?=\n|$)" % re.escape(header)
            block, count = re.subn(line, b"", b"\n" + block)
            self.dropped["repeats of the header"] += count
        # Only a file with no header, such as BED, has a genome browser's settings among its rows.
        if b"#" in block or b"`" in block or (not header and b"=" in block):
            block = _COMMENT_LINE.sub(b"", b"\n" + block)
        return block.removeprefix(b"\n") or b"\n"

    def _table(self, block: bytes) -> pa.Table:
        if self._hints:
            with suppress(pa.ArrowInvalid):
                table = self._typed(block, {c: _TYPES[hint] for c, hint in self._hints.items()})
                exact = [table[c] for c, hint in self._hints.items() if hint == "probability"]
                is_tiny = any(pc.any(pc.less(pc.abs(cells), TINY)).as_py() for cells in exact)
                if not (is_tiny and _LONG_EXPONENT.search(block)):
                    return table
        return self._typed(block, {})

    def _typed(self, block: bytes, types: Mapping[str, pa.DataType]) -> pa.Table:
        return pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(
                column_names=self._layout.header,
                use_threads=False,
                block_size=4 * limits.MAX_LINE + 2**10,
            ),
            pyarrow.csv.ParseOptions(delimiter=self._delimiter),
            pyarrow.csv.ConvertOptions(
                column_types={**dict.fromkeys(self._columns, pa.large_string()), **types},
                include_columns=self._columns,
                null_values=MISSING,
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )

    def _mended(self, block: bytes) -> bytes:
        """Rewrite a block so that each line is one row of the header's width."""
        lines = re.sub(rb"\n\s*\n", b"\n", b"\n" + block).decode().split("\n")
        width, delimiter = len(self._layout.header), self._delimiter
        mended, at = [""], 0
        while at < len(lines):
            line, used = lines[at], 1
            if '"' in line or line.count(delimiter) != width - 1:
                cells, used = self._cells(lines[at : at + _LONGEST_CELL])
                line = self._fitted(cells, is_last=at + used == len(lines))
            if line:
                mended.append(line)
            at += used
        return "\n".join([*mended, ""]).encode()

    def _cells(self, lines: list[str]) -> tuple[list[str], int]:
        """Return the next row and the lines that it takes. A stray quote is taken as text."""
        reader = csv.reader((f"{line}\n" for line in lines), delimiter=self._delimiter, strict=True)
        try:
            cells = next(reader)
        except csv.Error:
            return lines[0].split(self._delimiter), 1
        if len(cells) == len(self._layout.header):
            return [cell.replace("\n", " ") for cell in cells], reader.line_num
        return split(lines[0], self._delimiter), 1

    def _fitted(self, cells: list[str], is_last: bool) -> str:
        width = len(self._layout.header)
        if not any(cell.strip() for cell in cells):
            return ""
        if len(cells) < width and is_last and len(cells) > 1:
            raise damaged(self._name, "its last row is incomplete")
        # Spreadsheets leave out empty cells at a row's end; in a spaced table any may be missing.
        short = len(cells) < width
        if any(cells[width:]) or (short and (self._delimiter == " " or len(cells) == 1)):
            self.dropped[MISFIT] += 1
            return ""
        self.padded += short
        cells = [*cells, *[""] * width][:width]
        return self._delimiter.join('"{}"'.format(cell.replace('"', '""')) for cell in cells)

    def _names(self, block: bytes) -> pa.Array:
        """Split a list that was typed with any mix of lines, commas and spaces."""
        if block.isascii() and not any(mark in block for mark in b" \t,;\"'["):
            return pa.array(block.split(), pa.large_string())
        names = []
        for line in REMARK.sub("", block.decode()).split("\n"):
            # Commas inside a region, as in chr1:1,000-2,000, do not separate.
            for item in re.split(
                r"[;\t]|,(?!\d{3}[,–-]|\d{3}$)" if ":" in line else "[;\t,]", line
            ):
                parts = [part for word in item.split() if (part := word.strip("\"',[]"))]
                if len(parts) > 1:
                    parts = [part for part in parts if part not in ("and", "&")]
                if len(parts) > 1 and any(map(_WORD.fullmatch, parts)) and not line.islower():
                    self.dropped["lines of prose"] += 1
                else:
                    names += parts
        return pa.array(names, pa.large_string())


def _squeezed(block: bytes) -> bytes:
    """Leave one space between cells, and none at either end of a line."""
    data = np.frombuffer(b"\n%b\n" % block.replace(b"\t", b" ").removesuffix(b"\n"), np.uint8)
    for side in (1, -1):
        beside = np.roll(data, side)
        spare = (data == ord(" ")) & ((beside == ord(" ")) | (beside == ord("\n")))
        if spare.any():
            data = data[~spare]
    return data[1:].tobytes()
