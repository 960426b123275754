"""Corpora whose rows are documents with tags."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from ..support import tuning
from ..support.hints import Array, File
from ..support.pickling import reduce_portably
from ..support.progress import Progress
from .encoded import END, EncodedCorpus, Piece
from .objects import TokenLists, is_tagged
from .source import Source
from .sources import open_corpus
from .text import LineSentence


class TaggedDocument(NamedTuple):
    """One document for `Doc2Vec`. Any object with these two attributes will do.

    Attributes
    ----------
    words : list of str or int
        Its tokens.
    tags : list of str or int
        The keys whose vectors it trains, usually one id. A single key needs no list.
    """

    words: Any
    tags: Any


TaggedDocument.__module__ = "fastw2v"  # Pickles hold this name, so it must not depend on where the class lives.


class TaggedLineDocument:
    """A file with one document a line, whose tag is the line's number from 0. Blank lines count.

    Parameters
    ----------
    source : path, URL, open file or list of those
        The text, with white space between the words.
    encoding : str
        The encoding of the text.

    Raises
    ------
    FormatError
        While reading, if a file is damaged or is not text in this encoding.
    """

    __reduce__ = reduce_portably

    def __init__(self, source: File | Sequence[File], *, encoding: str = "utf-8") -> None:
        self.source, self.encoding = source, encoding

    def lines(self) -> Source:
        """Give the same documents without their tags.

        Returns
        -------
        Source
            A corpus with one sentence for each line.
        """
        return LineSentence(self.source, None, encoding=self.encoding).documents()

    def __iter__(self) -> Iterator[TaggedDocument]:
        return (TaggedDocument(words, [number]) for number, words in enumerate(self.lines()))


def open_documents(corpus: Any, encoding: str = "utf-8") -> Source:
    """`open_corpus`, which also knows the ways in which tagged documents come."""
    if isinstance(corpus, TaggedLineDocument) and type(corpus).__iter__ is TaggedLineDocument.__iter__:
        return corpus.lines()
    if getattr(corpus, "ndim", 0) == 1 and is_tagged(next(iter(corpus), None)):  # It is a pandas or NumPy column.
        return TokenLists(corpus)
    return open_corpus(corpus, encoding)


class EncodedDocuments:
    """The words of a corpus with one sentence for each document, and its tags in the same form if it has any."""

    def __init__(self, source: Source, workers: int, show: bool | None = False) -> None:
        tags: list[Piece] = []

        def words(pieces: Iterator[tuple[Piece, Piece | None]]) -> Iterator[Piece]:
            for piece, its_tags in pieces:
                tags.extend([its_tags] if its_tags else [])
                yield piece

        with Progress("Reading", "B", show=show) as bar, closing(source.tagged_pieces(workers, bar)) as pieces:
            self.words = EncodedCorpus(words(pieces))
        self.words.preprocessing = source.preprocessing()
        self.tags = EncodedCorpus(tags) if tags else None
        scans = range(0, self.words.length, tuning.SCAN_IDS)
        ends = (at + 1 + np.flatnonzero(self.words.ids()[at : at + tuning.SCAN_IDS] == END) for at in scans)
        self.starts: Array = np.concatenate([[0], *ends])  # Each document's first id, and then the number of ids.

    def __len__(self) -> int:
        return len(self.starts) - 1
