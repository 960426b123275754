"""A column of ids, such as users, items or nodes, as numbers that sort as the ids do."""

from typing import Any, NamedTuple

import numpy as np

from .._native.text.lexicon import Lexicon
from ..support.hints import Array, Key
from .cells import encode_lists
from .encoded import lexicon_of
from .scalars import NO_VALUE, Parts, as_arrow, holds_text, matches

MISSING = -(2**63)
# An integer has one spelling, so 007 is a string. pandas writes 7.0 if the column has a missing value.
INTEGER = r"^(0|-?[1-9][0-9]{0,19})(\.0+)?$"
# R writes 100000 as 1e+05, and NumPy's savetxt writes every number in that way.
EXPONENT = r"^-?[0-9](\.[0-9]+)?e\+(0[0-9]|1[0-4])$"
ROUNDED = r"^[0-9]([.,][0-9]+E\+[0-9]+|\.[0-9]{5}e\+0[6-9])$"


class IdBlock(NamedTuple):
    """Some cells. `values` has the integers themselves, or the numbers of keys in `lexicon`, or MISSING."""

    values: Array
    lexicon: Lexicon | None = None
    untyped: bool = False  # Whether its keys are the strings of a text file, which may stand for integers.


def _whole_numbers(cells: Any, column: str) -> Any:
    import pyarrow

    values = cells.to_numpy(zero_copy_only=False)
    missing = np.isnan(values)
    values = np.where(missing, 0, values)
    if (broken := values != np.rint(values)).any():
        raise ValueError(f"{column} holds {values[broken][0]}, but an id must be a string or a whole number")
    if (large := np.abs(values) > 2 ** (np.finfo(values.dtype).nmant + 1)).any():
        raise ValueError(
            f"{column} holds the float {values[large][0]}, which is too large to be exact, so different ids may have "
            "become one. Read the column as strings or as integers, such as pandas' Int64"
        )
    return pyarrow.array(values.astype(np.int64), mask=missing)


def _numbered(cells: Any, column: str, untyped: bool) -> IdBlock:
    import pyarrow

    if isinstance(cells, list):  # Only a column of Python objects of several types comes here.
        present = np.array([cell is not None for cell in cells], bool)
        kept = [int(c) if isinstance(c, float) and c.is_integer() and abs(c) <= 2**53 else c for c in cells]
        try:
            lexicon, ids = lexicon_of([cell for cell in kept if cell is not None])
        except (TypeError, ValueError) as error:
            raise type(error)(f"{column} does not hold ids: {error}") from None
    else:
        present, kept = cells.is_valid().to_numpy(zero_copy_only=False), cells.drop_null()
        lexicon, ids = encode_lists(pyarrow.LargeListArray.from_arrays([0, len(kept)], kept), False)
    values = np.full(len(cells), MISSING)
    values[present] = ids[: present.sum()]
    return IdBlock(values, lexicon, untyped)


def id_block(cells: Any, column: str, untyped: bool, numbered: bool = False) -> IdBlock:
    """Read some cells, on any thread. `column` is what errors call them, and `untyped` is as in `IdBlock`.

    With `numbered`, integers get a lexicon too, so that the column's numbers leave no gaps.
    """
    import pyarrow
    import pyarrow.compute

    try:
        cells = as_arrow(cells)
    except pyarrow.ArrowInvalid:
        raise ValueError(f"{column} holds bytes that are not UTF-8. Convert them to strings, such as hex") from None
    if isinstance(cells, list):
        return _numbered(cells, column, untyped)
    if cells.null_count == len(cells):
        return IdBlock(np.full(len(cells), MISSING))
    if pyarrow.types.is_floating(cells.type):
        cells = _whole_numbers(cells, column)
    if pyarrow.types.is_decimal(cells.type):
        return _numbered(cells.cast(pyarrow.large_string()), column, True)
    if pyarrow.types.is_integer(cells.type):
        span = pyarrow.compute.min_max(cells).as_py()
        if not numbered and span["min"] > MISSING and span["max"] < 2**63:
            return IdBlock(cells.cast(pyarrow.int64()).fill_null(MISSING).to_numpy())
    elif not holds_text(cells):
        raise TypeError(f"{column} holds {cells.type}, but an id must be a string or a whole number")
    return _numbered(cells, column, untyped)


