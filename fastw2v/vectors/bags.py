"""Words as bags of rows: those of their hashed character n-grams come first in the matrix, and then their own."""

from collections.abc import Sequence
from typing import Any

from .._native.text.ngrams import ngram_rows
from ..support.hints import Array
from ..support.machine import usable_cpus
from ..support.sums import row_sums

LINE_END = "</s>"  # fastText gives it no n-grams


def bags_of(
    words: Sequence[Any], min_n: int, max_n: int, bucket: int, encoding: str = "utf-8", own_row: bool = True
) -> tuple[Array, Array]:
    """Where each word's rows start, and the rows."""
    if not all(isinstance(word, str) for word in words):
        raise TypeError("FastText needs words that are strings, since it reads their characters")
    marked = [b"" if word == LINE_END else f"<{word}>".encode(encoding, "surrogateescape") for word in words]
    return ngram_rows(marked, min_n, max_n, bucket, own_row)


def word_vectors(parts: Array, starts: Array, rows: Array) -> Array:
    if len(rows) and rows.max() >= len(parts):
        raise ValueError("there are more words than rows for them")
    return row_sums(parts, starts, rows, mean=True, workers=usable_cpus())
