"""Phrases as rules: which runs of words are joined, and with what score."""

from collections.abc import Callable, Collection, Generator, Iterable
from functools import cached_property
from typing import Any

import numpy as np

from .._native.text.joiner import Joiner
from .._native.text.lexicon import Lexicon
from ..corpus.encoded import Piece, ids_in, lexicon_of
from ..support import limits
from ..support.threads import ordered_map

# A reading is the words that join to a phrase. new_york + city may score well when new + york_city does not.
Reading = tuple[str, ...]
Scores = dict[Reading, float]


def best_scores(scores: Scores, delimiter: str) -> dict[str, float]:
    """Each phrase's text with the score of its best reading, highest first."""
    best: dict[str, float] = {}
    for words, score in sorted(scores.items(), key=lambda item: (-item[1], item[0])):
        best.setdefault(delimiter.join(words), score)
    return best


def readings_between(first: str, last: str, phrase: str, delimiter: str, connectors: Collection[str]) -> list[Reading]:
    """Each way to read a phrase as its `first` word, any connectors, and its `last` word."""
    gap = phrase[len(first) : len(phrase) - len(last)]
    if first in connectors or last in connectors or not gap.startswith(delimiter):
        return []
    if gap == delimiter:
        return [(first, last)]
    # A connector may hold the delimiter, so keep every run of words that reaches each place in the gap.
    runs: dict[int, list[Reading]] = {len(delimiter): [(first,)]}
    for start in range(len(delimiter), len(gap)):
        for stop in range(start, len(gap) + 1) if start in runs else ():
            if gap.startswith(delimiter, stop) and (word := gap[start:stop]) in connectors:
                longer = [(*run, word) for run in runs[start][: limits.MOST_CONNECTOR_RUNS]]
                runs.setdefault(stop + len(delimiter), []).extend(longer)
    return [(*run, last) for run in runs.get(len(gap), ())]


class Rules:
    """A fixed set of phrases, indexed for joining. Rule r has the text `names[r]` and the score `scores[r]`.

    Parameters
    ----------
    scores : dict of tuple of str to float
        The words of each rule, and its score.
    delimiter : str
        What joins the words.
    connectors : iterable of str
        The connector words, which are saved with the rules.
    """

    def __init__(self, scores: Scores, delimiter: str, connectors: Iterable[str]) -> None:
        self.by_words, self.delimiter, self.connectors = scores, delimiter, sorted(connectors)
        self.names = [delimiter.join(words) for words in scores]
        self.scores = list(scores.values())
        self.joiner = Joiner(scores)

    @cached_property
    def _words(self) -> Lexicon:
        return lexicon_of(list(self.joiner.index))[0]

    @cached_property
    def _encoded_names(self) -> Piece:
        return lexicon_of(self.names)

    def matcher(self) -> Callable[[Piece], Piece]:
        """Return a function that takes a corpus's pieces in order, and replaces rule r by the id len(lexicon) + r."""
        unfinished: list[Any] = []  # These words ended the last piece, and may start a phrase.

        def match(piece: Piece) -> Piece:
            lexicon, ids = piece
            if unfinished:
                ids = np.concatenate([ids_in(lexicon, unfinished, add=True), ids])
            joined, covered = self.joiner.join_ids(ids, self._words.translate(lexicon, False))
            unfinished[:] = lexicon.keys(ids[covered:].astype(np.int64))
            return lexicon, joined

        return match

    def joined(self, pieces: Iterable[Piece]) -> Generator[Piece]:
        """Yield the `pieces` of a corpus with their phrases joined."""
        match = self.matcher()
        names, name_ids = self._encoded_names

        def join(piece: Piece) -> Piece:
            lexicon, ids = match(piece)
            places = np.flatnonzero(ids >= len(lexicon))
            used, used_ids = names.renumbered(name_ids[ids[places] - len(lexicon)])
            ids[places] = lexicon.translate(used, True)[used_ids]
            return lexicon.renumbered(ids)

        return ordered_map(join, pieces, 1, aside=True)

    def settings(self) -> dict[str, Any]:
        """Return the rules as plain values that JSON can store."""
        rules = [[*words, score] for words, score in self.by_words.items()]
        return {"delimiter": self.delimiter, "connector_words": self.connectors, "rules": rules}

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> Rules:
        """Return the rules that gave these `settings`."""
        scores = {tuple(rule[:-1]): float(rule[-1]) for rule in settings["rules"] if len(rule) > 2}
        return cls(scores, settings["delimiter"], settings["connector_words"])
