"""Each kind of table as a header, a sample of rows, and batches of all its rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, islice

import pandas as pd
import pyarrow as pa
lazy from pyarrow.parquet import ParquetFile

from mind_panel.io.table import frames, limits, text
from mind_panel.io.table.containers import File, readable
from mind_panel.io.table.dialect import Vocabulary, column_names, find_layout
from mind_panel.io.table.spellings import ANSWERS, BLANK, ROW_NAMES
from mind_panel.io.table.text import NO_HINTS, Hints
from mind_panel.model import InputError, Note

SAMPLE = 1_000
"""How many rows are looked at to tell what each column is."""
_FIRSTS = 200
"""How many of a column's filled cells are matched against a pattern."""
_PLAIN = {
    "whole": re.compile(r"(?:-?\d+\n)+"),
    "number": re.compile(r"(?i)(?:-?(?:(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|inf)\n)++"),
}
_ANY_NUMBER = re.compile(
    r"(?i)[-+−–<≤=(\s]*(?:[.,]?\d[\d.,\s'’]*(?:(?:e|[x×*·]\s*10\^?)[-+−–]?\d+)?[-)]?|inf(?:inity)?)"
    r"|true|false"
)
_MISFITS = (5, 0.05)
"""A table is refused once both this many rows and this share of them have the wrong width."""


class Scan:
    """A table that has been looked at but not yet read."""

    header: tuple[str, ...]
    sample: pd.DataFrame
    suffix = ""
    preamble = ""
    """The lines above the header."""
    has_header = True
    is_text = True
    """False where the columns come with types of their own."""
    sheets: Sequence[str] = ()
    """The tables that the file holds, of which ``sheet`` is this one."""
    sheet: str | None = None

    def __init__(self, name: str) -> None:
        self.name = name
        self.dropped: Counter[str] = Counter()
        self.notes: list[str] = []
        self._firsts: dict[str, list[str]] = {}

    def firsts(self, column: str) -> list[str]:
        """Return a column's first filled cells, as text."""
        if column not in self._firsts:
            filled = islice(self._filled(column), _FIRSTS)
            self._firsts[column] = [str(cell).strip(' "') for cell in filled]
        return self._firsts[column]

    def _filled(self, column: str) -> Iterable[object]:
        cells = self.sample[column].array
        return compress(cells.tolist(), ~cells.isna())

    def share(self, column: str, pattern: str) -> float:
        """Return the share of a column's first filled cells that start with a pattern."""
        cells = self.firsts(column)
        return sum(map(bool, map(re.compile(pattern).match, cells))) / max(len(cells), 1)

    def plain_kind(self, column: str) -> str | None:
        """Return "whole" or "number" if a column starts with such, as a program writes them."""
        cells = "\n".join([*self.firsts(column), ""])
        return next((kind for kind, form in _PLAIN.items() if form.fullmatch(cells)), None)

    def is_numeric(self, column: str) -> bool:
        """Whether at least half of the cells that say anything are numbers, however written."""
        if self.plain_kind(column):
            return True
        cells = [unicodedata.normalize("NFKC", cell) for cell in self.firsts(column)]
        cells = [cell for cell in cells if not re.fullmatch(BLANK, cell)]
        return 2 * sum(bool(_ANY_NUMBER.fullmatch(cell)) for cell in cells) >= len(cells)

    def holds_answers(self, column: str) -> bool:
        """Whether a column holds only yes and no, which rank as 1 and 0."""
        return all(cell.lower() in ANSWERS for cell in self.firsts(column))

    def batches(self, columns: Sequence[str], hints: Hints = NO_HINTS) -> Iterator[pd.DataFrame]:
        """Yield every row of some columns. Lines that are not rows are counted in ``dropped``."""
        raise NotImplementedError


class Frame(Scan):
    """A table in memory."""

    is_text = False

    def __init__(self, name: str, frame: pd.DataFrame) -> None:
        super().__init__(name)
        limits.enforce(name, len(frame), limits.MAX_ROWS, "rows")
        limits.enforce(name, frame.shape[1], limits.MAX_COLUMNS, "columns")
        self._frame = frames.flat(frame)
        self.header, self.sample = tuple(self._frame), self._frame.head(SAMPLE)

    def batches(self, columns: Sequence[str], hints: Hints = NO_HINTS) -> Iterator[pd.DataFrame]:
        yield self._frame[list(columns)]


