"""Corpora that come as Python objects: token lists, and ids that were encoded earlier."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from .._native.text.encode import encode_sentences
from ..support import tuning
from ..support.progress import Progress
from .cells import encode_tags
from .encoded import EncodedCorpus, Piece
from .source import Source, View


def is_tagged(row: Any) -> bool:
    return hasattr(row, "words") and hasattr(row, "tags")


def _words_of(rows: Iterable[Any], tags: list[Any]) -> Iterator[Any]:
    """The words of tagged documents. Their tags are appended to `tags` meanwhile."""
    for row in rows:
        if not is_tagged(row):
            raise TypeError(f"the corpus holds tagged documents, but one of them is {row!r:.60}")
        tags.append(row.tags)
        yield row.words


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

    def _reader_of(self, first: list[Any], rest: Iterator[Any]) -> Source:
        """A reader for rows of which the first, if there is one, has been taken out to look at."""
        return TokenLists(chain(first, rest))

    def tagged_pieces(self, workers: int, progress: Progress) -> Generator[tuple[Piece, Piece | None]]:
        rows, tags = iter(self.rows), list[Any]()
        first = list(islice(rows, 1))
        tagged = any(map(is_tagged, first))
        source = TokenLists(_words_of(chain(first, rows), tags)) if tagged else self._reader_of(first, rows)
        for piece in source.documents().pieces(workers, progress):
            yield piece, encode_tags([tags]) if tagged else None
            tags.clear()

    def documents(self) -> Source:
        return type(self)(self.rows, keep_missing=True)


class Iterated(View):
    """A user's subclass with its own ``__iter__``, whose sentences differ from those that its `pieces` gives."""

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece]:
        return TokenLists(self.original).pieces(workers, progress)

    def tagged_pieces(self, workers: int, progress: Progress) -> Generator[tuple[Piece, Piece | None]]:
        return TokenLists(self.original).tagged_pieces(workers, progress)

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
