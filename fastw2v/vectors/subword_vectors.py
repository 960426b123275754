"""Vectors that also cover unseen words, from their character n-grams."""

from typing import Any

import numpy as np

from ..support.hints import Array
from ..support.rows import Rows
from .bags import NGramBags, NGrams
from .keyed import KeyedVectors


class FastTextKeyedVectors(KeyedVectors):
    """`KeyedVectors` in which every string has a vector.

    A known word's vector is the mean of its own row and its n-grams' rows, and an unseen word has only the latter.
    As in gensim, ``word in wv`` is true for any string. `has_index_for` tells whether a word was seen.

    Parameters
    ----------
    vector_size : int
        The number of dimensions.
    min_n, max_n : int
        The shortest and the longest n-gram, in characters.
    bucket : int
        The number of rows that the n-grams are hashed into.
    """

    __slots__ = ()

    def __init__(self, vector_size: int, min_n: int = 3, max_n: int = 6, bucket: int = 0) -> None:
        super().__init__(vector_size)
        ngrams = NGrams(min_n, max_n, bucket)
        parts = Rows(np.zeros((ngrams.bucket, vector_size), np.float32))
        self.table.bags = NGramBags(ngrams, self.table.vocabulary, parts)

    @property
    def _bags(self) -> NGramBags:
        bags = self.table.subwords
        assert bags
        return bags

    @property
    def min_n(self) -> int:
        """The shortest n-gram, in characters."""
        return self._bags.scheme.min_n

    @property
    def max_n(self) -> int:
        """The longest n-gram, in characters."""
        return self._bags.scheme.max_n

    @property
    def bucket(self) -> int:
        """The number of rows that the n-grams are hashed into."""
        return self._bags.scheme.bucket

    @property
    def vectors_ngrams(self) -> Array:
        """The n-grams' rows. After a write into them, call `adjust_vectors`."""
        return self._bags.hand_out()[: self.bucket]

    @property
    def vectors_vocab(self) -> Array:
        """The words' own rows. After a write into them, call `adjust_vectors`."""
        return self._bags.hand_out()[self.bucket :]

    def adjust_vectors(self) -> None:
        """Compute `vectors` from `vectors_vocab` and `vectors_ngrams`."""
        self._bags.show(self.table.rows, np.arange(len(self)))

    def __contains__(self, key: Any) -> bool:
        return (self._table.bags is not None and self._table.bags.covers(key)) or super().__contains__(key)

    def get_vector(self, key: Any, norm: bool = False) -> Array:
        return self.table.vector(key, norm) if self.table.is_unseen(key) else super().get_vector(key, norm)

    def get_sentence_vector(self, sentence: Any) -> Array:
        """Average the vectors of a sentence's words, each scaled to length 1.

        Parameters
        ----------
        sentence : list of str, or str
            The words. A string is split by `tokenize`.

        Returns
        -------
        numpy.ndarray

        Raises
        ------
        ValueError
            If there are no words.
        """
        return self.get_mean_vector(self.tokenize(sentence) if isinstance(sentence, str) else sentence)


KeyedVectors.WITH_BAGS[NGramBags] = FastTextKeyedVectors
