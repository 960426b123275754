"""The word-by-word matrix of co-occurrence counts."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._native.counts.pairs import Stretch
from ..corpus.encoded import EncodedCorpus
from ..corpus.sampling import keep_chances
from ..corpus.selection import frequent_ids
from ..corpus.sources import encode
from ..support import limits, tuning
from ..support.checks import CommonSettings, reach
from ..support.hints import Array, Key
from ..support.progress import Progress
from ..support.spool import Spool
from ..support.sums import bands
from ..support.threads import ordered_map

WEIGHTINGS = ("flat", "harmonic", "linear")


class Counts(NamedTuple):
    """A matrix in compressed rows."""

    starts: Array
    columns: Spool
    values: Spool
    words: int

    def matrix(self, first: int = 0, stop: int | None = None) -> Any:
        from scipy import sparse

        starts = self.starts[first : None if stop is None else stop + 1]
        cells = slice(starts[0], starts[-1])
        starts = (starts - starts[0]).astype(np.int32 if starts[-1] - starts[0] < 2**31 else np.int64)
        parts = self.values.array(writable=True)[cells], self.columns.array(writable=True)[cells], starts
        return sparse.csr_matrix(parts, (len(starts) - 1, self.words))


def _stored(parts: Iterable[tuple[Array, Array, Array]], words: int, dtype: Any, memory: float) -> Counts:
    lengths, columns, values = [np.zeros(1, np.int64)], Spool(np.int32, memory / 3), Spool(dtype, memory * 2 / 3)
    for part in parts:
        lengths.append(part[0])
        columns.append(part[1])
        values.append(part[2])
    return Counts(np.cumsum(np.concatenate(lengths)), columns, values, words)


@dataclass(frozen=True, kw_only=True)
class PairSettings(CommonSettings):
    """How pairs are counted. `cooccurrence` explains each."""

    window: int | tuple[int, int] | None
    weighting: str
    sample: float
    memory: float

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.weighting not in WEIGHTINGS or (self.weighting == "linear" and self.window is None):
            raise ValueError(f"weighting must be one of {WEIGHTINGS}, and 'linear' needs a window: {self.weighting!r}")


def _weights(weighting: str, widest: int) -> Array:
    distances = np.maximum(np.arange(min(widest, limits.FARTHEST_WEIGHT) + 1.0), 1)
    weights: dict[str, Array] = {
        "flat": distances**0,
        "harmonic": 1 / distances,
        "linear": (widest + 1 - distances) / widest,
    }
    return weights[weighting]


def count_pairs(corpus: EncodedCorpus, ids: Array, settings: PairSettings, dtype: Any, show: bool | None) -> Counts:
    """Row and column i are the word ids[i]. A long corpus is counted in stretches, which are then added up."""
    words, memory, workers = len(ids), settings.memory, settings.threads
    left, right = reach(settings.window)
    weights = _weights(settings.weighting, max(left, right))
    lookup = corpus.lookup(ids, np.arange(words), keep_chances(corpus.counts[ids], settings.sample))
    step = int(min(memory / 32, 2**30))
    band_size = min(memory / (100 * workers), 1 << 22)
    edges = range(0, corpus.length, step)

    def counted(start: int, bar: Progress) -> Iterator[tuple[Array, Array, Array]]:
        stop = min(start + step, corpus.length)
        stretch = Stretch(corpus.ids(), lookup, start, stop, words, left, right, settings.seed % 2**64)
        pairs = np.diff(stretch.starts) * float(min(left + right, corpus.length))
        room, work = (np.append(0, np.cumsum(each)) for each in (np.minimum(pairs, words), pairs))
        parts = bands(np.maximum(room, work / 8), band_size)

        def count(band: tuple[int, int]) -> tuple[Array, Array, Array]:
            return stretch.count(*band, weights, int(room[band[1]] - room[band[0]]))

        with closing(ordered_map(count, parts, workers)) as results:
            for result in results:
                bar.advance((stop - start) // len(parts))
                yield result

    with Progress("Counting pairs", " words", corpus.length, show) as bar:
        if len(edges) <= 1 or not words:
            return _stored(counted(0, bar) if words else [], words, dtype, memory / 2)
        # All stretches share two spools, so that their number does not count against the limit on open files.
        runs = _stored((part for start in edges for part in counted(start, bar)), words, dtype, memory / 4)

    def merged(band: tuple[int, int]) -> tuple[Array, Array, Array]:
        parts = [runs.matrix(run * words + band[0], run * words + band[1]) for run in range(len(edges))]
        while len(parts) > 1:
            parts = [*parts[2:], parts[0] + parts[1]]
        return np.diff(parts[0].indptr), parts[0].indices, parts[0].data

    sizes = np.diff(runs.starts).reshape(len(edges), words).sum(0)
    with closing(ordered_map(merged, bands(np.append(0, np.cumsum(sizes)), band_size), workers)) as results:
        return _stored(results, words, dtype, memory / 2)


def cooccurrence(
    corpus: Any,
    window: int | tuple[int, int] | None = 5,
    min_count: int = 5,
    weighting: str = "flat",
    *,
    max_final_vocab: int | None = None,
    sample: float = 0,
    seed: int | None = 1,
    workers: int | None = None,
    memory: float = tuning.COUNT_MEMORY,
    encoding: str = "utf-8",
    progress: bool | None = None,
) -> tuple[Any, list[Key]]:
    """Count how often each word occurs in the window of each other word.

    Parameters
    ----------
    corpus : corpus
        Any corpus that `Word2Vec` takes.
    weighting : {"flat", "harmonic", "linear"}
        A neighbour at distance d counts 1, or 1 / d, or (window + 1 - d) / window.
    memory : float
        Past this many bytes, the counts go to temporary files, and the result is mapped from one.
    window, min_count, max_final_vocab, sample, seed, workers, encoding, progress
        As in `Word2Vec`. Rare words are removed before the windows are laid.

    Returns
    -------
    counts : scipy.sparse.csr_matrix
        A row for each word, and a column for each word in its window.
    words : list
        The key of each row and column, most frequent first.

    Raises
    ------
    ValueError, TypeError
        If a setting is out of range, or the corpus is not one.
    """
    settings = PairSettings(
        window=window, min_count=min_count, weighting=weighting, max_final_vocab=max_final_vocab, sample=sample,
        seed=seed, workers=workers, memory=memory, encoding=encoding,
    )  # fmt: skip
    encoded = encode(corpus, settings.threads, encoding, progress)
    ids = frequent_ids(encoded.counts, settings.min_count, settings.max_final_vocab)
    return count_pairs(encoded, ids, settings, np.float64, progress).matrix(), encoded.lexicon.keys(ids)
