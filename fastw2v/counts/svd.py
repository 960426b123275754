"""The truncated SVD of a sparse matrix."""

from typing import Any

import numpy as np

from ..support import tuning
from ..support.hints import Array
from ..support.machine import require_memory
from ..support.progress import Progress
from ..support.rows import padded_width, row_blocks
from ..support.sums import row_sums


def _gram_eigenpairs(matrix: Array) -> tuple[Array, Array]:
    """The eigenvalues of matrix.T @ matrix, largest first, and its eigenvectors."""
    blocks = (matrix[block].astype(np.float64) for block in row_blocks(matrix))
    values, vectors = np.linalg.eigh(sum(block.T @ block for block in blocks))
    return np.maximum(values[::-1], 0), vectors[:, ::-1]


def _orthonormal(matrix: Array) -> Array:
    """An orthonormal basis of the columns, with zeros in place of directions that they lack."""
    values, vectors = _gram_eigenpairs(matrix)
    scales = np.divide(1, np.sqrt(values), out=np.zeros(len(values)), where=values > 1e-12 * values[0])
    result: Array = matrix @ (vectors * scales).astype(np.float32)
    return result


def _randomized(matrix: Any, rank: int, seed: int, workers: int, show: bool | None) -> tuple[Array, Array]:
    """Subspace iteration (Halko, Martinsson and Tropp 2011). Word counts have flat spectra, and need many rounds."""
    width, transposed = padded_width(rank + rank // 2 + 10), matrix.T.tocsr()
    require_memory(12 * width * max(matrix.shape), "the SVD", "Raise min_count, or lower vector_size.")

    def times(sparse: Any, dense: Array) -> Array:
        return row_sums(dense, sparse.indptr, sparse.indices, sparse.data, workers=workers)

    right = np.random.default_rng(seed).standard_normal((matrix.shape[1], width), np.float32)
    with Progress("Factorising", " rounds", tuning.SVD_ROUNDS, show) as bar:
        for _ in range(tuning.SVD_ROUNDS):
            left = _orthonormal(times(matrix, right))
            right = times(transposed, left)
            bar.advance(1)
    values, vectors = _gram_eigenpairs(right)
    return left @ vectors[:, :rank].astype(np.float32), np.sqrt(values[:rank])


def truncated_svd(matrix: Any, rank: int, seed: int, workers: int, show: bool | None) -> tuple[Array, Array]:
    """Factorise a sparse matrix: exactly if it is small, and by a randomised method if it is large.

    Parameters
    ----------
    matrix : sparse matrix
        The matrix. It is not changed.
    rank : int
        How many singular values to find.
    seed : int
        It fixes the random start.
    workers : int
        How many threads the randomised method uses.
    show : bool or None
        Whether to show a progress bar. With None there is one on a terminal.

    Returns
    -------
    left : ndarray of shape (rows, rank)
        The left singular vectors as float32 columns.
    values : ndarray of shape (rank,)
        The singular values, largest first. Past the matrix's own rank, they and their vectors are zero.

    Raises
    ------
    MemoryError
        If the randomised method needs more memory than there is.
    """
    from scipy.sparse.linalg import svds

    if matrix.nnz > tuning.EXACT_CELLS:
        left, values = _randomized(matrix.astype(np.float32, copy=False).tocsr(), rank, seed, workers, show)
    elif np.prod(matrix.shape, dtype=float) <= tuning.DENSE_CELLS or rank >= min(matrix.shape) // 2 or not matrix.nnz:
        left, values, _ = np.linalg.svd(matrix.toarray().astype(np.float64), full_matrices=False)
    else:
        start = np.random.default_rng(seed).standard_normal(min(matrix.shape))
        left, values, _ = svds(matrix.astype(np.float64), rank, v0=start)
    order = np.argsort(-values, kind="stable")[: min(rank, np.count_nonzero(values > 1e-6 * values.max()))]
    left, spare = left[:, order], rank - len(order)
    left *= np.sign(left[np.abs(left).argmax(0), np.arange(len(order))])  # Fix each column's arbitrary sign.
    return np.pad(left.astype(np.float32), ((0, 0), (0, spare))), np.pad(values[order], (0, spare))
