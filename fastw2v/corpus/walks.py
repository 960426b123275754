"""Random walks on a graph as a corpus."""

import os
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from xxhash import xxh3_64

from .._native.graphs.walker import Walker
from .._native.text.lexicon import Lexicon
from ..support import limits, tuning
from ..support.checks import check_number, checked
from ..support.hints import Array, File
from ..support.machine import usable_cpus
from ..support.progress import Progress
from ..support.threads import ordered_map
from .edge_files import EdgeColumns
from .encoded import Piece, lexicon_of
from .graphs import read_graph
from .id_columns import checked_key_type, key_kind, retyped
from .records import Records
from .source import Source


class RandomWalks(Source):
    """DeepWalk's or node2vec's walks on a graph, each as a sentence of nodes.

    The graph is read when this object is made. The walks are made as they are needed, on all cores, and depend only on
    the graph and the arguments. Each epoch of training gets new ones, and so does each loop over this object. Under
    the default `min_count`, every node gets a vector.

    An edge that is listed several times counts once, or with the sum of its weights. In an undirected graph, an edge
    that is listed in both directions has the greater of the two weights. An edge of weight 0 is no edge.

    Parameters
    ----------
    graph
        Edges, as two nodes and perhaps a weight: a text file with white space, commas, semicolons or tabs between
        them, any table that `Sequences` takes, an array, or an iterable of tuples. A text file may have a header, and
        comments after ``#`` or ``%``. A row with one node names a node without edges. Or a square SciPy sparse matrix,
        or a networkx graph. Nodes are integers or strings, as the ids of `Sequences` are.
    length
        The nodes in a walk. It ends sooner at a node that no edge leaves.
    per_node
        The walks that start from each node in one epoch.
    p
        node2vec's return parameter: the weight of the edge back to the previous node is divided by it.
    q
        node2vec's in-out parameter: the weight of an edge is divided by it, unless it leads to the previous node or to
        one that the previous node has an edge to. With p and q at 1, the walks are DeepWalk's.
    directed
        Whether an edge leads only from its first node to its second. The default is False, but for a networkx graph
        that is directed.
    seed
        Of the random numbers. None draws one.
    source, target
        The columns with the two ends, by name or by number from 0. By default they are those with usual names, such as
        ``source`` and ``target`` or ``from`` and ``to``, or else the first two.
    weight
        The column or networkx attribute with the weights, or False to ignore them. By default it is the column named
        ``weight``, ``value``, ``count`` or ``strength``, or the third one where the columns have no names.
    header
        Whether a text file begins with the names of its columns. By default it does if those are the usual ones, or
        are words above numbers.
    key_type
        Pass ``str`` to make every node a string.
    encoding
        The encoding of text files.
    transport_params
        smart_open's options for URLs, as in `storage_options`.
    workers
        The most threads for reading the graph. The default is every usable CPU.
    progress
        Whether to show a progress bar while reading. None shows one on a terminal or in a notebook.

    Raises
    ------
    TypeError
        If `graph` is no graph, or a node is neither a string nor an integer.
    ValueError
        If an argument is out of range, a column is not found, a weight is negative, missing or not a number, or the
        graph has no nodes.
    FormatError
        If a file is damaged, is no list of edges, or is not text in this encoding.
    OSError
        If a file cannot be opened.
    MemoryError
        If a matrix has more nodes than fit in memory.
    """

    def __init__(
        self,
        graph: Any,
        length: int = 80,
        per_node: int = 10,
        p: float = 1,
        q: float = 1,
        directed: bool | None = None,
        seed: int | None = 1,
        *,
        source: str | int | None = None,
        target: str | int | None = None,
        weight: str | int | bool | None = None,
        header: bool | None = None,
        key_type: type[str] | None = None,
        encoding: str = "utf-8",
        transport_params: Mapping[str, Any] | None = None,
        workers: int | None = None,
        progress: bool | None = None,
    ) -> None:
        self._length: int = check_number("length", length, 1, limits.LONGEST_WALK, True)
        self._per_node: int = check_number("per_node", per_node, 1, limits.MOST_WALKS, True)
        span = 1 / limits.MOST_WALK_BIAS, limits.MOST_WALK_BIAS
        self._p, self._q = float(check_number("p", p, *span, False)), float(check_number("q", q, *span, False))
        self._seed, strings, threads = checked("seed", seed), checked_key_type(key_type), checked("workers", workers)
        for name, value in (("directed", directed), ("header", header)):
            if value not in (None, 0, 1):
                raise ValueError(f"{name} must be True or False, not {value!r}")
        if weight is True or not all(isinstance(name, str | int | None) for name in (source, target, weight)):
            raise TypeError("source, target and weight must each be the name or the number of one column")
        columns = EdgeColumns(source, (target, weight), scalars=True)  # type: ignore[arg-type]
        records = partial(Records, encoding=encoding, transport_params=transport_params)
        self._graph = read_graph(graph, directed, columns, header, records, threads or usable_cpus(), progress)
        if strings:
            self._graph = self._graph._replace(nodes=retyped(self._graph.nodes, "strings"))
        self._files, self._kind = records(graph).files(), key_kind(self._graph.nodes)
        self._epoch, self._loops = 0, 0

    @property
    def nodes(self) -> list[Any]:
        """The ids of all nodes, in rising order."""
        return self._graph.nodes.tolist()  # type: ignore[no-any-return]

    def __len__(self) -> int:
        return len(self._graph.nodes) * self._per_node

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name not in ("_walker", "lexicon")}
        return state | {"_files": [file for file in self._files if isinstance(file, str | os.PathLike)]}

    @cached_property
    def _walker(self) -> Walker:
        return Walker(*self._graph[1:], self._p, self._q)

    @cached_property
    def lexicon(self) -> Lexicon:
        """The nodes, as `walks` numbers them. It is for fastw2v's own layers."""
        return lexicon_of(self.nodes)[0]

    def _origins(self, entropy: np.random.SeedSequence) -> Iterator[tuple[Array, int]]:
        """Batches of the nodes to start from, each with the number of its first walk. Each round has its own order."""
        count, size = len(self._graph.nodes), max(tuning.WALK_BATCH // (self._length + 1), 1)
        rng, together = np.random.default_rng(entropy), max(tuning.SHUFFLED_ORIGINS // count, 1)
        for done in range(0, self._per_node, together):
            rounds = np.tile(np.arange(count, dtype=np.int32), (min(together, self._per_node - done), 1))
            origins = rng.permuted(rounds, axis=1).reshape(-1)
            yield from ((origins[at : at + size], done * count + at) for at in range(0, len(origins), size))

    def walks(self, epoch: int, workers: int) -> Generator[Array]:
        """Make one epoch's walks, for fastw2v's own layers. Close the generator to stop its threads.

        Parameters
        ----------
        epoch
            Any number from 0. Each gives other walks.
        workers
            The most threads to use. The walks do not depend on it.

        Yields
        ------
        Array
            Some whole walks as places in `nodes`, with END after each.
        """
        order, steps = np.random.SeedSequence(self._seed, spawn_key=(epoch,)).spawn(2)
        seed, walker = int(steps.generate_state(1, np.uint64)[0]), self._walker
        yield from ordered_map(
            lambda batch: walker.walk(batch[0], self._length, seed, batch[1]), self._origins(order), workers
        )

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece]:
        progress.expect(len(self) * (self._length + 1), " words")
        with closing(self.walks(self._epoch, workers)) as batches:
            for ids in batches:
                progress.advance(len(ids))
                yield self.lexicon.renumbered(ids)

    def _copy(self, **attributes: Any) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self), **attributes)
        return other

    def next_loop(self) -> Source:
        self._loops += 1
        return self._copy(_epoch=self._loops - 1, _walker=self._walker, lexicon=self.lexicon)

    def preprocessing(self) -> dict[str, Any]:
        return {"ids": self._kind} if self._kind else {}

    def under_rules_of(self, preprocessing: dict[str, Any]) -> Source:
        if not (kind := preprocessing.get("ids")) or kind == self._kind:
            return self
        nodes = retyped(self._graph.nodes, kind)
        if len(lexicon := lexicon_of(nodes.tolist())[0]) < len(nodes):
            raise ValueError(f"the model's keys are {kind}, and some of these nodes are the same as {kind}")
        return self._copy(_graph=self._graph._replace(nodes=nodes), _kind=kind, lexicon=lexicon)

    def stamp(self) -> str:
        digest = xxh3_64(repr((self._length, self._per_node, self._p, self._q, self._seed)).encode())
        for part in (self.lexicon.text(), *self._graph[1:]):
            digest.update(b"" if part is None else part)
        return digest.hexdigest()

    def files(self) -> list[File]:
        return self._files

    def shards(self) -> Sequence[Source]:
        return [self]
