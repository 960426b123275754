"""The matrices of a model: E, which is `wv`, and the output side of each objective."""

import numpy as np

from ..support.hints import Array, Key
from ..support.machine import require_memory
from ..support.rows import Rows, padded_width, row_blocks
from ..support.threads import ordered_map
from ..vectors.keyed import KeyedVectors
from . import huffman
from .settings import Settings


def matrix_bytes(settings: Settings, words: int) -> dict[str, int]:
    used = {"vectors": True, "syn1neg": settings.negative or settings.softmax, "syn1": settings.hs}
    return {name: 4 * words * padded_width(settings.vector_size) for name, on in used.items() if on}


def require_room(settings: Settings, words: int) -> None:
    settings._check_vocabulary_size(words)
    sizes = matrix_bytes(settings, words)
    what = f"{len(sizes)} matrices of {words:,} words by {settings.vector_size:,} dimensions"
    require_memory(sum(sizes.values()), what, "Raise min_count, set max_final_vocab, or lower vector_size.")


def randomize(rows: Array, seed: int | list[int], workers: int = 1) -> None:
    """Uniform within 1 / dimensions of zero: gensim's values for that seed, with any number of workers."""

    def fill(block: slice) -> None:
        draws, odd = divmod(block.start * rows.shape[1], 2)  # one draw makes two values
        generator = np.random.Generator(np.random.PCG64(seed).advance(draws))
        values = generator.random(odd + rows[block].size, np.float32)[odd:]
        values *= 2
        values -= 1
        np.divide(values.reshape(-1, rows.shape[1]), rows.shape[1], out=rows[block])

    list(ordered_map(fill, row_blocks(rows, 1 << 20), workers))


def start_vectors(wv: KeyedVectors, settings: Settings, keys: list[Key], counts: Array) -> None:
    require_room(settings, len(keys))
    rows = Rows.zeros(len(keys), settings.vector_size, settings.workers)
    randomize(rows.array, settings.seed, workers=settings.workers)
    wv._replace(keys, rows, {"count": counts})


def counts_of(wv: KeyedVectors) -> Array:
    counts = np.asarray(wv.expandos.get("count", np.zeros(len(wv))), np.int64)
    if counts.shape != (len(wv),) or (counts < 0).any():
        raise ValueError(f"wv.expandos['count'] must hold {len(wv)} counts, none of them negative")
    return counts


def locks_of(wv: KeyedVectors) -> Array | None:
    locks = np.asarray(wv.vectors_lockf, np.float32)
    if locks.shape not in ((1,), (len(wv),)) or not np.isfinite(locks).all():
        raise ValueError(f"wv.vectors_lockf must hold one finite number, or one for each of the {len(wv)} keys")
    return None if (locks == 1).all() else np.ascontiguousarray(np.broadcast_to(locks, len(wv)))


class Outputs:
    """E' for negative sampling and the full softmax; the tree and its nodes for hierarchical softmax."""

    def __init__(self) -> None:
        self.words: Rows | None = None
        self.nodes: Rows | None = None
        self.links: Array | None = None

    def follow(self, wv: KeyedVectors, settings: Settings) -> None:
        """Catch up with rows that were added to `wv`, removed or reordered, and with the objectives in use."""
        count, size = wv._matrix().shape
        if size != settings.vector_size:
            raise ValueError(f"wv.vectors has {size} columns, but the model's vector_size is {settings.vector_size}")
        if wv._origins is not None:
            self._reorder(wv._origins)
            wv._origins = None
        if self.words is None and (settings.negative or settings.softmax):
            self.words = Rows.zeros(count, size, settings.workers)
        if self.links is None and settings.hs and count:
            self.nodes, self.links = Rows.zeros(count, size, settings.workers), huffman.build_tree(counts_of(wv))
        for rows in (self.words, self.nodes):
            if rows and (len(rows.array) > count or rows.array.shape[1] != size):
                raise ValueError(f"the output weights have shape {rows.array.shape}, but wv.vectors {(count, size)}")
            if rows and len(rows.array) < count:
                rows.grow(count - len(rows.array))
        if self.links is not None:
            self.links = huffman.extend_tree(self.links, counts_of(wv))

    def _reorder(self, origins: Array) -> None:
        if self.links is not None:
            raise ValueError(
                "rows of wv were removed or reordered, which a model with hs=1 cannot follow. "
                "Save or query model.wv alone, or call build_vocab to start again."
            )
        if self.words:
            old = self.words.array
            self.words = Rows.zeros(len(origins), old.shape[1])
            known = origins < len(old)
            self.words.array[known] = old[origins[known]]
