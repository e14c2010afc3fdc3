"""Run and draw each state of a lesson once, however many students ask for it."""

from dataclasses import dataclass
from functools import lru_cache
from threading import Lock

from mind_panel.ui.parts import html_table, tag
from mind_panel.ui.views.learn.lesson import REAL, Lesson
from mind_panel.ui.views.learn.pictures import as_json

KEPT = 200
"""States to keep. Each holds some tens of kilobytes, never a study."""


@dataclass(frozen=True)
class Display:
    """A lesson's outcome as the page shows it, with the truth left out if that is hidden."""

    finding: str
    table: str
    """HTML."""
    figures: tuple[str, ...]
    """Bokeh documents."""


def _display(lesson: Lesson) -> Display:
    outcome = lesson.run()
    finding, table = f"{outcome.finding} {outcome.revealed}", outcome.table
    if not lesson.truth:
        finding, table = outcome.finding, table.loc[:, ~table.columns.str.startswith(REAL)]
    seed = tag("p", f"Seed {lesson.seed}. The page's address reopens this draw.", "hint")
    figures = tuple(map(as_json, lesson.pictures, outcome.figures, strict=True))
    return Display(finding, html_table(table) + seed, figures)


class _Slot:
    """The display of one state. Those who ask while it is being made wait for it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._display: Display | None = None

    def of(self, lesson: Lesson) -> Display:
        with self._lock:
            self._display = self._display or _display(lesson)
            return self._display


@lru_cache(maxsize=KEPT)
def _slot(title: str, values: str) -> _Slot:
    return _Slot()


def display_of(lesson: Lesson) -> Display:
    """Return what a lesson shows. A class that follows one link shares one run."""
    return _slot(lesson.title, repr(lesson.values())).of(lesson)
