"""fastw2v's own file: a JSON header, then sections, each with a checksum. docs/file-format.md has the layout."""

import json
import math
import mmap
import struct
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np
from xxhash import xxh3_64

from ..support import limits, tuning
from ..support.errors import FormatError
from ..support.files import Reader, writing
from ..support.hints import Array, File
from ..support.machine import require_memory
from ..support.rows import row_blocks
from ..support.version import __version__
from . import serving
from .values import tag, to_json, untag

MAGIC = b"\x89fastw2v"
VERSION = 3
TEXTS = ("json", "tagged")
LEAD = struct.Struct("<8sII")  # The magic bytes, the version and the header's length.

type Later = Callable[[Callable[[], None]], None]


@dataclass
class Contents:
    """What a saved model holds. A section is an array of numbers, a list for JSON, or a dict of users' values."""

    kind: str
    meta: dict[str, Any] = field(default_factory=dict)
    sections: dict[str, Any] = field(default_factory=dict)
    constant: bool = False  # The arrays are mapped read-only.
    version: int = VERSION
    wv: Any = None  # A model's vectors, while they are an object. In a file, their sections lie beside the model's.

    def require(self, kind: str) -> None:
        if self.kind != kind:
            opener = "KeyedVectors" if self.kind == "Doc2Vec" else self.kind
            raise ValueError(f"it holds {self.kind}, not {kind}. {opener}.load opens it.")


def _tail_size(size: int) -> int:
    """Zeros and an 8-byte checksum bring each section to a multiple of 64 bytes."""
    return -(size + 8) % 64 + 8


def _write_section(file: IO[bytes], blocks: Iterable[bytes]) -> None:
    digest, size = xxh3_64(), 0
    for block in blocks:
        digest.update(block)
        file.write(block)
        size += len(block)
    padding = bytes(_tail_size(size) - 8)
    digest.update(padding)
    file.write(padding + digest.digest())


def _blocks(array: Array) -> Iterable[bytes]:
    return (array[block].tobytes() for block in row_blocks(array, tuning.FILE_BLOCK))


def save(target: File, contents: Contents) -> None:
    payloads: list[Iterable[bytes]] = []
    table = []
    for name, value in serving.for_file(contents.sections).items():
        if isinstance(value, serving.Streamed):
            payloads.append(value.blocks)
            table.append({"name": name, "dtype": "|u1", "shape": (value.size,)})
            continue
        kind = "json" if isinstance(value, list) else "tagged" if isinstance(value, dict) else None
        array = np.frombuffer(to_json(tag(value) if kind == "tagged" else value), np.uint8) if kind else value
        payloads.append(_blocks(array))
        table.append({"name": name, "dtype": kind or array.dtype.str, "shape": array.shape})
    header = to_json({"kind": contents.kind, "fastw2v": __version__, "meta": contents.meta, "sections": table})
    if len(header) > limits.LONGEST_HEADER:
        raise ValueError(f"the settings and the loss history take over {limits.LONGEST_HEADER >> 20} MB")
    with writing(target) as file:
        _write_section(file, [LEAD.pack(MAGIC, VERSION, len(header)), header])
        for payload in payloads:
            _write_section(file, payload)


