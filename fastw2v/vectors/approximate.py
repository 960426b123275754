"""Approximate search for millions of keys, on USearch's HNSW graph."""

import threading
from typing import Any, Self

import numpy as np
from xxhash import xxh3_64

from ..formats import native
from ..formats.saved import load_saved
from ..support.extras import require
from ..support.hints import Array, Source
from ..support.machine import usable_cpus
from ..support.progress import Progress
from ..support.rows import row_blocks, unit
from ..support.threads import standing_workers
from .queries import Indexer
from .store import VectorStore

SEARCHING = threading.Lock()  # USearch numbers its scratch space by the threads of one call


def _fingerprint(matrix: Array) -> str:
    digest = xxh3_64(f"{matrix.shape} {matrix.dtype}".encode())
    for block in row_blocks(matrix):
        digest.update(np.ascontiguousarray(matrix[block]).data)
    return digest.hexdigest()


class ApproximateIndex(Indexer):
    """Pass it as `indexer=` to `most_similar` or `most_similar_batch`. It may miss neighbours; its scores are exact.

    It makes the vectors read-only, so that it can tell at once whether they have changed.
    A larger `effort` finds more and takes longer. `connectivity` and `build_effort` do so for good, at build time.
    """

    def __init__(
        self,
        wv: VectorStore,
        effort: int = 128,
        *,
        connectivity: int = 16,
        build_effort: int = 128,
        progress: bool | None = None,
    ) -> None:
        usearch = require("usearch.index", "search")
        if min(effort, connectivity - 1, build_effort) < 1:
            raise ValueError("effort and build_effort must be positive, and connectivity at least 2")
        wv.make_read_only()
        self._checked = matrix = wv._matrix()
        self._fingerprint, self.effort = _fingerprint(matrix), effort
        self._graph = usearch.Index(
            ndim=wv.vector_size, metric="cos", dtype="bf16", connectivity=connectivity, expansion_add=build_effort
        )
        with Progress("Indexing", " keys", len(matrix), progress) as bar:
            for block in row_blocks(matrix, 1 << 21):
                rows = np.arange(block.start, block.stop, dtype=np.uint64)
                self._graph.add(rows, unit(matrix[block], np.float32), threads=usable_cpus())
                bar.advance(len(rows))

    def _check(self, wv: VectorStore) -> None:
        if wv._matrix() is not self._checked:
            if _fingerprint(wv._matrix()) != self._fingerprint:
                raise ValueError("the vectors have changed since this index was built: build it again")
            wv.make_read_only()
            self._checked = wv._matrix()

    def nearest(self, wv: VectorStore, queries: Array, topn: int, skipped: Array) -> tuple[Array, Array]:
        self._check(wv)
        matrix = self._checked
        topn = max(0, min(topn, len(matrix)))
        count = min(topn + skipped.shape[1] + 4, len(matrix))  # the spare ones make up for the graph's rounding
        rows, scores = np.full((len(queries), topn), -1), np.full((len(queries), topn), -np.inf, np.float32)
        step = max(1, (1 << 22) // max(count * matrix.shape[1], 1))
        for start in range(0, len(queries) if topn else 0, step):
            part = slice(start, start + step)
            batch = np.ascontiguousarray(queries[part], np.float32)
            with SEARCHING:
                self._graph.expansion_search = self.effort
                found = self._graph.search(batch, count, threads=min(standing_workers(), len(batch)))
            places = np.atleast_2d(found.keys).astype(np.int64)
            valid = np.arange(places.shape[1]) < np.reshape(getattr(found, "counts", count), (-1, 1))
            places = np.where(valid & (places[:, :, None] != skipped[part, None]).all(2), places, -1)
            cosines = np.where(places >= 0, np.einsum("qkd,qd->qk", unit(matrix[places], np.float32), batch), -np.inf)
            best = np.lexsort((places, -cosines))[:, :topn]
            rows[part, : best.shape[1]] = np.take_along_axis(places, best, 1)
            scores[part, : best.shape[1]] = np.take_along_axis(cosines, best, 1)
        return rows, scores

    def save(self, fname_or_handle: Source) -> None:
        """Write the index alone. Save the vectors beside it."""
        meta = {"fingerprint": self._fingerprint, "effort": self.effort}
        graph = np.frombuffer(self._graph.save(), np.uint8)
        native.save(fname_or_handle, native.Contents("ApproximateIndex", meta, {"graph": graph}))

    @classmethod
    def load(cls, fname: Source, wv: VectorStore) -> Self:
        """`wv` must hold the vectors that the index was built on."""
        usearch = require("usearch.index", "search")

        def restore(contents: native.Contents) -> Any:
            contents.require("ApproximateIndex")
            self = cls.__new__(cls)
            self._fingerprint, self.effort = contents.meta["fingerprint"], contents.meta["effort"]
            self._checked = np.empty(0)
            self._check(wv)
            self._graph = usearch.Index.restore(contents.sections["graph"].data)
            return self

        index: Self = load_saved(fname, restore)
        return index
