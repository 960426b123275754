"""Columns of single values, such as ids, times and weights: their blocks as arrays, and a store for those."""

from itertools import filterfalse, repeat
from typing import Any

import numpy as np

from .._native.text.encode import is_missing
from ..support import tuning
from ..support.hints import Array
from ..support.spool import Spool
from .engine import engine

NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
# This is what databases, spreadsheets, pandas and R write for a missing value.
NO_VALUE: tuple[str, ...] = ("", "NULL", "null", "\\N", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "None")
NO_VALUE += ("#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")


def _of_one_form(times: list[Any]) -> bool:
    """Arrow would read all cells as it reads the first: as dates, as timestamps, or as timestamps with a zone."""
    present = list(filterfalse(is_missing, times))
    zoned = map(bool, map(getattr, present, repeat("tzinfo"), repeat(None)))
    return len(set(zip(map(type, present), zoned))) == 1


def as_arrow(cells: Any) -> Any:
    """Turn a block of a column into one plain Arrow array, whose strings are all of one type.

    A list whose cells no Arrow type holds exactly stays a list, with None for each missing cell.
    """
    import pyarrow

    if isinstance(cells, list):
        try:
            array = pyarrow.array(cells, from_pandas=True)
        except pyarrow.ArrowException, OverflowError, TypeError, ValueError:
            array = None
        if array is None or (pyarrow.types.is_temporal(array.type) and not _of_one_form(cells)):
            return [None if is_missing(cell) else cell for cell in cells]
        cells = array
    if isinstance(cells, pyarrow.ChunkedArray):
        cells = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    if pyarrow.types.is_dictionary(cells.type):
        return as_arrow(cells.dictionary).take(cells.indices)
    if isinstance(cells.type, pyarrow.UuidType):
        with engine() as database:
            return as_arrow(database.from_arrow(pyarrow.table({"id": cells})).select("id::VARCHAR").to_arrow_table()[0])
    is_text = str(cells.type).removeprefix("large_").removesuffix("_view") in ("string", "binary")
    return cells.cast(pyarrow.large_string()) if is_text else cells


def holds_text(array: Any) -> bool:
    """Whether a result of `as_arrow` is an array of strings."""
    return not isinstance(array, list) and str(array.type) == "large_string"


def as_text(cells: Any) -> Any:
    """Spell each cell of a result of `as_arrow`, without white space around it. Words such as NULL become missing."""
    import pyarrow
    import pyarrow.compute

    if isinstance(cells, list):
        cells = pyarrow.array([None if cell is None else str(cell) for cell in cells], pyarrow.large_string())
    text = pyarrow.compute.utf8_trim_whitespace(cells)
    missing = pyarrow.compute.is_in(text, pyarrow.array(NO_VALUE, text.type))
    return pyarrow.compute.if_else(missing, None, text) if missing.true_count else text


def with_decimal_point(text: Any, delimiter: str) -> Any:
    """Spreadsheets put semicolons between the cells where a comma is the decimal sign."""
    import pyarrow.compute

    if delimiter != ";":
        return text
    return pyarrow.compute.replace_substring_regex(text, r"^(-?\d+),(\d+(?:[eE][-+]?\d+)?)$", r"\1.\2")


def matches(text: Any, pattern: str) -> Array:
    """Which strings of an Arrow array match a regular expression. A missing one does not."""
    import pyarrow.compute

    return np.array(pyarrow.compute.match_substring_regex(text, pattern).fill_null(False), bool)


class Parts:
    """Arrays of 8-byte values, each of its own type, that move to a temporary file when they grow large."""

    def __init__(self) -> None:
        self._spool = Spool(np.int64, tuning.SPILL_BYTES)
        self._places: list[tuple[int, int, np.dtype[Any]]] = []

    def append(self, values: Array) -> None:
        self._places.append((self._spool.length, len(values), values.dtype))
        self._spool.append(values.view(np.int64))

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, number: int) -> Array:
        start, length, dtype = self._places[number]
        return self._spool.array()[start : start + length].view(dtype)
