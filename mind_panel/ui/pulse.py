"""A served page asks, after each thing that the user does, whether all work is through."""

import asyncio
import time
from typing import Any
from weakref import WeakSet

import panel as pn
from bokeh.document import Document
from panel.custom import JSComponent

from mind_panel.ui.runner import is_served, is_working

_LONGEST_WAIT = 1.0
"""Seconds after which a question is answered even though work is still under way."""
_pages: WeakSet[Document] = WeakSet()


class Pulse(JSComponent):
    """Marks the page busy until the server answers that it is idle.

    A question also makes Panel act at once on the change that it would hold back for a moment.
    """

    _esm = """
    export function render({model}) {
      let timer, asked = 0, wanted
      const ask = (wait) => {
        clearTimeout(timer)
        timer = setTimeout(() => { model.send_msg(++asked); ask(2000) }, wait)
      }
      const start = () => {
        document.body.ariaBusy = true
        wanted = asked + 1
        ask(0)
      }
      model.on("msg:custom", ([number, working]) => {
        if (number < wanted) return
        if (working) return ask(5)
        clearTimeout(timer)
        document.body.ariaBusy = false
      })
      for (const kind of ["click", "input", "keydown", "pointerup"])
        addEventListener(kind, start, true)
      start()
    }
    """

    def __init__(self) -> None:
        super().__init__(height=0, margin=0)
        self._question = 0
        self.on_msg(self._reply)

    async def _reply(self, question: Any) -> None:
        self._question = question.data
        page, deadline = pn.state.curdoc, time.monotonic() + _LONGEST_WAIT
        while (working := is_working(page) or not pn.state.loaded) and time.monotonic() < deadline:
            await asyncio.sleep(0.01)
            if self._question != question.data:
                return
        self._send_msg([question.data, working])


def pulse_if_first() -> list[Pulse]:
    """Return a pulse for the served page that is being built, unless it has one."""
    page = pn.state.curdoc
    if not is_served() or page in _pages:
        return []
    _pages.add(page)
    return [Pulse()]
