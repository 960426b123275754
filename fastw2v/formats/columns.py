"""Finding the keys and the values among the columns of a table, be it CSV or Parquet."""

import re
import warnings
from collections import defaultdict
from typing import Literal

from ..support.errors import FormatError

type Kind = Literal["number", "list", "text"]

KEY_NAMES = {"key", "word", "words", "token", "term", "id", "item", "item_id", "node", "node_id", "entity", "name"}
VECTOR_NAMES = {"vector", "vectors", "embedding", "embeddings"}
COUNT_NAMES = {"count", "freq", "frequency"}
ROW_LABELS = re.compile(r"|index|unnamed: \d+|__index_level_\d+__")  # These are the names of pandas' and R's index.


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names[:8])) + (f" and {len(names) - 8} more" if len(names) > 8 else "")


def _numbered(names: list[str], kinds: list[Kind], free: list[int]) -> list[int]:
    """Find the longest series of columns such as x_0, x_1 and x_2, in the order of their numbers."""
    series = defaultdict(list)
    for column in free:
        found = re.fullmatch(r"(\D*)(\d{1,9})", names[column])
        if found and not ROW_LABELS.fullmatch(names[column]) and (column or kinds[0] == "number"):
            series[found[1]].append((int(found[2]), column))
    longest = max(series.values(), key=len, default=[])
    return [column for _, column in sorted(longest)]


def _values(names: list[str], kinds: list[Kind], free: list[int]) -> list[int]:
    if lists := [column for column in free if kinds[column] == "list"]:
        return [column for column in lists if names[column] in VECTOR_NAMES] or lists
    numbers = [
        column
        for column in free
        if kinds[column] == "number"
        and names[column] not in KEY_NAMES | COUNT_NAMES
        and not ROW_LABELS.fullmatch(names[column])
    ]
    series = _numbered(names, kinds, free)
    return series if len(series) > 1 and 2 * len(series) > len(numbers) else numbers


def pick(names: list[str], kinds: list[Kind], key_column: str | None, file: str) -> tuple[int, list[int]]:
    """Give the column of the keys, and those of the values. Where that is not plain, the error lists the columns."""
    if key_column is not None and key_column not in names:
        raise FormatError(f"{file} has no column {key_column!r}. Its columns are {_listed(names)}.")
    plain, everything = [name.strip().lower() for name in names], range(len(names))
    values = _values(plain, kinds, [column for column in everything if names[column] != key_column])
    if not values:
        raise FormatError(f"{file} has no columns of numbers, and so no vectors. Its columns are {_listed(names)}.")
    if len(values) > 1 and kinds[values[0]] == "list":
        raise FormatError(f"{file} has vectors in {_listed([names[i] for i in values])}: name only one 'vector'")
    others = sorted(column for column in set(everything).difference(values) if kinds[column] != "list")
    keys = (
        [column for column in others if names[column] == key_column]
        or [column for column in others if plain[column] in KEY_NAMES]
        or [column for column in others if kinds[column] == "text"]
        or [column for column in others if plain[column] not in COUNT_NAMES and not ROW_LABELS.fullmatch(plain[column])]
        or [column for column in others if plain[column] not in COUNT_NAMES]
    )
    if len(keys) != 1:
        raise FormatError(
            f"{file} has {'several columns that' if keys else 'no column that plainly'} could hold the keys. "
            f"Name one with key_column= (--key-column): {_listed([names[i] for i in keys] or names)}."
        )
    unused = [
        names[column]
        for column in others
        if kinds[column] == "number" and column != keys[0] and plain[column] not in KEY_NAMES | COUNT_NAMES
        if (column and not plain[column]) or not ROW_LABELS.fullmatch(plain[column])
    ]
    if unused:
        warnings.warn(f"{file}: the numbers under {_listed(unused)} are not taken as part of the vectors", stacklevel=2)
    return keys[0], values
