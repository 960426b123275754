"""How strongly two words belong together. Both scorers take numbers or arrays."""

from typing import Any

import numpy as np

ENGLISH_CONNECTOR_WORDS = frozenset(
    ("a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with", "without")
)


def original_scorer(
    worda_count: Any, wordb_count: Any, bigram_count: Any, len_vocab: int, min_count: int, corpus_word_count: int
) -> Any:
    """Score a pair as Mikolov et al. (2013) do: (pair - min_count) * len_vocab / (a * b).

    Parameters
    ----------
    worda_count, wordb_count, bigram_count : int or array
        How often the first word, the last word and the pair occur.
    len_vocab : int
        How many distinct words and pairs were counted.
    min_count : int
        It is taken off the pair's count, so that rare pairs score low.
    corpus_word_count : int
        How many words were counted. It is not used.

    Returns
    -------
    float or array
        The score. It is minus infinity if a word has no count.
    """
    both = np.multiply(worda_count, wordb_count, dtype=np.float64)
    with np.errstate(all="ignore"):
        return np.where(both > 0, (bigram_count - min_count) / both * len_vocab, -np.inf)[()]


def npmi_scorer(
    worda_count: Any, wordb_count: Any, bigram_count: Any, len_vocab: int, min_count: int, corpus_word_count: int
) -> Any:
    """Score a pair by its normalised pointwise mutual information (Bouma 2009).

    Parameters
    ----------
    worda_count, wordb_count, bigram_count : int or array
        How often the first word, the last word and the pair occur.
    len_vocab : int
        How many distinct words and pairs were counted. It is not used.
    min_count : int
        A rarer pair scores minus infinity.
    corpus_word_count : int
        How many words were counted.

    Returns
    -------
    float or array
        The score, from -1 to 1. It is minus infinity if a word has no count.
    """
    with np.errstate(all="ignore"):
        a, b, pair = (np.divide(count, corpus_word_count) for count in (worda_count, wordb_count, bigram_count))
        return np.where((bigram_count >= min_count) & (a * b > 0), np.log(pair / (a * b)) / -np.log(pair), -np.inf)[()]


SCORERS = {"default": original_scorer, "npmi": npmi_scorer}
