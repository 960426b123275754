"""Latent semantic analysis."""

from typing import Any

import numpy as np

from ..corpus.encoded import EncodedCorpus
from ..corpus.sources import encode, open_corpus
from ..counts.svd import truncated_svd
from ..counts.weighting import inverse_document_frequencies, tfidf
from ..support.checks import CommonSettings
from ..support.hints import Array
from ..support.sums import row_sums
from ..vectors.vocabulary import Vocabulary
from .common import one_corpus
from .counted import CountedModel


def document_counts(corpus: EncodedCorpus, ids: Array, rows: Array, words: int) -> Any:
    """A CSR matrix with a row for each sentence, in which id ids[i] counts in column rows[i]."""
    from scipy import sparse

    starts, columns = corpus.known_words(ids, rows)
    counts = sparse.csr_matrix((np.ones(len(columns), np.float32), columns, starts), (len(starts) - 1, words))
    counts.sum_duplicates()
    return counts


class LSA(CountedModel):
    """The truncated SVD of the TF-IDF word-by-document matrix. The constructor trains.

    Each sentence, or line of a file, is a document. A word's vector is its row of U times the singular values.
    The weights are those of scikit-learn's `TfidfVectorizer`.

    Parameters
    ----------
    sentences, corpus_file, vector_size, min_count, max_final_vocab, seed, workers, encoding, progress
        As in `Word2Vec`.

    Attributes
    ----------
    wv : KeyedVectors
        The word vectors.
    singular_values : list of float
        The singular values, largest first.

    Raises
    ------
    RuntimeError
        If no word reaches `min_count`.
    """

    KIND, DOCUMENTS = "LSA", True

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
        settings = CommonSettings(
            vector_size=vector_size, min_count=min_count, max_final_vocab=max_final_vocab, seed=seed, workers=workers,
            encoding=encoding,
        )  # fmt: skip
        self._train(one_corpus(sentences, corpus_file), settings, progress)

    def _fit(self, corpus: EncodedCorpus, ids: Array, vocabulary: Vocabulary, progress: bool | None) -> Array:
        counts = document_counts(corpus, ids, np.arange(len(ids)), len(ids))
        idf = vocabulary.attributes["idf"] = inverse_document_frequencies(counts)
        left, values = truncated_svd(tfidf(counts, idf).T, self.vector_size, self.seed, self.workers, progress)
        self.singular_values: list[float] = values.tolist()
        vectors: Array = left * values.astype(np.float32)
        return vectors

    def transform(self, documents: Any) -> Array:
        """Turn documents into vectors: their TF-IDF weights times U.

        Parameters
        ----------
        documents : corpus
            Any corpus. Unknown words are skipped.

        Returns
        -------
        numpy.ndarray
            One row for each document. It is zero for a blank line, or a document with no known word.
        """
        corpus = encode(open_corpus(documents, self.encoding, documents=True), self.workers)
        rows = self.wv.table.vocabulary.find(corpus.lexicon)
        counts = document_counts(corpus, np.flatnonzero(rows >= 0), rows[rows >= 0], len(self.wv))
        weights, values = tfidf(counts, self.wv.expandos["idf"]), np.array(self.singular_values, np.float32)
        sums = row_sums(self.wv.table.matrix(), weights.indptr, weights.indices, weights.data, workers=self.workers)
        vectors: Array = sums / np.where(values > 0, values, 1)
        return vectors
