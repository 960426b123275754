"""How the work is cut up: pairs in a step, ids in a chunk, how long a noise word serves, and which rows are copied."""

import math

import numpy as np

from .._native.kernel.records import Sharing
from ..corpus.encoded import EncodedCorpus
from ..support import tuning
from ..support.hints import Array
from .settings import Settings


def pairs_per_step(settings: Settings, alpha: float, repeat_chance: float) -> int:
    """Pairs in one step do not see each other's changes, so together they can overshoot.

    The risk grows with the learning rate, and with the chance that two of them have the same word.
    """
    if settings.per_pair:
        return 1
    return next((n for n in range(16, 1, -1) if alpha * n * (1 + 4 * n * repeat_chance) <= 0.6), 1)


def noise_plan(settings: Settings, corpus: EncodedCorpus, total_ids: int) -> tuple[int, int]:
    """How many noise words wait in line, and how often each is used before it is replaced.

    A word that is used again is still in this core's cache. It comes back only when the window has moved on.
    """
    if settings.per_pair or total_ids < tuning.REUSE_FROM:
        return 30, 1
    uses = tuning.NOISE_PAIRS // (usual_context(settings, corpus) if settings.sg else 1)
    reuse = min(1 << max(uses.bit_length() - 1, 0), tuning.NOISE_REUSE)  # The kernel needs a power of two.
    return min(settings.negative * (sum(settings.reach) + 2), 2**16), reuse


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
    most = min(tuning.MOST_COPIES, tuning.MOST_COPIED_FLOATS // settings.vector_size)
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
    cost = (settings.vector_size + 64) * (context * outputs if settings.sg else context + outputs)
    share = max(tuning.SMALLEST_CHUNK, span // (8 * settings.threads))
    return max(1, min(tuning.CHUNK_COST // cost, tuning.LARGEST_CHUNK, share))
