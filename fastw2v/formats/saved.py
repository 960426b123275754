"""Saving, loading and pickling, written once for everything that can be saved."""

import warnings
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar, Self, TypeVar

from ..support.errors import FormatError, refuse_diverged
from ..support.files import Reader
from ..support.hints import File
from ..support.pickling import public_name, unpickle
from . import gensim, native
from .native import Contents
from .values import tag

Model = TypeVar("Model")

# gensim splits a pickle over several files with these. Ours is one file, which can always be mapped.
IDLE_SAVE_OPTIONS = {"separately", "sep_limit", "pickle_protocol", "ignore"}


def _current(contents: Contents) -> Contents:
    if contents.version < native.VERSION:
        from .. import migration

        migration.upgrade(contents)
    return contents


def _load_native(
    reader: Reader, build: Callable[[Contents], Model], mmap: str | None, verify: bool, skip: Collection[str]
) -> Model:
    """Mapped matrices are checked on other threads while this one builds the keys."""
    pool, checks = ThreadPoolExecutor(), []

    def later(check: Callable[[], None]) -> None:
        if verify:
            checks.append(pool.submit(check))

    try:
        model = build(_current(native.load(reader, mmap, later, skip)))
        for check in checks:
            check.result()
        return model
    finally:
        pool.shutdown(wait=False)


def load_saved(
    source: File,
    build: Callable[[Contents], Model],
    mmap: str | None = None,
    verify: bool = True,
    skip: Collection[str] = (),
) -> Model:
    """Read a file that fastw2v or gensim saved, but for the sections in `skip`, and `build` an object of it."""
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


class Saved:
    """An object that can be saved and pickled. A subclass says only how it maps to and from `Contents`.

    Subclasses keep their own state in slots. So `vars(self)` holds just what the user has attached.
    """

    KIND: ClassVar[str]
    SKIPPED: ClassVar[Collection[str]] = ()  # Sections that `load` does not need.

    def to_contents(self) -> Contents:
        """Describe this object as plain data, without the user's attributes.

        Returns
        -------
        Contents
            Settings and arrays. The arrays are not copied.
        """
        raise NotImplementedError

    @classmethod
    def from_contents(cls, contents: Contents) -> Self:
        """Make an object from what `to_contents` gave.

        Parameters
        ----------
        contents : Contents
            Its arrays are taken over, and not copied.

        Returns
        -------
        The object, without the user's attributes.

        Raises
        ------
        ValueError
            If the contents are of another kind, or do not fit together.
        """
        raise NotImplementedError

    def _attributes(self) -> dict[str, Any]:
        found = {}
        for name, value in vars(self).items():
            try:
                if not name.startswith("_"):
                    tag(value)
                    found[name] = value
            except (TypeError, RecursionError) as error:
                warnings.warn(f"the attribute {name!r} is left out of the file: {error}", stacklevel=4)
        return found

    def _attach(self, attributes: dict[str, Any]) -> None:
        for name, value in attributes.items():
            if not hasattr(getattr(type(self), name, None), "__get__") and not name.isupper():
                setattr(self, name, value)  # A file cannot replace a method, a property or a constant.

    def save(self, fname_or_handle: File, **gensim_options: Any) -> None:
        """Write one checksummed file, with your own attributes. The old file stays whole until the new one is.

        Parameters
        ----------
        fname_or_handle : str, path or binary file
            A path or URL. A name that ends in .gz, .bz2, .xz or .zst is compressed.
        **gensim_options
            `separately`, `sep_limit`, `ignore` and `pickle_protocol` are accepted, and have no effect.

        Raises
        ------
        DivergenceError
            If training diverged, so that a useless model never replaces a good one.
        OSError
            If the file cannot be written.
        """
        if unknown := gensim_options.keys() - IDLE_SAVE_OPTIONS:
            raise TypeError(f"save() got an unexpected keyword argument {unknown.pop()!r}")
        contents = self.to_contents()
        if contents.wv is None:
            contents.sections["attributes"] = self._attributes()
        else:
            vectors = contents.wv.to_contents()
            attributes = {"attributes": Saved._attributes(contents.wv), "model_attributes": self._attributes()}
            contents.meta, contents.sections = (
                vectors.meta | contents.meta,
                vectors.sections | contents.sections | attributes,
            )
        refuse_diverged(contents.meta.get("diverged", False))
        native.save(fname_or_handle, contents)

    @classmethod
    def from_file(cls, contents: Contents, **options: Any) -> Self:
        """Make an object from the contents of a file, with the user's attributes.

        Parameters
        ----------
        contents : Contents
            What was read.
        **options
            Passed to `from_contents`.

        Returns
        -------
        The object.
        """
        self = cls.from_contents(contents, **options)
        self._attach(contents.sections.get("model_attributes" if hasattr(cls, "wv") else "attributes", {}))
        return self

    @classmethod
    def load(cls, fname: File, mmap: str | None = None, *, verify: bool = True, **options: Any) -> Self:
        """Open what fastw2v or gensim saved. No code from the file is run.

        Parameters
        ----------
        fname : str, path or binary file
            A path or URL, compressed or not.
        mmap : {None, "r", "c"}
            With "r" the matrices stay on disk, where processes share them, until a change needs a copy.
            With "c" only the pages that change are copied.
        verify : bool
            False skips the checksums of mapped matrices, which would read them once.
        **options
            What a file cannot hold, such as `scoring` for `Phrases` with a scoring function of your own.

        Returns
        -------
        A new object of this class.

        Raises
        ------
        FormatError
            If the file is damaged, cut short, newer than this library, or holds something else.
        """
        return load_saved(fname, lambda contents: cls.from_file(contents, **options), mmap, verify, cls.SKIPPED)

    def _pickled_options(self) -> dict[str, Any]:
        """Arguments for `from_contents` that a pickle can hold and a file cannot."""
        return {}

    @classmethod
    def from_pickle(cls, fields: dict[str, Any], options: dict[str, Any]) -> Self:
        """Make an object from what a pickle holds. Only `pickle` and `copy` call this.

        Parameters
        ----------
        fields : dict
            The fields of its `Contents`.
        options : dict
            Passed to `from_contents`.

        Returns
        -------
        The object, without the user's attributes.
        """
        return cls.from_contents(_current(Contents(**fields)), **options)

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle, (public_name(type(self)), vars(self.to_contents()), self._pickled_options()), (vars(self),)

    def __setstate__(self, state: Any) -> None:
        if isinstance(state, dict):
            from .. import migration

            state = (migration.restore_pickle(self, state),)
        for name, value in state[0].items():
            setattr(self, name, value)
