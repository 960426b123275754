"""How frequent each key is, also where a file has kept only their order."""

import numpy as np

from ..support import tuning
from ..support.hints import Array
from .vocabulary import Vocabulary


def _are_ranks(counts: Array) -> bool:
    """Whether counts just fall with the row, as gensim's do for a file without any. Real ones are skewed or tied."""
    return bool(counts.max() <= tuning.RANKS_SKEW * counts.mean()) and len(np.unique(counts)) == len(counts)


def counts_of(vocabulary: Vocabulary) -> Array:
    """The counts as they were given, in one plain array. Users may have set them for some keys or for none."""
    counts = np.ascontiguousarray(vocabulary.attributes.get("count", ()))
    return counts if counts.dtype.kind in "iuf" else counts.astype(np.float64)


def shares_of(vocabulary: Vocabulary) -> Array:
    """Each key's share of the corpus. Without real counts, it follows from the key's rank by Zipf's law."""
    counts = np.zeros(len(vocabulary))
    given = counts_of(vocabulary)[: len(counts)]
    if given.ndim != 1 or not (np.isfinite(given) & (given >= 0)).all():
        raise ValueError("wv.expandos['count'] must hold a count for each key, none of them negative")
    counts[: len(given)] = given
    if not counts.any():
        counts = 1 / (np.arange(len(counts)) + tuning.ZIPF_OFFSET)
    elif _are_ranks(counts[counts > 0]):
        counts = 1 / (counts.max() - counts + tuning.ZIPF_OFFSET)
    else:
        counts[counts == 0] = counts[counts > 0].min()  # A key that was added by hand is as rare as any.
    shares: Array = counts / (counts.sum() or 1)
    return shares
