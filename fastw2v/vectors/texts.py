"""Many texts at once: as mean vectors, or as ids for an embedding layer."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..corpus.encoded import EncodedCorpus
from ..corpus.sources import encode, open_corpus
from ..support.checks import whole
from ..support.hints import Array
from ..support.machine import usable_cpus
from ..support.rows import unit
from ..support.sums import row_sums
from .table import Table
from .vocabulary import as_list


def tokens_of(text: Any, split: Callable[[str], Any]) -> Any:
    """A missing text (None, NaN or pandas' NA) has no tokens, so that it keeps its place among the others."""
    if isinstance(text, str):
        return split(text)
    return () if text is None or (isinstance(text, float) and text != text) or type(text).__name__ == "NAType" else text


def encode_texts(texts: Any, split: Callable[[str], list[str]]) -> EncodedCorpus:
    """One sentence for each text."""
    if isinstance(texts, str):
        raise TypeError("pass a list of texts, and not one string")
    if hasattr(texts, "pieces") or (isinstance(texts, np.ndarray) and texts.dtype.kind in "iu"):
        return encode(open_corpus(texts, documents=True), usable_cpus())
    # Arrow and polars iterate as scalars of their own. Anything else is streamed.
    column = hasattr(texts, "null_count") or hasattr(texts, "columns")
    return encode(tokens_of(text, split) for text in (as_list(texts) if column else texts))


def mean_vectors(table: Table, corpus: EncodedCorpus, pre_normalize: bool, post_normalize: bool) -> Array:
    keys = corpus.lexicon.keys()
    ids = np.flatnonzero(table.have_vectors(keys, numbered=False))
    vectors = table.vectors([keys[i] for i in ids.tolist()]).astype(np.float32, copy=False)
    starts, rows = corpus.known_words(ids, np.arange(len(ids)))
    means = row_sums(unit(vectors) if pre_normalize else vectors, starts, rows, mean=True, workers=usable_cpus())
    return unit(means) if post_normalize else means


def embedding_matrix(table: Table, padding: bool, unknown: bool) -> Array:
    # The extra rows come last, so that ids made for one layout can never pick the wrong word in another.
    matrix = table.matrix()
    extra = [np.zeros(table.size), matrix.mean(0, np.float64)][: 2 if unknown else int(padding)]
    return np.vstack([matrix, *extra], dtype=np.float32)


def to_ids(table: Table, corpus: EncodedCorpus, length: int | None, unknown: bool) -> Array:
    rows, padding = table.vocabulary.find(corpus.lexicon), len(table.vocabulary)
    rows = np.where(rows < 0, padding + 1, rows) if unknown else rows
    starts, found = corpus.known_words(np.flatnonzero(rows >= 0), rows[rows >= 0])
    sizes = np.diff(starts)
    places = np.arange(sizes.max(initial=0) if length is None else whole("length", length))
    result, filled = np.full((len(sizes), len(places)), padding, np.int64), places < sizes[:, None]
    result[filled] = found[(starts[:-1, None] + places)[filled]]
    return result
