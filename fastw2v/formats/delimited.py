"""Vectors in CSV and TSV, as spreadsheets, pandas and R save them."""

import csv
import io
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from statistics import mode

from .._native.formats.vector_rows import parse_text
from ..support import tuning
from ..support.errors import FormatError
from ..support.files import Reader
from . import columns, word2vec

DELIMITERS = ";\t|,"  # The comma is last, since it may be the decimal sign beside the others.
NUMBER = re.compile(r"\s*[-+]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan|inf)\s*", re.IGNORECASE)
LIST = re.compile(r"\s*[\[({]?\s*[-+]?\.?\d[-+.\deE]*[\s,]+[-+]?\.?\d[-+.\deE\s,]*[\])}]?\s*")
LIST_MARKS = bytes.maketrans(b"[](){},\r\n", b" " * 9)
DECIMAL_COMMA = bytes.maketrans(b",.\r\n", b".,  ")  # A point may then group thousands, so it must not pass.
DECIMAL_POINT = bytes.maketrans(b"\r\n", b"  ")


def _kind(cell: str) -> columns.Kind:
    return "number" if NUMBER.fullmatch(cell) else "list" if LIST.fullmatch(cell) else "text"


def _trimmed(row: list[str]) -> list[str]:
    while row and not row[-1].strip():
        row.pop()
    return row


@dataclass
class Sample:
    """The first rows of a table. `top` is the place of its header or its first vector, below any titles."""

    delimiter: str
    rows: list[list[str]]
    width: int
    top: int

    @property
    def body(self) -> list[list[str]]:
        """The whole rows that are surely no header, or else the only row."""
        return [row for row in self.rows[self.top + 1 :] if len(row) == self.width] or [self.rows[self.top]]

    def kinds(self) -> list[columns.Kind]:
        """What most cells of each column hold."""
        return [mode([_kind(cell) for cell in cells if cell] or ["text"]) for cells in zip(*self.body)]

    def has_header(self) -> bool | None:
        """Whether the top row names the columns. None means that it reads as well either way."""
        row = self.rows[self.top]
        numbers = [cell.strip() for cell in row if _kind(cell) != "text"]
        if not numbers:
            return len(set(row)) == len(row)
        values = [float(cell.replace(",", ".")) if _kind(cell) == "number" else None for cell in numbers]
        # The column of the keys may have a number for its name too.
        runs = [values, values[1:]] if len(values) == len(row) else [values]
        if not any(run == list(range(first, first + len(run))) for run in runs for first in (0, 1)):
            return False
        named = any(cell.strip().lower() in {"", *columns.KEY_NAMES} for cell in row)
        if named or len(numbers) >= tuning.PLAINLY_NUMBERED or "text" in self.kinds()[1:]:
            return True
        return None if all(map(str.isdecimal, numbers)) else False

    def has_decimal_comma(self) -> bool:
        cells = "".join(cell for row in self.body for cell in row[1:] if NUMBER.fullmatch(cell))
        return cells.count(",") > cells.count(".")


def _sample_with(text: str, delimiter: str) -> Sample | None:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows += map(
            _trimmed, islice(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter), 2 * tuning.SAMPLE_ROWS)
        )
    widths = [len(row) for row in reversed(rows) if row]
    # A short file may have as many titles as vectors, so those count only if no row has several cells.
    width = mode([width for width in widths if width > 1 or len(widths) > tuning.SAMPLE_ROWS] or [0])
    if width < 2:
        return None
    # R leaves out the name of the first column.
    top = next(i for i, row in enumerate(rows) if len(row) >= width or (len(row) == width - 1 > 1 and row[0] == "V1"))
    rows[top][:0] = [""] * (width - len(rows[top]))
    return Sample(delimiter, rows, width, top)


def sample_of(start: bytes) -> Sample | None:
    """Read the first rows of UTF-8 text as a table. None means that it is no table, or plain rows with tabs."""
    text = start[: start.rfind(b"\n") + 1 or None].decode("utf-8-sig", "replace")
    for delimiter in DELIMITERS:
        if delimiter not in text or not (sample := _sample_with(text, delimiter)):
            continue
        kinds, row, header = sample.kinds(), sample.body[0], sample.has_header()
        if header and len(sample.rows) > sample.top + 1 and set(kinds) != {"text"}:
            return sample
        # Some columns of numbers are enough, so that the reader can name a cell that is none.
        numeric = kinds[1:].count("number") >= min(2, len(kinds) - 1) and " " not in row[-1].strip()
        plain = numeric or (kinds[1:] == ["list"] and row[1].lstrip()[:1] in "[({")
        quoted = delimiter == "\t" and '\t"' in text[:1000]
        if plain and (delimiter != "\t" or header is None or quoted or "list" in kinds or sample.has_decimal_comma()):
            return sample
    return None


