"""Each browser tab's work, kept so that a reload or a lost connection does not lose it."""

import asyncio
import gc
from collections.abc import Iterable
from dataclasses import dataclass

from mind_panel.io.table.memory import release_memory
from mind_panel.ui.serving.visitor import Visitor
from mind_panel.ui.state import ExplorerState

KEEP_MINUTES = 60.0
"""Long enough for a meeting or a train ride, and short enough for a lab server's memory."""
_RELEASE_AFTER = 2.0
"""Seconds from the end of a session until its last references are gone."""


@dataclass
class _Work:
    visitor: Visitor
    state: ExplorerState


class KeptWork:
    """States by secret key. Only the browser that had the page knows its key."""

    def __init__(self, minutes: float = KEEP_MINUTES) -> None:
        self.minutes = minutes
        self._work: dict[str, _Work] = {}

    def keep(self, key: str, visitor: Visitor, state: ExplorerState) -> None:
        """Keep the state of a page that has just opened."""
        self._work[key] = _Work(visitor, state)

    def find(self, keys: Iterable[str], visitor: Visitor) -> tuple[str, ExplorerState | None]:
        """Return the first of these keys under which the visitor has work, and a copy of that."""
        for key in keys:
            if (work := self._work.get(key)) and work.visitor.name == visitor.name:
                return key, work.state.copy()
        return "", None

    def page_closed(self, key: str) -> None:
        """Let go of a page's views now, and of its work when the time is up."""
        if work := self._work.get(key):
            work.state = work.state.copy()
            asyncio.get_running_loop().call_later(60 * self.minutes, self.discard, key)
        _free_memory_soon()

    def discard(self, key: str) -> None:
        """Forget one page's work."""
        if self._work.pop(key, None):
            _free_memory_soon()

    def signed_out(self, sign_in_id: str) -> None:
        """Forget all the work of one sign-in, since the next person may use the same browser."""
        for key, work in list(self._work.items()):
            if work.visitor.sign_in_id == sign_in_id:
                self.discard(key)


_next_release: asyncio.TimerHandle | None = None


def _free_memory_soon() -> None:
    """Collect once after a burst of departures: each collection holds up every visitor."""
    global _next_release
    if _next_release is not None:
        _next_release.cancel()
    _next_release = asyncio.get_running_loop().call_later(_RELEASE_AFTER, _free_memory)


def _free_memory() -> None:
    gc.collect()
    release_memory()
