"""Corpora that come as Python objects: token lists, and ids that were encoded earlier."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import Any

from .._native.text.encode import encode_sentences
from ..support import tuning
from ..support.progress import Progress
from .encoded import EncodedCorpus, Piece
from .source import Source, View


class TokenLists(Source):
    """Any iterable of token lists.

    Parameters
    ----------
    rows
        The sentences. Each is an iterable of strings or integers.
    keep_missing
        Whether a row that is None or NaN is an empty sentence, and not skipped.
    """

    def __init__(self, rows: Iterable[Any], keep_missing: bool = False) -> None:
        self.rows, self.keep_missing = rows, keep_missing

    @property
    def one_shot(self) -> bool:
        return isinstance(self.rows, Iterator)

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece]:
        progress.expect(None, " words")
        rows = iter(self.rows)
        while True:
            lexicon, ids = encode_sentences(rows, tuning.PIECE_IDS, self.keep_missing)
            progress.advance(len(ids))
            yield lexicon, ids
            if len(ids) < tuning.PIECE_IDS:
                return

    def documents(self) -> Source:
        return type(self)(self.rows, keep_missing=True)


class Iterated(View):
    """A user's subclass with its own ``__iter__``, whose sentences differ from those that its `pieces` gives."""

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece]:
        return TokenLists(self.original).pieces(workers, progress)

    def shards(self) -> Sequence[Source]:
        return [Iterated(part) for part in self.original.shards()]


class AlreadyEncoded(Source):
    """An `EncodedCorpus`, read again.

    Parameters
    ----------
    corpus
        The ids.
    """

    def __init__(self, corpus: EncodedCorpus) -> None:
        self.corpus = corpus

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece]:
        return self.corpus.pieces(progress)

    def preprocessing(self) -> dict[str, Any]:
        return self.corpus.preprocessing
