"""Applying phrases to a sentence or to a corpus."""

import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice, tee
from typing import Any

from ..corpus.encoded import EncodedCorpus, Piece
from ..corpus.source import Source, sentences_of
from ..corpus.sources import open_corpus
from ..formats.saved import Saved
from ..support import tuning
from ..support.hints import File
from ..support.machine import usable_cpus
from ..support.progress import Progress
from .rules import Rules as Rules
from .rules import Scores


class Joining(Saved):
    """The methods that `Phrases` and `FrozenPhrases` share.

    After a change, rules are made only for the text at hand, until that has cost as much as making them all.
    So changes may alternate with uses at a cost that follows the text, and not the size of the model.
    """

    __slots__ = ("_cached_rules", "_cached_version", "_delimiter", "_lookups_left", "connector_words", "min_count")
    _delimiter: str
    connector_words: frozenset[str]
    _cached_version: Any
    _cached_rules: Rules | None
    _lookups_left: int

    @property
    def delimiter(self) -> str:
        """What joins the words of a phrase. It cannot be changed."""
        return self._delimiter

    def _version(self) -> Any:
        """A value that changes whenever the phrases may have."""
        raise NotImplementedError

    def _full_cost(self) -> int:
        """How many words can be looked up in the time that it takes to make all rules."""
        raise NotImplementedError

    def _scores(self, sentences: Iterable[list[str]] | None) -> Scores:
        """All rules, or at least those that occur in the sentences."""
        raise NotImplementedError

    def _prefers_lookup(self, words: int) -> bool:
        """Whether this many more words should be looked up directly. They are charged to the budget."""
        if (version := self._version()) != getattr(self, "_cached_version", None):
            self._cached_rules, self._lookups_left, self._cached_version = None, self._full_cost(), version
        self._lookups_left -= words + tuning.LOOKUP_OVERHEAD
        return self._cached_rules is None and self._lookups_left > 0

    def current_rules(self, sentence: list[str] | None = None) -> Rules:
        """Index the phrases for joining. Corpora and `FrozenPhrases` call this; users need not.

        Parameters
        ----------
        sentence : list of str, optional
            If given, rules that do not occur in it may be left out.

        Returns
        -------
        Rules
            The phrases as they are now. Later changes do not reach it.
        """
        if self._prefers_lookup(len(sentence or ())) and sentence is not None:
            return Rules(self._scores([list(map(str, sentence))]), self.delimiter, ())
        if self._cached_rules is None:
            self._cached_rules = Rules(self._scores(None), self.delimiter, self.connector_words)
        return self._cached_rules

    def rules_for_pieces(self, pieces: Iterator[Piece]) -> tuple[Rules, Iterable[Piece]]:
        """Do as `current_rules` does, for a corpus.

        Parameters
        ----------
        pieces : iterator of Piece
            The corpus. Its start is read to see whether it is short.

        Returns
        -------
        rules : Rules
            At least the phrases that occur in the corpus.
        pieces : iterable of Piece
            The whole corpus again.
        """
        start = []
        for piece in pieces:
            start.append(piece)
            if not self._prefers_lookup(len(piece[1])):
                return self.current_rules(), chain(start, pieces)
        sentences = (list(map(str, sentence)) for sentence in sentences_of(iter(start)))
        return Rules(self._scores(sentences), self.delimiter, ()), start

    def __getitem__(self, sentence: Any) -> Any:
        """Join the phrases of a sentence or a corpus, greedily from the left.

        Parameters
        ----------
        sentence : iterable of str, or corpus
            The words of one sentence, or any corpus that `Word2Vec` takes. A string is a path.

        Returns
        -------
        list of str, or PhrasedCorpus
            The sentence's tokens, or a corpus that joins phrases as it is read.
        """
        if type(sentence) is not list:
            if isinstance(sentence, str | os.PathLike | Source | EncodedCorpus) or hasattr(sentence, "read"):
                return PhrasedCorpus(self, sentence)
            items = iter(sentence)
            first = list(islice(items, 1))
            if first and not isinstance(first[0], str):
                return PhrasedCorpus(self, chain(first, items) if items is sentence else sentence)
            sentence = [*first, *items]
        elif sentence and not isinstance(sentence[0], str):
            return PhrasedCorpus(self, sentence)
        rules = self.current_rules(sentence)
        return rules.joiner.join_words(sentence, rules.names)

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Join the phrases of a sentence, and give their scores.

        Parameters
        ----------
        sentence : iterable of str
            The words.

        Returns
        -------
        iterator of (str, float or None)
            Each token with its score, which is None for a word that was not joined.
        """
        words, matched = list(sentence), list[int]()
        rules = self.current_rules(words)
        tokens = rules.joiner.join_words(words, rules.names, matched)
        return ((token, rules.scores[rule] if rule >= 0 else None) for token, rule in zip(tokens, matched))

    def score_candidate(self, word_a: str, word_b: str, in_between: Sequence[str]) -> tuple[str | None, float | None]:
        """Tell whether some words form a phrase.

        Parameters
        ----------
        word_a, word_b : str
            The first word and the last.
        in_between : sequence of str
            The words between them, which are connector words unless the phrase was added by hand.

        Returns
        -------
        (str, float) or (None, None)
            The joined phrase and its score, if `[]` would join these words.
        """
        words = (word_a, *in_between, word_b)
        score = self.current_rules(list(words)).by_words.get(words)
        return (None, None) if score is None else (self.delimiter.join(words), score)

    def find_phrases(self, sentences: Any) -> dict[str, float]:
        """List the phrases that `[]` joins in a corpus.

        Parameters
        ----------
        sentences : corpus
            Any corpus that `Word2Vec` takes.

        Returns
        -------
        dict of str to float
            Each phrase with its score, in the order of first occurrence.

        Raises
        ------
        TypeError
            If a sentence is a string that has not been split.
        """
        found: dict[str, float] = {}
        with closing(open_corpus(sentences).pieces(usable_cpus(), Progress())) as source:
            rules, pieces = self.rules_for_pieces(source)
            for lexicon, ids in map(rules.matcher(), pieces):
                matched = (ids[ids >= len(lexicon)] - len(lexicon)).tolist()
                found.update((rules.names[rule], rules.scores[rule]) for rule in matched)
        return found


class PhrasedCorpus(Source):
    """What `phrases[corpus]` returns: a corpus whose phrases are joined as it is read.

    Parameters
    ----------
    phrases : Phrases or FrozenPhrases
        Each pass uses the phrases that it holds when the pass starts.
    corpus : corpus
        Any corpus that `Word2Vec` takes. `len` and indexing work if they work on it.
    """

    def __init__(self, phrases: Joining, corpus: Any) -> None:
        self.phrases, self.corpus = phrases, corpus

    def _source(self) -> Source:
        source = open_corpus(self.corpus)
        if isinstance(self.corpus, Iterator):  # What a look at its first rows has shown must not be forgotten.
            self.corpus = source
        return source

    @property
    def one_shot(self) -> bool:
        """Whether the corpus can be read only once."""
        return self._source().one_shot

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece]:
        with closing(self._source().pieces(workers, progress)) as source:
            rules, pieces = self.phrases.rules_for_pieces(source)
            yield from rules.joined(pieces)

    def tagged_pieces(self, workers: int, progress: Progress) -> Generator[tuple[Piece, Piece | None]]:
        with closing(self._source().tagged_pieces(workers, progress)) as source:
            for_words, for_tags = tee(source)
            rules, pieces = self.phrases.rules_for_pieces(words for words, _ in for_words)
            with closing(rules.joined(pieces)) as joined:
                yield from zip(joined, (tags for _, tags in for_tags))

    def preprocessing(self) -> dict[str, Any]:
        """Return how the text was split and joined, for a model to remember."""
        before = self._source().preprocessing()
        return before | {"phrases": [*before.get("phrases", ()), self.phrases.current_rules().settings()]}

    def files(self) -> list[File]:
        return self._source().files()

    def documents(self) -> Source:
        return PhrasedCorpus(self.phrases, open_corpus(self.corpus, documents=True))

    def __len__(self) -> int:
        return len(self.corpus)

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, index: Any) -> Any:
        return self.phrases[self.corpus[index]]
