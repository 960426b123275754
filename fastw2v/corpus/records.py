"""A table in files or in memory that is read once, for columns of ids and numbers."""

from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing
from typing import Any

from ..support import tuning
from ..support.files import Reader
from ..support.progress import Progress
from ..support.threads import ordered_map
from .columns import Block, Wanted
from .kinds import is_file
from .source import Source
from .table_files import file_blocks
from .table_objects import object_blocks


def in_files(table: Any) -> bool:
    """Whether a table is a path, a URL or an open file, or a list of those."""
    return is_file(table) or (isinstance(table, list | tuple) and bool(table) and is_file(table[0]))


class Records(Source):
    """The rows of a table. It is a `Source` only for the way in which that finds and opens files."""

    _files_attribute = "source"
    _rewind = True

    def __init__(self, table: Any, encoding: str, transport_params: Mapping[str, Any] | None) -> None:
        self.source: Any = table if in_files(table) else []
        self._table = None if in_files(table) else table
        self._encoding, self.transport_params = encoding, transport_params

    def _blocks(
        self, wanted: Wanted, threads: int, progress: Progress, reading: Callable[[Reader, Any, str], Iterator[Block]]
    ) -> Generator[Block]:
        if self._table is not None:
            yield from object_blocks(self._table, wanted)
            return
        with closing(self._readers(threads, progress)) as readers:
            for reader in readers:
                for block in reading(reader, wanted, self._encoding):
                    progress.advance(reader.newly_read())
                    yield block

    def read[Result](
        self,
        wanted: Wanted,
        convert: Callable[[Block], Result],
        workers: int,
        show: bool | None,
        reading: Callable[[Reader, Any, str], Iterator[Block]] = file_blocks,
    ) -> Generator[Result]:
        """Convert each block on some thread, and give the results in order. `reading` cuts one file into blocks."""
        threads = min(workers, tuning.MOST_READERS)
        with (
            Progress("Reading", "B", show=show if self._table is None else False) as progress,
            closing(self._blocks(wanted, threads, progress, reading)) as blocks,
        ):
            yield from ordered_map(convert, blocks, threads)