class _Sections:
    """Reads one section after another."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader

    def damaged(self, why: str) -> FormatError:
        return FormatError(f"{self.reader.name} is damaged: {why}")

    def exactly(self, size: int) -> bytes:
        data: bytes = self.reader.read(size)
        while len(data) < size:
            if not (more := self.reader.read(size - len(data))):
                raise self.damaged("it is cut short")
            data += more
        return data

    def check(self, name: str, digest: xxh3_64, tail: bytes) -> None:
        digest.update(tail[:-8])
        if digest.digest() != tail[-8:]:
            raise self.damaged(f"its {name} section fails its checksum")

    def tail(self, size: int) -> bytes:
        return self.exactly(_tail_size(size))

    def skip(self, size: int) -> None:
        if self.reader.size is None:
            for start in range(0, size, tuning.FILE_BLOCK):
                self.exactly(min(tuning.FILE_BLOCK, size - start))
        else:
            self.reader.raw.seek(size, 1)
        self.tail(size)

    def map(self, name: str, size: int, writable: bool, later: Later) -> Array:
        """Map one section. A write to it copies a page, and never reaches the file."""
        pages, before = divmod(self.reader.raw.tell(), mmap.ALLOCATIONGRANULARITY)
        access, offset = mmap.ACCESS_COPY if writable else mmap.ACCESS_READ, pages * mmap.ALLOCATIONGRANULARITY
        mapped = mmap.mmap(self.reader.raw.fileno(), before + size + _tail_size(size), access=access, offset=offset)
        data, digest = np.frombuffer(mapped, np.uint8, size, before), xxh3_64()
        self.reader.raw.seek(size, 1)
        tail = self.tail(size)

        def check() -> None:
            digest.update(data.data)
            self.check(name, digest, tail)

        later(check)
        return data

    def read(self, name: str, size: int) -> Array:
        require_memory(size, f"{self.reader.name}'s {name}", "Load it with mmap='r'.")
        data, digest = np.empty(size, np.uint8), xxh3_64()
        for start in range(0, size, tuning.FILE_BLOCK):
            part = self.exactly(min(tuning.FILE_BLOCK, size - start))
            digest.update(part)
            data.data[start : start + len(part)] = part
        self.check(name, digest, self.tail(size))
        return data


def _read_header(sections: _Sections) -> Any:
    lead = MAGIC + sections.exactly(LEAD.size - len(MAGIC))
    _, version, length = LEAD.unpack(lead)
    if version > VERSION:
        raise FormatError(
            f"{sections.reader.name} has format version {version}, and this fastw2v reads up to {VERSION}. "
            "Upgrade fastw2v to open newer files."
        )
    if length > limits.LONGEST_HEADER:
        raise sections.damaged("its header is too long")
    header = sections.exactly(length)
    sections.check("header", xxh3_64(lead + header), sections.tail(LEAD.size + length))
    return json.loads(header) | {"version": version}, LEAD.size + length + _tail_size(LEAD.size + length)


def load(reader: Reader, mmap_mode: str | None, later: Later, skip: Collection[str]) -> Contents:
    """Read on from just after MAGIC. `later` is handed the checks of mapped matrices."""
    sections = _Sections(reader)
    header, offset = _read_header(sections)
    contents = Contents(header["kind"], header["meta"], constant=mmap_mode == "r", version=header["version"])
    dtypes = [np.dtype("u1" if entry["dtype"] in TEXTS else entry["dtype"]) for entry in header["sections"]]
    sizes = [math.prod(entry["shape"]) * dtype.itemsize for entry, dtype in zip(header["sections"], dtypes)]
    if any(dtype.kind not in "biufc" for dtype in dtypes) or any(size < 0 for size in sizes):
        raise sections.damaged("a section is not an array of numbers")
    expected = offset + sum(size + _tail_size(size) for size in sizes)
    if reader.size not in (None, expected):
        raise sections.damaged(f"it has {reader.size:,} bytes, and should have {expected:,}")
    for entry, dtype, size in zip(header["sections"], dtypes, sizes):
        name = entry["name"]
        is_compact = name.startswith(serving.COMPACT)
        # A compact copy is true only for as long as nothing can write to its matrix.
        if name.removeprefix(serving.COMPACT) in skip or (is_compact and not contents.constant):
            sections.skip(size)
            continue
        if mmap_mode and (is_compact or len(entry["shape"]) == 2):
            data = sections.map(name, size, not contents.constant, later)
        elif contents.constant and size >= tuning.MAPPED_FROM and entry["dtype"] not in TEXTS:
            data = sections.map(name, size, True, lambda check: check())  # Users may write to counts and locks.
        else:
            data = sections.read(name, size)
        contents.sections[name] = data.view(dtype).reshape(entry["shape"])
    for entry in header["sections"]:
        if entry["dtype"] in TEXTS and (name := entry["name"]) not in skip:
            hook = untag if entry["dtype"] == "tagged" else None
            contents.sections[name] = json.loads(contents.sections[name].tobytes(), object_hook=hook)
    if reader.size is None and reader.read(1):
        raise sections.damaged("it goes on after its last section")
    serving.restore_keys(contents.sections, contents.constant)
    return contents
