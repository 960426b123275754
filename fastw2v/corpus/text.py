"""Text files with one sentence a line, and words between white space."""

import os
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .._native.text.encode import decode_sentences, encode_text, tidy_lines
from .._native.text.lexicon import Lexicon
from ..support import tuning
from ..support.files import Reader, is_url, local_size
from ..support.hints import Source
from ..support.machine import usable_cpus
from ..support.progress import Progress
from ..support.threads import ordered_map
from .blocks import text_blocks, undecodable
from .encoded import END, Piece
from .tokenizer import Tokenizer


def list_files(source: Source | Sequence[Source]) -> list[Source]:
    """A directory stands for all files below it, in order of name, but for hidden ones."""
    if isinstance(source, Sequence) and not isinstance(source, str):
        return [file for part in source for file in list_files(part)]
    if not isinstance(source, str | os.PathLike) or is_url(source):
        return [source]
    path = Path(source).expanduser()
    path.stat()  # fail now, and not after the files before this one
    if not path.is_dir():
        return [path]
    return list_files(sorted(child for child in path.iterdir() if not child.name.startswith(".")))


def stored_bytes(files: list[Source]) -> int | None:
    sizes = [size for file in files if (size := local_size(file)) is not None]
    return sum(sizes) if len(sizes) == len(files) else None


class NativeCorpus:
    """A corpus that makes ids without a Python string for each token. It also iterates as lists of tokens."""

    @property
    def one_shot(self) -> bool:
        return False

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece, None, None]:
        raise NotImplementedError

    def preprocessing(self) -> dict[str, Any]:
        """How its raw text became tokens, for a model to remember."""
        return {}

    def stamp(self) -> Any:
        """A corpus that is slow to read returns what would change if its content did."""
        return None

    def __iter__(self) -> Iterator[list[Any]]:
        with closing(self.pieces(usable_cpus(), Progress("", "", show=False))) as pieces:
            yield from sentences_of(pieces)


def sentences_of(pieces: Iterator[Piece]) -> Iterator[list[Any]]:
    sentence: list[Any] = []
    for lexicon, ids in pieces:
        yield from decode_sentences(lexicon.keys(), ids, sentence)


class Block(NamedTuple):
    name: str
    first: bool
    text: bytes


class LineSentence(NativeCorpus):
    """One sentence a line, from a path, a URL, a directory, an open file or a list of those.

    A line of over `max_sentence_length` words becomes several sentences; None keeps it whole.
    `limit` is the most lines to read from each file. An open file is rewound for each pass.
    With `tokenize`, the text is raw: words are found by a `Tokenizer`, and not between white space.
    """

    _join_lines = False
    _rewind = True

    def __init__(
        self,
        source: Source | Sequence[Source],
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

    @property
    def input_files(self) -> list[Source]:
        return list_files(self.source)

    def _can_rewind(self, file: Any) -> bool:
        return self._rewind and not isinstance(file, str | os.PathLike) and file.seekable()

    @property
    def one_shot(self) -> bool:
        return any(
            local_size(file) is None and not (is_url(file) or self._can_rewind(file)) for file in self.input_files
        )

    def _blocks(self, workers: int, progress: Progress) -> Generator[Block, None, None]:
        files = self.input_files
        progress.expect(stored_bytes(files), "B")
        for file in files:
            if not isinstance(file, str | os.PathLike) and self._can_rewind(file):
                file.seek(0)
            with Reader(file, min(workers, tuning.MOST_READERS)) as reader:
                for number, text in enumerate(text_blocks(reader, self.encoding, self.limit)):
                    progress.advance(reader.newly_read())
                    yield Block(reader.name, number == 0, text)

    def _split(self, text: bytes) -> Piece:
        lexicon, ids = encode_text(self.tokenizer.spaced(text) if self.tokenizer else text)
        lexicon.text().decode()  # validates each distinct word once
        return lexicon, ids

    def _try_split(self, block: Block) -> tuple[Block, Piece | None]:
        try:
            # UTF-16 without a byte order mark would pass for UTF-8 full of NULs.
            return block, None if block.first and b"\0" in block.text[:64] else self._split(block.text)
        except UnicodeDecodeError:
            return block, None

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece, None, None]:
        lines = run = 0
        workers = 1 if self.tokenizer and self.tokenizer.segmenter else workers  # it need not be thread-safe
        with (
            closing(self._blocks(workers, progress)) as blocks,
            closing(ordered_map(self._try_split, blocks, min(workers, tuning.MOST_READERS))) as results,
        ):
            for block, piece in results:
                lines *= not block.first
                if piece is None:
                    raise undecodable(block.name, self.encoding, lines, block.text)
                lines += int(np.count_nonzero(piece[1] == END))
                ids, run = tidy_lines(piece[1], run, self.max_sentence_length or sys.maxsize, self._join_lines)
                yield piece[0], ids
        if run:
            yield Lexicon(), np.array([END], np.int32)


class PathLineSentences(LineSentence):
    """`LineSentence`, under gensim's name for reading a directory."""


class Text8Corpus(LineSentence):
    """A file as one stream of words, cut into sentences of `max_sentence_length`."""

    _join_lines = True

    def __init__(self, fname: Source, max_sentence_length: int | None = 10_000, *, encoding: str = "utf-8") -> None:
        super().__init__(fname, max_sentence_length, encoding=encoding)
        self.fname = fname


class WholeLines(LineSentence):
    """What a bare path or open file means: lines of any length, from where the file stands."""

    _rewind = False

    def __init__(self, source: Source | Sequence[Source], encoding: str, tokenize: bool | Tokenizer = False) -> None:
        super().__init__(source, None, encoding=encoding, tokenize=tokenize)
