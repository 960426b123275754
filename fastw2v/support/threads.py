"""Threads for native calls, which release the GIL."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import chain, islice

from .machine import usable_cpus


def ordered_map[Item, Result](
    function: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int,
    halt: Callable[[], None] | None = None,
    *,
    aside: bool = False,
) -> Generator[Result]:
    """Like `map`, on threads, and never far ahead of its reader.

    Wrap it in `closing`: its threads have then stopped when the block ends, however it ends.
    `halt` is called to cut the running calls short, so they never run in this thread.
    With `aside`, even one worker gets its own thread.
    """
    items = iter(items)
    first = list(islice(items, 2 if workers > 1 or aside else 0))
    if len(first) < 2 and not halt:
        yield from map(function, chain(first, items))
        return
    pending: deque[Future[Result]] = deque()
    threads: list[threading.Thread] = []  # the pool loses track of one if Ctrl-C comes while it starts
    pool = ThreadPoolExecutor(workers, "fastw2v", lambda: threads.append(threading.current_thread()))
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
        for thread in threads:
            thread.join()


@cache
def _standing_pool(process: int) -> tuple[ThreadPoolExecutor, int]:
    """One for each process, since threads do not survive a fork."""
    cpus = usable_cpus()
    return ThreadPoolExecutor(max(cpus - 1, 1), "fastw2v-search"), cpus


def standing_workers() -> int:
    return _standing_pool(os.getpid())[1]


def quick_map[Item, Result](function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """For calls of a few milliseconds that only read: starting threads would cost too much of that.

    The caller takes whatever no thread has begun, so queries from many threads never wait for each other.
    """
    futures: dict[int, Future[Result]] = {}
    with suppress(RuntimeError):  # the interpreter is exiting, or cannot start a thread
        for i in range(len(items) - 1, 0, -1):
            futures[i] = _standing_pool(os.getpid())[0].submit(function, items[i])
    return [
        futures[i].result() if i in futures and not futures[i].cancel() else function(item)
        for i, item in enumerate(items)
    ]
