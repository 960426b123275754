"""How the work is cut up: pairs in a step, ids in a chunk, and how long a noise word serves."""

from ..hints import Array
from .settings import Settings

CHUNK_COST = 1 << 30  # multiplications in the scores of one chunk: some tens of milliseconds
LARGEST_CHUNK = 1 << 18
SMALLEST_CHUNK = 1 << 12
NOISE_REUSE = 8
REUSE_FROM = 2_000_000  # ids in all epochs; a smaller job takes no time, and needs the variety more
NODE_VISITS = 20_000
OWN_FLOATS = 1 << 16


def pairs_per_step(settings: Settings, alpha: float, repeat_chance: float) -> int:
    """Pairs in one step do not see each other's changes, so together they can overshoot.

    The risk grows with the learning rate, and with the chance that two of them have the same word.
    """
    if settings.per_pair:
        return 1
    return next((n for n in range(16, 1, -1) if alpha * n * (1 + 4 * n * repeat_chance) <= 0.6), 1)


def noise_plan(settings: Settings, total_ids: int) -> tuple[int, int]:
    """How many noise words wait in line, and how often each is used before it is replaced.

    A word that is used again is still in this core's cache. It comes back only when the window has moved on.
    """
    if settings.per_pair or total_ids < REUSE_FROM:
        return 12, 1
    return settings.negative * (sum(settings._reach()) + 2), NOISE_REUSE


def own_nodes(settings: Settings, links: Array | None, total_ids: int) -> range:
    """The nodes of which each worker trains a copy: the root, and those made just before it, which are the busiest.

    The copies' changes are averaged, since their sum overshoots with many workers. That slows these nodes'
    learning, so each must be one that every worker visits often. The k-th busiest sees about 1 / k of all examples.
    """
    if links is None or len(links) < 3 or settings.workers == 1:
        return range(0)
    root = int(links.argmin()) - (len(links) + 1) // 2
    count = min(total_ids // (settings.workers * NODE_VISITS), OWN_FLOATS // max(settings.vector_size, 100), root + 1)
    return range(root + 1 - count, root + 1) if count > 0 else range(0)


def chunk_size(settings: Settings, words: int, length: int, sentences: int) -> int:
    """Short enough for Ctrl-C and for an even load, and long enough that 128 threads seldom meet at the GIL."""
    context = min(sum(settings._reach()), 2 * length // max(sentences, 1)) // 2 + 1
    outputs = words if settings.softmax else settings.negative + 1 + settings.hs * words.bit_length()
    cost = (settings.vector_size + 64) * (context * outputs if settings.sg else context + outputs)
    share = max(SMALLEST_CHUNK, length // (8 * settings.workers))
    return max(1, min(CHUNK_COST // cost, LARGEST_CHUNK, share))
