"""Dividing a corpus among workers, and reading one worker's part of it."""

import copy
import heapq
import io
import os
import sys
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..corpus.encoded import END, Piece
from ..corpus.sources import is_one_shot, pieces_of
from ..corpus.text import LineSentence, WholeLines, list_files
from ..corpus.wikipedia import WikiCorpus
from ..support import tuning
from ..support.errors import FormatError
from ..support.files import is_url, local_size, name_of
from ..support.hints import Array
from ..support.progress import Progress

READ_ONCE = "a restarted worker reads its shards again, so none can be a generator, pipe or open file"


@dataclass
class Shard:
    name: str
    source: Any  # a corpus, or a reference to a block of a Ray Dataset
    size: int | None  # bytes
    start: float = 0  # workers that share a shard all read it, and each keeps a range of every piece
    stop: float = 1


def _file_shards(corpus: LineSentence | WikiCorpus, attribute: str) -> Iterator[Shard]:
    for file in list_files(getattr(corpus, attribute)):
        size = local_size(file)
        if size is None and not is_url(file):
            raise TypeError(READ_ONCE)
        one = copy.copy(corpus)
        setattr(one, attribute, file if is_url(file) else os.path.abspath(file))  # type: ignore[arg-type]
        yield Shard(name_of(file), one, size)


def _dataset_shards(dataset: Any) -> Iterator[Shard]:
    dataset = dataset.limit(sys.maxsize)  # a copy, whose options are not the caller's
    dataset.context.execution_options.preserve_order = True  # so that a resumed run divides it as before
    blocks = [block for bundle in dataset.materialize().iter_internal_ref_bundles() for block in bundle.block_refs]
    return (Shard(f"block {number} of the Dataset", block, None) for number, block in enumerate(blocks))


def _shards(item: Any, encoding: str, number: int) -> Iterator[Shard]:
    if isinstance(item, str | os.PathLike):
        item = WholeLines(item, encoding)
    if hasattr(item, "iter_internal_ref_bundles"):
        return _dataset_shards(item)
    if isinstance(item, list | tuple | np.ndarray) or not hasattr(item, "__iter__"):
        raise TypeError(
            "a cluster reads paths, URLs, corpus objects or a Ray Dataset, and not sentences held by the driver: "
            "write them to files, or use ray.data.from_items"
        )
    if isinstance(item, LineSentence | WikiCorpus):
        return _file_shards(item, "fname" if isinstance(item, WikiCorpus) else "source")
    if is_one_shot(item):
        raise TypeError(READ_ONCE)
    return iter([Shard(f"shard {number}, a {type(item).__name__}", item, None)])


def list_shards(corpus: Any, encoding: str) -> list[Shard]:
    items = corpus if isinstance(corpus, list | tuple) else [corpus]
    return [shard for number, item in enumerate(items) for shard in _shards(item, encoding, number)]


def divide(shards: list[Shard], workers: int) -> list[list[Shard]]:
    """About as many bytes for each worker, since every round waits for the slowest."""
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


def _block_corpus(block: Any) -> Any:
    """The column of a Dataset's block: lines of text, or lists of tokens."""
    import pyarrow
    import ray

    table = pyarrow.table(ray.get(block))
    if not table.num_rows:
        return []
    if table.num_columns != 1:
        raise TypeError(f"it has the columns {table.column_names}: keep one, with select_columns")
    column = table.column(0)
    if pyarrow.types.is_string(column.type) or pyarrow.types.is_large_string(column.type):
        return WholeLines(io.StringIO("\n".join([*column.drop_null().to_pylist(), ""])), "utf-8")
    return column


def _cut(ids: Array, share: float) -> int:
    """The place that far into some ids, or else just after the sentence there."""
    at = round(share * len(ids))
    ends = np.flatnonzero(ids[at - 1 : at + tuning.CUT_SEARCH] == END) if at else ids[:0]
    return at + int(ends[0]) if len(ends) else at


def read_shard(shard: Shard, threads: int) -> Generator[Piece, None, None]:
    try:
        source = shard.source if hasattr(shard.source, "__iter__") else _block_corpus(shard.source)
        with closing(pieces_of(source, threads, "utf-8", Progress("", "", show=False))) as pieces:
            for lexicon, ids in pieces:
                if (shard.start, shard.stop) != (0, 1):
                    ids = ids[_cut(ids, shard.start) : _cut(ids, shard.stop)]
                    ids = np.append(ids, np.int32(END)) if len(ids) and ids[-1] != END else ids
                    lexicon, ids = lexicon.renumbered(ids)
                yield lexicon, ids
    except MemoryError:
        raise
    except Exception as error:  # a corpus object can raise anything
        raise FormatError(str(error) if shard.name in str(error) else f"cannot read {shard.name}: {error}") from error
