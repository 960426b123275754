"""Keys with their counts, and the one rule that turns a user's key into a row."""

import difflib
import operator
import re
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from .._native.search.packed_keys import PackedKeys
from .._native.text.lexicon import Lexicon
from ..support import tuning
from ..support.errors import KeyTypeError
from ..support.hints import Array, Key
from ..support.rows import Room
from .rare import RareCounts

KEY_TYPES = (str, int, np.integer)
NUMERAL = re.compile(r"-?[0-9]+")
UNPACKING = threading.Lock()  # Two threads must not each make the list of keys.


def plain_key(key: Any) -> Key:
    """The key as Python's own str or int. A bool is refused, since a mask would pass for the keys 0 and 1."""
    if not isinstance(key, KEY_TYPES) or isinstance(key, bool):
        raise KeyTypeError(f"a key must be a string or an integer, not {type(key).__name__}: {key!r:.60}")
    return str.__str__(key) if isinstance(key, str) else operator.index(key)


def as_list(items: Any) -> list[Any]:
    """One key, or any column of them (Arrow, polars, pandas, NumPy or an iterable), as a list."""
    if hasattr(items, "columns"):
        raise TypeError("this is a table: pass the column that holds the keys or texts")
    if not isinstance(items, list | tuple) and getattr(items, "ndim", 1) < 2:
        convert = next((name for name in ("to_pylist", "to_list", "tolist", "as_py") if hasattr(items, name)), None)
        items = getattr(items, convert)() if convert else items
    return [items] if isinstance(items, str | bytes) or not hasattr(items, "__iter__") else list(items)


def plain_keys(keys: Any) -> list[Key]:
    """`as_list`, with each key checked."""
    found = as_list(keys)
    return found if set(map(type, found)) <= {str, int} else [plain_key(key) for key in found]


def _is_numeral(key: Any) -> bool:
    return isinstance(key, str) and NUMERAL.fullmatch(key) is not None


def _is_integer(key: Any) -> bool:
    return isinstance(key, int | np.integer)


def _has_capitals(key: Any) -> bool:
    return isinstance(key, str) and key != key.lower()


class UnknownKeyError(KeyError):
    """Looks for near spellings only when it is shown, since programs catch most of these errors."""

    def __init__(self, key: Any, known: list[Any] | PackedKeys) -> None:
        super().__init__(f"Key {key!r} not present")
        self.key, self._known = key, known

    def __str__(self) -> str:
        near: list[str] = []
        if isinstance(self.key, str) and len(self.key) < 100:
            word, size = self.key.lower(), len(self.key)
            folded = {
                key.lower(): key
                for key in reversed(self._known[: tuning.SPELLING_CANDIDATES])
                if isinstance(key, str) and abs(len(key) - size) < 3
                and (key[:1].lower() == word[:1] or key[-2:].lower() == word[-2:])
            }  # fmt: skip
            near = [folded[match] for match in difflib.get_close_matches(word, folded, 3, 0.7)]
        elif str(self.key) in self._known:
            near = [str(self.key)]
        return f"{self.args[0]}. Did you mean {' or '.join(map(repr, near))}?" if near else str(self.args[0])

    def __reduce__(self) -> tuple[Any, ...]:
        return KeyError, self.args


