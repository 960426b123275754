"""The next items for histories, and how often those are right."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..corpus.encoded import EncodedCorpus
from ..support import tuning
from ..support.checks import check_number
from ..support.errors import refuse_diverged
from ..support.hints import Array
from ..support.rows import Rows, row_blocks
from ..support.sums import row_sums
from ..support.threads import standing_workers
from ..vectors.filters import Filters
from ..vectors.row_sets import RowLists
from ..vectors.search import no_answers
from ..vectors.table import Table
from .outputs import Outputs
from .settings import Settings


class Scores(NamedTuple):
    """How good some lists of recommendations are. Each score is from 0 to 1."""

    hit_rate: float  # The share of the lists that hold the held-out item.
    ndcg: float  # The mean of 1 / log2(1 + that item's place, counted from 1), with 0 for a miss.
    coverage: float  # The share of the model's items that are in any list.


@dataclass(frozen=True)
class NextItemScores:
    """What `Word2Vec.evaluate_next_item` found. It prints as a table.

    Attributes
    ----------
    hit_rate, ndcg, coverage : float
        The model's scores, each from 0 to 1. The hit rate is the share of lists that hold the held-out item. NDCG
        weighs a hit at place p by 1 / log2(p + 1). Coverage is the share of the model's items that are in any list.
    bestsellers : Scores
        The same three scores for lists of the most frequent items.
    topn : int
        The length of each list.
    sequences : int
        How many sequences were scored.
    unknown, repeated : float
        The shares of held-out items that the model does not know, and that are in their own history too.
    """

    hit_rate: float
    ndcg: float
    coverage: float
    bestsellers: Scores
    topn: int
    sequences: int
    unknown: float
    repeated: float

    def __str__(self) -> str:
        rows = {"model": (self.hit_rate, self.ndcg, self.coverage), "bestsellers": self.bestsellers}
        return "\n".join(
            [
                f"{f'top {self.topn}':<12}{'hit rate':>10}{'NDCG':>10}{'coverage':>10}",
                *(f"{name:<12}" + "".join(f"{value:10.4f}" for value in values) for name, values in rows.items()),
                f"{self.sequences:,} held-out items: {self.unknown:.1%} unknown, {self.repeated:.1%} repeated",
            ]
        )


@dataclass(frozen=True)
class Histories:
    """History h is rows[starts[h]:starts[h + 1]], oldest first."""

    starts: Array
    rows: Array

    def __len__(self) -> int:
        return len(self.starts) - 1

    def owners(self) -> Array:
        """The history of each row."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    def part(self, start: int, stop: int) -> Histories:
        starts = self.starts[start : stop + 1]
        return Histories(starts - starts[0], self.rows[starts[0] : starts[-1]])


