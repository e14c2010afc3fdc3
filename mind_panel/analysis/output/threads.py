"""Reading or writing two files at a time, since Arrow works while Python does."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor


def two_at_a_time[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> list[Result]:
    """Return the result for each item. Ctrl-C does not wait for the work that is under way."""
    threads = ThreadPoolExecutor(2)
    try:
        return list(threads.map(work, items))
    except Exception:
        threads.shutdown()
        raise
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
