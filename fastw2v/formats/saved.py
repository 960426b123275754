"""Opening a saved model, whichever library saved it."""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from ..support.errors import FormatError
from ..support.files import Reader
from ..support.hints import Source
from . import gensim, native

Model = TypeVar("Model")


def _load_native(
    reader: Reader, build: Callable[[native.Contents], Model], mmap: str | None, verify: bool, skip: Collection[str]
) -> Model:
    """Mapped matrices are checked on other threads while this one builds the keys."""
    pool, checks = ThreadPoolExecutor(), []

    def later(check: Callable[[], None]) -> None:
        if verify:
            checks.append(pool.submit(check))

    try:
        model = build(native.load(reader, mmap, later, skip))
        for check in checks:
            check.result()
        return model
    finally:
        pool.shutdown(wait=False)


def load_saved(
    source: Source,
    build: Callable[[native.Contents], Model],
    mmap: str | None = None,
    verify: bool = True,
    skip: Collection[str] = (),
) -> Model:
    if mmap not in (None, "r", "c"):
        raise ValueError(f"mmap must be None, 'r' or 'c', not {mmap!r}: a write to the file would break its checksum")
    with Reader(source) as reader:
        if mmap and reader.size is None:
            raise OSError(f"{reader.name} cannot be mapped: mmap needs the path of an uncompressed local file")
        start = reader.read(len(native.MAGIC))
        try:
            if start == native.MAGIC:
                return _load_native(reader, build, mmap, verify, skip)
            if start.startswith(gensim.PICKLE):
                return build(gensim.load(reader, start, source, mmap, skip))
        except FormatError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
            raise FormatError(f"{reader.name} cannot be loaded: {error}") from error
    raise FormatError(
        f"{reader.name} is not a saved model, or is damaged. "
        "For word2vec text or binary vectors, use KeyedVectors.load_word2vec_format."
    )