class Recommender:
    """Scores each item by the dot product of its output row with a weighted mean of a history's input rows."""

    def __init__(self, table: Table, outputs: Outputs, settings: Settings, decay: float | None, exclude_seen: bool):
        if outputs.words is None or not settings.has_word_outputs:
            raise RuntimeError(
                "recommending needs an output row for each item: train with negative above 0, or softmax"
            )
        settings.require_word_contexts()
        refuse_diverged(table.diverged)
        if decay is None:  # A model with whole sentences as its window was trained on items in no order.
            decay = 1 if settings.window is None else tuning.HISTORY_DECAY
        self._table, self._outputs, self._exclude_seen = table, outputs.words, exclude_seen
        # These are the vectors of items with features but no row. Their numbers follow the rows.
        self._unseen = table.vectors([])
        self._decay = check_number("decay", decay, 0, 1, False)

    @cached_property
    def _shares(self) -> Rows:
        """Each item's share of the corpus as a matrix of one column, so that bestsellers are searched like any rows."""
        counts = self._table.vocabulary.counts
        return Rows(np.divide(counts, max(counts.sum(), 1), dtype=np.float32)[:, None])

    def _queries(self, histories: Histories, owners: Array) -> Array:
        weights = self._decay ** (histories.starts[1:][owners] - 1.0 - np.arange(len(owners)))
        weights /= np.bincount(owners, weights)[owners]
        weights[weights < 1e-20] = 0  # Subnormal numbers would slow the sums down.
        # Only the rows in use are read, since a matrix of another type would be converted whole.
        used, places = np.unique(histories.rows, return_inverse=True)
        matrix, count = self._table.matrix(), len(self._table.vocabulary)
        matrix = np.vstack([matrix[used[used < count]], self._unseen[used[used >= count] - count]])
        return row_sums(matrix, histories.starts, places, weights.astype(np.float32), workers=standing_workers())

    def _by_model(self, queries: Array, topn: int, seen: RowLists, filters: Filters) -> tuple[Array, Array]:
        matrix = self._outputs.values
        rows, scores = filters.nearest(self._outputs, queries, topn, seen, range(len(matrix)), True)
        # An item that was never trained has an output row of zeros. Its score of 0 would beat most real scores.
        if not matrix[np.unique(rows[scores == 0])].any(1).all():
            untrained = np.flatnonzero(np.concatenate([~matrix[block].any(1) for block in row_blocks(matrix)]))
            if len(untrained) == len(matrix):
                raise RuntimeError("the output weights are untrained: item vectors alone cannot recommend")
            filters = filters.without(untrained, len(matrix))
            return filters.nearest(self._outputs, queries, topn, seen, range(len(matrix)), True)
        return rows, scores

    def _by_sales(self, count: int, topn: int, seen: RowLists, filters: Filters) -> tuple[Array, Array]:
        ones, span = np.ones((count, 1), np.float32), range(len(self._shares.values))
        return filters.nearest(self._shares, ones, topn, seen, span, True)

    def _answer(self, histories: Histories, topn: int, filters: Filters, bestsellers: bool) -> tuple[Array, Array]:
        rows, scores = no_answers(len(histories), min(topn, len(self._table.vocabulary)))
        for start in range(0, len(histories), tuning.BATCH_HISTORIES):
            part = histories.part(start, start + tuning.BATCH_HISTORIES)
            owners, kept = part.owners(), slice(None if self._exclude_seen else 0)
            seen = RowLists.of_pairs(owners[kept], part.rows[kept], len(part))
            is_cold = bestsellers | (np.diff(part.starts) == 0)
            for cold in np.unique(is_cold).tolist():
                chosen = np.flatnonzero(is_cold == cold)
                scope = rows.shape[1], seen.take(chosen), filters.take(start + chosen)
                found, values = (
                    self._by_sales(len(chosen), *scope)
                    if cold
                    else self._by_model(self._queries(part, owners)[chosen], *scope)
                )
                rows[start + chosen, : found.shape[1]], scores[start + chosen, : found.shape[1]] = found, values
        return rows, scores

    def recommend(self, corpus: EncodedCorpus, topn: int, include: Any, exclude: Any) -> tuple[Array, Array]:
        """`Word2Vec.recommend` for encoded histories."""
        vocabulary, topn = self._table.vocabulary, check_number("topn", topn, 0, 2**63, True)
        rows, self._unseen = self._table.with_unseen(corpus.lexicon, vocabulary.find(corpus.lexicon))
        histories = Histories(*corpus.known_words(np.flatnonzero(rows >= 0), rows[rows >= 0]))
        return self._answer(histories, topn, Filters.of(vocabulary, include, exclude, len(histories)), False)

    def _refuse_leak(self, corpus: EncodedCorpus, rows: Array, trained_on: str | None) -> None:
        """The fingerprint finds the corpus of the latest run. The counts find the same sequences in any order."""
        counts = np.zeros(len(self._table.vocabulary), np.int64)
        counts[rows[rows >= 0]] = corpus.counts[rows >= 0]
        if corpus.fingerprint == trained_on or np.array_equal(counts, self._table.vocabulary.counts):
            raise ValueError(
                "the model has seen these sequences whole, so its scores on their last items would be far too good. "
                "Train it on WithoutLast(sequences), or with --hold-out-last, or evaluate it on later sequences"
            )

    def _scores(self, histories: Histories, targets: Array, topn: int, bestsellers: bool) -> Scores:
        rows, _ = self._answer(histories, topn, Filters(), bestsellers)
        places = np.nonzero((rows == targets[:, None]) & (rows >= 0))[1]
        ndcg = float((1 / np.log2(places + 2)).sum()) / len(targets)
        return Scores(len(places) / len(targets), ndcg, len(np.unique(rows[rows >= 0])) / len(self._table.vocabulary))

    def evaluate(self, corpus: EncodedCorpus, topn: int, trained_on: str | None) -> NextItemScores:
        """`Word2Vec.evaluate_next_item` for encoded sequences. `trained_on` is the latest corpus's fingerprint."""
        topn, rows = check_number("topn", topn, 1, 2**63, True), self._table.vocabulary.find(corpus.lexicon)
        # Unknown items stay for now. Otherwise a known item would be held out in the place of an unknown last one.
        whole = Histories(*corpus.known_words(np.arange(len(rows)), np.arange(len(rows))))
        is_scored = np.diff(whole.starts) > 1
        if not is_scored.any():
            raise ValueError("no sequence has two items, so there is no next item to predict")
        self._refuse_leak(corpus, rows, trained_on)
        owners, lasts = whole.owners(), whole.starts[1:][is_scored] - 1
        earlier = is_scored[owners]
        earlier[lasts] = False
        owners, ids = (np.cumsum(is_scored) - 1)[owners[earlier]], whole.rows[earlier]
        repeated = len(np.unique(owners[ids == whole.rows[lasts][owners]])) / len(lasts)
        targets, (rows, self._unseen) = rows[whole.rows[lasts]], self._table.with_unseen(corpus.lexicon, rows)
        known = rows[ids] >= 0
        histories = Histories(np.searchsorted(owners[known], np.arange(len(lasts) + 1)), rows[ids[known]])
        model, bestsellers = (self._scores(histories, targets, topn, each) for each in (False, True))
        return NextItemScores(*model, bestsellers, topn, len(lasts), float(np.mean(targets < 0)), repeated)
