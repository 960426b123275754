"""Lists of edges: which columns hold the two ends and the weight, and the many layouts of a text file."""

import logging
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

from ..support import tuning
from ..support.errors import FormatError
from ..support.files import Reader
from .blocks import undecodable
from .columns import Block, Wanted, plain_name
from .delimited import Layout, last_line_end, row_at
from .kinds import extension_of, kind_in
from .scalars import NUMBER, matches
from .table_files import file_blocks, start_and_rest, whole_rows

logger = logging.getLogger(__name__)

SOURCE = re.compile(r"(source|src|from|start|head|origin|u|i|row)(node|vertex)?(id|idx|name)?|(node|vertex|id|v)[1a]")
TARGET = re.compile(
    r"(target|tgt|dst|dest|destination|to|end|tail|v|j|col)(node|vertex)?(id|idx|name)?|(node|vertex|id|v)[2b]"
)
WEIGHT = re.compile(r".*weights?|w|wt|value|count|strength")
ROW_NUMBER = re.compile(r"|unnamed0|index|indexlevel0|id|edgeid")
# The dict is what networkx writes after each edge. Of that, only the weight is kept.
ATTRIBUTES = r""" \{(?:(?:.*, )?['"]weight['"]: (?:np\.\w+\()?([^,})]+).*|(?:['"].*)?)\}$"""


def _named(pattern: re.Pattern[str], columns: Sequence[Any]) -> int | None:
    plain = (re.sub(r"[\W_]", "", plain_name(name)) if isinstance(name, str) else "?" for name in columns)
    return next((place for place, name in enumerate(plain) if pattern.fullmatch(name)), None)


class EdgeColumns(Wanted):
    """The source is `column`, and `tags` has the target and the weight. None is to be found, and False is no weight."""

    __slots__ = ()

    @property
    def names(self) -> list[Any]:
        return [self.column, *self.tags]

    def places(self, table: str, columns: Sequence[Any], hint: str = "") -> list[int]:
        """Find the columns by the user's names, or by usual ones, or else by their order."""
        source, target, weight = (
            None if name is None or name is False else self._place(table, columns, name) for name in self.names
        )
        if source is None and target is None and None not in (usual := [_named(p, columns) for p in (SOURCE, TARGET)]):
            source, target = usual
        if weight is None and self.tags[1] is not False:
            weight = _named(WEIGHT, columns)
        free = [place for place in range(len(columns)) if place not in (source, target, weight)]
        missing = [source, target].count(None)
        if len(free) > missing and free[0] == 0 and _named(ROW_NUMBER, columns[:1]) == 0:
            del free[0]
        if len(free) < missing and self.tags[1] is None and weight is not None:  # So this is an end after all.
            free, weight = sorted([*free, weight]), None
        if len(free) < missing:
            raise ValueError(f"{table} needs a column for each end of an edge, but it has {list(columns)!r:.200}")
        ends = [free.pop(0) if end is None else end for end in (source, target)]
        if weight is None and self.tags[1] is None and free:
            if not isinstance(columns[free[0]], str) and free[0] == 2:
                weight = 2
            elif len(free) == 1:
                logger.warning("%s: the column %r is not used. If it holds weights, name it", table, columns[free[0]])
        return ends if weight is None else [*ends, weight]

    @staticmethod
    def _place(table: str, columns: Sequence[Any], name: str | int) -> int:
        if isinstance(name, int) and name not in columns and 0 <= name < len(columns):
            return name
        return Wanted(name).places(table, columns)[0]


def _delimiter(rows: list[bytes]) -> str:
    """Tell what stands between the cells of some rows. A space stands for any white space."""
    rows = [row for row in (re.sub(ATTRIBUTES.encode(), b"", row) for row in rows) if re.search(rb"\S[\s,;|]+\S", row)]
    if all(re.match(rb"\s*-?\d+\s+-?\d+(\s|$)", row) for row in rows[1:]) and len(rows) > 1:
        return "\t" if all(b"\t" in row and b" " not in row for row in rows[1:]) and b"\t" in rows[0] else " "
    for delimiter in "\t;,|":
        if 2 * sum(delimiter.encode() in row for row in rows) > len(rows):
            return delimiter
    return " "


