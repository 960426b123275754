"""Rotating vectors into another model's space, and finding the keys whose meaning differs between the two."""

import logging
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..support import tuning
from ..support.checks import check_number
from ..support.hints import Array, Key
from ..support.rows import Rows, row_blocks, unit
from .frequencies import estimated_counts
from .table import Table
from .vocabulary import as_list, plain_keys

logger = logging.getLogger(__name__)

MAD_TO_DEVIATION = 1.4826  # The standard deviation of a normal distribution, in median absolute deviations.


class Matches(NamedTuple):
    """Keys of two tables that stand for the same thing, and for each pair a count that tells how noisy it is."""

    own: Array
    other: Array
    counts: Array


def _objects(keys: list[Key]) -> Array:
    return np.fromiter(keys, object, len(keys))


def _listed(pairs: Any) -> list[list[Key]]:
    """The first keys of some pairs, and the second ones."""
    if isinstance(pairs, str | bytes | os.PathLike):
        raise TypeError("pairs must be a list of (key, other key) or a dict. If they are in a file, read it first")
    if hasattr(pairs, "columns"):
        pairs = zip(*(as_list(pairs[name]) for name in getattr(pairs, "column_names", pairs.columns)))
    rows = [as_list(pair) for pair in (pairs.items() if isinstance(pairs, Mapping) else pairs)]
    if odd := [row for row in rows if len(row) != 2]:
        raise ValueError(f"each pair must be a key and the other vectors' key, not {odd[0]!r:.60}")
    distinct = dict.fromkeys(tuple(plain_keys(row)) for row in rows)
    return [[pair[side] for pair in distinct] for side in (0, 1)]


def _matches(table: Table, other: Table, pairs: Any) -> Matches:
    if pairs is None:
        index = other.vocabulary.index
        sides = [[key for key in table.vocabulary.keys if key in index]] * 2
    else:
        sides = _listed(pairs)
    known, noise = np.ones(len(sides[0]), bool), np.zeros(len(sides[0]))
    for each, keys in zip((table, other), sides):
        counts = estimated_counts(each.vocabulary)
        # The variance of a vector falls with its count, and the variances of the two vectors add up.
        noise += 1 / np.append(counts, counts.min() if len(counts) else 1)[each.vocabulary.rows(keys, -1)]
        known &= each.have_vectors(keys, numbered=False)
    return Matches(_objects(sides[0])[known], _objects(sides[1])[known], 1 / noise[known])


def _directions(table: Table, keys: Array, size: int) -> Array:
    """Unit vectors, filled up with zeros to `size` dimensions."""
    vectors = table.vectors(keys.tolist())
    if not np.isfinite(vectors).all():
        raise ValueError("the vectors hold NaN or infinity")
    return np.pad(unit(vectors, np.float64), ((0, 0), (0, size - table.size)))


def _rotation(table: Table, other: Table, matches: Matches) -> Array:
    """The square orthogonal matrix that brings the matched vectors closest, by weighted Procrustes analysis."""
    from scipy.linalg import orthogonal_procrustes

    size, best = max(table.size, other.size), np.argsort(-matches.counts, kind="stable")[: tuning.MOST_ANCHORS]
    source, target = _directions(table, matches.own[best], size), _directions(other, matches.other[best], size)
    used = source.any(1) & target.any(1)
    # With fewer, some directions could be turned anywhere, and the keys that lie in them would land by chance.
    needed = max(1, min(table.size, other.size, len(table.vocabulary)))
    if (count := len(set(matches.own[best][used].tolist()))) < needed:
        examples = " and ".join(repr(each.vocabulary.keys[:3]) for each in (table, other))
        raise ValueError(
            f"aligning needs at least {needed} keys that match, and many more to be exact, but there are {count}. "
            f"The keys look like {examples}. If they differ, as between languages, pass pairs that both vectors know"
        )
    source, target, trust = source[used], target[used], np.sqrt(matches.counts[best][used])
    weights = trust
    for _ in range(tuning.ALIGNMENT_ROUNDS):
        rotation: Array = orthogonal_procrustes(source * weights[:, None], target)[0]
        distances = np.linalg.norm(source @ rotation - target, axis=1)
        # Keys that have changed, and wrong pairs, must not pull the others out of place.
        usual = max(float(np.median(distances)), tuning.LEAST_NOISE)
        weights = trust * (usual / np.maximum(distances, usual)) ** 2
    logger.info("aligned on %d keys, whose median cosine is now %.3f", len(source), 1 - np.median(distances) ** 2 / 2)
    return rotation


def _rotated(matrix: Array, rotation: Array) -> Rows:
    dtype = np.result_type(matrix, np.float32)
    result, rotation = np.empty((len(matrix), rotation.shape[1]), dtype), rotation.astype(dtype)
    for block in row_blocks(matrix):
        np.matmul(matrix[block], rotation, out=result[block])
    return Rows(result)


def aligned(table: Table, other: Table, pairs: Any) -> Table:
    """A copy of the table in the other's space. Its n-grams turn with it, so that unseen words do."""
    rotation = _rotation(table, other, _matches(table, other, pairs))[: table.size, : other.size]
    result = table.take(np.arange(len(table.vocabulary)))
    result.rows = _rotated(result.matrix(), rotation)
    if result.bags:
        result.bags.parts = _rotated(result.bags.parts.values, rotation)
    return result


def _usual(values: Array, counts: Array) -> Array:
    """For each key, the median value of the keys that are about as frequent."""
    order = np.argsort(counts, kind="stable")
    places = np.log(counts[order])
    # Counts fall ever more slowly with the rank, so the groups can grow. Keys with equal counts stay in one group.
    ranks = [tuning.FEWEST_PEERS]
    while ranks[-1] + tuning.FEWEST_PEERS <= len(order):
        ranks.append(ranks[-1] + max(tuning.FEWEST_PEERS, int(ranks[-1] * tuning.PEER_SHARE)))
    cuts = np.unique(np.searchsorted(places, places[::-1][ranks[:-1]], "right"))
    groups = [group for group in np.split(np.arange(len(order)), cuts) if len(group)]
    medians = [np.median(values[order[group]]) for group in groups]
    return np.interp(np.log(counts), [np.median(places[group]) for group in groups], medians)


def changes(table: Table, other: Table, topn: int | None) -> list[tuple[Any, float]]:
    """The shared keys by how far they moved, in standard deviations above the keys that are as frequent."""
    topn = topn if topn is None else check_number("topn", topn, 0, np.inf, True)
    matches = _matches(table, other, None)
    rotation = _rotation(table, other, matches)
    distances, step = np.empty(len(matches.own)), tuning.MOST_ANCHORS
    for start in range(0, len(distances), step):
        new, old = (_directions(each, matches.own[start : start + step], len(rotation)) for each in (table, other))
        moved = np.linalg.norm(new @ rotation - old, axis=1)
        distances[start : start + step] = np.where(new.any(1) & old.any(1), moved, np.nan)
    used = ~np.isnan(distances)  # A zero vector has no meaning that could move.
    excess = distances[used] - _usual(distances[used], counts := matches.counts[used])
    scores = excess / np.maximum(MAD_TO_DEVIATION * _usual(np.abs(excess), counts), tuning.LEAST_NOISE)
    order = np.argsort(-scores, kind="stable")[:topn]
    return list(zip(matches.own[used][order].tolist(), scores[order].tolist()))
