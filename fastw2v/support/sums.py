"""Sums of listed rows of a matrix, on several threads."""

from contextlib import closing
from itertools import pairwise

import numpy as np

from .._native import kernel
from .hints import Array
from .rows import is_native
from .threads import ordered_map


def bands(totals: Array, size: float) -> list[tuple[int, int]]:
    """Ranges of rows that hold about `size` each, given running totals that start at 0."""
    if len(totals) > 1 and totals[-1] <= size:
        return [(0, len(totals) - 1)]
    cuts = np.searchsorted(totals, np.arange(size, totals[-1], max(size, 1)))
    return list(pairwise(np.unique([0, *cuts, len(totals) - 1]).tolist()))


def row_sums(
    matrix: Array, starts: Array, rows: Array, weights: Array | None = None, mean: bool = False, workers: int = 1
) -> Array:
    """Row i of the result sums matrix[rows[starts[i]:starts[i + 1]]]. The rows must exist."""
    out = np.zeros((len(starts) - 1, matrix.shape[1]), np.float32)
    if not len(rows):
        return out
    matrix = matrix if is_native(matrix) else np.require(matrix, np.float32, ["C", "A"])
    starts, rows = np.asarray(starts, np.int64), np.asarray(rows, np.int32)

    def fill(band: tuple[int, int]) -> None:
        kernel.build.fill_sums(matrix, starts[band[0] : band[1] + 1], rows, weights, mean, out[band[0] : band[1]])

    with closing(ordered_map(fill, bands(starts, (1 << 25) // matrix.shape[1]), workers)) as results:
        list(results)
    return out
