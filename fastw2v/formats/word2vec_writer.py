"""Writing word2vec's text and binary files, so that they read back as they were."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

import numpy as np

from .._native.formats.vector_rows import format_rows
from ..support import tuning
from ..support.files import writing
from ..support.hints import Array, Source
from ..support.machine import usable_cpus
from ..support.rows import row_blocks
from ..support.threads import ordered_map
from .word2vec import ENDS_IN_VALUE, all_end_in_decimals


def key_names(keys: Sequence[Any], prefix: str, binary: bool) -> list[str]:
    """The keys as text. One that would not be read back as it is, is refused."""
    names = [f"{prefix}{key}" for key in keys]
    text = "\n".join(names)
    bad = None
    if text.count("\n") > max(len(names) - 1, 0):
        bad, why = next(name for name in names if "\n" in name), "it holds a line break"
    elif binary and " " in text:
        bad, why = next(name for name in names if " " in name), "the binary format ends a key at its first space"
    elif " " in text and (ENDS_IN_VALUE.search(text) or all_end_in_decimals(names)):
        bad, why = next(filter(ENDS_IN_VALUE.search, names), names[0]), "its end would be read as a value"
    elif not all(type(key) is str for key in keys) and len(set(names)) < len(names):
        bad, why = next(name for name in names if names.count(name) > 1), "two keys have this text"
    if bad is not None:
        raise ValueError(f"the key {bad!r} cannot be written in this format: {why}. save() takes any key.")
    return names


def write(
    target: Source, names: list[str], vectors: Array, binary: bool, total: int | None, append: bool, tabs: bool = False
) -> None:
    """`total` is the count for the header, or None for no header. `tabs` is for a table of values with empty names."""

    def rows(block: slice) -> memoryview | bytes:
        values = np.ascontiguousarray(vectors[block], np.float32)
        if not np.isfinite(values).all():
            name = names[block][int(np.argmin(np.isfinite(values).all(1)))]
            raise ValueError(f"the vector of {name!r} holds NaN or infinity, so the file could not be read back")
        data = format_rows(("\n".join(names[block]) + "\n").encode(), values, binary)
        return bytes(data[1:]).replace(b"\n ", b"\n").replace(b" ", b"\t") if tabs else data

    threads = min(usable_cpus(), tuning.MOST_FILE_THREADS)
    with (
        writing(target, append) as file,
        closing(ordered_map(rows, row_blocks(vectors, tuning.PRINTED_BLOCK), threads)) as parts,
    ):
        if total is not None:
            file.write(f"{total} {vectors.shape[1]}\n".encode())
        for part in parts:
            file.write(part)


def write_counts(target: Source, names: list[str], counts: Array, append: bool = False) -> None:
    with writing(target, append) as file:
        file.write("".join(f"{name} {count}\n" for name, count in zip(names, counts.tolist())).encode())
