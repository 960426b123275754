"""One Ray actor. Its methods keep nothing that they cannot rebuild, so Ray may repeat any call after a restart."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..corpus.encoded import EncodedCorpus
from ..models.word2vec import Word2Vec
from ..support import tuning
from ..support.errors import FormatError
from ..support.hints import Array, Key
from ..support.rows import Rows
from ..support.threads import ordered_map
from ..training import plans
from ..training.chunks import Position, Trained, rows_of, train_chunks
from ..training.weights import counts_of
from .merging import Change, curvatures, merge
from .shards import Shard, read_shard

Block = dict[str, Array]  # every n-th row of each matrix


class Assignment(NamedTuple):
    rank: int
    shards: list[Shard]
    threads: int


class Survey(NamedTuple):
    length: int
    fingerprint: str


@dataclass
class Blueprint:
    """A model without its weights."""

    settings: dict[str, Any]
    keys: list[Key]
    counts: Array
    locks: Array
    links: Array | None

    @classmethod
    def of(cls, model: Word2Vec) -> "Blueprint":
        wv = model.wv
        settings = model._settings() | {"comment": None}
        return cls(settings, wv.index_to_key, counts_of(wv), wv.vectors_lockf, model._outputs.links)

    def build(self) -> Word2Vec:
        model = Word2Vec(**self.settings)
        shape = len(self.keys), model.vector_size
        model.wv._replace(self.keys, Rows.zeros(*shape), {"count": self.counts})
        model.wv.vectors_lockf = self.locks
        if self.links is not None:
            model._outputs.nodes, model._outputs.links = Rows.zeros(*shape), self.links
        return model


@dataclass
class Round:
    blueprint: Any  # a reference, which is fetched only when it is new
    position: Position  # of the whole cluster
    stop: int
    boost: float
    surveys: list[Survey]


class Worker:
    """Every call brings the assignment, since Ray cannot keep large constructor arguments for a restart."""

    corpus: EncodedCorpus
    built: tuple[Any, Word2Vec, Array] | None = None

    def survey(self, own: Assignment) -> Survey:
        if not hasattr(self, "corpus"):
            self.corpus = EncodedCorpus(chain.from_iterable(read_shard(shard, own.threads) for shard in own.shards))
        return Survey(self.corpus.length, self.corpus.fingerprint)

    def words(self, own: Assignment) -> tuple[list[Key], Array]:
        self.survey(own)
        return self.corpus.lexicon.keys(), self.corpus.counts

    def _replica(self, own: Assignment, work: Round) -> tuple[Word2Vec, Array]:
        import ray

        if not self.built or self.built[0] != work.blueprint:
            if self.survey(own) != work.surveys[own.rank]:
                raise FormatError(f"one of these has changed during the run: {', '.join(s.name for s in own.shards)}")
            self.built = None
            model = ray.get(work.blueprint).build()
            ids, rows = rows_of(self.corpus, model.wv)
            self.built = work.blueprint, model, self.corpus.lookup(ids, rows, model._sampling().keep[rows])
        return self.built[1:]

    def _text_shares(self, model: Word2Vec, lookup: Array, start: int, stop: int) -> Array:
        """A sorted corpus has some words far more often in one round than overall."""
        usual = model._sampling().shares
        rows, chances = lookup[self.corpus.ids()[start : stop : (stop - start) // tuning.SAMPLED_IDS + 1] + 1].T
        seen = np.bincount(np.minimum(rows, len(usual)), chances, len(usual) + 1)[:-1]
        shares: Array = np.maximum(seen / max(seen.sum(), 1), usual / usual.sum())
        return shares

    def train(self, own: Assignment, work: Round, *blocks: Block) -> tuple[Any, ...]:
        """Returns the round's totals, the moments for this worker's merge, and the changes to each block."""
        model, lookup = self._replica(own, work)
        count, whole, length = len(blocks), work.position, self.corpus.length
        matrices = {name: rows.array for name, rows in model._matrices().items()}

        def take(n: int) -> None:
            for name, matrix in matrices.items():
                matrix[n::count] = blocks[n][name]

        def changes(n: int) -> dict[str, Change]:
            return {
                name: Change(matrix[n::count] - blocks[n][name], visits[name][n::count].copy())
                for name, matrix in matrices.items()
            }

        list(ordered_map(take, range(count), own.threads))
        start, stop = (at * length // whole.epoch_ids for at in (whole.ids_done, work.stop))
        position = replace(whole, epoch_ids=length, ids_done=start, stream=whole.stream * count + own.rank)
        total = Trained.total(train_chunks(model, self.corpus, lookup, position, 0, stop, boost=work.boost))
        effort = total.examples * position.alpha_at((start + stop) // 2, model)
        text = self._text_shares(model, lookup, start, stop)
        curved = curvatures(model, text, plans.usual_context(model, self.corpus))
        visits = {name: (effort * shares).astype(np.float32) for name, (shares, _) in curved.items()}
        moments = {name: moments for name, (_, moments) in curved.items()}
        return total, moments, *ordered_map(changes, range(count), own.threads)

    def merge(self, block: Block, boost: float, moments: dict[str, Array], *changes: dict[str, Change]) -> Block:
        return {
            name: merge(rows, [change[name] for change in changes], moments[name], boost)
            for name, rows in block.items()
        }