def _integers(text: Any) -> tuple[Array, list[int]]:
    """Which strings of an Arrow array spell an integer that can be a key, and those integers."""
    import pyarrow.compute

    if (scientific := matches(text, EXPONENT)).any():
        numbers = text.filter(scientific).cast("float64").to_numpy()
        scientific[scientific] = whole = numbers == np.rint(numbers)
        plain = pyarrow.array(numbers[whole].astype(np.int64)).cast(text.type)
        text = pyarrow.compute.replace_with_mask(text, scientific, plain)
    found = matches(text, INTEGER)
    digits = text.filter(found)
    if matches(digits, r"\.").any():
        digits = pyarrow.compute.replace_substring_regex(digits, r"\.0+$", "")
    try:
        return found, digits.cast("int64").to_numpy().tolist()
    except pyarrow.ArrowInvalid:
        values = list(map(int, digits.to_pylist()))
        found[found] = fit = [MISSING <= value < 2**64 for value in values]
        return found, [value for value, fits in zip(values, fit) if fits]


def objects(keys: list[Key]) -> Array:
    """Keys in an array that keeps their types."""
    return np.fromiter(keys, object, len(keys))


def _are_strings(keys: Array) -> Array:
    found: Array = np.fromiter(map(type, keys), object, len(keys)) == np.array(str, object)
    return found


def retyped(keys: Array, kind: str) -> Array:
    """Spell ids as a model does whose `key_kind` is `kind`. Among integers, a string that spells none stays."""
    import pyarrow

    if kind == "strings":
        return objects(list(map(str, keys.tolist())))
    result = keys.astype(object)
    strings = np.flatnonzero(_are_strings(result))
    found, values = _integers(pyarrow.array(result[strings], pyarrow.large_string()))
    result[strings[found]] = objects(list(values))
    return result


def checked_key_type(key_type: Any) -> bool:
    """Whether a user has asked for every id to be a string."""
    if key_type not in (None, str):
        raise ValueError(f"key_type must be str, or None for the type that the ids have, not {key_type!r}")
    return key_type is str


def key_kind(keys: Array | None) -> str | None:
    """Tell whether ids are all "integers" or all "strings". Keys of None stand for integers, as in `IdColumn`."""
    strings = 0 if keys is None else int(_are_strings(keys).sum())
    return "integers" if keys is None or not strings else "strings" if strings == len(keys) else None


def in_order(keys: Array) -> tuple[Array, Array]:
    """Sort keys, with integers before strings, and drop repeats. The result also has each key's new place."""
    import pyarrow
    import pyarrow.compute

    strings, places = _are_strings(keys), np.empty(len(keys), np.int64)
    integers = keys[~strings]
    if not len(integers) or integers.max() < 2**63:
        integers = integers.astype(np.int64)
    integers, places[~strings] = np.unique(integers, return_inverse=True)
    text = pyarrow.array(keys[strings], pyarrow.large_string())
    ranks = pyarrow.compute.rank(text, tiebreaker="dense").to_numpy().astype(np.int64)
    places[strings] = len(integers) + ranks - 1
    result = np.empty(len(integers) + ranks.max(initial=0), object)
    result[: len(integers)], result[places[strings]] = integers, keys[strings]
    return result, places


