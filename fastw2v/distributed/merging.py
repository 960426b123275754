"""Turning the changes that replicas made side by side into the change that one machine would have made.

Along a direction of curvature c, training closes the share 1 - exp(-c) of a row's distance to its optimum.
If k replicas each do a k-th of that training, each closes 1 - exp(-c / k). Where c is small, their sum is
right. Where it is large, each has gone the whole way, and their mean is right. A row's curvature is about the
number of its visits times the second moments of the rows that it is scored against, so both cases meet in one row.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..support import tuning
from ..support.hints import Array
from ..support.rows import row_blocks
from ..training.huffman import node_sums
from ..training.learner import Learner


class Change(NamedTuple):
    """What one replica did to some rows of one matrix."""

    rows: Array
    visits: Array  # They are weighted by the learning rate and the slope.


def boost_of(alpha: float, replicas: int) -> float:
    """A factor on the replicas' learning rate, which the merge takes out again.

    A replica then moves further along the path that one machine would take, so fewer rounds are needed.
    """
    return max(1, min(replicas, tuning.HIGHEST_REPLICA_ALPHA / max(alpha, 1e-30)))


def _moments(rows: Array, weights: Array, spread: float = 1) -> Array:
    """The weighted sum of each row's outer product, with the part around the mean scaled by `spread`."""
    top = np.argpartition(weights, -min(tuning.MOMENT_ROWS, len(rows)))[-tuning.MOMENT_ROWS :]
    picked, shares = rows[top], (weights[top] / max(weights[top].sum(), 1e-30)).astype(np.float32)
    mean = shares @ picked
    moments: Array = spread * (picked.T * shares) @ picked + (1 - spread) * np.outer(mean, mean)
    scaled: Array = moments * np.float32(weights.sum())
    return scaled


def curvatures(learner: Learner, text: Array, context: int) -> dict[str, tuple[Array, Array]]:
    """For each matrix and one example: each row's visits, and the moments of the other side.

    `text` has each word's share of the tokens, and `context` is the usual number of words in a window.
    """
    settings, matrices = learner.settings, {name: rows.values for name, rows in learner.matrices().items()}
    slopes = {}
    if "outputs" in matrices:
        slopes["outputs"] = text if settings.softmax else tuning.SAMPLED_SLOPE * (text + learner.noise().chances) / 2
    if "nodes" in matrices:
        slopes["nodes"] = tuning.NODE_SLOPE * node_sums(np.asarray(learner.links), text)
    together, spread, scale = 1.0, 1.0, 1.0
    if not settings.sg:
        # CBOW's input is a mean, which varies less than a word does. Related words in it all move together.
        together, spread = max(1, context / 3), min(1, 0.15 + 1.5 / context)
        scale = 1 if settings.cbow_mean else context**2
        slopes = {name: tuning.CBOW_SLOPE * slope for name, slope in slopes.items()}
    inputs = scale * _moments(matrices["inputs"], text / text.sum(), spread)
    outputs = sum(_moments(matrices[name], slope) for name, slope in slopes.items())
    return {"inputs": (text * together, np.asarray(outputs))} | {name: (s, inputs) for name, s in slopes.items()}


def merge(start: Array, changes: Sequence[Change], moments: Array, boost: float = 1) -> Array:
    """The rows after a round, from those before it. The replicas' learning rate was `boost` times the run's."""
    if len(changes) == 1:
        return np.asarray(start + changes[0].rows)
    scales, axes = np.linalg.eigh(moments)
    merged = np.zeros(start.shape, np.float32)
    visits = np.sum([change.visits for change in changes], 0)
    for block in row_blocks(start, 1 << 18):
        total, squares = merged[block], []
        for change in changes:
            total += change.rows[block]
            squares.append(np.einsum("ij,ij->i", change.rows[block], change.rows[block]) + np.float32(1e-30))
        # A row that only some replicas met is shared among those.
        replicas = (np.sqrt(squares).sum(0) ** 2 / sum(squares))[:, None]
        first = np.count_nonzero(scales * visits[block].max() < tuning.NEGLIGIBLE_CURVATURE)
        curved = np.ascontiguousarray(axes[:, first:])
        products: Array = visits[block, None] * scales[first:]
        c: Array = np.maximum(products, 0.01)
        excess = 1 - boost * (1 - np.exp(-c)) / (replicas * (1 - np.exp(-c * (boost / replicas))))
        total -= (total @ curved * excess) @ curved.T
        # A row can be curved in a direction of its own. The replicas' changes then agree, and their sum overshoots.
        gains = np.einsum("ij,ij->i", total, total) / (boost * sum(squares))
        total /= boost * np.maximum(gains / tuning.MOST_GAIN, 1)[:, None]
        total += start[block]
    return merged
