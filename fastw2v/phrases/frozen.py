"""Phrases without the counts behind them."""

from collections.abc import Iterator
from typing import Any, Self

from ..formats import native
from ..formats.saved import load_saved
from ..support.hints import Source
from .joining import Joining, Rules, Scores


class _WatchedDict(dict[str, float]):
    """Counts its changes, since users add and delete phrases by hand."""

    changes = 0


def _watch(name: str) -> None:
    def method(self: _WatchedDict, *args: Any, **named: Any) -> Any:
        self.changes += 1
        return getattr(dict, name)(self, *args, **named)

    setattr(_WatchedDict, name, method)


for _name in ("__setitem__", "__delitem__", "__ior__", "clear", "pop", "popitem", "setdefault", "update"):
    _watch(_name)


def best_scores(scores: Scores, delimiter: str) -> dict[str, float]:
    """Each phrase's text with the score of its best reading, highest first."""
    best: dict[str, float] = {}
    for words, score in sorted(scores.items(), key=lambda item: (-item[1], item[0])):
        best.setdefault(delimiter.join(words), score)
    return best


class FrozenPhrases(Joining):
    """The phrases of a `Phrases`, which it joins in the same way. `phrasegrams` may be edited."""

    def __init__(self, phrases_model: Any) -> None:
        rules = phrases_model._rules()
        self._start(rules, phrases_model.threshold, phrases_model.min_count)

    def _start(self, rules: Rules, threshold: float, min_count: int) -> None:
        self.delimiter, self.connector_words = rules.delimiter, frozenset(rules.connectors)
        self.threshold, self.min_count = threshold, min_count
        # new_york + city may be a phrase when new + york_city is not, so the words are kept beside the text.
        self._learnt = rules.by_words
        self.phrasegrams = best_scores(rules.by_words, self.delimiter)
        self._cache: tuple[Any, Rules] | None = (self._version(), rules)

    @property
    def phrasegrams(self) -> dict[str, float]:
        return self._phrasegrams

    @phrasegrams.setter
    def phrasegrams(self, scores: dict[str, float]) -> None:
        self._phrasegrams, self._cache = _WatchedDict(scores), None

    def _version(self) -> Any:
        return self._phrasegrams.changes, self.threshold, self.connector_words, self.delimiter

    def _readings(self, phrase: str) -> Iterator[tuple[str, ...]]:
        parts, join = phrase.split(self.delimiter) if self.delimiter else list(phrase), self.delimiter.join
        for first in range(1, len(parts)):
            for last in range(first, len(parts)):
                yield join(parts[:first]), *parts[first:last], join(parts[last:])
                if parts[last] not in self.connector_words:
                    break

    def _rules(self) -> Rules:
        if self._cache is None or self._cache[0] != self._version():
            now, learnt = self.phrasegrams, best_scores(self._learnt, self.delimiter)
            edited = {phrase for phrase in now.keys() | learnt.keys() if now.get(phrase) != learnt.get(phrase)}
            scores = {words: score for words, score in self._learnt.items() if self.delimiter.join(words) not in edited}
            scores |= {words: now[phrase] for phrase in edited & now.keys() for words in self._readings(phrase)}
            scores = {words: score for words, score in scores.items() if score > self.threshold}
            self._cache = self._version(), Rules(scores, self.delimiter, self.connector_words)
        return self._cache[1]

    def save(self, fname_or_handle: Source) -> None:
        meta = self._rules().settings() | {"threshold": self.threshold, "min_count": self.min_count}
        sections = {"rules": meta.pop("rules")}
        native.save(fname_or_handle, native.Contents("FrozenPhrases", meta, sections))

    @classmethod
    def load(cls, fname: Source) -> Self:
        """Open what fastw2v or gensim 4 saved. No code from the file is run."""
        return load_saved(fname, cls._from_contents)

    @classmethod
    def _from_contents(cls, contents: native.Contents) -> Self:
        contents.require("FrozenPhrases")
        self, meta = cls.__new__(cls), contents.meta
        self._start(Rules.from_settings(meta | contents.sections), meta["threshold"], meta["min_count"])
        if "phrasegrams" in contents.sections:
            self.phrasegrams = contents.sections["phrasegrams"]
        return self

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_cache": None}

    def __repr__(self) -> str:
        return f"FrozenPhrases<{len(self.phrasegrams)} phrases, min_count={self.min_count}, threshold={self.threshold}>"
