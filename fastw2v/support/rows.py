"""Matrices that the kernel trains in padded rows, and that users see as plain arrays."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from .hints import Array
from .threads import ordered_map

LINE = 16  # A cache line holds this many floats, and so does the widest vector.


def padded_width(size: int) -> int:
    return -(-size // LINE) * LINE


def aligned_empty(floats: int) -> Array:
    memory = np.empty(floats + LINE, np.float32)  # NumPy asks for huge pages here.
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + floats]


def with_spare(count: int) -> int:
    """Spare rows make many small appends linear. They cost no memory until they are written."""
    return count + count // 4 + 8


def padded_zeros(count: int, size: int, workers: int = 1, spare: bool = False) -> Array:
    """Aligned rows of zeros, and with `spare` some unset rows after them."""
    matrix = aligned_empty((with_spare(count) if spare else count) * padded_width(size)).reshape(-1, padded_width(size))
    # The first write to a page is slow, so threads share that work.
    list(ordered_map(lambda block: matrix[block].fill(0), row_blocks(matrix[:count], 1 << 24), workers))
    return matrix


def copy_rows(source: Array, target: Array, workers: int = 1) -> None:
    """Copy into the first rows and columns of `target`."""
    blocks, columns = row_blocks(source, 1 << 23), source.shape[1]
    list(ordered_map(lambda block: np.copyto(target[block, :columns], source[block]), blocks, workers))


def is_native(matrix: Array) -> bool:
    """Whether the kernel can read it as it lies."""
    return matrix.dtype == np.float32 and matrix.strides[1] == 4 and matrix.flags.aligned


def row_blocks(array: Array, size: int = 1 << 22) -> list[slice]:
    """Slices of about `size` bytes, to bound temporary arrays and the wait for Ctrl-C."""
    step = max(1, size * len(array) // max(array.nbytes, 1))
    return [slice(start, min(start + step, len(array))) for start in range(0, len(array), step)]


def picked_lists(starts: Array, values: Array, picks: Array) -> tuple[Array, Array]:
    """Some of the lists ``values[starts[i]:starts[i + 1]]``, in the same form."""
    sizes = starts[picks + 1] - starts[picks]
    own = np.append(0, np.cumsum(sizes))
    return own, values[np.repeat(starts[picks] - own[:-1], sizes) + np.arange(own[-1])]


def randomize(rows: Array, seed: int | list[int], workers: int = 1, scale: float = 1) -> None:
    """Fill rows uniformly within scale / dimensions of zero. These are gensim's draws, with any number of workers."""

    def fill(block: slice) -> None:
        draws, odd = divmod(block.start * rows.shape[1], 2)  # One draw makes two values.
        generator = np.random.Generator(np.random.PCG64(seed).advance(draws))
        values = generator.random(odd + rows[block].size, np.float32)[odd:]
        values *= 2
        values -= 1
        np.divide(values.reshape(-1, rows.shape[1]), rows.shape[1] / scale, out=rows[block])

    list(ordered_map(fill, row_blocks(rows, 1 << 20), workers))


