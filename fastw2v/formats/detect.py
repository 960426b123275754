"""The one door for models and vectors. It opens the container, tells the format, and picks the reader."""

import errno
import os
import shutil
import tempfile
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..support.archives import is_archive, members
from ..support.checks import check_number
from ..support.errors import FormatError
from ..support.files import Reader
from ..support.hints import Array, File
from ..support.paths import list_files, local_path, name_of
from . import choice, delimited, exports, fasttext, gensim, hubs, native, parquet, signatures, word2vec
from .native import Contents


@dataclass(frozen=True)
class Options:
    """How to read a file. `KeyedVectors.load` explains each option."""

    mmap: str | None = None
    verify: bool = True
    member: str | None = None
    key_column: str | None = None
    header: bool | None = None
    encoding: str = "utf-8"
    unicode_errors: str = "strict"
    limit: int | None = None  # Readers may stop after this many rows. Those of saved models do not.
    must_map: bool = True  # Without this, a file that cannot be mapped is read in spite of `mmap`.

    def __post_init__(self) -> None:
        if self.mmap not in (None, "r", "c"):
            why = "a write to the file would break its checksum"
            raise ValueError(f"mmap must be None, 'r' or 'c', not {self.mmap!r}: {why}")
        if self.limit is not None:
            object.__setattr__(self, "limit", check_number("limit", self.limit, 0, float("inf"), True))


@dataclass(frozen=True)
class Wanted[Loaded]:
    """What the caller makes of a file. The classes lie in later layers, so they come as functions."""

    build: Callable[[Contents], Loaded]
    skip: Collection[str] = ()  # Sections that `build` does not need.
    formats: Collection[signatures.Format] = ("fastw2v", "gensim")
    build_fasttext: Callable[[Any, str], Loaded] | None = (
        None  # It gets a .bin file that can train on, and the encoding.
    )


def current(contents: Contents) -> Contents:
    """Bring the contents of an older file or pickle up to date."""
    if contents.version < native.VERSION:
        from .. import migration

        migration.upgrade(contents)
    return contents


def _load_native[Loaded](reader: Reader, wanted: Wanted[Loaded], options: Options) -> Loaded:
    """Mapped matrices are checked on other threads while this one builds the keys."""
    pool, checks = ThreadPoolExecutor(), []

    def later(check: Callable[[], None]) -> None:
        if options.verify:
            checks.append(pool.submit(check))

    try:
        reader.read(len(native.MAGIC))
        model = wanted.build(current(native.load(reader, options.mmap, later, wanted.skip)))
        for check in checks:
            check.result()
        return model
    finally:
        pool.shutdown(wait=False)


def _plain_contents(keys: list[Any], vectors: Array, counts: Array | None = None) -> Contents:
    """Describe bare vectors. As in gensim, counts that the file lacks fall with the row."""
    counts = np.arange(len(keys), 0, -1) if counts is None else counts
    sections = {"keys": keys, "vectors": vectors, "locks": np.ones(1, np.float32), "attribute:count": counts}
    return Contents("KeyedVectors", {"next_index": len(keys)}, sections)


def _read_vectors(reader: Reader, found: signatures.Format, options: Options) -> Contents:
    text = options.encoding, options.unicode_errors, options.limit
    if found == "fasttext":
        kind = "FastText" if fasttext.can_train_on(reader.peek(64)) else "KeyedVectors"
        saved = fasttext.read(reader, options.encoding, with_outputs=False)
        return replace(fasttext.vector_contents(saved, options.encoding), kind=kind)
    if found == "parquet":
        return _plain_contents(*parquet.read(reader, options.limit, options.key_column))
    if found == "csv":
        return _plain_contents(*delimited.read(reader, *text, options.header, options.key_column)[:2])
    keys, vectors, _ = word2vec.read(reader, found == "binary", *text, found == "glove")
    if found == "glove":
        word2vec.require_keys(keys, reader.name)
    return _plain_contents(keys, vectors)


def _mapped_if(possible: bool, name: str, options: Options) -> Options:
    if options.mmap and options.must_map and not possible:
        raise OSError(f"{name} cannot be mapped: mmap needs an uncompressed local file that save() wrote")
    return options if possible else replace(options, mmap=None)


def _load_file[Loaded](source: File, wanted: Wanted[Loaded], options: Options) -> Loaded:
    with Reader(source) as reader:
        found = signatures.require_format(reader, options.encoding, wanted.formats)
        if found == "glove" and (options.header or options.key_column):
            found = "csv"
        if options.key_column is not None and found not in ("csv", "parquet"):
            raise ValueError(f"key_column is for tables, and {reader.name} is none")
        saved = found in ("fastw2v", "gensim")
        options = _mapped_if(saved and reader.size is not None, reader.name, options)
        if found == "fasttext" and wanted.build_fasttext and fasttext.can_train_on(reader.peek(64)):
            return wanted.build_fasttext(reader, options.encoding)
        if not saved:
            return wanted.build(_read_vectors(reader, found, options))
        try:
            if found == "fastw2v":
                return _load_native(reader, wanted, options)
            return wanted.build(gensim.load(reader, source, options.mmap, wanted.skip))
        except FormatError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
            raise FormatError(f"{reader.name} cannot be loaded: {error}") from error


