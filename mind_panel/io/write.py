"""Tables out: TSV, CSV, xlsx and Parquet. Text stays text, and tiny p-values keep their size."""

import csv
import gzip
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from io import BytesIO, StringIO
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
from pandas.api.types import infer_dtype, is_object_dtype
lazy import xlsxwriter

from mind_panel.io.files import PARTIAL, atomic
from mind_panel.model import Floats, InputError

TABLE_FORMATS = ("tsv", "csv", "xlsx", "parquet")
EXCEL_ROWS = 1_048_576
_BATCH = 1 << 17
_SMALLEST_NEGLOG10P = 307.0
"""Past this, p is too small for a float to hold all its digits."""
DIGITS = 15
"""The significant digits that are written: all that a float keeps of a decimal number."""
_EXACT_POWER = 22
"""The largest power of ten that a float holds exactly."""
_FORMULA = r"^\s*[=+\-@]"
_HARMLESS = r"(?i)^\s*([+\-?0]+|[+-](inf|(\d+\.?\d*|\.\d+)(e[+-]?\d+)?))\s*$"
"""Numbers, and signs alone: a strand, a deleted allele, or METAL's directions."""


@dataclass(frozen=True)
class Pieces:
    """A table that is made a stretch of rows at a time, so that it is never in memory whole."""

    rows: int
    piece: Callable[[slice], pd.DataFrame]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self:
        return cls(len(frame), lambda rows: frame.iloc[rows])

    def header(self) -> list[str]:
        return [str(name) for name in self.piece(slice(0, 0)).columns]


def suffix_of(path: str | Path) -> str:
    """Return the last suffix before any ``.gz``, in lower case and without its dot."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix.lstrip(".")


def p_text(neglog10p: float, digits: int = 4) -> str:
    """Write a p-value of any size in scientific notation.

    Examples
    --------
    >>> p_text(1199.5)
    '3.162e-1200'
    """
    power = math.floor(-neglog10p)
    mantissa, _, carry = f"{10 ** (-neglog10p - power):.{digits - 1}e}".partition("e")
    return f"{mantissa}e{power + int(carry)}"


def write_table(
    frame: pd.DataFrame | Pieces,
    path: str | Path,
    *,
    format: str | None = None,
    about: Mapping[str, str] | None = None,
) -> None:
    """Write a table atomically, in the format that its suffix names. ``.gz`` compresses text.

    ``about`` goes where the format has room for it: a second sheet, or Parquet's metadata.
    """
    kind = format or suffix_of(path)
    table = frame if isinstance(frame, Pieces) else Pieces.of(frame)
    if kind not in TABLE_FORMATS:
        raise InputError(f"{path}: end the name in one of .{', .'.join(TABLE_FORMATS)}.")
    if kind == "xlsx" and table.rows >= EXCEL_ROWS:
        raise InputError(
            f"{Path(path).name}: {table.rows:,} rows do not fit in an Excel sheet. "
            "Write .tsv or .parquet."
        )
    with atomic(path) as partial:
        if kind == "parquet":
            _write_parquet(table, partial, about or {})
        elif kind == "xlsx":
            _write_workbook(table, partial, about or {})
        else:
            _write_delimited(table, partial, "\t" if kind == "tsv" else ",")


def write_lines(lines: list[str], path: str | Path) -> None:
    """Write lines of text atomically. ``.gz`` compresses them."""
    with atomic(path) as partial, _open(partial) as stream:
        stream.write("".join(f"{line}\n" for line in lines).encode())


def _open(path: Path) -> Any:
    return (
        gzip.open(path, "wb", compresslevel=1) if path.suffix.lower() == ".gz" else path.open("wb")
    )


def storable(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the frame with text for column names, and for columns that mix types."""
    mixed = {
        name: "str"
        for name, column in frame.items()
        if column.dtype == object and infer_dtype(column).startswith("mixed")
    }
    return frame.astype(mixed).rename(columns=str)


def _batches(table: Pieces) -> Iterator[pa.Table]:
    for start in range(0, max(table.rows, 1), _BATCH):
        piece = table.piece(slice(start, min(start + _BATCH, table.rows)))
        loose = {name: "str" for name, kind in piece.dtypes.items() if is_object_dtype(kind)}
        yield pa.Table.from_pandas(storable(piece.astype(loose)), preserve_index=False)


def _write_parquet(table: Pieces, path: Path, about: Mapping[str, str]) -> None:
    batches = _batches(table)
    first = next(batches)
    schema = first.schema.with_metadata({**first.schema.metadata, **about})
    repetitive = [field.name for field in schema if pa.types.is_dictionary(field.type)]
    searchable = repetitive + [field.name for field in schema if pa.types.is_integer(field.type)]
    options = {"use_dictionary": repetitive, "write_statistics": searchable}
    with pyarrow.parquet.ParquetWriter(path, schema, **options) as writer:
        for batch in chain([first], batches):
            writer.write_table(batch)


