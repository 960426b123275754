"""The public KeyedVectors, and its ways to and from files."""

import warnings
from collections.abc import Callable, Collection
from typing import Any, Self

import numpy as np

from ..formats import exports, native, word2vec, word2vec_writer
from ..formats.saved import load_saved
from ..support.files import name_of
from ..support.hints import Key, Path, Source
from ..support.rows import Rows
from .store import KEY_TYPES
from .texts import Texts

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


def restore_attributes(owner: object, attributes: dict[str, Any]) -> None:
    """A file cannot replace a method or an attribute of ours."""
    vars(owner).update({k: v for k, v in attributes.items() if k not in vars(owner) and not hasattr(type(owner), k)})


class KeyedVectors(Texts):
    """Vectors by key, with gensim's queries and file formats. Keys are strings or integers."""

    def _contents(self, gensim_options: dict[str, Any]) -> native.Contents:
        if unknown := gensim_options.keys() - IDLE_SAVE_OPTIONS:
            raise TypeError(f"save() got an unexpected keyword argument {unknown.pop()!r}")
        if odd := [
            kind for kind in set(map(type, self.index_to_key)) if not issubclass(kind, (*KEY_TYPES, type(None)))
        ]:
            raise TypeError(f"only strings and integers can be saved as keys, not {odd[0].__name__}")
        self.allocate_vecattrs()
        sections = {"keys": self.index_to_key, "vectors": self._matrix(), "locks": np.asarray(self.vectors_lockf)}
        for name, values in self.expandos.items():
            sections[f"attribute:{name}"] = values if values.dtype.kind in "biufc" else values.tolist()
        attributes = own_attributes(self, {"vector_size", "expandos", "vectors_lockf", "next_index", "preprocessing"})
        if self.preprocessing:
            sections["preprocessing"] = [self.preprocessing]
        return native.Contents("KeyedVectors", {"attributes": attributes, "next_index": self.next_index}, sections)

    @classmethod
    def _blank(cls, contents: native.Contents) -> Any:
        if "parts" not in contents.sections:
            return cls(0)
        from .subword_vectors import FastTextKeyedVectors

        return FastTextKeyedVectors._with_parts(contents)

    @classmethod
    def _from_contents(cls, contents: native.Contents) -> Self:
        sections = contents.sections
        if "keys" not in sections:
            contents.require("KeyedVectors")
        expandos = {
            name.removeprefix("attribute:"): np.fromiter(values, object) if isinstance(values, list) else values
            for name, values in sections.items()
            if name.startswith("attribute:")
        }
        wv: Self = cls._blank(contents)
        restore_attributes(wv, contents.meta["attributes"])
        wv._replace(sections["keys"], Rows(sections["vectors"], contents.constant), expandos)
        wv.vectors_lockf, wv.next_index = sections["locks"], contents.meta["next_index"]
        wv.preprocessing = sections.get("preprocessing", [{}])[0]
        count = len(wv._matrix())
        if any(len(values) != count for values in expandos.values()):
            raise ValueError("its attributes do not fit its keys")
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

    def save_word2vec_format(
        self,
        fname: Source,
        fvocab: Source | None = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        """Write word2vec text or binary, or GloVe's text without `write_header`. Rows keep their order.

        `fvocab` gets each key's `sort_attr`. The values are float32, and read back exactly.
        """
        if fvocab is not None and sort_attr not in self.expandos:
            raise ValueError(f"fvocab needs the attribute {sort_attr!r}, which these vectors do not have")
        if None in self.index_to_key:
            raise ValueError("some preallocated rows have no key yet")
        names = word2vec_writer.key_names(self.index_to_key, prefix, binary)
        total = (len(self) if total_vec is None else total_vec) if write_header else None
        word2vec_writer.write(fname, names, self._matrix(), binary, total, append)
        if fvocab is not None:
            word2vec_writer.write_counts(fvocab, names, self.expandos[sort_attr], append)

    @classmethod
    def load_word2vec_format(
        cls,
        fname: Source,
        fvocab: Source | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: Any = np.float32,
        no_header: bool = False,
        *,
        key_type: Callable[[str], Key] = str,
    ) -> Self:
        """Read word2vec text or binary, fastText's .vec, or with `no_header` GloVe's text.

        `limit` reads only the first rows. `key_type=int` turns keys back into integers.
        Counts come from `fvocab`, and otherwise fall with the row, as in gensim.
        """
        keys, vectors, index = word2vec.read(fname, binary, encoding, unicode_errors, limit, no_header)
        counts = np.arange(len(keys), 0, -1)
        if fvocab is not None:
            known = word2vec.read_counts(fvocab, encoding, unicode_errors)
            if missing := [key for key in keys if key not in known]:
                warnings.warn(
                    f"{len(missing)} keys, such as {missing[0]!r}, get count 0: fvocab lacks them", stacklevel=2
                )
            counts = np.array([known.get(key, 0) for key in keys], np.int64)
        wv = cls(0)
        wv._replace(keys, Rows(vectors.astype(datatype, copy=False)), {"count": counts})
        wv._index = index
        if key_type is not str:
            wv.index_to_key = list(map(key_type, keys))
            if len(wv.key_to_index) < len(keys):
                raise ValueError("key_type gives the same key for two rows")
        return wv

    def intersect_word2vec_format(
        self,
        fname: Source,
        lockf: float = 0.0,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
    ) -> None:
        """Take a file's vectors for the keys that are here. `lockf` scales their later training: 0 freezes them."""
        keys, vectors, _ = word2vec.read(fname, binary, encoding, unicode_errors, None, False)
        if vectors.shape[1] != self.vector_size:
            raise ValueError(
                f"incompatible vector size: {name_of(fname)} has {vectors.shape[1]}, not {self.vector_size}"
            )
        index = {str(key): row for key, row in self.key_to_index.items()}
        rows = np.array([index.get(key, -1) for key in keys], np.int64)
        self._writable()[rows[rows >= 0]] = vectors[rows >= 0]
        self._set_locks(rows[rows >= 0], lockf)

    def save_model2vec(self, folder: Path) -> None:
        """Write a folder that `model2vec.StaticModel.from_pretrained` loads. Its tokeniser joins no phrases."""
        exports.write_model2vec(folder, self.index_to_key, self._matrix(), self.preprocessing.get("tokenizer"))

    def save_projector(self, folder: Path, limit: int | None = 100_000) -> None:
        """Write the first `limit` vectors for `tensorboard --logdir FOLDER`, which shows no more than the default."""
        exports.write_projector(folder, self.index_to_key[:limit], self._matrix()[:limit])

    def to_gensim(self) -> Any:
        """A copy as gensim's own class, for libraries that check types."""
        from gensim.models import KeyedVectors as Theirs

        theirs = Theirs(self.vector_size)
        theirs.vectors, theirs.next_index = self._matrix().copy(), self.next_index
        theirs.index_to_key, theirs.key_to_index = list(self.index_to_key), dict(self.key_to_index)
        theirs.expandos = {name: values.copy() for name, values in self.expandos.items()}
        return theirs
