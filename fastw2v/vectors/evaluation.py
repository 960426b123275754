"""Scores on analogy questions and on word pairs rated for similarity."""

import logging
import math
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..corpus.blocks import text_blocks, undecodable
from ..errors import FormatError
from ..files import Reader, name_of
from ..hints import Source
from ..rows import unit
from . import search
from .comparisons import Comparisons

logger = logging.getLogger(__name__)

CANDIDATES = 5  # other spellings of a question's own words may come before the answer
METHODS = {"most_similar": "add", "3cosadd": "add", "most_similar_cosmul": "multiply", "3cosmul": "multiply"}


def read_lines(source: Source, encoding: str) -> Iterator[tuple[int, str]]:
    """The numbered lines that are neither blank nor comments."""
    with Reader(source) as reader:
        data = b"".join(text_blocks(reader, encoding))
    try:
        lines = [line.decode("utf-8-sig").strip() for line in data.splitlines()]
    except UnicodeDecodeError:
        raise undecodable(reader.name, encoding, 0, data) from None
    return ((number, line) for number, line in enumerate(lines, 1) if line and not line.startswith("#"))


def _report_skipped(source: Source, numbers: list[int], expected: str, any_read: bool) -> None:
    if not any_read:
        raise FormatError(f"{name_of(source)}: no line holds {expected}")
    if numbers:
        where = f"{name_of(source)}, line {numbers[0]}"
        warnings.warn(f"{where}: expected {expected}. Lines skipped: {len(numbers)}", stacklevel=4)


def read_analogies(source: Source, encoding: str, fold: Callable[[str], str]) -> list[tuple[str, list[Any]]]:
    sections: list[tuple[str, list[Any]]] = []
    skipped = []
    for number, line in read_lines(source, encoding):
        if line.startswith(": "):
            sections.append((line[2:].strip(), []))
        elif not sections:
            raise FormatError(f"{name_of(source)}, line {number}: a ': section name' line must come first")
        elif len(words := fold(line).split()) == 4:
            sections[-1][1].append(tuple(words))
        else:
            skipped.append(number)
    _report_skipped(source, skipped, "four words", any(questions for _, questions in sections))
    return sections


def read_pairs(source: Source, delimiter: str, encoding: str) -> list[tuple[str, str, float]]:
    pairs, skipped = [], []
    for place, (number, line) in enumerate(read_lines(source, encoding)):
        try:
            a, b, score = (field.strip() for field in line.split(delimiter))
            if not (a and b and math.isfinite(float(score))):
                raise ValueError(score)
            pairs.append((a, b, float(score)))
        except ValueError:
            if place or line[-1].isdigit():  # the first line may name the columns
                skipped.append(number)
    _report_skipped(source, skipped, f"two words and a score, with {delimiter!r} between them", bool(pairs))
    return pairs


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
            return search.nearest_by_product(matrix[: span.stop], triples, CANDIDATES).tolist()
        words, picks = np.unique(triples, return_inverse=True)
        a, b, c = picks.reshape(-1, 3).T
        terms = unit(matrix[words].astype(np.float32))
        return search.nearest(self._rows, unit(terms[b] + terms[c] - terms[a]), CANDIDATES, triples, span)[0].tolist()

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
