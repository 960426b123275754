"""Any kind of graph as its nodes and a sorted list of each one's edges."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from functools import partial
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

import numpy as np

from ..support import limits, tuning
from ..support.hints import Array
from ..support.machine import require_memory
from .columns import Block
from .edge_files import EdgeColumns, edge_blocks
from .encoded import lexicon_of
from .id_columns import MISSING, IdBlock, IdColumn, id_block, in_order, objects
from .records import Records, in_files
from .scalars import NUMBER, as_arrow, as_text, holds_text, matches, with_decimal_point
from .table_objects import is_table

logger = logging.getLogger(__name__)

ADVICE = "Name the column of weights with weight= (--weight), or ignore them with weight=False (--no-weight)"


class Graph(NamedTuple):
    """The edges of node i are ``starts[i]:starts[i + 1]``, in the order of their targets. `nodes` has the ids."""

    nodes: Array
    starts: Array
    targets: Array
    weights: Array | None  # It is None if all edges weigh the same.


def _checked(weights: Array, name: str) -> Array:
    if weights.dtype.kind not in "biuf":
        raise TypeError(f"the weights of {name} are of the type {weights.dtype}, and not real numbers")
    if (wrong := ~((weights >= 0) & (weights < np.inf))).any():
        value = weights[wrong][0]
        problem = "no weight" if np.isnan(value) else f"the weight {value}"
        raise ValueError(f"an edge of {name} has {problem}, but a weight must be finite, and 0 or more. {ADVICE}")
    return weights.astype(np.float64, copy=False)


def _graph(nodes: Array, matrix: Any, weighted: bool, directed: bool) -> Graph:
    """Make a graph of a SciPy matrix of checked weights, which this may change."""
    matrix = matrix.tocsr()
    matrix.sum_duplicates()
    if not directed:  # Many files list each edge in both directions, and a sum would count those twice.
        matrix = matrix.maximum(matrix.T).tocsr()
    matrix.eliminate_zeros()
    matrix.sort_indices()
    weights = matrix.data if weighted and matrix.nnz and matrix.data.min() < matrix.data.max() else None
    if weights is not None:
        if not weights.min() / weights.max() >= limits.LIGHTEST_EDGE:
            raise ValueError(f"the weights run from {weights.min()} to {weights.max()}, which is too wide to add up")
        weights = weights / weights.max()
    return Graph(nodes, matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False), weights)


def _of_sparse(matrix: Any, nodes: Array | None, weight: Any, directed: bool) -> Graph:
    from scipy import sparse

    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            f"a graph's matrix must be square, not {matrix.shape}. For one of users by items, pass "
            "scipy.sparse.block_array([[None, matrix], [matrix.T, None]])"
        )
    if matrix.shape[0] > limits.MOST_NODES:
        raise ValueError(f"a graph can have {limits.MOST_NODES:,} nodes, and not {matrix.shape[0]:,}")
    require_memory(tuning.NODE_BYTES * matrix.shape[0], f"{matrix.shape[0]:,} nodes", "Pass the edges as a table.")
    matrix = matrix.tocoo()
    values = matrix.data != 0 if weight is False else _checked(matrix.data, "the graph")
    copy = sparse.coo_array((values, matrix.coords), matrix.shape)
    return _graph(np.arange(matrix.shape[0]) if nodes is None else nodes, copy, weight is not False, directed)


def _of_networkx(graph: Any, weight: Any, directed: bool) -> Graph:
    import networkx

    try:
        lexicon, _ = lexicon_of(list(graph))
    except TypeError as error:
        raise TypeError(f"{error}. Number the nodes with networkx.convert_node_labels_to_integers") from None
    nodes = in_order(objects(lexicon.keys()))[0]
    if isinstance(weight, str) and graph.number_of_edges() and not networkx.get_edge_attributes(graph, weight):
        raise ValueError(f"no edge of the graph has the attribute {weight!r}")
    attribute = None if weight is False else weight or "weight"
    matrix = networkx.to_scipy_sparse_array(graph, nodes.tolist(), float, attribute, "csr")
    return _of_sparse(matrix, nodes, weight, directed)


def _weights(cells: Any, block: Block) -> Array:
    import pyarrow

    cells = as_arrow(cells)
    if isinstance(cells, list) or holds_text(cells):
        cells = with_decimal_point(as_text(cells), block.delimiter)
    try:
        weights: Array = cells.cast(pyarrow.float64(), safe=False).to_numpy(zero_copy_only=False)
    except pyarrow.ArrowException:
        odd = cells.filter(~matches(cells, NUMBER)).drop_null() if holds_text(cells) else cells.drop_null()
        raise ValueError(f"{block.name} has {odd[0].as_py()!r:.60} as a weight, which is no number. {ADVICE}") from None
    return weights


def _convert(block: Block) -> tuple[str, list[IdBlock], Array | None]:
    sources, targets, *weights = block.load()
    ends = [id_block(cells, f"a column of {block.name}", bool(block.delimiter), True) for cells in (sources, targets)]
    return block.name, ends, _weights(weights[0], block) if weights else None


def _as_table(edges: Any) -> Any:
    """Give an array or an iterable of pairs columns. Tables and files stay as they are."""
    if "MultiEdge" in type(edges).__name__:  # The key that follows each edge would be taken for its weight.
        raise TypeError("pass the networkx multigraph itself, and not its edges")
    if isinstance(edges, Mapping) and not hasattr(edges, "isdisjoint"):  # networkx's view of the edges is a set too.
        cells = islice(chain.from_iterable(edges.values()), tuning.EDGE_SAMPLE)
        if not is_table(edges) or any(isinstance(cell, str) and cell in edges for cell in cells):
            raise TypeError("a dict must hold the columns of the edges. For one of neighbours, pass networkx.Graph(it)")
        return edges
    if in_files(edges) or (is_table(edges) and not isinstance(edges, Mapping)):
        return edges
    if hasattr(edges, "shape"):
        array = np.asarray(edges)
        if array.ndim != 2 or array.shape[1] not in (2, 3) or np.array_equal(array, array.T):
            raise ValueError(
                f"an array must have a row for each edge, with two ends and perhaps a weight, but its shape is "
                f"{array.shape}. Transpose an edge index, and pass an adjacency matrix as scipy.sparse.csr_array(it)"
            )
        return dict(enumerate(array.T))
    if not isinstance(edges, Iterable) or isinstance(edges, bytes):
        raise TypeError(f"this {type(edges).__name__} is not a graph: pass edges, a SciPy matrix or a networkx graph")
    rows: Iterator[Any] = iter(edges)
    first = list(islice(rows, 1))
    if is_table(first):
        return chain(first, rows)
    is_tuple = all(isinstance(row, Iterable) and not isinstance(row, str) for row in first)
    # The last row, which is skipped later, makes sure of two columns.
    columns = list(map(list, zip_longest(*first, *rows, (None, None)))) if is_tuple else []
    if len(columns) not in (2, 3):
        raise ValueError("each edge must be a pair of nodes, or a pair and a weight")
    if columns[2:] and not any(weight is not None for weight in columns[2]):  # So networkx lists unweighted edges.
        del columns[2]
    return dict(enumerate(columns))


def _of_edges(blocks: Iterable[tuple[str, list[IdBlock], Array | None]], directed: bool) -> Graph:
    from scipy import sparse

    ids, read = IdColumn("a column of the edges", words_are_ids=True), []
    for name, ends, weights in blocks:
        for end in ends:
            ids.add(end)
        read.append((name, weights))
    ids.finish()
    nodes, weighted = np.zeros(0, object) if ids.keys is None else ids.keys, any(w is not None for _, w in read)
    sources, targets, values = [np.zeros(0, np.int32)], [np.zeros(0, np.int32)], [np.zeros(0, bool)]
    for number, (name, weights) in enumerate(read):
        source, target = ids[2 * number], ids[2 * number + 1]
        whole = (source != MISSING) & (target != MISSING)  # A row with one end only names a node.
        sources.append(source[whole].astype(np.int32))
        targets.append(target[whole].astype(np.int32))
        values.append(np.ones(whole.sum(), bool) if weights is None else _checked(weights[whole], name))
    matrix = sparse.coo_array(
        (np.concatenate(values), (np.concatenate(sources), np.concatenate(targets))), (len(nodes), len(nodes))
    )
    del ids, read, sources, targets, values  # The conversion that follows needs their memory.
    return _graph(nodes, matrix, weighted, directed)


def read_graph(
    graph: Any,
    directed: bool | None,
    columns: EdgeColumns,
    header: bool | None,
    records: Callable[[Any], Records],
    workers: int,
    show: bool | None,
) -> Graph:
    """Read anything that `RandomWalks` takes. `records` makes the `Records` of a table."""
    weight = columns.tags[1]
    if hasattr(graph, "adj") and hasattr(graph, "is_directed"):
        if not len(graph):
            raise ValueError("the graph has no nodes")
        result = _of_networkx(graph, weight, graph.is_directed() if directed is None else directed)
    elif hasattr(graph, "tocoo"):
        result = _of_sparse(graph, None, weight, bool(directed))
    else:
        table = records(_as_table(graph))
        with closing(table.read(columns, _convert, workers, show, partial(edge_blocks, header))) as blocks:
            result = _of_edges(blocks, bool(directed))
    if not len(result.nodes):
        raise ValueError("the graph has no nodes")
    kind = "unweighted" if result.weights is None else "weighted"
    logger.info(
        "read %d nodes and %d %s edges, counted in each direction", len(result.nodes), len(result.targets), kind
    )
    return result