class Vocabulary:
    """Keys in the order of their rows. Keys are only ever appended: removing or sorting makes a new vocabulary.

    The keys of a mapped file stay packed in it, where processes share them, until `keys` or `index` is asked for.
    """

    def __init__(self, keys: list[Any] | PackedKeys, attributes: dict[str, Array] | None = None) -> None:
        self.rename(keys)
        self.attributes = attributes or {}  # Each has a value for every key. One of them is "count".
        self.rare = RareCounts()
        self._room = Room()

    def rename(self, keys: list[Any] | PackedKeys) -> None:
        """Give the same rows other keys."""
        self._keys = keys if isinstance(keys, list | PackedKeys) else list(keys)
        self.edition = object()  # It is replaced when a row gets another key.
        self.built_index: dict[Any, int] | None = None
        self._scans_left = tuning.KEY_SCANS
        self._types: tuple[int, set[type]] = 0, set()  # The types of the first so many keys.
        self._shares: dict[Any, tuple[int, float]] = {}

    @property
    def keys(self) -> list[Any]:
        """The key of each row. Users may edit this list, so packed keys are given up for it."""
        if isinstance(keys := self._keys, list):
            return keys
        with UNPACKING:
            if not isinstance(self._keys, list):
                self._keys = self._keys[:]
        return self.keys

    def keys_at(self, rows: Iterable[int]) -> list[Any]:
        """The keys of some rows, with None for -1."""
        keys = self._keys
        return [None if row < 0 else keys[row] for row in rows]

    @property
    def index(self) -> dict[Any, int]:
        """The row of each key. It is built on first use, which takes longer than opening a mapped file."""
        if self.built_index is None:
            index = dict(zip(self.keys, range(len(self.keys))))
            index.pop(None, None)
            self.built_index = index
        return self.built_index

    def __len__(self) -> int:
        return len(self._keys)

    def __contains__(self, key: Key) -> bool:
        return key in (self.index if (packed := self._packed()) is None else packed)

    def _packed(self) -> PackedKeys | None:
        """The packed keys, if they are what answers lookups."""
        return keys if self.built_index is None and isinstance(keys := self._keys, PackedKeys) else None

    @property
    def counts(self) -> Array:
        counts = np.asarray(self.attributes["count"] if "count" in self.attributes else np.zeros(len(self)), np.int64)
        if counts.shape != (len(self),) or counts.min(initial=0) < 0:
            raise ValueError(f"wv.expandos['count'] must hold {len(self)} counts, none of them negative")
        return counts

    def types(self) -> set[type]:
        seen, types = self._types
        if seen != (count := len(keys := self._keys)):
            types = keys.types() if isinstance(keys, PackedKeys) else types | set(map(type, keys[seen:count]))
            self._types = count, types
        return types

    def has_integers(self) -> bool:
        return any(issubclass(kind, int | np.integer) for kind in self.types())

    def has_strings(self) -> bool:
        return any(issubclass(kind, str) for kind in self.types())

    def _share(self, test: Callable[[Any], bool]) -> float:
        """About what share of the keys pass a test."""
        count, share = self._shares.get(test, (-1, 0.0))
        if not count <= len(self) <= count + count // tuning.KEY_SAMPLE:
            sample = [key for key in self._keys[:: len(self) // tuning.KEY_SAMPLE + 1] if key is not None]
            _, share = self._shares[test] = len(self), sum(map(test, sample)) / max(len(sample), 1)
        return share

    def is_cased(self) -> bool:
        """Whether keys have capitals, apart from a few markers such as [UNK]."""
        return self._share(_has_capitals) > 0.02

    def check_new(self, key: Key) -> None:
        """Refuse an unknown key that spells its value in the other way than most keys do."""
        if isinstance(key, int) and self._share(_is_numeral) > 0.5:
            raise KeyTypeError(
                f"the integer {key} is ambiguous, since the keys are strings that spell integers. Pass the string "
                f"'{key}', or load the vectors with key_type=int. For a row by its number, use wv.vectors[{key}]."
            )
        if _is_numeral(key) and self._share(_is_integer) > 0.5:
            raise KeyTypeError(f"the keys are integers, but {key!r} is a string: pass int({key!r})")

    def _sought(self, key: Key) -> int:
        """The row of a key, or -1. It builds no index where it can do without."""
        if (packed := self._packed()) is not None:
            return packed.row(key)
        if self.built_index is None and self._scans_left > 0 and isinstance(key, str):
            self._scans_left -= 1
            with suppress(ValueError):
                return self.keys.index(key)
        return self.index.get(key, -1)

    def row(self, key: Any, default: int | None = None, numbered: bool = False) -> int:
        """The row of a key, or else `default`. Without a default, an unknown key is a KeyError.

        `numbered` is for gensim's methods, where among words an integer stands for the row with that number.
        Without it, a key of a type that the vocabulary lacks is an error, since it could never be found.
        """
        key = key if type(key) is str else plain_key(key)
        if self.built_index is not None and (row := self.built_index.get(key)) is not None:
            return row
        if (row := self._sought(key)) >= 0:
            return row
        self.check_new(key)
        if isinstance(key, int) and not self.has_integers():
            if numbered and 0 <= key < len(self):
                return key
            if not numbered and self.has_strings():
                raise KeyTypeError(
                    f"the keys are strings, but {key} is an integer. Row {key} has wv.index_to_key[{key}]."
                )
        elif not numbered and isinstance(key, str) and self.has_integers() and not self.has_strings():
            raise KeyTypeError(f"the keys are integers, but {key!r:.60} is a string")
        if default is None:
            raise UnknownKeyError(key, self._keys)
        return default

    def rows(self, keys: Any, default: int | None = None, numbered: bool = False) -> Array:
        """`row` for one key, or for any column of them."""
        keys = plain_keys(keys)
        if len(keys) <= self._scans_left:
            return np.array([self.row(key, default, numbered) for key in keys], np.int64)
        if (packed := self._packed()) is None:
            find = self.index.get
            rows = np.array([find(key, -1) for key in keys], np.int64)
        else:
            rows = packed.rows(keys)
        missing = np.flatnonzero(rows < 0)
        if default is not None and len(missing) and len(self.types() | set(map(type, keys))) == 1:
            rows[missing] = default  # All keys have one type, so none can be mistaken for another.
        else:
            rows[missing] = [self.row(keys[i], default, numbered) for i in missing.tolist()]
        return rows

    def find(self, lexicon: Lexicon) -> Array:
        """The row of each key of a corpus, or -1."""
        # The keys are taken in blocks, so that a corpus's rare words are never all Python strings at once.
        parts = np.array_split(np.arange(len(lexicon), dtype=np.int64), len(lexicon) // tuning.KEY_BLOCK + 1)
        rows = np.concatenate([self.rows(lexicon.keys(part), -1) for part in parts])
        if rows.max(initial=-1) >= len(self):
            raise ValueError("wv.key_to_index points past the last row of wv.vectors")
        return rows

    def append(self, keys: list[Key]) -> None:
        """Add keys that are not here yet. Their attributes are zero."""
        index, old = self.index, len(self)
        self.fill_attributes(old + len(keys))
        self.keys.extend(keys)
        index.update(zip(keys, range(old, len(self))))

    def name_row(self, row: int, key: Key) -> None:
        """Give a key to a row that was made without one."""
        self.keys[row], self.index[key] = key, row
        self.edition = object()
        self._types[1].add(type(key))
        self._shares.clear()

    def take(self, rows: Array) -> Vocabulary:
        """A new vocabulary with the keys and attributes of these rows."""
        self.fill_attributes(len(self))
        attributes = {name: values[rows] for name, values in self.attributes.items()}
        return Vocabulary(self.keys_at(rows.tolist()), attributes)

    def fill_attributes(self, length: int) -> None:
        for name, values in self.attributes.items():
            if len(values) < length:
                self.attributes[name] = self._room.extend(name, values, length)

    def attribute(self, name: str, dtype: np.dtype[Any]) -> Array:
        """The attribute's array. It is made or widened, so that values of `dtype` lose nothing."""
        dtype = dtype if dtype.kind in "biufc" else np.dtype(object)
        values = self.attributes.get(name)
        if values is None:
            self.attributes[name] = np.zeros(len(self), dtype)
        elif not np.can_cast(dtype, values.dtype) or not values.flags.writeable:
            self.attributes[name] = values.astype(np.result_type(dtype, values.dtype))
        self.fill_attributes(len(self))
        return self.attributes[name]
