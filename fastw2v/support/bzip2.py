"""Checking that a parallel bz2 reader missed nothing.

indexed_bzip2 finds blocks by searching for their marker. It verifies each block that it finds, but it passes
over one whose marker is damaged, and it takes a damaged stream header for the end of the file.
"""

from bisect import bisect_right
from collections.abc import Iterable
from typing import IO

BLOCK, STREAM_END = 0x314159265359, 0x177245385090
MASK = 2**32 - 1


def _marker(file: IO[bytes], bit: int) -> tuple[int, int]:
    """The 48-bit marker at a bit offset, and the checksum after it."""
    file.seek(bit // 8)
    return divmod(int.from_bytes(file.read(11).ljust(11, b"\0")) >> (8 - bit % 8) & 2**80 - 1, 2**32)


def all_blocks_read(file: IO[bytes], size: int, offsets: Iterable[int]) -> bool:
    """Check that the blocks found cover a file, and add up to each stream's checksum.

    Parameters
    ----------
    file
        The compressed file, which is sought in.
    size
        Its bytes.
    offsets
        The bit at which each marker was found.

    Returns
    -------
    bool
        False if something was missed.
    """
    found = sorted(offsets)
    bit, combined = 32, 0
    while bit < 8 * size:
        marker, checksum = _marker(file, bit)
        after = bisect_right(found, bit)
        if marker == STREAM_END and checksum == combined:
            bit, combined = (bit + 87) // 8 * 8 + 32, 0
        elif marker == BLOCK and 0 < after < len(found) and found[after - 1] == bit:
            bit, combined = found[after], (combined << 1 & MASK | combined >> 31) ^ checksum
        else:
            return False
    return bit == 8 * size + 32
