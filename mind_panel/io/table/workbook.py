"""A workbook's sheet as tab-separated text, which is then read like any other table."""

import datetime
import io
import itertools
import warnings
from collections.abc import Sequence
from typing import Any

lazy import openpyxl

from mind_panel.io.errors import damaged, needs_option
from mind_panel.io.table import limits
from mind_panel.io.table.containers import File
from mind_panel.io.table.dialect import Vocabulary, find_layout
from mind_panel.model import InputError


def known_sheet(name: str, sheets: Sequence[str], sheet: str | None) -> str | None:
    """Return the sheet that was asked for, if any, or refuse one that the file lacks."""
    if sheet is not None and sheet not in sheets:
        raise needs_option(
            f"{name}: there is no sheet {sheet!r}. Choose from {', '.join(sheets)}", "sheet"
        )
    return sheet


def read_sheet(file: File, sheet: str | None, known: Vocabulary) -> tuple[File, list[str], str]:
    """Return the chosen sheet, or else the first with a recognised header, as a text file.

    With it come the names of all the sheets, and its own.
    """
    with file.open() as stream, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which are not read
        try:
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            sheets = {page.title: page for page in book.worksheets}
            chosen = known_sheet(file.name, list(sheets), sheet) or max(
                sheets, key=lambda title: _promise(file.name, sheets[title], known)
            )
            content = _as_text(file.name, sheets[chosen])
        except InputError, MemoryError:
            raise
        except Exception as error:  # openpyxl lets any error out of a damaged workbook
            raise damaged(file.name, error) from None
    text = File(file.name, len(content), lambda: io.BytesIO(content), len(content), "utf-8")
    return text, list(sheets), chosen


def _promise(name: str, page: Any, known: Vocabulary) -> tuple[bool, bool]:
    content = _as_text(name, page, 60)
    if not content.strip():
        return False, False
    lines = content.decode().split("\n")
    try:
        return find_layout(name, lines, known).recognised > 0, len(lines) > 10
    except InputError:
        return False, False


def _as_text(name: str, page: Any, rows: int | None = None) -> bytes:
    page.reset_dimensions()  # a sheet's stated size is often wrong
    lines, length, width = [], 0, 0
    for count, row in enumerate(itertools.islice(page.iter_rows(values_only=True), rows)):
        limits.enforce(name, count, 2**20, "rows in a sheet")
        line = "\t".join(map(_cell, row)).rstrip("\t")
        length, width = length + len(line), max(width, line.count("\t"))
        limits.enforce(name, width + 1, limits.MAX_COLUMNS, "columns")
        limits.enforce(name, length + count * width, limits.MAX_WORKBOOK_BYTES, "unpacked bytes")
        lines.append(line)
    return "".join(f"{line}{chr(9) * (width - line.count(chr(9)))}\n" for line in lines).encode()


def _cell(value: object) -> str:
    if isinstance(value, datetime.date):
        # A spreadsheet reads SEPT2 as the 2nd of September, or as September 2002.
        is_year = value.day == 1 and 2001 < value.year < 2015
        return f"{value:%b-%y}" if is_year else f"{value.day}-{value:%b}"
    return "" if value is None else " ".join(str(value).replace('"', "'").split())
