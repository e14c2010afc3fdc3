"""Work through a long array in pieces, so that no temporary is as long as it."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mind_panel.model import Bools, Floats, Ints

_STEP = 131_072
"""A thread's piece is longer than the cache would like, so that it seldom waits for the others."""
_THREADS = min(os.cpu_count() or 1, 4)


def chunks(size: int, step: int = 32_768) -> Iterator[slice]:
    """Cut ``size`` items into slices, by default short enough for the processor's cache."""
    return (slice(start, start + step) for start in range(0, size, step))


def by_chunk[Result](work: Callable[[slice], Result], size: int, step: int = _STEP) -> list[Result]:
    """Return the result for each slice of ``size`` items, in order. Threads share a long job."""
    if size <= max(step, 2 * _STEP):
        return [work(part) for part in chunks(size, step)]
    with ThreadPoolExecutor(_THREADS) as threads:
        return list(threads.map(work, chunks(size, step)))


def by_thread[Result](work: Callable[[slice], Result], size: int) -> list[Result]:
    """Return the result for each of a few long slices, for work that is costly to set up."""
    return by_chunk(work, size, max(-(-size // _THREADS), _STEP))


def filled(out: Floats, values: Callable[[slice], Any]) -> Floats:
    """Put in every slice of an array the ``values`` of that slice, and return it."""
    by_chunk(lambda part: np.copyto(out[part], values(part)), out.size)
    return out


def prepared(size: int) -> Callable[[], Floats]:
    """Return a function that gives an array. Meanwhile a thread has the system find the memory."""
    thread = ThreadPoolExecutor(1)
    array = thread.submit(np.ones, size)
    thread.shutdown(wait=False)
    return array.result


def where(size: int, test: Callable[[slice], Bools]) -> Ints:
    """Return the indices, among ``size`` items, that pass a test of each slice."""
    found = by_chunk(lambda part: part.start + np.flatnonzero(test(part)), size, 4 * _STEP)
    return np.concatenate([np.empty(0, np.intp), *found])


def at_least(values: NDArray[Any], cut: float) -> Ints:
    """Return the indices of the values that reach a cut."""
    return where(len(values), lambda part: values[part] >= cut)


def totals(index: Ints, values: NDArray[Any] | None = None, size: int = 0) -> Floats:
    """Add up the values at each index, or count the indices, as at least ``size`` floats."""
    return np.bincount(index, values, size).astype(float, copy=False)
