"""Scores on analogy questions, and on word pairs that people rated for similarity."""

import logging
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from ..formats.evaluation_sets import read_analogies, read_pairs
from ..support import tuning
from ..support.files import name_of
from ..support.hints import Array, File
from ..support.rows import unit
from . import search
from .table import Table

logger = logging.getLogger(__name__)

type Question = tuple[str, ...]

METHODS = {"most_similar": "add", "3cosadd": "add", "most_similar_cosmul": "multiply", "3cosmul": "multiply"}


class Words(NamedTuple):
    """The keys that an evaluation may use, and how it compares them with the words of a file."""

    span: range
    case_insensitive: bool
    count_unknown: bool

    @property
    def fold(self) -> Callable[[str], str]:
        return str.upper if self.case_insensitive else str

    def rows(self, table: Table) -> dict[str, int]:
        """Where keys differ only in case, the first one stands for all."""
        keys = table.vocabulary.keys[: self.span.stop]
        return dict(zip(map(self.fold, map(str, reversed(keys))), range(len(keys))[::-1]))


def _solve(table: Table, triples: Array, span: range, method: str) -> Any:
    if not len(triples):
        return []
    matrix = table.matrix()
    if method == "multiply":
        return search.nearest_by_product(matrix[: span.stop], triples, tuning.ANALOGY_CANDIDATES).tolist()
    words, picks = np.unique(triples, return_inverse=True)
    a, b, c = picks.reshape(-1, 3).T
    terms = unit(matrix[words].astype(np.float32))
    queries = unit(terms[b] + terms[c] - terms[a])
    return search.nearest(table.rows, queries, tuning.ANALOGY_CANDIDATES, triples, span)[0].tolist()


def answers_to(table: Table, questions: Iterable[Question], words: Words, method: str) -> dict[Question, str | None]:
    """The vectors' answer to each question whose four words they know. The words must be folded already."""
    if method.lower() not in METHODS:
        raise ValueError(f"similarity_function must be '3CosAdd' or '3CosMul', not {method!r}")
    index, answers = words.rows(table), {}
    asked = list({one for one in questions if all(word in index for word in one)})
    triples = np.array([index[word] for one in asked for word in one[:3]], np.int64).reshape(-1, 3)
    for question, rows in zip(asked, _solve(table, triples, words.span, METHODS[method.lower()])):
        found = (words.fold(str(table.vocabulary.keys[row])) for row in rows if row >= 0)
        answers[question] = next((word for word in found if word not in question[:3]), None)
    return answers


def cosines_of(table: Table, rated: list[tuple[str, str, float]], words: Words) -> tuple[Array, Array]:
    """The cosine of each pair, and whether its words are known. An unknown pair has the cosine 0."""
    index = words.rows(table)
    rows = np.array([(index.get(words.fold(a), -1), index.get(words.fold(b), -1)) for a, b, _ in rated])
    known = (rows >= 0).all(1)
    vectors, cosines = unit(table.matrix()[rows[known]].astype(np.float64)), np.zeros(len(rated))
    cosines[known] = (vectors[:, 0] * vectors[:, 1]).sum(1)
    return cosines, known


def analogies(table: Table, file: File, encoding: str, words: Words, method: str) -> tuple[float, list[dict[str, Any]]]:
    sections = read_analogies(file, encoding, words.fold)
    answers = answers_to(table, (one for _, questions in sections for one in questions), words, method)
    report: list[dict[str, Any]] = []
    for name, questions in sections:
        counted = [one for one in questions if words.count_unknown or one in answers]
        right = [one for one in counted if answers.get(one) == one[3]]
        report.append({"section": name, "correct": right, "incorrect": [q for q in counted if answers.get(q) != q[3]]})
    total = {side: [one for section in report for one in section[side]] for side in ("correct", "incorrect")}
    score = len(total["correct"]) / max(len(total["correct"]) + len(total["incorrect"]), 1)
    logger.info("%s: %.1f%% of the analogies are right", name_of(file), 100 * score)
    return score, [*report, {"section": "Total accuracy", **total}]


def word_pairs(table: Table, file: File, encoding: str, words: Words, delimiter: str) -> tuple[Any, Any, float]:
    from scipy import stats

    rated = read_pairs(file, delimiter, encoding)
    cosines, known = cosines_of(table, rated, words)
    used = known | words.count_unknown
    if used.sum() < 2:
        raise ValueError(f"No valid similarity judgements in {name_of(file)}: its words are not in the vocabulary")
    both = np.array([score for _, _, score in rated])[used], cosines[used]
    return stats.pearsonr(*both), stats.spearmanr(*both), float(100 * np.mean(~known))
