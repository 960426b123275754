"""What the first rows of a text file show: how its fields are parted, and how many values a row has."""

import re
from enum import IntEnum

from ..support import tuning

NUMBER = re.compile(rb"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
TAB_AFTER_KEY = re.compile(rb"([^\t]*)\t[ \t]*\S{0,3}\d")


class Spacing(IntEnum):
    """Where a key ends. Between values, any run of spaces and tabs will do. `parse_text` knows these numbers."""

    SINGLE = 0  # It ends one space before the values, so a key may itself end in a space.
    PADDED = 1  # Blanks around the key do not belong to it.
    TAB = 2  # It ends at the first tab.


def _sample(start: bytes) -> list[bytes]:
    return [line.rstrip() for line in start.split(b"\n", tuning.SAMPLE_ROWS)[: tuning.SAMPLE_ROWS] if line.strip()]


def _last_numbers(fields: list[bytes]) -> int:
    return next((i for i, field in enumerate(reversed(fields)) if not NUMBER.fullmatch(field)), len(fields))


def _is_padded(line: bytes) -> bool:
    values = line[len(line.rsplit(None, _last_numbers(line.split()[1:]))[0]) :]
    return b"  " in values or b"\t" in values


def _has_tab_after_key(line: bytes) -> bool:
    found = TAB_AFTER_KEY.match(line)
    return found is not None and not re.search(rb" (-?\d*\.\d+)?$", found[1])


def spacing_of(start: bytes) -> Spacing:
    """Tell the spacing from the first rows. Most of them decide, since one key may hold anything."""
    lines = _sample(start)
    odd = [line for line in lines if b"  " in line or b"\t" in line]
    if 2 * sum(map(_has_tab_after_key, odd)) > len(lines):
        return Spacing.TAB
    indented = len(lines) > 1 and all(line[:1].isspace() for line in lines)
    return Spacing.PADDED if indented or 2 * sum(map(_is_padded, odd)) > len(lines) else Spacing.SINGLE


def headless_size(start: bytes) -> int:
    """Count the numbers that most of the first rows end with. It is 0 if these are no vectors."""
    spacing = spacing_of(start)

    def values(line: bytes) -> list[bytes]:
        if spacing is Spacing.PADDED:
            return line.split()[1:]
        return line.partition(b"\t" if spacing is Spacing.TAB else b" ")[2].split()

    rows = [values(line) for line in _sample(start)]
    counts = [len(row) if spacing is Spacing.TAB else _last_numbers(row) for row in rows]
    return max(sorted(set(counts)), key=counts.count, default=0)
