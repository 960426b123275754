"""Reading vector files as word2vec.c, gensim, fastText and GloVe write them."""

import codecs
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain
from typing import Any

import numpy as np

from .._native.formats.vector_rows import parse_binary, parse_text
from ..corpus.blocks import utf8_reads
from ..support import limits, tuning
from ..support.errors import CutShortError, FormatError
from ..support.files import Reader
from ..support.hints import Array, File
from ..support.machine import require_memory, usable_cpus
from ..support.threads import ordered_map

HEADER = re.compile(rb"[ \t]*(\d{1,18})[ \t]+(\d{1,9})[ \t\r]*(\n|\Z)")
NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
# A key may hold spaces, so a row with a value too many would pass for a longer key. "web 2.0" is one; these are not.
ENDS_IN_VALUE = re.compile(r" (-?0?\.\d+|-\d+\.\d+|\d+\.\d{3,}|-?\d(\.\d+)?e-\d+)$", re.MULTILINE)


class _Table:
    """The rows read so far."""

    def __init__(self, name: str, size: int, most: int, capacity: int, encoding: str, errors: str) -> None:
        self.name, self.size, self.most, self.encoding, self.errors = name, size, most, encoding, errors
        self.keys: list[str] = []
        self.vectors = np.empty((0, size), np.float32)
        self.reserve(capacity)

    def reserve(self, more: int) -> Array:
        """Make room for more rows, and return it. It grows with the data, so a wrong header allocates nothing."""
        used = len(self.keys)
        if min(used + more, self.most) > len(self.vectors):
            count = min(max(used + more, used * 5 // 4), self.most)
            require_memory(4 * count * self.size, f"the vectors in {self.name}", "Read fewer with limit=.")
            if used:
                self.vectors.resize((count, self.size), refcheck=False)
            else:
                self.vectors = np.empty((count, self.size), np.float32)
        return self.vectors[used : used + more]

    def add_keys(self, lines: bytes, place: str, first: int) -> str:
        """Add a key for each line, and return their text. `place` and `first` say where they start, for errors."""
        try:
            text = lines.decode(self.encoding, self.errors)
        except UnicodeDecodeError as error:
            number = first + lines.count(b"\n", 0, error.start)
            raise FormatError(
                f"{self.name}, {place} {number}: the key is not {self.encoding} text. Pass encoding=, "
                "or unicode_errors='replace' for keys that word2vec.c cut inside a character."
            ) from None
        self.keys += text.split("\n")[:-1]
        return text


def _line_blocks(reads: Iterator[bytes], name: str) -> Iterator[bytes]:
    rest = b""
    for data in reads:
        if cut := data.rfind(b"\n") + 1:
            yield b"".join((rest, memoryview(data)[:cut]))
            rest = b""
        rest += data[cut:]
        if len(rest) > limits.LONGEST_ROW:
            raise FormatError(f"{name} has a line of over {limits.LONGEST_ROW >> 20} MB")
    yield rest


def _why_bad(line: bytes, size: int) -> str:
    fields = line.rstrip().split(b" ")[1:]
    if re.search(rb"[\x00-\x08\x0e-\x1b]", line) or not b"".join(fields[-size:]).isascii():
        return "this is not a row of text. If the file is binary, pass binary=True"
    if len(fields) < size or b"" in fields[-size:]:
        return f"expected a key and {size} values with one space before each, but found {line.rstrip()[:60]!r}"
    bad = next((field for field in fields[-size:] if not len(parse_text(b"k " + field, 1, 1)[1])), b"")
    return f"{bad[:40].decode()!r} is not a finite number"


def _check_last_value(row: bytes, size: int, where: str) -> None:
    """A row without a line end was either typed so, or cut inside its last number."""
    *others, last = (len(field.partition(b".")[2]) for field in row.split(b" ")[-size:])
    message = f"{where}: the file may be cut short, as its last number is short and no line end follows"
    if last < min(others, default=0):
        raise FormatError(f"{message}. If it is whole, add a line end.")
    if last < max(others, default=0):
        warnings.warn(message, stacklevel=5)


def _read_text(reads: Iterator[bytes], table: _Table, line: int, whole: bool) -> None:
    def parse(block: bytes) -> tuple[Any, ...]:
        return block, *parse_text(block, table.size, table.most)

    blocks = _line_blocks(reads, table.name)
    with closing(ordered_map(parse, blocks, min(usable_cpus(), tuning.MOST_FILE_THREADS))) as results:
        for block, keys, vectors, lines, used in results:
            if len(vectors) > (room := table.most - len(table.keys)):
                keys, vectors, lines, used = parse_text(block, table.size, room)
            table.reserve(len(vectors))[:] = vectors
            text = table.add_keys(keys, "line", line)
            if " " in text and (odd := ENDS_IN_VALUE.search(text)):
                number = line + text.count("\n", 0, odd.start())
                raise FormatError(f"{table.name}, line {number}: the row has more than {table.size} values")
            line += lines
            if len(vectors) and used == len(block) and not block[-1:].isspace():
                _check_last_value(block, table.size, f"{table.name}, line {line - 1}")
            full = len(table.keys) == table.most
            if full and not whole:
                return
            if rest := block[used:].lstrip(b"\r\n\t \x1a" if full else b""):
                why = f"the header promises {table.most:,} rows, but more follow"
                why = why if full else _why_bad(rest.partition(b"\n")[0], table.size)
                raise FormatError(f"{table.name}, line {line}: {why}")
    if all_end_in_decimals(table.keys):
        raise FormatError(f"{table.name}: every row has more than {table.size} values")


def all_end_in_decimals(keys: Sequence[str]) -> bool:
    """Whether keys look like those of a file whose every row has a value too many.

    Parameters
    ----------
    keys
        The keys.

    Returns
    -------
    bool
        True if there are several, and each ends in a space and a decimal number.
    """
    return len(keys) > 1 and all(re.search(r" \d+\.\d+$", key) for key in keys)


def _read_binary(reads: Iterator[bytes], table: _Table, whole: bool) -> None:
    rest = b""
    for data in reads:
        data = rest + data
        keys, _, used, bad = parse_binary(data, table.reserve(len(data) // (4 * table.size)))
        table.add_keys(keys, "row", len(table.keys) + 1)
        rest = data[used:]
        if bad or len(rest) > limits.LONGEST_ROW:
            raise FormatError(f"{table.name}, row {len(table.keys) + 1}: it holds NaN or infinity, or is not binary")
        if len(table.keys) == table.most:
            if not whole:
                return
            if rest.strip():
                raise FormatError(f"{table.name}: the header promises {table.most:,} rows, but more data follows")


def is_text(start: bytes, size: int) -> bool:
    """Whether rows read as lines of text. Real binary rows do not.

    Parameters
    ----------
    start
        The first bytes after the header.
    size
        The number of dimensions.

    Returns
    -------
    bool
        True if all whole lines are a key and that many numbers.
    """
    lines = start[: start.rfind(b"\n") + 1] if len(start) > tuning.FILE_BLOCK // 2 else start
    _, vectors, _, used = parse_text(lines, size, sys.maxsize)
    return len(vectors) > 0 and used == len(lines) and (len(vectors) > 1 or size > 1 or lines.endswith(b"\n"))


def headless_size(start: bytes) -> int:
    """Find the dimensions of a text file without a header.

    Parameters
    ----------
    start
        The first bytes of the file.

    Returns
    -------
    int
        How many numbers most of the first lines end with, or 0.
    """

    def numbers(line: bytes) -> int:
        fields = line.rstrip().split(b" ")[:0:-1]
        return next((i for i, field in enumerate(fields) if not NUMBER.fullmatch(field)), len(fields))

    counts = [numbers(line) for line in start.split(b"\n", 20)[:20] if line.strip()]
    return max(sorted(set(counts)), key=counts.count, default=0)


def _first_bytes(reader: Reader, binary: bool, encoding: str) -> tuple[bytes, Iterator[bytes]]:
    reads = utf8_reads(reader, "utf-8" if binary else encoding, tuning.FILE_BLOCK)
    start = b""
    for data in reads:
        start += data
        if start.count(b"\n") > 20 or len(start) > 16 * tuning.FILE_BLOCK:
            break
    start = start.removeprefix(codecs.BOM_UTF8)
    if not binary and b"\n" not in start:
        return start.replace(b"\r", b"\n"), (data.replace(b"\r", b"\n") for data in reads)
    return start, reads


def _without_repeats(table: _Table) -> tuple[list[str], Array, dict[str, int] | None]:
    keys = table.keys
    table.vectors.resize((len(keys), table.size), refcheck=False)
    index = dict(zip(keys, range(len(keys))))
    if len(index) == len(keys):
        return keys, table.vectors, index
    repeated = next(key for row, key in enumerate(keys) if index[key] != row)
    warnings.warn(
        f"{table.name} repeats {len(keys) - len(index)} keys, such as {repeated!r}: the first of each is kept",
        stacklevel=4,
    )
    rows = sorted(dict(zip(reversed(keys), range(len(keys))[::-1])).values())
    return [keys[row] for row in rows], table.vectors[rows], None


def read(
    source: File, binary: bool, encoding: str, errors: str, limit: int | None, no_header: bool
) -> tuple[list[str], Array, dict[str, int] | None]:
    """Read a word2vec or GloVe file. Of two rows with one key the first is kept, with a warning.

    Parameters
    ----------
    source
        A path, a URL or an open file.
    binary
        Whether the format is binary, and not text.
    encoding
        The encoding of the keys.
    errors
        What to do with bytes that are not text, as in `bytes.decode`.
    limit
        The most rows to read, or None for all.
    no_header
        Whether the first line is a row, as in GloVe's text.

    Returns
    -------
    tuple[list[str], Array, dict[str, int] | None]
        The keys, their vectors, and each key's row. The last is None if repeated keys were dropped.

    Raises
    ------
    FormatError
        If the file is damaged, cut short or in another format. The message gives the line or the row.
    ValueError
        If `limit` is negative, or `no_header` is set for a binary file.
    MemoryError
        If the vectors would not fit.
    """
    if binary and no_header:
        raise ValueError("a binary file cannot be read without its header: no_header needs binary=False")
    if limit is not None and limit < 0:
        raise ValueError(f"limit must not be negative, not {limit}")
    with Reader(source) as reader:
        name = reader.name
        start, reads = _first_bytes(reader, binary, encoding)
        if not start:
            raise CutShortError(f"{name} is empty")
        if no_header:
            count, size = sys.maxsize, headless_size(start)
        elif header := HEADER.match(start):
            count, size, start = int(header[1]), int(header[2]), start[header.end() :]
        else:
            raise FormatError(
                f"{name}, line 1: expected the header 'count dimensions', but found {start[:40]!r}. Pass "
                "no_header=True for GloVe's format, or encoding= for UTF-16. Use load() for a saved model."
            )
        if not 0 < size < limits.LONGEST_ROW // 4:
            raise FormatError(f"{name}, line 1: these are not vectors, as they would have {size:,} dimensions")
        if binary and is_text(start, size):
            raise FormatError(f"{name}, line 2: this is a text file, so pass binary=False")
        most = min(count, limit or count)
        known = reader.size is not None and not no_header
        if known and most * (size * (4 if binary else 2) + 1) > (reader.size or 0):
            raise CutShortError(
                f"{name}, line 1: the header promises {count:,} rows of {size:,} values, "
                f"which do not fit in the file's {reader.size:,} bytes. It is cut short or damaged."
            )
        table = _Table(name, size, most, most * known, encoding if binary else "utf-8", errors)
        if binary:
            _read_binary(chain([start], reads), table, most == count)
        else:
            _read_text(chain([start], reads), table, 1 if no_header else 2, most == count)
    if len(table.keys) < most and not no_header:
        raise CutShortError(
            f"{name} is cut short at line {len(table.keys) + 2}: its header promises {count:,} rows, "
            f"but it has {len(table.keys):,}"
        )
    return _without_repeats(table)


def read_counts(source: File, encoding: str = "utf-8", errors: str = "strict") -> dict[str, int]:
    """Read lines of ``key count``, as word2vec.c's -save-vocab writes them.

    Parameters
    ----------
    source
        A path, a URL or an open file.
    encoding
        The encoding of the text.
    errors
        What to do with bytes that are not text, as in `bytes.decode`.

    Returns
    -------
    dict[str, int]
        Each key's count.

    Raises
    ------
    FormatError
        If a line is something else.
    """
    with Reader(source) as reader:
        text = b"".join(utf8_reads(reader, encoding)).decode("utf-8-sig", errors)
    counts = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            key, gap, count = line.rstrip().rpartition(" ")
            if not (gap and count.isdecimal()):
                raise FormatError(f"{reader.name}, line {number}: expected a key and its count, not {line[:60]!r}")
            counts[key] = int(count)
    return counts
