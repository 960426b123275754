"""Keys and their rows: looking up, adding and removing."""

import copy
import difflib
import operator
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, Self

import numpy as np

from ..corpus.selection import by_frequency
from ..support import tuning
from ..support.hints import Array, Key
from ..support.rows import Rows, unit

KEY_TYPES = (str, int, np.integer)
NEW_ROW = np.iinfo(np.int64).max


def plain_key(key: Any) -> Key:
    if not isinstance(key, KEY_TYPES):
        raise TypeError(f"a key must be a string or an integer, not {type(key).__name__}: {key!r:.60}")
    return str(key) if isinstance(key, str) else operator.index(key)


class UnknownKeyError(KeyError):
    """Looks for near spellings only when it is shown, since programs catch most of these."""

    def __init__(self, key: Any, known: list[Any]) -> None:
        super().__init__(f"Key {key!r} not present")
        self.key, self._known = key, known

    def __str__(self) -> str:
        near: list[str] = []
        if isinstance(self.key, str) and len(self.key) < 100:
            word, size = self.key.lower(), len(self.key)
            folded = {
                key.lower(): key
                for key in reversed(self._known[:tuning.SPELLING_CANDIDATES])
                if isinstance(key, str) and abs(len(key) - size) < 3
                and (key[:1].lower() == word[:1] or key[-2:].lower() == word[-2:])
            }  # fmt: skip
            near = [folded[match] for match in difflib.get_close_matches(word, folded, 3, 0.7)]
        elif isinstance(self.key, KEY_TYPES) and str(self.key) in self._known:
            near = [str(self.key)]
        return f"{self.args[0]}. Did you mean {' or '.join(map(repr, near))}?" if near else str(self.args[0])

    def __reduce__(self) -> tuple[Any, ...]:
        return KeyError, self.args


