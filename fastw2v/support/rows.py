"""A matrix that is padded and aligned for the kernel, but plain for users."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from .hints import Array
from .threads import ordered_map

LINE = 16  # floats in a cache line, and in the widest vector


def padded_width(size: int) -> int:
    return -(-size // LINE) * LINE


def aligned_empty(floats: int) -> Array:
    memory = np.empty(floats + LINE, np.float32)  # NumPy asks for huge pages here
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + floats]


def padded_zeros(count: int, size: int, workers: int = 1) -> Array:
    """The first write to a page is slow, so threads share that for a large matrix."""
    matrix = aligned_empty(count * padded_width(size)).reshape(count, padded_width(size))
    list(ordered_map(lambda block: matrix[block].fill(0), row_blocks(matrix, 1 << 24), workers))
    return matrix


def is_native(matrix: Array) -> bool:
    """Whether the kernel can read it as it lies."""
    return matrix.dtype == np.float32 and matrix.strides[1] == 4 and matrix.flags.aligned


def row_blocks(array: Array, size: int = 1 << 22) -> list[slice]:
    """Slices of about `size` bytes, to bound temporary arrays and the wait for Ctrl-C."""
    step = max(1, size * len(array) // max(array.nbytes, 1))
    return [slice(start, min(start + step, len(array))) for start in range(0, len(array), step)]


def unit(vectors: Array, dtype: Any = None) -> Array:
    """Scale along the last axis to length 1. A zero vector stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors, dtype=np.float64))[..., None]
    result: Array = np.empty(vectors.shape, dtype or (vectors.dtype if vectors.dtype.kind == "f" else np.float32))
    np.divide(vectors, lengths + (lengths == 0), out=result, casting="same_kind")
    return result


class Rows:
    """`array` always holds the values. It is copied between the two layouts only when the other one is asked for."""

    def __init__(self, array: Array, constant: bool = False) -> None:
        self._lock = threading.Lock()
        self._training = False
        self.bind(array, constant)

    @classmethod
    def zeros(cls, count: int, size: int, workers: int = 1) -> "Rows":
        padded = padded_zeros(count, size, workers)
        rows = cls(padded[:, :size])
        rows._padded = padded
        return rows

    def bind(self, array: Any, constant: bool = False) -> None:
        """Take the caller's array as it is. `constant` promises that nothing can write to it."""
        array = np.asarray(array)
        if array.ndim != 2 or array.dtype.kind not in "fiub":
            raise ValueError(f"vectors must be a 2-D array of numbers, not {array.dtype} of shape {array.shape}")
        self.array: Array = array if array.dtype.kind == "f" else array.astype(np.float32)
        self.constant = constant
        self._derived: Any = None
        self._padded: Array | None = None
        self._room: Array | None = None

    def plain(self) -> Array:
        """C-contiguous, as other libraries expect, unless training is using the padded rows."""
        with self._lock:
            if self._padded is not None and not self._training and not self.array.flags.c_contiguous:
                self.bind(self.array.copy())
            return self.array

    def padded(self) -> Array:
        with self._lock:
            if self._padded is None:
                count, size = self.array.shape
                padded = padded_zeros(count, size)
                for block in row_blocks(self.array):
                    padded[block, :size] = self.array[block]
                self.bind(padded[:, :size])
                self._padded = padded
            return self._padded

    def derived(self, build: Callable[[Array], Any]) -> Any:
        """`build(array)`, computed once. Only for a constant array."""
        with self._lock:
            if self._derived is None:
                self._derived = build(self.array)
            return self._derived

    @contextmanager
    def training(self) -> Iterator[None]:
        self._training = True
        try:
            yield
        finally:
            self._training = False

    def grow(self, more: int) -> Array:
        """Append rows of zeros, and return them. Spare room keeps many small appends linear."""
        count, size = self.array.shape
        room = self._room
        if room is None or len(room) < count + more:
            room = np.zeros((count + max(more, count // 4), size), self.array.dtype)
            room[:count] = self.array
        self.bind(room[: count + more])
        self._room = room
        return self.array[count:]

    def __reduce__(self) -> tuple[Any, ...]:
        return Rows, (self.array,)
