"""One Ray actor. Its methods keep nothing that they cannot rebuild, so Ray may repeat any call after a restart."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..corpus.encoded import EncodedCorpus
from ..corpus.sampling import keep_chances
from ..support import tuning
from ..support.errors import FormatError
from ..support.hints import Array, Key
from ..support.rows import Rows
from ..support.threads import ordered_map
from ..training import plans
from ..training.learner import Learner, Stretch
from ..training.outputs import Outputs
from ..training.position import Position, Trained
from ..training.settings import Settings
from ..vectors.table import Table
from ..vectors.vocabulary import Vocabulary
from .merging import Change, curvatures, merge
from .shards import Shard, read_shard

Block = dict[str, Array]  # It holds every n-th row of each matrix.


class Assignment(NamedTuple):
    rank: int
    shards: list[Shard]
    threads: int


class Survey(NamedTuple):
    length: int
    fingerprint: str
    words: int


@dataclass
class Blueprint:
    """A model without its weights."""

    settings: Settings
    keys: list[Key]
    counts: Array
    locks: Array
    links: Array | None

    def build(self) -> Learner:
        shape = len(self.keys), self.settings.vector_size
        table = Table(Vocabulary(self.keys, {"count": self.counts}), Rows.zeros(*shape))
        table.locks = self.locks
        tree = {} if self.links is None else {"nodes": np.zeros(shape, np.float32), "links": self.links}
        return Learner(self.settings, table, Outputs(table, tree))


@dataclass
class Round:
    blueprint: Any  # This is a reference, which is fetched only when it is new.
    position: Position  # This is the position of the whole cluster.
    stop: int
    boost: float
    surveys: list[Survey]


class Worker:
    """Every call brings the assignment, since Ray cannot keep large constructor arguments for a restart."""

    corpus: EncodedCorpus
    built: tuple[Any, Learner, Array] | None = None

    def survey(self, own: Assignment) -> Survey:
        if not hasattr(self, "corpus"):
            self.corpus = EncodedCorpus(chain.from_iterable(read_shard(shard, own.threads) for shard in own.shards))
        return Survey(self.corpus.length, self.corpus.fingerprint, self.corpus.words)

    def words(self, own: Assignment) -> tuple[list[Key], Array]:
        self.survey(own)
        return self.corpus.lexicon.keys(), self.corpus.counts

    def _replica(self, own: Assignment, work: Round) -> tuple[Learner, Array]:
        import ray

        if not self.built or self.built[0] != work.blueprint:
            if self.survey(own) != work.surveys[own.rank]:
                raise FormatError(f"one of these has changed during the run: {', '.join(s.name for s in own.shards)}")
            self.built = None
            learner = ray.get(work.blueprint).build()
            self.built = work.blueprint, learner, learner.table.vocabulary.find(self.corpus.lexicon)
        return self.built[1:]

    def _text_shares(self, learner: Learner, lookup: Array, start: int, stop: int) -> Array:
        """A sorted corpus has some words far more often in one round than overall."""
        start, stop = (0, self.corpus.length) if learner.settings.shuffle else (start, stop)
        usual = learner.counts * keep_chances(learner.counts, learner.settings.sample)
        rows, chances = lookup[self.corpus.ids()[start : stop : (stop - start) // tuning.SAMPLED_IDS + 1] + 1].T
        seen = np.bincount(np.minimum(rows, len(usual)), chances, len(usual) + 1)[:-1]
        shares: Array = np.maximum(seen / max(seen.sum(), 1), usual / usual.sum())
        return shares

    def train(self, own: Assignment, work: Round, *blocks: Block) -> tuple[Any, ...]:
        """Returns the round's totals, the moments for this worker's merge, and the changes to each block."""
        learner, rows = self._replica(own, work)
        count, whole, length = len(blocks), work.position, self.corpus.length

        def take(n: int) -> None:
            for name, matrix in learner.matrices().items():
                matrix.values[n::count] = blocks[n][name]

        def changes(n: int) -> dict[str, Change]:
            return {
                name: Change(matrix.values[n::count] - blocks[n][name], visits[name][n::count].copy())
                for name, matrix in learner.matrices().items()
            }

        list(ordered_map(take, range(count), own.threads))
        start, stop = (at * length // whole.epoch_ids for at in (whole.ids_done, work.stop))
        position = replace(whole, epoch_ids=length, ids_done=start, stream=whole.stream * count + own.rank)
        position.held_ids = 1  # The merge counts on a rate that falls steadily.
        chunks: list[Trained] = []

        def record(trained: Trained) -> bool:
            chunks.append(trained)
            position.ids_done += trained.ids
            return False

        learner.train(Stretch(self.corpus, rows, 0, stop, work.boost), position, record)
        total = Trained.total(chunks)
        effort = total.examples * position.alpha_at((start + stop) // 2, learner.settings)
        text = self._text_shares(learner, learner.lookup(self.corpus, rows), start, stop)
        curved = curvatures(learner, text, plans.usual_context(learner.settings, self.corpus))
        visits = {name: (effort * shares).astype(np.float32) for name, (shares, _) in curved.items()}
        moments = {name: moments for name, (_, moments) in curved.items()}
        return total, moments, *ordered_map(changes, range(count), own.threads)

    def merge(self, block: Block, boost: float, moments: dict[str, Array], *changes: dict[str, Change]) -> Block:
        return {
            name: merge(rows, [change[name] for change in changes], moments[name], boost)
            for name, rows in block.items()
        }
