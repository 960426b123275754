"""Phrases without the counts behind them."""

import math
from collections.abc import Iterable, Mapping, MutableMapping
from itertools import combinations_with_replacement
from typing import Any, Self

from ..formats import native
from ..support import tuning
from .joining import Joining
from .rules import Reading, Rules, Scores, best_scores, readings_between


class _WatchedDict(dict[str, float]):
    """Checks and counts the phrases that users write into it. A deletion shows in its length."""

    delimiter, writes, longest = "", 0, 0
    # Unlike dict's own, these two go through __setitem__.
    update, setdefault = MutableMapping.update, MutableMapping.setdefault

    def __setitem__(self, phrase: str, score: float) -> None:
        if not isinstance(phrase, str) or self.delimiter not in phrase or math.isnan(score):
            raise ValueError(f"expected words joined by {self.delimiter!r} and a score, not {phrase!r}: {score!r}")
        super().__setitem__(phrase, float(score))
        self.writes, self.longest = self.writes + 1, max(self.longest, len(phrase))

    def __ior__(self, other: Any) -> Self:  # type: ignore[override, misc]
        self.update(other)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class FrozenPhrases(Joining):
    """The phrases of a `Phrases` without its counts. They are joined in the same way, and may be edited.

    Parameters
    ----------
    phrases_model : Phrases or FrozenPhrases
        The model to take the phrases from. Later changes to it have no effect here.

    Attributes
    ----------
    connector_words : frozenset of str
        The words that may stand inside a phrase.
    min_count : int
        The setting with which the phrases were learnt.
    """

    __slots__ = ("_learnt", "_learnt_best", "_phrasegrams", "_threshold", "_under_threshold")
    KIND = "FrozenPhrases"

    def __init__(self, phrases_model: Any) -> None:
        self._take_rules(phrases_model.current_rules(), phrases_model.threshold, phrases_model.min_count)

    def _take_rules(self, rules: Rules, threshold: float, min_count: int) -> None:
        self._delimiter, self.connector_words = rules.delimiter, frozenset(rules.connectors)
        self._threshold, self.min_count = threshold, min_count
        # While a phrase keeps the score that it was learnt with, only its learnt readings are joined.
        self._learnt, self._learnt_best = rules.by_words, best_scores(rules.by_words, self.delimiter)
        self._under_threshold: dict[str, float] = {}
        self._phrasegrams = _WatchedDict(self._learnt_best)  # These need no checks.
        self._phrasegrams.delimiter = self.delimiter
        self._phrasegrams.longest = max(map(len, self._learnt_best), default=0)
        self._cached_version, self._cached_rules, self._lookups_left = self._version(), rules, 0

    @property
    def phrasegrams(self) -> dict[str, float]:
        """Each phrase with its score. Every phrase in it is joined, so edit or replace it to change what is.

        A phrase without the delimiter, or with a score of NaN, raises ValueError.
        """
        return self._phrasegrams

    @phrasegrams.setter
    def phrasegrams(self, scores: Mapping[str, float]) -> None:
        if scores is not self._phrasegrams:  # `|=` assigns the same dict again.
            checked = _WatchedDict()
            checked.delimiter = self.delimiter
            checked.update(scores)
            self._phrasegrams, self._cached_version = checked, None

    @property
    def threshold(self) -> float:
        """Setting this takes the phrases that score no more out of `phrasegrams`, until it is set lower again."""
        return self._threshold

    @threshold.setter
    def threshold(self, threshold: float) -> None:
        scores, self._threshold = self._under_threshold | self.phrasegrams, threshold
        self.phrasegrams = {phrase: score for phrase, score in scores.items() if score > threshold}
        self._under_threshold = {phrase: score for phrase, score in scores.items() if score <= threshold}

    def _version(self) -> Any:
        return self._phrasegrams.writes, len(self._phrasegrams), frozenset(self.connector_words)

    def _full_cost(self) -> int:
        return len(self._phrasegrams) // tuning.PHRASES_PER_LOOKUP

    def _readings(self, phrase: str) -> list[Reading]:
        """Each way to read a phrase's text as a word, any connectors and a word, as gensim does."""
        size = len(self.delimiter)
        cuts = [at for at in range(not size, len(phrase)) if phrase.startswith(self.delimiter, at)]
        ends = ((phrase[:left], phrase[right + size :]) for left, right in combinations_with_replacement(cuts, 2))
        return [
            words for pair in ends for words in readings_between(*pair, phrase, self.delimiter, self.connector_words)
        ]

    def _listed_runs(self, sentence: list[str]) -> Iterable[Reading]:
        """The runs of words that spell a listed phrase."""
        for start, text in enumerate(sentence):
            for last in range(start + 1, len(sentence)):
                text += self.delimiter + sentence[last]
                if len(text) > self._phrasegrams.longest:
                    break
                if text in self._phrasegrams:
                    yield tuple(sentence[start : last + 1])

    def _scores(self, sentences: Iterable[list[str]] | None) -> Scores:
        listed, learnt, join = self.phrasegrams, self._learnt, self.delimiter.join
        if sentences is not None:
            runs = {run for sentence in sentences for run in self._listed_runs(sentence)}
            listed = {join(run): listed[join(run)] for run in runs}
            learnt = {run: learnt[run] for run in runs if run in learnt}
        edited = {phrase: score for phrase, score in listed.items() if score != self._learnt_best.get(phrase)}
        scores = {
            words: score
            for words, score in learnt.items()
            if (phrase := join(words)) in listed and phrase not in edited
            # A weaker reading must pass a raised threshold by itself.
            if score > self.threshold or score == listed[phrase]
        }
        for phrase, score in edited.items():
            single_words = tuple(phrase.split(self.delimiter) if self.delimiter else phrase)
            scores |= {words: score for words in (*self._readings(phrase), single_words) if len(words) > 1}
        return scores

    def to_contents(self) -> native.Contents:
        """Describe everything that saving keeps.

        Returns
        -------
        Contents
            The settings and the words and score of each phrase.
        """
        meta = self.current_rules().settings() | {"threshold": self.threshold, "min_count": self.min_count}
        sections = {"rules": meta.pop("rules")}
        if self._under_threshold:
            sections["under_threshold"] = list(self._under_threshold.items())
        return native.Contents(self.KIND, meta, sections)

    @classmethod
    def from_contents(cls, contents: native.Contents, **options: Any) -> Self:
        """Rebuild the phrases that `to_contents` described, or that gensim saved.

        Parameters
        ----------
        contents : Contents
            What a file holds.
        **options
            None is used.

        Returns
        -------
        FrozenPhrases

        Raises
        ------
        ValueError
            If the contents are of another kind of model.
        """
        contents.require(cls.KIND)
        self, meta, sections = cls.__new__(cls), contents.meta, contents.sections
        self._delimiter, self.connector_words = meta["delimiter"], frozenset(meta["connector_words"])
        scores, join = {tuple(words): float(score) for *words, score in sections["rules"]}, self.delimiter.join
        # Files of format 1 may hold a connector such as of_the in its parts, so read those rules again.
        for words, score in [item for item in scores.items() if not self.connector_words.issuperset(item[0][1:-1])]:
            for again in readings_between(words[0], words[-1], join(words), self.delimiter, self.connector_words):
                scores.setdefault(again, score)
        listed, known = sections.get("phrasegrams"), set(map(join, scores))
        for phrase, score in (listed or {}).items():
            if phrase not in known:  # gensim keeps only a phrase's text.
                scores |= dict.fromkeys(self._readings(phrase), score)
        self._take_rules(Rules(scores, self.delimiter, self.connector_words), meta["threshold"], meta["min_count"])
        self._under_threshold = dict(sections.get("under_threshold", ()))
        if listed is not None:
            self.phrasegrams = {phrase: score for phrase, score in listed.items() if self.delimiter in phrase}
            self.threshold = meta["threshold"]  # gensim may list phrases that it does not join.
        return self

    def __repr__(self) -> str:
        return f"FrozenPhrases<{len(self.phrasegrams)} phrases, min_count={self.min_count}, threshold={self.threshold}>"
