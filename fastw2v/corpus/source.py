"""What every kind of corpus offers to the code that reads it."""

import copy
import io
import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any, ClassVar

from .._native.text.encode import decode_sentences
from ..support.hints import File
from ..support.machine import usable_cpus
from ..support.paths import is_url, list_files, local_size
from ..support.pickling import reduce_portably
from ..support.progress import Progress
from .encoded import Piece

READ_ONCE = "a restarted worker reads its shards again, so none can be a generator, pipe or open file"


def sentences_of(pieces: Iterable[Piece]) -> Iterator[list[Any]]:
    """Turn ids back into tokens.

    Parameters
    ----------
    pieces
        The pieces of a corpus, in order.

    Yields
    ------
    list[Any]
        Each sentence as a list of tokens.
    """
    sentence: list[Any] = []
    for lexicon, ids in pieces:
        yield from decode_sentences(lexicon.keys(), ids, sentence)


class Source:
    """A corpus that gives ids, with no Python string for each token. It also iterates as lists of tokens.

    `open_corpus` makes one from whatever a user passes. A subclass defines `pieces`.
    """

    _files_attribute: ClassVar[str] = ""  # It names the attribute with the files. Each of gensim's classes has its own.
    __reduce__ = reduce_portably

    @property
    def input_files(self) -> list[File]:
        """Each file in the order of reading, with folders replaced by the files below them."""
        return list_files(getattr(self, self._files_attribute, []))

    def _can_rewind(self, file: Any) -> bool:
        return False

    def _stored_bytes(self, files: list[File]) -> int | None:
        sizes = [size for file in files if (size := local_size(file)) is not None]
        return sum(sizes) if len(sizes) == len(files) else None

    @property
    def one_shot(self) -> bool:
        """Whether it can be read only once, as a generator or a pipe can."""
        return any(
            local_size(file) is None and not (is_url(file) or self._can_rewind(file)) for file in self.input_files
        )

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece, None, None]:
        """Read the corpus once. Close the generator to stop its threads.

        Parameters
        ----------
        workers
            The most threads to use.
        progress
            The bar to advance while reading.

        Yields
        ------
        Piece
            A lexicon and some ids that it numbers, with END after each sentence. A sentence may run on into the next
            piece.

        Raises
        ------
        FormatError
            If a file is damaged, or is not text.
        """
        raise NotImplementedError

    def preprocessing(self) -> dict[str, Any]:
        """Say how raw text became the tokens, so that a model can split new text in the same way.

        Returns
        -------
        dict[str, Any]
            The settings under ``"tokenizer"`` and ``"phrases"``, where those were applied.
        """
        return {}

    def stamp(self) -> Any:
        """Say whether an earlier encoding of this corpus can stand for it.

        Returns
        -------
        object
            A value that stays equal for as long as the encoding is valid, or None if the corpus must be read again. It
            is constant for a one-shot corpus.
        """
        return True if self.one_shot else None

    def files(self) -> list[File]:
        """List what it reads, so that no output replaces any of that.

        Returns
        -------
        list[File]
            Paths, folders, URLs and open files, as they were given. Data in memory has none.
        """
        given = getattr(self, self._files_attribute, [])
        files = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
        return [file for file in files if not isinstance(file, io.BytesIO | io.StringIO)]

    def shards(self) -> Sequence["Source"]:
        """Divide it into parts that a cluster's workers can read on their own.

        Returns
        -------
        Sequence[Source]
            A corpus for each file, or else this one alone.

        Raises
        ------
        TypeError
            If it cannot be read again by another process.
        """
        files, parts = self.input_files, []
        if self.one_shot or any(local_size(file) is None and not is_url(file) for file in files):
            raise TypeError(READ_ONCE)
        for file in files:
            parts.append(copy.copy(self))
            setattr(parts[-1], self._files_attribute, file if is_url(file) else os.path.abspath(str(file)))
        return parts if self._files_attribute else [self]

    def documents(self) -> "Source":
        """Give the same corpus with one sentence for each input row. No row is dropped or cut.

        Returns
        -------
        Source
            A corpus in which a blank line or a missing list is an empty sentence.
        """
        return self

    def __iter__(self) -> Iterator[list[Any]]:
        with closing(self.pieces(usable_cpus(), Progress())) as pieces:
            yield from sentences_of(pieces)


class View(Source):
    """A corpus that is made from another one, and so has its files, preprocessing and stamp.

    Parameters
    ----------
    original
        The other corpus.
    """

    def __init__(self, original: Source) -> None:
        self.original = original

    @property
    def one_shot(self) -> bool:
        return self.original.one_shot

    def preprocessing(self) -> dict[str, Any]:
        return self.original.preprocessing()

    def stamp(self) -> Any:
        return self.original.stamp()

    def files(self) -> list[File]:
        return self.original.files()
