"""Training on random walks, which are new in each epoch and are never stored whole."""

from collections.abc import Generator, Iterable
from contextlib import closing
from typing import Any

import numpy as np

from .._native.text.lexicon import Lexicon
from ..corpus.encoded import EncodedCorpus
from ..corpus.selection import RULE_DEFAULT, RULE_KEEP
from ..corpus.walks import RandomWalks
from ..support import tuning
from ..support.hints import Array
from ..support.progress import Progress
from ..support.spool import Spool
from .feeds import Feed
from .position import Position
from .settings import Settings


class _Part(EncodedCorpus):
    """Some walks. All parts number the nodes alike, so nothing has to be hashed."""

    def __init__(self, lexicon: Lexicon, batches: Iterable[Array], enough: int) -> None:
        self.lexicon, self.preprocessing, self.on_disk = lexicon, {}, False
        self._spool = Spool(np.int32, np.inf)
        for ids in batches:
            self._spool.append(ids)
            if self._spool.length >= enough:
                break
        self.length = self._spool.length
        counts, step = np.zeros(len(lexicon) + 1, np.int64), max(tuning.SCAN_IDS, len(lexicon))
        for start in range(0, self.length, step):
            counts += np.bincount(self.ids()[start : start + step] + 1, minlength=len(counts))  # END is -1.
        self.counts = counts[1:]


def _keep_every_node(key: Any, count: int, min_count: int) -> int:
    """The default `min_count` is meant for words. One that a user has raised still applies."""
    return RULE_KEEP if min_count <= Settings.min_count else RULE_DEFAULT


class WalkFeed(Feed):
    """The counts are those of the first epoch's walks. Where walks can end early, later epochs differ in length."""

    def __init__(self, walks: RandomWalks, settings: Settings, show: bool | None) -> None:
        self._walks, self._threads = walks, settings.threads
        self.fingerprint, self.preprocessing = walks.stamp(), walks.preprocessing()
        if settings.max_final_vocab is None and settings.max_vocab_size is None:
            self.trim_rule = _keep_every_node
        self._counts, self.length = np.zeros(len(walks.lexicon), np.int64), 0
        with Progress("Walking", " walks", len(walks), show) as bar, closing(self._parts(0)) as parts:
            for part in parts:
                self._counts += part.counts
                self.length += part.length
                bar.advance(part.sentences)
        # A first epoch of one part need not be walked again.
        self._first = [part] if part.length == self.length else []

    def _parts(self, epoch: int) -> Generator[_Part]:
        lexicon = self._walks.lexicon
        enough = max(2 * tuning.SEGMENT_IDS, tuning.WALK_IDS_PER_NODE * len(lexicon))
        with closing(self._walks.walks(epoch, self._threads)) as batches:
            while (part := _Part(lexicon, batches, enough)).length:
                yield part

    def counts(self) -> tuple[Lexicon, Array]:
        return self._walks.lexicon, self._counts.copy()

    def parts_at(self, position: Position) -> Iterable[Any]:
        # Each call of `train` has its own epochs, so a loop of calls gets new walks too.
        epoch, first, self._first = position.stream << 32 | position.epoch, self._first, []
        return first if first and not epoch else self._parts(epoch)