def _is_header(first: list[str], later: list[list[str]]) -> bool:
    """Whether a row has the names of the columns: it looks unlike the later rows, or has the usual names."""
    first, later = [cell.strip() for cell in first], [[cell.strip() for cell in row] for row in later]
    if {cell for row in later for cell in row} & set(filter(None, first)):
        return False
    if None not in (_named(SOURCE, first), _named(TARGET, first)) or _named(WEIGHT, first[2:]) is not None:
        return True
    later = [row for row in later if len(row) >= len(first)]

    def stands_out(place: int, pattern: str) -> bool:
        below = [row[place] for row in later if row[place]]
        return bool(below) and not re.search(pattern, first[place]) and all(re.search(pattern, c) for c in below)

    ends = any(stands_out(0, pattern) and stands_out(1, pattern) for pattern in (NUMBER, r"\d"))
    return ends or any(first[place] and stands_out(place, NUMBER) for place in range(2, len(first)))


class _EdgeText:
    """How to parse a text file of edges, as its first bytes show. The edges begin at `body_start`."""

    def __init__(self, name: str, start: bytes, wanted: EdgeColumns, header: bool | None, encoding: str) -> None:
        self._name, self._encoding = name, encoding
        if b"\0" in start[:64]:
            raise undecodable(name, encoding, 0, start)
        found = re.finditer(rb"[^\r\n]+", start)
        filled = (line for line in found if not re.match(rb"\s*([#%]|//)|[\s,;\x1a]*$|sep=.$", line[0]))
        lines = list(islice(filled, tuning.EDGE_SAMPLE))
        self.delimiter = _delimiter([line[0] for line in lines])
        rows = [self._cells(line[0]) for line in lines]
        # Rows with one cell are titles if a header follows, and otherwise nodes without edges.
        top = next((i for i, row in enumerate(rows) if sum(map(bool, row)) > 1), None)
        first = ["", ""] if top is None else rows[top]
        if header is None and top is not None:
            header = any(isinstance(given, str) for given in wanted.names) or _is_header(first, rows[top + 1 :])
        self._has_header = bool(header) and top is not None
        self.body_start = lines[top].end() if header and top is not None else 0
        self._check_encoding(0, start[: self.body_start])
        self._width, self._layout = len(first), None
        if self.delimiter == " " and not header:  # Any line may have a weight.
            self._width = max(3, self._width)
        self._places = wanted.places(name, first if self._has_header else range(self._width))
        if self.delimiter != " " and top is not None:
            columns = Wanted(self._places[0], tuple(self._places[1:]), scalars=True)
            self._layout = Layout(name, start[lines[top].start() :], columns, encoding, self.delimiter)

    def _cells(self, line: bytes) -> list[str]:
        if self.delimiter != " ":
            return row_at(line, 0, self.delimiter).cells
        return [cell.decode(errors="replace") for cell in re.sub(rb"\s#\s.*|" + ATTRIBUTES.encode(), b"", line).split()]

    def _check_encoding(self, lines_before: int, block: bytes) -> None:
        try:
            block.decode()
        except UnicodeDecodeError:
            raise undecodable(self._name, self._encoding, lines_before, block) from None

    def last_end(self, data: bytes) -> int:
        return self._layout.last_end(data) if self._layout and b"#" not in data else last_line_end(data)

    def parse(self, lines_before: int, block: bytes) -> list[Any]:
        if not self._layout:
            return self._parse_spaced(lines_before, block)
        edge = re.escape(self.delimiter.encode())
        if b"#" in block or b"%" in block or b"//" in block or b"sep=" in block:
            # Under a header, a row that begins with a hashtag is an edge.
            kept = rb"(?![^\s\d#%%][^\r\n]*%s)" % edge if self._has_header else b""
            block = re.sub(rb"(?<![^\r\n])(?:[ \t]*(?:[#%%]%s|//)[^\r\n]*|sep=.(?=[\r\n]))" % kept, b"", block)
        try:
            return self._layout.parse(lines_before, block)
        except FormatError:  # A node without edges may stand alone on its line.
            padding = self.delimiter.encode() * (self._width - 1)
            lone = rb"(?<![^\r\n])(?![\d.]+ )[^\t,;|\r\n]+(?=[\r\n])"
            return self._layout.parse(lines_before, re.sub(lone, rb"\g<0>" + padding, block))

    def _parse_spaced(self, lines_before: int, block: bytes) -> list[Any]:
        import pyarrow
        import pyarrow.compute as compute

        self._check_encoding(lines_before, block)
        lines = compute.split_pattern(pyarrow.array([block.replace(b"\r", b"\n")], pyarrow.large_string()), "\n")
        lines = compute.ascii_trim(lines.flatten(), " \t\x1a")
        if b"#" in block or b"%" in block or b"//" in block:
            lines = compute.replace_substring_regex(lines, r"^([#%]|//).*|\s+#\s.*", "")
        if b" {" in block:
            lines = compute.ascii_trim_whitespace(compute.replace_substring_regex(lines, ATTRIBUTES, r" \1"))
        lines = lines.filter(compute.not_equal(lines, ""))
        cells = compute.ascii_split_whitespace(lines)
        widths, offsets = cells.value_lengths().to_numpy(), cells.offsets.to_numpy()[:-1]
        wrong = (widths != self._width) & (widths > (3 if self._width == 3 else 1))
        if (widths == 1).any():
            wrong |= (widths == 1) & matches(lines, r"^-?\d+[,;|]")
        if wrong.any():
            raise FormatError(
                f"{self._name} has the line {lines.filter(wrong)[0].as_py()!r:.80}, which does not fit the others. "
                "Each line must hold one edge. Names with spaces need commas or tabs between them, and "
                "networkx.read_adjlist reads lists of neighbours"
            )
        columns = [cells.values.take(pyarrow.array(offsets + place, mask=widths <= place)) for place in self._places]
        if b'"' in block:  # R puts quotes around every string.
            columns = [compute.replace_substring_regex(column, '^"(.*)"$', r"\1") for column in columns]
        return columns[:2] + [weights.fill_null("1") for weights in columns[2:] if weights.null_count < len(weights)]


