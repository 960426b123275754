"""The counts of keys that have not reached `min_count` yet, so that later updates can add to them."""

from functools import cached_property

import numpy as np

from .._native.text.lexicon import Lexicon
from ..support import limits
from ..support.hints import Array
from ..support.rows import Room

SECTIONS = ("rare_text", "rare_lengths", "rare_counts")


def _narrow(values: Array) -> Array:
    return values.astype(np.min_scalar_type(values.max(initial=0)))


def pack(lexicon: Lexicon, ids: Array, counts: Array, most: int) -> dict[str, Array]:
    """File sections for the `most` most frequent of some keys. Of equal counts, the later keys stay."""
    if len(ids) > most:
        kept = np.sort(np.argsort(counts, kind="stable")[-most:])
        ids, counts = ids[kept], counts[kept]
    text, starts = lexicon.renumbered(ids.astype(np.int32))[0].packed()
    arrays = np.frombuffer(text, np.uint8), _narrow(np.diff(starts)), _narrow(counts)
    return dict(zip(SECTIONS, arrays)) if len(ids) else {}


class RareCounts:
    """They stay packed until an update needs them, since most models are never updated."""

    def __init__(self, sections: dict[str, Array] | None = None) -> None:
        self._packed: dict[str, Array] | None = (
            {name: sections[name] for name in SECTIONS if name in sections} if sections else {}
        )
        self._counts = self._packed.get("rare_counts", np.zeros(0, np.int64))
        self._room = Room()
        if self._packed and len(self._packed["rare_lengths"]) != len(self._counts):
            raise ValueError("its rare words do not fit their counts")

    @cached_property
    def _lexicon(self) -> Lexicon:
        if not self._packed:
            return Lexicon()
        self._counts = self._counts.astype(np.int64)
        starts = np.append(0, np.cumsum(self._packed["rare_lengths"], dtype=np.int64))
        return Lexicon.unpack(self._packed["rare_text"].tobytes(), starts)

    def counts_of(self, lexicon: Lexicon) -> Array:
        """The remembered count of each key of a corpus."""
        own, counts = self._lexicon.translate(lexicon, False), np.zeros(len(lexicon), np.int64)
        counts[own >= 0] = self._counts[own[own >= 0]]
        return counts

    def remember(self, lexicon: Lexicon, counts: Array) -> None:
        """Set the count of each key of a corpus. A count of 0 forgets the key."""
        changed = np.flatnonzero(counts != self.counts_of(lexicon))
        own = self._lexicon.translate(lexicon.renumbered(changed.astype(np.int32))[0], True)
        self._counts, self._packed = self._room.extend("counts", self._counts, len(self._lexicon)), None
        self._counts[own] = counts[changed]
        if len(self._counts) > limits.MOST_RARE_KEYS:
            # A quarter of the room is freed, so that many small updates pass before this is needed again.
            self._packed = self.sections(limits.MOST_RARE_KEYS * 3 // 4)
            self._counts = self._packed.get("rare_counts", np.zeros(0, np.int64))
            del self._lexicon

    def sections(self, most: int | None = None) -> dict[str, Array]:
        """The keys and counts, for a file."""
        if self._packed is not None:
            return self._packed
        ids = np.flatnonzero(self._counts)
        return pack(self._lexicon, ids, self._counts[ids], most or limits.MOST_RARE_KEYS)
