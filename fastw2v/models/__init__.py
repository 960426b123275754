"""The public model classes."""

from ..phrases import FrozenPhrases, Phrases
from ..vectors.keyed import KeyedVectors
from .doc2vec import Doc2Vec
from .fasttext import FastText
from .glove import GloVe
from .lsa import LSA
from .ppmi_svd import PPMISVD
from .word2vec import Word2Vec

__all__ = ["LSA", "PPMISVD", "Doc2Vec", "FastText", "FrozenPhrases", "GloVe", "KeyedVectors", "Phrases", "Word2Vec"]
