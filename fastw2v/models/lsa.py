"""Latent semantic analysis."""

from typing import Any

import numpy as np

from ..corpus.encoded import EncodedCorpus
from ..corpus.sources import encode
from ..counts.svd import truncated_svd
from ..counts.weighting import inverse_document_frequencies, tfidf
from ..support.hints import Array
from ..support.sums import row_sums
from .counted import CountedModel


def document_counts(corpus: EncodedCorpus, ids: Array, rows: Array, words: int) -> Any:
    """A CSR matrix with a row for each sentence, in which id ids[i] counts in column rows[i]."""
    from scipy import sparse

    starts, columns = corpus.known_words(ids, rows)
    counts = sparse.csr_matrix((np.ones(len(columns), np.float32), columns, starts), (len(starts) - 1, words))
    counts.sum_duplicates()
    return counts


class LSA(CountedModel):
    """The truncated SVD of the TF-IDF word-by-document matrix. Each sentence, or line of a file, is a document.

    A word's vector is its row of U times S. The weights are those of scikit-learn's `TfidfVectorizer`.
    """

    KIND = "LSA"

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: Any = None,
        vector_size: int = 100,
        *,
        min_count: int = 5,
        max_final_vocab: int | None = None,
        seed: int | None = 1,
        workers: int | None = None,
        encoding: str = "utf-8",
        progress: bool | None = None,
    ) -> None:
        self._train(locals())

    def _fit(self, corpus: EncodedCorpus, ids: Array, progress: bool | None) -> Array:
        counts = document_counts(corpus, ids, np.arange(len(ids)), len(ids))
        idf = self.wv.expandos["idf"] = inverse_document_frequencies(counts)
        left, values = truncated_svd(tfidf(counts, idf).T, self.vector_size, self.seed, self.workers, progress)
        self.singular_values: list[float] = values.tolist()
        vectors: Array = left * values.astype(np.float32)
        return vectors

    def transform(self, documents: Any) -> Array:
        """A vector for each document of a corpus: its TF-IDF weights times U. Unknown words are skipped."""
        corpus = encode(documents, self.workers, self.encoding)
        counts = document_counts(corpus, *corpus.rows_of(self.wv.key_to_index), len(self.wv))
        weights, values = tfidf(counts, self.wv.expandos["idf"]), np.array(self.singular_values, np.float32)
        sums = row_sums(self.wv._matrix(), weights.indptr, weights.indices, weights.data, workers=self.workers)
        vectors: Array = sums / np.where(values > 0, values, 1)
        return vectors
