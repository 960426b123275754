"""A log of users, items and times as a corpus."""

import copy
import logging
import os
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np

from ..support import tuning
from ..support.checks import checked
from ..support.hints import Array, File
from ..support.machine import usable_cpus
from ..support.progress import Progress
from ..support.spool import Spool
from ..support.threads import ordered_map
from .arrays import RaggedArray
from .columns import Block, Wanted
from .encoded import END, Piece, lexicon_of
from .engine import sorted_rows
from .id_columns import MISSING, IdBlock, IdColumn, checked_key_type, id_block, key_kind, retyped
from .records import Records, in_files
from .source import Source
from .table_objects import is_table
from .times import Gap, TimeBlock, TimeColumn, are_present, checked_gap, time_block

logger = logging.getLogger(__name__)


def _convert(names: list[str], time_format: str | None, block: Block) -> tuple[IdBlock, IdBlock, TimeBlock | None]:
    import pyarrow.compute

    users, items, *rest = block.load()
    names, untyped = [f"{name} of {block.name}" for name in names], bool(block.delimiter)
    times = time_block(rest[0], names[2], block.delimiter, time_format) if rest else None
    # A row that is skipped, such as a spreadsheet's total, must not turn a column of integers into strings.
    if untyped:
        whole = pyarrow.compute.and_(users.is_valid(), items.is_valid()).to_numpy()
        if not (whole := whole if times is None else whole & are_present(times.values)).all():
            users, items = (pyarrow.compute.if_else(whole, cells, None) for cells in (users, items))
    return id_block(users, names[0], untyped), id_block(items, names[1], untyped), times


class _Log:
    """The columns of a log as numbers, in the order of its rows."""

    def __init__(self, names: list[str], strings: bool) -> None:
        self.users, self.items = IdColumn(names[0]), IdColumn(names[1], strings=strings)
        self.times = TimeColumn(names[2]) if names[2:] else None
        self.rows = 0

    def read(self, blocks: Iterator[tuple[IdBlock, IdBlock, TimeBlock | None]]) -> None:
        for users, items, times in blocks:
            self.users.add(users)
            self.items.add(items)
            if self.times is not None and times is not None:
                self.times.add(times)
            self.rows += len(users.values)
        for column in (self.users, self.items, self.times):
            if column is not None:
                column.finish()

    def _whole_rows(self) -> Iterator[dict[str, Array]]:
        """Each block without the rows that lack a value."""
        done = 0
        for block in range(len(self.users)):
            part = {"owner": self.users[block], "item": self.items[block]}
            whole = (part["owner"] != MISSING) & (part["item"] != MISSING)
            if self.times is not None:
                part["moment"], present = self.times[block]
                whole &= present
            part["place"], done = np.arange(done, done + len(whole)), done + len(whole)
            yield part if whole.all() else {name: values[whole] for name, values in part.items()}

    def sentences(self, gap: Gap | None, threads: int) -> tuple[Array, Array, Array]:
        """Sort the rows, and give all items, where each sentence starts and the last one ends, and its user."""
        types = {"owner": self.users.dtype} | ({} if self.times is None else {"moment": self.times.dtype})
        types |= {"place": np.uint32 if self.rows < 2**32 else np.int64, "item": self.items.dtype}
        longest = self.times.in_units(gap) if self.times is not None and gap is not None and self.rows else None
        items, starts, users = (Spool(kind, tuning.SPILL_BYTES) for kind in (self.items.dtype, np.int64, np.int64))
        wanted = ["owner", "item"] + ["moment"] * (longest is not None)
        last: dict[str, Array] = {}  # This is the row before a batch.
        with closing(sorted_rows(self._whole_rows(), types, wanted, threads)) as batches:
            for batch in batches:
                joined = {name: np.concatenate([last.get(name, batch[name][:1]), batch[name]]) for name in wanted}
                begins = joined["owner"][1:] != joined["owner"][:-1]
                if longest is not None:
                    pauses = np.diff(joined["moment"])
                    # A user's times rise, so a difference that overflows is right once it is taken as unsigned.
                    begins |= (pauses.view(np.uint64) if pauses.dtype.kind == "i" else pauses) > longest
                begins[:1] |= not items.length
                starts.append(items.length + np.flatnonzero(begins))
                users.append(batch["owner"][begins])
                items.append(batch["item"].copy())
                last = {name: values[-1:] for name, values in joined.items()}
        starts.append(np.array([items.length]))
        return items.array(), starts.array(), users.array()


