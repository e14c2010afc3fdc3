"""What the commands say on stderr. Results go to stdout."""

import sys
import threading
import time
from collections.abc import Callable

lazy from mind_panel.io.errors import NeedsOption

PATIENCE = 2.0
"""Seconds of work before progress is written to a log. A terminal shows it from the start."""
_waiting: list[threading.Timer] = []


def warn(message: str) -> None:
    """Report an error or a warning in one line."""
    print("mind-panel:", *message.splitlines(), file=sys.stderr)


def explained(error: Exception) -> str:
    """Return an error's message, with how to give any option that it asks for."""
    if not isinstance(error, NeedsOption):
        return str(error)
    if error.option in ("rank_by", "best"):
        return f"{error} Here, write FILE:COLUMN or FILE:COLUMN:BEST."
    return f"{error} Here, put --read {error.option}=VALUE after the file."


class _Reporter:
    def __init__(self) -> None:
        self._start, self._step = time.monotonic(), ""
        self._shown = sys.stderr.isatty() or not PATIENCE

    def __call__(self, step: str) -> None:
        is_first, self._step = not self._step, step
        if self._shown:
            self._show()
        elif is_first:
            _waiting.append(timer := threading.Timer(PATIENCE, self._show))
            timer.daemon = True
            timer.start()

    def _show(self) -> None:
        self._shown = True
        sys.stderr.write(f"[{time.monotonic() - self._start:6.1f} s] {self._step}\n")


def reporter(quiet: bool) -> Callable[[str], None]:
    """Return a progress callback that prints each step with the time since this call."""
    return (lambda _: None) if quiet else _Reporter()


def finish() -> None:
    """Show no progress for work that has ended."""
    while _waiting:
        _waiting.pop().cancel()
