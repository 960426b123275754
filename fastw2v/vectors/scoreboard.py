"""Several models on one evaluation set: their scores on the items that all of them know, with bootstrap intervals."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..support import tuning
from ..support.hints import Array
from .evaluation import Question, Words, answers_to, cosines_of
from .table import Table

TOTAL = "all"
type Statistic = Callable[[Array], Array]  # From rows of drawn units to scores, with a row for each model.


class Score(NamedTuple):
    """One model on one section. `gain` is its lead over the first model, and each interval is of 95%."""

    items: int
    coverage: float
    score: float
    low: float
    high: float
    gain: float
    gain_low: float
    gain_high: float


class Analogies:
    """Questions in sections. A model's result for one is 1 if it is right, 0 if it is wrong, and NaN if unknown."""

    measure = "accuracy"

    def __init__(self, sections: list[tuple[str, list[Question]]], method: str) -> None:
        self._questions, self._method = [one for _, questions in sections for one in questions], method
        names = np.array([name for name, questions in sections for _ in questions], object)
        self.sections = [(name, names == name) for name in dict.fromkeys(names.tolist())]
        numbers: dict[Question, int] = {}
        self._pairs = np.array([numbers.setdefault(one[2:], len(numbers)) for one in self._questions])

    def results(self, table: Table, words: Words) -> Array:
        answers = answers_to(table, self._questions, words, self._method)
        return np.array([answers[one] == one[3] if one in answers else np.nan for one in self._questions], float)

    def statistic(self, results: Array, used: Array) -> tuple[Statistic, int]:
        """Questions that end in the same two words stand or fall together, so they are drawn together."""
        groups = np.unique(self._pairs[used], return_inverse=True)[1]
        right, sizes = np.array([np.bincount(groups, row) for row in results[:, used]]), np.bincount(groups)
        return lambda drawn: right[:, drawn].sum(-1) / sizes[drawn].sum(-1), len(sizes)


class Pairs:
    """Rated pairs of words. A model's result for one is their cosine, or NaN if it lacks a word."""

    measure = "spearman"

    def __init__(self, rated: list[tuple[str, str, float]]) -> None:
        self._rated, self._ratings = rated, np.array([rating for _, _, rating in rated])
        self.sections: list[tuple[str, Array]] = []

    def results(self, table: Table, words: Words) -> Array:
        cosines, known = cosines_of(table, self._rated, words)
        return np.where(known, cosines, np.nan)

    def statistic(self, results: Array, used: Array) -> tuple[Statistic, int]:
        from scipy.stats import rankdata

        values = np.vstack([self._ratings, results])[:, used]

        def spearman(drawn: Array) -> Array:
            ranks = rankdata(values[:, drawn], axis=-1) - (drawn.shape[-1] + 1) / 2
            lengths = np.linalg.norm(ranks, axis=-1)
            with np.errstate(invalid="ignore"):  # Values that are all equal have no correlation.
                correlations: Array = (ranks[1:] * ranks[0]).sum(-1) / (lengths[1:] * lengths[0])
            return correlations

        return spearman, values.shape[1]


def _with_interval(scores: Array, resampled: Array) -> Array:
    """A row for each model with its score and the two ends. Resamples without a score are left out."""
    valid = [row[np.isfinite(row)] for row in resampled]
    return np.column_stack([scores, [np.percentile(row, (2.5, 97.5)) if len(row) else (np.nan,) * 2 for row in valid]])


def _bootstrap(statistic: Statistic, units: int, models: int) -> Array:
    """All models get the same draws. The interval of a gain is then far narrower than those of its two scores."""
    generator, scores = np.random.default_rng(0), statistic(np.arange(units)[None])[:, 0]
    step = max(1, tuning.RESAMPLED_CELLS // (units * models))
    sizes = [min(step, tuning.RESAMPLES - done) for done in range(0, tuning.RESAMPLES, step)]
    resampled = np.hstack([statistic(generator.integers(units, size=(size, units))) for size in sizes])
    resampled = resampled if units > 1 else resampled * np.nan  # One unit tells nothing of the spread.
    return np.hstack([_with_interval(scores, resampled), _with_interval(scores - scores[0], resampled - resampled[0])])


def scores_on(items: Analogies | Pairs, results: Array, sections: bool) -> Iterator[tuple[str, list[Score]]]:
    """Yield each section if wanted, and last the whole set, with a score for each row of `results`."""
    known = ~np.isnan(results)
    for name, chosen in [*(items.sections if sections else ()), (TOTAL, np.ones(known.shape[1], bool))]:
        used = chosen & known.all(0)
        count, figures = int(used.sum()), np.full((len(results), 6), np.nan)
        if count:
            figures = _bootstrap(*items.statistic(results, used), len(results))
        yield (
            name,
            [Score(count, share, *row) for share, row in zip(known[:, chosen].mean(1).tolist(), figures.tolist())],
        )
