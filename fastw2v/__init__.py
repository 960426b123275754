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
    "RULE_DEFAULT",
    "RULE_DISCARD",
    "RULE_KEEP",
    "CallbackAny2Vec",
    "DivergenceError",
    "FormatError",
    "KeyedVectors",
    "LineSentence",
    "PathLineSentences",
    "RaggedArray",
    "Text8Corpus",
    "Word2Vec",
"ENGLISH_CONNECTOR_WORDS", "FrozenPhrases", "Phraser", "Phrases", "Tokenizer", "WikiCorpus", "simple_preprocess", "tokenize",
]
