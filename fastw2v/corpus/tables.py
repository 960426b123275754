"""A table's column as a corpus."""

import copy
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, islice
from typing import Any

from ..support import tuning
from ..support.errors import FormatError
from ..support.hints import File
from ..support.progress import Progress
from ..support.threads import ordered_map
from .cells import Content, content_of, encode_lists, encode_tags, encode_texts
from .columns import Block, Wanted
from .encoded import Piece
from .kinds import is_file, refuse_other_objects
from .objects import TokenLists
from .source import READ_ONCE, Source
from .table_files import file_blocks
from .table_objects import is_table, object_blocks
from .tokenizer import Tokenizer


class TextColumn(Source):
    """One column of a table, with a sentence for each row. It holds raw text, or lists of tokens or ids.

    Rows that are missing, and texts without a word, are skipped. Files are streamed.

    Parameters
    ----------
    table
        A path, folder, archive, URL or open file of JSON Lines, CSV, TSV or Parquet, or a list of those. Or a pandas,
        polars or Arrow table or column, a Hugging Face dataset, an iterable of dicts, or a dict of columns.
    column
        The column's name. The default is ``"text"``, or else the only column. For a CSV or TSV file without a header,
        give its number, counted from 0.
    tags
        The column, or the list of columns, whose values identify each row for a model of documents.
    tokenize
        Whether text is raw, so that words are found by a `Tokenizer` and not between white space. Pass a `Tokenizer` to
        choose its settings. Lists of tokens are always taken as they are.
    encoding
        The encoding of JSON Lines, CSV and TSV files.
    transport_params
        smart_open's options for URLs, as in `storage_options`.

    Raises
    ------
    TypeError
        If `table` is no table, or `tokenize` is neither a bool nor a `Tokenizer`. While reading, if the column holds
        neither text nor token lists.
    ValueError
        While reading, if the column is not found. The message lists the columns.
    FormatError
        While reading, if a file is damaged, is no table, or is not text in this encoding.
    """

    _files_attribute = "source"
    _rewind = True

    def __init__(
        self,
        table: Any,
        column: str | int | None = None,
        tags: str | int | Sequence[str | int] | None = None,
        tokenize: bool | Tokenizer = True,
        *,
        encoding: str = "utf-8",
        transport_params: Mapping[str, Any] | None = None,
    ) -> None:
        if not isinstance(tokenize, bool | Tokenizer):
            raise TypeError("tokenize must be True, False or a Tokenizer")
        if not isinstance(column, str | int | None):
            raise TypeError(f"column must be the name of one column, not {column!r:.60}")
        in_files = is_file(table) or (isinstance(table, list | tuple) and table and is_file(table[0]))
        if not (in_files or is_table(table)):
            refuse_other_objects(table)
        self.source: File | Sequence[File] = table if in_files else []
        self.table = None if in_files else table
        self.column = column
        self.tags = () if tags is None else (tags,) if isinstance(tags, str | int) else tuple(tags)
        self.tokenizer = Tokenizer() if tokenize is True else tokenize or None
        self.encoding, self.transport_params = encoding, transport_params
        self.keep_missing = False
        self._begun: list[Iterator[Block]] = []  # Copies share this list, as they share a generator.
        self._content: Content | None = None

    @property
    def one_shot(self) -> bool:
        return super().one_shot or isinstance(self.table, Iterator) or hasattr(self.table, "read_next_batch")

    def _read(self, workers: int, progress: Progress) -> Generator[Block]:
        wanted = Wanted(self.column, self.tags)
        if self.table is not None:
            yield from object_blocks(self.table, wanted)
            return
        with closing(self._readers(min(workers, tuning.MOST_READERS), progress)) as readers:
            for reader in readers:
                for block in file_blocks(reader, wanted, self.encoding):
                    progress.advance(reader.newly_read())
                    yield block

    def _blocks(self, workers: int, progress: Progress) -> Generator[Block]:
        yield from self._begun.pop() if self._begun else self._read(workers, progress)

    def _look(self) -> Content | None:
        """Find out whether the column holds text or lists. What this takes from a one-shot table is kept."""
        if self._content is None:
            blocks, seen, one_shot = self._blocks(0, Progress()), [], self.one_shot
            for block in blocks:
                columns = block.load()
                seen += [Block(block.name, partial(list, columns))] * one_shot
                if content := content_of(columns[0]):
                    self._content = content
                    break
            self._begun.append(chain(seen, blocks)) if one_shot else blocks.close()
        return self._content

    def preprocessing(self) -> dict[str, Any]:
        return {"tokenizer": self.tokenizer.settings()} if self.tokenizer and self._look() != "token lists" else {}

    def _encode(self, keep_missing: bool, with_tags: bool, block: Block) -> tuple[Piece, Piece | None]:
        cells, *tags = block.load()
        try:
            if self._content == "token lists":
                words = encode_lists(cells, keep_missing)
            else:
                words = encode_texts(cells, self.tokenizer, keep_missing)
            return words, encode_tags(tags) if with_tags and tags else None
        except ValueError as error:
            raise FormatError(f"cannot read {block.name}: {error}") from error

    def _encoded(
        self, workers: int, progress: Progress, keep_missing: bool, with_tags: bool
    ) -> Generator[tuple[Piece, Piece | None]]:
        self._look()
        threads = 1 if self.tokenizer and self.tokenizer.segmenter else workers  # It need not be thread-safe.
        encode = partial(self._encode, keep_missing, with_tags)
        with closing(self._blocks(workers, progress)) as blocks:
            yield from ordered_map(encode, blocks, min(threads, tuning.MOST_READERS))

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece]:
        if self.table is not None:
            progress.expect(None, " words")
        with closing(self._encoded(workers, progress, self.keep_missing, False)) as pieces:
            for words, _ in pieces:
                progress.advance(0 if self.table is None else len(words[1]))
                yield words

    def tagged_pieces(self, workers: int, progress: Progress) -> Generator[tuple[Piece, Piece | None]]:
        return self._encoded(workers, progress, True, True)

    def documents(self) -> Source:
        result = copy.copy(self)
        result.keep_missing = True
        return result

    def shards(self) -> Sequence[Source]:
        if self.one_shot:
            raise TypeError(READ_ONCE)
        self._look()  # Otherwise each shard would be opened to ask for its preprocessing.
        return super().shards() if self.table is None else [self]


class UnknownRows(TokenLists):
    """An iterable that shows only when it is read whether it gives token lists or dicts.

    A look at it beforehand would use up a generator's first row, or count as a pass over a corpus that varies.
    """

    _as_table: TextColumn | None = None

    def _reader_of(self, first: list[Any], rest: Iterator[Any]) -> Source:
        if not is_table(first):
            return super()._reader_of(first, rest)
        self._as_table = TextColumn(chain(first, rest))
        return self._as_table

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece]:
        rows = iter(self.rows)
        source = self._reader_of(list(islice(rows, 1)), rows)
        yield from (source.documents() if self.keep_missing else source).pieces(workers, progress)

    def preprocessing(self) -> dict[str, Any]:
        return self._as_table.preprocessing() if self._as_table else {}
