"""Text files with one sentence a line, and words between white space."""

import os
import sys
from collections.abc import Generator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from .._native.text.encode import encode_text, tidy_lines
from .._native.text.lexicon import Lexicon
from ..support import tuning
from ..support.files import Reader
from ..support.hints import File
from ..support.progress import Progress
from ..support.threads import ordered_map
from .blocks import text_blocks, undecodable
from .encoded import END, Piece
from .source import Source, View
from .tokenizer import Tokenizer


class _Block(NamedTuple):
    name: str
    first: bool
    text: bytes


class LineSentence(Source):
    """One sentence a line, from a path, a URL, a directory, an open file or a list of those.

    Parameters
    ----------
    source
        The text. A folder stands for all files below it, in order of name, but for hidden ones. Files are decompressed
        as their extension says, and an open file is rewound for each pass.
    max_sentence_length
        A line of more words becomes several sentences. None keeps it whole.
    limit
        The most lines to read from each file.
    encoding
        The encoding of the text.
    tokenize
        Whether the text is raw, so that words are found by a `Tokenizer` and not between white space. Pass a
        `Tokenizer` to choose its settings.

    Raises
    ------
    ValueError
        If `max_sentence_length` is not positive, or `limit` is negative.
    TypeError
        If `tokenize` is neither a bool nor a `Tokenizer`.
    FormatError
        While reading, if a file is damaged or is not text in this encoding.
    """

    _files_attribute = "source"
    _join_lines = False
    _rewind = True

    def __init__(
        self,
        source: File | Sequence[File],
        max_sentence_length: int | None = 10_000,
        limit: int | None = None,
        *,
        encoding: str = "utf-8",
        tokenize: bool | Tokenizer = False,
    ) -> None:
        if (max_sentence_length is not None and max_sentence_length < 1) or (limit is not None and limit < 0):
            raise ValueError("max_sentence_length must be positive, and limit must not be negative")
        self.source = source
        self.max_sentence_length = max_sentence_length
        self.limit = limit
        self.encoding = encoding
        if not isinstance(tokenize, bool | Tokenizer):
            raise TypeError("tokenize must be True, False or a Tokenizer")
        self.tokenizer = Tokenizer() if tokenize is True else tokenize or None

    def preprocessing(self) -> dict[str, Any]:
        return {"tokenizer": self.tokenizer.settings()} if self.tokenizer else {}

    def _can_rewind(self, file: Any) -> bool:
        return self._rewind and not isinstance(file, str | os.PathLike) and file.seekable()

    def _blocks(self, workers: int, progress: Progress) -> Generator[_Block, None, None]:
        files = self.input_files
        progress.expect(self._stored_bytes(files), "B")
        for file in files:
            if not isinstance(file, str | os.PathLike) and self._can_rewind(file):
                file.seek(0)
            with Reader(file, min(workers, tuning.MOST_READERS)) as reader:
                for number, text in enumerate(text_blocks(reader, self.encoding, self.limit)):
                    progress.advance(reader.newly_read())
                    yield _Block(reader.name, number == 0, text)

    def _split(self, text: bytes) -> Piece:
        lexicon, ids = encode_text(self.tokenizer.spaced(text) if self.tokenizer else text)
        lexicon.text().decode()  # This validates each distinct word once.
        return lexicon, ids

    def _try_split(self, block: _Block) -> tuple[_Block, Piece | None]:
        try:
            # UTF-16 without a byte order mark would pass for UTF-8 full of NULs.
            return block, None if block.first and b"\0" in block.text[:64] else self._split(block.text)
        except UnicodeDecodeError:
            return block, None

    def lines(self, workers: int, progress: Progress) -> Generator[Piece, None, None]:
        """Read the files as `pieces` does, but with exactly one sentence for each line, however short or long.

        Parameters
        ----------
        workers
            The most threads to use.
        progress
            The bar to advance while reading.

        Yields
        ------
        Piece
            A lexicon and some ids that it numbers, with END for each line end.

        Raises
        ------
        FormatError
            If a file is damaged, or is not text in this encoding.
        """
        lines = 0
        workers = 1 if self.tokenizer and self.tokenizer.segmenter else workers  # It need not be thread-safe.
        with (
            closing(self._blocks(workers, progress)) as blocks,
            closing(ordered_map(self._try_split, blocks, min(workers, tuning.MOST_READERS))) as results,
        ):
            for block, piece in results:
                lines *= not block.first
                if piece is None:
                    raise undecodable(block.name, self.encoding, lines, block.text)
                lines += int(np.count_nonzero(piece[1] == END))
                yield piece

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece, None, None]:
        open_words, longest = 0, self.max_sentence_length or sys.maxsize
        with closing(self.lines(workers, progress)) as pieces:
            for lexicon, ids in pieces:
                ids, open_words = tidy_lines(ids, open_words, longest, self._join_lines)
                yield lexicon, ids
        if open_words:
            yield Lexicon(), np.array([END], np.int32)

    def documents(self) -> Source:
        # Text8Corpus ignores line ends, so its rows are the sentences that it cuts.
        return self if self._join_lines else _Documents(self)


class _Documents(View):
    """The lines of a LineSentence, blank ones included."""

    original: LineSentence

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece, None, None]:
        return self.original.lines(workers, progress)


class PathLineSentences(LineSentence):
    """`LineSentence`, under gensim's name for reading a directory.

    Parameters
    ----------
    source, max_sentence_length, limit, encoding, tokenize
        As in `LineSentence`.
    """


class Text8Corpus(LineSentence):
    """A file as one stream of words, cut into sentences of `max_sentence_length`.

    Parameters
    ----------
    fname
        A path, a URL or an open file.
    max_sentence_length
        The words in each sentence. None makes one sentence of them all.
    encoding
        The encoding of the text.

    Raises
    ------
    ValueError
        If `max_sentence_length` is not positive.
    FormatError
        While reading, if the file is damaged or is not text in this encoding.
    """

    _join_lines = True

    def __init__(self, fname: File, max_sentence_length: int | None = 10_000, *, encoding: str = "utf-8") -> None:
        super().__init__(fname, max_sentence_length, encoding=encoding)
        self.fname = fname


class PlainText(LineSentence):
    """What a bare path or open file means. It is a `LineSentence` that reads an open file from where it stands."""

    _rewind = False
