"""The layout of a CSV or TSV file: its header, its delimiter and its quotes."""

import re
from itertools import islice
from typing import Any, NamedTuple

from ..support import tuning
from ..support.errors import FormatError
from .blocks import undecodable
from .columns import Wanted, plain_name
from .kinds import COLUMN_NAME, extension_of

DELIMITERS = ",;\t|"
NO_DELIMITER = "\x1f"
NUMBER_HINT = ". If it has no header, give the column's number"
HINT = NUMBER_HINT + ". If it is plain text, pass LineSentence(path)"


def last_line_end(data: bytes) -> int:
    """Find where the last line ends, which is never between CR and LF. 0 means that none does."""
    return data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1


class _Row(NamedTuple):
    cells: list[str]
    delimiter: str
    start: int
    end: int


def row_at(data: bytes, start: int, delimiter: str) -> _Row:
    """Split one row. The csv module would refuse a long cell, and its limit is shared by the whole process."""
    edge, cells, end = re.escape(delimiter.encode()) + rb"\r\n", [], start
    cell = re.compile(rb'(?:"((?:[^"]++|"")*+)"|([^%s]*))(\r\n|[%s]|\Z)' % (edge, edge))
    while found := cell.match(data, end):
        cells.append((found[1].replace(b'""', b'"') if found[2] is None else found[2]).decode(errors="replace"))
        end = found.end()
        if found[3] != delimiter.encode():
            break
    return _Row(cells, delimiter, start, end)


def _header(name: str, data: bytes, column: str | int, delimiters: str) -> _Row:
    """Find the row and the delimiter that give a column's name, or else the most columns in the first row."""
    lines = (line for line in re.finditer(rb"[^\r\n]+", data) if not re.fullmatch(rb"[\s,;]*|sep=.", line[0]))
    starts = [line.start() for line in islice(lines, tuning.TITLE_ROWS)] or [len(data)]
    order = delimiters or ("\t" + DELIMITERS if extension_of(name) == ".tsv" else DELIMITERS)
    for delimiter in order:
        for start in starts:
            row = row_at(data, start, delimiter)
            if plain_name(column) in map(plain_name, row.cells) and (start == starts[0] or len(row.cells) > 1):
                return row
            if sum(map(bool, row.cells)) > 1:  # A title fills one cell. Below anything else, the name is a value.
                break
    rows = [row_at(data, starts[0], delimiter) for delimiter in order]
    # Text often holds commas, and hardly ever tabs.
    return max(rows, key=lambda row: (row.delimiter == "\t" and len(row.cells) > 1, len(row.cells)))


def _quotes_cells(data: bytes) -> bool:
    """Spreadsheets quote the cells of a TSV file, but most scripts leave a quote as an ordinary character."""
    return b'"' not in re.sub(rb'(?<![^\t\r\n])"(?:[^"]++|"")*+(?:"(?=[\t\r\n]|\Z)|\Z)', b"", data)


class Layout:
    """How to parse a file, as its first bytes show. The rows begin at `body_start`. `delimiter` may be known."""

    def __init__(self, name: str, start: bytes, wanted: Wanted, encoding: str, delimiter: str = "") -> None:
        self._name, self._encoding = name, encoding
        if b"\0" in start[:64]:
            raise undecodable(name, encoding, 0, start)
        cells, self.delimiter, header_start, header_end = _header(name, start, wanted.names[0], delimiter)
        self._width = len(cells)
        self.body_start = header_start if isinstance(wanted.column, int) else header_end
        self._check_encoding(start[: self.body_start], 0)
        self._quoted = self.delimiter != "\t" or _quotes_cells(start)
        if list(map(plain_name, cells)) == [plain_name(wanted.names[0])]:
            self.delimiter = NO_DELIMITER  # With one column, nothing shows which character its writer would quote.
        elif wanted.column is None and len(cells) == 1 and not COLUMN_NAME.fullmatch(cells[0].strip()):
            raise ValueError(f"{name} begins with {cells[0]!r:.60}. If that is a header, name the column{HINT}")
        columns = range(len(cells)) if isinstance(wanted.column, int) else cells
        self._places = wanted.places(name, columns, NUMBER_HINT if wanted.scalars else HINT)

    def _check_encoding(self, block: bytes, lines_before: int) -> None:
        try:
            block.decode()
        except UnicodeDecodeError:
            raise undecodable(self._name, self._encoding, lines_before, block) from None

    def last_end(self, data: bytes) -> int:
        """Find where the last whole row ends. Arrow would let a quote that is never closed swallow the later rows."""
        if not self._quoted or b'"' not in data:
            return last_line_end(data)
        edge = re.escape(self.delimiter.encode()) + rb"\r\n"
        cell = rb'(?<![^%s])"(?:(?:[^"]++|"")*+"(?=[%s])|(?:[^"\r\n]++|"")*+"(?=.))' % (edge, edge)
        rows = re.match(rb'(?:(?:[^"\r\n]++|%s|(?<=[^%s])")*+(?:\r?\n|\r(?=.)))*+' % (cell, edge), data, re.DOTALL)
        return rows.end() if rows else 0

    def parse(self, lines_before: int, block: bytes) -> list[Any]:
        """Parse whole rows, and give the wanted columns."""
        import pyarrow
        import pyarrow.csv

        def blank_or_bad(row: Any) -> str:
            return "error" if row.text.strip(" \t,;\x1a") else "skip"

        names, quote = [str(place) for place in self._places], self._quoted and '"'
        # With one column, a blank line is a missing row.
        parsing = pyarrow.csv.ParseOptions(
            delimiter=self.delimiter,
            quote_char=quote,
            newlines_in_values=True,
            ignore_empty_lines=self._width > 1,
            invalid_row_handler=blank_or_bad,
        )
        reading = pyarrow.csv.ReadOptions(
            use_threads=False, block_size=len(block) + 1, column_names=list(map(str, range(self._width)))
        )
        converting = pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pyarrow.string()),
            include_columns=sorted(set(names)),
            null_values=[""],
            strings_can_be_null=len(names) > 1,
        )
        try:
            table = pyarrow.csv.read_csv(pyarrow.BufferReader(block), reading, parsing, converting)
        except pyarrow.ArrowInvalid as error:
            self._check_encoding(block, lines_before)
            why = " ".join(re.sub(r"CSV parse error: (Row #\d+: )?", "", str(error)).split())
            raise FormatError(f"{self._name} has a row that does not fit its columns. {why}") from None
        return [table[name] for name in names]
