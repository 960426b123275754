"""Applying phrases to a sentence or to a corpus."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np

from .._native.text.joiner import Joiner
from .._native.text.lexicon import Lexicon
from ..corpus.encoded import EncodedCorpus, Piece, ids_in, lexicon_of
from ..corpus.sources import is_one_shot, pieces_of, preprocessing_of
from ..corpus.text import NativeCorpus
from ..support.machine import usable_cpus
from ..support.progress import Progress
from ..support.threads import ordered_map

# The words of each phrase, and its score.
Scores = dict[tuple[str, ...], float]


class Rules:
    def __init__(self, scores: Scores, delimiter: str, connectors: Iterable[str]) -> None:
        self.by_words, self.delimiter, self.connectors = scores, delimiter, sorted(connectors)
        self.names = [delimiter.join(words) for words in scores]
        self.scores = list(scores.values())
        self.joiner = Joiner(self.connectors, scores)

    @cached_property
    def words(self) -> Lexicon:
        return lexicon_of(list(self.joiner.index))[0]

    def matcher(self) -> Callable[[Piece], Piece]:
        """Give it pieces in order. Rule r comes out as the id len(lexicon) + r, also if it began a piece earlier."""
        held: list[Any] = []

        def match(piece: Piece) -> Piece:
            lexicon, ids = piece
            if held:
                ids = np.concatenate([ids_in(lexicon, held, add=True), ids])
            joined, settled = self.joiner.join_ids(ids, self.words.translate(lexicon, False))
            held[:] = lexicon.keys(ids[settled:].astype(np.int64))
            return lexicon, joined

        return match

    def joined(self, pieces: Iterable[Piece]) -> Generator[Piece, None, None]:
        match = self.matcher()
        names, name_ids = lexicon_of(self.names)

        def join(piece: Piece) -> Piece:
            lexicon, ids = match(piece)
            places = np.flatnonzero(ids >= len(lexicon))
            used, used_ids = names.renumbered(name_ids[ids[places] - len(lexicon)])
            ids[places] = lexicon.translate(used, True)[used_ids]
            return lexicon.renumbered(ids)

        return ordered_map(join, pieces, 1, aside=True)

    def settings(self) -> dict[str, Any]:
        rules = [[*words, score] for words, score in self.by_words.items()]
        return {"delimiter": self.delimiter, "connector_words": self.connectors, "rules": rules}

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> "Rules":
        scores = {tuple(rule[:-1]): float(rule[-1]) for rule in settings["rules"] if len(rule) > 2}
        return cls(scores, settings["delimiter"], settings["connector_words"])


class Joining:
    """What `Phrases` and `FrozenPhrases` share."""

    def _rules(self) -> Rules:
        raise NotImplementedError

    def __getitem__(self, sentence: Any) -> Any:
        """A sentence with its phrases joined. Given a corpus of any kind, a corpus that joins them as it is read."""
        if type(sentence) is not list:
            if isinstance(sentence, str | os.PathLike | NativeCorpus | EncodedCorpus) or hasattr(sentence, "read"):
                return PhrasedCorpus(self, sentence)
            items = iter(sentence)
            first = list(islice(items, 1))
            if first and not isinstance(first[0], str):
                return PhrasedCorpus(self, chain(first, items) if items is sentence else sentence)
            sentence = [*first, *items]
        elif sentence and not isinstance(sentence[0], str):
            return PhrasedCorpus(self, sentence)
        rules = self._rules()
        return rules.joiner.join_words(sentence, rules.names)

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Each token, with its score if it is a phrase."""
        rules, matched = self._rules(), list[int]()
        tokens = rules.joiner.join_words(list(sentence), rules.names, matched)
        return ((token, rules.scores[rule] if rule >= 0 else None) for token, rule in zip(tokens, matched))

    def score_candidate(self, word_a: str, word_b: str, in_between: Sequence[str]) -> tuple[str | None, float | None]:
        rules, words = self._rules(), (word_a, *in_between, word_b)
        return (rules.delimiter.join(words), rules.by_words[words]) if words in rules.by_words else (None, None)

    def find_phrases(self, sentences: Any) -> dict[str, float]:
        """The phrases that occur in a corpus, with their scores."""
        rules, found = self._rules(), dict[str, float]()
        with closing(pieces_of(sentences, usable_cpus(), "utf-8", Progress("", "", show=False))) as pieces:
            for lexicon, ids in map(rules.matcher(), pieces):
                matched = (ids[ids >= len(lexicon)] - len(lexicon)).tolist()
                found.update((rules.names[rule], rules.scores[rule]) for rule in matched)
        return found


class PhrasedCorpus(NativeCorpus):
    def __init__(self, phrases: Joining, corpus: Any) -> None:
        self.phrases, self.corpus = phrases, corpus

    @property
    def one_shot(self) -> bool:
        return is_one_shot(self.corpus)

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece, None, None]:
        with closing(pieces_of(self.corpus, workers, "utf-8", progress)) as pieces:
            yield from self.phrases._rules().joined(pieces)

    def preprocessing(self) -> dict[str, Any]:
        before = preprocessing_of(self.corpus)
        return before | {"phrases": [*before.get("phrases", ()), self.phrases._rules().settings()]}

    def __len__(self) -> int:
        return len(self.corpus)

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, index: Any) -> Any:
        return self.phrases[self.corpus[index]]
