"""Fast word2vec on CPUs, with gensim's API."""

from .corpus.arrays import RaggedArray
from .corpus.text import LineSentence, PathLineSentences, Text8Corpus
from .corpus.tokenizer import Tokenizer, simple_preprocess, tokenize
from .corpus.wikipedia import WikiCorpus
from .errors import DivergenceError, FormatError
from .models import KeyedVectors, Word2Vec
from .phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phraser, Phrases
from .training.callbacks import CallbackAny2Vec
from .vocabulary import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP

__version__ = "0.1.0"
__all__ = [
    "ENGLISH_CONNECTOR_WORDS",
    "RULE_DEFAULT",
    "RULE_DISCARD",
    "RULE_KEEP",
    "CallbackAny2Vec",
    "DivergenceError",
    "FormatError",
    "FrozenPhrases",
    "KeyedVectors",
    "LineSentence",
    "PathLineSentences",
    "Phraser",
    "Phrases",
    "RaggedArray",
    "Text8Corpus",
    "Tokenizer",
    "WikiCorpus",
    "Word2Vec",
    "simple_preprocess",
    "tokenize",
]
