"""Comparing given keys with each other, with gensim's answers."""

import math
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..support.hints import Array, Key
from ..support.rows import unit
from . import search
from .queries import Queries


def _cosine(a: Array, b: Array) -> np.float32:
    a, b = a.astype(np.float64), b.astype(np.float64)
    lengths = math.sqrt(a.dot(a) * b.dot(b))
    return np.float32(a.dot(b) / lengths if lengths else 0)


class Comparisons(Queries):
    def similarity(self, w1: Key, w2: Key) -> np.float32:
        """The cosine of two keys' vectors. It is 0 if either is zero."""
        return _cosine(self.get_vector(w1), self.get_vector(w2))

    def distance(self, w1: Key, w2: Key) -> np.float32:
        return 1 - self.similarity(w1, w2)

    def n_similarity(self, ws1: Sequence[Key], ws2: Sequence[Key]) -> np.float32:
        """The cosine of the mean vectors of two lists of keys."""
        if not (len(ws1) and len(ws2)):
            raise ZeroDivisionError("At least one of the passed list is empty.")
        return _cosine(self.get_mean_vector(ws1, pre_normalize=False), self.get_mean_vector(ws2, pre_normalize=False))

    @staticmethod
    def cosine_similarities(vector_1: Any, vectors_all: Any) -> Array:
        vector, matrix = np.asarray(vector_1, np.float64), np.asarray(vectors_all)
        if matrix.ndim != 2 or vector.shape != matrix.shape[1:]:
            raise ValueError(f"a vector of shape {vector.shape} cannot be compared with rows of {matrix.shape}")
        return search.cosines(matrix, unit(vector))

    def distances(self, word_or_vector: Any, other_words: Iterable[Key] | None = ()) -> Array:
        """1 - cosine with some keys, or with all."""
        keys = [] if other_words is None else [other_words] if isinstance(other_words, str) else list(other_words)
        others = self[keys] if keys else self._matrix()
        return 1 - self.cosine_similarities(self._vector(word_or_vector, False), others)

    def most_similar_to_given(self, key1: Key, keys_list: Iterable[Key]) -> Key:
        return max(keys_list, key=lambda key: float(self.similarity(key1, key)))

    def closer_than(self, key1: Key, key2: Key) -> list[Key]:
        """The keys that are closer to `key1` than `key2` is."""
        distances, own = self.distances(key1), self.get_index(key1)
        rows = np.flatnonzero(distances < distances[self.get_index(key2)]).tolist()
        return [self.index_to_key[row] for row in rows if row != own]

    def rank(self, key1: Key, key2: Key) -> int:
        return len(self.closer_than(key1, key2)) + 1

    def rank_by_centrality(self, words: Iterable[Key], use_norm: bool = True) -> list[tuple[float, Key]]:
        """(score, key) pairs, the key nearest to their mean first."""
        words = list(words)
        known = [word for word in words if word in self]
        if not known:
            raise ValueError("cannot select a word from an empty list")
        if len(known) < len(words):
            warnings.warn(f"keys without a vector are ignored: {[w for w in words if w not in self]}", stacklevel=2)
        vectors = unit(self[known]) if use_norm else self[known]
        scores = (vectors @ unit(vectors.mean(0))).tolist()
        return sorted(zip(scores, known), key=lambda pair: (pair[0], str(pair[1])), reverse=True)

    def doesnt_match(self, words: Iterable[Key]) -> Key:
        return self.rank_by_centrality(words)[-1][1]

    def relative_cosine_similarity(self, wa: Key, wb: Key, topn: int = 10) -> float:
        """Their cosine over the summed cosines of `wa`'s nearest keys."""
        total: float = sum(score for _, score in self.most_similar([wa], topn=topn))
        if not total:
            raise ValueError("Cannot calculate relative cosine similarity without any similar words.")
        return float(self.similarity(wa, wb)) / total

    def wmdistance(self, document1: Iterable[Key], document2: Iterable[Key], norm: bool = True) -> float:
        """Word Mover's Distance (Kusner et al. 2015). It is infinite if a document has no known word."""
        from scipy import optimize, sparse, spatial

        bags = [Counter(word for word in document if word in self) for document in (document1, document2)]
        if not all(bags):
            return math.inf
        costs = spatial.distance.cdist(*(unit(self[bag]) if norm else self[bag] for bag in bags))
        n, m = costs.shape
        totals = sparse.vstack([sparse.kron(sparse.eye(n), np.ones(m)), sparse.kron(np.ones(n), sparse.eye(m))])
        shares = [count / bag.total() for bag in bags for count in bag.values()]
        return float(optimize.linprog(costs.ravel(), A_eq=totals, b_eq=shares).fun)
