"""What all kinds of table share: choosing the columns, and blocks of their cells."""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from .._native.text.encode import is_missing
from ..support import tuning


class Block(NamedTuple):
    """Some rows of a table. Any thread may call `load` once, for the wanted columns as lists or Arrow arrays."""

    name: str
    load: Callable[[], Sequence[Any]]
    delimiter: str = ""  # It is set for a text file such as CSV, whose cells are strings whatever they stand for.


def plain_name(name: Any) -> Any:
    """A column's name without the case and the padding that spreadsheets add."""
    return name.strip().casefold() if isinstance(name, str) else name


class Wanted(NamedTuple):
    """The column of text that the user has named, if any, and the columns of tags."""

    column: str | int | None = None
    tags: tuple[str | int, ...] = ()
    scalars: bool = False  # Whether all of them hold ids, times or numbers, as in a log, and none holds text.

    @property
    def names(self) -> list[str | int]:
        return ["text" if self.column is None else self.column, *self.tags]

    def places(self, table: str, columns: Sequence[Any], hint: str = "") -> list[int]:
        """Find the wanted columns among a table's, or raise a ValueError that lists those."""
        tags = [_place(table, columns, tag, hint) for tag in self.tags]
        # pandas saves its index as a column, which users do not count as one.
        rest = [i for i, name in enumerate(columns) if i not in tags and name not in ("", "__index_level_0__")]
        if self.column is None and len(rest) == 1:
            return [*rest, *tags]
        advice = ". Name the one with the text: TextColumn(table, column), or --column" if self.column is None else ""
        return [_place(table, columns, self.names[0], advice + hint), *tags]

    def among(self, table: str, columns: Iterable[Any]) -> list[Any]:
        """The wanted columns, as the table spells them."""
        names = list(columns)
        return [names[place] for place in self.places(table, names)]

    def keys_in(self, table: str, rows: Iterable[Any]) -> list[Any] | None:
        """The wanted keys of some dicts, not all of which need have them. None means that the rows are bare cells."""
        keys: dict[Any, Any] = {}
        for row in rows:
            if isinstance(row, Mapping):
                keys.update(row)
            if all(name in keys for name in self.names):
                break
        return self.among(table, keys) if keys or self.tags else None


def _place(table: str, columns: Sequence[Any], name: str | int, hint: str) -> int:
    found = [i for i, column in enumerate(columns) if column == name]
    found = found or [i for i, column in enumerate(columns) if plain_name(column) == plain_name(name)]
    if len(found) == 1:
        return found[0]
    listed = ", ".join(f"{column!r:.40}" for column in columns[: tuning.MOST_LISTED_COLUMNS])
    listed += ", ..." * (len(columns) > tuning.MOST_LISTED_COLUMNS)
    problem = "several columns" if found else "no column"
    raise ValueError(f"{table} has {problem} named {name!r}. Its columns are [{listed}]{hint}")


def columns_of(table: str, rows: list[Any], keys: list[Any] | None) -> list[list[Any]]:
    """Turn dicts into a list for each key. A row that is missing, or lacks a key, has None there."""
    if keys is None:
        return [rows]
    for row in rows:
        if not (isinstance(row, Mapping) or is_missing(row)):
            raise ValueError(f"{table} has rows with named columns, but one is {row!r:.60}")
    return [[row.get(key) if isinstance(row, Mapping) else None for row in rows] for key in keys]


def in_blocks(table: str, columns: Sequence[Any]) -> Iterator[Block]:
    """Cut columns that are in memory into blocks for one thread each."""
    cells = columns[0]
    size = sum(map(operator.length_hint, cells)) if isinstance(cells, list) else cells.nbytes
    step = len(cells) * tuning.TEXT_BLOCK // (size + len(cells) + 1) + 1
    for start in range(0, len(cells), step):
        yield Block(table, partial(list, [column[start : start + step] for column in columns]))
