"""From rows of numbers to the codes of a `CodedMatrix`."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ..support import tuning
from ..support.hints import Array
from ..support.machine import usable_cpus
from ..support.rows import unit
from ..support.threads import ordered_map
from .codes import BAND, CENTROIDS, CodedMatrix, Coding, scales_of


def _halves(scales: Array, carry: int) -> Array:
    """The high halves of float32 scales. A `carry` of 0xFFFF rounds them up, and one of 0x8000 to the nearest."""
    return np.minimum((scales.astype(np.float32).view(np.uint32) + carry) >> 16, 0x7F7F).astype(np.uint16)


def _byte_codes(rows: Array, coding: Coding) -> tuple[Array, Array]:
    halves = _halves(np.abs(rows).max(1) / 127, 0xFFFF)
    scales, padded = scales_of(halves)[:, None], -(-coding.size // 4) * 4
    values = np.pad(rows / np.where(scales, scales, 1), ((0, 0), (0, padded - coding.size))) + np.float64(128)
    if coding.width == padded:
        return np.rint(values).astype(np.uint8), halves
    return np.hstack(np.divmod(np.rint(values * 256).astype(np.uint16), 256)).astype(np.uint8), halves


def _nearest(points: Array, centroids: Array) -> Array:
    from scipy.cluster.vq import vq

    labels: Array = vq(np.ascontiguousarray(points), np.ascontiguousarray(centroids), check_finite=False)[0]
    return labels


def _centroids(points: Array) -> Array:
    """k-means. On a line it converges slowly, so there it starts near the best places for a bell curve."""
    points = np.ascontiguousarray(points)
    centroids: Array
    if points.shape[1] == 1:
        centroids = points.mean() + points.std() * np.linspace(-2.5, 2.5, CENTROIDS, dtype=np.float32)[:, None]
    else:
        centroids = points[np.linspace(0, len(points) - 1, CENTROIDS).astype(int)]
    for _ in range(tuning.KMEANS_ROUNDS):
        labels = _nearest(points, centroids)
        members = np.bincount(labels, minlength=CENTROIDS)[:, None]
        sums = np.stack([np.bincount(labels, column, CENTROIDS) for column in points.T], 1)
        np.divide(sums, members, out=centroids, where=members > 0, casting="same_kind")
    return centroids


def _subspaces(coding: Coding) -> list[tuple[slice, slice]]:
    """Each subspace's lines in the books, and its dimensions."""
    edges = np.searchsorted(coding.owners(), np.arange(2 * coding.width + 1)).tolist()
    return [(slice(a, b), slice(a % coding.size, a % coding.size + b - a)) for a, b in pairwise(edges)]


def _books(sample: Array, coding: Coding) -> Array:
    left, books = unit(sample).T.copy(), np.zeros((len(coding.stages) * coding.size, CENTROIDS), np.float32)

    def learn(subspace: tuple[slice, slice]) -> None:
        lines, dimensions = subspace
        centroids = _centroids(left[dimensions].T)
        books[lines] = centroids.T
        left[dimensions] -= centroids[_nearest(left[dimensions].T, centroids)].T

    subspaces, first = _subspaces(coding), coding.stages[0]
    for stage in (subspaces[:first], subspaces[first:]):
        list(ordered_map(learn, stage if len(sample) else (), usable_cpus()))
    return books


def _product_codes(rows: Array, coding: Coding, books: Array) -> tuple[Array, Array]:
    """Only a row's direction is coded. Its scale gives it back its length."""
    directions = unit(rows).T.copy()
    left, picks = directions.copy(), np.empty((2 * coding.width, len(rows)), np.uint8)
    for number, (lines, dimensions) in enumerate(_subspaces(coding)):
        picks[number] = _nearest(left[dimensions].T, books[lines].T)
        left[dimensions] -= books[lines][:, picks[number]]
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float64))
    coded = np.linalg.norm(directions - left, axis=0)
    return (picks[0::2] | picks[1::2] << 4).T, _halves(lengths / np.where(coded, coded, 1), 0x8000)


def quantized(read: Callable[[Array], Array], count: int, coding: Coding) -> CodedMatrix:
    """Code `count` rows. `read` gives those with some numbers, so that they are never all copied at once."""

    def checked(numbers: Array) -> Array:
        with np.errstate(over="ignore"):
            rows = np.asarray(read(numbers), np.float32)
        if not np.isfinite(rows).all():
            raise ValueError("vectors that hold NaN or infinity cannot be compressed")
        return rows

    books = None
    if coding.products:
        sample = checked(np.arange(0, count, count // tuning.KMEANS_ROWS + 1))
        books = _books(sample[sample.any(1)], coding)
    bands, scales = np.empty((-(-count // BAND), BAND * coding.width), np.uint8), np.empty(count, np.uint16)
    step = BAND * (tuning.CODED_VALUES // (BAND * coding.size) + 1)

    def fill(start: int) -> None:
        rows, stop = checked(np.arange(start, min(start + step, count))), start + step
        codes, scales[start:stop] = _byte_codes(rows, coding) if books is None else _product_codes(rows, coding, books)
        bands[start // BAND : stop // BAND] = coding.interleaved(codes)

    list(ordered_map(fill, range(0, count, step), usable_cpus()))
    return CodedMatrix(coding.size, bands, scales, books)
