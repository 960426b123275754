"""The public model classes."""

from ..phrases import FrozenPhrases, Phrases
from ..vectors.keyed import KeyedVectors
from .word2vec import Word2Vec

__all__ = ["FrozenPhrases", "KeyedVectors", "Phrases", "Word2Vec"]
