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
from .spacing import Spacing, headless_size, spacing_of

type Found = tuple[list[Any], Array, dict[Any, int] | None]  # The keys, their vectors, and each key's row.

HEADER = re.compile(rb"[ \t\r\n]*(\d{1,18})[ \t]+(\d{1,9})[ \t\r]*(\n|\Z)")
HOLDS_VALUES = re.compile(r"^$|(^|[,;:|\[])-?(\d*\.\d+|0|\d(?=e))(e[-+]?\d+)?$|[ \t]\S?\d\.\d{4}")
QUOTED = re.compile(r'"([^"]|"")*"')
# A key may hold spaces, so a row with a value too many would pass for a longer key. "web 2.0" is one; these are not.
ENDS_IN_VALUE = re.compile(r" (-?0?\.\d+|-\d+\.\d+|\d+\.\d{3,}|-?\d(\.\d+)?e-\d+)$", re.MULTILINE)


class GrowingTable:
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

    def finished(self) -> Array:
        """Give the rows, without the room that was left over."""
        self.vectors.resize((len(self.keys), self.size), refcheck=False)
        return self.vectors


def line_blocks(reads: Iterator[bytes], name: str) -> Iterator[bytes]:
    """Regroup reads into blocks of whole lines. The last block is what follows the last line end."""
    rest = b""
    for data in reads:
        if cut := data.rfind(b"\n") + 1:
            yield b"".join((rest, memoryview(data)[:cut]))
            rest = b""
        rest += data[cut:]
        if len(rest) > limits.LONGEST_ROW:
            raise FormatError(f"{name} has a line of over {limits.LONGEST_ROW >> 20} MB")
    yield rest


def why_not_values(fields: list[bytes], size: int) -> str:
    """Say why some fields are not `size` finite numbers."""
    bad = next((field for field in fields[-size:] if not len(parse_text(b"k " + field, 1, 1)[1])), None)
    if bad is None:
        return f"expected {size} values, but found {len(fields)}"
    return f"{bad[:40].decode(errors='replace')!r} is not a finite number"


def _why_bad(line: bytes, size: int, spacing: Spacing) -> str:
    fields = line.partition(b"\t")[2].split() if spacing is Spacing.TAB and b"\t" in line else line.split()[1:]
    if re.search(rb"[\x00-\x08\x0e-\x1b]", line):
        return "this is not a row of text. If the file is binary, pass binary=True"
    if len(fields) < size:
        return f"expected a key and {size} values, but found {line.rstrip()[:60]!r}"
    return why_not_values(fields, size)


def _is_cut(text: bytes, size: int) -> bool:
    """Whether rows that lack their last line end were cut inside the last number, to judge by the other numbers."""
    *others, last = (field for line in text.split(b"\n") for field in line.split()[-size:])
    if last.endswith(b"."):
        return not any(field.endswith(b".") for field in others)
    decimals = [len(field.partition(b".")[2]) for field in others[size:] or others]  # The first row may be a part.
    return len(others) >= tuning.FEWEST_TO_COMPARE and len(last.partition(b".")[2]) < min(decimals)


def _unquoted(keys: list[str]) -> list[str]:
    """Undo the quotes of pandas and spreadsheets. Other writers leave a quote bare, and theirs belong to the key."""
    marked = [key for key in keys if '"' in key]
    needed = len(marked) == len(keys) or all(re.search('[",]', key[1:-1]) for key in marked)
    if marked and needed and all(map(QUOTED.fullmatch, marked)):
        return [key[1:-1].replace('""', '"') if '"' in key else key for key in keys]
    return keys


def _read_text(reads: Iterator[bytes], table: GrowingTable, line: int, whole: bool, spacing: Spacing) -> None:
    def parse(block: bytes) -> tuple[Any, ...]:
        return block, *parse_text(block, table.size, table.most, spacing)

    blocks, before, spaced = line_blocks(reads, table.name), b"", None
    with closing(ordered_map(parse, blocks, min(usable_cpus(), tuning.MOST_FILE_THREADS))) as results:
        for block, keys, vectors, lines, used in results:
            if len(vectors) > (room := table.most - len(table.keys)):
                keys, vectors, lines, used = parse_text(block, table.size, room, spacing)
            table.reserve(len(vectors))[:] = vectors
            text = table.add_keys(keys, "line", line)
            if " " in text and spacing is not Spacing.TAB:
                if odd := ENDS_IN_VALUE.search(text):
                    number = line + text.count("\n", 0, odd.start())
                    raise FormatError(f"{table.name}, line {number}: the row has more than {table.size} values")
                spaced = spaced or re.search(r"^.*[^ \n] +$", text, re.MULTILINE)
            line += lines
            ends_open = len(vectors) and used == len(block) and not block[-1:].isspace()
            if ends_open and _is_cut(before[-(1 << 16) :] + block, table.size):
                raise FormatError(
                    f"{table.name}, line {line - 1}: the file seems cut short, as its last number is shorter than "
                    "the others and no line end follows. If it is whole, add a line end."
                )
            full, before = len(table.keys) == table.most, block
            if full and not whole:
                break
            if (rest := block[used:]).strip(b"\r\n\t \x1a"):
                why = f"the header promises {table.most:,} rows, but more follow"
                why = why if full else _why_bad(rest.partition(b"\n")[0], table.size, spacing)
                raise FormatError(f"{table.name}, line {line}: {why}")
    if spacing is Spacing.TAB:
        table.keys = _unquoted(table.keys)
    elif all_end_in_decimals(table.keys):
        raise FormatError(f"{table.name}: every row has more than {table.size} values")
    if spaced:
        warnings.warn(f"{table.name} has keys that end in a space, such as {spaced[0]!r}: they keep it", stacklevel=4)


