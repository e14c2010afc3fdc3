"""Work that threads share gives the plain answer, and leaves the process as it was."""

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from mind_panel.stats.blas import one_thread
from mind_panel.stats.chunks import at_least, by_chunk, by_thread, filled, prepared


@pytest.mark.parametrize("size", [0, 5, 262_144, 1_100_001])
def test_pieces_cover_an_array_once_and_in_order(size):
    values = np.arange(size)
    assert np.array_equal(filled(prepared(size)(), lambda part: 2 * values[part]), 2 * values)
    for cut in by_chunk, by_thread:
        assert np.array_equal(np.concatenate([values[:0], *cut(values.__getitem__, size)]), values)
    assert np.array_equal(at_least(values % 7, 5), np.flatnonzero(values % 7 >= 5))


def threads():
    return {one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas"}


def test_the_limit_on_linear_algebra_lasts_until_the_last_of_two_fits_ends():
    with threadpool_limits(2, "blas"):
        before, first, second = threads(), one_thread(), one_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == before