class VectorStore:
    def __init__(self, vector_size: int, count: int = 0, dtype: Any = np.float32, mapfile_path: None = None) -> None:
        self._replace([None] * count, Rows(np.zeros((count, vector_size), dtype)), {})
        self.next_index = 0  # the first of the `count` empty rows that `add_vector` has yet to fill
        self.preprocessing: dict[str, Any] = {}  # the tokeniser and phrases of the corpus

    def _replace(self, keys: list[Any], rows: Rows, expandos: dict[str, Array]) -> None:
        self._rows = rows
        self.vector_size: int = rows.array.shape[1]
        self.index_to_key = keys
        self.expandos = expandos
        self.vectors_lockf: Array = np.ones(1, np.float32)
        self.next_index = len(keys)
        # After a removal or a sort, where each row came from. The model that owns E' reads and clears it.
        self._origins: Array | None = None

    @property
    def index_to_key(self) -> list[Any]:
        return self._keys

    @index_to_key.setter
    def index_to_key(self, keys: list[Any]) -> None:
        self._keys = keys if isinstance(keys, list) else list(keys)
        self._index: dict[Any, int] | None = None
        self._scans_left = tuning.KEY_SCANS
        self._integer_keys: tuple[int, bool] = (0, False)  # how many keys were looked at, and what was found

    @property
    def key_to_index(self) -> dict[Any, int]:
        if self._index is None:
            index = dict(zip(self._keys, range(len(self._keys))))
            index.pop(None, None)
            self._index = index
        return self._index

    @key_to_index.setter
    def key_to_index(self, index: dict[Any, int]) -> None:
        self._index = index

    @property
    def vectors(self) -> Array:
        """One row for each key. Write into it or rebind it freely: nothing is cached from a writable array."""
        return self._rows.plain()

    @vectors.setter
    def vectors(self, array: Any) -> None:
        if array is not self._rows.array:  # `wv.vectors *= 2` assigns it back
            self._rows.bind(array)
            self.vector_size = self._rows.array.shape[1]

    def _matrix(self) -> Array:
        """The rows as they lie, which may be with gaps between them."""
        matrix = self._rows.array
        if len(matrix) != len(self._keys):
            raise ValueError(f"there are {len(self._keys)} keys but {len(matrix)} rows in vectors")
        return matrix

    def make_read_only(self) -> None:
        """Move the vectors where nothing can write to them. Searches then keep a compact copy, and run faster."""
        matrix = self._matrix()
        if not self._rows.constant:
            self._rows.bind(np.frombuffer(matrix.tobytes(), matrix.dtype).reshape(matrix.shape), constant=True)

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Array]:
        """The vectors, as in gensim. The keys are in `index_to_key`."""
        return iter(self._matrix())

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def _has_integer_keys(self) -> bool:
        seen, found = self._integer_keys
        if seen != len(self._keys) and not found:
            found = any(issubclass(kind, int | np.integer) for kind in set(map(type, self._keys[seen:])))
            self._integer_keys = len(self._keys), found
        return found

    def get_index(self, key: Any, default: int | None = None) -> int:
        """A key's row. Where no key is an integer, an integer stands for its own row."""
        if self._index is None and self._scans_left > 0 and isinstance(key, str):
            self._scans_left -= 1
            with suppress(ValueError):
                return self._keys.index(key)
        index = self.key_to_index.get(key)
        if index is not None:
            return index
        if isinstance(key, int | np.integer) and 0 <= key < len(self._keys) and not self._has_integer_keys():
            return int(key)
        if default is None:
            raise UnknownKeyError(key, self._keys)
        return default

    def _indices(self, keys: Any) -> Array:
        return np.array([self.get_index(key) for key in ([keys] if isinstance(keys, KEY_TYPES) else keys)], np.int64)

    def has_index_for(self, key: Any) -> bool:
        return self.get_index(key, -1) >= 0

    def __contains__(self, key: Any) -> bool:
        return self.get_index(key, -1) >= 0

    def get_vector(self, key: Any, norm: bool = False) -> Array:
        """A read-only view of the key's row, or with `norm` a copy of length 1."""
        index = self._index.get(key) if self._index else None
        vector: Array = self._rows.array[self.get_index(key) if index is None else index]
        if norm:
            vector = unit(vector)
        vector.setflags(False)  # type: ignore[call-arg]  # a keyword would make a lookup a third slower
        return vector

    def __getitem__(self, key_or_keys: Any) -> Array:
        if isinstance(key_or_keys, KEY_TYPES):
            return self.get_vector(key_or_keys)
        return self._matrix()[self._indices(key_or_keys)]

    def __setitem__(self, keys: Any, weights: Any) -> None:
        self.add_vectors(keys, weights, replace=True)

    def _writable(self) -> Array:
        if not self._matrix().flags.writeable:
            self._rows.bind(self._matrix().copy())
        return self._matrix()

    def _append(self, keys: list[Key]) -> Array:
        """Add keys that are not here yet, and return their rows, which hold zeros."""
        old, index = len(self._matrix()), self.key_to_index
        if not keys:
            return self._matrix()[old:].copy()
        rows = self._rows.grow(len(keys))
        if len(self.vectors_lockf) == old > 1 or (old == 1 and self.vectors_lockf[0] != 1):
            self.vectors_lockf = np.append(self.vectors_lockf, np.ones(len(keys), np.float32))
        self._keys.extend(keys)
        index.update(zip(keys, range(old, len(self))))
        if self.next_index == old:
            self.next_index = len(self)
        self.allocate_vecattrs()
        return rows

    def _checked(self, keys: list[Key], weights: Any) -> Array:
        array = np.asarray(weights, self._rows.array.dtype)
        array = (
            array.reshape(len(keys), -1) if len(keys) == 1 or (array.ndim == 1 == self.vector_size and keys) else array
        )
        if array.shape != (len(keys), self.vector_size) and (keys or array.size):
            raise ValueError(f"{len(keys)} keys need vectors of shape {len(keys), self.vector_size}, not {array.shape}")
        if not np.isfinite(array).all():
            raise ValueError("the vectors hold NaN or infinity")
        return array.reshape(len(keys), self.vector_size)

    def add_vectors(
        self, keys: Any, weights: Any, extras: Mapping[str, Any] | None = None, replace: bool = False
    ) -> None:
        """Append new keys. A key that is already here, or comes twice, gets the later vector only with `replace`."""
        keys = [plain_key(key) for key in ([keys] if isinstance(keys, KEY_TYPES) else keys)]
        array = self._checked(keys, weights)
        attributes = {name: np.asarray(values) for name, values in (extras or {}).items()}
        if any(values.shape != (len(keys),) for values in attributes.values()):
            raise ValueError("each array in extras must have one value for each key")
        index = self.key_to_index
        sources = dict(zip(keys, range(len(keys))) if replace else zip(keys[::-1], range(len(keys))[::-1]))
        new = [key for key in dict.fromkeys(keys) if key not in index]
        changed = list(sources) if replace else new
        self._append(new)
        rows, picked = [index[key] for key in changed], [sources[key] for key in changed]
        self._writable()[rows] = array if changed == keys else array[picked]
        for name, values in attributes.items():
            self._attribute(name, values.dtype)[rows] = values[picked]

    def add_vector(self, key: Any, vector: Any) -> int:
        """Set one key's vector, in the next empty row if there is one. Returns the row."""
        key, row = plain_key(key), self.next_index
        if key not in self.key_to_index and row < len(self) and self._keys[row] is None:
            self._writable()[row] = self._checked([key], vector)[0]
            self._keys[row], self.key_to_index[key] = key, row
            self._integer_keys = (min(row, self._integer_keys[0]), self._integer_keys[1])
            self.next_index += 1
        else:
            self.add_vectors([key], vector, replace=True)
        return self.key_to_index[key]

    def _take(self, rows: Array, into: "VectorStore") -> None:
        keys = [self._keys[row] for row in rows.tolist()]
        locks = self.vectors_lockf[rows] if len(self.vectors_lockf) == len(self) else self.vectors_lockf.copy()
        self.allocate_vecattrs()
        into._replace(keys, Rows(self._matrix()[rows]), {name: values[rows] for name, values in self.expandos.items()})
        into.vectors_lockf, into.preprocessing = locks, self.preprocessing

    def _keep(self, rows: Array) -> None:
        origins = np.arange(len(self))
        if self._origins is not None:
            origins = np.append(self._origins, np.full(len(self) - len(self._origins), NEW_ROW))
        if not np.array_equal(rows, np.arange(len(self))):
            self._take(rows, self)
            self._origins = origins[rows]

    def remove(self, keys: Any) -> None:
        """Delete a key or several. The other rows keep their order."""
        self._keep(np.delete(np.arange(len(self)), self._indices(keys)))

    def __delitem__(self, keys: Any) -> None:
        self.remove(keys)

    def subset(self, keys: Iterable[Any]) -> Self:
        """A copy with these keys, in this order, and their attributes."""
        result = copy.copy(self)
        self._take(np.array(list(dict.fromkeys(self._indices(keys).tolist())), np.int64), result)
        return result

    def vectors_for_all(self, keys: Iterable[Any], allow_inference: bool = True, copy_vecattrs: bool = False) -> Self:
        """`subset`, but unknown keys are skipped. Without `copy_vecattrs`, counts fall with the row."""
        result = self.subset(key for key in keys if key in self)
        result.expandos = result.expandos if copy_vecattrs else {"count": np.arange(len(result), 0, -1)}
        return result

    def sort_by_descending_frequency(self) -> None:
        if len(self):
            self._keep(by_frequency(self.expandos["count"]))

    def allocate_vecattrs(self, attrs: Iterable[str] | None = None, types: Iterable[Any] | None = None) -> None:
        """Make each attribute's array as long as the keys."""
        for name, dtype in zip(attrs or (), types or ()):
            self._attribute(name, np.dtype(dtype))
        for name, values in self.expandos.items():
            if len(values) < len(self):
                self.expandos[name] = np.append(values, np.zeros(len(self) - len(values), values.dtype))

    def _attribute(self, name: str, dtype: np.dtype[Any]) -> Array:
        """The attribute's array, widened so that values of `dtype` lose nothing."""
        dtype = dtype if dtype.kind in "biufc" else np.dtype(object)
        values = self.expandos.get(name)
        if values is None:
            self.expandos[name] = np.zeros(len(self), dtype)
        elif not np.can_cast(dtype, values.dtype):
            self.expandos[name] = values.astype(np.result_type(dtype, values.dtype))
        self.allocate_vecattrs()
        return self.expandos[name]

    def set_vecattr(self, key: Any, attr: str, val: Any) -> None:
        index = self.get_index(key)
        self._attribute(attr, np.asarray(val).dtype if np.isscalar(val) else np.dtype(object))[index] = val

    def get_vecattr(self, key: Any, attr: str) -> Any:
        return self.expandos[attr][self.get_index(key)]

    def _set_locks(self, rows: Array, factor: float) -> None:
        self.vectors_lockf = np.array(np.broadcast_to(self.vectors_lockf, len(self)), np.float32)
        self.vectors_lockf[rows] = factor

    @property
    def norms(self) -> Array:
        """The length of each row, computed on each access."""
        matrix = self._matrix()
        lengths: Array = np.sqrt(np.einsum("ij,ij->i", matrix, matrix, dtype=np.float64)).astype(matrix.dtype)
        return lengths

    @norms.setter
    def norms(self, ignored: Any) -> None:
        """gensim's clients assign None to clear a cache. There is none."""

    def fill_norms(self, force: bool = False) -> None:
        """Does nothing: lengths are never cached."""

    def get_normed_vectors(self) -> Array:
        return unit(self._matrix())

    def unit_normalize_all(self) -> None:
        """Scale every row to length 1, in place."""
        self._writable()[:] = self.get_normed_vectors()
