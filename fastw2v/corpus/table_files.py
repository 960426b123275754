"""Tables in files: Parquet, JSON Lines, CSV and TSV. PyArrow parses them, and is imported on first use."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any

from ..support import limits, tuning
from ..support.errors import FormatError
from ..support.files import Reader
from .blocks import undecodable, utf8_reads
from .columns import Block, Wanted, columns_of, in_blocks
from .delimited import Layout, last_line_end
from .kinds import kind_in


def _parquet_blocks(reader: Reader, wanted: Wanted) -> Iterator[Block]:
    import pyarrow.parquet

    try:
        with reader.seekable() as file:
            # By default a whole row group is read at once, and that can be the whole file.
            options = {"pre_buffer": False, "buffer_size": tuning.FILE_BLOCK, "page_checksum_verification": True}
            table = pyarrow.parquet.ParquetFile(file, **options)
            names, groups = wanted.among(reader.name, table.schema_arrow.names), range(table.num_row_groups)
            size = sum(table.metadata.row_group(group).total_byte_size for group in groups)
            rows = min(table.metadata.num_rows * tuning.TEXT_BLOCK // (size + 1) + 1, 4 * tuning.ARROW_BATCH)
            for batch in table.iter_batches(rows, columns=names, use_threads=False):
                yield from in_blocks(reader.name, [batch[name] for name in names])
    except MemoryError:
        raise
    except (pyarrow.ArrowException, OSError) as error:
        raise FormatError(f"{reader.name} is cut short or damaged: {' '.join(str(error).split())}") from error


def whole_rows(
    name: str, reads: Iterator[bytes], last_end: Callable[[bytes], int], lines: int = 0
) -> Iterator[tuple[int, bytes]]:
    """Cut text where `last_end` says that a row ends. Each part comes with the number of lines before it."""
    rest = b""
    for data in reads:
        rest += data or (b"\n" if rest[-1:] not in b"\n" else b"")
        if cut := last_end(rest):
            block, rest = rest[:cut], rest[cut:]
            yield lines, block
            lines += block.count(b"\n") or block.count(b"\r")
        if len(rest) > limits.LONGEST_ROW:
            break
    if rest:
        size = f", or the row has over {limits.LONGEST_ROW >> 20} MB" * (len(rest) > limits.LONGEST_ROW)
        raise FormatError(f"{name}, line {lines + 1}: a quote is never closed{size}")


def _json_rows(name: str, encoding: str, lines_before: int, block: bytes) -> Iterator[Any]:
    for number, line in enumerate(re.finditer(rb"([^\r\n]*)(?:\r\n?|\n)", block), lines_before + 1):
        try:
            if text := line[1].decode("utf-8-sig").strip():
                yield json.loads(text, strict=False)
        except UnicodeDecodeError:
            raise undecodable(name, encoding, number - 1, line[1]) from None
        except (ValueError, RecursionError) as error:
            raise FormatError(f"{name}, line {number}: this is not JSON: {getattr(error, 'msg', error)}") from None


def _json_type(rows: list[Any], key: str, scalars: bool) -> Any:
    """Guess the Arrow type of a field from some rows."""
    import pyarrow

    cells = [row[key] for row in rows if isinstance(row, dict) and row.get(key) is not None]
    if cells and isinstance(cells[0], list):
        return pyarrow.list_(pyarrow.int64() if cells[0] and isinstance(cells[0][0], int) else pyarrow.string())
    if scalars and cells and (kinds := set(map(type, cells))) <= {int, float}:
        return pyarrow.float64() if float in kinds else pyarrow.int64()
    return pyarrow.string()


def _parse_json(name: str, block: bytes, rows: Iterator[Any], keys: list[Any] | None, scalars: bool) -> list[Any]:
    import pyarrow
    import pyarrow.json

    first = list(islice(rows, tuning.SAMPLE_ROWS if scalars else 1))
    if keys and (scalars or len(keys) == 1) and first and isinstance(first[0], dict):
        # With a schema, the other fields are never converted, so their types may vary.
        schema = pyarrow.schema({key: _json_type(first, key, scalars) for key in keys})
        parsing = pyarrow.json.ParseOptions(schema, unexpected_field_behavior="ignore")
        reading = pyarrow.json.ReadOptions(use_threads=False, block_size=len(block))
        with suppress(pyarrow.ArrowInvalid):
            table = pyarrow.json.read_json(pyarrow.BufferReader(block), reading, parsing)
            table.validate(full=True)
            return [table[key] for key in keys]
    # Python takes the blocks whose rows differ in type, such as NaN for a missing text. It also names a bad line.
    return columns_of(name, [*first, *rows], keys)


def _json_blocks(reader: Reader, wanted: Wanted, encoding: str) -> Iterator[Block]:
    keys = None
    for lines, block in whole_rows(reader.name, utf8_reads(reader, encoding), last_line_end):
        if not block.removeprefix(codecs.BOM_UTF8).isspace():
            rows = partial(_json_rows, reader.name, encoding, lines, block)
            keys = keys or wanted.keys_in(reader.name, rows())
            yield Block(reader.name, partial(_parse_json, reader.name, block, rows(), keys, wanted.scalars))


def start_and_rest(reader: Reader, encoding: str) -> tuple[bytes, Iterator[bytes]]:
    """Read enough of a text file to tell its layout. The later reads follow, and end with an empty one."""
    reads, start = utf8_reads(reader, encoding), b""
    while len(start) < tuning.FILE_BLOCK and (data := next(reads)):
        start += data
    return start.removeprefix(codecs.BOM_UTF8), reads


def _delimited_blocks(reader: Reader, wanted: Wanted, encoding: str) -> Iterator[Block]:
    start, reads = start_and_rest(reader, encoding)
    layout = Layout(reader.name, start, wanted, encoding)
    body = chain(filter(None, chain([start[layout.body_start :]], reads)), [b""])
    for lines, block in whole_rows(reader.name, body, layout.last_end, len(start[: layout.body_start].splitlines())):
        yield Block(reader.name, partial(layout.parse, lines, block), layout.delimiter)


def file_blocks(reader: Reader, wanted: Wanted, encoding: str) -> Iterator[Block]:
    """Read the wanted columns of one file. Text that is not JSON Lines is taken for CSV or TSV, under any name."""
    kind = kind_in(reader, encoding)
    if kind == "dump":
        raise FormatError(f"{reader.name} is a Wikipedia dump, and has no columns")
    if kind == "parquet":
        return _parquet_blocks(reader, wanted)
    if kind == "empty":
        return iter(())
    return (_json_blocks if kind == "json" else _delimited_blocks)(reader, wanted, encoding)
