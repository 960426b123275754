"""The one door for corpora: telling the kinds of input apart, and encoding them."""

from collections.abc import Generator
from contextlib import closing, suppress
from typing import Any

import numpy as np

from ..support import tuning
from ..support.archives import is_archive, members
from ..support.files import Reader, may_exist
from ..support.hints import File
from ..support.paths import is_url, list_files, local_size, name_of
from ..support.progress import Progress
from .arrays import matrix_corpus
from .encoded import END, EncodedCorpus, Piece
from .kinds import Kind, is_companion, is_file, kind_in, kind_of, refuse_other_objects
from .objects import AlreadyEncoded, Iterated
from .source import Source
from .table_objects import is_list_column, is_table
from .tables import TextColumn, UnknownRows
from .text import PlainText
from .tokenizer import Tokenizer
from .wikipedia import WikiCorpus

FAMILIES = {"dump": "dumps", "parquet": "tables", "json": "tables", "csv": "tables", "text": "text"}


def _is_list_of_files(corpus: Any) -> bool:
    if not (isinstance(corpus, list | tuple) and corpus and is_file(first := corpus[0])):
        return False
    # A string may also be a sentence that the user forgot to split, even one that starts with a link.
    if not isinstance(first, str):
        return True
    return not (first.startswith("http") and " " in first) if is_url(first) else may_exist(first)


def _first_kind(file: File, encoding: str) -> Kind:
    """The kind of a file, or of an archive's first member that holds data. The readers check the other members."""
    if not is_archive(file):
        with Reader(file) as reader:
            return kind_in(reader, encoding)
    with closing(members(file)) as found:
        kinds = (_first_kind(member, encoding) for member in found if not (is_companion(member) or is_archive(member)))
        return next((kind for kind in kinds if kind != "empty"), "empty")


def _kind(file: Any, encoding: str) -> Kind:
    if local_size(file) is not None or is_url(file):
        return _first_kind(file, encoding)
    if hasattr(file, "peek") and not is_archive(file):
        return kind_of(name_of(file), file.peek(tuning.FILE_START), encoding)
    position = None
    with suppress(AttributeError, OSError):
        position = file.tell() if file.seekable() else None
    if position is None:  # A pipe can be read only once. Its reader refuses what is not text.
        return "empty"
    try:
        return _first_kind(file, encoding)
    finally:
        file.seek(position)


def _family(given: Any, encoding: str) -> str:
    """Tell whether some files are dumps, tables or text."""
    files = list_files(given)
    files = [file for file in files if not is_companion(file)] or files
    # Each URL costs a request, so the first one speaks for the others.
    looked_at = [file for file in files if not is_url(file)] + [file for file in files if is_url(file)][:1]
    examples = {FAMILIES.get(_kind(file, encoding)): name_of(file) for file in looked_at}
    found = sorted(filter(None, examples))
    if len(found) > 1:
        raise ValueError(
            f"the inputs mix {found[0]} and {found[1]}, such as {examples[found[0]]} and {examples[found[1]]}: "
            "pass files of one kind. fastw2v extract turns dumps into text"
        )
    return found[0] if found else "text"


def _open_object(corpus: Any) -> Source:
    if isinstance(corpus, EncodedCorpus):
        return AlreadyEncoded(corpus)
    if isinstance(corpus, np.ndarray) and corpus.dtype.kind in "iu":
        return matrix_corpus(corpus)
    if hasattr(corpus, "columns") and hasattr(corpus, "shape"):  # It would iterate as the names of its columns.
        raise TypeError(f"this kind of table, {type(corpus).__name__}, is not known: convert it to pandas or Arrow")
    refuse_other_objects(corpus)
    if not is_list_column(corpus):
        return UnknownRows(corpus)
    column = TextColumn(corpus, tokenize=False)
    # In a bare column of ids, as in a RaggedArray, a missing list is an empty sentence.
    return column.documents() if is_list_column(corpus, of_integers=True) else column


def open_corpus(
    corpus: Any,
    encoding: str = "utf-8",
    *,
    documents: bool = False,
    column: str | int | None = None,
    tokenize: bool | None = None,
    tokenizer: Tokenizer | None = None,
) -> Source:
    """Find the reader for whatever a user has passed as a corpus. Of files, only the start is read.

    Parameters
    ----------
    corpus
        A path, folder, archive, URL or open file of text, tables or Wikipedia dumps, or a list of those. Or a table,
        an iterable of token lists, an array of integer ids, an Arrow list column, an `EncodedCorpus` or a `Source`.
    encoding
        The encoding of text files.
    documents
        Whether each input row is exactly one sentence, also if it is blank, missing or long.
    column
        The column of a table, as in `TextColumn`. With it, any file is read as a table.
    tokenize
        Whether text is raw, and not words between white space. By default a table's is, and a text file's is not. A
        dump is always tokenised.
    tokenizer
        Finds the words of dumps and raw text. The default is ``Tokenizer()``.

    Returns
    -------
    Source
        The reader. A `Source` is returned as it is, unless `documents` or its own ``__iter__`` changes its sentences.

    Raises
    ------
    OSError
        If a file cannot be opened.
    FormatError
        If a file is no corpus. The message says what it is.
    TypeError
        If an object is no corpus.
    ValueError
        If the files are of several kinds, or an array has over two dimensions.
    """
    source: Source
    tokenizer = tokenizer or Tokenizer()
    in_files = is_file(corpus) or _is_list_of_files(corpus)
    family = _family(corpus, encoding) if in_files and column is None else None
    if isinstance(corpus, Source):
        source = corpus if type(corpus).__iter__ is Source.__iter__ else Iterated(corpus)
    elif family == "tables" or column is not None or is_table(corpus):
        source = TextColumn(corpus, column, tokenize=tokenize is not False and tokenizer, encoding=encoding)
    elif family == "dumps":
        source = WikiCorpus(corpus)
        source.tokenizer = tokenizer
    elif family == "text":
        source = PlainText(corpus, None, encoding=encoding, tokenize=bool(tokenize) and tokenizer)
    else:
        source = _open_object(corpus)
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
        result = EncodedCorpus(pieces)
    result.preprocessing = source.preprocessing()  # Some sources know it only once they were read.
    return result


def segments(corpus: Any, workers: int, encoding: str) -> Generator[EncodedCorpus]:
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
