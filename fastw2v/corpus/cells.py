"""A block of one column to ids, with a sentence for each cell. A block is a list or an Arrow array."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from .._native.text.encode import (
    encode_integers,
    encode_sentences,
    encode_strings,
    encode_text,
    is_missing,
    join_lines,
    tidy_lines,
)
from ..support.hints import Array
from .encoded import Piece
from .tokenizer import Tokenizer

Content = Literal["text", "token lists"]
ALL = 1 << 62


def _plain(cells: Any) -> Any:
    """One Arrow array with neither chunks nor a dictionary. A list stays as it is."""
    if hasattr(cells, "chunks"):
        cells = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    if hasattr(cells, "dictionary"):
        text = _holds_strings(cells.dictionary)  # Arrow cannot pick from every kind of string.
        return (cells.dictionary.cast("large_string") if text else cells.dictionary).take(cells.indices)
    return cells


def _holds_strings(array: Any) -> bool:
    return str(array.type).removeprefix("large_").removesuffix("_view") in ("string", "binary")


def _strings(array: Any) -> tuple[Any, Array]:
    """The bytes of an Arrow array of strings that has no nulls, and where each string starts and the last one ends."""
    if str(array.type) not in ("string", "large_string"):
        array = array.cast("large_binary").cast("large_string")
    array.validate(full=True)  # Neither Parquet's reader nor JSON's checks that a string is UTF-8.
    _, offsets, data = array.buffers()
    starts = np.frombuffer(offsets, np.int32 if str(array.type) == "string" else np.int64)
    return np.frombuffer(data or b"", np.uint8), starts[array.offset :][: len(array) + 1].astype(np.int64)


def content_of(cells: Any) -> Content | None:
    """Whether cells hold text or token lists. None means that all are missing, and anything else is a TypeError."""
    if isinstance(cells, list):
        for cell in cells:
            if isinstance(cell, str | bytes):
                return "text"
            if isinstance(cell, Iterable) and not isinstance(cell, Mapping):
                return "token lists"
        other = next((type(cell).__name__ for cell in cells if not is_missing(cell)), None)
    elif cells.null_count == len(cells):
        return None
    elif _holds_strings(empty := _plain(cells[:1])):
        return "text"
    elif hasattr(empty, "value_lengths"):
        return "token lists"
    else:
        other = str(empty.type)
    if other:
        raise TypeError(f"the column holds {other}, and neither text nor token lists")
    return None


def _line(cell: Any) -> bytes:
    if is_missing(cell):
        return b"\n"
    if isinstance(cell, bytes):
        cell = cell.decode()
    elif isinstance(cell, Iterable) and not isinstance(cell, str):
        raise TypeError(f"the column holds text, but one row is {cell!r:.60}")
    # A spreadsheet turns a text such as 42 into a number.
    return str(cell).encode(errors="replace").replace(b"\n", b" ").replace(b"\r", b" ") + b"\n"


def encode_texts(cells: Any, tokenizer: Tokenizer | None, keep_missing: bool) -> Piece:
    """Split each cell. One without words is skipped, as a blank line is, unless `keep_missing` is set."""
    if isinstance(cells, list):
        text = b"".join(map(_line, cells))
    elif cells.null_count == len(cells):
        text = b"\n" * len(cells)
    elif content_of(cells := _plain(cells)) != "text":
        raise TypeError("the column holds text, but some rows are lists")
    else:
        if cells.null_count:  # Filling is avoided where it can be, since it makes PyArrow import pandas.
            cells = cells.cast("large_binary")
            cells = cells.fill_null(b"") if keep_missing else cells.drop_null()
        text = join_lines(*_strings(cells))
    lexicon, ids = encode_text(tokenizer.spaced(text) if tokenizer else text)
    return lexicon, ids if keep_missing else tidy_lines(ids, 0, ALL, False)[0]


def encode_lists(cells: Any, keep_missing: bool) -> Piece:
    """Take each cell's tokens as they are. A missing cell is skipped, unless `keep_missing` is set."""
    if isinstance(cells, list) or content_of(cells) != "token lists":
        return encode_sentences(iter(cells if isinstance(cells, list) else cells.to_pylist()), ALL, keep_missing)
    cells = _plain(cells)
    tokens, lengths = _plain(cells.flatten()), cells.value_lengths()
    if tokens.null_count:
        raise ValueError("the list column holds missing tokens: drop or fill them first")
    if lengths.null_count:
        lengths = lengths.fill_null(0) if keep_missing else lengths.drop_null()
    ends = np.cumsum(np.from_dlpack(lengths), dtype=np.int64)
    if not len(tokens):
        return encode_integers(np.zeros(0, np.uint64), False, ends)
    if _holds_strings(tokens):
        return encode_strings(*_strings(tokens), ends)
    if "int" not in str(tokens.type)[:4]:
        raise TypeError(f"a token must be a string or an integer, not {tokens.type}")
    values = tokens.to_numpy()
    return encode_integers(values.astype(np.uint64), values.dtype.kind == "i", ends)


def _tags_in(cell: Any) -> list[Any]:
    tags = cell if isinstance(cell, Iterable) and not isinstance(cell, str | bytes) else [cell]
    # pandas turns integers into floats where one of them is missing.
    return [int(t) if isinstance(t, float) and t.is_integer() else t for t in tags if not is_missing(t)]


def encode_tags(columns: Sequence[Any]) -> Piece:
    """Make a sentence of each row's tags. A cell holds one tag, a list of them, or none."""
    rows = zip(*(column if isinstance(column, list) else column.to_pylist() for column in columns))
    return encode_sentences(([tag for cell in row for tag in _tags_in(cell)] for row in rows), ALL)
