"""Which words are dropped from the text, and which are drawn as noise."""

from functools import cached_property

import numpy as np

from .._native.kernel.tables import fill_alias_table
from ..support import tuning
from ..support.hints import Array


def keep_chances(counts: Array, sample: float, total: int | None = None) -> Array:
    """The chance that one occurrence of each word is trained. `total` counts all words, if these are only some."""
    if not sample:
        return np.ones(len(counts))
    threshold = sample * (counts.sum() if total is None else total) if sample < 1 else int(sample * (3 + 5**0.5) / 2)
    ratio = np.divide(threshold, counts, out=np.ones(len(counts)), where=counts > 0)
    chances: Array = np.minimum(np.sqrt(ratio) + ratio, 1)
    return chances


def noise_chances(counts: Array, exponent: float) -> Array:
    """In proportion to count ** exponent. A word that was never counted is never drawn, unless none was."""
    powers = np.maximum(counts, 1, dtype=np.float32) if counts.any() else np.ones(len(counts), np.float32)
    np.log(powers, out=powers)
    powers *= exponent
    if not counts.all() and counts.any():
        powers[counts == 0] = -np.inf
    powers -= powers.max()
    weights: Array = np.exp(powers, out=powers).astype(np.float64)
    weights /= weights.sum()
    return weights


def alias_table(chances: Array) -> Array:
    table = np.empty((len(chances), 2), np.uint32)
    fill_alias_table(chances * len(chances), table)
    return table


class Noise:
    """The distribution of noise words for some counts."""

    def __init__(self, counts: Array, exponent: float) -> None:
        self._counts, self._exponent = counts.copy(), exponent
        self.chances = noise_chances(counts, exponent)
        self.repeat_chance = float(np.einsum("i,i", self.chances, self.chances))

    def matches(self, counts: Array, exponent: float) -> bool:
        return self._exponent == exponent and np.array_equal(self._counts, counts)

    @cached_property
    def _alias(self) -> Array:
        return alias_table(self.chances)

    @cached_property
    def _totals(self) -> Array:
        return np.cumsum(self.chances)

    def table(self, draws: int, seed: int | list[int]) -> Array:
        """An alias table for a run with about this many draws. A short run gets a table of words drawn now."""
        if draws * tuning.POOL_FROM >= len(self.chances):
            return self._alias
        table = np.zeros((draws, 2), np.uint32)  # With a threshold of 0, each entry gives its alias.
        table[:, 1] = np.searchsorted(
            self._totals, np.random.default_rng(seed).random(draws) * self._totals[-1], "right"
        )
        return table
