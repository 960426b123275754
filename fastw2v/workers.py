"""Threads for native calls, which release the GIL."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int, halt: Callable[[], None] | None = None
) -> Generator[Result, None, None]:
    """Like `map`, on threads, and never far ahead of its reader.

    Wrap it in `closing`: its threads have then stopped when the block ends, however it ends.
    `halt` is called to cut the running calls short.
    """
    items = iter(items)
    first = list(islice(items, 2 if workers > 1 else 0))
    if len(first) < 2:
        yield from map(function, chain(first, items))
        return
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(workers, "fastw2v")
    try:
        for item in chain(first, items):
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BaseException:
        if halt:
            halt()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
