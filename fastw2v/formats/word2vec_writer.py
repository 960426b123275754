"""Writing word2vec's text and binary files, so that they read back as they were."""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, nullcontext
from itertools import chain
from typing import Any

import numpy as np

from .._native.formats.vector_rows import format_rows
from ..support import tuning
from ..support.files import Reader, writing
from ..support.hints import Array, File
from ..support.machine import usable_cpus
from ..support.outputs import check_outputs
from ..support.paths import local_size, name_of, replaceable_path
from ..support.replacing import locked
from ..support.rows import row_blocks
from ..support.threads import ordered_map
from .signatures import format_of
from .spacing import Spacing, headless_size, spacing_of
from .word2vec import ENDS_IN_VALUE, HEADER, all_end_in_decimals, is_text


def key_names(keys: Sequence[Any], prefix: str, binary: bool) -> list[str]:
    """Turn keys into the text that stands for them in a file.

    Parameters
    ----------
    keys
        Strings or integers.
    prefix
        Text to put before each key.
    binary
        Whether the format is binary, and not text.

    Returns
    -------
    list[str]
        The text of each key.

    Raises
    ------
    ValueError
        If a key would not be read back as it is.
    """
    names = [f"{prefix}{key}" for key in keys]
    text = "\n".join(names)
    bad, first = None, names[: tuning.SAMPLE_ROWS]
    if text.count("\n") > max(len(names) - 1, 0):
        bad, why = next(name for name in names if "\n" in name), "it holds a line break"
    elif binary and " " in text:
        bad, why = next(name for name in names if " " in name), "the binary format ends a key at its first space"
    elif " " in text and (ENDS_IN_VALUE.search(text) or all_end_in_decimals(names)):
        bad, why = next(filter(ENDS_IN_VALUE.search, names), names[0]), "its end would be read as a value"
    elif not binary and spacing_of("".join(f"{name} 0\n" for name in first).encode()) is not Spacing.SINGLE:
        bad, why = next(filter(str.strip, first), names[0]), "the blanks in most keys would be read as spacing"
    elif not all(type(key) is str for key in keys) and len(set(names)) < len(names):
        bad, why = next(name for name in names if names.count(name) > 1), "two keys have this text"
    if bad is not None:
        raise ValueError(f"the key {bad!r} cannot be written in this format: {why}. save() takes any key.")
    return names


def _has_rows(target: File) -> bool:
    return bool(replaceable_path(target) and local_size(target))


def _missing_line_end(target: File) -> bytes:
    """Give the line end that the file's last line lacks, without which the next row would join it."""
    last = b"\n"
    with Reader(target) as reader:
        if reader.size:
            reader.raw.seek(-1, 2)
        while data := reader.read(tuning.FILE_BLOCK):
            last = data[-1:]
    return b"" if last == b"\n" else b"\n"


def _old_rows(target: File, header_size: int) -> Iterator[bytes]:
    with Reader(target) as reader:
        reader.read(header_size)
        while data := reader.read(tuning.FILE_BLOCK):
            yield data


def _check_appendable(target: File, size: int, binary: bool, with_header: bool) -> tuple[int, int]:
    """Refuse rows that would spoil the file. Returns the count in its header, and the header's length in bytes."""
    with Reader(target) as reader:
        start = reader.read(tuning.FILE_BLOCK)
    found = format_of(start)
    header = HEADER.match(start, len(start) - len(start.removeprefix(codecs.BOM_UTF8)))
    rows = start[header.end() :] if header else start
    old_size = int(header[2]) if header else size if binary else headless_size(rows) or size
    if found not in ("text", "binary", "glove") or (is_text(rows, old_size) if binary else found == "binary"):
        why = f"it is in the {found} format"
    elif old_size != size:
        why = f"its vectors have {old_size} dimensions, and these have {size}"
    elif with_header and start and not header:
        why = "it has no header, so pass write_header=False"
    else:
        return (int(header[1]), header.end()) if header else (0, 0)
    raise ValueError(f"cannot append to {name_of(target)}: {why}")


def _formatted(names: list[str], vectors: Array, binary: bool, tabs: bool, like_c: bool) -> memoryview | bytes:
    values = np.ascontiguousarray(vectors, np.float32)
    if not np.isfinite(values).all():
        name = names[int(np.argmin(np.isfinite(values).all(1)))]
        raise ValueError(f"the vector of {name!r} holds NaN or infinity, so the file could not be read back")
    if like_c and binary:
        return b"".join(b"%s %s\n" % (name.encode(), row.tobytes()) for name, row in zip(names, values))
    data = format_rows(("\n".join(names) + "\n").encode(), values, binary)
    if tabs:
        return bytes(data[1:]).replace(b"\n ", b"\n").replace(b" ", b"\t")
    return bytes(data).replace(b"\n", b" \n") if like_c else data


