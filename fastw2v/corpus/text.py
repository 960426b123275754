"""Text files with one sentence a line, and words between white space."""

import codecs
import sys
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from typing import Any, ClassVar, NamedTuple

import numpy as np

from .._native.text.encode import encode_text, tidy_lines
from .._native.text.lexicon import Lexicon
from ..support import tuning
from ..support.errors import FormatError
from ..support.hints import File
from ..support.progress import Progress
from ..support.threads import ordered_map
from .blocks import SPACES, text_blocks, undecodable
from .encoded import END, Piece, lexicon_of
from .kinds import kind_in
from .source import Source, View
from .tokenizer import Tokenizer

LONGEST_C_WORD = 98  # Bytes. word2vec.c drops the rest of a word.
NOT_LINES = {
    "dump": "a Wikipedia dump, and not lines of text: read it with WikiCorpus",
    "parquet": "a Parquet table, and not lines of text: read it with TextColumn, or --column",
    "json": "JSON Lines, and not lines of text: read it with TextColumn, or --column",
}


class _Block(NamedTuple):
    name: str
    first: bool
    text: bytes


class LineSentence(Source):
    """One sentence a line, from a path, a URL, a directory, an open file or a list of those.

    Parameters
    ----------
    source
        The text. A folder stands for all files below it, in order of name, but for hidden ones, and a zip or a tar for
        its members. Files are decompressed as their extension says, and an open file is rewound for each pass.
    max_sentence_length
        A line of more words becomes several sentences. None keeps it whole.
    limit
        The most lines to read from each file.
    encoding
        The encoding of the text.
    tokenize
        Whether the text is raw, so that words are found by a `Tokenizer` and not between white space. Pass a
        `Tokenizer` to choose its settings.
    transport_params
        smart_open's options for URLs, as in `storage_options`.

    Raises
    ------
    ValueError
        If `max_sentence_length` is not positive, or `limit` is negative.
    TypeError
        If `tokenize` is neither a bool nor a `Tokenizer`.
    FormatError
        While reading, if a file is damaged, is not text in this encoding, or is something else, such as JSON Lines.
    """

    _files_attribute = "source"
    _join_lines = False
    _reads_companions = True
    _rewind = True
    _refused: ClassVar[dict[str, str]] = NOT_LINES
    _spaces: ClassVar[Sequence[bytes]] = SPACES

    def __init__(
        self,
        source: File | Sequence[File],
        max_sentence_length: int | None = 10_000,
        limit: int | None = None,
        *,
        encoding: str = "utf-8",
        tokenize: bool | Tokenizer = False,
        transport_params: Mapping[str, Any] | None = None,
    ) -> None:
        if (max_sentence_length is not None and max_sentence_length < 1) or (limit is not None and limit < 0):
            raise ValueError("max_sentence_length must be positive, and limit must not be negative")
        self.source = source
        self.max_sentence_length = max_sentence_length
        self.limit = limit
        self.encoding = encoding
        self.transport_params = transport_params
        if not isinstance(tokenize, bool | Tokenizer):
            raise TypeError("tokenize must be True, False or a Tokenizer")
        self.tokenizer = Tokenizer() if tokenize is True else tokenize or None

    def preprocessing(self) -> dict[str, Any]:
        return {"tokenizer": self.tokenizer.settings()} if self.tokenizer else {}

    def _blocks(self, workers: int, progress: Progress) -> Generator[_Block]:
        with closing(self._readers(min(workers, tuning.MOST_READERS), progress)) as readers:
            for reader in readers:
                if what := self._refused.get(kind_in(reader, self.encoding)):
                    raise FormatError(f"{reader.name} is {what}")
                for number, text in enumerate(text_blocks(reader, self.encoding, self.limit, self._spaces)):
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

    def lines(self, workers: int, progress: Progress) -> Generator[Piece]:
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

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece]:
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

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece]:
        return self.original.lines(workers, progress)


class PathLineSentences(LineSentence):
    """`LineSentence`, under gensim's name for reading a directory.

    Parameters
    ----------
    source, max_sentence_length, limit, encoding, tokenize, transport_params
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
    transport_params
        smart_open's options for URLs, as in `storage_options`.

    Raises
    ------
    ValueError
        If `max_sentence_length` is not positive.
    FormatError
        While reading, if the file is damaged or is not text in this encoding.
    """

    _join_lines = True

    def __init__(
        self,
        fname: File,
        max_sentence_length: int | None = 10_000,
        *,
        encoding: str = "utf-8",
        transport_params: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(fname, max_sentence_length, encoding=encoding, transport_params=transport_params)
        self.fname = fname


class PlainText(LineSentence):
    """What a bare path or open file means. It is a `LineSentence` that reads an open file from where it stands."""

    _rewind = False
    _refused: ClassVar[dict[str, str]] = NOT_LINES | {"csv": "a table among text files: read it with TextColumn"}


def _c_word(word: bytes) -> str:
    """Cut a word as word2vec.c does, but not inside a character. A byte that is not UTF-8 becomes its escape."""
    decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")
    return decoder.decode(word[:LONGEST_C_WORD], len(word) <= LONGEST_C_WORD)


class Word2VecCText(PlainText):
    """Text as word2vec.c splits it: any bytes between spaces, tabs and line feeds, with ``</s>`` as a line end."""

    _spaces: ClassVar[Sequence[bytes]] = (b"\t",)

    def _split(self, text: bytes) -> Piece:
        lexicon, ids = encode_text(text.replace(b"\r", b""), any_space=False)
        words, starts = lexicon.text(), lexicon.packed()[1]
        is_utf8 = words.decode(errors="ignore").encode() == words
        if is_utf8 and b"</s> " not in words and np.diff(starts).max(initial=0) <= LONGEST_C_WORD + 1:
            return lexicon, ids
        keys = [_c_word(word) for word in words.split(b" ")[:-1]]
        is_word = np.array([key != "</s>" for key in keys] + [False])  # END is the last index.
        renamed = np.full(len(is_word), END, np.int32)
        lexicon, renamed[is_word] = lexicon_of([key for key in keys if key != "</s>"])
        return lexicon, renamed[ids]
