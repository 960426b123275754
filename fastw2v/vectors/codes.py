"""A read-only matrix whose rows are short codes, each with a scale of 16 bits.

A code is a byte for each value, or two bytes, or a product code. That cuts a row into subspaces, and names the
nearest of 16 centroids in each by four bits. Once each dimension is a subspace, a second stage codes what the first
left over. The codes of 32 rows are interleaved into one band, so that a search reads them side by side.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

import numpy as np

from .._native.codes import build
from ..support import tuning
from ..support.hints import Array
from ..support.rows import Rows, row_blocks, unit
from ..support.threads import quick_map, standing_workers

BAND, CENTROIDS = 32, 16
READ_ONLY = "compressed vectors are read-only. For a plain copy, call wv.vectors_for_all(wv.index_to_key)"


class Coding(NamedTuple):
    """How rows of `size` values are coded in `width` bytes."""

    size: int
    width: int
    products: bool

    @classmethod
    def choices(cls, size: int) -> list[Coding]:
        """Every coding for this size, the most exact first."""
        padded = -(-size // 4) * 4
        return [
            cls(size, 2 * padded, False),
            cls(size, padded, False),
            *(cls(size, n, True) for n in range(size, 0, -1)),
        ]

    @property
    def stages(self) -> list[int]:
        """The number of subspaces in each stage of a product code."""
        first = min(2 * self.width, self.size)
        return [count for count in (first, 2 * self.width - first) if count and self.products]

    def owners(self) -> Array:
        """For each stage and dimension, its subspace."""
        dimensions = np.arange(self.size)
        owners = [stage * self.size + dimensions * count // self.size for stage, count in enumerate(self.stages)]
        return np.array(owners, np.int32).ravel()

    def bytes_for(self, count: int) -> int:
        """The size of a matrix with so many rows."""
        return -(-count // BAND) * BAND * self.width + 2 * count + 4 * CENTROIDS * self.size * len(self.stages)

    def __str__(self) -> str:
        if self.products:
            return f"product codes of {8 * self.width / self.size:.2g} bits a value"
        return "16 bits a value" if self.width > self.size + 3 else "one byte a value"

    def _order(self, bands: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The shape in which to see rows of codes, and the order of its axes in a band. scan.pxi reads that order."""
        if self.products:
            return (bands, 4, 8, self.width), (0, 3, 2, 1)
        return (bands, BAND, self.width // 4, 4), (0, 2, 1, 3)

    def interleaved(self, codes: Array) -> Array:
        """Bands from a line of codes for each row."""
        codes = np.pad(codes, ((0, -len(codes) % BAND), (0, 0)))
        shape, axes = self._order(len(codes) // BAND)
        return codes.reshape(shape).transpose(axes).reshape(-1, BAND * self.width)

    def lines(self, bands: Array) -> Array:
        """The reverse of `interleaved`."""
        shape, axes = self._order(len(bands))
        return bands.reshape([shape[axis] for axis in axes]).transpose(axes).reshape(-1, self.width)


def scales_of(halves: Array) -> Array:
    """A scale is stored as the high half of a float32, which keeps that type's whole range."""
    return (halves.astype(np.uint32) << 16).view(np.float32)


class CodedMatrix:
    """It stands in for a float32 array. Indexing decodes only the rows that are asked for, and all else decodes all."""

    dtype, ndim = np.dtype(np.float32), 2
    strides = (0, 0)  # These tell the kernel's callers that it cannot be read as it lies.

    def __init__(self, size: int, bands: Array, scales: Array, books: Array | None) -> None:
        """`books` has a line for each stage and dimension, with its value in each centroid. Byte codes have none."""
        self.coding = coding = Coding(size, bands.shape[1] // BAND, books is not None)
        self._bands, self._scales, self._books = bands, scales, books
        self.shape, self.size, self.nbytes = (len(scales), size), len(scales) * size, 4 * len(scales) * size
        wanted: list[Any] = [(np.uint8, (-(-len(scales) // BAND), BAND * coding.width)), (np.uint16, (len(scales),))]
        wanted += [(np.float32, (len(coding.stages) * size, CENTROIDS))] * coding.products
        found = [(array.dtype, array.shape) for array in (bands, scales, books) if array is not None]
        if found != wanted or coding not in Coding.choices(size) or not (books is None or np.isfinite(books).all()):
            raise ValueError("its codes do not fit together")
        self._codes = build.Codes(bands, size, books, coding.owners())

    def sections(self, name: str) -> dict[str, Any]:
        arrays = {"codes": self._bands, "scales": self._scales, "books": self._books}
        return {f"{part}:{name}": array for part, array in arrays.items() if array is not None}

    @classmethod
    def from_sections(cls, sections: dict[str, Any], name: str, size: int) -> CodedMatrix:
        return cls(size, sections[f"codes:{name}"], sections[f"scales:{name}"], sections.get(f"books:{name}"))

    def __len__(self) -> int:
        return self.shape[0]

    def _decoded(self, rows: Array, scales: Array | None = None) -> Array:
        flat = np.ascontiguousarray(rows, np.int64).ravel()
        out = np.empty((len(flat), self.shape[1]), np.float32)
        self._codes.decode(flat, scales_of(self._scales[flat]) if scales is None else scales, out)
        return out.reshape(*rows.shape, self.shape[1])

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            span = range(len(self))[index]
            return self if span == range(len(self)) else self._decoded(np.arange(span.start, span.stop, span.step))
        if isinstance(index, tuple) or ((rows := np.asarray(index)).size and rows.dtype.kind not in "iu"):
            return np.asarray(self)[index]
        if rows.size and not -len(self) <= rows.min() <= rows.max() < len(self):
            raise IndexError(f"there are only {len(self)} rows")
        return self._decoded(rows.astype(np.int64) % max(len(self), 1))

    def __iter__(self) -> Iterator[Array]:
        for block in row_blocks(self):  # type: ignore[arg-type]
            yield from np.asarray(self[block])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return self._decoded(np.arange(len(self))).astype(dtype or np.float32, copy=False)

    def __buffer__(self, flags: int) -> memoryview:
        return self.__array__().data

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        return getattr(self.__array__(), name)

    def picked(self, rows: Array) -> CodedMatrix:
        """Some rows, still as codes."""
        bands = self.coding.interleaved(self.coding.lines(self._bands)[rows])
        return CodedMatrix(self.shape[1], bands, self._scales[rows], self._books)

    @cached_property
    def _dot_factors(self) -> Array:
        return np.pad(scales_of(self._scales), (0, -len(self) % BAND))

    @cached_property
    def _cosine_factors(self) -> Array:
        """One over the length of each row before it is scaled."""
        factors = np.zeros(len(self._bands) * BAND, np.float32)

        def fill(block: slice) -> None:
            rows = self._decoded(np.arange(block.start, block.stop), (self._scales[block] > 0).astype(np.float32))
            lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
            np.divide(1, lengths, out=factors[block], where=lengths > 0)

        quick_map(fill, row_blocks(self, 1 << 20))  # type: ignore[arg-type]
        return factors

    def shortlist(self, queries: Array, keep: int, span: range, allowed: Array | None, dot: bool) -> Array | None:
        """Sorted rows, among which are the `keep` best allowed ones in `span` for each query.

        None means that it is quicker to decode each row once for all the queries.
        """
        if not 0 < len(queries) <= tuning.MOST_SCANS or not 0 < keep * len(queries) <= len(span) // 4:
            return None
        factors, work = self._dot_factors if dot else self._cosine_factors, len(span) * self.coding.width
        threads = max(1, min(standing_workers(), work * len(queries) // tuning.SCANNED_BYTES))
        parts = -(-threads // len(queries))
        edges = [span.start + len(span) * part // parts for part in range(parts + 1)]
        tasks = [(query, edges[part], edges[part + 1]) for query in unit(queries, np.float32) for part in range(parts)]

        def scan(first: int) -> Array:
            mine = tasks[first::threads]
            return np.concatenate([self._codes.shortlist(q, factors, a, b, allowed, keep) for q, a, b in mine])

        return scan(0) if len(tasks) == 1 else np.unique(np.concatenate(quick_map(scan, range(threads))))


class CodedRows(Rows):
    """`Rows` over codes. Nothing can change them."""

    def __init__(self, matrix: CodedMatrix) -> None:
        super().__init__(np.empty((0, matrix.shape[1]), np.float32), constant=True)
        self.matrix = matrix
        self.values = matrix  # type: ignore[assignment]

    @cached_property
    def _plain(self) -> Array:
        plain = np.asarray(self.matrix)
        plain.flags.writeable = False
        return plain

    def hand_out(self) -> Array:
        """A decoded copy. It is kept, since programs index `wv.vectors` in loops."""
        return self._plain

    def for_reading(self) -> Array:
        return np.asarray(self.matrix)

    def write(self, rows: Any, values: Any) -> NoReturn:
        raise ValueError(READ_ONLY)

    def grow(self, more: int) -> NoReturn:
        raise ValueError(READ_ONLY)

    def training(self, pad: bool, workers: int = 1) -> NoReturn:
        raise ValueError(READ_ONLY)
