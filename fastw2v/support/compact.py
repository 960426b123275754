"""A matrix rounded to bytes, with which a search rules out most rows at a quarter of the memory traffic.

It is one flat array, in memory as in a file: the panels of each band of rows, and then the length of each row.
"""

from collections.abc import Iterator

import numpy as np

from .._native import kernel
from . import limits, tuning
from .hints import Array
from .rows import aligned_empty, is_native
from .threads import quick_map


def can_compact(matrix: Array) -> bool:
    return is_native(matrix) and matrix.shape[1] <= limits.WIDEST_PANEL


def compact_size(matrix: Array) -> int:
    """The bytes of a matrix's compact copy."""
    rows, size = kernel.build.band_shape(matrix.shape[1])
    return -(-len(matrix) // rows) * (size + 4 * rows)


def bands_of(compact: Array, matrix: Array) -> tuple[Array, Array]:
    """The panels and the lengths in a matrix's compact copy, each with a line for each band."""
    rows, size = kernel.build.band_shape(matrix.shape[1])
    count = -(-len(matrix) // rows)
    return compact[: count * size].reshape(count, size), compact[count * size :].view(np.float32).reshape(count, rows)


def _block_rows(matrix: Array) -> int:
    rows, size = kernel.build.band_shape(matrix.shape[1])
    return rows * (tuning.FILE_BLOCK // size + 1)


def compact_copy(matrix: Array) -> Array:
    """Round a whole matrix, on all cores."""
    compact = aligned_empty(compact_size(matrix) // 4).view(np.uint8)
    (bands, lengths), step = bands_of(compact, matrix), _block_rows(matrix)

    def fill(start: int) -> None:
        part = slice(start // lengths.shape[1], (start + step) // lengths.shape[1])
        kernel.build.fill_bands(matrix[start : start + step], bands[part], lengths[part])

    quick_map(fill, range(0, len(matrix), step))
    return compact


def compact_blocks(matrix: Array) -> Iterator[bytes]:
    """The bytes of `compact_copy` in small blocks, so that saving never holds them all."""
    step, all_lengths = _block_rows(matrix), []
    for block in (matrix[start : start + step] for start in range(0, len(matrix), step)):
        bands, lengths = bands_of(compact_copy(block), block)
        all_lengths.append(lengths.tobytes())
        yield bands.tobytes()
    yield from all_lengths
