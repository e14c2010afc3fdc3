"""What is derived from families, kept for as long as they live."""

import threading
import weakref
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any

from mind_panel.analysis.fitting.family import Family


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    value: Any = None


def per_family[**P, T](keep: int = 1) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Remember a function's last ``keep`` results for the family that is its first argument.

    Results must not refer to a family. A thread waits only for the very result that it asks for.
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        kept: weakref.WeakKeyDictionary[Any, dict[Hashable, _Slot]] = weakref.WeakKeyDictionary()
        lock = threading.Lock()

        @wraps(function)
        def cached(*args: P.args, **kwargs: P.kwargs) -> T:
            rest = (weakref.ref(arg) if isinstance(arg, Family) else arg for arg in args[1:])
            key = (*rest, *kwargs.items())
            with lock:
                slots = kept.setdefault(args[0], {})
                slot = slots[key] = slots.pop(key, _Slot())
                if len(slots) > keep:
                    del slots[next(iter(slots))]
            with slot.lock:
                if slot.value is None:
                    slot.value = function(*args, **kwargs)
                return slot.value

        return cached

    return decorate