def _tiny_p(table: pa.Table) -> dict[int, str]:
    """Return the text of each p that a float cannot hold, by row."""
    if not {"p", "neglog10p"} <= set(table.column_names):
        return {}
    neglog10p = table["neglog10p"].to_numpy().astype(float)
    rows = np.flatnonzero(np.isfinite(neglog10p) & (neglog10p > _SMALLEST_NEGLOG10P))
    return {int(row): p_text(neglog10p[row]) for row in rows}


def rounded(values: Floats) -> Floats:
    """Round to `DIGITS` significant digits, which removes the noise of binary arithmetic.

    Examples
    --------
    >>> rounded(np.array([0.1 + 0.2, 2.1000000000000002e-06, 2.1000000000000004e-60])).tolist()
    [0.3, 2.1e-06, 2.1e-60]
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        decimals = DIGITS - 1 - np.floor(np.log10(np.abs(values)))
    is_usual = (decimals >= 0) & (decimals <= _EXACT_POWER)
    scale = 10 ** np.where(is_usual, decimals, 0)
    result = np.where(is_usual, np.round(values * scale) / scale, values)
    is_tiny = (decimals > _EXACT_POWER) & (values != 0)
    result[is_tiny] = [float(f"{value:.{DIGITS}g}") for value in values[is_tiny].tolist()]
    return result


def _without_noise(table: pa.Table) -> pa.Table:
    """Return the table with each float as the shortest decimal that stands for it."""

    def cleaned(column: Any) -> Any:
        if pa.types.is_float32(column.type):
            return column.cast(pa.string()).cast(pa.float64())
        if pa.types.is_float64(column.type):
            return pa.array(rounded(column.to_numpy()), from_pandas=True)
        return column

    return pa.table([cleaned(column) for column in table.columns], table.column_names)


def _is_text(column: Any) -> bool:
    return pa.types.is_string(column.type) or pa.types.is_large_string(column.type)


def _defused(texts: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    risky = pc.match_substring_regex(texts, _FORMULA)
    if not pc.any(risky).as_py():
        return texts
    risky = pc.and_not(risky, pc.match_substring_regex(texts, _HARMLESS))
    return pc.if_else(risky, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)


def _write_delimited(table: Pieces, path: Path, delimiter: str) -> None:
    header = StringIO()
    names = _defused(pa.array(table.header(), pa.string())).to_pylist()
    csv.writer(header, delimiter=delimiter).writerow(names)
    structural = f'["\r\n{delimiter}]'
    with _open(path) as stream:
        stream.write(header.getvalue().removesuffix("\r\n").encode() + b"\n")
        for batch in map(_without_noise, _batches(table)):
            columns, quoted = {}, False
            for name, column in zip(batch.column_names, batch.columns, strict=True):
                if pa.types.is_dictionary(column.type):
                    column = column.cast(column.type.value_type)
                if _is_text(column):
                    column = _defused(column)
                    quoted |= bool(pc.any(pc.match_substring_regex(column, structural)).as_py())
                columns[name] = column
            if tiny := _tiny_p(batch):
                p = columns["p"].cast(pa.string()).combine_chunks()
                mask = np.isin(np.arange(len(p)), list(tiny))
                columns["p"] = pc.replace_with_mask(p, mask, pa.array(tiny.values()))
            options = pyarrow.csv.WriteOptions(
                include_header=False,
                delimiter=delimiter,
                quoting_style="needed" if quoted else "none",
            )
            pyarrow.csv.write_csv(pa.table(columns), stream, options)


def _write_workbook(table: Pieces, path: Path, about: Mapping[str, str]) -> None:
    def fill(sheet: Any, row: int, values: Any, style: Any = None) -> None:
        for column, value in enumerate(values):
            if isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif isinstance(value, int | float) and math.isfinite(value):
                sheet.write_number(row, column, value)
            elif value is not None:
                sheet.write_string(row, column, str(value), style)

    content = BytesIO()
    with TemporaryDirectory(prefix=PARTIAL, dir=path.parent) as scratch:
        options = {"constant_memory": True, "use_zip64": True, "tmpdir": scratch}
        book = xlsxwriter.Workbook(content, options)
        sheet, header = book.add_worksheet("table"), table.header()
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, max(len(header) - 1, 0), 14)
        fill(sheet, 0, header, book.add_format({"bold": True}))
        for number, batch in enumerate(map(_without_noise, _batches(table))):
            columns = batch.to_pydict()
            for row, text in _tiny_p(batch).items():
                columns["p"][row] = text
            for row, values in enumerate(zip(*columns.values(), strict=True)):
                fill(sheet, 1 + number * _BATCH + row, values)
        if about:
            sheet = book.add_worksheet("about")
            sheet.set_column(0, 0, 14)
            sheet.set_column(1, 1, 110, book.add_format({"text_wrap": True}))
            for row, pair in enumerate(about.items()):
                fill(sheet, row, pair)
        try:
            book.close()  # Not by a with block, which would finish the book even after Ctrl-C.
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    path.write_bytes(content.getbuffer())
