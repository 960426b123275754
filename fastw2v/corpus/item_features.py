"""Reading the features of items from a dict, a table or a file."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from .._native.text.encode import is_missing
from ..support.progress import Progress
from .columns import Block, Wanted, plain_name
from .kinds import is_file
from .source import Source
from .table_files import file_blocks
from .table_objects import is_table, object_blocks

ITEM_COLUMN = re.compile(r"(.*[\W_])?(item|product|sku|asin|key|node|word)|.*(id|code)")
BARE_COLUMNS = ("feature", "features")  # Their values are whole features, and so get no prefix.
INDEX_COLUMNS = ("", "unnamed: 0", "__index_level_0__")  # pandas saves its index under these names.
WHOLE_FLOAT = re.compile(r"-?[0-9]+\.0")


def text_of(value: Any) -> str | None:
    """An item or a feature as text, so that 17 from Parquet and "17" from CSV are the same. None is a missing one."""
    if isinstance(value, str):
        return str.__str__(value) or None
    if is_missing(value) or (isinstance(value, np.floating) and np.isnan(value)):
        return None
    if isinstance(value, int | np.integer | np.bool_):
        return str(value)
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))  # pandas turns integers into floats where one of them is missing.
    raise TypeError(
        f"items and features must be strings or integers, not {value!r:.60}. Put measures such as prices into ranges."
    )


def features_in(cell: Any, column: Any = BARE_COLUMNS[0]) -> list[str]:
    """The features in one value, a list of values, or a dict of columns."""
    if isinstance(cell, Mapping):
        return [feature for name, inner in cell.items() for feature in features_in(inner, name)]
    if isinstance(cell, Iterable) and not isinstance(cell, str | bytes):
        # The order of a set changes from run to run, and the order of features decides how their sum is rounded.
        values = sorted(cell, key=str) if isinstance(cell, set | frozenset) else cell
        return [feature for inner in values for feature in features_in(inner, column)]
    if (text := text_of(cell)) is None:
        return []
    return [text if plain_name(column) in BARE_COLUMNS else f"{plain_name(column)}={text}"]


def _item_place(table: str, columns: Sequence[Any]) -> int:
    names = [str(plain_name(name)) for name in columns]
    if "item" in names:
        return names.index("item")
    first = next((place for place, name in enumerate(names) if name not in INDEX_COLUMNS), None)
    if first is None or not ITEM_COLUMN.fullmatch(names[first]):
        raise ValueError(
            f"{table} needs a header that names the column of items 'item', but its columns are {list(columns)!r:.200}"
        )
    return first


class _AllColumns(Wanted):
    """Asks a table for its items and then for all its other columns. `found` has their names."""

    found: list[Any] | None = None

    def places(self, table: str, columns: Sequence[Any], hint: str = "") -> list[int]:
        item = _item_place(table, columns)
        places = [item, *(i for i, name in enumerate(columns) if i != item and plain_name(name) not in INDEX_COLUMNS)]
        if len(places) == 1:
            raise ValueError(f"{table} has no column of features beside {columns[item]!r}")
        self.found = [columns[place] for place in places]
        return places

    def keys_in(self, table: str, rows: Iterable[Any]) -> None:
        """Dicts are taken whole, since any of them may bring a new key."""
        self.found = None


class _Files(Source):
    _files_attribute = "source"

    def __init__(self, source: Any) -> None:
        self.source = source

    def blocks(self, wanted: Wanted, encoding: str) -> Iterator[Block]:
        with closing(self._readers(1, Progress())) as readers:
            for reader in readers:
                yield from file_blocks(reader, wanted, encoding)


def _cells(column: Any, from_file: bool) -> list[Any]:
    cells: list[Any] = column if isinstance(column, list) else column.to_pylist()
    if not (from_file and all(isinstance(cell, str | None) for cell in cells)):
        return cells
    cells = [cell and cell.strip() for cell in cells]
    # pandas writes a column of integers as 17.0 if one of them is missing.
    whole = all(WHOLE_FLOAT.fullmatch(cell) for cell in cells if cell)
    return [cell and cell[:-2] for cell in cells] if whole else cells


def _rows(blocks: Iterable[Block], wanted: _AllColumns, from_file: bool) -> Iterator[tuple[Any, Any]]:
    item = None
    for block in blocks:
        items, *others = (_cells(column, from_file) for column in block.load())
        if wanted.found:
            names = wanted.found[1:]
            yield from zip(items, ([{name: cell} for name, cell in zip(names, row)] for row in zip(*others)))
            continue
        for row in items:
            if isinstance(row, Mapping):
                item = list(row)[_item_place(block.name, list(row))] if item is None else item
                yield row.get(item), {name: cell for name, cell in row.items() if name != item}
            elif not is_missing(row):
                raise ValueError(f"{block.name} must have rows with named columns, but one is {row!r:.60}")


def _pairs(features: Any, encoding: str) -> Iterable[tuple[Any, Any]]:
    wanted = _AllColumns("item")
    if is_file(features) or (isinstance(features, list | tuple) and features and is_file(features[0])):
        return _rows(_Files(features).blocks(wanted, encoding), wanted, True)
    if isinstance(features, Mapping) or (hasattr(features, "items") and not is_table(features)):
        pairs: Iterable[tuple[Any, Any]] = features.items()  # A pandas Series has this method too.
        return pairs
    if not (is_table(features) or isinstance(features, Iterator)):
        raise TypeError(f"features must be a dict of each item's features, a table or a file, not {features!r:.60}")
    if getattr(getattr(features, "index", None), "name", None) is not None:  # pandas keeps the items in its index.
        features = features.reset_index(drop=features.index.name in features.columns)
    return _rows(object_blocks(features, wanted), wanted, False)


def read_features(features: Any, encoding: str = "utf-8") -> dict[str, list[str]]:
    """Each item's distinct features, all as text. An item may have several rows, and a row without one is skipped."""
    found: dict[str, dict[str, None]] = {}
    for item, cell in _pairs(features, encoding):
        if (text := text_of(item)) is not None:
            found.setdefault(text, {}).update(dict.fromkeys(features_in(cell)))
    return {item: list(own) for item, own in found.items()}
