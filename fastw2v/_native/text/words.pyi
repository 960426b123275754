from collections.abc import Callable
from enum import IntEnum

from ...support.hints import Array

KIND_SHIFT: int
UNSURE: int
LEADS: int
FOLLOWS: int
VERSIONS: int

class Kind(IntEnum):
    GAP = 1
    BREAK = 2
    IGNORED = 3
    MARK = 4
    JOINER = 5
    LETTER = 6
    KATAKANA = 7
    IDEOGRAPH = 8
    CLUSTER = 9

def split_words(
    text: bytes,
    describe: Callable[[int, int], int],
    version: int,
    lower: bool,
    split_scripts: bool,
    least: int,
    most: int,
) -> tuple[bytes, bytes, Array] | None: ...
