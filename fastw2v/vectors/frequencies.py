"""How frequent each key is, also where a file has kept only their order."""

import numpy as np

from ..support import tuning
from ..support.hints import Array
from .vocabulary import Vocabulary


def _are_ranks(counts: Array) -> bool:
    """Whether counts just fall with the row, as gensim's do for a file without any. Real ones are skewed or tied."""
    return bool(counts.max() <= tuning.RANKS_SKEW * counts.mean()) and len(np.unique(counts)) == len(counts)


def given_counts(vocabulary: Vocabulary, limit: int) -> Array:
    """The first counts as they were given, in one plain array. Users may have set them for some keys or for none."""
    counts = np.ascontiguousarray(vocabulary.attributes.get("count", ())[:limit])
    return counts if counts.dtype.kind in "iuf" else counts.astype(np.float64)


def estimated_counts(vocabulary: Vocabulary, limit: int | None = None) -> Array:
    """A positive count for each of the first keys. Without real counts, it follows from the rank by Zipf's law."""
    counts = np.zeros(len(vocabulary) if limit is None else limit)
    given = given_counts(vocabulary, len(counts))
    if given.ndim != 1 or not (np.isfinite(given) & (given >= 0)).all():
        raise ValueError("wv.expandos['count'] must hold a count for each key, none of them negative")
    counts[: len(given)] = given
    if counts.any() and not _are_ranks(counts[counts > 0]):
        return np.maximum(counts, counts[counts > 0].min())  # A key that was added by hand is as rare as any.
    ranks = counts.max() - counts if counts.any() else np.arange(len(counts))
    estimates: Array = tuning.RAREST_COUNT * (ranks.max(initial=0) + tuning.ZIPF_OFFSET) / (ranks + tuning.ZIPF_OFFSET)
    return estimates
