"""Learning phrases from the counts of words and of neighbouring pairs."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from itertools import pairwise
from typing import Any, Self

import numpy as np

from .._native.text.phrase_counts import PhraseCounts
from ..corpus.encoded import Piece, lexicon_of
from ..corpus.sources import pieces_of
from ..formats import native
from ..formats.saved import load_saved
from ..support.hints import Source
from ..support.machine import usable_cpus
from ..support.progress import Progress
from ..support.threads import ordered_map
from .frozen import FrozenPhrases, best_scores
from .joining import Joining, Rules, Scores
from .scoring import SCORERS, npmi_scorer, original_scorer

SAVED = ("min_count", "threshold", "max_vocab_size", "delimiter", "min_reduce", "corpus_word_count")


def _utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


class CountView(Mapping[str, int]):
    """The native counts, read as a dict."""

    def __init__(self, counts: PhraseCounts) -> None:
        self._counts = counts

    def __getitem__(self, key: str) -> int:
        if isinstance(key, str) and (count := self._counts.count(_utf8(key))):
            return count
        raise KeyError(key)

    def __len__(self) -> int:
        return self._counts.entries

    def __iter__(self) -> Iterator[str]:
        text, starts, _ = self._counts.export()
        return (text[start : stop - 1].decode(errors="surrogatepass") for start, stop in pairwise(starts.tolist()))


class Phrases(Joining):
    """Finds pairs of words that occur together far more often than by chance, with gensim's scores.

    `phrases[sentence]` joins them with `delimiter`, and `phrases[corpus]` is a corpus to train on.
    `connector_words` may stand inside a phrase, as in bank_of_america, but not at its ends.
    Past `max_vocab_size` words and pairs, the rarest are forgotten.
    """

    def __init__(
        self,
        sentences: Any = None,
        min_count: int = 5,
        threshold: float = 10.0,
        max_vocab_size: int = 40_000_000,
        delimiter: str = "_",
        progress_per: int = 10_000,
        scoring: str | Callable[..., float] = "default",
        connector_words: Iterable[str] = frozenset(),
        *,
        progress: bool | None = None,
    ) -> None:
        if isinstance(scoring, str) and scoring not in SCORERS:
            raise ValueError(f"scoring must be 'default', 'npmi' or a function, not {scoring!r}")
        self.scoring = SCORERS[scoring] if isinstance(scoring, str) else scoring
        try:
            inspect.signature(self.scoring).bind(**dict.fromkeys(inspect.signature(original_scorer).parameters))
        except TypeError as error:
            raise ValueError(f"the scoring function must take the arguments of original_scorer: {error}") from None
        if not min_count >= 1 or not max_vocab_size >= 1:
            raise ValueError("min_count and max_vocab_size must be at least 1")
        if (scoring == "default" and not threshold > 0) or (scoring == "npmi" and not -1 <= threshold <= 1):
            raise ValueError("threshold must be positive for the default scoring, and from -1 to 1 for npmi")
        if not isinstance(delimiter, str) or isinstance(connector_words, str):
            raise TypeError("delimiter must be a string, and connector_words a collection of strings")
        self.min_count, self.threshold, self.max_vocab_size = min_count, threshold, max_vocab_size
        self.delimiter, self.connector_words, self.progress = delimiter, frozenset(connector_words), progress
        self.min_reduce, self.corpus_word_count = 1, 0
        self._counts = PhraseCounts(_utf8(delimiter))
        self._cache: tuple[Any, Rules] | None = None
        if sentences is not None:
            self.add_vocab(sentences)

    @property
    def vocab(self) -> Mapping[str, int]:
        """The count of each word and each joined pair."""
        return CountView(self._counts)

    def add_vocab(self, sentences: Any) -> None:
        """Count another corpus, of any kind that `Word2Vec` takes."""
        connectors, self._cache = lexicon_of(list(self.connector_words))[0], None
        self._counts.end_sentence()

        def count(piece: Piece) -> int:
            is_connector = connectors.translate(piece[0], False) >= 0
            words = self._counts.add_text(*piece, is_connector.view(np.uint8))
            while self._counts.entries > self.max_vocab_size:
                self.min_reduce += 1
                self._counts.prune(self.min_reduce)
            return words

        with (
            Progress("Counting phrases", "B", show=self.progress) as bar,
            closing(pieces_of(sentences, usable_cpus(), "utf-8", bar)) as pieces,
            closing(ordered_map(count, pieces, 1, aside=True)) as counted,
        ):
            for words in counted:
                self.corpus_word_count += words

    def _scores(self) -> Scores:
        counts, known = self._counts, self.scoring in (original_scorer, npmi_scorer)
        is_connector = np.zeros(len(counts.atoms) + 1, np.uint8)
        for word in self.connector_words:
            is_connector[counts.atoms_of(_utf8(word))] = 1
        bounded = self.scoring is npmi_scorer or (known and self.threshold >= 0)
        rows, paths = counts.candidates(max(int(self.min_count), 1) if bounded else 1, is_connector)
        totals = {"len_vocab": counts.entries, "min_count": self.min_count, "corpus_word_count": self.corpus_word_count}

        def score(pair: Any, a: Any, b: Any) -> Any:
            return self.scoring(worda_count=a, wordb_count=b, bigram_count=pair, **totals)

        values = score(*rows.T[:3]) if known else np.array([score(*row) for row in rows[:, :3].tolist()], np.float64)
        passed = values > self.threshold
        rows, join, scores = rows[passed], self.delimiter.join, {}
        sizes = rows[:, 6]
        starts = np.cumsum(sizes) - sizes
        atoms: list[Any] = counts.atoms.keys(
            paths[np.repeat(rows[:, 3] - starts, sizes) + np.arange(sizes.sum())].astype(np.int64)
        )
        for start, (first, last, size), value in zip(starts.tolist(), rows[:, 4:].tolist(), values[passed].tolist()):
            parts = atoms[start : start + size]
            scores[tuple(parts) if size == 2 else (join(parts[:first]), *parts[first:last], join(parts[last:]))] = value
        return scores

    def _rules(self) -> Rules:
        version = self.min_count, self.threshold, self.scoring, self.connector_words
        if self._cache is None or self._cache[0] != version:
            self._cache = version, Rules(self._scores(), self.delimiter, self.connector_words)
        return self._cache[1]

    def export_phrases(self) -> dict[str, float]:
        """Every phrase with its score, highest first."""
        return best_scores(self._rules().by_words, self.delimiter)

    def freeze(self) -> FrozenPhrases:
        """The phrases alone, which take far less memory."""
        return FrozenPhrases(self)

    def _contents(self) -> native.Contents:
        text, starts, counts = self._counts.export()
        meta = {name: getattr(self, name) for name in SAVED} | {"connector_words": sorted(self.connector_words)}
        meta["scoring"] = next((name for name, scorer in SCORERS.items() if scorer is self.scoring), None)
        return native.Contents(
            "Phrases", meta, {"text": np.frombuffer(text, np.uint8), "starts": starts, "counts": counts}
        )

    @classmethod
    def _from_contents(cls, contents: native.Contents, scoring: Callable[..., float] | None = None) -> Self:
        contents.require("Phrases")
        meta, sections = contents.meta, contents.sections
        scoring = scoring or SCORERS.get(meta["scoring"])
        if scoring is None:
            raise ValueError("it had its own scoring function, which a file cannot hold: pass it to load as scoring=")
        self = cls(delimiter=meta["delimiter"], scoring=scoring, connector_words=meta["connector_words"])
        vars(self).update({name: meta[name] for name in SAVED})
        if "vocab" in sections:
            text, starts = lexicon_of(list(sections["vocab"]))[0].packed()
            sections = {"text": text, "starts": starts, "counts": np.array(list(sections["vocab"].values()), np.int64)}
        text, starts, counts = sections["text"], sections["starts"], sections["counts"]
        if len(starts) != len(counts) + 1 or starts[0] or (np.diff(starts) < 1).any() or starts[-1] + 8 != len(text):
            raise ValueError("its words do not fit its counts")
        self._counts.add_entries(text, starts, counts)
        return self

    def save(self, fname_or_handle: Source) -> None:
        native.save(fname_or_handle, self._contents())

    @classmethod
    def load(cls, fname: Source, *, scoring: Callable[..., float] | None = None) -> Self:
        """Open what fastw2v or gensim 4 saved. No code from the file is run."""
        return load_saved(fname, lambda contents: cls._from_contents(contents, scoring))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self)._from_contents, (self._contents(), self.scoring)

    def __repr__(self) -> str:
        return f"Phrases<{len(self.vocab)} vocab, min_count={self.min_count}, threshold={self.threshold}>"
