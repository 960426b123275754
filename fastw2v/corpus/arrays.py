"""Integer ids in arrays, encoded without a Python loop."""

from collections.abc import Generator
from contextlib import closing
from typing import Any

import numpy as np

from .._native.text.encode import encode_integers
from ..support import tuning
from ..support.progress import Progress
from ..support.threads import ordered_map
from .encoded import Piece
from .source import Source


class RaggedArray(Source):
    """Sentences of integer ids: sentence i is `values[offsets[i]:offsets[i + 1]]`.

    Parameters
    ----------
    values
        The ids of all sentences, as a 1-D array.
    offsets
        Where each sentence starts, and then the number of values.

    Raises
    ------
    TypeError
        If either is not a 1-D array of integers.
    ValueError
        If the offsets do not rise from 0 to the number of values, or some values are masked.
    """

    def __init__(self, values: Any, offsets: Any) -> None:
        self.values, self.offsets = np.asarray(values), np.asarray(offsets)
        if any(part.ndim != 1 or part.dtype.kind not in "iu" for part in (self.values, self.offsets)):
            raise TypeError("values and offsets must be 1-D arrays of integers")
        if hasattr(values, "compressed") and values.count() < values.size:
            raise ValueError("some values are masked: leave them out, and count the offsets without them")
        ends = self.offsets[[0, -1]].tolist() if len(self.offsets) else None
        if ends != [0, len(self.values)] or (self.offsets[1:] < self.offsets[:-1]).any():
            raise ValueError(f"offsets must rise from 0 to the number of values, {len(self.values)}")

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def _encode(self, start: int) -> Piece:
        signed = self.values.dtype.kind == "i"
        values = np.ascontiguousarray(self.values[start : start + tuning.PIECE_IDS], np.int64 if signed else np.uint64)
        ends = self.offsets[1:]
        bounds = np.minimum([start, start + tuning.PIECE_IDS], np.iinfo(ends.dtype).max).astype(ends.dtype)
        first, last = np.searchsorted(ends, bounds)
        last = len(ends) if start + tuning.PIECE_IDS > len(self.values) else last
        return encode_integers(values.view(np.uint64), signed, ends[first:last].astype(np.int64) - start)

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece]:
        progress.expect(len(self.values) + len(self), " words")
        starts = range(0, len(self.values) + 1, tuning.PIECE_IDS)
        with closing(ordered_map(self._encode, starts, min(workers, tuning.MOST_READERS))) as pieces:
            for piece in pieces:
                progress.advance(len(piece[1]))
                yield piece


def matrix_corpus(matrix: Any) -> RaggedArray:
    """Take each row of an integer array as a sentence.

    Parameters
    ----------
    matrix
        The ids. A 1-D array is one sentence. Masked ones are padding, and are left out.

    Returns
    -------
    RaggedArray
        The same ids as a corpus.

    Raises
    ------
    ValueError
        If it has over two dimensions.
    """
    if matrix.ndim > 2:
        raise ValueError(f"an array of ids must have one sentence a row, not the shape {matrix.shape}")
    rows, width = np.atleast_2d(matrix).shape
    if hasattr(matrix, "compressed"):
        return RaggedArray(matrix.compressed(), np.append(0, np.cumsum(np.ma.count(np.atleast_2d(matrix), 1))))
    return RaggedArray(np.asarray(matrix).reshape(-1), np.arange(rows + 1) * width)
