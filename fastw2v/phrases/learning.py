"""Learning phrases from the counts of words and of neighbouring pairs."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from itertools import pairwise
from typing import Any, Self

import numpy as np

from .._native.text.phrase_counts import PhraseCounts
from ..corpus.encoded import Piece, lexicon_of
from ..corpus.sources import open_corpus
from ..formats import native
from ..support import tuning
from ..support.machine import usable_cpus
from ..support.progress import Progress
from ..support.threads import ordered_map
from .frozen import FrozenPhrases
from .joining import Joining
from .rules import Scores, best_scores, readings_between
from .scoring import SCORERS, npmi_scorer, original_scorer

SAVED = ("min_count", "threshold", "max_vocab_size", "delimiter", "min_reduce", "corpus_word_count", "progress")


def _utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _separator_of(delimiter: str) -> tuple[str, str | None]:
    """Where to split words into atoms, and what else the delimiter holds between two such separators.

    A delimiter that can overlap itself will not do: a_ + __ + b would split differently from its two words.
    """
    for size in range(1, len(delimiter)):
        if delimiter.endswith(delimiter[:size]):
            return delimiter[:size], delimiter[size:-size]
    return delimiter, None


class CountView(Mapping[str, int]):
    """A read-only mapping from each word and joined pair in `counts` to its count."""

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

    `phrases[sentence]` joins them, and `phrases[corpus]` is a corpus to train on.

    Parameters
    ----------
    sentences : corpus, optional
        Any corpus of strings that `Word2Vec` takes. `add_vocab` counts more.
    min_count : int, default 5
        A pair that occurs less often is no phrase.
    threshold : float, default 10.0
        A phrase scores more than this. It is positive for the default scoring, and from -1 to 1 for "npmi".
    max_vocab_size : int, default 40_000_000
        Past this many words and pairs, the rarest are forgotten.
    delimiter : str, default "_"
        What joins the words of a phrase.
    progress_per : int
        Accepted as in gensim, and not used.
    scoring : {"default", "npmi"} or callable, default "default"
        `original_scorer`, `npmi_scorer`, or a function with their arguments.
    connector_words : iterable of str, optional
        Words that may stand inside a phrase, as in bank_of_america, but not at its ends.
    progress : bool, optional
        Whether to show a progress bar. By default there is one on a terminal.

    Attributes
    ----------
    corpus_word_count : int
        How many words have been counted.
    min_reduce : int
        Entries with a lower count were forgotten when `max_vocab_size` was last passed.

    Raises
    ------
    ValueError
        If a setting is out of range, or `scoring` takes other arguments.
    TypeError
        If `delimiter` is not a string, `connector_words` is one, or the corpus is not made of lists of strings.
    """

    __slots__ = ("_counts", "corpus_word_count", "max_vocab_size", "min_reduce", "progress", "scoring", "threshold")
    KIND = "Phrases"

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
        self._delimiter, self.connector_words, self.progress = delimiter, frozenset(connector_words), progress
        self.min_reduce, self.corpus_word_count = 1, 0
        self._counts = self._empty_counts()
        if sentences is not None:
            self.add_vocab(sentences)

    @property
    def vocab(self) -> Mapping[str, int]:
        """The count of each word and each joined pair."""
        return CountView(self._counts)

    def add_vocab(self, sentences: Any) -> None:
        """Count another corpus. The phrases then follow from all that has been counted.

        Parameters
        ----------
        sentences : corpus
            Any corpus of strings that `Word2Vec` takes.

        Raises
        ------
        TypeError
            If the corpus holds integers, or sentences that have not been split.
        """
        connectors = lexicon_of(list(self.connector_words))[0]
        self._counts.end_sentence()

        def count(piece: Piece) -> None:
            is_connector = connectors.translate(piece[0], False) >= 0
            self.corpus_word_count += self._counts.add_text(*piece, is_connector.view(np.uint8))
            while self._counts.entries > self.max_vocab_size:
                self.min_reduce += 1
                self._counts.prune(self.min_reduce)

        with (
            Progress("Counting phrases", "B", show=self.progress) as bar,
            closing(open_corpus(sentences).pieces(usable_cpus(), bar)) as pieces,
            closing(ordered_map(count, pieces, 1, aside=True)) as counted,
        ):
            for _ in counted:
                pass

    def _version(self) -> Any:
        settings = self.min_count, self.threshold, self.scoring, frozenset(self.connector_words)
        return settings, self.corpus_word_count, self.min_reduce

    def _full_cost(self) -> int:
        return self._counts.entries // tuning.ENTRIES_PER_LOOKUP

    def _empty_counts(self) -> PhraseCounts:
        separator, between = _separator_of(self.delimiter)
        return PhraseCounts(_utf8(separator), None if between is None else _utf8(between))

    def _counts_of(self, sentences: Iterable[list[str]]) -> PhraseCounts:
        """A copy of the counts that has only the words and pairs of these sentences."""
        texts: set[str] = set()
        for sentence in sentences:
            places = [place for place, word in enumerate(sentence) if word not in self.connector_words]
            texts.update(sentence, (self.delimiter.join(sentence[a : b + 1]) for a, b in pairwise(places)))
        counts, found = self._empty_counts(), np.array([self._counts.count(_utf8(text)) for text in texts], np.int64)
        counts.add_entries(*lexicon_of(list(texts))[0].packed(), found)
        return counts

    def _scores(self, sentences: Iterable[list[str]] | None) -> Scores:
        counts = self._counts if sentences is None else self._counts_of(sentences)
        separator, between = _separator_of(self.delimiter)
        may_connect = np.zeros(len(counts.atoms) + 1, np.uint8)  # The last place is for unknown atoms.
        for word in [*self.connector_words, *([] if between is None else [between])]:
            may_connect[counts.atoms_of(_utf8(word))] = 1
        built_in = self.scoring in (original_scorer, npmi_scorer)
        needs_min_count = self.scoring is npmi_scorer or (built_in and self.threshold >= 0)
        rows, paths = counts.candidates(max(int(self.min_count), 1) if needs_min_count else 1, may_connect)
        totals = {
            "len_vocab": len(self.vocab),
            "min_count": self.min_count,
            "corpus_word_count": self.corpus_word_count,
        }

        def score(pair: Any, a: Any, b: Any) -> Any:
            return self.scoring(worda_count=a, wordb_count=b, bigram_count=pair, **totals)

        values = score(*rows.T[:3]) if built_in else np.array([score(*row) for row in rows[:, :3].tolist()], np.float64)
        passed = values > self.threshold
        # Only the atoms of the candidates that passed become strings, one candidate after another.
        rows, join, scores = rows[passed], separator.join, {}
        sizes = rows[:, 6]
        starts = np.cumsum(sizes) - sizes
        atoms: list[Any] = counts.atoms.keys(
            paths[np.repeat(rows[:, 3] - starts, sizes) + np.arange(sizes.sum())].astype(np.int64)
        )
        for start, (first, last, size), value in zip(starts.tolist(), rows[:, 4:].tolist(), values[passed].tolist()):
            parts = atoms[start : start + size]
            texts = join(parts[:first]), join(parts[last:]), join(parts)
            for words in readings_between(*texts, self.delimiter, self.connector_words):
                scores[words] = value
        return scores

    def export_phrases(self) -> dict[str, float]:
        """List every phrase.

        Returns
        -------
        dict of str to float
            Each phrase with its score, highest first.
        """
        return best_scores(self.current_rules().by_words, self.delimiter)

    def freeze(self) -> FrozenPhrases:
        """Keep the phrases without the counts, in far less memory.

        Returns
        -------
        FrozenPhrases
            It joins what this model joins now, and can be edited but learns no more.
        """
        return FrozenPhrases(self)

    def to_contents(self) -> native.Contents:
        """Describe everything that saving keeps.

        Returns
        -------
        Contents
            The settings and the counts. A custom scoring function is left out.
        """
        text, starts, counts = self._counts.export()
        meta = {name: getattr(self, name) for name in SAVED} | {"connector_words": sorted(self.connector_words)}
        meta["scoring"] = next((name for name, scorer in SCORERS.items() if scorer is self.scoring), None)
        sections = {"text": np.frombuffer(text, np.uint8), "starts": starts, "counts": counts}
        return native.Contents(self.KIND, meta, sections)

    @classmethod
    def from_contents(cls, contents: native.Contents, **options: Any) -> Self:
        """Rebuild the model that `to_contents` described, or that gensim saved.

        Parameters
        ----------
        contents : Contents
            What a file holds.
        **options
            `scoring` is the model's custom scoring function, if it had one.

        Returns
        -------
        Phrases

        Raises
        ------
        ValueError
            If the contents are of another kind of model or are damaged, or if `scoring` is needed and missing.
        """
        contents.require(cls.KIND)
        meta, sections = contents.meta, contents.sections
        scoring = options.get("scoring") or SCORERS.get(meta["scoring"])
        if scoring is None:
            raise ValueError("it had its own scoring function, which a file cannot hold: pass it to load as scoring=")
        self = cls(delimiter=meta["delimiter"], scoring=scoring, threshold=1, connector_words=meta["connector_words"])
        # These may have been set to values that the constructor refuses.
        self.min_count, self.threshold, self.progress = meta["min_count"], meta["threshold"], meta.get("progress")
        self.max_vocab_size, self.min_reduce = meta["max_vocab_size"], meta["min_reduce"]
        self.corpus_word_count = meta["corpus_word_count"]
        if "vocab" in sections:  # gensim keeps the counts in a dict.
            text, starts = lexicon_of(list(sections["vocab"]))[0].packed()
            sections = {"text": text, "starts": starts, "counts": np.array(list(sections["vocab"].values()), np.int64)}
        text, starts, counts = sections["text"], sections["starts"], sections["counts"]
        if len(starts) != len(counts) + 1 or starts[0] or (np.diff(starts) < 1).any() or starts[-1] + 8 != len(text):
            raise ValueError("its words do not fit its counts")
        self._counts.add_entries(text, starts, counts)
        return self

    def _pickled_options(self) -> dict[str, Any]:
        # Our own scorers are saved by name, so that a pickle does not depend on their module.
        return {} if self.scoring in SCORERS.values() else {"scoring": self.scoring}

    def __repr__(self) -> str:
        return f"Phrases<{len(self.vocab)} vocab, min_count={self.min_count}, threshold={self.threshold}>"
