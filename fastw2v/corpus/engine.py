"""DuckDB, which sorts logs that need not fit in memory and reads times. It is imported on first use."""

import math
import tempfile
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import count, takewhile
from typing import Any

from ..support import tuning
from ..support.hints import Array
from ..support.machine import memory_limit
from ..support.threads import ordered_map


@contextmanager
def engine(threads: int = 1) -> Iterator[Any]:
    """Open a database in memory that loads no extension and opens no file, but for its own temporary ones."""
    import duckdb

    # By default it would spill into the current folder.
    with tempfile.TemporaryDirectory(prefix="fastw2v-") as folder:
        settings: dict[str, Any] = {"threads": threads, "temp_directory": folder}
        settings |= {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
        if math.isfinite(memory := memory_limit()):
            settings["memory_limit"] = f"{int(memory * tuning.SORT_MEMORY)}B"
        with closing(duckdb.connect(config=settings)) as database:
            database.execute("SET enable_external_access = false; SET enable_progress_bar = false")
            try:
                yield database
            except duckdb.OutOfMemoryException as error:
                raise MemoryError(f"the log cannot be sorted in this memory and in {folder}: {error}") from error
            except duckdb.IOException as error:
                raise OSError(f"{error}. Point TMPDIR at a larger disk.") from error
            except RuntimeError as error:
                if str(error) == "Query interrupted":  # This is all that DuckDB leaves of Ctrl-C.
                    raise KeyboardInterrupt from None
                raise


def sorted_rows(
    parts: Iterable[dict[str, Array]], types: dict[str, Any], wanted: list[str], threads: int
) -> Generator[dict[str, Array]]:
    """Sort rows of numbers by all their columns, and give the wanted ones in batches.

    `types` has each column's NumPy type, in the order of sorting. The names are ours, and never a user's.
    """
    import pyarrow

    schema = pyarrow.schema({name: pyarrow.from_numpy_dtype(kind) for name, kind in types.items()})
    batches = (
        pyarrow.record_batch([part[name].astype(kind, copy=False) for name, kind in types.items()], schema=schema)
        for part in parts
    )

    def results(database: Any) -> Generator[dict[str, Array]]:
        database.register("log", pyarrow.RecordBatchReader.from_batches(schema, batches))
        # A column that is part of the key is sorted more quickly than one that is carried along.
        query = database.sql(f"SELECT {', '.join(wanted)} FROM log ORDER BY {', '.join(types)}")
        for batch in query.to_arrow_reader(tuning.PIECE_IDS):
            yield {name: batch[name].to_numpy() for name in wanted}

    # The query has a thread of its own. In this one, DuckDB would turn Ctrl-C into an error, and answer it late.
    with (
        engine(threads) as database,
        closing(results(database)) as found,
        closing(ordered_map(lambda _: next(found, {}), count(), 1, database.interrupt)) as waiting,
    ):
        yield from takewhile(bool, waiting)
