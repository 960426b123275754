"""Word vectors from the SVD of the PPMI matrix."""

from typing import Any

import numpy as np

from ..corpus.encoded import EncodedCorpus
from ..counts.pairs import count_pairs
from ..counts.svd import truncated_svd
from ..counts.weighting import ppmi
from ..support import tuning
from ..support.hints import Array
from .counted import CountedModel


class PPMISVD(CountedModel):
    """`cooccurrence`, then `ppmi`, then a truncated SVD. A word's vector is its row of U times S ** `power`.

    The defaults follow Levy, Goldberg and Dagan (2015).
    """

    KIND = "PPMISVD"
    smoothing: float
    shift: float
    power: float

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
        self._train(locals())

    def _fit(self, corpus: EncodedCorpus, ids: Array, progress: bool | None) -> Array:
        counts = count_pairs(corpus, ids, self._settings(), np.float32, progress).matrix()
        weights = ppmi(counts, self.smoothing, self.shift)
        del counts
        if not weights.nnz:
            raise RuntimeError("no two words occur together more than by chance: for a tiny corpus, set sample=0")
        left, values = truncated_svd(weights, self.vector_size, self.seed, self.workers, progress)
        self.singular_values: list[float] = values.tolist()
        vectors: Array = left * (values**self.power).astype(np.float32)
        return vectors
