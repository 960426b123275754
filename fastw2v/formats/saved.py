"""Saving, loading and pickling, written once for everything that can be saved."""

import warnings
from collections.abc import Callable, Collection, Mapping
from typing import Any, ClassVar, Self

from ..support.errors import refuse_diverged
from ..support.hints import File
from ..support.pickling import public_name, unpickle
from ..support.remote import using
from . import detect, native, old_names
from .internals import refuse_overrides
from .native import Contents
from .values import tag

# gensim splits a pickle over several files with these. Ours is one file, which can always be mapped.
IDLE_SAVE_OPTIONS = {"separately", "sep_limit", "pickle_protocol", "ignore"}


def load_saved[Model](source: File, build: Callable[[Contents], Model]) -> Model:
    """Read a file that fastw2v or gensim saved, and `build` an object of it."""
    return detect.load(source, detect.Wanted(build), detect.Options())


class Saved:
    """An object that can be saved and pickled. A subclass says only how it maps to and from `Contents`.

    Subclasses keep their own state in slots. So `vars(self)` holds just what the user has attached.
    """

    KIND: ClassVar[str]
    SKIPPED: ClassVar[Collection[str]] = ()  # Sections that `load` does not need.

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        is_model = "wv" in vars(cls)
        if cls.__module__.startswith("fastw2v.") and (is_model or "index_to_key" in vars(cls)):
            old_names.explain(cls, is_model)

    def __new__(cls, /, *arguments: Any, **named: Any) -> Self:
        refuse_overrides(cls)
        old_names.check_arguments(cls.__init__, named)  # Here, `__init__` keeps its signature and its stack depth.
        return super().__new__(cls)

    def __dir__(self) -> list[str]:
        known = (name for name in dir(type(self)) if not isinstance(getattr(type(self), name, 0), old_names.Refusal))
        return [*{*known, *vars(self)}]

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
                warnings.warn(f"the attribute {name!r} is left out of the file: {error}", stacklevel=5)
        return found

    def _attach(self, attributes: dict[str, Any]) -> None:
        for name, value in attributes.items():
            if not hasattr(getattr(type(self), name, None), "__get__") and not name.isupper():
                vars(self)[name] = value  # A file cannot replace a method, a property or a constant.

    def file_contents(self) -> Contents:
        """Describe this object as a file holds it, for fastw2v's own layers. Its interface may change.

        Returns
        -------
        Contents
            What `to_contents` gives, with a model's vectors and the user's attributes as sections.
        """
        contents = self.to_contents()
        if contents.wv is None:
            contents.sections["attributes"] = self._attributes()
        else:
            vectors = contents.wv.file_contents()
            contents.meta = vectors.meta | contents.meta
            contents.sections = vectors.sections | contents.sections | {"model_attributes": self._attributes()}
        return contents

    def save(
        self, fname_or_handle: File, *, transport_params: Mapping[str, Any] | None = None, **gensim_options: Any
    ) -> None:
        """Write one checksummed file, with your own attributes. The old file stays whole until the new one is.

        Parameters
        ----------
        fname_or_handle : str, path or binary file
            A path or URL. A name that ends in .gz, .bz2, .xz or .zst is compressed.
        transport_params : dict, optional
            smart_open's options for a URL, such as an S3 client.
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
        contents = self.file_contents()
        refuse_diverged(contents.meta.get("diverged", False))
        with using(transport_params):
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
    def load(
        cls,
        fname: File,
        mmap: str | None = None,
        *,
        verify: bool = True,
        member: str | None = None,
        transport_params: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> Self:
        """Open what fastw2v or gensim saved. No code from the file is run.

        Parameters
        ----------
        fname : str, path or binary file
            A path or URL, compressed or not. It may be a folder, a zip, a tar or "hf://owner/repo".
        mmap : {None, "r", "c"}
            With "r" the matrices stay on disk, where processes share them, until a change needs a copy.
            With "c" only the pages that change are copied.
        verify : bool
            False skips the checksums of mapped matrices, which would read them once.
        member : str, optional
            The file to open, if a folder, an archive or a repository has several.
        transport_params : dict, optional
            smart_open's options for a URL, such as an S3 client.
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
        wanted = detect.Wanted(lambda contents: cls.from_file(contents, **options), cls.SKIPPED)
        with using(transport_params):
            return detect.load(fname, wanted, detect.Options(mmap, verify, member))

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
        return cls.from_contents(detect.current(Contents(**fields)), **options)

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle, (public_name(type(self)), vars(self.to_contents()), self._pickled_options()), (vars(self),)

    def __setstate__(self, state: Any) -> None:
        if isinstance(state, dict):
            from .. import migration

            if state.keys() & {"index_to_key", "lifecycle_events"}:
                raise TypeError("this pickle holds an object of gensim's: use fastw2v.load, or unpatch_gensim first")
            state = (migration.restore_pickle(self, state),)
        for name, value in state[0].items():
            if isinstance(getattr(type(self), name, None), old_names.Refusal):
                vars(self)[name] = value
            else:
                setattr(self, name, value)
