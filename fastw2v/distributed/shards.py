"""Dividing a corpus among workers, and reading one worker's part of it."""

import copy
import heapq
import io
import sys
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from numbers import Number
from typing import Any

import numpy as np

from ..corpus.encoded import END, Piece
from ..corpus.source import Source
from ..corpus.sources import open_corpus
from ..corpus.tables import TextColumn
from ..support import tuning
from ..support.errors import FormatError
from ..support.hints import Array
from ..support.paths import local_size, name_of
from ..support.progress import Progress


@dataclass
class Shard:
    """A part of a corpus that one worker reads.

    Attributes
    ----------
    name
        What messages call it.
    source
        Its corpus.
    size
        Its stored bytes, if they are known.
    start, stop
        Workers that share a shard all read it, and each keeps this range of every piece, as shares from 0 to 1.
    """

    name: str
    source: Source
    size: int | None
    start: float = 0
    stop: float = 1


class _DatasetBlock(Source):
    """A reference to a block of a Ray Dataset. Without `column`, its only one holds lines of text or token lists."""

    def __init__(self, reference: Any, column: TextColumn | None) -> None:
        self.reference, self.column = reference, column

    def preprocessing(self) -> dict[str, Any]:
        return self.column.preprocessing() if self.column else {}

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece]:
        import pyarrow
        import ray

        table = pyarrow.table(ray.get(self.reference))
        if not table.num_rows:
            return
        if self.column:
            column = copy.copy(self.column)
            column.table = table
            yield from column.pieces(workers, progress)
            return
        if table.num_columns != 1:
            raise TypeError(f"it has the columns {table.column_names}: choose one, with TextColumn(dataset, column)")
        rows = table.column(0)
        if pyarrow.types.is_string(rows.type) or pyarrow.types.is_large_string(rows.type):
            rows = io.StringIO("\n".join([*rows.drop_null().to_pylist(), ""]))
        yield from open_corpus(rows).pieces(workers, progress)


def _dataset_shards(dataset: Any, column: TextColumn | None = None) -> Iterator[Shard]:
    dataset = dataset.limit(sys.maxsize)  # This makes a copy, so the caller's options stay as they are.
    dataset.context.execution_options.preserve_order = True  # A resumed run must divide it as before.
    blocks = [block for bundle in dataset.materialize().iter_internal_ref_bundles() for block in bundle.block_refs]
    if column:
        column.preprocessing()  # It learns here what the column holds, and the workers get it without the Dataset.
        column = copy.copy(column)
        column.table = []
    for number, block in enumerate(blocks):
        yield Shard(f"block {number} of the Dataset", _DatasetBlock(block, column), None)


def _shards(item: Any, encoding: str, number: int) -> Iterator[Shard]:
    if hasattr(item, "iter_internal_ref_bundles"):
        yield from _dataset_shards(item)
        return
    if isinstance(item, TextColumn) and hasattr(item.table, "iter_internal_ref_bundles"):
        yield from _dataset_shards(item.table, item)
        return
    if isinstance(item, list | dict | tuple | np.ndarray | Number):
        raise TypeError(
            "a cluster reads paths, URLs, corpus objects or a Ray Dataset, and not sentences held by the driver: "
            "write them to files, or use ray.data.from_items"
        )
    source = open_corpus(item, encoding)
    for part in source.shards():
        if part is not source and (files := part.files()):
            yield Shard(name_of(files[0]), part, local_size(files[0]))
        else:
            yield Shard(f"shard {number}, a {type(item).__name__}", part, None)


def list_shards(corpus: Any, encoding: str) -> list[Shard]:
    """List the parts of a corpus that workers can read on their own.

    Parameters
    ----------
    corpus
        A path, URL, folder, corpus object or Ray Dataset, or a list of those.
    encoding
        The encoding of text files.

    Returns
    -------
    list[Shard]
        A shard for each file, corpus object or block of a Dataset.

    Raises
    ------
    TypeError
        If a part is held by the driver, or can be read only once.
    """
    items = corpus if isinstance(corpus, list | tuple) else [corpus]
    return [shard for number, item in enumerate(items) for shard in _shards(item, encoding, number)]


def divide(shards: list[Shard], workers: int) -> list[list[Shard]]:
    """Give each worker about as many bytes, since every round waits for the slowest.

    Parameters
    ----------
    shards
        All shards.
    workers
        The number of workers.

    Returns
    -------
    list[list[Shard]]
        Each worker's shards, in the corpus's order.
    """
    sizes = [shard.size or 1 for shard in shards] if all(s.size is not None for s in shards) else [1] * len(shards)
    fair = sum(sizes) / workers
    loads = [(0.0, worker) for worker in range(workers)]
    plan: list[list[tuple[int, Shard]]] = [[] for _ in range(workers)]
    for number in sorted(range(len(shards)), key=lambda number: -sizes[number]):
        shard, size = shards[number], sizes[number]
        left = 1.0
        while left > 0:
            load, worker = heapq.heappop(loads)
            # Cutting a shard means reading it twice, which only a real imbalance repays.
            taken = left if load + left * size <= tuning.SHARD_SLACK * fair else (fair - load) / size
            plan[worker].append((number, replace(shard, start=1 - left, stop=1 - (left - taken))))
            heapq.heappush(loads, (load + taken * size, worker))
            left -= taken
    return [[shard for _, shard in sorted(own, key=lambda pair: pair[0])] for own in plan]


def _cut(ids: Array, share: float) -> int:
    """Find the place that is this share into some ids, moved on to the end of its sentence if that is near."""
    at = round(share * len(ids))
    ends = np.flatnonzero(ids[at - 1 : at + tuning.CUT_SEARCH] == END) if at else ids[:0]
    return at + int(ends[0]) if len(ends) else at


def read_shard(shard: Shard, threads: int) -> Generator[Piece]:
    """Read a worker's range of a shard.

    Parameters
    ----------
    shard
        The shard.
    threads
        The most threads to use.

    Yields
    ------
    Piece
        Its pieces.

    Raises
    ------
    FormatError
        If it cannot be read, for any cause. The message names the shard.
    """
    try:
        with closing(shard.source.pieces(threads, Progress())) as pieces:
            for lexicon, ids in pieces:
                if (shard.start, shard.stop) != (0, 1):
                    ids = ids[_cut(ids, shard.start) : _cut(ids, shard.stop)]
                    ids = np.append(ids, np.int32(END)) if len(ids) and ids[-1] != END else ids
                    lexicon, ids = lexicon.renumbered(ids)
                yield lexicon, ids
    except MemoryError:
        raise
    except Exception as error:  # A user's corpus object can raise anything.
        raise FormatError(str(error) if shard.name in str(error) else f"cannot read {shard.name}: {error}") from error
