"""Comparing given keys with each other, with gensim's answers."""

import math
import warnings
from collections import Counter
from itertools import compress
from typing import Any

import numpy as np

from ..support.hints import Array, Key
from ..support.machine import require_memory
from ..support.rows import unit
from .table import Table
from .vocabulary import plain_keys


def cosine(a: Array, b: Array) -> np.float32:
    a, b = a.astype(np.float64), b.astype(np.float64)
    lengths = math.sqrt(a.dot(a) * b.dot(b))
    return np.float32(a.dot(b) / lengths if lengths else 0)


def known_keys(table: Table, keys: Any) -> list[Key]:
    """Those of the keys that have a vector."""
    keys = plain_keys(keys)
    return list(compress(keys, table.have_vectors(keys)))


def rank_by_centrality(table: Table, words: Any, use_norm: bool) -> list[tuple[float, Key]]:
    words = plain_keys(words)
    if not (known := known_keys(table, words)):
        raise ValueError("cannot select a word from an empty list")
    if len(known) < len(words):
        warnings.warn(f"keys without a vector are ignored: {sorted(set(words) - set(known), key=str)}", stacklevel=3)
    vectors = unit(table.vectors(known)) if use_norm else table.vectors(known)
    scores = (vectors @ unit(vectors.mean(0))).tolist()
    return sorted(zip(scores, known), key=lambda pair: (pair[0], str(pair[1])), reverse=True)


def word_movers_distance(table: Table, first: Any, second: Any, norm: bool) -> float:
    import ot
    from scipy.spatial.distance import cdist

    bags = [Counter(known_keys(table, document)) for document in (first, second)]
    if not all(bags):
        return math.inf
    require_memory(50 * len(bags[0]) * len(bags[1]), "moving these words", "Compare shorter documents.")
    costs = cdist(*(unit(table.vectors(bag)) if norm else table.vectors(bag) for bag in bags))
    shares = [np.array(list(bag.values())) / bag.total() for bag in bags]
    # The solver's default limit on its steps would end long documents early, with too high a distance.
    return float(ot.emd2(*shares, costs, numItermax=2**62))