def edge_blocks(header: bool | None, reader: Reader, wanted: EdgeColumns, encoding: str) -> Iterator[Block]:
    """Read the ends of one file's edges, and their weights if it has any. `header` is None if it is not known."""
    opening = reader.peek(tuning.DUMP_START)
    opening = opening if isinstance(opening, str) else opening.decode(encoding, "replace")
    if re.match(r"%%MatrixMarket matrix", opening) or extension_of(reader.name) == ".mtx":
        raise FormatError(f"{reader.name} is a Matrix Market file: pass scipy.io.mmread(path)")
    if re.search(r"^\s*(\*vertices\b|(strict )?(di)?graph\b[^\n]*\s*[\[{]\s*$|<graphml|<gexf)", opening, re.I | re.M):
        raise FormatError(f"{reader.name} is not a list of edges: read it with networkx, and pass the graph")
    if kind_in(reader, encoding) not in ("text", "csv"):
        yield from file_blocks(reader, wanted, encoding)
        return
    start, reads = start_and_rest(reader, encoding)
    text = _EdgeText(reader.name, start, wanted, header, encoding)
    body = chain(filter(None, chain([start[text.body_start :]], reads)), [b""])
    for lines, block in whole_rows(reader.name, body, text.last_end, start[: text.body_start].count(b"\n")):
        yield Block(reader.name, partial(text.parse, lines, block), text.delimiter)
