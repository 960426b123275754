"""Vectors, and lists of ranked keys, as Arrow tables and Parquet files."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..support import tuning
from ..support.errors import FormatError
from ..support.files import Reader, writing
from ..support.hints import Array, File
from ..support.machine import require_memory
from . import columns, word2vec

MAGIC = b"PAR1"


def _key_column(keys: list[Any]) -> Any:
    import pyarrow as arrow

    strings = sum(isinstance(key, str) for key in keys)
    if 0 < strings < len(keys):
        raise ValueError("a column has one type, but these keys are strings and integers. save() takes any keys.")
    whole = arrow.uint64() if keys and not strings and max(keys) >= 2**63 else arrow.int64()
    return arrow.array(keys, arrow.string() if strings == len(keys) else whole)


def to_arrow(keys: list[Any], vectors: Array, counts: Array | None) -> Any:
    """Copy vectors into a table with the columns key, vector and count."""
    import pyarrow as arrow

    values = arrow.array(np.array(vectors, np.result_type(vectors, np.float32), order="C").ravel())
    table = {"key": _key_column(keys), "vector": arrow.FixedSizeListArray.from_arrays(values, vectors.shape[1])}
    return arrow.table(table if counts is None else table | {"count": np.array(counts)})


def write(target: File, keys: list[Any], vectors: Array, counts: Array | None) -> None:
    """Write the table of `to_arrow`. Vectors hardly repeat, so no dictionary is built for them."""
    from pyarrow import parquet

    if not (finite := np.isfinite(vectors).all(1)).all():
        raise ValueError(f"the vector of {keys[finite.argmin()]!r} holds NaN or infinity, so it could not be read back")
    table, rows = to_arrow(keys, vectors, counts), tuning.ROW_GROUP // (4 * vectors.shape[1]) + 1
    with writing(target) as file:
        parquet.write_table(table, file, rows, use_dictionary=False, write_page_checksum=True)


def write_ranked(
    target: File, names: tuple[str, str], queries: list[Any], keys: list[Any], batches: Iterable[tuple[Array, Array]]
) -> int:
    """Write a row for each answer of a search, and return their number. Only one batch is held at a time.

    The batches hold the rows and scores for the queries in turn. `names` are those of the query and the found key.
    """
    import pyarrow as arrow
    from pyarrow import parquet

    asked, known, done, written = _key_column(queries), _key_column(keys), 0, 0
    fields = [(names[0], asked.type), ("rank", arrow.int32()), (names[1], known.type), ("score", arrow.float32())]
    with writing(target) as file, parquet.ParquetWriter(file, arrow.schema(fields), write_page_checksum=True) as writer:
        for rows, scores in batches:
            lines, places = np.nonzero(rows >= 0)
            cells = [asked.take(done + lines), places + 1, known.take(rows[lines, places]), scores[lines, places]]
            writer.write_table(arrow.table(cells, schema=writer.schema))
            done, written = done + len(rows), written + len(lines)
    return written


def _kind(types: Any, kind: Any) -> columns.Kind:
    if types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        return "list" if _kind(types, kind.value_type) == "number" else "text"
    return "number" if types.is_floating(kind) or types.is_integer(kind) or types.is_decimal(kind) else "text"


def _matrix(cells: list[Any], listed: bool, size: int | None, name: str, first: int) -> Array:
    """Turn a batch's columns of values into rows. A missing value becomes NaN."""
    if not listed:
        return np.column_stack([np.asarray(column.to_numpy(False), np.float32) for column in cells])
    lengths = cells[0].value_lengths().fill_null(0).to_numpy()
    size = size or int(lengths[0])
    if not size or (lengths != size).any():
        row = int(np.argmax(lengths != size))
        raise FormatError(f"{name}, row {first + row + 1}: it has {lengths[row]} values, not {size or 'one or more'}")
    return np.asarray(cells[0].flatten().to_numpy(False), np.float32).reshape(-1, size)


def _read(file: Any, name: str, limit: int | None, key_column: str | None) -> tuple[list[Any], Array, Array | None]:
    from pyarrow import types

    schema = file.schema_arrow
    names, kinds = schema.names, [_kind(types, kind) for kind in schema.types]
    key, values = columns.pick(names, kinds, key_column, name)
    listed, total = kinds[values[0]] == "list", min(file.metadata.num_rows, limit or file.metadata.num_rows)
    counted = ["count"] if "count" in names and types.is_integer(schema.field("count").type) else []
    size = getattr(schema.types[values[0]], "list_size", None) if listed else len(values)
    keys: list[Any] = []
    vectors, counts = np.empty((0, size or 0), np.float32), np.zeros(total, np.int64)
    for batch in file.iter_batches(
        4096, use_threads=False, columns=list({names[i] for i in (key, *values)}.union(counted))
    ):
        batch, first = batch.slice(0, total - len(keys)), len(keys)
        with np.errstate(over="ignore"):
            rows = _matrix([batch[names[i]] for i in values], listed, size, name, first)
        if not first:
            size = rows.shape[1]
            require_memory(4 * total * size, f"the vectors in {name}", "Read fewer with limit=.")
            vectors = np.empty((total, size), np.float32)
        if not (finite := np.isfinite(rows).all(1)).all():
            raise FormatError(f"{name}, row {first + finite.argmin() + 1}: a value is missing, NaN or infinite")
        keys += batch[names[key]].to_pylist()
        vectors[first : len(keys)] = rows
        counts[first : len(keys)] = batch["count"].fill_null(0).to_numpy() if counted else 0
        if len(keys) == total:
            break
    if not set(map(type, keys)) <= {str, int}:
        row = next(row for row, key in enumerate(keys) if type(key) not in (str, int))
        raise FormatError(f"{name}, row {row + 1}: a key must be a string or an integer, not {keys[row]!r:.60}")
    return keys, vectors[: len(keys)], counts if counted else None


def read(reader: Reader, limit: int | None, key_column: str | None) -> tuple[list[Any], Array, Array | None]:
    """Read the keys, the vectors and, if the file has them, the counts."""
    import pyarrow as arrow
    from pyarrow import parquet

    try:
        with reader.seekable() as source:
            file = parquet.ParquetFile(source, page_checksum_verification=True, pre_buffer=False)
            keys, vectors, counts = _read(file, reader.name, limit, key_column)
    except (arrow.ArrowInvalid, arrow.ArrowNotImplementedError, OSError, UnicodeDecodeError) as error:
        raise FormatError(f"{reader.name} is cut short or damaged: {error}") from error
    kept, vectors, _ = word2vec.without_repeats(reader.name, keys, vectors)
    return kept, vectors, counts if counts is None or kept is keys else counts[word2vec.first_rows(keys)]
