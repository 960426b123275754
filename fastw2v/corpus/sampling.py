"""Which words are dropped from the text, and which are drawn as noise."""

import numpy as np

from .._native.kernel.tables import fill_alias_table
from ..support.hints import Array


def keep_chances(counts: Array, sample: float) -> Array:
    """The chance that one occurrence of each word is trained."""
    if not sample:
        return np.ones(len(counts))
    threshold = sample * counts.sum() if sample < 1 else int(sample * (3 + np.sqrt(5)) / 2)
    ratio = np.divide(threshold, counts, out=np.ones(len(counts)), where=counts > 0)
    chances: Array = np.minimum(np.sqrt(ratio) + ratio, 1)
    return chances


def noise_chances(counts: Array, exponent: float) -> Array:
    """In proportion to count ** exponent. A word that was never counted is never drawn, unless none was."""
    seen = counts > 0 if counts.any() else np.ones(len(counts), bool)
    powers = exponent * np.log(np.maximum(counts, 1))
    weights: Array = np.exp(np.where(seen, powers - powers[seen].max(), -np.inf))
    weights /= weights.sum()
    return weights


def alias_table(chances: Array) -> Array:
    table = np.empty((len(chances), 2), np.uint32)
    fill_alias_table(chances * len(chances), table)
    return table


class Tables:
    """What training derives from the counts."""

    def __init__(self, counts: Array, sample: float, exponent: float) -> None:
        self.counts, self.sample, self.exponent = counts.copy(), sample, exponent
        self.keep = keep_chances(counts, sample)
        self.noise_chances = noise = noise_chances(counts, exponent)
        self.noise = alias_table(noise)
        self.shares = noise_chances(counts, 1) * self.keep  # each word's part of all tokens, once subsampled
        text = self.shares / self.shares.sum()
        self.repeat_chance = max(float(np.square(text).sum()), float(np.square(noise).sum()))

    def fit(self, counts: Array, sample: float, exponent: float) -> bool:
        return (self.sample, self.exponent) == (sample, exponent) and np.array_equal(self.counts, counts)
