"""GloVe (Pennington, Socher and Manning 2014)."""

import logging
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._native import kernel
from .._native.counts.glove_tiles import CELL_BYTES, tile_rows
from ..corpus.encoded import EncodedCorpus
from ..counts.pairs import Counts, PairSettings, count_pairs
from ..support import limits, tuning
from ..support.checks import Setting
from ..support.errors import DivergenceError
from ..support.hints import Array
from ..support.machine import require_memory
from ..support.progress import Progress
from ..support.rows import padded_width, padded_zeros, randomize
from ..support.spool import Spool
from ..support.sums import bands
from ..support.threads import ordered_map
from ..vectors.vocabulary import Vocabulary
from .common import one_corpus
from .counted import CountedModel

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class GloVeSettings(PairSettings):
    epochs: int
    alpha: float
    x_max: float
    power: float


class GloVe(CountedModel):
    """Word vectors by weighted least squares on the logs of co-occurrence counts. The defaults are Stanford's.

    The constructor trains, by AdaGrad. A word's vector is the sum of its word row and its context row.

    Parameters
    ----------
    sentences, corpus_file, vector_size, min_count, max_final_vocab, sample, seed, workers, encoding, progress
        As in `Word2Vec`.
    window, weighting, memory
        As in `cooccurrence`.
    epochs : int
        Passes over the counts.
    alpha : float
        The learning rate, which Stanford's code calls eta. If it is too high, `DivergenceError` is raised.
    x_max, power : float
        A pair with the count x has the weight ``min(1, (x / x_max) ** power)``.

    Attributes
    ----------
    wv : KeyedVectors
        The word vectors.
    loss_history : list of float
        The mean loss of each epoch.

    Raises
    ------
    RuntimeError
        If no word reaches `min_count`, or no two words occur together.
    """

    KIND, SETTINGS = "GloVe", GloVeSettings

    window = Setting[int | tuple[int, int] | None]()
    weighting = Setting[str]()
    sample = Setting[float]()
    memory = Setting[float]()
    epochs = Setting[int]()
    alpha = Setting[float]()
    x_max = Setting[float]()
    power = Setting[float]()

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: Any = None,
        vector_size: int = 100,
        *,
        window: int | tuple[int, int] | None = 15,
        weighting: str = "harmonic",
        min_count: int = 5,
        max_final_vocab: int | None = None,
        sample: float = 0,
        epochs: int = 25,
        alpha: float = 0.05,
        x_max: float = 100.0,
        power: float = 0.75,
        seed: int | None = 1,
        workers: int | None = None,
        memory: float = tuning.COUNT_MEMORY,
        encoding: str = "utf-8",
        progress: bool | None = None,
    ) -> None:
        settings = GloVeSettings(
            vector_size=vector_size, min_count=min_count, max_final_vocab=max_final_vocab, seed=seed, workers=workers,
            encoding=encoding, window=window, weighting=weighting, sample=sample, memory=memory, epochs=epochs,
            alpha=alpha, x_max=x_max, power=power,
        )  # fmt: skip
        self._train(one_corpus(sentences, corpus_file), settings, progress)

    def _tiled(self, counts: Counts, blocks: int) -> tuple[Spool, Array]:
        """The cells, and each tile as (first cell, end, block of rows, block of columns).

        A shuffle of all cells would miss the cache at each step. Tiles in random order train as well.
        """
        if not counts.starts[-1]:
            raise RuntimeError("no two words of the vocabulary occur together")
        seed, cells, ends = self.seed % 2**64, Spool(np.uint8, self.memory / 2), []

        def tile(block: int) -> tuple[Array, Array]:
            arrays = counts.starts, counts.columns.array(), counts.values.array()
            return tile_rows(*arrays, block, blocks, self.x_max, self.power, seed)

        with closing(ordered_map(tile, range(blocks), min(self.workers, 8))) as results:
            for part, part_ends in results:
                ends.append(part_ends + cells.length // CELL_BYTES)
                cells.append(part)
        edges = np.append(0, ends)
        return cells, np.column_stack([edges[:-1], edges[1:], *np.divmod(np.arange(blocks**2), blocks)])

    def _fit(self, corpus: EncodedCorpus, ids: Array, vocabulary: Vocabulary, progress: bool | None) -> Array:
        words, size, width = len(ids), self.vector_size, padded_width(self.vector_size)
        require_memory(20 * words * width, f"GloVe for {words:,} words", "Raise min_count, or lower vector_size.")
        blocks = max(
            min(16 * words * width // tuning.TILE_BYTES, tuning.MOST_BLOCKS), words // 2**16 + 1, min(words, 16)
        )
        cells, tiles = self._tiled(count_pairs(corpus, ids, self.settings, np.float32, progress), blocks)
        # A row lies beside its summed squared steps, since they are always needed together.
        weights, biases = padded_zeros(4 * words, size).reshape(2, words, 2, width), np.zeros((2, words, 2), np.float32)
        for side in range(2):
            randomize(weights[side, :, 0, :size], [self.seed, side], workers=self.workers)
        weights[:, :, 0] /= 2
        weights[:, :, 1] = biases[:, :, 1] = 1
        total, generator = cells.length // CELL_BYTES, np.random.default_rng(self.seed)

        def fit(part: Array) -> tuple[int, float]:
            loss = kernel.build.fit_tiles(weights, biases, size, cells.array(), part, blocks, self.alpha)
            return int((part[:, 1] - part[:, 0]).sum()), loss

        self.loss_history: list[float] = []
        with Progress("Training", " pairs", total * self.epochs, progress) as bar:
            for epoch in range(1, self.epochs + 1):
                tiles, loss = generator.permutation(tiles), 0.0
                parts = bands(np.append(0, np.cumsum(tiles[:, 1] - tiles[:, 0])), tuning.GLOVE_TASK_WORK // (size + 32))
                with closing(ordered_map(fit, (tiles[a:b] for a, b in parts), self.workers)) as results:
                    for done, part_loss in results:
                        loss += part_loss
                        bar.advance(done, f"epoch {epoch}/{self.epochs}")
                if not loss / total < limits.DIVERGED_GLOVE_LOSS:
                    raise DivergenceError(f"training diverged in epoch {epoch}: lower alpha={self.alpha}")
                self.loss_history.append(loss / total)
                logger.info("epoch %d of %d: loss %.4f", epoch, self.epochs, loss / total)
        vectors: Array = weights[0, :, 0, :size] + weights[1, :, 0, :size]
        return vectors
