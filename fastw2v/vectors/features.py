"""Which features each item has, as rows of the bags' matrix."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from ..corpus.item_features import read_features
from ..support import tuning
from ..support.checks import check_number
from ..support.hints import Array
from ..support.rows import picked_lists

SECTIONS = ("feature_names", "feature_items", "feature_starts", "feature_rows", "feature_places")


class Features(Mapping[str, list[str]]):
    """A read-only dict of each item's features. Both are text, so the items 17 and "17" are the same."""

    def __init__(self, names: list[str], items: list[str], starts: Array, rows: Array, places: Any = (1,)) -> None:
        """Item i has the features with the numbers ``rows[starts[i]:starts[i + 1]]``.

        `places` holds one number, the usual size of a bag. An item's own row fills the places that its features
        leave, so that all items weigh the same in a context of CBOW, however many features they have.
        """
        self.names, self._items = names, items
        self.bag_size = check_number("the size of a bag", int(places[0]), 1, tuning.LARGEST_BAG, True)
        self._starts, self._rows = np.asarray(starts, np.int64), np.asarray(rows, np.int32)
        ordered = len(starts) == len(items) + 1 and starts[0] == 0 and (np.diff(self._starts) >= 0).all()
        if not (ordered and starts[-1] == len(rows) and ((self._rows >= 0) & (self._rows < len(names))).all()):
            raise ValueError("its features do not fit its items")

    @classmethod
    def read(cls, features: Any, encoding: str = "utf-8") -> Features:
        """The features in a dict, a table or a file."""
        if isinstance(features, Features):
            return features
        return cls([], [], np.zeros(1), np.zeros(0)).updated(read_features(features, encoding))

    def sections(self) -> dict[str, Any]:
        return dict(zip(SECTIONS, (self.names, self._items, self._starts, self._rows, np.array([self.bag_size]))))

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The row of each feature."""
        return dict(zip(self.names, range(len(self.names))))

    @cached_property
    def _places(self) -> dict[str, int]:
        return dict(zip(self._items, range(len(self._items))))

    @property
    def bucket(self) -> int:
        """The number of rows that items share."""
        return len(self.names)

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __getitem__(self, item: Any) -> list[str]:
        return [self.names[row] for row in self.own_rows(item).tolist()]

    def __contains__(self, item: Any) -> bool:
        return str(item) in self._places

    def __repr__(self) -> str:
        return f"<{len(self.names):,} features of {len(self):,} items>"

    def own_rows(self, item: Any) -> Array:
        """The rows of one listed item's features."""
        place = self._places[str(item)]
        return self._rows[self._starts[place] : self._starts[place + 1]]

    def rows_of(self, items: Sequence[Any], first: int | None = None) -> tuple[Array, Array]:
        """Where each item's rows start, and the rows. With `first`, the items are known from that row on."""
        places = np.array([self._places.get(str(item), -1) for item in items], np.int64)
        sizes = np.zeros(len(places), np.int64)
        starts, rows = picked_lists(self._starts, self._rows, places[places >= 0])
        sizes[places >= 0] = np.diff(starts)
        if first is None:
            return np.append(0, np.cumsum(sizes)), rows
        repeats, own = self.bag_sizes(sizes) - sizes, self.bucket + first + np.arange(len(places))
        rows = np.insert(rows, np.repeat(np.cumsum(sizes), repeats), np.repeat(own, repeats))
        return np.append(0, np.cumsum(sizes + repeats)), rows

    def bag_sizes(self, features: Any) -> Any:
        """The places in the bags of items with so many features."""
        return np.maximum(features + 1, self.bag_size)

    def filled_up(self, fill: bool) -> Features:
        """A copy for a new model, in which most bags have one size, or else each own row takes one place."""
        usual = int(np.quantile(np.diff(self._starts), tuning.FULL_BAGS)) if fill and self._items else 0
        return Features(self.names, self._items, self._starts, self._rows, [min(usual + 1, tuning.LARGEST_BAG)])

    def updated(self, changes: Mapping[str, list[str]]) -> Features:
        """A copy in which these items have these features. The old features keep their rows."""
        lists = list(changes.values())
        names = list(dict.fromkeys(chain(self.names, chain.from_iterable(lists))))
        numbers = dict(zip(names, range(len(names))))
        kept = [place for place, item in enumerate(self._items) if item not in changes]
        starts, rows = picked_lists(self._starts, self._rows, np.array(kept, np.int64))
        return Features(
            names,
            [*(self._items[place] for place in kept), *changes],
            np.append(starts, starts[-1] + np.cumsum(list(map(len, lists)), dtype=np.int64)),
            np.append(rows, np.array([numbers[name] for own in lists for name in own], np.int32)),
            [self.bag_size],
        )