class Sequences(Source):
    """A log with a row for each event, as a sentence of items for each user or session.

    The log is read and sorted once, when this object is made, and need not fit in memory. The sentences come in the
    order of their users' ids, and then of time. Events of one user at the same time keep the order of their rows.
    Rows that lack a user, an item or a time are skipped, and their number is logged.

    Ids may be strings, integers, categories or whole floats. In CSV and TSV files, a column holds integers if all of
    its ids are written as such, and otherwise strings, so ``007`` and ``7`` stay apart. Words such as ``NULL`` and
    ``NA`` count as missing there.

    Parameters
    ----------
    table
        A path, folder, archive, URL or open file of Parquet, CSV, TSV or JSON Lines, or a list of those. Or a pandas,
        polars or Arrow table, a Hugging Face dataset, an iterable of dicts, or a dict of columns.
    by
        The column whose value groups the rows, such as a user, a session or a basket. For a CSV or TSV file without a
        header, give each column's number, counted from 0.
    item
        The column of the items.
    order
        The column to sort each group by. It holds numbers, dates or timestamps, or strings that spell them. By
        default, the rows keep their order.
    gap
        Starts a new sentence after a longer pause than this. It is a timedelta, a string such as ``"30m"``,
        ``"1h30m"`` or ``"7d"``, or a number. A number is in the column's own unit, or in seconds among timestamps.
        With a duration, a column of numbers must count seconds, or thousandths down to billionths of them, since 1970.
    time_format
        How the strings in `order` are written, in the codes of ``strptime``. It is needed only if the log does not
        show that, as with two-digit years.
    key_type
        Pass ``str`` to make every item a string. A model whose items are integers cannot learn a string later on.
    encoding
        The encoding of JSON Lines, CSV and TSV files.
    transport_params
        smart_open's options for URLs, as in `storage_options`.
    workers
        The most threads to use. The default is every usable CPU.
    progress
        Whether to show a progress bar. None shows one on a terminal or in a notebook.

    Attributes
    ----------
    users : numpy.ndarray
        The value of `by` for each sentence. With a `gap`, a user may have several sentences in a row.
    skipped : int
        The number of rows that lacked a value.

    Raises
    ------
    TypeError
        If `table` is no table, or a column has a type that cannot hold ids or times.
    ValueError
        If a column is not found, an id or a time cannot be read or is ambiguous, or `gap` is given without `order`.
    FormatError
        If a file is damaged, is no table, or is not text in this encoding.
    OSError
        If a file cannot be opened, or the disk for temporary files is full.
    """

    def __init__(
        self,
        table: Any,
        by: str | int = "user",
        item: str | int = "item",
        order: str | int | None = None,
        gap: Any = None,
        *,
        time_format: str | None = None,
        key_type: type[str] | None = None,
        encoding: str = "utf-8",
        transport_params: Mapping[str, Any] | None = None,
        workers: int | None = None,
        progress: bool | None = None,
    ) -> None:
        columns = [by, item] if order is None else [by, item, order]
        for argument, name in zip(("by", "item", "order"), columns):
            if not isinstance(name, str | int):
                raise TypeError(f"{argument} must be the name of one column, not {name!r:.60}")
        if order is None and (gap is not None or time_format is not None):
            raise ValueError("gap and time_format need the column of times: name it with order= (--order)")
        if not (in_files(table) or is_table(table) or isinstance(table, Iterator | list | tuple)):
            raise TypeError(f"Sequences needs a table with named columns, or its files, and not {table!r:.60}")
        gap, threads = None if gap is None else checked_gap(gap), checked("workers", workers) or usable_cpus()
        names, records = [f"the column {name!r}" for name in columns], Records(table, encoding, transport_params)
        log, wanted = _Log(names, checked_key_type(key_type)), Wanted(by, tuple(columns[1:]), scalars=True)
        with closing(records.read(wanted, partial(_convert, names, time_format), threads, progress)) as blocks:
            log.read(blocks)
        self._items, self._starts, users = log.sentences(gap, threads)
        self._keys, self._files = log.items.keys, records.files()
        self.users: Array = users if log.users.keys is None else _narrowed(log.users.keys)[users]
        self.skipped = log.rows - len(self._items)
        self._kind = key_kind(self._keys) if len(self._items) else None
        logger.info("made %d sequences of %d rows", len(self), len(self._items))
        if self.skipped:
            lacking = " or ".join(map(repr, columns))
            logger.warning("skipped %d of %d rows, whose %s is null or missing", self.skipped, log.rows, lacking)

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_files": [file for file in self._files if isinstance(file, str | os.PathLike)]}

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece]:
        if self._keys is not None:
            keys = self._keys.tolist()
        elif len(self._items) and self._items.min() >= 0 and (most := self._items.max()) < len(self._items) // 16:
            keys = list(range(most + 1))  # Hashing each small integer once is quicker than hashing every row.
        else:
            yield from RaggedArray(self._items, self._starts).pieces(workers, progress)
            return
        (lexicon, ids), ends = lexicon_of(keys), self._starts[1:]

        def piece(start: int) -> Piece:
            first, last = np.searchsorted(ends, [start, start + tuning.PIECE_IDS], "right")
            items = ids[self._items[start : start + tuning.PIECE_IDS]]
            return lexicon.renumbered(np.insert(items, ends[first:last] - start, END))

        progress.expect(len(self._items) + len(self), " words")
        starts = range(0, len(self._items), tuning.PIECE_IDS)
        with closing(ordered_map(piece, starts, min(workers, tuning.MOST_READERS))) as pieces:
            for found in pieces:
                progress.advance(len(found[1]))
                yield found

    def preprocessing(self) -> dict[str, Any]:
        return {"ids": self._kind} if self._kind else {}

    def under_rules_of(self, preprocessing: dict[str, Any]) -> Source:
        # One day's log may happen to have only ids that look like integers, and they are still the model's items.
        if not (kind := preprocessing.get("ids")) or kind == self._kind:
            return self
        other = copy.copy(self)
        keys, items = np.unique(self._items, return_inverse=True) if self._keys is None else (self._keys, self._items)
        vars(other).update(_keys=retyped(keys, kind), _items=items, _kind=kind)
        return other

    def stamp(self) -> Any:
        return True

    def files(self) -> list[File]:
        return self._files

    def shards(self) -> Sequence[Source]:
        return [self]


def _narrowed(keys: Array) -> Array:
    """Keys as an array of int64 if that holds them all, as it does for a table's own column of integers."""
    return keys.astype(np.int64) if key_kind(keys) == "integers" and keys.max(initial=0) < 2**63 else keys