def _lines(reads: Iterator[bytes], name: str, encoding: str, errors: str) -> Iterator[str]:
    line = 1
    for block in word2vec.line_blocks(reads, name):
        try:
            yield from io.StringIO(block.decode("utf-8", errors), newline="")
        except UnicodeDecodeError as error:
            line += block.count(b"\n", 0, error.start)
            raise FormatError(f"{name}, line {line}: this is not {encoding} text. Pass encoding=.") from None
        line += block.count(b"\n")


def _columns(sample: Sample, header: bool | None, key_column: str | None, name: str) -> tuple[int, list[int], int]:
    """Give the column of the keys, those of the values, and the number of rows above the vectors."""
    top = sample.rows[sample.top]
    if header is None and (header := key_column in top or sample.has_header()) is None:
        raise FormatError(
            f"{name}, line {sample.top + 1}: {sample.delimiter.join(top)!r} may be a header or a vector. "
            "Pass header=True or header=False (--header, --no-header)."
        )
    if header:
        names = ["key", *top[1:]] if top[0] in top[1:2] else top[: sample.width]
        return *columns.pick(names, sample.kinds(), key_column, name), sample.top + 1
    if key_column is not None:
        raise FormatError(f"{name} has no header, and so no column {key_column!r}")
    # Without a header, a title cannot be told from a row that lost its values.
    return 0, list(range(1, sample.width)), int(sample.top > 0 and "".join(sample.rows[0]).startswith("sep="))


def read(
    reader: Reader, encoding: str, errors: str, limit: int | None, header: bool | None, key_column: str | None
) -> word2vec.Found:
    """Read a table of keys and values. The values have a column each, or are a list in one cell."""
    name, (start, reads) = reader.name, word2vec.first_bytes(reader, False, encoding)
    if not (sample := sample_of(start)):
        raise FormatError(f"{name} is not a table of vectors")
    key, values, above = _columns(sample, header, key_column, name)
    listed = sample.kinds()[values[0]] == "list"
    marks = LIST_MARKS if listed else DECIMAL_COMMA if sample.has_decimal_comma() else DECIMAL_POINT
    size = mode(len(row[values[0]].encode().translate(marks).split()) for row in sample.body) if listed else len(values)
    table = word2vec.GrowingTable(name, size, limit or sys.maxsize, 0, "utf-8", errors)
    padded = all(cell.startswith(" ") for row in sample.body for cell in row[1:])
    lines = _lines(chain([start], reads), name, encoding, errors)
    rows = csv.reader(lines, delimiter=sample.delimiter, skipinitialspace=padded, strict=True)
    take, least = itemgetter(*values), max(key, *values) + 1

    def cells() -> Iterator[tuple[int, str, bytes]]:
        for row in islice(rows, above, None):
            if not any(map(str.strip, row)) or row == ["\x1a"]:
                continue
            if len(row) < least or any(map(str.strip, row[sample.width :])):
                raise FormatError(f"{name}, line {rows.line_num}: expected {sample.width} cells, but found {len(row)}")
            if "\n" in row[key] and re.search(r"[\t,;|]-?\d.*\n", row[key]):
                raise csv.Error("a lone quote joins this row to those before it")
            text = " ".join(take(row)) if len(values) > 1 else take(row)
            yield rows.line_num, row[key], b" " + text.encode(errors="replace").translate(marks)

    wanted = islice(cells(), table.most)
    try:
        while batch := list(islice(wanted, tuning.FILE_BLOCK // (10 * size) + 1)):
            numbers, keys, texts = zip(*batch)
            extra, vectors, _, _ = parse_text(b"\n".join(texts), size, len(batch), 1)
            if extra != b"\n" * len(batch):  # What precedes a row's last values comes back as its key.
                bad = next(i for i, text in enumerate(texts) if parse_text(text, size, 1, 1)[0] != b"\n")
                raise FormatError(f"{name}, line {numbers[bad]}: {word2vec.why_not_values(texts[bad].split(), size)}")
            table.reserve(len(batch))[:] = vectors
            table.keys += keys
    except csv.Error as error:
        raise FormatError(f"{name}, line {rows.line_num}: its quotes or line ends are broken ({error})") from None
    if above <= sample.top or not any(table.keys):
        word2vec.require_keys(table.keys, name)
    return word2vec.without_repeats(name, table.keys, table.finished())
