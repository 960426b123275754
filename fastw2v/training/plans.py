"""How the work is cut up: the shape of a step, the order of sentences, the size of a chunk, and the copied rows."""

import math
from typing import NamedTuple

import numpy as np

from .._native import kernel
from .._native.kernel.records import Order, Shape, Sharing
from ..corpus.encoded import EncodedCorpus
from ..support import tuning
from ..support.hints import Array
from .settings import DocumentSettings, Settings


class Steps(NamedTuple):
    """What decides the shape of the steps on one corpus."""

    settings: Settings
    repeat_chance: float  # The chance that two words of the text, or two noise words, are the same.
    context: int
    total_ids: int
    shareable: bool  # Whether the kernel can serve several windows in one step of this model.
    subwords: bool = False

    def shape(self, alpha: float) -> Shape:
        """Pairs in one step do not see each other's changes, so together they can overshoot.

        The risk grows with the learning rate, and with the chance that two of them have the same word.
        """
        settings, negative, repeats = self.settings, self.settings.negative, self.repeat_chance
        most = kernel.build.STEP_INPUTS
        if settings.per_pair:
            return Shape(inputs=1, ring=3 * negative)  # Rows that are fetched earlier push others out of the cache.
        inputs = next((n for n in range(most, 1, -1) if alpha * n * (1 + 4 * n * repeats) <= tuning.STEP_LOAD), 1)
        if self.total_ids < tuning.SHARE_FROM:
            return Shape(inputs)
        if not any(settings.reach) and settings.sg:
            return self._tag_shape(alpha, inputs)
        # Three centres need eight output rows in the registers, unless they have several steps' worth of noise words.
        widest = 3 if negative >= (3 if kernel.build.STEP_OUTPUTS >= 8 else 9) else 2
        for centres in range(widest if self.shareable else 1, 1, -1):
            noise_words = negative if centres == 3 else math.ceil(0.8 * negative)
            load = centres * (min(self.context, most) if settings.sg else tuning.CBOW_LOAD) * negative / noise_words
            if alpha * load <= tuning.SHARED_LOAD and alpha * load**2 * repeats <= tuning.SHARED_REPEATS:
                return self._with_ring(Shape(most, centres, noise_words, baseline=tuning.BASELINE), load)
        # With subwords, each pair of skip-gram is a step of its own, but neighbouring steps have the same input.
        pairs = tuning.SUBWORD_LOAD if self.subwords else min(self.context, inputs)
        return self._with_ring(Shape(inputs, 1, negative), pairs if settings.sg else tuning.CBOW_LOAD)

    def _tag_shape(self, alpha: float, inputs: int) -> Shape:
        """In PV-DBOW a tag predicts several words in one step."""
        negative = self.settings.negative
        for centres in (4, 2) if self.shareable else ():
            load = alpha * centres * (1 + negative)
            if load <= tuning.SHARED_LOAD and load * self.repeat_chance <= tuning.SHARED_REPEATS:
                noise_words = math.ceil(centres * negative / tuning.TAG_NOISE_WEIGHT)
                return self._with_ring(Shape(inputs, centres, noise_words), tuning.TAG_LOAD)
        return self._with_ring(Shape(inputs, 1, negative), tuning.TAG_LOAD)

    def _with_ring(self, shape: Shape, load: float) -> Shape:
        """A noise word that is used again is still in this core's cache. It returns once the window has moved on."""
        uses = max(int(tuning.NOISE_PAIRS / load), 1)
        ring = shape.noise_words * min((sum(self.settings.reach) + 2) // shape.centres + 1, 64)
        if isinstance(self.settings, DocumentSettings):  # Its tags stay, so it must also wait for the next document.
            ring = max(ring, tuning.DOCUMENT_RING_FLOATS // self.settings.output_size)
        return shape._replace(ring=ring, reuse=1 << uses.bit_length() - 1)  # The kernel needs a power of two.


def visiting_order(settings: Settings, corpus: EncodedCorpus, seed: int, epoch: int) -> Order:
    """A new order of the corpus's sentences for each seed and epoch."""
    if not settings.shuffle:
        return Order(epoch)
    whole, count = corpus.length // tuning.SHUFFLE_BLOCK, -(-corpus.length // tuning.SHUFFLE_BLOCK)
    blocks = np.append(np.random.default_rng([seed, epoch]).permutation(whole), np.arange(whole, count))
    groups = -(-count // tuning.SHUFFLE_GROUP) if corpus.on_disk else 1
    sentence = corpus.length // max(corpus.sentences, 1)
    return Order(
        epoch, blocks, tuning.SHUFFLE_BLOCK, -(-count // groups), 1 << min(max(sentence.bit_length() - 1, 1), 8)
    )


def text_shares(corpus: EncodedCorpus, lookup: Array) -> tuple[Array, Array]:
    """The rows that a corpus uses, and each one's part of it once subsampled. A model's counts may be of another."""
    ids = np.flatnonzero(lookup[1:, 1])
    rows, chances = lookup[ids + 1].T
    return rows, corpus.counts[ids] * (chances / 2**31) / max(corpus.length, 1)


def busiest(rows: Array, shares: Array) -> Array:
    """The shares of the first rows, which are the only ones that may be copied."""
    first = rows < tuning.MOST_COPIES
    return np.bincount(rows[first], shares[first])


def copy_plan(settings: Settings, shares: Array, links: Array | None, total_ids: int) -> Sharing:
    """The rows of which each worker trains a copy: the first words and the last nodes, which are the busiest.

    All workers correct the same error, each unaware of the others, so only a share of each change can be handed in.
    That slows these rows' learning, the more so with many workers. Each must be visited often enough to afford it.
    """
    if settings.threads == 1:
        return Sharing()
    # Workers see each other's updates late, so a larger share oscillates.
    share = 0.9 * 2 * math.sin(math.pi / (4 * settings.threads - 2))
    affordable = total_ids * share / (1 - share) / tuning.COPY_VISITS
    most = min(tuning.MOST_COPIES, tuning.MOST_COPIED_FLOATS // settings.output_size)
    words = range(int(np.append(shares[:most] * affordable >= 1, False).argmin()))
    nodes = range(0)
    if settings.hs and links is not None and len(links) >= 3:
        # The k-th node before the root sees about 1 / k of all words.
        end = int(links.argmin()) - len(links) // 2
        nodes = range(end - min(int(affordable), most, end), end)
    copied = words, words, nodes
    return Sharing(copied, share, 1024 + tuning.WINDOWS_PER_COPY * sum(map(len, copied)))


def usual_context(settings: Settings, corpus: EncodedCorpus) -> int:
    """About how many words one window holds."""
    return min(sum(settings.reach), 2 * corpus.length // max(corpus.sentences, 1)) // 2 + 1


def chunk_size(settings: Settings, words: int, corpus: EncodedCorpus, span: int) -> int:
    """Short enough for Ctrl-C and for an even load, and long enough that 128 threads seldom meet at the GIL."""
    context = usual_context(settings, corpus)
    outputs = words if settings.softmax else settings.negative + 1 + settings.hs * words.bit_length()
    cost = (settings.output_size + 64) * (context * outputs if settings.sg else context + outputs)
    share = max(tuning.SMALLEST_CHUNK, span // (8 * settings.threads))
    return max(1, min(tuning.CHUNK_COST // cost, tuning.LARGEST_CHUNK, share))
