"""Approximate search for millions of keys, on USearch's HNSW graph."""

import threading
from functools import partial
from typing import Self

import numpy as np
from xxhash import xxh3_64

from ..formats import native
from ..formats.native import Contents
from ..formats.saved import load_saved
from ..support.extras import require
from ..support.hints import Array, File
from ..support.machine import usable_cpus
from ..support.progress import Progress
from ..support.rows import row_blocks, unit
from ..support.threads import standing_workers
from .keyed import KeyedVectors
from .table import Table

SEARCHING = threading.Lock()  # USearch numbers its scratch space by the threads of one call, so calls must not overlap.


def _fingerprint(matrix: Array) -> str:
    digest = xxh3_64(f"{matrix.shape} {matrix.dtype}".encode())
    for block in row_blocks(matrix):
        digest.update(np.ascontiguousarray(matrix[block]).data)
    return digest.hexdigest()


class ApproximateIndex:
    """An index to pass as `indexer=` to `most_similar` or `most_similar_batch`. This needs the `search` extra.

    It may miss neighbours, but its scores are exact.

    Parameters
    ----------
    wv : KeyedVectors
        They are made read-only, so that the index can tell at once whether they have changed.
    effort : int
        A larger value finds more and takes longer. You can change it later.
    connectivity, build_effort : int
        Larger values find more too, and make the index slower to build.
    progress : bool, optional
        Show a progress bar. By default that happens on a terminal.

    Raises
    ------
    ValueError
        If a number is too small.
    """

    def __init__(
        self,
        wv: KeyedVectors,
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
        self._checked = matrix = wv.table.matrix()
        self._fingerprint, self.effort = _fingerprint(matrix), effort
        self._graph = usearch.Index(
            ndim=wv.vector_size, metric="cos", dtype="bf16", connectivity=connectivity, expansion_add=build_effort
        )
        with Progress("Indexing", " keys", len(matrix), progress) as bar:
            for block in row_blocks(matrix, 1 << 21):
                rows = np.arange(block.start, block.stop, dtype=np.uint64)
                self._graph.add(rows, unit(matrix[block], np.float32), threads=usable_cpus())
                bar.advance(len(rows))

    def _check(self, table: Table) -> None:
        if table.matrix() is not self._checked:
            if _fingerprint(table.matrix()) != self._fingerprint:
                raise ValueError("the vectors have changed since this index was built: build it again")
            table.make_read_only()
            self._checked = table.matrix()

    def nearest(self, table: Table, queries: Array, topn: int, skipped: Array) -> tuple[Array, Array]:
        """Search the index. `most_similar` calls this.

        Parameters
        ----------
        table : Table
            The data of the vectors that the index was built on.
        queries : numpy.ndarray
            One vector of length 1 for each query.
        topn : int
            How many answers each query gets.
        skipped : numpy.ndarray
            The rows to leave out for each query, filled up with -1.

        Returns
        -------
        rows, cosines : numpy.ndarray
            As `most_similar_batch` returns them.

        Raises
        ------
        ValueError
            If the vectors have changed since the index was built.
        """
        self._check(table)
        matrix = self._checked
        topn = max(0, min(topn, len(matrix)))
        count = min(topn + skipped.shape[1] + 4, len(matrix))  # Spare ones make up for the graph's rounding.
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

    def save(self, fname_or_handle: File) -> None:
        """Write the index alone. Save the vectors beside it.

        Parameters
        ----------
        fname_or_handle : str, path or binary file
            Where to write.
        """
        meta = {"fingerprint": self._fingerprint, "effort": self.effort}
        graph = np.frombuffer(self._graph.save(), np.uint8)
        native.save(fname_or_handle, Contents("ApproximateIndex", meta, {"graph": graph}))

    @classmethod
    def load(cls, fname: File, wv: KeyedVectors) -> Self:
        """Open a saved index.

        Parameters
        ----------
        fname : str, path or binary file
            What `save` wrote.
        wv : KeyedVectors
            The vectors that the index was built on.

        Returns
        -------
        ApproximateIndex

        Raises
        ------
        FormatError
            If the file is damaged, or the vectors are others.
        """
        return load_saved(fname, partial(cls._restore, table=wv.table))

    @classmethod
    def _restore(cls, contents: Contents, table: Table) -> Self:
        self = cls.__new__(cls)
        contents.require("ApproximateIndex")
        self._fingerprint, self.effort, self._checked = (
            contents.meta["fingerprint"],
            contents.meta["effort"],
            np.empty(0),
        )
        self._check(table)
        self._graph = require("usearch.index", "search").Index.restore(contents.sections["graph"].data)
        return self
