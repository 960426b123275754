"""Telling the kinds of input apart."""

import os
import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain
from typing import Any

import numpy as np

from .._native.text.encode import encode_sentences
from ..support import tuning
from ..support.files import is_url
from ..support.progress import Progress
from .arrays import arrow_pieces, matrix_corpus
from .encoded import END, EncodedCorpus, Piece
from .text import NativeCorpus, WholeLines


def is_one_shot(source: Any) -> bool:
    return isinstance(source, Iterator) or (isinstance(source, NativeCorpus) and source.one_shot)


def preprocessing_of(source: Any) -> dict[str, Any]:
    if isinstance(source, EncodedCorpus):
        return source.preprocessing
    return source.preprocessing() if isinstance(source, NativeCorpus) else {}


def stamp_of(source: Any) -> Any:
    """While this stays equal, an encoding of the source can stand for it. None if it must be read again."""
    return True if is_one_shot(source) else source.stamp() if isinstance(source, NativeCorpus) else None


def _names_file(item: Any) -> bool:
    if isinstance(item, str):
        return (is_url(item) and " " not in item) or os.path.exists(os.path.expanduser(item))
    return isinstance(item, os.PathLike)


def _arrow_lists(source: Any) -> Any:
    """The source as an Arrow column, if it is one of integer lists, bare or inside pandas."""
    arrow = sys.modules.get("pyarrow")
    if arrow and hasattr(getattr(source, "dtype", None), "pyarrow_dtype"):
        source = arrow.array(source)
    if arrow and isinstance(source, arrow.Array | arrow.ChunkedArray):
        if hasattr(source.type, "value_type") and arrow.types.is_integer(source.type.value_type):
            return source
        step = 10_000
        return chain.from_iterable(source[i : i + step].drop_null().to_pylist() for i in range(0, len(source), step))
    return source


def _iterable_pieces(sentences: Iterable[Any], progress: Progress) -> Generator[Piece, None, None]:
    progress.expect(None, " words")
    iterator = iter(sentences)
    while True:
        lexicon, ids = encode_sentences(iterator, tuning.PIECE_IDS)
        progress.advance(len(ids))
        yield lexicon, ids
        if len(ids) < tuning.PIECE_IDS:
            return


def pieces_of(source: Any, workers: int, encoding: str, progress: Progress) -> Generator[Piece, None, None]:
    if isinstance(source, EncodedCorpus):
        return source.pieces(progress)
    if hasattr(source, "columns"):
        raise TypeError("the corpus is a table: pass the column that holds the token lists")
    source = _arrow_lists(source)
    if hasattr(source, "null_count") and hasattr(source, "type"):
        return arrow_pieces(source, workers, progress)
    several = isinstance(source, list | tuple) and source and _names_file(source[0])
    if several or isinstance(source, str | os.PathLike) or (hasattr(source, "read") and hasattr(source, "readline")):
        source = WholeLines(source, encoding)
    elif isinstance(source, np.ndarray) and source.dtype.kind in "iu":
        source = matrix_corpus(source)
    # A subclass with its own __iter__ means other sentences than the native path would find.
    if isinstance(source, NativeCorpus) and type(source).__iter__ is NativeCorpus.__iter__:
        return source.pieces(workers, progress)
    return _iterable_pieces(source, progress)


def encode(source: Any, workers: int = 1, encoding: str = "utf-8", show: bool | None = False) -> EncodedCorpus:
    with Progress("Reading", "B", show=show) as bar, closing(pieces_of(source, workers, encoding, bar)) as pieces:
        return EncodedCorpus(pieces, preprocessing_of(source))


def segments(source: Any, workers: int, encoding: str) -> Generator[EncodedCorpus, None, None]:
    """The corpus in parts that stay in memory. Only a sentence of over half a million words can be cut."""
    waiting: list[Piece] = []
    with closing(pieces_of(source, workers, encoding, Progress("", "", show=False))) as pieces:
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
