"""The page's address, which holds a lesson with its controls, so that a link reopens the draw."""

import json
import math
from collections.abc import Mapping
from typing import Any

import param
from panel.custom import JSComponent

from mind_panel.ui.views.learn.lesson import Lesson

_WORDS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def to_query(lesson: Lesson) -> dict[str, str]:
    """Return every value of a lesson as text for a URL."""
    return {
        key: value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
        for key, value in lesson.values().items()
    }


def from_query(kind: type[Lesson], query: Mapping[str, str]) -> tuple[Lesson, list[str]]:
    """Return a lesson with the values that a URL gives, and a sentence for each that is unusable.

    Such a value leaves its control at the default, and the others stand. An unusable ``truth``
    hides the truth, since whoever wrote it in a link most likely meant that.
    """
    lesson, problems = kind(), []
    for key in lesson.values():
        if key not in query:
            continue
        try:
            setattr(lesson, key, _value(lesson.param[key], query[key].strip()))
        except LookupError, TypeError, ValueError, RecursionError:
            if key == "truth":
                lesson.truth = False
            used = to_query(lesson)[key]
            problems.append(f"In the link, {key} cannot be {query[key][:40]!r}, so it is {used}.")
    return lesson, problems


def _value(declared: param.Parameter, text: str) -> Any:
    if isinstance(declared, param.Boolean):
        return _WORDS[text.lower()]
    if isinstance(declared, param.Number):
        number = float(text)
        if not math.isfinite(number):
            raise ValueError(text)
        return (
            int(number) if isinstance(declared, param.Integer) and number.is_integer() else number
        )
    return json.loads(text) if isinstance(declared, param.ListSelector) else text.lower()


class Address(JSComponent):
    """The query of the browser's address. Panel's own does not follow Back and Forward.

    Turning to another lesson, or away from the lessons, is a step in the browser's history. Moving
    a control only rewrites the present step, or Back would replay a slider.
    """

    query = param.String(doc="What the address should hold.")
    visit = param.List(doc="The query that Back or Forward last led to, and when.")
    heard = param.Number(0, doc="The time of the last visit that the server knew of.")

    _esm = """
    export function render({model}) {
      const lesson = (query) => new URLSearchParams(query).get("lesson")
      model.on("query", () => {
        // A late answer to an earlier step would add a step, and so wipe out those ahead.
        if (model.heard < (model.visit[1] ?? 0)) return
        const write = lesson(model.query) == lesson(location.search) ? "replaceState" : "pushState"
        history[write](null, "", location.pathname + (model.query && `?${model.query}`))
      })
      const follow = () => { model.visit = [location.search.slice(1), performance.now()] }
      window.addEventListener("popstate", follow)
      model.on("remove", () => window.removeEventListener("popstate", follow))
      const first = lesson(location.search) === null ? "pushState" : "replaceState"
      if (model.query) history[first](null, "", `${location.pathname}?${model.query}`)
    }
    """

    @param.depends("visit", watch=True)
    def _hear(self) -> None:
        self.heard = self.visit[1]
