"""A table of any length, sorted and paged in Python.

The browser gets one page of HTML, and a click names its row. So a click can never reach another
row than the one that the user saw, however the table was sorted or refilled meanwhile.
"""

import re
from collections.abc import Callable, Mapping
from html import escape
from typing import Any

import pandas as pd
import panel as pn
import param

from mind_panel.ui.clickable import Clickable
from mind_panel.ui.parts import cell, tag


class Table(pn.viewable.Viewer):
    """Shows ``value``, whose rows are known by their index, of whole numbers. Text stays text.

    Parameters
    ----------
    formats, hints
        By column: how to write its numbers, such as ",.0f", and a sentence on what it holds.
    on_click
        Called with the index of a row that is clicked.
    on_tick
        Gives each row a tick box. Called with some rows, and whether they are to be ticked.
    """

    value: Any = param.DataFrame(pd.DataFrame())
    page = param.Integer(0, doc="The page on show, from 0.")
    page_size = param.Integer(12, bounds=(1, None))
    order: Any = param.Tuple(None, length=2, doc="The column to sort by, and whether it rises.")
    ticked: Any = param.ClassSelector(class_=frozenset, default=frozenset())
    current = param.Integer(None, doc="The row that is highlighted.")

    def __init__(
        self,
        formats: Mapping[str, str] | None = None,
        hints: Mapping[str, str] | None = None,
        on_click: Callable[[int], object] | None = None,
        on_tick: Callable[[list[int], bool], object] | None = None,
        **params: Any,
    ) -> None:
        super().__init__(**params)
        self._formats, self._hints = formats or {}, hints or {}
        self._on_click, self._on_tick = on_click, on_tick
        self._sheet = Clickable(self.act, margin=(2, 10))
        self._draw()

    def __panel__(self) -> Clickable:
        return self._sheet

    def present(self, frame: pd.DataFrame, **params: Any) -> None:
        """Show a frame, on its first page unless it has the rows of the last."""
        same = frame.index.equals(self.value.index)
        order = self.order if self.order and self.order[0] in frame else None
        self.param.update(value=frame, page=self.page if same else 0, order=order, **params)

    def act(self, action: str, argument: int) -> None:
        """Do what a click asks for."""
        rows = self.value.index
        if action == "page":
            self.page = argument
        elif action == "sort" and argument < self.value.shape[1]:
            column = self.value.columns[argument]
            turns = {(column, True): (column, False), (column, False): None}
            self.param.update(order=turns.get(self.order, (column, True)), page=0)
        elif action == "all" and self._on_tick:
            self._on_tick(rows.tolist(), not self._all_ticked())
        elif action == "tick" and self._on_tick and argument in rows:
            self._on_tick([argument], argument not in self.ticked)
        elif action == "row" and self._on_click and argument in rows:
            self._on_click(argument)

    def in_view(self) -> pd.DataFrame:
        """Return the rows of the page on show, in their order."""
        frame = self.value
        if self.order is not None:
            column, rising = self.order
            keys = [column, "pos"] if column == "chr" and "pos" in frame else [column]
            frame = frame.sort_values(keys, ascending=rising, kind="stable", key=_natural)
        first = self.page_size * min(self.page, self._last_page())
        return frame.iloc[first : first + self.page_size]

    def _last_page(self) -> int:
        return max(len(self.value) - 1, 0) // self.page_size

    def _all_ticked(self) -> bool:
        return 0 < len(self.value) <= len(self.ticked) and self.value.index.isin(self.ticked).all()

    @param.depends("value", "page", "page_size", "order", "ticked", "current", watch=True)
    def _draw(self) -> None:
        frame = self.in_view()
        if frame.empty:
            self._sheet.object = ""
            return
        numeric = [kind.kind in "iuf" for kind in frame.dtypes]
        head = self._box("all 0", self._all_ticked(), "Tick the rows of all pages")
        head += "".join(self._title(at, numeric[at]) for at in range(frame.shape[1]))
        patterns = [self._formats.get(name, "") for name in frame.columns]
        body = "".join(
            f'<tr data-act="row {row}" class="{"current" * (row == self.current)}">'
            + self._box(f"tick {row}", row in self.ticked, "Tick this row")
            + "".join(map(cell, values, numeric, patterns, strict=True))
            + "</tr>"
            for row, *values in frame.itertuples()
        )
        self._sheet.object = (
            f'<div class="sheet"><table class="{"live" * bool(self._on_click)}">'
            f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>{self._pager()}"
        )

    def _title(self, at: int, numeric: bool) -> str:
        name = self.value.columns[at]
        way = {(name, True): "ascending", (name, False): "descending"}.get(self.order, "none")
        hint = escape(self._hints.get(name, "Click to sort."))
        return (
            f'<th scope="col" aria-sort="{way}" class="{"number" * numeric}">'
            f'<button data-act="sort {at}" title="{hint}">{escape(str(name))}</button></th>'
        )

    def _box(self, act: str, on: bool, label: str) -> str:
        box = (
            f'<input type="checkbox" data-act="{act}" aria-label="{label}" {"checked" * bool(on)}>'
        )
        return f"<td>{box}</td>" if self._on_tick else ""

    def _pager(self) -> str:
        last = self._last_page()
        page = min(self.page, last)
        steps = {
            "First": 0,
            "Previous": max(page - 1, 0),
            "Next": min(page + 1, last),
            "Last": last,
        }
        buttons = "".join(
            f'<button data-act="page {to}" {"disabled" * (to == page)}>{label}</button>'
            for label, to in steps.items()
        )
        return f"<nav>{tag('span', f'Page {page + 1:,} of {last + 1:,}')}{buttons}</nav>" * (
            last > 0
        )


def _natural(column: pd.Series) -> pd.Series:
    """Sort text whatever its case, and the numbers in it by size: chr2 before chr10 before chrX."""
    if column.dtype.kind in "iufb":
        return column
    text = column.astype("str").str.lower()
    return text.map(lambda word: re.sub(r"\d+", lambda n: n[0].zfill(12), word), na_action="ignore")
