"""The public KeyedVectors, and its ways to and from files."""

import warnings
from collections.abc import Collection
from typing import Any, Self

import numpy as np

from ..formats import native
from ..formats.saved import load_saved
from ..hints import Source
from ..rows import Rows
from .store import VectorStore

# gensim's ways to split a pickle over several files. There is one file here, and it can always be mapped.
IDLE_SAVE_OPTIONS = {"separately", "sep_limit", "pickle_protocol", "ignore"}


def own_attributes(owner: object, standard: Collection[str]) -> dict[str, Any]:
    """What the user has attached to a model, as far as JSON can hold it."""
    found = {}
    for name, value in vars(owner).items():
        if name not in standard and not name.startswith("_"):
            try:
                native.to_json(value)
                found[name] = value
            except TypeError as error:
                warnings.warn(f"the attribute {name!r} is left out of the file: {error}", stacklevel=3)
    return found


class KeyedVectors(VectorStore):
    """Vectors by key, with gensim's queries and file formats. Keys are strings or integers."""

    def _contents(self, gensim_options: dict[str, Any]) -> native.Contents:
        if unknown := gensim_options.keys() - IDLE_SAVE_OPTIONS:
            raise TypeError(f"save() got an unexpected keyword argument {unknown.pop()!r}")
        self.allocate_vecattrs()
        sections = {"keys": self.index_to_key, "vectors": self._matrix(), "locks": np.asarray(self.vectors_lockf)}
        for name, values in self.expandos.items():
            sections[f"attribute:{name}"] = values if values.dtype.kind in "biufc" else values.tolist()
        attributes = own_attributes(self, {"vector_size", "expandos", "vectors_lockf", "next_index"})
        return native.Contents("KeyedVectors", {"attributes": attributes, "next_index": self.next_index}, sections)

    @classmethod
    def _from_contents(cls, contents: native.Contents) -> Self:
        sections = contents.sections
        expandos = {
            name.removeprefix("attribute:"): np.fromiter(values, object) if isinstance(values, list) else values
            for name, values in sections.items()
            if name.startswith("attribute:")
        }
        wv = cls(0)
        vars(wv).update(contents.meta["attributes"])
        wv._replace(sections["keys"], Rows(sections["vectors"], contents.constant), expandos)
        wv.vectors_lockf, wv.next_index = sections["locks"], contents.meta["next_index"]
        wv._matrix()
        return wv

    def save(self, fname_or_handle: Source, **gensim_options: Any) -> None:
        """Write one checksummed file. Whatever was there stays whole until the new file is."""
        native.save(fname_or_handle, self._contents(gensim_options))

    @classmethod
    def load(cls, fname: Source, mmap: str | None = None, *, verify: bool = True) -> Self:
        """Open vectors, or the vectors of a model, that fastw2v or gensim 4 saved. No code from the file is run.

        With `mmap="r"` the matrix stays on disk, and processes share it.
        `verify=False` then skips its checksum, which would read it once.
        """
        return load_saved(fname, cls._from_contents, mmap, verify, skip=("outputs", "nodes", "links", "raw_vocab"))
