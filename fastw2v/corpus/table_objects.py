"""Tables that are Python objects: pandas, polars, Arrow, Hugging Face datasets and dicts."""

import operator
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from ..support import tuning
from .columns import Block, Wanted, columns_of, in_blocks

NAME = "the table"


def _library(table: Any) -> set[str]:
    return {kind.__module__.partition(".")[0] for kind in type(table).__mro__}


def is_table(corpus: Any) -> bool:
    """Whether an object has named columns. Nothing of it is used up."""
    if isinstance(corpus, list | tuple):
        return isinstance(next((row for row in corpus if row is not None), None), Mapping)
    if isinstance(corpus, Mapping):
        return isinstance(next(iter(corpus), None), str)
    # A user's own corpus class may have attributes of the same names.
    is_known = _library(corpus) & {"pandas", "polars", "pyarrow", "datasets", "ray"}
    return bool(is_known) and any(hasattr(type(corpus), name) for name in ("columns", "column_names", "schema"))


def is_list_column(corpus: Any, of_integers: bool = False) -> bool:
    """Whether an object is a column of lists that is stored as Arrow, and so needs no Python loop."""
    if "polars" in _library(corpus):
        return str(corpus.dtype).startswith(("List", "Array")) and not of_integers
    arrow: Any = (
        corpus.type if "pyarrow" in _library(corpus) else getattr(getattr(corpus, "dtype", None), "pyarrow_dtype", None)
    )
    return hasattr(arrow, "value_field") and (not of_integers or "int" in str(arrow.value_type)[:4])


def _cells(column: Any, scalars: bool = False) -> Any:
    """A column as an Arrow array where that needs no Python object for each cell, and otherwise as a list."""
    if isinstance(column, str | bytes | Mapping) or not hasattr(column, "__iter__"):
        raise TypeError(f"a dict of columns must hold a list for each, and not {column!r:.60}")
    if "pyarrow" in _library(column):
        return column
    if "polars" in _library(column) and str(column.dtype) != "Object":
        return column.to_arrow()
    if getattr(getattr(column, "dtype", None), "storage", None) == "pyarrow":
        return column.array.__arrow_array__()
    if scalars and _library(column) & {"numpy", "pandas"} and str(column.dtype) != "object":
        import pyarrow

        with suppress(pyarrow.ArrowException, TypeError):  # Arrow has no type for categories of several kinds.
            return pyarrow.array(column, from_pandas=True)
    return column.tolist() if hasattr(column, "tolist") else list(column)


def _column_blocks(table: Any, names: Iterable[Any], wanted: Wanted) -> Iterator[Block]:
    columns = [_cells(table[name], wanted.scalars) for name in wanted.among(NAME, names)]
    if len({len(column) for column in columns}) > 1:
        raise ValueError("the columns of the table differ in length")
    return in_blocks(NAME, columns)


def _row_blocks(rows: Iterator[Any], wanted: Wanted) -> Iterator[Block]:
    batch = list(islice(rows, tuning.DATASET_BATCH))
    keys = wanted.keys_in(NAME, batch) if batch else None
    while batch:
        columns = columns_of(NAME, batch, keys)
        yield Block(NAME, partial(list, columns))
        size = sum(map(operator.length_hint, columns[0])) + len(batch)
        batch = list(islice(rows, min(len(batch) * tuning.TEXT_BLOCK // size + 1, tuning.ARROW_BATCH)))


def _arrow_batches(table: Any, wanted: Wanted) -> Iterable[Any] | None:
    """Stream a table that need not be in memory. None means that it is of another kind."""
    if "datasets" in _library(table) and hasattr(table, "column_names"):
        if getattr(table, "format", {}).get("type") == "custom":  # Arrow's format would drop the user's transform.
            return None
        if table.column_names:
            table = table.select_columns(list(dict.fromkeys(wanted.among(NAME, table.column_names))))
        batches: Iterable[Any] = table.with_format("arrow").iter(tuning.DATASET_BATCH)
    elif hasattr(type(table), "scanner"):
        names = list(dict.fromkeys(wanted.among(NAME, table.schema.names)))
        batches = table.to_batches(columns=names, batch_readahead=1, fragment_readahead=1)
    elif hasattr(type(table), "iter_internal_ref_bundles"):
        batches = table.iter_batches(batch_size=tuning.DATASET_BATCH, batch_format="pyarrow")
    elif hasattr(type(table), "columns") or not hasattr(table, "read_next_batch"):
        return None
    else:
        batches = table
    return batches


def object_blocks(table: Any, wanted: Wanted) -> Iterator[Block]:
    """Read the wanted columns of any table that is not a file. A bare column counts as a table of one."""
    if isinstance(table, Mapping):
        if "datasets" in _library(table):
            raise TypeError(f"the dataset has the splits {list(table)}: pass one of them")
        yield from _column_blocks(table, table, wanted)
    elif (batches := _arrow_batches(table, wanted)) is not None:
        for batch in batches:
            yield from _column_blocks(batch, batch.column_names, wanted)
    elif hasattr(type(table), "collect_schema"):
        table = table.lazy().select(list(dict.fromkeys(wanted.among(NAME, table.collect_schema())))).collect()
        yield from _column_blocks(table, table.columns, wanted)
    elif hasattr(type(table), "columns"):
        yield from _column_blocks(table, table.column_names if "pyarrow" in _library(table) else table.columns, wanted)
    elif _library(table) & {"pandas", "polars", "pyarrow"} and not wanted.tags:
        yield from in_blocks(NAME, [_cells(table)])
    else:
        yield from _row_blocks(iter(table), wanted)