def require_keys(keys: list[str], name: str) -> None:
    """Refuse a file without a header whose first column, which was taken for the keys, holds values too."""
    if keys == [""] or (len(keys) > 1 and all(map(HOLDS_VALUES.search, keys))):
        raise FormatError(
            f"{name} seems to have no keys, as its rows start with the likes of {keys[0]!r}. Pass keys and vectors "
            "to add_vectors. If these are the keys, name the columns, or use load_word2vec_format(no_header=True)."
        )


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


def _read_binary(reads: Iterator[bytes], table: GrowingTable, whole: bool) -> None:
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


def is_printable(start: bytes, size: int) -> bool:
    """Whether rows hold only the bytes of text, be they good rows or not. Keys may be in any encoding."""
    values = re.split(rb"[ \t]", start[: 4 * size + 4096], maxsplit=1)[-1][: 4 * size]
    line = values.partition(b"\n")[0]
    printable = re.fullmatch(rb"[ -~\t\r\n]*", line if len(line) >= 8 else values)
    return bool(printable) and not re.search(rb"[\x00-\x07]", start[:4096])


def _is_sparse(start: bytes) -> bool:
    fields = start.partition(b"\n")[0].split()[1:]
    return bool(fields) and all(re.fullmatch(rb"\d+:[-+.\deE]+", field) for field in fields)


def first_bytes(reader: Reader, binary: bool, encoding: str) -> tuple[bytes, Iterator[bytes]]:
    """Give the first lines and the reads after them. Text comes as UTF-8, and not with CR alone as its line end."""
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


def first_rows(keys: list[Any]) -> list[int]:
    """List the rows in which a key comes for the first time."""
    return sorted(dict(zip(reversed(keys), range(len(keys))[::-1])).values())


def without_repeats(name: str, keys: list[Any], vectors: Array) -> Found:
    """Keep the first row of each key, with a warning if there are others. The index is None in that case."""
    index = dict(zip(keys, range(len(keys))))
    if len(index) == len(keys):
        return keys, vectors, index
    repeated = next(key for row, key in enumerate(keys) if index[key] != row)
    warnings.warn(
        f"{name} repeats {len(keys) - len(index)} keys, such as {repeated!r}: the first of each is kept", stacklevel=5
    )
    rows = first_rows(keys)
    return [keys[row] for row in rows], vectors[rows], None


def read(reader: Reader, binary: bool, encoding: str, errors: str, limit: int | None, no_header: bool) -> Found:
    """Read up to `limit` rows of a word2vec or GloVe file. A FormatError gives the line or the row of any fault."""
    name, (start, reads), line = reader.name, first_bytes(reader, binary, encoding), 1
    if not start:
        raise CutShortError(f"{name} is empty")
    if no_header:
        count, size = sys.maxsize, headless_size(start)
    elif header := HEADER.match(start):
        count, size, start, line = int(header[1]), int(header[2]), start[header.end() :], 1 + header[0].count(b"\n")
    else:
        raise FormatError(
            f"{name}, line 1: expected the header 'count dimensions', but found {start[:40]!r}. Pass "
            "no_header=True for GloVe's format, or encoding= for UTF-16. KeyedVectors.load finds the format itself."
        )
    if _is_sparse(start) and is_printable(start, size):
        raise FormatError(f"{name}, line {line}: these are sparse vectors of index:value pairs, which are not read")
    if not 0 < size < limits.LONGEST_ROW // 4:
        why = f"they would have {size:,} dimensions" if size else f"no values follow a key in {start[:40]!r}"
        raise FormatError(f"{name}, line 1: these are not vectors, as {why}")
    if binary and (is_text(start, size) or (len(start) >= tuning.FEWEST_PRINTABLE and is_printable(start, size))):
        raise FormatError(f"{name}, line 2: this is a text file, so pass binary=False")
    most = min(count, limit or count)
    known = reader.size is not None and not no_header
    if known and most * (size * (4 if binary else 2) + 1) > (reader.size or 0):
        raise CutShortError(
            f"{name}, line 1: the header promises {count:,} rows of {size:,} values, "
            f"which do not fit in the file's {reader.size:,} bytes. It is cut short or damaged."
        )
    table = GrowingTable(name, size, most, most * known, encoding if binary else "utf-8", errors)
    if binary:
        _read_binary(chain([start], reads), table, most == count)
    else:
        _read_text(chain([start], reads), table, line, most == count, spacing_of(start))
    if len(table.keys) < most and not no_header:
        raise CutShortError(
            f"{name} is cut short at line {len(table.keys) + 2}: its header promises {count:,} rows, "
            f"but it has {len(table.keys):,}"
        )
    return without_repeats(name, table.keys, table.finished())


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