class IdColumn:
    """Collects the blocks of a column. Only all of them together show whether a text file's ids are integers.

    Parameters
    ----------
    name
        What errors call the column.
    words_are_ids
        Whether a word such as NA in a text file is an id, if the other ids are strings too. Otherwise it is missing.
    strings
        Whether every id becomes a string.

    Attributes
    ----------
    keys
        After `finish`, the distinct ids in rising order. It is None if each number is itself the id.
    """

    def __init__(self, name: str, words_are_ids: bool = False, strings: bool = False) -> None:
        self._name, self._words_are_ids, self._parts = name, words_are_ids, Parts()
        self._strings = strings
        self._lexicons = {False: Lexicon(), True: Lexicon()}  # The second is for untyped blocks.
        self._kinds: list[bool | None] = []  # Each block's lexicon, or None for a block of integers.
        self._places: dict[bool | None, Array] = {}
        self._integers, self._span = np.zeros(0, np.int64), (0, 0)
        self.keys: Array | None = None

    def add(self, block: IdBlock) -> None:
        values = block.values
        if block.lexicon is None:
            low = values.min(initial=0, where=values != MISSING)
            self._span = min(self._span[0], int(low)), max(self._span[1], int(values.max(initial=0)))
        else:
            values = _look_up(self._lexicons[block.untyped].translate(block.lexicon, True), values)
        self._kinds.append(None if block.lexicon is None else block.untyped)
        self._parts.append(values)

    def _from_text(self, typed: Array) -> tuple[Array, Array]:
        """Which of the text files' strings are ids, and those ids. `typed` has the ids of the other blocks."""
        import pyarrow
        import pyarrow.compute

        text = pyarrow.compute.utf8_trim_whitespace(pyarrow.array(self._lexicons[True].keys(), pyarrow.large_string()))
        if (rounded := matches(text, ROUNDED)).any():
            raise ValueError(
                f"{self._name} holds {text.filter(rounded)[0]}, a long id that a spreadsheet or a script has rounded, "
                "so different ids may have become one. Export the column as text"
            )
        present = ~pyarrow.compute.is_in(text, pyarrow.array(NO_VALUE, text.type)).to_numpy(zero_copy_only=False)
        found, values = _integers(text)
        if (found == present).all() and not _are_strings(typed).any():
            return present, objects(list(values))
        present = matches(text, ".") if self._words_are_ids else present
        return present, text.filter(present).to_numpy(zero_copy_only=False)

    def finish(self) -> None:
        """Decide on the type of the ids, once all blocks are in."""
        if not (self._strings or any(map(len, self._lexicons.values()))):
            return
        plain = [np.unique(self._parts[number]) for number, kind in enumerate(self._kinds) if kind is None]
        self._integers = np.setdiff1d(np.concatenate([self._integers, *plain]), [MISSING])
        typed = np.concatenate([self._integers.astype(object), objects(self._lexicons[False].keys())])
        present, spelled = self._from_text(typed)
        keys = np.concatenate([typed, spelled])
        if self._strings:
            keys = retyped(keys, "strings")
        elif key_kind(keys) is None:  # With both 7 and "7" in a column, one id has been read in two ways.
            other = retyped(keys, "integers")
            twice = np.fromiter(map(set(keys[~_are_strings(keys)]).__contains__, other), bool, len(keys))
            keys[twice] = other[twice]
        self.keys, places = in_order(keys)
        self._places = {None: places[: len(self._integers)], False: places[len(self._integers) : len(typed)]}
        self._places[True] = np.full(len(present), MISSING)
        self._places[True][present] = places[len(typed) :]
        self._span = 0, len(self.keys)

    @property
    def dtype(self) -> type:
        """The narrowest type for its numbers. Narrow ones are sorted faster."""
        return np.int32 if self._span[0] >= -(2**31) and self._span[1] < 2**31 else np.int64

    def __len__(self) -> int:
        return len(self._parts)

    def __getitem__(self, block: int) -> Array:
        """After `finish`, a block's places in `keys` or else its integers, with MISSING for a cell that has no id."""
        values, kind = self._parts[block], self._kinds[block]
        if self.keys is None:
            return values
        if kind is None:
            values = np.where(values == MISSING, MISSING, np.searchsorted(self._integers, values))
        return _look_up(self._places[kind], values)


def _look_up(table: Array, values: Array) -> Array:
    """Replace each value by its entry in a table, but keep those that are MISSING."""
    if (present := values != MISSING).all():
        return table[values].astype(np.int64, copy=False)
    result = values.copy()
    result[present] = table[values[present]]
    return result