def write(
    target: File,
    names: list[str],
    vectors: Array,
    binary: bool,
    total: int | None,
    append: bool,
    tabs: bool = False,
    *,
    like_c: bool = False,
    commit: ExitStack | None = None,
) -> None:
    """Write the vector file alone. Only `save` makes processes that append take turns.

    Parameters
    ----------
    target
        A path, a URL or an open binary file.
    names
        The keys, as `key_names` gives them.
    vectors
        A row for each key.
    binary
        Whether the format is binary, and not text.
    total
        The count for the header, or None for no header.
    append
        Whether to add to the file, as in `save`.
    tabs
        Whether to write only the values, with tabs between them. The names must then be empty.
    like_c
        Whether rows end as word2vec.c's do: with a line end in binary, and with a space before it in text.
    commit
        If given, the file takes effect only when this stack closes without an error. Files that share a stack are then
        all written before the first one is replaced.

    Raises
    ------
    ValueError
        If a vector holds NaN or infinity, or the rows do not fit the file that they are added to.
    OSError
        If the file cannot be written.
    """

    def rows(block: slice) -> memoryview | bytes:
        return _formatted(names[block], vectors[block], binary, tabs, like_c)

    before: Iterable[bytes] = ()
    if append and _has_rows(target):
        old_total, header_size = _check_appendable(target, vectors.shape[1], binary, total is not None)
        before = [] if binary else [_missing_line_end(target)]
        if total is not None:  # The header changes, so the file is written anew.
            total += old_total if total == len(names) else 0
            before, append = chain(_old_rows(target, header_size), before), False
    threads = min(usable_cpus(), tuning.MOST_FILE_THREADS)
    with (
        writing(target, append, commit) as file,
        closing(ordered_map(rows, row_blocks(vectors, tuning.PRINTED_BLOCK), threads)) as parts,
    ):
        if total is not None:
            file.write(f"{total} {vectors.shape[1]}\n".encode())
        for part in chain(before, parts):
            file.write(part)


def write_counts(
    target: File, names: list[str], counts: Array, append: bool = False, *, commit: ExitStack | None = None
) -> None:
    """Write lines of ``key count``, as word2vec.c's -save-vocab does.

    Parameters
    ----------
    target
        A path, a URL or an open binary file.
    names
        The keys, as `key_names` gives them.
    counts
        A number for each key.
    append
        Whether to add to the file, and not replace it.
    commit
        If given, the file takes effect only when this stack closes without an error. Files that share a stack are then
        all written before the first one is replaced.

    Raises
    ------
    OSError
        If the file cannot be written.
    """
    before = _missing_line_end(target) if append and _has_rows(target) else b""
    with writing(target, append, commit) as file:
        file.write(before + "".join(f"{name} {count}\n" for name, count in zip(names, counts.tolist())).encode())


def save(
    target: File,
    keys: Sequence[Any],
    vectors: Array,
    *,
    binary: bool = False,
    total: int | None,
    prefix: str = "",
    append: bool = False,
    counts_target: File | None = None,
    counts: Array | None = None,
) -> None:
    """Write a vector file and its counts. If either cannot be written, both old files stay as they were.

    Parameters
    ----------
    target
        A path, a URL or an open binary file.
    keys
        Strings or integers.
    vectors
        A row for each key.
    binary
        Whether the format is binary, and not text.
    total
        The count for the header, or None for no header.
    prefix
        Text to put before each key.
    append
        Whether to add to the files. Processes that do so take turns. A local file keeps its one header: with `total`,
        its count grows by the new rows, or becomes `total` if that is not their number.
    counts_target
        Where to write the counts, if anywhere.
    counts
        A number for each key.

    Raises
    ------
    ValueError
        If a key or a vector would not be read back, the two targets are one file, or the rows do not fit the file that
        they are added to.
    OSError
        If a file cannot be written.
    """
    if None in keys:
        raise ValueError("some preallocated rows have no key yet")
    names = key_names(keys, prefix, binary)
    check_outputs([target, counts_target])
    with locked([target, counts_target]) if append else nullcontext(), ExitStack() as commit:
        if counts_target is not None:
            if counts is None or len(counts) != len(names):
                raise ValueError("the file of counts needs one count for each key")
            write_counts(counts_target, names, counts, append, commit=commit)
        write(target, names, vectors, binary, total, append, commit=commit)