def unit(vectors: Array, dtype: Any = None) -> Array:
    """Scale along the last axis to length 1. A zero vector stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors, dtype=np.float64))[..., None]
    result: Array = np.empty(vectors.shape, dtype or (vectors.dtype if vectors.dtype.kind == "f" else np.float32))
    np.divide(vectors, lengths + (lengths == 0), out=result, casting="same_kind")
    return result


class Rows:
    """A matrix that can grow, and that keeps the arrays which users took from it current.

    The kernel is fastest on padded rows, but other libraries expect contiguous ones. While no user holds the
    matrix, it stays in whichever layout it has. Once one does, long runs train a padded copy and write it back.
    """

    def __init__(
        self, array: Any, constant: bool = False, held: bool = False, shape: tuple[int, int] | None = None
    ) -> None:
        """`constant` promises that nothing can write to the array, and `held` says that a user has it.

        With `shape`, the matrix is only the array's first rows and columns.
        """
        array = np.asarray(array)
        if array.ndim != 2 or array.dtype.kind not in "fiub":
            raise ValueError(f"vectors must be a 2-D array of numbers, not {array.dtype} of shape {array.shape}")
        self._lock = threading.RLock()
        self._trained: Array | None = None
        self.writes = 0  # The calls of `write` so far.
        self._use(np.ascontiguousarray(array, None if array.dtype.kind == "f" else np.float32), *(shape or array.shape))
        self.constant, self.held = constant, held

    def _use(self, buffer: Array, count: int, size: int) -> None:
        self._buffer, self._derived = buffer, None
        self.constant = self.held = False
        self.values: Array = buffer if buffer.shape == (count, size) else buffer[:count, :size]

    @classmethod
    def zeros(cls, count: int, size: int, workers: int = 1) -> Rows:
        return cls(padded_zeros(count, size, workers, spare=True), shape=(count, size))

    def _move(self, room: int, width: int, dtype: Any) -> None:
        buffer = aligned_empty(room * width * max(np.dtype(dtype).itemsize // 4, 1)).view(dtype)
        buffer = buffer[: room * width].reshape(room, width)
        copy_rows(self.values, buffer)
        buffer[: len(self.values), self.values.shape[1] :] = 0
        self._use(buffer, *self.values.shape)

    def hand_out(self) -> Array:
        """The matrix for a user. It is C-contiguous, and training keeps it current."""
        with self._lock:
            if not self.values.flags.c_contiguous:
                self._move(with_spare(len(self.values)), self.values.shape[1], self.values.dtype)
            self.held = True
            return self.values

    def for_reading(self) -> Array:
        """The rows as the kernel can read them. A float32 matrix is not copied."""
        with self._lock:
            return np.require(self._buffer[: len(self.values)], np.float32, ["C", "A"])

    def write(self, rows: Any, values: Any) -> None:
        """Set some rows. A read-only matrix is copied first."""
        with self._lock:
            if not self.values.flags.writeable:
                self._move(len(self.values), self.values.shape[1], self.values.dtype)
            self.values[rows] = values
            self.writes += 1
            if self._trained is not None:  # Otherwise the end of the epoch would write the old values back.
                rows = np.arange(len(self.values))[rows].reshape(-1)
                rows = rows[rows < len(self._trained)]
                self._trained[rows, : self.values.shape[1]] = self.values[rows]

    def grow(self, more: int) -> None:
        """Append rows of zeros."""
        with self._lock:
            (count, size), held = self.values.shape, self.held
            if len(self._buffer) < count + more:
                self._move(with_spare(count + more), self._buffer.shape[1], self.values.dtype)
            self._buffer[count : count + more] = 0
            self._use(self._buffer, count + more, size)
            self.held = held

    def derived(self, build: Callable[[Array], Any]) -> Any:
        """`build(values)`, computed once. This is only for a constant matrix."""
        with self._lock:
            if self._derived is None:
                self._derived = build(self.values)
            return self._derived

    @property
    def in_training(self) -> bool:
        return self._trained is not None

    @contextmanager
    def training(self, pad: bool, workers: int = 1) -> Iterator[Array]:
        """Rows for the kernel to train, padded if `pad`. Their changes are in `values` when the block ends."""
        with self._lock:
            count, size = self.values.shape
            trained = self._buffer[:count]
            padded = trained.shape[1] % LINE == 0 and trained.ctypes.data % 64 == 0
            if not (is_native(trained) and trained.flags.writeable and (padded or not pad)):
                buffer = padded_zeros(count, size, workers, spare=True)
                copy_rows(self.values, buffer, workers)
                if not (self.held and trained.flags.writeable):
                    self._use(buffer, count, size)
                trained = buffer[:count]
            self._trained = trained
        try:
            yield trained
        finally:
            with self._lock:
                self._trained = None
                if trained.ctypes.data != self.values.ctypes.data:
                    copy_rows(trained[:, :size], self.values, workers)


class Room:
    """Spare room behind named 1-D arrays, so that many small appends take linear time."""

    def __init__(self) -> None:
        self._last: dict[str, tuple[Array, Array]] = {}

    def extend(self, name: str, values: Array, length: int, fill: int = 0) -> Array:
        """The values, and then `fill` up to `length`."""
        last, buffer = self._last.get(name, (None, values))
        if last is not values or len(buffer) < length:
            buffer = np.empty(with_spare(length), values.dtype)
            buffer[: len(values)] = values
        buffer[len(values) : length] = fill
        self._last[name] = buffer[:length], buffer
        return self._last[name][0]
