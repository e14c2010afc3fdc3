"""What the figures that are drawn again and again share: a memory, and a zoomed window."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Window(NamedTuple):
    """The stretch of a figure's x axis that the user has zoomed or panned to."""

    limits: tuple[float, float]
    """The ends of the axis before the zoom. They tell which study or locus it was made in."""
    span: tuple[float, float]


def zoomed(window: Window | None, limits: tuple[float, float]) -> tuple[float, float] | None:
    """Return a window's stretch, unless it was made in a figure with other limits."""
    return window.span if window is not None and window.limits == limits else None


class Chart:
    """A figure's definition that keeps its slow parts from one ``draw`` to the next."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[object, Any]] = {}

    def cached[T](self, slot: str, key: object, make: Callable[[], T]) -> T:
        """Return what ``make`` gave last time in this slot, if the key is still the same."""
        if slot not in self._kept or self._kept[slot][0] != key:
            self._kept[slot] = key, make()
        return self._kept[slot][1]
