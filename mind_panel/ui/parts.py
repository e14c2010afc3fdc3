"""Small components that every view uses. Each takes plain text and keeps it plain."""

from collections.abc import Callable, Iterable
from html import escape
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import panel as pn
import param
from panel.custom import JSComponent

from mind_panel.plots.style import BAD, CAUTION, CLTDR, GAINED, NEUTRAL, PICKED, number
from mind_panel.ui.state import ExplorerState
from mind_panel.ui.styles import stylesheet

_TONES = {
    "info": CLTDR,
    "caution": CAUTION,
    "error": BAD,
    "picked": PICKED,
    "good": GAINED,
    "idle": NEUTRAL,
}

TEXT_CSS = stylesheet("text.css") + "".join(
    f".{name} {{ --tone: {colour}; }}" for name, colour in _TONES.items()
)


def tag(name: str, text: object, classes: str = "") -> str:
    """Return an HTML element around text, which is escaped."""
    return f'<{name} class="{classes}">{escape(str(text))}</{name}>'


def cell(value: Any, numeric: bool, pattern: str = "") -> str:
    """Return a table's cell. A number is written by the format ``pattern``, if there is one."""
    if pd.isna(value):
        text = ""
    elif numeric:
        text = format(value, pattern) if pattern else number(value)
    else:
        text = ("yes" if value else "") if isinstance(value, bool | np.bool_) else str(value)
    return tag("td", text, "number" * numeric)


def html_table(frame: pd.DataFrame, current: Iterable[int] = ()) -> str:
    """Return a short table as HTML, escaped, with the rows at the ``current`` positions marked."""
    numeric = [kind.kind in "iuf" for kind in frame.dtypes]
    head = "".join(tag("th", name, "number" * numeric[at]) for at, name in enumerate(frame))
    marked = set(current)
    body = "".join(
        f'<tr class="{"current" if at in marked else ""}">'
        + "".join(map(cell, row, numeric, strict=True))
        + "</tr>"
        for at, row in enumerate(frame.itertuples(index=False))
    )
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


class Html(JSComponent):
    """HTML in the explorer's style. Build ``object`` with `tag` and `html_table`.

    Unlike Panel's own pane, a change does not lay the whole page out again.
    """

    object = param.String("")

    _stylesheets: ClassVar = [TEXT_CSS]
    _esm = """
    export function render({model, el}) {
      const draw = () => { el.innerHTML = model.object }
      model.on("object", draw)
      draw()
    }
    """

    def __init__(self, object: Any = "", **params: Any) -> None:
        if "width" not in params:
            params.setdefault("sizing_mode", "stretch_width")
        super().__init__(object=object, **{"margin": (0, 10), **params})


class Note(Html):
    """Messages to the user, which take no room while there are none."""

    def say(self, *texts: str, tone: str = "info") -> None:
        """Show the texts, in the tone "info", "caution" or "error"."""
        self._show("".join(tag("div", text, f"message {tone}") for text in texts if text))

    def error(self, text: str) -> None:
        """Show why something failed."""
        self.say(text, tone="error")

    def clear(self) -> None:
        """Show nothing."""
        self._show("")

    def _show(self, html: str) -> None:
        self.object = html


class Status(Note):
    """A note that also names a runner's step under way, and then dims the layout that holds it."""

    def __init__(self, status: param.Parameter) -> None:
        super().__init__(styles={"position": "static"})
        self._veil = self._said = ""
        self._dim(status.rx.value)
        pn.bind(self._dim, status, watch=True)

    def _dim(self, step: str) -> None:
        self._veil = f'<div class="veil">{tag("div", f"{step}…", "working")}</div>' * bool(step)
        self._show(self._said)

    def _show(self, html: str) -> None:
        self._said, self.object = html, self._veil + html


class Folded(pn.Column):
    """A place that takes in its parts when it is first visible. Even hidden parts slow a page."""

    def __init__(self, parts: Callable[[], Iterable[Any]], **params: Any) -> None:
        self._parts = parts
        super().__init__(**{"sizing_mode": "stretch_width", **params})
        self._unfold()

    @param.depends("visible", watch=True)
    def _unfold(self) -> None:
        if self.visible and not self.objects:
            self.objects = list(self._parts())


def error_note(state: ExplorerState, origin: object, **params: Any) -> Note:
    """Return a note that shows the errors of ``state.change(origin, ...)``."""
    note = Note(**params)
    state.param.watch(
        lambda *_: note.error(state.error if state.error_origin == origin else ""),
        ["error", "error_origin"],
    )
    return note


def heading(title: str, hint: str = "", **params: Any) -> Html:
    """Return a section's title, with a sentence on how to read it."""
    return Html((tag("h3", title) if title else "") + tag("p", hint, "hint"), **params)


def stack(*parts: Any, **params: Any) -> pn.Column:
    """Return the parts one under another, as wide as there is room for."""
    return pn.Column(*parts, sizing_mode="stretch_width", **params)


def beside(*parts: Any, **params: Any) -> pn.Row:
    """Return the parts side by side, as wide as there is room for."""
    return pn.Row(*parts, sizing_mode="stretch_width", **params)
