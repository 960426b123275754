"""Fast word2vec on CPUs, with gensim's API."""

from . import migration, presets
from .corpus.arrays import RaggedArray
from .corpus.documents import TaggedDocument, TaggedLineDocument
from .corpus.held_out import WithoutLast
from .corpus.selection import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP
from .corpus.sequences import Sequences
from .corpus.tables import TextColumn
from .corpus.text import LineSentence, PathLineSentences, Text8Corpus
from .corpus.tokenizer import Tokenizer, simple_preprocess, tokenize
from .corpus.walks import RandomWalks
from .corpus.wikipedia import WikiCorpus
from .counts.pairs import cooccurrence
from .counts.weighting import ppmi
from .models import LSA, PPMISVD, Doc2Vec, FastText, GloVe, KeyedVectors, Word2Vec
from .models.facebook import load_facebook_model, load_facebook_vectors, save_facebook_model
from .models.loading import load
from .patch import patch_gensim, unpatch_gensim
from .phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phraser, Phrases
from .phrases.joining import PhrasedCorpus
from .support.errors import DivergenceError, FormatError, KeyTypeError
from .support.pickling import unpickle as _unpickle  # noqa: F401
from .support.transport import storage_options
from .support.version import __version__
from .training.callbacks import CallbackAny2Vec
from .vectors.approximate import ApproximateIndex
from .vectors.feature_vectors import FeatureKeyedVectors
from .vectors.filters import KeyFilter
from .vectors.subword_vectors import FastTextKeyedVectors

migration.register_old_names()

__all__ = [
    "ENGLISH_CONNECTOR_WORDS",
    "LSA",
    "PPMISVD",
    "RULE_DEFAULT",
    "RULE_DISCARD",
    "RULE_KEEP",
    "ApproximateIndex",
    "CallbackAny2Vec",
    "DivergenceError",
    "Doc2Vec",
    "FastText",
    "FastTextKeyedVectors",
    "FeatureKeyedVectors",
    "FormatError",
    "FrozenPhrases",
    "GloVe",
    "KeyFilter",
    "KeyTypeError",
    "KeyedVectors",
    "LineSentence",
    "PathLineSentences",
    "PhrasedCorpus",
    "Phraser",
    "Phrases",
    "RaggedArray",
    "RandomWalks",
    "Sequences",
    "TaggedDocument",
    "TaggedLineDocument",
    "Text8Corpus",
    "TextColumn",
    "Tokenizer",
    "WikiCorpus",
    "WithoutLast",
    "Word2Vec",
    "__version__",
    "cooccurrence",
    "load",
    "load_facebook_model",
    "load_facebook_vectors",
    "patch_gensim",
    "ppmi",
    "presets",
    "save_facebook_model",
    "simple_preprocess",
    "storage_options",
    "tokenize",
    "unpatch_gensim",
]
