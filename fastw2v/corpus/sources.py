"""The one door for corpora: telling the kinds of input apart, and encoding them."""

import os
import sys
from collections.abc import Generator
from contextlib import closing
from typing import Any

import numpy as np

from ..support import tuning
from ..support.files import Reader, may_exist
from ..support.hints import File
from ..support.paths import is_url, list_files, local_size
from ..support.progress import Progress
from .arrays import ArrowIntegers, matrix_corpus
from .dump import looks_like_dump
from .encoded import END, EncodedCorpus, Piece
from .objects import AlreadyEncoded, ArrowTokenLists, Iterated, TokenLists
from .source import Source
from .text import PlainText
from .tokenizer import Tokenizer
from .wikipedia import WikiCorpus


def _is_file(item: Any) -> bool:
    return isinstance(item, str | os.PathLike) or (hasattr(item, "read") and hasattr(item, "readline"))


def _is_list_of_files(corpus: Any) -> bool:
    if not (isinstance(corpus, list | tuple) and corpus and _is_file(first := corpus[0])):
        return False
    # A string may also be a sentence that the user forgot to split, even one that starts with a link.
    if not isinstance(first, str):
        return True
    return not (first.startswith("http") and " " in first) if is_url(first) else may_exist(first)


def _is_dump(file: File) -> bool:
    if local_size(file) is None and not is_url(file):  # A pipe can be read only once.
        return hasattr(file, "peek") and bool(looks_like_dump(file.peek(tuning.DUMP_START)))
    with Reader(file) as reader:
        return bool(looks_like_dump(reader.read(tuning.DUMP_START)))


def _holds_dumps(given: Any) -> bool:
    files = list_files(given)
    # Each URL costs a request, so the first one speaks for the others.
    kinds = {_is_dump(file) for file in [f for f in files if not is_url(f)] + [f for f in files if is_url(f)][:1]}
    if len(kinds) > 1:
        raise ValueError("the inputs mix dumps and text: turn the dumps into text first, with fastw2v extract")
    return True in kinds


def _open_object(corpus: Any) -> Source:
    if isinstance(corpus, EncodedCorpus):
        return AlreadyEncoded(corpus)
    if hasattr(corpus, "columns"):
        raise TypeError("the corpus is a table: pass the column that holds the token lists")
    if isinstance(corpus, np.ndarray) and corpus.dtype.kind in "iu":
        return matrix_corpus(corpus)
    arrow = sys.modules.get("pyarrow")  # If nobody has imported it, the corpus is not one of its columns.
    if arrow and hasattr(getattr(corpus, "dtype", None), "pyarrow_dtype"):
        corpus = arrow.array(corpus)
    if arrow and isinstance(corpus, arrow.Array | arrow.ChunkedArray):
        integers = hasattr(corpus.type, "value_type") and arrow.types.is_integer(corpus.type.value_type)
        return ArrowIntegers(corpus) if integers else ArrowTokenLists(corpus)
    return TokenLists(corpus)


def open_corpus(
    corpus: Any,
    encoding: str = "utf-8",
    *,
    documents: bool = False,
    tokenize: bool = False,
    tokenizer: Tokenizer | None = None,
    max_sentence_length: int | None = None,
) -> Source:
    """Find the reader for whatever a user has passed as a corpus. Of files, only the start is read.

    Parameters
    ----------
    corpus
        A path, folder, URL or open file of text or of Wikipedia dumps, or a list of those. Or an iterable of token
        lists, an array of integer ids, an Arrow list column, an `EncodedCorpus` or a `Source`.
    encoding
        The encoding of text files.
    documents
        Whether each input row is exactly one sentence, also if it is blank, missing or long.
    tokenize
        Whether text files hold raw text, and not words between white space. A dump is always tokenised.
    tokenizer
        Finds the words of dumps and raw text. The default is ``Tokenizer()``.
    max_sentence_length
        The words after which a line of a text file is cut. None keeps it whole.

    Returns
    -------
    Source
        The reader. A `Source` is returned as it is, unless `documents` or its own ``__iter__`` changes its sentences.

    Raises
    ------
    OSError
        If a file cannot be opened.
    TypeError
        If the corpus is a whole table.
    ValueError
        If the files mix dumps and text, or an array has over two dimensions.
    """
    source: Source
    tokenizer = tokenizer or Tokenizer()
    if isinstance(corpus, Source):
        source = corpus if type(corpus).__iter__ is Source.__iter__ else Iterated(corpus)
    elif not (_is_file(corpus) or _is_list_of_files(corpus)):
        source = _open_object(corpus)
    elif _holds_dumps(corpus):
        source = WikiCorpus(corpus)
        source.tokenizer = tokenizer
    else:
        source = PlainText(corpus, max_sentence_length, encoding=encoding, tokenize=tokenize and tokenizer)
    return source.documents() if documents else source


def encode(corpus: Any, workers: int = 1, encoding: str = "utf-8", show: bool | None = False) -> EncodedCorpus:
    """Read a whole corpus into ids.

    Parameters
    ----------
    corpus
        Anything that `open_corpus` takes.
    workers
        The most threads to use.
    encoding
        The encoding of text files.
    show
        Whether to show a progress bar. None shows one on a terminal or in a notebook.

    Returns
    -------
    EncodedCorpus
        The ids, with their lexicon and preprocessing.

    Raises
    ------
    FormatError
        If a file is damaged, or is not text.
    TypeError
        If a sentence is a string, or a token is neither a string nor an integer.
    """
    source = open_corpus(corpus, encoding)
    with Progress("Reading", "B", show=show) as bar, closing(source.pieces(workers, bar)) as pieces:
        return EncodedCorpus(pieces, source.preprocessing())


def segments(corpus: Any, workers: int, encoding: str) -> Generator[EncodedCorpus, None, None]:
    """Read a corpus in parts that fit in memory. Only a sentence of over half a million words can be cut.

    Parameters
    ----------
    corpus
        Anything that `open_corpus` takes.
    workers
        The most threads to use.
    encoding
        The encoding of text files.

    Yields
    ------
    EncodedCorpus
        Each part, with a lexicon of its own. Errors are those of `encode`.
    """
    waiting: list[Piece] = []
    with closing(open_corpus(corpus, encoding).pieces(workers, Progress())) as pieces:
        size = 0
        for lexicon, ids in pieces:
            size += len(ids)
            if size < tuning.SEGMENT_IDS:
                waiting.append((lexicon, ids))
                continue
            cut = len(ids) - int(np.argmax(ids[::-1] == END))
            yield EncodedCorpus([*waiting, (lexicon, ids[:cut])])
            waiting, size = [(lexicon, ids[cut:])], len(ids) - cut
    yield EncodedCorpus(waiting)
