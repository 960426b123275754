"""The public model classes."""

from ..vectors.keyed import KeyedVectors
from .word2vec import Word2Vec

__all__ = ["KeyedVectors", "Word2Vec"]
