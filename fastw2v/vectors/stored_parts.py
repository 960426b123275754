"""The bags' matrix in the two forms that hold only some of its shared rows: without any loss, and as codes."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, NoReturn

import numpy as np

from .._native.codes.draws import fill_rows
from ..support import tuning
from ..support.hints import Array
from ..support.machine import require_memory, usable_cpus
from ..support.rows import Rows, padded_width, row_blocks
from ..support.threads import ordered_map
from .codes import READ_ONLY, CodedMatrix


class Origin(NamedTuple):
    """The state of the generator that drew a matrix's starting values."""

    state: int
    increment: int

    @classmethod
    def of_seed(cls, seed: int) -> Origin:
        state = np.random.PCG64(seed).state["state"]
        return cls(state["state"], state["inc"])

    def rows(self, numbers: Array, size: int) -> Array:
        out = np.empty((len(numbers), size), np.float32)
        fill_rows(*self, numbers.astype(np.int64), out)
        return out

    def touched(self, shared: Array) -> Array | None:
        """The rows that differ in any bit from their starting values, or None if most do."""
        if shared.dtype != np.float32 or not len(shared):
            return None

        def differing(block: slice) -> Array:
            numbers = np.arange(*block.indices(len(shared)))
            start = self.rows(numbers, shared.shape[1])
            found: Array = numbers[(shared[block].view(np.uint32) != start.view(np.uint32)).any(1)]
            return found

        step = len(shared) // tuning.TOUCHED_SAMPLE + 1
        if len(differing(slice(0, None, step))) * step > tuning.MOST_TOUCHED * len(shared):
            return None
        return np.concatenate(list(ordered_map(differing, row_blocks(shared, 1 << 20), usable_cpus())), dtype=np.int32)


def kept_bytes(count: int, bucket: int) -> int:
    """The size of the section that says which shared rows are stored. It lists them, or has a bit for every row."""
    return min(4 * count, -(-bucket // 8))


def _kept_section(kept: Array, bucket: int) -> Array:
    if kept_bytes(len(kept), bucket) == 4 * len(kept):
        return kept.astype(np.int32)
    bits = np.zeros(bucket, bool)
    bits[kept] = True
    return np.packbits(bits)


def _kept_in(section: Array, bucket: int) -> Array:
    kept = (np.flatnonzero(np.unpackbits(section)) if section.dtype == np.uint8 else section).astype(np.int32)
    if kept.ndim != 1 or (np.diff(kept, prepend=-1, append=bucket) <= 0).any():
        raise ValueError("its list of stored rows is out of order")
    return kept


def _places(kept: Array, rows: Array) -> Array:
    """Where some shared rows are stored. One that is not gets the place after the last."""
    places = np.searchsorted(kept, rows.astype(kept.dtype))
    return np.where(kept.take(places, mode="clip") == rows, places, len(kept)) if len(kept) else places


@dataclass(frozen=True)
class SparseParts:
    """The shared rows that training touched, and the words' own. The others still have their starting values."""

    bucket: int
    kept: Array
    shared: Array
    own: Array
    origin: Origin

    @property
    def shape(self) -> tuple[int, int]:
        return self.bucket + len(self.own), self.own.shape[1]

    def gather(self, rows: Array) -> Array:
        places, out = _places(self.kept, rows), np.empty((len(rows), self.shape[1]), np.float32)
        stored = places < len(self.kept)
        out[stored], out[~stored] = self.shared[places[stored]], self.origin.rows(rows[~stored], self.shape[1])
        return out

    def expanded(self) -> Rows:
        """The whole matrix, as training needs it."""
        count, size = self.shape
        require_memory(4 * count * padded_width(size), "the rows of all n-grams", "Queries need none of that.")
        rows = Rows.zeros(count, size, usable_cpus())
        shared = rows.values[: self.bucket]

        def fill(block: slice) -> None:
            fill_rows(*self.origin, np.arange(block.start, block.stop), shared[block])

        list(ordered_map(fill, row_blocks(shared), usable_cpus()))
        shared[self.kept], rows.values[self.bucket :] = self.shared, self.own
        return rows

    def take(self, words: Array) -> SparseParts:
        return replace(self, own=self.own[words])

    def sections(self) -> dict[str, Any]:
        return {"kept": _kept_section(self.kept, self.bucket), "shared": self.shared, "own": self.own}

    @classmethod
    def from_sections(cls, sections: dict[str, Any], bucket: int, origin: Origin) -> SparseParts:
        kept, shared, own = _kept_in(sections["kept"], bucket), sections["shared"], sections["own"]
        if own.ndim != 2 or shared.shape != (len(kept), own.shape[1]):
            raise ValueError("its stored n-gram rows do not fit their list")
        return cls(bucket, kept, shared, own, origin)


@dataclass(frozen=True)
class CodedParts:
    """The codes of some shared rows. Words have no own rows here.

    The most useful rows have longer codes. One more row at the end of `coarse` stands for all that are not kept.
    """

    bucket: int
    kept: Array
    favoured: Array  # The places in `kept` of the rows that `fine` has.
    fine: CodedMatrix
    coarse: CodedMatrix

    def gather(self, rows: Array) -> Array:
        places, out = _places(self.kept, rows), np.empty((len(rows), self.fine.shape[1]), np.float32)
        among = _places(self.favoured, places)
        is_fine = among < len(self.favoured)
        others = places[~is_fine].astype(self.favoured.dtype)
        out[is_fine] = self.fine[among[is_fine]]
        out[~is_fine] = self.coarse[others - np.searchsorted(self.favoured, others)]
        return out

    def expanded(self) -> NoReturn:
        raise ValueError(f"the rows that these vectors were made of are gone: {READ_ONLY}")

    def take(self, words: Array) -> CodedParts:
        return self

    def sections(self) -> dict[str, Any]:
        lists = {
            "kept": _kept_section(self.kept, self.bucket),
            "favoured": _kept_section(self.favoured, len(self.kept)),
        }
        return lists | self.fine.sections("fine") | self.coarse.sections("coarse")

    @classmethod
    def from_sections(cls, sections: dict[str, Any], bucket: int, size: int) -> CodedParts:
        kept = _kept_in(sections["kept"], bucket)
        favoured = _kept_in(sections["favoured"], len(kept))
        fine, coarse = (CodedMatrix.from_sections(sections, name, size) for name in ("fine", "coarse"))
        if (len(fine), len(coarse)) != (len(favoured), len(kept) - len(favoured) + 1):
            raise ValueError("its coded rows do not fit their list")
        return cls(bucket, kept, favoured, fine, coarse)