class Parquet(Scan):
    """A Parquet file."""

    is_text = False

    def __init__(self, file: File) -> None:
        super().__init__(file.name)
        self._file = file
        with file.open() as stream, ParquetFile(stream) as parquet:
            about = parquet.metadata
            size = sum(about.row_group(k).total_byte_size for k in range(about.num_row_groups))
            limits.enforce(self.name, about.num_rows, limits.MAX_ROWS, "rows")
            limits.enforce(self.name, about.num_columns, limits.MAX_COLUMNS, "columns")
            limits.enforce(self.name, size, limits.unpacked_bytes(file.size), "unpacked bytes")
            self._stored = parquet.schema_arrow.names
        self.header = column_names([re.sub(r"__index_level_\d+__", "", n) for n in self._stored])
        if "__index_level_0__" in self._stored[1:]:
            at = self._stored.index("__index_level_0__")
            self.header = (*self.header[:at], ROW_NAMES, *self.header[at + 1 :])
        empty = pd.DataFrame(columns=self.header)
        self.sample = next(self.batches(self.header, size=SAMPLE), empty)

    def batches(
        self, columns: Sequence[str], hints: Hints = NO_HINTS, size: int = 2**17
    ) -> Iterator[pd.DataFrame]:
        stored = dict(zip(self.header, self._stored, strict=True))
        with self._file.open() as stream, ParquetFile(stream) as parquet:
            for batch in parquet.iter_batches(size, columns=[stored[c] for c in columns]):
                length = batch.nbytes * parquet.metadata.num_rows / max(len(batch), 1)
                limits.enforce(self.name, length, limits.MAX_BYTES, "unpacked bytes")
                yield batch.rename_columns(list(columns)).to_pandas(ignore_metadata=True)


class Text(Scan):
    """A text file, packed or not."""

    def __init__(self, file: File, known: Vocabulary) -> None:
        super().__init__(file.name)
        self._file, self.suffix = file, file.suffix
        head = text.head(file)
        lines = head.decode().split("\n")
        self.layout = find_layout(self.name, lines, known, file.suffix)
        self.header, self.has_header = self.layout.header, bool(self.layout.header_line)
        self.preamble = "\n".join(lines[: self.layout.first - self.has_header])
        first = "\n".join([*lines[: self.layout.first + SAMPLE], ""]).encode()
        self._cells = text.Parser(self.name, self.layout, self.header).parse(first)
        self.sample = _rows(self._cells)

    def _filled(self, column: str) -> Iterable[object]:
        return filter(None, self._cells[column].to_pylist())

    def batches(self, columns: Sequence[str], hints: Hints = NO_HINTS) -> Iterator[pd.DataFrame]:
        parser = text.Parser(self.name, self.layout, columns, hints)
        rows = 0
        for table in text.ahead(map(parser.parse, text.blocks(self._file))):
            batch = _rows(table)
            rows += len(batch)
            if parser.dropped[text.MISFIT] > max(_MISFITS[0], _MISFITS[1] * rows):
                raise InputError(
                    f"{self.name}: {parser.dropped[text.MISFIT]:,} rows do not have the header's "
                    f"{len(self.header)} cells. Save the table with tabs between its cells."
                )
            yield batch
        self.dropped += parser.dropped
        if parser.padded:
            note = f"Rows that end early, filled with empty cells: {parser.padded:,}."
            self.notes.append(Note(note, "short_rows"))


def _rows(table: pa.Table) -> pd.DataFrame:
    """Return a table as a frame, without the rows that are entirely empty."""
    rows = table.to_pandas(split_blocks=True)
    if all(column.null_count for column in table.columns):
        return rows.dropna(how="all").reset_index(drop=True)
    return rows


class Parts(Scan):
    """Files with the same columns, such as one per chromosome, as one table."""

    def __init__(self, parts: Sequence[Scan]) -> None:
        first = next((part for part in parts if len(part.sample)), parts[0])
        for part in parts:
            if set(part.header) != set(first.header):
                odd = sorted(set(part.header) ^ set(first.header))[0]
                raise InputError(
                    f"{part.name}: it differs from {first.name} in column {odd!r}. "
                    "Give only the parts of one table."
                )
        super().__init__(f"{first.name} and {len(parts) - 1} more")
        self._parts, self.is_text = parts, first.is_text
        self.header, self.has_header = first.header, first.has_header
        self.preamble, self.suffix, self.sample = first.preamble, first.suffix, first.sample

    def batches(self, columns: Sequence[str], hints: Hints = NO_HINTS) -> Iterator[pd.DataFrame]:
        for part in self._parts:
            with readable(part.name):
                yield from part.batches(columns, hints)
            self.dropped += part.dropped
            self.notes += part.notes
        self.notes.append(Note(f"{len(self._parts)} files were read as one table.", "parts"))
