"""Many texts at once: as mean vectors, or as ids for an embedding layer."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ..corpus.encoded import EncodedCorpus
from ..corpus.sources import encode
from ..phrases.preprocessing import Segmenter, splitter
from ..support.extras import require
from ..support.hints import Array
from ..support.machine import usable_cpus
from ..support.rows import unit
from ..support.sums import row_sums
from .evaluation import Evaluation


class Texts(Evaluation):
    """A text is a list of tokens, or a string, which is split as the model's corpus was."""

    _split: tuple[Any, ...] = (None, None, None)

    def _splitter(self, segmenter: Segmenter | None = None) -> Callable[[str], list[str]]:
        """Kept between calls, since there may be millions of phrases to index."""
        cached = self._split
        if cached[0] is not self.preprocessing or cached[1] != segmenter:
            cached = self._split = self.preprocessing, segmenter, splitter(self.preprocessing, segmenter)
        split: Callable[[str], list[str]] = cached[2]
        return split

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_split"}

    def _encoded(self, texts: Iterable[Any]) -> EncodedCorpus:
        if isinstance(texts, str):
            raise TypeError("pass a list of texts, and not one string")
        if isinstance(texts, np.ndarray) and texts.dtype.kind in "iu":
            return encode(texts)
        if hasattr(texts, "columns"):
            raise TypeError("the texts are a table: pass the column that holds them")
        return encode(self._splitter()(text) if isinstance(text, str) else text for text in texts)

    def get_mean_vectors(self, texts: Iterable[Any], pre_normalize: bool = True, post_normalize: bool = False) -> Array:
        """`get_mean_vector` of each text, as a matrix. A text with no known word gets zeros."""
        corpus = self._encoded(texts)
        keys = corpus.lexicon.keys()
        ids = np.flatnonzero([key in self for key in keys])
        vectors = self[[keys[i] for i in ids.tolist()]].astype(np.float32, copy=False)
        starts, rows = corpus.known_words(ids, np.arange(len(ids)))
        means = row_sums(unit(vectors) if pre_normalize else vectors, starts, rows, mean=True, workers=usable_cpus())
        return unit(means) if post_normalize else means

    def embedding_matrix(self, padding: bool = False, unknown: bool = False) -> Array:
        """A float32 copy of the vectors. Row len(wv) is zeros, for padding, and the next the mean, for unknown words.

        The extra rows come last, so that ids made for one layout can never pick the wrong word in another.
        """
        matrix = self._matrix()
        extra = [np.zeros(self.vector_size), matrix.mean(0, np.float64)][: 2 if unknown else int(padding)]
        return np.vstack([matrix, *extra], dtype=np.float32)

    def to_ids(self, texts: Iterable[Any], length: int | None = None, unknown: bool = False) -> Array:
        """An int64 row of ids for each text, cut to `length` and filled up with len(wv).

        Unknown words are left out, or with `unknown` get the id len(wv) + 1.
        """
        corpus = self._encoded(texts)
        ids, rows = corpus.rows_of(self.key_to_index)
        if unknown:
            every = np.full(len(corpus.lexicon), len(self) + 1)
            every[ids] = rows
            ids, rows = np.arange(len(every)), every
        starts, found = corpus.known_words(ids, rows)
        sizes = np.diff(starts)
        places = np.arange(sizes.max(initial=0) if length is None else length)
        result, filled = np.full((len(sizes), len(places)), len(self), np.int64), places < sizes[:, None]
        result[filled] = found[(starts[:-1, None] + places)[filled]]
        return result

    def to_torch(self, freeze: bool = True, padding: bool = False, unknown: bool = False) -> Any:
        """A `torch.nn.Embedding` with a copy of `embedding_matrix`. The padding row gets no gradient."""
        torch = require("torch", "torch")
        weights = torch.from_numpy(self.embedding_matrix(padding, unknown))
        return torch.nn.Embedding.from_pretrained(weights, freeze, len(self) if padding or unknown else None)