def _load_model2vec[Loaded](path: str, wanted: Wanted[Loaded], options: Options) -> Loaded:
    if "text" not in wanted.formats:
        raise FormatError(f"{path} holds model2vec's vectors. KeyedVectors.load opens it.")
    _mapped_if(False, path, options)
    keys, vectors, tokenizer = exports.read_model2vec(path)
    contents = _plain_contents(keys, vectors)
    contents.sections["preprocessing"] = [{"tokenizer": tokenizer} if tokenizer else {}]
    return wanted.build(contents)


def _load_archive[Loaded](source: File, wanted: Wanted[Loaded], options: Options) -> Loaded:
    name = name_of(source)
    options = _mapped_if(False, name, options)
    chosen = choice.choose([member.name for member in members(source)], options.member, name)
    if is_archive(chosen[0]):
        raise FormatError(f"{name} holds another archive, {chosen[0]}: unpack it first")
    with closing(members(source)) as found:
        picked = (member for member in found if member.name in chosen)
        if len(chosen) == 1:
            # The archive is read to its end, since its checksum comes last.
            return [_load_file(member, wanted, options) for member in picked].pop()
        # Files that find each other by name must lie in one folder.
        with tempfile.TemporaryDirectory() as folder:
            for member in picked:
                with Reader(member) as reader, open(Path(folder, Path(member.name).name), "wb") as copy:
                    shutil.copyfileobj(reader.raw, copy)
            return load(Path(folder, Path(chosen[0]).name), wanted, replace(options, member=None))


def _load_chosen[Loaded](path: str | Path, name: str, wanted: Wanted[Loaded], options: Options) -> Loaded:
    """Load the file that was chosen in a folder or a repository. If `member` did not name it, that lies in it."""
    return load(path, wanted, replace(options, member=None) if choice.is_named(name, options.member) else options)


def _load_folder[Loaded](folder: str, wanted: Wanted[Loaded], options: Options) -> Loaded:
    names = [Path(str(file)).relative_to(folder).as_posix() for file in list_files(folder)]
    main = choice.choose(names, options.member, folder)[0]
    return _load_chosen(Path(folder, main), main, wanted, options)


def _load_published[Loaded](name: str, wanted: Wanted[Loaded], options: Options) -> Loaded:
    """Convert a download once, and from then on map the result."""
    reading = replace(options, mmap=None, limit=None)
    how = options.member, options.key_column, options.header, options.encoding, options.unicode_errors

    def convert(path: str) -> tuple[Any, bool]:
        whole = []

        def build(contents: Contents) -> Loaded:
            whole.append(not wanted.skip or contents.kind == "KeyedVectors")
            return wanted.build(contents)

        return _load_chosen(path, Path(path).as_posix(), replace(wanted, build=build), reading), all(whole)

    path = hubs.cached(name, options.member, repr(how), not wanted.skip, convert)
    return _load_file(path, wanted, replace(options, mmap=options.mmap or "c", key_column=None))


def load[Loaded](source: File, wanted: Wanted[Loaded], options: Options) -> Loaded:
    """Open a file, a URL, a folder, an archive or a published name, and build what is wanted of it."""
    path = local_path(source)
    if isinstance(source, str) and hubs.is_published(source):
        return _load_published(source, wanted, options)
    if path is not None and os.path.isdir(path):
        return _load_folder(path, wanted, options)
    if is_archive(source):
        return _load_archive(source, wanted, options)
    if isinstance(source, str) and path and not os.path.exists(path) and (hint := hubs.hint(source)):
        raise FileNotFoundError(errno.ENOENT, f"No such file. {hint}", source)
    if options.member is not None:
        raise ValueError(f"member is for archives, folders and repositories, and {name_of(source)} is none")
    if path is not None and os.path.basename(path) == choice.MODEL2VEC:
        return _load_model2vec(path, wanted, options)
    return _load_file(source, wanted, options)


def read_word2vec(
    source: File, binary: bool, encoding: str, errors: str, limit: int | None, no_header: bool
) -> word2vec.Found:
    """Read a file that the caller says is word2vec's or GloVe's. If it is another, the error names its loader."""
    if binary and no_header:
        raise ValueError("a binary file cannot be read without its header: no_header needs binary=False")
    limit = Options(limit=limit).limit
    if is_archive(source) or os.path.isdir(local_path(source) or ""):
        raise FormatError(f"{name_of(source)} is an archive or a folder. KeyedVectors.load opens it.")
    with Reader(source) as reader:
        signatures.require_format(reader, encoding, ("text", "binary", "glove"))
        return word2vec.read(reader, binary, encoding, errors, limit, no_header)
