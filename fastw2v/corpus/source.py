"""What every kind of corpus offers to the code that reads it."""

import copy
import io
import os
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, ClassVar

from .._native.text.encode import decode_sentences
from ..support.archives import is_archive, members
from ..support.files import Reader
from ..support.hints import File
from ..support.machine import usable_cpus
from ..support.paths import is_url, list_files, local_size
from ..support.pickling import reduce_portably
from ..support.progress import Progress
from ..support.transport import carrying, params_of, using
from .encoded import Piece
from .kinds import is_companion
from .tokenizer import Tokenizer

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
    _reads_companions: ClassVar[bool] = False  # Whether a read-me or a list of checksums counts as corpus.
    _rewind: ClassVar[bool] = False  # Whether each pass reads an open file from its start.
    __reduce__ = reduce_portably

    transport_params: Mapping[str, Any] | None = None  # These are smart_open's options for its URLs.
    tags: tuple[str | int, ...] = ()  # These are the columns that `tagged_pieces` reads tags from.

    @property
    def input_files(self) -> list[File]:
        """Each file in the order of reading, with folders replaced by the files below them."""
        with using(self.transport_params):
            files = list_files(getattr(self, self._files_attribute, []))
        return [file for file in files if self._reads_companions or not is_companion(file)] or files

    def _can_rewind(self, file: Any) -> bool:
        return self._rewind and not isinstance(file, str | os.PathLike) and file.seekable()

    def _readers(self, threads: int, progress: Progress) -> Generator[Reader]:
        """Open each file in turn, and in the place of an archive each of its members."""
        files = self.input_files
        progress.expect(None if any(map(is_archive, files)) else self._stored_bytes(files), "B")
        for file in files:
            if not isinstance(file, str | os.PathLike) and self._can_rewind(file):
                file.seek(0)
            if is_archive(file):
                with closing(members(file)) as found:
                    for member in found:
                        if self._reads_companions or not is_companion(member):
                            with Reader(member) as reader:
                                yield reader
                continue
            with Reader(file, threads) as reader:
                if len(files) == 1:
                    progress.expect(reader.stored_size, "B")
                yield reader

    def _stored_bytes(self, files: list[File]) -> int | None:
        sizes = [size for file in files if (size := local_size(file)) is not None]
        return sum(sizes) if len(sizes) == len(files) else None

    @property
    def one_shot(self) -> bool:
        """Whether it can be read only once, as a generator or a pipe can."""
        return any(
            local_size(file) is None and not (is_url(file) or self._can_rewind(file)) for file in self.input_files
        )

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece]:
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

    def tagged_pieces(self, workers: int, progress: Progress) -> Generator[tuple[Piece, Piece | None]]:
        """Read the pieces of `documents` together with each row's tags, in one pass.

        Parameters
        ----------
        workers, progress
            As in `pieces`, whose errors this also has.

        Yields
        ------
        tuple[Piece, Piece | None]
            Some rows, and a piece with one sentence of tags for each of them. That is None if the corpus has no tags.
        """
        with closing(self.documents().pieces(workers, progress)) as pieces:
            yield from ((piece, None) for piece in pieces)

    def preprocessing(self) -> dict[str, Any]:
        """Say how raw text became the tokens, so that a model can split new text in the same way.

        Returns
        -------
        dict[str, Any]
            The settings under ``"tokenizer"`` and ``"phrases"``, where those were applied.
        """
        return {}

    def under_rules_of(self, preprocessing: dict[str, Any]) -> Source:
        """Give the same corpus under the version of the tokeniser's rules that a model was trained with.

        Parameters
        ----------
        preprocessing
            What the model remembers of its corpus.

        Returns
        -------
        Source
            A copy, or this corpus if it has no tokeniser of its own or the versions agree.
        """
        version, own = preprocessing.get("tokenizer", {}).get("version", 1), getattr(self, "tokenizer", None)
        if "tokenizer" not in preprocessing or not isinstance(own, Tokenizer) or own.version == version:
            return self
        other: Any = copy.copy(self)
        other.tokenizer = replace(own, version=version)
        return other  # type: ignore[no-any-return]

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
        with using(self.transport_params):
            files = [
                carrying(file, params_of(file)) if isinstance(file, str) and is_url(file) else file for file in files
            ]
        return [file for file in files if not isinstance(file, io.BytesIO | io.StringIO)]

    def shards(self) -> Sequence[Source]:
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

    def documents(self) -> Source:
        """Give the same corpus with one sentence for each input row. No row is dropped or cut.

        Returns
        -------
        Source
            A corpus in which a blank line or a missing list is an empty sentence.
        """
        return self

    def next_loop(self) -> Source:
        """Give what the next ``for`` loop over it reads. That is this corpus, unless it is random."""
        return self

    def __iter__(self) -> Iterator[list[Any]]:
        with closing(self.next_loop().pieces(usable_cpus(), Progress())) as pieces:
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
