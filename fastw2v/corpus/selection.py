"""Which of a corpus's words get a vector, and in what order."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._native.text.lexicon import Lexicon
from ..support.hints import Array

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = 0, 1, 2
type TrimRule = Callable[[Any, int, int], int]


def least_count(counts: Array, min_count: float, most_words: int | None) -> float:
    """`min_count`, raised until at most `most_words` reach it. Words with equal counts stay or go together."""
    if most_words is None or most_words >= len(counts):
        return min_count
    return max(min_count, int(np.partition(counts, -most_words - 1)[-most_words - 1]) + 1)


def retained_ids(lexicon: Lexicon, counts: Array, min_count: Any, trim_rule: TrimRule | None) -> Array:
    """In the order in which the words were first seen."""
    keep = counts >= min_count
    if trim_rule:
        keys = lexicon.keys()
        verdicts = np.array([trim_rule(key, count, min_count) for key, count in zip(keys, counts.tolist())])
        keep = (keep | (verdicts == RULE_KEEP)) & (verdicts != RULE_DISCARD)
    return np.flatnonzero(keep)


def by_frequency(counts: Array) -> Array:
    """Most frequent first. As in gensim, a tie goes to the word that came later."""
    return np.argsort(counts, kind="stable")[::-1]


def frequent_ids(counts: Array, min_count: float, most_words: int | None) -> Array:
    ids = np.flatnonzero(counts >= least_count(counts, min_count, most_words))
    frequent: Array = ids[by_frequency(counts[ids])]
    return frequent
