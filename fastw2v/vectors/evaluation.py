"""Scores on analogy questions and on word pairs rated for similarity."""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np

from ..formats.evaluation_sets import read_analogies, read_pairs
from ..support import tuning
from ..support.files import name_of
from ..support.hints import Source
from ..support.rows import unit
from . import search
from .comparisons import Comparisons

logger = logging.getLogger(__name__)

METHODS = {"most_similar": "add", "3cosadd": "add", "most_similar_cosmul": "multiply", "3cosmul": "multiply"}


class Evaluation(Comparisons):
    def _folded_rows(self, count: int | None, fold: Callable[[str], str]) -> dict[str, int]:
        """Where keys differ only in case, the first one stands for all."""
        keys = self.index_to_key[:count]
        return dict(zip(map(fold, map(str, reversed(keys))), range(len(keys))[::-1]))

    def evaluate_word_analogies(
        self,
        analogies: Source,
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
        *,
        encoding: str = "utf-8",
    ) -> tuple[float, list[dict[str, Any]]]:
        """The share of `a b c d` lines for which d is found, and the right and wrong ones of each section.

        `similarity_function` is "3CosAdd" or "3CosMul", or the name of the method that computes it.
        Questions with a word outside the first `restrict_vocab` keys are skipped, or wrong with `dummy4unknown`.
        """
        if similarity_function.lower() not in METHODS:
            raise ValueError(f"similarity_function must be '3CosAdd' or '3CosMul', not {similarity_function!r}")
        fold: Callable[[str], str] = str.upper if case_insensitive else str
        sections = read_analogies(analogies, encoding, fold)
        index = self._folded_rows(restrict_vocab or None, fold)
        asked = list({one for _, questions in sections for one in questions if all(word in index for word in one)})
        triples = np.array([index[word] for one in asked for word in one[:3]], np.int64).reshape(-1, 3)
        answers = {}
        for question, rows in zip(asked, self._solve(triples, restrict_vocab, METHODS[similarity_function.lower()])):
            words = (fold(str(self.index_to_key[row])) for row in rows if row >= 0)
            answers[question] = next((word for word in words if word not in question[:3]), None)
        report: list[dict[str, Any]] = []
        for name, questions in sections:
            counted = [one for one in questions if dummy4unknown or one in answers]
            right = [one for one in counted if answers.get(one) == one[3]]
            report.append(
                {"section": name, "correct": right, "incorrect": [q for q in counted if answers.get(q) != q[3]]}
            )
        total = {side: [one for section in report for one in section[side]] for side in ("correct", "incorrect")}
        score = len(total["correct"]) / max(len(total["correct"]) + len(total["incorrect"]), 1)
        logger.info("%s: %.1f%% of the analogies are right", name_of(analogies), 100 * score)
        return score, [*report, {"section": "Total accuracy", **total}]

    def _solve(self, triples: Any, restrict_vocab: int | None, method: str) -> Any:
        if not len(triples):
            return []
        matrix, span = self._matrix(), self._span(0, None, restrict_vocab)
        if method == "multiply":
            return search.nearest_by_product(matrix[: span.stop], triples, tuning.ANALOGY_CANDIDATES).tolist()
        words, picks = np.unique(triples, return_inverse=True)
        a, b, c = picks.reshape(-1, 3).T
        terms = unit(matrix[words].astype(np.float32))
        return search.nearest(
            self._rows, unit(terms[b] + terms[c] - terms[a]), tuning.ANALOGY_CANDIDATES, triples, span
        )[0].tolist()

    def evaluate_word_pairs(
        self,
        pairs: Source,
        delimiter: str = "\t",
        encoding: str = "utf8",
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Any, Any, float]:
        """Pearson's and Spearman's correlation of cosines with the ratings, and the percentage of unknown pairs."""
        from scipy import stats

        fold: Callable[[str], str] = str.upper if case_insensitive else str
        index = self._folded_rows(restrict_vocab or None, fold)
        rated = read_pairs(pairs, delimiter, encoding)
        rows = np.array([(index.get(fold(a), -1), index.get(fold(b), -1)) for a, b, _ in rated])
        known = (rows >= 0).all(1)
        used = known | dummy4unknown
        if used.sum() < 2:
            raise ValueError(f"No valid similarity judgements in {name_of(pairs)}: its words are not in the vocabulary")
        vectors, cosines = unit(self._matrix()[rows[known]].astype(np.float64)), np.zeros(len(rated))
        cosines[known] = (vectors[:, 0] * vectors[:, 1]).sum(1)
        both = np.array([score for _, _, score in rated])[used], cosines[used]
        return stats.pearsonr(*both), stats.spearmanr(*both), float(100 * np.mean(~known))
