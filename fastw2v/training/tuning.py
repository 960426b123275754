"""How the work is cut up: pairs in a step, ids in a chunk, and how long a noise word serves."""

from .settings import Settings

CHUNK_COST = 1 << 30  # multiplications in the scores of one chunk: some tens of milliseconds
LARGEST_CHUNK = 1 << 18
SMALLEST_CHUNK = 1 << 12
NOISE_REUSE = 8
REUSE_FROM = 2_000_000  # ids in all epochs; a smaller job takes no time, and needs the variety more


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


def chunk_size(settings: Settings, words: int, length: int, sentences: int) -> int:
    """Short enough for Ctrl-C and for an even load, and long enough that 128 threads seldom meet at the GIL."""
    context = min(sum(settings._reach()), 2 * length // max(sentences, 1)) // 2 + 1
    outputs = words if settings.softmax else settings.negative + 1 + settings.hs * words.bit_length()
    cost = (settings.vector_size + 64) * (context * outputs if settings.sg else context + outputs)
    share = max(SMALLEST_CHUNK, length // (8 * settings.workers))
    return max(1, min(CHUNK_COST // cost, LARGEST_CHUNK, share))
