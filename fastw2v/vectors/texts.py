"""Many texts at once: as mean vectors, or as ids for an embedding layer."""

from collections.abc import Callable
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np

from .._native.text.encode import encode_sentences, is_missing
from ..corpus.cells import ALL
from ..corpus.encoded import EncodedCorpus
from ..corpus.objects import TokenLists
from ..corpus.sources import encode, open_corpus
from ..support import tuning
from ..support.checks import whole
from ..support.hints import Array
from ..support.machine import usable_cpus
from ..support.progress import Progress
from ..support.rows import unit
from ..support.sums import row_sums
from .splitting import Segmenter, Splitter
from .table import Table
from .vocabulary import Vocabulary, as_list


def tokens_of(text: Any, split: Callable[[str], Any]) -> Any:
    """A missing text (None, NaN or pandas' NA) has no tokens, so that it keeps its place among the others."""
    return split(text) if isinstance(text, str) else () if is_missing(text) else text


def _are_few(texts: Any) -> bool:
    """Whether splitting them one by one takes less time than setting up the native passes."""
    if not isinstance(texts, list | tuple) or len(texts) > tuning.FEW_TEXTS:
        return False
    return sum(len(text) for text in texts if isinstance(text, str)) <= tuning.FEW_CHARACTERS


def encode_texts(
    texts: Any, splitter: Splitter, vocabulary: Vocabulary, segmenter: Segmenter | None = None
) -> EncodedCorpus:
    """One sentence for each text."""

    def tokens(text: Any) -> Any:
        return tokens_of(text, lambda raw: splitter.split(raw, vocabulary, segmenter))

    if isinstance(texts, str):
        raise TypeError("pass a list of texts, and not one string")
    if isinstance(texts, EncodedCorpus):
        return texts
    if hasattr(texts, "pieces") or (isinstance(texts, np.ndarray) and texts.dtype.kind in "iu"):
        return encode(open_corpus(texts, documents=True), usable_cpus())
    # Arrow and polars iterate as scalars of their own, and pandas is slow at it. Anything else is streamed.
    if any(hasattr(texts, name) for name in ("null_count", "columns", "to_list")):
        texts = as_list(texts)
    if _are_few(texts):
        return EncodedCorpus([encode_sentences(map(tokens, texts), ALL)])
    rest = iter(texts)
    strings, other = (EncodedCorpus([]), []) if segmenter else splitter.split_all(rest, vocabulary)
    if not (other or segmenter):
        return strings
    lists = TokenLists(map(tokens, chain(other, rest)))
    return EncodedCorpus(chain(strings.pieces(Progress()), lists.pieces(1, Progress())))


class Words(NamedTuple):
    """The distinct words of a corpus that have a vector, and its sentences as numbers of those words."""

    vectors: Array
    rows: Array  # A word that has a vector only from its n-grams has the row -1.
    starts: Array
    tokens: Array
    workers: int


def words_of(table: Table, corpus: EncodedCorpus) -> Words:
    keys = corpus.lexicon.keys()
    rows = table.vocabulary.rows(keys, -1)
    known = rows >= 0 if table.bags is None else table.have_vectors(keys, numbered=False)
    vectors = np.ascontiguousarray(table.vectors(list(compress(keys, known.tolist()))), np.float32)
    starts, tokens = corpus.known_words(np.flatnonzero(known), np.arange(len(vectors)))
    # Counting the processors takes longer than a short text does.
    return Words(vectors, rows[known], starts, tokens, usable_cpus() if corpus.length > tuning.FEW_CHARACTERS else 1)


def mean_vectors(table: Table, corpus: EncodedCorpus, pre_normalize: bool, post_normalize: bool) -> Array:
    vectors, _, starts, tokens, workers = words_of(table, corpus)
    means = row_sums(unit(vectors) if pre_normalize else vectors, starts, tokens, mean=True, workers=workers)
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
