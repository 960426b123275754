"""How strongly two words belong together. Both scorers take numbers or arrays."""

from typing import Any

import numpy as np

ENGLISH_CONNECTOR_WORDS = frozenset(
    ("a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with", "without")
)


def original_scorer(
    worda_count: Any, wordb_count: Any, bigram_count: Any, len_vocab: int, min_count: int, corpus_word_count: int
) -> Any:
    """Mikolov et al. (2013). `len_vocab` counts distinct words and pairs."""
    both = np.multiply(worda_count, wordb_count, dtype=np.float64)
    with np.errstate(all="ignore"):
        return np.where(both > 0, (bigram_count - min_count) / both * len_vocab, -np.inf)[()]


def npmi_scorer(
    worda_count: Any, wordb_count: Any, bigram_count: Any, len_vocab: int, min_count: int, corpus_word_count: int
) -> Any:
    """Normalised pointwise mutual information (Bouma 2009), from -1 to 1."""
    with np.errstate(all="ignore"):
        a, b, pair = (np.divide(count, corpus_word_count) for count in (worda_count, wordb_count, bigram_count))
        return np.where((bigram_count >= min_count) & (a * b > 0), np.log(pair / (a * b)) / -np.log(pair), -np.inf)[()]


SCORERS = {"default": original_scorer, "npmi": npmi_scorer}
