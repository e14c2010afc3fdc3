"""The menu of lessons, and the panel of one lesson."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode

import panel as pn
import param

import mind_panel as mp
from mind_panel.examples import CREDIT, height_example
from mind_panel.model import Progress
from mind_panel.ui.parts import Html, Note, stack, tag
from mind_panel.ui.state import Snapshot
from mind_panel.ui.tabs import Tabs
from mind_panel.ui.view import View
from mind_panel.ui.views.learn.address import Address, from_query, to_query
from mind_panel.ui.views.learn.lesson import Lesson
from mind_panel.ui.views.learn.lessons import LESSONS
from mind_panel.ui.views.learn.lessons.free import FreePlay
from mind_panel.ui.views.learn.opener import Opener
from mind_panel.ui.views.learn.outcomes import Display, display_of
from mind_panel.ui.views.learn.pictures import Pictures
from mind_panel.ui.widgets import button, control

_KEYS = {kind.title: key for key, kind in LESSONS.items()}
_GRID = {"display": "grid", "grid-template-columns": "repeat(auto-fill, minmax(200px, 1fr))"}
"""A row holds as many controls as fit, which on a phone is one."""


class LessonView(View):
    """One lesson: its text and controls over its findings, pictures and table."""

    lesson: Any = param.ClassSelector(class_=Lesson, doc="The lesson as its controls now stand.")

    watches = ()

    def __init__(self, source: Any, live: Lesson, **params: Any) -> None:
        super().__init__(source, lesson=live.copy(), **params)
        self.live = live
        """The lesson to which the widgets are linked. Assigning a value runs it again."""
        live.param.watch(self._take, list(live.values()))

    def _take(self, *_: object) -> None:
        if self.live.values() != self.lesson.values():
            self.lesson = self.live.copy()

    def build_controls(self) -> pn.Column:
        live = self.live
        controls = [control(live.param[key], boxes=True) for key in live.controls()]
        again = button("Draw again", self._draw_again, "Simulate the next seed.", align="center")
        actions = [again, control(live.param.truth, sizing_mode=None, align="center")]
        if isinstance(live, FreePlay):
            about = "Replace the explorer's study by this one, to try every setting."
            opened = Opener(self.state, "Open in the explorer", about, self._analysis)
            actions.append(opened)
        return stack(
            Html(tag("p", live.question, "main") + tag("p", live.text)),
            stack(*controls, styles=_GRID),
            pn.Row(*actions, sizing_mode="stretch_width", styles={"flex-wrap": "wrap"}),
        )

    def _draw_again(self) -> None:
        self.live.seed = (self.live.seed + 1) % (self.live.param.seed.bounds[1] + 1)

    def _analysis(self) -> mp.Fit:
        return self.lesson.analysis()

    def build(self) -> pn.Column:
        self._finding = Note(css_classes=["finding"])
        self._table = Html(styles={"overflow-x": "auto"})
        pictures = self.live.pictures.items()
        headings = [tag("h3", title) + tag("p", hint, "hint") for title, hint in pictures]
        self.pictures = Pictures(headings=headings, sizing_mode="stretch_width", margin=(0, 10))
        return stack(self._finding, self.pictures, self._table)

    def compute(self, now: Snapshot, progress: Progress) -> Display:
        progress("Simulating")
        return display_of(now.choices.lesson)

    def present(self, result: Display) -> None:
        self._finding.say(result.finding)
        self._table.object, self.pictures.documents = result.table, list(result.figures)


class LearnView(View):
    """The lessons. In a served page, the address holds the one on show, its seed and controls."""

    lesson: Any = param.Selector(objects=list(_KEYS), doc="The title of the lesson on show.")

    watches = ()

    def build(self) -> pn.Column:
        self._views: dict[str, LessonView] = {}
        self._body, self._link_problems = stack(), Note()
        self._address = Address(margin=0)
        self._own_title, self._left_for = self.state.view, self.state.param.view.default
        asked = {key: v[-1].decode(errors="replace") for key, v in pn.state.session_args.items()}
        self._open(asked if "lesson" in asked else {"lesson": _KEYS[self.lesson]})
        self.param.watch(self._turn, "lesson")
        self.param.watch(self._write_address, "active")
        self._address.param.watch(self._visit, "visit")
        about = "Try a real study (0.4 MB download)"
        real = Opener(self.state, about, CREDIT, lambda: mp.fit(height_example()))
        served = pn.state.curdoc is not None and pn.state.curdoc.session_context is not None
        parts = Tabs(self.param.lesson), self._link_problems, self._body, real
        return stack(*parts, *([self._address] if served else []))

    @property
    def current(self) -> LessonView:
        """The panel of the lesson on show."""
        return self._views[self.lesson]

    def _open(self, query: Mapping[str, str]) -> None:
        """Show the lesson that an address names, with its values."""
        key = query["lesson"]
        kind = LESSONS.get(key.strip().lower())
        lesson, problems = from_query(kind or LESSONS["1"], query)
        if kind is None:
            problems.insert(0, f"The link names a lesson {key[:40]!r}, and there is none.")
        with param.parameterized.batch_call_watchers(self):
            self.lesson = lesson.title
            self._show(lesson, lesson.values())
        self._link_problems.say(*problems, tone="caution")

    def _turn(self, event: param.parameterized.Event) -> None:
        """Show another lesson. A truth that is hidden stays hidden."""
        if self._on_show != event.new:
            self._link_problems.clear()
            truth = self._views[self._on_show].live.truth
            self._show(LESSONS[_KEYS[event.new]](truth=truth), {"truth": truth})

    def _show(self, lesson: Lesson, values: Mapping[str, Any]) -> None:
        """Show a lesson's panel. If it was open before, only ``values`` change in it."""
        self._on_show = title = lesson.title
        for view in self._views.values():
            view.active = view.__panel__().visible = False
        if title in self._views:
            self._views[title].live.take(values)
        else:
            self._views[title] = view = LessonView(self.state, lesson)
            view.param.watch(self._write_address, "lesson")
            self._body.append(view.__panel__())
        self._views[title].active = self._views[title].__panel__().visible = True
        self._write_address()

    def _write_address(self, *_: object) -> None:
        query = {"lesson": _KEYS[self._on_show], **to_query(self._views[self._on_show].lesson)}
        self._address.query = urlencode(query) if self.active else ""
        if not self.active:
            self._left_for = self.state.view

    def _visit(self, event: param.parameterized.Event) -> None:
        """Follow the browser's Back or Forward."""
        query = dict(parse_qsl(event.new[0]))
        if "lesson" in query:
            self._open(query)
        self.state.view = self._own_title if "lesson" in query else self._left_for
