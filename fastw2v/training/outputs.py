"""The output side of a model: E' for negative sampling and the full softmax, and the Huffman tree with its nodes."""

import threading
from typing import Any

import numpy as np

from ..corpus.sampling import Noise
from ..formats.serving import searchable
from ..support import tuning
from ..support.hints import Array
from ..support.rows import Rows, randomize
from ..vectors.bags import FeatureBags
from ..vectors.table import Table
from . import huffman
from .new_rows import start_new_rows
from .settings import Settings


def _picked(rows: Rows, origins: Array, count: int) -> Rows:
    """`count` rows, of which the first come from these old rows. An origin of -1 gives zeros."""
    result, known = Rows.zeros(count, rows.values.shape[1]), np.flatnonzero(origins >= 0)
    result.values[known] = rows.values[origins[known]]
    return result


def _guess_rows(outputs: Rows, table: Table, new: Array) -> None:
    """Give new items the output rows that a linear fit on the trained items expects from their vectors.

    Most trained scores are negative, so a row of zeros would put a new item near the top for everyone.
    """
    if not isinstance(table.bags, FeatureBags) or not len(new):
        return
    trained = table.vocabulary.counts > 0
    trained[new] = False
    known, vectors = np.flatnonzero(trained), table.matrix()
    known = known[:: len(known) // tuning.FITTED_ITEMS + 1]
    inputs, targets = vectors[known].astype(np.float64), outputs.values[known].astype(np.float64)
    if not targets.any():
        return
    centre = inputs.mean(0)
    inputs -= centre
    products = inputs.T @ inputs
    products += np.eye(len(centre)) * (tuning.FIT_RIDGE * products.diagonal().mean() or 1)
    outputs.write(new, targets.mean(0) + (vectors[new] - centre) @ np.linalg.solve(products, inputs.T @ targets))


class Outputs:
    """Its rows belong to the keys of one vocabulary. `aligned` moves them when the user has edited `wv`."""

    def __init__(self, table: Table, sections: dict[str, Any] | None = None) -> None:
        """`sections` holds saved weights for the table's keys."""
        self._vocabulary, self._lock = table.vocabulary, threading.Lock()
        self._noise: Noise | None = None
        sections = sections or {}
        self.words = searchable(sections, "outputs", Rows(sections["outputs"])) if "outputs" in sections else None
        self.nodes = Rows(sections["nodes"]) if "nodes" in sections else None
        self.links: Array | None = None
        if self.nodes:
            self.links = np.array(sections["links"], np.int64)
            huffman.check_tree(self.links, len(self.nodes.values))

    def sections(self) -> dict[str, Any]:
        sections = {"outputs": self.words.values} if self.words else {}
        return sections | ({"nodes": self.nodes.values, "links": self.links} if self.nodes else {})

    def aligned(self, table: Table, settings: Settings) -> Outputs:
        """Catch up with keys that were added, removed or reordered, and with the objectives in use."""
        with self._lock, table.editing:
            count, size = table.matrix().shape
            if size != settings.vector_size:
                raise ValueError(
                    f"wv.vectors has {size} columns, but the model's vector_size is {settings.vector_size}"
                )
            size = settings.output_size
            if any(rows and rows.values.shape[1] != size for rows in (self.words, self.nodes)):
                self.words = self.nodes = self.links = None  # The model was given vectors of another size.
            if table.vocabulary is not self._vocabulary:
                self._reorder(table)
            if self.words is None and settings.has_word_outputs:
                self.words = Rows.zeros(count, size, settings.threads)
            if self.links is None and settings.hs and count:
                self.nodes, self.links = (
                    Rows.zeros(count, size, settings.threads),
                    huffman.build_tree(table.vocabulary.counts),
                )
            for rows in filter(None, (self.words, self.nodes)):
                if len(rows.values) > count:
                    raise ValueError(f"the output weights have {len(rows.values)} rows, but wv.vectors {count}")
                if (old := len(rows.values)) < count:
                    rows.grow(count - old)
                    if rows is self.words:
                        _guess_rows(rows, table, np.arange(old, count))
            if self.links is not None and len(self.links) < 2 * count - 1:
                self.links = huffman.extend_tree(self.links, table.vocabulary.counts)
        return self

    def _reorder(self, table: Table) -> None:
        """Each key keeps its output row, and its path in the tree."""
        old, self._vocabulary = self._vocabulary.index, table.vocabulary
        origins = np.array([old.get(key, -1) for key in table.vocabulary.keys], np.int64)
        if rows := self.words or self.nodes:
            origins[origins >= len(rows.values)] = -1  # These keys were added since the last alignment.
        if self.words:
            self.words = _picked(self.words, origins, len(origins))
            _guess_rows(self.words, table, np.flatnonzero(origins < 0))
        if self.nodes is None or self.links is None or not (origins >= 0).any():
            self.nodes = self.links = None
            return
        # The tree is cut down to the old keys and extended by the new ones, and then its leaves are put in order.
        order = np.argsort(origins < 0, kind="stable")
        links, nodes = huffman.prune_tree(self.links, origins[origins >= 0])
        self.nodes = _picked(self.nodes, nodes, len(origins))
        self.links = huffman.extend_tree(links, table.vocabulary.counts[order])
        self.links[order] = self.links[: len(order)].copy()

    def start(self, settings: Settings) -> None:
        """Give untrained rows random values. From zero, much of a short run would pass before the rows had grown."""
        for number, rows in enumerate((self.words, self.nodes)):
            if (
                rows
                and settings.output_start
                and not settings.per_pair
                and not (rows.values[:99].any() or rows.values.any())
            ):
                rows.write([], 0)  # This makes a mapped matrix writable.
                scale = settings.output_start * (3 * settings.output_size) ** 0.5
                randomize(rows.values, [settings.seed, 0, 1 + number], settings.threads, scale)
        if self.words and settings.output_start and not settings.per_pair:
            start_new_rows(self.words)

    def noise(self, counts: Array, exponent: float) -> Noise:
        """The noise distribution. It is kept between epochs and calls, while the counts stay the same."""
        if self._noise is None or not self._noise.matches(counts, exponent):
            self._noise = Noise(counts, exponent)
        return self._noise
