"""Word vectors from the SVD of the PPMI matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..corpus.encoded import EncodedCorpus
from ..counts.pairs import PairSettings, count_pairs
from ..counts.svd import truncated_svd
from ..counts.weighting import ppmi
from ..support import tuning
from ..support.checks import Setting
from ..support.hints import Array
from ..vectors.vocabulary import Vocabulary
from .common import one_corpus
from .counted import CountedModel


@dataclass(frozen=True, kw_only=True)
class PPMISettings(PairSettings):
    smoothing: float
    shift: float
    power: float


class PPMISVD(CountedModel):
    """Word vectors from `cooccurrence`, then `ppmi`, then a truncated SVD. The constructor trains.

    The defaults follow Levy, Goldberg and Dagan (2015).

    Parameters
    ----------
    sentences, corpus_file, vector_size, min_count, max_final_vocab, sample, seed, workers, encoding, progress
        As in `Word2Vec`.
    window, weighting, memory
        As in `cooccurrence`.
    smoothing, shift : float
        As in `ppmi`.
    power : float
        A word's vector is its row of U, times the singular values to this power.

    Attributes
    ----------
    wv : KeyedVectors
        The word vectors.
    singular_values : list of float
        The singular values, largest first.

    Raises
    ------
    RuntimeError
        If no word reaches `min_count`, or no two words occur together more often than by chance.
    """

    KIND, SETTINGS = "PPMISVD", PPMISettings

    window = Setting[int | tuple[int, int] | None]()
    weighting = Setting[str]()
    sample = Setting[float]()
    memory = Setting[float]()
    smoothing = Setting[float]()
    shift = Setting[float]()
    power = Setting[float]()

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: Any = None,
        vector_size: int = 100,
        *,
        window: int | tuple[int, int] | None = 5,
        weighting: str = "flat",
        min_count: int = 5,
        max_final_vocab: int | None = None,
        sample: float = 1e-4,
        smoothing: float = 0.75,
        shift: float = 1.0,
        power: float = 0.5,
        seed: int | None = 1,
        workers: int | None = None,
        memory: float = tuning.COUNT_MEMORY,
        encoding: str = "utf-8",
        progress: bool | None = None,
    ) -> None:
        settings = PPMISettings(
            vector_size=vector_size, min_count=min_count, max_final_vocab=max_final_vocab, seed=seed, workers=workers,
            encoding=encoding, window=window, weighting=weighting, sample=sample, memory=memory,
            smoothing=smoothing, shift=shift, power=power,
        )  # fmt: skip
        self._train(one_corpus(sentences, corpus_file), settings, progress)

    def _fit(self, corpus: EncodedCorpus, ids: Array, vocabulary: Vocabulary, progress: bool | None) -> Array:
        counts = count_pairs(corpus, ids, self.settings, np.float32, progress).matrix()
        weights = ppmi(counts, self.smoothing, self.shift)
        del counts
        if not weights.nnz:
            raise RuntimeError("no two words occur together more than by chance: for a tiny corpus, set sample=0")
        left, values = truncated_svd(weights, self.vector_size, self.seed, self.workers, progress)
        self.singular_values: list[float] = values.tolist()
        vectors: Array = left * (values**self.power).astype(np.float32)
        return vectors
