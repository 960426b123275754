"""The sections with which many processes serve one large file, without each building its own indexes.

In a small file they would save little, so it has none.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from .._native.search.packed_keys import PackedKeys
from ..corpus.encoded import lexicon_of
from ..support import tuning
from ..support.compact import can_compact, compact_blocks, compact_size
from ..support.rows import Rows

COMPACT = "compact:"  # The name of a matrix follows this.
SEARCHED = ("vectors", "outputs")


class Streamed(NamedTuple):
    """A section of bytes that are made while they are written."""

    size: int
    blocks: Iterator[bytes]


def _packed(keys: list[Any]) -> dict[str, Any] | None:
    try:
        lexicon, _ = lexicon_of(keys)
    except TypeError, ValueError:  # A row has no key yet, or an integer has over 64 bits. Only JSON holds those.
        return None
    if len(lexicon) < len(keys):  # The user has given two rows the same key.
        return None
    text, starts = lexicon.packed()
    del lexicon
    # A salt that depends on all keys keeps anyone from choosing keys that pile up in one slot.
    salt, data = xxh3_64_intdigest(text), np.frombuffer(text, np.uint8)
    slots = PackedKeys.slots_for(data, starts, salt)
    return {"key_text": data, "key_starts": starts, "key_slots": slots, "key_salt": np.array([salt], np.uint64)}


def for_file(sections: dict[str, Any]) -> dict[str, Any]:
    """The sections to write: many keys are packed with a hash table, and large matrices get their compact copies."""
    sections = dict(sections)
    if len(sections.get("keys", ())) >= tuning.PACKED_KEYS_FROM and (packed := _packed(sections["keys"])):
        del sections["keys"]
        sections |= packed
    for name in SEARCHED:
        matrix = sections.get(name)
        if isinstance(matrix, np.ndarray) and matrix.nbytes >= tuning.SAVED_COMPACT_FROM and can_compact(matrix):
            sections[COMPACT + name] = Streamed(compact_size(matrix), compact_blocks(matrix))
    return sections


def restore_keys(sections: dict[str, Any], shared: bool) -> None:
    """Put a file's packed keys under "keys". Unless they are `shared` between processes, they become a list."""
    if "key_text" in sections:
        text, starts, slots, salt = (sections.pop(f"key_{name}") for name in ("text", "starts", "slots", "salt"))
        keys = PackedKeys(text, starts, slots, int(salt[0]))
        sections["keys"] = keys if shared else keys[:]


def searchable(sections: dict[str, Any], name: str, rows: Rows) -> Rows:
    """Give the rows of a section the compact copy that was mapped with them, if there is one."""
    if (compact := sections.get(COMPACT + name)) is not None:
        if not can_compact(rows.values) or (compact.dtype, compact.shape) != (np.uint8, (compact_size(rows.values),)):
            raise ValueError(f"its compact copy does not fit its {name}")
        rows.constant = True  # Only a file that is mapped read-only gives that copy.
        rows.derived(lambda _: compact)
    return rows
